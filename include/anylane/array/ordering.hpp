// How a call that names no queue keeps its place among the work of all of its arrays' queues.
#pragma once

#include <anylane/runtime/allocation.hpp>

namespace anylane::detail {

// A queue whose work, while this lives, comes after what up to `Most` others were given before, and before what they
// are given afterward. In a graph only edges give an order.
template <int Most>
class OrderedQueue : public Queue {
public:
    // `each(visit)` calls `visit(allocation)` for arrays that outlive this.
    template <class Each>
    ANYLANE_HOST OrderedQueue(const Queue& queue, const Each& each) : Queue(queue) {
        each([this](const SharedPtr<Allocation>& allocation) {
            if (allocation->queue() != static_cast<const Queue&>(*this)) follow(allocation->queue());
        });
    }

    OrderedQueue(const OrderedQueue&) = delete;
    OrderedQueue& operator=(const OrderedQueue&) = delete;

    ANYLANE_HOST ~OrderedQueue() {
        try {
            for (int i = 0; i < count_; ++i) others_[i]->wait_for(record());
        } catch (...) {  // NOLINT(bugprone-empty-catch): the device has failed, as its next wait says
        }
    }

private:
    ANYLANE_HOST void follow(const Queue& other) {
        if (current_recorder != nullptr || stream_of(other).records) return;
        for (int i = 0; i < count_; ++i)
            if (*others_[i] == other) return;
        wait_for(other.record());
        others_[count_++] = &other;
    }

    const Queue* others_[larger(1, Most)] = {};
    int count_ = 0;
};

}  // namespace anylane::detail
