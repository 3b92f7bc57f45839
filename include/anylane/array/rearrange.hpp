// The same elements in other places. All are lazy, and all but `tile` can be assigned to.
#pragma once

#include <anylane/array/assign.hpp>
#include <anylane/array/copy.hpp>

namespace anylane {
namespace detail::lazy {

// The expression whose positions go through `affine` and then `map` to those of `source`.
template <class Node, int From, class Map, int Rank, class... Owners>
ANYLANE_HOST auto with_index_map(const Expression<Node, From>& source, const Map& map,
                                 const Affine<Map::rank, Rank>& affine, const Owners&... owners) {
    const auto change = [&](const auto& locator) {
        return lazy::mapped_locator(map, locator, source.shape()).remap(affine);
    };
    return ExpressionAccess::make(ExpressionAccess::node(source).map_leaves(change), affine.shape, source, owners...);
}

template <int Rank>
ANYLANE_HOST Affine<1, Rank> rows_of(const Shape<Rank>& shape) {
    Affine<1, Rank> affine{shape};
    for (int axis = 0; axis < Rank; ++axis) affine.directions[axis][0] = dense_pitches(shape)[axis];
    return affine;
}

}  // namespace detail::lazy

/// The elements in row-major order, under a shape of the same size. One extent may be -1, for what is left.
template <ArrayLike X, AnyShape S>
ANYLANE_HOST auto reshape(X&& x, const S& shape) {
    namespace lazy = detail::lazy;
    constexpr int rank = detail::rank_of<S>;
    Shape<rank> extents = detail::to_shape(shape);
    for (Index& extent : extents) {
        if (extent != -1) continue;
        extent = 1;
        const Index known = detail::size_if_valid(extents, 1);
        extent = known > 0 ? x.size() / known : -1;
    }
    if (detail::size_if_valid(extents, 1) != x.size())
        detail::fail("reshape: the ", x.size(), " elements of the shape ", x.shape(), " do not make the shape ",
                     detail::to_shape(shape));

    const auto& source = detail::as_expression(x);
    auto node = lazy::ExpressionAccess::node(source);
    if constexpr (AnyArray<X> && !detail::is_expression<std::remove_cvref_t<X>>) {
        using Dense = lazy::Leaf<typename decltype(node)::element_type, detail::Layout<rank>>;
        const Dense dense{node.data, {0, detail::dense_pitches(extents)}};
        return lazy::of_temporary<X>(lazy::ExpressionAccess::make(dense, extents, source));
    } else {
        auto rows = x.shape();
        detail::merge_axes(rows, node);
        return lazy::with_index_map(lazy::ExpressionAccess::make(node, rows, source),
                                    lazy::Flattened<rows.size()>{rows}, lazy::rows_of(extents));
    }
}

template <ArrayLike X, int Rank>
ANYLANE_HOST auto reshape(X&& x, const detail::Braced<Rank>& shape) {
    return anylane::reshape(std::forward<X>(x), detail::from_braces(shape));
}

/// Axis i of the result is axis `axes[i]` of `x`.
template <ArrayLike X>
ANYLANE_HOST auto transpose(X&& x, const Point<detail::operand_rank<X>>& axes) {
    constexpr int rank = detail::operand_rank<X>;
    detail::Affine<rank, rank> affine;
    bool is_used[rank] = {};
    for (int axis = 0; axis < rank; ++axis) {
        const int source = detail::checked_axis("transpose", axes[axis], x.shape());
        if (std::exchange(is_used[source], true))
            detail::fail("transpose: ", axes, " does not name each axis of the shape ", x.shape(), " once");
        affine.shape[axis] = x.shape()[source];
        affine.directions[axis][source] = 1;
    }
    return detail::remap(std::forward<X>(x), affine);
}

/// The axes in reverse order.
template <ArrayLike X>
ANYLANE_HOST auto transpose(X&& x) {
    return anylane::transpose(std::forward<X>(x),
                              Point<detail::operand_rank<X>>::generate([](int axis) { return -1 - axis; }));
}

/// One axis backward.
template <ArrayLike X>
ANYLANE_HOST auto flip(X&& x, Axis axis = 0) {
    const int flipped = detail::checked_axis("flip", axis, x.shape());
    auto affine = detail::box_at({}, x.shape());
    affine.origin[flipped] = x.shape()[flipped] - 1;
    affine.directions[flipped][flipped] = -1;
    return detail::remap(std::forward<X>(x), affine);
}

/// Each element moved by `amounts` toward higher indices. What leaves at one end comes in at the other.
template <ArrayLike X>
ANYLANE_HOST auto shift(X&& x, const Point<detail::operand_rank<X>>& amounts) {
    constexpr int rank = detail::operand_rank<X>;
    const Shape<rank> shape = x.shape();
    Point<rank> origin{};
    for (int axis = 0; axis < rank; ++axis) {
        const Index left = shape[axis] == 0 ? 0 : amounts[axis] % shape[axis];
        origin[axis] = left > 0 ? shape[axis] - left : -left;
    }
    return detail::lazy::with_index_map(detail::as_expression(x), detail::lazy::Periodic<rank>{shape},
                                        detail::box_at(origin, shape));
}

/// The same along one axis.
template <ArrayLike X>
ANYLANE_HOST auto shift(X&& x, Index amount, Axis axis) {
    Point<detail::operand_rank<X>> amounts{};
    amounts[detail::checked_axis("shift", axis, x.shape())] = amount;
    return anylane::shift(x, amounts);
}

/// `x` repeated along each axis. Both the axes and `repeats` are counted from the last.
template <ArrayLike X, AnyShape S>
ANYLANE_HOST auto tile(const X& x, const S& repeats) {
    constexpr int given = detail::rank_of<S>;
    constexpr int rank = detail::larger(X::rank, given);
    const Shape<given> counts = detail::to_shape(repeats);
    detail::Affine<X::rank, rank> affine{Shape<rank>::all(1)};
    for (int axis = 0; axis < X::rank; ++axis) {
        affine.shape[rank - X::rank + axis] = x.shape()[axis];
        affine.directions[rank - X::rank + axis][axis] = 1;
    }
    bool valid = true;
    for (int axis = 0; axis < given; ++axis) {
        Index& extent = affine.shape[rank - given + axis];
        valid = valid && counts[axis] >= 0 && !__builtin_mul_overflow(extent, counts[axis], &extent);
    }
    if (!valid || detail::size_if_valid(affine.shape, 1) < 0)
        detail::fail("tile: the shape ", x.shape(), " times ", counts, " is negative or too large for 64 bits");
    return detail::lazy::with_index_map(detail::lazy::ExpressionAccess::make(detail::node_of(x), x.shape(), x),
                                        detail::lazy::Periodic<X::rank>{x.shape()}, affine);
}

template <ArrayLike X, int Rank>
ANYLANE_HOST auto tile(const X& x, const detail::Braced<Rank>& repeats) {
    return anylane::tile(x, detail::from_braces(repeats));
}

}  // namespace anylane
