// Escape counts of the Mandelbrot set: lanes that diverge, and rows of uneven cost.
#pragma once

#include "support/filling.hpp"

#include <anylane/math.hpp>

namespace mandelbrot {

namespace al = anylane;

inline constexpr int side = 1024;
inline constexpr int limit = 256;

/// The picture spans 2.5 on each axis, from (-2, -1.25).
struct Escape {
    ANYLANE_FN void operator()(auto at, al::View<int, 2> out) const {
        const float step = 2.5F / static_cast<float>(out.shape()[0]);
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
        out.store(at, count);
    }
};

/// Rounding moves the counts of a few points on the boundary, so 1% may differ from these in doubles.
inline bool is_right(const int* counts, int length) {
    constexpr int samples = 50000;
    int different = 0;
    for (al::Index sample = 0; sample < samples; ++sample) {
        const al::Index i = sample * length * length / samples;
        const al::Index row = i / length;
        const double re = static_cast<double>(i % length) * 2.5 / length - 2;
        const double im = static_cast<double>(row) * 2.5 / length - 1.25;
        int count = 0;
        for (double x = re, y = im; count < limit && x * x + y * y <= 4; ++count)
            y = 2 * std::exchange(x, x * x - y * y + re) * y + im;
        different += count != counts[i];
    }
    return different < samples / 100;
}

using Peer = void(const al::Queue& queue, int* counts, int side, int limit);

inline bool add(const char* device, const bench::Target& target, const bench::Peers<Peer>& peers) {
    return bench::add("mandelbrot", target, [=] {
        const al::Queue queue{al::device(device)};
        const bench::Filling<int, 2> filling(queue, {side, side},
                                             [](const auto& got) { return is_right(got.data(), side); });
        const auto ours = [=](al::View<int, 2> out) {
            al::for_each_simd<al::Wide<float>>(queue, out.shape(), Escape{}, out);
        };
        bench::Contest contest{filling.enter("anylane", ours), {}, side * side, "pixels"};
        for (const auto& peer : peers)
            contest.peers.push_back(
                filling.enter(peer.first, [=](auto out) { peer.second(queue, out.data(), side, limit); }));
        return contest;
    });
}

}  // namespace mandelbrot
