// Views to and from spans and mdspans. The CUDA toolkit has the only real mdspan that C++20 compilers come with.
#include "support/harness.hpp"

#include <numeric>
#include <span>

#if defined(__NVCC__)
#include <cuda/std/mdspan>
#endif

namespace standard_test {

// The least that makes a type like an mdspan.
struct Strided {
    using element_type = int;
    using reference = int&;

    static constexpr std::size_t rank() { return 2; }
    static constexpr bool is_always_strided() { return true; }
    int* data_handle() const { return data; }
    int extent(std::size_t axis) const { return extents[axis]; }
    int stride(std::size_t axis) const { return strides[axis]; }

    int* data;
    int extents[2];
    int strides[2];
};

std::vector<int> counting(std::size_t size) {
    std::vector<int> values(size);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

}  // namespace standard_test

TEST_CASE("a span and a view convert to each other") {
    std::vector<int> memory = standard_test::counting(10);
    const al::View view{std::span(memory).subspan(2, 4)};
    STATIC_REQUIRE(std::is_same_v<decltype(view), const al::View<int>>);
    CHECK(view.size() == 4);
    CHECK(view[3] == 5);

    const al::View<const int> fixed = std::span<int, 3>(memory.data(), 3);
    CHECK(fixed.size() == 3);
    const std::span<const int> back = view;
    CHECK(std::vector(back.begin(), back.end()) == std::vector{2, 3, 4, 5});
    const std::span<int, 4> four = view;
    CHECK(four.back() == 5);
    test::check_error([&] { [[maybe_unused]] const std::span<int, 5> five = view; }, {"4 elements", "span of 5"});

    STATIC_REQUIRE(!std::is_convertible_v<std::span<const int>, al::View<int>>);
    STATIC_REQUIRE(!std::is_convertible_v<al::View<const int>, std::span<int>>);
    STATIC_REQUIRE(!std::is_convertible_v<al::View<int, 2>, std::span<int>>);
    STATIC_REQUIRE(!std::is_convertible_v<std::vector<int>, al::View<int>>);
}

TEST_CASE("a view takes the strides of a type like an mdspan") {
    using standard_test::Strided;
    std::vector<int> memory = standard_test::counting(100);
    const al::View view{Strided{memory.data(), {3, 4}, {10, 1}}};
    CHECK(view.shape() == al::Shape<2>{3, 4});
    CHECK(view[{2, 3}] == 23);

    CHECK(al::View(Strided{memory.data(), {5, 1}, {1, 5}})[{4, 0}] == 4);
    CHECK(al::View(Strided{memory.data(), {1, 5}, {1, 1}})[{0, 4}] == 4);
    CHECK(al::View(Strided{nullptr, {0, 5}, {1, 0}}).size() == 0);
    test::check_error([&] { al::View(Strided{memory.data(), {3, 4}, {1, 3}}).size(); }, {"pitches", "end with 1"});
}

#if defined(__NVCC__)
TEST_CASE("a real mdspan and a view convert to each other") {
    namespace md = cuda::std;
    using Extents = md::dextents<int, 2>;
    std::vector<int> memory = standard_test::counting(200);
    const al::View whole{md::mdspan<int, Extents>(memory.data(), 20, 10)};
    CHECK(whole[{7, 3}] == 73);

    const md::mdspan<const int, md::extents<std::size_t, md::dynamic_extent, 10>> dense = whole;
    CHECK(dense(7, 3) == 73);
    const al::View<int, 2> box = whole.subview({2, 3}, {4, 5});
    const md::mdspan<int, Extents, md::layout_stride> strided = box;
    CHECK(strided.extent(0) == 4);
    CHECK(strided(3, 4) == 57);
    CHECK(al::View(strided).pitches() == box.pitches());

    const auto refuses = [](auto view, auto type, std::string_view words) {
        test::check_error([&] { [[maybe_unused]] const typename decltype(type)::type span = view; }, {words});
    };
    refuses(box, std::type_identity<md::mdspan<int, Extents>>{}, "use layout_stride");
    refuses(whole, std::type_identity<md::mdspan<int, Extents, md::layout_left>>{}, "use layout_stride");
    refuses(whole, std::type_identity<md::mdspan<int, md::extents<int, 10, 20>>>{}, "static extents");
    refuses(whole, std::type_identity<md::mdspan<int, md::dextents<std::int8_t, 2>>>{}, "index type");
}
#endif
