// What a node's function enqueued, and the stream that collects it.
#pragma once

#include <anylane/backend/replay.hpp>
#include <anylane/runtime/allocation.hpp>

namespace anylane::detail {

// One of the three kinds of work.
struct Step {
    Captured device;
    SharedPtr<HostWork> host;
    SharedPtr<const Outline> graph;
    Label label;  // with no name unless a trace was open
};

// It never changes once its node has it.
struct Recording {
    std::vector<Step> steps;  // in order
    std::vector<SharedPtr<Allocation>> memory;
};

inline namespace ANYLANE_UNIT {

template <class Unit>
class NodeStream final : public Recorder {
public:
    NodeStream(GraphBackend& backend, std::string node) : capture_(backend.capture()) {
        records = true;
        native = capture_->native;
        title = std::move(node);
    }

    // Calls `enqueue()`. An array may keep the stream beyond that, but nothing more can be enqueued.
    template <class Enqueue>
    SharedPtr<const Recording> collect(const Enqueue& enqueue) {
        struct Scope {
            ~Scope() {
                current_recorder = outer;
                stream.capture_ = {};
                stream.recording_.reset();
            }
            NodeStream& stream;
            Recorder* outer;
        } const scope{*this, std::exchange(current_recorder, this)};
        enqueue();
        label(nullptr);
        if (!refusal.empty()) fail(refusal);
        return recording_;
    }

    void keep(SharedPtr<Allocation> memory) override {
        for (const SharedPtr<Allocation>& kept : recording_->memory)
            if (kept == memory) return;
        recording_->memory.push_back(std::move(memory));
    }

    void nest(SharedPtr<const Outline> outline) override {
        label(nullptr);
        recording_->steps.push_back({nullptr, nullptr, std::move(outline), {}});
    }

    void label(const Label* label) override {
        try {
            for (Captured& work : capture_->take())
                recording_->steps.push_back({std::move(work), nullptr, nullptr, {}});
        } catch (const Error& error) {
            refuse_in_node("a call on the native stream", concat("it cannot be captured (", error.what(), ")").c_str());
        }
        for (; labelled_ < recording_->steps.size(); ++labelled_)
            if (label != nullptr) recording_->steps[labelled_].label = *label;
    }

    void run_on_host(Owned<HostWork> work) override {
        label(nullptr);
        recording_->steps.push_back({nullptr, share(std::move(work)), nullptr, {}});
    }

    void copy(const Transfer& transfer) override { capture_->copy(transfer); }
    void run_on_cpu(const CpuJob& job) override { capture_->run_on_cpu(job); }

    // `Queue` refuses these before they get here. The pool asks, and no work is ever pending.
    void wait() override {}
    bool is_idle() override { return true; }
    EventPointer record(bool) override { return nullptr; }
    void wait_for(const EventPointer&) override {}

private:
    Owned<Capture> capture_;
    SharedPtr<Recording> recording_ = share<Recording>();
    std::size_t labelled_ = 0;
};

}  // namespace unit
}  // namespace anylane::detail
