// Convolution and correlation, against NumPy at rank 1 and scipy.signal above.
#include "common.hpp"
#include "support/guarded.hpp"

#include <random>

namespace convolve_test {

using al::ConvolveMode;
using al::Index;
using signals::digits;

const std::pair<ConvolveMode, std::string> modes[] = {
    {ConvolveMode::full, "full"}, {ConvolveMode::same, "same"}, {ConvolveMode::valid, "valid"}};

// Both calls in every mode. SciPy's sums by FFT are rounded to the whole numbers that they must be.
template <class T, int Rank>
void check_shapes(const al::Shape<Rank>& first, const al::Shape<Rank>& second) {
    INFO(first.to_string() << " and " << second.to_string());
    const al::Queue q = test::queue();
    const auto a = digits<T>(q, "a", first);
    const auto b = digits<T>(q, "b", second);
    const auto expected = [](const std::string& call, const std::string& mode) {
        if (Rank == 1) return "np." + call + "(a, b, '" + mode + "')";
        return "np.rint(scipy.signal." + call + "(a * np.float64(1), b * np.float64(1), '" + mode +
               "')).astype(a.dtype)";
    };
    for (const auto& [mode, name] : modes) {
        INFO(name);
        if (mode == ConvolveMode::valid && numpy::holds("{1, -1} <= set(np.sign(np.subtract(a.shape, b.shape)))")) {
            test::check_error([&] { (void)al::convolve(a, b, ConvolveMode::valid); }, {"convolve", "on every axis"});
            continue;
        }
        CHECK_NUMPY(al::convolve(a, b, mode), expected("convolve", name));
        CHECK_NUMPY(al::correlate(a, b, mode), expected("correlate", name));
    }
}

TEST_CASE("signals of any two lengths are convolved and correlated") {
    for (const Index first : {1, 2, 5, 6})
        for (const Index second : {1, 2, 3, 4, 7}) check_shapes<float, 1>(first, second);
    for (const Index taps : {1, 8, 16, 17, 32, 47, 63, 64, 79, 80, 81, 161}) check_shapes<float, 1>(300 + taps, taps);
    check_shapes<float, 1>(2110, 63);
    check_shapes<float, 1>(4, 1100);
    check_shapes<al::Complex<float>, 1>(150, 37);
    check_shapes<al::Complex<float>, 1>(6, 70);
    check_shapes<std::int64_t, 1>(90, 21);
}

TEST_CASE("images and volumes are convolved and correlated") {
    for (const Index side : {1, 2, 3, 4, 5, 6, 11}) check_shapes<float, 2>({13, 52}, {side, side});
    check_shapes<float, 2>({9, 290}, {5, 5});
    check_shapes<float, 2>({5, 150}, {2, 70});
    check_shapes<float, 2>({5, 300}, {1, 19});
    check_shapes<float, 2>({12, 70}, {7, 1});
    check_shapes<float, 2>({2, 80}, {2, 18});
    check_shapes<float, 2>({3, 4}, {8, 21});
    check_shapes<float, 2>({9, 1}, {4, 6});
    check_shapes<float, 3>({4, 6, 35}, {2, 3, 4});
    check_shapes<float, 3>({7, 30, 3}, {3, 25, 1});  // colour images
    check_shapes<float, 3>({2, 30, 3}, {2, 4, 1});
    check_shapes<float, 3>({7, 9, 3}, {4, 1, 1});
    check_shapes<float, 3>({2, 3, 1}, {5, 9, 3});

    std::mt19937 random(1);
    const auto draw = [&](Index most) { return 1 + static_cast<Index>(random() % most); };
    for (int round = 0; round < 12; ++round) {
        const al::Shape<3> first{draw(3), draw(9), draw(round % 2 == 0 ? 40 : 3)};
        check_shapes<float, 3>(first, {draw(3), draw(7), draw(round % 3 == 0 ? 20 : 2)});
    }
    check_shapes<al::Complex<float>, 2>({9, 27}, {5, 4});
    check_shapes<al::Complex<float>, 2>({2, 3}, {5, 9});
}

TEST_CASE("the default modes are those of NumPy and SciPy") {
    const al::Queue q = test::queue();
    const auto a = numpy::make<float, 1>(q, "a", "rng.normal(size=200)");
    const auto b = numpy::make<float, 1>(q, "b", "rng.normal(size=31)");
    CHECK_NUMPY(al::convolve(a, b), "np.convolve(a, b)", 1e-6);
    CHECK_NUMPY(al::correlate(a, b), "np.correlate(a, b)", 1e-6);
    const auto c = numpy::make<float, 2>(q, "c", "rng.normal(size=(6, 9))");
    CHECK_NUMPY(al::correlate(c, c), "scipy.signal.correlate(c, c, method='direct')", 1e-6);
}

TEST_CASE("few outputs of many taps are summed in parts") {
    const al::Queue q = test::queue();
    const auto a = digits<float, 1>(q, "a", 5010);
    const auto b = digits<float, 1>(q, "b", 5003);
    CHECK_NUMPY(al::correlate(a, b), "np.correlate(a, b)");
    CHECK_NUMPY(al::correlate(b, a), "np.correlate(b, a)");
    CHECK_NUMPY(al::convolve(a, b, ConvolveMode::valid), "np.convolve(a, b, 'valid')");
    const auto c = digits<float, 2>(q, "c", {2105, 3});
    const auto d = digits<float, 2>(q, "d", {2100, 1});
    CHECK_NUMPY(al::convolve(c, d, ConvolveMode::valid), "scipy.signal.convolve(c, d, 'valid', 'direct')");
    const auto e = digits<float, 3>(q, "e", {3, 71, 16});
    const auto f = digits<float, 3>(q, "f", {3, 70, 15});
    CHECK_NUMPY(al::correlate(e, f, ConvolveMode::valid), "scipy.signal.correlate(e, f, 'valid', 'direct')");
    if (test::on_simulator()) return;

    check_shapes<float, 1>(2100, 2060);  // where a part meets none of the signal
    const auto level = numpy::make<float, 1>(q, "level", "np.full(300_000, 0.1)");
    CHECK_NUMPY(al::correlate(level, level), "np.float32([level.astype(float) @ level])", 3e-5);
}

TEST_CASE("infinities and NaN reach only the outputs that they are part of") {
    const al::Queue q = test::queue();
    const auto clean = numpy::make<float, 1>(q, "clean", "rng.integers(1, 9, 150)");
    const auto holed = numpy::make<float, 1>(q, "holed", "np.r_[np.nan, clean[:70], np.inf, clean[:40], -np.inf]");
    const auto taps = numpy::make<float, 1>(q, "taps", "[1, np.inf, 2, 3]");
    CHECK_NUMPY(al::convolve(clean, taps), "np.convolve(clean, taps)");
    CHECK_NUMPY(al::convolve(clean, holed), "np.convolve(clean, holed)");
    const auto few = numpy::make<float, 1>(q, "few", "clean[:19]");
    CHECK_NUMPY(al::convolve(holed, few), "np.convolve(holed, few)");
}

TEST_CASE("a convolution takes any operands, and sums integers in 64 bits") {
    const al::Queue q = test::queue();
    const auto bytes = numpy::make<std::uint8_t, 1>(q, "u", "rng.integers(200, 256, 40)");
    const auto large = numpy::make<std::int64_t, 1>(q, "large", "[2**62, 3, -2**61]");
    const auto x = digits<float, 1>(q, "x", 30);
    CHECK_NUMPY(al::convolve(bytes, large), "np.convolve(u, large)");
    CHECK_NUMPY(al::convolve(x > 0, x > 0), "np.convolve(1 * (x > 0), 1 * (x > 0))");
    CHECK_NUMPY(al::convolve(bytes, al::flip(x)), "np.convolve(u, x[::-1])");
}

TEST_CASE("a separable convolution is that with the outer product") {
    const al::Queue q = test::queue();
    const auto x = digits<float, 3>(q, "x", {9, 14, 3});
    const auto a = digits<float, 1>(q, "a", 4);
    const auto b = digits<float, 1>(q, "b", 5);
    const auto c = digits<float, 1>(q, "c", 2);
    for (const auto& [mode, name] : modes) {
        const std::string rest = ", '" + name + "', 'direct')";
        CHECK_NUMPY(al::convolve_separable(x, a, b, mode), "scipy.signal.convolve(x, np.outer(a, b)[..., None]" + rest);
        CHECK_NUMPY(al::convolve_separable(x, a, b, c, mode),
                    "scipy.signal.convolve(x, np.einsum('i,j,k', a, b, c)" + rest);
    }
    const auto small = digits<float, 2>(q, "small", {2, 3});
    for (const auto& [mode, name] : modes)
        CHECK_NUMPY(al::convolve_separable(small, a, b, mode),
                    "scipy.signal.convolve(small, np.outer(a, b), '" + name + "', 'direct')");
}

TEST_CASE("a convolution writes to slices, over its operands, on another queue and in a graph") {
    const al::Queue q = test::queue();
    auto x = digits<float, 2>(q, "x", {9, 40});
    const auto k = digits<float, 2>(q, "k", {3, 2});
    numpy::run("y = scipy.signal.convolve(x, k, 'same', 'direct')");
    auto frame = al::zeros(q, {11, 43});
    al::convolve(test::queue(), x, k, frame.slice(al::Slice{1, -1}, al::Slice{2, -1}), ConvolveMode::same);
    CHECK_NUMPY(frame, "np.pad(y, ((1, 1), (2, 1)))");
    al::convolve(q, x, k, x, ConvolveMode::same);
    CHECK_NUMPY(x, "y");

    const auto taps = al::upload(q, {1.F, 2.F});
    al::Array<float, 2> smooth(q, {10, 41});
    const al::Graph graph{q.device()};
    graph.add([&](const al::Queue& node) {
        al::convolve(node, x, k, x, ConvolveMode::same);
        al::convolve_separable(node, x, taps, taps, smooth);
    });
    for (int run = 0; run < 2; ++run) {
        graph.run(q);
        numpy::run("y = scipy.signal.convolve(y, k, 'same', 'direct')");
        CHECK_NUMPY(smooth, "scipy.signal.convolve(y, np.float32([[1, 2], [2, 4]]), method='direct')");
    }
}

TEST_CASE("a convolution touches nothing beyond its operands") {
    if (!test::on_cpu()) return;
    const al::Queue q = test::queue();
    const test::GuardedPage in;
    const test::GuardedPage out;
    for (const al::Shape<2> taps : {al::Shape<2>{1, 19}, {5, 5}, {4, 1}}) {
        const auto k = digits<float, 2>(q, "k", taps);
        for (const al::Shape<2> shape : {al::Shape<2>{1, 1000}, {8, 128}, {9, 67}}) {
            const Index size = shape.product();
            for (const bool at_end : {false, true}) {
                const al::View x(at_end ? in.last<float>(size) : in.first<float>(), shape);
                const al::View y(at_end ? out.last<float>(size) : out.first<float>(), shape);
                al::copy(q, digits<float>(q, "x", shape), x);
                al::correlate(q, x, k, y, ConvolveMode::same);
                al::Array<float, 2> result(q, shape);
                al::copy(q, y, result);
                CHECK_NUMPY(result, "scipy.signal.correlate(x, k, 'same', 'direct')");
            }
        }
    }
}

TEST_CASE("a convolution refuses empty operands, a wrong output and a stale expression") {
    const al::Queue q = test::queue();
    auto x = al::zeros(q, {3, 4});
    const al::Array<float, 2> none(q, {3, 0});
    test::check_error([&] { (void)al::convolve(x, none); }, {"convolve", "(3,0)", "empty"});
    test::check_error([&] { (void)al::correlate(none, x); }, {"correlate", "empty"});
    const auto& kernel = x;
    test::check_error([&] { al::convolve(q, x, kernel, x); }, {"convolve", "(5,7)", "(3,4)"});

    auto line = al::zeros(q, 4);
    const auto stale = line > 0;
    al::fill(q, line, 1.F);
    test::check_error([&] { (void)al::convolve(stale, stale); }, {"convolve", "was written"});
}

}  // namespace convolve_test
