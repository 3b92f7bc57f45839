// The choice of library for a queue, and how that library's failures reach the caller.
#pragma once

#include <anylane/algorithm/fill.hpp>
#include <anylane/interop/linalg/lapack.hpp>
#include <anylane/interop/linalg/vendor.hpp>

namespace anylane::detail::algebra {

// What a status above 0 means.
enum class Failure : std::uint8_t { singular, indefinite, not_finite, no_convergence };

// A host function that throws for the first matrix with a status.
struct ThrowOnFailure {
    const char* call;
    Device device;
    const int* statuses;
    Index count;
    Failure failure;

    ANYLANE_HOST void operator()() const {
        for (Index k = 0; k < count; ++k) {
            if (statuses[k] == 0) continue;
            const std::string start = concat(call, " on ", device.name(), ": ",
                                             count == 1 ? "the matrix" : concat("matrix ", k, " of the stack"));
            const int pivot = statuses[k] - 1;
            if (failure == Failure::singular) fail(start, " is singular: pivot ", pivot, ", counted from 0, is zero");
            if (failure == Failure::indefinite)
                fail(start, " is not positive definite: pivot ", pivot, ", counted from 0, is not positive");
            fail(start, failure == Failure::not_finite ? " holds a NaN or an infinity" : " did not converge");
        }
    }
};

inline namespace ANYLANE_UNIT {

// An int for each matrix, on the device.
class Statuses {
public:
    Statuses(Call call, Index count) : call_(call), memory_(call.queue, count) {}

    int* data() const { return memory_.view().data(); }

    int* zeroed() const {
        View<int> all = memory_.view();
        int zero = 0;
        loop<void>(call_, all.shape(), Fill{}, all, zero);
        return data();
    }

    // Enqueues the test of the statuses. It does not wait, so an `Error` comes as that of any host function.
    void check(Failure failure) const {
        const Queue& queue = call_.queue;
        const Index count = memory_.view().size();
        if (is_cpu(queue)) return queue.host(ThrowOnFailure{call_.name, queue.device(), data(), count, failure});
        const ScratchBytes pinned(Access::state(queue), count * Index{sizeof(int)}, Memory::pinned);
        auto* const on_host = static_cast<int*>(pinned.data());
        anylane::copy(queue, memory_.view(), View<int>(on_host, count));
        queue.host(ThrowOnFailure{call_.name, queue.device(), on_host, count, failure});
    }

private:
    Call call_;
    Scratch<int> memory_;
};

}  // namespace unit

inline namespace ANYLANE_LINALG_UNIT {

// The checks that come before any work, for an operand of this shape.
template <int Rank>
void begin_call(Call call, const Shape<Rank>& shape) {
    detail::begin_launch(call, shape);
    const Backend backend = backend_of(call.queue.device());
    if (backend != Backend::cpu && backend != Backend::sim && backend != Backend::cuda)
        call.fail("linalg has no library for this kind of GPU; copy the arrays to a CPU or a CUDA device");
#if defined(ANYLANE_NO_LAPACKE)
    if (backend != Backend::cuda)
        call.fail("this source was compiled with ANYLANE_NO_LAPACKE, so its linear algebra runs only on CUDA devices; "
                  "leave that out, or link anylane::linalg in place of anylane::linalg_gpu");
#endif
    if (larger(larger(shape[Rank - 2], shape[Rank - 1]), matrices_in(shape)) > highest<int>)
        call.fail("the shape ", shape, " is too large for the 32-bit extents of LAPACK and BLAS");
}

// Enqueues `step(library, k)` for each k below `count`. A CPU calls a copy of `step` later.
template <class T, class Step>
void with_lapack([[maybe_unused]] Call call, [[maybe_unused]] Index count, [[maybe_unused]] const Step& step) {
#if !defined(ANYLANE_NO_LAPACKE)
    algebra::enqueue_lapack<T>(call, [count, step](const Lapack<T>& library) {
        for (Index k = 0; k < count; ++k) step(library, k);
    });
#endif
}

// The same with the library of the queue's device.
template <class T, class Step>
void with_library(Call call, Index count, const Step& step) {
#if ANYLANE_HAS_CUDA
    if (backend_of(call.queue.device()) == Backend::cuda) {
        if (stream_of(call.queue).records)
            call.fail("cuSOLVER may wait and allocate, so a graph's node cannot record it; call this between two runs");
        const CurrentDevice current(state_of(call.queue.device()));
        const Span span = begin_kernel(call, signature<Cusolver<T>>());
        const Cusolver<T> library(call);
        for (Index k = 0; k < count; ++k) step(library, k);
        return;
    }
#endif
    algebra::with_lapack<T>(call, count, step);
}

template <class T, class Out>
void enqueue_product(Call call, const Product<T, Out>& product) {
#if ANYLANE_HAS_CUDA
    if (backend_of(call.queue.device()) == Backend::cuda) {
        const CurrentDevice current(state_of(call.queue.device()));
        const Span span = begin_kernel(call, signature<Product<T, Out>>());
        return algebra::enqueue_cublas(call, product);
    }
#endif
    algebra::with_lapack<T>(call, 1, [product](const auto& library, Index) { library.gemm(product); });
}

}  // namespace ANYLANE_LINALG_UNIT
}  // namespace anylane::detail::algebra
