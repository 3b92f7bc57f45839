// One SIMD kernel on every device: draws the Mandelbrot set, checks it, prints the speed and writes the picture.
#include "support/arguments.hpp"
#include "support/picture.hpp"

#include <anylane/anylane.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace al = anylane;

constexpr int side = 1024;
constexpr int limit = 256;
constexpr float step = 2.5F / side;

struct Mandelbrot {
    // `at` is a run of pixels in a row: as many as suit floats on the device.
    ANYLANE_FN void operator()(auto at, al::View<int, 2> counts) const {
        const auto re = al::lane_index<float>(at) * step - 2;
        const auto im = al::splat(at, static_cast<float>(at.index()[0]) * step - 1.25F);
        auto x = re;
        auto y = im;
        auto count = al::splat(at, 0);
        for (int i = 0; i < limit; ++i) {
            const auto yy = y * y;
            const auto inside = al::mad(x, x, yy) <= 4;
            if (al::none_of(inside)) break;
            al::where(inside, count) += 1;
            y = al::mad(x + x, y, im);
            x = al::mad(x, x, re - yy);
        }
        counts.store(at, count);
    }
};

std::vector<int> by_plain_loop() {
    std::vector<int> counts;
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) {
            const float re = static_cast<float>(column) * step - 2;
            const float im = static_cast<float>(row) * step - 1.25F;
            int count = 0;
            for (float x = re, y = im; count < limit && x * x + y * y <= 4; ++count) {
                const float next = x * x - y * y + re;
                y = 2 * x * y + im;
                x = next;
            }
            counts.push_back(count);
        }
    }
    return counts;
}

template <class Work>
double best_milliseconds(int runs, const Work& work) {
    std::chrono::duration<double, std::milli> best = std::chrono::hours(1);
    for (int run = 0; run < runs; ++run) {
        const auto start = std::chrono::steady_clock::now();
        work();
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    return best.count();
}

int main(int argc, char** argv) try {
    const example::Arguments arguments{argc, argv, 1, "demo [picture = mandelbrot.ppm]"};
    for (const al::Device& device : al::devices()) std::printf("%s\n", device.info().to_string().c_str());

    std::vector<int> expected;
    const double plain = best_milliseconds(1, [&] { expected = by_plain_loop(); });
    std::printf("\n%-10s %8.2f ms\n", "plain loop", plain);

    std::vector<int> picture;
    for (const al::Device& device : al::devices()) {
        const al::Queue queue{device};
        al::Array<int, 2> counts{queue, {side, side}};
        const double ours = best_milliseconds(3, [&] {
            al::for_each_simd<float>(queue, counts.shape(), Mandelbrot{}, counts);
            queue.wait();
        });
        picture = al::download(counts);

        // Orbits on the set's edge are chaotic, so a fused multiply-add moves a few counts.
        double equal = 0;
        for (std::size_t i = 0; i < picture.size(); ++i) equal += picture[i] == expected[i] ? 100.0 / (side * side) : 0;
        std::printf("%-10s %8.2f ms  %6.1f times as fast, %.2f%% of pixels equal\n", device.name().c_str(), ours,
                    plain / ours, equal);
        if (equal < 99.5) throw std::runtime_error("the picture from " + device.name() + " is wrong");
    }
    std::replace(picture.begin(), picture.end(), limit, 0);  // the set itself is black
    example::write_picture(arguments.text(0, "mandelbrot.ppm"), picture, side, 0, 40);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
