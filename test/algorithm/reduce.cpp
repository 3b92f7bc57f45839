// Reductions of whole ranges.
#include "inputs.hpp"

#include <anylane/algorithm/pointers.hpp>
#include <anylane/algorithm/reduce.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <thread>

#if defined(_OPENMP)
#include <omp.h>
#endif

// A user's namespace, with a function of the name and the parameters of one inside the library.
namespace reduce_lookup_test {

struct Count {
    int value;
};

struct Add {
    ANYLANE_FN Count operator()(Count a, Count b) const { return {a.value + b.value}; }
};

template <class F>
ANYLANE_FN Count combine(F /*f*/, Count a, Count /*b*/) {
    return a;
}

}  // namespace reduce_lookup_test

namespace reduce_test {

using test::Span;

// Counts what it is given.
struct Join {
    ANYLANE_FN Span operator()(Span a, Span b) const {
        return {al::min(a.low, b.low), al::max(a.high, b.high), a.count + b.count};
    }
};

struct ToSpan {
    ANYLANE_FN Span operator()(int value) const { return {value, value, 1}; }
};

struct SquaredDifference {
    template <al::AnySimd P>
    ANYLANE_FN P operator()(P a, P b) const {
        return (a - b) * (a - b);
    }
};

struct Moments {
    template <al::AnySimd P>
    ANYLANE_FN al::Vec<P, 2> operator()(P x) const {
        return {x, x * x};
    }
};

}  // namespace reduce_test

TEST_CASE("a product of any short length at any offset equals a loop's") {
    const al::Queue queue = test::queue();
    test::Random random(7);
    std::vector<std::uint32_t> values{3, 1, 5};
    while (values.size() < 100) values.push_back(random.any<std::uint32_t>() | 1U);
    const auto array = al::upload(queue, values);
    CHECK(al::reduce(queue, array.view().subview(0, 3), 1U, al::multiplies{}) == 15);
    int wrong = 0;
    for (int offset = 0; offset < 32; ++offset) {
        for (int size = 0; size <= 65; ++size) {
            const auto first = values.begin() + offset;
            wrong += al::reduce(queue, array.view().subview(offset, size), 7U, al::multiplies{}) !=
                     std::accumulate(first, first + size, 7U, std::multiplies{});
        }
    }
    CHECK(wrong == 0);
}

TEST_CASE("reductions around the edges of tiles equal the standard library's") {
    using namespace reduce_test;
    const al::Queue queue = test::queue(al::async);
    test::Random random(8);
    for (const al::Index size : test::edge_sizes()) {
        CAPTURE(size);
        const std::vector<int> x = test::random_values(random, size);
        const std::vector<int> y = test::random_values(random, size);
        const auto xs = al::upload(queue, x);
        const auto ys = al::upload(queue, y);
        CHECK(al::reduce(queue, xs, 100) == std::accumulate(x.begin(), x.end(), 100));
        CHECK(al::transform_reduce(queue, xs, ys, 3, al::plus{}, al::vectorized(SquaredDifference{})) ==
              std::inner_product(x.begin(), x.end(), y.begin(), 3, std::plus{},
                                 [](int a, int b) { return (a - b) * (a - b); }));
        CHECK((al::transform_reduce(queue, xs, Span{500, -500, 0}, Join{}, ToSpan{}) ==
               Span{std::ranges::min(x), std::ranges::max(x), static_cast<int>(size)}));
    }
}

TEST_CASE("a reduction of a pitched box skips the gaps, whether its rows are short or long") {
    const al::Queue queue = test::queue();
    test::Random random(9);
    for (const auto shape : {al::Shape<2>{50, 70}, al::Shape<2>{40000, 5}, al::Shape<2>{37, 1500}}) {
        const std::vector<int> values = test::random_values(random, shape.product());
        const auto array = al::upload(queue, values, shape);
        const auto box = array.view().subview({2, 3}, shape - 4);
        const std::vector<int> inside = al::download(queue, box);
        CHECK(al::reduce(queue, box) == std::accumulate(inside.begin(), inside.end(), 0));
        CHECK(al::reduce(queue, array) == std::accumulate(values.begin(), values.end(), 0));
    }
}

TEST_CASE("reductions take lazy ranges and pointers") {
    const al::Queue queue = test::queue();
    for (const al::Index size : test::sizes_around({1, 8, 40000}))
        CHECK(al::reduce(queue, al::iota(-3, size - 3)) == size * (size - 7) / 2);

    const auto array = al::upload(queue, {3, 1, 4, 1, 5});
    const int* const x = array.data();
    const auto squared = al::vectorized(reduce_test::SquaredDifference{});
    CHECK(al::reduce(queue, x, x + 5) == 14);
    CHECK(al::reduce(queue, x, x + 5, al::maximum{}) == 5);
    CHECK(al::transform_reduce(queue, x, x + 3, x + 2, 100, al::plus{}, squared) == 102);
    al::Array<int> out{queue, 2};
    al::reduce_into(queue, x + 1, x + 4, out.data(), 10);
    al::transform_reduce_into(queue, x, x + 2, x + 1, out.data() + 1, 0, al::plus{}, squared);
    CHECK(al::download(out) == std::vector<int>{16, 13});
    test::check_error([&] { al::reduce(queue, x + 1, x); }, {"reduce on", "no range"});
}

TEST_CASE("several reductions share one pass") {
    const al::Queue queue = test::queue();
    test::Random random(11);
    for (const al::Index size : test::sizes_around({2, 32, 16384})) {
        CAPTURE(size);
        const std::vector<int> x = test::random_values(random, size, -99, 99);
        const auto xs = al::upload(queue, x);
        const auto [low, high] = al::reduce(queue, xs, al::combined(al::minimum{}, al::maximum{}));
        CHECK((low == std::ranges::min(x) && high == std::ranges::max(x)));
        CHECK(al::transform_reduce(queue, xs, al::Vec{7, 50}, al::combined(al::plus{}, al::maximum{}),
                                   al::vectorized(reduce_test::Moments{})) ==
              al::Vec{std::accumulate(x.begin(), x.end(), 7), std::max({50, low * low, high * high})});
    }
}

TEST_CASE("an _into form does not wait, and leaves the bits that its twin returns") {
    const al::Queue queue = test::queue(al::async);
    test::Random random(12);
    std::vector<float> values(test::on_cpu() ? 4200000 : 600001);  // past what a CPU's caller finishes itself
    for (float& value : values) value = static_cast<float>(random.fraction() - 0.25);
    const auto array = al::upload(queue, values);
    const std::vector<al::Index> sizes{0, 1, 77, 16384, 16385, 600000, array.size()};
    al::Array<float, 2> sums{queue, {sizes.size(), 1}};
    std::vector<float> expected;
    expected.reserve(sizes.size());
    for (const al::Index size : sizes) expected.push_back(al::reduce(queue, array.view().subview(0, size), 0.1F));

    // A real GPU may wait for the held queue when it allocates.
    const al::UserEvent release;
    if (!test::on_real_gpu()) queue.wait_for(release);
    for (al::Index i = 0; const al::Index size : sizes)
        al::reduce_into(queue, array.view().subview(0, size), sums.view().row(i++), 0.1F);
    release.signal();
    CHECK(al::download(sums) == expected);
    test::check_error([&] { al::reduce_into(queue, array, sums); }, {"reduce_into", "(7,1)", "one element"});
}

TEST_CASE("a reduction inside its queue's own work throws, and leaves nothing behind") {
    if (!test::on_cpu()) return;
    const al::Queue queue = test::queue();
    const auto array = al::upload(queue, {1, 2, 3});
    std::string message;
    queue.host([&] { message = test::error_of([&] { al::reduce(queue, array); }); });
    CHECK(message.find("cannot wait") != std::string::npos);
    CHECK(al::reduce(queue, array) == 6);
}

TEST_CASE("init is used once, and the accumulator has the common type") {
    const al::Queue queue = test::queue();
    CHECK(al::reduce(queue, al::upload(queue, std::vector<int>(100000, 1)), 100) == 100100);
    const auto half_and_half = al::reduce(queue, al::upload(queue, {0.5F, 0.5F}), 0);
    STATIC_REQUIRE(std::is_same_v<decltype(half_and_half), const float>);
    CHECK(half_and_half == 1.0F);
    CHECK(al::reduce(queue, al::upload(queue, std::vector<std::uint8_t>(1000, 255)), std::int64_t{1} << 40) ==
          (std::int64_t{1} << 40) + 255000);
}

TEST_CASE("with no init, the accumulator is as wide as that of sum") {
    const al::Queue queue = test::queue();
    const auto bytes = al::upload(queue, std::vector<std::uint8_t>(1000, 200));
    CHECK(al::reduce(queue, bytes) == 200000);
    CHECK(al::reduce(queue, bytes, al::plus{}) == 200000);
    CHECK(al::reduce(queue, al::upload(queue, std::vector<int>(4, 1 << 30))) == al::Index{1} << 32);
    STATIC_REQUIRE(std::is_same_v<decltype(al::reduce(queue, bytes, al::maximum{})), std::uint8_t>);
    STATIC_REQUIRE(std::is_same_v<decltype(al::reduce(queue, al::Array<al::Half>{})), float>);
}

#if defined(_OPENMP) && !ANYLANE_HAS_VENDOR
TEST_CASE("few costly elements are spread over all threads") {
    constexpr int threads = 8;
    const al::Queue queue{al::device("openmp"), al::Threads{threads}};
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    std::atomic<unsigned> seen{0};
    // Once the others have been called, each thread's elements wait for all to have some.
    const auto costly = [&](al::Index i) {
        if (i == 0) std::this_thread::sleep_for(std::chrono::microseconds(10));
        if (omp_in_parallel() != 0) seen |= 1U << omp_get_thread_num();
        while (seen != 0 && seen != (1U << threads) - 1 && std::chrono::steady_clock::now() < deadline)
            std::this_thread::yield();
        return i;
    };
    CHECK(al::transform_reduce(queue, al::iota(4096), 0, al::plus{}, costly) == 4096 * 4095 / 2);
    CHECK(seen == (1U << threads) - 1);
}
#endif

TEST_CASE("a sum of 16-bit floats is rounded once") {
    const al::Queue queue = test::queue();
    const al::BFloat16 tenth{0.1F};
    const auto tenths = al::upload(queue, std::vector<al::BFloat16>(100000, tenth));
    const al::BFloat16 expected{100000 * static_cast<float>(tenth)};
    al::Array<al::BFloat16> sum{queue, 1};
    al::reduce_into(queue, tenths, sum);
    const al::BFloat16 rounded = al::reduce(queue, tenths, al::BFloat16{0.F});
    CHECK(static_cast<float>(rounded) == static_cast<float>(expected));
    CHECK(static_cast<float>(al::download(sum)[0]) == static_cast<float>(expected));
}

TEST_CASE("a reduction takes a lambda, and counts bools") {
    const al::Queue queue = test::queue();
    const auto flags = al::upload(queue, {true, false, true, true});
    const int weight = 5;
    const auto weigh = [=] ANYLANE_FN(bool flag) { return flag ? weight : 1; };
    CHECK(al::transform_reduce(queue, flags, 0, al::plus{}, weigh) == 16);
    CHECK(al::reduce(queue, flags) == 3);
}

TEST_CASE("minimum and maximum make up no identity, and skip NaN") {
    const al::Queue queue = test::queue();
    const float inf = HUGE_VALF;
    CHECK(al::reduce(queue, al::upload(queue, std::vector<float>(10, inf)), al::minimum{}) == inf);
    CHECK(al::reduce(queue, al::upload(queue, {-3, -2}), al::maximum{}) == -2);
    std::vector<float> values(20000, std::nanf(""));
    CHECK(std::isnan(al::reduce(queue, al::upload(queue, values), al::minimum{})));
    values[17000] = -0.5F;
    values[19999] = 0;
    CHECK(al::reduce(queue, al::upload(queue, values), al::minimum{}) == -0.5F);
}

TEST_CASE("an empty range gives init, or an error where there is none") {
    const al::Queue queue = test::queue();
    const al::Array<int> empty{queue, 0};
    const auto three = al::upload(queue, {1, 2, 3});
    CHECK(al::reduce(queue, empty, 42) == 42);
    test::check_error([&] { al::reduce(queue, empty, al::maximum{}); },
                      {"reduce on " + queue.device().name(), "empty"});
    test::check_error(
        [&] {
            al::transform_reduce(queue, three, empty, 0, al::plus{}, al::vectorized(reduce_test::SquaredDifference{}));
        },
        {"transform_reduce", "(3) and (0)"});
}

TEST_CASE("a reduction calls no function of its elements' namespace") {
    using reduce_lookup_test::Count;
    const auto ones = al::upload(test::queue(), std::vector<Count>(1000, {1}));
    CHECK(al::reduce(ones.queue(), ones, Count{0}, reduce_lookup_test::Add{}).value == 1000);
}

TEST_CASE("a float sum has the same bits in every run and with any thread count") {
    test::Random random(10);
    std::vector<float> values(300001);
    for (float& value : values) value = static_cast<float>(random.fraction() - 0.25);
    const auto array = al::upload(test::queue(), values);
    const float first = al::reduce(array.queue(), array, 0);
    CHECK(std::abs(first / std::accumulate(values.begin(), values.end(), 0.0) - 1) < 1e-6);
    for (const int threads : {1, 2, 3, 7}) CHECK(al::reduce(test::queue(al::Threads{threads}), array, 0) == first);
}

TEST_CASE("a float sum does not stall at 2^24", "[.slow]") {
    const al::Queue queue = test::queue();
    CHECK(al::reduce(queue, al::upload(queue, std::vector<float>(1 << 25, 1)), 0) == 33554432.0F);
}

TEST_CASE("a range may have more than 2^31 elements", "[.slow]") {
    const al::Queue queue = test::queue();
    al::Array<std::uint8_t> ones{queue, (al::Index{1} << 31) + 5};
    al::fill(queue, ones, 1);
    CHECK(al::reduce(queue, ones, std::int64_t{0}) == 2147483653);
}

TEST_CASE("a GPU's sum of a million floats gives each run of its order a thread") {
    namespace detail = al::detail;
    using Sum = detail::Total<float, float, al::plus>;
    const detail::FoldOnGpu<Sum, float> kernel{{}, detail::first_level<Sum>({1, 1 << 20, 1}, false), {}};
    CHECK(kernel.grid().blocks[0] == 256);
    CHECK(kernel.grid().threads == 256);
}
