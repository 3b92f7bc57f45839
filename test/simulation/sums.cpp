// Scattered sums, in each of their forms: plain, through private copies, and by atomics.
#include "../ordering/held.hpp"
#include "inputs.hpp"

#include <complex>

#if ANYLANE_HAS_OPENMP
#include <omp.h>
#endif

namespace simulation_test {

using Wave = al::Complex<float>;

struct DepositLanes {
    ANYLANE_FN void operator()(auto at, al::View<const int> cells, al::View<const float> weights,
                               al::ScatterSum<float> density, al::ScatterSum<Wave, 2> waves) const {
        const auto cell = cells.load(at);
        const auto weight = weights.load(at);
        density.add(at, cell, weight);
        waves.add(at, al::Vec{cell & 1, al::select(weight > 0, cell, -5)}, al::Complex{weight, -weight}, weight > 0);
    }
};

struct CountInBlocks {
    ANYLANE_FN void operator()(auto acc, al::View<const int> cells, al::ScatterSum<int, 2> counts) const {
        al::for_each_warp(acc, cells.size(), [&](auto warp, Index i) {
            if (warp.lane() == 0) counts.add(0, cells[i], 1);
        });
    }
};

al::Queue queue_with(int threads) { return test::on_cpu() ? test::queue(al::Threads{threads}) : test::queue(); }

TEST_CASE("scattered sums equal a plain loop, whatever the threads and the sizes") {
    test::Random random(21);
    for (const auto& [threads, size, places] :
         {al::Vec{1, 999, 7}, al::Vec{3, 2001, 5}, al::Vec{3, 300, 2000}, al::Vec{4, 17, 1}, al::Vec{2, 0, 3}}) {
        INFO(threads << " threads, " << size << " into " << places);
        const al::Queue queue = queue_with(threads);
        const auto cells = small_numbers<int>(random, size, 0, std::min(places - 1, 50));
        const auto weights = small_numbers<float>(random, size);
        auto density = small_numbers<float>(random, places);
        std::vector<std::complex<float>> waves(2 * places, 1);
        std::vector<int> counts(places, 2);
        const auto on_device = al::upload(queue, cells);
        auto our_density = al::upload(queue, density);
        auto our_waves = al::upload(queue, waves, {2, places});
        auto our_counts = al::upload(queue, counts, {1, places});

        al::for_each_simd<al::Narrow<float>>(queue, size, DepositLanes{}, on_device, al::upload(queue, weights),
                                             al::scatter_sum(our_density), al::scatter_sum(our_waves));
        al::launch(queue, al::Grid{5, 64}, CountInBlocks{}, on_device, al::scatter_sum(our_counts));
        for (int i = 0; i < size; ++i) {
            density[cells[i]] += weights[i];
            if (weights[i] > 0) waves[(cells[i] & 1) * places + cells[i]] += std::complex(weights[i], -weights[i]);
            ++counts[cells[i]];
        }
        CHECK(al::download(our_density) == density);
        CHECK(al::download(our_waves) == waves);
        CHECK(al::download(our_counts) == counts);
    }
}

struct Deposit {
    ANYLANE_FN void operator()(Index i, al::View<const int> cells, al::ScatterSum<float> density) const {
        density.add(cells[i], 1.F / static_cast<float>(i + 1));
    }
};

TEST_CASE("a scattered sum is ordered, adds again in each run of a graph, and on a CPU repeats its bits") {
    test::Random random(22);
    const al::Queue queue = queue_with(3);
    const auto cells = al::upload(queue, small_numbers<int>(random, 5000, 0, 3));
    const auto deposit = [&](const al::Queue& on, al::Array<float>& density) {
        al::for_each(on, cells.size(), Deposit{}, cells, al::scatter_sum(density));
    };
    auto plain = al::upload(queue, std::vector<float>(4));
    auto replayed = plain;
    auto elsewhere = plain;
    al::Graph graph{queue.device()};
    graph.add([&](const al::Queue& on) { deposit(on, replayed); });
    for (int run = 0; run < 2; ++run) {
        deposit(queue, plain);
        graph.run(queue);
        deposit(test::slow_queue(), elsewhere);
    }
    const auto expected = al::download(plain);
    CHECK(std::abs(expected[0] + expected[1] + expected[2] + expected[3] - 2 * (std::log(5000.) + 0.5773)) < 1e-3);
    for (const auto& values : {al::download(replayed), al::download(elsewhere)})
        for (int cell = 0; cell < 4; ++cell) CHECK(std::abs(values[cell] - expected[cell]) < 1e-3);
    for (int repeat = 0; repeat < 5 && test::on_cpu(); ++repeat) {
        al::fill(queue, plain, 0.F);
        for (int run = 0; run < 2; ++run) deposit(queue, plain);
        CHECK(al::download(plain) == expected);
    }
}

#if ANYLANE_HAS_OPENMP && !ANYLANE_HAS_VENDOR
TEST_CASE("a long deposit takes the threads that OpenMP has now, also after a short one") {
    if (al::default_device().name() != "openmp") return;
    const al::Queue queue = test::queue();
    const int usual = omp_get_max_threads();
    omp_set_num_threads(3);
    std::vector<int> counts;
    for (const int size : {3, 30000}) {
        auto by_thread = al::upload(queue, {0, 0, 0});
        al::for_each(
            queue, size, [](Index, al::ScatterSum<int> sums) { sums.add(omp_get_thread_num(), 1); },
            al::scatter_sum(by_thread));
        counts = al::download(by_thread);
    }
    omp_set_num_threads(usual);
    CHECK(counts == std::vector{10000, 10000, 10000});
}
#endif

#if ANYLANE_HAS_CHECKS
TEST_CASE("a scattered index out of range is reported") {
    if (test::on_real_gpu()) return;
    const al::Queue queue = test::queue();
    auto density = al::upload(queue, {0.F, 0.F});
    test::check_error(
        [&] {
            al::for_each(queue, 2, Deposit{}, al::upload(queue, {1, 2}), al::scatter_sum(density));
            queue.wait();
        },
        {"(2) is outside the shape (2)"});
}
#endif

}  // namespace simulation_test
