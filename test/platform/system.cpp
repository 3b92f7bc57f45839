// What the library asks of the operating system and of its C library.
#include "support/harness.hpp"

#include <anylane/math.hpp>

#if defined(_WIN32)
#if defined(_WINDOWS_) || defined(WINAPI) || defined(INFINITE) || defined(near)
#error "the library has included <windows.h>"
#endif
#include <windows.h>

static_assert(sizeof(al::detail::win32::MemoryStatus) == sizeof(MEMORYSTATUSEX) &&
              offsetof(al::detail::win32::MemoryStatus, total_physical) == offsetof(MEMORYSTATUSEX, ullTotalPhys) &&
              sizeof(al::detail::Mutex) == sizeof(SRWLOCK) && al::detail::win32::forever == INFINITE);
#endif

#include <chrono>
#include <cmath>
#include <fstream>
#include <iterator>
#include <thread>

namespace platform_system_test {

using al::Index;

TEST_CASE("the clocks count nanoseconds") {
    using al::detail::SystemClock;
    const auto before = std::chrono::steady_clock::now();
    const Index start = al::detail::nanoseconds_now();
    const Index tick = al::detail::nanoseconds_now(SystemClock::coarse);
    al::detail::nap(100'000'000);
    const Index coarse = al::detail::nanoseconds_now(SystemClock::coarse) - tick;
    const Index precise = al::detail::nanoseconds_now() - start;
    const Index around = std::chrono::nanoseconds(std::chrono::steady_clock::now() - before).count();
    for (const Index elapsed : {precise, coarse}) {
        CHECK(elapsed > 10'000'000);
        CHECK(elapsed < 10 * around);
    }
}

TEST_CASE("a CPU device knows its memory") {
    const Index bytes = al::default_device().info().memory_bytes;
    CHECK((bytes > Index{1} << 28 && bytes < Index{1} << 50));
}

std::atomic<Index> ended{0};
void note_end(Index value) { ended += value; }

TEST_CASE("the end of any thread is noticed") {
    std::thread([] { al::detail::at_thread_exit<note_end>(3); }).join();
    CHECK(ended == 3);
    al::detail::SystemThread own;
    const auto run = [](void*) -> void* {
        al::detail::at_thread_exit<note_end>(40);
        return nullptr;
    };
    REQUIRE(own.start(run, nullptr) == 0);
    CHECK(!own.is_current());
    own.join();
    CHECK(ended == 43);
}

TEST_CASE("threads that come and go share an asynchronous queue, and get its errors") {
    const al::Queue queue = test::queue(al::async);
    int runs = 0;
    for (int round = 0; round < 3; ++round) {
        std::vector<std::thread> threads;
        threads.reserve(4);
        for (int thread = 0; thread < 4; ++thread) {
            threads.emplace_back([&] {
                for (int call = 0; call < 50; ++call) queue.host([&] { ++runs; });
                queue.wait();
            });
        }
        for (std::thread& thread : threads) thread.join();
    }
    CHECK(runs == 600);
    std::string message;
    std::thread([&] {
        queue.host([] { throw al::Error("from the worker"); });
        message = test::error_of([&] { queue.wait(); });
    }).join();
    CHECK(message.find("from the worker") != std::string::npos);
}

TEST_CASE("a trace replaces its file") {
    const std::string path = al::detail::concat("platform", al::detail::process_id(), ".json");
    std::ofstream(path) << "stale";
    {
        const al::Trace trace(path);
        test::queue().host([] {});
    }
    const std::string text = [&] {
        std::ifstream file(path, std::ios::binary);
        return std::string(std::istreambuf_iterator<char>(file), {});
    }();
    CHECK(std::remove(path.c_str()) == 0);
    CHECK((text.starts_with("{\"displayTimeUnit\"") && text.ends_with("\n]}\n")));
    CHECK(text.find("\"cat\":\"host\"") != std::string::npos);
}

TEST_CASE("lgamma and the text of 16-bit reals do not depend on the C library") {
    CHECK(std::abs(al::lgamma(5.0) - std::log(24.0)) < 1e-14);
    CHECK(al::Half(0.1F).to_string() == "0.1");
    CHECK(al::Half(-65504).to_string() == "-65500");
    CHECK(al::BFloat16(1.5e-30F).to_string() == "1.5e-30");
}

}  // namespace platform_system_test
