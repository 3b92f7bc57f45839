// Sliding windows and padding, against NumPy.
#include "common.hpp"

namespace windows_test {

using al::Addressing;
using al::Index;
using signals::digits;

const std::pair<Addressing, std::string> modes[] = {{Addressing::border, "constant"},
                                                    {Addressing::clamp_to_edge, "edge"},
                                                    {Addressing::repeat, "wrap"},
                                                    {Addressing::mirrored_repeat, "symmetric"}};

void define_slide() { numpy::run("slide = np.lib.stride_tricks.sliding_window_view"); }

TEST_CASE("windows slide along one axis or several") {
    define_slide();
    const al::Queue q = test::queue();
    const auto x = digits<float, 1>(q, "x", 70);
    for (const Index length : {0, 1, 3, 40, 70})
        for (const Index hop : {Index{1}, Index{2}, Index{41}, std::numeric_limits<Index>::max()})
            CHECK_NUMPY(al::windows(x, length, hop),
                        "slide(x, " + std::to_string(length) + ")[::" + std::to_string(hop) + "]");
    CHECK_NUMPY(al::sum(al::windows(x, 5), 1), "slide(x, 5).sum(1)");
    CHECK_NUMPY(al::windows(al::flip(x), 4), "slide(x[::-1], 4)");

    const auto y = digits<float, 2>(q, "y", {7, 19});
    CHECK_NUMPY(al::windows(y, 3), "slide(y, 3, -1)");
    CHECK_NUMPY(al::windows(y, 3, al::Axis{0}), "slide(y, 3, 0)");
    CHECK_NUMPY(al::windows(y, 2, 3, -2), "slide(y, 2, 0)[::3]");
    CHECK_NUMPY(al::windows(y, {3, 4}), "slide(y, (3, 4))");
    CHECK_NUMPY(al::windows(y, al::Shape<2>{2, 2}, 2), "slide(y, (2, 2))[::2, ::2]");
    CHECK_NUMPY(al::windows(y, {3, 4}, {5, 2}, {-1, 0}), "slide(y, (3, 4), (-1, 0))[::2, ::5]");
    CHECK_NUMPY(al::windows(y, {3, 4}, 1, {1, 1}), "slide(y, (3, 4), (1, 1))");
    CHECK_NUMPY(al::windows(digits<float, 2>(q, "none", {0, 4}), 2), "slide(none, 2, 1)");
}

TEST_CASE("windows are a read-only reference, and refuse what does not fit") {
    define_slide();
    const al::Queue q = test::queue();
    auto x = al::zeros(q, 9);
    const auto frames = al::windows(x, 3, 2);
    static_assert(std::is_same_v<decltype(frames), const al::Subarray<const float, 2>>);
    al::copy(test::queue(), digits<float, 1>(q, "x", 9), x);
    CHECK_NUMPY(frames, "slide(x, 3)[::2]");
    al::reshape(x, {3, 3}) = al::windows(x, 3).slice(al::Slice{0, 3});
    CHECK_NUMPY(x, "slide(x, 3)[:3].ravel()");

    test::check_error([&] { al::windows(x, 10); }, {"windows", "10", "(9)"});
    test::check_error([&] { al::windows(x, -1); }, {"windows", "-1"});
    test::check_error([&] { al::windows(x, 2, 0); }, {"windows", "hop 0"});
    test::check_error([&] { al::windows(x, 2, 1, 1); }, {"windows", "no axis 1"});
    test::check_error([&] { al::windows(al::iota(Index{1} << 40), Index{1} << 39); }, {"windows", "64 bits"});
}

TEST_CASE("padding of any width has NumPy's values in each mode") {
    define_slide();
    const al::Queue q = test::queue();
    for (const auto& [addressing, name] : modes) {
        INFO(name);
        const std::string mode = ", '" + name + "')";
        for (const Index length : {1, 3, 50}) {
            const auto x = digits<float, 1>(q, "x", length);
            CHECK_NUMPY(al::pad(x, 0, addressing), "x");
            CHECK_NUMPY(al::pad(x, {2, 1}, addressing), "np.pad(x, (2, 1)" + mode);
            CHECK_NUMPY(al::pad(x, {{330, 170}}, addressing), "np.pad(x, (330, 170)" + mode);
            CHECK_NUMPY(al::pad(x, 40, addressing).slice(al::Slice{.step = -3}), "np.pad(x, 40" + mode + "[::-3]");
            CHECK_NUMPY(al::windows(al::pad(x, 4, addressing), 5, 2), "slide(np.pad(x, 4" + mode + ", 5)[::2]");
        }
        const auto y = digits<float, 2>(q, "y", {4, 21});
        CHECK_NUMPY(al::pad(y, {1, 2}, addressing), "np.pad(y, (1, 2)" + mode);
        CHECK_NUMPY(al::pad(y, al::Shape<2>{3, 0}, addressing), "np.pad(y, ((3, 3), (0, 0))" + mode);
        CHECK_NUMPY(al::transpose(al::pad(y, {{9, 0}, {1, 50}}, addressing)),
                    "np.pad(y, ((9, 0), (1, 50))" + mode + ".T");
        numpy::run("rows = np.pad(y - 7, ((2, 2), (0, 0))" + mode);
        CHECK_NUMPY(al::pad(y, 2, {addressing, Addressing::border}, 7), "np.pad(rows, ((0, 0), (2, 2))) + 7");
    }
}

TEST_CASE("padding takes expressions and empty arrays, and is a value") {
    const al::Queue q = test::queue();
    auto x = digits<float, 1>(q, "x", 20);
    const al::Array<float> none(q, 0);
    CHECK_NUMPY(al::pad(x > x, 2, Addressing::border, true), "np.pad(x > x, 2, constant_values=True)");
    CHECK_NUMPY(al::pad(none > none, 2, Addressing::border, true), "np.full(4, True)");
    CHECK_NUMPY(al::pad(none, {1, 2}, Addressing::border, NAN), "np.full(3, np.nan, np.float32)");
    CHECK_NUMPY(al::pad(none, 0, Addressing::repeat), "x[:0]");
    CHECK_NUMPY(al::pad(al::pad(x, 1), 30, Addressing::repeat), "np.pad(np.pad(x, 1), 30, 'wrap')");

    const auto padded = al::pad(x, 3, Addressing::repeat);
    x = padded.slice(al::Slice{0, 20});
    CHECK_NUMPY(x, "np.roll(x, 3)");
    test::check_error([&] { al::download(padded); }, {"was written"});

    test::check_error([&] { al::pad(x, {{1, 1}, {1, 1}}); }, {"pad", "2 pairs"});
    test::check_error([&] { al::pad(x, {1, -1}); }, {"pad", "negative"});
    test::check_error([&] { al::pad(x, std::numeric_limits<Index>::max()); }, {"pad", "64 bits"});
    test::check_error([&] { al::pad(none, 1, Addressing::clamp_to_edge); }, {"pad", "empty"});
    test::check_error([&] { al::pad(x, 1, Addressing::border, 1e300); }, {"pad"});
}

template <class T>
void check_tapers(const std::string& type, double tolerance) {
    const al::Queue q = test::queue();
    const auto expected = [&](const std::string& name, const std::string& more = "") {
        return "np." + name + "(n" + more + ").astype(np." + type + ")";
    };
    for (const Index length : {-1, 0, 1, 3, 4, 51, 256}) {
        INFO(length);
        numpy::let("n", length);
        CHECK_NUMPY(al::hanning<T>(q, length), expected("hanning"), tolerance);
        CHECK_NUMPY(al::hamming<T>(q, length), expected("hamming"), tolerance);
        CHECK_NUMPY(al::blackman<T>(q, length), expected("blackman"), tolerance);
        CHECK_NUMPY(al::bartlett<T>(q, length), expected("bartlett"), tolerance);
        for (const double beta : {0.0, -5.0, 14.0, 26.0, 200.0})
            CHECK_NUMPY(al::kaiser<T>(q, length, beta), expected("kaiser", ", " + std::to_string(beta)),
                        tolerance * (1 + std::abs(beta) / 4));
    }
    test::check_error([&] { al::kaiser<T>(q, 4, NAN); }, {"kaiser", "finite"});
}

TEST_CASE("window functions have NumPy's values") {
    check_tapers<float>("float32", 5e-7);
    check_tapers<double>("float64", 2e-15);
}

}  // namespace windows_test
