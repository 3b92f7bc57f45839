// The stencil and the Mandelbrot set with OpenMP's own vectorisation, Highway and xsimd, and a bare parallel region.
#include "loops.hpp"

#include <hwy/highway.h>
#include <xsimd/xsimd.hpp>

#include <omp.h>

namespace peers {

namespace hn = hwy::HWY_NAMESPACE;

void openmp_stencil(const double* u, double* out, std::int64_t side) {
    const std::int64_t pitch = side + 2;
#pragma omp parallel for firstprivate(u, out, side, pitch)
    for (std::int64_t row = 0; row < side; ++row) {
        const double* const c = u + (row + 1) * pitch + 1;
#pragma omp simd
        for (std::int64_t i = 0; i < side; ++i)
            out[row * side + i] = c[i - pitch] + c[i + pitch] + c[i - 1] + c[i + 1] - 4 * c[i];
    }
}

void highway_stencil(const double* u, double* out, std::int64_t side) {
    constexpr hn::ScalableTag<double> d;
    constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(d));
    const std::int64_t pitch = side + 2;
#pragma omp parallel for firstprivate(u, out, side, pitch)
    for (std::int64_t row = 0; row < side; ++row) {
        const auto one = [&](std::int64_t i) {
            const double* const c = u + (row + 1) * pitch + 1 + i;
            const auto around =
                hn::LoadU(d, c - pitch) + hn::LoadU(d, c + pitch) + hn::LoadU(d, c - 1) + hn::LoadU(d, c + 1);
            hn::StoreU(hn::NegMulAdd(hn::Set(d, 4), hn::LoadU(d, c), around), d, out + row * side + i);
        };
        for (std::int64_t i = 0; i < side - lanes; i += lanes) one(i);
        one(side - lanes);  // overlaps the one before
    }
}

// Compilers do not vectorise around a loop that ends early, so the lanes are the inner loop.
void openmp_mandelbrot(int* counts, int side, int limit) {
    constexpr int lanes = 32;
    const float step = 2.5F / static_cast<float>(side);
#pragma omp parallel for schedule(dynamic)
    for (int row = 0; row < side; ++row) {
        const float im = static_cast<float>(row) * step - 1.25F;
        for (int column = 0; column < side; column += lanes) {
            float re[lanes];
            float x[lanes];
            float y[lanes];
            int count[lanes] = {};
            for (int lane = 0; lane < lanes; ++lane) {
                x[lane] = re[lane] = static_cast<float>(column + lane) * step - 2;
                y[lane] = im;
            }
            for (int i = 0, any = 1; i < limit && any != 0; ++i) {
                any = 0;
#pragma omp simd reduction(| : any)
                for (int lane = 0; lane < lanes; ++lane) {
                    const int inside = x[lane] * x[lane] + y[lane] * y[lane] <= 4 ? 1 : 0;
                    const float next = x[lane] * x[lane] - y[lane] * y[lane] + re[lane];
                    y[lane] = (x[lane] + x[lane]) * y[lane] + im;
                    x[lane] = next;
                    count[lane] += inside;
                    any |= inside;
                }
            }
            for (int lane = 0; lane < lanes; ++lane) counts[row * side + column + lane] = count[lane];
        }
    }
}

template <int Registers>
void highway_mandelbrot(int* counts, int side, int limit) {
    constexpr hn::ScalableTag<float> d;
    constexpr hn::RebindToSigned<decltype(d)> di;
    constexpr auto lanes = static_cast<int>(hn::MaxLanes(d));
    const float step = 2.5F / static_cast<float>(side);
#pragma omp parallel for schedule(dynamic) firstprivate(counts, side, limit, step)
    for (int row = 0; row < side; ++row) {
        const auto im = hn::Set(d, static_cast<float>(row) * step - 1.25F);
        for (int column = 0; column < side; column += Registers * lanes) {
            struct {
                hn::Vec<decltype(d)> re, x, y;
                hn::Vec<decltype(di)> count;
            } orbits[Registers];
            for (int k = 0; k < Registers; ++k) {
                const auto index = hn::Iota(d, static_cast<float>(column + k * lanes));
                const auto re = hn::MulAdd(index, hn::Set(d, step), hn::Set(d, -2));
                orbits[k] = {re, re, im, hn::Zero(di)};
            }
            for (int i = 0; i < limit; ++i) {
                auto any = hn::MaskFalse(d);
                for (auto& o : orbits) {
                    const auto yy = o.y * o.y;
                    const auto inside = hn::MulAdd(o.x, o.x, yy) <= hn::Set(d, 4);
                    o.count = o.count - hn::VecFromMask(di, hn::RebindMask(di, inside));
                    o.y = hn::MulAdd(o.x + o.x, o.y, im);
                    o.x = hn::MulAdd(o.x, o.x, o.re - yy);
                    any = hn::Or(any, inside);
                }
                if (hn::AllFalse(d, any)) break;
            }
            for (int k = 0; k < Registers; ++k)
                hn::StoreU(orbits[k].count, di, counts + row * side + column + k * lanes);
        }
    }
}

template <int Registers>
void xsimd_mandelbrot(int* counts, int side, int limit) {
    using Floats = xsimd::batch<float>;
    constexpr auto lanes = static_cast<int>(Floats::size);
    const float step = 2.5F / static_cast<float>(side);
#pragma omp parallel for schedule(dynamic) firstprivate(counts, side, limit, step)
    for (int row = 0; row < side; ++row) {
        const Floats im(static_cast<float>(row) * step - 1.25F);
        for (int column = 0; column < side; column += Registers * lanes) {
            struct {
                Floats re, x, y;
                xsimd::batch<int> count;
            } orbits[Registers];
            for (int k = 0; k < Registers; ++k) {
                const auto index = xsimd::make_iota_batch_constant<int>().as_batch() + (column + k * lanes);
                const Floats re = xsimd::fma(xsimd::to_float(index), Floats(step), Floats(-2));
                orbits[k] = {re, re, im, 0};
            }
            for (int i = 0; i < limit; ++i) {
                Floats::batch_bool_type any(false);
                for (auto& o : orbits) {
                    const Floats yy = o.y * o.y;
                    const auto inside = xsimd::fma(o.x, o.x, yy) <= Floats(4);
                    o.count = xsimd::incr_if(o.count, xsimd::batch_bool_cast<int>(inside));
                    o.y = xsimd::fma(o.x + o.x, o.y, im);
                    o.x = xsimd::fma(o.x, o.x, o.re - yy);
                    any = any | inside;
                }
                if (xsimd::none(any)) break;
            }
            for (int k = 0; k < Registers; ++k)
                orbits[k].count.store_unaligned(counts + row * side + column + k * lanes);
        }
    }
}

template void highway_mandelbrot<2>(int*, int, int);
template void highway_mandelbrot<4>(int*, int, int);
template void xsimd_mandelbrot<2>(int*, int, int);
template void xsimd_mandelbrot<4>(int*, int, int);

[[gnu::noinline]] void small_task(std::uint64_t* results, std::int64_t item, int steps) {
    auto value = static_cast<std::uint64_t>(item + 3);
    for (int step = 0; step < steps; ++step) value *= value + 1;
    results[8 * item] = value | 1;
}

void openmp_region(std::uint64_t* results, int steps) {
#pragma omp parallel
    small_task(results, omp_get_thread_num(), steps);
}

}  // namespace peers
