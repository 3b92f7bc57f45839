// The distinct elements of an array or an expression, by way of a sort.
#pragma once

#include <anylane/array/searching.hpp>
#include <anylane/array/sort.hpp>

namespace anylane {

/// The distinct `values`, and how often each occurs.
template <Element T>
struct UniqueCounts {
    Array<T> values;
    Array<Index> counts;
};

/// The distinct `values`, and for each element of the operand the index of its own among them.
template <Element T, int Rank = 1>
struct UniqueInverse {
    Array<T> values;
    Array<Index, Rank> inverse_indices;
};

/// All of those, and in `indices` the row-major offset at which each value first occurs.
template <Element T, int Rank = 1>
struct UniqueAll {
    Array<T> values;
    Array<Index> indices;
    Array<Index, Rank> inverse_indices;
    Array<Index> counts;
};

namespace detail {

// These kernels work on the runs of equal elements in a sorted array. `starts` has the first index of each.
struct MarkRunStarts {
    bool joins_nans;

    template <class T>
    ANYLANE_INLINE void operator()(Index i, const View<bool>& marks, const View<const T>& sorted) const {
        marks[i] = i == 0 || (sorted[i] != sorted[i - 1] && !(joins_nans && detail::is_nan(sorted[i - 1])));
    }
};

struct CopyRunHeads {
    static constexpr bool anylane_baseline_only = true;

    template <class T>
    ANYLANE_INLINE void operator()(Index run, const View<T>& heads, const View<const T>& from,
                                   const View<const Index>& starts) const {
        heads[run] = from[starts[run]];
    }
};

struct MeasureRuns {
    static constexpr bool anylane_baseline_only = true;

    Index size;

    ANYLANE_INLINE void operator()(Index run, const View<Index>& lengths, const View<const Index>& starts) const {
        lengths[run] = (run + 1 < starts.size() ? starts[run + 1] : size) - starts[run];
    }
};

// Writes the number of each element's run to the place that the element had before the sort.
struct NumberRuns {
    static constexpr bool anylane_baseline_only = true;

    ANYLANE_INLINE void operator()(Index i, const View<Index>& numbers, const View<const Index>& places,
                                   const View<const Index>& starts) const {
        Index run = 0;
        for (Index count = starts.size(); count > 1; count -= count / 2)
            if (starts[run + count / 2] <= i) run += count / 2;
        numbers[places[i]] = run;
    }
};

inline namespace ANYLANE_UNIT {

// A new array of `shape`, with `kernel(i, result, inputs...)` called for each row-major offset.
template <class T, int Rank, class Kernel, class... In>
Array<T, Rank> computed_array(Call call, const Shape<Rank>& shape, const Kernel& kernel, const Array<In>&... inputs) {
    auto result = detail::result_array<T>(call.queue, shape);
    const Uses uses(call, Written{result});
    const View<T> out(result.anylane_view().data(), result.size());
    detail::loop<void>(call, out.shape(), kernel, out, inputs...);
    return result;
}

// The parts that are not asked for stay empty.
template <bool Inverts, bool Counts, class X>
UniqueAll<ElementOf<X>, X::rank> find_unique(const char* name, const X& x, bool joins_nans = false) {
    using T = ElementOf<X>;
    check_may_wait(name);
    const auto queue = detail::queue_of(name, x);
    const Call call{name, queue};
    const Shape<1> all_elements{x.size()};
    const auto sorted = detail::sorted_copy<Inverts>(call, x, all_elements, 0, ascending);
    const Array<Index> starts = lazy::true_offsets(
        call, detail::computed_array<bool>(call, all_elements, MarkRunStarts{joins_nans}, sorted.values));
    UniqueAll<T, X::rank> result;
    result.values = detail::computed_array<T>(call, starts.shape(), CopyRunHeads{}, sorted.values, starts);
    if constexpr (Inverts && Counts)
        result.indices = detail::computed_array<Index>(call, starts.shape(), CopyRunHeads{}, sorted.indices, starts);
    if constexpr (Inverts)
        result.inverse_indices = detail::computed_array<Index>(call, x.shape(), NumberRuns{}, sorted.indices, starts);
    if constexpr (Counts)
        result.counts = detail::computed_array<Index>(call, starts.shape(), MeasureRuns{x.size()}, starts);
    return result;
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// Waits, and returns the distinct elements in ascending order, at rank 1. -0 equals +0, and all NaNs count as one.
template <detail::OrderedArray X>
[[nodiscard]] Array<ElementOf<X>> unique(const X& x) {
    return detail::find_unique<false, false>("unique", x, true).values;
}

/// The same, but each NaN is distinct, as it is in the three below.
template <detail::OrderedArray X>
[[nodiscard]] Array<ElementOf<X>> unique_values(const X& x) {
    return detail::find_unique<false, false>("unique_values", x).values;
}

/// `unique_values(x)`, and how often each occurs.
template <detail::OrderedArray X>
[[nodiscard]] UniqueCounts<ElementOf<X>> unique_counts(const X& x) {
    auto found = detail::find_unique<false, true>("unique_counts", x);
    return {std::move(found.values), std::move(found.counts)};
}

/// `unique_values(x)`, and the indices for which `take(values, inverse_indices)` is `x`.
template <detail::OrderedArray X>
[[nodiscard]] UniqueInverse<ElementOf<X>, X::rank> unique_inverse(const X& x) {
    auto found = detail::find_unique<true, false>("unique_inverse", x);
    return {std::move(found.values), std::move(found.inverse_indices)};
}

/// All of those, and where each value first occurs.
template <detail::OrderedArray X>
[[nodiscard]] UniqueAll<ElementOf<X>, X::rank> unique_all(const X& x) {
    return detail::find_unique<true, true>("unique_all", x);
}

}  // namespace unit
}  // namespace anylane
