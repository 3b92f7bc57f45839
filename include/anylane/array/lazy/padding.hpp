// Locators for positions beyond the edges of an operand.
#pragma once

#include <anylane/array/expression.hpp>
#include <anylane/view/edges.hpp>

namespace anylane::detail::lazy {

// The Map of a `MappedLocator` whose inner locator takes any position.
template <int Rank>
struct IdentityMap {
    static constexpr int rank = Rank;

    ANYLANE_INLINE Point<Rank> operator()(const Point<Rank>& point) const { return point; }
    ANYLANE_INLINE bool is_linear_over(const Point<Rank>&, const Point<Rank>&, int) const { return true; }
    ANYLANE_INLINE Point<Rank> source_direction(const Point<Rank>& direction) const { return direction; }
};

// Locates the element of `inner` that stands for a position. No edge is a `border`. If the source is empty, every
// offset is 0.
template <class Inner, int Rank>
struct EdgeLocator {
    Inner inner;
    Shape<Rank> source;
    Edges<Rank> edges;
    bool is_empty;

    ANYLANE_INLINE Index offset(Point<Rank> point) const {
        return detail::move_inside<Rank>(point, source, edges) ? inner.offset(point) : 0;
    }

    ANYLANE_INLINE Run run(Point<Rank> first, Point<Rank> direction, int count) const {
        if (is_empty) return {0, 0, true};
        bool is_linear = true;
        ANYLANE_UNROLL
        for (int axis = 0; axis < Rank; ++axis) {
            const Addressing edge = edges.of_axis[axis];
            const Index span = direction[axis] * (count - 1);
            const Index last = detail::index_within(first[axis] + span, source[axis], edge);
            first[axis] = detail::index_within(first[axis], source[axis], edge);
            const Index moved = last - first[axis];
            if (moved == span) continue;
            if (edge == Addressing::mirrored_repeat && moved == -span) direction[axis] = -direction[axis];
            else if (edge == Addressing::clamp_to_edge && moved == 0) direction[axis] = 0;
            else is_linear = false;
        }
        return is_linear ? inner.run(first, direction, count) : Run{0, 0, false};
    }

    ANYLANE_HOST OffsetRange bounds(const Shape<Rank>& /*shape*/) const {
        return is_empty ? OffsetRange{0, 0} : inner.bounds(source);
    }
};

template <class Inner, int Rank>
inline constexpr int index_arrays_in<EdgeLocator<Inner, Rank>> = index_arrays_in<Inner>;

// Gives the offset 1 inside `source`, and 0 outside.
template <int Rank>
struct InsideLocator {
    Shape<Rank> source;

    ANYLANE_INLINE Index offset(const Point<Rank>& point) const { return run(point, {}, 1).offset; }

    ANYLANE_INLINE Run run(const Point<Rank>& first, const Point<Rank>& direction, int count) const {
        bool is_inside = true;
        bool is_outside = false;
        ANYLANE_UNROLL
        for (int axis = 0; axis < Rank; ++axis) {
            const Index last = first[axis] + direction[axis] * (count - 1);
            const Index low = smaller(first[axis], last);
            const Index high = larger(first[axis], last);
            is_inside = is_inside && low >= 0 && high < source[axis];
            is_outside = is_outside || high < 0 || low >= source[axis];
        }
        return {is_inside ? 1 : 0, 0, is_inside || is_outside};
    }

    ANYLANE_HOST OffsetRange bounds(const Shape<Rank>& /*shape*/) const { return {0, 1}; }
};

// The range that turns those offsets into a mask.
struct FalseThenTrue {
    using value_type = bool;

    ANYLANE_INLINE Shape<1> shape() const { return 2; }
    ANYLANE_INLINE bool operator[](const Point<1>& point) const { return point[0] != 0; }
};

}  // namespace anylane::detail::lazy
