// Bodies for `for_each` as users write them, with no packs. `expected` is the result for one element, from doubles.
#pragma once

#include <anylane/kernel.hpp>
#include <anylane/math/functions.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace scalar {

namespace al = anylane;
using In = al::View<const float>;
using Out = al::View<float>;

struct Saxpy {
    static double expected(double before, double x) { return before + 0.25 * x; }
    ANYLANE_FN void operator()(al::Index i, Out y, In x) const { y[i] += 0.25F * x[i]; }
};

struct Clamp {
    static double expected(double /*before*/, double x) { return x > 60 ? 30 + x / 2 : std::max(x, 20.0); }
    ANYLANE_FN void operator()(al::Index i, Out out, In x) const {
        if (x[i] < 20) out[i] = 20;
        else if (x[i] > 60) out[i] = 30 + 0.5F * x[i];
        else out[i] = x[i];
    }
};

/// A store of bytes may alias anything, the views included.
struct Mixed {
    static double expected(double /*before*/, double pixel, double gain, double offset) {
        return std::floor(pixel * gain / 64) + offset;
    }
    ANYLANE_FN void operator()(al::Index i, al::View<std::uint8_t> out, al::View<const std::uint8_t> pixels, In gains,
                               al::View<const std::int16_t> offsets) const {
        const auto scaled = static_cast<int>(static_cast<float>(pixels[i]) * gains[i] * (1.F / 64));
        out[i] = static_cast<std::uint8_t>(scaled + offsets[i]);
    }
};

/// More arrays than a compiler will test for overlap.
struct ManyArrays {
    static double expected(double /*before*/, double a, double b, double c, double d, double e, double f, double g,
                           double h, double j, double k, double l) {
        return a * b + c * d + e * f + g * h + j * k + l;
    }
    ANYLANE_FN void operator()(al::Index i, Out out, In a, In b, In c, In d, In e, In f, In g, In h, In j, In k,
                               In l) const {
        out[i] = a[i] * b[i] + c[i] * d[i] + e[i] * f[i] + g[i] * h[i] + j[i] * k[i] + l[i];
    }
};

struct Distance {
    static double expected(double /*before*/, double x, double y) { return std::hypot(x, y); }
    ANYLANE_FN void operator()(al::Index i, Out out, In x, In y) const { out[i] = al::sqrt(x[i] * x[i] + y[i] * y[i]); }
};

/// At plain -O2, this root has to set `errno`.
struct StandardDistance {
    static constexpr auto expected = Distance::expected;
    void operator()(al::Index i, Out out, In x, In y) const { out[i] = std::sqrt(x[i] * x[i] + y[i] * y[i]); }
};

/// `u` has a border of one around the shape of `out`.
struct Laplacian {
    ANYLANE_FN void operator()(al::Point<2> p, al::View<const double, 2> u, al::View<double, 2> out) const {
        const auto [i, j] = p;
        out[p] = u[{i, j + 1}] + u[{i + 2, j + 1}] + u[{i + 1, j}] + u[{i + 1, j + 2}] - 4 * u[{i + 1, j + 1}];
    }
};

}  // namespace scalar
