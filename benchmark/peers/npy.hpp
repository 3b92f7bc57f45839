// Plain reads and writes of a file that has a header and then an array's bytes, with no parsing and no checks.
#pragma once

#include <span>
#include <string>

namespace peers {

/// Each reads into memory that the caller has, and returns whether it was filled.
bool read_with_stdio(const std::string& path, std::size_t offset, std::span<char> data);
bool read_with_posix(const std::string& path, std::size_t offset, std::span<char> data);

/// Each writes over any file that is there.
bool write_with_stdio(const std::string& path, const std::string& header, std::span<const char> data);
bool write_with_posix(const std::string& path, const std::string& header, std::span<const char> data);

}  // namespace peers
