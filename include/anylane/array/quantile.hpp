// Medians and quantiles of an array or an expression. Axes are given as for `sum`.
#pragma once

#include <anylane/algorithm/select/cpu.hpp>
#include <anylane/algorithm/select/gpu.hpp>
#include <anylane/array/sort.hpp>
#include <anylane/array/statistics.hpp>

namespace anylane {
namespace detail {

// The quantiles that a call wants. Null stands for the median, which rounds differently from the quantile at 0.5.
struct Fractions {
    const double* values = nullptr;
    Index count = 1;

    ANYLANE_HOST void check(Call call) const {
        for (Index i = 0; values != nullptr && i < count; ++i)
            if (detail::is_nan(values[i]) || values[i] < 0 || values[i] > 1)
                call.fail("the fraction ", values[i], " is not from 0 to 1");
    }

    template <class Result>
    ANYLANE_HOST Quantile<Result> of(Index i, Index length) const {
        return values == nullptr ? Quantile<Result>::median(length) : Quantile<Result>::at(values[i], length);
    }
};

ANYLANE_HOST Fractions fractions_in(const std::vector<double>& list) {
    return {list.data(), static_cast<Index>(list.size())};
}

inline namespace ANYLANE_UNIT {

// Writes a result for each of the `lines` of `x`, for one fraction after another. `x` is not empty, and the call has
// declared its `Uses`.
template <bool OneLine, class X, class Result>
void write_quantiles([[maybe_unused]] Call call, [[maybe_unused]] const X& x, [[maybe_unused]] const Lines& lines,
                     [[maybe_unused]] const Fractions& fractions, [[maybe_unused]] Result* results) {
    using T [[maybe_unused]] = ElementOf<X>;
    [[maybe_unused]] const auto source = detail::flat_source(x);
#if !ANYLANE_DEVICE_PASS
    if (is_cpu(call.queue)) {
        for (Index i = 0; i < fractions.count; ++i, results += lines.count()) {
            const auto quantile = fractions.of<Result>(i, lines.length);
            if constexpr (!OneLine) {
                if (suits_network(lines.length, lines.count())) {
                    detail::launch_selection(call, QuantileByNetwork<T, Result>{lines, quantile, results}, source);
                    continue;
                }
            }
            detail::launch_line_by_line(call, QuantileBySelection<T, Result>{{lines}, quantile, results}, source);
        }
        return;
    }
#endif
#if ANYLANE_HAS_GPU
    const auto launch = [&]<bool AreSorted>(std::bool_constant<AreSorted>, const auto& from) {
        for (Index i = 0; i < fractions.count; ++i) {
            const QuantileOfEachLine<Result, AreSorted> kernel{lines, fractions.of<Result>(i, lines.length)};
            const View<Result> out(Unchecked{}, results + i * lines.count(), lines.count(), 1);
            detail::launch_blocks(call, kernel.grid(), kernel, out, from);
        }
    };
    if constexpr (!OneLine)
        if (lines.length <= longest_private_line) return launch(std::false_type{}, source);
    const auto sorted =
        detail::sorted_copy<false>(call, x, Shape<3>{lines.outer, lines.length, lines.inner}, 1, ascending);
    launch(std::true_type{}, detail::flat_source(sorted.values));
#endif
}

// Waits, and returns one quantile of all elements.
template <class X>
MeanOf<ElementOf<X>> quantile_of_all(const char* name, const X& x, const Fractions& fraction) {
    using Result = MeanOf<ElementOf<X>>;
    check_may_wait(name);
    const auto queue = detail::queue_of(name, x);
    const Call call{name, queue};
    check_can_launch(name, queue.device());
    fraction.check(call);
    Uses uses(call, x);
    uses.end_at_wait();
    if (x.size() == 0) return not_a_number<Result>();
    const Lines line{1, x.size(), 1};
    if (!is_cpu(queue)) {
        const ResultSlot<Result> slot(queue);
        detail::write_quantiles<true>(call, x, line, fraction, slot.data());
        return slot.await();
    }
    // If this runs inside the queue's own work, the wait throws before any enqueued work refers to the stack.
    if (this_thread.running != nullptr) queue.wait();
    Result result = 0;
    detail::write_quantiles<true>(call, x, line, fraction, &result);
    end_calls_before_wait();
    queue.wait();
    return result;
}

// A new array of `shape`, with the quantiles along `axes`.
template <class X, int Rank>
Array<MeanOf<ElementOf<X>>, Rank> quantile_array(Call call, const X& x, AxisMask axes, const Fractions& fractions,
                                                 const Shape<Rank>& shape) {
    using Result = MeanOf<ElementOf<X>>;
    check_can_launch(call.name, call.queue.device());
    fractions.check(call);
    auto result = detail::result_array<Result>(call.queue, shape);
    const Uses uses(call, x, Written{result});
    const View<Result> out(Unchecked{}, result.anylane_view().data(), result.size(), 1);
    if (x.size() == 0 || out.size() == 0) {
        const auto none = not_a_number<Result>();
        detail::loop<void>(call, out.shape(), Fill{}, out, none);
    } else if constexpr (X::rank == 1) {
        detail::write_quantiles<true>(call, x, {1, x.size(), 1}, fractions, out.data());
    } else {
        auto grouping = detail::group_axes(x.shape(), axes, X::rank);
        const Lines& lines = grouping.lines;
        if (is_cpu(call.queue) ? suits_network(lines.length, lines.count()) : lines.length <= longest_private_line)
            grouping = detail::quickest_grouping(x, axes);
        detail::write_quantiles<false>(call, detail::remap(x, grouping.order), lines, fractions, out.data());
    }
    return result;
}

// With `IsList`, the result has one more axis in front, for the fractions.
template <bool IsList, class X, AxisLike A>
auto quantiles_along(const char* name, const X& x, const Fractions& fractions, A axis) {
    const AxisMask axes = detail::axis_mask(name, axis, x.shape());
    const auto queue = detail::queue_for_axis(name, x, axis);
    const auto reduced = detail::reduced_shape<A>(x.shape(), axes);
    constexpr bool has_none_left = !keeps_axes<A> && larger(1, listed_axes<A>) == X::rank;
    constexpr int rank = decltype(reduced)::size() + (IsList && !has_none_left ? 1 : 0);
    auto shape = Shape<rank>::all(1);
    for (int k = 0; k < reduced.size(); ++k) shape[rank - reduced.size() + k] = reduced[k];
    if (IsList) shape[0] = fractions.count;
    return detail::quantile_array({name, queue}, x, axes, fractions, shape);
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// The middle element in sorted order, or the mean of the middle two, in the type of `mean`. It is NaN if any element
/// is, or if there are none.
template <detail::OrderedArray X>
[[nodiscard]] auto median(const X& x) {
    return detail::quantile_of_all("median", x, {});
}

template <detail::OrderedArray X, detail::AxisLike A>
[[nodiscard]] auto median(const X& x, A axis) {
    return detail::quantiles_along<false>("median", x, {}, axis);
}

template <detail::OrderedArray X, int Count>
[[nodiscard]] auto median(const X& x, const detail::Braced<Count>& axes) {
    return anylane::median(x, Axes<Count>(detail::from_braces(axes)));
}

/// The value at the place `fraction * (n - 1)` among the n sorted elements, interpolated linearly. Its type and its NaN
/// are those of `median`. A fraction outside [0, 1] throws.
template <detail::OrderedArray X>
[[nodiscard]] auto quantile(const X& x, double fraction) {
    return detail::quantile_of_all("quantile", x, {&fraction});
}

template <detail::OrderedArray X, detail::AxisLike A>
[[nodiscard]] auto quantile(const X& x, double fraction, A axis) {
    return detail::quantiles_along<false>("quantile", x, {&fraction}, axis);
}

template <detail::OrderedArray X, int Count>
[[nodiscard]] auto quantile(const X& x, double fraction, const detail::Braced<Count>& axes) {
    return anylane::quantile(x, fraction, Axes<Count>(detail::from_braces(axes)));
}

/// The same for several fractions, along a new first axis. These do not wait.
template <detail::OrderedArray X>
[[nodiscard]] auto quantile(const X& x, const std::vector<double>& fractions) {
    const detail::Fractions list = detail::fractions_in(fractions);
    return detail::quantile_array({"quantile", detail::queue_of("quantile", x)}, x,
                                  (detail::AxisMask{1} << X::rank) - 1, list, Shape<1>{list.count});
}

template <detail::OrderedArray X, detail::AxisLike A>
[[nodiscard]] auto quantile(const X& x, const std::vector<double>& fractions, A axis) {
    return detail::quantiles_along<true>("quantile", x, detail::fractions_in(fractions), axis);
}

template <detail::OrderedArray X, int Count>
[[nodiscard]] auto quantile(const X& x, const std::vector<double>& fractions, const detail::Braced<Count>& axes) {
    return anylane::quantile(x, fractions, Axes<Count>(detail::from_braces(axes)));
}

/// Fractions in braces are such a list even if there is only one, which would otherwise be taken for a `double`.
template <detail::OrderedArray X, detail::AxisLike... A>
    requires(sizeof...(A) <= 1)
[[nodiscard]] auto quantile(const X& x, std::initializer_list<double> fractions, A... axis) {
    return anylane::quantile(x, std::vector<double>(fractions), axis...);
}

template <detail::OrderedArray X, int Count>
[[nodiscard]] auto quantile(const X& x, std::initializer_list<double> fractions, const detail::Braced<Count>& axes) {
    return anylane::quantile(x, std::vector<double>(fractions), axes);
}

/// These run on `queue`, and convert the result into `out`, as `sum(queue, x, out, axis)` does.
template <detail::OrderedArray X, ArrayLike Out, detail::AxisLike A>
void median(const Queue& queue, const X& x, Out&& out, A axis) {
    const detail::Uses uses({"median", queue}, x, detail::Written{out});
    detail::write_result({"median", queue}, out, anylane::median(x, detail::AxisOnQueue<A>{queue, axis}));
}

template <detail::OrderedArray X, ArrayLike Out, int Count>
void median(const Queue& queue, const X& x, Out&& out, const detail::Braced<Count>& axes) {
    anylane::median(queue, x, out, Axes<Count>(detail::from_braces(axes)));
}

template <detail::OrderedArray X, ArrayLike Out, detail::AxisLike A>
void quantile(const Queue& queue, const X& x, Out&& out, double fraction, A axis) {
    const detail::Uses uses({"quantile", queue}, x, detail::Written{out});
    detail::write_result({"quantile", queue}, out, anylane::quantile(x, fraction, detail::AxisOnQueue<A>{queue, axis}));
}

template <detail::OrderedArray X, ArrayLike Out, int Count>
void quantile(const Queue& queue, const X& x, Out&& out, double fraction, const detail::Braced<Count>& axes) {
    anylane::quantile(queue, x, out, fraction, Axes<Count>(detail::from_braces(axes)));
}

}  // namespace unit
}  // namespace anylane
