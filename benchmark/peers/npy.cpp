#include "npy.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

namespace peers {

bool read_with_stdio(const std::string& path, std::size_t offset, std::span<char> data) {
    std::FILE* const file = std::fopen(path.c_str(), "rb");
    if (file == nullptr) return false;
    const bool is_read = std::fseek(file, static_cast<long>(offset), SEEK_SET) == 0 &&
                         std::fread(data.data(), 1, data.size(), file) == data.size();
    return std::fclose(file) == 0 && is_read;
}

bool read_with_posix(const std::string& path, std::size_t offset, std::span<char> data) {
    const int file = open(path.c_str(), O_RDONLY);
    const bool is_read = pread(file, data.data(), data.size(), static_cast<off_t>(offset)) == std::ssize(data);
    return close(file) == 0 && is_read;
}

bool write_with_stdio(const std::string& path, const std::string& header, std::span<const char> data) {
    std::FILE* const file = std::fopen(path.c_str(), "wb");
    if (file == nullptr) return false;
    const bool is_written = std::fwrite(header.data(), 1, header.size(), file) == header.size() &&
                            std::fwrite(data.data(), 1, data.size(), file) == data.size();
    return std::fclose(file) == 0 && is_written;
}

bool write_with_posix(const std::string& path, const std::string& header, std::span<const char> data) {
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
    const bool is_written = write(file, header.data(), header.size()) == std::ssize(header) &&
                            write(file, data.data(), data.size()) == std::ssize(data);
    return close(file) == 0 && is_written;
}

}  // namespace peers
