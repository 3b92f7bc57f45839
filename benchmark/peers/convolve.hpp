// Plain OpenMP loops for the `valid` part of a correlation. A signal is an image of one row.
#pragma once

#include <cstdint>

namespace peers {

// All arrays are dense. The input is larger than the output by the kernel's extents less one.
struct Filtering {
    const float* in;
    const float* taps;
    float* out;
    std::int64_t rows, columns;  // of the output
    int tap_rows, tap_columns;
};

// For a kernel of any size. It adds one tap at a time to a piece of a row, which stays in the L1 cache.
void correlate_by_tap(const Filtering& job);

// For a kernel whose size the compiler knows. It unrolls the taps, and vectorises across the outputs.
template <int TapRows, int TapColumns>
void correlate_unrolled(const Filtering& job);

}  // namespace peers
