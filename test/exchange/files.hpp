// A folder of one test's own, which is also `folder` in Python.
#pragma once

#include "oracle/numpy.hpp"

#include <anylane/npy.hpp>

#include <cstdlib>
#include <fstream>
#include <iterator>

namespace npy_test {

namespace fs = std::filesystem;

class Folder {
public:
    Folder() {
        std::string name = fs::temp_directory_path() / "anylane npy XXXXXX";
        REQUIRE(mkdtemp(name.data()) != nullptr);
        path_ = name;
        numpy::run("import io, pathlib\nfolder = pathlib.Path('''" + name + "''')");
    }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    fs::path operator/(const fs::path& name) const { return path_ / name; }
    std::ptrdiff_t entries() const { return std::distance(fs::directory_iterator(path_), {}); }

private:
    fs::path path_;
};

inline std::string bytes_of(const fs::path& path) {
    std::string bytes(fs::file_size(path), ' ');
    std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    return bytes;
}

inline void write(const fs::path& path, const std::string& bytes) {
    fs::remove(path);  // some file systems flush a file that was overwritten
    std::ofstream(path, std::ios::binary) << bytes;
}

/// Whether the file has the very bytes that `np.save` gives for `expression`.
inline bool is_saved_as(const std::string& name, const std::string& expression) {
    numpy::run("expected = io.BytesIO()\nnp.save(expected, np.asarray(" + expression + ", order='C'))");
    return numpy::holds("(folder / '" + name + "').read_bytes() == expected.getvalue()");
}

}  // namespace npy_test
