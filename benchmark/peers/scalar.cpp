// Plain loops on all cores, vectorised by OpenMP.
#include "scalar.hpp"

#include <cmath>

namespace peers {

void saxpy(std::int64_t size, float* y, Floats x) {
#pragma omp parallel for simd firstprivate(y, x)
    for (std::int64_t i = 0; i < size; ++i) y[i] += 0.25F * x[i];
}

void clamp(std::int64_t size, float* out, Floats x) {
#pragma omp parallel for simd firstprivate(out, x)
    for (std::int64_t i = 0; i < size; ++i) {
        if (x[i] < 20) out[i] = 20;
        else if (x[i] > 60) out[i] = 30 + 0.5F * x[i];
        else out[i] = x[i];
    }
}

void mixed(std::int64_t size, std::uint8_t* out, const std::uint8_t* pixels, Floats gains,
           const std::int16_t* offsets) {
#pragma omp parallel for simd firstprivate(out, pixels, gains, offsets)
    for (std::int64_t i = 0; i < size; ++i) {
        const auto scaled = static_cast<int>(static_cast<float>(pixels[i]) * gains[i] * (1.F / 64));
        out[i] = static_cast<std::uint8_t>(scaled + offsets[i]);
    }
}

void many_arrays(std::int64_t size, float* out, Floats a, Floats b, Floats c, Floats d, Floats e, Floats f, Floats g,
                 Floats h, Floats j, Floats k, Floats l) {
#pragma omp parallel for simd firstprivate(out, a, b, c, d, e, f, g, h, j, k, l)
    for (std::int64_t i = 0; i < size; ++i)
        out[i] = a[i] * b[i] + c[i] * d[i] + e[i] * f[i] + g[i] * h[i] + j[i] * k[i] + l[i];
}

void distance(std::int64_t size, float* out, Floats x, Floats y) {
#pragma omp parallel for simd firstprivate(out, x, y)
    for (std::int64_t i = 0; i < size; ++i) out[i] = std::sqrt(x[i] * x[i] + y[i] * y[i]);
}

}  // namespace peers
