// An optimisation barrier for reals, and a test for NaN, that hold under any compiler flags.
#pragma once

#include <anylane/core/half.hpp>

// Whether the flags let the compiler rewrite floating-point arithmetic. clang has no macro for most of them.
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || __FINITE_MATH_ONLY__ || \
    (defined(__clang__) && defined(__NO_MATH_ERRNO__))
#define ANYLANE_LOOSE_MATH 1
#else
#define ANYLANE_LOOSE_MATH 0
#endif

namespace anylane::detail {

// Returns `a`, hidden from the optimiser, which can then neither fuse nor reassociate arithmetic across the call.
template <Real T>
ANYLANE_INLINE T value_barrier(T a) {
#if ANYLANE_DEVICE_PASS
    ANYLANE_DEVICE_HIDE(a);
#elif defined(__x86_64__)
    asm("" : "+x"(a));
#elif defined(__aarch64__)
    asm("" : "+w"(a));
#elif defined(__riscv_flen) && __riscv_flen >= 64
    asm("" : "+f"(a));
#else
    asm("" : "+m"(a));
#endif
    return a;
}

// `double`, for steps that the compiler's flags may spoil in a float, unless the device may lack it.
template <Real T>
using WideReal = std::conditional_t<ANYLANE_AVOIDS_DOUBLE == 1, T, double>;

template <class T>
concept AnyReal = Real<T> || ShortReal<T>;

// The encoding of +infinity. Without its sign bit, that of a NaN is larger.
template <AnyReal T>
inline constexpr Signed<sizeof(T)> infinity_encoding =
    __builtin_bit_cast(Signed<sizeof(T)>, std::numeric_limits<T>::max()) + 1;

// `test(x)` finds NaN by its bits. simd/nan.hpp adds packs.
template <class T>
struct NanBits {};

template <AnyReal T>
struct NanBits<T> {
    ANYLANE_INLINE static constexpr bool test(T x) {
        using Bits = Signed<sizeof(T)>;
        if constexpr (Real<T>)
            if (!__builtin_is_constant_evaluated()) x = detail::value_barrier(x);
        return (__builtin_bit_cast(Bits, x) & highest<Bits>) > infinity_encoding<T>;
    }
};

// Whether the compiler may assume that a T is never NaN. A comparison with a NaN then gives any answer.
// hipcc's device pass counts as loose with its default flags, which keep NaN.
template <class T>
concept AssumedNotNan =
    bool{ANYLANE_DEVICE_PASS ? __FINITE_MATH_ONLY__ : ANYLANE_LOOSE_MATH} && requires { &NanBits<T>::test; };

// `x != x`, also under -ffast-math: a bool, or a mask for a pack.
ANYLANE_ANY_SPACE
template <class T>
ANYLANE_INLINE constexpr auto is_nan(const T& x) {
    if constexpr (AssumedNotNan<T>) return NanBits<T>::test(x);
    else return x != x;  // NOLINT(misc-redundant-expression): true of NaN
}

}  // namespace anylane::detail
