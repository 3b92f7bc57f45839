// A program of probes: tests of what only a real driver can show. Each runs in its own process, since it may hang or
// spoil the context. With no argument the program lists them. One whose name ends in `_without_gpu` runs anywhere.
#pragma once

#include "../support/errors.hpp"

#include <anylane/runtime.hpp>

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace al = anylane;

namespace probe {

struct Probe {
    std::string name;
    void (*run)();
};

inline std::vector<Probe> probes;
inline bool has_failed = false;

inline bool add(const char* name, void (*run)()) {
    probes.push_back({name, run});
    return true;
}

/// Says what was expected if it does not hold, and goes on.
inline void expect(bool holds, const std::string& claim) {
    if (holds) return;
    std::printf("expected: %s\n", claim.c_str());
    has_failed = true;
}

/// A fact that cards may differ in, for the report.
inline void note(const std::string& fact) { std::printf("note: %s\n", fact.c_str()); }

[[noreturn]] inline void skip(const std::string& reason) {
    std::printf("skipped: %s\n", reason.c_str());
    std::exit(has_failed ? EXIT_FAILURE : 77);
}

using test::error_of;

template <class Call>
void expect_error(const Call& call, const std::string& part) {
    const std::string message = probe::error_of(call);
    expect(message.find(part) != std::string::npos, "an Error about '" + part + "', not '" + message + "'");
}

inline void check(cudaError_t status) {
    expect(status == cudaSuccess, std::string("cudaSuccess, not ") + cudaGetErrorName(status));
}

inline al::Device gpu() { return al::device("cuda:0"); }

static __global__ void spin_kernel(long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) continue;
}

/// Keeps a stream busy for about that long.
inline void spin(cudaStream_t stream, int milliseconds) {
    long long cycles = 1'700'000LL * milliseconds;
    void* arguments[] = {&cycles};
    check(cudaLaunchKernel(reinterpret_cast<const void*>(spin_kernel), 1, 1, arguments, 0, stream));
}

inline void spin(const al::Queue& queue, int milliseconds) { spin(queue.native<cudaStream_t>(), milliseconds); }

/// A failed call that the user has handled by its result is still the thread's last error.
inline void leave_stale_error() {
    int size = 0;
    expect(cudaDeviceGetAttribute(&size, cudaDevAttrWarpSize, 9999) != cudaSuccess, "there is no device 9999");
}

inline int run(int argc, char** argv) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    for (const Probe& each : probes) {
        if (argc < 2) std::puts(each.name.c_str());
        if (argc < 2 || each.name != argv[1]) continue;
        int count = 0;
        const bool needs_gpu = !each.name.ends_with("_without_gpu");
        if (needs_gpu && (cudaGetDeviceCount(&count) != cudaSuccess || count == 0)) skip("there is no NVIDIA GPU");
        const std::string error = error_of(each.run);
        expect(error.empty(), "no Error, not '" + error + "'");
        return has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
    }
    if (argc < 2) return EXIT_SUCCESS;
    std::fprintf(stderr, "there is no probe '%s'\n", argv[1]);
    return EXIT_FAILURE;
}

}  // namespace probe

// CMakeLists.txt finds these at the start of a line.
#define PROBE(name)                                                                                                    \
    void name();                                                                                                       \
    [[maybe_unused]] const bool has_##name = probe::add(#name, name);                                                  \
    void name()
