// The accelerations of all pairs of bodies, by Highway.
#pragma once

#include <cstddef>

namespace peers {

inline constexpr double softening = 1.0 / 1024;

// `bodies` has four rows of `count` values: x, y, z and mass. `accelerations` has three. `count` is a multiple of 64.
// With `Estimate`, the inverse distance is the CPU's estimate after a Newton step, and for doubles a cubic one.
template <class T, int Registers, bool Estimate>
void accelerate(const T* bodies, T* accelerations, std::size_t count);

}  // namespace peers
