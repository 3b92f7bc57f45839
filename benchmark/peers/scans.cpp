// Scans and copy_if on oneTBB, and copies and copy_if by hand in OpenMP.
#include "scans.hpp"

// clang 19 leaves OpenMP's scan scalar, and says so.
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

#include <tbb/parallel_scan.h>

#include <algorithm>
#include <cstring>
#include <execution>
#include <numeric>
#include <vector>

#include <omp.h>

#if defined(__GLIBCXX__) && !defined(_PSTL_PAR_BACKEND_TBB)
#error "without oneTBB, the standard library's parallel algorithms are serial"
#endif

namespace peers {

template <class T>
void standard_scan(const T* in, T* out, std::int64_t size) {
    std::inclusive_scan(std::execution::par, in, in + size, out);
}

template <class T>
void tbb_scan(const T* in, T* out, std::int64_t size) {
    using Range = tbb::blocked_range<std::int64_t>;
    const auto pass = [=](const Range& range, T before, bool is_final) {
        const T* const from = in + range.begin();
        T* const to = out + range.begin();
        const auto count = static_cast<std::int64_t>(range.size());
        T sum = before;
        if (is_final) {
#pragma omp simd reduction(inscan, + : sum)
            for (std::int64_t i = 0; i < count; ++i) {
                sum += from[i];
#pragma omp scan inclusive(sum)
                to[i] = sum;
            }
        } else {
#pragma omp simd reduction(+ : sum)
            for (std::int64_t i = 0; i < count; ++i) sum += from[i];
        }
        return sum;
    };
    tbb::parallel_scan(Range(0, size, 16384), T{0}, pass, std::plus{});
}

template <class T>
void openmp_copy(const T* in, T* out, std::int64_t size) {
#pragma omp parallel for simd firstprivate(in, out)
    for (std::int64_t i = 0; i < size; ++i) out[i] = in[i];
}

template <class T>
void openmp_memcpy(const T* in, T* out, std::int64_t size) {
#pragma omp parallel
    {
        const std::int64_t first = size * omp_get_thread_num() / omp_get_num_threads();
        const std::int64_t last = size * (omp_get_thread_num() + 1) / omp_get_num_threads();
        std::memcpy(out + first, in + first, static_cast<std::size_t>(last - first) * sizeof(T));
    }
}

template void standard_scan(const int*, int*, std::int64_t);
template void standard_scan(const float*, float*, std::int64_t);
template void tbb_scan(const int*, int*, std::int64_t);
template void tbb_scan(const float*, float*, std::int64_t);
template void openmp_copy(const int*, int*, std::int64_t);
template void openmp_copy(const float*, float*, std::int64_t);
template void openmp_memcpy(const int*, int*, std::int64_t);
template void openmp_memcpy(const float*, float*, std::int64_t);

std::int64_t tbb_copy_below(const int* in, int* out, std::int64_t size, int limit) {
    return std::copy_if(std::execution::par, in, in + size, out, [limit](int value) { return value < limit; }) - out;
}

// Each thread counts its share with vectors, and then copies it with no branch on the values.
std::int64_t openmp_copy_below(const int* in, int* out, std::int64_t size, int limit) {
    std::vector<std::int64_t> counts(static_cast<std::size_t>(omp_get_max_threads()));
#pragma omp parallel firstprivate(in, out, size, limit)
    {
        const int me = omp_get_thread_num();
        const int* from = in + size * me / omp_get_num_threads();
        const int* const last = in + size * (me + 1) / omp_get_num_threads();
        const std::int64_t count = std::count_if(from, last, [limit](int value) { return value < limit; });
        counts[static_cast<std::size_t>(me)] = count;
#pragma omp barrier
        int* const to = out + std::accumulate(counts.begin(), counts.begin() + me, std::int64_t{0});
        for (std::int64_t kept = 0; kept < count; ++from) {
            const int value = *from;
            to[kept] = value;
            kept += value < limit ? 1 : 0;
        }
    }
    return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

}  // namespace peers
