// The orientation that a JPEG's EXIF data asks for.
#pragma once

#include <cstddef>
#include <istream>
#include <string>
#include <string_view>

namespace example {

/// The orientation in a TIFF structure's first directory, from 1 to 8. It is 1, upright, if there is no sound one.
inline int tiff_orientation(std::string_view tiff) {
    const bool is_big_endian = tiff.starts_with(std::string_view("MM\0*", 4));
    if (!is_big_endian && !tiff.starts_with(std::string_view("II*\0", 4))) return 1;
    // What reaches past the end is 0.
    const auto number = [&](std::size_t place, std::size_t bytes) {
        std::size_t value = 0;
        if (place > tiff.size() || bytes > tiff.size() - place) return value;
        for (std::size_t k = 0; k < bytes; ++k)
            value = value << 8 | static_cast<unsigned char>(tiff[place + (is_big_endian ? k : bytes - 1 - k)]);
        return value;
    };
    constexpr std::size_t orientation_tag = 0x0112;
    constexpr std::size_t short_type = 3;
    const std::size_t directory = number(4, 4);
    for (std::size_t k = 0; k < number(directory, 2); ++k) {
        const std::size_t entry = directory + 2 + 12 * k;  // a tag, a type, a count and a value
        if (number(entry, 2) != orientation_tag) continue;
        const std::size_t value = number(entry + 8, 2);
        const bool is_sound =
            number(entry + 2, 2) == short_type && number(entry + 4, 4) == 1 && value >= 1 && value <= 8;
        return is_sound ? static_cast<int>(value) : 1;
    }
    return 1;
}

/// The same for the first EXIF segment before a JPEG's pixels. `file` stands just after the start marker.
inline int jpeg_orientation(std::istream& file) {
    constexpr int application_1 = 0xE1;
    constexpr int start_of_scan = 0xDA;
    constexpr std::string_view signature("Exif\0\0", 6);
    while (file.get() == 0xFF) {
        int marker = file.get();
        while (marker == 0xFF) marker = file.get();
        const int high = file.get();
        const int length = 256 * high + file.get() - 2;
        if (!file || marker == start_of_scan || length < 0) break;
        std::string segment(static_cast<std::size_t>(length), '\0');
        if (file.read(segment.data(), length) && marker == application_1 && segment.starts_with(signature))
            return tiff_orientation(std::string_view(segment).substr(signature.size()));
    }
    return 1;
}

}  // namespace example
