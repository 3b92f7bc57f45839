// BabelStream with OpenMP's own vectorisation, with Highway and with xsimd.
#include "stream.hpp"

#include <hwy/cache_control.h>
#include <hwy/highway.h>
#include <xsimd/xsimd.hpp>

namespace peers {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr double scalar = 0.4;

template <class Body>
void each_element(std::int64_t size, Body body) {
#pragma omp parallel for simd firstprivate(body)
    for (std::int64_t i = 0; i < size; ++i) body(i);
}

constexpr hn::ScalableTag<double> d;
constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(d));

using Batch = xsimd::batch<double>;
constexpr auto batch_lanes = static_cast<std::int64_t>(Batch::size);

template <std::int64_t Lanes, bool Streaming = false, class Body>
void each_vector(std::int64_t size, Body body) {
#pragma omp parallel firstprivate(body, size)
    {
#pragma omp for nowait
        for (std::int64_t i = 0; i < size; i += 4 * Lanes)
            for (int k = 0; k < 4; ++k) body(i + k * Lanes);
        if constexpr (Streaming) hwy::FlushStream();
    }
}

// `add_product(i, sum)` in four chains, which `total` turns into a number.
template <std::int64_t Lanes, class Zero, class AddProduct, class Total>
double vector_dot(std::int64_t size, Zero zero, AddProduct add_product, Total total) {
    double sum = 0;
#pragma omp parallel reduction(+ : sum) firstprivate(add_product, size)
    {
        decltype(zero()) sums[] = {zero(), zero(), zero(), zero()};
#pragma omp for nowait
        for (std::int64_t i = 0; i < size; i += 4 * Lanes)
            for (int k = 0; k < 4; ++k) sums[k] = add_product(i + k * Lanes, sums[k]);
        sum += total((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
    return sum;
}

}  // namespace

double openmp_stream(int operation, double* a, double* b, double* c, std::int64_t size) {
    double sum = 0;
    switch (operation) {
    case 0: each_element(size, [=](std::int64_t i) { c[i] = a[i]; }); break;
    case 1: each_element(size, [=](std::int64_t i) { b[i] = scalar * c[i]; }); break;
    case 2: each_element(size, [=](std::int64_t i) { c[i] = a[i] + b[i]; }); break;
    case 3: each_element(size, [=](std::int64_t i) { a[i] = b[i] + scalar * c[i]; }); break;
    default:
#pragma omp parallel for simd reduction(+ : sum)
        for (std::int64_t i = 0; i < size; ++i) sum += a[i] * b[i];
    }
    return sum;
}

template <bool Streaming>
double highway_stream(int operation, double* a, double* b, double* c, std::int64_t size) {
    using hn::Load;
    const auto write = [size](double* out, auto value) {
        each_vector<lanes, Streaming>(size, [=](std::int64_t i) {
            if constexpr (Streaming) hn::Stream(value(i), d, out + i);
            else hn::Store(value(i), d, out + i);
        });
        return 0.0;
    };
    switch (operation) {
    case 0: return write(c, [=](std::int64_t i) { return Load(d, a + i); });
    case 1: return write(b, [=](std::int64_t i) { return hn::Set(d, scalar) * Load(d, c + i); });
    case 2: return write(c, [=](std::int64_t i) { return Load(d, a + i) + Load(d, b + i); });
    case 3:
        return write(a, [=](std::int64_t i) { return hn::MulAdd(hn::Set(d, scalar), Load(d, c + i), Load(d, b + i)); });
    default:
        return vector_dot<lanes>(
            size, [] { return hn::Zero(d); },
            [=](std::int64_t i, auto sum) { return hn::MulAdd(Load(d, a + i), Load(d, b + i), sum); },
            [](auto sum) { return hn::ReduceSum(d, sum); });
    }
}

template Stream highway_stream<false>;
template Stream highway_stream<true>;

double xsimd_stream(int operation, double* a, double* b, double* c, std::int64_t size) {
    const auto load = [](const double* from) { return Batch::load_aligned(from); };
    const auto write = [size](double* out, auto value) {
        each_vector<batch_lanes>(size, [=](std::int64_t i) { value(i).store_aligned(out + i); });
        return 0.0;
    };
    switch (operation) {
    case 0: return write(c, [=](std::int64_t i) { return load(a + i); });
    case 1: return write(b, [=](std::int64_t i) { return scalar * load(c + i); });
    case 2: return write(c, [=](std::int64_t i) { return load(a + i) + load(b + i); });
    case 3: return write(a, [=](std::int64_t i) { return xsimd::fma(Batch(scalar), load(c + i), load(b + i)); });
    default:
        return vector_dot<batch_lanes>(
            size, [] { return Batch(0); },
            [=](std::int64_t i, Batch sum) { return xsimd::fma(load(a + i), load(b + i), sum); },
            [](Batch sum) { return xsimd::reduce_add(sum); });
    }
}

}  // namespace peers
