// The state behind a `Device`, a `Queue` and an `Event`, and each thread's runtime state.
//
// These types are shared by all units of a program. Their implementations live in the unit's own namespace.
#pragma once

#include <anylane/backend/cpu/job.hpp>
#include <anylane/backend/gpu/driver.hpp>
#include <anylane/backend/threads.hpp>

namespace anylane {

/// What a device's pool holds, in bytes. Blocks are rounded up by at most an eighth, and to 256 bytes.
struct MemoryStats {
    Index in_use = 0;  ///< Held by arrays.
    Index peak_in_use = 0;
    Index cached = 0;              ///< Kept for later arrays.
    Index system_allocations = 0;  ///< How many times the pool has had to allocate.
};

namespace detail {

struct DeferredRelease;
struct OpenCall;
struct Pool;
class Recorder;
class Stream;

// Gives the library access to the private state and constructors of the public handles.
struct Access {
    template <class Handle>
    ANYLANE_HOST static auto& state(Handle& handle) {
        return handle.state_;
    }

    template <class Handle, class... Parts>
    ANYLANE_HOST static Handle make(Parts&&... parts) {
        return Handle(static_cast<Parts&&>(parts)...);
    }
};

// Ordinals within Backend::cpu.
inline constexpr int serial_ordinal = 0;
inline constexpr int openmp_ordinal = 1;

struct StreamOptions {
    bool asynchronous = false;
    int threads = 0;  // 0 follows OpenMP
    bool adopts = false;
    void* native = nullptr;
};

// Devices are never destroyed, so that static objects may use them after `main`.
class ANYLANE_SHARED DeviceState : public Interface {
public:
    // Returns null if the device is out of memory.
    virtual void* allocate(std::size_t bytes, Memory kind) = 0;
    virtual void deallocate(const Block& block) noexcept = 0;

    // The pool calls these when an array acquires or releases a block. Unless `idle`, earlier work may still be using
    // it.
    virtual void on_acquire(Stream& stream, const Block& block, bool idle) = 0;
    virtual void on_release(const Block& block, bool idle) noexcept = 0;

    virtual SharedPtr<Stream> make_stream(const StreamOptions& options) = 0;

    DeviceInfo info;
    int ordinal = 0;              // within its back end
    int platform = 0;             // likewise
    bool is_gpu = false;          // and not a CPU, even one that a driver runs as a GPU
    GpuDriver* driver = nullptr;  // null for a CPU
    Pool* pool = nullptr;         // made at the first use
    int traced_queues = 0;        // under the tracer's lock

    Published<DeferredRelease*> deferred_releases;  // a GPU's, as a stack
    Published<bool> drains_at_exit;
};

// A CPU that a driver runs as a GPU.
ANYLANE_HOST bool is_emulated(const DeviceState& device) { return device.driver != nullptr && !device.is_gpu; }

ANYLANE_HOST bool is_same_platform(const DeviceState& a, const DeviceState& b) {
    return a.info.backend == b.info.backend && a.platform == b.platform;
}

class ANYLANE_SHARED EventState : public Interface {
public:
    // Returns whether the event has happened.
    virtual bool finish(GpuDriver::Effort effort) = 0;

    // Both events are timed, have happened, and are on one clock.
    ANYLANE_HOST virtual double seconds_until(const EventState& later) {
        return 1e-9 * static_cast<double>(later.nanoseconds - nanoseconds);
    }

    ANYLANE_HOST void wait() { finish(GpuDriver::Effort::wait); }
    ANYLANE_HOST bool is_done() { return finish(GpuDriver::Effort::poll); }

    // For the library's own polling. It never makes a simulated stream run, which would hide a user's missing wait.
    ANYLANE_HOST bool is_known_done() { return finish(GpuDriver::Effort::peek); }

    // The GPU and the driver's handle. Both are null for a host event.
    DeviceState* device = nullptr;
    void* native = nullptr;

    Index nanoseconds = 0;          // when a timed host event happened
    Published<bool> was_seen_done;  // all that a callback can know of a GPU's event
};

using EventPointer = SharedPtr<EventState>;

// A sequence number of a stream's work, counted from 1. One number may cover several launches.
using WorkNumber = Index;

// A stream's work up to a number, or from that number on.
struct StreamPoint {
    SharedPtr<Stream> stream;
    WorkNumber number = 0;
};

// What an `Event` holds. A `UserEvent` has no stream.
struct RecordedEvent {
    EventPointer state;
    StreamPoint end;
};

// The waits of one stream for another's unfinished work, in rising order.
struct Waits {
    struct Wait {
        WorkNumber awaited;        // on the stream that is waited for
        WorkNumber first_blocked;  // the waiter's first work after the wait
    };

    SharedPtr<Stream> waiter;
    List<Wait> pending;
    WorkNumber enqueued = 0;  // the highest `awaited` whose wait is already in the waiter's queue
};

// An in-order queue of work. Any thread may call any member. It outlives its `Queue` while anything refers to it.
class ANYLANE_SHARED Stream : public Interface {
public:
    // Lets an uncontended caller run a CPU stream's work inline, with no lock and no sequence number.
    // runtime/impl/cpu_stream.hpp has the transitions.
    struct RunState {
        static constexpr std::uint8_t idle = 0, running_inline = 1, tracked = 2;
    };

    // These two cover all work enqueued so far. They throw only if the device has failed.
    virtual void finish() = 0;
    virtual bool is_idle() = 0;

    // Returns a sequence number that covers all work enqueued so far, and for which `has_finished` will become true. On
    // a GPU, this records an event, or if it may not, leaves that to the first `has_finished` that may.
    virtual WorkNumber seal() = 0;
    virtual bool has_finished(WorkNumber number) = 0;

    // Returns null if that work is known to have finished. A GPU's event may also cover later work, but no later wait.
    virtual EventPointer event_for(WorkNumber number) = 0;

    // Records a timed event.
    virtual RecordedEvent record() = 0;

    virtual void wait_for(const EventPointer& event) = 0;

    // With `throws_at_wait`, an exception is deferred to the next wait even if the caller runs the work inline.
    virtual void run_on_host(Owned<HostWork> work, bool throws_at_wait) = 0;

    // Source and destination must not overlap, and each must be in host memory or in this back end's.
    virtual void copy(const Transfer& transfer) = 0;

    // Like `copy`, but into `to` in place of the transfer's destination, and done on return. Returns false, with
    // nothing done, unless the copy passes through memory of the host's anyway.
    ANYLANE_HOST virtual bool append_copy(const Transfer& /*transfer*/, const Appender& /*to*/) { return false; }

    // CPU streams only. A GPU kernel is launched on `native`, through its back end's table.
    virtual void run_on_cpu(const CpuJob& job) = 0;

    // Throws if the user is capturing this adopted stream. The runtime would not see the replays of that work.
    ANYLANE_HOST virtual void check_not_captured(const char* /*call*/) {}

    // Called when the last `Queue` is destroyed. It does not wait, and pending work still runs.
    virtual void close() noexcept = 0;

    ANYLANE_HOST SharedPtr<Stream> self() { return {this, share_count}; }

    // Whether no thread is running this stream's work inline, or is about to. Meaningful only with `runs_on_caller`.
    ANYLANE_HOST bool is_inline_idle() const { return run_state.load() == RunState::idle; }

    // Returns the sequence number of the launches that a call has just enqueued.
    ANYLANE_HOST WorkNumber number_call() { return numbers_calls ? submitted.add(1) : submitted.load(); }

    DeviceState* device = nullptr;
    ShareCount* share_count = nullptr;
    void* native = nullptr;

    // A thread may use the stream only if its `ThreadState::recorder` equals this. After `is_lost`, none does.
    const void* scope = nullptr;

    Published<OpenCall*> fast_call;  // see runtime/impl/ordering.hpp
    Published<std::uint8_t> run_state;
    Published<WorkNumber> submitted;
    Published<WorkNumber> finished;  // a lower bound on a GPU
    Published<int> failures;         // its entries in `Process::failed`

    int cpu_threads = 0;         // 0 follows OpenMP's setting on the thread that enqueues
    int track = 0;               // the tracer's number for it, under the tracer's lock
    bool numbers_calls = false;  // set for a GPU, whose launches bypass this class
    bool runs_on_caller = false;
    bool records = false;             // whether it is a `Recorder`
    bool is_lost = false;             // its thread or its pending work did not survive a fork, or else:
    bool is_lost_to_capture = false;  // it was closed during a capture of the user's, so its end was not recorded
    Published<bool> is_closed;
    Published<bool> has_callbacks;  // a GPU's, from its first host function on

    // Under the runtime's lock.
    List<Waits> waits;
    Stream* next_live = nullptr;
    Stream** link_to_live = nullptr;
};

// A stream's work that a thread is running.
struct RunningWork {
    Stream* stream;
    const RunningWork* outer;
    OpenCall* call;  // the call that was open when the work began
};

struct ThreadState {
    Recorder* recorder;  // set in a node's function
    OpenCall* call;      // the innermost call opened since `running` began
    const RunningWork* running;
    Index id;  // 0 until it is needed
};

ANYLANE_SHARED inline constinit thread_local ThreadState this_thread{};

// Whether this thread is in a callback of the GPU's back end. It must then not call the driver, for any of its devices.
ANYLANE_HOST bool is_in_callback_of(const DeviceState& gpu) {
    const RunningWork* work = this_thread.running;
    while (work != nullptr && work->stream->device->info.backend != gpu.info.backend) work = work->outer;
    return work != nullptr;
}

// How many waits for events from outside their back end hold a GPU's stream.
ANYLANE_SHARED inline constinit Published<Index> closed_gates{};

// Pinning may wait for the whole device, and so for an event that the caller has yet to signal.
ANYLANE_HOST bool may_pin_memory() { return closed_gates.load() == 0; }

// A copy between a GPU and pageable memory is staged through two pinned pieces of this size, if it fills both.
inline constexpr Index staging_piece_bytes = 4 << 20;

// Selects a GPU on the calling thread for a scope, and then restores the previous one. It comes before every call of
// the driver, and so throws in a callback.
class CurrentDevice {
public:
    ANYLANE_HOST explicit CurrentDevice(DeviceState& device) : device_(device) {
        if (is_in_callback_of(device))
            fail("host function that uses ", device.info.name,
                 ": a callback must not use its own GPU or another of that ",
                 "back end, nor wait for their work on an array; enqueue this work after the callback instead");
        previous_ = device.driver->select(device.ordinal);
    }
    CurrentDevice(const CurrentDevice&) = delete;
    CurrentDevice& operator=(const CurrentDevice&) = delete;
    ANYLANE_HOST ~CurrentDevice() {
        if (previous_ != device_.ordinal) device_.driver->restore(previous_);
    }

private:
    DeviceState& device_;
    int previous_ = 0;
};

}  // namespace detail
}  // namespace anylane
