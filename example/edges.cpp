// Finds the edges in a PNG or a JPEG: brightness, blur, Sobel and resize, each a SIMD kernel on images.
// A median filter or an erosion, each one statement on whole arrays, may first remove specks.
// Plain loops in double precision check every pixel of the result.
#include "support/arguments.hpp"
#include "support/image_file.hpp"

#include <anylane/anylane.hpp>
#include <anylane/sort.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <vector>

namespace al = anylane;

// A read outside an image gives the nearest texel of its edge, so no kernel here has a case for the border.
using Plane = al::Image<const float>;

// What is transparent lies on mid grey, against which both dark and light shapes show.
struct Brightness {
    ANYLANE_FN void operator()(auto at, al::Image<const al::Unorm16, 4> in, al::View<float, 2> out) const {
        const auto [red, green, blue, alpha] = in.read(at);
        out.store(at, 0.5F + alpha * (0.2126F * red + 0.7152F * green + 0.0722F * blue - 0.5F));
    }
};

// Along one axis.
struct Blur {
    ANYLANE_FN void operator()(auto at, Plane in, al::Point<2> step, al::View<float, 2> out) const {
        auto sum = al::splat(at, 0.F);
        for (int k = -2; k <= 2; ++k) sum += (k == 0 ? 6.F : k * k == 1 ? 4.F : 1.F) * in.read(at + step * k)[0];
        out.store(at, sum / 16);
    }
};

struct Sobel {
    ANYLANE_FN void operator()(auto at, Plane in, al::View<float, 2> out) const {
        auto down = al::splat(at, 0.F);
        auto across = down;
        for (int y = -1; y <= 1; ++y) {
            for (int x = -1; x <= 1; ++x) {
                const auto value = in.read(at + al::Point<2>{y, x})[0];
                down += static_cast<float>(y * (2 - x * x)) * value;
                across += static_cast<float>(x * (2 - y * y)) * value;
            }
        }
        out.store(at, al::sqrt(down * down + across * across));
    }
};

// A pixel is the mean of `taps` by `taps` samples, since one alone would miss thin lines when shrinking.
struct Resize {
    ANYLANE_FN void operator()(auto at, Plane in, al::Shape<2> taps, al::Image<al::Unorm8> out) const {
        constexpr al::Sampler<al::Filter::linear> smooth{al::Addressing::clamp_to_edge, al::Coordinates::texel};
        const float dy = static_cast<float>(in.shape()[0]) / static_cast<float>(out.shape()[0] * taps[0]);
        const float dx = static_cast<float>(in.shape()[1]) / static_cast<float>(out.shape()[1] * taps[1]);
        const auto left = al::lane_index<float>(at) * static_cast<float>(taps[1]) + 0.5F;
        const auto top = static_cast<float>(at.index()[0] * taps[0]) + 0.5F;
        auto sum = al::splat(at, 0.F);
        for (int i = 0; i < taps[0]; ++i)
            for (int j = 0; j < taps[1]; ++j)
                sum += in.sample(smooth, (top + static_cast<float>(i)) * dy, (left + static_cast<float>(j)) * dx)[0];
        out.write(at, sum / static_cast<float>(taps.product()));  // rounded, and limited to 255
    }
};

std::vector<std::uint8_t> find_edges(const example::Photo& photo, const std::string& cleaning, al::Shape<2> size,
                                     al::Shape<2> taps) {
    const al::Queue q{al::default_device()};
    const al::Shape<2> shape{photo.height, photo.width};
    const auto rgba = al::upload(q, photo.rgba, al::Shape<3>{photo.height, photo.width, 4});
    al::Array<float, 2> a{q, shape};
    al::Array<float, 2> b{q, shape};
    al::Array<std::uint8_t, 2> out{q, size};
    al::for_each_simd<float>(q, shape, Brightness{}, rgba, a);

    // The 3 by 3 pixels around each pixel lie along the axes 2 and 3. Nothing is copied to make them.
    constexpr auto edge = al::Addressing::clamp_to_edge;
    if (cleaning == "median") a = al::median(al::windows(al::pad(a, 1, edge), {3, 3}), {2, 3});
    if (cleaning == "erosion") a = al::min(al::windows(al::pad(a, 1, edge), {3, 3}), {2, 3});

    al::for_each_simd<float>(q, shape, Blur{}, a, al::Point<2>{0, 1}, b);
    al::for_each_simd<float>(q, shape, Blur{}, b, al::Point<2>{1, 0}, a);
    al::for_each_simd<float>(q, shape, Sobel{}, a, b);
    al::for_each_simd<float>(q, size, Resize{}, b, taps, out);
    return al::download(out);
}

// The values of f(y, x) over a shape, as a function that repeats them beyond its edges.
auto tabulate(al::Shape<2> shape, const auto& f) {
    std::vector<double> values;
    for (int y = 0; y < shape[0]; ++y)
        for (int x = 0; x < shape[1]; ++x) values.push_back(f(y, x));
    return [shape, table = std::move(values)](al::Index y, al::Index x) {
        return table[std::clamp<al::Index>(y, 0, shape[0] - 1) * shape[1] + std::clamp<al::Index>(x, 0, shape[1] - 1)];
    };
}

auto by_plain_loops(const example::Photo& photo, const std::string& cleaning, al::Shape<2> size, al::Shape<2> taps) {
    const al::Shape<2> shape{photo.height, photo.width};
    const auto grey = tabulate(shape, [&](int y, int x) {
        const std::uint16_t* p = &photo.rgba[4 * (y * shape[1] + x)];
        return std::lerp(0.5, (0.2126 * p[0] + 0.7152 * p[1] + 0.0722 * p[2]) / 65535, p[3] / 65535.0);
    });
    const auto clean = tabulate(shape, [&](int y, int x) {
        if (cleaning == "none") return grey(y, x);
        std::array<double, 9> around{};
        for (int k = 0; k < 9; ++k) around[k] = grey(y + k / 3 - 1, x + k % 3 - 1);
        std::sort(around.begin(), around.end());
        return around[cleaning == "median" ? 4 : 0];
    });
    const auto soft = tabulate(shape, [&](int y, int x) {
        constexpr double weights[] = {1, 4, 6, 4, 1};
        double sum = 0;
        for (int i = 0; i < 5; ++i)
            for (int j = 0; j < 5; ++j) sum += weights[i] * weights[j] * clean(y + i - 2, x + j - 2);
        return sum / 256;
    });
    const auto edges = tabulate(shape, [&](int y, int x) {
        const auto row = [&](int i) { return soft(i, x - 1) + 2 * soft(i, x) + soft(i, x + 1); };
        const auto column = [&](int j) { return soft(y - 1, j) + 2 * soft(y, j) + soft(y + 1, j); };
        return std::hypot(row(y + 1) - row(y - 1), column(x + 1) - column(x - 1));
    });
    const auto rows = static_cast<int>(taps[0]);
    const auto columns = static_cast<int>(taps[1]);
    return tabulate(size, [&](int y, int x) {
        double sum = 0;
        for (int tap = 0; tap < rows * columns; ++tap) {
            const auto [i, j] = std::div(tap, columns);
            const double v = (y + (i + 0.5) / rows) * photo.height / static_cast<double>(size[0]) - 0.5;
            const double u = (x + (j + 0.5) / columns) * photo.width / static_cast<double>(size[1]) - 0.5;
            const auto top = static_cast<int>(std::floor(v));
            const auto left = static_cast<int>(std::floor(u));
            const auto along = [&](int row) { return std::lerp(edges(row, left), edges(row, left + 1), u - left); };
            sum += std::lerp(along(top), along(top + 1), v - top);
        }
        return 255 * std::min(1.0, sum / (rows * columns));
    });
}

int main(int argc, char** argv) try {
    const example::Arguments arguments{argc, argv, 4,
                                       "edges <PNG or JPEG> [output = edges.png] [longer side = at most 1024] "
                                       "[cleaning = none, median or erosion]"};
    const std::string input = arguments.text(0, "");
    const std::string output = arguments.text(1, "edges.png");
    const std::string cleaning = arguments.text(3, "none");
    if (input.empty()) arguments.fail("name a picture to read");
    if (!output.ends_with(".png") && !output.ends_with(".PNG"))
        arguments.fail("the output is a PNG, so its name must end in .png, and " + output + " does not");
    if (cleaning != "none" && cleaning != "median" && cleaning != "erosion")
        arguments.fail("the cleaning must be none, median or erosion, not \"" + cleaning + "\"");
    // `edges *.png` names a second picture as the output.
    if (std::filesystem::is_regular_file(output))
        arguments.fail("the output " + output + " exists already; remove it, or name another");

    const example::Photo photo = example::read_photo(input);
    const al::Shape<2> shape{photo.height, photo.width};
    const al::Index longer = std::max(photo.height, photo.width);
    const al::Index wanted = arguments.number(2, "the longer side", std::min<al::Index>(longer, 1024), 1, 16384);
    const auto size = al::Shape<2>::generate(
        [&](int axis) { return std::max<al::Index>(1, (shape[axis] * wanted + longer / 2) / longer); });
    const al::Shape<2> taps = (shape + size - 1) / size;

    const std::vector<std::uint8_t> result = find_edges(photo, cleaning, size, taps);
    const auto expected = by_plain_loops(photo, cleaning, size, taps);
    for (al::Index i = 0; i < size.product(); ++i)
        if (!(std::abs(result[i] - expected(i / size[1], i % size[1])) < 1))
            throw std::runtime_error("pixel " + std::to_string(i) + " differs from that of the plain loops");

    const auto height = static_cast<int>(size[0]);
    const auto width = static_cast<int>(size[1]);
    example::write_grey_png(output, result, height, width);
    std::printf("%s found the edges in %d x %d pixels\nWrote %s, of %d x %d\n", al::default_device().name().c_str(),
                photo.width, photo.height, output.c_str(), width, height);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
