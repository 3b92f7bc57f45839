// The accelerations of an all-pairs n-body step, as one kernel for every device.
#pragma once

#include "peers/nbody.hpp"

#include <anylane/kernel.hpp>
#include <anylane/math/functions.hpp>

#include <cmath>
#include <limits>

namespace nbody {

namespace al = anylane;
using peers::softening;

/// The rows of `bodies` are x, y, z and mass.
struct Accelerate {
    template <class At, class T>
    ANYLANE_FN void operator()(At at, al::View<T, 2> bodies, al::View<T, 2> accelerations) const {
        const auto row = [&](al::Index axis) ANYLANE_INLINE_LAMBDA { return at.to(al::Point<2>{axis, at.index()}); };
        const auto x = bodies.load(row(0));
        const auto y = bodies.load(row(1));
        const auto z = bodies.load(row(2));
        auto ax = al::splat(at, T{0});
        auto ay = ax;
        auto az = ax;
        for (al::Index j = 0; j < bodies.shape()[1]; ++j) {
            const auto dx = bodies[{0, j}] - x;
            const auto dy = bodies[{1, j}] - y;
            const auto dz = bodies[{2, j}] - z;
            const auto inverse = al::fast::rsqrt(al::mad(dz, dz, al::mad(dy, dy, al::mad(dx, dx, T(softening)))));
            const auto strength = (inverse * bodies[{3, j}]) * (inverse * inverse);
            ax = al::mad(dx, strength, ax);
            ay = al::mad(dy, strength, ay);
            az = al::mad(dz, strength, az);
        }
        accelerations.store(row(0), ax);
        accelerations.store(row(1), ay);
        accelerations.store(row(2), az);
    }
};

/// Compares every `step`th body's acceleration with a scalar loop's.
template <class T>
bool is_right(al::View<T, 2> b, al::View<T, 2> accelerations, al::Index step) {
    for (al::Index axis = 0; axis < 3; ++axis) {
        for (al::Index i = 0; i < b.shape()[1]; i += step) {
            double sum = 0;
            double size = 0;
            for (al::Index j = 0; j < b.shape()[1]; ++j) {
                double square = softening;
                for (al::Index k = 0; k < 3; ++k) square += std::pow(double{b[{k, j}]} - b[{k, i}], 2);
                const double term = (double{b[{axis, j}]} - b[{axis, i}]) * b[{3, j}] / (square * std::sqrt(square));
                sum += term;
                size += std::abs(term);
            }
            if (!(std::abs(accelerations[{axis, i}] - sum) < 100 * std::numeric_limits<T>::epsilon() * size))
                return false;
        }
    }
    return true;
}

}  // namespace nbody
