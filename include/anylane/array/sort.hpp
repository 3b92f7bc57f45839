// Sorted copies of arrays and expressions, whole or along an axis.
#pragma once

#include <anylane/algorithm/sort/segments.hpp>
#include <anylane/array/assign.hpp>

namespace anylane {

/// What `sort_index` gives: the elements in order, and the index that each of them had.
template <Element T, int Rank = 1>
struct Sorted {
    Array<T, Rank> values;
    Array<Index, Rank> indices;
};

namespace detail {
inline namespace ANYLANE_UNIT {

// The elements of `x` in a new array of `shape`, sorted along `axis` of that. Without `Indexes`, no indices are made.
template <bool Indexes, class X, int Rank, class Order>
Sorted<ElementOf<X>, Rank> sorted_copy(Call call, const X& x, const Shape<Rank>& shape, Axis along_axis, Order order) {
    using T = ElementOf<X>;
    using Value = std::conditional_t<Indexes, Plain<Index>, NoValue>;
    static_assert(RadixKey<T>, "anylane: a whole-array sort takes real numbers or bools; sort other elements in place "
                               "with sort(queue, keys, comparator)");
    const int axis = detail::checked_axis(call.name, along_axis, shape);
    check_can_launch(call.name, call.queue.device());
    Sorted<T, Rank> result{detail::result_array<T>(call.queue, shape), {}};
    if constexpr (Indexes) result.indices = detail::result_array<Index>(call.queue, shape);
    const Uses uses(call, x, Written{result.values}, Written{result.indices});
    if (x.size() == 0) return result;

    const Lines lines = detail::lines_of(shape, axis);
    const View<T> keys(result.values.anylane_view().data(), x.size());
    if constexpr (!Indexes && RadixKey<T> && AnyArray<X> && !StridedRange<X>) {
        const View<const T> from(x.anylane_view().data(), x.size());
        if (lines.length == x.size() && detail::try_sort_copy(call, from, keys, order)) return result;
    }
    if constexpr (is_expression<X> || LazyRange<X> || StridedView<X>) {
        const lazy::Leaf<T, Layout<X::rank>> to{keys.data(), {0, dense_pitches(x.shape())}};
        lazy::evaluate(call, x.shape(), to, detail::node_of(x));
    } else {
        anylane::copy(call.queue, x, View(keys.data(), x.shape()));
    }
    if constexpr (RadixKey<T>)
        sort_middle_axis<CodeOf<T>>(
            call, Shape<3>{lines.outer, lines.length, lines.inner}, view_as<Plain<T>>(keys),
            View(reinterpret_cast<Value*>(result.indices.anylane_view().data()), result.indices.size()),
            masks_for<T>(order));
    return result;
}

// Converts a result into a call's outputs. Its indices are along `axis` of an operand of `shape`.
template <class Values, class Indices, class T, int Rank>
void write_sorted(Call call, Values& values, Indices& indices, const Sorted<T, Rank>& sorted,
                  [[maybe_unused]] const Shape<Rank>& shape, [[maybe_unused]] Axis axis) {
    detail::check_same_shape(call, sorted.indices.shape(), indices.shape());
    if constexpr (Integer<ElementOf<Indices>>)
        if (shape.product() > 0)
            detail::check_can_count<ElementOf<Indices>>(call, shape[detail::checked_axis(call.name, axis, shape)] - 1);
    detail::write_result(call, values, sorted.values);
    detail::write_result(call, indices, sorted.indices);
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// A new array of rank 1 with all elements of `x`, `ascending` or `descending`. NaN comes last, and -0 equals +0.
template <ArrayLike X, detail::AnyDirection Order = detail::Direction<false>>
[[nodiscard]] Array<ElementOf<X>> sort(const X& x, Order order = {}) {
    return detail::sorted_copy<false>({"sort", detail::queue_of("sort", x)}, x, Shape<1>{x.size()}, 0, order).values;
}

/// A new array of the same shape, with each line along `axis` sorted.
template <ArrayLike X, detail::AnyDirection Order = detail::Direction<false>>
[[nodiscard]] Array<ElementOf<X>, X::rank> sort(const X& x, Axis axis, Order order = {}) {
    return detail::sorted_copy<false>({"sort", detail::queue_of("sort", x)}, x, x.shape(), axis, order).values;
}

/// `sort(x)`, and the place of each element in the row-major order of `x`. It is stable: equal elements keep theirs.
template <ArrayLike X, detail::AnyDirection Order = detail::Direction<false>>
[[nodiscard]] Sorted<ElementOf<X>> sort_index(const X& x, Order order = {}) {
    return detail::sorted_copy<true>({"sort_index", detail::queue_of("sort_index", x)}, x, Shape<1>{x.size()}, 0,
                                     order);
}

/// `sort(x, axis)`, and the index that each element had on that axis. It is stable.
template <ArrayLike X, detail::AnyDirection Order = detail::Direction<false>>
[[nodiscard]] Sorted<ElementOf<X>, X::rank> sort_index(const X& x, Axis axis, Order order = {}) {
    return detail::sorted_copy<true>({"sort_index", detail::queue_of("sort_index", x)}, x, x.shape(), axis, order);
}

/// `sort(x, axis)` on `queue`, converted into `out`. That has the shape of `x`, and may overlap it. Either may be a
/// `View`.
template <ArrayLike X, ArrayLike Out, detail::AnyDirection Order = detail::Direction<false>>
void sort(const Queue& queue, const X& x, Out&& out, Axis axis, Order order = {}) {
    const detail::Call call{"sort", queue};
    const detail::Uses uses(call, x, detail::Written{out});
    detail::write_result(call, out, detail::sorted_copy<false>(call, x, x.shape(), axis, order).values);
}

/// The same for `sort_index(x, axis)`. The two outputs are apart.
template <ArrayLike X, ArrayLike Values, ArrayLike Indices, detail::AnyDirection Order = detail::Direction<false>>
void sort_index(const Queue& queue, const X& x, Values&& values, Indices&& indices, Axis axis, Order order = {}) {
    const detail::Call call{"sort_index", queue};
    const detail::Uses uses(call, x, detail::Written{values}, detail::Written{indices});
    const auto sorted = detail::sorted_copy<true>(call, x, x.shape(), axis, order);
    detail::write_sorted(call, values, indices, sorted, x.shape(), axis);
}

}  // namespace unit
}  // namespace anylane
