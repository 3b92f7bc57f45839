// The sag of a loaded membrane with holes: Poisson's equation as a sparse matrix, solved by conjugate gradients.
// One iteration is a graph, whose scalars stay on the device. A plain loop over the grid checks the solution.
#include "support/arguments.hpp"
#include "support/picture.hpp"
#include "support/progress.hpp"

#include <anylane/anylane.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

namespace al = anylane;

// y = A x, where A is in compressed sparse rows.
struct Multiply {
    ANYLANE_FN void operator()(al::Index row, al::View<const int> starts, al::View<const int> columns,
                               al::View<const double> values, al::View<const double> x, al::View<double> y) const {
        double sum = 0;
        for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
        y[row] = sum;
    }
};

struct SparseMatrix {
    std::vector<int> starts{0};
    std::vector<int> columns;
    std::vector<double> values;
};

// Solves A x = b for a symmetric, positive definite A, until the residual is `tolerance` times b.
std::vector<double> solve(const al::Queue& q, const SparseMatrix& a, const std::vector<double>& b, double tolerance) {
    const al::Index n = std::ssize(b);
    const auto starts = al::upload(q, a.starts);
    const auto columns = al::upload(q, a.columns);
    const auto values = al::upload(q, a.values);
    auto x = al::zeros<double>(q, n);
    auto r = al::upload(q, b);  // the residual
    auto p = al::upload(q, b);  // the direction
    al::Array<double> ap{q, n};

    // Scalars are arrays of one element, which expressions broadcast. An exact solution makes them 0 / 0.
    al::Array<double> rr{q, 1};
    al::Array<double> old_rr{q, 1};
    al::Array<double> pap{q, 1};
    al::Array<double> alpha{q, 1};
    al::Array<double> beta{q, 1};
    const auto ratio = [](const auto& above, const auto& below) { return al::select(below > 0, above / below, 0); };
    al::transform_reduce_into(q, r, r, rr, 0.0);
    const double bb = al::download(rr)[0];

    al::Graph iteration{q.device(), "iteration"};
    const auto step = iteration.add("step", [&](al::Queue& node) {
        al::for_each(node, n, Multiply{}, starts, columns, values, p, ap);
        al::transform_reduce_into(node, p, ap, pap, 0.0);
        al::assign(node, alpha, ratio(rr, pap));
    });
    auto solution = iteration.add("solution", [&](al::Queue& node) { al::assign(node, x, x + alpha * p); });
    auto residual = iteration.add("residual", [&](al::Queue& node) {
        al::assign(node, r, r - alpha * ap);
        al::copy(node, rr, old_rr);
        al::transform_reduce_into(node, r, r, rr, 0.0);
        al::assign(node, beta, ratio(rr, old_rr));
    });
    auto direction = iteration.add("direction", [&](al::Queue& node) { al::assign(node, p, r + beta * p); });
    solution.succeed(step);
    residual.succeed(step);
    direction.succeed(solution, residual);  // the solution needs the old direction

    // The host waits for one number every ten iterations. Exact arithmetic would be done after n.
    example::Progress progress{"iteration"};
    al::Index done = 0;
    for (double left = 1; left > tolerance && done <= 2 * n; done += 10) {
        progress.show(done, "residual", left);
        for (int i = 0; i < 10; ++i) iteration.run(q);
        left = std::sqrt(al::download(rr)[0] / bb);
    }
    progress.finish();
    std::printf("%s: %zu unknowns, %lld iterations, %.3g s\n", q.device().name().c_str(), b.size(),
                static_cast<long long>(done), progress.seconds());
    return al::download(x);
}

// The cells of a square grid that are free to move, in order. The rim and three round holes are held at 0.
std::vector<int> free_cells(int side) {
    std::vector<int> cells;
    for (int row = 1; row < side - 1; ++row) {
        for (int column = 1; column < side - 1; ++column) {
            const auto from = [&](double y, double x) { return std::hypot(row - y * side, column - x * side) / side; };
            if (from(0.3, 0.28) > 0.12 && from(0.4, 0.75) > 0.05 && from(0.75, 0.5) > 0.08)
                cells.push_back(row * side + column);
        }
    }
    return cells;
}

SparseMatrix laplacian(const std::vector<int>& cells, int side) {
    SparseMatrix a;
    for (const int cell : cells) {
        for (const int neighbour : {cell - side, cell - 1, cell, cell + 1, cell + side}) {
            const auto found = std::lower_bound(cells.begin(), cells.end(), neighbour);
            if (found == cells.end() || *found != neighbour) continue;
            a.columns.push_back(static_cast<int>(found - cells.begin()));
            a.values.push_back(neighbour == cell ? 4 : -1);
        }
        a.starts.push_back(static_cast<int>(a.columns.size()));
    }
    return a;
}

int main(int argc, char** argv) try {
    const example::Arguments arguments{argc, argv, 2, "conjugate_gradients [side = 768] [picture = membrane.ppm]"};
    const auto side = static_cast<int>(arguments.number(0, "side", 768, 4, 8192));
    constexpr double tolerance = 1e-6;

    const std::vector<int> cells = free_cells(side);
    const std::vector<double> load(cells.size(), 1);
    const std::vector<double> x = solve(al::Queue{al::default_device()}, laplacian(cells, side), load, tolerance);

    std::vector<double> u(side * side);
    for (std::size_t i = 0; i < cells.size(); ++i) u[cells[i]] = x[i];
    double squares = 0;
    for (const int c : cells) squares += std::pow(4 * u[c] - u[c - 1] - u[c + 1] - u[c - side] - u[c + side] - 1, 2);
    const double residual = std::sqrt(squares / static_cast<double>(cells.size()));
    std::printf("The residual on the grid is %.2g of the load\n", residual);
    // The solver updates its residual and never recomputes it, so rounding parts the two a little.
    if (!(residual < 2 * tolerance)) throw std::runtime_error("the solution is wrong");
    example::write_picture(arguments.text(1, "membrane.ppm"), u, side, 0, *std::max_element(u.begin(), u.end()));
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
