// The threads that finish the work of queues which were dropped while busy.
#pragma once

#include <anylane/backend/host_work.hpp>

#include <cstdlib>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

// The program waits for them as it exits.
class Orphans {
public:
    // Takes the event that a detached thread signals last. `from_it` says that the caller is that thread.
    [[gnu::cold]] static void adopt(const EventPointer& ended, bool from_it) {
        static Orphans& orphans = []() -> Orphans& {
            static auto* const immortal = new Orphans;
            std::atexit([] { immortal->wait_for_all(); });
            return *immortal;
        }();
        std::unique_lock lock(orphans.mutex_);
        for (std::size_t index = orphans.ends_.size(); index-- > 0;)
            if (orphans.ends_[index]->is_done()) orphans.ends_.take(index);
        orphans.ends_.push_back(ended);
        const bool too_late = orphans.exiting_ && !from_it;
        lock.unlock();
        if (too_late) ended->wait();
    }

private:
    [[gnu::cold]] void wait_for_all() {
        std::unique_lock lock(mutex_);
        exiting_ = true;
        const List<EventPointer> ends = std::move(ends_);
        lock.unlock();
        for (const EventPointer& end : ends) end->wait();
    }

    std::mutex mutex_;
    List<EventPointer> ends_;
    bool exiting_ = false;
};

}  // namespace unit
}  // namespace anylane::detail
