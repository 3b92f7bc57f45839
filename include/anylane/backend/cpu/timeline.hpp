// The order of one CPU queue's work, whether its callers run it or a worker thread does.
#pragma once

#include <anylane/backend/host_work.hpp>

#include <pthread.h>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

class Timeline {
public:
    // Runs `work` here, after whatever another thread is running. False, with nothing done, if called from queued work.
    template <class Work>
    bool run_here(const Work& work) {
        std::unique_lock lock(mutex_);
        if (runner_ == pthread_self()) return false;
        while (finished_ != submitted_) changed_.wait(lock);
        ++submitted_;
        runner_ = pthread_self();
        lock.unlock();
        try {
            work();
        } catch (...) {
            finish_turn();
            throw;
        }
        finish_turn();
        return true;
    }

    // Leaves `work` to the thread that is running work now, or to the worker. With `only_if_busy`, an idle queue
    // refuses.
    [[gnu::noinline]] bool defer(Owned<HostWork> work, bool only_if_busy = false) {
        const std::lock_guard lock(mutex_);
        if (only_if_busy && finished_ == submitted_) return false;
        last_ = (first_ == nullptr ? first_ : last_->next) = work.release();
        ++submitted_;
        changed_.notify_all();
        return true;
    }

    void wait(std::string_view device) {
        std::unique_lock lock(mutex_);
        if (runner_ == pthread_self())
            fail("wait on ", device, ": a queue's own work cannot wait for it; enqueue what should follow instead");
        for (const std::uint64_t target = submitted_; finished_ < target;) changed_.wait(lock);
        lock.unlock();
        error_.rethrow();
    }

    PendingError& error() { return error_; }

    bool is_idle() {
        const std::lock_guard lock(mutex_);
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
        closed_ = true;
        changed_.notify_all();
        return finished_ == submitted_;
    }

private:
    [[gnu::noinline]] void finish_turn() {
        std::unique_lock lock(mutex_);
        ++finished_;
        drain(lock);
        changed_.notify_all();
    }

    [[gnu::noinline]] void drain(std::unique_lock<std::mutex>& lock) {
        runner_ = pthread_self();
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
        runner_ = {};
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    HostWork* first_ = nullptr;  // owned; whoever runs work leaves none behind
    HostWork* last_ = nullptr;
    std::uint64_t submitted_ = 0;
    std::uint64_t finished_ = 0;
    pthread_t runner_{};
    bool closed_ = false;
    PendingError error_;
};

}  // namespace unit
}  // namespace anylane::detail
