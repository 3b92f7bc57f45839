// The stream of the serial and OpenMP devices. Callers run its work inline, or a worker thread does if it is async.
//
// `Stream::run_state` is one of:
//   - idle: no work is running or queued.
//   - running_inline: a caller is running work that has no sequence number yet.
//   - tracked: all unfinished work is counted in `submitted`. An async stream is always in this state.
//
// The transitions, of which an uncontended launch makes only the first two:
//   1. idle -> running_inline: a caller claims the stream, by compare-and-swap.
//   2. running_inline -> idle: it has finished, and releases the stream by compare-and-swap.
//   3. running_inline -> tracked: a thread needs a sequence number, to wait, record or queue work. Under the lock, it
//      counts the running work in `submitted`. If it finds the stream idle instead, it restores that state.
//   4. tracked -> idle: the running caller's step 2 fails. Under the lock, it counts its work in `finished`, runs
//      whatever was queued meanwhile, and wakes the waiters.
#pragma once

#include <anylane/runtime/impl/failures.hpp>
#include <anylane/runtime/impl/host_event.hpp>
#include <anylane/runtime/impl/scheduler.hpp>

#include <cstring>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

// A copy as a job. Each item is 4 KiB of it.
struct CpuCopy {
    static constexpr Index item_bytes = 4096;

    static void run(const void* body, Index begin, Index end, char* /*scratch*/) {
        const auto& transfer = *static_cast<const Transfer*>(body);
        Index left = smaller(end * item_bytes, transfer.bytes()) - begin * item_bytes;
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
        const Index bytes = transfer.bytes();
        return {divide_up(bytes, item_bytes), 0, 0, 2 * bytes, run, &transfer, &cpu_kernel<Transfer>()};
    }
};

inline int team_size(const Stream& stream) { return stream.cpu_threads > 0 ? stream.cpu_threads : default_threads(); }

ANYLANE_BEGIN_LEAN
class CpuStream final : public Stream {
public:
    [[gnu::cold]] static SharedPtr<Stream> make(DeviceState& device, bool asynchronous, int threads) {
        const auto stream = share<CpuStream>();
        stream->device = &device;
        stream->cpu_threads = threads;
        stream->runs_on_caller = !asynchronous;
        register_stream(stream);
        if (!asynchronous) return stream;
        stream->run_state.store(RunState::tracked);
        stream->worker_reference_ = stream;
        if (const int error = stream->worker_.start(worker_main, stream.get())) {
            stream->worker_reference_.reset();
            unregister_stream(*stream);
            fail("Queue on ", device.info.name, ": its thread cannot start: ", std::strerror(error));
        }
        return stream;
    }

    void finish() override {
        if (!is_inline_idle()) await(seal());
    }

    bool is_idle() override { return is_inline_idle() || has_finished(seal()); }

    WorkNumber seal() override {
        if (is_inline_idle() || is_lost) return submitted.load();
        const Lock lock(monitor_);
        start_tracking();
        return submitted.load();
    }

    bool has_finished(WorkNumber number) override { return finished.load() >= number; }

    EventPointer event_for(WorkNumber number) override {
        return has_finished(number) ? nullptr : EventPointer(share<WorkEnd>(self(), number));
    }

    [[gnu::cold]] RecordedEvent record() override {
        const auto event = share<HostEvent>();
        const Lock lock(monitor_);
        start_tracking();
        if (finished.load() == submitted.load()) event->signal();
        else append(make_callback([event] { event->signal(); }));
        return {event, {self(), submitted.load()}};
    }

    void wait_for(const EventPointer& event) override { run_on_host(Owned<HostWork>(new EventWaitWork(event)), true); }

    void run_on_host(Owned<HostWork> work, bool throws_at_wait) override {
        set_enqueuer(*work);
        if (!begin_inline_run()) return defer(static_cast<Owned<HostWork>&&>(work));
        const InlineRunScope inline_run{*this};
        if (throws_at_wait) {
            run_queued(*this, number_inline_run(), *work);
        } else if (!skips_inline_run()) {
            const RunningScope running(*this);
            work->run();
        }
    }

    void copy(const Transfer& transfer) override { run_on_cpu(CpuCopy::job(transfer)); }

    void run_on_cpu(const CpuJob& job) override {
        const int threads = job.items == 1 ? 1 : team_size(*this);
        if (!begin_inline_run()) return defer(job, threads);
        const InlineRunScope inline_run{*this};
        if (skips_inline_run()) return;
        const RunningScope running(*this);
        run_job(job, threads);
    }

    [[gnu::cold]] void close() noexcept override {
        is_closed.store(true);
        if (is_lost) return;
        if (runs_on_caller) return unregister_stream(*this);
        const bool is_exiting = begin_closing();
        const bool was_idle = is_idle();
        {
            const Lock lock(monitor_);
            is_ending_ = true;
            monitor_.notify_all();
        }
        if ((was_idle || is_exiting) && !worker_.is_current()) worker_.join();
        else worker_.detach();
    }

private:
    class WorkEnd final : public EventState {
    public:
        WorkEnd(const SharedPtr<Stream>& stream, WorkNumber number) : end_{stream, number} {}

        bool finish(GpuDriver::Effort effort) override {
            if (effort == GpuDriver::Effort::wait) static_cast<CpuStream&>(*end_.stream).await(end_.number);
            return end_.stream->finished.load() >= end_.number;
        }

    private:
        StreamPoint end_;
    };

    class QueuedJob final : public HostWork {
    public:
        QueuedJob(const CpuJob& job, int threads) : kept_(job), threads_(threads) { kind = Kind::kernel; }
        void run() override { run_job(kept_.job, threads_); }
        bool is_ready() override { return true; }

    private:
        KeptJob kept_;
        int threads_;
    };

    struct InlineRunScope {
        ~InlineRunScope() {
            if (!stream.run_state.replace(RunState::running_inline, RunState::idle)) stream.end_inline_run_slow();
        }
        CpuStream& stream;
    };

    // Claims the stream, after waiting for any other thread that has it. Returns false if the work must be queued
    // instead: the stream is async, or this thread is already inside its work.
    bool begin_inline_run() {
        return run_state.replace(RunState::idle, RunState::running_inline) ||
               (runs_on_caller && begin_inline_run_slow());
    }

    // Transition 3. Call it under the lock, before `submitted` is used.
    [[gnu::noinline]] void start_tracking() {
        if (run_state.exchange(RunState::tracked) == RunState::running_inline) submitted.add(1);
        else if (runs_on_caller && finished.load() == submitted.load()) run_state.store(RunState::idle);
    }

    [[gnu::cold]] bool begin_inline_run_slow() {
        if (is_running(*this)) return false;
        const Lock lock(monitor_);
        while (!run_state.replace(RunState::idle, RunState::running_inline)) {
            start_tracking();
            if (finished.load() != submitted.load()) monitor_.wait();
        }
        return true;
    }

    [[gnu::cold]] WorkNumber number_inline_run() {
        seal();
        return finished.load() + 1;
    }

    bool skips_inline_run() { return failures.load() > 0 && is_skipped(*this, number_inline_run(), thread_id()); }

    [[gnu::noinline]] void end_inline_run_slow() noexcept {
        const Lock lock(monitor_);
        finished.add(1);
        drain();
        run_state.store(RunState::idle);
        monitor_.notify_all();
    }

    [[gnu::noinline]] void await(WorkNumber number) {
        const Lock lock(monitor_);
        while (finished.load() < number) monitor_.wait();
    }

    // Queues work for the thread that is running inline, or for the worker.
    [[gnu::noinline]] void defer(Owned<HostWork> work) {
        const Lock lock(monitor_);
        start_tracking();
        append(static_cast<Owned<HostWork>&&>(work));
    }

    [[gnu::noinline]] void defer(const CpuJob& job, int threads) {
        Owned<HostWork> work(new QueuedJob(job, threads));
        set_enqueuer(*work);
        defer(static_cast<Owned<HostWork>&&>(work));
    }

    void append(Owned<HostWork> work) {
        queued_.push_back(&*work);
        work.release();
        submitted.add(1);
        monitor_.notify_all();
    }

    [[gnu::noinline]] void drain() {
        while (!queued_.empty()) {
            HostWork* const work = queued_[0];
            queued_.erase(queued_[0]);
            {
                const Unlock unlock(monitor_);
                run_queued(*this, finished.load() + 1, *work);
                const RunningScope running(*this);
                delete work;  // it may own arrays, whose release uses this stream
            }
            finished.add(1);
            monitor_.notify_all();
        }
    }

    [[gnu::cold]] static void* worker_main(void* erased) {
        auto& stream = *static_cast<CpuStream*>(erased);
        {
            const Lock lock(stream.monitor_);
            for (stream.drain(); !stream.is_ending_; stream.drain()) stream.monitor_.wait();
        }
        unregister_stream(stream);
        stream.worker_reference_.reset();
        end_closing();
        return nullptr;
    }

    Monitor monitor_;
    List<HostWork*> queued_;  // owned; the thread that runs work drains it before it stops
    bool is_ending_ = false;
    SharedPtr<Stream> worker_reference_;
    SystemThread worker_;
};

}  // namespace unit
}  // namespace anylane::detail
ANYLANE_END_LEAN
