// The stream of a graph node's queue, as the rest of the runtime knows it, and the rule that it is the only one in use.
#pragma once

#include <anylane/runtime/trace/span.hpp>

namespace anylane::detail {

class Allocation;
struct Outline;
struct Turn;

class ANYLANE_SHARED Recorder : public Stream {
public:
    // For as long as the node exists.
    virtual void keep(SharedPtr<Allocation> memory) = 0;

    // Another graph's nodes, as they are now.
    virtual void nest(SharedPtr<const Outline> outline) = 0;

    // Says what the work since the last call was.
    virtual void label(const Label* label) = 0;

    const Turn* turn = nullptr;  // of the node's graph
    std::string title;           // such as: node "blur" of graph "frame" on cuda:0
    std::string refusal;         // the first, which fails the node even if its function catches it
};

// Set while this thread is in a node's function.
ANYLANE_SHARED inline thread_local Recorder* current_recorder = nullptr;

ANYLANE_HOST Recorder* recorder_of(Stream& stream) {
    return stream.records ? static_cast<Recorder*>(&stream) : nullptr;
}

[[noreturn, gnu::cold, gnu::noinline]] ANYLANE_HOST void refuse_in_node(const char* call, const char* why) {
    std::string message = concat(call, " inside ", current_recorder->title, ": ", why);
    if (current_recorder->refusal.empty()) current_recorder->refusal = message;
    fail(message);
}

// Before anything that needs work to have run.
ANYLANE_HOST void check_may_wait(const char* call) {
    if (current_recorder != nullptr)
        refuse_in_node(call, "a node's work is recorded, not run, so nothing can wait for it or time it; leave results "
                             "on the device with an `_into` form, and order nodes with precede");
}

[[noreturn, gnu::cold, gnu::noinline]] ANYLANE_HOST void refuse_stream(const char* call, Stream& stream) {
    if (current_recorder != nullptr)
        refuse_in_node(call, "work on another queue would run once instead of being recorded; use the queue that the "
                             "node's function is given");
    fail(call, ": this is the queue of ", recorder_of(stream)->title, ", which only that node's function may use, on ",
         "its own thread; name another queue");
}

// Before any use of a queue.
ANYLANE_HOST void check_may_use(const char* call, Stream& stream) {
    if (recorder_of(stream) != current_recorder) refuse_stream(call, stream);
}

}  // namespace anylane::detail
