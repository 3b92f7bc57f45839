// Step 1: a queue, arrays, and a kernel that is called once per element.
#include <anylane/anylane.hpp>

#include <cstdio>
#include <vector>

namespace al = anylane;

struct Add {
    // Arrays arrive as views. The calls run in any order, and at once.
    ANYLANE_FN void operator()(al::Index i, al::View<const float> a, al::View<const float> b,
                               al::View<float> sum) const {
        sum[i] = a[i] + b[i];
    }
};

int main() try {
    std::vector<float> left;
    std::vector<float> right;
    std::vector<float> expected;
    for (int i = 0; i < 10'000; ++i) {
        left.push_back(static_cast<float>(i));
        right.push_back(static_cast<float>(i % 7));
        expected.push_back(left.back() + right.back());
    }

    const al::Queue q{al::default_device()};
    const auto a = al::upload(q, left);
    const auto b = al::upload(q, right);
    al::Array<float> sum{q, a.shape()};
    al::for_each(q, sum.shape(), Add{}, a, b, sum);
    const std::vector<float> result = al::download(sum);  // which waits for the kernel

    if (result != expected) throw std::runtime_error("the sums are wrong");
    std::printf("%s added %zu pairs; the last is %g + %g = %g\n", q.device().name().c_str(), result.size(), left.back(),
                right.back(), result.back());
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
