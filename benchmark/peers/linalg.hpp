// LAPACKE and CBLAS called directly, on arrays of their own.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace peers {

enum class Routine : std::uint8_t { solve, lstsq, inv, det, cholesky, qr, eigh, svd, matmul };

/// Square row-major matrices, and a vector.
template <class T>
struct LinalgInput {
    int order;
    std::vector<T> a;
    std::vector<T> b;  ///< Symmetric and positive definite.
    std::vector<T> side;
};

template <class T>
struct Lapacke {
    std::function<void()> run;
    std::function<std::vector<std::vector<T>>()> results;  ///< In NumPy's order, and row-major.
};

/// For float and double. As in NumPy, the input is kept and the factors come whole. With `column_major` the matrices
/// are in LAPACK's own layout before and after, so that nothing is transposed.
template <class T>
Lapacke<T> call_lapacke(Routine routine, const LinalgInput<T>& input, bool column_major);

}  // namespace peers
