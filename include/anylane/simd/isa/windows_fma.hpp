// A correctly rounded `fma` for mingw, whose C library rounds the product. The compiler calls that one wherever it may
// not use the instruction.
#pragma once

#include <anylane/core/types.hpp>

#if defined(__MINGW32__) && defined(__x86_64__) && !defined(__FMA__)
#define ANYLANE_HAS_OWN_FMA 1

namespace anylane::detail {

// The product is exact in the wider type. The sum is rounded to odd there, so that narrowing it rounds as if once
// (Boldo and Melquiond).
template <Real T>
[[gnu::noinline]] ANYLANE_HOST T fma_in_software(T a, T b, T c) {
    __extension__ using Wide = std::conditional_t < sizeof(T) == 4, double, __float128 > ;
    __extension__ using Bits = std::conditional_t < sizeof(T) == 4, std::uint64_t, unsigned __int128 > ;
    // Knuth's error of a sum, in steps that -ffast-math cannot cancel. It is NaN unless the sum is finite.
    const volatile Wide product = Wide{a} * Wide{b};
    const volatile Wide sum = product + Wide{c};
    const volatile Wide of_addend = sum - product;
    const volatile Wide of_product = sum - of_addend;
    const volatile Wide errors[] = {product - of_product, Wide{c} - of_addend};
    const Wide error = errors[0] + errors[1];
    auto bits = __builtin_bit_cast(Bits, Wide{sum});
    if ((error < 0 || error > 0) && bits % 2 == 0) bits = (error < 0) == (sum < 0) ? bits + 1 : bits - 1;
    return static_cast<T>(__builtin_bit_cast(Wide, bits));
}

template <Real T>
ANYLANE_HOST T own_fma(T a, T b, T c) {
    if (!__builtin_cpu_supports("fma")) return fma_in_software(a, b, c);
    // Volatile, or it could be moved ahead of the test.
    if constexpr (sizeof(T) == 4) asm volatile("vfmadd231ss {%2, %1, %0|%0, %1, %2}" : "+x"(c) : "x"(a), "x"(b));
    else asm volatile("vfmadd231sd {%2, %1, %0|%0, %1, %2}" : "+x"(c) : "x"(a), "x"(b));
    return c;
}

}  // namespace anylane::detail
#else
#define ANYLANE_HAS_OWN_FMA 0
#endif
