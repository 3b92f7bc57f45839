// The peers of loops.cpp.
#pragma once

#include <cstdint>

namespace peers {

void openmp_stencil(const double* u, double* out, std::int64_t side);
void highway_stencil(const double* u, double* out, std::int64_t side);

void openmp_mandelbrot(int* counts, int side, int limit);

/// These follow several registers of points at a time, to hide latency.
template <int Registers>
void highway_mandelbrot(int* counts, int side, int limit);
template <int Registers>
void xsimd_mandelbrot(int* counts, int side, int limit);

/// A chain of `steps` multiplications, whose result goes to cache line `item` of `results`.
void small_task(std::uint64_t* results, std::int64_t item, int steps);

/// A parallel region in which each thread does one `small_task`.
void openmp_region(std::uint64_t* results, int steps);

}  // namespace peers
