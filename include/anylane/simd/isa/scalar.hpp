// Every pack operation on one lane: its definition, its GPU form, and the fallback of every instruction set.
#pragma once

#include <anylane/core/floating.hpp>
#include <anylane/simd/isa/scalar_integer.hpp>
#include <anylane/simd/isa/windows_fma.hpp>

// Not flattened, so that clang never forces a function with a target into a caller that lacks it.
#if defined(__clang__) && defined(__OPTIMIZE__)
#define ANYLANE_INLINE_SHALLOW ANYLANE_FN __attribute__((always_inline)) ANYLANE_HOST
#else
#define ANYLANE_INLINE_SHALLOW ANYLANE_INLINE
#endif

// A function of the C library for T, with no header: the vendor's on a GPU, else the compiler's builtin.
#if ANYLANE_DEVICE_PASS
#define ANYLANE_LIBM ANYLANE_DEVICE_LIBM
#else
#define ANYLANE_LIBM(T, name, ...)                                                                                     \
    (std::is_same_v<T, float> ? T(__builtin_##name##f(__VA_ARGS__)) : T(__builtin_##name(__VA_ARGS__)))
#endif

// g++ vectorises no loop around a root that may set `errno`. These two are declared not to; `std::sqrt` uses others.
#if !defined(__clang__) && !defined(__NVCC__)
extern "C" {
[[gnu::const]] decltype(__builtin_sqrtf32) __builtin_sqrtf32;
[[gnu::const]] decltype(__builtin_sqrtf64) __builtin_sqrtf64;
}
#endif

namespace anylane::detail {

// Memory whose lanes are `stride` elements apart.
template <class T>
struct StridedAddress {
    const T* pointer;
    Index stride;
};

// The directions of `round_to_integer`, numbered as x86 does.
using ToNearest = Constant<0>;
using Downward = Constant<1>;
using Upward = Constant<2>;
using TowardZero = Constant<3>;

// A mask's lane is a signed integer, 0 or -1.
struct ScalarInstructions : ScalarIntegerInstructions {
    // Narrow unsigned lanes would be promoted to int, where they could overflow.
    template <class T>
    using Promoted = std::conditional_t<std::is_unsigned_v<T> && (sizeof(T) < sizeof(unsigned)), unsigned, const T&>;

#define ANYLANE_SCALAR_OPERATOR(name, op)                                                                              \
    template <class T>                                                                                                 \
    ANYLANE_INLINE static void name(T& r, const T& a, const T& b) {                                                    \
        r = static_cast<T>(static_cast<Promoted<T>>(a) op b);                                                          \
    }
    ANYLANE_SCALAR_OPERATOR(add, +)
    ANYLANE_SCALAR_OPERATOR(subtract, -)
    ANYLANE_SCALAR_OPERATOR(multiply, *)
    ANYLANE_SCALAR_OPERATOR(divide, /)
    ANYLANE_SCALAR_OPERATOR(modulo, %)
    ANYLANE_SCALAR_OPERATOR(bit_and, &)
    ANYLANE_SCALAR_OPERATOR(bit_or, |)
    ANYLANE_SCALAR_OPERATOR(bit_xor, ^)
#undef ANYLANE_SCALAR_OPERATOR

#define ANYLANE_SCALAR_COMPARISON(name, op)                                                                            \
    template <class M, class T>                                                                                        \
    ANYLANE_INLINE static void name(M& r, const T& a, const T& b) {                                                    \
        r = a op b ? M{-1} : M{0};                                                                                     \
    }
    ANYLANE_SCALAR_COMPARISON(equal, ==)
    ANYLANE_SCALAR_COMPARISON(not_equal, !=)
    ANYLANE_SCALAR_COMPARISON(less, <)
    ANYLANE_SCALAR_COMPARISON(less_equal, <=)
#undef ANYLANE_SCALAR_COMPARISON

    template <class T, class Count>
    ANYLANE_INLINE static void shift_left(T& r, const T& a, const Count& count) {
        r = static_cast<T>(static_cast<Promoted<T>>(a) << count);
    }
    template <class T, class Count>
    ANYLANE_INLINE static void shift_right(T& r, const T& a, const Count& count) {
        r = static_cast<T>(a >> count);
    }
    template <class T>
    ANYLANE_INLINE static void negate(T& r, const T& a) {
        r = static_cast<T>(-a);
    }
    template <class T>
    ANYLANE_INLINE static void bit_not(T& r, const T& a) {
        r = static_cast<T>(~a);
    }
    template <class T>
    ANYLANE_INLINE static void copy(T& r, const T& a) {
        r = a;
    }
    template <class T>
    ANYLANE_INLINE static void broadcast(T& r, const T& a) {
        r = a;
    }
    // A lane that does not fit may be padding, or one that a select drops.
    template <class U, class T>
#if defined(__clang__) && !ANYLANE_DEVICE_PASS
    __attribute__((no_sanitize("float-cast-overflow")))
#endif
    ANYLANE_INLINE static void
    convert(U& r, const T& a) {
        r = static_cast<U>(a);  // NOLINT(bugprone-signed-char-misuse): int8_t is a number here
    }
    template <class U, class T>
    ANYLANE_INLINE static void reinterpret(U& r, const T& a) {
        r = __builtin_bit_cast(U, a);
    }
    // By value: nvcc would otherwise select between addresses, and put both packs in local memory.
    template <class T, class M>
    ANYLANE_INLINE static void select(T& r, M mask, T a, T b) {
        r = mask != 0 ? a : b;
    }
    template <class T>
    ANYLANE_INLINE static void min(T& r, const T& a, const T& b) {
        r = smaller(a, b);
    }
    template <class T>
    ANYLANE_INLINE static void max(T& r, const T& a, const T& b) {
        r = larger(a, b);
    }

    template <Integer T>
    ANYLANE_INLINE static void abs(T& r, const T& a) {
        r = a;
        if constexpr (std::is_signed_v<T>) r = a < 0 ? static_cast<T>(0U - static_cast<Unsigned<sizeof(T)>>(a)) : a;
    }
    ANYLANE_INLINE static void abs(float& r, float a) { r = __builtin_fabsf(a); }
    ANYLANE_INLINE static void abs(double& r, double a) { r = __builtin_fabs(a); }
#if ANYLANE_DEVICE_PASS && !ANYLANE_HAS_CUDA
    // In older versions of clang, the builtins are the GPU's bare estimates.
    template <Real T>
    ANYLANE_INLINE static void sqrt(T& r, T a) {
        r = ANYLANE_LIBM(T, sqrt, a);
    }
#elif !defined(__clang__) && !defined(__NVCC__)
    ANYLANE_INLINE static void sqrt(float& r, float a) { r = __builtin_sqrtf32(a); }
    ANYLANE_INLINE static void sqrt(double& r, double a) { r = __builtin_sqrtf64(a); }
#elif defined(__clang__) && __clang_major__ >= 18 && !defined(__NVCC__) && !ANYLANE_DEVICE_PASS
    // These set no `errno`, so a loop around them can be vectorised.
    ANYLANE_INLINE static void sqrt(float& r, float a) { r = __builtin_elementwise_sqrt(a); }
    ANYLANE_INLINE static void sqrt(double& r, double a) { r = __builtin_elementwise_sqrt(a); }
#else
    ANYLANE_INLINE static void sqrt(float& r, float a) { r = __builtin_sqrtf(a); }
    ANYLANE_INLINE static void sqrt(double& r, double a) { r = __builtin_sqrt(a); }
#endif
#if ANYLANE_HAS_OWN_FMA
    ANYLANE_INLINE static void fma(float& r, float a, float b, float c) { r = own_fma(a, b, c); }
    ANYLANE_INLINE static void fma(double& r, double a, double b, double c) { r = own_fma(a, b, c); }
#else
    ANYLANE_INLINE static void fma(float& r, float a, float b, float c) { r = __builtin_fmaf(a, b, c); }
    ANYLANE_INLINE static void fma(double& r, double a, double b, double c) { r = __builtin_fma(a, b, c); }
#endif

    template <class T, class M>
    ANYLANE_INLINE static void load_masked(T& r, const T* from, M mask, T otherwise) {
        r = otherwise;
        if (mask != 0) r = *from;
    }
    template <class T, class M>
    ANYLANE_INLINE static void store_masked(T* to, M mask, const T& a) {
        if (mask != 0) *to = a;
    }
    template <class T>
    ANYLANE_INLINE static void load_strided(T& r, StridedAddress<T> from) {
        r = *from.pointer;
    }
    template <class T, class I>
    ANYLANE_INLINE static void gather(T& r, const T* from, I index) {
        r = from[index];
    }
    template <class T, class I, class M>
    ANYLANE_INLINE static void gather_masked(T& r, const T* from, I index, M mask, T otherwise) {
        r = otherwise;
        if (mask != 0) r = from[index];
    }

    template <Real T>
    ANYLANE_INLINE static void value_barrier(T& r, T a) {
        r = detail::value_barrier(a);
    }

    template <Real T, int Direction>
    ANYLANE_INLINE static void round_to_integer(T& r, T a, Constant<Direction>) {
        if constexpr (Direction == ToNearest::value) r = ANYLANE_LIBM(T, rint, a);
        else if constexpr (Direction == Downward::value) r = ANYLANE_LIBM(T, floor, a);
        else if constexpr (Direction == Upward::value) r = ANYLANE_LIBM(T, ceil, a);
        else r = ANYLANE_LIBM(T, trunc, a);
    }

    // Correctly rounded under any flags. Those that allow estimates use them for floats only, so a double serves.
    template <Real T>
    ANYLANE_INLINE static void strict_divide(T& r, T a, T b) {
        WideReal<T> wide[2];
        value_barrier(wide[0], WideReal<T>{a});
        value_barrier(wide[1], WideReal<T>{b});
        value_barrier(wide[0], wide[0] / wide[1]);
        r = static_cast<T>(wide[0]);
    }
    template <Real T>
    ANYLANE_INLINE static void strict_sqrt(T& r, T a) {
        WideReal<T> wide = 0;
        value_barrier(wide, WideReal<T>{a});
        sqrt(wide, wide);
        value_barrier(wide, wide);
        r = static_cast<T>(wide);
    }
};

}  // namespace anylane::detail
