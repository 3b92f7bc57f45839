// The simulator's native graphs. Independent tasks run on streams of their own, so that ThreadSanitizer sees them as
// concurrent, and by default the last added runs first, so that a missing edge gives a wrong result in every run.
#pragma once

#include <anylane/sim/streams.hpp>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {
namespace sim {

// All members but the destructor need the engine's lock.
class Executable {
public:
    Executable(const std::vector<Task>& tasks, const Options& options, Streams& streams, int device) : device_(device) {
        for (const Task& task : tasks) nodes_.push_back({borrow(task), nullptr});
        put_in_order(options);
        choose_branches(streams, device);
    }

    int device() const { return device_; }

    // As CUDA, this refuses other edges, and other kinds of work.
    bool update(const std::vector<Task>& tasks) {
        if (tasks.size() != nodes_.size()) return false;
        for (std::size_t index = 0; index < tasks.size(); ++index)
            if (!are_alike(nodes_[index].task, borrow(tasks[index]))) return false;
        for (std::size_t index = 0; index < tasks.size(); ++index) nodes_[index].task = borrow(tasks[index]);
        return true;
    }

    bool has_host_work() const {
        bool any = false;
        for (const Node& node : nodes_) any = any || node.task.host != nullptr;
        return any;
    }

    void launch(Streams& streams, LazyStream& stream) const {
        check_arrays(stream.device);
        const SharedPtr<Marker> start = record(streams, stream);
        for (LazyStream* branch : branches_) wait(streams, *branch, start);
        std::vector<SharedPtr<Marker>> ends(nodes_.size());
        for (const std::size_t index : order_) {
            const auto& [task, branch] = nodes_[index];
            for (const int earlier : task.after) wait(streams, *branch, ends[static_cast<std::size_t>(earlier)]);
            if (task.host != nullptr) {
                auto work = std::make_unique<Work>(Work::Kind::host);
                work->host = {task.host, task.host_count};
                work->reports_to = &stream;
                streams.enqueue(*branch, std::move(work));
            }
            for (const Work* captured : works_of(task))
                streams.enqueue(*branch, repeat(*captured, task.device, stream));
            ends[index] = record(streams, *branch);
            wait(streams, stream, ends[index]);
        }
    }

    void destroy_branches() const {
        for (LazyStream* branch : branches_) branch->is_destroyed = true;
    }

private:
    // Like a vendor's graph, this one does not own its host functions.
    struct BorrowedTask {
        Captured device;
        HostWork* host;
        ShareCount* host_count;
        std::vector<int> after;
    };

    struct Node {
        BorrowedTask task;
        LazyStream* branch;
    };

    static BorrowedTask borrow(const Task& task) {
        return {task.device, task.host.get(), task.host.count(), task.after};
    }

    static bool are_alike(const BorrowedTask& a, const BorrowedTask& b) {
        const auto kinds = [](const BorrowedTask& task) {
            std::vector<Work::Kind> all(task.host != nullptr ? 1 : 0, Work::Kind::host);
            for (const Work* work : works_of(task)) all.push_back(work->kind);
            return all;
        };
        return a.after == b.after && kinds(a) == kinds(b);
    }

    static std::vector<const Work*> works_of(const BorrowedTask& task) {
        std::vector<const Work*> works;
        if (task.device)
            for (const std::unique_ptr<Work>& work : *static_cast<const CapturedWork*>(task.device.get()))
                works.push_back(work.get());
        return works;
    }

    // Depth first: each task runs as early as it can, right after all that it needs.
    void put_in_order(const Options& options) {
        const RunOrder opposite = options.run_order == RunOrder::forward ? RunOrder::reverse : RunOrder::forward;
        std::vector<int> wanted(nodes_.size());
        Permuter(options.run_order == RunOrder::shuffle ? RunOrder::shuffle : opposite, options.seed, 1)
            .permute(wanted.data(), 0, static_cast<int>(wanted.size()));
        std::vector<std::size_t> position(nodes_.size());
        for (std::size_t i = 0; i < wanted.size(); ++i) position[static_cast<std::size_t>(wanted[i])] = i;

        const std::size_t done = nodes_.size();
        std::vector<int> path(wanted.rbegin(), wanted.rend());
        while (!path.empty()) {
            const auto last = static_cast<std::size_t>(path.back());
            std::size_t next = done;
            for (const int earlier : nodes_[last].task.after)
                next = smaller(next, position[static_cast<std::size_t>(earlier)]);
            if (next != done) {
                path.push_back(wanted[next]);
                continue;
            }
            path.pop_back();
            if (std::exchange(position[last], done) != done) order_.push_back(last);
        }
    }

    // A branch is a stream that runs a chain of tasks. A task continues the branch of a predecessor if it can. Beyond
    // `max_branches`, independent chains share branches.
    void choose_branches(Streams& streams, int device) {
        constexpr std::size_t max_branches = 31;
        std::vector<bool> is_continued(nodes_.size());
        std::size_t chains = 0;
        for (const std::size_t index : order_) {
            Node& node = nodes_[index];
            for (const int after : node.task.after) {
                const auto earlier = static_cast<std::size_t>(after);
                if (node.branch != nullptr || is_continued[earlier]) continue;
                is_continued[earlier] = true;
                node.branch = nodes_[earlier].branch;
            }
            if (node.branch != nullptr) continue;
            if (chains < max_branches) branches_.push_back(&streams.all().emplace_back(device));
            node.branch = branches_[chains++ % max_branches];
        }
    }

    void check_arrays(int device) const {
        for (const Node& node : nodes_)
            for (const Work* work : works_of(node.task))
                for (const RegionUse& use : work->uses)
                    if (!use.region->is_live || use.region->generation.number != use.generation.number)
                        fail("use after free: a graph has a view of a dropped array; a View keeps nothing alive, so "
                             "pass the Array itself to the node (",
                             name_of(*work, device), ")");
    }

    static std::unique_ptr<Work> repeat(const Work& captured, const Captured& owner, LazyStream& stream) {
        auto work = std::make_unique<Work>(captured.kind);
        work->original = owner;
        work->reports_to = &stream;
        work->origin = captured.origin;
        work->uses = captured.uses;
        work->launch = captured.launch;
        work->copy = captured.copy;
        return work;
    }

    static SharedPtr<Marker> record(Streams& streams, LazyStream& stream) {
        const auto marker = share<Marker>();
        streams.enqueue(stream, Work::Kind::record, marker);
        return marker;
    }

    static void wait(Streams& streams, LazyStream& stream, const SharedPtr<Marker>& marker) {
        streams.enqueue(stream, Work::Kind::wait, marker);
    }

    int device_;
    std::vector<Node> nodes_;
    std::vector<std::size_t> order_;
    std::vector<LazyStream*> branches_;
};

}  // namespace sim
}  // namespace unit
}  // namespace anylane::detail
