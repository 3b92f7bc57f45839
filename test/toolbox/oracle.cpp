// The comparison with NumPy can fail.
#include "oracle/numpy.hpp"

TEST_CASE("the oracle tells values, shapes and types apart") {
    const auto x = numpy::make<float, 2>(test::queue(), "x", "rng.normal(size=(3, 5))");
    CHECK_NUMPY(x, "x");
    CHECK_NUMPY(x, "x * np.float32(1.001)", 2e-3);
    CHECK(numpy::differences(x, "x * np.float32(1.001)", 5e-4) != "");
    CHECK(numpy::differences(x, "np.nextafter(x, 0)") != "");
    CHECK(numpy::differences(x, "x.reshape(5, 3)") != "");
    CHECK(numpy::differences(x, "x.astype(float)") != "");
    numpy::let("n", 3);
    CHECK(numpy::holds("n == len(x)"));
    CHECK(!numpy::holds("n > len(x)"));
    CHECK_THROWS(numpy::run("x[3]"));
}
