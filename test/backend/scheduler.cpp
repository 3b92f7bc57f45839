// How a CPU queue uses its threads and picks its instruction set.
#include "support/harness.hpp"
#include "support/values.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <thread>

#if ANYLANE_HAS_OPENMP
#include <omp.h>
#endif

TEST_CASE("ANYLANE_ISA takes the sets that the CPU has, by default the best") {
    using al::detail::IsaLevel;
    using al::detail::parse_isa_level;
    CHECK(parse_isa_level(nullptr, IsaLevel::baseline) == IsaLevel::baseline);
    if constexpr (!al::detail::has_reference)
        test::check_error([] { al::detail::choose_isa_level("reference"); }, {"ANYLANE_ISA", "ANYLANE_CHECKS"});
    CHECK(parse_isa_level("reference", IsaLevel::baseline) == IsaLevel::reference);
    test::check_error([] { parse_isa_level("avx2", IsaLevel::baseline); }, {"ANYLANE_ISA", "\"avx2\"", "reference, "});
#if defined(__x86_64__)
    CHECK(parse_isa_level("", IsaLevel::avx512) == IsaLevel::avx512);
    CHECK(parse_isa_level("avx2", IsaLevel::avx512) == IsaLevel::avx2);
#endif
}

namespace scheduler_test {

struct Third {
    ANYLANE_FN void operator()(al::Index i, al::View<float> values) const { values[i] /= 3; }
};

}  // namespace scheduler_test

TEST_CASE("all threads use the caller's floating-point mode") {
    if (test::on_real_gpu()) return;  // which has its own
    const std::vector<float> ones(test::on_cpu() ? 200000 : 300, 1);
    for (const al::Queue& queue : {test::queue(al::Threads{3}), test::queue(al::async, al::Threads{3})}) {
        auto a = al::upload(queue, ones);
        auto b = al::upload(queue, ones);
        const auto divide = [](const al::Queue& on, auto& x) {
            al::for_each(on, x.size(), scheduler_test::Third{}, x);
        };
        const al::Graph graph{queue.device()};
        graph.add([&](al::Queue& node) { divide(node, b); });
        for (const int mode : {FE_DOWNWARD, FE_TONEAREST, FE_DOWNWARD}) {
            al::copy(queue, ones, a);
            al::copy(queue, ones, b);
            std::fesetround(mode);
            divide(queue, a);
            graph.run(queue);
            std::fesetround(FE_TONEAREST);
            const std::vector thirds(ones.size(), mode == FE_DOWNWARD ? 0x1.555554p-2F : 0x1.555556p-2F);
            CHECK((al::download(a) == thirds));
            if (test::on_cpu()) CHECK((al::download(b) == thirds));
        }
    }
}

// These kernels use the host's threads and clocks, which device code cannot name.
#if ANYLANE_HAS_OPENMP && !ANYLANE_HAS_VENDOR

TEST_CASE("a kernel runs on the instruction set that the device reports") {
    const al::Queue queue{al::device("openmp")};
    const char* name = nullptr;
    al::for_each_simd<float>(queue, 1, [&]<class At>(At) { name = At::isa_type::name; });
    CHECK(queue.device().info().instruction_set == name);
    const char* const asked = ANYLANE_HAS_DISPATCH ? std::getenv("ANYLANE_ISA") : nullptr;
    if (asked != nullptr && *asked != '\0') CHECK(queue.device().info().instruction_set == asked);
}

TEST_CASE("a thread that is held up leaves the rest of its share to the others") {
    const al::Queue queue{al::device("openmp"), al::Threads{2}};
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    std::atomic<int> done{0};
    bool helped = false;
    al::for_each(queue, 1000, [&](al::Index i) {
        if (i == 0) std::this_thread::sleep_for(std::chrono::microseconds(10));  // so that the caller calls the others
        if (i == 100) {
            while (done < 900 && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
            helped = done >= 900;
        }
        ++done;
    });
    CHECK(helped);
    CHECK(done == 1000);
}

TEST_CASE("a queue keeps to its thread count, and leaves OpenMP's alone") {
    const int before = omp_get_max_threads();
    for (const int count : {1, 3}) {
        const al::Queue queue{al::device("openmp"), al::async, al::Threads{count}};
        std::vector<int> teams(64);
        al::for_each(queue, teams.size(), [&](al::Index i) {
            std::this_thread::sleep_for(std::chrono::microseconds(50));
            teams[static_cast<std::size_t>(i)] = omp_get_num_threads();
        });
        queue.wait();
        CHECK(std::ranges::max(teams) == count);
    }
    CHECK(omp_get_max_threads() == before);
}

TEST_CASE("a kernel's exception leaves the parallel region, and the queue goes on") {
    for (const al::Queue& queue : {al::Queue{al::device("openmp")}, al::Queue{al::device("openmp"), al::async}}) {
        std::atomic<int> calls{0};
        const auto run = [&](al::Index faulty) {
            calls = 0;
            al::for_each(queue, 5000, [&calls, faulty](al::Index i) {
                if (i == faulty) throw al::Error("from a kernel");
                ++calls;
            });
            queue.wait();
        };
        test::check_error([&] { run(4321); }, {"from a kernel"});
        run(-1);
        CHECK(calls == 5000);
    }
}

TEST_CASE("each item runs once while a kernel's cost changes between launches") {
    const al::Queue queue{al::device("openmp"), al::Threads{3}};
    for (int launch = 0; launch < 300; ++launch) {
        std::vector<int> visits(static_cast<std::size_t>(1 + launch * launch % 5003));
        al::for_each(queue, visits.size(), [&](al::Index i) {
            if (launch % 50 == 49 && i == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
            ++visits[static_cast<std::size_t>(i)];
        });
        REQUIRE(visits == std::vector<int>(visits.size(), 1));
    }
}

TEST_CASE("each item runs once when a short launch is held up, or gets fewer threads than it asks for") {
    const al::Queue queue{al::device("openmp"), al::Threads{3}};
    const auto run = [&](int held_up) {
        std::vector<int> visits(101);
        al::for_each(queue, visits.size(), [&](al::Index i) {
            if (i == held_up) std::this_thread::sleep_for(std::chrono::milliseconds(12));
            const auto end = std::chrono::steady_clock::now() + std::chrono::nanoseconds(50);
            while (std::chrono::steady_clock::now() < end) continue;
            ++visits[static_cast<std::size_t>(i)];
        });
        return visits == std::vector<int>(visits.size(), 1);
    };
    for (const int held_up : {0, 30, 40, 60, 70, 100}) {
        for (int launch = 0; launch < 5; ++launch) REQUIRE(run(-1));
        REQUIRE(run(held_up));
    }
    int wrong = 0;
#pragma omp parallel num_threads(2) reduction(+ : wrong)
    for (int launch = 0; launch < 10; ++launch) wrong += run(-1) ? 0 : 1;
    CHECK(wrong == 0);
}

TEST_CASE("cheap launches do not keep costly items from their threads") {
    constexpr int count = 16;
    const al::Queue queue{al::device("openmp"), al::Threads{count}};
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    std::atomic<int> arrived{0};
    std::atomic<int> met{0};
    const auto kernel = [&](al::Index i, bool is_costly) {
        if (!is_costly) return;
        if (i == 0) std::this_thread::sleep_for(std::chrono::microseconds(10));
        ++arrived;
        while (i > 0 && arrived < count && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
        met += i > 0 && arrived == count ? 1 : 0;
    };
    for (int launch = 0; launch < 3000; ++launch) al::for_each(queue, count, kernel, false);
    al::for_each(queue, count, kernel, true);
    CHECK(met == count - 1);
}

TEST_CASE("cheap first items do not keep the costly ones on the caller") {
    const al::Queue queue{al::device("openmp"), al::Threads{4}};
    std::atomic<int> elsewhere{0};
    const auto kernel = [&](al::Index i, bool is_costly) {
        if (!is_costly || i < 3) return;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        elsewhere += omp_get_num_threads() > 1 ? 1 : 0;
    };
    for (int launch = 0; launch < 100; ++launch) al::for_each(queue, 8, kernel, false);
    al::for_each(queue, 8, kernel, true);
    elsewhere = 0;
    for (int launch = 0; launch < 10; ++launch) al::for_each(queue, 8, kernel, true);
    CHECK(elsewhere == 50);
}

TEST_CASE("a kernel cannot wait for its own queue, on any of its threads") {
    for (const int threads : {1, 2}) {
        const al::Queue queue{al::device("openmp"), al::Threads{threads}};
        std::atomic<int> refused{0};
        std::atomic<int> deferred{0};
        al::for_each(queue, 8, [&](al::Index) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
            refused += test::error_of([&] { queue.wait(); }).find("cannot wait") != std::string::npos ? 1 : 0;
            queue.host([&] { ++deferred; });
        });
        CHECK(refused == 8);
        CHECK(deferred == 8);
    }
}

TEST_CASE("a scalar kernel gives the same bits in every launch") {
    // g++ fuses these otherwise in a loop's vector body than in its remainder.
    const auto multiply = [](al::Index i, al::View<const float> a, al::View<const float> b, al::View<float> out) {
        out[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
        out[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
    };
    test::Random random(3);
    for (const al::Index size : {45, 333, 1500, 5003, 20011}) {
        std::vector<float> values(static_cast<std::size_t>(4 * size));
        for (float& value : values) value = static_cast<float>(random.fraction());
        const al::View<const float> all{values.data(), 4 * size};
        const auto product = [&](int threads) {
            std::vector<float> out(values.size() / 2);
            al::for_each(al::Queue{al::device("openmp"), al::Threads{threads}}, size, multiply,
                         all.subview(0, 2 * size), all.subview(2 * size, 2 * size), al::View{out.data(), 2 * size});
            return out;
        };
        const std::vector<float> first = product(3);
        int same = 0;
        for (int launch = 0; launch < 50; ++launch) same += product(3) == first ? 1 : 0;
        CHECK(same == 50);
        for (const int threads : {1, 2, 5})
            if (size >= 256 * 5) CHECK((product(threads) == first));
    }
}

#endif
