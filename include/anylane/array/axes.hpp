// Adding, dropping, moving and joining axes. Each result is lazy, and can be assigned to if its operand can.
#pragma once

#include <anylane/array/rearrange.hpp>

namespace anylane {
namespace detail::lazy {

// All axes of `shape`: the `count` that are listed, in their order, and then the others in theirs.
template <int Rank>
ANYLANE_HOST Point<Rank> listed_first(const char* call, const Axis* axes, int count, const Shape<Rank>& shape) {
    Point<Rank> order{};
    bool is_listed[Rank] = {};
    for (int k = 0; k < count; ++k) {
        const int axis = detail::checked_axis(call, axes[k], shape);
        if (std::exchange(is_listed[axis], true)) fail(call, ": axis ", axis, " is named twice");
        order[k] = axis;
    }
    for (int axis = 0; axis < Rank && count < Rank; ++axis)
        if (!is_listed[axis]) order[count++] = axis;
    return order;
}

// Keeps the axes that `order` has from `dropped` on, at the front. Any further axis has the extent 1.
template <int To, int Rank>
ANYLANE_HOST Affine<Rank, To> keeping_axes(const Shape<Rank>& shape, const Point<Rank>& order, int dropped) {
    Affine<Rank, To> affine{Shape<To>::all(1)};
    for (int k = dropped; k < Rank; ++k) {
        affine.shape[k - dropped] = shape[order[k]];
        affine.directions[k - dropped][order[k]] = 1;
    }
    return affine;
}

template <int Count, class X>
ANYLANE_HOST auto with_new_axes(const char* call, X&& x, const Axis* axes) {
    constexpr int from = operand_rank<X>;
    constexpr int rank = from + Count;
    for (int k = 0; k < Count; ++k)
        if (const Index axis = Access::state(axes[k]); axis < -rank || axis >= rank)
            fail(call, ": the result has ", +rank, " axes, so no axis ", axis, "; give one from ", -rank, " to ",
                 rank - 1);
    Affine<from, rank> affine{Shape<rank>::all(1)};
    const Point<rank> order = lazy::listed_first(call, axes, Count, affine.shape);
    for (int axis = 0; axis < from; ++axis) {
        affine.shape[order[Count + axis]] = x.shape()[axis];
        affine.directions[order[Count + axis]][axis] = 1;
    }
    return detail::remap(std::forward<X>(x), affine);
}

template <int Count, class X>
ANYLANE_HOST auto squeezed(X&& x, const Axis* axes) {
    const auto shape = x.shape();
    const auto order = lazy::listed_first("squeeze", axes, Count, shape);
    for (int k = 0; k < Count; ++k)
        if (shape[order[k]] != 1)
            fail("squeeze: axis ", order[k], " of the shape ", shape, " does not have the extent 1");
    return detail::remap(std::forward<X>(x),
                         lazy::keeping_axes<larger(1, operand_rank<X> - Count)>(shape, order, Count));
}

template <class X>
ANYLANE_HOST auto with_axes_moved(const char* call, X&& x, const Axis* sources, const Axis* places, int count) {
    const auto from = lazy::listed_first(call, sources, count, x.shape());
    const auto to = lazy::listed_first(call, places, count, x.shape());
    Point<operand_rank<X>> axes{};
    for (int k = 0; k < operand_rank<X>; ++k) axes[to[k]] = from[k];
    return anylane::transpose(std::forward<X>(x), axes);
}

template <class X>
ANYLANE_HOST auto with_axis_last(const char* call, X&& x, Axis axis) {
    const Axis last = -1;
    return lazy::with_axes_moved(call, std::forward<X>(x), &axis, &last, 1);
}

template <class X>
ANYLANE_HOST auto diagonal_of(const char* call, X&& x, Index offset, Axis row_axis, Axis column_axis) {
    constexpr int rank = operand_rank<X>;
    static_assert(rank > 1, "anylane: diagonal and trace need two axes or more; to put a vector on a matrix's "
                            "diagonal, write diagonal(matrix) = vector");
    const Shape<rank> shape = x.shape();
    const Axis axes[] = {row_axis, column_axis};
    const Point<rank> order = lazy::listed_first(call, axes, 2, shape);
    const Index rows = shape[order[0]];
    const Index columns = shape[order[1]];
    const Index length = offset < 0 ? smaller(rows + offset, columns) : smaller(rows, columns - offset);
    auto affine = lazy::keeping_axes<rank - 1>(shape, order, 2);
    affine.shape[rank - 2] = larger<Index>(length, 0);
    affine.directions[rank - 2][order[0]] = affine.directions[rank - 2][order[1]] = 1;
    if (length > 0) affine.origin[order[offset < 0 ? 0 : 1]] = offset < 0 ? -offset : offset;
    return detail::remap(std::forward<X>(x), affine);
}

}  // namespace detail::lazy

/// `x` with a new axis of the extent 1, which is `axis` of the result.
template <ArrayLike X>
ANYLANE_HOST auto expand_dims(X&& x, Axis axis = 0) {
    return detail::lazy::with_new_axes<1>("expand_dims", std::forward<X>(x), &axis);
}

/// The same with several, in braces.
template <ArrayLike X, int Count>
    requires(Count > 1)
ANYLANE_HOST auto expand_dims(X&& x, const Axis (&axes)[Count]) {
    return detail::lazy::with_new_axes<Count>("expand_dims", std::forward<X>(x), axes);
}

/// `x` without an axis, whose extent must be 1. With no axis left, the shape is (1).
template <ArrayLike X>
ANYLANE_HOST auto squeeze(X&& x, Axis axis) {
    return detail::lazy::squeezed<1>(std::forward<X>(x), &axis);
}

/// The same without several, in braces.
template <ArrayLike X, int Count>
    requires(Count > 1)
ANYLANE_HOST auto squeeze(X&& x, const Axis (&axes)[Count]) {
    return detail::lazy::squeezed<Count>(std::forward<X>(x), axes);
}

template <ArrayLike X>
ANYLANE_HOST void squeeze(const X& /*x*/) {
    static_assert(detail::never<X>, "anylane: a rank is fixed at compile time, so name the axes to drop, as in "
                                    "squeeze(x, 0) or squeeze(x, {0, 2})");
}

/// `x` with its axis `source` at `place`, and the others in their order.
template <ArrayLike X>
ANYLANE_HOST auto moveaxis(X&& x, Axis source, Axis place) {
    return detail::lazy::with_axes_moved("moveaxis", std::forward<X>(x), &source, &place, 1);
}

/// The same for several, in braces.
template <ArrayLike X, int Count>
    requires(Count > 1)
ANYLANE_HOST auto moveaxis(X&& x, const Axis (&sources)[Count], const Axis (&places)[Count]) {
    return detail::lazy::with_axes_moved("moveaxis", std::forward<X>(x), sources, places, Count);
}

/// `x` with its last two axes exchanged.
template <ArrayLike X>
ANYLANE_HOST auto matrix_transpose(X&& x) {
    static_assert(detail::operand_rank<X> > 1, "anylane: matrix_transpose needs two axes or more");
    return anylane::moveaxis(std::forward<X>(x), -1, -2);
}

/// Several axes backward, in braces.
template <ArrayLike X, int Count>
    requires(Count > 1)
ANYLANE_HOST auto flip(X&& x, const Axis (&axes)[Count]) {
    const auto order = detail::lazy::listed_first("flip", axes, Count, x.shape());
    auto affine = detail::box_at({}, x.shape());
    for (int k = 0; k < Count; ++k) {
        affine.origin[order[k]] = x.shape()[order[k]] - 1;
        affine.directions[order[k]][order[k]] = -1;
    }
    return detail::remap(std::forward<X>(x), affine);
}

/// The elements whose index on `column_axis` is that on `row_axis` plus `offset`. Those two axes are dropped, and the
/// diagonal runs along a new last one.
template <ArrayLike X>
ANYLANE_HOST auto diagonal(X&& x, Index offset = 0, Axis row_axis = 0, Axis column_axis = 1) {
    return detail::lazy::diagonal_of("diagonal", std::forward<X>(x), offset, row_axis, column_axis);
}

/// A `std::vector` with the slice at each index of `axis`. Those of a rank-1 operand have the shape (1).
template <ArrayLike X>
ANYLANE_HOST auto unstack(X&& x, Axis axis = 0) {
    const auto shape = x.shape();
    const auto order = detail::lazy::listed_first("unstack", &axis, 1, shape);
    auto affine = detail::lazy::keeping_axes<detail::larger(1, detail::operand_rank<X> - 1)>(shape, order, 1);
    std::vector<decltype(detail::remap(x, affine))> slices;
    slices.reserve(static_cast<std::size_t>(shape[order[0]]));
    for (Index& index = affine.origin[order[0]]; index < shape[order[0]]; ++index)
        slices.push_back(detail::remap(x, affine));
    return slices;
}

}  // namespace anylane
