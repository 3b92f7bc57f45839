// DLPack's codes for element types, devices and streams.
#pragma once

#include <anylane/math/narrowing.hpp>
#include <anylane/runtime/queue.hpp>

#include <dlpack/dlpack.h>

#include <optional>

#if DLPACK_MAJOR_VERSION != 1
#error "anylane: <anylane/interop/dlpack.hpp> needs the header of DLPack 1.x"
#endif

namespace anylane {

/// The `stream` of Python's `__dlpack__`, with no value for `None`.
using DlpackStream = std::optional<std::intptr_t>;

namespace detail::dlpack {
inline namespace ANYLANE_UNIT {

template <class Managed>
inline constexpr bool is_versioned = std::is_same_v<Managed, DLManagedTensorVersioned>;

template <class Managed>
concept ManagedTensor = is_versioned<Managed> || std::is_same_v<Managed, DLManagedTensor>;

template <class Given>
constexpr DLDataType type_of() {
    using T = typename OnDevice<std::remove_const_t<Given>>::type;
    static_assert(
        std::is_same_v<T, bool> || Number<T> || ShortReal<T> || ComplexNumber<T>,
        "anylane: a DLPack tensor holds bools, integers, reals or complex numbers; pass records a member at a "
        "time");
    std::uint8_t code = kDLFloat;
    if (Integer<T>) code = std::is_signed_v<T> ? kDLInt : kDLUInt;
    if (std::is_same_v<T, bool>) code = kDLBool;
    if (std::is_same_v<T, BFloat16>) code = kDLBfloat;
    if (ComplexNumber<T>) code = kDLComplex;
    return {code, static_cast<std::uint8_t>(8 * sizeof(T)), 1};
}

inline std::string name_of(DLDataType type) {
    constexpr const char* kinds[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
    std::string name = type.code <= kDLBool ? concat(kinds[type.code], type.bits)
                                            : concat(type.bits, " bits of the type code ", type.code);
    return type.lanes == 1 ? name : concat("vectors of ", type.lanes, " ", name);
}

inline std::string name_of(DLDevice device) {
    if (device.device_type == kDLCPU) return "the CPU";
    if (device.device_type == kDLCUDA) return concat("cuda:", device.device_id);
    if (device.device_type == kDLROCM) return concat("hip:", device.device_id);
    return concat("device ", device.device_id, " of DLPack's type ", static_cast<int>(device.device_type));
}

inline DLDevice device_of(const char* call, const DeviceState& device, Memory kind) {
    const Backend backend = device.info.backend;
    if (backend == Backend::cpu) return {kDLCPU, 0};
    if (backend == Backend::cuda && kind == Memory::managed) return {kDLCUDAManaged, 0};
    if (backend == Backend::cuda)
        return kind == Memory::pinned ? DLDevice{kDLCUDAHost, 0} : DLDevice{kDLCUDA, device.ordinal};
    if (backend == Backend::hip)
        return kind == Memory::pinned ? DLDevice{kDLROCMHost, 0} : DLDevice{kDLROCM, device.ordinal};
    if (backend == Backend::sim)
        return kind == Memory::pinned ? DLDevice{kDLCPU, 0} : DLDevice{kDLExtDev, device.ordinal};
    fail(call, " on ", device.info.name, ": this back end's memory cannot pass through DLPack; copy it to or from an ",
         "array on a CPU");
}

// The kind of memory that a tensor is to the queue's device. Throws if its kernels cannot reach that.
inline Memory kind_on(Call call, DLDevice tensor) {
    const DeviceState& device = state_of(call.queue.device());
    const DLDevice own = device_of(call.name, device, Memory::device);
    const DLDeviceType type = tensor.device_type;
    if (own.device_type == kDLCPU) {
        if (type == kDLCPU || type == kDLCUDAHost || type == kDLROCMHost) return Memory::device;
    } else if (type == own.device_type) {
        if (tensor.device_id == own.device_id) return Memory::device;
    } else if (type != kDLCPU) {
        for (const Memory kind : {Memory::pinned, Memory::managed})
            if (type == device_of(call.name, device, kind).device_type) return kind;
    }
    call.fail("the tensor is on ", name_of(tensor), "; give a queue of that device");
}

inline constexpr std::intptr_t no_ordering = -1;

// The number of the legacy default stream. As a pointer, every stream's number is its handle.
inline std::intptr_t default_stream(Backend backend) { return backend == Backend::cuda ? 1 : 0; }

inline void check_stream(Call call, const DlpackStream& stream) {
    if (!stream) return;
    const Backend backend = backend_of(call.queue.device());
    if (backend == Backend::cpu) call.fail("a CPU has no streams, so give none in place of ", *stream);
    const bool is_valid = *stream > 2 || *stream == no_ordering || *stream == default_stream(backend) ||
                          (backend == Backend::cuda && *stream == 2);
    if (!is_valid)
        call.fail(*stream, " is not a stream; give a stream's handle, ", default_stream(backend),
                  " for the default stream, or -1 for no ordering");
}

}  // namespace unit
}  // namespace detail::dlpack

inline namespace ANYLANE_UNIT {

/// What to pass as `stream` to a producer's `__dlpack__`, so that the queue's later work follows the producer's.
inline DlpackStream dlpack_stream(const Queue& queue) {
    const detail::DeviceState& device = detail::state_of(queue.device());
    if (detail::dlpack::device_of("dlpack_stream", device, Memory::device).device_type == kDLCPU) return std::nullopt;
    const auto handle = reinterpret_cast<std::intptr_t>(queue.native());
    return handle != 0 ? handle : detail::dlpack::default_stream(device.info.backend);
}

}  // namespace unit
}  // namespace anylane
