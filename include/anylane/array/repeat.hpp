// Each element several times in a row. The results are lazy, and cannot be assigned to.
#pragma once

#include <anylane/algorithm/scan.hpp>
#include <anylane/array/broadcast.hpp>
#include <anylane/array/take.hpp>

namespace anylane {
namespace detail::lazy {

// The source with each index of one axis `times` in a row.
template <int Rank>
struct Stretched {
    static constexpr int rank = Rank;
    static constexpr bool has_short_runs = true;

    int axis;
    Index times;

    // A division of 32 bits is much the faster.
    ANYLANE_INLINE Point<Rank> operator()(const Point<Rank>& point) const {
        return Point<Rank>::generate([&](int k) ANYLANE_INLINE_LAMBDA {
            if (k != axis) return point[k];
            if ((point[k] | times) >> 32 != 0) return point[k] / times;
            return Index{static_cast<std::uint32_t>(point[k]) / static_cast<std::uint32_t>(times)};
        });
    }

    ANYLANE_INLINE bool is_linear_over(const Point<Rank>& /*first*/, const Point<Rank>& direction, int count) const {
        return count == 1 || !lazy::moves_along(direction, axis);
    }

    ANYLANE_INLINE Point<Rank> source_direction(const Point<Rank>& direction) const { return direction; }
};

inline namespace ANYLANE_UNIT {

// Each index below `extent`, as often as `counts` says.
template <class Counts>
Array<Index> repeated_indices(Call call, const Counts& counts, Index extent) {
    if (counts.size() != extent && counts.size() != 1)
        fail(call.name, ": ", counts.size(), " counts do not suit ", extent, " elements; give one, or one for each");
    check_may_wait(call.name);
    auto ends = lazy::evaluated<Index>(call, lazy::broadcast_unchecked(counts, Shape<1>{extent}));
    if (extent == 0) return ends;
    const View<const Index> each = ends.anylane_view();
    const auto read = [&](Index at) { return anylane::download(call.queue, each.subview(at, 1))[0]; };
    if (const Index bad = anylane::find_if(call.queue, each, IsOutside{highest<Index> / extent}); bad < extent)
        call.fail("the count ", static_cast<ElementOf<Counts>>(read(bad)), " at ", bad, " is negative or too large");
    anylane::inclusive_scan(call.queue, ends, ends);
    auto indices = detail::result_array<Index>(call.queue, Shape<1>{read(extent - 1)});
    anylane::lower_bound(call.queue, ends, iota(1, indices.size() + 1), indices);
    return indices;
}

}  // namespace unit
}  // namespace detail::lazy

/// Each index of `axis`, `count` times in a row.
template <ArrayLike X, detail::Integer Count>
ANYLANE_HOST auto repeat(const X& x, Count count, Axis axis) {
    namespace lazy = detail::lazy;
    auto shape = x.shape();
    const int along = detail::checked_axis("repeat", axis, shape);
    const auto times = static_cast<Index>(count);
    if (times < 0 || __builtin_mul_overflow(shape[along], times, &shape[along]) || detail::size_if_valid(shape, 1) < 0)
        detail::fail("repeat: the shape ", x.shape(), " times ", count, " is negative or too large for 64 bits");
    return lazy::with_index_map(lazy::broadcast_unchecked(x, x.shape()), lazy::Stretched<X::rank>{along, times},
                                detail::box_at({}, shape));
}

/// The same for all elements in row-major order, at rank 1.
template <ArrayLike X, detail::Integer Count>
ANYLANE_HOST auto repeat(const X& x, Count count) {
    return anylane::repeat(anylane::reshape(x, x.size()), count, 0);
}

inline namespace ANYLANE_UNIT {

/// Index i of `axis`, `counts[i]` times. It waits, to add up the counts.
template <ArrayLike X, ArrayLike Counts>
    requires detail::Integer<ElementOf<Counts>> && (Counts::rank == 1)
auto repeat(const X& x, const Counts& counts, Axis axis) {
    namespace lazy = detail::lazy;
    const int along = detail::checked_axis("repeat", axis, x.shape());
    const auto source = lazy::broadcast_unchecked(x, x.shape());
    return lazy::at_indices(
        source, lazy::repeated_indices({"repeat", detail::queue_of("repeat", x, counts)}, counts, x.shape()[along]),
        along, false);
}

/// The same for all elements in row-major order, at rank 1.
template <ArrayLike X, ArrayLike Counts>
    requires detail::Integer<ElementOf<Counts>> && (Counts::rank == 1)
auto repeat(const X& x, const Counts& counts) {
    return anylane::repeat(anylane::reshape(x, x.size()), counts, 0);
}

}  // namespace unit
}  // namespace anylane
