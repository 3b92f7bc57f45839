// A unit with OpenMP shares its devices, queues and arrays with one that has none.
#include "programs/check.hpp"

#include <anylane/algorithm/fill.hpp>
#include <anylane/array/transfer.hpp>
#include <anylane/runtime.hpp>

#include <string>

namespace al = anylane;

// In plain_unit.cpp.
std::string plain_default_device();
std::string plain_instruction_set();
void plain_fill(const al::Queue& queue, al::Array<int>& array, int value);
std::vector<int> plain_download(const al::Array<int>& array);

int main() {
    // Each unit is told its own set, whichever listed the device first.
    CHECK(plain_instruction_set() == al::isa::Native::name);
    const char* used = nullptr;
    al::for_each_simd<float>(al::Queue{al::device("serial")}, 1, [&]<class At>(At) { used = At::isa_type::name; });
    CHECK(al::device("serial").info().instruction_set == used);

    CHECK(al::default_device().name() == "openmp");
    CHECK(plain_default_device() == "serial");

    al::Array<int> shared{al::Queue{al::device("serial"), al::async}, 2};
    plain_fill(shared.queue(), shared, 4);
    CHECK(al::download(shared) == std::vector({4, 4}));

    al::Array<int> foreign{al::Queue{al::device("openmp")}, 2};
    al::fill(foreign.queue(), foreign, 5);
    std::string message;
    try {
        plain_fill(foreign.queue(), foreign, 6);
    } catch (const al::Error& error) {
        message = error.what();
    }
    CHECK(message.find("fill on openmp") != std::string::npos && message.find("-fopenmp") != std::string::npos);
    CHECK(plain_download(foreign) == std::vector({5, 5}));
}
