// The stream of the serial and OpenMP devices.
#pragma once

#include <anylane/backend/cpu/scheduler.hpp>
#include <anylane/backend/cpu/timeline.hpp>
#include <anylane/backend/orphans.hpp>

#include <cstring>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

// A copy as a job, whose items are pages' worth of bytes.
struct CpuCopy {
    static constexpr Index item_bytes = 4096;

    static void run(const void* body, Index begin, Index end, char* /*scratch*/) {
        const auto& transfer = *static_cast<const Transfer*>(body);
        Index left = smaller(end * item_bytes, transfer.rows() * transfer.row_bytes) - begin * item_bytes;
        Index column = begin * item_bytes % transfer.row_bytes;
        for (Index row = begin * item_bytes / transfer.row_bytes; left > 0; ++row, column = 0) {
            const Transfer::Axis offsets = transfer.offsets_of(row);
            const Index bytes = smaller(left, transfer.row_bytes - column);
            std::memcpy(transfer.to + offsets.to_pitch + column, transfer.from + offsets.from_pitch + column,
                        static_cast<std::size_t>(bytes));
            left -= bytes;
        }
    }

    static CpuJob job(const Transfer& transfer) {
        static Pace pace;
        return {{run, &transfer, 0},
                divide_up(transfer.rows() * transfer.row_bytes, item_bytes),
                &pace,
                [](const void* body) -> const void* { return new Transfer(*static_cast<const Transfer*>(body)); },
                [](const void* body) { delete static_cast<const Transfer*>(body); }};
    }
};

// A job that outlives its launch.
struct KeptJob {
    explicit KeptJob(const CpuJob& original) : job(original) { job.run.body = job.clone(job.run.body); }
    KeptJob(const KeptJob&) = delete;
    KeptJob& operator=(const KeptJob&) = delete;
    ~KeptJob() { job.destroy(job.run.body); }

    CpuJob job;
};

class QueuedJob final : public HostWork {
public:
    QueuedJob(const CpuJob& job, int threads) : kept_(job), threads_(threads) {}

    void run() override { run_job(kept_.job, threads_); }
    bool is_ready() override { return true; }

private:
    KeptJob kept_;
    int threads_;
};

class CpuStream final : public Stream {
public:
    [[gnu::cold]] CpuStream(std::string_view device, bool asynchronous, int threads) : device_(device) {
        cpu_threads = threads;
        if (!asynchronous) return;
        worker_ended_ = share<HostEvent>();
        auto* const start = new Start{timeline_, worker_ended_};
        if (const int error = pthread_create(&worker_, nullptr, serve, start)) {
            delete start;
            fail("Queue on ", device, ": its thread cannot start: ", std::strerror(error));
        }
    }

    [[gnu::cold]] ~CpuStream() override {
        if (!worker_ended_) return;
        if (timeline_->close()) {
            pthread_join(worker_, nullptr);
        } else {
            const bool from_worker = worker_ == pthread_self();
            pthread_detach(worker_);
            Orphans::adopt(worker_ended_, from_worker);
        }
    }

    void wait() override { timeline_->wait(device_); }
    bool is_idle() override { return timeline_->is_idle(); }

    EventPointer record(bool timed) override {
        if (!timed && is_idle()) return nullptr;
        const auto event = share<HostEvent>();
        if (!timeline_->defer(make_callback([event] { event->signal(); }), true)) event->signal();
        return event;
    }

    void wait_for(const EventPointer& event) override { run_on_host(Owned<HostWork>(new EventGate(event))); }

    void run_on_host(Owned<HostWork> work) override {
        const auto run = [&] { work->throws_at_wait ? timeline_->error().run(*work) : work->run(); };
        if (worker_ended_ || !timeline_->run_here(run)) timeline_->defer(std::move(work));
    }

    void copy(const Transfer& transfer) override { run_on_cpu(CpuCopy::job(transfer)); }

    void run_on_cpu(const CpuJob& job) override {
        const int threads = cpu_threads > 0 ? cpu_threads : default_threads();
        if (worker_ended_ || !timeline_->run_here([&] { run_job(job, threads); }))
            timeline_->defer(Owned<HostWork>(new QueuedJob(job, threads)));
    }

private:
    // What the worker holds, since it may outlive the stream.
    struct Start {
        SharedPtr<Timeline> timeline;
        SharedPtr<HostSignal> ended;
    };

    [[gnu::cold]] static void* serve(void* erased) {
        const Owned<Start> start(static_cast<Start*>(erased));
        start->timeline->serve();
        start->timeline.reset();
        start->ended->signal();
        return nullptr;
    }

    std::string_view device_;
    SharedPtr<Timeline> timeline_ = share<Timeline>();
    SharedPtr<HostSignal> worker_ended_;  // null with no worker
    pthread_t worker_{};
};

}  // namespace unit
}  // namespace anylane::detail
