// Times spans and hands them to the open traces. A queue's are timed by its own events, and so on its device.
#pragma once

#include <anylane/backend/host_work.hpp>
#include <anylane/runtime/graph/recorder.hpp>
#include <anylane/runtime/trace/session.hpp>

#include <cstdlib>

#ifdef ANYLANE_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace anylane::detail {

// There is one in a program, and it is never destroyed.
class ANYLANE_SHARED Tracer : public SpanSink {
public:
    // A session gets the spans that begin while it is open.
    virtual void open(const SharedPtr<TraceSession>& session) = 0;

    // Both first take the spans whose work has finished, or with `wait` all of the session's.
    virtual void close(TraceSession& session, bool wait) = 0;
    virtual std::string summary(const TraceSession& session, bool wait) = 0;

    // From now on, every span is also a range of the calling thread's in a vendor's profiler.
    virtual void annotate(int (*push)(const char* name), int (*pop)()) = 0;
};

inline namespace ANYLANE_UNIT {

class EventTracer final : public Tracer {
public:
    // Opens the trace that the environment asks for.
    [[gnu::cold]] static Tracer* create() {
        instance = new EventTracer;
        const char* const path = variable("ANYLANE_TRACE");
        const char* const summary = variable("ANYLANE_TRACE_SUMMARY");
        instance->prints_summary_ = *summary != '\0' && std::strcmp(summary, "0") != 0;
        if (*path != '\0' || instance->prints_summary_) {
            instance->open(instance->programs_ = share<TraceSession>(path));
            std::atexit(finish_at_exit);
        }
        return instance;
    }

    [[gnu::cold]] void open(const SharedPtr<TraceSession>& session) override {
        const std::lock_guard lock(mutex_);
        sessions_.push_back({session, next_span_});
        has_open_trace = true;
        span_sink.store(this, std::memory_order_release);
    }

    [[gnu::cold]] void close(TraceSession& session, bool wait) override {
        catch_up(session, wait);
        const std::lock_guard lock(mutex_);
        for (std::size_t index = sessions_.size(); index-- > 0;)
            if (sessions_[index].session.get() == &session) sessions_.take(index);
        has_open_trace = !sessions_.empty();
        if (sessions_.empty() && push_ == nullptr) span_sink.store(nullptr, std::memory_order_release);
        session.close();
    }

    [[gnu::cold]] std::string summary(const TraceSession& session, bool wait) override {
        catch_up(session, wait);
        const std::lock_guard lock(mutex_);
        return session.summary();
    }

    [[gnu::cold]] void annotate(int (*push)(const char*), int (*pop)()) override {
        const std::lock_guard lock(mutex_);
        push_ = push;
        pop_ = pop;
        span_sink.store(this, std::memory_order_release);
    }

    [[gnu::cold]] Span begin(const Timebase& where, Label label) override {
        auto* const span = new OpenSpan(where);
        Span owner(span);
        Ended& entry = *span->entry;
        entry.label = std::move(label);
        std::unique_lock lock(mutex_);
        if (push_ != nullptr) push_(entry.label.name.c_str());
        span->pop = pop_;
        if (sessions_.empty()) return owner;
        entry.number = next_span_++;
        Recorder* const recorder = where.stream != nullptr ? recorder_of(*where.stream) : nullptr;
        Line* const line = recorder == nullptr ? &line_of(where) : nullptr;
        lock.unlock();

        if (recorder == nullptr) entry.start = stamp(where);
        else if (!nests(entry.label)) recorder->label(nullptr);
        span->line = line;
        span->recorder = nests(entry.label) ? nullptr : recorder;
        return owner;
    }

private:
    struct Listener {
        SharedPtr<TraceSession> session;
        std::uint64_t first_span;
    };

    // An event of a GPU's whose time on the host is known. Its clock only gives differences, and those as floats.
    struct Anchor {
        EventPointer event;
        Index nanoseconds = 0;
    };

    // With no event, the anchor's time is the moment itself.
    struct Stamp {
        EventPointer event;
        Anchor anchor;
    };

    // A span whose work may still be pending.
    struct Ended {
        Label label;
        std::uint64_t number = 0;
        Stamp start;
        Stamp end;
        Ended* next = nullptr;
    };

    struct Line {
        Owned<Ended> take_first() { return Owned<Ended>(std::exchange(first, first->next)); }

        TraceTrack track;
        Ended* first = nullptr;  // of the pending spans, which it owns
        Ended* last = nullptr;
        Index busy_until = 0;
    };

    struct OpenSpan final : Interface {
        explicit OpenSpan(const Timebase& base) : where(base) {}

        [[gnu::cold]] ~OpenSpan() override {
            if (pop != nullptr) pop();
            try {
                if (recorder != nullptr) recorder->label(&entry->label);
                if (line == nullptr) return;
                entry->end = instance->stamp(where);
                const std::lock_guard lock(instance->mutex_);
                line->last = (line->first == nullptr ? line->first : line->last->next) = entry.release();
                instance->settle(*line);
            } catch (...) {  // NOLINT(bugprone-empty-catch): the device has failed, and its queue says so
            }
        }

        Timebase where;
        Owned<Ended> entry{new Ended};
        Line* line = nullptr;
        Recorder* recorder = nullptr;
        int (*pop)() = nullptr;
    };

    static const char* variable(const char* name) {
        const char* const text = std::getenv(name);
        return text != nullptr ? text : "";
    }

    static bool nests(const Label& label) {
        return label.activity == Activity::graph || label.activity == Activity::scope;
    }

    // It does not wait, since a queue may be held for good.
    [[gnu::cold]] static void finish_at_exit() {
        const SharedPtr<TraceSession> session = std::move(instance->programs_);
        if (!session) return;
        instance->close(*session, false);
        if (instance->prints_summary_) std::fputs(session->summary().c_str(), stderr);
    }

    [[gnu::cold]] Line& line_of(const Timebase& where) {
        static thread_local int own_track = 0;
        int& number = where.stream != nullptr ? where.stream->track : own_track;
        if (number == 0) {
            int peers = 1;
            for (const Line* line : lines_) peers += line->track.device == where.device ? 1 : 0;
            const char* const device = where.device != nullptr ? where.device->info.name.c_str() : "";
            const std::string name = concat(device, where.device != nullptr ? " queue " : "thread ", peers);
            lines_.push_back(new Line{{static_cast<int>(lines_.size()) + 1, name, where.device}});
            number = lines_.back()->track.number;
        }
        return *lines_[static_cast<std::size_t>(number - 1)];
    }

    [[gnu::cold]] Stamp stamp(const Timebase& where) {
        if (where.stream == nullptr) return {nullptr, {nullptr, nanoseconds_now()}};
        const Anchor anchor = where.device->info.backend == Backend::cpu ? Anchor{} : anchor_of(*where.device);
        return {where.stream->record(true), anchor};
    }

    [[gnu::cold]] Anchor anchor_of(DeviceState& device) {
        const std::lock_guard lock(anchor_mutex_);
        Anchor* anchor = nullptr;
        for (Anchor& known : anchors_)
            if (known.event->device == &device) anchor = &known;
        if (anchor != nullptr && nanoseconds_now() - anchor->nanoseconds < 10 * Index{1'000'000'000}) return *anchor;

        const SharedPtr<Stream> stream = device.make_stream({});
        const EventPointer event = stream->record(true);
        event->wait();
        if (anchor != nullptr) return *anchor = {event, nanoseconds_now()};
        std::atexit(finish_at_exit);  // again, to come before the exit of a driver that started since
        anchors_.push_back({event, nanoseconds_now()});
        return anchors_.back();
    }

    [[gnu::cold]] Index nanoseconds(const Stamp& stamp) const {
        const bool is_on_host = stamp.event && stamp.event->device == nullptr;
        const Index base = is_on_host ? static_cast<HostSignal&>(*stamp.event).nanoseconds : stamp.anchor.nanoseconds;
        const double later = stamp.anchor.event ? stamp.event->seconds_since(*stamp.anchor.event) : 0;
        return base - epoch_ + static_cast<Index>(1e9 * later);
    }

    // Writes a line's spans that are known to have finished. Threads that share a queue enqueue between each other's
    // events, so a span starts no earlier than the one before it ended.
    [[gnu::cold]] void settle(Line& line) {
        while (line.first != nullptr) {
            if (const EventPointer& end = line.first->end.event; end && !end->is_known_done()) return;
            const Owned<Ended> owner = line.take_first();
            const Ended& span = *owner;
            const bool is_exclusive = line.track.device != nullptr && !nests(span.label);
            const Index start = larger(nanoseconds(span.start), is_exclusive ? line.busy_until : 0);
            const Index end = larger(nanoseconds(span.end), larger(start, line.busy_until));
            line.busy_until = end;
            for (const Listener& listener : sessions_)
                if (span.number >= listener.first_span)
                    listener.session->add(line.track, span.label, start, end - start);
        }
    }

    [[gnu::cold]] void catch_up(const TraceSession& session, bool wait) {
        std::unique_lock lock(mutex_);
        std::uint64_t first_span = next_span_;
        for (const Listener& listener : sessions_)
            if (listener.session.get() == &session) first_span = listener.first_span;
        for (std::size_t index = 0; index < lines_.size(); ++index) {
            Line& line = *lines_[index];
            List<EventPointer> ends;  // in no sure order, where threads share the queue
            for (const Ended* span = line.first; span != nullptr; span = span->next)
                if (span->number >= first_span) ends.push_back(span->end.event);
            if (ends.empty()) continue;
            lock.unlock();
            try {
                for (const EventPointer& end : ends) wait ? end->wait() : static_cast<void>(end->is_done());
                lock.lock();
                settle(line);
            } catch (const Error& error) {
                std::fprintf(stderr, "%s; the trace lacks the end of %s\n", error.what(), line.track.name.c_str());
                if (!lock.owns_lock()) lock.lock();
                while (line.first != nullptr) line.take_first();
            }
        }
    }

    static inline EventTracer* instance = nullptr;

    std::mutex mutex_;
    List<Listener> sessions_;
    List<Line*> lines_;  // never freed
    std::uint64_t next_span_ = 0;
    int (*push_)(const char*) = nullptr;
    int (*pop_)() = nullptr;

    std::mutex anchor_mutex_;
    List<Anchor> anchors_;
    Index epoch_ = nanoseconds_now();
    SharedPtr<TraceSession> programs_;  // the environment's
    bool prints_summary_ = false;
};

}  // namespace unit

ANYLANE_SHARED inline Tracer& shared_tracer(Tracer* (*create)()) {
    static Tracer* const immortal = create();
    return *immortal;
}

// The first call reads the environment.
ANYLANE_HOST Tracer& tracer() { return shared_tracer(EventTracer::create); }

#if defined(ANYLANE_NVTX) && !ANYLANE_DEVICE_PASS
inline const bool annotates_for_nvtx = (tracer().annotate(nvtxRangePushA, nvtxRangePop), true);
#endif

}  // namespace anylane::detail
