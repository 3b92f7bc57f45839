// Windows, padding, convolution and resizing.
#include "check.hpp"

#include <anylane/anylane.hpp>

int main() {
    const al::Queue q{al::default_device()};
    const auto x = al::upload(q, {4.F, 1.F, 3.F, 2.F});
    const auto step = al::upload(q, {1.F, -1.F});
    CHECK(has(al::download(al::windows(x, 2, 2)), {4, 1, 3, 2}));
    CHECK(has(al::download(al::pad(x, {1, 2}, al::Addressing::repeat)), {2, 4, 1, 3, 2, 4, 1}));
    CHECK(has(al::download(al::convolve(x, step, al::ConvolveMode::full)), {4, -3, 2, -1, -2}));
    CHECK(has(al::download(al::correlate(x, step, al::ConvolveMode::same)), {-4, 3, -2, 1}));

    const auto image = al::upload(q, {4.F, 1.F, 3.F, 2.F}, {2, 2});
    CHECK(has(al::download(al::convolve_separable(image, step, step, al::ConvolveMode::valid)), {2}));
    CHECK(has(al::download(al::resize(image, {1, 1})), {2.5}));

    CHECK(has(al::download(al::hanning(q, 5)), {0, 0.5, 1, 0.5, 0}));
    CHECK(has(al::download(al::hamming(q, 3)), {0.08, 1, 0.08}));
    CHECK(has(al::download(al::blackman(q, 5)), {0, 0.34, 1, 0.34, 0}));
    CHECK(has(al::download(al::bartlett(q, 5)), {0, 0.5, 1, 0.5, 0}));
    CHECK(has(al::download(al::kaiser(q, 3, 1)), {0.789848, 1, 0.789848}));
}
