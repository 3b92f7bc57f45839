// The few largest or smallest elements of each line of an array or an expression.
#pragma once

#include <anylane/algorithm/select/cpu.hpp>
#include <anylane/array/folding.hpp>
#include <anylane/array/sort.hpp>

namespace anylane {
namespace detail {
inline namespace ANYLANE_UNIT {

template <class X, bool Descends>
Sorted<ElementOf<X>, X::rank> top_of(Call call, const X& x, Index wanted, Axis along_axis,
                                     [[maybe_unused]] Direction<Descends> order) {
    using T = ElementOf<X>;
    const int axis = detail::checked_axis(call.name, along_axis, x.shape());
    check_can_launch(call.name, call.queue.device());
    Shape<X::rank> shape = x.shape();
    if (wanted < 0 || wanted > shape[axis])
        call.fail("k is ", wanted, ", and axis ", axis, " of the shape ", shape, " allows 0 to ", shape[axis]);
    shape[axis] = wanted;
    Sorted<T, X::rank> result{detail::result_array<T>(call.queue, shape),
                              detail::result_array<Index>(call.queue, shape)};
    const Uses uses(call, x, Written{result.values}, Written{result.indices});
    if (result.values.size() == 0) return result;
#if !ANYLANE_DEVICE_PASS
    if (is_cpu(call.queue)) {
        const auto grouping = detail::group_axes(x.shape(), AxisMask{1} << axis, X::rank);
        const TopBySelection<T> kernel{{grouping.lines},
                                       wanted,
                                       detail::lines_of(shape, axis).inner,
                                       Descends ? -1 : 0,
                                       masks_for<T>(order),
                                       reinterpret_cast<Plain<T>*>(result.values.anylane_view().data()),
                                       reinterpret_cast<Plain<Index>*>(result.indices.anylane_view().data())};
        if constexpr (X::rank == 1) detail::launch_line_by_line(call, kernel, detail::flat_source(x));
        else detail::launch_line_by_line(call, kernel, detail::flat_source(detail::remap(x, grouping.order)));
        return result;
    }
#endif
#if ANYLANE_HAS_GPU
    const auto sorted = detail::sorted_copy<true>(call, x, x.shape(), axis, order);
    const auto first = detail::box_at({}, shape);
    lazy::assign_to(call, detail::as_expression(result.values), detail::remap(sorted.values, first));
    lazy::assign_to(call, detail::as_expression(result.indices), detail::remap(sorted.indices, first));
#endif
    return result;
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// The first `k` of `sort_index(x, axis, order)` along that axis: by default the largest, from the top down, and their
/// indices. Of equal elements the earlier comes first, and NaN comes last. It does not wait.
template <detail::OrderedArray X, detail::AnyDirection Order = detail::Direction<true>>
[[nodiscard]] Sorted<ElementOf<X>, X::rank> top_k(const X& x, detail::HowMany k, Axis axis, Order order = {}) {
    return detail::top_of({"top_k", detail::queue_of("top_k", x)}, x, k.value, axis, order);
}

/// The same along the last axis.
template <detail::OrderedArray X, detail::AnyDirection Order = detail::Direction<true>>
[[nodiscard]] Sorted<ElementOf<X>, X::rank> top_k(const X& x, detail::HowMany k, Order order = {}) {
    return anylane::top_k(x, k, -1, order);
}

/// The same on `queue`, converted into outputs of the result's shape. They are apart, and may overlap `x`.
template <detail::OrderedArray X, ArrayLike Values, ArrayLike Indices,
          detail::AnyDirection Order = detail::Direction<true>>
void top_k(const Queue& queue, const X& x, Values&& values, Indices&& indices, detail::HowMany k, Axis axis,
           Order order = {}) {
    const detail::Call call{"top_k", queue};
    const detail::Uses uses(call, x, detail::Written{values}, detail::Written{indices});
    detail::write_sorted(call, values, indices, detail::top_of(call, x, k.value, axis, order), x.shape(), axis);
}

}  // namespace unit
}  // namespace anylane
