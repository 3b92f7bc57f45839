// Reads PNG and JPEG files and writes PNG, through stb. Each error names the file and the cause.
#pragma once

#include <stb_image.h>
#include <stb_image_write.h>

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

/// Takes any depth and channels, and widens them to four of 16 bits.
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
