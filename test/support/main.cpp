// Runs a suite on the device that ANYLANE_DEVICE names, after saying which that is.
#ifndef PLAIN_MAIN
#include <anylane/runtime.hpp>
#endif

#include <cstdio>
#include <cstdlib>

int run_catch(int argc, char** argv);

int main(int argc, char** argv) {
#ifndef PLAIN_MAIN
    // By name: the suite's own unit may be compiled for devices that this one is not.
    const char* const name = std::getenv("ANYLANE_DEVICE");
    if (name != nullptr && *name != '\0') std::puts(anylane::device(name).info().to_string().c_str());
#endif
    return run_catch(argc, argv);
}
