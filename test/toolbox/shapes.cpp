// Making, rearranging and joining arrays, against NumPy.
#include "oracle/numpy.hpp"

#include <vector>

namespace shapes_test {

using al::Index;
using Block = al::Array<float, 3>;
using Matrix = al::Array<float, 2>;
using std::to_string;

// Binds `x` to seeded values of a shape, which is given in Python.
Block block(const al::Queue& q, const std::string& shape) {
    return numpy::make<float, 3>(q, "x", "rng.normal(size=" + shape + ")");
}

const char* const block_shapes[] = {"(3, 4, 37)", "(5, 1, 2)", "(2, 0, 3)"};

TEST_CASE("ones and the like take a shape, a type and a queue") {
    const al::Queue q = test::queue();
    const Block x = block(q, "(2, 3, 4)");
    CHECK_NUMPY(al::ones(q, {2, 3, 4}), "np.ones_like(x)");
    CHECK_NUMPY(al::ones_like(x + 1), "np.ones_like(x)");
    CHECK_NUMPY(al::zeros_like(al::transpose(x)), "np.zeros_like(x.T)");
    CHECK_NUMPY(al::full_like<int>(x, 2.5), "np.full_like(x, 2.5, dtype=np.int32)");
    const Block room = al::empty_like(x);
    CHECK((room.shape() == x.shape() && room.queue() == q));
    test::check_error([&] { return al::full_like<int>(x, 1e10); }, {"full_like", "does not fit"});
    test::check_error([&] { return al::zeros_like(x.view()); }, {"zeros_like", "no queue"});
}

TEST_CASE("axes are added, dropped, moved and flipped") {
    const al::Queue q = test::queue();
    for (const char* shape : block_shapes) {
        const Block x = block(q, shape);
        INFO(shape);
        for (int axis = -3; axis < 3; ++axis) {
            numpy::let("k", axis);
            CHECK_NUMPY(al::expand_dims(x.row(1), axis), "np.expand_dims(x[1], int(k))");
            CHECK_NUMPY(al::squeeze(al::expand_dims(x, axis), axis), "x");
            for (int place = -1; place < 2; ++place)
                CHECK_NUMPY(al::moveaxis(x, axis, place), "np.moveaxis(x, int(k), " + to_string(place) + ")");
            const auto slices = al::unstack(x, axis);
            CHECK(numpy::holds("x.shape[k] == " + to_string(slices.size())));
            if (slices.empty()) continue;
            CHECK_NUMPY(slices.back(), "np.unstack(x, axis=int(k))[-1]");
            CHECK_NUMPY(al::stack(slices, axis), "x");
        }
        CHECK_NUMPY(al::expand_dims(x.row(0).col(1), {-1, 0}), "np.expand_dims(x[0, :, 1], (-1, 0))");
        CHECK_NUMPY(al::squeeze(al::expand_dims(x, {3, 0}), {0, -2}), "x");
        CHECK_NUMPY(al::moveaxis(x, {0, -1}, {-2, 0}), "np.moveaxis(x, (0, -1), (-2, 0))");
        CHECK_NUMPY(al::matrix_transpose(x), "np.matrix_transpose(x)");
        CHECK_NUMPY(al::flip(x, {-1, 0}), "np.flip(x, (-1, 0))");
    }

    const Block x = block(q, "(2, 1, 3)");
    CHECK_NUMPY(al::squeeze(x.slice(1, al::all, 2), 0), "x[1, :, 2]");
    CHECK_NUMPY(al::unstack(x.slice(1, 0))[2], "x[1, 0, 2:]");
    test::check_error([&] { return al::expand_dims(x, 4); }, {"expand_dims", "no axis 4", "-4 to 3"});
    test::check_error([&] { return al::expand_dims(x, {1, -4}); }, {"expand_dims", "axis 1 is named twice"});
    test::check_error([&] { return al::squeeze(x, -1); }, {"squeeze", "axis 2", "(2,1,3)"});
    test::check_error([&] { return al::moveaxis(x, 0, 3); }, {"moveaxis", "no axis 3"});
}

TEST_CASE("diagonals and triangles at every offset") {
    const al::Queue q = test::queue();
    for (const char* shape : block_shapes) {
        const Block x = block(q, shape);
        for (const Index offset : {-1000, -3, -1, 0, 1, 3, 35, 1000}) {
            INFO(shape << " at " << offset);
            numpy::let("k", offset);
            CHECK_NUMPY(al::diagonal(x, offset), "np.diagonal(x, k)");
            CHECK_NUMPY(al::diagonal(x, offset, -1, 1), "np.diagonal(x, k, -1, 1)");
            CHECK_NUMPY(al::tril(x, offset), "np.tril(x, int(k))");
            CHECK_NUMPY(al::triu(x, offset), "np.triu(x, int(k))");
        }
    }
    const Block x = numpy::make<float, 3>(q, "x", "np.full((1, 2, 2), np.nan)");
    CHECK_NUMPY(al::triu(x), "np.triu(x)");
    CHECK(al::diagonal(x, INT64_MIN).size() + al::diagonal(x, INT64_MAX).size() == 0);
    test::check_error([&] { return al::diagonal(x, 0, 2, -1); }, {"diagonal", "named twice"});
}

TEST_CASE("rearrangements are written through, also over their own operand") {
    const al::Queue q = test::queue();
    Matrix m = numpy::make<float, 2>(q, "m", "rng.normal(size=(5, 5))");
    al::diagonal(m, 1) = al::flip(al::diagonal(m, 1));
    numpy::run("m[range(4), range(1, 5)] = np.diagonal(m, 1)[::-1].copy()");
    al::matrix_transpose(m) = m;
    al::assign(q, al::unstack(m, 1)[3], m.row(0));
    numpy::run("m = m.T.copy(); m[:, 3] = m[0].copy()");
    al::squeeze(al::expand_dims(m), 0) = al::broadcast_to(m.row(2), {5, 5});
    CHECK_NUMPY(m, "np.broadcast_to(m[2], (5, 5))");
}

TEST_CASE("broadcasts and grids") {
    const al::Queue q = test::queue();
    const Block x = block(q, "(5, 1, 2)");
    const auto u = numpy::make<float, 1>(q, "u", "rng.normal(size=4)");
    const auto v = numpy::make<float, 1>(q, "v", "rng.normal(size=19)");
    CHECK_NUMPY(al::broadcast_to(x, {5, 3, 2}), "np.broadcast_to(x, (5, 3, 2))");
    CHECK_NUMPY(al::broadcast_to(x, {5, 0, 2}), "np.broadcast_to(x, (5, 0, 2))");
    CHECK_NUMPY(al::broadcast_to(al::Array(u), {1, 3, 4}), "np.broadcast_to(u, (1, 3, 4))");
    static_assert(std::is_same_v<decltype(al::broadcast_to(al::Array(u), 4)), al::Subarray<const float>>);
    const auto [wide, tall] = al::broadcast_arrays(x, al::expand_dims(u, 1));
    CHECK_NUMPY(wide, "np.broadcast_arrays(x, u[:, None])[0]");
    CHECK_NUMPY(tall, "np.broadcast_arrays(x, u[:, None])[1]");

    for (const al::Indexing indexing : {al::Indexing::xy, al::Indexing::ij}) {
        const std::string name = indexing == al::Indexing::xy ? "'xy'" : "'ij'";
        numpy::run("grids = np.meshgrid(u, v, x[0, 0], indexing=" + name + ")");
        const auto [first, second, third] = al::meshgrid(u, v, x.slice(0, 0), indexing);
        CHECK_NUMPY(first, "grids[0]");
        CHECK_NUMPY(second, "grids[1]");
        CHECK_NUMPY(third, "grids[2]");
    }
    auto [us, vs] = al::meshgrid(u, v);
    CHECK_NUMPY(us, "np.meshgrid(u, v)[0]");
    CHECK_NUMPY(vs, "np.meshgrid(u, v)[1]");
    const auto [only] = al::meshgrid(u);
    CHECK_NUMPY(only, "u");

    test::check_error([&] { return al::broadcast_to(x, {1, 3, 2}); }, {"broadcast_to", "(5,1,2)", "(1,3,2)"});
    test::check_error([&] { return al::broadcast_to(x, {5, -1, 2}); }, {"broadcast_to", "negative"});
    test::check_error([&] { return al::broadcast_arrays(u, v); }, {"broadcast_arrays", "(4) and (19)"});
}

TEST_CASE("stack and concatenate take operands or a list") {
    const al::Queue q = test::queue();
    const al::Queue other = test::queue();
    const Matrix a = numpy::make<float, 2>(q, "a", "rng.normal(size=(3, 21))");
    const auto b = numpy::make<int, 2>(other, "b", "rng.integers(-9, 9, size=(3, 21))");
    std::vector<Matrix> list{a, al::zeros(other, {3, 21})};
    numpy::run("b = b.astype(np.float32); arrays = [a, a * 0]");
    CHECK_NUMPY(al::stack(a), "a[None]");
    for (int axis = -3; axis < 3; ++axis) {
        numpy::let("k", axis);
        CHECK_NUMPY(al::stack(a, b, al::flip(a), axis), "np.stack([a, b, a[::-1]], int(k))");
        CHECK_NUMPY(al::stack(list, axis), "np.stack(arrays, int(k))");
    }
    list.emplace_back(a.slice(al::Slice{1, 1}));
    list.emplace_back(a.slice(al::Slice{1}));
    CHECK_NUMPY(al::concatenate(list), "np.concatenate(arrays + [a[1:]])");

    test::check_error([&] { return al::stack(a, list[3]); }, {"stack", "(3,21) and (2,21)"});
    test::check_error([&] { return al::stack(a, a, 3); }, {"stack", "no axis 3"});
    test::check_error([&] { return al::stack(list); }, {"stack", "(3,21) and (0,21)"});
    test::check_error([&] { return al::concatenate(list, 1); }, {"concatenate", "(3,21) and (0,21)", "axis 1"});
    test::check_error([&] { return al::stack(std::vector<Matrix>{}); }, {"stack", "empty"});
    if (!test::on_cpu()) {
        list = {a};
        list.push_back(al::zeros(al::Queue{al::device("serial")}, {3, 21}));
        test::check_error([&] { return al::stack(list); }, {"stack", "serial"});
    }
}

TEST_CASE("repeat with one count, and with one for each index") {
    const al::Queue q = test::queue();
    for (const char* shape : block_shapes) {
        const Block x = block(q, shape);
        for (int axis = -1; axis < 2; ++axis) {
            INFO(shape << " along " << axis);
            numpy::let("k", axis);
            for (const int count : {0, 1, 3})
                CHECK_NUMPY(al::repeat(x, count, axis), "np.repeat(x, " + to_string(count) + ", int(k))");
            for (const std::string size : {"x.shape[k]", "1"}) {
                const auto counts = numpy::make<int, 1>(q, "counts", "rng.integers(0, 4, size=" + size + ")");
                CHECK_NUMPY(al::repeat(x, counts, axis), "np.repeat(x, counts, int(k))");
            }
        }
        CHECK_NUMPY(al::repeat(x, 2), "np.repeat(x, 2)");
        const auto counts = numpy::make<int, 1>(q, "counts", "rng.integers(0, 3, size=x.size)");
        CHECK_NUMPY(al::repeat(x, counts), "np.repeat(x, counts)");
    }
    const Block x = block(q, "(2, 1, 3)");
    test::check_error([&] { return al::repeat(x, -1); }, {"repeat", "times -1"});
    test::check_error([&] { return al::repeat(x, INT64_MAX, 0); }, {"repeat", "too large"});
    test::check_error([&] { return al::repeat(x, al::upload(q, {1, -2}), 0); }, {"repeat", "count -2 at 1"});
    test::check_error([&] { return al::repeat(x, al::upload(q, {1, 2}), 2); }, {"repeat", "2 counts", "3 elements"});
}

TEST_CASE("take_along_axis broadcasts, counts from the end, and is written through") {
    const al::Queue q = test::queue();
    Block x = block(q, "(4, 1, 19)");
    for (int axis = -1; axis < 2; ++axis) {
        numpy::let("k", axis);
        for (const std::string shape : {"(4, 3, 19)", "(1, 2, 1)", "(4, 0, 1)"}) {
            INFO(shape << " along " << axis);
            const auto at = numpy::make<int, 3>(q, "at", "rng.integers(-x.shape[k], x.shape[k], size=" + shape + ")");
            CHECK_NUMPY(al::take_along_axis(x, at, axis), "np.take_along_axis(x, at, int(k))");
        }
    }
    const auto at = numpy::make<int, 3>(q, "at", "rng.integers(-19, 19, size=(4, 1, 19))");
    al::take_along_axis(x, at) = x;
    numpy::run("np.put_along_axis(x, at, x.copy(), -1)");
    CHECK_NUMPY(x, "x");

    const auto one = [&](int index) { return al::full(q, {1, 1, 1}, index); };
    test::check_error([&] { return al::take_along_axis(x, one(19)); }, {"take_along_axis", "index 19", "axis 2"});
    test::check_error([&] { return al::take_along_axis(x, one(-5), 0); }, {"take_along_axis", "index -5"});
    test::check_error([&] { return al::take_along_axis(x, al::full(q, {3, 1, 1}, 0)); }, {"(4,1,19) and (3,1,1)"});
}

TEST_CASE("diff of any order") {
    const al::Queue q = test::queue();
    for (const char* shape : block_shapes) {
        const Block x = block(q, shape);
        INFO(shape);
        CHECK_NUMPY(al::diff(x), "np.diff(x)");
        CHECK_NUMPY(al::diff(x, al::Axis{1}), "np.diff(x, axis=1)");
        for (const int order : {0, 1, 2, 6}) {
            CHECK_NUMPY(al::diff(x, order), "np.diff(x, " + to_string(order) + ")");
            CHECK_NUMPY(al::diff(x, order, 0), "np.diff(x, " + to_string(order) + ", 0)");
        }
        test::check_error([&] { return al::diff(x, -1); }, {"diff", "Axis{-1}"});
    }
    CHECK_NUMPY(al::diff(numpy::make<bool, 1>(q, "x", "rng.random(70) < 0.5")), "np.diff(x)");
}

TEST_CASE("frequencies and their shifts") {
    const al::Queue q = test::queue();
    for (const Index points : {1, 2, 7, 100}) {
        numpy::run("n = " + to_string(points));
        CHECK_NUMPY(al::fftfreq(q, points), "np.fft.fftfreq(n)");
        CHECK_NUMPY(al::rfftfreq(q, points, 0.3), "np.fft.rfftfreq(n, 0.3)");
        CHECK_NUMPY(al::fftfreq(q, points, -0.25F), "np.fft.fftfreq(n, -0.25).astype(np.float32)", 2e-7);
    }
    test::check_error([&] { return al::fftfreq(q, 0); }, {"fftfreq", "0 points"});
    test::check_error([&] { return al::rfftfreq(q, 4, 0.0); }, {"rfftfreq", "spacing 0"});
    for (const char* shape : block_shapes) {
        const Block x = block(q, shape);
        CHECK_NUMPY(al::fftshift(x), "np.fft.fftshift(x)");
        CHECK_NUMPY(al::fftshift(x, -1), "np.fft.fftshift(x, -1)");
        CHECK_NUMPY(al::fftshift(x, {1, 0}), "np.fft.fftshift(x, (1, 0))");
        CHECK_NUMPY(al::ifftshift(x), "np.fft.ifftshift(x)");
        CHECK_NUMPY(al::ifftshift(x, 0), "np.fft.ifftshift(x, 0)");
        CHECK_NUMPY(al::ifftshift(x, {-1, 1}), "np.fft.ifftshift(x, (-1, 1))");
    }
}

TEST_CASE("in a graph, lazy forms see each run's values, and those that wait are refused") {
    const al::Queue q = test::queue();
    Block x = block(q, "(2, 3, 4)");
    Block out = al::empty_like(x);
    const al::Graph graph{q.device()};
    graph.add([&](const al::Queue& node) { al::assign(node, out, al::tril(x)); });
    x = block(q, "[2, 3, 4]");
    graph.run(q);
    CHECK_NUMPY(out, "np.tril(x)");
    const auto counts = al::upload(q, {1, 2});
    test::check_error([&] { graph.add([&](const al::Queue&) { return al::repeat(x, counts, 0); }); }, {"repeat"});
}

}  // namespace shapes_test
