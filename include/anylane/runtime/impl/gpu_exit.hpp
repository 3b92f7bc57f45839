// Runs the host functions of GPU queues that are still open at exit, before the driver shuts down.
#pragma once

#include <anylane/runtime/impl/waits.hpp>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

// Waits for a stream's work, short of any that might never finish.
inline void drain(const SharedPtr<Stream>& stream) {
    for (StreamPoint last{stream, stream->submitted.load()};; nap(100'000)) {
        while (last.number > stream->finished.load() && may_never_finish(last)) --last.number;
        const EventPointer event = stream->event_for(last.number);
        if (!event || event->is_done()) return;
    }
}

inline void drain_open_streams() {
    if (is_in_gpu_callback()) return;
    List<SharedPtr<Stream>> streams;
    {
        const Lock lock(process().lock);
        for (Stream* stream = process().live_streams; stream != nullptr; stream = stream->next_live)
            if (stream->has_callbacks.load() && !stream->is_closed.load() && !stream->is_lost)
                streams.push_back(stream->self());
    }
    for (const SharedPtr<Stream>& stream : streams) {
        try {
            drain(stream);
        } catch (...) {  // NOLINT(bugprone-empty-catch): the device has failed or shut down, and runs nothing more
        }
    }
}

// Exit handlers run in reverse, so this one, which is registered after the driver has started, runs before its own.
inline void drain_at_exit(Stream& stream) {
    stream.has_callbacks.store(true);
    if (!stream.device->drains_at_exit.exchange(true)) std::atexit(drain_open_streams);
}

}  // namespace unit
}  // namespace anylane::detail
