// The host's part in any stream: callbacks, events that the host signals, and errors that wait to be thrown.
#pragma once

#include <anylane/backend/clock.hpp>
#include <anylane/backend/interface.hpp>

#include <condition_variable>
#include <exception>
#include <mutex>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

template <class F>
class Callback final : public HostWork {
public:
    explicit Callback(F function) : function_(std::move(function)) { may_throw = !std::is_nothrow_invocable_v<F&>; }
    void run() override { function_(); }
    bool is_ready() override { return true; }

private:
    F function_;
};

template <class F>
Owned<HostWork> make_callback(F function) {
    return Owned<HostWork>(new Callback<F>(std::move(function)));
}

// Holds a stream until an event that it cannot wait for by itself.
class EventGate final : public HostWork {
public:
    explicit EventGate(EventPointer event) : event_(std::move(event)) {}
    void run() override { event_->wait(); }
    bool is_ready() override { return event_->is_done(); }

private:
    EventPointer event_;
};

}  // namespace unit

// What all units know of an event that the host signals.
class ANYLANE_SHARED HostSignal : public EventState {
public:
    // Only the first call counts.
    virtual void signal() = 0;

    Index nanoseconds = 0;  // when it happened
};

inline namespace ANYLANE_UNIT {

class HostEvent final : public HostSignal {
public:
    void signal() override {
        const std::lock_guard lock(mutex_);
        if (!done_) nanoseconds = nanoseconds_now();
        done_ = true;
        signalled_.notify_all();
    }

    void wait() override {
        std::unique_lock lock(mutex_);
        while (!done_) signalled_.wait(lock);
    }

    bool is_done() override {
        const std::lock_guard lock(mutex_);
        return done_;
    }

    bool is_known_done() override { return is_done(); }

    double seconds_since(EventState& earlier) override {
        return 1e-9 * static_cast<double>(nanoseconds - static_cast<HostSignal&>(earlier).nanoseconds);
    }

private:
    std::mutex mutex_;
    std::condition_variable signalled_;
    bool done_ = false;
};

// Keeps a stream's first error for its next wait. One that nobody waits for is printed, not lost.
class PendingError {
public:
    PendingError() = default;
    PendingError(const PendingError&) = delete;
    PendingError& operator=(const PendingError&) = delete;

    [[gnu::cold]] ~PendingError() {
        try {
            rethrow();
        } catch (const std::exception& error) {
            std::fprintf(stderr, "anylane: a queue ended with an error that nobody waited for: %s\n", error.what());
        } catch (...) {
            std::fputs("anylane: a queue ended with an exception that nobody waited for\n", stderr);
        }
    }

    [[gnu::noinline]] void run(HostWork& work) noexcept {
        try {
            work.run();
        } catch (...) {
            const std::lock_guard lock(mutex_);
            if (!error_) error_ = std::current_exception();
            has_error_.store(true, std::memory_order_relaxed);
        }
    }

    // For one who has waited for the work.
    void rethrow() {
        if (!has_error_.load(std::memory_order_relaxed)) return;
        std::unique_lock lock(mutex_);
        has_error_.store(false, std::memory_order_relaxed);
        const std::exception_ptr error = std::exchange(error_, nullptr);
        lock.unlock();
        if (error) std::rethrow_exception(error);
    }

private:
    std::mutex mutex_;
    std::exception_ptr error_;
    std::atomic<bool> has_error_{false};
};

}  // namespace unit
}  // namespace anylane::detail
