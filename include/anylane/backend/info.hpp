// How a back end describes its devices and their memory.
#pragma once

#include <anylane/core/error.hpp>

namespace anylane {

/// A family of devices that share compiled kernels. `serial` and `openmp` are both `cpu`.
enum class Backend : std::uint8_t { cpu, cuda, hip, sim, sycl };

namespace detail {

struct BackendText {
    const char* prefix;  // of its devices' names
    const char* how_to_compile;
};

// In the order of `Backend`. Any source can launch on `serial`.
inline constexpr BackendText backend_texts[] = {
    {"openmp", "with -fopenmp (in CMake, link anylane::anylane)"},
    {"cuda", "with nvcc (in CMake, anylane_compile_for(<target> CUDA))"},
    {"hip", "with hipcc (in CMake, anylane_compile_for(<target> HIP))"},
    {"sim", "with -DANYLANE_SIM and link Boost.Context (in CMake, link anylane::sim)"},
    {"sycl", "with icpx -fsycl (in CMake, anylane_compile_for(<target> SYCL))"},
};
inline constexpr int backend_count = sizeof(backend_texts) / sizeof(BackendText);

}  // namespace detail

/// Where an array lives.
enum class Memory : std::uint8_t {
    device,   ///< On the device alone.
    pinned,   ///< On the host, where the device copies it fast and its kernels can reach it.
    managed,  ///< Wherever it was last used; the driver moves it.
};
inline constexpr Memory pinned = Memory::pinned;
inline constexpr Memory managed = Memory::managed;

/// A device's properties and limits.
struct DeviceInfo {
    std::string name;             ///< What `device()` takes.
    std::string model;            ///< What its maker calls it.
    std::string instruction_set;  ///< Such as `avx2`, `sm_90` or `gfx90a`.
    Backend backend = Backend::cpu;
    int compute_units = 1;  ///< CPU threads, or a GPU's multiprocessors.
    int warp_size = 1;
    int max_threads = 1;         ///< The most that a `Grid` may ask for per block.
    Index max_shared_bytes = 0;  ///< Per block.
    Index memory_bytes = 0;
    bool has_host_atomics = true;  ///< Whether updates of pinned memory at `Scope::system` are atomic for the host too.
    bool has_double = true;        ///< Whether its kernels may use `double`.

    ANYLANE_HOST std::string to_string() const {
        return detail::concat(name, ": ", model, ", ", instruction_set, ", ", compute_units,
                              backend == Backend::cpu ? " thread" : " multiprocessor", compute_units == 1 ? "" : "s",
                              ", ", memory_bytes >> 20, " MiB, warps of ", warp_size, ", blocks of up to ", max_threads,
                              " threads and ", max_shared_bytes >> 10, " KiB");
    }
};

template <class Traits>
ANYLANE_HOST std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                          const DeviceInfo& info) {
    return out << info.to_string();
}

}  // namespace anylane
