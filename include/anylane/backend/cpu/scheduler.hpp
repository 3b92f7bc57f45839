// Spreads a job over OpenMP's threads.
//
// Each thread starts on the same share in every launch, so its cache stays warm, and then helps with the others', so
// uneven work balances. How long the kernel took before decides how finely shares are cut, and whether the job is so
// short that the caller finishes it before the other threads could start.
#pragma once

#include <anylane/backend/clock.hpp>
#include <anylane/backend/cpu/job.hpp>

#include <cstring>
#include <exception>

#if ANYLANE_HAS_OPENMP
#include <omp.h>
#endif

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

class Stopwatch {
public:
    float nanoseconds() const { return static_cast<float>(nanoseconds_now() - start_); }

private:
    Index start_ = nanoseconds_now();
};

// Cuts [first, last) into `parts`, at multiples of 64 where that costs little balance, to keep vectors aligned.
inline Index cut(Index first, Index last, Index part, Index parts) {
    if (part == 0 || part == parts) return part == 0 ? first : last;
    const Index size = (last - first) / parts;
    const Index point = first + size * part + smaller(part, (last - first) % parts);
    return size >= 1024 ? point & ~Index{63} : point;
}

#if ANYLANE_HAS_OPENMP

inline int default_threads() { return omp_get_max_threads(); }

// Runs the items from `first` on in one parallel region, with each share in `chunks` pieces.
inline void run_in_region(const CpuJob& job, Index first, int threads, int chunks) {
    constexpr int max_shares = 256;
    struct alignas(64) Cursor {
        int next_chunk;
    };
    Cursor cursors[max_shares];
    const int shares = smaller(threads, max_shares);
    if (chunks > 1)
        for (int share = 0; share < shares; ++share) cursors[share].next_chunk = 0;

    std::exception_ptr error;
    // As scalars, which g++ hands to the other threads in one piece. Each pointer that they follow is another miss.
    constexpr std::size_t carried_bytes = 128;
#if ANYLANE_DEVICE_PASS
    using Carried = char;
#else
    using Carried __attribute__((vector_size(carried_bytes), aligned(16))) = char;
#endif
    Carried carried = {};
    const bool carries = job.plain_bytes > 0 && job.plain_bytes <= carried_bytes;
    if (carries) std::memcpy(&carried, job.run.body, job.plain_bytes);
    const CpuFunction function = job.run.function;
    const void* const body = carries ? nullptr : job.run.body;
    const Index scratch_bytes = job.run.scratch_bytes;
    const Index last = job.items;
#pragma omp parallel num_threads(threads)                                                                              \
    firstprivate(carried, function, body, scratch_bytes, first, last, chunks, shares)
    try {
        const auto run_part = [&](Index part, Index parts) {
            const Index begin = cut(first, last, part, parts);
            const Index end = cut(first, last, part + 1, parts);
            if (begin < end) CpuCall{function, body != nullptr ? body : &carried, scratch_bytes}(begin, end);
        };
        const int me = omp_get_thread_num();
        if (chunks == 1) {
            run_part(me, omp_get_num_threads());
        } else {
            for (int step = 0; step < shares; ++step) {
                const int share = (me + step) % shares;
                int* const next = &cursors[share].next_chunk;
                while (__atomic_load_n(next, __ATOMIC_RELAXED) < chunks) {
                    const int chunk = __atomic_fetch_add(next, 1, __ATOMIC_RELAXED);
                    if (chunk < chunks) run_part(Index{share} * chunks + chunk, Index{shares} * chunks);
                }
            }
        }
    } catch (...) {
#pragma omp critical(anylane_first_error)
        if (!error) error = std::current_exception();
    }
    if (error) std::rethrow_exception(error);
}

// Runs a job that should be short on the caller, and gives up early if it is not. Returns the items done.
inline Index try_alone(const CpuJob& job, const Stopwatch& watch) {
    constexpr float probe_nanoseconds = 400;
    constexpr float total_nanoseconds = 4 * probe_nanoseconds;
    constexpr int max_penalty = 1024;

    Index done = 0;
    for (const Index parts : {16, 4, 1}) {
        const auto end = larger<Index>(1, cut(0, job.items, 1, parts));
        if (end == done) continue;
        job.run(done, end);
        done = end;
        const float elapsed = watch.nanoseconds();
        if (elapsed > (parts == 1 ? total_nanoseconds : probe_nanoseconds)) {
            const int penalty = smaller(2 * job.pace->penalty.load(std::memory_order_relaxed) + 1, max_penalty);
            job.pace->penalty.store(penalty, std::memory_order_relaxed);
            job.pace->launches_until_trial.store(penalty, std::memory_order_relaxed);
            job.pace->nanoseconds_per_item.store(elapsed / static_cast<float>(done), std::memory_order_relaxed);
            return done;
        }
    }
    job.pace->penalty.store(0, std::memory_order_relaxed);
    return done;
}

inline void run_job(const CpuJob& job, int threads) {
    constexpr float chunk_nanoseconds = 16000;  // long beside the cost of taking a chunk
    constexpr int max_chunks = 64;
    constexpr int launches_per_timing = 8;  // of short jobs, beside which reading the clock is slow

    threads = static_cast<int>(smaller<Index>(threads, job.items));
    if (threads <= 1) return job.run(0, job.items);

    Pace& pace = *job.pace;
    const auto chunks_for = [&](Index items) {
        const float expected = pace.nanoseconds_per_item.load(std::memory_order_relaxed) * static_cast<float>(items);
        return expected < 0 ? max_chunks
                            : 1 + static_cast<int>(smaller<float>(expected / chunk_nanoseconds, max_chunks - 1));
    };
    const bool is_short = chunks_for(job.items) == 1;
    const int wait = is_short ? pace.launches_until_trial.load(std::memory_order_relaxed) : 0;
    if (wait > 0) pace.launches_until_trial.store(wait - 1, std::memory_order_relaxed);
    if (wait % launches_per_timing != 0) return run_in_region(job, 0, threads, 1);

    const Stopwatch watch;
    const Index done = is_short && wait == 0 ? try_alone(job, watch) : 0;
    if (done == job.items) return;
    run_in_region(job, done, threads, chunks_for(job.items - done));
    pace.nanoseconds_per_item.store(watch.nanoseconds() / static_cast<float>(job.items), std::memory_order_relaxed);
}

#else

inline int default_threads() { return 1; }

inline void run_job(const CpuJob& job, int /*threads*/) { job.run(0, job.items); }

#endif

}  // namespace unit
}  // namespace anylane::detail
