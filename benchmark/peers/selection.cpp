// Selection with std::nth_element.
#include "selection.hpp"

#include <algorithm>
#include <functional>

namespace peers {

float median(const float* values, std::int64_t size, float* room) {
    std::copy_n(values, size, room);
    std::nth_element(room, room + size / 2, room + size);
    return room[size / 2];
}

void top_k(const float* values, std::int64_t size, std::int64_t k, float* room) {
    std::copy_n(values, size, room);
    std::nth_element(room, room + k - 1, room + size, std::greater{});
    std::sort(room, room + k - 1, std::greater{});
}

void row_medians(const float* values, std::int64_t rows, std::int64_t length, float* medians) {
#pragma omp parallel for
    for (std::int64_t row = 0; row < rows; ++row) {
        float room[32];
        medians[row] = median(values + row * length, length, room);
    }
}

}  // namespace peers
