// How a CPU walks a row for a kernel that takes an Extended. Its core, where no neighbour can lie outside, gets a
// loop of its own with no tests.
#pragma once

#include <anylane/backend/cpu/job.hpp>
#include <anylane/kernel/bound.hpp>
#include <anylane/kernel/walk.hpp>
#include <anylane/view/extended.hpp>

namespace anylane::detail {

template <class Closure, int Rank>
inline constexpr bool reads_beyond_edges = false;
template <class F, class Indices, class... Args, int Rank>
inline constexpr bool reads_beyond_edges<BoundSlots<F, Indices, Args...>, Rank> = (is_extended<Args, Rank> || ...);

// Narrows `core` to the columns of the row at `first` that lie well inside `argument`.
template <class Argument, int Rank>
ANYLANE_INLINE void narrow_core([[maybe_unused]] const Argument& argument, [[maybe_unused]] const Point<Rank>& first,
                                [[maybe_unused]] ColumnRange& core) {
    if constexpr (is_extended<Argument, Rank>) {
        const Shape<Rank> shape = argument.shape();
        core = {larger(core.first, +edge_reach), smaller(core.end, shape[Rank - 1] - edge_reach)};
        for_each_constant<Rank>([&](int axis) ANYLANE_INLINE_LAMBDA {
            if (axis + 1 < Rank && (first[axis] < edge_reach || first[axis] >= shape[axis] - edge_reach))
                core.end = core.first;
        });
    }
}

template <class Argument, int Rank>
ANYLANE_INLINE Argument anchored(const Argument& argument, [[maybe_unused]] const Point<Rank>& first,
                                 [[maybe_unused]] int lanes) {
    if constexpr (is_extended<Argument, Rank>) return argument.anylane_anchored(first, lanes);
    else return argument;
}

template <class F, class At, class... Args>
ANYLANE_INLINE void call_with(const F& kernel, const At& at, const Args&... args) {
    detail::call_at(kernel, at, args...);
}

// T is void for a scalar kernel. The launch's rows start at `first_column`.
template <class T, class Isa, int Rank, class F, int... I, class... Args>
ANYLANE_INLINE void walk_past_edges(Point<Rank> point, Index end_column, Index first_column,
                                    const BoundSlots<F, std::integer_sequence<int, I...>, Args...>& bound,
                                    [[maybe_unused]] StorePolicy* policy) {
    constexpr int last = Rank - 1;
    constexpr int width = item_width<T, Isa>;
    ColumnRange core{point[last], end_column};
    (detail::narrow_core(bound.Slot<I, Args>::value, point, core), ...);
    core.first += (first_column - core.first) & (width - 1);
    core.end -= (core.end - first_column) & (width - 1);
    if (core.first >= core.end) core = {end_column, end_column};

    const auto on_rim = [&](const auto& at) ANYLANE_INLINE_LAMBDA { bound.call(at); };
    for (Index stop = 0; point[last] < end_column; point[last] = stop) {
        if (point[last] < core.first || point[last] >= core.end) {
            stop = point[last] < core.first ? core.first : end_column;
            if constexpr (std::is_void_v<T>) detail::walk_elements(point, stop, on_rim);
            else detail::walk_packs<T, Isa>(point, stop, on_rim, policy);
            continue;
        }
        // A vectorised loop starts where the scheduler may cut a row, so that no cut changes its remainder.
        const Index to_cut = std::is_void_v<T> ? (first_column - point[last]) & (vector_items - 1) : 0;
        stop = to_cut == 0 ? core.end : smaller(core.end, point[last] + to_cut);
        for (Index column = point[last]; column < stop; column += width) {
            point[last] = column;
            const auto call = [&](const auto& at) ANYLANE_INLINE_LAMBDA {
                detail::call_with(bound.kernel, at, detail::anchored(bound.Slot<I, Args>::value, point, width)...);
            };
            if constexpr (std::is_void_v<T>) call(to_position(point));
            else call(LanesFor<T, Isa, Rank, false>(point, width, policy));
        }
    }
}

}  // namespace anylane::detail
