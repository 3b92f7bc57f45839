// A graph compiled for running: its nodes and nested graphs, flattened into one list of tasks for its back end.
#pragma once

#include <anylane/runtime/impl/cpu_replay.hpp>
#include <anylane/runtime/impl/cpu_stream.hpp>
#include <anylane/runtime/impl/gpu_release.hpp>
#include <anylane/runtime/impl/graph_nodes.hpp>

namespace anylane::detail {

// The token of the graph whose host function this thread is running.
ANYLANE_SHARED inline constinit thread_local const Allocation* running_graph = nullptr;

inline namespace ANYLANE_UNIT {

// A GPU's native graphs, one for each part of a program, and their last run. They pass from a program to the next.
template <class Unit>
struct NativeGraphs {
    struct Executable {
        explicit Executable(DeviceState& device) : gpu(device) {}
        Executable(const Executable&) = delete;
        Executable& operator=(const Executable&) = delete;
        ~Executable() {
            if (handle != nullptr) release_on_gpu(gpu, &GpuDriver::destroy_graph, handle);
        }

        DeviceState& gpu;
        void* handle = nullptr;
    };

    NativeGraphs() = default;
    NativeGraphs(const NativeGraphs&) = delete;
    NativeGraphs& operator=(const NativeGraphs&) = delete;
    ~NativeGraphs() {
        std::erase_if(executables, [](const SharedPtr<Executable>& executable) { return !executable; });
        if (!executables.empty()) keep_for_last_run(std::move(executables));
    }

    template <class Kept>
    void keep_for_last_run(Kept kept) const noexcept try {
        if (const auto& [stream, end] = last_run; stream && !stream->is_lost && !stream->has_finished(end))
            stream->run_on_host(make_callback([held = std::move(kept)] {}), true);
    } catch (...) {  // NOLINT(bugprone-empty-catch): the device has failed or shut down, and runs nothing more
    }

    // `other` must have no executables.
    void move_to(NativeGraphs& other) {
        other.executables.swap(executables);
        other.last_run = last_run;
    }

    std::vector<SharedPtr<Executable>> executables;  // null where the next program has taken one
    StreamPoint last_run;                            // all earlier runs come before it
};

template <class Unit>
class Program {
public:
    // With `traced`, each task is a part of its own, so that it can be timed. It takes those `spare` graphs that the
    // driver can update in place.
    Program(const SharedPtr<const GraphSnapshot>& snapshot, DeviceState& device, bool traced, NativeGraphs<Unit>& spare)
        : graph(snapshot), is_traced(traced), device_(device) {
        add_graph(*graph, none);
        std::vector<int> places(tasks_.size(), none);
        for (const std::vector<std::size_t>& stage : stages()) {
            bool checks_for_failure = !parts_.empty();
            if (!traced) add_part(select(stage, places), {}, checks_for_failure, spare);
            for (const std::size_t index : stage)
                if (const Task& task = tasks_[index]; traced && (task.device || task.host))
                    add_part({{task.device, task.host, {}}}, labels_[index], std::exchange(checks_for_failure, false),
                             spare);
        }
        tasks_ = {};
        labels_ = {};
        for (std::size_t part = 0; part < smaller(native.executables.size(), spare.executables.size()); ++part)
            if (native.executables[part] == spare.executables[part]) spare.executables[part].reset();
        native.last_run = spare.last_run;
    }

    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;

    // A GPU's last run may still need the host functions.
    ~Program() {
        if (gpu_run_) native.keep_for_last_run(std::move(parts_));
    }

    // Inside a call with the graph's uses.
    void run(const SharedPtr<Stream>& stream) {
        if (device_.driver != nullptr) return run_on_gpu(stream);
        const int threads = team_size(*stream);
        for (const SharedPtr<Part>& part : parts_) {
            const Span span = begin(*stream, *part);
            const auto replay = [part, graph = graph, threads] { part->replay->run(threads); };
            stream->run_on_host(make_callback(replay, HostWork::Kind::kernel), true);
        }
    }

    const SharedPtr<const GraphSnapshot> graph;
    const bool is_traced;
    NativeGraphs<Unit> native;

private:
    static constexpr int none = -1;

    // The state of the current run on a GPU, shared by its host functions.
    struct GpuRun {
        Stream* stream = nullptr;
        WorkNumber number = 0;
        Index thread = 0;
        FloatMode float_mode{};
        Published<bool> has_failed;
    };

    // A node's host function, which names the node in its errors.
    class NodeCall final : public HostWork {
    public:
        NodeCall(const SharedPtr<HostWork>& work, std::string title, const Allocation* token)
            : work_(work), title_(std::move(title)), token_(token) {
            may_throw = work->may_throw;
        }

        void run() override {
            if (!gpu_run) return call();
            if (may_be_skipped && (follows_fault || gpu_run->has_failed.load())) return;
            const auto own = [this] { call(); };
            Callback<decltype(own)> work(own);
            work.kind = may_be_skipped ? Kind::kernel : Kind::library;
            work.thread = gpu_run->thread;
            work.float_mode = gpu_run->float_mode;
            if (!run_queued(*gpu_run->stream, gpu_run->number, work)) gpu_run->has_failed.store(true);
        }

        bool is_ready() override { return true; }

        SharedPtr<GpuRun> gpu_run;
        bool may_be_skipped = true;  // false only for one that cannot throw

    private:
        void call() {
            struct Scope {
                ~Scope() {
                    running_graph = outer;
                    process().host_functions_ended.add(1);
                }
                const Allocation* outer;
            } const scope{std::exchange(running_graph, token_)};
            process().host_functions_begun.add(1);
            try {
                work_->run();
            } catch (const Error& error) {
                constexpr std::size_t prefix = std::string_view("anylane: ").size();
                fail(std::string_view(error.what()).substr(prefix), " (in ", title_, ")");
            }
        }

        SharedPtr<HostWork> work_;
        std::string title_;
        const Allocation* token_;
    };

    struct Part {
        Label label;
        bool checks_for_failure = false;  // wait for the earlier parts, and stop if one has thrown
        Owned<CpuReplay<Unit>> replay;
        void* executable = nullptr;  // owned by `native`
        std::vector<Task> tasks;     // the native graph points at their host functions
    };

    // `add_graph` and `add_node` take the index of the preceding task, and return that of their last task.
    int add_graph(const GraphSnapshot& inner, int before) {
        std::vector<int> ends(inner.nodes.size(), none);
        std::vector<char> is_followed(inner.nodes.size());
        for (const std::size_t index : inner.order) {
            const GraphNode& node = inner.nodes[index];
            std::vector<int> after;
            for (const List<std::size_t>* edges : {&node.after, &node.inferred}) {
                for (const std::size_t earlier : *edges) {
                    after.push_back(ends[earlier]);
                    is_followed[earlier] = 1;
                }
            }
            if (after.empty()) after.push_back(before);
            ends[index] = add_node(inner, node, join(after));
        }
        std::vector<int> last;
        for (const std::size_t index : inner.order)
            if (is_followed[index] == 0) last.push_back(ends[index]);
        return last.empty() ? before : join(last);
    }

    int add_node(const GraphSnapshot& inner, const GraphNode& node, int last) {
        for (const NodeStep& step : node.recording->steps) {
            if (step.graph) {
                last = add_graph(*step.graph, last);
                continue;
            }
            Task task{step.device, nullptr, {}};
            Label label;
            if (step.host || is_traced) {
                label = step.label;
                label.detail = concat("node \"", node.name, "\" of ", inner.title);
                if (step.host || label.name.empty()) label.name = node.name;
            }
            if (step.host) {
                label.activity = Activity::host;
                task.host = share<NodeCall>(step.host, label.detail, graph->token.get());
            }
            if (last != none) task.after.push_back(last);
            last = add(std::move(task), std::move(label));
        }
        return last;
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
        tasks_.push_back(std::move(task));
        labels_.push_back(std::move(label));
        last_join_.push_back(0);
        return static_cast<int>(tasks_.size()) - 1;
    }

    // Work that is submitted to a GPU cannot be cancelled. So device work that follows a host function which may throw
    // goes into a later stage, which is launched only after the earlier stages have succeeded. Any other host function
    // may have device work after it in its own stage, and so must run even if an unrelated one has thrown.
    std::vector<std::vector<std::size_t>> stages() {
        std::vector<std::vector<std::size_t>> all;
        std::vector<std::size_t> stage(tasks_.size());
        std::vector<std::size_t> next_stage(tasks_.size());  // the earliest stage for dependent device work
        for (std::size_t index = 0; index < tasks_.size(); ++index) {
            const Task& task = tasks_[index];
            for (const int after : task.after) {
                const auto earlier = static_cast<std::size_t>(after);
                stage[index] = larger(stage[index], task.device ? next_stage[earlier] : stage[earlier]);
                next_stage[index] = larger(next_stage[index], next_stage[earlier]);
            }
            if (device_.driver != nullptr && task.host) {
                if (task.host->may_throw) next_stage[index] = stage[index] + 1;
                if (!gpu_run_) gpu_run_ = share<GpuRun>();
                auto& call = static_cast<NodeCall&>(*task.host);
                call.may_be_skipped = next_stage[index] > stage[index];
                call.gpu_run = gpu_run_;
            }
            if (stage[index] == all.size()) all.emplace_back();
            all[stage[index]].push_back(index);
        }
        return all;
    }

    // A stage's tasks, with the edges among them. `places` is all `none`, before and after.
    std::vector<Task> select(const std::vector<std::size_t>& stage, std::vector<int>& places) const {
        std::vector<Task> selected;
        for (const std::size_t index : stage) {
            places[index] = static_cast<int>(selected.size());
            selected.push_back({tasks_[index].device, tasks_[index].host, {}});
            for (const int earlier : tasks_[index].after)
                if (const int place = places[static_cast<std::size_t>(earlier)]; place != none)
                    selected.back().after.push_back(place);
        }
        for (const std::size_t index : stage) places[index] = none;
        return selected;
    }

    void add_part(std::vector<Task> tasks, const Label& label, bool checks_for_failure,
                  const NativeGraphs<Unit>& spare) {
        Part& part = *parts_.emplace_back(share<Part>());
        part.label = label;
        part.checks_for_failure = checks_for_failure;
        if (device_.driver == nullptr) {
            part.replay = Owned<CpuReplay<Unit>>(new CpuReplay<Unit>(std::move(tasks)));
            return;
        }
        const CurrentDevice current(device_);
        part.tasks = std::move(tasks);
        const std::size_t index = native.executables.size();
        auto& executable = native.executables.emplace_back();
        if (index < spare.executables.size() &&
            device_.driver->update_graph(spare.executables[index]->handle, part.tasks)) {
            executable = spare.executables[index];
        } else {
            executable = share<typename NativeGraphs<Unit>::Executable>(device_);
            executable->handle = device_.driver->instantiate(part.tasks);
        }
        part.executable = executable->handle;
    }

    Span begin(Stream& stream, const Part& part) const {
        const Label& label = part.label;
        return is_traced ? open_span(&stream, label.activity, label.name, label.detail, label.bytes) : Span{};
    }

    void run_on_gpu(const SharedPtr<Stream>& stream) {
        if (gpu_run_) {
            const auto open = [run = gpu_run_, own = stream.get(), thread = thread_id(), mode = float_mode()] {
                *run = {own, own->finished.load() + 1, thread, mode, {}};
            };
            stream->run_on_host(make_callback(open), true);
        }
        native.last_run = {stream, no_end};
        for (const SharedPtr<Part>& part : parts_) {
            if (part->checks_for_failure) {
                if (const EventPointer end = stream->event_for(stream->seal())) end->wait();
                if (gpu_run_->has_failed.load()) break;
            }
            const Span span = begin(*stream, *part);
            const CurrentDevice current(device_);
            device_.driver->launch_graph(stream->native, part->executable);
        }
        native.last_run.number = stream->seal();
    }

    DeviceState& device_;
    std::vector<SharedPtr<Part>> parts_;
    SharedPtr<GpuRun> gpu_run_;  // null with no host function

    // Used only during construction.
    std::vector<Task> tasks_;
    std::vector<Label> labels_;
    std::vector<Index> last_join_;  // per task, the last join that included it
    Index joins_ = 0;
};

}  // namespace unit
}  // namespace anylane::detail
