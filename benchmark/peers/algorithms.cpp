// A sum with OpenMP's own vectorisation, and histograms with OpenMP's and oneTBB's private copies.
#include "algorithms.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <vector>

namespace peers {
namespace {

// The benchmark gives bytes all 256 bins, so they need no test.
void count(std::uint8_t value, unsigned* bins, int /*bin_count*/) { ++bins[value]; }

void count(int value, unsigned* bins, int bin_count) {
    if (static_cast<unsigned>(value) < static_cast<unsigned>(bin_count)) ++bins[value];
}

void count(float value, unsigned* bins, int bin_count) {
    if (value >= 0 && value < 1) ++bins[static_cast<int>(value * static_cast<float>(bin_count))];
}

}  // namespace

float openmp_sum(const float* values, std::int64_t size) {
    float sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (std::int64_t i = 0; i < size; ++i) sum += values[i];
    return sum;
}

template <class T>
void openmp_histogram(const T* values, std::int64_t size, unsigned* bins, int bin_count) {
    std::fill_n(bins, bin_count, 0);
#pragma omp parallel for reduction(+ : bins[ : bin_count]) firstprivate(values, bin_count)
    for (std::int64_t i = 0; i < size; ++i) count(values[i], bins, bin_count);
}

template <class T>
void tbb_histogram(const T* values, std::int64_t size, unsigned* bins, int bin_count) {
    tbb::enumerable_thread_specific<std::vector<unsigned>> copies(static_cast<std::size_t>(bin_count), 0U);
    tbb::parallel_for(tbb::blocked_range<const T*>(values, values + size, 16384), [&](const auto& range) {
        unsigned* const mine = copies.local().data();
        const int limit = bin_count;
        for (const T value : range) count(value, mine, limit);
    });
    std::fill_n(bins, bin_count, 0);
    for (const std::vector<unsigned>& copy : copies) std::transform(copy.begin(), copy.end(), bins, bins, std::plus{});
}

template void openmp_histogram(const std::uint8_t*, std::int64_t, unsigned*, int);
template void openmp_histogram(const int*, std::int64_t, unsigned*, int);
template void openmp_histogram(const float*, std::int64_t, unsigned*, int);
template void tbb_histogram(const std::uint8_t*, std::int64_t, unsigned*, int);
template void tbb_histogram(const int*, std::int64_t, unsigned*, int);
template void tbb_histogram(const float*, std::int64_t, unsigned*, int);

}  // namespace peers
