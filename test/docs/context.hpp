// What the manual's fragments take for granted. script/check-docs puts those of docs/x.md in the namespace `x_page`.
#pragma once

#include <anylane/anylane.hpp>
#include <anylane/interop/fft.hpp>
#include <anylane/interop/linalg.hpp>
#include <anylane/sort.hpp>

#include <complex>
#include <iostream>

namespace al = anylane;

extern al::Queue q;

// A kernel whose work does not matter.
struct AnyKernel {
    ANYLANE_FN void operator()(auto... /*arguments*/) const {}
};

namespace algorithms_page {
extern al::Index n;
}

namespace built_ins_page {
extern al::Simd<std::uint8_t, 16> pixels;
extern al::Simd<float, 4> x;
extern al::Vec<al::Simd<float, 4>, 3> u, v;
}  // namespace built_ins_page

namespace fft_page {
extern al::Array<float, 2> signal, image;
extern al::Array<float> window;
}  // namespace fft_page

namespace getting_started_page {
extern al::Array<float> x, y, length;
}

namespace graphs_page {
extern al::Array<int> in, offsets, squares, out, total;
}

namespace images_page {
extern std::vector<std::uint8_t> rgba;
extern al::Index height, width;
}  // namespace images_page

namespace kernels_page {
extern al::Array<double, 2> u, out;
extern al::Array<float, 2> rows;
}  // namespace kernels_page

namespace linalg_page {
extern al::Array<double, 2> a, samples;
extern al::Array<double> b;
}  // namespace linalg_page

namespace math_page {
extern al::Simd<float, 4> x;
}

namespace matmul_page {
extern al::Array<float, 2> a, b;
extern al::Array<float> x;
}  // namespace matmul_page

namespace numbers_page {
extern al::Lanes<float, 4, al::isa::Native, 1, true> at;
extern al::View<al::Half> halves;
extern al::Array<al::Half> array_of_halves;
}  // namespace numbers_page

namespace packs_page {
extern al::Array<float> x;
extern al::Array<int> steps, total;
}  // namespace packs_page

namespace random_page {
extern al::Array<float> out;
}

namespace reductions_page {
extern al::Array<float, 2> a, b;
}

namespace ordering_page {
using Step = AnyKernel;
extern al::Array<float, 2> field, snapshot;
}  // namespace ordering_page

namespace signals_page {
extern al::Array<float> samples, taps;
extern al::Array<float, 2> grey;
extern al::Array<std::uint8_t, 3> photo;
}  // namespace signals_page

namespace simd_page {
extern al::Array<float> rgb, grey;
}  // namespace simd_page

namespace simulation_page {
extern al::Array<double, 2> u, out;
extern al::Array<float> x, y;
extern al::Array<int> starts;
}  // namespace simulation_page

namespace sorting_page {
struct Point {
    float x, y;
};
extern al::Array<float> prices, scores;
extern al::Array<int> players;
extern al::Array<Point> points;
extern al::Array<float, 2> a;
}  // namespace sorting_page

namespace statistics_page {
extern al::Array<float, 2> a;
}

namespace tracing_page {
using Smooth = AnyKernel;
extern al::Array<float, 2> field;
}  // namespace tracing_page

namespace tuning_page {
using Step = AnyKernel;
extern al::Array<float, 2> field;
}  // namespace tuning_page
