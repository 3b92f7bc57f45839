// The simulator's table: the GPU back end's third, which runs on the host and reports what a GPU would punish.
#pragma once

#include <anylane/backend/gpu/sim/engine.hpp>
#include <anylane/backend/gpu/sim/thread.hpp>

// ThreadSanitizer's reports are cleanest if a thread that waits is one call deep.
#if ANYLANE_HAS_TSAN
#define ANYLANE_ONE_CALL __attribute__((flatten))
#else
#define ANYLANE_ONE_CALL
#endif

namespace anylane::detail {

struct ListViews {
    template <class T, int Rank>
    ANYLANE_HOST void operator()(int argument, const View<T, Rank>& view) const {
        *next++ = {argument, view.data(), span_of(view) * Index{sizeof(T)}};
    }

    SimView*& next;
};

inline namespace ANYLANE_UNIT {

struct Sim {
    static constexpr Backend backend = Backend::sim;
    static constexpr Index max_pitch = sim_max_pitch;

    class Current {
    public:
        explicit Current(int ordinal) : previous_(engine().select(ordinal)) {}
        Current(const Current&) = delete;
        Current& operator=(const Current&) = delete;
        ~Current() { engine().select(previous_); }

    private:
        int previous_;
    };

    static int device_count() {
        engine();  // so that a bad option throws before there are devices
        return sim_device_count;
    }

    static DeviceInfo describe(int ordinal) {
        return {.name = sim_names[ordinal],
                .model = "simulated GPU",
                .instruction_set = isa::Gpu::name,
                .backend = backend,
                .compute_units = 4,
                .warp_size = sim_warp_sizes[ordinal],
                .max_threads = sim_max_threads,
                .max_shared_bytes = sim_max_shared_bytes,
                .memory_bytes = engine().memory_bytes()};
    }

    static void* allocate(std::size_t bytes, Memory kind) { return engine().allocate(bytes, kind); }
    static void deallocate(void* data, Memory) { engine().deallocate(data); }
    static void lend(void* stream, const Loan& loan, bool idle) { engine().lend(stream, loan, idle); }
    static void take_back(const Loan& loan, bool /*idle*/) { engine().take_back(loan); }

    static void* create_stream() { return engine().create_stream(); }
    static void destroy_stream(void* stream) { engine().destroy_stream(stream); }
    static void wait_for_stream(void* stream) { engine().finish_stream(stream, Effort::wait); }
    static bool stream_is_idle(void* stream) { return engine().finish_stream(stream, Effort::poll); }

    static void* create_event(bool timed) { return engine().create_event(timed); }
    static void destroy_event(void* event) { engine().destroy_event(event); }
    static void record_event(void* stream, void* event) { engine().record_event(stream, event); }
    static void wait_for_event(void* event) { engine().finish_event(event, Effort::wait); }
    static bool event_is_done(void* event) { return engine().finish_event(event, Effort::poll); }
    static bool event_is_known_done(void* event) { return engine().finish_event(event, Effort::look); }
    static double seconds_between(void* earlier, void* later) { return engine().seconds_between(earlier, later); }

    static void enqueue_wait(void* stream, void* event) { engine().enqueue_wait(stream, event); }
    static void enqueue_host(void* stream, SharedPtr<HostWork> work) { engine().enqueue_host(stream, std::move(work)); }
    static void enqueue_copy(void* stream, void* to, const void* from, Index bytes, const Transfer::Axis& rows) {
        engine().enqueue_copy(stream, to, from, bytes, rows);
    }

    template <class Body>
    static void launch(void* stream, const LaunchConfig& config, const Body& body) {
        // Room for as many views as the body could hold, and the end.
        SimView views[divide_up(sizeof(body.bound), sizeof(View<char>)) + 1] = {};
        SimView* next = views;
        body.bound.visit_views(ListViews{next});
        const SimKernel kernel{signature<typename decltype(body.bound)::Kernel>(),
                               {run<Body, 32>, run < Body, Body::uses_block ? 64 : 32 > },
                               destroy<Body>,
                               sizeof(Body),
                               Body::fixed_threads,
                               ANYLANE_HAS_TSAN != 0};
        engine().launch(stream, config, kernel, new Body(body), views);
    }

    // The simulator counts no registers.
    template <class Body>
    static int best_threads(Index /*shared_bytes*/) {
        return 256;
    }

    static void begin_capture(void* stream) { engine().begin_capture(stream); }
    static Captured end_capture(void* stream) { return engine().end_capture(stream); }
    static void* instantiate(const std::vector<Task>& tasks) { return engine().instantiate(tasks); }
    static void launch_graph(void* stream, void* executable) { engine().launch_graph(stream, executable); }
    static void destroy_graph(void* executable) { engine().destroy_graph(executable); }

private:
    using Effort = SimEngine::Effort;

    static SimEngine& engine() { return sim_engine(sim::Engine::create); }

    template <class Body, int WarpSize>
    ANYLANE_ONE_CALL static void run(const void* body) {
        static_cast<const Body*>(body)->template run<SimThread<WarpSize>>();
    }

    template <class Body>
    static void destroy(const void* body) {
        delete static_cast<const Body*>(body);
    }
};

}  // namespace unit
}  // namespace anylane::detail

#undef ANYLANE_ONE_CALL
