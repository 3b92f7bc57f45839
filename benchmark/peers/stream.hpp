// BabelStream's operations in their order: copy, mul, add, triad, dot. Sizes are multiples of 64.
#pragma once

#include <cstdint>

namespace peers {

using Stream = double(int operation, double* a, double* b, double* c, std::int64_t size);
Stream openmp_stream;
Stream xsimd_stream;

/// With `Streaming`, its stores pass the caches by.
template <bool Streaming>
double highway_stream(int operation, double* a, double* b, double* c, std::int64_t size);

}  // namespace peers
