// Keeps a compiler from rearranging the stores of AVX and AVX-512 registers.
#pragma once

#include <anylane/simd/isa/tags.hpp>

namespace anylane::detail {

// Whether a set's registers are so wide that the order and the kind of their stores matter.
template <class Isa>
inline constexpr bool has_wide_stores = !ANYLANE_DEVICE_PASS && Isa::anylane_traits.has_wide_stores;

// An optimisation barrier: returns `pointer`, but the compiler cannot relate the result to any other address.
template <class T>
ANYLANE_INLINE T* opaque_address(T* pointer) {
#if defined(__x86_64__) && !ANYLANE_DEVICE_PASS
    asm("" : "+r"(pointer));
#endif
    return pointer;
}

}  // namespace anylane::detail
