// Sine, cosine and tangent, of radians and of half turns.
#pragma once

#include <anylane/math/evaluate.hpp>

namespace anylane {
namespace detail {

template <class V>
struct SineAndCosine {
    V sin;
    V cos;
};

namespace strict {

inline constexpr double pi = 2 * entry<Coefficients<double>::half_pi, 0>;

// The largest angle whose reduction keeps its precision. Larger ones go to the C library.
template <class R>
inline constexpr double largest_reduced = R::is_float ? (R::fused ? 0x1p16 : 3000) : (R::fused ? 0x1p40 : 0x1p23);

// a - n Quarters pi / 2. Without FMA, the parts of pi are short enough that their products are exact.
template <int Quarters, class R>
ANYLANE_INLINE R subtract_half_pis(const R& a, const R& n) {
    using Table = typename R::Table;
    if constexpr (R::fused) {
        R r = mad(n, -Quarters * entry<Table::half_pi, 0>, a);
        return mad(n, -Quarters * entry<Table::half_pi, 2>, mad(n, -Quarters * entry<Table::half_pi, 1>, r));
    } else {
        R r = mad(n, -Quarters * entry<Table::half_pi_in_short_parts, 0>, a);
        r = mad(n, -Quarters * entry<Table::half_pi_in_short_parts, 1>, r);
        // What this step rounds away joins the last, so that the result is rounded once.
        DoubleWord<R> sum = fast_two_sum(r, n * (-Quarters * entry<Table::half_pi_in_short_parts, 2>));
        return sum.high + mad(n, -Quarters * entry<Table::half_pi_in_short_parts, 3>, sum.low);
    }
}

// Bit `Bit` of the integer that adding `R::shifter` left in `shifted`, moved to the sign bit.
template <int Bit, class R>
ANYLANE_INLINE typename R::Bits bit_as_sign(const R& shifted) {
    auto moved = shifted.bits() << (8 * sizeof(typename R::T) - 1 - Bit);
    if constexpr (Bit == 0) return moved;
    else return moved & typename R::Word{R::sign_bit};
}

// The two values, exchanged where the whole number in `shifted` is odd.
template <class R>
ANYLANE_INLINE Both<R> swap_if_odd(const R& shifted, const R& a, const R& b) {
    auto change = (a.bits() ^ b.bits()) & -(shifted.bits() & typename R::Word{1});
    return {R::from_bits(a.bits() ^ change), R::from_bits(b.bits() ^ change)};
}

// For |r| <= pi / 2. Rounding may take it just past 1.
template <class R>
ANYLANE_INLINE R wide_sin(const R& r) {
    R z = r * r;
    return mad(z * r, polynomial<R::Table::wide_sin>(z), r);
}

// The `near_` functions are for |x| <= largest_reduced. The `fast` forms use them alone, within the same error bounds.
template <class R>
ANYLANE_INLINE R near_sin(const R& x) {
    R a = abs(x);
    R shifted = mad(a, 1 / pi, R::shifter);
    return flip_sign(wide_sin(subtract_half_pis<2>(a, shifted - R::shifter)), sign_bit_of(x) ^ bit_as_sign<0>(shifted));
}

// (-1)^n sin((n + 1/2) pi - |x|), with n = floor(|x| / pi). Sums are whole from `whole` up, and have halves below it.
template <class R>
ANYLANE_INLINE R near_cos(const R& x) {
    constexpr double whole = 1 / R::epsilon;
    R negative = R::from_bits(x.bits() | typename R::Word{R::sign_bit});
    R shifted = max(mad(negative, -1 / pi, whole - 0.5), whole);
    return flip_sign(wide_sin(subtract_half_pis<2>(negative, (whole - 0.5) - shifted)), bit_as_sign<0>(shifted));
}

template <class R>
ANYLANE_INLINE Both<R> near_sincos(const R& x) {
    R a = abs(x);
    R shifted = mad(a, 2 / pi, R::shifter);
    R r = subtract_half_pis<1>(a, shifted - R::shifter);
    R z = r * r;
    auto [sine, cosine] =
        swap_if_odd(shifted, mad(z * r, horner<R::Table::sin>(z), r), mad(z, horner<R::Table::cos>(z), 1.0));
    auto half_turn = bit_as_sign<1>(shifted);
    return {flip_sign(sine, half_turn ^ sign_bit_of(x)), flip_sign(cosine, half_turn ^ bit_as_sign<0>(shifted))};
}

// The numerator and denominator of tan r, for |r| <= pi / 4.
template <class R>
ANYLANE_INLINE Both<R> tan_ratio(const R& r) {
    R z = r * r;
    return {mad(z * r, horner<R::Table::tan_numerator>(z), r), mad(z, horner<R::Table::tan_denominator>(z), 1.0)};
}

template <class R>
ANYLANE_INLINE R near_tan(const R& x) {
    R a = abs(x);
    R shifted = mad(a, 2 / pi, R::shifter);
    Both<R> ratio = tan_ratio(subtract_half_pis<1>(a, shifted - R::shifter));
    auto [above, below] = swap_if_odd(shifted, ratio.first, ratio.second);
    return flip_sign(above / below, sign_bit_of(x) ^ bit_as_sign<0>(shifted));
}

#define ANYLANE_LIBM_FUNCTOR(Name, name)                                                                               \
    struct Name {                                                                                                      \
        template <class T>                                                                                             \
        ANYLANE_INLINE T operator()(T x, T) const {                                                                    \
            return ANYLANE_LIBM(T, name, x);                                                                           \
        }                                                                                                              \
    };
ANYLANE_LIBM_FUNCTOR(LibmSin, sin)
ANYLANE_LIBM_FUNCTOR(LibmCos, cos)
ANYLANE_LIBM_FUNCTOR(LibmTan, tan)
#undef ANYLANE_LIBM_FUNCTOR

template <class Far, class R>
ANYLANE_INLINE R redo_large_angles(const R& x, const R& near) {
    auto far = abs(x) > largest_reduced<R>;
    return rarely_any(far) ? lane_by_lane(Far{}, far, near, x, x) : near;
}

// Cody-Waite reduction by multiples of pi, and an odd polynomial. Within 3.5 ULP.
template <class R>
ANYLANE_INLINE R sin(const R& x) {
    return redo_large_angles<LibmSin>(x, clamp_magnitude(near_sin(x), 1));
}

// The same polynomial, after a reduction by odd multiples of pi / 2. Within 3.5 ULP.
template <class R>
ANYLANE_INLINE R cos(const R& x) {
    return redo_large_angles<LibmCos>(x, clamp_magnitude(near_cos(x), 1));
}

// Reduction by multiples of pi / 2, and a rational function that odd multiples invert. Within 5 ULP.
template <class R>
ANYLANE_INLINE R tan(const R& x) {
    return redo_large_angles<LibmTan>(x, near_tan(x));
}

// One reduction by multiples of pi / 2, and a polynomial for each. Within 3.5 ULP.
template <class R>
ANYLANE_INLINE Both<R> sincos(const R& x) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    Both<R> result;
    if constexpr (R::is_float) ::sincosf(x.pack[0], result.first.pack.data(), result.second.pack.data());
    else ::sincos(x.pack[0], result.first.pack.data(), result.second.pack.data());
    return result;
#elif ANYLANE_DEVICE_PASS
    return {ANYLANE_VENDOR_MATH(sin)(x), ANYLANE_VENDOR_MATH(cos)(x)};
#else
    Both<R> near = near_sincos(x);
    auto far = abs(x) > largest_reduced<R>;
    if (!rarely_any(far)) return near;
    return {lane_by_lane(LibmSin{}, far, near.first, x, x), lane_by_lane(LibmCos{}, far, near.second, x, x)};
#endif
}

// |x| modulo 2, in [-1, 1], exactly.
template <class R>
ANYLANE_INLINE R half_turns(const R& x) {
    R a = abs(x);
    return mad(rint(a * 0.5), -2.0, a);
}

// Exact reduction, and the polynomial of `sin`. Within 3.5 ULP. A zero result takes the sign of x, not of `half`.
template <class R>
ANYLANE_INLINE R sinpi(const R& x) {
    R half = half_turns(x);
    R a = abs(half);
    R magnitude = min(wide_sin(min(a, 1.0 - a) * pi), 1.0);
    return flip_sign(with_sign_of(magnitude, half) + 0.0, sign_bit_of(x));
}

// sin((1/2 - |x|) pi), after an exact reduction. Within 3.5 ULP.
template <class R>
ANYLANE_INLINE R cospi(const R& x) {
    return clamp_magnitude(wide_sin((0.5 - abs(half_turns(x))) * pi), 1);
}

// Exact reduction, and the rational function of `tan`. Within 5 ULP. Negative in the second and fourth quarters of a
// turn, with the zero or the pole that ends each.
template <class R>
ANYLANE_INLINE R tanpi(const R& x) {
    R half = half_turns(x);
    R a = min(abs(half), 1.0 - abs(half));
    auto steep = a > 0.25;
    auto [above, below] = tan_ratio(choose<R>(steep, 0.5 - a, a) * pi);
    R magnitude = choose<R>(steep, below, above) / choose<R>(steep, above, below);
    auto negative = (abs(half) > 0.5) != (half < 0.0 && half > -1.0);
    return flip_sign(choose<R>(negative, -magnitude, magnitude), sign_bit_of(x));
}

// One product each. Within 1.5 ULP.
template <class R>
ANYLANE_INLINE R degrees(const R& x) {
    return x * (180 / pi);
}

template <class R>
ANYLANE_INLINE R radians(const R& x) {
    return x * (pi / 180);
}

}  // namespace strict
}  // namespace detail

/// Of an angle in radians, of any size.
ANYLANE_UNARY_MATH(sin, ANYLANE_VENDOR_MATH(sin))
ANYLANE_UNARY_MATH(cos, ANYLANE_VENDOR_MATH(cos))
ANYLANE_UNARY_MATH(tan, ANYLANE_VENDOR_MATH(tan))

/// `{sin, cos}`, for little more than the price of one.
template <detail::RealValue V>
ANYLANE_INLINE detail::SineAndCosine<V> sincos(const V& x) {
    auto both = detail::evaluate(ANYLANE_OWN_MATH(sincos), x);
    return {both.first, both.second};
}

/// Of the angle pi x.
ANYLANE_UNARY_MATH(sinpi, ANYLANE_VENDOR_MATH(sinpi))
ANYLANE_UNARY_MATH(cospi, ANYLANE_VENDOR_MATH(cospi))
ANYLANE_UNARY_MATH(tanpi, ANYLANE_OWN_MATH(tanpi))

/// Radians as degrees.
ANYLANE_UNARY_MATH(degrees, ANYLANE_OWN_MATH(degrees))
/// Degrees as radians.
ANYLANE_UNARY_MATH(radians, ANYLANE_OWN_MATH(radians))

}  // namespace anylane
