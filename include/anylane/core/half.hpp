// Half and BFloat16: floating-point numbers of 16 bits.
#pragma once

#include <anylane/core/error.hpp>
#include <anylane/core/half_bits.hpp>

#include <cstdlib>

// The conversion of 16 bits to and from a float, where that is an instruction that the compiler has a type for.
#if defined(__aarch64__) && !ANYLANE_DEVICE_PASS
#define ANYLANE_NATIVE_HALF __fp16
#elif defined(__HIP_DEVICE_COMPILE__)
#define ANYLANE_NATIVE_HALF _Float16
#endif

namespace anylane {

class Half;
class BFloat16;

namespace detail {

template <class T>
concept ShortReal = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

template <class T>
concept Arithmetic = std::is_arithmetic_v<T> || ShortReal<T>;

// Whether an integer lies outside [-2^Bit, 2^Bit).
template <int Bit, class T>
ANYLANE_INLINE constexpr bool reaches_bit(T value) {
    return value >> Bit != 0 && value >> Bit != static_cast<T>(-1);
}

// A float that rounds to 16 bits as `value` itself would.
template <class T>
ANYLANE_INLINE constexpr float to_odd_float(T value) {
    if constexpr (ShortReal<T> || std::is_same_v<T, float> || sizeof(T) <= 2) {
        return static_cast<float>(value);
    } else if constexpr (std::is_same_v<T, double>) {
        auto bits = __builtin_bit_cast(std::uint64_t, value);
        round_to_odd<spare_bits_of_double>(bits);
        return static_cast<float>(__builtin_bit_cast(double, bits));
    } else {
        // Each step leaves from 13 to 24 significant bits.
        auto bits = static_cast<std::uint64_t>(value);
        if constexpr (sizeof(T) == 4) {
            if (reaches_bit<24>(value)) round_to_odd<8>(bits);
        } else {
            if (reaches_bit<52>(value)) round_to_odd<40>(bits);
            else if (reaches_bit<40>(value)) round_to_odd<28>(bits);
            else if (reaches_bit<28>(value)) round_to_odd<16>(bits);
            else if (reaches_bit<24>(value)) round_to_odd<4>(bits);
        }
        return static_cast<float>(static_cast<T>(bits));
    }
}

// The double nearest to `value` in that many decimal digits. libc++ 19 has no `from_chars` for reals, and `strtod`
// expects the locale's decimal point, so it is given a whole number and an exponent.
[[gnu::cold]] ANYLANE_HOST double to_significant_digits(float value, int digits) {
    char text[32] = {};
    std::to_chars(text, text + sizeof text - 1, value, std::chars_format::scientific, digits - 1);
    char* const mark = __builtin_strchr(text, 'e');
    if (mark == nullptr) return value;  // an infinity or a NaN
    if (char* const point = __builtin_strchr(text, '.')) {
        const long exponent = std::strtol(mark + 1, nullptr, 10) - (digits - 1);
        __builtin_memmove(point, point + 1, static_cast<std::size_t>(digits));
        *std::to_chars(mark, text + sizeof text - 1, exponent).ptr = '\0';
    }
    return std::strtod(text, nullptr);
}

// The common base of Half and BFloat16.
template <class Derived, class Layout>
class ShortFloat {
    static constexpr bool is_half = std::is_same_v<Layout, HalfFormat>;

public:
    using anylane_format = Layout;

    /// The number with this encoding, and the encoding.
    ANYLANE_INLINE static constexpr Derived from_bits(std::uint16_t bits) {
        Derived result{};
        result.bits_ = bits;
        return result;
    }
    ANYLANE_INLINE constexpr std::uint16_t bits() const { return bits_; }

    /// Exact. Comparisons, streams and arithmetic with a float or a double all go through it.
    ANYLANE_INLINE constexpr operator float() const {
        if constexpr (is_half) {
#if defined(__CUDA_ARCH__)
            if (!__builtin_is_constant_evaluated()) return widen_on_gpu(bits_);
#elif defined(ANYLANE_NATIVE_HALF)
            if (!__builtin_is_constant_evaluated()) return __builtin_bit_cast(ANYLANE_NATIVE_HALF, bits_);
#endif
        }
        std::int32_t word = bits_;
        Layout::template to_float<float>(word);
        return __builtin_bit_cast(float, word);
    }

    ANYLANE_INLINE constexpr Derived operator+() const { return from_bits(bits_); }
    ANYLANE_INLINE constexpr Derived operator-() const { return from_bits(bits_ ^ 0x8000U); }

    /// The shortest decimal form that reads back as the same number.
    ANYLANE_HOST std::string to_string() const {
        const float exact = *this;
        for (int digits = 1; digits <= 5; ++digits) {
            const double read = to_significant_digits(exact, digits);
            if (Derived(read).bits() == bits_) return concat(read);
        }
        return concat(exact);
    }

protected:
    ShortFloat() = default;
    ANYLANE_INLINE explicit constexpr ShortFloat(float value) : bits_(narrow(value)) {}

private:
    ANYLANE_INLINE static constexpr std::uint16_t narrow(float value) {
#if defined(__CUDA_ARCH__)
        if constexpr (is_half || __CUDA_ARCH__ >= 800)
            if (!__builtin_is_constant_evaluated()) return narrow_on_gpu(value);
#elif defined(ANYLANE_NATIVE_HALF)
        if constexpr (is_half)
            if (!__builtin_is_constant_evaluated())
                return __builtin_bit_cast(std::uint16_t, static_cast<ANYLANE_NATIVE_HALF>(value));
#endif
        auto word = __builtin_bit_cast(std::int32_t, value);
        Layout::template from_float<float>(word);
        return static_cast<std::uint16_t>(word);
    }

#if defined(__CUDA_ARCH__)
    ANYLANE_INLINE static float widen_on_gpu(std::uint16_t bits) {
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
        return value;
    }
    ANYLANE_INLINE static std::uint16_t narrow_on_gpu(float value) {
        std::uint16_t bits;
        if constexpr (is_half) asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
        else asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
        return bits;
    }
#endif

    std::uint16_t bits_;
};

template <class T>
concept Roundable = Number<T> || ShortReal<T> || std::is_same_v<T, bool>;

}  // namespace detail

/// IEEE binary16: 11 significant bits, up to 65504. Uninitialised, like a float; `Half{}` is 0.
class Half : public detail::ShortFloat<Half, detail::HalfFormat> {
public:
    Half() = default;

    /// The nearest value, rounded once.
    template <detail::Roundable T>
    ANYLANE_INLINE explicit constexpr Half(T value) : ShortFloat(detail::to_odd_float(value)) {}
};

/// The upper half of a float: 8 significant bits, and a float's range.
class BFloat16 : public detail::ShortFloat<BFloat16, detail::BFloat16Format> {
public:
    BFloat16() = default;

    /// The nearest value, rounded once.
    template <detail::Roundable T>
    ANYLANE_INLINE explicit constexpr BFloat16(T value) : ShortFloat(detail::to_odd_float(value)) {}
};

namespace detail {

// A float has more than twice the bits of either type, so rounding to it first changes no result.
template <char Symbol, ShortReal T>
ANYLANE_INLINE constexpr T compute_as_floats(float a, float b) {
    return T(Symbol == '+' ? a + b : Symbol == '-' ? a - b : Symbol == '*' ? a * b : a / b);
}

// The same at run time, where a GPU may have the operation.
template <char Symbol, ShortReal T>
ANYLANE_INLINE T compute(T a, T b) {
#if defined(__CUDA_ARCH__)
    constexpr bool is_half = std::is_same_v<T, Half>;
    if constexpr (Symbol != '/' && (is_half || __CUDA_ARCH__ >= 900)) {
        std::uint16_t bits;
#define ANYLANE_PTX(name)                                                                                              \
    if constexpr (is_half) asm(name ".rn.f16 %0, %1, %2;" : "=h"(bits) : "h"(a.bits()), "h"(b.bits()));                \
    else asm(name ".rn.bf16 %0, %1, %2;" : "=h"(bits) : "h"(a.bits()), "h"(b.bits()));
        // clang-format off
        if constexpr (Symbol == '+') { ANYLANE_PTX("add") }
        else if constexpr (Symbol == '-') { ANYLANE_PTX("sub") }
        else { ANYLANE_PTX("mul") }
        // clang-format on
#undef ANYLANE_PTX
        return T::from_bits(bits);
    } else
#elif defined(__HIP_DEVICE_COMPILE__)
    // The compiler narrows the float's operation by itself. It must not fuse two, nor estimate a quotient.
    if constexpr (std::is_same_v<T, Half> && (Symbol == '*' || Symbol == '/')) {
        float x = a;
        if constexpr (Symbol == '/') asm("" : "+v"(x));
        unsigned bits = compute_as_floats<Symbol, T>(x, b).bits();
        asm("" : "+v"(bits));
        return T::from_bits(static_cast<std::uint16_t>(bits));
    } else
#elif defined(__ARM_FEATURE_FP16_SCALAR_ARITHMETIC)
    // For these CPUs g++ narrows the float's operation by itself, and would then fuse a product into a sum.
    if constexpr (std::is_same_v<T, Half> && Symbol == '*') {
        std::uint16_t bits = compute_as_floats<Symbol, T>(a, b).bits();
        asm("" : "+w"(bits));
        return T::from_bits(bits);
    } else
#endif
    {
        return compute_as_floats<Symbol, T>(a, b);
    }
}

// Whether an operand is a value of T. An integer that is not takes part as a float.
template <ShortReal T, class U>
ANYLANE_INLINE constexpr bool is_exactly([[maybe_unused]] U operand) {
    if constexpr (Integer<U>) return static_cast<float>(T(operand)) == static_cast<float>(operand);
    else return true;
}

// The operands whose result has a 16-bit type: two of that type, or one and an integer.
template <class A, class B>
concept ShortOperands = (ShortReal<A> && (std::is_same_v<A, B> || Integer<B>)) || (Integer<A> && ShortReal<B>);

}  // namespace detail

// Each operation on values of the type is correctly rounded.
#define ANYLANE_SHORT_OPERATOR(symbol, character)                                                                      \
    template <class A, class B>                                                                                        \
        requires detail::ShortOperands<A, B>                                                                           \
    ANYLANE_INLINE constexpr auto operator symbol(A a, B b) {                                                          \
        using T = std::conditional_t<detail::ShortReal<A>, A, B>;                                                      \
        if (__builtin_is_constant_evaluated() || !detail::is_exactly<T>(a) || !detail::is_exactly<T>(b))               \
            return detail::compute_as_floats<character, T>(static_cast<float>(a), static_cast<float>(b));              \
        return detail::compute<character>(T(a), T(b));                                                                 \
    }                                                                                                                  \
    template <detail::ShortReal T, detail::Roundable U>                                                                \
    ANYLANE_INLINE constexpr T& operator symbol##=(T & a, U b) {                                                       \
        return a = T(a symbol b);                                                                                      \
    }
ANYLANE_SHORT_OPERATOR(+, '+')
ANYLANE_SHORT_OPERATOR(-, '-')
ANYLANE_SHORT_OPERATOR(*, '*')
ANYLANE_SHORT_OPERATOR(/, '/')
#undef ANYLANE_SHORT_OPERATOR

namespace detail {

template <ShortReal T>
class ShortLimits : public std::numeric_limits<float> {
    static constexpr int fraction = T::anylane_format::fraction_bits;
    static constexpr int bias = T::anylane_format::bias;
    static constexpr bool is_half = std::is_same_v<T, Half>;
    static constexpr int infinite = (2 * bias + 1) << fraction;

public:
    static constexpr bool is_iec559 = is_half;
    static constexpr int digits = fraction + 1;
    static constexpr int digits10 = is_half ? 3 : 2;
    static constexpr int max_digits10 = is_half ? 5 : 4;
    static constexpr int min_exponent = 2 - bias;
    static constexpr int max_exponent = bias + 1;
    static constexpr int min_exponent10 = is_half ? -4 : -37;
    static constexpr int max_exponent10 = is_half ? 4 : 38;

    ANYLANE_INLINE static constexpr T min() noexcept { return T::from_bits(1 << fraction); }
    ANYLANE_INLINE static constexpr T max() noexcept { return T::from_bits(infinite - 1); }
    ANYLANE_INLINE static constexpr T lowest() noexcept { return -max(); }
    ANYLANE_INLINE static constexpr T epsilon() noexcept { return T::from_bits((bias - fraction) << fraction); }
    ANYLANE_INLINE static constexpr T round_error() noexcept { return T::from_bits((bias - 1) << fraction); }
    ANYLANE_INLINE static constexpr T denorm_min() noexcept { return T::from_bits(1); }
    ANYLANE_INLINE static constexpr T infinity() noexcept { return T::from_bits(infinite); }
    // NOLINTBEGIN(readability-identifier-naming): the standard's names
    ANYLANE_INLINE static constexpr T quiet_NaN() noexcept { return T::from_bits(infinite | 1 << (fraction - 1)); }
    ANYLANE_INLINE static constexpr T signaling_NaN() noexcept { return T::from_bits(infinite | 1 << (fraction - 2)); }
    // NOLINTEND(readability-identifier-naming)
};

}  // namespace detail
}  // namespace anylane

#undef ANYLANE_NATIVE_HALF

template <>
class std::numeric_limits<anylane::Half> : public anylane::detail::ShortLimits<anylane::Half> {};
template <>
class std::numeric_limits<anylane::BFloat16> : public anylane::detail::ShortLimits<anylane::BFloat16> {};

// As in arithmetic. Left alone, the conversion to float would make the integer the common type.
template <anylane::detail::ShortReal T, anylane::detail::Integer I>
struct std::common_type<T, I> : std::type_identity<T> {};
template <anylane::detail::Integer I, anylane::detail::ShortReal T>
struct std::common_type<I, T> : std::type_identity<T> {};
template <>
struct std::common_type<anylane::Half, anylane::BFloat16> : std::type_identity<float> {};
template <>
struct std::common_type<anylane::BFloat16, anylane::Half> : std::type_identity<float> {};
