// Copies with their types erased: which device does one, and whether it goes through a buffer.
#pragma once

#include <anylane/runtime/fast_paths.hpp>

ANYLANE_BEGIN_LEAN
namespace anylane::detail {
inline namespace ANYLANE_UNIT {

inline bool sides_may_overlap(const Transfer& transfer) {
    const Transfer::Axis last = transfer.offsets_of(transfer.rows() - 1);
    const auto gap = static_cast<Index>(reinterpret_cast<std::uintptr_t>(transfer.to) -
                                        reinterpret_cast<std::uintptr_t>(transfer.from));
    return gap >= 0 ? gap < last.from_pitch + transfer.row_bytes : -gap < last.to_pitch + transfer.row_bytes;
}

// Like `find_place`, but it also knows the memory of other libraries that is among the call's arrays.
[[gnu::noinline]] inline Place place_in(const OpenCall& call, const void* address) {
    Place place = find_place(address);
    for (const ArrayUse* use = call.uses; use != call.uses_end && place.device == nullptr; ++use) {
        const Block& block = use->memory->block;
        if (reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(block.data) < block.bytes)
            place = {use->memory->home->device, block.kind};
    }
    return place;
}

// Copies where the device memory on either side belongs to one platform at most. If that is not the stream's platform,
// the memory's own device does the copy while the caller waits.
[[gnu::noinline]] inline void copy_directly(Stream& stream, const Transfer& transfer, Place from, Place to) {
    const DeviceState& own = *stream.device;
    const Place& far = !from.is_on_host() ? from : to;
    if (!far.is_on_host() && !is_same_platform(*far.device, own)) {
        wait_for_stream(stream);
        const SharedPtr<Stream> owner = open_stream(*far.device, {});
        owner->copy(transfer);
        return owner->finish();
    }
    // A GPU's driver may read pageable memory during the call, ahead of the stream's order.
    if (own.driver != nullptr && from.device != nullptr && !is_same_platform(*from.device, own) && !stream.records)
        if (const EventPointer event = stream.event_for(stream.seal())) event->wait();
    stream.copy(transfer);
}

[[gnu::cold]] inline void copy_through_buffer(const SharedPtr<Stream>& stream, const Transfer& transfer, Place from,
                                              Place to, Memory kind) {
    const ScratchBytes buffer(stream, transfer.bytes(), kind);
    Transfer in = transfer;
    Transfer out = transfer;
    out.from = in.to = static_cast<char*>(buffer.data());
    Index pitch = transfer.row_bytes;
    for (std::size_t axis = 0; axis < transfer.axes.size(); ++axis) {
        out.axes[axis].from_pitch = in.axes[axis].to_pitch = pitch;
        pitch *= transfer.axes[axis].extent;
    }
    copy_directly(*stream, in, from, {stream->device, kind});
    copy_directly(*stream, out, {stream->device, kind}, to);
}

[[gnu::cold]] inline Span open_copy_span(Stream& stream, const Transfer& transfer, Place from, Place to) {
    const auto name = [](const Place& place) {
        return place.device == nullptr        ? "host"
               : place.kind == Memory::pinned ? "pinned"
                                              : place.device->info.name.c_str();
    };
    return open_span(&stream, Activity::copy, concat("copy ", name(from), " to ", name(to)), {}, transfer.bytes());
}

}  // namespace unit

ANYLANE_IMPL void enqueue_transfer(OpenCall& call, const SharedPtr<Stream>& stream, const Transfer& transfer) {
    const Place from = place_in(call, transfer.from);
    const Place to = place_in(call, transfer.to);
    // The caller may free or change memory that is not an array's as soon as we return. The first wait keeps a driver
    // from reading it early, and fails before anything is enqueued where waiting is not allowed.
    const bool blocks = (from.device == nullptr || to.device == nullptr) && !stream->records;
    if (blocks) wait_for_stream(*stream);
    {
        call.needs_reach = false;
        const CallScope scope(call);
        const Span span = wants_spans.load() ? open_copy_span(*stream, transfer, from, to) : Span{};
        const bool changes_platform =
            !from.is_on_host() && !to.is_on_host() && !is_same_platform(*from.device, *to.device);
        if (!changes_platform && !sides_may_overlap(transfer)) copy_directly(*stream, transfer, from, to);
        else copy_through_buffer(stream, transfer, from, to, changes_platform ? Memory::pinned : Memory::device);
    }
    if (blocks) wait_for_stream(*stream);
}

ANYLANE_IMPL bool append_transfer(OpenCall& call, Stream& stream, const Transfer& transfer, const Appender& to) {
    const Place from = find_place(transfer.from);
    if (from.device != stream.device || from.is_on_host() || !may_pin_memory()) return false;
    wait_for_stream(stream);
    {
        const CallScope scope(call);
        const Span span = wants_spans.load() ? open_copy_span(stream, transfer, from, {}) : Span{};
        if (!stream.append_copy(transfer, to)) return false;
    }
    wait_for_stream(stream);
    return true;
}

}  // namespace anylane::detail
ANYLANE_END_LEAN
