// Device: a handle on a processor and its memory.
#pragma once

#include <anylane/backend.hpp>
#include <anylane/runtime/impl.hpp>
#include <anylane/sim.hpp>

namespace anylane {
namespace detail {
inline namespace ANYLANE_UNIT {

// What the calling unit can launch on, and with which instruction set.
struct ThisUnit {
    static bool can_launch(const DeviceState& device) {
        const Backend backend = device.info.backend;
        if (backend == Backend::cpu) return device.ordinal == serial_ordinal || ANYLANE_HAS_OPENMP;
#if ANYLANE_HAS_VENDOR
        if (backend == Vendor::backend) return true;
#endif
        return backend == Backend::sim && ANYLANE_HAS_SIM;
    }

    static const DeviceInfo& info(const DeviceState& device) {
        if (device.info.backend != Backend::cpu) return device.info;
        return device.ordinal == serial_ordinal ? cpu_info<serial_ordinal>(device) : cpu_info<openmp_ordinal>(device);
    }

private:
    template <int Ordinal>
    static const DeviceInfo& cpu_info(const DeviceState& device) {
        static const DeviceInfo* const immortal =
            with_instruction_set(device.info, isa_names[static_cast<int>(isa_level())]);
        return *immortal;
    }
};

}  // namespace unit
}  // namespace detail

/// A cheap handle, valid for the whole program. `device()`, `devices()` and `default_device()` give one.
class Device {
public:
    ANYLANE_HOST const std::string& name() const { return state_->info.name; }

    /// On a CPU, its `instruction_set` is the one that the calling source's kernels run on.
    template <class Unit = detail::ThisUnit>
    const DeviceInfo& info() const {
        return Unit::info(*state_);
    }

    /// Whether the calling source was compiled for this device.
    template <class Unit = detail::ThisUnit>
    bool can_launch() const {
        return Unit::can_launch(*state_);
    }

    ANYLANE_HOST MemoryStats memory_stats() const { return detail::memory_stats(*state_); }

    /// Gives the pool's cached memory back to the system, except what queued work is still using.
    ANYLANE_HOST void release_memory() const { detail::release_memory(*state_); }

    bool operator==(const Device&) const = default;

private:
    friend detail::Access;
    ANYLANE_HOST explicit Device(detail::DeviceState* state) : state_(state) {}

    detail::DeviceState* state_;
};

namespace detail {

ANYLANE_HOST DeviceState& state_of(const Device& device) { return *Access::state(device); }

// Like `device.info()`, but without the instruction set, and so without the copy that its first call allocates.
ANYLANE_HOST const DeviceInfo& info_of(const Device& device) { return state_of(device).info; }

ANYLANE_HOST Backend backend_of(const Device& device) { return info_of(device).backend; }

}  // namespace detail
}  // namespace anylane
