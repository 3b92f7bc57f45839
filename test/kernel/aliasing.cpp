// What a launch may assume of its views: streaming stores, and loops without tests for overlap.
#include "support/harness.hpp"

#include <numeric>

namespace aliasing_test {

struct Increment {
    ANYLANE_FN void operator()(auto at, al::View<const int, 2> in, al::View<int, 2> out) const {
        out.store(at + al::Point<2>{0, 1}, in.load(at) + 1);
    }
};

// Reads through one view what it has just written through another, if they are the same.
struct WriteThenRead {
    ANYLANE_FN void operator()(al::Point<2> p, al::View<int, 2> a, al::View<const int, 2> b) const {
        const int before = b[p];
        a[p] = 2 * before;
        a[p] += b[p];
    }
};

// Each call needs its own `pair`, also in a vectorised loop.
struct Choose {
    ANYLANE_FN void operator()(al::Point<2> p, al::View<const int, 2> in, al::View<int, 2> out) const {
        int pair[2];
        pair[in[p] & 1] = in[p];
        pair[1 - (in[p] & 1)] = -in[p];
        out[p] = pair[0];  // NOLINT(clang-analyzer-core.uninitialized.Assign): one of the two has set it
    }
};

#if !ANYLANE_HAS_VENDOR
const int* elsewhere = nullptr;

// Reads through a global what it has just written through its view.
struct WriteThenLook {
    void operator()(al::Point<2> p, al::View<int, 2> u, al::View<const int, 2> in, al::View<int, 2> out) const {
        const int* const same = elsewhere + p[0] * u.pitches()[0] + p[1];
        const int before = *same;
        u[p] = in[p] + before;
        out[p] = *same;
    }
};
#endif

al::Array<int, 2> counting(const al::Queue& queue, const al::Shape<2>& shape) {
    std::vector<int> values(static_cast<std::size_t>(shape.product()));
    std::iota(values.begin(), values.end(), 0);
    return al::upload(queue, values, shape);
}

// Only the first of these lambdas is sure to reach no memory but its views.
void add_twice(const al::Queue& queue, al::View<const int> in, al::View<int> out) {
    const int scale = out.size() > 0 ? 1 : 0;
    const auto by_value = [scale]
        ANYLANE_FN(al::Index i, al::View<const int> x, al::View<int> y) { y[i] += scale * x[i]; };
    const auto by_capture = [out] ANYLANE_FN(al::Index i, al::View<const int> x) { out[i] += x[i]; };
    CHECK(al::detail::captures_no_pointer<std::remove_const_t<decltype(by_value)>>);
    CHECK(!al::detail::captures_no_pointer<std::remove_const_t<decltype(by_capture)>>);
    al::for_each(queue, out.shape(), by_value, in, out);
    al::for_each(queue, out.shape(), by_capture, in);
}

template <class Expected>
bool holds(const al::Array<int, 2>& array, const Expected& expected) {
    int i = 0;
    for (const int value : al::download(array))
        if (value != expected(i++)) return false;
    return i == array.size();
}

}  // namespace aliasing_test

TEST_CASE("a scalar kernel's views may be the same or apart") {
    using namespace aliasing_test;
    const al::Queue queue = test::queue();
    auto a = counting(queue, {3, 133});
    const auto b = counting(queue, a.shape());
    al::for_each(queue, a.shape(), WriteThenRead{}, a, a);
    CHECK(holds(a, [](int i) { return 4 * i; }));
    al::for_each(queue, a.shape(), WriteThenRead{}, a, b);
    CHECK(holds(a, [](int i) { return 3 * i; }));
    al::for_each(queue, a.shape(), Choose{}, b, a);
    CHECK(holds(a, [](int i) { return i % 2 == 0 ? i : -i; }));
}

TEST_CASE("over a large shape, each element is visited once, and its views may still be the same") {
    using namespace aliasing_test;
    const al::Queue queue = test::queue();
    auto a = counting(queue, {64 * queue.device().info().compute_units + 1, 133});
    const auto b = counting(queue, a.shape());
    al::for_each(queue, a.shape(), WriteThenRead{}, a, b);
    CHECK(holds(a, [](int i) { return 3 * i; }));
    al::for_each(queue, a.shape(), WriteThenRead{}, a, a);
    CHECK(holds(a, [](int i) { return 12 * i; }));
    add_twice(queue, al::View(b.data(), b.size()), al::View(a.data(), a.size()));
    CHECK(holds(a, [](int i) { return 14 * i; }));
}

#if !ANYLANE_HAS_VENDOR
TEST_CASE("a scalar kernel may read through a global what it wrote through a view") {
    using namespace aliasing_test;
    const al::Queue queue = test::queue();
    auto u = counting(queue, {3, 133});
    auto out = counting(queue, u.shape());
    elsewhere = u.data();
    al::for_each(queue, u.shape(), WriteThenLook{}, u, counting(queue, u.shape()), out);
    CHECK(holds(out, [](int i) { return 2 * i; }));
}
#endif

TEST_CASE("an output larger than the caches is whole, at every alignment of its rows") {
    using namespace aliasing_test;
    const al::Queue queue = test::queue();
    constexpr int columns = 2100;
    const al::Index rows = test::on_simulator() || test::on_emulated_gpu() ? 16 : 2000;  // `serial` streams from 16 MiB
    const auto in = counting(queue, {rows, columns});
    auto out = counting(queue, {rows, columns + 1});
    al::for_each_simd<al::Wide<int>>(queue, in.shape(), Increment{}, in, out);
    CHECK(holds(out, [](int i) { return i % (columns + 1) == 0 ? i : i - i / (columns + 1); }));
}

TEST_CASE("a launch streams only a large output that it does not read") {
    const al::Queue queue{al::device("serial")};
    int memory[8] = {};
    const al::View<int> all{memory, 8};
    const auto is_apart = [&](const auto&... views) {
        return al::detail::writes_do_not_alias(al::detail::bind(aliasing_test::Increment{}, views...));
    };
    const al::View<const int> read = all.subview(0, 4);
    CHECK(is_apart(read, read, all.subview(4, 4)));
    CHECK(!is_apart(read, all.subview(3, 4)));
    CHECK(!is_apart(all.subview(3, 1), 7, read));
    CHECK(!is_apart(al::View{memory, {2, 1}, {7, 1}}, all.subview(7, 1)));

    CHECK(al::detail::outgrows_caches<double>(queue, 2 << 20));
    CHECK(!al::detail::outgrows_caches<float>(queue, 2 << 20));
}
