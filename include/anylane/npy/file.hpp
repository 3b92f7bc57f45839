// Files whose every failure is an Error, and a file that takes another's place only once it is complete.
#pragma once

#include <anylane/backend/system.hpp>
#include <anylane/core/error.hpp>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <utility>

namespace anylane::detail::npy {
inline namespace ANYLANE_UNIT {

namespace fs = std::filesystem;

class File {
public:
    File(const File&) = delete;
    File& operator=(const File&) = delete;

    // The start of a message about this file.
    const std::string& where() const { return where_; }

protected:
    File(const char* call, const fs::path& path) {
        const std::u8string name = path.u8string();
        where_ =
            concat(call, " of \"", std::string_view(reinterpret_cast<const char*>(name.data()), name.size()), "\": ");
    }
    ~File() { close(); }

    bool close() { return handle == nullptr || std::fclose(std::exchange(handle, nullptr)) == 0; }

    void check(const std::error_code& error, const char* action) const {
        if (error) fail(where_, "cannot ", action, ": ", error.message());
    }

    // For a call that sets `errno`.
    void check(bool succeeded, const char* action) const {
        if (!succeeded) check(std::error_code(errno != 0 ? errno : EIO, std::generic_category()), action);
    }

    std::FILE* handle = nullptr;

private:
    std::string where_;
};

class InputFile : public File {
public:
    InputFile(const char* call, const fs::path& path) : File(call, path) {
        std::error_code error;
        const fs::file_status status = fs::status(path, error);
        check(error, "open it");
        if (!fs::is_regular_file(status))
            fail(where(), fs::is_directory(status) ? "this is a folder" : "this is not a regular file");
        handle = open_file(path.c_str(), OpenFor::read);
        check(handle != nullptr, "open it");
        size_ = place_ = seek_file(handle, 0, SEEK_END);
        check(size_ >= 0, "find its size");
    }

    Index size() const { return size_; }

    void read(Index offset, void* to, Index bytes) {
        if (offset != place_) check(seek_file(handle, offset, SEEK_SET) == offset, "read it");
        place_ = offset + static_cast<Index>(std::fread(to, 1, static_cast<std::size_t>(bytes), handle));
        check(std::ferror(handle) == 0, "read it");
        if (place_ != offset + bytes) fail(where(), "the file was truncated while it was read");
    }

private:
    Index size_ = 0;
    Index place_ = 0;
};

// Writes a temporary file beside the target, which `commit` renames. A pipe or a device is written directly.
class OutputFile : public File {
public:
    OutputFile(const char* call, const fs::path& path) : OutputFile(call, path, path) {
        if (!path.has_filename()) fail(where(), "the path names no file");
        std::error_code error;
        const fs::file_status old = fs::status(path, error);
        if (old.type() != fs::file_type::not_found) {
            check(error, "open it");
            if (fs::is_directory(old)) fail(where(), "this is a folder");
            // A rename alone would also replace a file that the user may not write.
            handle = open_file(path.c_str(), OpenFor::append);
            check(handle != nullptr, "open it");
            if (!fs::is_regular_file(old)) return;
            close();
        }

        // The target of a link need not exist, as it must for `canonical`.
        while (fs::is_symlink(fs::symlink_status(target_, error))) {
            target_ = target_.parent_path() / fs::read_symlink(target_, error);
            check(error, "follow its link");
        }
        for (auto number = std::chrono::steady_clock::now().time_since_epoch().count(); handle == nullptr; ++number) {
            fs::path name = target_.parent_path() / concat(".anylane-", number, ".tmp");
            handle = open_file(name.c_str(), OpenFor::create_new);
            check(handle != nullptr || errno == EEXIST, "create a file in its folder");
            if (handle != nullptr) temporary_ = std::move(name);
        }
        // A file system that has no permissions, such as FAT, may refuse to set any.
        const fs::perms kept = old.permissions() & fs::perms::all;
        if (!fs::exists(old) || fs::status(temporary_, error).permissions() == kept) return;
        fs::permissions(temporary_, kept, error);
        check(error, "keep its permissions");
    }

    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    ~OutputFile() {
        close();
        if (std::error_code ignored; !temporary_.empty()) fs::remove(temporary_, ignored);
    }

    void write(const void* from, std::size_t bytes) { check(std::fwrite(from, 1, bytes, handle) == bytes, "write it"); }

    void commit() {
        check(close(), "write it");
        if (temporary_.empty()) return;
        std::error_code error;
        fs::rename(temporary_, target_, error);
        check(error, "put the new file in its place");
        temporary_.clear();
    }

private:
    // Once this has returned, an exception from the other constructor runs the destructor.
    OutputFile(const char* call, const fs::path& path, fs::path target)
        : File(call, path), target_(std::move(target)) {}

    fs::path target_;
    fs::path temporary_;
};

}  // namespace unit
}  // namespace anylane::detail::npy
