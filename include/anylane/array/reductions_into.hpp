// The further forms of the reductions along axes: with a queue and an existing output, and with axes in braces.
#pragma once

#include <anylane/array/assign.hpp>
#include <anylane/array/reductions.hpp>
#include <anylane/array/statistics.hpp>

namespace anylane {
inline namespace ANYLANE_UNIT {

#define ANYLANE_REDUCE_INTO(name, Operand)                                                                             \
    template <detail::Operand X, ArrayLike Out, detail::AxisLike A>                                                    \
    void name(const Queue& queue, const X& x, Out&& out, A axis) {                                                     \
        const detail::Uses uses({#name, queue}, x, detail::Written{out});                                              \
        detail::write_result({#name, queue}, out, anylane::name(x, detail::AxisOnQueue<A>{queue, axis}));              \
    }                                                                                                                  \
    template <detail::Operand X, ArrayLike Out, int Count>                                                             \
    void name(const Queue& queue, const X& x, Out&& out, const detail::Braced<Count>& axes) {                          \
        anylane::name(queue, x, out, Axes<Count>(detail::from_braces(axes)));                                          \
    }                                                                                                                  \
    template <detail::Operand X, int Count>                                                                            \
    auto name(const X& x, const detail::Braced<Count>& axes) {                                                         \
        return anylane::name(x, Axes<Count>(detail::from_braces(axes)));                                               \
    }

/// `sum(queue, x, out, axis)` and its like run on `queue`, and convert the result into `out`. That has the result's
/// shape, and may overlap `x`. Either may be a `View`. In both forms, `{0, 2}` stands for `Axes{0, 2}`.
ANYLANE_REDUCE_INTO(sum, NumericArray)
ANYLANE_REDUCE_INTO(product, NumericArray)
ANYLANE_REDUCE_INTO(mean, NumericArray)
ANYLANE_REDUCE_INTO(min, OrderedArray)
ANYLANE_REDUCE_INTO(max, OrderedArray)
ANYLANE_REDUCE_INTO(argmin, OrderedArray)
ANYLANE_REDUCE_INTO(argmax, OrderedArray)
ANYLANE_REDUCE_INTO(count, NumericArray)
ANYLANE_REDUCE_INTO(count_nonzero, NumericArray)
ANYLANE_REDUCE_INTO(any_of, NumericArray)
ANYLANE_REDUCE_INTO(any, NumericArray)
ANYLANE_REDUCE_INTO(all_of, NumericArray)
#undef ANYLANE_REDUCE_INTO

#define ANYLANE_SPREAD_INTO(name)                                                                                      \
    template <detail::NumericArray X, ArrayLike Out, detail::AxisLike A>                                               \
    void name(const Queue& queue, const X& x, Out&& out, A axis, detail::AnyCorrection correction = {}) {              \
        const detail::Uses uses({#name, queue}, x, detail::Written{out});                                              \
        detail::write_result({#name, queue}, out, anylane::name(x, detail::AxisOnQueue<A>{queue, axis}, correction));  \
    }                                                                                                                  \
    template <detail::NumericArray X, ArrayLike Out, int Count>                                                        \
    void name(const Queue& queue, const X& x, Out&& out, const detail::Braced<Count>& axes,                            \
              detail::AnyCorrection correction = {}) {                                                                 \
        anylane::name(queue, x, out, Axes<Count>(detail::from_braces(axes)), correction);                              \
    }                                                                                                                  \
    template <detail::NumericArray X, int Count>                                                                       \
    auto name(const X& x, const detail::Braced<Count>& axes, detail::AnyCorrection correction = {}) {                  \
        return anylane::name(x, Axes<Count>(detail::from_braces(axes)), correction);                                   \
    }

ANYLANE_SPREAD_INTO(variance)
ANYLANE_SPREAD_INTO(standard_deviation)
#undef ANYLANE_SPREAD_INTO

}  // namespace unit

namespace detail {

inline namespace ANYLANE_UNIT {

// What `all(x, {0, 2})` calls.
template <ArrayLike X, int Count>
auto anylane_all_of(const All& /*all*/, const X& x, const Braced<Count>& axes) {
    return anylane::all_of(x, axes);
}

// What `all(queue, x, out, axis)` calls.
template <class X, class Out, class A>
void anylane_all_of(const All& /*all*/, const Queue& queue, const X& x, Out& out, const A& axis) {
    anylane::all_of(queue, x, out, axis);
}

}  // namespace unit
}  // namespace detail
}  // namespace anylane
