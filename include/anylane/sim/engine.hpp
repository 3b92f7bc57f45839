// The simulator's driver: one lock over its streams and memory, and the threads that run host callbacks.
//
// Kernels and copies run on whichever thread needs them done, under the lock. Callbacks run on threads of their own,
// as a GPU driver's do, so one that blocks holds up nothing but its stream.
#pragma once

#include <anylane/sim/graph.hpp>
#include <anylane/simd/isa/tags.hpp>

#include <condition_variable>
#include <mutex>

#include <pthread.h>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {
namespace sim {

class Engine final : public SimEngine {
public:
    static SimEngine* create() {
        instance = new Engine;
        std::atexit([] { instance->finish_at_exit(); });
        return instance;
    }

    int select(int ordinal) override { return std::exchange(selected, ordinal); }
    void restore(int ordinal) noexcept override { selected = ordinal; }
    int device_count() override { return sim_device_count; }

    DeviceInfo describe(int ordinal) override {
        return {.name = sim_names[ordinal],
                .model = "simulated GPU",
                .instruction_set = isa::Gpu::name,
                .backend = Backend::sim,
                .compute_units = 4,
                .warp_size = sim_warp_sizes[ordinal],
                .max_threads = sim_max_threads,
                .max_shared_bytes = sim_max_shared_bytes,
                .memory_bytes = static_cast<Index>(options_.memory_bytes),
                .has_host_atomics = false};
    }

    void* allocate(std::size_t bytes, Memory kind) override {
        const Lock lock;
        return memory_.allocate(bytes, kind, current_device());
    }

    void deallocate(void* data, Memory) override {
        const Lock lock;
        check_current(memory_.find(data)->device);
        memory_.deallocate(data);
    }

    void on_acquire(void* handle, const Block& block, bool idle) override {
        const Lock lock;
        SegvHandler::arm(explain);
        LazyStream& stream = stream_of(handle, memory_.find(block.data)->device);
        const RegionUse use = memory_.on_acquire(block, &stream, idle);
        if (idle) return;
        auto work = std::make_unique<Work>(Work::Kind::new_array);
        work->uses.push_back(use);
        streams_.enqueue(stream, std::move(work));
    }

    void on_release(const Block& block) override {
        const Lock lock;
        streams_.note_drop(memory_.on_release(block, streams_.next_ticket()));
    }

    Location locate(const void* address) override {
        const Lock lock;
        const int device = current_device();
        const SharedPtr<Region> region = memory_.find(address);
        if (!region) return Location::pageable;
        if (region->kind == Memory::pinned) return Location::mapped;
        return region->device == device ? Location::device : Location::other;
    }

    void* create_stream() override {
        const Lock lock;
        return &streams_.all().emplace_back(current_device());
    }

    void destroy_stream(void* handle) override {
        const Lock lock;
        LazyStream& stream = *static_cast<LazyStream*>(handle);
        check_current(stream.device);
        stream.is_destroyed = true;
        if (!streams_.advance(stream, streams_.next_ticket(), Effort::poll)) start_watchdog();
    }

    void check_adoptable(void* handle) override {
        const Lock lock;
        stream_of(handle, current_device());
    }

    bool is_capturing(void* handle) override {
        const Lock lock;
        return static_cast<bool>(stream_of(handle, current_device()).capture);
    }

    void* create_event(bool timed) override {
        const auto marker = share<Marker>();
        marker->device = current_device();
        marker->is_timed = timed;
        marker->self = marker;
        return marker.get();
    }

    void destroy_event(void* event) override {
        const Lock lock;
        check_current(marker_of(event).device);
        const SharedPtr<Marker> share = std::move(marker_of(event).self);
    }

    bool finish_stream(void* handle, Effort effort) override {
        Lock lock;
        LazyStream& stream = uncaptured_stream(handle);
        if (effort == Effort::wait) SegvHandler::arm(explain);
        for (const Ticket last = streams_.next_ticket() - 1; !streams_.advance(stream, last, effort); lock.sleep())
            if (effort != Effort::wait) return false;
        tsan::acquire(stream.race_state.clock);
        if (effort == Effort::wait && stream.fault) report(*std::exchange(stream.fault, {}));
        return true;
    }

    bool finish_event(void* event, Effort effort) override {
        Lock lock;
        Marker& marker = marker_of(event);
        check_current(marker.device);
        if (effort == Effort::wait && marker.stream != nullptr) SegvHandler::arm(explain);
        for (; !streams_.advance(marker, effort); lock.sleep())
            if (effort != Effort::wait) return false;
        tsan::acquire(marker.clock);
        if (!marker.fault || marker.fault->is_reported()) return true;
        if (effort == Effort::wait) report(*marker.fault);
        return effort != Effort::peek;  // so that dependent work still waits, and inherits the fault
    }

    double seconds_between(void* earlier, void* later) override {
        const Lock lock;
        check_current(marker_of(earlier).device);
        return std::chrono::duration<double>(marker_of(later).time - marker_of(earlier).time).count();
    }

    void record_event(void* stream, void* event) override { enqueue_marker(stream, Work::Kind::record, event); }
    void enqueue_wait(void* stream, void* event) override { enqueue_marker(stream, Work::Kind::wait, event); }

    void enqueue_host(void* handle, SharedPtr<HostWork> host) override {
        if (!host->is_ready()) die("a callback was enqueued to wait for an event, which holds a thread of the driver");
        enqueue_host_work(handle, std::move(host));
    }

    void* enqueue_gate(void* handle) override {
        const auto gate = share<Gate>();
        enqueue_host_work(handle, gate);
        return new SharedPtr<Gate>(gate);
    }

    void open_gate(void* handle) noexcept override {
        const std::unique_ptr<SharedPtr<Gate>> gate(static_cast<SharedPtr<Gate>*>(handle));
        (*gate)->open();
    }

    void enqueue_copy(void* handle, void* to, const void* from, Index bytes, const Transfer::Axis& rows) override {
        Transfer transfer{static_cast<char*>(to), static_cast<const char*>(from), bytes, {}};
        transfer.add_axis(rows);
        const Lock lock;
        check_pitches(bytes, rows, current_device());
        enqueue_transfer(handle, transfer);
        ++counts_.copies;
        if (!memory_.find(to) || !memory_.find(from)) counts_.pageable_bytes += transfer.bytes();
    }

    void enqueue_box_copy(void* handle, const Transfer& transfer) override {
        for (const Location side : {locate(transfer.from), locate(transfer.to)})
            if (side != Location::device && side != Location::mapped)
                die("a copy's kernel was given memory that the device cannot reach");
        const Lock lock;
        enqueue_transfer(handle, transfer);
        ++counts_.launches;
        ++counts_.box_copies;
    }

    void launch(void* handle, const LaunchConfig& config, const SimKernel& kernel, const void* body,
                const SimView* views) override {
        auto work = std::make_unique<Work>(Work::Kind::kernel);
        work->launch = {kernel, body, config, current_device(), float_mode(), {}};
        const Lock lock;
        LazyStream& stream = stream_of(handle, current_device());
        SegvHandler::arm(explain);
        check_limits(work->launch);
        work->uses = check_views(memory_, work->launch, views);
        work->launch.suspects = find_suspects(memory_, streams_.scheduler(), work->launch);
        streams_.enqueue(stream, std::move(work));
        ++counts_.launches;
    }

    SimCounts counts() override {
        const Lock lock;
        return counts_;
    }

    void begin_capture(void* handle) override {
        const Lock lock;
        stream_of(handle, current_device()).capture = share<CapturedWork>();
    }

    Captured end_capture(void* handle) override {
        const Lock lock;
        const SharedPtr<CapturedWork> captured = std::move(stream_of(handle, current_device()).capture);
        return captured->empty() ? nullptr : captured;
    }

    void* instantiate(const std::vector<Task>& tasks) override {
        const Lock lock;
        ++counts_.instantiations;
        return new Executable(tasks, options_, streams_, current_device());
    }

    bool update_graph(void* executable, const std::vector<Task>& tasks) override {
        const Lock lock;
        auto& graph = *static_cast<Executable*>(executable);
        check_current(graph.device());
        if (!graph.update(tasks)) return false;
        ++counts_.graph_updates;
        return true;
    }

    void launch_graph(void* handle, void* executable) override {
        const Lock lock;
        LazyStream& stream = stream_of(handle, current_device());
        SegvHandler::arm(explain);
        const auto& graph = *static_cast<Executable*>(executable);
        if (graph.has_host_work()) start_watchdog();
        graph.launch(streams_, stream);
    }

    void destroy_graph(void* executable) override {
        const std::unique_ptr<Executable> graph(static_cast<Executable*>(executable));
        const Lock lock;
        check_current(graph->device());
        graph->destroy_branches();
    }

private:
    // Device memory is accessible only while this lock is held.
    class Lock {
    public:
        Lock() : lock_(instance->mutex_) { holds_lock = true; }
        Lock(const Lock&) = delete;
        Lock& operator=(const Lock&) = delete;
        ~Lock() {
            before_unlock();
            holds_lock = false;
        }

        // Sleeps until a host callback has finished.
        void sleep() {
            before_unlock();
            instance->changed_.wait(lock_);
        }

        void sleep_until(std::chrono::steady_clock::time_point time) {
            before_unlock();
            instance->changed_.wait_until(lock_, time);
        }

    private:
        static void before_unlock() {
            instance->memory_.close();
            instance->streams_.forget_destroyed();
        }

        std::unique_lock<std::mutex> lock_;
    };

    // Host work of the simulator's own.
    class Gate final : public HostWork {
    public:
        void open() {
            const std::lock_guard lock(mutex_);
            is_open_ = true;
            opened_.notify_all();
        }

        void run() override {
            std::unique_lock lock(mutex_);
            opened_.wait(lock, [&] { return is_open_; });
        }

        bool is_ready() override {
            const std::lock_guard lock(mutex_);
            return is_open_;
        }

    private:
        std::mutex mutex_;
        std::condition_variable opened_;
        bool is_open_ = false;
    };

    Engine() {
        __atomic_store_n(&on_atomic, &check_atomic, __ATOMIC_RELAXED);
#if ANYLANE_HAS_ASAN
        __atomic_store_n(&on_unset_read, &check_unset_read, __ATOMIC_RELAXED);
#endif
    }

#if ANYLANE_HAS_ASAN
    // Only a kernel's read is a fault. The compiler takes it that a load cannot throw, so this aborts.
    static void check_unset_read(const void* address, std::size_t bytes) {
        if (!Scheduler::is_running()) return;
        const std::string report = unset_read(instance->memory_.find(address).get(), address, bytes) +
                                   instance->streams_.scheduler().location_suffix();
        std::fprintf(stderr, "anylane: %s\n", report.c_str());
        Backtrace trace;
        trace.capture();
        trace.print();
        std::abort();
    }
#endif

    static void check_atomic(const void* target, std::size_t bytes, bool is_system_update) {
        const tsan::IgnoreAccesses ignore_accesses;
        if (Scheduler::is_running() && (Scheduler::running_spins().count() || is_system_update))
            inspect_atomic(target, bytes, is_system_update);
    }

    // Out of line, so that the common case saves no registers.
    [[gnu::noinline]] static void inspect_atomic(const void* target, std::size_t bytes, bool is_system_update) {
        if (is_system_update && memory_at(target) == Memory::pinned)
            fail_in_kernel(
                "system atomic on pinned memory", "an update is not atomic for the host unless the device ",
                "`has_host_atomics`, which most on PCIe lack; use a managed Array, or only loads and stores");
        SpinDetector& spins = Scheduler::running_spins();
        if (spins.is_due() && spins.is_stuck(target, bytes, memory_at(target) != Memory::device))
            fail_in_kernel("endless spin", "a thread waits for an atomic that only a later thread, block or queue can ",
                           "change, and a GPU need not run that meanwhile; use acc.sync(), or a second launch");
    }

    // Shared memory counts as the device's.
    static Memory memory_at(const void* address) {
        const tsan::IgnoreSync ignore_sync;
        const SharedPtr<Region> region = instance->memory_.find(address);
        return region ? region->kind : Memory::device;
    }

    [[noreturn]] void report(Fault& fault) const {
        fault.reported_before = smaller(fault.reported_before, streams_.next_ticket());
        throw Error(fault.text);
    }

    // A thread starts with no device selected, so that a call which forgets to select one shows on every device. These
    // are faults of the library, and may lie in a destructor, so they abort.
    static int current_device() {
        if (is_in_callback) die("the driver was called from one of its callbacks");
        if (selected < 0) die("the driver was called with no device selected");
        return selected;
    }

    static void check_current(int device) {
        if (current_device() != device) die("the driver was called with another device selected");
    }

    static Marker& marker_of(void* event) { return *static_cast<Marker*>(event); }

    LazyStream& stream_of(void* handle, int device) {
        if (handle == nullptr) {
            if (defaults_[device] == nullptr) defaults_[device] = &streams_.all().emplace_back(device);
            return *defaults_[device];
        }
        for (LazyStream& stream : streams_.all())
            if (&stream == handle && stream.device == device && !stream.is_destroyed) return stream;
        fail("Queue on ", sim_names[device], ": the adopted stream is not one of this device's, or is gone; adopt the ",
             "native() of a queue that outlives this one");
    }

    // A wait would invalidate a capture. A captured event never happens, and a captured callback runs in every replay.
    LazyStream& uncaptured_stream(void* handle) {
        LazyStream& stream = stream_of(handle, current_device());
        if (stream.capture) die("a wait, an event or a callback was put on a stream that is being captured");
        return stream;
    }

    // Under the lock.
    void enqueue_transfer(void* handle, const Transfer& transfer) {
        auto work = std::make_unique<Work>(Work::Kind::copy);
        work->copy = BoxCopy::of(transfer);
        LazyStream& stream = stream_of(handle, current_device());
        SegvHandler::arm(explain);
        work->uses = check_copy(memory_, work->copy, stream.device);
        streams_.enqueue(stream, std::move(work));
    }

    void enqueue_host_work(void* handle, SharedPtr<HostWork> host) {
        auto work = std::make_unique<Work>(Work::Kind::host);
        work->host = std::move(host);
        const Lock lock;
        start_watchdog();
        streams_.enqueue(uncaptured_stream(handle), std::move(work));
    }

    void enqueue_marker(void* handle, Work::Kind kind, void* event) {
        const Lock lock;
        streams_.enqueue(uncaptured_stream(handle), kind, marker_of(event).self);
    }

    static void spawn(void* (*run)(void*), void* argument) {
        pthread_t thread;
        if (pthread_create(&thread, nullptr, run, argument) != 0)
            fail("the simulator cannot start a thread for a callback; raise `ulimit -u`");
        pthread_detach(thread);
    }

    // A callback is ordered after its stream's work, and not after the thread that happens to start it.
    static void start_on_host(LazyStream& stream) {
        const tsan::IgnoreSync ignore_sync;
        spawn(run_on_host, &stream);
    }

    static void* run_on_host(void* handle) {
        LazyStream& stream = *static_cast<LazyStream*>(handle);
        SharedPtr<HostWork> host;
        {
            const tsan::IgnoreSync ignore_sync;
            const tsan::IgnoreAccesses ignore_accesses;
            const Lock lock;
            Work& work = *stream.pending.front();
            host = std::move(work.host);
            const SharedPtr<Fault>& fault = work.fault_stream(stream).fault;
            host->follows_fault = fault && fault->reaches(work.ticket);
        }
        tsan::acquire(stream.race_state.clock);
        is_in_callback = true;
        host->run();
        host.reset();
        tsan::release(stream.race_state.clock);
        const Lock lock;
        Streams::finish_host_work(stream);
        instance->changed_.notify_all();
        return nullptr;
    }

    void start_watchdog() {
        if (has_watchdog_ || is_exiting_) return;
        spawn(watchdog_main, nullptr);
        has_watchdog_ = true;
    }

    // A program may wait for a callback in ways that the simulator cannot see. So this thread runs the callbacks, and
    // the work of destroyed streams, that have been pending for longer than `patience`.
    static void* watchdog_main(void*) {
        constexpr std::chrono::milliseconds patience{50};
        Lock lock;
        Streams& streams = instance->streams_;
        Ticket overdue = 0;
        Ticket seen = streams.next_ticket();
        auto deadline = std::chrono::steady_clock::now() + patience;
        for (bool any_left = true; any_left;) {
            lock.sleep_until(deadline);
            if (instance->is_exiting_) break;
            if (const auto now = std::chrono::steady_clock::now(); now >= deadline) {
                overdue = std::exchange(seen, streams.next_ticket()) - 1;
                deadline = now + patience;
            }
            any_left = false;
            for (LazyStream& stream : streams.all()) {
                const Ticket last = stream.is_destroyed ? streams.next_ticket() : stream.last_host_work;
                streams.advance(stream, smaller(last, overdue), Effort::poll);
                any_left = any_left || !streams.advance(stream, last, Effort::peek);
            }
        }
        instance->has_watchdog_ = false;
        return nullptr;
    }

    // Runs the work of destroyed streams, except where it waits for an event that has not happened.
    void finish_at_exit() {
        if (holds_lock || is_in_callback) return;
        Lock lock;
        is_exiting_ = true;
        changed_.notify_all();
        for (;; lock.sleep()) {
            bool is_blocked = false;
            bool is_busy = false;
            for (LazyStream& stream : streams_.all())
                if (stream.is_destroyed && !streams_.advance(stream, streams_.next_ticket(), Effort::poll))
                    is_blocked = true;
            for (const LazyStream& stream : streams_.all()) is_busy = is_busy || stream.is_on_host;
            if (!is_blocked || !is_busy) return;
        }
    }

    static std::string explain(const void* address) {
        const bool is_on_device = holds_lock;
        std::unique_lock lock(instance->mutex_, std::defer_lock);
        if (!is_on_device) lock.lock();
        const Scheduler& scheduler = instance->streams_.scheduler();
        const SharedPtr<Region> region = instance->memory_.find(address);
        if (Scheduler::is_running())
            return fault_in_kernel(scheduler, region.get(), address) + scheduler.location_suffix();
        return region ? fault_on_host(*region, address) : "";
    }

    static inline Engine* instance = nullptr;
    static inline thread_local int selected = -1;
    static inline thread_local bool is_in_callback = false;
    static inline thread_local bool holds_lock = false;

    std::mutex mutex_;
    std::condition_variable changed_;
    Options options_;
    AddressSpace memory_{options_.memory_bytes, options_.poison_word()};
    Streams streams_{options_, memory_, start_on_host};
    LazyStream* defaults_[sim_device_count] = {};
    SimCounts counts_;
    bool has_watchdog_ = false;
    bool is_exiting_ = false;
};

}  // namespace sim
}  // namespace unit

ANYLANE_IMPL SimEngine& sim_engine() { return shared_sim_engine(sim::Engine::create); }

}  // namespace anylane::detail
