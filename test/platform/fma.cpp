// mingw's C library has no exact `fma`, so the library brings its own.
#include "support/harness.hpp"
#include "support/values.hpp"

#include <anylane/simd.hpp>

namespace platform_fma_test {

TEST_CASE("fma rounds once") {
    const volatile double wide = 1 + 0x1p-52;
    const volatile float narrow = 1 + 0x1p-23F;
    CHECK(al::fma(+wide, +wide, -1 - 0x1p-51) == 0x1p-104);
    CHECK(al::fma(+narrow, +narrow, -1 - 0x1p-22F) == 0x1p-46F);
}

#if ANYLANE_HAS_OWN_FMA
TEMPLATE_TEST_CASE("fma in software equals the instruction", "", float, double) {
    using T = TestType;
    if (!__builtin_cpu_supports("fma")) return;
    int wrong = 0;
    const auto compare = [&](T a, T b, T c) {
        wrong += !test::same(al::detail::fma_in_software(a, b, c), al::detail::own_fma(a, b, c));
    };
    for (const T a : test::edge_values<T>())
        for (const T b : test::edge_values<T>())
            for (const T c : test::edge_values<T>()) compare(a, b, c);
    test::Random random(1);
    for (int trial = 0; trial < 20000; ++trial) {
        const auto a = static_cast<T>(random.fraction());
        const auto b = static_cast<T>(random.fraction());
        compare(a, b, -a * b);
        compare(a, b, random.any<T>());
        // An odd multiple of 3 has a bit too many, so that a tiny addend decides a tie.
        const T odd = 1 + static_cast<T>(2 * trial + 1) * std::numeric_limits<T>::epsilon();
        compare(odd, T{1.5}, (trial % 4 < 2 ? 1 : -1) * std::numeric_limits<T>::min());
    }
    CHECK(wrong == 0);
}
#endif

}  // namespace platform_fma_test
