// Times spans and hands them to the open traces. A queue's spans are timed by its own events, on its device's clock.
#pragma once

#include <anylane/runtime/impl/process.hpp>
#include <anylane/runtime/impl/trace_summary.hpp>

ANYLANE_BEGIN_LEAN
namespace anylane::detail {

// The tracer's lock guards it.
class TraceSession {
public:
    Index first_span = 0;
    TraceFile file;
    TraceSummary summary;
};

// There is one in a program, and it is never destroyed.
struct Tracer {
    // A GPU event whose host time is known. A GPU's clock gives only differences between events, and those as floats.
    struct Anchor {
        EventPointer event;
        Index nanoseconds = 0;
    };

    // If `event` is null, the time is `anchor.nanoseconds`.
    struct Timestamp {
        EventPointer event;
        Anchor anchor;
    };

    // A span whose work may still be pending.
    struct PendingSpan {
        Label label;
        Index number = 0;
        Timestamp start;
        Timestamp end;
    };

    struct Timeline {
        TraceTrack track;
        List<PendingSpan*> pending;  // owned
        Index busy_until = 0;
    };

    Mutex mutex;
    List<TraceSession*> sessions;
    List<Timeline*> timelines;  // never freed
    int traced_threads = 0;
    Index next_span = 0;
    int (*push)(const char*) = nullptr;
    int (*pop)() = nullptr;

    Mutex anchor_mutex;
    List<Anchor> anchors;
    Index epoch = nanoseconds_now();
    TraceSession* environment_session = nullptr;  // the trace that the environment variables ask for
    bool prints_summary = false;
};

ANYLANE_SHARED inline Tracer& shared_tracer(Tracer* (*create)()) {
    static Tracer* const immortal = create();
    return *immortal;
}

ANYLANE_SHARED inline constinit thread_local int thread_track = 0;

inline namespace ANYLANE_UNIT {

Tracer& tracer();

inline bool nests(const Label& label) { return label.activity == Activity::graph || label.activity == Activity::scope; }

[[gnu::cold]] inline TraceSession* open_session(Tracer& all, const char* file) {
    auto* const session = new TraceSession;
    session->file.open(file);
    const Lock lock(all.mutex);
    session->first_span = all.next_span;
    all.sessions.push_back(session);
    has_open_trace.store(true);
    wants_spans.store(true);
    return session;
}

[[gnu::cold, gnu::noinline]] inline Index nanoseconds_of(const Tracer::Timestamp& timestamp) {
    const Tracer::Anchor& anchor = timestamp.anchor;
    if (!anchor.event) return timestamp.event ? timestamp.event->nanoseconds : anchor.nanoseconds;
    const double later = anchor.event->seconds_until(*timestamp.event);
    return anchor.nanoseconds + static_cast<Index>(1e9 * later);
}

// Writes a timeline's spans that are known to have finished. Threads that share a queue enqueue between each other's
// events, so a span's start is clamped to the end of the one before.
[[gnu::cold]] inline void flush_finished(Tracer& all, Tracer::Timeline& timeline) {
    while (!timeline.pending.empty()) {
        if (const EventPointer& end = timeline.pending[0]->end.event; end && !end->is_known_done()) return;
        const Owned<Tracer::PendingSpan> span(timeline.pending[0]);
        timeline.pending.erase(timeline.pending[0]);
        DeviceState* const device = timeline.track.device;
        const bool is_exclusive = device != nullptr && !nests(span->label);
        const Index start = larger(nanoseconds_of(span->start) - all.epoch, is_exclusive ? timeline.busy_until : 0);
        timeline.busy_until = larger(nanoseconds_of(span->end) - all.epoch, larger(start, timeline.busy_until));
        for (TraceSession* session : all.sessions) {
            if (span->number < session->first_span) continue;
            if (device != nullptr && span->label.activity != Activity::wait)
                session->summary.add(device, span->label, timeline.busy_until - start);
            session->file.add(timeline.track, span->label, start, timeline.busy_until - start);
        }
    }
}

// Under the lock. Flushes the session's spans whose work has finished, or with `wait` all of them.
[[gnu::cold]] inline void catch_up(Tracer& all, const TraceSession& session, bool wait) {
    for (std::size_t index = 0; index < all.timelines.size(); ++index) {
        Tracer::Timeline& timeline = *all.timelines[index];
        List<EventPointer> ends;  // in any order, if threads share the queue
        for (const Tracer::PendingSpan* span : timeline.pending)
            if (span->number >= session.first_span) ends.push_back(span->end.event);
        try {
            for (const EventPointer& end : ends) {
                const Unlock unlock(all.mutex);
                end->finish(wait ? GpuDriver::Effort::wait : GpuDriver::Effort::poll);
            }
            flush_finished(all, timeline);
        } catch (const Error& error) {
            std::fprintf(stderr, "%s; the trace lacks the end of a queue's work\n", error.what());
            for (const Tracer::PendingSpan* span : timeline.pending) delete span;
            timeline.pending = {};
        }
    }
}

[[gnu::cold]] inline void close_session(TraceSession& session, bool wait) {
    Tracer& all = tracer();
    const Lock lock(all.mutex);
    catch_up(all, session, wait);
    for (std::size_t index = all.sessions.size(); index-- > 0;)
        if (all.sessions[index] == &session) all.sessions.erase(all.sessions[index]);
    has_open_trace.store(!all.sessions.empty());
    wants_spans.store(!all.sessions.empty() || all.push != nullptr);
    session.file.close();
}

// This does not wait, since a queue may be blocked forever.
[[gnu::cold]] inline void finish_trace_at_exit() {
    TraceSession* const session = tracer().environment_session;
    if (session == nullptr) return;
    tracer().environment_session = nullptr;
    close_session(*session, false);
    if (tracer().prints_summary) std::fputs(session->summary.table().c_str(), stderr);
    delete session;
}

[[gnu::cold]] inline void lock_tracer_for_fork() {
    tracer().mutex.lock();
    for (TraceSession* session : tracer().sessions) session->file.flush();
}

// The pending spans are the parent's, and their events may never happen here.
[[gnu::cold]] inline void adapt_tracer_to_fork() {
    Tracer& all = tracer();
    for (TraceSession* session : all.sessions) session->file.leave_to_parent();
    for (Tracer::Timeline* timeline : all.timelines) timeline->pending = {};
    all.mutex = {};
    all.anchor_mutex = {};
}

// Opens the trace that the environment asks for.
[[gnu::cold]] inline Tracer* create_tracer() {
    auto* const all = new Tracer;
    at_fork(lock_tracer_for_fork, [] { tracer().mutex.unlock(); }, adapt_tracer_to_fork);
    const char* const path = std::getenv("ANYLANE_TRACE");
    const char* const summary = std::getenv("ANYLANE_TRACE_SUMMARY");
    all->prints_summary = summary != nullptr && *summary != '\0' && std::strcmp(summary, "0") != 0;
    if ((path != nullptr && *path != '\0') || all->prints_summary) {
        all->environment_session = open_session(*all, path != nullptr ? path : "");
        std::atexit(finish_trace_at_exit);
    }
    return all;
}

[[gnu::noinline]] inline Tracer& tracer() { return shared_tracer(create_tracer); }

[[gnu::cold]] inline void set_anchor(Tracer::Anchor& anchor, DeviceState& device) {
    Tracer& all = tracer();
    const Lock lock(all.anchor_mutex);
    Tracer::Anchor* known = all.anchors.begin();
    while (known != all.anchors.end() && known->event->device != &device) ++known;
    if (known == all.anchors.end() || nanoseconds_now() - known->nanoseconds > 10 * Index{1'000'000'000}) {
        const EventPointer event = open_stream(device, {})->record().state;
        event->wait();
        if (known == all.anchors.end()) {
            std::atexit(finish_trace_at_exit);  // again, to run before the exit handler of a newer driver
            all.anchors.push_back({});
            known = &all.anchors.back();
        }
        known->event = event;
        known->nanoseconds = nanoseconds_now();
    }
    anchor = *known;
}

[[gnu::cold, gnu::noinline]] inline void take_timestamp(Tracer::Timestamp& timestamp, Stream* stream) {
    timestamp.anchor.nanoseconds = nanoseconds_now();
    if (stream == nullptr) return;
    if (stream->device->driver != nullptr) set_anchor(timestamp.anchor, *stream->device);
    timestamp.event = stream->record().state;
}

struct OpenSpan final : Interface {
    [[gnu::cold]] ~OpenSpan() override {
        if (pop != nullptr) pop();
        try {
            if (recorder != nullptr) recorder->label(&entry->label);
            if (timeline == nullptr) return;
            take_timestamp(entry->end, stream);
            const Lock lock(tracer().mutex);
            timeline->pending.push_back(entry.release());
            flush_finished(tracer(), *timeline);
        } catch (...) {  // NOLINT(bugprone-empty-catch): the device has failed, and its queue says so
        }
    }

    Stream* stream = nullptr;
    Owned<Tracer::PendingSpan> entry{new Tracer::PendingSpan};
    Tracer::Timeline* timeline = nullptr;
    Recorder* recorder = nullptr;
    int (*pop)() = nullptr;
};

inline Tracer::Timeline& timeline_of(Tracer& all, Stream* stream) {
    int& number = stream != nullptr ? stream->track : thread_track;
    if (number == 0) {
        DeviceState* const device = stream != nullptr ? stream->device : nullptr;
        number = static_cast<int>(all.timelines.size()) + 1;
        const int ordinal = ++(device != nullptr ? device->traced_queues : all.traced_threads);
        all.timelines.push_back(new Tracer::Timeline{{number, ordinal, device}, {}});
    }
    return *all.timelines[static_cast<std::size_t>(number - 1)];
}

}  // namespace unit

[[gnu::cold]] ANYLANE_IMPL Span open_span(Stream* stream, Activity activity, std::string_view name,
                                          std::string_view detail, Index bytes) {
    Tracer& all = tracer();
    auto* const span = new OpenSpan;
    Span owner(span);
    span->stream = stream;
    Label& label = span->entry->label;
    label.activity = activity;
    append(label.name, name);
    append(label.detail, detail);
    label.bytes = bytes;
    Tracer::Timeline* timeline = nullptr;
    {
        const Lock lock(all.mutex);
        if (all.push != nullptr) all.push(label.name.c_str());
        span->pop = all.pop;
        if (all.sessions.empty()) return owner;
        span->entry->number = all.next_span++;
        if (stream == nullptr || !stream->records) timeline = &timeline_of(all, stream);
    }
    if (timeline != nullptr) {
        take_timestamp(span->entry->start, stream);
        span->timeline = timeline;
    } else if (!nests(label)) {
        static_cast<Recorder*>(stream)->label(nullptr);
        span->recorder = static_cast<Recorder*>(stream);
    }
    return owner;
}

// A user's kernel is named for its type, and an algorithm's kernel for the public call.
[[gnu::cold]] ANYLANE_IMPL Span open_kernel_span(Stream& stream, const char* call, const char* signature) {
    const std::string kernel = kernel_name(signature);
    const bool is_users = std::strcmp(call, "launch") == 0 || std::strncmp(call, "for_each", 8) == 0;
    return open_span(&stream, Activity::kernel, is_users ? kernel.c_str() : call, is_users ? call : kernel.c_str());
}

ANYLANE_IMPL void start_tracer() { tracer(); }

ANYLANE_IMPL void annotate_spans(int (*push)(const char* name), int (*pop)()) {
    Tracer& all = tracer();
    const Lock lock(all.mutex);
    all.push = push;
    all.pop = pop;
    wants_spans.store(true);
}

ANYLANE_IMPL TraceSession* open_trace(const char* file) { return open_session(tracer(), file); }

ANYLANE_IMPL std::string trace_summary(TraceSession& session) {
    const Lock lock(tracer().mutex);
    catch_up(tracer(), session, true);
    return session.summary.table();
}

ANYLANE_IMPL void close_trace(TraceSession* session) noexcept {
    close_session(*session, true);
    delete session;
}

}  // namespace anylane::detail
ANYLANE_END_LEAN
