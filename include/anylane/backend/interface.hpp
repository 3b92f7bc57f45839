// What a back end supplies on the host: a device's memory, its streams and their events.
//
// These types are shared by all units of a program. Their implementations live in the unit's own namespace.
#pragma once

#include <anylane/backend/info.hpp>
#include <anylane/backend/transfer.hpp>
#include <anylane/core/owners.hpp>

#include <atomic>
#include <vector>

namespace anylane::detail {

struct CpuJob;
class DeviceState;
class GraphBackend;

class ANYLANE_SHARED Interface {
public:
    Interface() = default;
    Interface(const Interface&) = delete;
    Interface& operator=(const Interface&) = delete;
    virtual ~Interface() = default;
};

// Something that a stream runs on the host when its turn comes.
class ANYLANE_SHARED HostWork : public Interface {
public:
    virtual void run() = 0;

    // False while `run` would block. A stream that only runs when it is polled stops here.
    virtual bool is_ready() = 0;

    bool may_throw = true;
    bool throws_at_wait = false;  // even where the caller runs it
    HostWork* next = nullptr;     // in a CPU's queue
};

class ANYLANE_SHARED EventState : public Interface {
public:
    virtual void wait() = 0;
    virtual bool is_done() = 0;

    // `is_done` for the library's own use: it never makes a lazy stream run, which would hide a user's missing wait.
    virtual bool is_known_done() = 0;

    // Both are done, and have the same `device`.
    virtual double seconds_since(EventState& earlier) = 0;

    // The GPU and its handle; null for an event that the host signals.
    DeviceState* device = nullptr;
    void* native = nullptr;
};

using EventPointer = SharedPtr<EventState>;

ANYLANE_SHARED inline std::atomic<Index> streams_made{0};

// An in-order queue of work. Any thread may call any member. Destroying it does not wait, and its work still runs.
class ANYLANE_SHARED Stream : public Interface {
public:
    // Waits for the work enqueued so far, and throws the first error since the last wait.
    virtual void wait() = 0;
    virtual bool is_idle() = 0;

    // An untimed event may be null, which says that nothing is pending.
    virtual EventPointer record(bool timed) = 0;
    virtual void wait_for(const EventPointer& event) = 0;
    virtual void run_on_host(Owned<HostWork> work) = 0;

    // The sides do not overlap, and each is in host memory or in this back end's.
    virtual void copy(const Transfer& transfer) = 0;

    // CPU streams only. Kernels reach a GPU through its table and `native`.
    virtual void run_on_cpu(const CpuJob& job) = 0;

    const Index number = ++streams_made;  // unlike its address, never another's
    void* native = nullptr;
    int cpu_threads = 0;   // 0 follows OpenMP's setting on the thread that enqueues
    bool records = false;  // whether it is a graph node's `Recorder`
    int track = 0;         // the tracer's number for it, under the tracer's lock
};

struct StreamOptions {
    bool asynchronous = false;
    int threads = 0;  // 0 follows OpenMP
    bool adopts = false;
    void* native = nullptr;
};

// A block of the pool, as an array has it.
struct Loan {
    void* data = nullptr;
    std::size_t bytes = 0;     // what was asked for
    std::size_t capacity = 0;  // what was allocated
    Memory kind = Memory::device;
};

// Every allocation is aligned to this.
inline constexpr std::size_t memory_alignment = 256;

// Devices are never destroyed, so that static objects may use them after `main`.
class ANYLANE_SHARED DeviceState : public Interface {
public:
    // Null if there is no room.
    virtual void* allocate(std::size_t bytes, Memory kind) = 0;
    virtual void deallocate(void* data, std::size_t bytes, Memory kind) noexcept = 0;

    // The pool hands a block to an array, or gets it back. Unless it is `idle`, earlier work may still be using it.
    virtual void lend(Stream& stream, const Loan& loan, bool idle) = 0;
    virtual void take_back(const Loan& loan, bool idle) noexcept = 0;

    virtual SharedPtr<Stream> make_stream(const StreamOptions& options) = 0;

    DeviceInfo info;
    int ordinal = 0;                 // within its back end
    GraphBackend* graphs = nullptr;  // a GPU's; a CPU's is compiled only where a graph is made
};

}  // namespace anylane::detail
