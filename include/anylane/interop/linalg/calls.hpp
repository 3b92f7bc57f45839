// From a call's arguments to stacks of matrices: types, shapes, broadcasting and the arrays of its results.
#pragma once

#include <anylane/algorithm/await.hpp>
#include <anylane/interop/linalg/norms.hpp>
#include <anylane/interop/linalg/steps.hpp>

namespace anylane::detail::algebra {

template <class A, class B = A>
using Computed = Promoted<Inexact<ElementOf<A>>, Inexact<ElementOf<B>>>;

// A matrix of numbers, or a stack of them along any leading axes.
template <class X>
concept Stack = NumericArray<X> && X::rank >= 2;

// The leading axes of a stack, and then `last`. The one result of a single matrix has the shape (1).
template <int Rank, class... Last>
ANYLANE_HOST auto for_each_matrix(const Shape<Rank>& shape, Last... last) {
    auto result = Shape<larger(Rank - 2 + int{sizeof...(Last)}, 1)>::all(1);
    int axis = 0;
    for (; axis < Rank - 2; ++axis) result[axis] = shape[axis];
    ((result[axis++] = last), ...);
    return result;
}

// A vector as a matrix of one row, for the `Along` 1, or of one column. A stack stays as it is.
template <int Along, class X>
ANYLANE_HOST decltype(auto) as_stack(const X& x) {
    if constexpr (X::rank == 1) {
        Affine<1, 2> affine{Shape<2>::all(1)};
        affine.shape[Along] = x.shape()[0];
        affine.directions[Along][0] = 1;
        return detail::remap(x, affine);
    } else {
        return x;
    }
}

// The shape of a stack of matrices of m by n, whose leading axes are those of both operands, broadcast.
template <int Left, int Right>
ANYLANE_HOST auto common_stack(Call call, const Shape<Left>& a, const Shape<Right>& b, Index m, Index n) {
    constexpr int rank = larger(Left, Right);
    auto shape = Shape<rank>::all(1);
    shape[rank - 2] = m;
    shape[rank - 1] = n;
    for (int back = 3; back <= rank; ++back) {
        const Index left = back <= Left ? a[Left - back] : 1;
        const Index right = back <= Right ? b[Right - back] : 1;
        if (left != right && left != 1 && right != 1)
            call.fail("the stacks of the shapes ", a, " and ", b, " do not broadcast; before the last two axes, ",
                      "extents must be equal or 1");
        shape[rank - back] = left == 1 ? right : left;
    }
    return shape;
}

// `shape` without the axis that `as_stack` gave to a vector, which is the left or the right operand.
template <int LeftRank, int RightRank, int Rank>
ANYLANE_HOST auto without_added_axis(const Shape<Rank>& shape) {
    if constexpr (LeftRank == 1) return algebra::for_each_matrix(shape, shape[Rank - 1]);
    else if constexpr (RightRank == 1) return algebra::for_each_matrix(shape, shape[Rank - 2]);
    else return shape;
}

template <int Rank>
ANYLANE_HOST void check_square(Call call, const Shape<Rank>& shape) {
    if (shape[Rank - 2] != shape[Rank - 1]) call.fail("the shape ", shape, " is not that of square matrices");
}

template <int Left, int Right>
ANYLANE_HOST void check_sides(Call call, const Shape<Left>& a, const Shape<Right>& b) {
    if (a[Left - 2] != b[larger(Right - 2, 0)])
        call.fail("the matrix has the shape ", a, " and the right-hand side ", b, ", but they need the same rows");
}

// NumPy's default share of the largest singular value, below which one counts as 0.
template <class R, int Rank>
ANYLANE_HOST R default_rcond(const Shape<Rank>& shape) {
    return std::numeric_limits<R>::epsilon() * static_cast<R>(larger(shape[Rank - 2], shape[Rank - 1]));
}

// Waits for the value of a single matrix. A stack's stay an array. The call's `Uses` have ended.
template <int Rank, class T, int ResultRank>
ANYLANE_HOST auto value_or_array([[maybe_unused]] Call call, Array<T, ResultRank>& result) {
    if constexpr (Rank == 2) return detail::await_copy<T>(call.queue, result.anylane_view().data());
    else return std::move(result);
}

// Whether the addresses from the first element to the last of the two meet. `dense` has no gaps.
template <class T, class U>
ANYLANE_HOST bool may_overlap(const Matrices<T>& x, const Matrices<U>& dense) {
    if (x.size() == 0) return false;
    const Layout<3> layout{0, {x.stride, x.row_stride, x.column_stride}};
    const OffsetRange range = layout.bounds(Shape<3>{x.count, x.rows, x.columns});
    const auto address = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
    return address(x.data + range.low) < address(dense.data + dense.size()) &&
           address(dense.data) <= address(x.data + range.high);
}

inline namespace ANYLANE_LINALG_UNIT {

// Calls `work(matrices)` with the stack `a`, for a call that writes the new arrays `results`.
template <class A, class Work, class... Results>
void with_stack(Call call, const A& a, const Work& work, const Results&... results) {
    algebra::begin_call(call, a.shape());
    const Uses uses(call, a, Written{results}...);
    const Operand<Computed<A>> matrices(call, a, a.shape());
    work(matrices);
}

template <class A, class B>
auto solution_of(Call call, const A& a, const B& b) {
    using T = Computed<A, B>;
    const auto& sides = algebra::as_stack<0>(b);
    check_square(call, a.shape());
    check_sides(call, a.shape(), b.shape());
    const Index n = a.shape()[A::rank - 1];
    const Index columns = B::rank == 1 ? 1 : b.shape()[B::rank - 1];
    const auto shape = common_stack(call, a.shape(), sides.shape(), n, columns);
    algebra::begin_call(call, shape);
    auto x = detail::result_array<T>(call.queue, without_added_axis<A::rank, B::rank>(shape));
    const Uses uses(call, a, b, Written{x});
    const Operand<T> left(call, a, for_each_matrix(shape, n, n));
    const Operand<T> right(call, sides, shape);
    algebra::solve_systems<T>(call, left, right, row_major(x.anylane_view().data(), left.count, n, columns));
    return x;
}

template <class A>
auto inverse_of(Call call, const A& a) {
    check_square(call, a.shape());
    auto inverse = detail::result_array<Computed<A>>(call.queue, a.shape());
    algebra::with_stack(call, a, [&](const auto& x) { algebra::invert(call, x, matrices_of(inverse)); }, inverse);
    return inverse;
}

template <class A>
auto cholesky_of(Call call, const A& a, Part part) {
    check_square(call, a.shape());
    auto factor = detail::result_array<Computed<A>>(call.queue, a.shape());
    algebra::with_stack(
        call, a, [&](const auto& x) { algebra::factor_cholesky(call, x, part, matrices_of(factor)); }, factor);
    return factor;
}

template <class A>
auto singular_values_of(Call call, const A& a) {
    using T = Computed<A>;
    const auto shape = a.shape();
    auto values = detail::result_array<RealPart<T>>(
        call.queue, for_each_matrix(shape, smaller(shape[A::rank - 2], shape[A::rank - 1])));
    algebra::with_stack(
        call, a, [&](const auto& x) { const SingularVectors<T> svd(call, x, 'N', values.anylane_view().data()); },
        values);
    return values;
}

// The operands of a product of reals or complex numbers.
template <class T, class A, class B>
class ProductOf {
public:
    static constexpr int rank = larger(A::rank, B::rank);

    ProductOf(Call call, const A& a, const B& b) : call_(call), a_(a), b_(b), inner_(a.shape()[A::rank - 1]) {
        if (inner_ != b.shape()[larger(B::rank - 2, 0)])
            call.fail("the shapes ", a.shape(), " and ", b.shape(),
                      " do not multiply; the columns of the first must be the rows of the second");
        const Index m = A::rank == 1 ? 1 : a.shape()[larger(A::rank - 2, 0)];
        const Index n = B::rank == 1 ? 1 : b.shape()[B::rank - 1];
        stack_ = common_stack(call, a.shape(), b.shape(), m, n);
        algebra::begin_call(call, stack_);
        algebra::begin_call(call, for_each_matrix(stack_, m, inner_));
    }

    auto shape() const { return without_added_axis<A::rank, B::rank>(stack_); }

    // Writes it densely at `out`, unless that may overlap an operand, and returns whether it did. The call has declared
    // its `Uses`.
    template <class Out>
    bool write(Out* out) const {
        const Index m = stack_[rank - 2];
        const Index n = stack_[rank - 1];
        const Operand<T> left(call_, algebra::as_stack<1>(a_), for_each_matrix(stack_, m, inner_));
        const Operand<T> right(call_, algebra::as_stack<0>(b_), for_each_matrix(stack_, inner_, n));
        const Matrices<Out> c = row_major(out, left.count, m, n);
        if (may_overlap(left, c) || may_overlap(right, c)) return false;
        algebra::multiply<T>(call_, left, right, c);
        return true;
    }

    template <class Out>
    auto new_array() const {
        auto result = detail::result_array<Out>(call_.queue, shape());
        const Uses uses(call_, a_, b_, Written{result});
        write(result.anylane_view().data());
        return result;
    }

private:
    Call call_;
    const A& a_;
    const B& b_;
    Index inner_;
    Shape<rank> stack_{};
};

template <class T, class A, class B, class Out>
void product_into(Call call, const A& a, const B& b, Out& out) {
    // 16-bit floats are summed as floats, and rounded only for an output of their own type.
    using Result = std::conditional_t<ShortReal<T> && !std::is_same_v<ElementOf<Out>, T>, float, T>;
    const ProductOf<T, A, B> product(call, a, b);
    const Uses uses(call, a, b, Written{out});
    constexpr bool has_rank = Out::rank == decltype(product.shape())::size();
    if constexpr (has_rank && Writable<Out> && std::is_same_v<ElementOf<Out>, Result>) {
        const auto node = detail::node_of(out);
        if constexpr (lazy::is_strided<std::remove_const_t<decltype(node)>>) {
            if (out.shape() == product.shape() && out.size() > 0 && node.locator.is_dense(out.shape())) {
                auto* const first = const_cast<Result*>(node.data + node.locator.start);
                if (is_aligned(first, sizeof(Result)) && product.write(first)) return;
            }
        }
    }
    detail::write_result(call, out, product.template new_array<Result>());
}

}  // namespace ANYLANE_LINALG_UNIT
}  // namespace anylane::detail::algebra
