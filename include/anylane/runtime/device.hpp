// Device: a handle on a processor and its memory.
#pragma once

#include <anylane/backend.hpp>
#include <anylane/runtime/pool.hpp>
#include <anylane/runtime/trace/tracer.hpp>

namespace anylane {
namespace detail {

struct DeviceRecord {
    ANYLANE_HOST explicit DeviceRecord(DeviceState& device) : state(device), pool(device) {}

    DeviceState& state;
    Pool pool;
};

inline namespace ANYLANE_UNIT {

// What the calling unit can launch on, and with which instruction set.
struct ThisUnit {
    static bool can_launch(const DeviceState& device) {
        switch (device.info.backend) {
        case Backend::cpu: return device.ordinal == serial_ordinal || ANYLANE_HAS_OPENMP;
        case Backend::cuda: return ANYLANE_HAS_CUDA;
        case Backend::hip: return ANYLANE_HAS_HIP;
        default: return ANYLANE_HAS_SIM;
        }
    }

    static const DeviceInfo& info(const DeviceState& device) {
        if (device.info.backend != Backend::cpu) return device.info;
        return device.ordinal == serial_ordinal ? cpu_info<serial_ordinal>(device) : cpu_info<openmp_ordinal>(device);
    }

private:
    template <int Ordinal>
    static const DeviceInfo& cpu_info(const DeviceState& device) {
        static const DeviceInfo* const immortal = with_own_isa(device.info);
        return *immortal;
    }

    [[gnu::cold, gnu::noinline]] static const DeviceInfo* with_own_isa(const DeviceInfo& shared) {
        const char* const name = isa_names[static_cast<int>(isa_level())];
        auto* const own = new DeviceInfo(shared);
        own->instruction_set = name;
        return own;
    }
};

}  // namespace unit

// How to build a source so that it can launch on a device of this name.
ANYLANE_HOST const char* how_to_compile(std::string_view device) {
    if (device.starts_with("cuda")) return "with nvcc (in CMake, anylane_compile_for(<target> CUDA))";
    if (device.starts_with("hip")) return "with hipcc (in CMake, anylane_compile_for(<target> HIP))";
    if (device.starts_with("sim")) return "with -DANYLANE_SIM and link Boost.Context (in CMake, link anylane::sim)";
    return "with -fopenmp (in CMake, link anylane::anylane)";
}

// Reaches what the public handles hide.
struct Access {
    template <class Handle>
    ANYLANE_HOST static auto& state(Handle& handle) {
        return handle.state_;
    }

    template <class Handle, class State>
    ANYLANE_HOST static Handle make(State state) {
        return Handle(std::move(state));
    }
};

}  // namespace detail

/// A cheap handle, valid for the whole program. `device()`, `devices()` and `default_device()` give one.
class Device {
public:
    ANYLANE_HOST const std::string& name() const { return state_->state.info.name; }

    /// On a CPU, its `instruction_set` is the one that the calling source's kernels run on.
    template <class Unit = detail::ThisUnit>
    const DeviceInfo& info() const {
        return Unit::info(state_->state);
    }

    /// Whether the calling source was compiled for this device.
    template <class Unit = detail::ThisUnit>
    bool can_launch() const {
        return Unit::can_launch(state_->state);
    }

    ANYLANE_HOST MemoryStats memory_stats() const { return state_->pool.stats(); }

    /// Gives the pool's cached memory back to the system, except what queued work is still using.
    ANYLANE_HOST void release_memory() const { state_->pool.release(false); }

    bool operator==(const Device&) const = default;

private:
    friend detail::Access;
    ANYLANE_HOST explicit Device(detail::DeviceRecord* record) : state_(record) {}

    detail::DeviceRecord* state_;
};

}  // namespace anylane
