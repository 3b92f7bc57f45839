// LAPACKE through its high-level interface, without its search for NaN.
#include "linalg.hpp"

#include "precision.hpp"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <type_traits>

namespace peers {
namespace {

#define LAPACKE(name) of_precision<T>(LAPACKE_s##name, LAPACKE_d##name)

template <class T>
struct Problem {
    using Values = std::vector<T>;

    Routine routine;
    bool column_major;
    int n;
    Values a, b, side;
    Values work = a, left = a, right = a, vector = side, values = side;
    std::vector<int> pivots = std::vector<int>(side.size());

    // Between the row-major layout and this problem's, either way.
    Values laid_out(const Values& matrix) const {
        Values result = matrix;
        for (int i = 0; i < n && column_major; ++i)
            for (int j = 0; j < n; ++j) result.data()[i * n + j] = matrix.data()[j * n + i];
        return result;
    }

    // Copies the elements of each line in memory from its diagonal on, or else those up to it, and clears the rest.
    void copy_triangle(const Values& from, Values& to, bool from_diagonal) const {
        for (int i = 0; i < n; ++i)
            for (int j = 0; j < n; ++j)
                to.data()[i * n + j] = (from_diagonal ? j >= i : j <= i) ? from.data()[i * n + j] : 0;
    }

    void run() {
        const int layout = column_major ? LAPACK_COL_MAJOR : LAPACK_ROW_MAJOR;
        const int side_pitch = column_major ? n : 1;
        T* const w = work.data();
        if (routine == Routine::cholesky) copy_triangle(b, work, column_major);
        else if (routine != Routine::matmul) work = routine == Routine::eigh ? b : a;
        vector = side;
        int rank = 0;
        switch (routine) {
        case Routine::solve: LAPACKE(gesv)(layout, n, 1, w, n, pivots.data(), vector.data(), side_pitch); break;
        case Routine::lstsq:
            LAPACKE(gelsd)(layout, n, n, 1, w, n, vector.data(), side_pitch, values.data(),
                           std::numeric_limits<T>::epsilon() * static_cast<T>(n), &rank);
            break;
        case Routine::inv:
            LAPACKE(getrf)(layout, n, n, w, n, pivots.data());
            LAPACKE(getri)(layout, n, w, n, pivots.data());
            break;
        case Routine::det:
            LAPACKE(getrf)(layout, n, n, w, n, pivots.data());
            values[0] = 1;
            for (int i = 0; i < n; ++i) values[0] *= pivots.data()[i] == i + 1 ? w[i * n + i] : -w[i * n + i];
            break;
        case Routine::cholesky: LAPACKE(potrf)(layout, 'L', n, w, n); break;
        case Routine::qr:
            LAPACKE(geqrf)(layout, n, n, w, n, values.data());
            copy_triangle(work, right, !column_major);
            LAPACKE(orgqr)(layout, n, n, n, w, n, values.data());
            break;
        case Routine::eigh: LAPACKE(syevd)(layout, 'V', 'L', n, w, n, values.data()); break;
        case Routine::svd:
            LAPACKE(gesdd)(layout, 'A', n, n, w, n, values.data(), left.data(), n, right.data(), n);
            break;
        case Routine::matmul:
            of_precision<T>(cblas_sgemm, cblas_dgemm)(column_major ? CblasColMajor : CblasRowMajor, CblasNoTrans,
                                                      CblasNoTrans, n, n, n, 1, a.data(), n, b.data(), n, 0, w, n);
        }
    }

    std::vector<Values> results() const {
        switch (routine) {
        case Routine::solve:
        case Routine::lstsq: return {vector};
        case Routine::det: return {{values[0]}};
        case Routine::qr: return {laid_out(work), laid_out(right)};
        case Routine::eigh: return {values, laid_out(work)};
        case Routine::svd: return {laid_out(left), values, laid_out(right)};
        default: return {laid_out(work)};
        }
    }
};

}  // namespace

template <class T>
Lapacke<T> call_lapacke(Routine routine, const LinalgInput<T>& input, bool column_major) {
    LAPACKE_set_nancheck(0);
    const auto problem =
        std::make_shared<Problem<T>>(Problem<T>{routine, column_major, input.order, input.a, input.b, input.side});
    problem->a = problem->laid_out(input.a);
    return {[=] { problem->run(); }, [=] { return problem->results(); }};
}

template Lapacke<float> call_lapacke(Routine, const LinalgInput<float>&, bool);
template Lapacke<double> call_lapacke(Routine, const LinalgInput<double>&, bool);

}  // namespace peers
