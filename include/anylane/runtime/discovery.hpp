// Finding devices. All units of a program find the same ones, and no driver is started before its devices are needed.
#pragma once

#include <anylane/runtime/device.hpp>

namespace anylane {
namespace detail {

using Discover = List<DeviceState*> (*)();

// The devices that are found together, in the order that they are listed.
enum class Family : std::uint8_t { serial, openmp, cuda, hip, sim };
inline constexpr int family_count = 5;
inline constexpr std::string_view family_prefixes[family_count] = {"serial", "openmp", "cuda", "hip", "sim"};

struct Registry {
    std::mutex mutex;
    bool searched[family_count] = {};
    List<Device> devices[family_count];
    List<Device> none;
};

ANYLANE_SHARED inline Registry& registry() {
    static auto* const immortal = new Registry;
    return *immortal;
}

// Filled before `main` by the units that have a GPU back end, so that a unit without one can name those devices too.
ANYLANE_SHARED inline Discover announced[family_count] = {};

inline namespace ANYLANE_UNIT {

template <int Ordinal>
List<DeviceState*> discover_cpu() {
    List<DeviceState*> one;
    one.push_back(new CpuDevice(Ordinal));
    return one;
}

inline Discover own_gpu_discovery([[maybe_unused]] Family family) {
#if ANYLANE_HAS_CUDA || ANYLANE_HAS_HIP
    if (family == (ANYLANE_HAS_CUDA ? Family::cuda : Family::hip)) return GpuDevice<Vendor>::discover;
#endif
#if ANYLANE_HAS_SIM
    if (family == Family::sim) return GpuDevice<Sim>::discover;
#endif
    return nullptr;
}

#if (ANYLANE_HAS_CUDA || ANYLANE_HAS_HIP || ANYLANE_HAS_SIM) && !ANYLANE_DEVICE_PASS
inline const bool has_announced = [] {
    for (int family = 0; family < family_count; ++family)
        if (const Discover own = own_gpu_discovery(static_cast<Family>(family))) announced[family] = own;
    return true;
}();
#endif

// Null if the caller cannot reach the family.
inline Discover discovery_of(Family family) {
    if (family == Family::serial) return discover_cpu<serial_ordinal>;
    if (family == Family::openmp) return ANYLANE_HAS_OPENMP ? discover_cpu<openmp_ordinal> : nullptr;
    const Discover own = own_gpu_discovery(family);
    return own != nullptr ? own : announced[static_cast<int>(family)];
}

// The result never changes.
[[gnu::cold]] inline const List<Device>& devices_of(Family family) {
    Registry& known = registry();
    const Discover discover = discovery_of(family);
    if (discover == nullptr) return known.none;
    const int index = static_cast<int>(family);
    const std::lock_guard lock(known.mutex);
    if (!known.searched[index]) {
        for (DeviceState* state : discover())
            known.devices[index].push_back(Access::make<Device>(new DeviceRecord(*state)));
        known.searched[index] = true;
    }
    return known.devices[index];
}

[[noreturn, gnu::cold]] inline void refuse_device(std::string_view name, bool is_compiled_out) {
    std::string known;
    for (int family = 0; family < family_count; ++family)
        for (const Device& found : devices_of(static_cast<Family>(family)))
            append(known, concat(known.empty() ? "" : ", ", found.name()));
    fail("device: there is no device \"", name, "\", only ", known, is_compiled_out ? "; to have it, compile " : "",
         is_compiled_out ? how_to_compile(name) : "");
}

inline void check_can_launch(const char* call, const Device& device) {
    if (!device.can_launch())
        fail(call, " on ", device.name(), ": this source was not compiled for that device; compile it ",
             how_to_compile(device.name()));
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// The program's devices. A back end with no driver has none.
inline std::vector<Device> devices() {
    std::vector<Device> all;
    for (int family = 0; family < detail::family_count; ++family)
        for (const Device& found : detail::devices_of(static_cast<detail::Family>(family))) all.push_back(found);
    return all;
}

/// The device of this name: `serial`, `openmp`, `cuda:0`, `hip:0`, `sim32` or `sim64`.
inline Device device(std::string_view name) {
    for (int index = 0; index < detail::family_count; ++index) {
        if (!name.starts_with(detail::family_prefixes[index])) continue;
        const auto family = static_cast<detail::Family>(index);
        for (const Device& found : detail::devices_of(family))
            if (found.name() == name) return found;
        detail::refuse_device(name, detail::discovery_of(family) == nullptr);
    }
    detail::refuse_device(name, false);
}

/// The device that `ANYLANE_DEVICE` names; else, of those the caller can launch on, the first real GPU, `openmp`, or
/// `serial`.
inline Device default_device() {
    if (const char* name = std::getenv("ANYLANE_DEVICE"); name != nullptr && *name != '\0') {
        const Device named = device(name);
        detail::check_can_launch("default_device", named);
        return named;
    }
#if ANYLANE_HAS_CUDA || ANYLANE_HAS_HIP
    if (const auto& gpus = detail::devices_of(ANYLANE_HAS_CUDA ? detail::Family::cuda : detail::Family::hip);
        !gpus.empty())
        return gpus[0];
#endif
    return device(ANYLANE_HAS_OPENMP ? "openmp" : "serial");
}

}  // namespace unit
}  // namespace anylane
