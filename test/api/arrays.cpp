// Whole arrays: making, computing, indexing, reducing and printing them, and with WITH_FFT transforming them.
#include "check.hpp"

#include <anylane/anylane.hpp>

#if defined(WITH_FFT)
#include <anylane/interop/fft.hpp>
#endif

struct AddTo {
    ANYLANE_FN float operator()(float value, int more) const { return value + static_cast<float>(more); }
};

namespace {

using Matrix = al::Array<float, 2>;

bool holds(const auto& values, std::initializer_list<double> expected) { return has(al::download(values), expected); }

void making(const al::Queue& q) {
    CHECK(holds(al::full(q, {1, 2}, 3.f), {3, 3}) && holds(al::zeros(q, 2), {0, 0}));
    CHECK(holds(al::identity(q, 2), {1, 0, 0, 1}) && holds(al::arange<float>(q, 1, 6, 2), {1, 3, 5}));
    CHECK(holds(al::linspace(q, 0.f, 1.f, 3), {0, 0.5, 1}));
    CHECK(holds(al::random_uniform(q, 1, 7), {al::Philox{7}.uniform<float>(0)}));
    CHECK(holds(al::random_normal(q, 1, 7), {al::Philox{7}.normal<float>(0)}));
    const al::Array<float> reals = al::upload(q, {1, 2});
    CHECK(holds(al::concatenate(reals, reals), {1, 2, 1, 2}) && printed(reals) == "float (2)\n[1 2]\n");
    const al::ElementInfo info = al::element_info(reals);
    CHECK(info.name == "float" && info.bytes == 4 && info.is_real && info.is_signed);
    CHECK(!info.is_bool && !info.is_integer && !info.is_complex);
}

template <class Node, int Rank>
bool describes(const al::Expression<Node, Rank>& values, const Matrix& operand) {
    using Values = al::Expression<Node, Rank>;
    static_assert(al::ArrayLike<Values> && same<al::ElementOf<Values>, typename Values::value_type> &&
                  Values::rank == 2);
    return values.shape() == operand.shape() && values.size() == operand.size() && values.queue() == operand.queue();
}

void expressions(const al::Queue& q) {
    Matrix a = al::upload(q, {1.f, 2.f, 3.f, 4.f}, {2, 2});
    const auto lazy = al::select(a > 1 && !(a == 4), al::sqrt(a * a) - a.row(0), al::max(-a / 2, -1));
    al::Array b = lazy;
    CHECK(describes(lazy, a) && holds(b, {-0.5, 0, 2, -1}));
    b = al::cast<float>((al::cast<int>(al::map(AddTo{}, a, 1)) << 1 | 1) % 4);
    CHECK(holds(b, {1, 3, 1, 3}));
    b += a;
    al::where(b > 4, b) = 0;
    CHECK(holds(b, {2, 0, 4, 0}));
    al::assign(q, b.view(), al::transpose(b));
    CHECK(holds(b, {2, 4, 0, 0}) && holds(al::imag(al::complex(a, b)), {2, 4, 0, 0}));
    CHECK(throws([&] { return a + al::zeros(q, 3); }));
}

void indexing(const al::Queue& q) {
    Matrix a = al::upload(q, {0.f, 1.f, 2.f, 3.f, 4.f, 5.f}, {2, 3});
    const al::Subarray<float, 2> right = a.slice(al::all, al::Slice{.begin = 1, .end = 3, .step = 1});
    CHECK(has(al::download(q, right.view()), {1, 2, 4, 5}) && holds(right.col(-1), {2, 5}));
    CHECK(holds(right.row(1), {4, 5}) && holds(right.slice(0, al::Slice{.step = -1}), {2, 1}));
    CHECK(holds(al::reshape(a, {3, -1}).row(1), {2, 3}) && holds(al::flip(a.col(0)), {3, 0}));
    CHECK(holds(al::shift(a.row(0), 1, 0), {2, 0, 1}) && holds(al::tile(a.col(1), 2), {1, 4, 1, 4}));
    const auto places = al::upload(q, {2, 0});
    CHECK(holds(al::take(a.row(1), places), {5, 3}) && holds(a[a > 3], {4, 5}));
    al::put(a.row(0), places, 9);
    a.col(1) = 7;
    CHECK(holds(a, {9, 7, 9, 3, 7, 5}));
}

void reductions(const al::Queue& q) {
    const Matrix a = al::upload(q, {1.f, 4.f, 3.f, 0.f}, {2, 2});
    CHECK(al::sum(a) == 8 && al::mean(a) == 2 && al::count(a) == 3 && al::any(a) && !al::all(a));
    CHECK(al::any_of(a) && !al::all_of(a) && al::argmax(a).index == 1 && al::dot(a.row(0), a.row(1)) == 3);
    CHECK(near(al::variance(a, al::Variance::population), 2.5) && near(al::variance(a, al::Variance::sample), 10. / 3));
    CHECK(holds(al::product(a, 1), {4, 0}) && holds(al::min(a, al::Axis{0}), {1, 0}) &&
          holds(al::argmin(a, 1), {0, 1}));
    CHECK(al::sum(a, al::KeptAxis{1}).shape() == al::Shape<2>{2, 1} && holds(al::cumulative_sum(a, 0), {1, 4, 4, 4}));
    al::Array<float> line{q, 2};
    al::sum(q, a, line, 0);
    CHECK(holds(line, {4, 4}));
    Matrix out = al::matmul(a, a);
    CHECK(holds(out, {13, 4, 3, 12}));
    al::matmul(q, al::identity(q, 2), a, out);
    al::cumulative_sum(q, out, out, 1);
    CHECK(holds(out, {1, 5, 3, 3}));
}

#if defined(WITH_FFT)
void transforms(const al::Queue& q) {
    const auto x = al::upload(q, {1.f, 2.f, 3.f, 4.f}, {1, 2, 2});
    const auto real = [](const auto& z, std::initializer_list<double> values) { return holds(al::real(z), values); };
    CHECK(real(al::fft(x), {3, -1, 7, -1}) && real(al::ifft(x, 1), {2, 3, -1, -1}));
    CHECK(real(al::fft2(x), {10, -2, -4, 0}) && real(al::ifft2(x), {2.5, -0.5, -1, 0}));
    CHECK(real(al::fft3(x), {10, -2, -4, 0}) && real(al::ifft3(x), {2.5, -0.5, -1, 0}));
    CHECK(holds(al::irfft2(al::rfft2(x)), {1, 2, 3, 4}) && holds(al::irfft3(al::rfft3(x)), {1, 2, 3, 4}));
    const al::FftOptions<1> options{.length = {4}, .scale = 2., .measure = false};
    CHECK(real(al::rfft(x, -1, options), {6, 2, -2, 14, 6, -2}));
    al::Array<float, 3> out{q, x.shape()};
    al::irfft(q, al::rfft(x), out);
    CHECK(holds(out, {1, 2, 3, 4}));
}
#endif

}  // namespace

int main() try {
    const al::Queue q{al::default_device()};
    making(q);
    expressions(q);
    indexing(q);
    reductions(q);
#if defined(WITH_FFT)
    transforms(q);
#endif
} catch (const al::Error& error) {
    std::puts(error.what());
    return 1;
}
