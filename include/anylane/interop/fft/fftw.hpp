// Transforms by FFTW, as a kernel of one block: for the CPU devices and the simulator.
#pragma once

#include <anylane/interop/fft/problem.hpp>
#include <anylane/kernel/launch.hpp>

#include <memory>

// What differs with this choice has a namespace for each, so that one program may hold sources of both kinds.
#if defined(ANYLANE_NO_FFTW) || (ANYLANE_HAS_GPU && !ANYLANE_HAS_SIM && !__has_include(<fftw3.h>))
#define ANYLANE_HAS_FFTW 0
#define ANYLANE_FFT_UNIT [[gnu::visibility("hidden")]] ANYLANE_JOIN(ANYLANE_UNIT_NAME, _no_fftw)
#else
#define ANYLANE_HAS_FFTW 1
#define ANYLANE_FFT_UNIT ANYLANE_UNIT
#include <fftw3.h>
#endif

namespace anylane::detail {

// A plan runs on other arrays only if they are aligned like those that it was made for, which to FFTW means modulo
// this. cuFFT needs no more.
inline constexpr std::size_t fft_alignment = 16;

// All of FFTW but the execution of a plan is for one thread at a time.
ANYLANE_SHARED inline std::mutex& fftw_planner_mutex() {
    static auto* const immortal = new std::mutex;
    return *immortal;
}

inline namespace ANYLANE_FFT_UNIT {

inline void check_has_fftw(Call call) {
    const Backend backend = backend_of(call.queue.device());
    if (!ANYLANE_HAS_FFTW && (backend == Backend::cpu || backend == Backend::sim))
        call.fail("this source was compiled without FFTW, so it transforms only on a GPU; install FFTW, leave out ",
                  "ANYLANE_NO_FFTW, and link anylane::fft in place of anylane::fft_gpu");
}

inline int fftw_threads(const Queue& queue, const FftProblem& problem) {
    constexpr Index points_per_thread = 1 << 13;  // fewer do not pay for a parallel region
    const Index most = problem.points() / points_per_thread;
    if (most < 2 || !is_cpu(queue) || state_of(queue.device()).ordinal == serial_ordinal) return 1;
    return static_cast<int>(smaller<Index>(most, threads_for(stream_of(queue))));
}

#if ANYLANE_HAS_FFTW
// Each precision is a library of its own, and a program links only those that it uses.
#define ANYLANE_FFTW(name) of_precision<fftwf_##name, fftw_##name>()

template <class T>
class FftwPlan {
public:
    struct Key {
        FftProblem problem;
        int threads;

        bool operator==(const Key&) const = default;
    };

    // It leaves the arrays as they are.
    FftwPlan(const Key& key, T* from, T* to) : kind_(key.problem.kind) {
        const std::lock_guard lock(fftw_planner_mutex());
#if ANYLANE_HAS_OPENMP
        if (ANYLANE_FFTW(init_threads)() == 0) fail("FFTW cannot start its threads");
        const int users_threads = ANYLANE_FFTW(planner_nthreads)();
        ANYLANE_FFTW(plan_with_nthreads)(key.threads);
#endif
        plan_ = key.problem.measures ? measure(key.problem) : make(key.problem, from, to, FFTW_ESTIMATE);
#if ANYLANE_HAS_OPENMP
        ANYLANE_FFTW(plan_with_nthreads)(users_threads);
#endif
        if (plan_ == nullptr)
            fail("FFTW found no plan, or no memory to measure one, for the lengths ", key.problem.lengths);
    }

    FftwPlan(const FftwPlan&) = delete;
    FftwPlan& operator=(const FftwPlan&) = delete;

    ~FftwPlan() {
        const std::lock_guard lock(fftw_planner_mutex());
        ANYLANE_FFTW(destroy_plan)(plan_);
    }

    // A transform to real numbers overwrites `from`.
    void run(T* from, T* to) const {
        if (kind_ == FftKind::from_real) ANYLANE_FFTW(execute_dft_r2c)(plan_, from, pairs(to));
        else if (kind_ == FftKind::to_real) ANYLANE_FFTW(execute_dft_c2r)(plan_, pairs(from), to);
        else ANYLANE_FFTW(execute_dft)(plan_, pairs(from), pairs(to));
    }

private:
    using Handle = std::conditional_t<std::is_same_v<T, float>, fftwf_plan, fftw_plan>;
    using Pair = T[2];

    template <auto ForFloat, auto ForDouble>
    static consteval auto of_precision() {
        if constexpr (std::is_same_v<T, float>) return ForFloat;
        else return ForDouble;
    }

    static Pair* pairs(T* parts) { return reinterpret_cast<Pair*>(parts); }

    static Handle make(const FftProblem& problem, T* from, T* to, unsigned flags) {
        const Shape<3> in = problem.input_lengths();
        const Shape<3> out = problem.output_lengths();
        const Shape<3> in_pitches = dense_pitches(in) * problem.stride;
        const Shape<3> out_pitches = dense_pitches(out) * problem.stride;
        fftw_iodim64 axes[3];
        for (int axis = 0; axis < 3; ++axis) axes[axis] = {problem.lengths[axis], in_pitches[axis], out_pitches[axis]};
        const fftw_iodim64 repeats[] = {{problem.batch, in[0] * in_pitches[0], out[0] * out_pitches[0]},
                                        {problem.stride, 1, 1}};

        if (problem.kind == FftKind::from_real)
            return ANYLANE_FFTW(plan_guru64_dft_r2c)(3, axes, 2, repeats, from, pairs(to), flags);
        if (problem.kind == FftKind::to_real)
            return ANYLANE_FFTW(plan_guru64_dft_c2r)(3, axes, 2, repeats, pairs(from), to, flags);
        const int sign = problem.kind == FftKind::forward ? FFTW_FORWARD : FFTW_BACKWARD;
        return ANYLANE_FFTW(plan_guru64_dft)(3, axes, 2, repeats, pairs(from), pairs(to), sign, flags);
    }

    // Measuring overwrites the arrays, so it gets its own.
    static Handle measure(const FftProblem& problem) {
        const auto allocate = [](Index size) {
            void* const data = ANYLANE_FFTW(malloc)(static_cast<std::size_t>(size) * sizeof(Pair));
            return std::unique_ptr<T, void (*)(void*)>(static_cast<T*>(data), ANYLANE_FFTW(free));
        };
        const auto from = allocate(problem.points());
        const auto to = allocate(problem.in_place ? 1 : problem.points());
        if (!from || !to) return nullptr;
        return make(problem, from.get(), problem.in_place ? from.get() : to.get(), FFTW_MEASURE);
    }

    FftKind kind_;
    Handle plan_ = nullptr;
};

#undef ANYLANE_FFTW

// It finds its plan when it runs, so that neither a queue nor a graph has to keep one alive.
template <class T>
struct FftwKernel {
    static constexpr bool anylane_baseline_only = true;

    typename FftwPlan<T>::Key key;

    template <class Acc>
    ANYLANE_FN void operator()(const Acc&, [[maybe_unused]] const View<T>& from,
                               [[maybe_unused]] const View<T>& to) const {
#if !ANYLANE_DEVICE_PASS
        PlanCache<FftwPlan<T>>::get(key, &from[0], &to[0])->run(&from[0], &to[0]);
#endif
    }
};

template <class T>
void enqueue_fftw(Call call, const FftProblem& problem, View<T> from, View<T> to) {
    launch_blocks(call, Grid{1, 1}, FftwKernel<T>{{problem, fftw_threads(call.queue, problem)}}, from, to);
}
#else
template <class T>
void enqueue_fftw(Call call, const FftProblem&, View<T>, View<T>) {
    check_has_fftw(call);
}
#endif

}  // namespace ANYLANE_FFT_UNIT
}  // namespace anylane::detail
