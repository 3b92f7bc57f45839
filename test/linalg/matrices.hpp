// Seeded matrices that NumPy knows too.
#pragma once

#include <complex>

#include "oracle/numpy.hpp"

#include <anylane/interop/linalg.hpp>

namespace linalg_test {

namespace la = al::linalg;
using ComplexFloat = al::Complex<float>;
using ComplexDouble = al::Complex<double>;

// For well-conditioned matrices of an order up to 100, against NumPy, which computes in doubles.
template <class T>
inline constexpr double tolerance = std::is_same_v<al::detail::RealPart<T>, float> ? 1e-4 : 1e-12;

// `expression` may use `normal(extents...)`, which is complex if T is, and `adjoint(x)`.
template <class T, int Rank>
al::Array<T, Rank> make(const std::string& name, const std::string& expression) {
    numpy::run(std::string("la = np.linalg\n"
                           "def adjoint(x): return x.conj().mT\n"
                           "def normal(*shape): return rng.normal(size=shape)") +
               (al::detail::ComplexNumber<T> ? " + 1j * rng.normal(size=shape)" : ""));
    return numpy::make<T, Rank>(test::queue(), name, expression);
}

// Requires two of NumPy's expressions to have one shape, and values within `bound`.
inline void check_close(const std::string& a, const std::string& b, double bound) {
    INFO(a << " against " << b);
    numpy::let("bound", bound);
    CHECK(numpy::holds("np.shape(" + a + ") == np.shape(" + b + ") and np.allclose(" + a + ", " + b +
                       ", rtol=bound, atol=bound)"));
}

}  // namespace linalg_test
