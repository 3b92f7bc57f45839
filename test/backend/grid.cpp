// How the GPU back end cuts a shape into launches, at limits small enough to check every item.
#include "support/harness.hpp"
#include "support/values.hpp"

#include <anylane/backend/gpu/grid.hpp>

TEST_CASE("division by multiplication is exact below 2^31") {
    test::Random random(1);
    int wrong = 0;
    for (int trial = 0; trial < 20000; ++trial) {
        const auto divisor = static_cast<std::uint32_t>(random.between(1, al::Index{2} << (trial % 31)));
        const auto any = static_cast<std::uint32_t>(random.between(0, INT32_MAX));
        const std::uint32_t multiple = any / divisor * divisor;
        for (const std::uint32_t n : {any, multiple, (multiple - 1) & INT32_MAX, std::uint32_t{INT32_MAX}}) {
            std::uint32_t quotient = n;
            const std::uint32_t remainder = al::detail::Divisor(divisor).divide(quotient);
            wrong += quotient != n / divisor || remainder != n % divisor;
        }
    }
    CHECK(wrong == 0);
}

TEST_CASE("boxes cover a shape once, and keep to the limit") {
    test::Random random(2);
    for (int trial = 0; trial < 100; ++trial) {
        const al::Shape<3> shape{random.between(1, 9), random.between(1, 9), random.between(1, 20)};
        const al::Index limit = random.between(1, 300);
        CAPTURE(shape, limit);
        std::vector<int> visits(static_cast<std::size_t>(shape.product()));
        al::Index largest = 0;
        al::detail::for_each_box(shape, limit, [&](const al::detail::LaunchBox<3>& box) {
            largest = std::max<al::Index>(largest, box.size());
            for (std::uint32_t item = 0; item < box.size(); ++item)
                ++visits.at(
                    static_cast<std::size_t>((box[item][0] * shape[1] + box[item][1]) * shape[2] + box[item][2]));
        });
        CHECK(largest <= limit);
        CHECK(visits == std::vector<int>(visits.size(), 1));
    }
}
