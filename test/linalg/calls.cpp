// What the calls take, their options and errors, and their place in a queue.
#include "linalg/matrices.hpp"

#include <anylane/runtime/graph.hpp>

namespace linalg_test {

using Matrix = al::Array<double, 2>;
constexpr double exact = tolerance<double>;
constexpr double infinity = std::numeric_limits<double>::infinity();

TEST_CASE("linalg: solve takes vectors, broadcasts stacks, and converts as NumPy does") {
    const auto a = make<double, 4>("a", "normal(2, 1, 4, 4) + 5 * np.eye(4)");
    const auto b = make<double, 3>("b", "normal(3, 4, 2)");
    const auto v = make<double, 1>("v", "normal(4)");
    CHECK_NUMPY(la::solve(a, b), "la.solve(a, b)", exact);
    CHECK_NUMPY(la::solve(a, v), "la.solve(a, v)", exact);

    const auto whole = make<int, 2>("whole", "np.round(3 * normal(4, 4)) + 9 * np.eye(4)");
    const auto floats = make<float, 1>("floats", "normal(4)");
    CHECK_NUMPY(la::solve(whole, floats), "la.solve(whole, floats)", exact);
    CHECK_NUMPY(la::det(whole), "la.det(whole)", exact);
}

TEST_CASE("linalg: takes slices, expressions and temporaries") {
    const auto a = make<double, 2>("a", "normal(70, 90)");
    const auto corner = a.slice(al::Slice{1, 41}, al::Slice{2, 82, 2});
    numpy::run("corner = a[1:41, 2:82:2]");
    CHECK_NUMPY(la::inv(al::flip(corner)), "la.inv(corner[::-1])", 1e-10);
    CHECK_NUMPY(la::svdvals(al::transpose(a)), "la.svdvals(a)", exact);
    CHECK_NUMPY(la::svdvals(-la::matmul(corner, corner)), "la.svdvals(corner @ corner)", exact);

    auto square = make<double, 2>("square", "normal(4, 4) + 4 * np.eye(4)");
    la::inv(test::queue(), -square, square);
    CHECK_NUMPY(square, "la.inv(-square)", exact);

    const auto fit = la::lstsq(al::transpose(a), a.row(3));
    CHECK_NUMPY(fit.solution, "np.eye(70)[3]", exact);
    CHECK(fit.residuals.shape() == al::Shape<1>{1});
}

TEST_CASE("linalg: matmul takes any strides and vectors, and may write over its operands") {
    auto a = make<double, 2>("a", "normal(12, 12)");
    const auto stack = make<double, 3>("stack", "normal(3, 12, 12)");
    const al::Index step = GENERATE(1, 2);
    const al::Index rows = GENERATE(1, 5);
    numpy::let("step", step);
    numpy::let("rows", rows);
    numpy::run("part = a[1:1 + rows, ::step]");
    const auto part = a.slice(al::Slice{1, 1 + rows}, al::Slice{0, 12, step});
    const auto column = a.slice(al::Slice{0, 12, step}, 2);
    CHECK_NUMPY(la::matmul(part, al::transpose(part)), "part @ part.T", exact);
    CHECK_NUMPY(la::matmul(al::transpose(part), al::flip(part)), "part.T @ part[::-1]", exact);
    CHECK_NUMPY(la::matmul(part, column), "part @ a[::step, 2]", exact);
    CHECK_NUMPY(la::matmul(column, al::transpose(part)), "a[::step, 2] @ part.T", exact);
    CHECK_NUMPY(la::matmul(al::flip(stack), al::flip(a)), "stack[::-1] @ a[::-1]", exact);
    CHECK_NUMPY(la::matmul(a.row(0), stack), "a[0] @ stack", exact);

    const al::Queue q = test::queue();
    Matrix out(q, {12, 12});
    la::matmul(q, a, a, out);
    CHECK_NUMPY(out, "a @ a", exact);
    la::matmul(q, a, a, al::transpose(out));
    CHECK_NUMPY(out, "(a @ a).T", exact);
    la::matmul(q, a, a, a);
    CHECK_NUMPY(a, "a @ a", exact);
}

TEST_CASE("linalg: 16-bit products are summed as floats") {
    const auto a = make<al::Half, 2>("a", "rng.integers(0, 9, size=(5, 300))");
    CHECK_NUMPY(la::matmul(a, al::transpose(a)), "(a.astype(np.float32) @ a.T).astype(np.float16)");
    al::Array<float, 2> sums(a.queue(), {5, 5});
    la::matmul(a.queue(), a, al::transpose(a), sums);
    CHECK_NUMPY(sums, "a.astype(np.float32) @ a.T");
}

TEST_CASE("linalg: a determinant does not overflow on the way, and a singular matrix has 0") {
    const auto a = make<double, 2>("a", "np.diag([1e200, -1e200, 1e-250, 1e-100])");
    CHECK_NUMPY(la::det(a), "-1e50", exact);
    const auto large = make<double, 2>("large", "np.diag([1e200, -1e200])");
    CHECK(la::det(large) == -infinity);
    CHECK_NUMPY(la::slogdet(large).logabsdet, "la.slogdet(large).logabsdet", exact);

    const Matrix singular = al::upload(test::queue(), {1.0, 2.0, 2.0, 4.0}, {2, 2});
    CHECK(la::det(singular) == 0);
    const auto [sign, logabsdet] = la::slogdet(singular);
    CHECK(sign == 0);
    CHECK(logabsdet == -infinity);
}

TEST_CASE("linalg: cutoffs of singular values") {
    const auto a = make<double, 2>("a", "la.qr(normal(6, 4)).Q * [100, 10, 1, 0.1] @ la.qr(normal(4, 4)).Q");
    CHECK(la::matrix_rank(a) == 4);
    CHECK(la::matrix_rank(a, {.tol = 0.5}) == 3);
    CHECK(la::matrix_rank(a, {.rtol = 0.05}) == 2);
    CHECK_NUMPY(la::pinv(a, 0.05), "la.pinv(a, 0.05)", exact);
    for (const double rcond : {0.05, 0.0, -1.0, 2.0}) {
        numpy::let("rcond", rcond);
        CHECK_NUMPY(la::lstsq(a, a, rcond).solution, "la.lstsq(a, a, float(rcond))[0]", 1e-10);
    }
    const auto stack = make<double, 3>("stack", "np.array([a, 0 * a, a * [1, 1, 0, 1]])");
    CHECK_NUMPY(la::matrix_rank(stack), "la.matrix_rank(stack)");
}

TEST_CASE("linalg: powers") {
    const auto a = make<double, 3>("a", "normal(2, 4, 4) / 4 + np.eye(4)");
    for (const int power : {0, 1, 2, 3, 4, 11, -1, -2, -5}) {
        numpy::let("power", power);
        CHECK_NUMPY(la::matrix_power(a, power), "la.matrix_power(a, power)", exact);
    }
}

TEST_CASE("linalg: norms") {
    const auto a = make<double, 2>("a", "normal(5, 300) * (rng.random((5, 300)) > 0.001)");
    CHECK_NUMPY(la::vector_norm(a), "la.vector_norm(a)", exact);
    CHECK_NUMPY(la::vector_norm(a, al::Axis{0}), "la.vector_norm(a, axis=0)", exact);
    CHECK_NUMPY(la::matrix_norm(a), "la.matrix_norm(a)", exact);
    CHECK_NUMPY(la::matrix_norm(a, la::nuclear), "la.matrix_norm(a, ord='nuc')", exact);
    for (const double order : {1.0, 2.0, infinity, -1.0, -2.0, -infinity}) {
        numpy::let("order", order);
        CHECK_NUMPY(la::matrix_norm(a, order), "la.matrix_norm(a, ord=float(order))", exact);
    }

    const auto stack = make<double, 3>("stack", "normal(2, 3, 4)");
    CHECK_NUMPY(la::matrix_norm(stack), "la.matrix_norm(stack)", exact);
    CHECK_NUMPY(la::matrix_norm(stack, la::nuclear), "la.matrix_norm(stack, ord='nuc')", exact);

    const auto z = make<ComplexDouble, 2>("z", "np.array([normal(4), [1, np.nan, 2, 0], [0, 1, np.inf, 2]])");
    CHECK_NUMPY(la::vector_norm(z, al::Axis{-1}), "la.vector_norm(z, axis=-1)", exact);
    for (const double order : {0.0, 1.0, 2.0, 0.5, 3.0, -1.5, infinity, -infinity}) {
        numpy::let("order", order);
        CHECK_NUMPY(la::vector_norm(a, order), "la.vector_norm(a, ord=float(order))", exact);
        CHECK_NUMPY(la::vector_norm(z, al::KeptAxis{1}, order),
                    "la.vector_norm(z, axis=1, keepdims=True, ord=float(order))", exact);
    }
    CHECK(la::vector_norm(Matrix(a.queue(), {0, 3}), infinity) == 0);
    test::check_error([&] { return la::matrix_norm(a, 3); }, {"matrix_norm", "order 3"});
}

// Requires the call, or else the wait for its queue, to throw.
template <class Call>
void check_failure(const al::Queue& queue, const Call& call, std::initializer_list<std::string_view> parts) {
    test::check_error(
        [&] {
            static_cast<void>(call());
            queue.wait();
        },
        parts);
}

TEST_CASE("linalg: a singular or indefinite matrix is an Error that names the pivot") {
    const al::Queue q = GENERATE(false, true) ? test::queue(al::async) : test::queue();
    const Matrix a = al::upload(q, {1.0, 2.0, 0.0, 2.0, 4.0, 0.0, 0.0, 0.0, 1.0}, {3, 3});
    check_failure(q, [&] { return la::solve(a, a); }, {"solve on", "the matrix is singular: pivot 1,"});
    check_failure(q, [&] { return la::matrix_power(a, -2); }, {"matrix_power on", "singular"});
    check_failure(q, [&] { return la::cholesky(a); }, {"cholesky on", "not positive definite: pivot 1,"});
    const auto stack = al::upload(q, {1.0, 2.0, 0.0, 0.0}, {4, 1, 1});
    check_failure(q, [&] { return la::inv(stack); }, {"inv on", "matrix 2 of the stack is singular: pivot 0,"});

    const al::Queue other = test::queue();
    test::check_error([&] { al::download(other, la::inv(a)); }, {"singular"});
    test::error_of([&] { q.wait(); });
    CHECK(la::matrix_rank(a) == 2);
}

TEST_CASE("linalg: NaN and infinities spread through direct methods, and are an Error in the others") {
    numpy::let("bad", GENERATE(as<double>{}, std::numeric_limits<double>::quiet_NaN(), infinity));
    const auto a = make<double, 2>("a", "np.where(np.eye(40, k=-3) > 0, bad, normal(40, 40))");
    const auto good = make<double, 2>("good", "normal(40, 40)");
    numpy::let("x", la::solve(a, good));
    numpy::let("inverse", la::inv(a));
    numpy::let("r", la::qr(a).r);
    numpy::let("det", la::det(a));
    numpy::let("fit", la::lstsq(good, a).solution);
    CHECK(numpy::holds("not any(np.isfinite(each).all() for each in (r, det, fit))"));
    // A division by an infinite pivot may give 0.
    CHECK(numpy::holds("np.isinf(bad) or (np.isnan(x).any() and np.isnan(inverse).any())"));

    const al::Queue q = a.queue();
    check_failure(q, [&] { return la::cholesky(a); }, {"cholesky on", "holds a NaN or an infinity"});
    check_failure(q, [&] { return la::eigh(a); }, {"eigh on", "NaN"});
    check_failure(q, [&] { return la::svd(a); }, {"svd on", "NaN"});
    check_failure(q, [&] { return la::lstsq(a, good); }, {"lstsq on", "NaN"});
}

TEST_CASE("linalg: bad shapes are an Error at once") {
    const al::Queue q = test::queue();
    const Matrix square = al::upload(q, {1.0, 0.0, 0.0, 1.0}, {2, 2});
    Matrix tall(q, {3, 2});
    test::check_error([&] { return la::inv(tall); }, {"inv on", "(3,2)", "square"});
    test::check_error([&] { return la::eigh(tall); }, {"eigh on", "square"});
    test::check_error([&] { return la::solve(square, tall); }, {"solve on", "(2,2)", "(3,2)", "rows"});
    test::check_error([&] { return la::lstsq(square, tall); }, {"lstsq on", "rows"});
    test::check_error([&] { return la::matmul(square, tall); }, {"matmul on", "do not multiply"});
    test::check_error([&] { la::matmul(q, square, square, tall); }, {"matmul on", "output"});
    test::check_error([&] { return la::matrix_rank(square, {.tol = 1, .rtol = 1}); }, {"not both"});
    test::check_error([&] { return la::solve(al::Array<double, 3>(q, {2, 2, 2}), al::Array<double, 3>(q, {3, 2, 2})); },
                      {"do not broadcast"});
    test::check_error([&] { return la::svdvals(Matrix(q, {0, al::Index{1} << 31})); }, {"32-bit"});
}

TEST_CASE("linalg: calls do not wait, and keep their order across queues") {
    const al::Queue q = test::queue(al::async);
    const al::Queue other = test::queue(al::async);
    auto a = make<double, 2>("a", "(lambda x: x @ x.T + np.eye(6))(normal(6, 6))");
    Matrix factor(q, {6, 6});
    Matrix inverse(q, {6, 6});
    la::cholesky(q, a, factor);  // so that the pool has pinned memory
    q.wait();

    const al::UserEvent start;
    q.wait_for(start);
    la::cholesky(q, a, factor);
    la::inv(other, factor, inverse);
    la::solve(other, factor, inverse, a);
    CHECK(!other.is_idle());
    start.signal();
    CHECK_NUMPY(a, "la.matrix_power(la.cholesky(a), -2)", exact);
}

TEST_CASE("linalg: the forms with a queue may be nodes") {
    const al::Queue q = test::queue();
    auto a = make<double, 2>("a", "normal(5, 5) + 4 * np.eye(5)");
    auto b = make<double, 2>("b", "normal(5, 5)");
    const al::Graph graph{q.device()};
    const auto record = [&] {
        graph.add([&](const al::Queue& node) {
            la::solve(node, a, b, b);
            la::matmul(node, b, a, b);
        });
    };
    if (test::on_real_gpu()) return test::check_error(record, {"solve on", "node"});
    record();
    graph.run(q);
    graph.run(q);
    CHECK_NUMPY(b, "la.solve(a @ a, b @ a @ a)", exact);
    al::fill(q, a, 0.0);
    check_failure(q, [&] { graph.run(q); }, {"solve on", "singular"});
    test::check_error([&] { graph.add("impatient", [&](const al::Queue&) { static_cast<void>(la::det(a)); }); },
                      {"impatient"});
}

// At this order a copy has tiles of every kind, and OpenBLAS uses its threads.
TEST_CASE("linalg: a large matrix") {
    const auto a = make<double, 2>("a", "normal(300, 300) + 40 * np.eye(300)");
    CHECK_NUMPY(la::inv(a), "la.inv(a)", exact);
    CHECK_NUMPY(la::qr(a).r, "la.qr(a).R", exact);
    CHECK_NUMPY(la::cholesky(a), "la.cholesky(a)", exact);
    CHECK_NUMPY(la::eigvalsh(a, la::Triangle::upper), "la.eigvalsh(a, 'U')", exact);
}

}  // namespace linalg_test
