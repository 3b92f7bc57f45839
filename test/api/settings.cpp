// Prints the device and the instruction set that the environment chose.
#include <anylane/runtime.hpp>

#include <cstdio>

int main() {
    const anylane::DeviceInfo& info = anylane::default_device().info();
    std::printf("%s runs %s\n", info.name.c_str(), info.instruction_set.c_str());
}
