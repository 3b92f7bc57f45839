// The runtime's compile boundary: every function of `impl/` that the headers call. Include impl.hpp, not this file.
//
// Anything that depends on the caller's compiler flags, such as its instruction set and back ends, stays in the
// headers.
#pragma once

#include <anylane/runtime/recorder.hpp>

namespace anylane::detail {

// Devices

// A group of devices that are discovered together, in the order that `devices()` lists them. One for each
// GPU back end follows these two.
enum class Family : std::uint8_t { serial, openmp };
inline constexpr int family_count = backend_count + 1;

ANYLANE_HOST constexpr int family_of(Backend gpu) { return static_cast<int>(gpu) + 1; }

using FindDevices = List<DeviceState*> (*)();

// Filled before `main` by the units that have a GPU back end, so that a unit without one can name those devices too.
ANYLANE_SHARED inline FindDevices registered_gpus[family_count] = {};

struct UnitBackends {
    bool has_openmp;
    FindDevices gpus[family_count];
};

ANYLANE_RUNTIME List<DeviceState*> find_gpus(GpuDriver& driver);

// The result never changes. It is empty if the family is not available to the unit.
ANYLANE_RUNTIME const List<DeviceState*>& devices_of(Family family, const UnitBackends& unit);
ANYLANE_RUNTIME DeviceState& find_device(std::string_view name, const UnitBackends& unit);
[[noreturn]] ANYLANE_RUNTIME void refuse_launch(const char* call, const DeviceState& device);

// Returns a copy of `info` that is never freed.
ANYLANE_RUNTIME const DeviceInfo* with_instruction_set(const DeviceInfo& info, const char* instruction_set);

// Queues and events

// Returns the reference that a `Queue` holds. The stream is closed when the last copy of it is destroyed.
ANYLANE_RUNTIME SharedPtr<Stream> open_stream(DeviceState& device, const StreamOptions& options);
ANYLANE_RUNTIME int threads_for(const Stream& stream);

// These three rethrow a failure of the awaited work, or of work that it depends on.
ANYLANE_RUNTIME void wait_for_stream(Stream& stream);
ANYLANE_RUNTIME void wait_for_event(const RecordedEvent& event);
ANYLANE_RUNTIME double seconds_between(const RecordedEvent& from, const RecordedEvent& to);

ANYLANE_RUNTIME void enqueue_wait(Stream& stream, const RecordedEvent& event);
ANYLANE_RUNTIME EventPointer make_user_event();
ANYLANE_RUNTIME void signal_user_event(EventState& event);

[[noreturn]] ANYLANE_RUNTIME void refuse_in_node(const char* call, const char* why);
[[noreturn]] ANYLANE_RUNTIME void refuse_wait(const char* call);
[[noreturn]] ANYLANE_RUNTIME void refuse_stream(const char* call, Stream& stream);

// Memory

// How a new array is first touched. With `enqueued`, only its stream's later work does, so it may reuse a block on
// which that stream still has work. A user's array is `unknown`: the host may write it at once.
enum class FirstUse : std::uint8_t { unknown, enqueued };

// An allocation that is made on a graph node's queue is kept alive by that node.
ANYLANE_RUNTIME SharedPtr<Allocation> allocate(const SharedPtr<Stream>& home, Index bytes, Memory kind, FirstUse use);
ANYLANE_RUNTIME void acquire_block(Allocation& memory, const SharedPtr<Stream>& home, Index bytes, Memory kind,
                                   FirstUse use);
ANYLANE_RUNTIME void release_block(Allocation& memory) noexcept;

// Returns an allocation with no stream and no block.
ANYLANE_RUNTIME SharedPtr<Allocation> make_allocation();

ANYLANE_RUNTIME MemoryStats memory_stats(DeviceState& device);
ANYLANE_RUNTIME void release_memory(DeviceState& device);
ANYLANE_RUNTIME Place find_place(const void* address);

// `call` must not be open yet.
ANYLANE_RUNTIME void enqueue_transfer(OpenCall& call, const SharedPtr<Stream>& stream, const Transfer& transfer);

// The same, by `Stream::append_copy`, and waits. Returns false, with nothing copied, if the caller must copy instead.
ANYLANE_RUNTIME bool append_transfer(OpenCall& call, Stream& stream, const Transfer& transfer, const Appender& to);

// Order

// The slow paths of `open_call` and `close_call`: for several streams, concurrent or nested calls, and slices.
ANYLANE_RUNTIME void open_call_slow(OpenCall& call);
ANYLANE_RUNTIME void close_call_slow(OpenCall& call) noexcept;

ANYLANE_RUNTIME SharedPtr<SliceWatch> watch_slice(Allocation& memory, const ByteRegion& region);

// Traces

// With no stream, the span is the calling thread's. Call these only if `wants_spans`.
ANYLANE_RUNTIME Span open_span(Stream* stream, Activity activity, std::string_view name, std::string_view detail = {},
                               Index bytes = 0);
ANYLANE_RUNTIME Span open_kernel_span(Stream& stream, const char* call, const char* signature);

// The first call reads the environment.
ANYLANE_RUNTIME void start_tracer();

// From now on, every span also pushes a range on the calling thread in a vendor's profiler.
ANYLANE_RUNTIME void annotate_spans(int (*push)(const char* name), int (*pop)());

// A trace gets the spans that begin while it is open. `trace_summary` and `close_trace` wait for their work.
class TraceSession;
ANYLANE_RUNTIME TraceSession* open_trace(const char* file);
ANYLANE_RUNTIME std::string trace_summary(TraceSession& session);
ANYLANE_RUNTIME void close_trace(TraceSession* session) noexcept;

// Graphs. In header-only mode they are templates, so that only a source which makes a graph compiles them.

#if defined(ANYLANE_COMPILED_RUNTIME)
SharedPtr<GraphState> make_graph(DeviceState& device, std::string_view name);
#endif

}  // namespace anylane::detail
