// The reductions behind `vector_norm` and `matrix_norm`.
#pragma once

#include <anylane/array/assign.hpp>
#include <anylane/array/folding.hpp>
#include <anylane/math.hpp>

#include <limits>

namespace anylane::detail::algebra {

// The sum of the squared magnitudes, or its root.
template <class R>
struct SumOfSquares : Fold<SumOfSquares<R>> {
    using lane_type = R;
    using result_type = R;

    bool takes_root;

    template <class Values>
    ANYLANE_INLINE auto of(const Values& x, int /*row*/) const {
        if constexpr (AnySimd<Values>) return x * x;
        else return x.real() * x.real() + x.imag() * x.imag();
    }

    template <class State>
    ANYLANE_INLINE State merge(const State& a, const State& b) const {
        return a + b;
    }

    template <class State>
    ANYLANE_INLINE State finish(const State& sum) const {
        return takes_root ? anylane::sqrt(sum) : sum;
    }
};

// NumPy's norm of any order. Unlike `max` and `min`, it passes a NaN on.
template <class R>
struct NormOfOrder : Fold<NormOfOrder<R>> {
    using lane_type = R;
    using result_type = R;
    static constexpr bool uses_packs = false;
    static constexpr R infinity = std::numeric_limits<R>::infinity();

    R order;

    template <class T>
    ANYLANE_INLINE R of(const T& value, int /*row*/) const {
        if constexpr (ComplexNumber<T>) return term(modulus(value));
        else return term(value < 0 ? -value : value);
    }

    ANYLANE_INLINE R merge(R a, R b) const {
        if (order != infinity && order != -infinity) return a + b;
        return a != a || (order > 0 ? a > b : a < b) ? a : b;
    }

    ANYLANE_INLINE R result(R total) const { return has_powers() ? power(total, 1 / order) : total; }

private:
    ANYLANE_INLINE bool has_powers() const {
        return order != 0 && order != 1 && order != infinity && order != -infinity;
    }

    ANYLANE_INLINE R term(R magnitude) const {
        if (order == 0) return magnitude != 0 ? 1 : 0;
        return order == 2 ? magnitude * magnitude : has_powers() ? power(magnitude, order) : magnitude;
    }

    // A reduction would otherwise hold many copies of these.
    [[gnu::noinline]] ANYLANE_FN ANYLANE_HOST static R power(R x, R y) { return anylane::pow(x, y); }
    [[gnu::noinline]] ANYLANE_FN ANYLANE_HOST static R modulus(Complex<R> z) { return anylane::abs(z); }
};

// The type that linalg computes in. As in NumPy, integers are taken as doubles.
template <class T>
using Inexact = std::conditional_t<Real<RealPart<T>>, T, std::conditional_t<ShortReal<T>, float, double>>;

inline namespace ANYLANE_UNIT {

template <class X>
decltype(auto) as_inexact(const X& x) {
    if constexpr (Real<RealPart<ElementOf<X>>>) return x;
    else return anylane::cast<Inexact<ElementOf<X>>>(x);
}

template <class X, class... A>
auto euclidean_norm(const char* call, const X& x, A... axis) {
    using R = RealPart<Inexact<ElementOf<X>>>;
    return detail::fold_array(call, SumOfSquares<R>{{}, true}, R{0}, algebra::as_inexact(x), axis...);
}

template <class X, class... A>
auto norm_of_order(const char* call, const X& x, double order, A... axis) {
    using R = RealPart<Inexact<ElementOf<X>>>;
    if (order != order) fail(call, ": the order is NaN");
    const R if_empty = order < 0 ? NormOfOrder<R>::infinity : 0;
    return detail::fold_array(call, NormOfOrder<R>{{}, static_cast<R>(order)}, if_empty, algebra::as_inexact(x),
                              axis...);
}

// A value for a vector, and else an array.
template <class R, int Rank>
auto norm_of_rows(const char* call, const Array<R, Rank>& x, double order) {
    if constexpr (Rank == 1) return algebra::norm_of_order(call, x, order);
    else return algebra::norm_of_order(call, x, order, Axis{-1});
}

}  // namespace unit
}  // namespace anylane::detail::algebra
