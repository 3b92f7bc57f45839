// Faster forms of the commonest functions, for a stated domain and with a larger error.
#pragma once

#include <anylane/math/logarithm.hpp>
#include <anylane/math/trigonometric.hpp>

namespace anylane {
namespace detail::strict {

// `exp` with a shorter polynomial and no range check. Within 4 ULP.
template <class R>
ANYLANE_INLINE R fast_exp(const R& x) {
    auto [n, r] = reduce_exp(x);
    return mad(polynomial<R::Table::fast_exp>(r), r, 1.0) * n.power();
}

// `log` with no special cases, and for floats a shorter polynomial. Within 4 ULP.
template <class R>
ANYLANE_INLINE R fast_log(const R& x) {
    auto [m, k] = split_normal(x, 0.75);
    R f = m - 1.0;
    if constexpr (R::is_float) return mad(k, ln2, mad(f * f, polynomial<R::Table::fast_log>(f), f));
    else return mad(k, ln2, log_tail(f, f));
}

// Within 4 (1 + |y log x|) ULP. A GPU's bound has no such factor.
template <class R>
ANYLANE_INLINE R fast_pow(const R& x, const R& y) {
#if ANYLANE_DEVICE_PASS
    return ANYLANE_VENDOR_MATH(pow)(x, y);
#else
    return fast_exp(y * fast_log(x));
#endif
}

// The bits of the CPU's estimates of 1 / x and 1 / sqrt(x), or 0 if it has none that pay.
template <class R>
inline constexpr int estimated_bits = R::Pack::size() == 1 ? 0
                                      : R::is_float        ? R::Pack::isa_type::anylane_traits.float_estimate_bits
                                                           : R::Pack::isa_type::anylane_traits.double_estimate_bits;
template <class T>
inline constexpr int estimated_bits<BranchFree<T>> = 0;

// With e = 1 - x estimate, the reciprocal is estimate (1 + e + e^2 + ...). Within 4 ULP.
template <class R>
ANYLANE_INLINE R fast_reciprocal(const R& x) {
    if constexpr (estimated_bits<R> == 0) {
        return 1.0 / x;
    } else {
        R estimate = map<op::estimate_reciprocal, typename R::Pack>(x.pack);
        R e = subtract_product(1.0, x, estimate);
        R once = mad(estimate, e, estimate);
        if constexpr (R::is_float) return once;
        else return mad(once, e * e, once);
    }
}

// A product with the reciprocal. Within 5 ULP.
template <class R>
ANYLANE_INLINE R fast_divide(const R& x, const R& y) {
    if constexpr (estimated_bits<R> == 0) return x / y;
    else return x * fast_reciprocal(y);
}

// With e = 1 - x estimate^2, the root is estimate (1 + e / 2 + 3 e^2 / 8 + 5 e^3 / 16 + ...). With no estimate, the
// divider wins, since it works beside the caller's own multiplications. Within 5 ULP.
template <class R>
ANYLANE_INLINE R fast_rsqrt(const R& x) {
    if constexpr (estimated_bits<R> == 0) {
        return 1.0 / sqrt(x);
    } else {
        R estimate = map<op::estimate_rsqrt, typename R::Pack>(x.pack);
        R e = subtract_product(1.0, x * estimate, estimate);
        // Halved in its exponent, since the multipliers are the busiest units.
        R half = R::from_bits(estimate.bits() - typename R::Word{R::fraction_mask + 1});
        if constexpr (R::is_float) return mad(half, e, estimate);
        else return mad(estimate * e, mad(mad(e, 5.0 / 16, 3.0 / 8), e, 0.5), estimate);
    }
}

}  // namespace detail::strict

// CUDA and HIP take the first expression for floats and the second for doubles, of the scalars a and b. SYCL takes its
// `native` function for floats.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define ANYLANE_FAST(own, for_float, for_double, of_sycl)                                                              \
    []<class R>(const R& first, const auto&... second) -> R {                                                          \
        auto a = first.pack[0];                                                                                        \
        [[maybe_unused]] const auto b = (second.pack[0] + ... + (sizeof...(second) == 0 ? a : -0.0F));                 \
        if constexpr (R::is_float) return typename R::Pack(for_float);                                                 \
        else return typename R::Pack(for_double);                                                                      \
    }
#elif defined(__SYCL_DEVICE_ONLY__)
#define ANYLANE_FAST(own, for_float, for_double, of_sycl)                                                              \
    []<class R>(const R& first, const auto&... second) -> R {                                                          \
        if constexpr (R::is_float) return typename R::Pack(::sycl::native::of_sycl(first.pack[0], second.pack[0]...)); \
        else return ::anylane::detail::strict::own(first, second...);                                                  \
    }
#else
#define ANYLANE_FAST(own, for_float, for_double, of_sycl) ANYLANE_OWN_MATH(own)
#endif

/// Outside its domain, each of these gives an unspecified value. The reference has their errors.
namespace fast {

/// For |x| <= 86 (float) or 707 (double).
ANYLANE_UNARY_VECTORIZABLE(exp, ANYLANE_FAST(fast_exp, __expf(a), ::exp(a), exp))
/// For a positive normal x.
ANYLANE_UNARY_VECTORIZABLE(log, ANYLANE_FAST(fast_log, __logf(a), ::log(a), log))
/// `exp(y * log(x))`, within the domains of both.
ANYLANE_BINARY_VECTORIZABLE(pow, ANYLANE_FAST(fast_pow, __powf(a, b), ::pow(a, b), powr))

/// For |x| <= 3000 (float) or 8 million (double).
ANYLANE_UNARY_VECTORIZABLE(sin, ANYLANE_FAST(near_sin, __sinf(a), ::sin(a), sin))
ANYLANE_UNARY_VECTORIZABLE(cos, ANYLANE_FAST(near_cos, __cosf(a), ::cos(a), cos))
ANYLANE_UNARY_VECTORIZABLE(tan, ANYLANE_FAST(near_tan, __tanf(a), ::tan(a), tan))

/// 1 / x, for |x| from 2^-125 to 2^125 (float) or 2^-1021 to 2^1021 (double).
ANYLANE_UNARY_VECTORIZABLE(reciprocal, ANYLANE_FAST(fast_reciprocal, __fdividef(1, a), 1 / a, recip))
/// x / y, where y is in the domain of `reciprocal`, and so is the result unless x is 0.
ANYLANE_BINARY_VECTORIZABLE(divide, ANYLANE_FAST(fast_divide, __fdividef(a, b), a / b, divide))
/// 1 / sqrt(x), for a positive normal x.
template <detail::RealValue V>
ANYLANE_INLINE V rsqrt(const V& x) {
    // One register at a time, which leaves more of them to the caller's sums.
    return detail::evaluate_vectorizable<1>(ANYLANE_FAST(fast_rsqrt, ::rsqrtf(a), ::rsqrt(a), rsqrt), x);
}

}  // namespace fast
}  // namespace anylane

#undef ANYLANE_FAST
