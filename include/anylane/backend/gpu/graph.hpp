// Graphs on a GPU, over any table: a stream captures each node, and a replay launches one native graph of them all.
#pragma once

#include <anylane/backend/gpu/stream.hpp>
#include <anylane/backend/replay.hpp>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

template <class Api>
class GpuCapture final : public Capture {
public:
    explicit GpuCapture(DeviceState& device) : ordinal_(device.ordinal), stream_(device, {}) {
        const typename Api::Current current(ordinal_);
        native = stream_.native;
        Api::begin_capture(native);
    }

    ~GpuCapture() override {
        try {
            const typename Api::Current current(ordinal_);
            Api::end_capture(native);
        } catch (...) {  // NOLINT(bugprone-empty-catch): the capture had failed, and has ended all the same
        }
    }

    void copy(const Transfer& transfer) override { stream_.copy(transfer); }
    void run_on_cpu(const CpuJob& job) override { stream_.run_on_cpu(job); }

    std::vector<Captured> take() override {
        const typename Api::Current current(ordinal_);
        Captured work;
        try {
            work = Api::end_capture(native);
        } catch (...) {
            Api::begin_capture(native);  // or the rest of the node would run, if its function goes on
            throw;
        }
        Api::begin_capture(native);
        return work ? std::vector{work} : std::vector<Captured>{};
    }

private:
    int ordinal_;
    GpuStream<Api> stream_;
};

template <class Api>
class GpuReplay final : public Replay {
public:
    GpuReplay(int ordinal, std::vector<Task> tasks) : ordinal_(ordinal), tasks_(std::move(tasks)) {
        const typename Api::Current current(ordinal_);
        executable_ = Api::instantiate(tasks_);
    }

    ~GpuReplay() override { Api::destroy_graph(executable_); }

    void run(Stream& stream, const SharedPtr<Replay>& /*self*/) override {
        const typename Api::Current current(ordinal_);
        Api::launch_graph(stream.native, executable_);
    }

private:
    int ordinal_;
    std::vector<Task> tasks_;  // the native graph points at their host functions
    void* executable_ = nullptr;
};

template <class Api>
class GpuGraphs final : public GraphBackend {
public:
    explicit GpuGraphs(DeviceState& device) : device_(device) {}

    Owned<Capture> capture() override { return Owned<Capture>(new GpuCapture<Api>(device_)); }

    SharedPtr<Replay> prepare(std::vector<Task> tasks, SharedPtr<Failure>) override {
        const std::lock_guard lock(mutex_);
        return share<GpuReplay<Api>>(device_.ordinal, std::move(tasks));
    }

private:
    DeviceState& device_;
    std::mutex mutex_;  // graphs share captured work, which CUDA lets only one thread read at a time
};

}  // namespace unit
}  // namespace anylane::detail
