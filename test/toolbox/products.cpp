// Batches of matrix products, and the other products of linear algebra, against NumPy.
#include "oracle/numpy.hpp"

#include <complex>

namespace products_test {

// Small whole numbers, whose sums are exact in any order.
template <int Rank>
al::Array<float, Rank> whole(const al::Queue& q, const std::string& name, const std::string& shape) {
    return numpy::make<float, Rank>(q, name, "rng.integers(-4, 5, size=(" + shape + "))");
}

TEST_CASE("matmul broadcasts batches of small, tiled and long products") {
    const al::Queue q = test::queue();
    const char* const shapes[][2] = {
        {"2, 3, 3, 3", "3, 3, 3"},       {"2, 1, 2, 5", "3, 5, 4"},     {"1, 1, 4, 2", "7, 2, 1"},
        {"1, 2, 131, 9", "2, 9, 67"},    {"1, 1, 33, 18", "3, 18, 35"}, {"2, 2, 33, 5", "1, 5, 40"},
        {"2, 1, 40, 3", "2, 3, 30"},     {"1, 2, 8, 256", "2, 256, 8"}, {"1, 2, 2, 3100", "2, 3100, 3"},
        {"1, 1, 2, 3100", "2, 3100, 3"}, {"1, 1, 3, 4", "1, 4, 2"},     {"2, 3, 4, 0", "3, 0, 2"},
        {"0, 1, 2, 2", "3, 2, 2"},       {"2, 1, 0, 2", "1, 2, 5"}};
    for (const auto& [left, right] : shapes) {
        INFO(left << " by " << right);
        const auto a = whole<4>(q, "a", left);
        const auto b = whole<3>(q, "b", right);
        CHECK_NUMPY(al::matmul(a, b), "a @ b");
    }
    const auto a = whole<4>(q, "a", "2, 3, 4, 5");
    test::check_error([&] { return al::matmul(a, whole<3>(q, "b", "2, 5, 4")); }, {"matmul", "(2,3,4,5) and (2,5,4)"});
    test::check_error([&] { return al::matmul(a, whole<3>(q, "b", "3, 4, 5")); }, {"matmul", "last but one"});
}

TEST_CASE("matmul of a batch with a slice, a matrix or a vector, and over its own operand in a graph") {
    const al::Queue q = test::queue();
    auto a = whole<3>(q, "a", "3, 6, 6");
    CHECK_NUMPY(al::matmul(a.slice(al::Slice{1}), al::matrix_transpose(a.row(2))), "a[1:] @ a[2].T");
    CHECK_NUMPY(al::matmul(a, a.slice(1, 2)), "a @ a[1, 2]");
    CHECK_NUMPY(al::matmul(a.slice(1, 2), a), "a[1, 2] @ a");
    const al::Graph graph{q.device()};
    graph.add([&](const al::Queue& node) { al::matmul(node, a, a, a); });
    graph.run(q);
    graph.run(q);
    CHECK_NUMPY(a, "a @ a @ a @ a");
}

TEST_CASE("tensordot over a number of axes, or over named ones") {
    const al::Queue q = test::queue();
    for (const std::string inner : {"4", "0"}) {
        const auto a = whole<3>(q, "a", "5, 3, " + inner);
        const auto b = whole<3>(q, "b", "3, " + inner + ", 5");
        CHECK_NUMPY(al::tensordot(a, b), "np.tensordot(a, b)");
        CHECK_NUMPY(al::tensordot(a, b, {-1, 0}, {1, 2}), "np.tensordot(a, b, ((-1, 0), (1, 2)))");
        CHECK_NUMPY(al::tensordot(a, b.row(0), 0, -1), "np.tensordot(a, b[0], (0, -1))");
        CHECK_NUMPY(al::tensordot(a, a.row(1)), "np.tensordot(a, a[1])");
        CHECK_NUMPY(al::tensordot(a.row(0), a.row(1)), "np.tensordot(a[0], a[1])");
        CHECK_NUMPY(al::tensordot<0>(a.slice(0, 0), b.row(0)), "np.tensordot(a[0, 0], b[0], 0)");
        test::check_error([&] { return al::tensordot(b, a); }, {"tensordot", inner + " and 5"});
    }
}

TEST_CASE("vecdot, cross, outer and trace") {
    const al::Queue q = test::queue();
    const auto a = whole<3>(q, "a", "3, 20, 3");
    const auto b = whole<2>(q, "b", "3, 3");
    const auto row = b.slice(al::Slice{0, 1});
    CHECK_NUMPY(al::vecdot(a, row), "np.vecdot(a, b[:1])");
    CHECK_NUMPY(al::vecdot(a, b, 0), "np.vecdot(a, b, axis=0)");
    CHECK_NUMPY(al::cross(a, row), "np.cross(a, b[:1])");
    CHECK_NUMPY(al::cross(a, b, 0), "np.cross(a, b, axis=0)");
    CHECK_NUMPY(al::outer(b, a.slice(1, al::all, 2)), "np.outer(b, a[1, :, 2])");
    for (const int offset : {-1, 0, 18, 20}) {
        numpy::let("k", offset);
        CHECK_NUMPY(al::trace(a, offset), "np.trace(a, k)");
        CHECK_NUMPY(al::trace(a, offset, -1, 0), "np.trace(a, k, -1, 0)");
        CHECK_NUMPY(al::trace(b, offset), "np.trace(b, k)");
    }
    test::check_error([&] { return al::vecdot(a, row, 0); }, {"vecdot", "(3,20,3) and (1,3)", "axis 0"});
    test::check_error([&] { return al::cross(a, b, 1); }, {"cross", "extent 3", "axis 1"});
    test::check_error([&] { return al::cross(a, b); }, {"cross", "do not broadcast"});

    const auto z = numpy::make<al::Complex<float>, 1>(q, "z", "rng.integers(-4, 5, size=(9, 2)) @ [1, 1j]");
    const auto w = numpy::make<al::Complex<float>, 1>(q, "w", "rng.integers(-4, 5, size=(9, 2)) @ [1, 1j]");
    CHECK_NUMPY(al::vecdot(z, w), "np.vecdot(z, w)");
}

}  // namespace products_test
