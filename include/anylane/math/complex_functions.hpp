// The elementary functions of complex numbers, with C's branch cuts and its results for zeros, infinities and NaN.
#pragma once

#include <anylane/math/complex.hpp>
#include <anylane/math/hyperbolic.hpp>
#include <anylane/math/inverse_trigonometric.hpp>
#include <anylane/math/power.hpp>

namespace anylane {

// These take x + iy. They call the real functions by their public names, which on a GPU are the vendor's.
namespace detail::strict {

// The square of a number between 1 / far_part and far_part neither overflows nor loses bits to underflow.
template <class R>
inline constexpr double far_part = two_to_the<R::bias / 2 - R::fraction_bits / 2 - 3>;

template <class R>
ANYLANE_INLINE typename R::Mask is_infinite(const R& x) {
    return anylane::isinf(x.pack);
}

template <class R>
ANYLANE_INLINE Both<R> complex_sqrt(const R& x, const R& y) {
    constexpr double step = two_to_the<R::fraction_bits / 2 + 2>;
    R a = abs(x);
    R b = abs(y);
    auto large = max(a, b) > R::largest / 4;
    auto small = max(a, b) < R::smallest_normal * 4;
    R factor = choose<R>(large, 0.25, choose<R>(small, step * step, 1.0));
    R magnitude = anylane::hypot((a * factor).pack, (b * factor).pack);
    R major = sqrt((a * factor + magnitude) * 0.5) * choose<R>(large, 2.0, choose<R>(small, 1 / step, 1.0));
    R minor = choose<R>(is_infinite(y) || major == 0.0, b, b / (major + major));
    major = choose<R>(is_infinite(y), b, major);
    return {choose<R>(x < 0.0, minor, major), with_sign_of(choose<R>(x < 0.0, major, minor), y)};
}

template <class R>
ANYLANE_INLINE Both<R> complex_log(const R& x, const R& y) {
    constexpr int doublings = R::bias * 13 / 16;
    constexpr double step = two_to_the<doublings>;
    auto steep = abs(y) > abs(x);
    R major = abs(choose<R>(steep, y, x));
    R minor = abs(choose<R>(steep, x, y));
    auto large = major > far_part<R>;
    auto small = major < 1 / far_part<R>;
    R factor = choose<R>(large, 1 / step, choose<R>(small, step, 1.0));
    R a = major * factor;
    R b = minor * factor;
    R norm = mad(a, a, b * b);
    // Near 1, what the norm lost to rounding still counts. To first order, it adds its share to the logarithm.
    R lost = mad(b, b, (a - 1.0) * (a + 1.0)) - (norm - 1.0);
    R log_norm = R(anylane::log(norm.pack)) + choose<R>(abs(norm - 1.0) < 0.5, lost / norm, 0.0);
    R offset = choose<R>(large, doublings * ln2, choose<R>(small, -doublings * ln2, 0.0));
    return {choose<R>(is_infinite(x) || is_infinite(y), R::infinite(), mad(log_norm, 0.5, offset)),
            anylane::atan2(y.pack, x.pack)};
}

template <class R>
ANYLANE_INLINE Both<R> complex_log2(const R& x, const R& y) {
    Both<R> natural = complex_log(x, y);
    return {natural.first / ln2, natural.second / ln2};
}

template <class R>
ANYLANE_INLINE Both<R> complex_log10(const R& x, const R& y) {
    Both<R> natural = complex_log(x, y);
    return {natural.first / ln10, natural.second / ln10};
}

// Near 0, 1 + x would round away what counts, so this takes log1p of |1 + z|^2 - 1.
template <class R>
ANYLANE_INLINE Both<R> complex_log1p(const R& x, const R& y) {
    Both<R> plain = complex_log(x + 1.0, y);
    R close = R(anylane::log1p(mad(y, y, mad(x, x, x + x)).pack)) * 0.5;
    return {choose<R>(x > -0.5 && x < 1.0 && abs(y) < 2.0, close, plain.first), plain.second};
}

// Dividing by the larger part first keeps the magnitude in range.
template <class R>
ANYLANE_INLINE Both<R> complex_sign(const R& x, const R& y) {
    R major = max(abs(x), abs(y));
    R a = choose<R>(is_infinite(x) && !is_infinite(y), with_sign_of(R(1.0), x), x / major);
    R b = choose<R>(is_infinite(y) && !is_infinite(x), with_sign_of(R(1.0), y), y / major);
    R length = sqrt(mad(a, a, b * b));
    auto zero = x == 0.0 && y == 0.0;
    return {choose<R>(zero, x, a / length), choose<R>(zero, y, b / length)};
}

// What the exponential and the hyperbolic functions share: the angle y, and x, halved where e^x alone would overflow.
template <class R>
struct ExponentialParts {
    static constexpr double largest_exponent = (R::bias - 1) * ln2;

    // An infinite x has a result even for an undefined angle.
    ANYLANE_INLINE ExponentialParts(const R& x, const R& y)
        : large(x > largest_exponent), lacks_angle(is_infinite(x) && !anylane::isfinite(y.pack)),
          exponent(choose<R>(large, x * 0.5, x)) {
        auto angle = anylane::sincos(y.pack);
        sin = angle.sin;
        cos = choose<R>(lacks_angle, 1.0, angle.cos);
    }

    // magnitude * part * rest, except that zero times an infinity or a NaN is zero.
    ANYLANE_INLINE static R product(const R& magnitude, const R& part, const R& rest) {
        return choose<R>(part == 0.0, part, choose<R>(magnitude == 0.0 && part != part, 0.0, magnitude * part * rest));
    }

    typename R::Mask large;
    typename R::Mask lacks_angle;
    R exponent;
    R sin;
    R cos;
};

template <class R>
ANYLANE_INLINE Both<R> exp_of_parts(const ExponentialParts<R>& z, const R& x, const R& y) {
    R magnitude = anylane::exp(z.exponent.pack);
    R rest = choose<R>(z.large, magnitude, 1.0);
    R imag = choose<R>(y == 0.0, y, magnitude * z.sin * rest);
    return {magnitude * z.cos * rest, choose<R>(z.lacks_angle && x < 0.0, 0.0, imag)};
}

template <class R>
ANYLANE_INLINE Both<R> complex_exp(const R& x, const R& y) {
    return exp_of_parts(ExponentialParts<R>(x, y), x, y);
}

// For a small x the real part is (e^x - 1) cos y - (1 - cos y), and neither difference is formed where it would cancel.
template <class R>
ANYLANE_INLINE Both<R> complex_expm1(const R& x, const R& y) {
    ExponentialParts<R> z(x, y);
    Both<R> power = exp_of_parts(z, x, y);
    R versine = choose<R>(z.cos > 0.0, z.sin * z.sin / (z.cos + 1.0), 1.0 - z.cos);
    R close = mad(R(anylane::expm1(x.pack)), z.cos, -versine);
    return {choose<R>(abs(x) < 1.0, close, power.first - 1.0), power.second};
}

// sinh |x| and cosh x, each as a factor times `rest`.
template <class R>
struct HyperbolicParts : ExponentialParts<R> {
    ANYLANE_INLINE HyperbolicParts(const R& x, const R& y) : ExponentialParts<R>(abs(x), y) {
        R excess = anylane::expm1(this->exponent.pack);
        R power = excess + 1.0;
        inverse = 1.0 / power;
        sinh = (excess + choose<R>(this->large, 0.0, excess * inverse)) * 0.5;
        cosh = sinh + inverse;
        rest = choose<R>(this->large, power, 1.0);
    }

    R inverse;
    R sinh;
    R cosh;
    R rest;
};

template <class R>
ANYLANE_INLINE Both<R> complex_sinh(const R& x, const R& y) {
    HyperbolicParts<R> z(x, y);
    return {flip_sign(z.product(z.sinh, z.cos, z.rest), sign_bit_of(x)), z.product(z.cosh, z.sin, z.rest)};
}

template <class R>
ANYLANE_INLINE Both<R> complex_cosh(const R& x, const R& y) {
    HyperbolicParts<R> z(x, y);
    return {z.product(z.cosh, z.cos, z.rest), flip_sign(z.product(z.sinh, z.sin, z.rest), sign_bit_of(x))};
}

// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y), in which nothing cancels.
template <class R>
ANYLANE_INLINE Both<R> complex_tanh(const R& x, const R& y) {
    HyperbolicParts<R> z(x, y);
    auto level = abs(x) > exp_absorbs_one<R> && (z.cos == z.cos);
    R below = mad(z.sinh, z.sinh, z.cos * z.cos);
    R turn = choose<R>(z.lacks_angle, 0.0, z.sin * z.cos);
    R decay = choose<R>(z.large, 0.0, z.inverse);
    R real = choose<R>(level, 1.0, choose<R>(x == 0.0, 0.0, z.sinh * z.cosh / below));
    R imag = choose<R>(level, turn * 4.0 * decay * decay, turn / below);
    return {with_sign_of(real, x), choose<R>(y == 0.0, y, imag)};
}

// By Kahan's formulas, from the roots of 1 - z and 1 + z: the real part of sqrt(1 - z^2), whose angle with x is that
// of asin z or acos z, and the magnitude of their imaginary part.
template <class R>
ANYLANE_INLINE Both<R> arc_parts(const R& x, const R& y) {
    // For a large |z|, scaling z only adds the logarithm of the factor.
    auto far = abs(x) > far_part<R> || abs(y) > far_part<R>;
    R factor = choose<R>(far, 0.25, 1.0);
    R a = abs(x) * factor;
    R b = abs(y) * factor;
    Both<R> left = complex_sqrt(1.0 - a, b);
    Both<R> right = complex_sqrt(a + 1.0, b);
    R root = choose<R>(far, abs(y), mad(left.first, right.first, left.second * right.second));
    R height = anylane::asinh(mad(left.first, right.second, left.second * right.first).pack);
    height = choose<R>(is_infinite(x) || is_infinite(y), R::infinite(), height + choose<R>(far, 2 * ln2, 0.0));
    return {choose<R>(x == 0.0, 1.0, choose<R>(x != x, x, root)), height};
}

template <class R>
ANYLANE_INLINE Both<R> complex_asin(const R& x, const R& y) {
    Both<R> arc = arc_parts(x, y);
    return {anylane::atan2(x.pack, arc.first.pack), with_sign_of(arc.second, y)};
}

template <class R>
ANYLANE_INLINE Both<R> complex_acos(const R& x, const R& y) {
    Both<R> arc = arc_parts(x, y);
    return {anylane::atan2(arc.first.pack, x.pack), with_sign_of(arc.second, -y)};
}

template <class R>
ANYLANE_INLINE Both<R> complex_acosh(const R& x, const R& y) {
    Both<R> arc = arc_parts(x, y);
    return {arc.second, with_sign_of(R(anylane::atan2(arc.first.pack, x.pack)), y)};
}

// log((1 + z) / (1 - z)) / 2. For a large |z| that is 1 / z + i pi / 2. Near the poles, squares would underflow.
template <class R>
ANYLANE_INLINE Both<R> complex_atanh(const R& x, const R& y) {
    R a = abs(x);
    R b = abs(y);
    auto far = a > far_part<R> || b > far_part<R>;
    auto pole = a == 1.0 && b < 1 / far_part<R>;
    R factor = choose<R>(far, two_to_the<-R::bias / 2 - 4>, 1.0);
    R gap = (1.0 - a) * factor;
    R ratio = a * factor / mad(gap, gap, (b * factor) * (b * factor));
    R logarithm = anylane::log1p(choose<R>(pole, 1.0 / sqrt(b), ratio * 4.0).pack);
    R real = choose<R>(far, ratio * factor, choose<R>(pole, logarithm + ln2 / 2, logarithm * 0.25));
    R run = choose<R>(far, -R::infinite(), subtract_product((1.0 - a) * (a + 1.0), b, b));
    R angle = anylane::atan2(choose<R>(far, min(b, 1.0), b + b).pack, run.pack);
    real = choose<R>(a == 0.0 || is_infinite(x) || is_infinite(y), 0.0, real);
    return {with_sign_of(real, x), with_sign_of(choose<R>(x != x && !is_infinite(y), x, angle * 0.5), y)};
}

// Swaps the parts. Around an odd hyperbolic function this gives the circular one, and the other way round.
template <class V>
ANYLANE_INLINE Complex<V> swapped(const Complex<V>& z) {
    return {z.imag(), z.real()};
}

}  // namespace detail::strict

/// The parts, the magnitude, its square, the angle in [-pi, pi], and the conjugate.
template <class V>
ANYLANE_INLINE constexpr V real(const Complex<V>& z) {
    return z.real();
}
template <class V>
ANYLANE_INLINE constexpr V imag(const Complex<V>& z) {
    return z.imag();
}
template <class V>
ANYLANE_INLINE V abs(const Complex<V>& z) {
    return anylane::hypot(z.real(), z.imag());
}
template <class V>
ANYLANE_INLINE V norm(const Complex<V>& z) {
    return anylane::mad(z.real(), z.real(), z.imag() * z.imag());
}
template <class V>
ANYLANE_INLINE V arg(const Complex<V>& z) {
    return anylane::atan2(z.imag(), z.real());
}
template <class V>
ANYLANE_INLINE constexpr Complex<V> conj(const Complex<V>& z) {
    return {z.real(), -z.imag()};
}

/// Whether either part is NaN, whether either is infinite, and whether both are finite.
template <class V>
ANYLANE_INLINE auto isnan(const Complex<V>& z) {
    return anylane::isnan(z.real()) || anylane::isnan(z.imag());
}
template <class V>
ANYLANE_INLINE auto isinf(const Complex<V>& z) {
    return anylane::isinf(z.real()) || anylane::isinf(z.imag());
}
template <class V>
ANYLANE_INLINE auto isfinite(const Complex<V>& z) {
    return anylane::isfinite(z.real()) && anylane::isfinite(z.imag());
}

/// The number with this magnitude and angle. Beside a pack, either may be a scalar.
template <detail::RealValue V>
ANYLANE_INLINE Complex<V> polar(const V& magnitude, const detail::Operand<V>& angle) {
    auto unit = anylane::sincos(angle);
    return {magnitude * unit.cos, magnitude * unit.sin};
}
template <detail::RealSimd P>
ANYLANE_INLINE Complex<P> polar(detail::ScalarOf<P> magnitude, const P& angle) {
    return anylane::polar(P(magnitude.value), angle);
}

#define ANYLANE_COMPLEX_FUNCTION(name)                                                                                 \
    template <class V>                                                                                                 \
    ANYLANE_INLINE Complex<V> name(const Complex<V>& z) {                                                              \
        return detail::evaluate_parts(ANYLANE_OWN_MATH(complex_##name), z.real(), z.imag());                           \
    }
#define ANYLANE_SWAPPED_FUNCTION(name, twin)                                                                           \
    template <class V>                                                                                                 \
    ANYLANE_INLINE Complex<V> name(const Complex<V>& z) {                                                              \
        return detail::strict::swapped(anylane::twin(detail::strict::swapped(z)));                                     \
    }

/// The principal values, as in `<complex>`. On a branch cut, the sign of a zero part picks the side.
ANYLANE_COMPLEX_FUNCTION(sqrt)
ANYLANE_COMPLEX_FUNCTION(exp)
ANYLANE_COMPLEX_FUNCTION(log)
ANYLANE_COMPLEX_FUNCTION(log2)
ANYLANE_COMPLEX_FUNCTION(log10)
ANYLANE_COMPLEX_FUNCTION(sinh)
ANYLANE_COMPLEX_FUNCTION(cosh)
ANYLANE_COMPLEX_FUNCTION(tanh)
ANYLANE_COMPLEX_FUNCTION(asin)
ANYLANE_COMPLEX_FUNCTION(acos)
ANYLANE_COMPLEX_FUNCTION(acosh)
ANYLANE_COMPLEX_FUNCTION(atanh)
ANYLANE_SWAPPED_FUNCTION(sin, sinh)
ANYLANE_SWAPPED_FUNCTION(tan, tanh)
ANYLANE_SWAPPED_FUNCTION(asinh, asin)
ANYLANE_SWAPPED_FUNCTION(atan, atanh)

/// `exp(z) - 1` and `log(1 + z)`, which stay accurate near 0.
ANYLANE_COMPLEX_FUNCTION(expm1)
ANYLANE_COMPLEX_FUNCTION(log1p)

/// `z / abs(z)`, and zero for zero. One infinite part gives the direction of its axis, and a NaN gives NaN.
ANYLANE_COMPLEX_FUNCTION(sign)
#undef ANYLANE_SWAPPED_FUNCTION
#undef ANYLANE_COMPLEX_FUNCTION

/// Each part rounded to the nearest integer, with a tie to the even one.
template <class V>
ANYLANE_INLINE Complex<V> rint(const Complex<V>& z) {
    return {anylane::rint(z.real()), anylane::rint(z.imag())};
}

template <class V>
ANYLANE_INLINE Complex<V> cos(const Complex<V>& z) {
    return anylane::cosh(Complex<V>(-z.imag(), z.real()));
}

/// exp(w log z), and 1 if w is 0. Either may be real.
template <class A, class B, class V = detail::CommonPart<A, B>>
ANYLANE_INLINE Complex<V> pow(const Complex<A>& z, const Complex<B>& w) {
    Complex<V> exponent = w;
    return anylane::exp(select(exponent == V{}, Complex<V>{}, exponent * anylane::log(Complex<V>(z))));
}
template <class V>
ANYLANE_INLINE Complex<V> pow(const Complex<V>& z, const detail::Operand<V>& w) {
    return anylane::exp(select(w == V{}, Complex<V>{}, w * anylane::log(z)));
}
template <class V>
ANYLANE_INLINE Complex<V> pow(const detail::Operand<V>& z, const Complex<V>& w) {
    return anylane::pow(Complex<V>(z), w);
}

}  // namespace anylane
