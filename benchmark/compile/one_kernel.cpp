// The program whose compile time is a headline: a vector addition.
#include <anylane/anylane.hpp>

namespace al = anylane;

struct Add {
    ANYLANE_FN void operator()(auto at, al::View<const float> a, al::View<const float> b, al::View<float> sum) const {
        sum.store(at, a.load(at) + b.load(at));
    }
};

// NOLINTNEXTLINE(bugprone-exception-escape): the plainest program that a user would write
int main() {
    const al::Queue queue{al::default_device()};
    const auto a = al::upload(queue, {1.F, 2.F, 3.F});
    const auto b = al::upload(queue, {10.F, 20.F, 30.F});
    al::Array<float> sum{queue, a.shape()};
    al::for_each_simd<float>(queue, sum.shape(), Add{}, a, b, sum);
    return al::download(sum) == std::vector{11.F, 22.F, 33.F} ? 0 : 1;
}
