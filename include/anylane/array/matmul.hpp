// Products of matrices, of batches of them, and of either and a vector.
#pragma once

#include <anylane/algorithm/matmul.hpp>
#include <anylane/array/assign.hpp>
#include <anylane/array/broadcast.hpp>
#include <anylane/array/folding.hpp>
#include <anylane/array/operators.hpp>

namespace anylane {
namespace detail {

// The type of a product of matrices of T: that of `dot`, but 16-bit floats stay as they are.
template <class T>
using MatmulResult = std::conditional_t<ShortReal<T>, T, SumOf<T>>;

// The type in which products of elements of T are formed and summed, on their way to a Result.
template <class T, class Result>
using MatmulSum = std::conditional_t<std::is_integral_v<T> && sizeof(T) <= 4 && Integer<Result> && sizeof(Result) <= 4,
                                     std::conditional_t<sizeof(T) == 4, T, int>, SumOf<T>>;

// Whether the types can be multiplied. If not, one static_assert says why.
template <class A, class B>
consteval bool can_matmul() {
    constexpr bool ranks = A::rank + B::rank > 2;
    constexpr bool numbers = NumericScalar<ElementOf<A>> && NumericScalar<ElementOf<B>>;
    static_assert(ranks, "anylane: matmul takes matrices, or those and a vector; for two vectors use dot");
    static_assert(!ranks || numbers, "anylane: matmul takes arrays of numbers");
    return ranks && numbers;
}

template <int Left, int Right>
inline constexpr int matmul_rank = larger(Left, Right) - (Left == 1 || Right == 1 ? 1 : 0);

template <int Left, int Right, int Rank = matmul_rank<Left, Right>>
ANYLANE_HOST Shape<Rank> matmul_shape(const Queue& queue, const Shape<Left>& a, const Shape<Right>& b) {
    const Call call{"matmul", queue};
    if (a[Left - 1] != b[larger(0, Right - 2)])
        call.fail("the shapes ", a, " and ", b, " do not multiply; the last extent of the first must be the ",
                  Right > 2 ? "last but one" : "first", " of the second");
    constexpr int batch_rank = larger(Left, Right) - 2;
    auto shape = Shape<Rank>::all(1);
    for (int axis = 0; axis < Left - 1; ++axis) shape[batch_rank + 2 - Left + axis] = a[axis];
    if constexpr (Right > 1) shape[Rank - 1] = b[Right - 1];
    for (int axis = 0; axis < Right - 2; ++axis) {
        Index& extent = shape[batch_rank + 2 - Right + axis];
        if (extent == 1) extent = b[axis];
        else if (b[axis] != 1 && b[axis] != extent)
            call.fail("the shapes ", a, " and ", b, " do not broadcast before their last two axes");
    }
    return shape;
}

// Whether `x` is elements of T in memory.
template <class T, class X>
concept StridedOf =
    std::is_same_v<ElementOf<X>, T> && lazy::is_strided<decltype(detail::node_of(std::declval<const X&>()))>;

inline namespace ANYLANE_UNIT {

// The values of `x` as T, at strides that a View can have: its own memory if possible, or else a copy.
template <class T, class X>
Subarray<const T, X::rank> as_row_major(Call call, const X& x) {
    const auto shared = [&](const auto& y) { return lazy::ExpressionAccess::make(detail::node_of(y), y.shape(), y); };
    if constexpr (StridedOf<T, X> && !StridedRange<X>) {
        return shared(x);
    } else {
        if constexpr (StridedOf<T, X>)
            if (x.anylane_is_view()) return shared(x);
        return shared(lazy::evaluated<T>(call, x));
    }
}

// The sums along `axis` of `matrices` times `vector`, which lies along that axis. This is memory-bound, so it is one
// fused reduction that reads the matrices in place and in memory order.
template <class T, class Matrices>
void multiply_vector(Call call, const Matrices& matrices, int axis, const Subarray<const T>& vector,
                     const View<T>& out) {
    const T zero{};
    Affine<1, Matrices::rank> spread{matrices.shape()};
    spread.directions[axis][0] = 1;
    if (matrices.size() == 0) return detail::loop<void>(call, out.shape(), Fill{}, out, zero);
    detail::fold_axis(call, Total<RealPart<T>, T, plus>{}, anylane::cast<T>(matrices) * detail::remap(vector, spread),
                      axis, out.data());
}

// The matrices of `x` as dense T: its only one, or else one for each in a batch of the shape `products`.
template <class T, class X, int Rank>
Subarray<const T, 3> as_batch(Call call, const X& x, Shape<Rank> products) {
    const Index rows = products[Rank - 2] = x.shape()[X::rank - 2];
    const Index columns = products[Rank - 1] = x.shape()[X::rank - 1];
    Index count = 1;
    for (int axis = 0; axis < Rank - 2; ++axis)
        count *= products[axis] = x.size() == rows * columns ? 1 : products[axis];
    const auto all = detail::dense(call, anylane::cast<T>(lazy::broadcast_unchecked(x, products)));
    const auto& node = lazy::ExpressionAccess::node(all);
    const Shape<3> shape{count, rows, columns};
    return lazy::ExpressionAccess::make(
        lazy::Leaf<const T, Layout<3>>{node.data, {node.locator.start, dense_pitches(shape)}}, shape, all);
}

// Writes the product in row-major order. The call has declared its `Uses`.
template <class T, class A, class B>
void write_product(Call call, const A& a, const B& b, T* out) {
    const auto shape = detail::matmul_shape(call.queue, a.shape(), b.shape());
    if constexpr (A::rank == 1) {
        detail::multiply_vector(call, b, B::rank - 2, detail::as_row_major<T>(call, a), {out, shape.product()});
    } else if constexpr (B::rank == 1) {
        detail::multiply_vector(call, a, A::rank - 1, detail::as_row_major<T>(call, b), {out, shape.product()});
    } else if constexpr (A::rank == 2 && B::rank == 2) {
        detail::multiply_matrices(call, detail::as_row_major<T>(call, a).anylane_view(),
                                  detail::as_row_major<T>(call, b).anylane_view(), {out, shape});
    } else {
        const Lines lines = detail::lines_of(shape, shape.size() - 2);
        const View<T, 3> products(out, {lines.outer, lines.length, lines.inner});
        const T zero{};
        const View<T> flat(out, products.size());
        if (a.size() == 0 || b.size() == 0) return detail::loop<void>(call, flat.shape(), Fill{}, flat, zero);
        detail::multiply_batches(call, detail::as_batch<T>(call, a, shape).anylane_view(),
                                 detail::as_batch<T>(call, b, shape).anylane_view(), products);
    }
}

// A new array with the product, in the accumulator's type T.
template <class T, class A, class B>
auto summed_product(Call call, const A& a, const B& b) {
    auto sums = detail::result_array<T>(call.queue, detail::matmul_shape(call.queue, a.shape(), b.shape()));
    const Uses uses(call, a, b, Written{sums});
    detail::write_product(call, a, b, sums.anylane_view().data());
    return sums;
}

template <class A, class B, class Out>
void matmul_into(Call call, const A& a, const B& b, const Out& out) {
    using T = MatmulSum<Promoted<ElementOf<A>, ElementOf<B>>, ElementOf<Out>>;
    if (const auto shape = detail::matmul_shape(call.queue, a.shape(), b.shape()); shape != out.shape())
        call.fail("the shapes ", a.shape(), " and ", b.shape(), " give ", shape, ", but the output has ", out.shape());
    const Uses uses(call, a, b, Written{out});
    if constexpr (A::rank == 2 && B::rank == 2 && StridedOf<T, Out>) {
        const auto left = detail::as_row_major<T>(call, a);
        const auto right = detail::as_row_major<T>(call, b);
        if (out.anylane_is_view() && !detail::shares_memory(left.anylane_view(), out.anylane_view()) &&
            !detail::shares_memory(right.anylane_view(), out.anylane_view()))
            return detail::multiply_matrices(call, left.anylane_view(), right.anylane_view(), out.anylane_view());
        lazy::assign_to(call, out, detail::summed_product<T>(call, left, right));
    } else {
        lazy::assign_to(call, out, detail::summed_product<T>(call, a, b));
    }
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// A new array with the product of two matrices, or of a matrix and a vector in either order. Axes before a
/// matrix's two make a batch, and broadcast. Its elements have the type of `a * b`, but integers and bools give 64
/// bits, as in `dot`. 16-bit floats are summed as floats.
template <ArrayLike A, ArrayLike B>
[[nodiscard]] auto matmul(const A& a, const B& b) {
    if constexpr (detail::can_matmul<A, B>()) {
        using T = detail::MatmulResult<detail::Promoted<ElementOf<A>, ElementOf<B>>>;
        const auto queue = detail::queue_of("matmul", a, b);
        const detail::Call call{"matmul", queue};
        auto sums = detail::summed_product<detail::SumOf<T>>(call, a, b);
        if constexpr (std::is_same_v<T, detail::SumOf<T>>) return sums;
        else return detail::lazy::evaluated<T>(call, sums);
    }
}

/// The same on `queue`, with the sums converted to the elements of `out`. That has the product's shape, and may overlap
/// the operands. Any of the three may be a `View`.
template <ArrayLike A, ArrayLike B, ArrayLike Out>
void matmul(const Queue& queue, const A& a, const B& b, Out&& out) {
    if constexpr (detail::can_matmul<A, B>()) {
        constexpr bool suits =
            detail::Writable<Out> && detail::operand_rank<Out> == detail::matmul_rank<A::rank, B::rank>;
        static_assert(suits, "anylane: matmul's output comes last, is not const, and has the rank of the product");
        if constexpr (suits) detail::matmul_into({"matmul", queue}, a, b, detail::as_expression(out));
    }
}

}  // namespace unit
}  // namespace anylane
