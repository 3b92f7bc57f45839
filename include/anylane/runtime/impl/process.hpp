// The state that all of a program's streams share, and what becomes of it at exit and in a fork.
#pragma once

#include <anylane/runtime/fast_paths.hpp>

#include <cstdlib>
#include <exception>

ANYLANE_BEGIN_LEAN
namespace anylane::detail {

inline constexpr WorkNumber no_end = highest<WorkNumber>;

struct Failure {
    std::exception_ptr error;
    bool is_reported = false;  // by a wait, to any thread
};

// A stream's work that failed, or depends on work that did. runtime/impl/failures.hpp has the rules.
struct FailedWork {
    struct Thread {
        Index id;
        WorkNumber last;  // the last work skipped for it; `no_end` until a wait has thrown to it
    };

    SharedPtr<Stream> stream;
    SharedPtr<Failure> failure;
    WorkNumber first;
    WorkNumber last;  // `no_end` until it is reported
    bool is_thrown;   // by a wait for this stream
    List<Thread> threads;
};

// A stream's work that cannot begin until a user signals an event.
struct UserEventWait {
    StreamPoint first_blocked;
    EventPointer event;
};

struct Process {
    // The runtime's lock, which guards most of the rest. No user code runs under it, and nothing blocks while holding
    // it.
    Monitor lock;
    List<OpenCall*> calls;  // in the order that they were listed
    List<FailedWork> failed;
    List<UserEventWait> user_event_waits;
    List<Index> live_threads;
    Index threads_made = 0;
    Stream* live_streams = nullptr;  // those that are open, or have work left for the host
    Index closing_streams = 0;
    bool is_exiting = false;

    Published<Index> host_functions_begun;
    Published<Index> host_functions_ended;

    // GNU OpenMP hangs in the child of a process that has used its threads.
    Published<bool> has_used_threads;
    bool has_lost_threads = false;

    Mutex memory_lock;  // guards the pools; take it before `lock`
};

// The size of `Process::failed`, which every wait looks at.
ANYLANE_SHARED inline Published<int> failed_work_count;

ANYLANE_SHARED inline Process& shared_process(Process* (*create)()) {
    static Process* const immortal = create();
    return *immortal;
}

inline namespace ANYLANE_UNIT {

Process& process();

[[gnu::cold]] inline void finish_closing_streams() {
    Process& all = process();
    const Lock lock(all.lock);
    all.is_exiting = true;
    while (all.closing_streams > 0) all.lock.wait();
}

[[gnu::cold]] inline void lock_for_fork() {
    process().memory_lock.lock();
    process().lock.lock();
}

[[gnu::cold]] inline void unlock_after_fork() {
    process().lock.unlock();
    process().memory_lock.unlock();
}

// Runs in the child, where only the forking thread survives. A stream that needs another thread is marked as lost, and
// its lock is never touched again.
[[gnu::cold]] inline void adapt_to_fork();

[[gnu::cold]] inline Process* create_process() {
    at_fork(lock_for_fork, unlock_after_fork, adapt_to_fork);
    return new Process;
}

[[gnu::noinline]] inline Process& process() { return shared_process(create_process); }

// Whether this thread is inside the stream's own work.
inline bool is_running(const Stream& stream) {
    const RunningWork* work = this_thread.running;
    while (work != nullptr && work->stream != &stream) work = work->outer;
    return work != nullptr;
}

// A driver's callback must not call the driver.
inline bool is_in_gpu_callback() {
    const RunningWork* work = this_thread.running;
    while (work != nullptr && work->stream->device->driver == nullptr) work = work->outer;
    return work != nullptr;
}

// Whether this thread is inside the call, or inside work that it runs.
[[gnu::noinline]] inline bool is_inside(const OpenCall* other) {
    const OpenCall* call = this_thread.call;
    for (const RunningWork* work = this_thread.running;; call = work->call, work = work->outer) {
        for (; call != nullptr; call = call->outer)
            if (call == other) return true;
        if (work == nullptr) return false;
    }
}

inline void mark_lost(Stream& stream) {
    stream.is_lost = true;
    stream.scope = &stream.is_lost;
}

inline void adapt_to_fork() {
    Process& all = process();
    for (Stream* stream = all.live_streams; stream != nullptr; stream = stream->next_live) {
        const OpenCall* const call = stream->fast_call.load();
        if (!stream->runs_on_caller || (call != nullptr && !is_inside(call))) mark_lost(*stream);
        else if (!is_running(*stream) && !stream->is_inline_idle()) mark_lost(*stream);
    }
    for (std::size_t index = all.calls.size(); index-- > 0;)
        if (!is_inside(all.calls[index])) all.calls.erase(all.calls[index]);
    all.closing_streams = 0;
    all.has_lost_threads = all.has_used_threads.load();
    all.lock = {};
    all.memory_lock = {};
}

[[gnu::cold]] inline void unregister_thread(Index id) {
    const Lock lock(process().lock);
    Index* live = process().live_threads.begin();
    while (*live != id) ++live;
    process().live_threads.erase(*live);
}

[[gnu::cold]] inline Index register_thread() {
    {
        Process& all = process();
        const Lock lock(all.lock);
        all.live_threads.push_back(++all.threads_made);
        this_thread.id = all.threads_made;
    }
    at_thread_exit<unregister_thread>(this_thread.id);
    return this_thread.id;
}

// Do not call this under the runtime's lock.
inline Index thread_id() { return this_thread.id != 0 ? this_thread.id : register_thread(); }

[[gnu::cold]] inline SharedPtr<Stream> register_stream(SharedPtr<Stream> stream) {
    stream->share_count = stream.count();
    Process& all = process();
    const Lock lock(all.lock);
    stream->next_live = all.live_streams;
    if (all.live_streams != nullptr) all.live_streams->link_to_live = &stream->next_live;
    stream->link_to_live = &all.live_streams;
    all.live_streams = stream.get();
    return stream;
}

// Counts a closed stream whose last work is left to a thread, for the exit handler to wait for. Returns true if that
// handler has already begun, in which case the caller has to join the thread itself.
[[gnu::cold]] inline bool begin_closing() {
    static const int registered = std::atexit(finish_closing_streams);
    static_cast<void>(registered);
    const Lock lock(process().lock);
    ++process().closing_streams;
    return process().is_exiting;
}

[[gnu::cold]] inline void end_closing() {
    const Lock lock(process().lock);
    --process().closing_streams;
    process().lock.notify_all();
}

}  // namespace unit
}  // namespace anylane::detail
ANYLANE_END_LEAN
