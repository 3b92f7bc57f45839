// What the two libraries export.
#pragma once

#include <anylane/array.hpp>

namespace al = anylane;

#pragma GCC visibility push(default)

// From `producer`: 1, 2, ..., `last`.
al::Array<int> count_to(const al::Queue& queue, int last);

// From `processor`, where nvcc compiles the first two.
al::Device device_of_nvcc(const char* name);
void square(al::Array<int>& values, al::Index size);
int total(const al::Array<int>& values);

#pragma GCC visibility pop
