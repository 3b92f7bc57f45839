// Selection with std::nth_element. Like anylane's, each keeps its input, and so works on a copy, in `room`.
#pragma once

#include <cstdint>

namespace peers {

/// `size` is odd.
float median(const float* values, std::int64_t size, float* room);

/// Leaves the `k` largest at the start of `room`, from the top down. It is spared their indices.
void top_k(const float* values, std::int64_t size, std::int64_t k, float* room);

/// The median of each row of at most 32 elements, on all threads.
void row_medians(const float* values, std::int64_t rows, std::int64_t length, float* medians);

}  // namespace peers
