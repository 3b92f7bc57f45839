// Sums, products, extremes and truth of an array or an expression, whole or along an axis.
//
// With no axis, each waits and returns a value. With an integer, an `Axis`, a `KeptAxis`, `Axes` or `KeptAxes`, it
// returns an Array and does not wait. That lacks the axes which are not kept, but has at least one: rank 1 gives the
// shape (1). reductions_into.hpp adds the forms with axes in braces.
#pragma once

#include <anylane/algorithm/extrema.hpp>
#include <anylane/array/folding.hpp>
#include <anylane/array/operators.hpp>

namespace anylane {
namespace detail {
inline namespace ANYLANE_UNIT {

template <class X, class... A>
auto sum_array(const char* call, const X& x, A... axis) {
    using Sum = SumOf<ElementOf<X>>;
    return detail::fold_array(call, Total<AddingLane<ElementOf<X>, Sum>, Sum, plus>{}, Sum{}, x, axis...);
}

// Whether at least `enough` elements are true. The whole forms share the kernel of `count`.
template <class X, class... A>
auto has_at_least(const char* call, Index enough, const X& x, A... axis) {
    if constexpr (sizeof...(A) == 0) return detail::fold_array(call, Count<Index>{}, Index{0}, x) >= enough;
    else return detail::fold_array(call, Count<bool>{{}, enough}, enough == 0, x, axis...);
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// The sum, or 0 of no elements. Bools and integers give 64 bits, which wrap, and 16-bit floats a float.
template <detail::NumericArray X, detail::AxisLike... A>
    requires(sizeof...(A) <= 1)
auto sum(const X& x, A... axis) {
    return detail::sum_array("sum", x, axis...);
}

/// The product, or 1 of no elements, in the type of `sum`.
template <detail::NumericArray X, detail::AxisLike... A>
    requires(sizeof...(A) <= 1)
auto product(const X& x, A... axis) {
    using Result = detail::SumOf<ElementOf<X>>;
    using Lane = detail::RealPart<Result>;
    return detail::fold_array("product", detail::Total<Lane, Result, multiplies>{}, Result(Lane{1}), x, axis...);
}

/// Waits, and returns the sum of `a[i] * b[i]`, with neither conjugated. It is computed in the type of `sum(a * b)`.
template <detail::NumericArray A, detail::NumericArray B>
auto dot(const A& a, const B& b) {
    static_assert(A::rank == 1 && B::rank == 1, "anylane: dot takes two operands of rank 1; use matmul, or sum(a * b)");
    using Sum = detail::SumOf<detail::Promoted<ElementOf<A>, ElementOf<B>>>;
    detail::check_same_shape({"dot", detail::home_queue("dot", a, b)}, a.shape(), b.shape());
    return detail::sum_array("dot", detail::lazy::elementwise<Sum, Sum>("dot", detail::lazy::Times{}, a, b));
}

/// The smallest element. NaN is skipped unless all are NaN, and no elements throw. The axis is no plain
/// integer, since `min(x, 0)` compares each element with 0.
template <detail::OrderedArray X, detail::NamedAxis... A>
    requires(sizeof...(A) <= 1)
auto min(const X& x, A... axis) {
    return detail::fold_array("min", detail::Extreme<ElementOf<X>, false>{}, detail::NoResult{}, x, axis...);
}

/// The same for the largest.
template <detail::OrderedArray X, detail::NamedAxis... A>
    requires(sizeof...(A) <= 1)
auto max(const X& x, A... axis) {
    return detail::fold_array("max", detail::Extreme<ElementOf<X>, true>{}, detail::NoResult{}, x, axis...);
}

/// Waits, and returns the first element that `min` could give, with its offset in row-major order.
template <detail::OrderedArray X>
Indexed<ElementOf<X>> argmin(const X& x) {
    return detail::find_extreme<false>({"argmin", detail::queue_of("argmin", x)}, detail::ToCaller{}, x);
}

/// Along an axis, only its place on that axis, as an `Index`. Along several, its row-major offset within them.
template <detail::OrderedArray X, detail::AxisLike A>
auto argmin(const X& x, A axis) {
    using Fold = detail::ArgExtreme<ElementOf<X>, false, Index>;
    return detail::fold_array("argmin", Fold{}, detail::NoResult{}, x, axis);
}

/// The same for the largest.
template <detail::OrderedArray X>
Indexed<ElementOf<X>> argmax(const X& x) {
    return detail::find_extreme<true>({"argmax", detail::queue_of("argmax", x)}, detail::ToCaller{}, x);
}

template <detail::OrderedArray X, detail::AxisLike A>
auto argmax(const X& x, A axis) {
    using Fold = detail::ArgExtreme<ElementOf<X>, true, Index>;
    return detail::fold_array("argmax", Fold{}, detail::NoResult{}, x, axis);
}

/// How many elements are true, or not zero, as an `Index`.
template <detail::NumericArray X, detail::AxisLike... A>
    requires(sizeof...(A) <= 1)
auto count(const X& x, A... axis) {
    return detail::fold_array("count", detail::Count<Index>{}, Index{0}, x, axis...);
}

/// NumPy's name for `count`.
template <detail::NumericArray X, detail::AxisLike... A>
    requires(sizeof...(A) <= 1)
auto count_nonzero(const X& x, A... axis) {
    return detail::fold_array("count_nonzero", detail::Count<Index>{}, Index{0}, x, axis...);
}

/// Whether any is, so false of no elements.
template <detail::NumericArray X, detail::AxisLike... A>
    requires(sizeof...(A) <= 1)
auto any_of(const X& x, A... axis) {
    return detail::has_at_least("any", 1, x, axis...);
}

/// Another name for `any_of`, to go with `all`.
template <detail::NumericArray X, detail::AxisLike... A>
    requires(sizeof...(A) <= 1)
auto any(const X& x, A... axis) {
    return anylane::any_of(x, axis...);
}

/// Whether all are, so true of no elements. `all(x)` is the same.
template <detail::NumericArray X, detail::AxisLike... A>
    requires(sizeof...(A) <= 1)
auto all_of(const X& x, A... axis) {
    return detail::has_at_least("all", detail::count_per_result("all", x, axis...), x, axis...);
}

}  // namespace unit

namespace detail {

struct All;

inline namespace ANYLANE_UNIT {

// What `all(x)` calls.
template <ArrayLike X, class... A>
auto anylane_all_of(const All& /*all*/, const X& x, const A&... axis) {
    return anylane::all_of(x, axis...);
}

}  // namespace unit
}  // namespace detail
}  // namespace anylane
