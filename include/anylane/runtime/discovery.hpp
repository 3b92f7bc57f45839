// Finding the devices that a unit can name, and its default one.
#pragma once

#include <anylane/runtime/device.hpp>

#include <cstdlib>

namespace anylane {
namespace detail {
inline namespace ANYLANE_UNIT {

inline UnitBackends unit_backends() {
    UnitBackends unit{ANYLANE_HAS_OPENMP != 0, {}};
#if ANYLANE_HAS_VENDOR
    unit.gpus[family_of(Vendor::backend)] = [] { return find_gpus(VendorDriver::instance()); };
#endif
#if ANYLANE_HAS_SIM
    unit.gpus[family_of(Backend::sim)] = [] { return find_gpus(sim_engine()); };
#endif
    return unit;
}

#if ANYLANE_HAS_GPU && !ANYLANE_DEVICE_PASS
inline const bool has_registered_gpus = [] {
    for (int family = 0; family < family_count; ++family)
        if (const FindDevices own = unit_backends().gpus[family]) registered_gpus[family] = own;
    return true;
}();
#endif

// A bad ANYLANE_ISA throws before anything runs.
inline Device checked_device(DeviceState& state) {
    if (state.driver == nullptr) isa_level();
    return Access::make<Device>(&state);
}

inline void check_can_launch(const char* call, const Device& device) {
    if (!device.can_launch()) refuse_launch(call, state_of(device));
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// The program's devices. A back end with no driver has none.
inline std::vector<Device> devices() {
    std::vector<Device> all;
    for (int family = 0; family < detail::family_count; ++family)
        for (auto* found : detail::devices_of(static_cast<detail::Family>(family), detail::unit_backends()))
            all.push_back(detail::checked_device(*found));
    return all;
}

/// The device of this name: `serial`, `openmp`, `cuda:0`, `hip:0`, `sycl:0`, `sim32` or `sim64`.
inline Device device(std::string_view name) {
    return detail::checked_device(detail::find_device(name, detail::unit_backends()));
}

/// The device that `ANYLANE_DEVICE` names; else, of those the caller can launch on, the first real GPU, `openmp`, or
/// `serial`.
inline Device default_device() {
    const char* name = std::getenv("ANYLANE_DEVICE");
    if (name == nullptr || *name == '\0') {
#if ANYLANE_HAS_VENDOR
        constexpr auto family = static_cast<detail::Family>(detail::family_of(detail::Vendor::backend));
        for (auto* found : detail::devices_of(family, detail::unit_backends()))
            if (found->is_gpu) return detail::checked_device(*found);
#endif
        name = ANYLANE_HAS_OPENMP ? "openmp" : "serial";
    }
    const Device named = device(name);
    detail::check_can_launch("default_device", named);
    return named;
}

}  // namespace unit
}  // namespace anylane
