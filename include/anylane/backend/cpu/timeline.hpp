// The order of one CPU queue's work, whether its callers run it or a worker thread does.
#pragma once

#include <anylane/backend/host_work.hpp>

#include <atomic>

#include <pthread.h>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

class Timeline {
public:
    // Runs `work` here, after whatever another thread is running. False, with nothing done, if called from queued work.
    template <class Work>
    bool run_here(const Work& work) {
        const std::uintptr_t me = this_thread();
        std::uintptr_t expected = idle;
        if (!turn_.compare_exchange_strong(expected, me, std::memory_order_acquire) && !await_turn()) return false;
        try {
            work();
        } catch (...) {
            end_turn(me);
            throw;
        }
        end_turn(me);
        return true;
    }

    // Leaves `work` to the thread that is running work now, or to the worker. With `only_if_busy`, an idle queue
    // refuses.
    [[gnu::noinline]] bool defer(Owned<HostWork> work, bool only_if_busy = false) {
        const std::lock_guard lock(mutex_);
        count_turns();
        if (only_if_busy && finished_ == submitted_) return false;
        last_ = (first_ == nullptr ? first_ : last_->next) = work.release();
        ++submitted_;
        changed_.notify_all();
        return true;
    }

    void wait(std::string_view device) {
        if (turn_.load(std::memory_order_acquire) != idle) await_all(device);
        error_.rethrow();
    }

    PendingError& error() { return error_; }

    bool is_idle() {
        if (turn_.load(std::memory_order_acquire) == idle) return true;
        const std::lock_guard lock(mutex_);
        count_turns();
        return finished_ == submitted_;
    }

    // The worker's loop. It ends once the queue is closed and empty.
    void serve() {
        std::unique_lock lock(mutex_);
        for (drain(lock); !closed_; drain(lock)) changed_.wait(lock);
    }

    // Returns whether the queue is idle.
    bool close() {
        const std::lock_guard lock(mutex_);
        count_turns();
        closed_ = true;
        changed_.notify_all();
        return finished_ == submitted_;
    }

private:
    static constexpr std::uintptr_t idle = 0;
    static constexpr std::uintptr_t counted = 1;

    static std::uintptr_t this_thread() { return __builtin_bit_cast(std::uintptr_t, pthread_self()); }

    // Under the lock, before the counts are used: enters any turn that was taken without it.
    [[gnu::noinline]] void count_turns() {
        const std::uintptr_t holder = turn_.exchange(counted, std::memory_order_acquire);
        if (holder == idle || holder == counted) return;
        ++submitted_;
        runner_ = holder;
    }

    [[gnu::noinline]] bool await_turn() {
        std::unique_lock lock(mutex_);
        count_turns();
        if (runner_ == this_thread()) return false;
        for (; finished_ != submitted_; count_turns()) changed_.wait(lock);
        ++submitted_;
        runner_ = this_thread();
        return true;
    }

    [[gnu::noinline]] void await_all(std::string_view device) {
        std::unique_lock lock(mutex_);
        count_turns();
        if (runner_ == this_thread())
            fail("wait on ", device, ": a queue's own work cannot wait for it; enqueue what should follow instead");
        for (const std::uint64_t target = submitted_; finished_ < target;) changed_.wait(lock);
    }

    void end_turn(std::uintptr_t me) {
        if (!turn_.compare_exchange_strong(me, idle, std::memory_order_release)) end_counted_turn();
    }

    [[gnu::noinline]] void end_counted_turn() {
        std::unique_lock lock(mutex_);
        ++finished_;
        drain(lock);
        turn_.store(idle, std::memory_order_release);
        changed_.notify_all();
    }

    [[gnu::noinline]] void drain(std::unique_lock<std::mutex>& lock) {
        runner_ = this_thread();
        while (first_ != nullptr) {
            HostWork* const work = first_;
            first_ = work->next;
            lock.unlock();
            error_.run(*work);
            delete work;  // it may hold arrays, which come back to this queue when they go
            lock.lock();
            ++finished_;
            changed_.notify_all();
        }
        runner_ = 0;
    }

    // A lone caller takes no lock: this holds its thread for the length of its work. With `counted`, the rest applies.
    std::atomic<std::uintptr_t> turn_{idle};
    std::mutex mutex_;
    std::condition_variable changed_;
    HostWork* first_ = nullptr;  // owned; whoever runs work leaves none behind
    HostWork* last_ = nullptr;
    std::uint64_t submitted_ = 0;
    std::uint64_t finished_ = 0;
    std::uintptr_t runner_ = 0;
    bool closed_ = false;
    PendingError error_;
};

}  // namespace unit
}  // namespace anylane::detail
