// Reads PNG and JPEG files and writes PNG, through stb. Each error names the file and the cause.
#pragma once

#include "exif.hpp"

#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace example {

/// Rows of red, green, blue and alpha, from the top.
struct Photo {
    int height = 0;
    int width = 0;
    std::vector<std::uint16_t> rgba;
};

/// `stored` as it is meant to be seen, given its EXIF orientation.
inline Photo upright(const Photo& stored, int orientation) {
    const bool swaps_axes = orientation >= 5;
    const bool flips_rows = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    const bool flips_columns = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    Photo photo{swaps_axes ? stored.width : stored.height, swaps_axes ? stored.height : stored.width, stored.rgba};
    for (std::ptrdiff_t y = 0; y < stored.height; ++y) {
        for (std::ptrdiff_t x = 0; x < stored.width; ++x) {
            const std::ptrdiff_t row = flips_rows ? stored.height - 1 - y : y;
            const std::ptrdiff_t column = flips_columns ? stored.width - 1 - x : x;
            const std::ptrdiff_t place = swaps_axes ? column * photo.width + row : row * photo.width + column;
            std::copy_n(stored.rgba.data() + 4 * (y * stored.width + x), 4, photo.rgba.data() + 4 * place);
        }
    }
    return photo;
}

/// Takes any depth and channels, and widens them to four of 16 bits. A JPEG is turned as its EXIF data says.
inline Photo read_photo(const std::string& path) {
    const std::string failure = "cannot read " + path;
    struct Source {
        std::ifstream file;
        bool ran_out = false;
    } source{std::ifstream(path, std::ios::binary)};

    // stb knows other formats too, one of which has no signature, so that it takes some garbage for a picture.
    char start[4] = {};
    if (!source.file || source.file.read(start, sizeof start).bad())
        throw std::system_error(errno, std::generic_category(), failure);
    const std::string_view signature(start, source.file.gcount());
    if (signature.empty()) throw std::runtime_error(failure + ": it is empty");
    if (signature != "\x89PNG" && !signature.starts_with("\xFF\xD8"))
        throw std::runtime_error(failure + ": it is not a PNG or a JPEG");
    const int orientation = signature == "\x89PNG" ? 1 : jpeg_orientation(source.file.seekg(2));
    source.file.clear();
    source.file.seekg(0);

    // stb makes up zeros past a file's end, so this notes whether it asked for any.
    const stbi_io_callbacks reader{[](void* user, char* data, int size) {
                                       auto& from = *static_cast<Source*>(user);
                                       const auto count = static_cast<int>(from.file.read(data, size).gcount());
                                       if (count == 0 && size > 0) from.ran_out = true;
                                       return count;
                                   },
                                   [](void* user, int count) { static_cast<Source*>(user)->file.ignore(count); },
                                   [](void* user) { return static_cast<Source*>(user)->file.eof() ? 1 : 0; }};
    Photo photo;
    const std::unique_ptr<std::uint16_t, void (*)(void*)> pixels{
        stbi_load_16_from_callbacks(&reader, &source, &photo.width, &photo.height, nullptr, 4), stbi_image_free};
    const std::string reason = !pixels && stbi_failure_reason() != nullptr ? stbi_failure_reason() : "no reason given";
    if (source.ran_out || reason == "outofdata") throw std::runtime_error(failure + ": it is cut short");
    if (!pixels)
        throw std::runtime_error(failure + ": it is damaged, or of a kind that stb does not decode (" + reason + ")");
    photo.rgba.assign(pixels.get(), pixels.get() + std::ptrdiff_t{4} * photo.height * photo.width);
    if (orientation != 1) return upright(photo, orientation);
    return photo;
}

inline void write_grey_png(const std::string& path, const std::vector<std::uint8_t>& pixels, int height, int width) {
    // stb's own file output does not notice a full disk.
    std::ofstream file(path, std::ios::binary);
    const auto write = [](void* to, void* data, int size) {
        static_cast<std::ofstream*>(to)->write(static_cast<const char*>(data), size);
    };
    const bool encoded = file && stbi_write_png_to_func(write, &file, width, height, 1, pixels.data(), width) != 0;
    file.close();
    if (!encoded || !file) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

}  // namespace example
