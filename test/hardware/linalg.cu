// Probes of the linear algebra against cuSOLVER and cuBLAS. Results are checked by their defining equations.
#include "probe.hpp"

#include <anylane/interop/linalg.hpp>
#include <anylane/runtime/graph.hpp>

#include <complex>
#include <random>
#include <thread>

namespace {

using namespace probe;
namespace la = al::linalg;
using al::Index;
using Number = std::complex<double>;

template <class T>
using Matrix = al::Array<T, 2>;

struct HostMatrix {
    Index rows;
    Index columns;
    std::vector<Number> values = std::vector<Number>(rows * columns);

    Number& at(Index i, Index j) { return values[i * columns + j]; }
    Number at(Index i, Index j) const { return values[i * columns + j]; }

    HostMatrix adjoint() const {
        HostMatrix result{columns, rows};
        for (Index i = 0; i < rows; ++i)
            for (Index j = 0; j < columns; ++j) result.at(j, i) = std::conj(at(i, j));
        return result;
    }

    HostMatrix operator*(const HostMatrix& other) const {
        HostMatrix result{rows, other.columns};
        for (Index i = 0; i < rows; ++i)
            for (Index k = 0; k < columns; ++k)
                for (Index j = 0; j < other.columns; ++j) result.at(i, j) += at(i, k) * other.at(k, j);
        return result;
    }
};

HostMatrix diagonal(Index rows, Index columns, const std::vector<Number>& values) {
    HostMatrix result{rows, columns};
    for (Index i = 0; i < std::ssize(values); ++i) result.at(i, i) = values[i];
    return result;
}

HostMatrix identity(Index n) { return diagonal(n, n, std::vector<Number>(n, 1)); }

// Small integers, which every type holds, with a heavy diagonal.
HostMatrix seeded(Index rows, Index columns, bool is_complex) {
    std::mt19937 random(static_cast<unsigned>(rows * 1000 + columns));
    const auto part = [&] { return static_cast<double>(random() % 5) - 2; };
    HostMatrix result = diagonal(rows, columns, std::vector<Number>(std::min(rows, columns), 40));
    for (Number& value : result.values) {
        value += part();
        if (is_complex) value.imag(part());
    }
    return result;
}

template <class T>
Matrix<T> to_gpu(const al::Queue& queue, const HostMatrix& matrix) {
    std::vector<T> values;
    for (const Number value : matrix.values) {
        if constexpr (al::detail::ComplexNumber<T>) values.push_back(T(al::Complex<double>(value)));
        else values.push_back(T(static_cast<float>(value.real())));
    }
    return al::upload(queue, values, al::Shape<2>{matrix.rows, matrix.columns});
}

template <class T, int Rank>
std::vector<Number> numbers(const al::Array<T, Rank>& array) {
    const auto values = al::download(array);
    return {values.begin(), values.end()};
}

template <class T>
HostMatrix to_host(const Matrix<T>& matrix) {
    return {matrix.shape()[0], matrix.shape()[1], numbers(matrix)};
}

void expect_near(const HostMatrix& got, const HostMatrix& expected, double tolerance, const std::string& claim) {
    double error = got.rows == expected.rows && got.columns == expected.columns ? 0 : HUGE_VAL;
    double size = 0;
    for (std::size_t i = 0; i < expected.values.size() && error != HUGE_VAL; ++i) {
        error += std::norm(got.values[i] - expected.values[i]);
        size += std::norm(expected.values[i]);
    }
    expect(std::sqrt(error) <= tolerance * std::sqrt(size), claim + ", not off by " + std::to_string(std::sqrt(error)));
}

template <class T>
void check_all_routines(double tolerance) {
    const al::Queue queue{gpu()};
    for (const al::Shape<2> shape : {al::Shape<2>{1, 1}, {7, 3}, {3, 7}, {150, 130}}) {
        const Index m = shape[0];
        const Index n = shape[1];
        const auto near = [&](const HostMatrix& got, const HostMatrix& expected, const std::string& claim) {
            expect_near(got, expected, tolerance, claim + " for " + shape.to_string());
        };
        const HostMatrix a = seeded(m, n, al::detail::ComplexNumber<T>);
        const HostMatrix square = seeded(m, m, al::detail::ComplexNumber<T>);
        const HostMatrix h = square * square.adjoint();
        const Matrix<T> gpu_a = to_gpu<T>(queue, a);
        const Matrix<T> gpu_square = to_gpu<T>(queue, square);
        const Matrix<T> gpu_h = to_gpu<T>(queue, h);

        near(to_host(la::matmul(gpu_square, gpu_a)), square * a, "the product");
        near(square * to_host(la::solve(gpu_square, gpu_a)), a, "a solution");
        near(square * to_host(la::inv(gpu_square)), identity(m), "an inverse");
        const HostMatrix lower = to_host(la::cholesky(gpu_h));
        near(lower * lower.adjoint(), h, "a lower Cholesky factor");
        const HostMatrix upper = to_host(la::cholesky(gpu_h, la::Triangle::upper));
        near(upper.adjoint() * upper, h, "an upper Cholesky factor");
        const auto [values, vectors] = la::eigh(gpu_h);
        near(to_host(vectors) * diagonal(m, m, numbers(values)) * to_host(vectors).adjoint(), h, "eigenvectors");
        near(diagonal(m, m, numbers(la::eigvalsh(gpu_h))), diagonal(m, m, numbers(values)), "eigenvalues alone");
        for (const la::Factors factors : {la::Factors::reduced, la::Factors::complete}) {
            const auto [q, r] = la::qr(gpu_a, factors);
            near(to_host(q) * to_host(r), a, "q r");
            near(to_host(q).adjoint() * to_host(q), identity(q.shape()[1]), "an orthonormal q");
            const auto [u, s, vh] = la::svd(gpu_a, factors);
            near(to_host(u) * diagonal(u.shape()[1], vh.shape()[0], numbers(s)) * to_host(vh), a, "u s vh");
            near(diagonal(m, n, numbers(la::svdvals(gpu_a))), diagonal(m, n, numbers(s)), "singular values alone");
        }
        near(a * to_host(la::pinv(gpu_a)) * a, a, "a pseudo-inverse");
    }
}

PROBE(linalg_float) { check_all_routines<float>(2e-4); }
PROBE(linalg_double) { check_all_routines<double>(1e-12); }
PROBE(linalg_complex_float) { check_all_routines<al::Complex<float>>(2e-4); }
PROBE(linalg_complex_double) { check_all_routines<al::Complex<double>>(1e-12); }

template <class T>
void check_product_in_a_node() {
    const al::Queue queue{gpu()};
    const HostMatrix a = seeded(64, 4096, false);
    const Matrix<T> left = to_gpu<T>(queue, a);
    const Matrix<T> right = to_gpu<T>(queue, a.adjoint());
    Matrix<float> sums(queue, {64, 64});
    const al::Graph graph{gpu()};
    graph.add([&](al::Queue& node) { la::matmul(node, left, right, sums); });
    graph.run(queue);
    expect_near(to_host(sums), a * a.adjoint(), 0, "exact sums of 16-bit products");
}

PROBE(linalg_tensor_cores_in_a_node) {
    check_product_in_a_node<al::Half>();
    check_product_in_a_node<al::BFloat16>();
}

PROBE(linalg_errors) {
    const al::Queue queue{gpu()};
    const auto a = to_gpu<float>(queue, {2, 2, {1, 2, 2, 4}});
    expect_error([&] { al::download(la::inv(a)); }, "singular: pivot 1,");
    expect_error([&] { al::download(la::cholesky(a)); }, "definite: pivot 1,");
    expect_error([&] { al::download(la::svdvals(to_gpu<float>(queue, {1, 2, {1, HUGE_VAL}}))); }, "infinity");
    leave_stale_error();
    expect(la::det(to_gpu<float>(queue, {2, 2, {1, 2, 4, 4}})) == -4, "a determinant after the user's failed call");
}

// Handles pass between threads and streams while their earlier work is pending.
PROBE(linalg_many_threads) {
    const HostMatrix a = seeded(130, 130, false);
    std::vector<Matrix<float>> inverses(4);
    std::vector<std::thread> threads;
    threads.reserve(inverses.size());
    for (Matrix<float>& inverse : inverses)
        threads.emplace_back([&] {
            const Matrix<float> own = to_gpu<float>(al::Queue{gpu()}, a);
            for (int round = 0; round < 20; ++round) inverse = la::inv(own);
        });
    for (std::thread& thread : threads) thread.join();
    for (const Matrix<float>& inverse : inverses)
        expect_near(a * to_host(inverse), identity(130), 2e-4, "an inverse on each of four threads");
}

PROBE(linalg_refuses_a_cpu_without_gpu) {
    const auto a = to_gpu<float>(al::Queue{al::device("serial")}, identity(2));
    expect_error([&] { return la::inv(a); }, "inv on serial: this source was compiled with ANYLANE_NO_LAPACKE");
}

}  // namespace

int main(int argc, char** argv) { return probe::run(argc, argv); }
