// Linear algebra of order 512 beside LAPACKE and CBLAS on the same row-major matrices. LAPACKE on matrices that are
// column-major already is shown too.
#include "peers/linalg.hpp"
#include "support/contest.hpp"

#include <anylane/anylane.hpp>
#include <anylane/interop/linalg.hpp>

#include <cmath>
#include <memory>
#include <random>

namespace {

namespace al = anylane;
namespace la = al::linalg;
using peers::Routine;
using Values = std::vector<double>;

constexpr std::size_t order = 512;

// `a` is a unit lower triangle times an upper one, whose diagonal gives the determinant, with its rows reversed.
struct Problem {
    Values a, b, side;
    double determinant = 1;
};

// `right` is a matrix or a vector.
Values product(const Values& left, const Values& right) {
    const std::size_t columns = right.size() / order;
    Values result(right.size());
    for (std::size_t i = 0; i < order; ++i)
        for (std::size_t k = 0; k < order; ++k)
            for (std::size_t j = 0; j < columns; ++j)
                result[i * columns + j] += left[i * order + k] * right[k * columns + j];
    return result;
}

template <class Element>
Values matrix_of(const Element& element) {
    Values result(order * order);
    for (std::size_t i = 0; i < result.size(); ++i) result[i] = element(i / order, i % order);
    return result;
}

Values transposed(const Values& x) {
    return matrix_of([&](std::size_t i, std::size_t j) { return x[j * order + i]; });
}

Values times_diagonal(const Values& x, const Values& diagonal) {
    return matrix_of([&](std::size_t i, std::size_t j) { return x[i * order + j] * diagonal[j]; });
}

Problem make_problem() {
    std::mt19937 random(1);
    const auto draw = [&] { return std::uniform_real_distribution(-0.05, 0.05)(random); };
    const Values lower = matrix_of([&](std::size_t i, std::size_t j) { return i > j ? draw() : i == j ? 1.0 : 0.0; });
    const Values upper = matrix_of([&](std::size_t i, std::size_t j) { return i > j ? 0 : draw() + (i == j ? 1 : 0); });
    const Values both = product(lower, upper);
    Problem problem{matrix_of([&](std::size_t i, std::size_t j) { return both[(order - 1 - i) * order + j]; }),
                    product(both, transposed(both)),
                    {}};
    for (std::size_t i = 0; i < order; ++i) {
        problem.side.push_back(draw());
        problem.determinant *= upper[i * order + i];
    }
    return problem;
}

const Problem& problem() {
    static const Problem made = make_problem();
    return made;
}

// Whether the results satisfy the equation that defines them.
template <class T>
bool is_right(Routine routine, const std::vector<std::vector<T>>& results) {
    const auto near = [](const Values& values, const Values& expected) {
        double error = 0;
        double size = 0;
        for (std::size_t i = 0; i < expected.size(); ++i) {
            error += std::pow(values.at(i) - expected[i], 2);
            size += expected[i] * expected[i];
        }
        return std::sqrt(error / size) <= order * std::numeric_limits<T>::epsilon();
    };
    std::vector<Values> x;
    x.reserve(results.size());
    for (const std::vector<T>& result : results) x.emplace_back(result.begin(), result.end());
    const auto& [a, b, side, determinant] = problem();
    const Values identity = matrix_of([](std::size_t i, std::size_t j) { return i == j ? 1.0 : 0.0; });
    const auto is_orthogonal = [&](const Values& q) { return near(product(q, transposed(q)), identity); };
    switch (routine) {
    case Routine::solve:
    case Routine::lstsq: return near(product(a, x[0]), side);
    case Routine::inv: return near(product(a, x[0]), identity);
    case Routine::det: return near(x[0], {determinant});
    case Routine::cholesky: return near(product(x[0], transposed(x[0])), b);
    case Routine::qr: return near(product(x[0], x[1]), a) && is_orthogonal(x[0]);
    case Routine::eigh: return near(product(b, x[1]), times_diagonal(x[1], x[0])) && is_orthogonal(x[1]);
    case Routine::svd: return near(product(times_diagonal(x[0], x[1]), x[2]), a) && is_orthogonal(x[0]);
    default: return near(x[0], product(a, b));
    }
}

template <class T>
struct Ours {
    al::Array<T, 2> a, b;
    al::Array<T> side;
    al::Array<T, 2> left{}, right{};
    al::Array<T> vector{};
    T value = 0;

    void run(Routine routine) {
        // So that, like the peer, each run writes the same memory.
        left = al::Array<T, 2>();
        right = al::Array<T, 2>();
        if (routine == Routine::solve) vector = la::solve(a, side);
        if (routine == Routine::lstsq) vector = la::lstsq(a, side).solution;
        if (routine == Routine::inv) left = la::inv(a);
        if (routine == Routine::det) value = la::det(a);
        if (routine == Routine::cholesky) left = la::cholesky(b);
        if (routine == Routine::matmul) left = la::matmul(a, b);
        if (routine == Routine::qr) {
            auto [q, r] = la::qr(a);
            swap(left, q), swap(right, r);
        } else if (routine == Routine::eigh) {
            auto [values, vectors] = la::eigh(b);
            swap(vector, values), swap(right, vectors);
        } else if (routine == Routine::svd) {
            auto [u, s, vh] = la::svd(a);
            swap(left, u), swap(vector, s), swap(right, vh);
        }
    }

    std::vector<std::vector<T>> results() const {
        std::vector<std::vector<T>> all;
        if (left.size() > 0) all.push_back(al::download(left));
        if (vector.size() > 0) all.push_back(al::download(vector));
        if (right.size() > 0) all.push_back(al::download(right));
        if (all.empty()) all.push_back({value});
        return all;
    }
};

template <class T>
bench::Contest prepare(Routine routine) {
    const auto rounded = [](const Values& values) { return std::vector<T>(values.begin(), values.end()); };
    const peers::LinalgInput<T> input{order, rounded(problem().a), rounded(problem().b), rounded(problem().side)};
    const al::Queue queue{al::device("openmp")};
    const al::Shape<2> shape{order, order};
    const auto ours = std::make_shared<Ours<T>>(
        Ours<T>{al::upload(queue, input.a, shape), al::upload(queue, input.b, shape), al::upload(queue, input.side)});

    bench::Contest contest{
        {"anylane", [=] { ours->run(routine); }, [=] { return is_right(routine, ours->results()); }}, {}, 1, "calls"};
    for (const bool column_major : {false, true}) {
        const peers::Lapacke<T> peer = peers::call_lapacke(routine, input, column_major);
        contest.peers.push_back(
            {column_major ? "column_major" : "lapacke", peer.run, [=] { return is_right(routine, peer.results()); }});
    }
    return contest;
}

bool add_all() {
    const char* const names[] = {"solve", "lstsq", "inv", "det", "cholesky", "qr", "eigh", "svd", "matmul"};
    for (std::size_t i = 0; i < std::size(names); ++i) {
        const auto routine = static_cast<Routine>(i);
        const bench::Target target(0.95, {"lapacke"});
        bench::add(std::string("float/") + names[i], target, [=] { return prepare<float>(routine); });
        bench::add(std::string("double/") + names[i], target, [=] { return prepare<double>(routine); });
    }
    return true;
}

const bool registered = add_all();

}  // namespace
