// Finding devices. All units of a program find the same ones, and no driver is started before its devices are needed.
#pragma once

#include <anylane/runtime/impl/cpu_device.hpp>

ANYLANE_BEGIN_LEAN
namespace anylane::detail {

struct Registry {
    Mutex mutex;
    bool is_searched[family_count] = {};
    List<DeviceState*> devices[family_count + 1];  // the last is the empty result for an unavailable family
};

ANYLANE_SHARED inline Registry& registry() {
    static auto* const immortal = new Registry;
    return *immortal;
}

inline namespace ANYLANE_UNIT {

inline FindDevices gpus_of(int family, const UnitBackends& unit) {
    return unit.gpus[family] != nullptr ? unit.gpus[family] : registered_gpus[family];
}

inline bool reaches(int family, const UnitBackends& unit) {
    if (family == static_cast<int>(Family::openmp)) return unit.has_openmp;
    return family == static_cast<int>(Family::serial) || gpus_of(family, unit) != nullptr;
}

}  // namespace unit

[[gnu::cold]] ANYLANE_IMPL const List<DeviceState*>& devices_of(Family family, const UnitBackends& unit) {
    Registry& known = registry();
    const int index = static_cast<int>(family);
    if (!reaches(index, unit)) return known.devices[family_count];
    const Lock lock(known.mutex);
    if (known.is_searched[index]) return known.devices[index];
#if !ANYLANE_HAS_OPENMP && defined(ANYLANE_COMPILED_RUNTIME)
    if (family == Family::openmp) fail("device: the compiled runtime has no `openmp`; compile it with -fopenmp too");
#endif
    if (family > Family::openmp) known.devices[index] = gpus_of(index, unit)();
    else known.devices[index].push_back(new CpuDevice(family == Family::serial ? serial_ordinal : openmp_ordinal));
    known.is_searched[index] = true;
    return known.devices[index];
}

[[gnu::cold]] ANYLANE_IMPL DeviceState& find_device(std::string_view name, const UnitBackends& unit) {
    const char* how_to_compile = nullptr;
    for (int family = 0; family < family_count; ++family) {
        if (!name.starts_with(family == 0 ? "serial" : backend_texts[family - 1].prefix)) continue;
        for (DeviceState* found : devices_of(static_cast<Family>(family), unit))
            if (found->info.name == name) return *found;
        if (family > 0 && !reaches(family, unit)) how_to_compile = backend_texts[family - 1].how_to_compile;
    }
    std::string known;
    for (int family = 0; family < family_count; ++family) {
        for (const DeviceState* found : devices_of(static_cast<Family>(family), unit)) {
            append(known, known.empty() ? "" : ", ");
            append(known, found->info.name);
        }
    }
    fail("device: there is no device \"", name, "\", only ", known,
         how_to_compile != nullptr ? "; to have it, compile " : "", how_to_compile);
}

[[gnu::cold]] ANYLANE_IMPL void refuse_launch(const char* call, const DeviceState& device) {
    fail(call, " on ", device.info.name, ": this source was not compiled for that device; compile it ",
         backend_texts[static_cast<int>(device.info.backend)].how_to_compile);
}

[[gnu::cold]] ANYLANE_IMPL const DeviceInfo* with_instruction_set(const DeviceInfo& info, const char* instruction_set) {
    auto* const own = new DeviceInfo(info);
    own->instruction_set = instruction_set;
    return own;
}

}  // namespace anylane::detail
ANYLANE_END_LEAN
