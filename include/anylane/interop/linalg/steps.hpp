// Each operation as library routines and the kernels around them. The simulator takes the same steps as CUDA.
//
// Matrices are factorised in NumPy's orientation, at the price of a transposition, so that the same pivots are zero and
// the vectors have the same signs. Inputs are left as they are, and no output overlaps them.
#pragma once

#include <anylane/interop/linalg/library.hpp>
#include <anylane/math.hpp>

#include <limits>

namespace anylane::detail::algebra {

// An extent that `begin_call` has checked.
ANYLANE_HOST int narrow(Index extent) { return static_cast<int>(extent); }

// The product of the pivots, kept as a fraction and an exponent so that no partial product overflows. With no `logs`,
// `values` gets the determinant, and else its sign.
template <class T>
struct DeterminantKernel {
    static constexpr bool anylane_baseline_only = true;
    using R = RealPart<T>;

    Matrices<const T> lu;
    const int* pivots;
    T* values;
    R* logs;

    ANYLANE_INLINE void operator()(Index k) const {
        T sign(1);
        R fraction = 1;
        int exponent = 0;
        for (Index i = 0; i < lu.rows && fraction != 0; ++i) {
            const T pivot = lu.at(k, i, i);
            const R magnitude = anylane::abs(pivot);
            if constexpr (ComplexNumber<T>) sign = sign * (pivot / magnitude);
            else if (pivot < 0) sign = -sign;
            if (pivots[k * lu.rows + i] != i + 1) sign = -sign;
            const auto [own_fraction, own_exponent] = anylane::frexp(magnitude);
            fraction *= own_fraction;
            exponent += own_exponent;
            if (fraction < R{0.5F}) {
                fraction *= 2;
                --exponent;
            }
            if (magnitude == 0) fraction = 0;
        }
        if (fraction == 0) sign = T{};
        constexpr auto log_of_two = static_cast<R>(0.693147180559945309);
        values[k] = logs != nullptr ? sign : sign * anylane::ldexp(fraction, exponent);
        if (logs != nullptr) logs[k] = anylane::log(fraction) + static_cast<R>(exponent) * log_of_two;
    }
};

// Which singular values count: those above both `absolute` and `relative` times the largest.
template <class R>
struct Cutoff {
    R relative;
    R absolute = 0;

    ANYLANE_INLINE bool keeps(const R* values, Index i) const {
        return values[i] > absolute && values[i] > relative * values[0];
    }
};

template <class R>
struct RankKernel {
    static constexpr bool anylane_baseline_only = true;

    const R* values;
    Index each;
    Cutoff<R> cutoff;
    Index* ranks;

    ANYLANE_INLINE void operator()(Index k) const {
        Index rank = 0;
        while (rank < each && cutoff.keeps(values + k * each, rank)) ++rank;
        ranks[k] = rank;
    }
};

// Conjugates singular vectors, which are columns. With `values`, it also divides each by its own, or clears it.
template <class T>
struct InvertKernel {
    static constexpr bool anylane_baseline_only = true;

    Matrices<T> vectors;
    const RealPart<T>* values;
    Cutoff<RealPart<T>> cutoff;

    ANYLANE_INLINE void operator()(const Point<3>& p) const {
        T& element = vectors.at(p[0], p[2], p[1]);
        if constexpr (ComplexNumber<T>) element.imag(-element.imag());
        if (values == nullptr) return;
        const RealPart<T>* const own = values + p[0] * vectors.columns;
        element = cutoff.keeps(own, p[1]) ? element / own[p[1]] : T{};
    }
};

inline namespace ANYLANE_LINALG_UNIT {

// A copy for a routine that iterates, which might never end on a NaN or an infinity.
template <class T>
void copy_finite(Call call, const Matrices<T>& to, const Matrices<const T>& from, Part part = Part::all) {
    const Statuses statuses(call, to.count);
    algebra::copy_matrices(call, to, from,
                           {.part = part, .is_hermitian = part != Part::all, .non_finite = statuses.zeroed()});
    statuses.check(Failure::not_finite);
}

// c = a b, or c -= a b. `c` is dense and row-major, which to BLAS is the product of the transposes in the other order.
template <class T, class Out>
void multiply(Call call, const Matrices<const T>& a, const Matrices<const T>& b, const Matrices<Out>& c,
              bool subtracts = false) {
    if (c.size() == 0 || (a.columns == 0 && subtracts)) return;
    if (a.columns == 0) return algebra::copy_matrices<Out>(call, c, {});
    std::optional<Workspace<T>> copies[2];
    const auto factor = [&](Matrices<const T> x, std::optional<Workspace<T>>& copy) {
        const bool suits =
            (x.is_column_major() || x.transposed().is_column_major()) && x.stride >= 0 && is_aligned(x.data, sizeof(T));
        if (!suits) {
            const bool is_broadcast = x.stride == 0;
            copy.emplace(call, is_broadcast ? 1 : x.count, x.rows, x.columns);
            algebra::copy_matrices<T>(call, *copy, x);
            x = copy->read();
            if (is_broadcast) x.stride = 0;
        }
        const bool is_transposed = !x.is_column_major();
        return typename Product<T, Out>::Factor{x.data, is_transposed,
                                                narrow((is_transposed ? x.transposed() : x).leading()), x.stride};
    };
    algebra::enqueue_product<T, Out>(call, {narrow(c.count), narrow(c.columns), narrow(c.rows), narrow(a.columns),
                                            factor(b.transposed(), copies[0]), factor(a.transposed(), copies[1]),
                                            c.data, subtracts});
}

// The LU factorisations of square matrices.
template <class T>
struct Lu {
    Workspace<T> factors;
    Workspace<int> pivots;

    Lu(Call call, const Matrices<const T>& a, bool may_be_singular)
        : factors(call, a.count, a.rows, a.rows), pivots(call, a.count, a.rows, 1) {
        if (a.size() == 0) return;
        const Statuses statuses(call, a.count);
        const Matrices<T> lu = factors;
        algebra::copy_matrices(call, lu, a);
        algebra::with_library<T>(call, a.count,
                                 [lu, rows = pivots.data, status = statuses.data()](auto& library, Index k) {
                                     library.getrf(narrow(lu.rows), lu.matrix(k), rows + k * lu.rows, status + k);
                                 });
        if (!may_be_singular) statuses.check(Failure::singular);
    }

    // In place, in a workspace.
    void solve(Call call, Matrices<T> b) const {
        const Matrices<T> lu = factors;
        algebra::with_library<T>(call, b.count, [lu, b, rows = pivots.data](auto& library, Index k) {
            library.getrs(narrow(b.rows), narrow(b.columns), lu.matrix(k), rows + k * b.rows, b.matrix(k));
        });
    }
};

template <class T>
void solve_systems(Call call, const Matrices<const T>& a, const Matrices<const T>& b, const Matrices<T>& x) {
    const Lu<T> lu(call, a, false);
    if (x.size() == 0) return;
    const Workspace<T> sides(call, x.count, x.rows, x.columns);
    algebra::copy_matrices<T>(call, sides, b);
    lu.solve(call, sides);
    algebra::copy_matrices(call, x, sides.read());
}

// cuSOLVER has no `getri`.
template <class T>
void invert(Call call, const Matrices<const T>& a, const Matrices<T>& inverse) {
    if (a.size() == 0) return;
    const Lu<T> lu(call, a, false);
    if (is_cpu(call.queue)) {
        const Matrices<T> factors = lu.factors;
        algebra::with_lapack<T>(call, a.count, [factors, rows = lu.pivots.data](auto& library, Index k) {
            library.getri(narrow(factors.rows), factors.matrix(k), rows + k * factors.rows);
        });
        return algebra::copy_matrices(call, inverse, factors.read());
    }
    const Workspace<T> sides(call, a.count, a.rows, a.rows);
    algebra::set_to_identity<T>(call, sides);
    lu.solve(call, sides);
    algebra::copy_matrices(call, inverse, sides.read());
}

// Squares and multiplies from the highest bit of the power down, between `result` and a second matrix.
template <class T, class N>
void raise(Call call, Matrices<const T> a, N power, const Matrices<T>& result) {
    if (power == 0) return algebra::set_to_identity(call, result);
    auto times = static_cast<std::uint64_t>(power);
    std::optional<Workspace<T>> inverse;
    if constexpr (std::is_signed_v<N>) {
        if (power < 0) {
            times = 0 - times;
            algebra::invert<T>(call, a, inverse.emplace(call, a.count, a.rows, a.rows));
            a = inverse->read();
        }
    }
    const Workspace<T> room(call, times > 1 ? a.count : 0, a.rows, a.rows);
    Matrices<T> next = result;
    Matrices<T> after = room.transposed();
    Matrices<const T> reached = a;
    const auto multiply_by = [&](const Matrices<const T>& factor) {
        algebra::multiply(call, reached, factor, next);
        reached = next.read();
        next = std::exchange(after, next);
    };
    for (int bit = 62 - __builtin_clzll(times); bit >= 0; --bit) {
        multiply_by(reached);
        if ((times >> bit & 1) != 0) multiply_by(a);
    }
    if (reached.data != result.data) algebra::copy_matrices(call, result, reached);
}

template <class T>
void determinants(Call call, const Matrices<const T>& a, T* values, RealPart<T>* logs) {
    const Lu<T> lu(call, a, true);
    loop<void>(call, Shape<1>{a.count}, DeterminantKernel<T>{lu.factors.read(), lu.pivots.data, values, logs});
}

// It works in the row-major `factor`. To LAPACK that holds the conjugates of the matrices, in the other triangle, and
// their factors are the transposes of ours.
template <class T>
void factor_cholesky(Call call, const Matrices<const T>& a, Part part, const Matrices<T>& factor) {
    if (a.size() == 0) return;
    algebra::copy_finite(call, factor, a, part);
    const Statuses statuses(call, a.count);
    const Part other = part == Part::lower ? Part::upper : Part::lower;
    algebra::with_library<T>(call, a.count, [factor, other, status = statuses.data()](auto& library, Index k) {
        library.potrf(other, narrow(factor.rows), factor.matrix(k), status + k);
    });
    statuses.check(Failure::indefinite);
    // cuSOLVER does not promise to leave the zeros alone.
    if (!is_cpu(call.queue)) algebra::copy_matrices(call, factor, factor.read(), {.part = part});
}

template <class T>
void factor_qr(Call call, const Matrices<const T>& a, const Matrices<T>& q, const Matrices<T>& r) {
    if (a.size() == 0) return algebra::set_to_identity(call, q);
    const int m = narrow(a.rows);
    const int n = narrow(a.columns);
    const Workspace<T> room(call, a.count, m, larger(a.columns, q.columns));
    const Workspace<T> scales(call, a.count, smaller(m, n), 1);
    const Matrices<T> work = room;
    const Matrices<T> tau = scales;
    algebra::copy_matrices(call, work, a);
    algebra::with_library<T>(call, a.count, [m, n, work, tau](auto& library, Index k) {
        library.geqrf(m, n, work.matrix(k), tau.matrix(k));
    });
    algebra::copy_matrices(call, r, work.read(), {.part = Part::upper});
    algebra::with_library<T>(call, a.count, [m, work, tau, columns = narrow(q.columns)](auto& library, Index k) {
        library.orgqr(m, columns, narrow(tau.rows), work.matrix(k), tau.matrix(k));
    });
    algebra::copy_matrices(call, q, work.read());
}

// `vectors` may be empty, for the values alone.
template <class T>
void diagonalise(Call call, const Matrices<const T>& a, Part part, RealPart<T>* values, const Matrices<T>& vectors) {
    if (a.size() == 0) return;
    const Workspace<T> room(call, a.count, a.rows, a.rows);
    const Matrices<T> work = room;
    const bool has_vectors = vectors.size() > 0;
    algebra::copy_finite(call, work, a, part);
    const Statuses statuses(call, a.count);
    algebra::with_library<T>(call, a.count, [=, status = statuses.data()](auto& library, Index k) {
        library.syevd(has_vectors, part, narrow(work.rows), work.matrix(k), values + k * work.rows, status + k);
    });
    statuses.check(Failure::no_convergence);
    algebra::copy_matrices(call, vectors, work.read());
}

// Singular value decompositions, with the vectors in scratch memory. `job` is as for `Lapack::gesvd`.
template <class T>
class SingularVectors {
public:
    Matrices<T> u;
    Matrices<T> vh;

    SingularVectors(Call call, const Matrices<const T>& given, char job, RealPart<T>* values) {
        // cuSOLVER takes no wide matrix. The factors of a transpose are the transposed factors, in the other order.
        const bool transposes = given.rows < given.columns && !is_cpu(call.queue);
        const Matrices<const T> a = transposes ? given.transposed() : given;
        const Index least = smaller(a.rows, a.columns);
        const auto vectors = [&](Index all) { return job == 'A' ? all : job == 'S' ? least : 0; };
        const Matrices<T> left = left_.emplace(call, a.count, a.rows, vectors(a.rows));
        const Matrices<T> right = right_.emplace(call, a.count, vectors(a.columns), a.columns);
        u = transposes ? right.transposed() : left;
        vh = transposes ? left.transposed() : right;
        if (a.size() == 0) {
            algebra::set_to_identity(call, left);
            algebra::set_to_identity(call, right);
            return;
        }

        const Workspace<T> room(call, a.count, a.rows, a.columns);
        const Matrices<T> work = room;
        algebra::copy_finite(call, work, a);
        const Statuses statuses(call, a.count);
        algebra::with_library<T>(call, a.count, [=, status = statuses.data()](auto& library, Index k) {
            library.gesvd(job, narrow(work.rows), narrow(work.columns), work.matrix(k), values + k * least,
                          left.matrix(k), right.matrix(k), larger(narrow(right.rows), 1), status + k);
        });
        statuses.check(Failure::no_convergence);
    }

    // For the job 'S'. Afterwards the pseudo-inverse is the transpose of `vh` times that of `u`.
    void invert(Call call, const RealPart<T>* values, Cutoff<RealPart<T>> cutoff) const {
        loop<void>(call, Shape<3>{u.count, u.columns, u.rows}, InvertKernel<T>{u, values, cutoff});
        if constexpr (ComplexNumber<T>)
            loop<void>(call, Shape<3>{vh.count, vh.rows, vh.columns},
                       InvertKernel<T>{vh.transposed(), nullptr, cutoff});
    }

private:
    std::optional<Workspace<T>> left_;
    std::optional<Workspace<T>> right_;
};

template <class T>
void pseudo_invert(Call call, const Matrices<const T>& a, RealPart<T> rcond, const Matrices<T>& inverse) {
    const Workspace<RealPart<T>> values(call, a.count, smaller(a.rows, a.columns), 1);
    const SingularVectors<T> svd(call, a, 'S', values.data);
    svd.invert(call, values.data, {rcond});
    algebra::multiply(call, svd.vh.transposed().read(), svd.u.transposed().read(), inverse);
}

template <class T>
void find_ranks(Call call, const Matrices<const T>& a, Cutoff<RealPart<T>> cutoff, Index* ranks) {
    const Workspace<RealPart<T>> values(call, a.count, smaller(a.rows, a.columns), 1);
    const SingularVectors<T> svd(call, a, 'N', values.data);
    loop<void>(call, Shape<1>{a.count}, RankKernel<RealPart<T>>{values.data, values.rows, cutoff, ranks});
}

// For one matrix. cuSOLVER has no `gelsd`, so a GPU applies the factors of an SVD.
template <class T>
void fit_least_squares(Call call, const Matrices<const T>& a, const Matrices<const T>& b, RealPart<T> rcond,
                       const Matrices<T>& x, RealPart<T>* values, Index* rank) {
    if (!(rcond > 0 && rcond < 1)) rcond = std::numeric_limits<RealPart<T>>::epsilon() / 2;  // as `gelsd` does
    if (is_cpu(call.queue) && a.size() > 0) {
        const Workspace<T> matrix_room(call, 1, a.rows, a.columns);
        const Workspace<T> sides_room(call, 1, larger(a.rows, a.columns), larger<Index>(b.columns, 1));
        const Matrices<T> work = matrix_room;
        const Matrices<T> sides = sides_room;
        algebra::copy_finite(call, work, a);
        algebra::copy_matrices(call, sides, b);
        const Statuses statuses(call, 1);
        algebra::with_lapack<T>(call, 1, [=, status = statuses.data()](auto& library, Index) {
            library.gelsd(narrow(work.rows), narrow(work.columns), narrow(sides.columns), work.data, sides.data, values,
                          rcond, rank, status);
        });
        statuses.check(Failure::no_convergence);
        return algebra::copy_matrices(call, x, sides.read());
    }
    const SingularVectors<T> svd(call, a, 'S', values);
    const Workspace<T> room(call, 1, b.columns, svd.u.columns);
    const Matrices<T> coefficients = room.transposed();
    svd.invert(call, values, {rcond});
    algebra::multiply(call, svd.u.transposed().read(), b, coefficients);
    algebra::multiply(call, svd.vh.transposed().read(), coefficients.read(), x);
    loop<void>(call, Shape<1>{1}, RankKernel<RealPart<T>>{values, svd.u.columns, {rcond}, rank});
}

}  // namespace ANYLANE_LINALG_UNIT
}  // namespace anylane::detail::algebra
