// Running sums or products of a lazy range along one axis.
//
// Each part of a line is summed from zero. If there are several, their totals are then summed in the same way, and
// added to the parts that follow. `ChainedTiles` would save that pass, but hands on one total for each tile, where
// lines that lie side by side need one each.
#pragma once

#include <anylane/algorithm/block/scan_lines.hpp>

namespace anylane::detail {

inline namespace ANYLANE_UNIT {

template <class Op, class T, class Kernel, class Range>
void scan_in_parts(Call call, const Kernel& kernel, const Range& range, const View<T>& out) {
    const Lines lines = kernel.plan.lines;
    const Index part = kernel.plan.part;
    const Lines parts{lines.outer, divide_up(lines.length, part), lines.inner};
    const Scratch<T> scratch(call.queue, parts.length > 1 ? parts.size() : 0);
    const View<T> totals = scratch.view();
    detail::launch_blocks(call, kernel.plan.grid(), kernel, out, totals, range);
    if (parts.length == 1) return;
    detail::scan_in_parts<Op>(call,
                              ScanLinesByWarps<Op, true>{plan_warp_scan(parts, info_of(call.queue.device()).warp_size)},
                              totals, totals);
    const Shape<3> blocks{lines.outer, parts.length - 1, divide_up(part * lines.inner, +AddEarlierParts<Op>::chunk)};
    detail::launch_blocks(call, Grid{blocks, 256}, AddEarlierParts<Op>{lines, part}, out, totals);
}

// `lines` are not empty, and `out` has all of their elements in row-major order.
template <class Op, class T, LazyRange Range>
void scan_lines(Call call, const Range& range, const Lines& lines, const View<T>& out) {
    if constexpr (ANYLANE_HAS_GPU)
        if (!is_cpu(call.queue))
            return detail::scan_in_parts<Op>(
                call, ScanLinesByWarps<Op, false>{plan_warp_scan(lines, info_of(call.queue.device()).warp_size)}, range,
                out);
    detail::scan_in_parts<Op>(call, ScanLinesOnCpu<Op>{plan_cpu_scan(lines, range.shape()[Range::rank - 1])}, range,
                              out);
}

}  // namespace unit
}  // namespace anylane::detail
