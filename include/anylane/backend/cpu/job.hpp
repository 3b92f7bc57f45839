// A CPU launch with its types erased, and the one worker that a CPU block has.
#pragma once

#include <anylane/backend/info.hpp>

#include <new>

namespace anylane::detail {

// Runs a range of a job's items. The caller fences any non-temporal stores.
using CpuFunction = void (*)(const void* body, Index begin, Index end, char* scratch);

// What all launches of one kernel share.
struct CpuKernel {
    std::size_t body_bytes;
    std::size_t body_alignment;

    // Null for a body that is copied byte by byte.
    void (*copy)(void* to, const void* from);
    void (*destroy)(void* body);

    // The cost of an item in the last multithreaded launch, or 0. It only guides scheduling, never results.
    Index picoseconds_per_item = 0;
    Index tick = 0;  // `tick` and `launches` decide when to measure the cost again
    unsigned launches = 0;
};

template <class Body>
struct BodyCopier {
    ANYLANE_HOST static void copy(void* to, const void* from) { new (to) Body(*static_cast<const Body*>(from)); }
    ANYLANE_HOST static void destroy(void* body) { static_cast<Body*>(body)->~Body(); }
};

template <class Body>
ANYLANE_HOST CpuKernel& cpu_kernel() {
    if constexpr (std::is_trivially_copyable_v<Body>) {
        static CpuKernel kernel{sizeof(Body), alignof(Body), nullptr, nullptr};
        return kernel;
    } else {
        static CpuKernel kernel{sizeof(Body), alignof(Body), BodyCopier<Body>::copy, BodyCopier<Body>::destroy};
        return kernel;
    }
}

// A row of a loop that the compiler vectorises is cut only at multiples of this.
inline constexpr Index vector_items = 64;

// Where `part` starts, of `parts` that are as even as can be.
ANYLANE_INLINE Index cut(Index first, Index last, Index part, Index parts) {
    return first + (last - first) / parts * part + smaller(part, (last - first) % parts);
}

// The `items` are independent, and there is at least one.
struct CpuJob {
    Index items;
    Index scalar_row;     // the items in a row of a loop that the compiler vectorises, or 0 if any cut will do
    Index scratch_bytes;  // on the stack of each thread, so that a launch allocates nothing
    Index bytes;          // roughly how much memory the job touches; used only by graphs
    CpuFunction function = nullptr;
    const void* body = nullptr;
    CpuKernel* kernel = nullptr;
    bool is_one_each = false;  // the items are long, and as many as the threads, so the caller tries none alone
};

template <class Isa>
struct CpuThread {
    using isa_type = Isa;
    static constexpr Backend backend = Backend::cpu;
    static constexpr int warp_size = 1;

    ANYLANE_INLINE static constexpr bool block_atomics_are_plain() { return true; }
};

}  // namespace anylane::detail
