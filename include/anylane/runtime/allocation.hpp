// Untyped pooled memory, which knows the queues that use it and so can be dropped at any moment.
#pragma once

#include <anylane/runtime/queue.hpp>

namespace anylane::detail {

// Memory that a graph's node keeps from the start, if it is made on that node's queue.
ANYLANE_HOST SharedPtr<Allocation> allocate(const Queue& queue, Index bytes, Memory kind);

class Allocation {
public:
    ANYLANE_HOST Allocation(const Queue& queue, Index bytes, Memory kind = Memory::device) : queue_(queue) {
        block_.loan.kind = kind;
        check_may_use("allocating", stream_of(queue));
        if (bytes == 0) return;
        const Span span = begin_memory("allocate", bytes);
        block_ = pool().acquire(Access::state(queue), static_cast<std::size_t>(bytes), kind);
    }

    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;

    // The pool gets the block with an event for each queue that is still busy. Memory that a node's function made and
    // dropped goes to the node instead, since the work on it is yet to run.
    ANYLANE_HOST ~Allocation() {
        if (data() == nullptr) return;
        try {
            if (&stream_of(queue_) == current_recorder) {
                allocate(queue_, 0, kind())->block_ = std::move(block_);
                return;
            }
            const Span span = begin_memory("free", static_cast<Index>(block_.loan.bytes));
            block_.pending = {};
            block_.stream = stream_of(queue_).number;
            if (EventPointer own = stream_of(queue_).record(false)) block_.pending.push_back(std::move(own));
            for (const SharedPtr<Stream>& other : others_) {
                EventPointer event = other->record(false);
                if (!event || event->is_known_done()) continue;
                block_.pending.push_back(std::move(event));
                block_.stream = 0;
            }
            pool().give_back(std::move(block_));
        } catch (...) {  // NOLINT(bugprone-empty-catch): the device has failed or shut down, and its memory with it
        }
    }

    ANYLANE_HOST void* data() const { return block_.loan.data; }
    ANYLANE_HOST Memory kind() const { return block_.loan.kind; }
    ANYLANE_HOST const Queue& queue() const { return queue_; }

    // Call before enqueueing work that uses this memory.
    ANYLANE_HOST void use_on(const Queue& queue) {
        if (queue != queue_ && data() != nullptr) use_on_other(Access::state(queue));
    }

    // Kernels reach their own device's arrays, and pinned or managed ones from a CPU or the same back end.
    ANYLANE_HOST void check_reachable(const char* call, const Device& device) const {
        const Device home = queue_.device();
        const Backend backend = backend_of(device);
        if (home == device || (kind() != Memory::device && (backend == Backend::cpu || backend == backend_of(home))))
            return;
        fail(call, " on ", device.name(), ": an array is on ", home.name(), "; copy it to an array on ", device.name());
    }

private:
    ANYLANE_HOST Pool& pool() const { return record_of(queue_.device()).pool; }

    ANYLANE_HOST Span begin_memory(const char* name, Index bytes) const {
        return begin_span({}, [=, this] {
            constexpr const char* kinds[] = {"", ", pinned", ", managed"};
            return make_label(Activity::memory, name, concat(queue_.device().name(), kinds[static_cast<int>(kind())]),
                              bytes);
        });
    }

    [[gnu::noinline]] ANYLANE_HOST void use_on_other(const SharedPtr<Stream>& stream) {
        if (is_used_on(stream)) return;
        // The block's last owner may have work pending on our own queue, of which this one knows nothing.
        for (const EventPointer& event : block_.pending) stream->wait_for(event);
        const std::lock_guard lock(mutex_);
        for (std::size_t index = others_.size(); index-- > 0;)
            if (others_[index].is_only_owner() && others_[index]->is_idle()) others_.take(index);
        others_.push_back(stream);
    }

    ANYLANE_HOST bool is_used_on(const SharedPtr<Stream>& stream) {
        const std::lock_guard lock(mutex_);
        for (const SharedPtr<Stream>& other : others_)
            if (other == stream) return true;
        return false;
    }

    Queue queue_;
    Block block_;
    std::mutex mutex_;
    List<SharedPtr<Stream>> others_;
};

ANYLANE_HOST SharedPtr<Allocation> allocate(const Queue& queue, Index bytes, Memory kind) {
    SharedPtr<Allocation> memory = share<Allocation>(queue, bytes, kind);
    if (Recorder* const recorder = recorder_of(stream_of(queue))) recorder->keep(memory);
    return memory;
}

// Memory for one algorithm's own use, on one queue. In a graph, it is that node's alone.
template <class T>
class Scratch {
public:
    ANYLANE_HOST Scratch(const Queue& queue, Index size, Memory kind = Memory::device)
        : memory_(queue, size * Index{sizeof(T)}, kind), size_(size) {}

    ANYLANE_HOST View<T> view() const { return {Unchecked{}, static_cast<T*>(memory_.data()), size_, 1}; }

private:
    Allocation memory_;
    Index size_;
};

}  // namespace anylane::detail
