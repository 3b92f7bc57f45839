// Step 2: packs and masks, for a loop that each element leaves at a different time.
// The loop is Collatz's: halve an even number, triple an odd one and add 1, and count the steps until it is 1.
#include <anylane/anylane.hpp>

#include <cstdio>
#include <vector>

namespace al = anylane;

struct CountSteps {
    // `at` is a run of neighbouring elements, and each value here has a lane for each of them.
    ANYLANE_FN void operator()(auto at, al::View<int> steps) const {
        auto value = al::lane_index<int>(at) + 1;
        auto count = al::splat(at, 0);
        for (auto going = value != 1; al::any_of(going); going = value != 1) {
            al::where(going, value) = al::select((value & 1) == 0, value >> 1, 3 * value + 1);
            al::where(going, count) += 1;
        }
        steps.store(at, count);
    }
};

int by_plain_loop(int value) {
    int count = 0;
    for (; value != 1; ++count) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    return count;
}

int main() try {
    constexpr int size = 1001;  // no multiple of a pack's width, and the kernel need not care

    const al::Queue q{al::default_device()};
    al::Array<int> steps{q, size};
    al::for_each_simd<int>(q, steps.shape(), CountSteps{}, steps);
    const std::vector<int> result = al::download(steps);

    for (int i = 0; i < size; ++i)
        if (result[i] != by_plain_loop(i + 1)) throw std::runtime_error("the counts are wrong");
    std::printf("%s followed %d numbers; 27 takes %d steps\n", q.device().name().c_str(), size, result[26]);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
