// A graph made ready to run: its back end's replays, and what has to happen around them.
#pragma once

#include <anylane/runtime/graph/flatten.hpp>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

template <class Unit>
class Program {
public:
    // With `traced`, each task is a replay of its own, so that it can be timed.
    Program(const Outline& outline, GraphBackend& backend, bool on_gpu, bool traced)
        : on_gpu_(on_gpu), traced_(traced) {
        const Flattened<Unit> flat(outline, failure_);
        turns_ = flat.turns;
        memory_ = flat.memory;
        std::vector<int> places(flat.tasks.size(), -1);
        for (const std::vector<std::size_t>& stage : stages_of(flat.tasks)) {
            bool needs_verdict = !parts_.empty();
            if (!traced)
                parts_.push_back({backend.prepare(select(flat.tasks, stage, places), failure_), {}, needs_verdict});
            for (const std::size_t index : stage) {
                const Task& task = flat.tasks[index];
                if (traced && (task.device || task.host))
                    parts_.push_back({backend.prepare({{task.device, task.host, {}}}, failure_), flat.labels[index],
                                      std::exchange(needs_verdict, false)});
                may_fail_ = may_fail_ || !on_gpu || (task.host && task.host->may_throw);
            }
        }
    }

    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;

    // A GPU's last run may still need the native graph and its host functions.
    ~Program() {
        try {
            if (on_gpu_ && last_end_ && !last_end_->is_known_done())
                last_stream_->run_on_host(make_callback([parts = std::move(parts_)] {}));
        } catch (...) {  // NOLINT(bugprone-empty-catch): the device has failed or shut down, and runs nothing more
        }
    }

    bool is_traced() const { return traced_; }

    void run(const Queue& queue, const std::string& name) {
        const SharedPtr<Stream>& stream = Access::state(queue);
        const Turns turns(turns_, name);
        if (stream != last_stream_)
            for (const SharedPtr<Allocation>& kept : memory_) kept->use_on(queue);
        last_stream_ = stream;
        for (const SharedPtr<Turn>& turn : turns_)
            if (turn->last_end && turn->last_stream != stream->number) stream->wait_for(turn->last_end);
        {
            const Span span = begin_span(timebase_of(queue), [&] { return Label{Activity::graph, name, ""}; });
            run_parts(queue);
        }
        if (may_fail_) {
            Owned<HostWork> report = make_callback([failure = failure_] { failure->rethrow(); });
            report->throws_at_wait = true;
            stream->run_on_host(std::move(report));
        }
        last_end_ = stream->record(false);
        for (const SharedPtr<Turn>& turn : turns_) {
            turn->last_end = last_end_;
            turn->last_stream = stream->number;
        }
    }

private:
    struct Part {
        SharedPtr<Replay> replay;
        Label label;
        bool needs_verdict;  // on whether an earlier part has thrown
    };

    // Holds them all.
    class Turns {
    public:
        Turns(const std::vector<SharedPtr<Turn>>& turns, const std::string& name) : turns_(turns) {
            for (const SharedPtr<Turn>& turn : turns)
                if (turn->holder == pthread_self())
                    fail("Graph::run: graph \"", name, "\" is running, and cannot be run from within");
            for (const SharedPtr<Turn>& turn : turns) {
                turn->mutex.lock();
                turn->holder.store(pthread_self(), std::memory_order_relaxed);
            }
        }

        Turns(const Turns&) = delete;
        Turns& operator=(const Turns&) = delete;

        ~Turns() {
            for (const SharedPtr<Turn>& turn : turns_) {
                turn->holder.store({}, std::memory_order_relaxed);
                turn->mutex.unlock();
            }
        }

    private:
        const std::vector<SharedPtr<Turn>>& turns_;
    };

    // A GPU cannot take back what it was given. So device work that follows a host function which may throw goes into
    // a later stage, which is launched only once the earlier ones have ended well. Any other host function may have
    // device work after it in its own stage, and so must run even if an unrelated one has thrown.
    std::vector<std::vector<std::size_t>> stages_of(const std::vector<Task>& tasks) const {
        std::vector<std::vector<std::size_t>> stages;
        std::vector<std::size_t> stage(tasks.size());
        std::vector<std::size_t> next_stage(tasks.size());  // the first for device work that follows
        for (std::size_t index = 0; index < tasks.size(); ++index) {
            const Task& task = tasks[index];
            for (const int after : task.after) {
                const auto earlier = static_cast<std::size_t>(after);
                stage[index] = larger(stage[index], task.device ? next_stage[earlier] : stage[earlier]);
                next_stage[index] = larger(next_stage[index], next_stage[earlier]);
            }
            if (on_gpu_ && task.host) {
                if (task.host->may_throw) next_stage[index] = stage[index] + 1;
                static_cast<NodeCall<Unit>&>(*task.host).may_be_skipped = next_stage[index] > stage[index];
            }
            if (stage[index] == stages.size()) stages.emplace_back();
            stages[stage[index]].push_back(index);
        }
        return stages;
    }

    // A stage's tasks, with the edges among them. `places` is all -1, before and after.
    static std::vector<Task> select(const std::vector<Task>& tasks, const std::vector<std::size_t>& stage,
                                    std::vector<int>& places) {
        std::vector<Task> selected;
        for (const std::size_t index : stage) {
            places[index] = static_cast<int>(selected.size());
            selected.push_back({tasks[index].device, tasks[index].host, {}});
            for (const int earlier : tasks[index].after)
                if (const int place = places[static_cast<std::size_t>(earlier)]; place >= 0)
                    selected.back().after.push_back(place);
        }
        for (const std::size_t index : stage) places[index] = -1;
        return selected;
    }

    void run_parts(const Queue& queue) const {
        Stream& stream = stream_of(queue);
        for (const Part& part : parts_) {
            if (part.needs_verdict) {
                stream.record(false)->wait();
                if (failure_->has_happened()) return;
            }
            const Span span = traced_ ? begin_span(timebase_of(queue), [&] { return part.label; }) : Span{};
            part.replay->run(stream, part.replay);
        }
    }

    bool on_gpu_;
    bool traced_;
    bool may_fail_ = false;
    SharedPtr<Failure> failure_ = share<Failure>();
    std::vector<SharedPtr<Turn>> turns_;
    std::vector<SharedPtr<Allocation>> memory_;
    std::vector<Part> parts_;
    SharedPtr<Stream> last_stream_;
    EventPointer last_end_;
};

}  // namespace unit
}  // namespace anylane::detail
