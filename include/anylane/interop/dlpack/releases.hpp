// Calls the deleters of imported tensors once their pending work has finished.
#pragma once

#include <anylane/runtime/queue.hpp>

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace anylane::detail::dlpack {
inline namespace ANYLANE_UNIT {

using Release = void (*)(void* tensor);

// The tensors that wait for one stream share a thread. No queue's own work can call a deleter: that may use a GPU's
// driver, or need Python's lock while its holder waits for the queue.
class LateReleases {
public:
    struct Tensor {
        List<StreamPoint> pending;
        void* tensor;
        Release release;
    };

    static void add(Tensor tensor) {
        LateReleases& all = instance();
        SharedPtr<Stream> stream;
        if (!tensor.pending.empty()) stream = tensor.pending.back().stream;
        const std::lock_guard lock(all.mutex_);
        if (all.has_stopped_) return;
        for (Line* const line : all.lines_)
            if (line->stream == stream) return line->tensors.push_back(std::move(tensor));
        Owned<Line> line(new Line{stream, {}});
        line->tensors.push_back(std::move(tensor));
        std::thread([&all, own = &*line] { all.serve(own); }).detach();
        all.lines_.push_back(line.release());
    }

private:
    struct Line {
        SharedPtr<Stream> stream;
        List<Tensor> tensors;
    };

    static LateReleases& instance() {
        static auto* const immortal = (std::atexit([] { instance().stop(); }), new LateReleases);
        return *immortal;
    }

    // False if the work never will finish.
    static bool await(const List<StreamPoint>& pending) {
        try {
            for (const StreamPoint& point : pending) {
                if (point.stream->is_lost) return false;
                if (const EventPointer event = point.stream->event_for(point.number)) event->wait();
            }
        } catch (const Error&) {
            return false;  // the device has failed or shut down
        }
        return true;
    }

    void release(const Tensor& tensor) {
        if (!await(tensor.pending)) return;
        std::unique_lock lock(mutex_);
        if (has_stopped_) return;
        ++running_deleters_;
        lock.unlock();
        tensor.release(tensor.tensor);
        lock.lock();
        --running_deleters_;
        changed_.notify_all();
    }

    void serve(Line* own) {
        std::unique_lock lock(mutex_);
        while (!own->tensors.empty()) {
            {
                const List<Tensor> taken = std::move(own->tensors);
                lock.unlock();
                for (const Tensor& tensor : taken) release(tensor);
            }
            lock.lock();
        }
        Line** listed = lines_.begin();
        while (*listed != own) ++listed;
        lines_.erase(*listed);
        changed_.notify_all();
        lock.unlock();
        delete own;
    }

    // At exit, so that no deleter runs while its library's static objects are destroyed. The waits are bounded, since
    // work may be held for ever, and Python stops a thread that asks for its lock too late.
    void stop() {
        constexpr std::chrono::seconds patience{1};
        std::unique_lock lock(mutex_);
        changed_.wait_for(lock, patience, [this] { return lines_.empty(); });
        has_stopped_ = true;
        changed_.wait_for(lock, patience, [this] { return running_deleters_ == 0; });
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    List<Line*> lines_;
    int running_deleters_ = 0;
    bool has_stopped_ = false;
};

}  // namespace unit
}  // namespace anylane::detail::dlpack
