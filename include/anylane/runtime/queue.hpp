// Queue: work for one device, run in order.
#pragma once

#include <anylane/runtime/event.hpp>

namespace anylane {

/// A queue's option: run a CPU's work on a thread of the queue's own. A GPU's queue is asynchronous anyway.
inline constexpr struct Async {
} async{};

/// A queue's option: how many threads an `openmp` queue uses, in place of OpenMP's setting. Other devices ignore it.
struct Threads {
    int count;
};

/// A queue's option: use this `cudaStream_t` or `hipStream_t`, which must outlive the queue and its arrays.
struct Adopt {
    void* stream;
};

namespace detail {

struct QueueParts {
    Device device;
    SharedPtr<Stream> stream;
};

}  // namespace detail

/// Copies are the same queue, and any thread may use it. Dropping the last does not wait, and its work still runs.
class Queue {
public:
    template <class... Options>
        requires((std::same_as<Options, Async> || std::same_as<Options, Threads> || std::same_as<Options, Adopt>) &&
                 ...)
    ANYLANE_HOST explicit Queue(const Device& device, Options... options) : device_(device) {
        detail::tracer();
        detail::StreamOptions chosen;
        (choose(chosen, options), ...);
        state_ = detail::Access::state(device)->state.make_stream(chosen);
    }

    // Copies only, so that there is no empty state.
    Queue(const Queue&) = default;
    Queue& operator=(const Queue&) = default;

    ANYLANE_HOST Device device() const { return device_; }

    /// Blocks until the work enqueued so far has finished, and throws the first error since the last wait.
    [[gnu::noinline]] ANYLANE_HOST void wait() const {
        const detail::Span span = detail::begin_wait("wait", device_.name());
        stream("wait").wait();
    }

    /// Whether all enqueued work has finished.
    ANYLANE_HOST bool is_idle() const {
        detail::check_may_wait("is_idle");
        return stream("is_idle").is_idle();
    }

    /// An event that happens when the work enqueued so far has finished.
    [[nodiscard]] ANYLANE_HOST Event record() const {
        detail::check_may_wait("record");
        return detail::Access::make<Event>(stream("record").record(true));
    }

    /// Holds later work until `event`, of any queue or device. A CPU queue that is not `async` blocks here.
    ANYLANE_HOST void wait_for(const Event& event) const {
        detail::check_may_wait("wait_for");
        const detail::Span span = begin("wait_for", detail::Activity::wait);
        if (const detail::EventPointer& state = detail::Access::state(event)) state_->wait_for(state);
    }

    /// Calls `function()` on the host, in order. On a GPU's queue it must not use that GPU's queues or arrays.
    template <std::invocable F>
    ANYLANE_HOST void host(F function) const {
        const detail::Span span = begin("host", detail::Activity::host);
        state_->run_on_host(detail::make_callback(std::move(function)));
    }

    /// The GPU's stream, as in `q.native<cudaStream_t>()`. Null on a CPU.
    template <class Handle = void*>
        requires std::is_pointer_v<Handle>
    ANYLANE_HOST Handle native() const {
        return static_cast<Handle>(stream("native").native);
    }

    bool operator==(const Queue&) const = default;

private:
    friend detail::Access;
    ANYLANE_HOST explicit Queue(detail::QueueParts parts) : device_(parts.device), state_(std::move(parts.stream)) {}

    ANYLANE_HOST detail::Stream& stream(const char* call) const {
        detail::check_may_use(call, *state_);
        return *state_;
    }

    ANYLANE_HOST detail::Span begin(const char* call, detail::Activity activity) const {
        return detail::begin_span({&stream(call), &detail::Access::state(device_)->state},
                                  [=] { return detail::make_label(activity, call); });
    }

    ANYLANE_HOST static void choose(detail::StreamOptions& chosen, Async) { chosen.asynchronous = true; }
    ANYLANE_HOST static void choose(detail::StreamOptions& chosen, Adopt adopt) {
        chosen.adopts = true;
        chosen.native = adopt.stream;
    }
    ANYLANE_HOST void choose(detail::StreamOptions& chosen, Threads threads) const {
        if (threads.count < 1)
            detail::fail("Queue on ", device_.name(), ": ", threads.count, " threads; give at least 1");
        chosen.threads = threads.count;
    }

    Device device_;
    detail::SharedPtr<detail::Stream> state_;
};

namespace detail {

ANYLANE_HOST Stream& stream_of(const Queue& queue) { return *Access::state(queue); }

ANYLANE_HOST DeviceRecord& record_of(const Device& device) { return *Access::state(device); }

ANYLANE_HOST Backend backend_of(const Device& device) { return record_of(device).state.info.backend; }

// `device.info()` but for the instruction set, and without the copy that its first call makes.
ANYLANE_HOST const DeviceInfo& info_of(const Device& device) { return record_of(device).state.info; }

ANYLANE_HOST Timebase timebase_of(const Queue& queue) { return {&stream_of(queue), &record_of(queue.device()).state}; }

// Around the launches of one call. A user's kernel goes by its type's name, and an algorithm's by the call.
[[nodiscard]] ANYLANE_HOST Span begin_kernel(const char* call, const Queue& queue, const char* signature = nullptr) {
    return begin_span(timebase_of(queue), [call, signature] {
        const std::string_view name = call;
        const std::string_view kernel = signature != nullptr ? kernel_name(signature) : "";
        const bool is_users = name == "launch" || name == "for_each" || name == "for_each_simd";
        return make_label(Activity::kernel, is_users ? kernel : name, is_users ? name : kernel);
    });
}

}  // namespace detail
}  // namespace anylane
