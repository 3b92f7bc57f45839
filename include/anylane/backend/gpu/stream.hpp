// A GPU's streams and events, over any table.
#pragma once

#include <anylane/backend/orphans.hpp>

#include <list>
#include <memory>
#include <thread>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

template <class Api>
class GpuEvent final : public EventState {
public:
    GpuEvent(DeviceState& owner, bool timed) {
        device = &owner;
        native = Api::create_event(timed);
    }
    ~GpuEvent() override { Api::destroy_event(native); }

    void wait() override { Api::wait_for_event(native); }
    bool is_done() override { return Api::event_is_done(native); }
    bool is_known_done() override { return Api::event_is_known_done(native); }
    double seconds_since(EventState& earlier) override { return Api::seconds_between(earlier.native, native); }
};

template <class Api>
class GpuStream final : public Stream {
public:
    GpuStream(DeviceState& device, const StreamOptions& options) : device_(device), owns_(!options.adopts) {
        const typename Api::Current current(device.ordinal);
        native = owns_ ? Api::create_stream() : options.native;
    }

    ~GpuStream() override {
        forget_finished_calls();
        if (!leave_to_a_thread() && owns_) Api::destroy_stream(native);
    }

    void wait() override {
        const typename Api::Current current(device_.ordinal);
        Api::wait_for_stream(native);
        forget_finished_calls();
        error_->rethrow();
    }

    bool is_idle() override {
        const typename Api::Current current(device_.ordinal);
        return Api::stream_is_idle(native);
    }

    EventPointer record(bool timed) override {
        const typename Api::Current current(device_.ordinal);
        const auto event = share<GpuEvent<Api>>(device_, timed);
        Api::record_event(native, event->native);
        return event;
    }

    void wait_for(const EventPointer& event) override {
        if (event->device != nullptr && event->device->info.backend == Api::backend) {
            const typename Api::Current current(device_.ordinal);
            Api::enqueue_wait(native, event->native);
        } else {
            run_on_host(Owned<HostWork>(new EventGate(event)));
        }
    }

    void run_on_host(Owned<HostWork> work) override {
        forget_finished_calls();
        const auto call = share<Call>(std::move(work), error_);
        const typename Api::Current current(device_.ordinal);
        Api::enqueue_host(native, call);
        const std::lock_guard lock(mutex_);
        calls_.push_back(call);
    }

    // The table copies rows at one pitch, so the longest axis goes to it and the others are walked here.
    void copy(const Transfer& transfer) override {
        Transfer planes = transfer;
        Transfer::Axis rows{1, transfer.row_bytes, transfer.row_bytes};
        Transfer::Axis* longest = nullptr;
        for (Transfer::Axis& axis : planes.axes)
            if (larger(axis.to_pitch, axis.from_pitch) <= Api::max_pitch && (!longest || axis.extent > longest->extent))
                longest = &axis;
        if (longest != nullptr) rows = std::exchange(*longest, Transfer::Axis{1, 0, 0});

        const typename Api::Current current(device_.ordinal);
        for (Index plane = 0; plane < planes.rows(); ++plane) {
            const Transfer::Axis offsets = planes.offsets_of(plane);
            Api::enqueue_copy(native, transfer.to + offsets.to_pitch, transfer.from + offsets.from_pitch,
                              transfer.row_bytes, rows);
        }
    }

    void run_on_cpu(const CpuJob&) override { fail("a CPU kernel cannot run on ", device_.info.name); }

private:
    // A driver's callback must not call the driver, as a user's destructors may. So the stream keeps a call until a
    // host thread finds it finished.
    class Call final : public HostWork {
    public:
        Call(Owned<HostWork> work, SharedPtr<PendingError> error) : work_(std::move(work)), error_(std::move(error)) {}

        void run() override { error_->run(*work_); }
        bool is_ready() override { return work_->is_ready(); }

    private:
        Owned<HostWork> work_;
        SharedPtr<PendingError> error_;
    };

    // The table drops its share of a call as soon as it has run, and calls run in order.
    void forget_finished_calls() {
        std::list<SharedPtr<Call>> finished;
        const std::lock_guard lock(mutex_);
        while (!calls_.empty() && calls_.front().is_only_owner())
            finished.splice(finished.end(), calls_, calls_.begin());
    }

    // A stream that is dropped with calls pending ends on a thread of its own. So does any busy one of HIP's, whose
    // destruction may block. Returns whether there is such a thread.
    bool leave_to_a_thread() noexcept try {
        if (calls_.empty() && (Api::backend != Backend::hip || GpuStream::is_idle())) return false;
        const auto ended = share<HostEvent>();
        auto end = std::make_unique<EventGate>(GpuStream::record(false));
        std::thread keeper([calls = std::move(calls_), error = std::move(error_), end = std::move(end), ended,
                            stream = native, owns = owns_]() mutable {
            error->run(*end);
            end.reset();
            if (owns) Api::destroy_stream(stream);
            calls.clear();
            error.reset();
            ended->signal();
        });
        keeper.detach();
        Orphans::adopt(ended, false);
        return true;
    } catch (...) {  // the device has failed or shut down, and runs nothing more
        return false;
    }

    DeviceState& device_;
    bool owns_;
    SharedPtr<PendingError> error_ = share<PendingError>();
    std::mutex mutex_;
    std::list<SharedPtr<Call>> calls_;
};

}  // namespace unit
}  // namespace anylane::detail
