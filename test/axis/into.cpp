// Reductions and running sums that name their queue and their output.
#include "support/harness.hpp"

#include <anylane/array.hpp>

namespace axis_into_test {

using Floats = std::vector<float>;

// At rank 3 and of floats, to share the kernels of the other tests.
al::Array<float, 3> example(const al::Queue& queue) {
    return al::upload(queue, {1.f, 5.f, 0.f, 3.f, 2.f, 4.f}, {1, 2, 3});
}

TEST_CASE("each reduction along an axis is a graph's node, with an operand from outside") {
    const al::Queue queue = test::queue();
    auto x = example(queue);
    std::vector<al::Array<float, 2>> out(6, al::zeros(queue, {1, 3}));
    al::Graph graph{queue.device()};
    graph.add([&](al::Queue& node) {
        al::sum(node, x, out[0], 1);
        al::product(node, x, out[1], 1);
        al::mean(node, x.view(), out[2].view(), -2);
        al::min(node, x, out[3], 1);
        al::max(node, x, out[4], al::Axis{1});
        al::variance(node, x, out[5], 1, al::Variance::sample);
        al::cumulative_sum(node, x, x, 2);
    });
    graph.run(queue);
    CHECK(al::download(out[0]) == Floats{4, 7, 4});
    CHECK(al::download(out[1]) == Floats{3, 10, 0});
    CHECK(al::download(out[2]) == Floats{2, 3.5, 2});
    CHECK(al::download(out[3]) == Floats{1, 2, 0});
    CHECK(al::download(out[4]) == Floats{3, 5, 4});
    CHECK(al::download(out[5]) == Floats{2, 4.5, 8});
    graph.run(queue);
    CHECK(al::download(out[0]) == Floats{4, 11, 15});
}

TEST_CASE("an output may keep the axis and lie in the operand, but has the result's shape") {
    const al::Queue queue = test::queue();
    auto x = example(queue);
    al::Array<float, 2> wrong = al::zeros(queue, {2, 3});
    test::check_error([&] { al::sum(queue, x, wrong, 1); }, {"sum on", "(2,3)", "(1,3)"});
    CHECK(al::download(wrong) == Floats(6, 0));
    al::sum(queue, x, x.slice(al::all, al::Slice{1}), al::KeptAxis{1});
    CHECK(al::download(x) == Floats{1, 5, 0, 4, 7, 4});
}

}  // namespace axis_into_test
