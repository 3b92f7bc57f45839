// What the tests of signals and images share.
#pragma once

#include "oracle/numpy.hpp"

#include <complex>

namespace signals {

/// Shapes print as Python's tuples do, but for the comma of a lone extent.
template <int Rank>
std::string tuple(const al::Shape<Rank>& shape) {
    return "(" + shape.to_string(",", "") + ",)";
}

/// Whole numbers from -9 to 9, so that sums of products are exact in any order. A complex type gets them in both parts.
template <class T, int Rank>
al::Array<T, Rank> digits(const al::Queue& queue, const std::string& name, const al::Shape<Rank>& shape) {
    const std::string draw = "rng.integers(-9, 10, " + tuple(shape) + ")";
    return numpy::make<T, Rank>(queue, name, al::detail::ComplexNumber<T> ? draw + " + 1j * " + draw : draw);
}

}  // namespace signals
