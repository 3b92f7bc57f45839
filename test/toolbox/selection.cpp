// Medians, quantiles, top_k and the unique family, against NumPy.
#include "oracle/numpy.hpp"

#include <anylane/sort.hpp>

namespace toolbox_selection {

// The first k of a stable sort with NaN last.
void define_top() {
    numpy::run("def places(keys, k, axis=-1): return np.argsort(keys, axis, stable=True).take(np.arange(k), axis)");
}

template <class T, int Rank>
void check_top(const al::Sorted<T, Rank>& top, const std::string& keys, al::Index k, int axis) {
    const std::string places = "places(" + keys + ", " + std::to_string(k) + ", " + std::to_string(axis) + ")";
    CHECK_NUMPY(top.indices, places);
    CHECK_NUMPY(top.values, "np.take_along_axis(x, " + places + ", " + std::to_string(axis) + ")");
}

TEST_CASE("a selection in one line has NumPy's bits, for any size and order") {
    const al::Queue queue = test::queue();
    define_top();
    for (const al::Index size : {1, 2, 15, 16, 17, 100, 1025, 7001}) {
        numpy::let("n", size);
        for (const char* values : {"rng.normal(size=n)", "rng.integers(-2, 3, n) * -1.0", "np.arange(n)", "np.ones(n)",
                                   "np.r_[rng.normal(size=n - 1), np.nan]"}) {
            if (size > 100 && !test::on_cpu() && values[0] == 'n') continue;  // there they all take one path, a sort
            CAPTURE(size, values);
            const auto x = numpy::make<float, 1>(queue, "x", values);
            CHECK_NUMPY(al::median(x), "np.median(x)");
            CHECK_NUMPY(al::quantile(x, 0.3), "np.quantile(x, 0.3)");
            CHECK_NUMPY(al::quantile(x, {0, 0.01, 0.77, 1}),
                        "np.array([np.quantile(x, q) for q in (0., .01, .77, 1.)])");
            check_top(al::top_k(x, size / 3), "-x", size / 3, 0);
            check_top(al::top_k(x, size, al::ascending), "x", size, 0);
        }
    }
}

TEST_CASE("a CPU's selection in a long line is right whether or not its sample is typical") {
    if (!test::on_cpu()) return;
    const al::Queue queue = test::queue();
    define_top();
    const al::Index size = al::detail::shortest_sampled_line + 1002;
    std::vector<al::Index> sampled(al::detail::line_samples);
    for (al::Index i = 0; al::Index & place : sampled)
        place = al::detail::sample_place(i++, size / al::detail::line_samples);
    numpy::let("n", size);
    numpy::let("sampled", al::upload(queue, sampled));
    for (const char* change :
         {"", "x[sampled] += 9", "x[sampled] -= 9", "x = x.round()", "x.sort()", "x[-1] = np.nan"}) {
        CAPTURE(change);
        numpy::run(std::string("x = rng.normal(size=n); ") + change);
        const auto x = numpy::make<float, 1>(queue, "x", "x");
        CHECK_NUMPY(al::median(x), "np.median(x)");
        CHECK_NUMPY(al::quantile(x, {0, 0.01, 0.77, 1}), "np.array([np.quantile(x, q) for q in (0., .01, .77, 1.)])");
        for (const al::Index k : {10, 9000}) check_top(al::top_k(x, k), "-x", k, 0);
    }
}

TEST_CASE("a selection takes any axes, short or long") {
    const al::Queue queue = test::queue();
    define_top();
    for (const std::string shape :
         {"(3, 5, 5)", "(300, 3, 3)", "(2, 9, 270)", "(17, 128, 1)", "(4, 33, 6)", "(2, 6500, 2)"}) {
        CAPTURE(shape);
        numpy::run("x = rng.normal(size=" + shape + ").round(2); x.flat[7] = np.nan");
        const auto x = numpy::make<float, 3>(queue, "x", "x");
        for (int axis = x.size() > 10000 ? 1 : 0; axis < (x.size() > 10000 ? 2 : 3); ++axis) {
            CAPTURE(axis);
            numpy::let("axis", axis);
            CHECK_NUMPY(al::median(x, axis), "np.median(x, int(axis))");
            const al::Index k = (x.shape()[axis] + 1) / 2;
            check_top(al::top_k(x, k, axis), "-x", k, axis);
        }
        CHECK_NUMPY(al::median(x, {1, 2}), "np.median(x, (1, 2))");
        CHECK_NUMPY(al::quantile(x, 0.9, al::KeptAxes{2, 1}), "np.quantile(x, 0.9, (1, 2), keepdims=True)");
    }
    const auto x = numpy::make<float, 3>(queue, "x", "rng.normal(size=(3, 40, 4))");
    CHECK_NUMPY(al::median(al::transpose(x), {0, 2}), "np.median(x.T, (0, 2))");
    CHECK_NUMPY(al::median(x * x, 0), "np.median(x * x, 0)");
    CHECK_NUMPY(al::quantile(x, {0.2, 0.6}, -1), "np.array([np.quantile(x, q, -1) for q in (0.2, 0.6)])");
    CHECK_NUMPY(al::quantile(x, {0.2}), "np.quantile(x, 0.2)[None]");
    CHECK_NUMPY(al::quantile(x, {0.2}, -1), "np.quantile(x, 0.2, -1)[None]");
    CHECK_NUMPY(al::quantile(x, {0.2}, {0, 2}), "np.quantile(x, 0.2, (0, 2))[None]");
}

TEST_CASE("a network sorts lines of every length") {
    const al::Queue queue = test::queue();
    for (int length = 1; length <= (test::on_cpu() ? 129 : 33); ++length) {
        CAPTURE(length);
        const auto x = numpy::make<float, 3>(queue, "x", "rng.normal(size=(1, " + std::to_string(length) + ", 19))");
        CHECK_NUMPY(al::quantile(x, {0.1, 0.5}, 1), "np.array([np.quantile(x, q, 1) for q in (0.1, 0.5)])");
    }
}

TEST_CASE("a selection orders the extremes of each kind of element") {
    const al::Queue queue = test::queue();
    define_top();
    const auto wide = numpy::make<std::uint64_t, 1>(queue, "x", "rng.choice(np.uint64([0, 5, 2**63, 2**64 - 1]), 99)");
    CHECK_NUMPY(al::median(wide), "np.median(x)");
    check_top(al::top_k(wide, 60), "~x", 60, 0);
    const auto bytes = numpy::make<std::int8_t, 1>(queue, "x", "rng.integers(-128, 128, 100)");
    CHECK_NUMPY(al::quantile(bytes, 0.25), "np.quantile(x, 0.25)");
    const auto reals = numpy::make<float, 1>(queue, "x", "[np.inf, -1e-45, 1e-45, -np.inf, 3e38]");
    CHECK_NUMPY(al::median(reals), "np.median(x)");
    CHECK_NUMPY(al::quantile(reals, {0, 0.25, 0.75, 1}), "np.sort(x)[[0, 1, 3, 4]]");
}

TEST_CASE("a selection of nothing, with bad arguments, and in a graph") {
    const al::Queue queue = test::queue();
    define_top();
    const auto none = numpy::make<float, 3>(queue, "x", "np.zeros((2, 0, 3))");
    CHECK_NUMPY(al::median(none), "np.median(x)");
    CHECK_NUMPY(al::median(none, 1), "np.median(x, 1)");
    CHECK_NUMPY(al::median(none, 0), "np.median(x, 0)");
    check_top(al::top_k(none, 2), "-x", 2, 2);

    const auto x = numpy::make<float, 3>(queue, "x", "rng.normal(size=(2, 40, 3))");
    test::check_error([&] { (void)al::quantile(x, 1.5); }, {"quantile", "1.5"});
    test::check_error([&] { (void)al::quantile(x, {0.5, -1}, 0); }, {"quantile", "-1"});
    test::check_error([&] { (void)al::top_k(x, 4); }, {"top_k", "k is 4", "0 to 3"});

    al::Array<float, 2> medians(queue, {2, 3});
    al::Sorted<float, 3> top{{queue, {2, 5, 3}}, {queue, {2, 5, 3}}};
    al::Graph graph{queue.device()};
    graph.add([&](al::Queue& node) {
        al::median(node, x, medians, 1);
        al::top_k(node, x, top.values, top.indices, 5, 1);
    });
    graph.run(queue);
    CHECK_NUMPY(medians, "np.median(x, 1)");
    check_top(top, "-x", 5, 1);
    test::check_error([&] { graph.add([&](al::Queue&) { (void)al::median(x); }); }, {"median"});
}

TEST_CASE("the unique family") {
    const al::Queue queue = test::queue();
    for (const std::string shape : {"(1, 1, 1)", "(2, 0, 3)", "(2, 3, 4)", "(3, 50, 20)"}) {
        CAPTURE(shape);
        const auto x =
            numpy::make<float, 3>(queue, "x", "rng.choice([np.nan, -0.0, 0, np.inf, *range(-9, 9)], " + shape + ")");
        numpy::run("u = np.unique(x, True, True, True, equal_nan=False)");
        CHECK_NUMPY(al::unique(x), "np.unique(x)");
        CHECK_NUMPY(al::unique_values(x), "u[0]");
        CHECK_NUMPY(al::unique_counts(x).counts, "u[3]");
        CHECK_NUMPY(al::unique_inverse(x).inverse_indices, "u[2]");
        const auto [values, indices, inverse, counts] = al::unique_all(x);
        CHECK_NUMPY(values, "u[0]");
        CHECK_NUMPY(indices, "u[1]");
        CHECK_NUMPY(inverse, "u[2]");
        CHECK_NUMPY(counts, "u[3]");
    }
}

}  // namespace toolbox_selection
