// What a transform promises besides its values: what it takes, what it writes, its errors, and its place in a queue.
#include "algorithm/nodes.hpp"
#include "interop/spectra.hpp"

#include <anylane/array/operators.hpp>
#include <anylane/array/slice.hpp>

#include <thread>

namespace fft_test {

using Pair = al::Complex<float>;
using Signal = al::Array<Pair>;

Signal to_signal(const al::Queue& q, const Values& values) {
    return to_array<Pair, 1>(q, values, static_cast<Index>(values.size()));
}

Values part_of(const Values& values, Index first, Index count, Index step = 1) {
    Values part;
    for (Index i = 0; i < count; ++i) part.push_back(values.data()[first + i * step]);
    return part;
}

TEST_CASE("fft: has NumPy's signs, scales and lengths") {
    const al::Queue q = test::queue();
    const auto x = al::upload(q, {1.F, 2.F, 3.F, 4.F});
    CHECK(holds(al::fft(x), {10, {-2, 2}, -2, {-2, -2}}));
    CHECK(holds(al::ifft(x), {2.5, {-0.5, -0.5}, -0.5, {-0.5, 0.5}}));
    CHECK(holds(al::rfft(x), {10, {-2, 2}, -2}));
    CHECK(holds(al::rfft(x, 0, {.length = 2, .scale = 2}), {6, -2}));
    CHECK(holds(al::irfft(to_signal(q, {1, {0, -1}, -1})), {0, 1, 0, 0}));
}

TEST_CASE("fft: of Hermitian signals") {
    const al::Queue q = test::queue();
    const Signal half = to_signal(q, {1, {2, 3}, 4});
    CHECK(holds(al::hfft(half), dft({1, {2, 3}, 4, {2, -3}})));
    CHECK(holds(al::hfft(half, 0, {.length = 5}), dft({1, {2, 3}, 4, 4, {2, -3}})));
    CHECK(holds(al::ihfft(al::hfft(half)), {1, {2, 3}, 4}));
    CHECK(holds(al::ihfft(al::hfft(half, 0, {.length = 5})), {1, {2, 3}, 4}));
}

TEST_CASE("fft: over all axes") {
    const al::Queue q = test::queue();
    const al::Shape<4> shape{3, 2, 3, 4};
    const Table signal{shape, random_values(shape.product(), 7, true)};
    const auto x = to_array<float, 4>(q, signal.values, shape);
    const Table padded = signal.transformed(0, 5, -1).transformed(1, 2, -1).transformed(2, 2, -1);
    const al::FftOptions<4> options{.length = {5, -1, 2, -1}};
    CHECK(holds(al::fftn(x, options), padded.transformed(3, 4, -1).values));
    CHECK(holds(al::rfftn(x, options), padded.transformed(3, 4, -1, Half::output).values));
    CHECK(holds(al::ifftn(al::fftn(x)), signal.values));
    CHECK(holds(al::irfftn(al::rfftn(x, {.scale = 0.5 / 72}), {.scale = 2}), signal.values));
}

TEST_CASE("fft: takes expressions, slices and views, at any alignment") {
    const al::Queue q = test::queue();
    const auto integers = al::upload(q, {1, 2, 3, 4});
    const al::Array<al::Complex<double>> wide = al::rfft(integers - 1);
    CHECK(holds(wide, {6, {-2, 2}, -2}));

    const Values values = random_values(80, 1);
    const Signal x = to_signal(q, values);
    CHECK(holds(al::fft(x.slice(al::Slice{3, 60, 3})), dft(part_of(values, 3, 19, 3))));
    // FFTW's plans for this length use aligned loads and stores.
    for (const Index from : {0, 1, 2}) {
        const Values expected = dft(part_of(values, from, 64));
        CHECK(holds(al::fft(x.slice(al::Slice{from, from + 64})), expected));
        for (const Index to : {0, 1}) {
            Values all = values;
            Signal out = x;
            al::fft(q, x.view().subview(from, 64), out.view().subview(to, 64));
            std::ranges::copy(expected, all.begin() + to);
            CHECK(holds(out, all));
        }
    }
}

TEST_CASE("fft: an output may have strides, be the input, or overlap it") {
    const al::Queue q = test::queue();
    const Values values = random_values(100, 2);
    Signal x = to_signal(q, values);
    al::fft(q, x, x);
    CHECK(holds(x, dft(values)));
    al::ifft(q, x, x);
    CHECK(holds(x, values));

    struct Layout {
        Index from, count, to, step;
    };
    for (const auto [from, count, to, step] : {Layout{0, 48, 2, 1}, {4, 48, 0, 1}, {0, 48, 1, 2}, {0, 30, 0, 1}}) {
        CAPTURE(from, count, to, step);
        x = to_signal(q, values);
        al::fft(q, x.slice(al::Slice{from, from + count}), x.slice(al::Slice{to, to + 48 * step, step}), 0,
                {.length = 48});
        Values padded = part_of(values, from, count);
        padded.resize(48);
        Values expected = values;
        Index place = to;
        for (const Exact& bin : dft(padded)) expected.data()[std::exchange(place, place + step)] = bin;
        CHECK(holds(x, expected));
    }
}

TEST_CASE("fft: empty shapes work, and pad to zeros") {
    const al::Queue q = test::queue();
    const al::Array<Pair, 2> none(q, {0, 6});
    CHECK((al::fft(none).shape() == none.shape()));
    CHECK((al::ifft2(none).shape() == none.shape()));
    CHECK((al::irfft(none).shape() == al::Shape<2>{0, 10}));
    CHECK((al::irfft(none, 0).shape() == none.shape()));
    CHECK(al::rfft(al::Array<float>(q, 0)).size() == 0);
    CHECK(al::fft(to_signal(q, {1, 2}), 0, {.length = 0}).size() == 0);
    CHECK((to_values(al::ifft(none, 0, {.length = 3})) == Values(18)));
}

TEST_CASE("fft: bad arguments throw before anything is written") {
    const al::Queue q = test::queue();
    const std::string device = q.device().name();
    const Values before = random_values(5, 3);
    const Signal x = to_signal(q, random_values(4, 4));
    Signal out = to_signal(q, before);
    test::check_error([&] { al::fft(x, 1); }, {"fft", "axis", "(4)"});
    test::check_error([&] { al::ifft(q, x, out, -2, {.length = 5}); }, {"ifft", "axis", "-2"});
    test::check_error([&] { al::fft(q, x, out); }, {"fft on " + device, "(4)", "(5)"});
    test::check_error([&] { al::fft(q, x, out, 0, {.length = -5}); }, {"fft on " + device, "length", "-5"});
    test::check_error([&] { al::fft(x, 0, {.length = Index{1} << 62}); }, {"fft on " + device, "too large"});
    test::check_error([&] { al::irfft(to_signal(q, {1})); }, {"irfft on " + device, "(1)", "length"});
    test::check_error([&] { al::fft(x.view()); }, {"fft", "queue"});
    if (device != "serial") {
        const al::Queue other{al::device("serial")};
        Signal foreign(other, 5);
        test::check_error([&] { al::fft(q, foreign, out); }, {"fft on " + device, "serial"});
        test::check_error([&] { al::fft(q, out, foreign); }, {"fft on " + device, "serial"});
    }
    CHECK((to_values(out) == before));
}

TEST_CASE("fft: runs in order without waiting, and its arrays may be dropped") {
    if (test::on_real_gpu()) return;  // whose driver may wait when it first loads a kernel
    const al::Queue q = test::queue();
    const al::Queue held = test::queue(al::async);
    const Values values = random_values(31, 5);
    const Signal source = to_signal(q, values);
    Signal out(q, 31);
    q.wait();
    std::atomic<bool> enqueued = false;
    held.host([&] { enqueued.wait(false); });
    {
        Signal x(q, 31);
        al::copy(held, source, x);
        al::fft(held, x, out);
    }
    Signal successor(q, 31);
    al::fill(q, successor, Pair{9});
    enqueued = true;
    enqueued.notify_one();
    held.wait();
    CHECK(holds(out, dft(values)));
}

TEST_CASE("fft: every run of sibling nodes transforms anew, even once their plan has left the cache") {
    const al::Queue q = test::queue(al::async);
    Signal inputs[] = {{q, 20}, {q, 20}};
    Signal outputs[] = {{q, 29}, {q, 29}};
    const al::Graph graph = test::siblings(29 * sizeof(Pair), [&](const al::Queue& node, int side) {
        al::fft(node, inputs[side], outputs[side], 0, {.length = 29});
    });
    for (const std::uint64_t seed : {10U, 20U}) {
        Values values[] = {random_values(20, seed), random_values(20, seed + 1)};
        for (const int side : {0, 1}) al::copy(q, to_signal(q, values[side]), inputs[side]);
        graph.run(q);
        q.wait();
        for (const int side : {0, 1}) {
            values[side].resize(29);
            CHECK(holds(outputs[side], dft(values[side])));
        }
        if (seed == 10)
            for (Index batch = 1; batch <= 70; ++batch) al::fft(inputs[0], 0, {.length = 30 + batch});
    }
}

TEST_CASE("fft: threads plan, share and evict plans at once") {
    constexpr Index longest = 70;  // more lengths than the cache holds
    std::atomic<Index> right = 0;
    std::vector<std::thread> threads;
    for (const Index step : {1, 1, 3, 69}) {
        threads.emplace_back([&right, step] {
            const al::Queue q = test::queue();
            const Signal impulse = to_signal(q, {0, 1});
            for (Index turn = 0; turn < longest; ++turn) {
                const Index n = 2 + turn * step % longest;
                right += holds(al::fft(impulse, 0, {.length = n}), roots_of_unity(n, -1)) ? 1 : 0;
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(right == 4 * longest);
}

}  // namespace fft_test
