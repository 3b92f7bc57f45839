// All of anylane but sort.hpp, which is slow to compile for a GPU, and interop/, which needs other libraries.
#pragma once

// From the lowest layer up, which keeps the "included from" lines of a compiler's error few.
// clang-format off
#include <anylane/simd.hpp>
#include <anylane/math.hpp>
#include <anylane/view.hpp>
#include <anylane/runtime.hpp>
#include <anylane/kernel.hpp>
#include <anylane/algorithm.hpp>
#include <anylane/array.hpp>
// clang-format on
