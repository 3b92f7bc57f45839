// NumPy's functions of shape, its further elementwise functions, and its products.
#include "check.hpp"

#include <anylane/anylane.hpp>

namespace {

using Matrix = al::Array<float, 2>;

// Every result goes through one array type, which keeps the kernels few.
template <class X>
bool holds(const X& values, std::initializer_list<double> expected) {
    return has(al::download(al::Array<float, X::rank>(values)), expected);
}

void making(const al::Queue& q, const Matrix& a) {
    CHECK(holds(al::ones(q, {1, 2}), {1, 1}) && al::empty_like(a).shape() == a.shape());
    CHECK(holds(al::zeros_like(a), {0, 0, 0, 0}) && holds(al::ones_like(a), {1, 1, 1, 1}));
    CHECK(holds(al::full_like(a, 7), {7, 7, 7, 7}));
    const auto [rows, columns] = al::meshgrid(a.row(0), a.row(1), al::Indexing::ij);
    const auto [xs, ys] = al::meshgrid(a.row(0), a.row(1), al::Indexing::xy);
    CHECK(holds(rows, {1, 1, 2, 2}) && holds(columns, {3, 4, 3, 4}));
    CHECK(holds(xs, {1, 2, 1, 2}) && holds(ys, {3, 3, 4, 4}));
    CHECK(holds(al::tril(a) - al::triu(a, 1), {1, -2, 3, 4}));
    CHECK(holds(al::fftfreq<float>(q, 4), {0, 0.25, -0.5, -0.25}) && holds(al::rfftfreq(q, 2, 0.5F), {0, 1}));
}

void rearranging(const al::Queue& q, const Matrix& a) {
    CHECK(holds(al::stack(a.row(1), a.row(0), 1), {3, 1, 4, 2}) && holds(al::unstack(a, 1)[0], {1, 3}));
    CHECK(holds(al::squeeze(al::expand_dims(al::diagonal(a), 1), -1), {1, 4}));
    CHECK(holds(al::moveaxis(a, 0, 1), {1, 3, 2, 4}) && holds(al::matrix_transpose(a), {1, 3, 2, 4}));
    const auto [wide, whole] = al::broadcast_arrays(a.row(0), a);
    CHECK(holds(wide, {1, 2, 1, 2}) && whole.size() == 4 && holds(al::broadcast_to(a.row(1), {2, 2}), {3, 4, 3, 4}));
    CHECK(holds(al::repeat(a, 2, 1), {1, 1, 2, 2, 3, 3, 4, 4}) && holds(al::diff(a, al::Axis{0}), {2, 2}));
    CHECK(holds(al::take_along_axis(a, al::upload(q, {1, 0}, {2, 1})), {2, 3}));
    CHECK(holds(al::fftshift(a), {4, 3, 2, 1}) && holds(al::ifftshift(a, 0), {3, 4, 1, 2}));
}

void computing(const Matrix& a) {
    CHECK(holds(al::floor_divide(a, -3) * 10 + al::mod(a, -3), {-12, -11, -10, -22}));
    CHECK(holds(al::logaddexp(al::square(a), -100) * al::reciprocal(a), {1, 2, 3, 4}));
    CHECK(holds(al::logical_xor(a > 1, a > 3), {0, 1, 1, 0}));
    CHECK(holds(al::outer(a.row(0), a.row(1)), {3, 4, 6, 8}) && al::trace(a) == 5);
    CHECK(al::vecdot(a.row(0), a.row(1)) == 11 && al::tensordot(a, a) == 30);
}

}  // namespace

int main() try {
    const al::Queue q{al::default_device()};
    const Matrix a = al::upload(q, {1.F, 2.F, 3.F, 4.F}, {2, 2});
    making(q, a);
    rearranging(q, a);
    computing(a);
} catch (const al::Error& error) {
    std::puts(error.what());
    return 1;
}
