// Reductions over several axes, the standard deviation and running products, against NumPy.
#include "oracle/numpy.hpp"

#include <complex>

namespace toolbox_reductions {

std::string tuple(const al::Point<2>& axes) { return axes.to_string(); }

TEST_CASE("a reduction takes several axes, in any order, and may keep them") {
    const al::Queue queue = test::queue();
    for (const std::string shape : {"(3, 4, 5)", "(2, 70, 45)", "(1, 6, 1)", "(130, 2, 3)", "(0, 2, 3)", "(2, 0, 3)"}) {
        const auto x = numpy::make<float, 3>(queue, "x", "rng.integers(-9, 9, " + shape + ")");
        for (const al::Point<2> axes : {al::Point<2>{0, 1}, {2, 0}, {-2, -1}}) {
            CAPTURE(shape, axes);
            const std::string arguments = "(x, " + tuple(axes);
            CHECK_NUMPY(al::sum(x, al::Axes{axes}), "np.sum" + arguments + ")");
            CHECK_NUMPY(al::mean(x, al::KeptAxes{axes}), "np.mean" + arguments + ", keepdims=True)", 1e-6);
            CHECK_NUMPY(al::standard_deviation(x, al::Axes{axes}), "np.std" + arguments + ")", 1e-5);
            if (x.size() > 0) CHECK_NUMPY(al::min(x, al::Axes{axes}), "np.min" + arguments + ")");
            const auto turned = al::transpose(x).slice(al::Slice{.step = -1});
            CHECK_NUMPY(al::sum(turned, al::Axes{axes}), "np.sum(x.T[::-1], " + tuple(axes) + ")");
        }
        CHECK_NUMPY(al::sum(x, {2, 0, 1}), "x.sum().reshape(1)");
    }
}

TEST_CASE("axes may be in braces, and must exist once") {
    const al::Queue queue = test::queue();
    const auto x = numpy::make<float, 3>(queue, "x", "rng.integers(-1, 9, (3, 4, 2))");
    CHECK_NUMPY(al::min(x, {0, 2}), "x.min((0, 2))");
    CHECK_NUMPY(al::argmax(x, {2, 0}), "x.transpose(1, 0, 2).reshape(4, 6).argmax(1)");
    CHECK_NUMPY(al::count_nonzero(x, {0, 2}), "np.count_nonzero(x, (0, 2))");
    CHECK_NUMPY(al::all(x, {0, 2}), "x.all((0, 2))");
    CHECK_NUMPY(al::variance(x, {0, 2}, al::Variance::sample), "x.var((0, 2), ddof=1)", 1e-5);
    test::check_error([&] { al::sum(x, {2, -1}); }, {"sum", "(2,-1)", "twice"});
    test::check_error([&] { al::sum(x, {0, 3}); }, {"sum", "no axis 3"});
    test::check_error([&] { al::min(al::zeros(queue, {2, 3, 0}), {0, 2}); }, {"min", "axis 2", "empty"});

    al::Array<float> sums(queue, 4);
    al::Array<float> spreads(queue, 4);
    al::Array<bool> flags(queue, 4);
    al::Graph graph{queue.device()};
    graph.add([&](al::Queue& node) {
        al::sum(node, x, sums, {0, 2});
        al::all(node, x, flags, {0, 2});
        al::standard_deviation(node, x, spreads, {0, 2}, al::Correction{1});
    });
    graph.run(queue);
    CHECK_NUMPY(sums, "x.sum((0, 2))");
    CHECK_NUMPY(flags, "x.all((0, 2))");
    CHECK_NUMPY(spreads, "x.std((0, 2), ddof=1)", 1e-5);
}

TEST_CASE("a correction is NumPy's ddof") {
    const al::Queue queue = test::queue();
    const auto x = numpy::make<float, 3>(queue, "x", "np.r_[rng.normal(size=22), np.nan, np.inf].reshape(4, 2, 3)");
    for (const double ddof : {0.0, 1.0, 1.5, 6.0, 7.0, -1.0}) {
        numpy::let("ddof", ddof);
        CHECK_NUMPY(al::standard_deviation(x, {1, 2}, al::Correction{ddof}), "x.std((1, 2), ddof=float(ddof))", 1e-5);
    }
    const auto y = numpy::make<float, 1>(queue, "y", "1000 + rng.normal(size=5000)");
    CHECK_NUMPY(al::standard_deviation(y), "np.float32(y.std(dtype=float))", 1e-5);
}

TEST_CASE("running products, and running totals that start with the initial value") {
    const al::Queue queue = test::queue();
    for (const std::string shape : {"(3, 5)", "(2, 40000)", "(3000, 19)", "(0, 3)"}) {
        CAPTURE(shape);
        // Odd factors wrap and never reach 0, so each one matters.
        const auto x = numpy::make<std::int64_t, 2>(queue, "x", "2 * rng.integers(-3, 3, " + shape + ") + 1");
        CHECK_NUMPY(al::cumulative_prod(x, 0), "np.cumulative_prod(x, axis=0)");
        CHECK_NUMPY(al::cumulative_prod(x, -1, al::include_initial),
                    "np.cumulative_prod(x, axis=1, include_initial=True)");
        CHECK_NUMPY(al::cumulative_prod(x), "np.cumprod(x)");
    }
    const auto x = numpy::make<std::int64_t, 2>(queue, "x", "rng.integers(-3, 3, (4, 3))");
    CHECK_NUMPY(al::cumulative_sum(x, 0, al::include_initial), "np.cumulative_sum(x, axis=0, include_initial=True)");
    const auto z = numpy::make<al::Complex<float>, 2>(queue, "z", "np.exp(1j * rng.normal(size=(2, 37)))");
    CHECK_NUMPY(al::cumulative_prod(z, 1), "np.cumprod(z, 1)", 1e-5);
}

}  // namespace toolbox_reductions
