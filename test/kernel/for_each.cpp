// Kernels of single elements: every one is visited once, whatever the shape.
#include "support/harness.hpp"
#include "support/values.hpp"

namespace for_each_test {

// Adds, so that a second visit shows.
struct AddIndex {
    ANYLANE_FN void operator()(al::Point<3> p, al::View<int, 3> out) const {
        out[p] += static_cast<int>((p[0] * out.shape()[1] + p[1]) * out.shape()[2] + p[2]) + 1;
    }
};

bool visits_each_once(const al::Shape<3>& shape) {
    const al::Queue queue = test::queue();
    al::Array<int, 3> out{queue, shape};
    al::fill(queue, out, 0);
    al::for_each(queue, shape, AddIndex{}, out);
    int expected = 0;
    for (const int value : al::download(out))
        if (value != ++expected) return false;
    return expected == shape.product();
}

struct CountCalls {
    template <class Position>
    ANYLANE_FN void operator()(Position, al::View<int> calls) const {
        al::atomic_add(calls[0], 1);
    }
};

}  // namespace for_each_test

TEST_CASE("for_each visits each element of a random shape once") {
    test::Random random(4);
    for (int trial = 0; trial < 40; ++trial) {
        const al::Shape<3> shape{random.between(1, 5), random.between(1, 17), random.between(1, 70)};
        CAPTURE(shape);
        CHECK(for_each_test::visits_each_once(shape));
    }
}

TEST_CASE("no limit of a GPU's grid shows through for_each") {
    CHECK(for_each_test::visits_each_once({1, 2, 131072}));
    CHECK(for_each_test::visits_each_once({1, 131072, 2}));
}

TEST_CASE("one axis may be very long", "[.slow]") {
    CHECK(for_each_test::visits_each_once({1 << 24, 1, 1}));
    CHECK(for_each_test::visits_each_once({1, 1, 1 << 24}));
}

TEST_CASE("a lambda is a kernel, and keeps its captures after the launch returns") {
    const al::Queue queue = test::queue(al::async);
    al::Array<al::Index> out{queue, 3};
    const al::UserEvent gate;
    for (al::Index round = 1; round <= 3; ++round) {
        // Not before the first round: a GPU's driver may wait for the device when it loads a kernel.
        if (round == 2) queue.wait_for(gate);
        const al::View<al::Index> view = out.view();
        al::for_each(queue, std::size_t{3},
                     [=] ANYLANE_FN(al::Index i) { view[i] = round == 1 ? i : 10 * view[i] + round; });
    }
    gate.signal();
    CHECK(al::download(out) == std::vector<al::Index>{23, 123, 223});
}

TEST_CASE("an empty shape calls nothing, and a bad one is an error") {
    const al::Queue queue = test::queue();
    auto calls = al::upload(queue, {0});
    const for_each_test::CountCalls count;
    constexpr al::Index huge = al::Index{1} << 32;
    al::for_each(queue, 0, count, calls);
    al::for_each(queue, al::Shape<3>{4, 0, 3}, count, calls);
    al::for_each_simd<float>(queue, al::Shape<3>{4, 0, 3}, count, calls);
    al::launch(queue, al::Grid{0, 64}, count, calls);
    test::check_error([&] { al::for_each(queue, -1, count, calls); }, {"for_each on " + queue.device().name(), "(-1)"});
    test::check_error([&] { al::for_each(queue, al::Shape<3>{huge, huge, 1}, count, calls); }, {"too large"});
    test::check_error([&] { al::for_each_simd<float>(queue, al::Shape<3>{-1, -1, 1}, count, calls); }, {"(-1,-1,1)"});
    test::check_error([&] { al::launch(queue, al::Grid{-3, 64}, count, calls); }, {"launch", "(-3)"});
    queue.record().wait();
    CHECK(al::download(calls)[0] == 0);
}

TEST_CASE("a launch and a view take a shape in braces") {
    const al::Queue queue = test::queue();
    const std::size_t rows = 3;
    al::Array<int, 3> out{queue, {2, 3, 4}};
    al::fill(queue, out, 0);
    const al::View view{out.data(), {2, rows, 4}};
    al::for_each(queue, {2, rows, 4}, for_each_test::AddIndex{}, view);
    CHECK(al::download(out).back() == 24);
    CHECK(al::View{out.data(), {2, rows}, {12, 1}}.pitches() == al::Shape<2>{12, 1});

    const al::Grid grid{{2, rows}, al::fixed<64>};
    STATIC_REQUIRE(std::is_same_v<decltype(grid), const al::Grid<2, 64>>);
    CHECK(grid.blocks == al::Shape<2>{2, 3});
}
