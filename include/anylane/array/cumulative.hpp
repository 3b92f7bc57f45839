// Running sums and products of an array or an expression.
#pragma once

#include <anylane/algorithm/scan.hpp>
#include <anylane/algorithm/scan/axis.hpp>
#include <anylane/array/assign.hpp>
#include <anylane/array/folding.hpp>

namespace anylane {
namespace detail {

struct IncludeInitial {};

inline namespace ANYLANE_UNIT {

template <class Op, class X>
auto running_totals(Call call, const X& x) {
    using Sum = SumOf<ElementOf<X>>;
    auto sums = detail::result_array<Sum>(call.queue, Shape<1>{x.size()});
    const Uses uses(call, x, Written{sums});
    const auto scan = [&](const auto& values) { detail::scan_range<Sum>(call, values, sums, nullptr, Op{}, false); };
    if constexpr (X::rank == 1) {
        scan(anylane::cast<Sum>(x));
    } else {
        View<Sum, X::rank> in_shape(sums.anylane_view().data(), x.shape());
        lazy::assign_to(call, detail::as_expression(in_shape), x);
        scan(sums);
    }
    return sums;
}

template <class Op, class X>
auto running_totals(Call call, const X& x, Axis axis) {
    using Sum = SumOf<ElementOf<X>>;
    [[maybe_unused]] const auto lines = detail::lines_of(x.shape(), detail::checked_axis(call.name, axis, x.shape()));
    if constexpr (X::rank == 1) {
        return detail::running_totals<Op>(call, x);
    } else {
        auto sums = detail::result_array<Sum>(call.queue, x.shape());
        const Uses uses(call, x, Written{sums});
        const auto range = detail::flat_source(anylane::cast<Sum>(x));
        const View<Sum> out(detail::to_kernel(sums).data(), sums.size());
        if (sums.size() > 0) detail::scan_lines<Op>(call, range, lines, out);
        return sums;
    }
}

// `totals` after one more element at the start of `axis`: the total of nothing.
template <class Op, class T, int Rank>
Array<T, Rank> with_initial(Call call, const Array<T, Rank>& totals, Axis along_axis) {
    const int axis = detail::checked_axis(call.name, along_axis, totals.shape());
    Shape<Rank> shape = totals.shape();
    ++shape[axis];
    auto result = detail::result_array<T>(call.queue, shape);
    Point<Rank> origin{};
    shape[axis] = 1;
    lazy::assign_to(call, detail::remap(result, detail::box_at(origin, shape)), identity_of<Op, T>());
    origin[axis] = 1;
    lazy::assign_to(call, detail::remap(result, detail::box_at(origin, totals.shape())), totals);
    return result;
}

template <class Op, class X>
auto running_totals(Call call, const X& x, IncludeInitial) {
    return detail::with_initial<Op>(call, detail::running_totals<Op>(call, x), 0);
}

template <class Op, class X>
auto running_totals(Call call, const X& x, Axis axis, IncludeInitial) {
    return detail::with_initial<Op>(call, detail::running_totals<Op>(call, x, axis), axis);
}

}  // namespace unit
}  // namespace detail

/// As the last argument of `cumulative_sum` or `cumulative_prod`: each line of the result starts with one more element,
/// 0 or 1.
inline constexpr detail::IncludeInitial include_initial{};

inline namespace ANYLANE_UNIT {

/// An array of rank 1 whose element i is the `sum` of the first i + 1 elements in row-major order. It does not wait.
template <detail::NumericArray X, std::same_as<detail::IncludeInitial>... Initial>
    requires(sizeof...(Initial) <= 1)
auto cumulative_sum(const X& x, Initial... initial) {
    return detail::running_totals<plus>({"cumulative_sum", detail::queue_of("cumulative_sum", x)}, x, initial...);
}

/// The same along one axis, in the shape of `x`.
template <detail::NumericArray X, std::same_as<detail::IncludeInitial>... Initial>
    requires(sizeof...(Initial) <= 1)
auto cumulative_sum(const X& x, Axis axis, Initial... initial) {
    return detail::running_totals<plus>({"cumulative_sum", detail::queue_of("cumulative_sum", x)}, x, axis, initial...);
}

/// The same on `queue`, converted into `out`. That has the result's shape, and may overlap `x`. Either may be a `View`.
template <detail::NumericArray X, ArrayLike Out, std::same_as<detail::IncludeInitial>... Initial>
    requires(sizeof...(Initial) <= 1)
void cumulative_sum(const Queue& queue, const X& x, Out&& out, Axis axis, Initial... initial) {
    const detail::Call call{"cumulative_sum", queue};
    const detail::Uses uses(call, x, detail::Written{out});
    detail::write_result(call, out, detail::running_totals<plus>(call, x, axis, initial...));
}

/// The same three for the `product`.
template <detail::NumericArray X, std::same_as<detail::IncludeInitial>... Initial>
    requires(sizeof...(Initial) <= 1)
auto cumulative_prod(const X& x, Initial... initial) {
    return detail::running_totals<multiplies>({"cumulative_prod", detail::queue_of("cumulative_prod", x)}, x,
                                              initial...);
}

template <detail::NumericArray X, std::same_as<detail::IncludeInitial>... Initial>
    requires(sizeof...(Initial) <= 1)
auto cumulative_prod(const X& x, Axis axis, Initial... initial) {
    return detail::running_totals<multiplies>({"cumulative_prod", detail::queue_of("cumulative_prod", x)}, x, axis,
                                              initial...);
}

template <detail::NumericArray X, ArrayLike Out, std::same_as<detail::IncludeInitial>... Initial>
    requires(sizeof...(Initial) <= 1)
void cumulative_prod(const Queue& queue, const X& x, Out&& out, Axis axis, Initial... initial) {
    const detail::Call call{"cumulative_prod", queue};
    const detail::Uses uses(call, x, detail::Written{out});
    detail::write_result(call, out, detail::running_totals<multiplies>(call, x, axis, initial...));
}

}  // namespace unit
}  // namespace anylane
