// The products of linear algebra other than `matmul`, and the trace.
#pragma once

#include <anylane/array/axes.hpp>
#include <anylane/array/functions.hpp>
#include <anylane/array/matmul.hpp>
#include <anylane/array/reductions.hpp>

namespace anylane {
namespace detail {

// One index of the last axis, which stays.
template <class X>
ANYLANE_HOST auto component_of(const X& x, Index index) {
    auto affine = detail::box_at(detail::along_row<X::rank>(index % 3), x.shape());
    affine.shape[X::rank - 1] = 1;
    return detail::remap(x, affine);
}

inline namespace ANYLANE_UNIT {

// Sums over the last `Count` axes of `a` and the first of `b`.
template <int Count, class A, class B>
auto contracted(const A& a, const B& b) {
    constexpr bool suits = Count >= 0 && Count <= smaller(A::rank, B::rank);
    static_assert(suits, "anylane: tensordot sums over more axes than an operand has; give their number, as in "
                         "tensordot<1>(a, b)");
    if constexpr (suits) {
        constexpr int kept = A::rank - Count;
        constexpr int rank = kept + B::rank - Count;
        using T = MatmulResult<Promoted<ElementOf<A>, ElementOf<B>>>;
        using Sum = SumOf<T>;
        const auto queue = detail::queue_of("tensordot", a, b);
        const Call call{"tensordot", queue};
        Lines sizes{1, 1, 1};
        Shape<larger(1, rank)> shape{};
        for (int k = 0; k < kept; ++k) sizes.outer *= shape[k] = a.shape()[k];
        for (int k = Count; k < B::rank; ++k) sizes.inner *= shape[kept + k - Count] = b.shape()[k];
        for (int k = 0; k < Count; ++k) {
            if (a.shape()[kept + k] != b.shape()[k])
                call.fail("axes of the extents ", a.shape()[kept + k], " and ", b.shape()[k],
                          " cannot be summed together");
            sizes.length *= b.shape()[k];
        }
        if constexpr (rank == 0) {
            return static_cast<T>(
                detail::sum_array(call.name, lazy::elementwise<Sum, Sum>(call.name, lazy::Times{}, a, b)));
        } else {
            auto sums = detail::result_array<Sum>(queue, shape);
            const Uses uses(call, a, b, Written{sums});
            const auto left = detail::dense(call, anylane::cast<Sum>(a));
            const auto right = detail::dense(call, anylane::cast<Sum>(b));
            const auto as_matrix = [](const Sum* data, Index rows, Index columns, auto is_vector) {
                if constexpr (is_vector) return View<const Sum>(data, rows * columns);
                else return View<const Sum, 2>(data, {rows, columns});
            };
            detail::write_product(call,
                                  as_matrix(left.anylane_strided().data(), sizes.outer, sizes.length,
                                            std::bool_constant < kept == 0 > {}),
                                  as_matrix(right.anylane_strided().data(), sizes.length, sizes.inner,
                                            std::bool_constant < kept == rank > {}),
                                  sums.anylane_view().data());
            if constexpr (std::is_same_v<T, Sum>) return sums;
            else return lazy::evaluated<T>(call, sums);
        }
    }
}

template <int Count, class A, class B>
auto contracted(const A& a, const B& b, const Axis* axes_of_a, const Axis* axes_of_b) {
    const auto summed_first = lazy::listed_first("tensordot", axes_of_a, Count, a.shape());
    const auto summed_last =
        Point<A::rank>::generate([&](int k) ANYLANE_INLINE_LAMBDA { return summed_first[(k + Count) % A::rank]; });
    return detail::contracted<Count>(
        anylane::transpose(a, summed_last),
        anylane::transpose(b, lazy::listed_first("tensordot", axes_of_b, Count, b.shape())));
}

}  // namespace unit
}  // namespace detail

/// The matrix of `a[i] * b[j]`, over the elements of each in row-major order. It is lazy.
template <detail::NumericArray A, detail::NumericArray B>
ANYLANE_HOST auto outer(const A& a, const B& b) {
    if constexpr (A::rank > 1) return anylane::outer(anylane::reshape(a, a.size()), b);
    else if constexpr (B::rank > 1) return anylane::outer(a, anylane::reshape(b, b.size()));
    else return detail::lazy::multiplication<detail::lazy::Times>("outer", anylane::expand_dims(a, 1), b);
}

inline namespace ANYLANE_UNIT {

/// A new array with the sums of products over the last `Count` axes of `a` and the first of `b`. It has the other axes
/// of `a` and then of `b`, and the type of `matmul`. With no axis left, it waits and returns a value.
template <int Count = 2, detail::NumericArray A, detail::NumericArray B>
[[nodiscard]] auto tensordot(const A& a, const B& b) {
    return detail::contracted<Count>(a, b);
}

/// The same over one axis of each, or several in braces.
template <detail::NumericArray A, detail::NumericArray B>
[[nodiscard]] auto tensordot(const A& a, const B& b, Axis axis_of_a, Axis axis_of_b) {
    return detail::contracted<1>(a, b, &axis_of_a, &axis_of_b);
}

template <detail::NumericArray A, detail::NumericArray B, int Count>
    requires(Count > 1)
[[nodiscard]] auto tensordot(const A& a, const B& b, const Axis (&axes_of_a)[Count], const Axis (&axes_of_b)[Count]) {
    return detail::contracted<Count>(a, b, axes_of_a, axes_of_b);
}

/// The sums of `conj(a) * b` along `axis` of each, in the type of `dot`. The other axes broadcast. For two operands of
/// rank 1, it waits and returns a value.
template <detail::NumericArray A, detail::NumericArray B>
[[nodiscard]] auto vecdot(const A& a, const B& b, Axis axis = -1) {
    namespace lazy = detail::lazy;
    using Sum = detail::SumOf<detail::Promoted<ElementOf<A>, ElementOf<B>>>;
    const char* const call = "vecdot";
    const auto left = lazy::with_axis_last(call, a, axis);
    const auto right = lazy::with_axis_last(call, b, axis);
    if (left.shape()[A::rank - 1] != right.shape()[B::rank - 1])
        detail::fail(call, ": the shapes ", a.shape(), " and ", b.shape(), " differ along axis ",
                     detail::Access::state(axis));
    const auto products = lazy::elementwise<Sum, Sum>(call, lazy::Times{}, anylane::conj(left), right);
    if constexpr (A::rank == 1 && B::rank == 1) return detail::sum_array(call, products);
    else return detail::sum_array(call, products, Axis{-1});
}

/// A new array with the cross products of the vectors of three elements along `axis`. The other axes broadcast.
template <detail::NumericArray A, detail::NumericArray B>
[[nodiscard]] auto cross(const A& a, const B& b, Axis axis = -1) {
    namespace lazy = detail::lazy;
    constexpr int last = detail::larger(A::rank, B::rank) - 1;
    const char* const call = "cross";
    const auto left = lazy::with_axis_last(call, a, axis);
    const auto right = lazy::with_axis_last(call, b, axis);
    if (left.shape()[A::rank - 1] != 3 || right.shape()[B::rank - 1] != 3)
        detail::fail(call, ": the shapes ", a.shape(), " and ", b.shape(), " need the extent 3 along axis ",
                     detail::Access::state(axis));
    const auto shape = detail::broadcast_shape(call, left, right);
    const auto term = [&](Index i, Index j) { return detail::component_of(left, i) * detail::component_of(right, j); };

    const auto queue = detail::queue_of(call, a, b);
    auto result = detail::result_array<ElementOf<decltype(term(0, 0) - term(0, 0))>>(
        queue, detail::axis_moved(shape, last, detail::checked_axis(call, axis, shape)).shape);
    const detail::Uses uses({call, queue}, a, b, detail::Written{result});
    const auto vectors = lazy::with_axis_last(call, result, axis);
    for (Index i = 0; i < 3; ++i)
        lazy::assign_to({call, queue}, detail::component_of(vectors, i), term(i + 1, i + 2) - term(i + 2, i + 1));
    return result;
}

/// The `sum` along `diagonal(x, offset, row_axis, column_axis)`. For a matrix, it waits and returns a value.
template <detail::NumericArray X>
[[nodiscard]] auto trace(const X& x, Index offset = 0, Axis row_axis = 0, Axis column_axis = 1) {
    const auto elements = detail::lazy::diagonal_of("trace", x, offset, row_axis, column_axis);
    if constexpr (X::rank == 2) return detail::sum_array("trace", elements);
    else return detail::sum_array("trace", elements, Axis{-1});
}

}  // namespace unit
}  // namespace anylane
