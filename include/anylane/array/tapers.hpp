// The window functions of spectral analysis.
#pragma once

#include <anylane/array/array.hpp>
#include <anylane/kernel/for_each.hpp>
#include <anylane/math/functions.hpp>

namespace anylane {
namespace detail {

// exp(-x) I0(x) for x >= 0: the power series, or from 25 on the asymptotic one. All terms of both are positive.
template <Real T>
ANYLANE_INLINE T scaled_bessel_i0(T x) {
    const bool is_large = x >= 25;
    T sum = 0;
    T term = 1;
    for (int k = 1; sum + term > sum; ++k) {
        sum += term;
        term *= is_large ? static_cast<T>((2 * k - 1) * (2 * k - 1)) / static_cast<T>(8 * k) / x
                         : x * x / static_cast<T>(4 * k * k);
    }
    constexpr auto root_two_pi = static_cast<T>(2.5066282746310005);
    return is_large ? sum / (root_two_pi * anylane::sqrt(x)) : sum * anylane::exp(-x);
}

// A window's shape is a function of `t`, which runs from 0 at each end to 1 in the middle.

// `edge + first sin^2(pi t / 2) - second sin^2(pi t)`. Unlike a sum of cosines, it is accurate near the ends.
template <class T>
struct CosineTaper {
    T edge;
    T first;
    T second;

    ANYLANE_INLINE T operator()(T t) const {
        const T sine = anylane::sinpi(t / 2);
        const T square = sine * sine;
        return edge + square * (first - 4 * second * (1 - square));
    }
};

template <class T>
struct TriangleTaper {
    ANYLANE_INLINE T operator()(T t) const { return t; }
};

template <class T>
struct KaiserTaper {
    T beta;

    ANYLANE_INLINE T operator()(T t) const {
        const T root = anylane::sqrt(t * (2 - t));
        const T fall = beta * ((1 - t) * (1 - t) / (1 + root));  // beta (1 - root), with no cancellation
        return detail::scaled_bessel_i0(beta * root) / detail::scaled_bessel_i0(beta) * anylane::exp(-fall);
    }
};

template <class Taper>
struct StoreTaper {
    static constexpr bool anylane_baseline_only = true;

    Taper taper;

    template <class T>
    ANYLANE_INLINE void operator()(Index i, const View<T>& out) const {
        const Index gaps = out.size() - 1;
        out[i] = gaps == 0 ? T{1} : taper(static_cast<T>(2 * smaller(i, gaps - i)) / static_cast<T>(gaps));
    }
};

inline namespace ANYLANE_UNIT {

template <class T, class Taper>
Array<T> tapered(Call call, Index length, const Taper& taper) {
    auto result = detail::result_array<T>(call.queue, Shape<1>{larger<Index>(length, 0)});
    detail::loop<void>(call, result.shape(), StoreTaper<Taper>{taper}, result);
    return result;
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// The symmetric Hann window. Like all of these, it is `{1}` at the length 1, and empty below that.
template <detail::Real T = float>
Array<T> hanning(const Queue& queue, Index length) {
    return detail::tapered<T>({"hanning", queue}, length, detail::CosineTaper<T>{0, 1, 0});
}

/// The symmetric Hamming window.
template <detail::Real T = float>
Array<T> hamming(const Queue& queue, Index length) {
    return detail::tapered<T>({"hamming", queue}, length, detail::CosineTaper<T>{T(0.08), T(0.92), 0});
}

/// The symmetric Blackman window.
template <detail::Real T = float>
Array<T> blackman(const Queue& queue, Index length) {
    return detail::tapered<T>({"blackman", queue}, length, detail::CosineTaper<T>{0, 1, T(0.16)});
}

/// The triangular window whose ends are 0.
template <detail::Real T = float>
Array<T> bartlett(const Queue& queue, Index length) {
    return detail::tapered<T>({"bartlett", queue}, length, detail::TriangleTaper<T>{});
}

/// The symmetric Kaiser window. Throws unless `beta` is finite.
template <detail::Real T = float>
Array<T> kaiser(const Queue& queue, Index length, double beta) {
    if (!(__builtin_fabs(beta) <= detail::highest<T>))
        detail::fail("kaiser: beta is ", beta, ", but must be finite and fit the elements");
    return detail::tapered<T>({"kaiser", queue}, length, detail::KaiserTaper<T>{static_cast<T>(__builtin_fabs(beta))});
}

}  // namespace unit
}  // namespace anylane
