// The extremes of a range, its elements that satisfy a predicate, and the places of values in a sorted one.
#include "inputs.hpp"

#include <anylane/algorithm/extrema.hpp>
#include <anylane/algorithm/pointers.hpp>
#include <anylane/algorithm/search.hpp>

#include <algorithm>
#include <cmath>

namespace search_test {

using test::HighBits;

struct Above {
    int limit;
    ANYLANE_FN auto operator()(auto value) const { return value > limit; }
};

struct WiderFirst {
    ANYLANE_FN bool operator()(test::Span span, al::Index width) const { return span.high - span.low > width; }
};

}  // namespace search_test

TEST_CASE("argmin and argmax give the first extreme, like the standard library") {
    const al::Queue queue = test::queue();
    test::Random random(30);
    for (const al::Index size : test::edge_sizes()) {
        CAPTURE(size);
        // A few ties for each extreme, anywhere.
        const auto reals = test::random_values<float>(random, size, 0, size / 4);
        const auto shorts = test::random_values<std::int16_t>(random, size, -size / 8, size / 8);
        const auto low = al::argmin(queue, al::upload(queue, reals));
        const auto high = al::argmax(queue, al::upload(queue, shorts));
        CHECK(low.index == std::ranges::min_element(reals) - reals.begin());
        CHECK(low.value == std::ranges::min(reals));
        CHECK(high.index == std::ranges::max_element(shorts) - shorts.begin());
        CHECK(high.value == std::ranges::max(shorts));
    }
}

TEST_CASE("argmin skips NaN unless all are NaN, and refuses an empty range") {
    const al::Queue queue = test::queue();
    const float nan = std::nanf("");
    const auto few = al::upload(queue, {nan, -0.5F, nan, 0.0F});
    const auto [value, index] = al::argmin(queue, few.data(), few.data() + 4);
    CHECK((value == -0.5F && index == 1));

    std::vector<float> values(40003, nan);
    al::Array<al::Indexed<float>> out{queue, 1};
    al::argmin_into(queue, al::upload(queue, values), out);
    CHECK((std::isnan(al::download(out)[0].value) && al::download(out)[0].index == 0));
    for (const al::Index place : {40002, 33000, 16385, 17}) {
        values.data()[place] = HUGE_VALF;
        CHECK(al::argmin(queue, al::upload(queue, values)).index == place);
    }
    test::check_error([&] { al::argmin_into(queue, few.view().subview(0, 0), out); }, {"argmin_into", "empty"});
}

TEST_CASE("count_if and find_if equal the standard library's") {
    using namespace search_test;
    const al::Queue queue = test::queue();
    test::Random random(31);
    for (const al::Index size : test::edge_sizes()) {
        const std::vector<int> values = test::random_values(random, size, 0, size);
        const auto array = al::upload(queue, values);
        CHECK(al::count_if(queue, array, HighBits{}) == std::ranges::count_if(values, HighBits{}));
        for (const al::Index limit : {size / 2, size - 2, size}) {
            CAPTURE(size, limit);
            const Above above{static_cast<int>(limit)};
            CHECK(al::find_if(queue, array, al::vectorized(above)) ==
                  std::ranges::find_if(values, above) - values.begin());
        }
    }
}

TEST_CASE("count_if and find_if take pointers, and leave results on the device") {
    using namespace search_test;
    const al::Queue queue = test::queue();
    const auto array = al::upload(queue, {3, 20, 4, 48, 5});
    const int* const x = array.data();
    CHECK(al::count_if(queue, x, x + 5, HighBits{}) == 2);
    CHECK(al::find_if(queue, x, x + 5, al::vectorized(Above{20})) == x + 3);
    CHECK(al::find_if(queue, x, x + 3, al::vectorized(Above{20})) == x + 3);

    al::Array<al::Index> out{queue, 4};
    al::count_if_into(queue, x, x + 2, out.data(), HighBits{});
    al::count_if_into(queue, x, x, out.data() + 1, HighBits{});
    al::find_if_into(queue, x + 2, x + 5, out.data() + 2, al::vectorized(Above{4}));
    al::find_if_into(queue, x, x, out.data() + 3, al::vectorized(Above{4}));
    CHECK(al::download(out) == std::vector<al::Index>{1, 0, 1, 0});
}

TEST_CASE("find_if counts in row-major order") {
    const al::Queue queue = test::queue();
    al::Array<int, 2> grid{queue, {20, 1100}};
    al::fill(queue, grid, 0);
    al::fill(queue, grid.view().subview({17, 5}, {3, 1095}), 16);
    for (const al::Index width : {7, 1090})
        CHECK(al::find_if(queue, grid.view().subview({1, 2}, {19, width}), search_test::HighBits{}) == 16 * width + 3);
}

TEST_CASE("lower_bound equals the standard library's, with NaN last") {
    const al::Queue queue = test::queue();
    test::Random random(32);
    for (const al::Index size : test::sizes_around({1, 4, 16, 64, 1024})) {
        CAPTURE(size);
        auto sorted = test::random_values<float>(random, size, 0, size);
        auto values = test::random_values<float>(random, size + 3, -1, size + 1);
        std::ranges::sort(sorted);
        std::vector<int> expected;
        expected.reserve(values.size() + 1);
        for (const float value : values)
            expected.push_back(static_cast<int>(std::ranges::lower_bound(sorted, value) - sorted.begin()));
        expected.push_back(static_cast<int>(size));
        values.push_back(std::nanf(""));
        sorted.resize(sorted.size() + size % 3, std::nanf(""));
        al::Array<int> places{queue, values.size()};
        al::lower_bound(queue, al::upload(queue, sorted), al::upload(queue, values), places);
        CHECK(al::download(places) == expected);
    }
}

TEST_CASE("lower_bound compares signed and unsigned integers by their values") {
    const al::Queue queue = test::queue();
    auto values = al::upload<std::uint64_t>(queue, {0, 2, ~std::uint64_t{0}});
    al::lower_bound(queue, al::iota(-3, 4), values, values);
    CHECK(al::download(values) == std::vector<std::uint64_t>{3, 5, 7});
}

#if !ANYLANE_HAS_VENDOR
TEST_CASE("a long double's NaN is in the order of any other") {
    const long double nan = std::nanl("");
    CHECK(al::detail::beats<false>(1.0L, nan));
    CHECK(al::detail::LessWithNanLast{}(1.0L, nan));
}
#endif

TEST_CASE("lower_bound takes an order, works in place, and refuses what cannot work") {
    using search_test::WiderFirst;
    const al::Queue queue = test::queue();
    const auto spans = al::upload(queue, std::vector<test::Span>{{0, 9, 0}, {2, 7, 0}, {1, 6, 0}, {3, 4, 0}});
    auto widths = al::upload<std::int8_t>(queue, {5, 10, 0, 1});
    std::int8_t* const w = widths.data();
    CHECK(al::lower_bound(queue, spans.data(), spans.data() + 4, w, w + 4, w, WiderFirst{}) == w + 4);
    CHECK(al::download(widths) == std::vector<std::int8_t>{1, 0, 4, 3});

    const al::Array<test::Span> many{queue, 128};
    test::check_error([&] { al::lower_bound(queue, many, widths, widths, WiderFirst{}); },
                      {"lower_bound", "127", "128"});
    test::check_error([&] { al::lower_bound(queue, spans, widths, widths.view().subview(0, 3), WiderFirst{}); },
                      {"lower_bound", "(4) and (3)"});
}
