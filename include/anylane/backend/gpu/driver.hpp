// The host half of a GPU's table: CUDA's, HIP's, SYCL's or the simulator's.
#pragma once

#include <anylane/backend/interface.hpp>
#include <anylane/backend/transfer.hpp>

#include <vector>

namespace anylane::detail {

// Work from a stream capture. It is immutable, and opaque outside its back end.
using Captured = SharedPtr<void>;

// A node of a native graph: device work, host work, or an empty node that only joins others.
struct Task {
    Captured device;
    SharedPtr<HostWork> host;  // never throws
    std::vector<int> after;    // earlier tasks, each once
};

// The most bytes from one row of a copy to the next.
inline constexpr Index max_copy_pitch = highest<std::int32_t>;

// The most axes, beside its rows, of a copy that one kernel makes.
inline constexpr std::size_t max_box_axes = 7;

// Where an address is, as the selected device sees it. Its kernels reach `device` and `mapped` memory, which is the
// host's. Only the driver's copies reach `other` memory, such as another device's.
enum class Location : std::uint8_t { pageable, mapped, device, other };

// A driver is never destroyed. Any thread may call any member, with the device selected that the call concerns: with
// none, CUDA would make a context on device 0. `on_acquire` and `on_release` need none.
class ANYLANE_SHARED GpuDriver : public Interface {
public:
    // How to check for completion. `peek` never makes a simulated stream run, `poll` makes what progress it can without
    // blocking, and `wait` blocks until the work is done.
    enum class Effort : std::uint8_t { peek, poll, wait };

    virtual int device_count() = 0;
    virtual DeviceInfo describe(int ordinal) = 0;

    // False for a CPU that the driver runs as a GPU, which is then not the default device.
    ANYLANE_HOST virtual bool is_gpu(int /*ordinal*/) { return true; }

    // The devices of one platform know each other's addresses. Those of two are as foreign as those of two back ends.
    ANYLANE_HOST virtual int platform_of(int /*ordinal*/) { return 0; }

    // Selects a device on the calling thread, and returns the previous one. `restore` passes over a device that the
    // program has not used, if selecting it would take memory there.
    virtual int select(int ordinal) = 0;
    virtual void restore(int ordinal) noexcept = 0;

    virtual void* allocate(std::size_t bytes, Memory kind) = 0;
    virtual void deallocate(void* data, Memory kind) = 0;
    virtual void on_acquire(void* stream, const Block& block, bool idle) = 0;
    virtual void on_release(const Block& block) = 0;

    // It knows the user's own allocations too.
    virtual Location locate(const void* address) = 0;

    virtual void* create_stream() = 0;
    virtual void destroy_stream(void* stream) = 0;

    // Throws unless a user's handle means the same stream on every thread.
    virtual void check_adoptable(void* stream) = 0;
    virtual bool is_capturing(void* stream) = 0;

    virtual void* create_event(bool timed) = 0;
    virtual void destroy_event(void* event) = 0;

    // Each returns whether the work is done.
    virtual bool finish_stream(void* stream, Effort effort) = 0;
    virtual bool finish_event(void* event, Effort effort) = 0;
    virtual double seconds_between(void* earlier, void* later) = 0;

    virtual void record_event(void* stream, void* event) = 0;
    virtual void enqueue_wait(void* stream, void* event) = 0;
    virtual void enqueue_host(void* stream, SharedPtr<HostWork> work) = 0;
    virtual void enqueue_copy(void* stream, void* to, const void* from, Index bytes, const Transfer::Axis& rows) = 0;

    // One launch, for sides that kernels reach and at most `max_box_axes` axes.
    virtual void enqueue_box_copy(void* stream, const Transfer& transfer) = 0;

    // A gate holds a stream's later work until it is opened, once, and takes no thread of the driver's meanwhile. Null
    // if the device has none. `open_gate` needs no device selected.
    virtual void* enqueue_gate(void* stream) = 0;
    virtual void open_gate(void* gate) noexcept = 0;

    virtual void begin_capture(void* stream) = 0;
    virtual Captured end_capture(void* stream) = 0;
    virtual void* instantiate(const std::vector<Task>& tasks) = 0;

    // Gives the later launches of an executable other tasks; pending ones keep theirs. Returns false if the driver
    // refuses, as it does for another topology. The executable may then only be destroyed.
    virtual bool update_graph(void* executable, const std::vector<Task>& tasks) = 0;
    virtual void launch_graph(void* stream, void* executable) = 0;
    virtual void destroy_graph(void* executable) = 0;
};

}  // namespace anylane::detail
