// Inclusive and exclusive scans of whole ranges.
#include "scan/inputs.hpp"

#include <anylane/algorithm/pointers.hpp>
#include <anylane/algorithm/scan.hpp>

#include <cmath>
#include <numeric>

namespace scan_test {

// The elements [first, last). Two join only if they are neighbours, so any other use of the operation shows.
struct Interval {
    int first, last;
    bool operator==(const Interval&) const = default;
};

struct JoinNeighbours {
    int* misuses;

    ANYLANE_FN Interval operator()(Interval a, Interval b) const {
        if (a.last != b.first) al::atomic_add(*misuses, 1);
        return {a.first, b.last};
    }
};

// Large enough for the smallest tiles, and more aligned than shared memory.
struct alignas(32) Wide {
    std::int64_t parts[12];
    bool operator==(const Wide&) const = default;

    ANYLANE_FN Wide operator+(const Wide& other) const {
        Wide sum = *this;
        for (int i = 0; i < 12; ++i) sum.parts[i] += other.parts[i];
        return sum;
    }
};

// Keeps the latest value that is not zero, so the order of packs matters.
struct CarryForward {
    template <al::AnySimd P>
    ANYLANE_INLINE P operator()(P earlier, P later) const {
        return al::select(later == 0, earlier, later);
    }
};

struct ThrowOnNegative {
    ANYLANE_FN int operator()(int a, int b) const {
        if (b < 0) al::detail::fail_in_kernel("a negative value", b);
        return a + b;
    }
};

}  // namespace scan_test

TEST_CASE("sums of every edge length equal the standard library's, and touch nothing around them") {
    const al::Queue queue = test::queue();
    test::Random random(1);
    for (const al::Index size : scan_test::edge_sizes<int>()) {
        for (const bool aligned : {true, false}) {
            const al::Index from = aligned ? 0 : random.between(0, 17);
            const al::Index to = aligned ? 0 : random.between(1, 17);
            CAPTURE(size, from, to);
            const auto values = test::random_values<int>(random, from + size, -99, 99);
            const auto in = al::upload(queue, values);
            std::vector<int> expected(static_cast<std::size_t>(to + size + 20), -7);
            auto out = al::upload(queue, expected);

            al::inclusive_scan(queue, in.view().subview(from, size), out.view().subview(to, size));
            std::inclusive_scan(values.begin() + from, values.end(), expected.begin() + to);
            CHECK(scan_test::first_difference(al::download(out), expected) == -1);

            al::exclusive_scan(queue, in.view().subview(from, size), out.view().subview(to, size), 100);
            std::exclusive_scan(values.begin() + from, values.end(), expected.begin() + to, 100);
            CHECK(scan_test::first_difference(al::download(out), expected) == -1);
        }
    }
}

TEST_CASE("a scan keeps its operands' order, within tiles and across many") {
    using scan_test::Affine;
    const al::Queue queue = test::queue();
    auto three = al::upload(queue, std::vector<Affine>{{2, 1}, {3, 1}, {5, 1}});
    al::inclusive_scan(queue, three, three, scan_test::Compose{});
    CHECK(al::download(three) == std::vector<Affine>{{2, 1}, {6, 4}, {30, 21}});

    test::Random random(2);
    const Affine init{7, 9};
    for (const al::Index size : {scan_test::tile_of<Affine>() + 1, scan_test::many_tiles<Affine>()}) {
        CAPTURE(size);
        const auto maps = scan_test::random_maps(random, size);
        const auto in = al::upload(queue, maps);
        al::Array<Affine> out{queue, size};
        auto expected = maps;

        al::inclusive_scan(queue, in, out, scan_test::Compose{}, init);
        std::inclusive_scan(maps.begin(), maps.end(), expected.begin(), scan_test::Compose{}, init);
        CHECK(scan_test::first_difference(al::download(out), expected) == -1);

        al::exclusive_scan(queue, in, out, init, scan_test::Compose{});
        std::exclusive_scan(maps.begin(), maps.end(), expected.begin(), init, scan_test::Compose{});
        CHECK(scan_test::first_difference(al::download(out), expected) == -1);
    }
}

TEST_CASE("a vectorized operation keeps its operands' order too") {
    const al::Queue queue = test::queue();
    test::Random random(3);
    auto values = test::random_values<short>(random, 2 * scan_test::tile_of<short>() + 77, -3000, 99);
    for (short& value : values) value = std::max<short>(value, 0);
    auto array = al::upload(queue, values);
    al::inclusive_scan(queue, array, array, al::vectorized(scan_test::CarryForward{}));
    std::inclusive_scan(values.begin(), values.end(), values.begin(), [](short a, short b) { return b == 0 ? a : b; });
    CHECK(scan_test::first_difference(al::download(array), values) == -1);
}

TEST_CASE("a scan's operation sees only neighbouring runs of real elements") {
    using scan_test::Interval;
    const al::Queue queue = test::queue();
    auto misuses = al::upload(queue, {0});
    for (const al::Index size : scan_test::edge_sizes<Interval>()) {
        CAPTURE(size);
        std::vector<Interval> values;
        std::vector<Interval> expected;
        for (int i = 0; i < size; ++i) {
            values.push_back({i + 5, i + 6});
            expected.push_back({1, i + 5});
        }
        auto array = al::upload(queue, values);
        al::exclusive_scan(queue, array, array, Interval{1, 5}, scan_test::JoinNeighbours{misuses.data()});
        CHECK(scan_test::first_difference(al::download(array), expected) == -1);
    }
    CHECK(al::download(misuses)[0] == 0);
}

TEST_CASE("a large, overaligned struct is scanned over three levels of tiles") {
    using scan_test::Wide;
    const al::Queue queue = test::queue();
    const int radix = queue.device().info().warp_size;
    const al::Index tiles = radix == 16 || radix == 32 ? radix * radix + 36 : 130;
    std::vector<Wide> values(static_cast<std::size_t>(tiles * scan_test::tile_of<Wide>() + 3));
    test::Random random(4);
    for (Wide& value : values) value.parts[random.between(0, 11)] = random.between(1, 999);
    auto array = al::upload(queue, values);
    al::inclusive_scan(queue, array, array);
    std::partial_sum(values.begin(), values.end(), values.begin());
    CHECK(scan_test::first_difference(al::download(array), values) == -1);
}

TEST_CASE("a scan may be in place") {
    const al::Queue queue = test::queue();
    auto five = al::upload(queue, {3, 1, 4, 1, 5});
    al::exclusive_scan(queue, five, five, 0);
    CHECK(al::download(five) == std::vector{0, 3, 4, 8, 9});

    std::vector<int> expected(1000000);
    auto ones = al::upload(queue, std::vector<int>(expected.size(), 1));
    al::exclusive_scan(queue, ones, ones, 0);
    std::iota(expected.begin(), expected.end(), 0);
    CHECK(scan_test::first_difference(al::download(ones), expected) == -1);
}

TEST_CASE("a scan accumulates in the common type, and takes lazy ranges") {
    const al::Queue queue = test::queue();
    constexpr al::Index large = al::Index{1} << 40;
    auto three = al::upload(queue, std::vector<al::Index>{large, 1, 0});
    al::exclusive_scan(queue, three, three, 0);
    CHECK(al::download(three) == std::vector<al::Index>{0, large, large + 1});

    const al::Index size = scan_test::tile_of<int>() + 300;
    test::Random random(5);
    const auto bytes = test::random_values<std::uint8_t>(random, size, 0, 255);
    al::Array<int> sums{queue, size};
    al::inclusive_scan(queue, al::upload(queue, bytes), sums);
    std::vector<int> expected(bytes.size());
    std::inclusive_scan(bytes.begin(), bytes.end(), expected.begin(), std::plus{}, 0);
    CHECK(scan_test::first_difference(al::download(sums), expected) == -1);

    al::Array<al::Index> triangles{queue, size};
    al::inclusive_scan(queue, al::iota(size), triangles);
    std::vector<al::Index> closed_form(bytes.size());
    for (al::Index i = 0; i < size; ++i) closed_form.data()[i] = i * (i + 1) / 2;
    CHECK(scan_test::first_difference(al::download(triangles), closed_form) == -1);
}

TEST_CASE("a running maximum makes up no identity, and skips NaN") {
    const al::Queue queue = test::queue();
    std::vector<float> values(100, -3);
    values[40] = NAN;
    values[70] = -2;
    auto array = al::upload(queue, values);
    al::inclusive_scan(queue, array, array, al::maximum{});
    values[40] = -3;
    std::fill(values.begin() + 70, values.end(), -2.F);
    CHECK(al::download(array) == values);
}

TEST_CASE("running sums of floats do not stall") {
    const al::Queue queue = test::queue();
    // Slow builds start where single ones are already lost.
#if defined(__OPTIMIZE__)
    const al::Index size = test::on_simulator() ? 1 << 15 : 1 << 25;
#else
    const al::Index size = test::on_real_gpu() && !test::on_emulated_gpu() ? 1 << 25 : 1 << 18;
#endif
    const auto start = static_cast<float>((1 << 25) - size);
    al::Array<float> ones{queue, size};
    al::Array<float> sums{queue, size};
    al::fill(queue, ones, 1);
    al::inclusive_scan(queue, ones, sums, al::plus{}, start);
    const auto got = al::download(sums);
    CHECK(got.back() == 33554432);
    int wrong = 0;
    for (std::size_t i = 0; i < got.size(); i += 61)
        wrong += got[i] != static_cast<float>(double{start} + static_cast<double>(i + 1));
    CHECK(wrong == 0);

    auto halves = al::upload(queue, std::vector<al::Half>(5000, al::Half(1.F)));
    al::inclusive_scan(queue, halves, halves);
    CHECK(static_cast<float>(al::download(halves).back()) == 5000);
}

TEST_CASE("a scan's bits depend on neither the run nor the thread count") {
    test::Random random(6);
    std::vector<float> values(static_cast<std::size_t>(scan_test::many_tiles<float>()));
    for (float& value : values) value = static_cast<float>(random.fraction());
    const auto scan_on = [&](int threads) {
        const al::Queue queue = test::queue(al::Threads{threads});
        auto array = al::upload(queue, values);
        al::inclusive_scan(queue, array, array);
        return al::download(array);
    };
    const auto alone = scan_on(1);
    for (const int threads : {2, 7}) CHECK(scan_test::first_difference(scan_on(threads), alone) == -1);
    const double exact = std::accumulate(values.begin(), values.end(), 0.0);
    CHECK(std::abs(alone.back() - exact) < 1e-6 * exact);
}

TEST_CASE("scans on pointers return the output's end, and argument lookup finds them beside the standard's") {
    const al::Queue queue = test::queue();
    const auto in = al::upload(queue, {3, 1, 4, 1, 5});
    al::Array<int> out{queue, 5};
    using std::exclusive_scan;
    using std::inclusive_scan;
    CHECK(inclusive_scan(queue, in.data(), in.data() + 5, out.data()) == out.data() + 5);
    CHECK(al::download(out) == std::vector{3, 4, 8, 9, 14});
    CHECK(inclusive_scan(queue, in.data(), in.data() + 4, out.data(), al::plus{}, 10) == out.data() + 4);
    CHECK(al::download(out) == std::vector{13, 14, 18, 19, 14});
    CHECK(exclusive_scan(queue, in.data(), in.data() + 5, out.data()) == out.data() + 5);
    CHECK(al::download(out) == std::vector{0, 3, 4, 8, 9});
    CHECK(exclusive_scan(queue, in.data(), in.data(), out.data(), 1, al::plus{}) == out.data());
}

TEST_CASE("a scan refuses other sizes and partial overlap before it writes") {
    const al::Queue queue = test::queue();
    const std::vector values{1, 2, 3, 4, 5, 6};
    auto array = al::upload(queue, values);
    const auto part = [&](al::Index first, al::Index size) { return array.view().subview(first, size); };
    test::check_error([&] { al::inclusive_scan(queue, part(0, 2), part(2, 3)); }, {"inclusive_scan", "2", "3"});
    test::check_error([&] { al::exclusive_scan(queue, part(0, 4), part(1, 4), 0); }, {"exclusive_scan", "overlaps"});
    test::check_error([&] { al::exclusive_scan(queue, part(1, 4), part(0, 4), 0); }, {"overlaps"});
    const al::View bytes(reinterpret_cast<std::uint8_t*>(array.data()), 6);
    test::check_error([&] { al::inclusive_scan(queue, bytes, array); }, {"overlaps"});
    test::check_error([&] { al::inclusive_scan(queue, array.data() + 1, array.data(), array.data()); }, {"no range"});
    CHECK(al::download(array) == values);
}

TEST_CASE("an error in one tile's operation leaves no other tile waiting") {
    if (test::on_real_gpu()) return;
    const al::Queue queue = test::queue(al::Threads{3});
    std::vector<int> values(static_cast<std::size_t>(12 * scan_test::tile_of<int>()), 1);
    values[values.size() / 4 - 1] = -1;
    auto array = al::upload(queue, values);
    const auto scan_and_wait = [&] {
        al::inclusive_scan(queue, array, array, scan_test::ThrowOnNegative{});
        queue.wait();
    };
    test::check_error(scan_and_wait, {"a negative value"});
    al::fill(queue, array, 1);
    scan_and_wait();
    CHECK(al::download(array).back() == array.size());
}
