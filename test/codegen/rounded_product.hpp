// The step of a dot product, for test/platform/check_code.py. Fusing it would change the bits of sums.
#pragma once

#include <anylane/simd.hpp>
#include <anylane/simd/rounded.hpp>

extern "C" [[gnu::used]] inline void add_rounded_product(float* sum, const float* a, const float* b) {
    using Pack = anylane::Simd<float, 8>;
    (Pack::load(sum) + anylane::detail::rounded_product(Pack::load(a), Pack::load(b))).store(sum);
}
