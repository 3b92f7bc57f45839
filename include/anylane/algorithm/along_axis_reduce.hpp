// Runs a fold over a lazy range: along one axis, or over all of it.
//
// Along an axis, the first pass reads the range and leaves each line's result, or if the line was cut, a state for each
// piece. Later passes merge those.
#pragma once

#include <anylane/algorithm/along_axis_kernels.hpp>

namespace anylane::detail::along {

template <class Fold>
struct Merge {
    Fold fold;

    template <class State>
    ANYLANE_INLINE State operator()(const State& a, const State& b) const {
        return fold.merge(a, b);
    }
};

// A fold of elements of T as the Folder of a whole reduction.
template <class Fold, class T>
struct Whole {
    using sum_type = decltype(std::declval<Fold>().of(std::declval<One<T>>(), 0));
    using lane_type = typename Fold::lane_type;
    using result_type = Partial<Fold, T>;
    template <class>
    static constexpr bool uses_packs = true;

    Merge<Fold> op;

    ANYLANE_INLINE sum_type element(int offset, const T& value) const { return pack(offset, along::one_lane(value)); }
    template <class Values>
    ANYLANE_INLINE auto pack(int offset, const Values& values) const {
        return op.fold.of(values, offset);
    }
    template <class State>
    ANYLANE_INLINE State merge(const State& a, const State& b) const {
        return op(a, b);
    }
    template <class State>
    ANYLANE_INLINE sum_type across(const State& state) const {
        return op.fold.across(state);
    }
    ANYLANE_INLINE result_type result(const sum_type& sum, Index /*start*/) const { return op.fold.widen(sum); }
};

inline namespace ANYLANE_UNIT {

// Waits. The range is not empty.
template <class Fold, LazyRange Range>
typename Fold::result_type fold_whole(const char* call, const Queue& queue, const Fold& fold, const Range& range) {
    const Whole<Fold, typename Range::value_type> folder{{fold}};
    return fold.finish(detail::reduce_ranges(call, queue, ToCaller{}, nullptr, folder, range))[0];
}

// Calls `pass(outputs)`, which leaves `lines.length` pieces of each line, and merges them into `results`.
template <class State, class Fold, class Pass>
void merge_after(const char* call, const Queue& queue, const Fold& fold, Lines lines,
                 const View<typename Fold::result_type>& results, const Pass& pass) {
    if (lines.length == 1) return pass(Outputs<Fold, State>{results, {}});

    // All passes share one allocation.
    const int warp_size = info_of(queue.device()).warp_size;
    Index room = 0;
    for (Lines left = lines; left.length > 1; left.length = plan_for_warps(left, warp_size).parts) room += left.size();
    const Scratch<State> scratch(queue, room);
    View<State> pieces = scratch.view().subview(0, lines.size());
    pass(Outputs<Fold, State>{results, pieces});
    while (lines.length > 1) {
        const WarpPlan plan = plan_for_warps(lines, warp_size);
        lines.length = plan.parts;
        const Outputs<Fold, State> out{
            results, {Unchecked{}, pieces.data() + pieces.size(), lines.length > 1 ? lines.size() : 0, 1}};
        detail::launch_blocks(call, queue, plan.grid(), MergePieces<Fold>{fold, plan}, out, pieces);
        pieces = out.partials;
    }
}

// Writes the result of each of `lines`, which are not empty. `memory` points to the range's elements if they are
// contiguous, and is otherwise null or `Computed`.
template <class Fold, LazyRange Range, class Memory>
void fold_lines(const char* call, const Queue& queue, const Fold& fold, const Range& range, Memory memory,
                const Lines& lines, const View<typename Fold::result_type>& results) {
    const auto run = [&](const auto& kernel, Index pieces) {
        along::merge_after<Partial<Fold, typename Range::value_type>>(
            call, queue, fold, {lines.outer, pieces, lines.inner}, results,
            [&](const auto& out) { detail::launch_blocks(call, queue, kernel.plan.grid(), kernel, out, range); });
    };
    if constexpr (ANYLANE_HAS_CUDA || ANYLANE_HAS_HIP || ANYLANE_HAS_SIM) {
        if (!is_cpu(queue)) {
            const WarpPlan plan = plan_for_warps(lines, info_of(queue.device()).warp_size);
            return run(FoldLinesOnGpu<Fold>{fold, plan}, plan.parts);
        }
    }
    constexpr int widest_pack = natural_width<typename Fold::lane_type, isa::Avx512>;
    const CpuPlan plan = plan_for_cpu(lines, range.shape()[Range::rank - 1], widest_pack);
    run(FoldLinesOnCpu<Fold, Memory>{fold, plan, memory}, plan.pieces());
}

}  // namespace unit
}  // namespace anylane::detail::along
