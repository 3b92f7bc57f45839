// The bodies of kernels/scalar.hpp under `omp parallel for simd`.
#pragma once

#include <cstdint>

namespace peers {

using Floats = const float*;

void saxpy(std::int64_t size, float* y, Floats x);
void clamp(std::int64_t size, float* out, Floats x);
void mixed(std::int64_t size, std::uint8_t* out, const std::uint8_t* pixels, Floats gains, const std::int16_t* offsets);
void many_arrays(std::int64_t size, float* out, Floats a, Floats b, Floats c, Floats d, Floats e, Floats f, Floats g,
                 Floats h, Floats j, Floats k, Floats l);
void distance(std::int64_t size, float* out, Floats x, Floats y);

}  // namespace peers
