// SYCL's table. It needs DPC++, for its queries of the work-item, local memory, barriers of a queue, and graphs.
#pragma once

#include <anylane/backend/gpu/box_copy.hpp>
#include <anylane/backend/gpu/grid.hpp>
#include <anylane/backend/gpu/plain_driver.hpp>
#include <anylane/backend/gpu/words.hpp>
#include <anylane/backend/intrinsics.hpp>
#include <anylane/backend/system.hpp>
#include <anylane/core/names.hpp>

#if ANYLANE_HAS_SYCL
// <sycl/sycl.hpp> would take twice as long to parse.
#include <sycl/ext/oneapi/experimental/enqueue_functions.hpp>
#include <sycl/ext/oneapi/experimental/graph.hpp>
#include <sycl/platform.hpp>
#include <sycl/properties/queue_properties.hpp>
#include <sycl/usm.hpp>
#if ANYLANE_DEVICE_PASS
#include <sycl/atomic_fence.hpp>
#include <sycl/atomic_ref.hpp>
#include <sycl/ext/oneapi/work_group_static.hpp>
#include <sycl/group_algorithm.hpp>
#include <sycl/group_barrier.hpp>
#endif

namespace anylane::detail {

namespace oneapi = ::sycl::ext::oneapi::experimental;

// Block kernels require this of their sub-groups. All of Intel's devices have it, and compile it far faster than 32.
inline constexpr int sycl_warp_size = 16;

#if ANYLANE_DEVICE_PASS
template <class T, int Count>
inline oneapi::work_group_static<Words<Count * sizeof(T), alignof(T)>> sycl_scratch;

// A short warp is a short sub-group, so the members are always all of its lanes.
struct VendorThread {
    using isa_type = isa::Gpu;
    static constexpr Backend backend = Backend::sycl;
    static constexpr int warp_size = sycl_warp_size;

    ANYLANE_INLINE static auto item() { return ::sycl::ext::oneapi::this_work_item::get_nd_item<2>(); }
    ANYLANE_INLINE static auto warp() { return ::sycl::ext::oneapi::this_work_item::get_sub_group(); }

    ANYLANE_INLINE static constexpr bool block_atomics_are_plain() { return false; }
    ANYLANE_INLINE static unsigned block() { return static_cast<unsigned>(item().get_group(1)); }
    ANYLANE_INLINE static unsigned thread() { return static_cast<unsigned>(item().get_local_id(1)); }
    ANYLANE_INLINE static unsigned threads() { return static_cast<unsigned>(item().get_local_range(1)); }
    ANYLANE_INLINE static Index row() { return static_cast<Index>(item().get_global_id(0)); }
    ANYLANE_INLINE static Index column() { return static_cast<Index>(item().get_global_id(1)); }
    ANYLANE_INLINE static void sync(Site) { ::sycl::group_barrier(item().get_group()); }
    ANYLANE_INLINE static void sync_warp(std::uint64_t /*members*/, Site) { ::sycl::group_barrier(warp()); }

    template <class T, int Count>
    ANYLANE_INLINE static T* scratch() {
        return reinterpret_cast<T*>(&sycl_scratch<T, Count>);
    }

    ANYLANE_INLINE static std::uint64_t ballot(bool vote, std::uint64_t members, Site) {
        return ::sycl::reduce_over_group(warp(), unsigned{vote} << thread() % warp_size, ::sycl::plus<>()) & members;
    }

    template <class T>
    ANYLANE_INLINE static T shuffle(const T& value, int lane, std::uint64_t /*members*/, Site) {
        return detail::move_by_words(value, [&](unsigned word) ANYLANE_INLINE_LAMBDA {
            return ::sycl::select_from_group(warp(), word, static_cast<unsigned>(lane));
        });
    }
};

struct VendorAtomics {
    template <Atomic Op, class T>
    static constexpr bool has = Integer<T> || Op == Atomic::add;

    template <Atomic Op, class T>
    ANYLANE_INLINE static T update(T* target, T value, Order order, Reach reach) {
        const Ref<T> own(*target);
        if constexpr (Op == Atomic::add) return own.fetch_add(value, order_of(order), scope_of(reach));
        else if constexpr (Op == Atomic::min) return own.fetch_min(value, order_of(order), scope_of(reach));
        else if constexpr (Op == Atomic::max) return own.fetch_max(value, order_of(order), scope_of(reach));
        else if constexpr (Op == Atomic::bit_and) return own.fetch_and(value, order_of(order), scope_of(reach));
        else if constexpr (Op == Atomic::bit_or) return own.fetch_or(value, order_of(order), scope_of(reach));
        else if constexpr (Op == Atomic::bit_xor) return own.fetch_xor(value, order_of(order), scope_of(reach));
        else return own.exchange(value, order_of(order), scope_of(reach));
    }

    template <class T>
    ANYLANE_INLINE static T compare_exchange(T* target, T expected, T desired, Order order, Reach reach) {
        Ref<T>(*target).compare_exchange_strong(expected, desired, order_of(order), order_of(load_model(order)),
                                                scope_of(reach));
        return expected;
    }

    template <class T>
    ANYLANE_INLINE static T load(const T* source, Order order, Reach reach) {
        return Ref<T>(*const_cast<T*>(source)).load(order_of(load_model(order)), scope_of(reach));
    }

    template <class T>
    ANYLANE_INLINE static void store(T* target, T value, Order order, Reach reach) {
        Ref<T>(*target).store(value, order_of(store_model(order)), scope_of(reach));
    }

    ANYLANE_INLINE static void fence(Order order, Reach reach) {
        if (order != Order::relaxed) ::sycl::atomic_fence(order_of(order), scope_of(reach));
    }

private:
    template <class T>
    using Ref = ::sycl::atomic_ref<T, ::sycl::memory_order::relaxed, ::sycl::memory_scope::device>;

    ANYLANE_INLINE static ::sycl::memory_order order_of(auto model) {
        using enum ::sycl::memory_order;
        const auto order = static_cast<Order>(model);
        if (!acquires(order)) return releases(order) ? release : relaxed;
        return order == Order::seq_cst ? seq_cst : releases(order) ? acq_rel : acquire;
    }

    ANYLANE_INLINE static ::sycl::memory_scope scope_of(Reach reach) {
        using enum ::sycl::memory_scope;
        return reach == Reach::block ? work_group : reach == Reach::system ? system : device;
    }
};
#define ANYLANE_ON_DEVICE(...) __VA_ARGS__
#else
#define ANYLANE_ON_DEVICE(...)
#endif

// DPC++ runs the host tasks of all queues on one thread unless told otherwise, and a queue that waits holds it.
inline const int has_host_task_threads = set_default_variable("SYCL_QUEUE_THREAD_POOL_SIZE", "64");

// The capture of a graph's node. The library's commands are kept as functions, since not every device has SYCL's graphs
// and not all of those take copies. One of those graphs catches what the node submits to the native queue itself.
struct SyclCapture {
    void* stream;
    SyclCapture* outer;
    std::vector<Command> commands;
    std::optional<oneapi::command_graph<>> native;
};
ANYLANE_SHARED inline constinit thread_local SyclCapture* sycl_capture = nullptr;

inline namespace ANYLANE_UNIT {

// The body travels as its bytes, so that a kernel may take whatever the other back ends copy. DPC++ finds a kernel by
// its type's name, which the unnamed namespaces of two sources may share, so the source is a part of that.
template <class Body, std::uint64_t Source = hash_of(__BASE_FILE__)>
struct SyclLoop {
    Plain<Body> bytes;

    const Body& body() const { return reinterpret_cast<const Body&>(bytes); }
    void operator()(::sycl::nd_item<2> /*own*/) const { ANYLANE_ON_DEVICE(body().template run<VendorThread>()); }
};

template <class Body, class Loop = SyclLoop<Body>>
struct SyclBlocks {
    Loop loop;
    ::sycl::local_accessor<Words<16, 16>> shared;

    [[sycl::reqd_sub_group_size(sycl_warp_size)]] void operator()(::sycl::nd_item<2> /*own*/) const {
        ANYLANE_ON_DEVICE(loop.body().template run_with<VendorThread>(reinterpret_cast<char*>(&shared[0])));
    }
};

// The half of the table that is compiled with each kernel. A stream is a `sycl::queue*`.
struct Vendor {
    using Range = ::sycl::nd_range<2>;
    static constexpr Backend backend = Backend::sycl;
    static constexpr bool launches_rows = true;

    template <class Body>
    static void launch(void* stream, const LaunchConfig& config, const Body& body) {
        enqueue(stream, config, &body, sizeof(Body), add_kernel<Body>);
    }

    template <class Body>
    static int best_threads(Index /*shared_bytes*/) {
        return 256;  // SYCL tells nothing of a kernel's occupancy
    }

    static ::sycl::queue& queue_of(void* stream) { return *static_cast<::sycl::queue*>(stream); }
    static bool is_captured(void* stream) { return sycl_capture != nullptr && sycl_capture->stream == stream; }

    // Turns SYCL's exceptions, the asynchronous ones too, into an Error. Wrap each call that may throw.
    template <class F, class... Arguments>
    static auto checked(const char* call, F function, const Arguments&... arguments) try {
        return std::invoke(function, arguments...);
    } catch (const ::sycl::exception& error) {
        const bool lacks_double = __builtin_strstr(error.what(), "fp64") != nullptr;
        fail(call, " on sycl:", selected_gpu, ": ", error.what(),
             lacks_double ? "; this device has no `double`, so use float in the kernel, and optimise it" : "");
    }

    // Calls `command` with the stream's queue, now or in each run of the graph that is being recorded.
    static void submit(const char* call, void* stream, const std::function<void(::sycl::queue&)>& command) {
        const auto run = [call, command](void* on) { checked(call, [&] { command(queue_of(on)); }); };
        if (!is_captured(stream)) return run(stream);
        keep_native_commands(*sycl_capture);
        sycl_capture->commands.emplace_back(run);
    }

    static void keep_native_commands(SyclCapture& capture) {
        checked("recording", [&, queue = queue_of(capture.stream)]() mutable {
            if (capture.native && capture.native->get_nodes().empty()) return;
            if (auto graph = std::exchange(capture.native, std::nullopt)) {
                graph->end_recording();
                capture.commands.emplace_back([ready = graph->finalize()](void* on) {
                    checked("Graph::run", [&] { queue_of(on).ext_oneapi_graph(ready); });
                });
            }
            if (queue.get_device().has(::sycl::aspect::ext_oneapi_limited_graph))
                capture.native.emplace(queue).begin_recording(queue);
            else if (queue.ext_oneapi_get_last_event()) fail("this device has no SYCL graphs");
        });
    }

private:
    template <class Body>
    static void add_kernel(::sycl::handler& group, const Range& range, std::size_t shared_words, const void* body) {
        const auto& bytes = *static_cast<const Plain<Body>*>(body);
        if constexpr (Body::uses_block) group.parallel_for(range, SyclBlocks<Body>{{bytes}, {shared_words, group}});
        else group.parallel_for(range, SyclLoop<Body>{bytes});
    }

    static void enqueue(void* stream, const LaunchConfig& config, const void* body, std::size_t bytes,
                        void (*add)(::sycl::handler&, const Range&, std::size_t, const void*)) {
        const auto threads = static_cast<std::size_t>(config.threads);
        const auto words = static_cast<std::size_t>(divide_up(larger<Index>(config.shared_bytes, 1), 16));
        const Range range({config.rows, config.blocks * threads}, {static_cast<unsigned>(config.block_rows), threads});
        const auto run = [=](::sycl::queue& queue, const void* own) {
            oneapi::submit(queue, [&](::sycl::handler& group) { add(group, range, words, own); });
        };
        if (!is_captured(stream)) return checked("launch", [&] { run(queue_of(stream), body); });
        std::vector<Words<memory_alignment, memory_alignment>> kept(divide_up(bytes, memory_alignment));
        __builtin_memcpy(kept.data(), body, bytes);
        submit("Graph::run", stream, [run, kept](::sycl::queue& queue) { run(queue, kept.data()); });
    }
};

class VendorDriver final : public PlainDriver, Vendor {
public:
    static GpuDriver& instance() {
        static auto* const immortal = checked("devices", [] { return new VendorDriver; });
        return *immortal;
    }

    int device_count() override { return static_cast<int>(devices_.size()); }
    bool is_gpu(int ordinal) override { return checked("devices", &::sycl::device::is_gpu, device(ordinal)); }
    DeviceInfo describe(int ordinal) override { return checked("devices", info_of, device(ordinal), ordinal); }

    int platform_of(int ordinal) override {
        const auto platform = [&](int of) { return checked("devices", &::sycl::device::get_platform, device(of)); };
        while (ordinal > 0 && platform(ordinal - 1) == platform(ordinal)) --ordinal;
        return ordinal;
    }

    Location locate(const void* address) override {
        const Usm kind = checked("copy", [&] { return ::sycl::get_pointer_type(address, context()); });
        if (kind == Usm::unknown || kind == Usm::host) return kind == Usm::host ? Location::mapped : Location::pageable;
        const auto is_own = [&] { return ::sycl::get_pointer_device(address, context()) == device(); };
        return checked("copy", is_own) ? Location::device : Location::other;
    }

    void* create_event(bool timed) override { return new Marker{{}, timed}; }
    void destroy_event(void* event) override { delete static_cast<Marker*>(event); }
    void* create_stream() override { return new ::sycl::queue(make_queue(::sycl::property::queue::in_order())); }
    void destroy_stream(void* stream) override { delete &queue_of(stream); }

    void check_adoptable(void* stream) override {
        const auto is_own = [&](auto& its) { return its.get_device() == device() && its.get_context() == context(); };
        if (stream == nullptr || !queue_of(stream).is_in_order() || !checked("Queue", is_own, queue_of(stream)))
            fail("Queue on sycl:", selected_gpu, ": adopt an in-order queue of this device and its default context");
    }

    bool is_capturing(void* stream) override {
        return checked("Queue", &::sycl::queue::ext_oneapi_get_state, queue_of(stream)) ==
               oneapi::queue_state::recording;
    }

    bool finish_stream(void* stream, Effort effort) override {
        if (effort == Effort::wait) checked("wait", [&] { queue_of(stream).wait_and_throw(); });
        return effort == Effort::wait || checked("polling", [&] { return queue_of(stream).ext_oneapi_empty(); });
    }

    // A queue that profiles is slower to launch on, and an adopted one may not. So another takes the time, in between.
    void record_event(void* stream, void* event) override {
        checked("record", [&] {
            event_of(event) = queue_of(stream).ext_oneapi_submit_barrier();
            if (!static_cast<Marker*>(event)->is_timed) return;
            event_of(event) = clock().single_task(event_of(event), [] {});
            enqueue_wait(stream, event);
        });
    }

    bool finish_event(void* event, Effort effort) override {
        const auto status = [&] { return event_of(event).get_info<::sycl::info::event::command_execution_status>(); };
        if (effort == Effort::wait) checked("wait", [&] { event_of(event).wait_and_throw(); });
        return effort == Effort::wait || checked("polling", status) == ::sycl::info::event_command_status::complete;
    }

    double seconds_between(void* earlier, void* later) override {
        using End = ::sycl::info::event_profiling::command_end;
        const auto end = [](void* event) { return static_cast<Index>(event_of(event).get_profiling_info<End>()); };
        return checked("elapsed", [&] { return 1e-9 * static_cast<double>(end(later) - end(earlier)); });
    }

    // A barrier would block the caller while a host task holds the event.
    void enqueue_wait(void* stream, void* event) override {
        checked("wait_for", [&] { queue_of(stream).single_task(event_of(event), [] {}); });
    }

    // The task drops its share as it ends. SYCL would keep it for longer.
    void enqueue_host(void* stream, SharedPtr<HostWork> work) override {
        const auto task = [kept = share<SharedPtr<HostWork>>(std::move(work))] { std::exchange(*kept, {})->run(); };
        checked("host", [&] { queue_of(stream).submit([&](::sycl::handler& group) { group.host_task(task); }); });
    }

    // Row by row: DPC++ may make a 2D copy with a kernel, which cannot reach pageable memory.
    void enqueue_copy(void* stream, void* to, const void* from, Index bytes, const Transfer::Axis& rows) override {
        submit("copy", stream, [=](::sycl::queue& queue) {
            for (Index row = 0; row < rows.extent; ++row)
                oneapi::memcpy(queue, static_cast<char*>(to) + row * rows.to_pitch,
                               static_cast<const char*>(from) + row * rows.from_pitch, static_cast<std::size_t>(bytes));
        });
    }

    void enqueue_box_copy(void* stream, const Transfer& transfer) override {
        const BoxCopyBody body{BoxCopy::of(transfer)};
        launch(stream, {body.blocks, BoxCopy::threads, 0}, body);
    }

    void begin_capture(void* stream) override {
        keep_native_commands(*(sycl_capture = new SyclCapture{stream, sycl_capture, {}, {}}));
    }

    Captured end_capture(void* stream) override {
        if (!is_captured(stream)) return nullptr;
        const Owned<SyclCapture> capture(std::exchange(sycl_capture, sycl_capture->outer));
        keep_native_commands(*capture);
        if (capture->native) checked("recording", [&] { capture->native->end_recording(); });
        return as_captured(std::move(capture->commands));
    }

private:
    using Usm = ::sycl::usm::alloc;
    struct Marker {
        ::sycl::event event;
        bool is_timed;
    };

    static ::sycl::event& event_of(void* event) { return static_cast<Marker*>(event)->event; }
    const ::sycl::device& device(int ordinal = selected_gpu) const { return devices_.data()[ordinal]; }
    ::sycl::context context() const { return device().get_platform().khr_get_default_context(); }

    static DeviceInfo info_of(const ::sycl::device& own, int ordinal) {
        namespace info = ::sycl::info::device;
        int width = 1;
        for (const std::size_t size : own.get_info<info::sub_group_sizes>())
            if (width != sycl_warp_size) width = static_cast<int>(size);
        return {.name = concat("sycl:", ordinal),
                .model = own.get_info<info::name>(),
                .instruction_set = "spir64",
                .backend = backend,
                .compute_units = static_cast<int>(own.get_info<info::max_compute_units>()),
                .warp_size = width,
                .max_threads = static_cast<int>(smaller<std::size_t>(own.get_info<info::max_work_group_size>(), 1024)),
                .max_shared_bytes = static_cast<Index>(own.get_info<info::local_mem_size>()),
                .memory_bytes = static_cast<Index>(own.get_info<info::global_mem_size>()),
                .has_host_atomics = own.has(::sycl::aspect::usm_atomic_host_allocations),
                .has_double = own.has(::sycl::aspect::fp64)};
    }

    void free_unaligned(void* start) override { ::sycl::free(start, context()); }
    void* allocate_unaligned(std::size_t bytes, Memory kind) override {
        const Usm usm = kind == Memory::device ? Usm::device : kind == Memory::pinned ? Usm::host : Usm::shared;
        return checked("allocating", [&] { return ::sycl::malloc(bytes, device(), context(), usm); });
    }

    ::sycl::queue make_queue(const ::sycl::property_list& properties) const {
        const auto rethrow = [](const ::sycl::exception_list& errors) { std::rethrow_exception(*errors.begin()); };
        return checked("Queue", [&] { return ::sycl::queue(context(), device(), rethrow, properties); });
    }

    ::sycl::queue clock() {
        const Lock lock(clocks_mutex_);
        std::optional<::sycl::queue>& own = clocks_[selected_gpu];
        return own ? *own : own.emplace(make_queue(::sycl::property::queue::enable_profiling()));
    }

    std::vector<::sycl::device> devices_ = ::sycl::device::get_devices();  // platform by platform
    Mutex clocks_mutex_;
    std::unordered_map<int, std::optional<::sycl::queue>> clocks_;
};

}  // namespace unit
}  // namespace anylane::detail
#undef ANYLANE_ON_DEVICE
#endif
