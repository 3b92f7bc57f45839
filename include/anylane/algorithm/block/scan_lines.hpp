// The block kernels of running sums along an axis: each part of a line on its own, and then the earlier parts' totals.
// `Op` is `plus`, or `multiplies` for running products.
#pragma once

#include <anylane/algorithm/block/line_plan.hpp>
#include <anylane/algorithm/results.hpp>
#include <anylane/kernel/block_loops.hpp>
#include <anylane/math/complex.hpp>
#include <anylane/math/narrowing.hpp>
#include <anylane/simd/scan.hpp>

namespace anylane::detail {

// Integers wrap.
template <class Op, class T>
ANYLANE_INLINE T combine_lanes(const T& a, const T& b) {
    return Op{}(detail::one_lane(a), detail::one_lane(b))[0];
}

template <class Op, class T>
ANYLANE_INLINE T identity_of() {
    return T(RealPart<T>(std::is_same_v<Op, multiplies> ? 1 : 0));
}

// The first pass on a GPU, and with `IsLater` the passes over totals on any device. `totals` is empty for one part.
template <class Op, bool IsLater>
struct ScanLinesByWarps {
    static constexpr bool anylane_baseline_only = true;
    static constexpr bool anylane_gpu_only = !IsLater;

    AxisScanWarpPlan plan;

    template <class Acc, class T, class Range>
    ANYLANE_INLINE void operator()(const Acc& acc, const View<T>& out, const View<T>& totals,
                                   const Range& range) const {
        const auto warp = acc.warp();
        const auto step = detail::point_at(range.shape(), plan.lines.inner);
        plan.for_each_share(acc, [&](const WorkerShare& share) ANYLANE_INLINE_LAMBDA {
            const auto origin = detail::point_at(range.shape(), share.element);
            const int count = static_cast<int>(smaller<Index>(plan.part, plan.lines.length - share.first));
            T carry{};
            for (int i = share.team_lane; i - share.team_lane < count; i += plan.team) {
                T sum = i < share.count ? range[origin + step * i] : T{};
                for (int distance = 1; distance < plan.team; distance *= 2) {
                    const T earlier = warp.shuffle_up(sum, distance * plan.gap);
                    if (share.team_lane >= distance) sum = detail::combine_lanes<Op>(earlier, sum);
                }
                if (i >= plan.team) sum = detail::combine_lanes<Op>(carry, sum);
                if (i < share.count) out[share.element + i * plan.lines.inner] = sum;
                if (i == share.count - 1 && totals.size() > 0) totals[share.total_offset] = sum;
                carry = plan.team > 1 ? warp.shuffle_down(sum, (plan.team - 1 - share.team_lane) * plan.gap) : sum;
            }
        });
    }
};

template <class Op>
struct ScanLinesOnCpu {
    AxisScanCpuPlan plan;

    template <class Acc, class T, class Range>
    ANYLANE_INLINE void operator()(const Acc& acc, const View<T>& out, const View<T>& totals,
                                   const Range& range) const {
        if constexpr (!Acc::is_gpu) {
            using At = Lanes<RealPart<T>, simd_width<RealPart<T>, Acc>, typename Acc::isa_type, 1, false>;
            plan.for_each_task(acc, [&](const Point<4>& task) ANYLANE_INLINE_LAMBDA {
                if (plan.lines.inner > 1) return scan_strip<At>(task, out, totals, range);
                plan.for_each_row(task, [&](Index line, Index first, int count) ANYLANE_INLINE_LAMBDA {
                    const T total = scan_row<At>(line * plan.lines.length + first, count, out, range);
                    if (totals.size() > 0) totals[line * plan.tasks[1] + task[1]] = total;
                });
            });
        }
    }

private:
    template <class V>
    ANYLANE_INLINE static V scan_lanes(const V& values) {
        if constexpr (AnySimd<V>) return anylane::inclusive_scan(values, Op{});
        else return {anylane::inclusive_scan(values.real()), anylane::inclusive_scan(values.imag())};
    }

    template <class At, class T, class Range>
    ANYLANE_INLINE static T scan_row(Index offset, Index count, const View<T>& out, const Range& range) {
        const auto origin = detail::point_at(range.shape(), offset);
        T carry = identity_of<Op, T>();
        Index i = 0;
        constexpr bool scans_packs = !ComplexNumber<T> || std::is_same_v<Op, plus>;  // a product mixes the parts
        for (; scans_packs && i + At::size() <= count; i += At::size()) {
            const At at(offset + i);
            const auto sums = scan_lanes(range.load(at.to(origin + along_row<Range::rank>(i))));
            out.store(at, Op{}(anylane::splat(at, carry), sums));
            carry = detail::combine_lanes<Op>(carry, sums[At::size() - 1]);
        }
        for (; i < count; ++i)
            out[offset + i] = carry = detail::combine_lanes<Op, T>(carry, range[origin + along_row<Range::rank>(i)]);
        return carry;
    }

    template <class At, class T, class Range>
    ANYLANE_INLINE void scan_strip(const Point<4>& task, const View<T>& out, const View<T>& totals,
                                   const Range& range) const {
        const Index inner = plan.lines.inner;
        const Index first = task[1] * plan.part;
        const Index rows = smaller(plan.part, plan.lines.length - first);
        const Index columns = smaller(plan.strip, plan.columns - task[3] * plan.strip);
        const Index column = task[2] * plan.columns + task[3] * plan.strip;
        Index offset = (task[0] * plan.lines.length + first) * inner + column;
        const auto step = detail::point_at(range.shape(), inner);
        auto origin = detail::point_at(range.shape(), offset);
        for (Index row = 0; row < rows; ++row, offset += inner, origin += step) {
            Index i = 0;
            for (; i + At::size() <= columns; i += At::size()) {
                const At at(offset + i);
                const auto values = range.load(at.to(origin + along_row<Range::rank>(i)));
                out.store(at, row == 0 ? values : Op{}(out.load(at - inner), values));
            }
            for (; i < columns; ++i) {
                const T value = range[origin + along_row<Range::rank>(i)];
                out[offset + i] = row == 0 ? value : detail::combine_lanes<Op>(out[offset + i - inner], value);
            }
        }
        for (Index i = 0; i < columns && totals.size() > 0; ++i)
            totals[(task[0] * plan.tasks[1] + task[1]) * inner + column + i] = out[offset - inner + i];
    }
};

// A block takes one chunk of one part, from the second part on.
template <class Op>
struct AddEarlierParts {
    static constexpr bool anylane_baseline_only = true;
    static constexpr Index chunk = 16384;

    Lines lines;
    Index part;

    template <class Acc, class T>
    ANYLANE_INLINE void operator()(const Acc& acc, const View<T>& out, const View<T>& totals) const {
        const auto [outer, earlier, number] = acc.block_index();
        const Index first = (earlier + 1) * part;
        const Shape<2> shape{smaller(part, lines.length - first), lines.inner};
        const Index begin = number * chunk;
        const Index end = smaller(begin + chunk, shape.product());
        T* const sums = &out[(outer * lines.length + first) * lines.inner];
        const T* const carries = &totals[(outer * (acc.block_count()[1] + 1) + earlier) * lines.inner];
        const auto add = [&](Index i, const T& carry)
                             ANYLANE_INLINE_LAMBDA { sums[i] = detail::combine_lanes<Op>(carry, sums[i]); };
        if (lines.inner == 1) {
            const T carry = *carries;
            anylane::for_each(acc, end - begin, [&](Index i) ANYLANE_INLINE_LAMBDA { add(begin + i, carry); });
        } else if constexpr (Acc::is_gpu) {
            anylane::for_each(acc, end - begin, [&](Index i) ANYLANE_INLINE_LAMBDA {
                add(begin + i, carries[(begin + i) % lines.inner]);
            });
        } else {
            detail::walk_rows(shape, begin, end, [&](const Point<2>& start, Index stop) ANYLANE_INLINE_LAMBDA {
                for (Index column = start[1]; column < stop; ++column)
                    add(start[0] * lines.inner + column, carries[column]);
            });
        }
    }
};

}  // namespace anylane::detail
