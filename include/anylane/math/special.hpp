// The error and gamma functions.
#pragma once

#include <anylane/math/exponential.hpp>

#define ANYLANE_C_SYMBOL(name) ANYLANE_STRING(__USER_LABEL_PREFIX__) #name

namespace anylane {
namespace detail {

// The C library's lgamma_r, with no header. Its lgamma writes a global, on which threads would race.
#if defined(__MINGW32__)
double c_lgamma_r(double x, int* sign) noexcept asm(ANYLANE_C_SYMBOL(__lgamma_r));
#else
double c_lgamma_r(double x, int* sign) noexcept asm(ANYLANE_C_SYMBOL(lgamma_r));
#endif

template <class V>
struct LogGamma {
    V value;
    Rebound<int, V> sign;
};

namespace strict {

// An odd polynomial up to 1, and 1 - exp(a polynomial) beyond. Within 3.5 ULP.
template <class R>
ANYLANE_INLINE R erf(const R& x) {
    R a = abs(x);
    auto outer = a > 1.0;
    R result = a;
    if (may_be_off(outer)) {
        // Without FMA, a * excess could be subnormal, which -ffast-math flushes.
        R excess = polynomial<R::Table::erf>(a * a);
        result = R::fused ? mad(a, excess, a) : a * (excess + 1.0);
    }
    if (may_be_on(outer)) {
        constexpr double rounds_to_one = R::is_float ? 4 : 6;
        R log_erfc = polynomial<R::Table::erf_tail>(min(max(a, 1.0), rounds_to_one) - 1.0);
        result = choose<R>(outer, 1.0 - reduce_exp(log_erfc).value(true), result);
    }
    return with_sign_of(result, x);
}

// exp(-x^2), from an exact square, times a polynomial in (|x| - 3) / (|x| + 3) over |x| + 3. Within 16 ULP.
template <class R>
ANYLANE_INLINE R erfc(const R& x) {
    constexpr double rounds_to_zero = R::is_float ? 10.1 : 27.3;
    R a = min(abs(x), rounds_to_zero);
    R inverse = 1.0 / (a + 3.0);
    R factor = polynomial<R::Table::erfc>(mad(a + a, inverse, -1.0)) * inverse;
    Reduced<R> gaussian = reduce_exp(two_product(a, -a));
    R upper = choose<R>(a < R::epsilon / 8, 1.0, scale(mad(factor, gaussian.excess(), factor), gaussian.n.value()));
    return choose<R>(x < 0.0, 2.0 - upper, upper);
}

struct Gamma {
    template <class T>
    ANYLANE_INLINE T operator()(T x, T) const {
        return static_cast<T>(ANYLANE_LIBM(double, tgamma, double{x}));
    }
};

struct LogOfGamma {
    template <class T>
    ANYLANE_INLINE T operator()(T x, T) const {
#if ANYLANE_DEVICE_PASS
        return ANYLANE_LIBM(T, lgamma, x);
#else
        int sign = 0;
        return static_cast<T>(c_lgamma_r(x, &sign));
#endif
    }
};

// Both call the C library's function of doubles for each lane. Within 16 ULP.
template <class R>
ANYLANE_INLINE R tgamma(const R& x) {
    return lane_by_lane(Gamma{}, true, x, x, x);
}

template <class R>
ANYLANE_INLINE R lgamma(const R& x) {
    return lane_by_lane(LogOfGamma{}, true, x, x, x);
}

// Gamma is negative at -0, and between an odd negative number and the next.
template <class R>
ANYLANE_INLINE R sign_of_gamma(const R& x) {
    R below = anylane::floor(x.pack);
    auto negative = x < 0.0 && x != below && rint(below * 0.5) != below * 0.5;
    return choose<R>(x == 0.0, with_sign_of(R(1.0), x), choose<R>(negative, -1.0, 1.0));
}

}  // namespace strict
}  // namespace detail

/// The error function.
ANYLANE_UNARY_VECTORIZABLE(erf, ANYLANE_VENDOR_MATH(erf))
/// 1 - erf(x), accurate for a large x.
ANYLANE_UNARY_MATH(erfc, ANYLANE_VENDOR_MATH(erfc))

/// The gamma function. It goes lane by lane, like the two below.
ANYLANE_UNARY_MATH(tgamma, ANYLANE_VENDOR_MATH(tgamma))
/// log |gamma(x)|. Unlike C's, it sets no global.
ANYLANE_UNARY_MATH(lgamma, ANYLANE_VENDOR_MATH(lgamma))

/// `{value, sign}`: `lgamma(x)`, and the sign of gamma(x) as the int 1 or -1.
template <detail::RealValue V>
ANYLANE_INLINE detail::LogGamma<V> lgamma_r(const V& x) {
    return {anylane::lgamma(x), convert<int>(detail::evaluate(ANYLANE_OWN_MATH(sign_of_gamma), x))};
}

}  // namespace anylane

#undef ANYLANE_C_SYMBOL
