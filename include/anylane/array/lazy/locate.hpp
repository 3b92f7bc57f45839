// Locators: where in its memory an expression's operand finds the element of each position.
//
// A locator is a `Layout`, or has the same members. Slices, transposes and broadcasts fold into its layouts, so they
// cost nothing in a kernel.
#pragma once

#include <anylane/view/layout.hpp>

namespace anylane::detail::lazy {

// A locator that applies a Map, then the locator `inner`. A Map takes positions of its own `rank` to those of a source.
// `is_linear_over(first, direction, count)` says whether it is linear for these lanes, and
// `source_direction(direction)` then gives their step in the source. A Map that `has_short_runs` is not worth
// searching for a shorter run once one has failed.
template <class Map, class Inner, int Rank>
struct MappedLocator {
    Vec<Layout<Rank>, Map::rank> coordinates;
    Map map;
    Inner inner;
    OffsetRange inner_bounds;

    ANYLANE_INLINE Point<Map::rank> position(const Point<Rank>& point) const {
        return Point<Map::rank>::generate([&](int k) ANYLANE_INLINE_LAMBDA { return coordinates[k].offset(point); });
    }

    ANYLANE_INLINE Index offset(const Point<Rank>& point) const { return inner.offset(map(position(point))); }

    ANYLANE_INLINE Run run(const Point<Rank>& first, const Point<Rank>& direction, int count) const {
        const auto start = map(position(first));
        const auto line = Point<Map::rank>::generate(
            [&](int k) ANYLANE_INLINE_LAMBDA { return coordinates[k].stride_along(direction); });
        if (!map.is_linear_over(start, line, count)) return {0, 0, false};
        return inner.run(start, map.source_direction(line), count);
    }

    template <int To>
    ANYLANE_HOST MappedLocator<Map, Inner, To> remap(const Affine<Rank, To>& affine) const {
        Vec<Layout<To>, Map::rank> changed{};
        for (int k = 0; k < Map::rank; ++k) changed[k] = coordinates[k].remap(affine);
        return {changed, map, inner, inner_bounds};
    }

    ANYLANE_HOST OffsetRange bounds(const Shape<Rank>& /*shape*/) const { return inner_bounds; }

    template <class Visit>
    ANYLANE_HOST void visit_layouts(const Visit& visit) {
        for (Layout<Rank>& layout : coordinates) visit(layout);
    }
};

// `inner`, which has the shape `source`, seen through `map`.
template <class Map, class Inner, int From>
ANYLANE_HOST MappedLocator<Map, Inner, Map::rank> mapped_locator(const Map& map, const Inner& inner,
                                                                 const Shape<From>& source) {
    Vec<Layout<Map::rank>, Map::rank> same{};
    for (int k = 0; k < Map::rank; ++k) same[k].strides[k] = 1;
    return {same, map, inner, inner.bounds(source)};
}

ANYLANE_INLINE bool stays_inside(Index first, Index step, int count, Index extent) {
    return static_cast<std::uint64_t>(first + step * (count - 1)) < static_cast<std::uint64_t>(extent);
}

// A loop, since a GPU cannot index its registers.
template <int Rank>
ANYLANE_INLINE bool moves_along(const Point<Rank>& direction, int axis) {
    bool across = true;
    ANYLANE_UNROLL
    for (int k = 0; k < Rank; ++k) across = across && (k != axis || direction[k] == 0);
    return !across;
}

// The source, repeated without end.
template <int Rank>
struct Periodic {
    static constexpr int rank = Rank;

    Shape<Rank> period;

    ANYLANE_INLINE Point<Rank> operator()(const Point<Rank>& point) const {
        return Point<Rank>::generate([&](int axis) ANYLANE_INLINE_LAMBDA {
            const Index once = point[axis] < period[axis] ? point[axis] : point[axis] - period[axis];
            return once < period[axis] ? once : once % period[axis];
        });
    }

    ANYLANE_INLINE bool is_linear_over(const Point<Rank>& first, const Point<Rank>& direction, int count) const {
        bool inside = true;
        ANYLANE_UNROLL
        for (int axis = 0; axis < Rank; ++axis)
            inside = inside && stays_inside(first[axis], direction[axis], count, period[axis]);
        return inside;
    }

    ANYLANE_INLINE Point<Rank> source_direction(const Point<Rank>& direction) const { return direction; }
};

// The source's elements in row-major order.
template <int From>
struct Flattened {
    static constexpr int rank = 1;

    Shape<From> source;

    ANYLANE_INLINE Point<From> operator()(const Point<1>& point) const {
        return point[0] < source[From - 1] ? along_row<From>(point[0]) : unflatten(point[0], source);
    }

    ANYLANE_INLINE bool is_linear_over(const Point<From>& first, const Point<1>& direction, int count) const {
        return stays_inside(first[From - 1], direction[0], count, source[From - 1]);
    }

    ANYLANE_INLINE Point<From> source_direction(const Point<1>& direction) const {
        return along_row<From>(direction[0]);
    }
};

// The source at the listed indices of one axis. They have been checked, and nothing else can write them.
template <int Rank>
struct Gathered {
    static constexpr int rank = Rank;

    View<const Index> index_list;
    Index extent;
    int axis;
    bool is_distinct;  // whether the indices are known to have no duplicates

    ANYLANE_INLINE Point<Rank> operator()(const Point<Rank>& point) const {
        return Point<Rank>::generate(
            [&](int k) ANYLANE_INLINE_LAMBDA { return Rank == 1 || k == axis ? index_list[point[k]] : point[k]; });
    }

    ANYLANE_INLINE bool is_linear_over(const Point<Rank>& /*first*/, const Point<Rank>& direction, int count) const {
        return !lazy::moves_along(direction, axis) || count == 1;
    }

    ANYLANE_INLINE Point<Rank> source_direction(const Point<Rank>& direction) const { return direction; }
};

}  // namespace anylane::detail::lazy
