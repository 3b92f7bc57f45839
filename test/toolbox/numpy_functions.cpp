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

// Each element is within `epsilons` of its own magnitude. One that is not finite is compared part by part.
template <class X>
bool is_close(const X& found, const std::string& expected, int epsilons) {
    numpy::let("found", found);
    numpy::run("w = " + expected + "; limits = np.finfo(found.dtype); bound = " + std::to_string(epsilons) +
               " * limits.eps * abs(w) + limits.smallest_subnormal; rounded = w.astype(found.dtype)");
    numpy::run("def same(u, v): return np.isclose(u, v, rtol=" + std::to_string(epsilons) +
               " * limits.eps, atol=0, equal_nan=True)");
    return numpy::holds("np.where(np.isfinite(rounded), abs(found - w) <= bound, "
                        "same(found.real, rounded.real) & same(found.imag, rounded.imag)).all()");
}

TEST_CASE("complex expm1, log1p, log2, log10, sign and rint") {
    using Complex = al::Complex<float>;
    const al::Queue q = test::queue();
    numpy::run("parts = np.r_[0, 1e-42, 1e-20, 1e-4, 0.49, 0.5, 1, 1.5, 2, 2.5, 6.2831855, 3e38, np.inf, np.nan]");
    numpy::run("grid = np.array([complex(re, im) for re in [*parts, *-parts] for im in [*parts, *-parts]])");
    numpy::run("cloud = 10 ** rng.uniform(-12, 1.5, 2000) * np.exp(2j * np.pi * rng.random(2000))");
    const auto z = numpy::make<Complex, 1>(q, "z", "np.r_[grid, cloud]");
    numpy::run("z = np.complex128(z)");
    CHECK_NUMPY(al::rint(z), "np.complex64(np.rint(z))");
    CHECK(is_close(al::log2(z), "np.log2(z)", 5));
    CHECK(is_close(al::log10(z), "np.log10(z)", 5));
    // NumPy's log1p forms 1 + z, so near 0 the series is the oracle.
    CHECK(is_close(al::log1p(z), "np.where(abs(z) < 1e-5, z - z * z / 2, np.log(z - -1))", 6));
    // At an infinity or a NaN the standard has the results of exp, and for sign NaN. NumPy has others.
    CHECK(is_close(al::expm1(z), "np.where(abs(z.real) < 50, np.expm1(z), np.exp(z) - 1)", 8));
    CHECK(is_close(al::sign(z), "np.where(np.isnan(z), complex(np.nan, np.nan), np.sign(z))", 3));
}

}  // namespace numpy_functions_test
