// What a back end supplies for graphs: it captures work instead of running it, and replays that in any order allowed.
#pragma once

#include <anylane/backend/interface.hpp>

#include <exception>
#include <mutex>

namespace anylane::detail {

// Captured work, which only its back end can read. It never changes.
using Captured = SharedPtr<void>;

// Work for the device, for the host, or for neither where it only joins others.
struct Task {
    Captured device;
    SharedPtr<HostWork> host;  // never throws
    std::vector<int> after;    // earlier tasks, each once
};

// The first error of one run of a graph.
class Failure {
public:
    ANYLANE_HOST bool has_happened() const { return has_happened_.load(std::memory_order_acquire); }

    // Skips `work` once something has failed.
    template <class Work>
    ANYLANE_HOST void attempt(const Work& work) noexcept {
        try {
            if (!has_happened()) work();
        } catch (...) {
            const std::lock_guard lock(mutex_);
            if (!error_) error_ = std::current_exception();
            has_happened_.store(true, std::memory_order_release);
        }
    }

    // Readies it for the next run.
    ANYLANE_HOST void rethrow() {
        if (!has_happened()) return;
        const std::lock_guard lock(mutex_);
        has_happened_.store(false, std::memory_order_relaxed);
        std::rethrow_exception(std::exchange(error_, nullptr));
    }

private:
    std::atomic<bool> has_happened_{false};
    std::mutex mutex_;
    std::exception_ptr error_;
};

// Takes a device's work as a `Stream` does. Kernels for a GPU come through `native`.
class ANYLANE_SHARED Capture : public Interface {
public:
    virtual void copy(const Transfer& transfer) = 0;
    virtual void run_on_cpu(const CpuJob& job) = 0;

    // The work since the last call, in order.
    virtual std::vector<Captured> take() = 0;

    void* native = nullptr;
};

class ANYLANE_SHARED Replay : public Interface {
public:
    // Enqueues the tasks. Two runs never overlap, and on a GPU the caller keeps this until they have finished.
    virtual void run(Stream& stream, const SharedPtr<Replay>& self) = 0;
};

class ANYLANE_SHARED GraphBackend : public Interface {
public:
    virtual Owned<Capture> capture() = 0;

    // A CPU reports its kernels' exceptions to `failure`, and then skips the rest. A GPU skips nothing.
    virtual SharedPtr<Replay> prepare(std::vector<Task> tasks, SharedPtr<Failure> failure) = 0;
};

}  // namespace anylane::detail
