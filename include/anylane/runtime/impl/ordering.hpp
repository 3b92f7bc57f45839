// Arrays order their own work: a call comes after the work that conflicts with it, on any stream and any thread.
//
// The fast path takes no lock. It applies if every array of a call has the call's stream as its `exclusive_stream`:
//   1. To open, the call claims its stream's `fast_call` by compare-and-swap, and then loads each `exclusive_stream`.
//      If either check fails, it gives up any claim and opens on the slow path.
//   2. It enqueues its work.
//   3. To close, it stores its sequence number in each array, and then clears `fast_call` by compare-and-swap. If that
//      fails, or it has used a slice, it closes on the slow path.
//
// The slow path lists a call in `Process::calls`, under the runtime's lock:
//   1. It clears the `exclusive_stream` of each array, and then takes that stream's `fast_call` and lists that too.
//      This is the reverse of the fast path's order, and both are sequentially consistent. So either the fast call sees
//      the cleared pointer and opens on the slow path, or this call sees the fast call, which then closes on the
//      slow path.
//   2. It waits for the conflicting listed calls, which other threads are still enqueueing.
//   3. Its stream waits for the conflicting pending uses. If the caller runs the work inline, the caller waits.
//   4. To close, it adds its own pending uses, and restores `exclusive_stream` where no wait is left to make.
#pragma once

#include <anylane/runtime/impl/queues.hpp>

ANYLANE_BEGIN_LEAN
namespace anylane::detail {
inline namespace ANYLANE_UNIT {

// A kernel can access its own device's arrays. It can also access pinned and managed ones, if it runs on a CPU or on
// their platform.
inline bool is_in_reach(const Allocation& memory, const DeviceState& device) {
    if (!memory.home || memory.home->device == &device) return true;
    return memory.block.kind != Memory::device &&
           (device.driver == nullptr || is_same_platform(device, *memory.home->device));
}

[[gnu::noinline]] inline bool has_use_of(const OpenCall& call, const Allocation* memory) {
    for (const ArrayUse* use = call.uses; use != call.uses_end; ++use)
        if (use->memory == memory) return true;
    return false;
}

[[gnu::noinline]] inline bool conflicts(const ArrayUse& use, const ByteRegion& region, bool writes) {
    return (use.writes || writes) && (use.is_whole || may_overlap(use.region, region));
}

[[gnu::cold]] inline bool calls_conflict(const OpenCall& a, const OpenCall& b) {
    for (const ArrayUse* one = a.uses; one != a.uses_end; ++one)
        for (const ArrayUse* other = b.uses; other != b.uses_end; ++other)
            if (one->memory == other->memory &&
                (other->is_whole ? one->writes || other->writes : conflicts(*one, other->region, other->writes)))
                return true;
    return false;
}

// A spin lock on an allocation's watches, held for a few instructions.
class WatchLock {
public:
    explicit WatchLock(Allocation& memory) : is_locked_(memory.watches_are_locked) {
        while (is_locked_.exchange(true)) yield_thread();
    }
    WatchLock(const WatchLock&) = delete;
    WatchLock& operator=(const WatchLock&) = delete;
    ~WatchLock() { is_locked_.store(false); }

private:
    Published<bool>& is_locked_;
};

inline bool writes_to(const OpenCall& call, const ArrayUse& use, const ByteRegion& region) {
    if (!may_overlap(region, use.region)) return false;
    if (call.exact_writes == nullptr) return true;
    for (const ArrayUse& exact : *call.exact_writes)
        if (exact.memory == use.memory && may_overlap(region, exact.bytes())) return true;
    return false;
}

// Invalidates the computed expressions that read what the call writes.
[[gnu::noinline]] inline void count_writes(const OpenCall& call) {
    for (const ArrayUse* use = call.uses; use != call.uses_end; ++use) {
        if (!use->writes) continue;
        (use->is_whole ? use->memory->whole_writes : use->memory->partial_writes).add(1);
        if (use->is_whole) continue;
        const WatchLock lock(*use->memory);
        for (const SharedPtr<SliceWatch>& watch : use->memory->watches)
            if (!watch.is_only_owner() && writes_to(call, *use, watch->region)) watch->is_written.store(true);
    }
}

// False while the stream has a failure, so that a failed use stays pending and its dependents fail too.
inline bool finished_cleanly(const Stream& stream, WorkNumber number) {
    return stream.finished.load() >= number && stream.failures.load() == 0;
}

// The rest of this namespace needs the runtime's lock.

// Beyond `most` uses, the two oldest of this stream and kind are merged into their bounding range.
[[gnu::cold]] inline void add_pending_use(Allocation& memory, Stream& stream, WorkNumber number,
                                          const ByteRegion& region, bool writes) {
    constexpr std::size_t most = 256;
    if (number == 0 || finished_cleanly(stream, number)) return;
    List<PendingUse>& pending = memory.pending;
    const auto is_alike = [&](const PendingUse& use) {
        return use.end.stream.get() == &stream && use.writes == writes;
    };
    for (std::size_t index = pending.size(); index-- > 0;) {
        PendingUse& use = pending[index];
        const bool is_replaced = is_alike(use) && use.end.number <= number && covers(region, use.region);
        if (is_replaced || finished_cleanly(*use.end.stream, use.end.number)) pending.erase(use);
    }
    pending.push_back({{stream.self(), number}, region, writes});
    if (pending.size() <= most) return;
    PendingUse* oldest = nullptr;
    for (PendingUse& use : pending) {
        if (!is_alike(use)) continue;
        if (oldest == nullptr) {
            oldest = &use;
            continue;
        }
        oldest->end.number = larger(oldest->end.number, use.end.number);
        oldest->region = ByteRegion::between(smaller(oldest->region.begin, use.region.begin),
                                             larger(oldest->region.end, use.region.end));
        return pending.erase(use);
    }
}

// Step 1 of the slow path. A fast call that this lists loses exclusive use of all its arrays. Meanwhile a placeholder
// occupies `fast_call`, so that no new fast call can begin.
[[gnu::cold]] inline void revoke_exclusive(Allocation& memory) {
    Stream* const stream = memory.exclusive_stream.exchange(nullptr);
    if (stream == nullptr) return;
    OpenCall placeholder{nullptr, stream, nullptr, nullptr};
    OpenCall* fast = stream->fast_call.exchange(&placeholder);
    if (fast != nullptr && fast->name != nullptr) {
        process().calls.push_back(fast);
        for (const ArrayUse* use = fast->uses; use != fast->uses_end; ++use) revoke_exclusive(*use->memory);
        fast = nullptr;
    }
    stream->fast_call.store(fast);
    add_pending_use(memory, *stream, memory.last_write.load(), memory.whole(), true);
    add_pending_use(memory, *stream, memory.last_read.load(), memory.whole(), false);
}

[[gnu::cold]] inline void try_make_exclusive(Allocation& memory, Stream& stream) {
    if (memory.exclusive_stream.load() != nullptr || !is_in_reach(memory, *stream.device)) return;
    for (const OpenCall* call : process().calls)
        if (has_use_of(*call, &memory)) return;
    for (const PendingUse& use : memory.pending) {
        Stream& other = *use.end.stream;
        if (&other != &stream && (other.failures.load() > 0 || !is_ordered(other, use.end.number, stream))) return;
    }
    memory.last_read.store(0);
    memory.last_write.store(0);
    memory.exclusive_stream.store(&stream);
}

// Work on a bare view may be anywhere on a stream that the array was passed to. So the array's block is not reused
// until each such stream has finished the work that it had when the array was freed.
[[gnu::cold]] inline void note_stream(Allocation& memory, Stream& stream) {
    List<SharedPtr<Stream>>& others = memory.other_streams;
    bool is_known = memory.home.get() == &stream;
    for (std::size_t index = others.size(); index-- > 0;) {
        const Stream& other = *others[index];
        is_known = is_known || &other == &stream;
        if (other.is_closed.load() && other.finished.load() == other.submitted.load()) others.erase(others[index]);
    }
    if (!is_known) others.push_back(stream.self());
}

[[gnu::noinline]] inline void unlist(OpenCall& call) {
    if (call.state == OpenCall::State::fast && call.stream->fast_call.replace(&call, nullptr)) return;
    for (OpenCall*& listed : process().calls) {
        if (listed != &call) continue;
        process().calls.erase(listed);
        return process().lock.notify_all();
    }
}

// Conflicting calls proceed in the order that they were listed. A call from inside a queue's work goes first, and never
// waits for a call that may itself be waiting for that work.
[[gnu::cold]] inline bool is_blocked_by_open_call(OpenCall& call, const DependentWork& dependents) {
    const bool is_nested = call.outer != nullptr || this_thread.running != nullptr;
    bool is_earlier = true;
    for (const OpenCall* other : process().calls) {
        is_earlier = is_earlier && other != &call;
        if (other == &call || !calls_conflict(call, *other)) continue;
        if (other->is_waiting) {
            if (is_earlier && !is_nested) return true;
        } else if (!is_inside(other) && dependents.first_of(*other->stream) == no_end) {
            return true;
        } else if (other->stream != call.stream && dependents.first_of(*call.stream) == no_end) {
            call.waits_at_close = true;
        }
    }
    return false;
}

// Returns the latest conflicting work of each other stream. A call from inside a queue's work takes that work's place
// in the order: it precedes that work's dependents, and so has to finish before it returns.
[[gnu::cold]] inline List<StreamPoint> find_conflicts(OpenCall& call, const DependentWork& dependents) {
    List<StreamPoint> points;
    const bool goes_first = dependents.first_of(*call.stream) == no_end;
    for (const ArrayUse* use = call.uses; use != call.uses_end; ++use) {
        for (const PendingUse& earlier : use->memory->pending) {
            const Stream& stream = *earlier.end.stream;
            if (&stream == call.stream || !conflicts(*use, earlier.region, earlier.writes)) continue;
            WorkNumber number = earlier.end.number;
            if (const WorkNumber first = dependents.first_of(stream); first <= number) {
                if (!goes_first && call.stream->runs_on_caller) continue;
                if (goes_first) number = first - 1, call.waits_at_close = true;
            }
            if (finished_cleanly(stream, number)) continue;
            if (stream.finished.load() < number) check_not_lost(call.name, stream);
            StreamPoint* known = points.begin();
            while (known != points.end() && known->stream.get() != &stream) ++known;
            if (known == points.end()) points.push_back({earlier.end.stream, number});
            else known->number = larger(known->number, number);
        }
    }
    return points;
}

// Whether the calling thread, and not the stream, has to wait for `point`. A driver cannot see a GPU's wait for
// another back end, and may queue its other streams' work behind it. That could deadlock if the awaited work depends on
// one of those. But if the work depends on a user event, the caller must not block either, and the stream has to wait.
[[gnu::cold]] inline bool needs_caller_to_wait(const Stream& waiter, const StreamPoint& point) {
    const Backend backend = waiter.device->info.backend;
    if (waiter.runs_on_caller) return true;
    if (waiter.device->driver == nullptr || point.stream->device->info.backend == backend) return false;
    DependentWork gpu_dependents;
    for (Stream* other = process().live_streams; other != nullptr; other = other->next_live)
        if (other != &waiter && other->device->info.backend == backend)
            gpu_dependents.add(*other, ordered_up_to(*other, waiter) + 1);
    return gpu_dependents.first_of(*point.stream) <= point.number && !may_never_finish_locked(point);
}

// Steps 2 and 3 of the slow path, as far as they block the caller. It blocks here, before it has claimed the stream, so
// that it holds up nothing that the awaited work may need. Returns the conflicting work.
[[gnu::cold]] inline List<StreamPoint> await_conflicts(OpenCall& call) {
    Monitor& lock = process().lock;
    for (List<StreamPoint> awaited;;) {
        DependentWork dependents;
        dependents.add_running();
        if (is_blocked_by_open_call(call, dependents)) {
            lock.wait();
            continue;
        }
        List<StreamPoint> points = find_conflicts(call, dependents);
        const StreamPoint* unfinished = nullptr;
        for (const StreamPoint& point : points) {
            bool is_done = point.stream->finished.load() >= point.number;
            for (const StreamPoint& done : awaited)
                is_done = is_done || (done.stream == point.stream && done.number >= point.number);
            if (!is_done && needs_caller_to_wait(*call.stream, point)) unfinished = &point;
        }
        if (unfinished == nullptr) return points;
        awaited.push_back(*unfinished);
        const Unlock unlock(lock);
        const Span span = begin_span(nullptr, Activity::wait, "wait", "an array");
        if (const EventPointer event = unfinished->stream->event_for(unfinished->number)) event->wait();
    }
}

[[gnu::cold]] inline void start_call(OpenCall& call) {
    Stream& stream = *call.stream;
    const List<StreamPoint> points = await_conflicts(call);
    call.is_waiting = false;
    for (const StreamPoint& point : points) {
        if (stream.runs_on_caller) {
            inherit_failures(*point.stream, point.number, stream);
            continue;
        }
        note_wait(stream, point);
        if (is_ordered(*point.stream, point.number, stream)) continue;
        {
            const Unlock unlock(process().lock);
            const Span span = begin_span(&stream, Activity::wait, "wait_for", "an array");
            if (const EventPointer event = point.stream->event_for(point.number)) stream.wait_for(event);
        }
        confirm_wait(stream, point);
    }
    if (stream.failures.load() > 0) carry_inherited_failures(stream);
}

// Drops the uses that an enclosing call on the same stream has declared. Returns whether the remaining arrays are all
// exclusive to that stream.
inline bool join_outer_call(OpenCall& call) {
    if (call.outer == nullptr || call.outer->stream != call.stream || !call.may_drop_uses) return false;
    bool is_exclusive = true;
    for (ArrayUse* use = call.uses; use != call.uses_end;) {
        const OpenCall* outer = call.outer;
        while (outer != nullptr && (outer->stream != call.stream || !has_use_of(*outer, use->memory)))
            outer = outer->outer;
        if (outer != nullptr) *use = *--call.uses_end;
        else is_exclusive = (use++)->memory->exclusive_stream.load() == call.stream && is_exclusive;
    }
    return is_exclusive;
}

}  // namespace unit

ANYLANE_IMPL void open_call_slow(OpenCall& call) {
    Stream& stream = *call.stream;
    if (call.state == OpenCall::State::fast && !stream.fast_call.replace(&call, nullptr)) {
        const Lock lock(process().lock);
        unlist(call);
    }
    check_may_use(call.name, stream);
    for (const ArrayUse* use = call.uses; use != call.uses_end; ++use) {
        if (!call.needs_reach || is_in_reach(*use->memory, *stream.device)) continue;
        const std::string& name = stream.device->info.name;
        fail(call.name, " on ", name, ": an array is on ", use->memory->home->device->info.name,
             "; copy it to an array on ", name);
    }
    call.state = OpenCall::State::inner;
    if (join_outer_call(call)) return;
    if (stream.records) {
        for (const ArrayUse* use = call.uses; use != call.uses_end; ++use) this_thread.recorder->keep(*use);
        call.state = OpenCall::State::recorded;
        return;
    }

    const Lock lock(process().lock);
    call.state = OpenCall::State::listed;
    call.is_waiting = true;
    try {
        for (const ArrayUse* use = call.uses; use != call.uses_end; ++use) {
            revoke_exclusive(*use->memory);
            note_stream(*use->memory, stream);
        }
        process().calls.push_back(&call);
        start_call(call);
    } catch (...) {
        unlist(call);
        throw;
    }
}

ANYLANE_IMPL void close_call_slow(OpenCall& call) noexcept {
    if (call.state == OpenCall::State::ended) return;
    Stream& stream = *call.stream;
    count_writes(call);
    if (call.state == OpenCall::State::recorded) return;
    const WorkNumber number = stream.number_call();
    if (call.state == OpenCall::State::inner) {
        for (const ArrayUse* use = call.uses; use != call.uses_end; ++use)
            (use->writes ? use->memory->last_write : use->memory->last_read).store(number);
        return;
    }
    if (call.state == OpenCall::State::fast && finished_cleanly(stream, number) &&
        stream.fast_call.replace(&call, nullptr))
        return;

    try {
        if (call.waits_at_close)
            if (const EventPointer event = stream.event_for(number)) event->wait();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the device has failed, as its next wait says
    }
    bool is_shared = false;
    List<SharedPtr<Stream>> closed;  // polled below, since nothing else would notice that they have finished
    {
        const Lock lock(process().lock);
        unlist(call);
        for (const ArrayUse* use = call.uses; use != call.uses_end; ++use) {
            add_pending_use(*use->memory, stream, number, use->bytes(), use->writes);
            for (const SharedPtr<Stream>& other : use->memory->other_streams) {
                is_shared = true;
                if (other->numbers_calls && other->is_closed.load()) closed.push_back(other);
            }
        }
        for (const ArrayUse* use = call.uses; use != call.uses_end; ++use) try_make_exclusive(*use->memory, stream);
    }
    // Records an event now. Another stream is likely to wait for this work, and a later event would cover more.
    try {
        if (is_shared && stream.numbers_calls) stream.event_for(number);
        for (const SharedPtr<Stream>& other : closed) other->has_finished(other->submitted.load());
    } catch (...) {  // NOLINT(bugprone-empty-catch): as above
    }
}

ANYLANE_IMPL SharedPtr<SliceWatch> watch_slice(Allocation& memory, const ByteRegion& region) {
    constexpr std::size_t most_spare = 16;
    const WatchLock lock(memory);
    List<SharedPtr<SliceWatch>>& watches = memory.watches;
    while (watches.size() > most_spare && watches.back().is_only_owner()) watches.erase(watches.back());
    std::size_t index = watches.size() - smaller(watches.size(), most_spare);
    while (index < watches.size() && !watches[index].is_only_owner()) ++index;
    if (index == watches.size()) watches.push_back(share<SliceWatch>());
    *watches[index] = {region, {}};
    return watches[index];
}

}  // namespace anylane::detail
ANYLANE_END_LEAN
