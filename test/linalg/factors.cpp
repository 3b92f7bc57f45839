// The solvers and factorisations against NumPy, in each of LAPACK's four types.
#include "linalg/matrices.hpp"

namespace linalg_test {

TEMPLATE_TEST_CASE("linalg: square systems", "", float, double, ComplexFloat, ComplexDouble) {
    constexpr double close = tolerance<TestType>;
    for (const char* sizes : {"1, 1, 1", "3, 5, 2", "2, 37, 40", "0, 3, 2", "2, 0, 3", "2, 3, 0"}) {
        INFO(sizes);
        numpy::run(std::string("count, n, sides = ") + sizes);
        // The large elements are off the diagonal, so that rows are exchanged.
        const auto a = make<TestType, 3>("a", "normal(count, n, n) / (n + 1) + 2 * np.eye(n)[rng.permutation(n)]");
        const auto b = make<TestType, 3>("b", "normal(count, n, sides)");
        CHECK_NUMPY(la::solve(a, b), "la.solve(a, b)", close);
        CHECK_NUMPY(la::inv(a), "la.inv(a)", close);
        CHECK_NUMPY(la::det(a), "la.det(a)", close);
        const auto [sign, logabsdet] = la::slogdet(a);
        CHECK_NUMPY(sign, "la.slogdet(a).sign", close);
        CHECK_NUMPY(logabsdet, "la.slogdet(a).logabsdet", close);
        CHECK_NUMPY(a, "a");
        CHECK_NUMPY(b, "b");
    }
}

TEMPLATE_TEST_CASE("linalg: Hermitian matrices, of which one triangle is read", "", float, double, ComplexFloat,
                   ComplexDouble) {
    constexpr double close = tolerance<TestType>;
    for (const char* sizes : {"1, 1", "3, 5", "2, 37", "0, 3", "2, 0"}) {
        for (const bool is_upper : {false, true}) {
            INFO(sizes << (is_upper ? ", upper" : ", lower"));
            numpy::run(std::string("count, n = ") + sizes + "; upper = " + (is_upper ? "True" : "False"));
            const auto triangle = is_upper ? la::Triangle::upper : la::Triangle::lower;
            make<TestType, 3>("h", "(lambda x: x @ adjoint(x) / (n + 1) + np.eye(n))(normal(count, n, n))");
            const auto a = make<TestType, 3>("a", "np.where((np.tri(n).T if upper else np.tri(n)) > 0, h, np.nan) + "
                                                  "(1j * np.eye(n) if np.iscomplexobj(h) else 0)");
            CHECK_NUMPY(la::cholesky(a, triangle), "la.cholesky(h, upper=upper)", close);
            CHECK_NUMPY(la::eigvalsh(a, triangle), "la.eigvalsh(h)", close);
            const auto [values, vectors] = la::eigh(a, triangle);
            CHECK_NUMPY(values, "la.eigvalsh(h)", close);
            numpy::let("w", values);
            numpy::let("v", vectors);
            check_close("h @ v", "v * w[:, None, :]", close);
            check_close("adjoint(v) @ v", "np.eye(n) + 0 * h", close);
        }
    }
}

// From this order on, the float in which LAPACK gives the size of its workspace is too small.
TEST_CASE("linalg: the eigenvectors of a large matrix of floats") {
    if (al::default_device().name() != "serial") return;  // it takes seconds, and all devices make the same call
    const auto a = make<float, 3>("a", "np.diag(np.arange(2895, dtype=np.float32)[::-1])[None]");
    CHECK_NUMPY(la::eigh(a).eigenvalues, "np.arange(2895, dtype=np.float32)[None]");
}

TEMPLATE_TEST_CASE("linalg: QR and SVD of any shape", "", float, double, ComplexFloat, ComplexDouble) {
    constexpr double close = tolerance<TestType>;
    for (const char* sizes :
         {"1, 1, 1", "3, 6, 4", "3, 4, 6", "2, 1, 5", "2, 5, 1", "1, 40, 35", "0, 3, 2", "2, 0, 3", "2, 3, 0"}) {
        numpy::run(std::string("count, m, n = ") + sizes + "; k = min(m, n)");
        const auto a = make<TestType, 3>("a", "normal(count, m, n)");
        CHECK_NUMPY(la::svdvals(a), "la.svdvals(a)", close);
        CHECK_NUMPY(la::pinv(a), "la.pinv(a)", close);
        for (const bool is_complete : {false, true}) {
            INFO(sizes << (is_complete ? ", complete" : ", reduced"));
            numpy::run(is_complete ? "mode = 'complete'" : "mode = 'reduced'");
            const auto [q, r] = is_complete ? la::qr(a, la::Factors::complete) : la::qr(a);
            CHECK_NUMPY(q, "la.qr(a, mode).Q", close);
            CHECK_NUMPY(r, "la.qr(a, mode).R", close);

            const auto [u, s, vh] = is_complete ? la::svd(a) : la::svd(a, la::Factors::reduced);
            CHECK_NUMPY(s, "la.svdvals(a)", close);
            numpy::let("u", u);
            numpy::let("s", s);
            numpy::let("vh", vh);
            CHECK(numpy::holds("[x.shape for x in la.svd(a, mode == 'complete')] == [u.shape, s.shape, vh.shape]"));
            check_close("u[..., :k] * s[:, None, :] @ vh[:, :k]", "a", close);
            check_close("adjoint(u) @ u - np.eye(u.shape[2])", "0 * adjoint(u) @ u", close);
            check_close("vh @ adjoint(vh) - np.eye(vh.shape[1])", "0 * vh @ adjoint(vh)", close);
        }
    }
}

TEMPLATE_TEST_CASE("linalg: least squares of any shape and rank", "", float, double, ComplexFloat, ComplexDouble) {
    constexpr double close = tolerance<TestType>;
    for (const char* sizes : {"9, 4, 4, 3", "4, 9, 4, 2", "5, 5, 5, 1", "9, 6, 3, 2", "6, 9, 2, 2", "50, 30, 30, 2",
                              "4, 3, 0, 2", "1, 1, 1, 1", "0, 3, 0, 2", "3, 0, 0, 2", "4, 3, 3, 0"}) {
        INFO(sizes);
        numpy::run(std::string("m, n, rank, sides = ") + sizes);
        // Small integers, so that no rounding adds to the rank.
        const auto a = make<TestType, 2>("a", "np.round(normal(m, rank) + 9 * np.eye(m, rank)) @ "
                                              "np.round(normal(rank, n) / 2 + 9 * np.eye(rank, n))");
        const auto b = make<TestType, 2>("b", "normal(m, sides)");
        const auto fit = la::lstsq(a, b);
        numpy::run("fit = la.lstsq(a, b)");
        CHECK_NUMPY(fit.solution, "fit[0]", close);
        CHECK_NUMPY(fit.residuals, "fit[1]", close);
        CHECK_NUMPY(fit.rank, "np.int64(fit[2])");
        CHECK_NUMPY(fit.singular_values, "fit[3]", close);
        CHECK_NUMPY(la::matrix_rank(a), "np.int64(rank)");
        CHECK_NUMPY(la::pinv(a), "la.pinv(a, 1e-5)", close);
    }
}

TEMPLATE_TEST_CASE("linalg: products", "", float, double, ComplexFloat, ComplexDouble) {
    constexpr double close = tolerance<TestType>;
    for (const char* sizes :
         {"3, 4, 5", "1, 4, 5", "3, 4, 1", "3, 1, 5", "1, 4, 1", "40, 33, 35", "0, 4, 5", "3, 0, 5"}) {
        INFO(sizes);
        numpy::run(std::string("m, k, n = ") + sizes);
        const auto a = make<TestType, 3>("a", "normal(2, m, k)");
        const auto b = make<TestType, 3>("b", "normal(2, k, n)");
        CHECK_NUMPY(la::matmul(a, b), "a @ b", close);
    }
}

}  // namespace linalg_test
