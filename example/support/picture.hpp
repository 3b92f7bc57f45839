// Writes a grid of values as a picture, in a format that needs no library.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <fstream>
#include <string>
#include <system_error>
#include <vector>

namespace example {

/// Writes `values`, in rows of `width` from the top, as a binary PPM file, and says so. `low` and NaN are black, and
/// the colours run through violet and orange to white at `high`. Throws if the file cannot be written.
template <class T>
void write_picture(const std::string& path, const std::vector<T>& values, std::ptrdiff_t width, double low,
                   double high) {
    constexpr int last = 4;
    constexpr double ramp[last + 1][3] = {{0, 0, 0}, {70, 20, 130}, {215, 60, 70}, {255, 175, 40}, {255, 255, 255}};
    std::ofstream file(path, std::ios::binary);
    file << "P6\n" << width << ' ' << (width > 0 ? std::ssize(values) / width : 0) << "\n255\n";
    for (const T value : values) {
        const double place = value > low ? last * std::min(1.0, (value - low) / (high - low)) : 0;
        const int below = std::min(static_cast<int>(place), last - 1);
        for (int channel = 0; channel < 3; ++channel) {
            const double from = ramp[below][channel];
            const double level = from + (place - below) * (ramp[below + 1][channel] - from);
            file.put(static_cast<char>(static_cast<unsigned char>(level)));
        }
    }
    file.close();
    if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    std::printf("Wrote %s\n", path.c_str());
}

}  // namespace example
