// Turns a graph, with the graphs inside it, into one list of tasks.
#pragma once

#include <anylane/runtime/graph/structure.hpp>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

// A node's host function in a run.
template <class Unit>
class NodeCall final : public HostWork {
public:
    NodeCall(SharedPtr<HostWork> work, SharedPtr<Failure> failure, std::string title)
        : work_(std::move(work)), failure_(std::move(failure)), title_(std::move(title)) {
        may_throw = work_->may_throw;
    }

    void run() override {
        if (!may_be_skipped) return work_->run();
        failure_->attempt([&] {
            try {
                work_->run();
            } catch (const Error& error) {
                constexpr std::size_t prefix = std::string_view("anylane: ").size();
                fail(std::string_view(error.what()).substr(prefix), " (in ", title_, ")");
            }
        });
    }

    bool is_ready() override { return true; }

    bool may_be_skipped = true;  // false only for one that cannot throw

private:
    SharedPtr<HostWork> work_;
    SharedPtr<Failure> failure_;
    std::string title_;
};

template <class Unit>
class Flattened {
public:
    Flattened(const Outline& outline, SharedPtr<Failure> failure) : failure_(std::move(failure)) {
        add_graph(outline, none);
    }

    std::vector<Task> tasks;
    std::vector<Label> labels;           // of each task
    std::vector<SharedPtr<Turn>> turns;  // by address, the one order that they are locked in
    std::vector<SharedPtr<Allocation>> memory;

private:
    static constexpr int none = -1;

    // Each of these takes the task that comes before, and returns the one that comes last.
    int add_graph(const Outline& outline, int before) {
        // The uses of one graph inside another share its memory, so each follows the one before.
        before = join({before, latest_use(outline.turn)});
        std::vector<int> ends(outline.nodes.size(), none);
        std::vector<char> is_followed(outline.nodes.size());
        for (const std::size_t index : outline.order) {
            const Outline::Node& node = outline.nodes[index];
            std::vector<int> after;
            for (const std::size_t earlier : node.after) {
                after.push_back(ends[earlier]);
                is_followed[earlier] = 1;
            }
            if (after.empty()) after.push_back(before);
            ends[index] = add_node(node, join(after));
        }
        std::vector<int> last;
        for (const std::size_t index : outline.order)
            if (is_followed[index] == 0) last.push_back(ends[index]);
        const int end = last.empty() ? before : join(last);
        return latest_use(outline.turn) = end;
    }

    int add_node(const Outline::Node& node, int last) {
        for (const SharedPtr<Allocation>& kept : node.recording->memory) memory.push_back(kept);
        for (const Step& step : node.recording->steps) {
            if (step.graph) {
                last = add_graph(*step.graph, last);
                continue;
            }
            Task task{step.device, nullptr, {}};
            if (step.host) task.host = share<NodeCall<Unit>>(step.host, failure_, node.title);
            if (last != none) task.after.push_back(last);
            Label label = step.label;
            if (step.host) label.activity = Activity::host;
            if (step.host || label.name.empty()) label.name = node.name;
            label.detail = node.title;
            last = add(std::move(task), std::move(label));
        }
        return last;
    }

    // The last task of a graph so far. Not in a std::map, on whose destructor hipcc 5.2 crashes.
    int& latest_use(const SharedPtr<Turn>& turn) {
        std::ptrdiff_t place = 0;
        while (place < std::ssize(turns) && turns.begin()[place].get() < turn.get()) ++place;
        if (place == std::ssize(turns) || turns.begin()[place] != turn) {
            turns.insert(turns.begin() + place, turn);
            latest_uses_.insert(latest_uses_.begin() + place, +none);
        }
        return latest_uses_.begin()[place];
    }

    int join(const std::vector<int>& after) {
        ++joins_;
        Task task;
        for (const int earlier : after)
            if (earlier != none && std::exchange(last_join_[static_cast<std::size_t>(earlier)], joins_) != joins_)
                task.after.push_back(earlier);
        if (task.after.size() > 1) return add(std::move(task), {});
        return task.after.empty() ? none : task.after[0];
    }

    int add(Task task, Label label) {
        tasks.push_back(std::move(task));
        labels.push_back(std::move(label));
        last_join_.push_back(0);
        return static_cast<int>(tasks.size()) - 1;
    }

    SharedPtr<Failure> failure_;
    std::vector<int> latest_uses_;  // for each of `turns`
    std::vector<Index> last_join_;  // that took each task
    Index joins_ = 0;
};

}  // namespace unit
}  // namespace anylane::detail
