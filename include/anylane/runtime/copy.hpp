// Copies between arrays, views and host ranges, on any devices.
#pragma once

#include <anylane/runtime/range.hpp>

namespace anylane {
namespace detail {

ANYLANE_HOST bool may_overlap(const Transfer& transfer) {
    const Transfer::Axis last = transfer.offsets_of(transfer.rows() - 1);
    const auto gap = static_cast<Index>(reinterpret_cast<std::uintptr_t>(transfer.to) -
                                        reinterpret_cast<std::uintptr_t>(transfer.from));
    return gap >= 0 ? gap < last.from_pitch + transfer.row_bytes : -gap < last.to_pitch + transfer.row_bytes;
}

// A copy of which at most one back end's memory is beyond the host. If the queue's device cannot reach that memory,
// its owner does the work while the caller waits.
ANYLANE_HOST void copy_directly(const Queue& queue, const Transfer& transfer) {
    const Backend backend = backend_of(queue.device());
    const Place from = address_map().find(transfer.from);
    for (const Place& place : {from, address_map().find(transfer.to)}) {
        if (place.is_on_host() || place.device->info.backend == backend) continue;
        queue.wait();
        const SharedPtr<Stream> owner = place.device->make_stream({});
        owner->copy(transfer);
        return owner->wait();
    }
    // A GPU's driver may read memory that it has not pinned during the call, ahead of the stream.
    if (backend != Backend::cpu && from.device != nullptr && from.device->info.backend != backend &&
        !stream_of(queue).records)
        stream_of(queue).record(false)->wait();
    stream_of(queue).copy(transfer);
}

[[gnu::cold]] ANYLANE_HOST void copy_through_buffer(const Queue& queue, const Transfer& transfer, Memory kind) {
    const Scratch<char> buffer(queue, transfer.rows() * transfer.row_bytes, kind);
    Transfer in = transfer;
    Transfer out = transfer;
    out.from = in.to = buffer.view().data();
    Index pitch = transfer.row_bytes;
    for (std::size_t axis = 0; axis < transfer.axes.size(); ++axis) {
        out.axes[axis].from_pitch = in.axes[axis].to_pitch = pitch;
        pitch *= transfer.axes[axis].extent;
    }
    copy_directly(queue, in);
    copy_directly(queue, out);
}

ANYLANE_HOST void enqueue_transfer(const Queue& queue, const Transfer& transfer) {
    const Place from = address_map().find(transfer.from);
    const Place to = address_map().find(transfer.to);
    // The caller may free or change memory that is not an array's as soon as we return. The first wait keeps a driver
    // from reading it early, and fails before anything is enqueued where waiting is not allowed.
    const bool blocks = (from.device == nullptr || to.device == nullptr) && !stream_of(queue).records;
    if (blocks) queue.wait();
    Span span = begin_span(timebase_of(queue), [&] {
        const auto name = [](const Place& place) {
            return place.device == nullptr        ? "host"
                   : place.kind == Memory::pinned ? "pinned"
                                                  : place.device->info.name.c_str();
        };
        return make_label(Activity::copy, concat("copy ", name(from), " to ", name(to)), {},
                          transfer.rows() * transfer.row_bytes);
    });
    if (!from.is_on_host() && !to.is_on_host() && from.device->info.backend != to.device->info.backend)
        copy_through_buffer(queue, transfer, Memory::pinned);
    else if (may_overlap(transfer)) copy_through_buffer(queue, transfer, Memory::device);
    else copy_directly(queue, transfer);
    span = {};
    if (blocks) queue.wait();
}

// A host range is flat, and takes the shape of the other side if it has as many elements.
template <class Range, class OtherView>
ANYLANE_HOST auto side_of_copy(const Queue& queue, Range& range, const OtherView& other, bool is_source) {
    const auto view = view_of(range);
    if constexpr (HostRange<Range>) {
        if (view.size() != other.size()) {
            const std::string shapes[] = {view.shape().to_string(), other.shape().to_string()};
            fail("copy on ", queue.device().name(), ": the shapes ", shapes[is_source ? 0 : 1], " and ",
                 shapes[is_source ? 1 : 0], " differ");
        }
        return View(view.data(), other.shape());
    } else {
        return view;
    }
}

// Whether an argument is a host range that owns its elements and ends with the call.
template <class Range>
inline constexpr bool is_temporary = HostRange<Range> && !std::is_lvalue_reference_v<Range> &&
                                     !std::ranges::enable_borrowed_range<std::remove_cvref_t<Range>>;

}  // namespace detail

/// Copies between equal shapes, on any devices, as if through a buffer where the sides overlap. A host range needs only
/// the same size. If either side is not an array's memory, the copy has finished on return, except in a
/// graph, whose every run touches that memory.
template <class From, class To>
    requires(DeviceRange<From> || HostRange<From>) && (DeviceRange<To> || HostRange<To>)
ANYLANE_HOST void copy(const Queue& queue, From&& from, To&& to) {
    static_assert(std::is_same_v<typename detail::OnDevice<detail::ValueOf<From>>::type,
                                 typename detail::OnDevice<detail::ValueOf<To>>::type>,
                  "anylane: copy does not convert; give both sides one element type, or convert in a kernel");
    static_assert(!std::is_const_v<typename detail::ViewOf<To>::element_type>,
                  "anylane: the destination of copy is const; the order is copy(queue, from, to)");
    detail::check_may_use("copy", detail::stream_of(queue));
    if (detail::current_recorder != nullptr && (detail::is_temporary<From> || detail::is_temporary<To>))
        detail::refuse_in_node("copy", "a temporary would be gone when the graph runs; keep the data in a variable");
    const auto source = detail::side_of_copy(queue, std::as_const(from), detail::view_of(to), true);
    const auto target = detail::side_of_copy(queue, to, source, false);
    detail::check_same_shape("copy", queue, source.shape(), target.shape());
    if (source.size() == 0) return;
    detail::use_on(queue, from);
    detail::use_on(queue, to);
    detail::enqueue_transfer(queue, detail::make_transfer(source, target));
}

}  // namespace anylane
