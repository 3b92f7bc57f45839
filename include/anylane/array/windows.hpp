// Sliding windows over an array.
#pragma once

#include <anylane/array/operand.hpp>

namespace anylane {
namespace detail {

// The hops of `windows`: one for all of its axes, or one for each.
template <int Count>
struct WindowHops {
    template <Integer I>
    ANYLANE_HOST WindowHops(I all) : of_axis(Shape<Count>::all(static_cast<Index>(all))) {}

    template <Integer... I>
        requires(Count > 1 && sizeof...(I) == Count)
    ANYLANE_HOST WindowHops(I... each) : of_axis(each...) {}

    template <Integer I>
    ANYLANE_HOST WindowHops(const Vec<I, Count>& each) : of_axis(detail::to_shape(each)) {}

    Shape<Count> of_axis;
};

template <int From, int Count>
ANYLANE_HOST Affine<From, From + Count> windows_of(const Shape<From>& source, const Shape<Count>& lengths,
                                                   const Shape<Count>& hops, const Point<Count>& axes) {
    Affine<From, From + Count> affine;
    for (int axis = 0; axis < From; ++axis) {
        affine.shape[axis] = source[axis];
        affine.directions[axis][axis] = 1;
    }
    for (int k = 0; k < Count; ++k) {
        const int axis = detail::checked_axis("windows", axes[k], source);
        Index& extent = affine.shape[axis];
        if (lengths[k] < 0 || lengths[k] > extent)
            fail("windows: a length of ", lengths[k], " does not fit axis ", axis, " of the shape ", source,
                 "; give one from 0 to ", extent, ", or pad the array");
        if (hops[k] < 1) fail("windows: the hop ", hops[k], " must be at least 1");
        affine.shape[From + k] = lengths[k];
        affine.directions[From + k] = affine.directions[axis];
        extent = (extent - lengths[k]) / hops[k] + 1;
        if (extent > 1) affine.directions[axis][axis] *= hops[k];
    }
    if (size_if_valid(affine.shape, 1) < 0) fail("windows: the shape ", affine.shape, " is too large for 64 bits");
    return affine;
}

}  // namespace detail

/// Each window of the shape `lengths` along `axes`, `hops` apart, as a lazy reference that is read-only. Those axes of
/// the result count the windows, and new ones at the end run within a window.
template <ArrayLike X, detail::Integer I, int Count>
ANYLANE_HOST auto windows(X&& x, const Vec<I, Count>& lengths,
                          const std::type_identity_t<detail::WindowHops<Count>>& hops,
                          const std::type_identity_t<Point<Count>>& axes) {
    namespace lazy = detail::lazy;
    const auto affine = detail::windows_of(x.shape(), detail::to_shape(lengths), hops.of_axis, axes);
    return lazy::of_temporary<X>(
        lazy::ExpressionAccess::make(detail::remap_node(detail::node_of(x), affine), affine.shape, x));
}

template <ArrayLike X, int Count>
ANYLANE_HOST auto windows(X&& x, const detail::Braced<Count>& lengths,
                          const std::type_identity_t<detail::WindowHops<Count>>& hops,
                          const std::type_identity_t<Point<Count>>& axes) {
    return anylane::windows(std::forward<X>(x), detail::from_braces(lengths), hops, axes);
}

/// The same along all axes.
template <ArrayLike X, detail::Integer I, int Count>
ANYLANE_HOST auto windows(X&& x, const Vec<I, Count>& lengths,
                          const std::type_identity_t<detail::WindowHops<Count>>& hops = 1) {
    static_assert(
        Count == detail::operand_rank<X>,
        "anylane: give a window's length for each axis, or name the axes, as in windows(x, {3, 3}, 1, {0, 1})");
    return anylane::windows(std::forward<X>(x), lengths, hops, Point<Count>::generate([](int axis) { return axis; }));
}

template <ArrayLike X, int Count>
    requires(Count > 1)
ANYLANE_HOST auto windows(X&& x, const detail::Braced<Count>& lengths,
                          const std::type_identity_t<detail::WindowHops<Count>>& hops = 1) {
    return anylane::windows(std::forward<X>(x), detail::from_braces(lengths), hops);
}

/// The same along one axis.
template <ArrayLike X>
ANYLANE_HOST auto windows(X&& x, Index length, Index hop = 1, Axis axis = -1) {
    return anylane::windows(std::forward<X>(x), Shape<1>{length}, hop, detail::Access::state(axis));
}

template <ArrayLike X>
ANYLANE_HOST auto windows(X&& x, Index length, Axis axis) {
    return anylane::windows(std::forward<X>(x), length, 1, axis);
}

}  // namespace anylane
