// A GPU's streams and events, over any driver.
//
// A launch records no event. A checkpoint, which is an event with a sequence number, is recorded when another stream
// first depends on some work. One is also recorded before anything that may block the stream for long, a wait or a host
// function, so that depending on earlier work never means waiting for those.
//
// A driver's queue is finite, and a call that adds to a full one blocks. What would empty it, a callback or the thread
// that opens gates, may need the stream's lock. So such a call is made with that lock released, and within a `Turn`.
#pragma once

#include <anylane/runtime/impl/failures.hpp>
#include <anylane/runtime/impl/gpu_exit.hpp>
#include <anylane/runtime/impl/gpu_release.hpp>
#include <anylane/runtime/impl/gpu_staging.hpp>
#include <anylane/runtime/impl/host_event.hpp>

#include <utility>

ANYLANE_BEGIN_LEAN
namespace anylane::detail {
inline namespace ANYLANE_UNIT {

class GpuEvent final : public EventState {
public:
    GpuEvent(DeviceState& owner, bool timed) {
        device = &owner;
        native = owner.driver->create_event(timed);
    }
    ~GpuEvent() override { release_on_gpu(*device, &GpuDriver::destroy_event, native); }

    bool finish(GpuDriver::Effort effort) override {
        if (is_in_callback_of(*device) && (was_seen_done.load() || effort == GpuDriver::Effort::peek))
            return was_seen_done.load();
        const CurrentDevice current(*device);
        if (!device->driver->finish_event(native, effort)) return false;
        was_seen_done.store(true);
        return true;
    }

    double seconds_until(const EventState& later) override {
        const CurrentDevice current(*device);
        return device->driver->seconds_between(native, later.native);
    }
};

class GpuStream final : public Stream {
public:
    GpuStream(DeviceState& owner, const StreamOptions& options) : driver_(*owner.driver), owns_(!options.adopts) {
        device = &owner;
        numbers_calls = true;
        const CurrentDevice current(owner);
        native = owns_ ? driver_.create_stream() : options.native;
        if (!owns_) driver_.check_adoptable(native);
        check_not_captured("Queue");
    }

    void finish() override {
        check_not_captured("wait");
        const WorkNumber number = submitted.load();
        const CurrentDevice current(*device);
        driver_.finish_stream(native, GpuDriver::Effort::wait);
        advance_to(number);
        forget_finished_calls();
    }

    bool is_idle() override {
        check_not_captured("is_idle");
        const CurrentDevice current(*device);
        return driver_.finish_stream(native, GpuDriver::Effort::poll);
    }

    WorkNumber seal() override {
        if (is_lost) return submitted.load();
        const Lock lock(mutex_);
        if (is_sealed_) return submitted.load();
        if (!may_use_driver()) return owed_checkpoint_ = submitted.add(1);
        const Turn turn(*this);
        return is_sealed_ ? submitted.load() : add_checkpoint(submitted.add(1), false).number;
    }

    bool has_finished(WorkNumber number) override {
        if (finished.load() >= number) return true;
        if (is_lost) return false;
        const Lock lock(mutex_);
        if (may_use_driver()) {
            if (owed_checkpoint_ > last_checkpoint_ && !is_sealed_ && !is_turn_taken_) {
                const Turn turn(*this);
                add_checkpoint(submitted.load(), false);
            }
            forget_passed_checkpoints();
        } else {
            for (const Checkpoint& point : checkpoints_)
                if (point.event->was_seen_done.load()) advance_to(point.number);
        }
        return finished.load() >= number;
    }

    EventPointer event_for(WorkNumber number) override {
        if (has_finished(number)) return nullptr;
        const Lock lock(mutex_);
        if (number > larger(last_checkpoint_, finished.load())) {
            const Turn turn(*this);
            if (number > last_checkpoint_) return add_checkpoint(submitted.load(), false).event;
        }
        if (finished.load() >= number) return nullptr;
        std::size_t low = 0;
        for (std::size_t high = checkpoints_.size(); low < high;) {
            const std::size_t middle = (low + high) / 2;
            if (checkpoints_[middle].number < number) low = middle + 1;
            else high = middle;
        }
        return checkpoints_[low].event;
    }

    RecordedEvent record() override {
        const Lock lock(mutex_);
        const Turn turn(*this);
        const Checkpoint& point = add_checkpoint(submitted.add(1), true);
        return {point.event, {self(), point.number}};
    }

    void wait_for(const EventPointer& event) override {
        check_not_captured("wait_for");
        if (event->device == nullptr || !is_same_platform(*event->device, *device)) {
            if (!hold_for(event)) run_on_host(Owned<HostWork>(new EventWaitWork(event)), true);
            return;
        }
        const Lock lock(mutex_);
        const Turn turn(*this);
        const WorkNumber number = number_blocking_work();
        {
            const Unlock unlock(mutex_);
            driver_.enqueue_wait(native, event->native);
        }
        for (; !awaited_.empty() && awaited_[0].number <= finished.load(); awaited_.erase(awaited_[0]))
            awaited_[0].event->was_seen_done.store(true);
        awaited_.push_back({number, event});
    }

    void run_on_host(Owned<HostWork> work, bool /*throws_at_wait*/) override {
        check_not_captured("host");
        forget_finished_calls();
        set_enqueuer(*work);
        const auto call = share<HostCall>(*this, std::move(work));
        const Lock lock(mutex_);
        const Turn turn(*this);
        call->number = number_blocking_work();
        call->awaited = std::move(awaited_);
        {
            const Unlock unlock(mutex_);
            driver_.enqueue_host(native, call);
        }
        calls_.push_back(call);
        drain_at_exit(*this);
    }

    void copy(const Transfer& transfer) override {
        if (is_captured() || !StagedCopy::run(*this, transfer)) copy_on_gpu(*device, native, transfer);
    }

    bool append_copy(const Transfer& transfer, const Appender& to) override {
        return !is_captured() && StagedCopy::run(*this, transfer, &to);
    }

    void run_on_cpu(const CpuJob&) override { fail("a CPU kernel cannot run on ", device->info.name); }

    void check_not_captured(const char* call) override {
        if (is_captured())
            fail(call, " on ", device->info.name,
                 ": the adopted stream is being captured, which allows only launches and ",
                 "copies that need no new memory and no other queue; record this work in a Graph instead");
    }

    // A stream with pending host functions, or a busy one that others wait for, is closed on a background thread. So is
    // any busy HIP stream, whose destruction may block, and any that a callback drops.
    void close() noexcept override {
        is_closed.store(true);
        if (is_lost) return;
        try {
            if (is_in_callback_of(*device)) return close_in_background();
            forget_finished_calls();
            if (is_captured()) return abandon();
            {
                const Lock lock(mutex_);
                record_end();
            }
            const bool needs_thread = has_waiters() || device->info.backend == Backend::hip;
            if (!calls_.empty() || (needs_thread && !is_idle())) return close_in_background();
        } catch (...) {  // NOLINT(bugprone-empty-catch): the device has failed or shut down, and runs nothing more
        }
        end();
    }

private:
    struct Checkpoint {
        WorkNumber number;
        EventPointer event;
    };

    struct Hold {
        WorkNumber number;
        EventPointer event;
        void* gate;
    };

    // One thread's right to number work and give it to the driver, with the device selected. It begins and ends under
    // the stream's lock. In a callback it throws, and does not wait.
    class Turn {
    public:
        explicit Turn(GpuStream& stream) : stream_(stream), current_(*stream.device) {
            while (stream.is_turn_taken_) stream.mutex_.wait();
            stream.is_turn_taken_ = true;
        }
        Turn(const Turn&) = delete;
        Turn& operator=(const Turn&) = delete;
        ~Turn() {
            stream_.is_turn_taken_ = false;
            stream_.mutex_.notify_all();
        }

    private:
        GpuStream& stream_;
        CurrentDevice current_;
    };

    // A driver's callback must not call the driver, but the destructor of a user's closure might. So the stream keeps a
    // reference to each call until a host thread finds it finished.
    class HostCall final : public HostWork {
    public:
        HostCall(GpuStream& stream, Owned<HostWork> work) : stream_(stream), work_(std::move(work)) {}

        void run() override {
            // Failed work must not count as finished, or its readers would not wait for it, and so miss its fault.
            if (!follows_fault) stream_.advance_to(number - 1);
            for (const Checkpoint& wait : awaited) wait.event->was_seen_done.store(true);
            if (!follows_fault || work_->kind == Kind::library) run_queued(stream_, number, *work_);
        }
        bool is_ready() override { return work_->is_ready(); }

        WorkNumber number = 0;
        List<Checkpoint> awaited;  // by the stream, since the call before

    private:
        GpuStream& stream_;
        Owned<HostWork> work_;
    };

    bool is_captured() {
        if (owns_) return false;
        const CurrentDevice current(*device);
        return driver_.is_capturing(native);
    }

    // Pending work can no longer be waited for, so its memory is never reused, and its host functions keep the stream.
    void abandon() {
        is_lost = is_lost_to_capture = true;
        if (!calls_.empty()) closer_reference_ = self();
        end();
    }

    void advance_to(WorkNumber number) {
        for (WorkNumber known = finished.load(); known < number && !finished.replace(known, number);)
            known = finished.load();
    }

    // These five need the stream's lock. `add_checkpoint` and `number_blocking_work` need a `Turn` too.

    bool may_use_driver() { return !is_in_callback_of(*device) && (is_sealed_ || !is_captured()); }

    void record_end() {
        const Turn turn(*this);
        end_ = add_checkpoint(submitted.add(1), false).event;
        checkpoints_.back().number = last_checkpoint_ = submitted.load();  // a callback may have sealed meanwhile
        is_sealed_ = true;
    }

    const Checkpoint& add_checkpoint(WorkNumber number, bool timed) {
        check_not_captured("record");
        forget_passed_checkpoints();
        const auto event = share<GpuEvent>(*device, timed);
        {
            const Unlock unlock(mutex_);
            driver_.record_event(native, event->native);
        }
        checkpoints_.push_back({last_checkpoint_ = number, event});
        return checkpoints_.back();
    }

    void forget_passed_checkpoints() {
        for (; !checkpoints_.empty(); checkpoints_.erase(checkpoints_[0])) {
            if (checkpoints_[0].number > finished.load() && !checkpoints_[0].event->is_known_done()) return;
            advance_to(checkpoints_[0].number);
        }
    }

    WorkNumber number_blocking_work() {
        const WorkNumber number = submitted.add(1);
        if (number - 1 > larger(last_checkpoint_, finished.load())) add_checkpoint(number - 1, false);
        return number;
    }

    // Waits for an event from outside the back end behind a gate, which a thread of this stream's opens. A callback
    // that blocked could hold up those of all other streams. Returns false if the device has no gates.
    bool hold_for(const EventPointer& event) {
        if (event->device == nullptr && event->is_known_done()) return true;
        const Lock lock(mutex_);
        const Turn turn(*this);
        if (!opener_reference_) {
            SystemThread opener;
            if (opener.start(opener_main, this) != 0)
                fail("wait_for on ", device->info.name, ": cannot start a thread; raise `ulimit -u`");
            opener.detach();
            opener_reference_ = self();
        }
        const WorkNumber number = number_blocking_work();
        void* gate = nullptr;
        {
            const Unlock unlock(mutex_);
            gate = driver_.enqueue_gate(native);
        }
        if (gate == nullptr) return false;
        holds_.push_back({number, event, gate});
        closed_gates.add(1);
        return true;
    }

    static void* opener_main(void* erased) {
        auto& stream = *static_cast<GpuStream*>(erased);
        for (SharedPtr<Stream> last_reference;;) {
            Hold hold{};
            {
                const Lock lock(stream.mutex_);
                while (stream.holds_.empty() && stream.is_turn_taken_) stream.mutex_.wait();  // it may add one
                if (stream.holds_.empty()) {
                    last_reference.swap(stream.opener_reference_);
                    return nullptr;
                }
                hold = std::move(stream.holds_[0]);
                stream.holds_.erase(stream.holds_[0]);
            }
            try {
                hold.event->wait();
            } catch (...) {
                note_failure(stream, hold.number, 0);
            }
            closed_gates.add(-1);
            stream.driver_.open_gate(hold.gate);
        }
    }

    // A call has finished once the driver has dropped its reference. Calls finish in order.
    void forget_finished_calls() {
        List<SharedPtr<HostCall>> done;
        const Lock lock(mutex_);
        for (; !calls_.empty() && calls_[0].is_only_owner(); calls_.erase(calls_[0]))
            done.push_back(std::move(calls_[0]));
    }

    bool has_waiters() {
        const Lock lock(process().lock);
        waits_for(*this, *this);
        return !waits.empty();
    }

    void close_in_background() {
        const bool is_exiting = begin_closing();
        closer_reference_ = self();
        SystemThread closer;
        if (closer.start(closer_main, this) != 0) closer_main(this);
        else if (is_exiting && !is_in_callback_of(*device)) closer.join();
        else closer.detach();
    }

    static void* closer_main(void* erased) {
        auto& stream = *static_cast<GpuStream*>(erased);
        try {
            if (const Lock lock(stream.mutex_); !stream.end_) stream.record_end();
            stream.end_->wait();
        } catch (...) {
            note_failure(stream, stream.submitted.load(), 0);
        }
        stream.calls_.clear();
        stream.end();
        stream.closer_reference_.reset();
        end_closing();
        return nullptr;
    }

    void end() {
        if (owns_) release_on_gpu(*device, &GpuDriver::destroy_stream, native);
        unregister_stream(*this);
    }

    GpuDriver& driver_;
    bool owns_;
    EventPointer end_;
    SharedPtr<Stream> closer_reference_;

    Monitor mutex_;
    bool is_turn_taken_ = false;
    List<Checkpoint> checkpoints_;  // by rising number
    WorkNumber last_checkpoint_ = 0;
    WorkNumber owed_checkpoint_ = 0;  // see `Stream::seal`
    List<Checkpoint> awaited_;        // other streams' events, with the numbers of this one's waits for them
    bool is_sealed_ = false;          // set by `close`; the native stream may be destroyed from then on
    List<SharedPtr<HostCall>> calls_;
    List<Hold> holds_;
    SharedPtr<Stream> opener_reference_;  // set while the thread that opens `holds_` lives
};

}  // namespace unit
}  // namespace anylane::detail
ANYLANE_END_LEAN
