// Dense linear algebra, by NumPy's names and conventions. It needs LAPACKE and CBLAS, and for CUDA cuSOLVER and cuBLAS.
//
// Leading axes make a stack of matrices. A call works on the queue of its operands, leaves them as they are, and waits
// only if it says so. So an `Error` about a matrix's values comes as that of any queued work does.
#pragma once

#include <anylane/core/push_macros.hpp>

#include <anylane/array/matmul.hpp>
#include <anylane/interop/linalg/calls.hpp>

namespace anylane::linalg {

/// Which half of a Hermitian matrix is read, with its diagonal.
enum class Triangle : std::uint8_t { lower, upper };

/// Whether the unitary factors of an m by n matrix have only min(m, n) vectors, or are square.
enum class Factors : std::uint8_t { reduced, complete };

/// In place of the order of a `matrix_norm`: the sum of the singular values.
inline constexpr struct Nuclear {
} nuclear{};

/// The singular values that `matrix_rank` counts are above `tol`, or above `rtol` times the largest. Give at most one.
/// The default is an `rtol` of max(m, n) times the type's epsilon.
struct RankOptions {
    std::optional<double> tol = std::nullopt;
    std::optional<double> rtol = std::nullopt;
};

/// What `qr` returns.
template <class T, int Rank>
struct Qr {
    Array<T, Rank> q;
    Array<T, Rank> r;
};

/// What `eigh` returns.
template <class T, int Rank>
struct Eigh {
    Array<detail::RealPart<T>, Rank - 1> eigenvalues;
    Array<T, Rank> eigenvectors;
};

/// What `svd` returns.
template <class T, int Rank>
struct Svd {
    Array<T, Rank> u;
    Array<detail::RealPart<T>, Rank - 1> s;
    Array<T, Rank> vh;
};

/// What `slogdet` returns: two values, or two arrays.
template <class Sign, class Log>
struct Slogdet {
    Sign sign;
    Log logabsdet;
};

/// What `lstsq` returns.
template <class T, int Rank>
struct Lstsq {
    Array<T, Rank> solution;
    Array<detail::RealPart<T>> residuals;  ///< Each column's |b - a x|^2. Empty unless `a` is tall and of full rank.
    Index rank = 0;
    Array<detail::RealPart<T>> singular_values;
};

}  // namespace anylane::linalg

namespace anylane::detail::algebra {

ANYLANE_HOST Part part_of(linalg::Triangle triangle) {
    return triangle == linalg::Triangle::lower ? Part::lower : Part::upper;
}

}  // namespace anylane::detail::algebra

namespace anylane::linalg {
inline namespace ANYLANE_LINALG_UNIT {

/// The x with a x = b, for square `a`. A `b` of rank 1 is one vector, and any other a stack that broadcasts with `a`. A
/// singular matrix is an `Error` that names the pivot.
template <detail::algebra::Stack A, detail::NumericArray B>
[[nodiscard]] auto solve(const A& a, const B& b) {
    return detail::algebra::solution_of({"solve", detail::queue_of("solve", a, b)}, a, b);
}

/// The same on `queue`, into `out`, which has the result's shape and may overlap the operands.
template <detail::algebra::Stack A, detail::NumericArray B, ArrayLike Out>
void solve(const Queue& queue, const A& a, const B& b, Out&& out) {
    const detail::Call call{"solve", queue};
    const detail::Uses uses(call, a, b, detail::Written{out});
    detail::write_result(call, out, detail::algebra::solution_of(call, a, b));
}

/// The inverse. A singular matrix is an `Error` that names the pivot.
template <detail::algebra::Stack A>
[[nodiscard]] auto inv(const A& a) {
    return detail::algebra::inverse_of({"inv", detail::queue_of("inv", a)}, a);
}

template <detail::algebra::Stack A, ArrayLike Out>
void inv(const Queue& queue, const A& a, Out&& out) {
    const detail::Call call{"inv", queue};
    const detail::Uses uses(call, a, detail::Written{out});
    detail::write_result(call, out, detail::algebra::inverse_of(call, a));
}

/// The lower L with a = L L^H, or the upper U with a = U^H U. A matrix that is not positive definite is an `Error` that
/// names the pivot.
template <detail::algebra::Stack A>
[[nodiscard]] auto cholesky(const A& a, Triangle triangle = Triangle::lower) {
    return detail::algebra::cholesky_of({"cholesky", detail::queue_of("cholesky", a)}, a,
                                        detail::algebra::part_of(triangle));
}

template <detail::algebra::Stack A, ArrayLike Out>
void cholesky(const Queue& queue, const A& a, Out&& out, Triangle triangle = Triangle::lower) {
    const detail::Call call{"cholesky", queue};
    const detail::Uses uses(call, a, detail::Written{out});
    detail::write_result(call, out, detail::algebra::cholesky_of(call, a, detail::algebra::part_of(triangle)));
}

/// Waits, and returns the determinant. A stack gives an array, with no wait.
template <detail::algebra::Stack A>
[[nodiscard]] auto det(const A& a) {
    namespace algebra = detail::algebra;
    using T = algebra::Computed<A>;
    const auto queue = detail::queue_of("det", a);
    const detail::Call call{"det", queue};
    algebra::check_square(call, a.shape());
    auto values = detail::result_array<T>(queue, algebra::for_each_matrix(a.shape()));
    algebra::with_stack(
        call, a, [&](const auto& x) { algebra::determinants<T>(call, x, values.anylane_view().data(), nullptr); },
        values);
    return algebra::value_or_array<A::rank>(call, values);
}

/// The same as a factor of magnitude 1 and the logarithm of the rest, which cannot overflow. A singular matrix gives 0
/// and minus infinity.
template <detail::algebra::Stack A>
[[nodiscard]] auto slogdet(const A& a) {
    namespace algebra = detail::algebra;
    using T = algebra::Computed<A>;
    const auto queue = detail::queue_of("slogdet", a);
    const detail::Call call{"slogdet", queue};
    algebra::check_square(call, a.shape());
    auto signs = detail::result_array<T>(queue, algebra::for_each_matrix(a.shape()));
    auto logs = detail::result_array<detail::RealPart<T>>(queue, signs.shape());
    const auto work = [&](const auto& x) {
        algebra::determinants<T>(call, x, signs.anylane_view().data(), logs.anylane_view().data());
    };
    algebra::with_stack(call, a, work, signs, logs);
    auto sign = algebra::value_or_array<A::rank>(call, signs);
    auto logabsdet = algebra::value_or_array<A::rank>(call, logs);
    return Slogdet<decltype(sign), decltype(logabsdet)>{std::move(sign), std::move(logabsdet)};
}

/// a = q r, where q has orthonormal columns and r is upper triangular.
template <detail::algebra::Stack A>
[[nodiscard]] auto qr(const A& a, Factors factors = Factors::reduced) {
    namespace algebra = detail::algebra;
    using T = algebra::Computed<A>;
    const auto queue = detail::queue_of("qr", a);
    const detail::Call call{"qr", queue};
    const Index m = a.shape()[A::rank - 2];
    const Index n = a.shape()[A::rank - 1];
    const Index inner = factors == Factors::complete ? m : detail::smaller(m, n);
    Qr<T, A::rank> result{detail::result_array<T>(queue, algebra::for_each_matrix(a.shape(), m, inner)),
                          detail::result_array<T>(queue, algebra::for_each_matrix(a.shape(), inner, n))};
    const auto work = [&](const auto& x) {
        algebra::factor_qr(call, x, algebra::matrices_of(result.q), algebra::matrices_of(result.r));
    };
    algebra::with_stack(call, a, work, result.q, result.r);
    return result;
}

/// The eigenvalues of a symmetric or Hermitian matrix in rising order, and its eigenvectors as columns.
template <detail::algebra::Stack A>
[[nodiscard]] auto eigh(const A& a, Triangle triangle = Triangle::lower) {
    namespace algebra = detail::algebra;
    using T = algebra::Computed<A>;
    const auto queue = detail::queue_of("eigh", a);
    const detail::Call call{"eigh", queue};
    algebra::check_square(call, a.shape());
    Eigh<T, A::rank> result{
        detail::result_array<detail::RealPart<T>>(queue, algebra::for_each_matrix(a.shape(), a.shape()[A::rank - 1])),
        detail::result_array<T>(queue, a.shape())};
    const auto work = [&](const auto& x) {
        algebra::diagonalise<T>(call, x, algebra::part_of(triangle), result.eigenvalues.anylane_view().data(),
                                algebra::matrices_of(result.eigenvectors));
    };
    algebra::with_stack(call, a, work, result.eigenvalues, result.eigenvectors);
    return result;
}

/// Only the eigenvalues.
template <detail::algebra::Stack A>
[[nodiscard]] auto eigvalsh(const A& a, Triangle triangle = Triangle::lower) {
    namespace algebra = detail::algebra;
    using T = algebra::Computed<A>;
    const auto queue = detail::queue_of("eigvalsh", a);
    const detail::Call call{"eigvalsh", queue};
    algebra::check_square(call, a.shape());
    auto values =
        detail::result_array<detail::RealPart<T>>(queue, algebra::for_each_matrix(a.shape(), a.shape()[A::rank - 1]));
    const auto work = [&](const auto& x) {
        algebra::diagonalise<T>(call, x, algebra::part_of(triangle), values.anylane_view().data(), {});
    };
    algebra::with_stack(call, a, work, values);
    return values;
}

/// a = u diag(s) vh, with the singular values in falling order.
template <detail::algebra::Stack A>
[[nodiscard]] auto svd(const A& a, Factors factors = Factors::complete) {
    namespace algebra = detail::algebra;
    using T = algebra::Computed<A>;
    const auto queue = detail::queue_of("svd", a);
    const detail::Call call{"svd", queue};
    const Index m = a.shape()[A::rank - 2];
    const Index n = a.shape()[A::rank - 1];
    const Index least = detail::smaller(m, n);
    const bool is_complete = factors == Factors::complete;
    Svd<T, A::rank> result{
        detail::result_array<T>(queue, algebra::for_each_matrix(a.shape(), m, is_complete ? m : least)),
        detail::result_array<detail::RealPart<T>>(queue, algebra::for_each_matrix(a.shape(), least)),
        detail::result_array<T>(queue, algebra::for_each_matrix(a.shape(), is_complete ? n : least, n))};
    const auto work = [&](const auto& x) {
        const algebra::SingularVectors<T> vectors(call, x, is_complete ? 'A' : 'S', result.s.anylane_view().data());
        algebra::copy_matrices(call, algebra::matrices_of(result.u), vectors.u.read());
        algebra::copy_matrices(call, algebra::matrices_of(result.vh), vectors.vh.read());
    };
    algebra::with_stack(call, a, work, result.u, result.s, result.vh);
    return result;
}

/// Only the singular values.
template <detail::algebra::Stack A>
[[nodiscard]] auto svdvals(const A& a) {
    return detail::algebra::singular_values_of({"svdvals", detail::queue_of("svdvals", a)}, a);
}

/// Waits, and returns the shortest x among those that minimise |b - a x|, for one matrix of any shape and rank.
/// Singular values up to `rcond` times the largest count as 0. The default is max(m, n) times the type's epsilon.
template <detail::algebra::Stack A, detail::NumericArray B>
    requires(A::rank == 2 && B::rank <= 2)
[[nodiscard]] auto lstsq(const A& a, const B& b, std::optional<double> rcond = std::nullopt) {
    namespace algebra = detail::algebra;
    using T = algebra::Computed<A, B>;
    using R = detail::RealPart<T>;
    const auto queue = detail::queue_of("lstsq", a, b);
    const detail::Call call{"lstsq", queue};
    const auto& sides = algebra::as_stack<0>(b);
    const Index m = a.shape()[0];
    const Index n = a.shape()[1];
    const Index columns = sides.shape()[1];
    algebra::check_sides(call, a.shape(), b.shape());
    algebra::begin_call(call, a.shape());
    algebra::begin_call(call, sides.shape());

    Lstsq<T, B::rank> result{
        detail::result_array<T>(queue, algebra::without_added_axis<2, B::rank>(Shape<2>{n, columns})),
        detail::result_array<R>(queue, Shape<1>{0}), 0,
        detail::result_array<R>(queue, Shape<1>{detail::smaller(m, n)})};
    auto rank = detail::result_array<Index>(queue, Shape<1>{1});
    auto misfit = detail::result_array<T>(queue, Shape<2>{m > n ? m : 0, columns});
    {
        const detail::Uses uses(call, a, b, detail::Written{result.solution}, detail::Written{result.singular_values},
                                detail::Written{rank}, detail::Written{misfit});
        const algebra::Operand<T> left(call, a, a.shape());
        const algebra::Operand<T> right(call, sides, sides.shape());
        const auto x = algebra::row_major(result.solution.anylane_view().data(), 1, n, columns);
        algebra::fit_least_squares<T>(call, left, right,
                                      rcond ? static_cast<R>(*rcond) : algebra::default_rcond<R>(a.shape()), x,
                                      result.singular_values.anylane_view().data(), rank.anylane_view().data());
        algebra::copy_matrices<T>(call, algebra::matrices_of(misfit), right);
        algebra::multiply<T>(call, left, x.read(), algebra::matrices_of(misfit), /*subtracts=*/true);
    }
    result.rank = algebra::value_or_array<2>(call, rank);
    if (m > n && result.rank == n)
        result.residuals = detail::fold_array(call.name, algebra::SumOfSquares<R>{{}, false}, R{0}, misfit, Axis{0});
    return result;
}

/// The pseudo-inverse. Singular values up to `rcond` times the largest count as 0. The default is NumPy's 1e-15 for
/// doubles, and for floats max(m, n) times their epsilon.
template <detail::algebra::Stack A>
[[nodiscard]] auto pinv(const A& a, std::optional<double> rcond = std::nullopt) {
    namespace algebra = detail::algebra;
    using T = algebra::Computed<A>;
    using R = detail::RealPart<T>;
    const auto queue = detail::queue_of("pinv", a);
    const detail::Call call{"pinv", queue};
    const auto share =
        static_cast<R>(rcond.value_or(std::is_same_v<R, double> ? 1e-15 : algebra::default_rcond<R>(a.shape())));
    auto inverse = detail::result_array<T>(
        queue, algebra::for_each_matrix(a.shape(), a.shape()[A::rank - 1], a.shape()[A::rank - 2]));
    algebra::with_stack(
        call, a, [&](const auto& x) { algebra::pseudo_invert<T>(call, x, share, algebra::matrices_of(inverse)); },
        inverse);
    return inverse;
}

/// Waits, and returns how many singular values are not negligible, as an `Index`. A stack gives an array, with no wait.
template <detail::algebra::Stack A>
[[nodiscard]] auto matrix_rank(const A& a, const RankOptions& options = {}) {
    namespace algebra = detail::algebra;
    using R = detail::RealPart<algebra::Computed<A>>;
    const auto queue = detail::queue_of("matrix_rank", a);
    const detail::Call call{"matrix_rank", queue};
    if (options.tol && options.rtol) call.fail("give `tol` or `rtol`, and not both");
    const algebra::Cutoff<R> cutoff{
        static_cast<R>(options.rtol.value_or(options.tol ? 0 : algebra::default_rcond<R>(a.shape()))),
        static_cast<R>(options.tol.value_or(0))};
    auto ranks = detail::result_array<Index>(queue, algebra::for_each_matrix(a.shape()));
    algebra::with_stack(
        call, a, [&](const auto& x) { algebra::find_ranks(call, x, cutoff, ranks.anylane_view().data()); }, ranks);
    return algebra::value_or_array<A::rank>(call, ranks);
}

/// `anylane::matmul` by BLAS. Stacks broadcast, and one operand may be a vector. 16-bit floats are summed as floats, on
/// CUDA by the tensor cores. Integers go to `anylane::matmul`.
template <detail::NumericArray A, detail::NumericArray B>
[[nodiscard]] auto matmul(const A& a, const B& b) {
    using T = detail::Promoted<ElementOf<A>, ElementOf<B>>;
    static_assert(A::rank + B::rank > 2, "anylane: matmul takes at least one matrix; for two vectors use dot");
    if constexpr (std::is_integral_v<T>) {
        return anylane::matmul(a, b);
    } else if constexpr (A::rank + B::rank > 2) {
        const auto queue = detail::queue_of("matmul", a, b);
        return detail::algebra::ProductOf<T, A, B>({"matmul", queue}, a, b).template new_array<T>();
    }
}

/// The same on `queue`, with the sums converted to the elements of `out`, which may overlap the operands.
template <detail::NumericArray A, detail::NumericArray B, ArrayLike Out>
void matmul(const Queue& queue, const A& a, const B& b, Out&& out) {
    using T = detail::Promoted<ElementOf<A>, ElementOf<B>>;
    static_assert(A::rank + B::rank > 2, "anylane: matmul takes at least one matrix; for two vectors use dot");
    if constexpr (std::is_integral_v<T>) anylane::matmul(queue, a, b, out);
    else if constexpr (A::rank + B::rank > 2) detail::algebra::product_into<T>({"matmul", queue}, a, b, out);
}

/// A square matrix to an integer power, by repeated squaring. A negative power is one of the inverse.
template <detail::algebra::Stack A, detail::Integer N>
[[nodiscard]] auto matrix_power(const A& a, N power) {
    namespace algebra = detail::algebra;
    using T = algebra::Computed<A>;
    const auto queue = detail::queue_of("matrix_power", a);
    const detail::Call call{"matrix_power", queue};
    algebra::check_square(call, a.shape());
    auto result = detail::result_array<T>(queue, a.shape());
    algebra::with_stack(
        call, a, [&](const auto& x) { algebra::raise<T>(call, x, power, algebra::matrices_of(result)); }, result);
    return result;
}

/// Waits, and returns the Euclidean norm of all elements. Along an `Axis` or a `KeptAxis` it gives an array, with no
/// wait.
template <detail::NumericArray X, detail::NamedAxis... A>
    requires(sizeof...(A) <= 1)
[[nodiscard]] auto vector_norm(const X& x, A... axis) {
    return detail::algebra::euclidean_norm("vector_norm", x, axis...);
}

/// The same for any order p: the sum of |x|^p, to the power 1 / p. The order 0 counts what is not 0, and plus and minus
/// infinity give the largest and the smallest magnitude.
template <detail::NumericArray X>
[[nodiscard]] auto vector_norm(const X& x, double order) {
    return detail::algebra::norm_of_order("vector_norm", x, order);
}

template <detail::NumericArray X, detail::NamedAxis A>
[[nodiscard]] auto vector_norm(const X& x, A axis, double order) {
    return detail::algebra::norm_of_order("vector_norm", x, order, axis);
}

/// Waits, and returns the Frobenius norm. A stack gives an array, with no wait.
template <detail::algebra::Stack A>
[[nodiscard]] auto matrix_norm(const A& a) {
    namespace algebra = detail::algebra;
    const char* const call = "matrix_norm";
    if constexpr (A::rank == 2) return algebra::euclidean_norm(call, a);
    else return algebra::euclidean_norm(call, algebra::euclidean_norm(call, a, Axis{-1}), Axis{-1});
}

/// The same for the largest sum of magnitudes in a column (the order 1) or in a row (infinity), or the largest singular
/// value (2). The negative orders give the smallest.
template <detail::algebra::Stack A>
[[nodiscard]] auto matrix_norm(const A& a, double order) {
    namespace algebra = detail::algebra;
    const char* const call = "matrix_norm";
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const double size = order < 0 ? -order : order;
    if (size != 1 && size != 2 && size != infinity)
        detail::fail(call, ": the order ", order, " is none of 1, 2, infinity and their negatives");
    const auto terms = size == 2 ? algebra::singular_values_of({call, detail::queue_of(call, a)}, a)
                                 : algebra::norm_of_order(call, a, 1, Axis{size == 1 ? -2 : -1});
    return algebra::norm_of_rows(call, terms, order * infinity);
}

template <detail::algebra::Stack A>
[[nodiscard]] auto matrix_norm(const A& a, Nuclear /*order*/) {
    const char* const call = "matrix_norm";
    return detail::algebra::norm_of_rows(call,
                                         detail::algebra::singular_values_of({call, detail::queue_of(call, a)}, a), 1);
}

}  // namespace ANYLANE_LINALG_UNIT
}  // namespace anylane::linalg

#include <anylane/core/pop_macros.hpp>
