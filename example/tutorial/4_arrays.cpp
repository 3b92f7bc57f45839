// Step 4: whole arrays and algorithms, with no kernel of your own. It throws two dice many times.
#include <anylane/anylane.hpp>

#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

namespace al = anylane;

int main() try {
    constexpr int throws = 18'000;
    const al::Queue q{al::default_device()};

    // An expression is one kernel however long it is, and runs on its operands' queue.
    const al::Array dice = al::random_uniform<int>(q, al::Shape<2>{2, throws}, /*seed=*/1, 1, 7);
    const al::Array totals = dice.row(0) + dice.row(1);
    const al::Index doubles = al::count(dice.row(0) == dice.row(1));  // a call that returns a number waits

    // An algorithm takes a queue, its input and its output.
    al::Array<int> exactly{q, 13};
    al::Array<int> at_most{q, 13};
    al::histogram(q, totals, exactly);
    al::inclusive_scan(q, exactly, at_most);

    const std::vector<int> faces = al::download(dice);
    std::vector<int> expected(13);
    int expected_doubles = 0;
    for (int i = 0; i < throws; ++i) {
        ++expected.at(faces[i] + faces[throws + i]);
        expected_doubles += faces[i] == faces[throws + i] ? 1 : 0;
    }
    std::partial_sum(expected.begin(), expected.end(), expected.begin());
    if (al::download(at_most) != expected || doubles != expected_doubles)
        throw std::runtime_error("the counts are wrong");

    std::printf("%s threw %d doubles in %d throws\n", q.device().name().c_str(), static_cast<int>(doubles), throws);
    const std::vector<int> bins = al::download(exactly);
    for (int total = 2; total <= 12; ++total)
        std::printf("%2d %s\n", total, std::string(bins[total] / 50, '#').c_str());
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
