// Queue: work for one device, run in order.
#pragma once

#include <anylane/core/names.hpp>
#include <anylane/runtime/event.hpp>

#include <utility>

#ifdef ANYLANE_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace anylane {

/// A queue's option: run a CPU's work on a thread of the queue's own. A GPU's queue is asynchronous anyway.
inline constexpr struct Async {
} async{};

/// A queue's option: how many threads an `openmp` queue uses, in place of OpenMP's setting. Other devices ignore it.
struct Threads {
    int count;
};

/// A queue's option: use this `cudaStream_t`, `hipStream_t` or `sycl::queue*`, which must outlive the queue and its
/// arrays. The per-thread default stream is refused, and so is a `sycl::queue` that is out of order.
struct Adopt {
    void* stream;
};

/// Copies are the same queue, and any thread may use it. Dropping the last does not wait, and its work still runs.
class Queue {
public:
    template <class... Options>
        requires((std::same_as<Options, Async> || std::same_as<Options, Threads> || std::same_as<Options, Adopt>) &&
                 ...)
    ANYLANE_HOST explicit Queue(const Device& device, Options... options) {
        detail::StreamOptions chosen;
        (choose(chosen, device, options), ...);
        state_ = detail::open_stream(detail::state_of(device), chosen);
    }

    // Copies only, so that there is no empty state.
    Queue(const Queue&) = default;
    Queue& operator=(const Queue&) = default;

    ANYLANE_HOST Device device() const { return detail::Access::make<Device>(state_->device); }

    /// Blocks until the work enqueued so far has finished. Throws the first error since the last wait, of this queue's
    /// work or of work that it depends on.
    ANYLANE_HOST void wait() const { detail::wait_for_stream(*state_); }

    /// Whether all enqueued work has finished.
    ANYLANE_HOST bool is_idle() const {
        detail::check_may_wait("is_idle");
        return stream("is_idle").is_idle();
    }

    /// An event that happens when the work enqueued so far has finished.
    [[nodiscard]] ANYLANE_HOST Event record() const {
        detail::check_may_wait("record");
        return detail::Access::make<Event>(stream("record").record());
    }

    /// Holds later work until `event`, of any queue or device. A CPU queue that is not `async` blocks here.
    ANYLANE_HOST void wait_for(const Event& event) const {
        detail::enqueue_wait(*state_, detail::Access::state(event));
    }

    /// Calls `function()` on the host, in order. On a GPU's queue it must not use that back end's GPUs.
    template <std::invocable F>
    ANYLANE_HOST void host(F function) const {
        const detail::Span span = detail::begin_span(&stream("host"), detail::Activity::host, "host");
        state_->run_on_host(detail::make_callback(std::move(function), detail::HostWork::Kind::host_function), false);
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
    ANYLANE_HOST explicit Queue(const detail::SharedPtr<detail::Stream>& stream) : state_(stream) {}

    ANYLANE_HOST detail::Stream& stream(const char* call) const {
        detail::check_may_use(call, *state_);
        return *state_;
    }

    ANYLANE_HOST static void choose(detail::StreamOptions& chosen, const Device&, Async) { chosen.asynchronous = true; }
    ANYLANE_HOST static void choose(detail::StreamOptions& chosen, const Device&, Adopt adopt) {
        chosen.adopts = true;
        chosen.native = adopt.stream;
    }
    ANYLANE_HOST static void choose(detail::StreamOptions& chosen, const Device& device, Threads threads) {
        if (threads.count < 1)
            detail::fail("Queue on ", device.name(), ": ", threads.count, " threads; give at least 1");
        chosen.threads = threads.count;
    }

    detail::SharedPtr<detail::Stream> state_;
};

namespace detail {

ANYLANE_HOST Stream& stream_of(const Queue& queue) { return *Access::state(queue); }

ANYLANE_BEGIN_LEAN
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] ANYLANE_HOST void fail_on(const char* name, const Queue& queue,
                                                                 const Parts&... parts) {
    const MessagePart list[] = {{name, nullptr},
                                {" on ", nullptr},
                                {queue.device().name().c_str(), nullptr},
                                {": ", nullptr},
                                detail::message_part(parts)...};
    throw_error(list, 4 + sizeof...(Parts));
}
ANYLANE_END_LEAN

// A public call that is under way: its name, for errors and traces, and the queue that it works on. Pass it by value.
struct Call {
    const char* name;
    const Queue& queue;

    // Throws "<name> on <device>: <parts>". It is inlined, so that a Call needs no address and stays in registers.
    template <class... Parts>
    [[noreturn, gnu::always_inline]] ANYLANE_HOST void fail(const Parts&... parts) const {
        detail::fail_on(name, queue, parts...);
    }
};

// Around the launches of one call.
[[nodiscard]] ANYLANE_HOST Span begin_kernel(Call call, const char* signature) {
    return wants_spans.load() ? open_kernel_span(stream_of(call.queue), call.name, signature) : Span{};
}

#if defined(ANYLANE_NVTX) && !ANYLANE_DEVICE_PASS
inline const bool annotates_for_nvtx = (annotate_spans(nvtxRangePushA, nvtxRangePop), true);
#endif

}  // namespace detail
}  // namespace anylane
