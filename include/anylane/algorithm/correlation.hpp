// The launches of a correlation of views.
#pragma once

#include <anylane/algorithm/block/correlation.hpp>
#include <anylane/kernel/for_each.hpp>
#include <anylane/runtime/scratch.hpp>

namespace anylane::detail {

// A view of up to three axes, or the same with all of them reversed. It is not empty.
template <class T, int Rank>
ANYLANE_HOST Volume<T> volume_of(const View<T, Rank>& view, bool is_reversed = false) {
    Volume<T> volume{view.data(), {1, 1, 1}, {}};
    for (int axis = 0; axis < Rank; ++axis) {
        volume.shape[3 - Rank + axis] = view.shape()[axis];
        volume.strides[3 - Rank + axis] = is_reversed ? -view.pitches()[axis] : view.pitches()[axis];
    }
    if (is_reversed) volume.data += detail::span_of(view) - 1;
    return volume;
}

// Joins the last two axes if no tap reaches along the last, so that packs are full even for an image's few channels.
template <class T>
ANYLANE_HOST void merge_unfiltered_axes(Correlation<T>& problem) {
    auto& [signal, taps, out, origin, spacing, parts, part_step] = problem;
    for (int round = 0; round < 2; ++round) {
        const Index width = signal.shape[2];
        const bool gains = width < CorrelationStrip<T>::most_halo || taps.shape[1] == 1;
        const bool is_dense = signal.strides[1] == width && out.strides[1] == width * out.strides[2];
        if (!gains || !is_dense || taps.shape[2] != 1 || out.shape[2] != width || origin[2] != 0) break;
        signal = {signal.data, {1, signal.shape[0], signal.shape[1] * width}, {0, signal.strides[0], 1}};
        out = {out.data, {1, out.shape[0], out.shape[1] * width}, {0, out.strides[0], out.strides[2]}};
        taps = {taps.data, {1, taps.shape[0], taps.shape[1]}, {0, taps.strides[0], taps.strides[1]}};
        origin = {0, origin[0], origin[1] * width};
        part_step = {0, part_step[0], part_step[1]};
        spacing = width;
    }
}

struct AddCorrelationParts {
    static constexpr bool anylane_baseline_only = true;

    template <class T>
    ANYLANE_INLINE void operator()(const Point<3>& at, const Volume<T>& first, Index parts,
                                   const Volume<T>& out) const {
        typename PackFor<T, 1, isa::Reference>::type sum{};  // whose integers wrap
        for (Index part = 0; part < parts; ++part)
            sum += decltype(sum)(first.address(at[0], at[1], at[2])[part * first.shape.product()]);
        *out.address(at[0], at[1], at[2]) = sum[0];
    }
};

inline namespace ANYLANE_UNIT {

template <class T>
void launch_correlation(Call call, Correlation<T> problem) {
    const Shape<4> shape{problem.parts, problem.out.shape[0], problem.out.shape[1], problem.out.shape[2]};
    const Index size = detail::begin_launch(call, shape);
    const Span span = begin_kernel(call, signature<CorrelateEach<T>>());
#if !ANYLANE_DEVICE_PASS
    if (is_cpu(call.queue)) {
        detail::merge_unfiltered_axes(problem);
        const Shape<3> outputs = problem.out.shape;
        const bool is_stacked =
            outputs[1] >= TapBlock<T>::tile_packs && (problem.taps.shape[1] > 1 || outputs[2] < 256);
        const CorrelateStrips<T> body{
            problem, {detail::pick_trampoline<TapBlock<T>>(), detail::chosen_width<T, true>(), is_stacked}};
        CpuJob job{body.items().product(), 0, CorrelationStrip<T>::scratch_size * Index{sizeof(T)},
                   size * smaller<Index>(problem.taps.shape.product(), 64) * Index{sizeof(T)}};
        return detail::launch_on_cpu(call.queue, body, job);
    }
#endif
    detail::with_gpu_table(call.queue.device(), [&]<class Api>(Api) {
        if (size > 0) detail::loop_on_gpu<Api, void, false>(call.queue, shape, detail::bind(CorrelateEach<T>{problem}));
    });
}

// `out` overlaps neither operand. Few outputs of many taps are summed in parts, which fills a device and reduces the
// rounding error. The parts depend on the shapes alone.
template <class T>
void correlate_volumes(Call call, Correlation<T> problem) {
    constexpr Index fewest_taps = 1024;
    constexpr Index most_parts = 4096;
    constexpr Index enough_sums = 1 << 18;
    const Volume<T> out = problem.out;
    const Shape<3> taps = problem.taps.shape;
    const Index wanted = smaller(smaller(taps.product() / fewest_taps, most_parts), enough_sums / out.shape.product());
    if (wanted < 2) return detail::launch_correlation(call, problem);

    int longest = taps[1] > taps[0] ? 1 : 0;
    if (taps[2] > taps[longest]) longest = 2;
    problem.part_step[longest] = divide_up(taps[longest], wanted);
    problem.parts = divide_up(taps[longest], problem.part_step[longest]);
    const Scratch<T> scratch(call.queue, problem.parts * out.shape.product());
    problem.out = {scratch.view().data(), out.shape, dense_pitches(out.shape)};
    detail::launch_correlation(call, problem);
    detail::loop<void>(call, out.shape, AddCorrelationParts{}, problem.out, problem.parts, out);
}

}  // namespace unit
}  // namespace anylane::detail
