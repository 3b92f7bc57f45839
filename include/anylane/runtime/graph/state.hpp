// What a `Graph` refers to.
//
// The classes behind this interface are templates on the unit's tag, though none uses it, so that a source which makes
// no graph does not compile them. That saves each such source a second.
#pragma once

#include <anylane/backend/cpu/graph.hpp>
#include <anylane/runtime/discovery.hpp>
#include <anylane/runtime/graph/program.hpp>

namespace anylane::detail {

// A node's function with its type erased.
struct Enqueue {
    void (*call)(const void* function, Queue& queue);
    const void* function;
};

// Any thread may call any member. Nodes are numbered as they are added.
class ANYLANE_SHARED GraphState : public Interface {
public:
    virtual std::size_t add(std::string_view node_name, const Enqueue& enqueue) = 0;
    virtual void update(std::size_t node, const Enqueue& enqueue) = 0;

    // Adds edges between `node` and each of `others`: all of them or none.
    virtual void connect(std::size_t node, const std::size_t* others, std::size_t count, bool node_is_first) = 0;

    virtual void run(const Queue& queue) = 0;
    virtual std::size_t size() = 0;
    virtual std::string name_of(std::size_t node) = 0;
    virtual std::string title_of(std::size_t node) = 0;
    virtual std::string dot() = 0;
    virtual Device device() = 0;

    std::string name;
};

inline namespace ANYLANE_UNIT {

template <class Unit>
class RecordedGraph final : public GraphState {
public:
    RecordedGraph(const Device& device, std::string_view graph_name)
        : device_(device), backend_(record_of(device).state.graphs), structure_(graph_name, device.name()) {
        name = graph_name;
        tracer();
        if (backend_ != nullptr) return;
        check_can_launch("Graph", device);
        backend_ = &cpu_backend_;
    }

    std::size_t add(std::string_view node_name, const Enqueue& enqueue) override {
        const SharedPtr<const Recording> recording = record(node_name, enqueue);
        const Change change(*this);
        structure_.add(node_name, recording);
        return structure_.size() - 1;
    }

    void update(std::size_t node, const Enqueue& enqueue) override {
        SharedPtr<const Recording> recording = record(name_of(node), enqueue);
        const Change change(*this);
        structure_[node].recording.swap(recording);
    }

    void connect(std::size_t node, const std::size_t* others, std::size_t count, bool node_is_first) override {
        const Change change(*this);
        for (const bool checks : {true, false}) {
            for (std::size_t index = 0; index < count; ++index) {
                const std::size_t from = node_is_first ? node : others[index];
                const std::size_t to = node_is_first ? others[index] : node;
                if (checks) structure_.check_no_cycle(node_is_first ? "precede" : "succeed", from, to);
                else structure_.connect(from, to);
            }
        }
    }

    void run(const Queue& queue) override {
        check_may_use("Graph::run", stream_of(queue));
        Recorder* const recorder = recorder_of(stream_of(queue));
        if (queue.device() != device_)
            fail("Graph::run: ", structure_.title(), " cannot run on ", queue.device().name(),
                 recorder != nullptr ? ", inside " + recorder->title : "");
        if (recorder == nullptr) return program()->run(queue, name);
        std::unique_lock lock(mutex_);
        const SharedPtr<const Outline> outline = share<Outline>(structure_.outline(turn_));
        lock.unlock();
        if (holds(*outline, recorder->turn)) refuse_in_node("Graph::run", "a graph inside itself is a cycle");
        recorder->nest(outline);
    }

    std::size_t size() override {
        const std::lock_guard lock(mutex_);
        return structure_.size();
    }

    std::string name_of(std::size_t node) override {
        const std::lock_guard lock(mutex_);
        return structure_[node].name;
    }

    std::string title_of(std::size_t node) override { return structure_.title(name_of(node)); }

    std::string dot() override {
        const std::lock_guard lock(mutex_);
        return structure_.dot();
    }

    Device device() override { return device_; }

private:
    // Holds the lock. The outdated program goes after that, since it may own a user's objects.
    struct Change {
        explicit Change(RecordedGraph& graph) : lock(graph.mutex_) { outdated.swap(graph.program_); }

        SharedPtr<Program<Unit>> outdated;
        std::lock_guard<std::mutex> lock;
    };

    // Whether `outline` is of the graph with this turn, or has that graph inside.
    static bool holds(const Outline& outline, const Turn* turn) {
        for (const Outline::Node& node : outline.nodes)
            for (const Step& step : node.recording->steps)
                if (step.graph && holds(*step.graph, turn)) return true;
        return outline.turn.get() == turn;
    }

    SharedPtr<const Recording> record(std::string_view node_name, const Enqueue& enqueue) {
        const auto stream = share<NodeStream<Unit>>(*backend_, structure_.title(node_name));
        stream->turn = turn_.get();
        auto queue = Access::make<Queue>(QueueParts{device_, stream});
        return stream->collect([&] { enqueue.call(enqueue.function, queue); });
    }

    SharedPtr<Program<Unit>> program() {
        const bool traced = has_open_trace.load(std::memory_order_relaxed);
        SharedPtr<Program<Unit>> outdated;
        const std::lock_guard lock(mutex_);
        if (program_ && program_->is_traced() == traced) return program_;
        const bool on_gpu = backend_ != &cpu_backend_;
        outdated = std::exchange(program_, share<Program<Unit>>(structure_.outline(turn_), *backend_, on_gpu, traced));
        return program_;
    }

    Device device_;
    CpuGraphs<Unit> cpu_backend_;
    GraphBackend* backend_;
    SharedPtr<Turn> turn_ = share<Turn>();

    std::mutex mutex_;  // guards the rest, and is never held around a user's code
    Structure<Unit> structure_;
    SharedPtr<Program<Unit>> program_;  // null after a change
};

}  // namespace unit
}  // namespace anylane::detail
