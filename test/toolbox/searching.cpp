// nonzero, searchsorted, interp, item and histogram, against NumPy.
#include "oracle/numpy.hpp"

namespace toolbox_searching {

TEST_CASE("nonzero gives the positions of what is not zero") {
    const al::Queue queue = test::queue();
    for (const std::string shape : {"(3, 4, 5)", "(1, 1, 1)", "(2, 0, 3)", "(7, 300, 9)"}) {
        const auto x = numpy::make<float, 3>(queue, "x", "rng.choice([0, -0.0, 2, np.nan], " + shape + ")");
        const auto [i, j, k] = al::nonzero(x);
        CHECK_NUMPY(i, "x.nonzero()[0]");
        CHECK_NUMPY(j, "x.nonzero()[1]");
        CHECK_NUMPY(k, "x.nonzero()[2]");
        CHECK_NUMPY(al::flatnonzero(al::transpose(x)), "np.flatnonzero(x.T)");
        const auto& last = al::nonzero(x)[-1];
        CHECK_NUMPY(last, "x.nonzero()[-1]");
        test::check_error([&] { (void)al::nonzero(x)[3]; }, {"nonzero", "no axis 3"});
    }
}

TEST_CASE("searchsorted finds either side of equal elements, with NaN last") {
    const al::Queue queue = test::queue();
    numpy::run("special = [np.nan, np.inf, -np.inf, 0, -0.0, 0.1, 1, 2, 2.5]");
    const auto v = numpy::make<float, 3>(queue, "v", "rng.choice(special, (2, 3, 11))");
    for (const std::string size : {"0", "1", "2", "50"}) {
        const auto a = numpy::make<float, 1>(queue, "a", "np.sort(rng.choice(special, " + size + "))");
        CHECK_NUMPY(al::searchsorted(a, v), "np.searchsorted(a, v)");
        CHECK_NUMPY(al::searchsorted(a, al::transpose(v), al::Side::right), "np.searchsorted(a, v.T, 'right')");
        CHECK_NUMPY(al::searchsorted(a, 0.1f, al::Side::right), "np.searchsorted(a, np.float32(0.1), 'right')");
        for (const double value : {0.1, 2.0, 2 + 1e-12, 2 - 1e-12, 1e-300, -1e-300, 1e300, -1e300, double{NAN}}) {
            numpy::let("value", value);
            CHECK_NUMPY(al::searchsorted(a, value), "np.searchsorted(np.float64(a), value)");
            CHECK_NUMPY(al::searchsorted(a, value, al::Side::right), "np.searchsorted(np.float64(a), value, 'right')");
        }
    }
    // As floats, these would all be equal.
    const auto wide = numpy::make<std::int64_t, 1>(queue, "wide", "2**24 + np.arange(2)");
    CHECK_NUMPY(al::searchsorted(wide, 0x1p24f, al::Side::right), "np.searchsorted(wide, np.float32(2**24), 'right')");
}

TEST_CASE("interp follows NumPy, at its points and beyond its ends") {
    const al::Queue queue = test::queue();
    for (const std::string size : {"1", "2", "40"}) {
        const auto xp = numpy::make<double, 1>(queue, "xp", "np.sort(rng.normal(size=" + size + ").round(1))");
        const auto fp =
            numpy::make<double, 1>(queue, "fp", "np.where(abs(xp) < 0.3, np.inf, rng.normal(size=" + size + "))");
        const auto x = numpy::make<double, 1>(queue, "x", "np.r_[xp, 2 * rng.normal(size=200), np.inf, -np.inf]");
        // NumPy's build may fuse the last two operations.
        CHECK_NUMPY(al::interp(x, xp, fp), "np.interp(x, xp, fp)", 1e-15);
        CHECK_NUMPY(al::interp(x, xp, fp, -7, 8), "np.interp(x, xp, fp, -7, 8)", 1e-15);
        CHECK_NUMPY(al::interp(1, xp, fp), "np.interp(1, xp, fp)", 1e-15);
    }
    const auto xp = numpy::make<float, 1>(queue, "xp", "[0, 1, 4]");
    const auto x = numpy::make<float, 3>(queue, "x", "[[[np.nan, 0.5], [3, 9]]]");
    CHECK_NUMPY(al::interp(x, xp, al::flip(xp)), "np.float32(np.interp(x, xp, xp[::-1]))", 1e-6);
    test::check_error([&] { (void)al::interp(x, xp, al::zeros(queue, 2)); }, {"interp", "3 points and 2 values"});
}

TEST_CASE("item reads one element") {
    const al::Queue queue = test::queue();
    const auto x = numpy::make<float, 3>(queue, "x", "rng.normal(size=(2, 3, 4))");
    CHECK_NUMPY(al::item(x, 1, -1, 2), "x[1, -1, 2]");
    CHECK_NUMPY(al::item(x, {0, 1, 3}), "x[0, 1, 3]");
    CHECK_NUMPY(al::item(al::transpose(x), -7), "x.T.flat[-7]");
    CHECK_NUMPY(al::item(x > 0, 5), "x.flat[5] > 0");
    CHECK_NUMPY(al::item(x.slice(1, 2, 3)), "x[1, 2, 3]");
    test::check_error([&] { (void)al::item(x); }, {"item", "(2,3,4)", "one element"});
    test::check_error([&] { (void)al::item(x, 24); }, {"item", "24", "(2,3,4)"});
    test::check_error([&] { (void)al::item(x, 0, 3, 0); }, {"item", "axis 1"});
    al::Graph graph{queue.device()};
    test::check_error([&] { graph.add([&](al::Queue&) { (void)al::item(x, 0); }); }, {"item"});
}

template <class T>
void check_histogram(const al::Histogram<T>& found, const std::string& arguments) {
    CHECK_NUMPY(found.counts, "np.histogram(" + arguments + ")[0]");
    CHECK_NUMPY(found.edges, "np.histogram(" + arguments + ")[1]");
}

TEST_CASE("a histogram has NumPy's edges, and its counts on and beside them") {
    const al::Queue queue = test::queue();
    numpy::run("def beside(e): return np.r_[e, np.nextafter(e, np.float32(99)), np.nextafter(e, np.float32(-99))]");
    for (const al::Index bins : {1, 7, 100, 10000}) {
        CAPTURE(bins);
        numpy::let("bins", bins);
        const auto x = numpy::make<float, 1>(queue, "x", "beside(np.float32(np.linspace(-0.3, 1.7, bins + 1)))");
        check_histogram(al::histogram(x, bins), "x, bins");
        check_histogram(al::histogram(x, bins, -0.3, 1.7), "x, bins, (-0.3, 1.7)");
        const auto bytes = numpy::make<std::uint8_t, 1>(queue, "bytes", "rng.integers(3, 250, 5000)");
        check_histogram(al::histogram(bytes, bins), "bytes, bins");
    }
    for (const char* values : {"[]", "[2.1]", "[2.1, 2.1]"})
        check_histogram(al::histogram(numpy::make<float, 1>(queue, "x", values)), "x");

    const auto x = numpy::make<float, 1>(queue, "x", "np.r_[np.nan, np.inf, rng.integers(-4, 12, 99), np.nan]");
    check_histogram(al::histogram(x, 4, 0, 8), "x, 4, (0, 8)");
    for (const char* edges : {"[0, 1, 1, 5, 9, 9]", "[-np.inf, 3, np.inf]"})
        check_histogram(al::histogram(x, numpy::make<float, 1>(queue, "edges", edges)), "x, edges");
}

TEST_CASE("a histogram refuses bins that it cannot make") {
    const al::Queue queue = test::queue();
    const auto x = numpy::make<float, 1>(queue, "x", "[1, 3, 2]");
    test::check_error([&] { (void)al::histogram(x, 0); }, {"histogram", "0 bins"});
    test::check_error([&] { (void)al::histogram(x, 2, 1, 0); }, {"histogram", "ascends"});
    test::check_error([&] { (void)al::histogram(x, 100, 1e8, 1e8 + 16); }, {"histogram", "told apart"});
    test::check_error([&] { (void)al::histogram(x, x); }, {"histogram", "2 follows 3"});
    for (const char* values : {"np.r_[np.zeros(70), np.nan, np.ones(70)]", "[np.nan, 1]", "[0, np.inf]"})
        test::check_error([&] { (void)al::histogram(numpy::make<float, 1>(queue, "x", values)); },
                          {"histogram", "finite"});
}

}  // namespace toolbox_searching
