// How the library marks its work for a trace. While nothing listens, that is one test of one pointer.
#pragma once

#include <anylane/backend/interface.hpp>

namespace anylane::detail {

enum class Activity : std::uint8_t { kernel, copy, host, wait, memory, graph, scope };

struct Label {
    Activity activity = Activity::kernel;
    std::string name;
    std::string detail;
    Index bytes = 0;
};

[[gnu::cold, gnu::noinline]] ANYLANE_HOST Label make_label(Activity activity, std::string_view name,
                                                           std::string_view detail = {}, Index bytes = 0) {
    return {activity, concat(name), concat(detail), bytes};
}

// A queue, or with no stream the calling thread.
struct Timebase {
    Stream* stream = nullptr;
    DeviceState* device = nullptr;
};

class ANYLANE_SHARED SpanSink : public Interface {
public:
    // The span ends when the result goes.
    virtual Owned<Interface> begin(const Timebase& where, Label label) = 0;
};

// Set while a trace is open or NVTX is on. What it points to is never destroyed.
ANYLANE_SHARED inline std::atomic<SpanSink*> span_sink{nullptr};

// Whether a trace is open.
ANYLANE_SHARED inline std::atomic<bool> has_open_trace{false};

// Covers what is enqueued, or what the thread does, until it goes.
using Span = Owned<Interface>;

template <class Describe>
[[gnu::cold, gnu::noinline]] ANYLANE_HOST Span open_span(SpanSink& sink, const Timebase& where,
                                                         const Describe& describe) {
    return sink.begin(where, describe());
}

// Calls `describe()` for the label, if anything listens.
template <class Describe>
[[nodiscard]] ANYLANE_HOST Span begin_span(const Timebase& where, const Describe& describe) {
    SpanSink* const sink = span_sink.load(std::memory_order_acquire);
    return sink == nullptr ? Span{} : detail::open_span(*sink, where, describe);
}

}  // namespace anylane::detail
