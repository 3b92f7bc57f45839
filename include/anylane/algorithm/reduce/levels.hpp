// The launches of every reduction: a level that reads the source, and then levels over its partial results.
#pragma once

#include <anylane/algorithm/await.hpp>
#include <anylane/algorithm/operands.hpp>
#include <anylane/algorithm/reduce/cpu_columns.hpp>
#include <anylane/algorithm/reduce/cpu_rows.hpp>
#include <anylane/algorithm/reduce/gpu_kernel.hpp>

#if ANYLANE_HAS_SYCL
#include <anylane/algorithm/reduce/lane_kernel.hpp>
#endif

namespace anylane::detail {

template <class F>
ANYLANE_HOST FoldLevel later_level(const Lines& lines) {
    return {lines, fold_lanes<typename F::lane_type>, highest<int>, FoldOrder::runs, false};
}

// `is_cheap` says that a CPU reads the elements from contiguous memory.
template <class F>
ANYLANE_HOST FoldLevel first_level(const Lines& lines, bool is_cheap) {
    const bool is_free = is_cheap && !F::has_fixed_order;
    const bool is_long = lines.size() >= 1 << 20 || lines.count() > 1;
    return {lines, fold_lanes<typename F::lane_type>, F::longest_run,
            is_free && is_long ? FoldOrder::free_runs : FoldOrder::runs, !is_free};
}

template <class F, class T>
using OutputOf = FoldOutput<typename F::result_type, Partial<F, T>>;

inline namespace ANYLANE_UNIT {

#if !ANYLANE_DEVICE_PASS
// Enqueues a kernel whose `reader` has contiguous memory, or else stages `source`.
template <class Kernel, Source S>
void launch_fold_on_cpu(Call call, Kernel kernel, [[maybe_unused]] const S& source) {
    CpuJob job = kernel.plan();
    const Span span = begin_kernel(call, signature<Kernel>());
    if constexpr (!AnyView<S> || S::rank > 1) {
        if (kernel.reader.data == nullptr) {
            kernel.reader.stage = detail::pick_trampoline<Stage<S>>();
            return detail::launch_on_cpu(
                call.queue, WithStage<Kernel, S>{kernel, detail::pick_trampoline<Kernel>(), {source}}, job);
        }
    }
    detail::check_reachable(kernel.reader.data);
    detail::launch_on_cpu(call.queue, kernel, job);
}
#endif

// With `OneLine`, the kernel for lines that lie side by side is not compiled.
template <bool OneLine, class F, Source S>
void launch_level(Call call, const F& fold, const FoldLevel& level, const OutputOf<F, typename S::value_type>& out,
                  const S& source, [[maybe_unused]] const Contiguous<typename S::value_type>& memory) {
    using T = typename S::value_type;
#if !ANYLANE_DEVICE_PASS
    if (is_cpu(call.queue)) {
        check_may_use(call.name, stream_of(call.queue));
        FoldOnCpu<F, T> work{fold, level, out, {memory.values}, memory.weights};
        const bool has_rows = level.lines.inner == 1 && level.lanes > 1;
        const bool has_plain_columns = !OneLine && level.lanes == 1 && level.lines.inner >= work.lanes;
        if (work.weights != nullptr && !(takes_weights<F, T> && (has_rows || has_plain_columns)))
            work.reader.data = work.weights = nullptr;
        work.is_in_memory =
            work.reader.data != nullptr && level.lines.size() >= FoldTuning::cached_bytes / Index{sizeof(T)};
        if (!work.is_in_memory && level.run == FoldOrder::contiguous_run && threads_of(call.queue) == 1)
            work.unrolled_from = level.run;
        if constexpr (F::uses_packs)
            if (has_rows) return detail::launch_fold_on_cpu(call, FoldRows<F, T>{work}, source);
        if constexpr (F::uses_packs && !OneLine) {
            work.streams = detail::use_non_temporal_stores<typename F::result_type>(call.queue, level.lines.count(),
                                                                                    WritePattern::sequential);
            return detail::launch_fold_on_cpu(call, FoldColumns<F, T>{work}, source);
        } else {
            return detail::launch_fold_on_cpu(call, FoldScalars < F, T, !F::uses_packs && Number < T >> {work}, source);
        }
    }
#endif
#if ANYLANE_HAS_SYCL
    if constexpr (AnyView<S> && S::rank == 1 && Real<T>) {
        const FoldByLanes<F, T> by_lanes{fold, level, out};
        if (by_lanes.suits(state_of(call.queue.device())))
            return detail::launch_blocks(call, by_lanes.grid(), by_lanes, source);
    }
#endif
#if ANYLANE_HAS_GPU
    const FoldOnGpu<F, T> kernel{fold, level, out};
    detail::launch_blocks(call, kernel.grid(), kernel, source);
#endif
}

// Merges the partial results of `lines`, which lie at the start of `scratch`. The later levels' follow them there.
template <class F, class State>
void launch_later_levels(Call call, const F& fold, Lines lines, State* scratch,
                         FoldOutput<typename F::result_type, State> out) {
    while (lines.length > 1) {
        const FoldLevel level = detail::later_level<F>(lines);
        const View<const State> partials(Unchecked{}, scratch, lines.size(), 1);
        scratch += lines.size();
        out.partials = level.tiles > 1 ? scratch : nullptr;
        detail::launch_level<true>(call, MergePartials<F>{{}, fold}, level, out, partials, {partials.data()});
        lines = level.partials();
    }
}

// Writes the result of each of a source's `lines` to `out.results`. The lines are not empty.
template <bool OneLine, class F, Source S>
void fold_lines(Call call, const F& fold, const S& source, const Lines& lines,
                OutputOf<F, typename S::value_type> out) {
    const auto memory = detail::contiguous_form(source, lines);
    const FoldLevel level = detail::first_level<F>(lines, memory.values != nullptr && is_cpu(call.queue));
    if (level.tiles == 1) return detail::launch_level<OneLine>(call, fold, level, out, source, memory);
    Index room = 0;
    for (Lines left = level.partials(); left.length > 1; left = detail::later_level<F>(left).partials())
        room += left.size();
    const Scratch<Partial<F, typename S::value_type>> scratch(call.queue, room);
    out.partials = scratch.view().data();
    detail::launch_level<OneLine>(call, fold, level, out, source, memory);
    detail::launch_later_levels(call, fold, level.partials(), out.partials, out);
}

// Waits, and returns the fold of all elements. The source is not empty.
template <class F, Source S>
typename F::result_type fold_to_caller(Call call, const F& fold, const S& source,
                                       OutputOf<F, typename S::value_type> out) {
    using Result = typename F::result_type;
    check_may_wait(call.name);
    const Lines line{1, source.size(), 1};
#if !ANYLANE_DEVICE_PASS
    // A short reduction on a CPU does without the pool and a second launch.
    using State = Partial<F, typename S::value_type>;
    constexpr auto room = smaller<int>(larger<int>(1, 4096 / sizeof(State)), 128 * fold_lanes<typename F::lane_type>);
    const auto memory = detail::contiguous_form(source, line);
    if (const FoldLevel level = detail::first_level<F>(line, memory.values != nullptr);
        is_cpu(call.queue) && level.tiles <= room) {
        // If this runs inside the queue's own work, the wait throws before any enqueued work refers to the stack.
        if (this_thread.running != nullptr) call.queue.wait();
        Storage<Result> result;
        UninitializedArray<State, room> partials;
        out.results = &result.value;
        out.partials = level.tiles > 1 ? partials.at : nullptr;
        detail::launch_level<true>(call, fold, level, out, source, memory);
        end_calls_before_wait();
        call.queue.wait();
        if (level.tiles == 1) return result.value;
        out.partials = nullptr;
        const FoldLevel last_level = detail::later_level<F>(level.partials());
        using T = typename S::value_type;
        if constexpr (F::has_neutral && std::is_same_v<T, typename F::lane_type>) {
            // The partial results are as the elements were, so the same kernel takes them.
            if (last_level.lanes > 1) {
                const FoldRows<F, T> rows{{fold, last_level, out, {partials.at->data()}}};
                detail::pick_trampoline<FoldRows<F, T>>()(&rows, 0, 1, nullptr);
                return result.value;
            }
        }
        using Last = FoldScalars<MergePartials<F>, State, Number<State>>;
        const Last last{{{{}, fold}, last_level, out, {partials.at}}};
        detail::pick_trampoline<Last>()(&last, 0, 1, nullptr);
        return result.value;
    }
#endif
    const ResultSlot<Result> slot(call.queue);
    out.results = slot.data();
    detail::fold_lines<true>(call, fold, source, line, out);
    return slot.await();
}

}  // namespace unit
}  // namespace anylane::detail
