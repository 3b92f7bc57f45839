// Plain OpenMP loops for the `valid` part of a correlation.
#include "convolve.hpp"

#include <algorithm>

namespace peers {
namespace {

constexpr std::int64_t piece = 2048;

}  // namespace

void correlate_by_tap(const Filtering& job) {
    const std::int64_t pitch = job.columns + job.tap_columns - 1;
#pragma omp parallel for collapse(2)
    for (std::int64_t y = 0; y < job.rows; ++y) {
        for (std::int64_t first = 0; first < job.columns; first += piece) {
            const std::int64_t count = std::min(piece, job.columns - first);
            float* __restrict const out = job.out + y * job.columns + first;
            std::fill_n(out, count, 0.F);
            for (int i = 0; i < job.tap_rows; ++i) {
                for (int j = 0; j < job.tap_columns; ++j) {
                    const float tap = job.taps[i * job.tap_columns + j];
                    const float* __restrict const in = job.in + (y + i) * pitch + first + j;
#pragma omp simd
                    for (std::int64_t x = 0; x < count; ++x) out[x] += tap * in[x];
                }
            }
        }
    }
}

template <int TapRows, int TapColumns>
void correlate_unrolled(const Filtering& job) {
    const std::int64_t pitch = job.columns + TapColumns - 1;
#pragma omp parallel for collapse(2)
    for (std::int64_t y = 0; y < job.rows; ++y) {
        for (std::int64_t first = 0; first < job.columns; first += piece) {
            const std::int64_t count = std::min(piece, job.columns - first);
            const float* __restrict const taps = job.taps;
            const float* __restrict const in = job.in + y * pitch + first;
            float* __restrict const out = job.out + y * job.columns + first;
#pragma omp simd
            for (std::int64_t x = 0; x < count; ++x) {
                float sum = 0;
#pragma GCC unroll 16
                for (int i = 0; i < TapRows; ++i)
#pragma GCC unroll 64
                    for (int j = 0; j < TapColumns; ++j) sum += taps[i * TapColumns + j] * in[i * pitch + x + j];
                out[x] = sum;
            }
        }
    }
}

template void correlate_unrolled<1, 15>(const Filtering&);
template void correlate_unrolled<1, 63>(const Filtering&);
template void correlate_unrolled<1, 255>(const Filtering&);
template void correlate_unrolled<3, 3>(const Filtering&);
template void correlate_unrolled<5, 5>(const Filtering&);
template void correlate_unrolled<9, 9>(const Filtering&);

}  // namespace peers
