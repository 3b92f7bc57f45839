// Host memory that ends where a page with no access begins.
#pragma once

#include <cstddef>
#include <stdexcept>

#if defined(_WIN32)
#include <memoryapi.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace test {

/// One page between two that fault when they are touched.
class GuardedPage {
public:
#if defined(_WIN32)
    GuardedPage()
        : page_(4096), base_(static_cast<char*>(VirtualAlloc(nullptr, 3 * page_, MEM_RESERVE, PAGE_NOACCESS))) {
        if (base_ == nullptr || VirtualAlloc(base_ + page_, page_, MEM_COMMIT, PAGE_READWRITE) == nullptr)
            throw std::runtime_error("cannot map a guarded page");
    }
    ~GuardedPage() { VirtualFree(base_, 0, MEM_RELEASE); }
#else
    GuardedPage()
        : page_(static_cast<std::size_t>(sysconf(_SC_PAGESIZE))),
          base_(static_cast<char*>(mmap(nullptr, 3 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
        if (base_ == MAP_FAILED || mprotect(base_ + page_, page_, PROT_READ | PROT_WRITE) != 0)
            throw std::runtime_error("cannot map a guarded page");
    }
    ~GuardedPage() { munmap(base_, 3 * page_); }
#endif
    GuardedPage(const GuardedPage&) = delete;
    GuardedPage& operator=(const GuardedPage&) = delete;

    template <class T>
    T* first() const {
        return reinterpret_cast<T*>(base_ + page_);
    }

    /// The last `count` elements.
    template <class T>
    T* last(std::ptrdiff_t count) const {
        return reinterpret_cast<T*>(base_ + 2 * page_) - count;
    }

private:
    std::size_t page_;
    char* base_;
};

}  // namespace test
