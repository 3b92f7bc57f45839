// Spreads a job over OpenMP's threads.
//
// A job is cut into pieces without the clock, which only decides who does them. The caller starts alone with one piece,
// doubles that, and calls the other threads once 2 us have passed; if the kernel's last launch took that long, it
// calls them at once. Each starts on the same share in every launch, so its cache stays warm, and in a long job then
// helps with the others', so uneven work balances.
#pragma once

#include <anylane/runtime/impl/process.hpp>
#include <anylane/simd/isa/cache.hpp>

#if ANYLANE_HAS_OPENMP
#include <omp.h>
#endif

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

inline constexpr Index nanoseconds_alone = 2000;

// Where a job may be cut.
//
// A compiler may round a loop's vector body and its remainder differently. So a row is cut only at multiples of 64
// items, which leaves each item where it would be with no cut. Where that would give a thread fewer than four pieces,
// they are finer, and each is run by itself, however many a thread takes.
class Pieces {
public:
    Pieces(Index items, Index scalar_row, int threads) : count(items), items_(items) {
        if (scalar_row == 0) return;
        const Index fewest = 4 * Index{threads};
        are_apart_ = true;
        if (items <= fewest) return;
        const auto per_row = larger<Index>(1, scalar_row / vector_items);
        count = scalar_row == items ? per_row : items / scalar_row * per_row;
        if (count >= fewest) {
            length_ = vector_items, row_ = scalar_row, per_row_ = per_row;
            are_apart_ = false;
        } else {
            length_ = divide_up(items, fewest);
            count = divide_up(items, length_);
        }
    }

    // Scratch memory is on the stack, so that a launch allocates nothing.
    [[gnu::noinline]] void run(CpuFunction function, const void* body, Index scratch_bytes, Index first,
                               Index last) const {
        constexpr std::size_t alignment_bits = 8 * 64;
        void* const scratch = __builtin_alloca_with_align(static_cast<std::size_t>(scratch_bytes), alignment_bits);
        for (Index begin = start_of(first); first < last;) {
            first = are_apart_ ? first + 1 : last;
            const Index end = start_of(first);
            function(body, begin, end, static_cast<char*>(scratch));
            begin = end;
        }
    }

    void run(const CpuJob& job, Index first, Index last) const {
        run(job.function, job.body, job.scratch_bytes, first, last);
    }

    Index start_of(Index piece) const {
        if (piece == count) return items_;
        return piece < per_row_ ? piece * length_ : piece / per_row_ * row_ + piece % per_row_ * length_;
    }

    bool are_apart() const { return are_apart_; }

    Index count;

private:
    Index items_;
    Index length_ = 1;
    Index row_ = 0;
    Index per_row_ = highest<Index>;
    bool are_apart_ = false;
};

inline void run_whole(const CpuJob& job) {
    if (job.scratch_bytes == 0) job.function(job.body, 0, job.items, nullptr);
    else Pieces(job.items, 0, 1).run(job, 0, job.items);
    CacheInstructions::fence();
}

// A job that outlives its launch.
class KeptJob {
public:
    explicit KeptJob(const CpuJob& original) : job(original) {
        const CpuKernel& kernel = *job.kernel;
        job.body = body_ = ::operator new(kernel.body_bytes, std::align_val_t{kernel.body_alignment});
        if (kernel.copy != nullptr) kernel.copy(body_, original.body);
        else __builtin_memcpy(body_, original.body, kernel.body_bytes);
    }
    KeptJob(const KeptJob&) = delete;
    KeptJob& operator=(const KeptJob&) = delete;
    ~KeptJob() {
        if (job.kernel->destroy != nullptr) job.kernel->destroy(body_);
        ::operator delete(body_, std::align_val_t{job.kernel->body_alignment});
    }

    CpuJob job;

private:
    void* body_;
};

// The chunks of its share that a thread, or those that help it, have taken.
struct alignas(64) ShareCursor {
    int taken;
};
inline constexpr int most_shares = 256;
inline constexpr int most_chunks = 64;  // of a share

struct PieceRange {
    Index begin;
    Index end;
};

// At a round number where that costs little balance. Prefetchers stop at a page, and so leave the next share alone.
inline Index cut_share(Index first, Index last, Index share, Index shares) {
    const Index point = cut(first, last, share, shares);
    if (share == 0 || share == shares || last - first < 256 * shares) return point;
    return point & ~Index{last - first < 1024 * shares ? 15 : 63};
}

// Cuts each `range_of(share)` into `chunks`, and calls `run(begin, end)` for those that fall to one thread.
template <class RangeOf, class Run>
void take_chunks(ShareCursor* cursors, int me, int shares, int chunks, const RangeOf& range_of, const Run& run) {
    for (int step = 0, share = me % shares; step < shares; ++step, share = share + 1 < shares ? share + 1 : 0) {
        int* const taken = &cursors[share].taken;
        while (step == 0 || __atomic_load_n(taken, __ATOMIC_RELAXED) < chunks) {
            const int chunk = __atomic_fetch_add(taken, 1, __ATOMIC_RELAXED);
            if (chunk >= chunks) break;
            const auto [first, last] = range_of(share);
            run(cut(first, last, chunk, chunks), cut(first, last, chunk + 1, chunks));
        }
    }
}

// Makes one of OpenMP's threads part of the work that the caller is running.
class HelperScope {
public:
    HelperScope(const RunningWork* running, FloatMode mode, bool is_caller = false)
        : own_(this_thread.running), mode_(mode, is_caller) {
        this_thread.running = running;
    }
    HelperScope(const HelperScope&) = delete;
    HelperScope& operator=(const HelperScope&) = delete;
    ~HelperScope() {
        CacheInstructions::fence();
        this_thread.running = own_;
    }

private:
    const RunningWork* own_;
    FloatModeScope mode_;
};

#if ANYLANE_HAS_OPENMP

inline int default_threads() { return omp_get_max_threads(); }

// Before a parallel region.
inline bool may_use_threads() {
    Process& all = process();
    if (!all.has_used_threads.load()) all.has_used_threads.store(true);
    return !all.has_lost_threads;
}

// What reading the clock takes: tens of nanoseconds, but many hundreds where it is a system call.
inline Index clock_nanoseconds() {
    static const Index least = [] {
        Index shortest = highest<Index>;
        for (int trial = 0; trial < 8; ++trial) {
            const Index start = nanoseconds_now();
            shortest = smaller(shortest, nanoseconds_now() - start);
        }
        return shortest;
    }();
    return least;
}

// The picoseconds of an item, less what calling the kernel may take.
inline Index cost_of(Index nanoseconds, Index items) {
    constexpr Index overhead = 125;
    return larger<Index>(0, nanoseconds - overhead) * 1000 / items;
}

inline void remember_cost(CpuKernel& kernel, Index picoseconds) {
    if (picoseconds != __atomic_load_n(&kernel.picoseconds_per_item, __ATOMIC_RELAXED))
        __atomic_store_n(&kernel.picoseconds_per_item, picoseconds, __ATOMIC_RELAXED);
}

// A short launch is timed only now and then, since reading the clock would be a twentieth of it.
inline bool is_due_for_timing(CpuKernel& kernel) {
    const unsigned launches = __atomic_load_n(&kernel.launches, __ATOMIC_RELAXED);
    __atomic_store_n(&kernel.launches, launches + 1, __ATOMIC_RELAXED);
    return launches % 8 == 0;
}

// Whether the system's clock has ticked since this was last asked, in which case the last launch may have been long.
inline bool has_ticked(CpuKernel& kernel) {
    const Index tick = nanoseconds_now(SystemClock::coarse);
    if (tick == __atomic_load_n(&kernel.tick, __ATOMIC_RELAXED)) return false;
    __atomic_store_n(&kernel.tick, tick, __ATOMIC_RELAXED);
    return true;
}

inline float expected_nanoseconds(const CpuJob& job) {
    const Index picoseconds = __atomic_load_n(&job.kernel->picoseconds_per_item, __ATOMIC_RELAXED);
    return 1e-3F * static_cast<float>(picoseconds) * static_cast<float>(job.items);
}

inline constexpr int chunk_nanoseconds = 16000;  // long beside the cost of taking a chunk

// What the threads of a launch have in common, but seldom need.
struct Team {
    template <class Work>
    void attempt(const Work& work) noexcept {
        try {
            work();
        } catch (...) {
            if (!has_failed.exchange(true)) error = std::current_exception();
        }
    }

    void note_cost(Index picoseconds) {
        for (Index known = cost.load(); known < picoseconds && !cost.replace(known, picoseconds);) known = cost.load();
    }

    Published<Index> cost{-1};  // the highest that a thread has seen
    Published<bool> has_failed{};
    std::exception_ptr error{};
};

// Runs the pieces from `first` on in one parallel region, with each share in `chunks` parts that any thread may take.
// With none, each thread keeps to its share, and so to its own cache lines.
[[gnu::noinline]] inline void run_in_region(const CpuJob& job, const Pieces& pieces, Index first, int threads,
                                            int chunks) {
    const int size = may_use_threads() ? static_cast<int>(smaller<Index>(threads, pieces.count - first)) : 1;
    const int shares = smaller(size, most_shares);
    ShareCursor cursors[most_shares];
    if (chunks > 0) {
        chunks = static_cast<int>(smaller<Index>(chunks, divide_up(pieces.count - first, shares)));
        for (int share = 0; share < shares; ++share) cursors[share].taken = 0;
    }

    // As scalars, which g++ hands to the other threads in one piece. Each pointer that they follow is another miss.
    constexpr std::size_t carried_bytes = 128;
#if ANYLANE_DEVICE_PASS
    using Carried = char;
#else
    using Carried __attribute__((vector_size(carried_bytes), aligned(16))) = char;
#endif
    Carried carried;
    asm("" : "=m"(carried));  // what the body leaves over is never used, and zeros would stall the copy
    CpuKernel& kernel = *job.kernel;
    const bool carries = kernel.copy == nullptr && kernel.body_bytes <= carried_bytes && kernel.body_alignment <= 16;
    if (carries) __builtin_memcpy(&carried, job.body, kernel.body_bytes);
    const CpuFunction function = job.function;
    const void* const body = carries ? nullptr : job.body;
    const Index items = job.items;
    const Index row = job.scalar_row;
    const auto scratch_bytes = static_cast<int>(job.scratch_bytes);
    const RunningWork* const running = this_thread.running;
    const FloatMode mode = float_mode();
    const bool is_timed = chunks > 0 || is_due_for_timing(kernel);
    Team team;
#pragma omp parallel num_threads(size) firstprivate(carried, function, body, items, row, first, running,               \
                                                        scratch_bytes, threads, shares, chunks, mode, is_timed)
    team.attempt([&] {
        const int me = omp_get_thread_num();
        const HelperScope helper(running, mode, me == 0);
        const Pieces own(items, row, threads);
        const Index start = is_timed ? nanoseconds_now() : 0;
        Index done = 0;
        const auto run = [&](Index begin, Index end) {
            own.run(function, body != nullptr ? body : &carried, scratch_bytes, begin, end);
            done += end - begin;
        };
        const auto range_of = [&](int share) {
            return PieceRange{cut_share(first, own.count, share, shares),
                              cut_share(first, own.count, share + 1, shares)};
        };
        if (chunks > 0) {
            take_chunks(cursors, me, shares, chunks, range_of, run);
        } else {
            const auto [begin, end] = own.count == shares ? PieceRange{me, me + 1} : range_of(me);
            run(begin, end);
            // OpenMP may have given fewer threads.
            if (me == 0 && omp_get_num_threads() < shares) run(range_of(omp_get_num_threads()).begin, own.count);
        }
        if (!is_timed || done == 0) return;
        // A little time on another thread may be no more than its cold caches.
        if (const Index elapsed = nanoseconds_now() - start - clock_nanoseconds();
            me == 0 || elapsed > chunk_nanoseconds)
            team.note_cost(cost_of(elapsed, done * (items / own.count)));
    });
    if (team.cost.load() >= 0) remember_cost(kernel, team.cost.load());
    if (team.error) std::rethrow_exception(team.error);
}

[[gnu::noinline]] inline void run_on_threads(const CpuJob& job, int threads) {
    const Pieces pieces(job.items, job.scalar_row, threads);
    if (job.is_one_each) return run_in_region(job, pieces, 0, threads, 0);
    if (const float expected = expected_nanoseconds(job); expected >= nanoseconds_alone) {
        const bool is_long = expected >= chunk_nanoseconds * static_cast<float>(threads) || threads > most_shares ||
                             (pieces.count > threads && has_ticked(*job.kernel));
        const float chunks = is_long ? smaller<float>(4 + expected / chunk_nanoseconds, most_chunks) : 0;
        return run_in_region(job, pieces, 0, threads, static_cast<int>(chunks));
    }
    const Index reading = clock_nanoseconds();
    Index start = nanoseconds_now();
    Index done = 0;
    Index elapsed = 0;
    for (Index step = 1; done < pieces.count && (elapsed < nanoseconds_alone || done + 1 == pieces.count); step *= 2) {
        const Index end = pieces.count - done < step + step / 2 ? pieces.count : done + step;
        pieces.run(job, done, end);
        done = end;
        start += reading;
        elapsed = nanoseconds_now() - start;
    }
    CacheInstructions::fence();
    remember_cost(*job.kernel, cost_of(elapsed, pieces.start_of(done)));
    if (done < pieces.count) run_in_region(job, pieces, done, threads, most_chunks);
}

inline void run_job(const CpuJob& job, int threads) {
    if (threads == 1 || job.items == 1) run_whole(job);
    else run_on_threads(job, threads);
}

#else

inline int default_threads() { return 1; }
inline void run_job(const CpuJob& job, int /*threads*/) { run_whole(job); }

#endif

}  // namespace unit
}  // namespace anylane::detail
