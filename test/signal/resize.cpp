// Resizing, against SciPy where it grows, and against the definition in NumPy where it shrinks.
#include "common.hpp"

namespace resize_test {

using al::Filter;
using signals::tuple;

void define_references() {
    numpy::run(R"(
def zoom(x, size, order):
    factors = [to / old for to, old in zip(size, x.shape)] + [1] * (x.ndim - len(size))
    return scipy.ndimage.zoom(x, factors, order=order, mode='nearest', grid_mode=True)

def blend(x, size):
    for axis, to in enumerate(size):
        scale = x.shape[axis] / to
        distance = np.subtract.outer((np.arange(to) + 0.5) * scale, np.arange(x.shape[axis]) + 0.5)
        weights = np.maximum(0, 1 - abs(distance) / max(1, scale))
        x = np.moveaxis(np.tensordot(weights / weights.sum(1, keepdims=True), x, (1, axis)), 0, axis)
    return x
)");
}

TEST_CASE("an image grows as in SciPy, and every pixel counts when it shrinks") {
    define_references();
    const al::Queue q = test::queue();
    const auto x = numpy::make<float, 2>(q, "x", "rng.normal(size=(9, 23))");
    for (const al::Shape<2> size : {al::Shape<2>{9, 23}, {18, 46}, {10, 71}, {9, 24}})
        CHECK_NUMPY(al::resize(x, size), "zoom(x, " + tuple(size) + ", 1)", 3e-7);
    for (const al::Shape<2> size : {al::Shape<2>{1, 1}, {3, 7}, {8, 22}, {20, 2}, {2, 50}})
        CHECK_NUMPY(al::resize(x, size), "np.float32(blend(x, " + tuple(size) + "))", 1e-6);
    for (const al::Shape<2> size : {al::Shape<2>{1, 1}, {5, 7}, {27, 47}})
        CHECK_NUMPY(al::resize(x, size, Filter::nearest), "zoom(x, " + tuple(size) + ", 0)");
    CHECK_NUMPY(al::resize(al::transpose(x), {7, 30}), "np.float32(blend(x.T, (7, 30)))", 1e-6);

    const auto pair = al::upload(q, {1.F, 2.F}, {1, 2});
    CHECK(al::download(al::resize(pair, {1, 1}, Filter::nearest)) == std::vector{2.F});
    CHECK(al::download(al::resize(pair, {1, 4})) == std::vector{1.F, 1.25F, 1.75F, 2.F});
    const auto holed = al::upload(q, {1.F, NAN, 3.F}, {1, 3});
    CHECK_NUMPY(al::resize(holed, {1, 9}), "np.float32([[1, 1] + [np.nan] * 5 + [3, 3]])");
}

TEST_CASE("bytes are rounded once, and channels stay apart") {
    define_references();
    const al::Queue q = test::queue();
    const auto photo = numpy::make<std::uint8_t, 3>(q, "photo", "rng.integers(0, 256, (11, 17, 3))");
    const auto flat = numpy::make<std::uint8_t, 3>(q, "flat", "np.broadcast_to([255, 0, 77], (11, 17, 3))");
    for (const al::Shape<2> size : {al::Shape<2>{4, 5}, {23, 40}, {30, 3}}) {
        numpy::let("got", al::resize(photo, size));
        CHECK(numpy::holds("got.dtype == np.uint8 and abs(got - blend(photo, " + tuple(size) + ")).max() < 0.5001"));
        CHECK_NUMPY(al::resize(flat, size), "np.broadcast_to(flat[0, 0], " + tuple(size) + " + (3,))");
    }
    CHECK_NUMPY(al::resize(photo, {5, 35}, Filter::nearest), "zoom(photo, (5, 35), 0)");
}

TEST_CASE("a resize runs in a graph, and refuses what it cannot make") {
    define_references();
    const al::Queue q = test::queue();
    auto x = al::zeros(q, {6, 10});
    al::Array<float, 2> out(q, {3, 25});
    const al::Graph graph{q.device()};
    graph.add([&](const al::Queue& node) { al::resize(node, x, out); });
    al::copy(q, signals::digits<float>(q, "x", x.shape()), x);
    graph.run(q);
    CHECK_NUMPY(out, "np.float32(blend(x, (3, 25)))", 1e-6);

    CHECK(al::resize(x, {0, 4}).shape() == al::Shape<2>{0, 4});
    test::check_error([&] { (void)al::resize(x, {-1, 4}); }, {"resize", "(-1,4)"});
    test::check_error([&] { (void)al::resize(al::zeros(q, {0, 2}), {1, 1}); }, {"resize", "empty"});
    const al::Array<bool> mask(q, 2);
    test::check_error([&] { (void)al::resize(mask, 3); }, {"resize", "Filter::nearest"});
}

}  // namespace resize_test
