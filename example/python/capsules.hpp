// Python's side of DLPack, with nanobind: a tensor travels in a capsule, which its consumer renames to take it over.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include <anylane/interop/dlpack.hpp>

namespace capsules {

namespace al = anylane;
namespace nb = nanobind;

template <class Managed>
constexpr const char* name_of = std::is_same_v<Managed, DLManagedTensor> ? "dltensor" : "dltensor_versioned";

template <class Managed>
Managed* take(const nb::object& capsule, const char* used_name) {
    void* const tensor = PyCapsule_GetPointer(capsule.ptr(), name_of<Managed>);
    if (tensor == nullptr || PyCapsule_SetName(capsule.ptr(), used_name) != 0) throw nb::python_error();
    return static_cast<Managed*>(tensor);
}

/// Any Python array, as a slice of its own memory.
template <class T, int Rank>
al::Subarray<T, Rank> from_python(const al::Queue& queue, nb::handle array) {
    if (!nb::hasattr(array, "__dlpack__")) throw nb::type_error("expected an array, which has __dlpack__");
    const nb::object capsule =
        array.attr("__dlpack__")(nb::arg("stream") = al::dlpack_stream(queue), nb::arg("copy") = false,
                                 nb::arg("max_version") = nb::make_tuple(DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION));
    if (PyCapsule_IsValid(capsule.ptr(), name_of<DLManagedTensor>) != 0)
        return al::from_dlpack<T, Rank>(queue, take<DLManagedTensor>(capsule, "used_dltensor"));
    return al::from_dlpack<T, Rank>(queue, take<DLManagedTensorVersioned>(capsule, "used_dltensor_versioned"));
}

template <class Managed>
nb::object capsule_of(Managed* tensor) {
    PyObject* const capsule = PyCapsule_New(tensor, name_of<Managed>, [](PyObject* self) {
        if (PyCapsule_IsValid(self, name_of<Managed>) == 0) return;  // a consumer has taken it
        auto* const unused = static_cast<Managed*>(PyCapsule_GetPointer(self, name_of<Managed>));
        unused->deleter(unused);
    });
    if (capsule != nullptr) return nb::steal(capsule);
    tensor->deleter(tensor);
    throw nb::python_error();
}

/// Makes a kind of `Array` a Python class, which `from_dlpack` of NumPy or another library takes.
template <class Array>
void bind_array(nb::module_& module, const char* name) {
    using Pair = std::pair<int, int>;
    const auto device_of = [](const Array& array) {
        const DLDevice device = al::dlpack_device(array);
        return Pair(device.device_type, device.device_id);
    };
    const auto to_capsule = [=](Array& array, al::DlpackStream stream, std::optional<Pair> max_version,
                                std::optional<Pair> device, std::optional<bool> copies) {
        if (copies.value_or(false) || (device && device != device_of(array)))
            throw nb::buffer_error("this array is only shared, on its own device; copy it after from_dlpack");
        if (max_version && max_version->first >= 1) return capsule_of(al::to_dlpack(array, stream));
        return capsule_of(al::to_dlpack<DLManagedTensor>(array, stream));
    };
    nb::class_<Array>(module, name)
        .def("__dlpack_device__", device_of)
        .def("__dlpack__", to_capsule, nb::kw_only(), nb::arg("stream") = nb::none(),
             nb::arg("max_version") = nb::none(), nb::arg("dl_device") = nb::none(), nb::arg("copy") = nb::none());
}

}  // namespace capsules
