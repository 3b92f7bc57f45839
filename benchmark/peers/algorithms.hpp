// Sums and histograms as their authors would write them by hand, on all cores. Sizes are multiples of 128.
#pragma once

#include <cstdint>

namespace peers {

float openmp_sum(const float* values, std::int64_t size);

/// These overwrite `bins`, and skip values outside them. An integer is its bin's number, and floats share [0, 1).
template <class T>
void openmp_histogram(const T* values, std::int64_t size, unsigned* bins, int bin_count);
template <class T>
void tbb_histogram(const T* values, std::int64_t size, unsigned* bins, int bin_count);

}  // namespace peers
