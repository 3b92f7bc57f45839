// What expressions allocate, keep alive and record.
#include "support/harness.hpp"

#include <anylane/array.hpp>

#include <chrono>
#include <numeric>
#include <thread>

namespace expression_memory_tests {

using Ints = std::vector<int>;

TEST_CASE("an expression keeps its operands alive") {
    const al::Queue queue = test::queue(al::async);
    auto a = al::upload(queue, {1, 2});
    const auto sum = a + al::upload(queue, {10, 20});
    const auto others = al::upload(queue, {-1, -1});
    a = al::Array<int>();
    CHECK(al::download(sum) == Ints{11, 22});
    CHECK(al::download(others) == Ints{-1, -1});
}

TEST_CASE("a slice that was moved from still keeps its memory alive") {
    const al::Queue queue = test::queue();
    std::vector<al::Subarray<int>> slices{al::upload(queue, {1, 2})};
    {
        // NOLINTNEXTLINE(performance-move-const-arg): that a move only copies is what is tested
        const al::Subarray<int> moved = std::move(slices[0]);
    }
    const auto others = al::upload(queue, {-1, -1});
    CHECK(al::download(queue, slices[0]) == Ints{1, 2});
}

TEST_CASE("a target that passes the caches by is written exactly, at any alignment") {
    const al::Queue queue = test::queue();
    const al::Index size = (test::on_emulated_gpu() ? 4 << 10 : 4 << 20) + 3;  // only a CPU's own paths stream
    const auto counts = al::arange(queue, static_cast<int>(size));
    for (const al::Index first : {0, 1, 4}) {
        auto out = al::full(queue, size + 8, -1);
        out.slice(al::Slice{first, first + size}) = counts;
        Ints expected(static_cast<std::size_t>(size) + 8, -1);
        std::iota(expected.begin() + first, expected.begin() + first + size, 0);
        const bool is_exact = al::download(out) == expected;
        CHECK(is_exact);
    }
}

TEST_CASE("a statement on existing arrays takes no memory, unless its sides overlap") {
    const al::Queue queue = test::queue();
    al::Array a = al::zeros<int>(queue, al::Shape<2>{1000, 3});
    const auto row = al::upload(queue, {1, 2, 3});
    const auto requests = [&] { return queue.device().memory_stats().system_allocations; };
    queue.wait();
    queue.device().release_memory();
    const auto before = requests();
    a += row;
    a.col(0) = a.col(1) + a.col(2);
    a.row(0) = a.row(1) + a.row(2);
    CHECK(requests() == before);
    a += a.row(0);
    CHECK(requests() == before + 1);
    CHECK(al::download(a.row(999)) == Ints{15, 6, 9});
}

TEST_CASE("adding fresh arrays a thousand times takes the memory of a few") {
    const al::Queue queue = test::queue();
    constexpr al::Index size = 4096;
    al::Array sum = al::zeros<int>(queue, size);
    const auto reserved = [&] { return queue.device().memory_stats().in_use + queue.device().memory_stats().cached; };
    queue.wait();
    queue.device().release_memory();
    const al::Index before = reserved();
    for (int round = 0; round < 1000; ++round) sum += al::full(queue, size, 2);
    CHECK(reserved() - before <= 3 * size * 4);
    CHECK(al::download(sum) == Ints(size, 2000));
}

// `statement(target, source)` leaves {7,7} in `target`, though another queue is yet to write those to `source`, and is
// then told to overwrite them.
template <class Statement>
void check_order(const Statement& statement) {
    for (const bool holds_source : {true, false}) {
        const al::Queue own = test::queue(al::async);
        const al::Queue other = test::queue(al::async);
        auto target = al::upload(own, {0, 0});
        auto source = al::upload(other, {1, 1});
        (holds_source ? other : own).host([] { std::this_thread::sleep_for(std::chrono::milliseconds(10)); });
        al::fill(other, source, 7);
        statement(target, source);
        al::fill(other, source, 9);
        if (!holds_source) other.wait();
        CHECK(al::download(target) == Ints{7, 7});
    }
}

TEST_CASE("a statement keeps its place in the work of all of its arrays' queues") {
    using Array = al::Array<int>;
    check_order([](Array& target, const Array& source) { target = source; });
    check_order([](Array& target, const Array& source) { target += source; });
    check_order([](Array& target, const Array& source) { target = Array(target + source); });
    check_order(
        [](Array& target, const Array& source) { target = al::concatenate(target.slice(al::Slice{0, 0}), source); });
}

TEST_CASE("an array is made of one with other elements") {
    const al::Queue queue = test::queue();
    const al::Array<float> reals = al::upload(queue, {1, -2});
    CHECK(reals.queue() == queue);
    CHECK(al::download(reals) == std::vector{1.f, -2.f});
}

TEST_CASE("a shape may be written in braces, with integers of any types") {
    const al::Queue queue = test::queue();
    const std::size_t rows = 2;
    const al::Shape<2> shape{2, 3};
    const auto counts = al::upload(queue, {1, 2, 3, 4, 5, 6});
    CHECK(al::zeros(queue, {rows, 3}).shape() == shape);
    CHECK(al::download(al::full(queue, {rows}, 4)) == Ints{4, 4});
    CHECK(al::reshape(counts, {rows, -1}).shape() == shape);
    CHECK(al::tile(counts, {rows, 1}).shape() == al::Shape<2>{2, 6});
    const auto same = [](const auto& a, const auto& b) { return al::download(a) == al::download(b); };
    CHECK(same(al::random_uniform(queue, {rows, 3}, 1), al::random_uniform(queue, shape, 1)));
    CHECK(same(al::random_uniform(queue, {rows, 3}, 1, 2, 5), al::random_uniform(queue, shape, 1, 2, 5)));
    CHECK(same(al::random_normal(queue, {rows, 3}, 1, 2, 5), al::random_normal(queue, shape, 1, 2, 5)));
}

TEST_CASE("assignments are recorded in a graph, and index arrays are refused there") {
    const al::Queue queue = test::queue();
    auto a = al::upload(queue, {1, 2, 3});
    const auto indices = al::upload(queue, std::vector<al::Index>{0});
    al::Graph graph{queue.device()};
    graph.add([&](al::Queue& node) { al::assign(node, a, a + al::flip(a)); });
    graph.run(queue);
    graph.run(queue);
    CHECK(al::download(a) == Ints{8, 8, 8});
    test::check_error([&] { graph.add([&](al::Queue&) { a += a; }); }, {"operator+=", "node"});
    test::check_error([&] { graph.add([&](al::Queue&) { al::take(a, indices); }); }, {"take", "node"});
}

TEST_CASE("rows of any width are computed once, in place or not, and their neighbours stay") {
    const al::Queue queue = test::queue();
    test::Random random(11);
    for (al::Index width = 1; width < 1200; width += 1 + width / 5) {
        CAPTURE(width);
        const al::Index height = random.between(2, 40);
        const al::Index pitch = width + 2;
        std::vector<int> values(height * pitch);
        for (int& value : values) value = static_cast<int>(random.between(-99, 99));
        const auto given = al::upload(queue, values, {height, pitch});
        const auto column = given.slice(al::all, al::Slice{0, 1});
        const auto row = given.slice(al::Slice{0, 1}, al::Slice{1, -1});
        al::Array<int, 2> other = given;
        al::Array<int, 2> same = given;
        other.slice(al::all, al::Slice{1, -1}) = given.slice(al::all, al::Slice{1, -1}) * column + row;
        same.slice(al::all, al::Slice{1, -1}) = same.slice(al::all, al::Slice{1, -1}) * column + row;
        std::vector<int> expected = values;
        for (al::Index i = 0; i < height; ++i)
            for (al::Index j = 1; j <= width; ++j)
                expected[i * pitch + j] = values[i * pitch + j] * values[i * pitch] + values[j];
        CHECK(al::download(other) == expected);
        CHECK(al::download(same) == expected);
    }
}

}  // namespace expression_memory_tests
