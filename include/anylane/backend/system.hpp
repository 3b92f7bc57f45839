// Every call of the operating system, for Linux, macOS and 64-bit Windows: clocks, locks, threads, memory and files.
// Only the simulator, which needs Linux, has further ones. Nothing here has been compiled for macOS.
//
// The standard headers for these take a fifth of a second to parse. <windows.h> takes longer, and defines thousands of
// macros, so its functions are declared here under other names, which cannot clash with a user's own inclusion of it.
#pragma once

#include <anylane/core/types.hpp>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace anylane::detail {

enum class OpenFor : std::uint8_t { read, append, create_new };

}  // namespace anylane::detail

#if defined(_WIN64)
namespace anylane::detail {
namespace win32 {

using Handle = void*;
using Word = unsigned long;

struct MemoryStatus {  // MEMORYSTATUSEX
    Word bytes = sizeof(MemoryStatus);
    Word load = 0;
    std::uint64_t total_physical = 0;
    std::uint64_t others[6] = {};
};

int performance_counter(Index* ticks) noexcept asm("QueryPerformanceCounter");
int performance_frequency(Index* ticks_per_second) noexcept asm("QueryPerformanceFrequency");
std::uint64_t tick_count() noexcept asm("GetTickCount64");
void sleep(Word milliseconds) noexcept asm("Sleep");
int switch_to_thread() noexcept asm("SwitchToThread");
void acquire(void** lock) noexcept asm("AcquireSRWLockExclusive");
void release(void** lock) noexcept asm("ReleaseSRWLockExclusive");
int wait(void** condition, void** lock, Word milliseconds, Word flags) noexcept asm("SleepConditionVariableSRW");
void wake_all(void** condition) noexcept asm("WakeAllConditionVariable");
Handle begin_thread(void* security, unsigned stack_bytes, void* (*run)(void*), void* argument, unsigned flags,
                    unsigned* id) noexcept asm("_beginthreadex");
Word current_thread_id() noexcept asm("GetCurrentThreadId");
Word current_process_id() noexcept asm("GetCurrentProcessId");
Word wait_for(Handle object, Word milliseconds) noexcept asm("WaitForSingleObject");
int close(Handle object) noexcept asm("CloseHandle");
Word allocate_slot(void (*at_thread_exit)(void*)) noexcept asm("FlsAlloc");
int set_slot(Word slot, void* value) noexcept asm("FlsSetValue");
int find_module(Word flags, const void* address, Handle* module) noexcept asm("GetModuleHandleExW");
int memory_status(MemoryStatus* status) noexcept asm("GlobalMemoryStatusEx");
std::FILE* open_shared(const char* path, const char* mode, int sharing) noexcept asm("_fsopen");
int open_wide(const wchar_t* path, int flags, ...) noexcept asm("_wopen");

inline constexpr Word forever = 0xFFFFFFFF;

}  // namespace win32

// The contracts are with the POSIX forms, below.
enum class SystemClock : std::uint8_t { precise, coarse };

ANYLANE_HOST Index nanoseconds_now(SystemClock clock = SystemClock::precise) {
    if (clock == SystemClock::coarse) return static_cast<Index>(win32::tick_count()) * 1'000'000;
    Index ticks = 0;
    Index per_second = 1;
    win32::performance_counter(&ticks);
    win32::performance_frequency(&per_second);
    return ticks / per_second * 1'000'000'000 + ticks % per_second * 1'000'000'000 / per_second;
}

ANYLANE_HOST void nap(int nanoseconds) { win32::sleep(static_cast<win32::Word>(divide_up(nanoseconds, 1'000'000))); }
ANYLANE_HOST void yield_thread() { win32::switch_to_thread(); }

struct Mutex {
    ANYLANE_HOST void lock() { win32::acquire(&handle); }
    ANYLANE_HOST void unlock() { win32::release(&handle); }

    void* handle = nullptr;
};

struct Monitor : Mutex {
    ANYLANE_HOST void wait() { win32::wait(&changed, &handle, win32::forever, 0); }
    ANYLANE_HOST void notify_all() { win32::wake_all(&changed); }

    void* changed = nullptr;
};

class SystemThread {
public:
    ANYLANE_HOST int start(void* (*run)(void*), void* argument) {
        constexpr unsigned only_reserves_stack = 0x10000;
        handle_ = win32::begin_thread(nullptr, 8 << 20, run, argument, only_reserves_stack, &id_);
        return handle_ != nullptr ? 0 : errno;
    }
    ANYLANE_HOST bool is_current() const { return id_ == win32::current_thread_id(); }
    ANYLANE_HOST void join() const {
        win32::wait_for(handle_, win32::forever);
        detach();
    }
    ANYLANE_HOST void detach() const { win32::close(handle_); }

private:
    win32::Handle handle_ = nullptr;
    unsigned id_ = 0;
};

// mingw frees a thread's `thread_local` objects before it runs their destructors, so this uses none.
template <void (*Run)(Index)>
ANYLANE_HOST void at_thread_exit(Index value) {
    static const win32::Word slot = [] {
        const auto run = +[](void* erased) { Run(reinterpret_cast<Index>(erased)); };
        // A DLL must stay loaded for as long as a thread may call it.
        constexpr win32::Word pinned_by_address = 1 | 4;
        win32::Handle module = nullptr;
        win32::find_module(pinned_by_address, reinterpret_cast<const void*>(run), &module);
        return win32::allocate_slot(run);
    }();
    win32::set_slot(slot, reinterpret_cast<void*>(value));
}

ANYLANE_HOST void at_fork(void (*)(), void (*)(), void (*)()) {}
ANYLANE_HOST int process_id() { return static_cast<int>(win32::current_process_id()); }

ANYLANE_HOST int set_default_variable(const char* name, const char* value) {
    return std::getenv(name) != nullptr ? 0 : _putenv_s(name, value);
}

ANYLANE_HOST Index physical_memory_bytes() {
    win32::MemoryStatus status;
    win32::memory_status(&status);
    return static_cast<Index>(status.total_physical);
}

// Large pages need a privilege that few accounts have.
ANYLANE_HOST void ask_for_huge_pages(void*, std::size_t) {}

inline constexpr const char* path_separators = "/\\";

ANYLANE_HOST std::FILE* open_file(const wchar_t* path, OpenFor use) {
    if (use != OpenFor::create_new) return _wfopen(path, use == OpenFor::read ? L"rb" : L"ab");
    constexpr int write_only = 1, create = 0x100, exclusive = 0x400, binary = 0x8000, may_read_and_write = 0x180;
    const int file = win32::open_wide(path, write_only | create | exclusive | binary, may_read_and_write);
    return file < 0 ? nullptr : _fdopen(file, "wb");
}

ANYLANE_HOST Index seek_file(std::FILE* file, Index offset, int from) {
    return _fseeki64(file, offset, from) == 0 ? _ftelli64(file) : -1;
}

ANYLANE_HOST std::FILE* open_as_only_writer(const char* path, bool, bool& is_taken) {
    constexpr int denies_writers = 0x20;
    std::FILE* const file = win32::open_shared(path, "wbN", denies_writers);
    is_taken = file == nullptr && errno == EACCES;
    return file;
}

}  // namespace anylane::detail

#elif defined(_WIN32)
#error "anylane: on Windows it needs a 64-bit target"

#else
#include <ctime>

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

namespace anylane::detail {

// Both are monotonic. The coarse one is cheaper to read, and ticks every few milliseconds.
enum class SystemClock : std::uint8_t {
    precise = CLOCK_MONOTONIC,
#if defined(__APPLE__)
    coarse = CLOCK_MONOTONIC_RAW_APPROX
#else
    coarse = CLOCK_MONOTONIC_COARSE
#endif
};

ANYLANE_HOST Index nanoseconds_now(SystemClock clock = SystemClock::precise) {
    std::timespec time;
    clock_gettime(static_cast<clockid_t>(clock), &time);
    return Index{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

// Sleeps for about that long, which must be under a second.
ANYLANE_HOST void nap(int nanoseconds) {
    const std::timespec time{0, nanoseconds};
    nanosleep(&time, nullptr);
}

ANYLANE_HOST void yield_thread() { sched_yield(); }

// It needs no destructor, and assigning `{}` resets it.
struct Mutex {
    ANYLANE_HOST void lock() { pthread_mutex_lock(&handle); }
    ANYLANE_HOST void unlock() { pthread_mutex_unlock(&handle); }

    pthread_mutex_t handle = PTHREAD_MUTEX_INITIALIZER;
};

// A mutex with a condition variable.
struct Monitor : Mutex {
    ANYLANE_HOST void wait() { pthread_cond_wait(&changed, &handle); }
    ANYLANE_HOST void notify_all() { pthread_cond_broadcast(&changed); }

    pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
};

// Once started, it must be joined or detached.
class SystemThread {
public:
    // Returns 0, or a value of `errno`.
    ANYLANE_HOST int start(void* (*run)(void*), void* argument) {
#if defined(__APPLE__)
        // The default of 512 KiB is too little for a kernel with its shared memory.
        pthread_attr_t options;
        pthread_attr_init(&options);
        pthread_attr_setstacksize(&options, 8 << 20);
        const int error = pthread_create(&handle_, &options, run, argument);
        pthread_attr_destroy(&options);
        return error;
#else
        return pthread_create(&handle_, nullptr, run, argument);
#endif
    }
    ANYLANE_HOST bool is_current() const { return pthread_equal(handle_, pthread_self()) != 0; }
    ANYLANE_HOST void join() const { pthread_join(handle_, nullptr); }
    ANYLANE_HOST void detach() const { pthread_detach(handle_); }

private:
    pthread_t handle_{};
};

// Calls `Run(value)` when this thread ends. A thread asks once, with a value other than 0.
template <void (*Run)(Index)>
ANYLANE_HOST void at_thread_exit(Index value) {
    struct Pending {
        Index argument;
        ~Pending() { Run(argument); }
    };
    static thread_local const Pending pending{value};
}

ANYLANE_HOST void at_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
    pthread_atfork(before, in_parent, in_child);
}

ANYLANE_HOST int process_id() { return static_cast<int>(getpid()); }

// Sets a variable of the environment, unless it is set. Returns 0 on success.
ANYLANE_HOST int set_default_variable(const char* name, const char* value) { return setenv(name, value, 0); }

ANYLANE_HOST Index physical_memory_bytes() { return Index{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE); }

// The system may decline.
ANYLANE_HOST void ask_for_huge_pages([[maybe_unused]] void* pages, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE)
    madvise(pages, bytes, MADV_HUGEPAGE);
#endif
}

inline constexpr const char* path_separators = "/";

// Takes the `c_str` of a `std::filesystem::path`. On failure it returns null and sets `errno`.
ANYLANE_HOST std::FILE* open_file(const char* path, OpenFor use) {
    return std::fopen(path, use == OpenFor::read ? "rb" : use == OpenFor::append ? "ab" : "wbx");
}

// Returns the new position, or -1.
ANYLANE_HOST Index seek_file(std::FILE* file, Index offset, int from) {
    return fseeko(file, offset, from) == 0 ? ftello(file) : -1;
}

// Opens a file for writing, and empties it. On failure it returns null and sets `errno`; if the reason is that another
// process has opened the file in this way, `is_taken` says so. A device is neither locked nor emptied.
[[gnu::cold]] ANYLANE_HOST std::FILE* open_as_only_writer(const char* path, bool is_device, bool& is_taken) {
    is_taken = false;
    std::FILE* const file = std::fopen(path, "ae");
    if (file == nullptr || is_device) return file;
    is_taken = lockf(fileno(file), F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES);
    if (!is_taken && (ftruncate(fileno(file), 0) == 0 || errno == EINVAL)) return file;
    const int reason = errno;
    std::fclose(file);
    errno = reason;
    return nullptr;
}

}  // namespace anylane::detail
#endif
