// The one switch from a queue's device to a back end's compiled code.
#pragma once

#include <anylane/kernel/arguments.hpp>
#include <anylane/runtime/discovery.hpp>

namespace anylane::detail {

// A library kernel that gains nothing from wider vectors sets this, and is compiled for the baseline set only.
template <class F>
concept StaysOnBaseline = requires { requires F::anylane_baseline_only; };

// About how much memory a launch touches: all of its views, but no more of each than `most_items`.
template <class Closure>
[[gnu::cold]] ANYLANE_HOST Index bytes_touched(const Closure& bound, Index most_items) {
    Index bytes = 0;
    bound.visit_views([&]<class T, int Rank>(int, const View<T, Rank>& view) {
        bytes += smaller(view.size(), most_items) * Index{sizeof(T)};
    });
    return bytes;
}

inline namespace ANYLANE_UNIT {

// Calls `visit(Api{})` with the table of a GPU that the unit can launch on, and with that GPU current.
template <class Visit>
void with_gpu_table([[maybe_unused]] const Device& device, [[maybe_unused]] const Visit& visit) {
#if ANYLANE_HAS_VENDOR
    if (backend_of(device) == Vendor::backend) {
        const CurrentDevice current(state_of(device));
        visit(Vendor{});
    }
#endif
#if ANYLANE_HAS_SIM
    if (backend_of(device) == Sim::backend) {
        const CurrentDevice current(state_of(device));
        visit(Sim{});
    }
#endif
}

inline bool is_cpu(const Queue& queue) { return backend_of(queue.device()) == Backend::cpu; }

// The checks that come before every launch. Returns the number of items.
template <int Rank>
Index begin_launch(Call call, const Shape<Rank>& shape) {
    check_can_launch(call.name, call.queue.device());
    check_may_use(call.name, stream_of(call.queue));
    return checked_size(call.name, call.queue.device().name(), shape);
}

template <int Rank>
Index begin_launch(Call call, const Box<Rank>& box) {
    const Index size = detail::begin_launch(call, box.shape);
    constexpr Index limit = highest<Index> / 2;
    for (int axis = 0; axis < Rank; ++axis)
        if (box.origin[axis] < -limit || box.origin[axis] > limit - box.shape[axis])
            call.fail("the box ", box.shape, " at ", box.origin, " lies too far out for 64 bits");
    return size;
}

#if !ANYLANE_DEVICE_PASS
// The lanes of T in a pack of the body that `pick_trampoline` picks.
template <class T, bool Dispatches>
int chosen_width() {
    if constexpr (Dispatches) return with_chosen_isa([](auto set) { return natural_width<T, decltype(set)>; });
    else return natural_width<T, isa::Native>;
}

// Sets the job's function, body and kernel, and runs it.
template <class Body>
void launch_on_cpu(const Queue& queue, const Body& body, CpuJob& job) {
    job.function = pick_trampoline<Body>();
    job.body = &body;
    job.kernel = &cpu_kernel<Body>();
    stream_of(queue).run_on_cpu(job);
}
#endif

}  // namespace unit
}  // namespace anylane::detail
