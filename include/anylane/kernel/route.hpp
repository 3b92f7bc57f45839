// The one switch from a queue's device to a back end's compiled code.
#pragma once

#include <anylane/kernel/bound.hpp>
#include <anylane/runtime/discovery.hpp>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

// Calls `visit(Api{})` with the table of a GPU that the unit can launch on, and with that GPU current.
template <class Visit>
void with_gpu_table([[maybe_unused]] const Device& device, [[maybe_unused]] const Visit& visit) {
#if ANYLANE_HAS_CUDA || ANYLANE_HAS_HIP
    if (backend_of(device) == Vendor::backend) {
        const Vendor::Current current(record_of(device).state.ordinal);
        visit(Vendor{});
    }
#endif
#if ANYLANE_HAS_SIM
    if (backend_of(device) == Sim::backend) {
        const Sim::Current current(record_of(device).state.ordinal);
        visit(Sim{});
    }
#endif
}

inline bool is_cpu(const Queue& queue) { return backend_of(queue.device()) == Backend::cpu; }

// The checks that come before every launch. Returns the number of items.
template <int Rank>
Index begin_launch(const char* call, const Queue& queue, const Shape<Rank>& shape) {
    check_can_launch(call, queue.device());
    check_may_use(call, stream_of(queue));
    return checked_size(call, queue.device().name(), shape);
}

#if !ANYLANE_DEVICE_PASS
template <class Body>
void launch_on_cpu(const Queue& queue, const Body& body, Index items, Index scratch_bytes = 0) {
    stream_of(queue).run_on_cpu(make_cpu_job(body, items, scratch_bytes));
}
#endif

}  // namespace unit
}  // namespace anylane::detail
