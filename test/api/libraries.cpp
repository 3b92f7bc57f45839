// Linear algebra, and the Fourier transforms that arrays.cpp leaves out.
#include "check.hpp"

#include <anylane/interop/fft.hpp>
#include <anylane/interop/linalg.hpp>

bool refuses_a_cpu(const al::Array<float, 2>& a);

namespace {

template <int Rank>
bool holds(const al::Array<float, Rank>& array, std::initializer_list<double> expected) {
    return has(al::download(array), expected);
}

void solve(const al::Array<float, 2>& a) {
    CHECK(holds(al::linalg::solve(a, a), {1, 0, 0, 1}) && holds(al::linalg::matmul(a, a), {16, 0, 0, 81}));
    CHECK(holds(al::linalg::inv(a), {0.25, 0, 0, 1. / 9}) && holds(al::linalg::pinv(a, 0.5), {0, 0, 0, 1. / 9}));
    CHECK(holds(al::linalg::matrix_power(a, 3), {64, 0, 0, 729}));
    const al::linalg::Lstsq<float, 2> fit = al::linalg::lstsq(a, a);
    CHECK(holds(fit.solution, {1, 0, 0, 1}) && holds(fit.residuals, {}) && holds(fit.singular_values, {9, 4}));
    const al::linalg::RankOptions options{.tol = 5, .rtol = std::nullopt};
    CHECK(fit.rank == 2 && al::linalg::matrix_rank(a, options) == 1);
    const al::linalg::Slogdet<float, float> parts = al::linalg::slogdet(a);
    CHECK(near(al::linalg::det(a), 36) && parts.sign == 1 && near(parts.logabsdet, std::log(36)));
}

void factorise(const al::Array<float, 2>& a) {
    CHECK(holds(al::linalg::cholesky(a, al::linalg::Triangle::upper), {2, 0, 0, 3}));
    const al::linalg::Qr<float, 2> qr = al::linalg::qr(a, al::linalg::Factors::complete);
    CHECK(holds(al::linalg::matmul(qr.q, qr.r), {4, 0, 0, 9}));
    const al::linalg::Eigh<float, 2> eigh = al::linalg::eigh(a, al::linalg::Triangle::lower);
    CHECK(holds(eigh.eigenvalues, {4, 9}) && holds(al::linalg::eigvalsh(a), {4, 9}));
    CHECK(near(al::linalg::vector_norm(eigh.eigenvectors), std::sqrt(2)));
    const al::linalg::Svd<float, 2> svd = al::linalg::svd(a, al::linalg::Factors::reduced);
    CHECK(holds(svd.s, {9, 4}) && holds(al::linalg::svdvals(a), {9, 4}));
    CHECK(holds(al::linalg::matmul(svd.u, svd.vh), {1, 0, 0, 1}));
    const al::linalg::Nuclear order = al::linalg::nuclear;
    CHECK(near(al::linalg::matrix_norm(a, order), 13));
}

void transform(const al::Array<float, 2>& a) {
    CHECK(holds(al::irfftn(al::rfftn(a)), {4, 0, 0, 9}) && holds(al::hfft(al::ihfft(a)), {4, 0, 0, 9}));
    CHECK(holds(al::irfftn(al::ifftn(al::fftn(al::rfftn(a)))), {4, 0, 0, 9}));
}

}  // namespace

int main() try {
    const auto a = al::upload(al::Queue{al::default_device()}, {4.F, 0.F, 0.F, 9.F}, {2, 2});
    solve(a);
    factorise(a);
    transform(a);
    CHECK(refuses_a_cpu(a));
} catch (const al::Error& error) {
    std::puts(error.what());
    return 1;
}
