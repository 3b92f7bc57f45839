// A transform on a queue: the library's own, and the kernels around it that pad, scale and lay out its data.
#pragma once

#include <anylane/algorithm/operands.hpp>
#include <anylane/interop/fft/fftw.hpp>
#include <anylane/interop/fft/vendor.hpp>
#include <anylane/kernel/block_loops.hpp>
#include <anylane/kernel/for_each.hpp>

namespace anylane::detail {

// All data here is dense and aligned to `fft_alignment`, and a complex number is two elements: its `parts`.
template <class T>
struct FftJob {
    FftProblem problem;
    Shape<3> given;  // the input's lengths, which are padded or cut to the problem's
    T scale;
    View<T> from;  // never written, unless it is also `to`
    View<T> to;
};

// Each block scales `each` elements. `to` may be `from`.
struct ScaleKernel {
    template <class Acc, class T>
    ANYLANE_INLINE void operator()(const Acc& acc, Index each, const View<T>& from, const View<T>& to, T scale) const {
        const Index first = acc.block_index() * each;
        for_each_simd<T>(acc, smaller(each, to.size() - first), [&](const auto& at) ANYLANE_INLINE_LAMBDA {
            to.store(at + first, from.load(at + first) * scale);
        });
    }
};

// Scales a copy, which is cut or padded with zeros to the shape of `to`.
struct FitKernel {
    static constexpr bool anylane_baseline_only = true;

    template <class At, class T>
    ANYLANE_INLINE void operator()(const At& at, const View<T, 4>& from, const View<T, 4>& to, T scale) const {
        Point<4> point = at.index();
        Index count = from.shape()[3] - point[3];
        for (int axis = 0; axis < 3; ++axis)
            if (point[axis] >= from.shape()[axis]) count = 0;
        if (count >= at.count()) return to.store(at, from.load(at) * scale);
        to.store(at, T{0});
        for (; count > 0; --count, ++point[3]) to[point] = from[point] * scale;
    }
};

// Swaps the two middle axes. The last holds a number's parts.
struct SwapKernel {
    template <class T>
    ANYLANE_INLINE void operator()(const Point<4>& p, const View<T, 4>& from, const View<T, 4>& to) const {
        to[p] = from[{p[0], p[2], p[1], p[3]}];
    }
};

// In a half spectrum, the first column and the Nyquist column should each be Hermitian. FFTW and NumPy ignore any part
// of them that is not, and the vendors' results are then undefined, so this removes it. A point is (batch, plane, row,
// which of the columns), and the earlier of a conjugate pair writes both.
struct SymmetryKernel {
    template <class T>
    ANYLANE_INLINE void operator()(const Point<4>& p, const View<T, 4>& spectrum) const {
        const Shape<4> shape = spectrum.shape();
        const Index column = p[3] * (shape[3] - 2);
        T* const own = &spectrum[{p[0], p[1], p[2], column}];
        T* const mirror = &spectrum[{p[0], (shape[1] - p[1]) % shape[1], (shape[2] - p[2]) % shape[2], column}];
        if (mirror < own) return;
        const T real = own[0] / 2 + mirror[0] / 2;
        const T imag = own == mirror ? 0 : own[1] / 2 - mirror[1] / 2;
        mirror[0] = own[0] = real;
        mirror[1] = -imag;
        own[1] = imag;
    }
};

template <class T>
ANYLANE_HOST View<T, 4> as_dense(const View<T>& data, const Shape<4>& shape) {
    return {Unchecked{}, data.data(), shape, dense_pitches(shape)};
}

// One side of a problem, as rows that are as long as they can be.
ANYLANE_HOST Shape<4> rows_of(const FftProblem& problem, const Shape<3>& lengths, Index parts) {
    return {problem.batch, lengths[0], lengths[1], lengths[2] * problem.stride * parts};
}

ANYLANE_HOST Index input_parts(const FftProblem& problem) { return problem.kind == FftKind::from_real ? 1 : 2; }
ANYLANE_HOST Index output_parts(const FftProblem& problem) { return problem.kind == FftKind::to_real ? 1 : 2; }

inline namespace ANYLANE_FFT_UNIT {

// Only a GPU's units compile these kernels, and the simulator takes the same steps as a vendor.
#if ANYLANE_HAS_GPU
template <class T>
void transform_on_gpu(Call call, FftProblem problem, View<T> from, View<T> to) {
    problem.measures = false;

    // A vendor's plan repeats along one axis, and may overwrite real data that has a stride.
    if (problem.stride > 1 && (problem.batch > 1 || input_parts(problem) != output_parts(problem))) {
        const Scratch<T> lines_in(call.queue, from.size());
        const Scratch<T> lines_out(call.queue, to.size());
        const auto swap = [&](const View<T>& source, const View<T>& target, Index rows, Index columns, Index parts) {
            const View<T, 4> before = as_dense(source, {problem.batch, rows, columns, parts});
            const View<T, 4> after = as_dense(target, {problem.batch, columns, rows, parts});
            loop<void>(call, after.shape(), SwapKernel{}, before, after);
        };
        swap(from, lines_in.view(), problem.input_lengths()[2], problem.stride, input_parts(problem));
        transform_on_gpu(call, {problem.batch * problem.stride, problem.lengths, 1, problem.kind}, lines_in.view(),
                         lines_out.view());
        return swap(lines_out.view(), to, problem.stride, problem.output_lengths()[2], output_parts(problem));
    }

    if (problem.kind == FftKind::to_real) {
        const View<T, 4> spectrum = as_dense(from, rows_of(problem, problem.halved(), 2));
        Shape<4> columns = spectrum.shape();
        columns[3] = 2 - problem.lengths[2] % 2;
        loop<void>(call, columns, SymmetryKernel{}, spectrum);
    }
    with_gpu_table(call.queue.device(), [&]<class Api>(Api) {
        if constexpr (Api::backend == Backend::sim) enqueue_fftw(call, problem, from, to);
        else enqueue_vendor_fft(call, problem, from, to);
    });
}
#endif

template <class T>
void transform_dense(Call call, FftProblem problem, const View<T>& from, const View<T>& to) {
    problem.in_place = from.data() == to.data();
    if (is_cpu(call.queue)) return enqueue_fftw(call, problem, from, to);
#if ANYLANE_HAS_GPU
    transform_on_gpu(call, problem, from, to);
#endif
}

// On a CPU it takes as many threads as the transform does, or the data would move between their caches.
template <class T>
void scale_copy(Call call, const FftJob<T>& job, View<T> from, View<T> to) {
    const Index each = is_cpu(call.queue)
                           ? round_up(divide_up(to.size(), Index{fftw_threads(call.queue, job.problem)}), Index{64})
                           : 4096;
    launch_blocks(call, Grid{divide_up(to.size(), each), 256}, ScaleKernel{}, each, from, to, job.scale);
}

// The output is not empty.
template <class T>
void enqueue_fft(Call call, const FftJob<T>& job) {
    const FftProblem& problem = job.problem;
    const bool fits = job.given == problem.input_lengths();
    const bool in_place = job.from.data() == job.to.data() && input_parts(problem) == output_parts(problem);
    // Every library may overwrite the input of a transform to real numbers, and rocFFT that of one from them too.
    const bool overwrites = problem.kind == FftKind::to_real ||
                            (problem.kind == FftKind::from_real && backend_of(call.queue.device()) == Backend::hip);

    if (fits && !overwrites && (in_place || !shares_memory(job.from, job.to))) {
        transform_dense(call, problem, job.from, job.to);
        if (job.scale != 1) scale_copy(call, job, job.to, job.to);
        return;
    }

    const Shape<4> rows = rows_of(problem, problem.input_lengths(), input_parts(problem));
    const Scratch<T> room(call.queue, rows.product());
    const View<T> copy = room.view();
    if (fits) {
        scale_copy(call, job, job.from, copy);
    } else {
        const View<T, 4> from = as_dense(job.from, rows_of(problem, job.given, input_parts(problem)));
        const View<T, 4> to = as_dense(copy, rows);
        loop<T>(call, rows, FitKernel{}, from, to, job.scale);
    }
    transform_dense(call, problem, copy, job.to);
}

}  // namespace ANYLANE_FFT_UNIT
}  // namespace anylane::detail
