// The operations of queues and events: opening, waiting, and the errors for misuse.
#pragma once

#include <anylane/runtime/impl/cpu_stream.hpp>

ANYLANE_BEGIN_LEAN
namespace anylane::detail {
inline namespace ANYLANE_UNIT {

// Shared by the copies of a `Queue`. It closes the stream when the last one is destroyed.
struct StreamCloser {
    explicit StreamCloser(SharedPtr<Stream> opened) : stream(static_cast<SharedPtr<Stream>&&>(opened)) {}
    StreamCloser(const StreamCloser&) = delete;
    StreamCloser& operator=(const StreamCloser&) = delete;
    ~StreamCloser() { stream->close(); }

    SharedPtr<Stream> stream;
};

// Under the runtime's lock. Notes that the waiter's next work depends on `point`.
[[gnu::cold]] inline void note_wait(Stream& waiter, const StreamPoint& point) {
    Stream& stream = *point.stream;
    inherit_failures(stream, point.number, waiter);
    if (is_ordered(stream, point.number, waiter)) return;
    if (waits_for(stream, waiter) == nullptr) stream.waits.push_back({waiter.self(), {}, 0});
    for (Waits& waits : stream.waits)
        if (waits.waiter.get() == &waiter && (waits.pending.empty() || waits.pending.back().awaited < point.number))
            waits.pending.push_back({point.number, waiter.submitted.load() + 1});
    process().lock.notify_all();  // a call nested in that work must stop waiting for a call on `waiter`
}

// Under the runtime's lock. Call this after `note_wait`, once the wait is in the waiter's queue.
inline void confirm_wait(const Stream& waiter, const StreamPoint& point) {
    if (Waits* const waits = waits_for(*point.stream, waiter)) waits->enqueued = larger(waits->enqueued, point.number);
}

// Under the runtime's lock, once the waiter's waits are enqueued. An inherited failure belongs to the waiter's next
// work. A wait for finished work enqueues none, and none need follow, so this adds empty work for the failure to skip.
[[gnu::cold]] inline void carry_inherited_failures(Stream& waiter) {
    bool lacks_work = false;
    for (const FailedWork& work : process().failed)
        lacks_work = lacks_work || (work.stream.get() == &waiter && work.first > waiter.submitted.load());
    if (!lacks_work) return;
    const Unlock unlock(process().lock);
    if (waiter.numbers_calls) waiter.number_call();
    else waiter.run_on_host(make_callback([] {}, HostWork::Kind::kernel), true);
}

[[gnu::cold]] inline void note_user_event_wait(Stream& stream, WorkNumber first_blocked, const EventPointer& event) {
    const Lock lock(process().lock);
    List<UserEventWait>& user_event_waits = process().user_event_waits;
    if (const std::size_t size = user_event_waits.size(); (size & (size - 1)) == 0) {
        List<UserEventWait> unsignalled;
        for (const UserEventWait& wait : user_event_waits)
            if (!wait.event->is_known_done()) unsignalled.push_back(wait);
        user_event_waits = static_cast<List<UserEventWait>&&>(unsignalled);
    }
    user_event_waits.push_back({{stream.self(), first_blocked}, event});
}

[[gnu::cold]] inline void check_not_lost(const char* call, const Stream& stream) {
    if (stream.is_lost)
        fail(call, " on ", stream.device->info.name, ": ",
             stream.is_lost_to_capture ? "a queue with pending work was dropped while its adopted stream was being "
                                         "captured; keep it until the capture has ended"
                                       : "a queue and its pending work did not survive the fork; wait "
                                         "before the fork, and make a new Queue in the child");
}

// Call this before a queue's own work blocks on a stream's work up to `number`. It throws if that would deadlock.
[[gnu::cold]] inline void check_no_deadlock(const char* call, const Stream& stream, WorkNumber number) {
    const Lock lock(process().lock);
    DependentWork later;
    later.add_running();
    if (later.first_of(stream) <= number)
        fail(call, " on ", stream.device->info.name, ": a queue's own work cannot wait for it, or for work that ",
             "follows it", is_in_gpu_callback() ? ", and a callback must not use its own GPU" : "",
             "; enqueue what should follow instead");
}

}  // namespace unit

[[gnu::cold]] ANYLANE_IMPL SharedPtr<Stream> open_stream(DeviceState& device, const StreamOptions& options) {
    start_tracer();
    const auto closer = share<StreamCloser>(device.make_stream(options));
    return {closer, closer->stream.get()};
}

ANYLANE_IMPL int threads_for(const Stream& stream) { return process().has_lost_threads ? 1 : team_size(stream); }

ANYLANE_IMPL void wait_for_event(const RecordedEvent& event) {
    check_may_wait("Event::wait");
    if (!event.state) return;
    const Span span = begin_span(nullptr, Activity::wait, "wait", "an event");
    Stream* const stream = event.end.stream.get();
    if (stream != nullptr && stream->finished.load() < event.end.number) {
        check_not_lost("Event::wait", *stream);
        if (this_thread.running != nullptr) check_no_deadlock("Event::wait", *stream, event.end.number);
    }
    if (stream == nullptr)
        for (const RunningWork* work = this_thread.running; work != nullptr; work = work->outer)
            note_user_event_wait(*work->stream, work->stream->finished.load() + 1, event.state);
    event.state->wait();
    if (stream != nullptr && failed_work_count.load() > 0) throw_failure(*stream, event.end.number);
}

ANYLANE_IMPL double seconds_between(const RecordedEvent& from, const RecordedEvent& to) {
    if (!from.state || !to.state) fail("elapsed: an event was never recorded");
    DeviceState* const device = from.state->device;
    if (device != to.state->device) {
        const auto clock = [](const DeviceState* gpu) { return gpu != nullptr ? gpu->info.name.c_str() : "the host"; };
        fail("elapsed: the events are on different clocks, of ", clock(device), " and of ", clock(to.state->device));
    }
    wait_for_event(from);
    wait_for_event(to);
    return from.state->seconds_until(*to.state);
}

ANYLANE_IMPL void enqueue_wait(Stream& stream, const RecordedEvent& event) {
    check_may_wait("wait_for");
    check_may_use("wait_for", stream);
    const Span span = begin_span(&stream, Activity::wait, "wait_for");
    if (!event.state) return;
    const bool is_of_other = event.end.stream && event.end.stream.get() != &stream;
    if (!event.end.stream) note_user_event_wait(stream, stream.submitted.load() + 1, event.state);
    if (is_of_other) {
        if (event.end.stream->finished.load() < event.end.number) check_not_lost("wait_for", *event.end.stream);
        const Lock lock(process().lock);
        note_wait(stream, event.end);
    }
    stream.wait_for(event.state);
    if (!is_of_other) return;
    const Lock lock(process().lock);
    confirm_wait(stream, event.end);
    if (stream.failures.load() > 0) carry_inherited_failures(stream);
}

ANYLANE_IMPL EventPointer make_user_event() { return share<HostEvent>(); }
ANYLANE_IMPL void signal_user_event(EventState& event) { static_cast<HostSignal&>(event).signal(); }

[[gnu::cold]] ANYLANE_IMPL void refuse_in_node(const char* call, const char* why) {
    Recorder& recorder = *this_thread.recorder;
    const std::string message = concat(call, " inside ", recorder.title, ": ", why);
    if (recorder.refusal.empty()) append(recorder.refusal, message);
    fail(message);
}

[[gnu::cold]] ANYLANE_IMPL void refuse_wait(const char* call) {
    refuse_in_node(call, "a node's work is recorded, not run, so nothing can wait for it or time it; leave results on "
                         "the device with an `_into` form, and order nodes with precede");
}

[[gnu::cold]] ANYLANE_IMPL void refuse_stream(const char* call, Stream& stream) {
    check_not_lost(call, stream);
    if (this_thread.recorder != nullptr)
        refuse_in_node(call, "work on another queue would run once instead of being recorded; use the queue that the "
                             "node's function is given, as in assign(queue, a, b + c)");
    fail(call, ": this is the queue of ", static_cast<Recorder&>(stream).title,
         ", which only that node's function may use, on its own thread; name another queue");
}

ANYLANE_END_LEAN

ANYLANE_IMPL void wait_for_stream(Stream& stream) {
    check_may_wait("wait");
    check_may_use("wait", stream);
    if (this_thread.running != nullptr)
        check_no_deadlock("wait", stream, is_running(stream) ? no_end - 1 : stream.submitted.load());
    const Span span = begin_span(nullptr, Activity::wait, "wait", stream.device->info.name);
    // This wait does not report failures of work that another thread enqueues meanwhile.
    const WorkNumber number = stream.is_inline_idle() || stream.numbers_calls ? stream.submitted.load() : stream.seal();
    stream.finish();
    if (failed_work_count.load() > 0) throw_failure(stream, number);
}

}  // namespace anylane::detail
