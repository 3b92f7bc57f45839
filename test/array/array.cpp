// Arrays as values, and their way to and from the host.
#include "support/harness.hpp"

namespace array_test {

struct NoDefault {
    explicit NoDefault(short initial) : value(initial) {}
    bool operator==(const NoDefault&) const = default;
    short value;
};

// Dropped after `main`, as the program's other static objects are.
al::Array<int> survivor;

}  // namespace array_test

TEST_CASE("a copy of an array is deep, and a move is not") {
    const al::Queue queue = test::queue(al::async);
    auto original = al::upload(queue, {1, 2, 3});
    auto copy = original;
    al::fill(queue, original, 9);
    CHECK(al::download(copy) == std::vector{1, 2, 3});
    CHECK(copy.queue() == queue);

    const int* const memory = copy.data();
    const auto moved = std::move(copy);
    CHECK(moved.data() == memory);
    // NOLINTBEGIN(bugprone-use-after-move): what is left is specified
    CHECK(copy.size() == 0);
    CHECK(al::download(copy).empty());
    test::check_error([&] { copy.queue(); }, {"moved from"});
    // NOLINTEND(bugprone-use-after-move)

    copy = original;
    const al::Array<int>& alias = copy;
    copy = alias;
    CHECK(al::download(copy) == std::vector{9, 9, 9});
    array_test::survivor = original;
}

TEST_CASE("an array that is assigned to keeps its queue, its kind of memory and, at one shape, its address") {
    const al::Queue queue = test::queue(al::async);
    for (const al::Device& device : al::devices()) {
        const al::Queue other{device, al::async};
        const auto three = al::upload(other, {1, 2, 3});
        const auto two = al::upload(other, {4, 5});
        al::Array<int> target{queue, 3, al::pinned};
        const int* const memory = target.data();
        target = three;
        CHECK(target.data() == memory);
        CHECK(al::download(target) == std::vector{1, 2, 3});
        target = two;
        CHECK(al::download(target) == std::vector{4, 5});
        const al::Array<int> nothing;
        target = nothing;
        CHECK(target.size() == 0);
        CHECK(target.queue() == queue);
        CHECK(target.memory() == al::pinned);

        target = al::upload(other, {6});
        CHECK(target.queue() == other);
        CHECK(target.memory() == al::Memory::device);
    }
}

TEST_CASE("a graph sees what is later assigned to its array") {
    const al::Queue queue = test::queue();
    auto in = al::upload(queue, {1, 2});
    al::Array<int> out{queue, 2};
    al::Graph graph{queue.device()};
    graph.add([&](al::Queue& node) { al::copy(node, in, out); });
    const auto next = al::upload(queue, {3, 4});
    in = next;
    graph.run(queue);
    CHECK(al::download(out) == std::vector{3, 4});
}

TEST_CASE("upload takes braces for its shape and its values") {
    const al::Queue queue = test::queue();
    const std::vector values{1, 2, 3, 4, 5, 6};
    CHECK(al::upload(queue, values, {values.size() / 3, 3}).shape() == al::Shape<2>{2, 3});
    CHECK(al::download(al::upload(queue, {1, 2, 3, 4, 5, 6}, {3, 2})) == values);
    CHECK(al::upload(queue, {1, 2}, al::Shape<2>{2, 1}).shape() == al::Shape<2>{2, 1});
    test::check_error([&] { al::upload(queue, {1, 2, 3}, {2, 2}); }, {"3 elements", "(2,2)"});
}

TEST_CASE("an empty array takes no memory, and fills and copies to nothing") {
    const al::Queue queue = test::queue();
    const auto check = [&]<int Rank>(const al::Shape<Rank>& shape) {
        al::Array<int, Rank> from{queue, shape};
        al::Array<int, Rank> to{queue, shape};
        al::fill(queue, from, 1);
        al::copy(queue, from, to);
        CHECK(to.shape() == shape);
        CHECK(to.data() == nullptr);
        CHECK(al::download(to).empty());
    };
    check(al::Shape<1>{0});
    check(al::Shape<2>{0, 5});
    check(al::Shape<3>{3, 0, 2});
    CHECK(al::upload(queue, std::vector<int>{}).size() == 0);
    const al::Event after = queue.record();
    after.wait();
    CHECK(after.is_done());
}

TEST_CASE("a bad shape is an error") {
    const al::Queue queue = test::queue();
    constexpr al::Index huge = al::Index{1} << 31;
    test::check_error([&] { return al::Array<int>(queue, -1); }, {"Array on " + queue.device().name(), "(-1)"});
    test::check_error([&] { return al::Array<int, 2>(queue, {-2, -3}); }, {"(-2,-3)"});
    test::check_error([&] { return al::Array<int, 2>(queue, {0, -3}); }, {"(0,-3)"});
    test::check_error([&] { return al::Array<int, 2>(queue, {huge, huge}); }, {"too large"});
    test::check_error([&] { return al::upload(queue, std::vector<int>(5), al::Shape<2>{2, 3}); },
                      {"5 elements", "(2,3)"});
}

TEST_CASE("bools, and types with no default constructor, go up and come down") {
    const al::Queue queue = test::queue();
    const std::vector<bool> bools{true, false, false, true, true};
    CHECK(al::download(al::upload(queue, bools)) == bools);
    const std::vector structs{array_test::NoDefault(3), array_test::NoDefault(-4)};
    CHECK(al::download(al::upload(queue, structs)) == structs);
}

TEST_CASE("the host and the device both reach pinned and managed arrays") {
    const al::Queue queue = test::queue(al::async);
    for (const al::Memory kind : {al::pinned, al::managed}) {
        al::Array<int> array{queue, 4, kind};
        CHECK(array.memory() == kind);
        CHECK(reinterpret_cast<std::uintptr_t>(array.data()) % 256 == 0);
        al::fill(al::Queue{al::device("serial")}, array, 1);
        array.data()[0] = 5;
        al::fill(queue, array.view().subview(2, 2), 8);
        queue.wait();
        CHECK(std::vector(array.data(), array.data() + 4) == std::vector{5, 1, 8, 8});
        CHECK(al::Array(array).memory() == kind);
        queue.wait();
    }
}

TEST_CASE("a kernel cannot take another device's array") {
    const al::Queue queue = test::queue();
    for (const al::Device& other : al::devices()) {
        if (other == queue.device()) continue;
        auto array = al::upload(al::Queue{other}, {1, 2});
        test::check_error([&] { al::fill(queue, array, 0); },
                          {"fill on " + queue.device().name(), "is on " + other.name()});
        CHECK(al::download(array) == std::vector{1, 2});
    }
}
