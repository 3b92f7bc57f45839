// to_dlpack: an array, a slice or a view as a tensor for another library.
#pragma once

#include <anylane/array/assign.hpp>
#include <anylane/interop/dlpack/codes.hpp>

namespace anylane {
namespace detail::dlpack {
inline namespace ANYLANE_UNIT {

template <class Managed, int Rank>
struct Exported {
    static void release(Managed* managed) { delete static_cast<Exported*>(managed->manager_ctx); }

    Managed tensor{};  // NOLINT(bugprone-invalid-enum-default-initialization): `export_slice` sets the device
    Shape<Rank> shape{};
    Point<Rank> strides{};
    SharedPtr<Allocation> memory;
    std::optional<Queue> consumer;
};

// Puts the consumer's later work after the queue's earlier work. For the default stream, returns a queue over it.
inline std::optional<Queue> hand_over(const Queue& queue, Memory kind, const DlpackStream& stream) {
    if (stream == no_ordering) return std::nullopt;
    DeviceState& device = state_of(queue.device());
    if (device.driver == nullptr || kind == Memory::pinned || (kind == Memory::managed && !stream)) {
        queue.wait();  // the consumer may be the host
        return std::nullopt;
    }
    const std::intptr_t number = stream.value_or(default_stream(device.info.backend));
    if (number == anylane::dlpack_stream(queue)) return std::nullopt;
    void* const handle = reinterpret_cast<void*>(number);  // NOLINT(performance-no-int-to-ptr): the protocol's
    const Event done = queue.record();
    if (number == default_stream(device.info.backend)) {
        Queue consumer(queue.device(), Adopt{handle});
        consumer.wait_for(done);
        return consumer;
    }
    // Any other stream may be destroyed as soon as this returns, so no queue can adopt it.
    const CurrentDevice current(device);
    device.driver->enqueue_wait(handle, Access::state(done).state->native);
    return std::nullopt;
}

// Where the memory of an array or a view is. Memory that is no array's is taken to be of the queue's device.
inline Place place_of(Call call, const Allocation* memory, const void* data) {
    if (memory != nullptr) return {memory->home->device, memory->block.kind};
    DeviceState& own = state_of(call.queue.device());
    const Place place = find_place(data);
    if (place.device == nullptr) return {&own, Memory::device};
    if (place.device != &own && (own.driver != nullptr ? place.kind == Memory::device : !place.is_on_host()))
        call.fail("the view is of an array on ", place.device->info.name, "; give a queue of that device");
    return place;
}

template <class Managed, class T, int Rank>
Managed* export_slice(Call call, const Subarray<T, Rank>& slice, const DlpackStream& stream, std::uint64_t flags) {
    constexpr DLDataType type = dlpack::type_of<T>();
    if (std::is_const_v<T> && !is_versioned<Managed>)
        call.fail("a DLManagedTensor cannot say that it is read-only; ask for a DLManagedTensorVersioned");
    check_stream(call, stream);
    const Strided<T, Rank> view = slice.anylane_strided();
    Owned<Exported<Managed, Rank>> exported(new Exported<Managed, Rank>);
    exported->shape = view.shape();
    exported->strides = view.strides();
    exported->memory = lazy::ExpressionAccess::owners(slice)[0].memory;
    const Place place = place_of(call, exported->memory.get(), view.data());

    Managed& tensor = exported->tensor;
    tensor.dl_tensor = {view.size() > 0 ? const_cast<std::remove_const_t<T>*>(view.data()) : nullptr,
                        device_of(call.name, *place.device, place.kind),
                        Rank,
                        type,
                        &exported->shape[0],
                        &exported->strides[0],
                        0};
    tensor.manager_ctx = &*exported;
    tensor.deleter = Exported<Managed, Rank>::release;
    if constexpr (is_versioned<Managed>) {
        tensor.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
        tensor.flags = flags | (std::is_const_v<T> ? DLPACK_FLAG_BITMASK_READ_ONLY : 0);
    }

    note_view(exported->memory.get());
    {
        // A consumer that may write also follows the work that reads.
        const Uses uses(call,
                        std::conditional_t<std::is_const_v<T>, Subarray<T, Rank>, Written<Subarray<T, Rank>>>{slice});
        exported->consumer = hand_over(call.queue, place.kind, stream);
    }
    // The consumer may release the tensor while its work is pending. The pool follows the streams that it knows, and
    // for any other must never reuse the block.
    if (exported->consumer) {
        const Uses uses({call.name, *exported->consumer}, slice);
    } else if (exported->memory && place.device->driver != nullptr) {
        const bool is_on_queue =
            stream.value_or(default_stream(place.device->info.backend)) == anylane::dlpack_stream(call.queue);
        if (place.kind != Memory::device || !is_on_queue)
            __atomic_store_n(&exported->memory->block.is_lent, true, __ATOMIC_RELAXED);
    }
    return &exported.release()->tensor;
}

}  // namespace unit
}  // namespace detail::dlpack

inline namespace ANYLANE_UNIT {

/// A new tensor over the memory of `x`, which is read-only if `x` is const. The caller passes it on, or calls its
/// deleter, and until then it keeps an array's memory alive. The consumer's later work on `stream` follows the earlier
/// work on `x` and on `queue`; on a CPU, the call waits for that. An expression is computed into a new array.
template <detail::dlpack::ManagedTensor Managed = DLManagedTensorVersioned, ArrayLike X>
[[nodiscard]] Managed* to_dlpack(const Queue& queue, X&& x, const DlpackStream& stream = std::nullopt) {
    const detail::Call call{"to_dlpack", queue};
    detail::check_may_wait(call.name);
    if constexpr (DeviceRange<X>) {
        return detail::dlpack::export_slice<Managed>(call, detail::as_expression(x), stream, 0);
    } else {
        auto values = detail::lazy::evaluated<ElementOf<X>>(call, x);
        return detail::dlpack::export_slice<Managed>(call, detail::as_expression(values), stream,
                                                     DLPACK_FLAG_BITMASK_IS_COPIED);
    }
}

/// The same on its own queue.
template <detail::dlpack::ManagedTensor Managed = DLManagedTensorVersioned, ArrayLike X>
[[nodiscard]] Managed* to_dlpack(X&& x, const DlpackStream& stream = std::nullopt) {
    static_assert(!detail::ViewOrStrided<X>, "anylane: a view has no queue; write to_dlpack(queue, view)");
    return anylane::to_dlpack<Managed>(detail::home_queue("to_dlpack", x), x, stream);
}

/// The device that `to_dlpack` would give for an array or a slice, which is the result of `__dlpack_device__`.
template <AnyArray X>
DLDevice dlpack_device(const X& x) {
    const detail::Allocation& memory = detail::checked_home("dlpack_device", x);
    return detail::dlpack::device_of("dlpack_device", *memory.home->device, memory.block.kind);
}

}  // namespace unit
}  // namespace anylane
