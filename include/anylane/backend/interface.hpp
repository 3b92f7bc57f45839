// What the runtime and a back end hand each other on the host.
//
// These types are shared by all units of a program. Their implementations live in the unit's own namespace.
#pragma once

#include <anylane/backend/cpu/float_mode.hpp>
#include <anylane/backend/info.hpp>
#include <anylane/core/owners.hpp>

namespace anylane::detail {

class ANYLANE_SHARED Interface {
public:
    Interface() = default;
    Interface(const Interface&) = delete;
    Interface& operator=(const Interface&) = delete;
    virtual ~Interface() = default;
};

// Work that a stream runs on the host, in stream order.
class ANYLANE_SHARED HostWork : public Interface {
public:
    // `library` work, such as a wait or a signal, runs even after a failure.
    enum class Kind : std::uint8_t { library, kernel, host_function };

    virtual void run() = 0;

    // False while `run` would block. Polling a simulated stream stops at such work.
    virtual bool is_ready() = 0;

    Kind kind = Kind::library;
    bool may_throw = true;
    bool follows_fault = false;  // set by a driver that calls back though a kernel before it has failed

    // The floating-point mode and the id of the thread that enqueued the work.
    FloatMode float_mode = detail::float_mode();
    Index thread = 0;
};

// A block of the pool.
struct Block {
    void* data = nullptr;
    std::size_t bytes = 0;     // what was asked for
    std::size_t capacity = 0;  // what was allocated
    Memory kind = Memory::device;
    bool is_lent = false;  // to another library, on streams that the pool cannot follow
};

// Every allocation is aligned to this.
inline constexpr std::size_t memory_alignment = 256;

inline namespace ANYLANE_UNIT {

template <class F>
class Callback final : public HostWork {
public:
    explicit Callback(F function) : function_(static_cast<F&&>(function)) {}
    void run() override { function_(); }
    bool is_ready() override { return true; }

private:
    F function_;
};

template <class F>
Owned<HostWork> make_callback(F function, HostWork::Kind kind = HostWork::Kind::library) {
    Owned<HostWork> work(new Callback<F>(static_cast<F&&>(function)));
    work->kind = kind;
    work->may_throw = !std::is_nothrow_invocable_v<F&>;
    return work;
}

}  // namespace unit
}  // namespace anylane::detail
