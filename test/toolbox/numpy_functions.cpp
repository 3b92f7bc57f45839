// The elementwise functions that only arrays have, against NumPy.
#include "oracle/numpy.hpp"

#include <complex>

namespace numpy_functions_test {

// Binds `a` and `b` to every pair of `values`.
template <class T>
std::pair<al::Array<T>, al::Array<T>> pairs(const std::string& values) {
    const al::Queue q = test::queue();
    numpy::run("values = np.array(" + values + ")");
    return {numpy::make<T, 1>(q, "a", "np.repeat(values, len(values))"),
            numpy::make<T, 1>(q, "b", "np.tile(values, len(values))")};
}

const std::string reals = "[0.0, -0.0, 1, -1, 0.1, -0.1, 3, -7.5, 1e-30, 1e9, -3e30, np.inf, -np.inf, np.nan, "
                          "*rng.normal(scale=20, size=30)]";

TEST_CASE("floored division and modulo of integers") {
    const auto [a, b] = pairs<int>("[-2**31, 2**31 - 1, *range(-7, 8), *rng.integers(-2**31, 2**31, size=9)]");
    CHECK_NUMPY(al::floor_divide(a, b), "a // b");
    CHECK_NUMPY(al::mod(a, b), "a % b");
    CHECK_NUMPY(al::reciprocal(a), "1 / a");
    const auto [bytes, divisors] = pairs<std::uint8_t>("[0, 1, 2, 127, 128, 200, 255]");
    CHECK_NUMPY(al::floor_divide(bytes, divisors), "a // b");
    CHECK_NUMPY(al::logical_xor(bytes, divisors), "np.logical_xor(a, b)");
}

TEST_CASE("floored division and modulo of reals, to the sign of a zero") {
    const auto [a, b] = pairs<float>(reals);
    const al::Array quotients = al::floor_divide(a, b);
    const al::Array rests = al::mod(a, b);
    CHECK_NUMPY(quotients, "a // b");
    CHECK_NUMPY(rests, "a % b");
    numpy::let("quotients", quotients);
    numpy::let("rests", rests);
    CHECK(numpy::holds("(np.signbit(quotients) == np.signbit(a // b))[quotients == 0].all()"));
    CHECK(numpy::holds("(np.signbit(rests) == np.signbit(a % b))[rests == 0].all()"));
}

TEST_CASE("logaddexp neither overflows nor loses a small term") {
    const auto [a, b] = pairs<float>(reals);
    numpy::let("sums", al::logaddexp(a, b));
    CHECK(numpy::holds("np.allclose(sums, np.logaddexp(a, b, dtype=float), rtol=3e-7, atol=2e-7, equal_nan=True)"));
    const auto [zero, small] = pairs<float>("[0, -60]");
    numpy::let("sums", al::logaddexp(zero, small));
    CHECK(numpy::holds("np.allclose(sums, np.logaddexp(a, b), rtol=1e-6, atol=0)"));
}

TEST_CASE("squares and classes of complex numbers") {
    using Complex = al::Complex<float>;
    const al::Queue q = test::queue();
    const auto z = numpy::make<Complex, 1>(q, "z", "rng.normal(size=40) + 1j * rng.normal(size=40)");
    CHECK_NUMPY(al::square(z), "np.square(z)", 3e-7);
    numpy::run("parts = [1, np.inf, np.nan]");
    const auto edges = numpy::make<Complex, 1>(q, "z", "[complex(re, im) for re in parts for im in parts]");
    CHECK_NUMPY(al::isnan(edges), "np.isnan(z)");
    CHECK_NUMPY(al::isinf(edges), "np.isinf(z)");
    CHECK_NUMPY(al::isfinite(edges), "np.isfinite(z)");
}

}  // namespace numpy_functions_test
