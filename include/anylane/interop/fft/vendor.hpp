// Transforms by cuFFT or hipFFT, which differ in little but their prefix.
#pragma once

#include <anylane/interop/fft/problem.hpp>
#include <anylane/kernel/route.hpp>

#include <list>
#include <thread>

#if ANYLANE_HAS_CUDA
#include <cufft.h>
#define ANYLANE_FFT(name) cufft##name
#define ANYLANE_FFT_CONSTANT(name) CUFFT_##name
#elif ANYLANE_HAS_HIP && __has_include(<hipfft/hipfft.h>)
#include <hipfft/hipfft.h>
#define ANYLANE_FFT(name) hipfft##name
#define ANYLANE_FFT_CONSTANT(name) HIPFFT_##name
#endif

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

#if defined(ANYLANE_FFT)
inline void check_has_fft(Call /*call*/) {}

// A plan serves one host thread, as the vendors ask, and any number of streams: it has no work area of its own, and
// each transform takes one from the pool, in its queue's order.
template <class T>
class VendorPlan {
public:
    // With a stride, the batch is 1.
    struct Key {
        FftProblem problem;
        DeviceState* device;
        std::thread::id thread;

        bool operator==(const Key&) const = default;
    };

    explicit VendorPlan(const Key& key) : key_(key) {
        check(ANYLANE_FFT(Create)(&handle_), "creating a plan");
        try {
            make(key.problem);
        } catch (...) {
            static_cast<void>(ANYLANE_FFT(Destroy)(handle_));
            throw;
        }
    }

    VendorPlan(const VendorPlan&) = delete;
    VendorPlan& operator=(const VendorPlan&) = delete;

    // Pending kernels read the plan's tables. A graph may run them at any time, so a plan that a graph has recorded is
    // never destroyed.
    ~VendorPlan() {
        if (is_recorded_) return;
        try {
            for (const EventPointer& event : pending_) event->wait();
            const CurrentDevice current(*key_.device);
            static_cast<void>(ANYLANE_FFT(Destroy)(handle_));
        } catch (...) {  // NOLINT(bugprone-empty-catch): the device has failed or shut down, and its plans with it
        }
    }

    void enqueue(Call call, T* from, T* to) {
        const Scratch<char> work_area(call.queue, static_cast<Index>(work_bytes_));
        const Span span = begin_kernel(call, signature<VendorPlan>());
        check(ANYLANE_FFT(SetStream)(handle_, call.queue.native<Vendor::NativeStream>()), "setting the stream");
        if (work_bytes_ > 0) check(ANYLANE_FFT(SetWorkArea)(handle_, work_area.view().data()), "setting the work area");
        check(execute(from, to), "launching");

        Stream& stream = stream_of(call.queue);
        is_recorded_ = is_recorded_ || stream.records;
        while (!pending_.empty() && pending_.front()->is_known_done()) pending_.pop_front();
        if (EventPointer event = stream.event_for(stream.seal())) pending_.push_back(std::move(event));
    }

private:
    using Result = ANYLANE_FFT(Result);
    static constexpr bool is_float = std::is_same_v<T, float>;

    void make(const FftProblem& problem) {
        long long lengths[3];
        long long embedding[3];
        int rank = 0;
        for (int axis = 0; axis < 3; ++axis) {
            if (problem.lengths[axis] == 1 && axis < 2) continue;
            lengths[rank] = embedding[rank] = problem.lengths[axis];
            ++rank;
        }
        // With no embedding, the transforms are dense and follow each other. Only complex ones are interleaved.
        const bool interleaves = problem.stride > 1;
        long long* const layout = interleaves ? embedding : nullptr;
        check(ANYLANE_FFT(SetAutoAllocation)(handle_, 0), "creating a plan");
        check(ANYLANE_FFT(MakePlanMany64)(handle_, rank, lengths, layout, problem.stride,
                                          interleaves ? 1 : problem.input_lengths().product(), layout, problem.stride,
                                          interleaves ? 1 : problem.output_lengths().product(), type(),
                                          problem.batch * problem.stride, &work_bytes_),
              "making a plan");
    }

    ANYLANE_FFT(Type) type() const {
        const FftKind kind = key_.problem.kind;
        if (kind == FftKind::from_real) return is_float ? ANYLANE_FFT_CONSTANT(R2C) : ANYLANE_FFT_CONSTANT(D2Z);
        if (kind == FftKind::to_real) return is_float ? ANYLANE_FFT_CONSTANT(C2R) : ANYLANE_FFT_CONSTANT(Z2D);
        return is_float ? ANYLANE_FFT_CONSTANT(C2C) : ANYLANE_FFT_CONSTANT(Z2Z);
    }

    Result execute(T* from, T* to) const {
        using Pair = std::conditional_t<is_float, ANYLANE_FFT(Complex), ANYLANE_FFT(DoubleComplex)>;
        const auto pairs = [](T* parts) { return reinterpret_cast<Pair*>(parts); };
        const FftKind kind = key_.problem.kind;
        const int sign = kind == FftKind::forward ? -1 : 1;
        if constexpr (is_float) {
            if (kind == FftKind::from_real) return ANYLANE_FFT(ExecR2C)(handle_, from, pairs(to));
            if (kind == FftKind::to_real) return ANYLANE_FFT(ExecC2R)(handle_, pairs(from), to);
            return ANYLANE_FFT(ExecC2C)(handle_, pairs(from), pairs(to), sign);
        } else {
            if (kind == FftKind::from_real) return ANYLANE_FFT(ExecD2Z)(handle_, from, pairs(to));
            if (kind == FftKind::to_real) return ANYLANE_FFT(ExecZ2D)(handle_, pairs(from), to);
            return ANYLANE_FFT(ExecZ2Z)(handle_, pairs(from), pairs(to), sign);
        }
    }

    void check(Result result, const char* step) const {
        if (result == ANYLANE_FFT_CONSTANT(SUCCESS)) return;
        static_cast<void>(ANYLANE_VENDOR(GetLastError)());
        fail("an FFT of the lengths ", key_.problem.lengths, " on ", key_.device->info.name, ": ", step,
             " gave the " ANYLANE_STRING(ANYLANE_FFT(Result)) " ", static_cast<int>(result));
    }

    Key key_;
    ANYLANE_FFT(Handle) handle_ {};
    std::size_t work_bytes_ = 0;
    std::list<EventPointer> pending_;
    bool is_recorded_ = false;
};

// The queue's device is current.
template <class T>
void enqueue_vendor_fft(Call call, const FftProblem& problem, View<T> from, View<T> to) {
    DeviceState& device = state_of(call.queue.device());
    // The library needs the device's context, which a new thread lacks even if that device is its current one.
    static_cast<void>(ANYLANE_VENDOR(SetDevice)(device.ordinal));
    typename VendorPlan<T>::Key key{problem, &device, std::this_thread::get_id()};
    key.problem.in_place = false;  // one plan does both
    PlanCache<VendorPlan<T>>::get(key)->enqueue(call, from.data(), to.data());
}

#undef ANYLANE_FFT
#undef ANYLANE_FFT_CONSTANT
#else
inline void check_has_fft(Call call) {
    const Backend backend = backend_of(call.queue.device());
    if (ANYLANE_HAS_HIP && backend == Backend::hip)
        call.fail("this source was compiled without hipFFT; install it, so that ",
                  "<hipfft/hipfft.h> is found, and link with -lhipfft");
    if (ANYLANE_HAS_VENDOR && backend != Backend::cpu && backend != Backend::sim)
        call.fail("this back end has no FFT; copy the array to a CPU's queue, and transform it there");
}

template <class T>
void enqueue_vendor_fft(Call call, const FftProblem&, View<T>, View<T>) {
    check_has_fft(call);
}
#endif

}  // namespace unit
}  // namespace anylane::detail
