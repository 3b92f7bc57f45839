// from_dlpack: another library's tensor as a slice or a view.
#pragma once

#include <anylane/array/operand.hpp>
#include <anylane/interop/dlpack/codes.hpp>
#include <anylane/interop/dlpack/releases.hpp>

namespace anylane {
namespace detail::dlpack {
inline namespace ANYLANE_UNIT {

template <class Managed>
void release_tensor(void* erased) {
    auto* const tensor = static_cast<Managed*>(erased);
    tensor->deleter(tensor);
}

// A tensor as an allocation, which orders work as an array's does. The pool never sees its block.
class Imported {
public:
    Imported(void* tensor, Release release) : tensor_(tensor), release_(release) {}
    Imported(const Imported&) = delete;
    Imported& operator=(const Imported&) = delete;

    // As with an array, dropping it never blocks, and the memory stays until its streams have finished their earlier
    // work. A tensor that has no deleter, and so no `release`, may be gone already.
    ~Imported() {
        if (release_ == nullptr) return;
        List<StreamPoint> pending;
        try {
            if (memory.home && !is_idle_gpu(*memory.home)) add_if_busy(pending, *memory.home);
            for (const SharedPtr<Stream>& other : memory.other_streams) add_if_busy(pending, *other);
            if (pending.empty() && this_thread.running == nullptr) release_(tensor_);
            else LateReleases::add({std::move(pending), tensor_, release_});
        } catch (...) {  // NOLINT(bugprone-empty-catch): work may still use the tensor, so it is never released
        }
    }

    Allocation memory;

private:
    // A GPU's `seal` records an event, which is not done at once even on an idle stream.
    static bool is_idle_gpu(Stream& stream) {
        return stream.numbers_calls && !stream.is_lost && !is_in_callback_of(*stream.device) && stream.is_idle();
    }

    static void add_if_busy(List<StreamPoint>& pending, Stream& stream) {
        if (const WorkNumber number = stream.seal(); !stream.has_finished(number))
            pending.push_back({stream.self(), number});
    }

    void* tensor_;
    Release release_;
};

template <class T, int Rank>
Strided<T, Rank> checked_view(Call call, const DLTensor& tensor) {
    constexpr DLDataType type = dlpack::type_of<T>();
    if (tensor.dtype.code != type.code || tensor.dtype.bits != type.bits || tensor.dtype.lanes != type.lanes)
        call.fail("the tensor holds ", name_of(tensor.dtype), ", not ", name_of(type));
    if (tensor.ndim != Rank && (tensor.ndim != 0 || Rank != 1))
        call.fail("the tensor has the rank ", tensor.ndim, ", not ", Rank);
    if (tensor.ndim > 0 && tensor.shape == nullptr) call.fail("the tensor has no shape");

    auto shape = Shape<Rank>::all(1);
    for (int axis = 0; axis < tensor.ndim; ++axis) shape[axis] = tensor.shape[axis];
    const Index size = detail::checked_size(call.name, call.queue.device().name(), shape, sizeof(T));
    Point<Rank> strides = detail::dense_pitches(shape);
    if (size == 0) return {Unchecked{}, nullptr, shape, strides};
    // Before DLPack 1.2, a dense tensor could have no strides. That of an axis of one element may be any number.
    for (int axis = 0; axis < Rank && tensor.strides != nullptr; ++axis)
        if (shape[axis] > 1) strides[axis] = tensor.strides[axis];

    if (tensor.data == nullptr) call.fail("a tensor of the shape ", shape, " has a null pointer");
    char* const first = static_cast<char*>(tensor.data) + tensor.byte_offset;
    if (!is_aligned(first, alignof(T)))
        call.fail("the tensor's address is no multiple of ", alignof(T), ", as its elements need; pass a copy of it");
    for (const bool is_writable : {false, !std::is_const_v<T>}) {
        try {
            detail::check_strides(first, shape, strides, sizeof(T), is_writable);
        } catch (const Error&) {
            call.fail("at the strides ", strides, " the shape ", shape,
                      is_writable ? " may overlap itself; to read only, write from_dlpack<const T, R>"
                                  : " is too large for 64 bits");
        }
    }
    return {Unchecked{}, reinterpret_cast<T*>(first), shape, strides};
}

}  // namespace unit
}  // namespace detail::dlpack

inline namespace ANYLANE_UNIT {

/// A `DLManagedTensorVersioned` or a `DLManagedTensor` as a slice on `queue`. This takes the tensor over, also if it
/// throws, and calls its deleter once no slice, expression, graph or pending work needs it. T is const for a tensor
/// that is read-only or overlaps itself. A tensor of rank 0 gives the shape (1).
template <Element T, int Rank = 1, detail::dlpack::ManagedTensor Managed>
Subarray<T, Rank> from_dlpack(const Queue& queue, Managed* tensor) {
    namespace dlpack = detail::dlpack;
    using Access = detail::lazy::ExpressionAccess;
    const detail::Call call{"from_dlpack", queue};
    if (tensor == nullptr) call.fail("the tensor is null");
    const dlpack::Release release = tensor->deleter != nullptr ? &dlpack::release_tensor<Managed> : nullptr;
    const auto imported = detail::share<dlpack::Imported>(tensor, release);
    if (detail::this_thread.recorder != nullptr) detail::refuse_in_node(call.name, "import the tensor before the node");
    detail::check_may_use(call.name, detail::stream_of(queue));
    if constexpr (dlpack::is_versioned<Managed>) {
        if (tensor->version.major != DLPACK_MAJOR_VERSION)
            call.fail("the tensor is of DLPack ", tensor->version.major, ".", tensor->version.minor, ", not 1.x");
        if (!std::is_const_v<T> && (tensor->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0)
            call.fail("the tensor is read-only; write from_dlpack<const T, R>, or pass a copy of it");
    }
    const Memory kind = dlpack::kind_on(call, tensor->dl_tensor.device);
    const Strided<T, Rank> view = dlpack::checked_view<T, Rank>(call, tensor->dl_tensor);

    // The block runs from the lowest address of any element to the highest.
    const auto [low, high] =
        view.size() > 0 ? detail::Layout<Rank>{0, view.strides()}.bounds(view.shape()) : detail::OffsetRange{0, -1};
    const auto bytes = static_cast<std::size_t>(high - low + 1) * sizeof(T);
    detail::Allocation& memory = imported->memory;
    memory.block = {const_cast<std::remove_const_t<T>*>(view.data() + low), bytes, bytes, kind};
    memory.share_count = imported.count();
    memory.home = detail::Access::state(queue);
    memory.exclusive_stream.store(memory.home.get());
    // The producer has ordered its work before the queue's, so other queues must follow that too.
    memory.last_write.store(memory.home->number_call());
    detail::note_view(&memory);

    const detail::lazy::Leaf<T, detail::Layout<Rank>> leaf{view.data() + low, {-low, view.strides()}};
    Subarray<T, Rank> slice = Access::make(leaf, view.shape());
    Access::first_owner(slice).memory = memory.self();
    return slice;
}

/// A bare `DLTensor` as a view for kernels on `queue`, after the same checks. It keeps nothing alive.
template <Element T, int Rank = 1>
Strided<T, Rank> from_dlpack(const Queue& queue, const DLTensor& tensor) {
    const detail::Call call{"from_dlpack", queue};
    detail::dlpack::kind_on(call, tensor.device);
    return detail::dlpack::checked_view<T, Rank>(call, tensor);
}

}  // namespace unit
}  // namespace anylane
