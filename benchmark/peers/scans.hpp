// The peers of scans.cpp.
#pragma once

#include <cstdint>

namespace peers {

/// `std::inclusive_scan(std::execution::par)`, on oneTBB. These four take ints and floats.
template <class T>
void standard_scan(const T* in, T* out, std::int64_t size);

/// `tbb::parallel_scan`, with both passes vectorised by OpenMP.
template <class T>
void tbb_scan(const T* in, T* out, std::int64_t size);

template <class T>
void openmp_copy(const T* in, T* out, std::int64_t size);
template <class T>
void openmp_memcpy(const T* in, T* out, std::int64_t size);

/// Each copies the values below `limit`, and returns their count.
std::int64_t tbb_copy_below(const int* in, int* out, std::int64_t size, int limit);
std::int64_t openmp_copy_below(const int* in, int* out, std::int64_t size, int limit);

}  // namespace peers
