// FFTW through its advanced interface.
#include "fft.hpp"

#include "precision.hpp"

#include <fftw3.h>

#include <algorithm>
#include <memory>
#include <type_traits>

namespace peers {
namespace {

#define FFTW(name) of_precision<T>(fftwf_##name, fftw_##name)

template <class T>
std::shared_ptr<T> allocate(std::size_t size) {
    return {static_cast<T*>(::operator new(size * sizeof(T), std::align_val_t{256})),
            [](T* data) { ::operator delete(data, std::align_val_t{256}); }};
}

}  // namespace

template <class T>
Fftw<T> plan_fftw(const FftTask& task, int threads, const std::vector<T>& input, std::size_t output_size) {
    // FFTW overwrites the input of a transform to real numbers, so that gets a copy, which is scaled on the way.
    const bool copies = task.transform == Transform::irfft;
    const auto in = allocate<T>(input.size());
    const auto copy = copies ? allocate<T>(input.size()) : in;
    const auto out = allocate<T>(output_size);
    const auto pairs = [](const std::shared_ptr<T>& parts) { return reinterpret_cast<T(*)[2]>(parts.get()); };

    int points = 1;
    for (const int length : task.lengths) points *= length;
    const int rank = static_cast<int>(task.lengths.size());
    const int* const n = task.lengths.data();
    const int count = task.batch * task.stride;
    const int full = task.stride > 1 ? 1 : points;
    const int half = task.stride > 1 ? 1 : points / n[rank - 1] * (n[rank - 1] / 2 + 1);
    const unsigned flags = task.measure ? FFTW_MEASURE : FFTW_ESTIMATE;
    const int sign = task.transform == Transform::fft ? FFTW_FORWARD : FFTW_BACKWARD;

    FFTW(init_threads)();
    FFTW(plan_with_nthreads)(threads);
    const auto made = task.transform == Transform::rfft
                          ? FFTW(plan_many_dft_r2c)(rank, n, count, in.get(), nullptr, task.stride, full, pairs(out),
                                                    nullptr, task.stride, half, flags)
                      : copies ? FFTW(plan_many_dft_c2r)(rank, n, count, pairs(copy), nullptr, task.stride, half,
                                                         out.get(), nullptr, task.stride, full, flags)
                               : FFTW(plan_many_dft)(rank, n, count, pairs(in), nullptr, task.stride, full, pairs(out),
                                                     nullptr, task.stride, full, sign, flags);
    const std::shared_ptr<std::remove_pointer_t<decltype(made)>> plan(made, FFTW(destroy_plan));
    std::ranges::copy(input, in.get());

    const auto scale = [threads, factor = T{1} / static_cast<T>(points)](const T* from, T* to, std::size_t size) {
        if (threads == 1) {
#pragma omp simd
            for (std::size_t i = 0; i < size; ++i) to[i] = from[i] * factor;
        } else {
#pragma omp parallel for simd num_threads(threads)
            for (std::size_t i = 0; i < size; ++i) to[i] = from[i] * factor;
        }
    };
    return {[=, input_size = input.size(), scales = task.transform == Transform::ifft] {
                if (copies) scale(in.get(), copy.get(), input_size);
                FFTW(execute)(plan.get());
                if (scales) scale(out.get(), out.get(), output_size);
            },
            out.get()};
}

template Fftw<float> plan_fftw(const FftTask&, int, const std::vector<float>&, std::size_t);
template Fftw<double> plan_fftw(const FftTask&, int, const std::vector<double>&, std::size_t);

}  // namespace peers
