// Lazy streams: work runs only when something needs it done, so a missing wait shows in every run.
//
// Nothing here blocks or locks. The engine does both, and runs host callbacks.
#pragma once

#include <anylane/sim/checks.hpp>
#include <anylane/sim/traps.hpp>

#include <chrono>
#include <memory>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {
namespace sim {

struct LazyStream;

// A kernel's fault. It propagates to the streams that wait for that work, until a host wait has thrown it.
struct Fault {
    Fault(std::string message, const LazyStream* stream) : text(std::move(message)), origin(stream) {}

    bool is_reported() const { return reported_before != highest<Ticket>; }

    // Work that is enqueued after the report starts clean.
    bool reaches(Ticket ticket) const { return ticket < reported_before; }

    std::string text;
    const LazyStream* origin;
    Ticket reported_before = highest<Ticket>;
};

// A simulated event.
struct Marker {
    SharedPtr<Marker> self;        // the reference that the event's handle owns
    LazyStream* stream = nullptr;  // null once it has happened
    Ticket ticket = 0;
    int device = 0;
    bool is_timed = false;
    SharedPtr<Fault> fault;
    std::chrono::steady_clock::time_point time;
    tsan::Clock clock{};
};

struct Work {
    enum class Kind : std::uint8_t { kernel, copy, new_array, record, wait, host };

    explicit Work(Kind what) : kind(what) {}
    Work(const Work&) = delete;
    Work& operator=(const Work&) = delete;
    ~Work() {
        const tsan::IgnoreAccesses ignore_accesses;  // the thread that ran a kernel has not thereby waited for it
        if (launch.body != nullptr && !original) launch.kernel.destroy(launch.body);
    }

    bool is_on_device() const { return kind == Kind::kernel || kind == Kind::copy; }
    LazyStream& fault_stream(LazyStream& own) const { return reports_to != nullptr ? *reports_to : own; }

    Kind kind;
    Ticket ticket = 0;
    tsan::Clock enqueued{};
    Backtrace origin;
    std::vector<RegionUse> uses;
    bool uses_freed_array = false;

    Launch launch{};
    BoxCopy copy{};
    SharedPtr<Marker> marker;
    SharedPtr<HostWork> host;

    // In a graph's run: the owner of the captured kernel, and the stream that gets any fault.
    Captured original;
    LazyStream* reports_to = nullptr;
};

inline std::string name_of(const Work& work, int device) {
    return work.kind == Work::Kind::kernel ? name_of(work.launch.kernel, device)
                                           : concat("copy on ", sim_names[device]);
}

// What a stream has captured.
using CapturedWork = std::vector<std::unique_ptr<Work>>;

struct LazyStream {
    explicit LazyStream(int ordinal) : device(ordinal), race_state(ordinal) {}

    bool has_unreported_fault() const { return fault && !fault->is_reported(); }

    int device;
    std::list<std::unique_ptr<Work>> pending;
    Ticket last_host_work = 0;
    bool is_on_host = false;  // its first work is a callback, which is running
    bool is_destroyed = false;
    SharedPtr<Fault> fault;           // the first since the last wait
    SharedPtr<CapturedWork> capture;  // set during a stream capture
    StreamRaceState race_state;
};

class Streams {
public:
    using Effort = SimEngine::Effort;

    // Starts the host callback at the front of a stream. `finish_host_work` must be called when it has run.
    using StartOnHost = void (*)(LazyStream& stream);

    Streams(const Options& options, AddressSpace& memory, StartOnHost start)
        : memory_(memory), scheduler_(options), start_on_host_(start) {}

    std::list<LazyStream>& all() { return streams_; }
    const Scheduler& scheduler() const { return scheduler_; }
    Ticket next_ticket() const { return next_ticket_; }

    void enqueue(LazyStream& stream, std::unique_ptr<Work> work) {
        constexpr std::size_t max_pending = 4096;
        if (ANYLANE_HAS_TSAN && work->is_on_device() && !work->original) work->origin.capture();
        if (stream.capture) return stream.capture->push_back(std::move(work));
        const Ticket ticket = work->ticket = next_ticket_++;
        const bool is_record = work->kind == Work::Kind::record;
        if (is_record) {
            work->marker->stream = &stream;
            work->marker->ticket = ticket;
        }
        if (work->kind == Work::Kind::host) stream.last_host_work = ticket;
        // An event on an empty stream happens at once, or the pool would never learn that a block is idle. A timed one
        // happens only when later work runs, so that the delay until then is not measured.
        const bool has_happened = is_record && !work->marker->is_timed && stream.pending.empty();
        tsan::release(work->enqueued);
        stream.pending.push_back(std::move(work));
        if (has_happened || stream.pending.size() > max_pending) advance(stream, ticket, Effort::poll);
    }

    void enqueue(LazyStream& stream, Work::Kind kind, const SharedPtr<Marker>& marker) {
        auto work = std::make_unique<Work>(kind);
        work->marker = marker;
        enqueue(stream, std::move(work));
    }

    // Runs the work up to `last`, and what that waits for. Returns false if a host callback has to finish first.
    bool advance(LazyStream& stream, Ticket last, Effort effort) {
        for (; !stream.pending.empty() && stream.pending.front()->ticket <= last; stream.pending.pop_front()) {
            Work& work = *stream.pending.front();
            if (effort == Effort::peek || stream.is_on_host) return false;
            if (work.kind == Work::Kind::wait && !advance(*work.marker, effort)) return false;
            if (work.kind == Work::Kind::host && effort != Effort::wait && !is_ready(*work.host)) return false;
            stream.race_state.follow(work.enqueued);
            switch (work.kind) {
            case Work::Kind::host:
                start_on_host_(stream);
                stream.is_on_host = true;
                return false;
            case Work::Kind::wait:
                stream.race_state.follow(work.marker->clock);
                if (const SharedPtr<Fault>& fault = work.marker->fault;
                    fault && fault->reaches(work.ticket) && !stream.has_unreported_fault())
                    stream.fault = fault;
                break;
            case Work::Kind::record:
                stream.race_state.precede(work.marker->clock);
                work.marker->time = std::chrono::steady_clock::now();
                work.marker->fault = stream.fault;
                work.marker->stream = nullptr;
                break;
            default: run_on_device(stream, work);
            }
        }
        return true;
    }

    bool advance(const Marker& marker, Effort effort) {
        return marker.stream == nullptr || advance(*marker.stream, marker.ticket, effort);
    }

    static void finish_host_work(LazyStream& stream) {
        stream.pending.pop_front();
        stream.is_on_host = false;
    }

    // Dropping an array records an event on each queue that it was passed to. So work on another stream with no event
    // or callback after it must have had a bare view, and the pool will not wait for it.
    void note_drop(const Region& region) {
        for (LazyStream& stream : streams_) {
            if (&stream == region.stream) continue;
            for (auto later = stream.pending.rbegin(); later != stream.pending.rend(); ++later) {
                Work& work = **later;
                if (work.kind == Work::Kind::record || work.kind == Work::Kind::host) break;
                for (const RegionUse& use : work.uses)
                    if (use.region.get() == &region && use.generation.number == region.generation.number)
                        work.uses_freed_array = true;
            }
        }
    }

    void forget_destroyed() {
        streams_.remove_if([](const LazyStream& stream) {
            if (!stream.is_destroyed || !stream.pending.empty()) return false;
            if (stream.has_unreported_fault() && stream.fault->origin == &stream)
                std::fprintf(stderr, "anylane: a queue ended with an error that nobody waited for: %s\n",
                             stream.fault->text.c_str());
            return true;
        });
    }

private:
    // The polling thread has no happens-before edge to the thread that will run and destroy the work.
    static bool is_ready(HostWork& work) {
        const tsan::IgnoreSync ignore_sync;
        const tsan::IgnoreAccesses ignore_accesses;
        return work.is_ready();
    }

    Ticket oldest_on_device() const {
        Ticket oldest = next_ticket_;
        for (const LazyStream& stream : streams_) {
            for (const std::unique_ptr<Work>& work : stream.pending) {
                if (work->is_on_device()) oldest = smaller(oldest, work->ticket);
                if (work->ticket >= oldest) break;
            }
        }
        return oldest;
    }

    void run_on_device(LazyStream& stream, Work& work) {
        memory_.open(oldest_on_device());
        for (const RegionUse& use : work.uses) {
            memory_.begin(*use.region, use.generation);
            if (use.region->device_generation != use.generation.number) work.uses_freed_array = true;
        }
        if (!work.is_on_device()) return;

        std::string fault;
        if (work.uses_freed_array) {
            fault = concat("use after free: an array was dropped while work on another queue had a view of it",
                           keep_the_array, " (", name_of(work, stream.device), ")");
        } else if (work.kind == Work::Kind::kernel) {
            const SegvHandler::SpareStack spare;
            fault = scheduler_.run(work.launch, stream.race_state, work.origin);
        } else {
            run_copy(work.copy, stream.race_state, work.origin);
        }
        LazyStream& fault_stream = work.fault_stream(stream);
        if (!fault.empty() && !fault_stream.has_unreported_fault())
            fault_stream.fault = share<Fault>(std::move(fault), &fault_stream);
    }

    static void run_copy(const BoxCopy& copy, StreamRaceState& race_state, const Backtrace& origin) {
        race_state.stream.acquire(race_state.clock);
        race_state.stream.enter(origin);
        const Index row_words = copy.axes[0].extent;
        for (Index word = 0; word < copy.words; word += row_words) {
            const BoxCopy::Offsets row = copy.offsets_of(word);
            race_state.stream.copy(copy.to + row.to, copy.from + row.from,
                                   static_cast<std::size_t>(row_words * copy.word_bytes));
        }
        race_state.stream.leave(origin);
        race_state.stream.release(race_state.clock);
    }

    AddressSpace& memory_;
    Scheduler scheduler_;
    StartOnHost start_on_host_;
    std::list<LazyStream> streams_;
    Ticket next_ticket_ = 1;
};

}  // namespace sim
}  // namespace unit
}  // namespace anylane::detail
