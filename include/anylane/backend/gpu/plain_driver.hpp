// What a driver can leave out if its runtime has little more than queues, events and host callbacks.
#pragma once

#include <anylane/backend/gpu/driver.hpp>
#include <anylane/backend/threads.hpp>

#include <functional>
#include <unordered_map>
#include <utility>

namespace anylane::detail {

// Enqueues captured work on a stream. A `Captured` of such a driver is a vector of these.
using Command = std::function<void(void* stream)>;

// The ordinal of the device that this thread has selected.
ANYLANE_SHARED inline constinit thread_local int selected_gpu = 0;

inline namespace ANYLANE_UNIT {

class PlainDriver : public GpuDriver {
public:
    int select(int ordinal) final { return std::exchange(selected_gpu, ordinal); }
    void restore(int ordinal) noexcept final { selected_gpu = ordinal; }

    // The runtime need not align as far as the pool promises, so this asks for more and keeps the start.
    void* allocate(std::size_t bytes, Memory kind) final {
        auto* const start = static_cast<char*>(allocate_unaligned(bytes + memory_alignment, kind));
        if (start == nullptr) return nullptr;
        void* const data = start + (0 - reinterpret_cast<std::uintptr_t>(start)) % memory_alignment;
        const Lock lock(mutex_);
        starts_[data] = start;
        return data;
    }

    void deallocate(void* data, Memory /*kind*/) final { free_unaligned(take_start(data)); }
    void on_acquire(void* /*stream*/, const Block&, bool /*idle*/) final {}
    void on_release(const Block&) final {}

    // A gate is a callback that blocks, so each stream's callbacks must be able to run beside the others'.
    void* enqueue_gate(void* stream) final {
        const auto is_open = share<bool>(false);
        enqueue_host(stream, share(make_callback([this, is_open] {
                         for (const Lock lock(mutex_); !*is_open;) mutex_.wait();
                     })));
        return is_open.get();
    }

    void open_gate(void* gate) noexcept final {
        const Lock lock(mutex_);
        *static_cast<bool*>(gate) = true;
        mutex_.notify_all();
    }

    // A graph's run enqueues its tasks in their order, which keeps every edge. It does not own their host work.
    void* instantiate(const std::vector<Task>& tasks) final {
        std::vector<Task> own = tasks;
        for (Task& task : own)
            if (task.host) task.host = share(make_callback([work = task.host.get()] { work->run(); }));
        return new std::vector<Task>(std::move(own));
    }

    bool update_graph(void* /*executable*/, const std::vector<Task>& /*tasks*/) final { return false; }
    void destroy_graph(void* executable) final { delete static_cast<std::vector<Task>*>(executable); }

    void launch_graph(void* stream, void* executable) final {
        for (const Task& task : *static_cast<std::vector<Task>*>(executable)) {
            if (task.host) enqueue_host(stream, task.host);
            if (!task.device) continue;
            for (const Command& command : *static_cast<std::vector<Command>*>(task.device.get())) command(stream);
        }
    }

protected:
    static Captured as_captured(std::vector<Command> commands) {
        if (commands.empty()) return nullptr;
        const auto kept = share<std::vector<Command>>(std::move(commands));
        return {kept, kept.get()};
    }

private:
    // Returns null if there is no room.
    virtual void* allocate_unaligned(std::size_t bytes, Memory kind) = 0;
    virtual void free_unaligned(void* start) = 0;

    void* take_start(void* data) {
        const Lock lock(mutex_);
        return starts_.extract(data).mapped();
    }

    Monitor mutex_;  // guards the gates too
    std::unordered_map<void*, void*> starts_;
};

}  // namespace unit
}  // namespace anylane::detail
