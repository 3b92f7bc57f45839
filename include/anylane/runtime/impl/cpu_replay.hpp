// A graph's tasks on a CPU: level by level, in at most one parallel region.
//
// The tasks at one depth are independent, and form a level. All threads share one that touches 256 KiB or more. The
// caller starts any other alone, as it does a launch, and calls the others once that has taken 2 us longer than its
// bytes explain; if it did in the run before, it calls them at once. Reading the clock takes as long as a small task,
// so only a first run does, and one after a run that took twice as long as usual. In the others, the caller finishes a
// lone job, and does its own share of several before it looks whether the system's clock has ticked.
#pragma once

#include <anylane/runtime/impl/scheduler.hpp>

#include <utility>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

template <class Unit>
class CpuReplay {
public:
    explicit CpuReplay(std::vector<Task> tasks) : tasks_(std::move(tasks)) {}

    // Runs never overlap. After an exception it skips what it can, and then throws that.
    void run(int threads) {
        if (threads != threads_) plan(threads);
        error_ = nullptr;
        has_failed_.store(false);
        parity_ = 1 - parity_;
        const Index start = nanoseconds_now();
        const Place place = run_alone({0, 0});
        if (place.level < levels_.size()) run_together(place);
        CacheInstructions::fence();
        const Index elapsed = nanoseconds_now() - start;
        usual_nanoseconds_ = clock_ == SystemClock::precise ? elapsed : smaller(usual_nanoseconds_, elapsed);
        clock_ = elapsed > 2 * usual_nanoseconds_ ? SystemClock::precise : SystemClock::coarse;
        if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    }

private:
    static constexpr Index shared_bytes = 256 << 10;
    static constexpr Index bytes_per_nanosecond = 8;  // of one core that waits for memory

    // A job has `weight` of its level's positions from `start` on, which are spread evenly over its pieces.
    struct Part {
        const CpuJob* job;
        Pieces pieces;
        Index start;
        Index weight;

        Index piece_at(Index position) const {
            if (position <= start) return 0;
            return position >= start + weight ? pieces.count : (position - start) / (weight / pieces.count);
        }
    };

    struct Level {
        std::vector<HostWork*> host;  // for the caller, whose queue knows it as its own
        std::vector<Part> parts;
        Index weight = 0;
        Index bytes = 0;
        Index pieces = 0;
        Index own_share = 0;               // of the weight
        const CpuJob* lone_job = nullptr;  // if it has no other, and this can be run in one call
        bool was_slow[2] = {};             // a run reads one, and writes the other for the next
    };

    struct Place {
        std::size_t level;
        Index position;
    };

    void plan(int threads) {
        threads_ = threads;
        clock_ = SystemClock::precise;
        levels_.clear();
        std::vector<std::size_t> next_level(tasks_.size());
        for (std::size_t index = 0; index < tasks_.size(); ++index) {
            const Task& task = tasks_[index];
            std::size_t& depth = next_level[index];
            for (const int earlier : task.after) depth = larger(depth, next_level[static_cast<std::size_t>(earlier)]);
            if (!task.device && !task.host) continue;
            if (depth == levels_.size()) levels_.emplace_back();
            Level& level = levels_[depth++];
            if (task.host) {
                level.host.push_back(task.host.get());
                continue;
            }
            const auto* const job = static_cast<const CpuJob*>(task.device.get());
            const Pieces pieces(job->items, threads > 1 ? job->scalar_row : 0, threads);
            const Index weight = pieces.count * larger<Index>(1, job->bytes / pieces.count);
            level.parts.push_back({job, pieces, level.weight, weight});
            level.weight += weight;
            level.own_share = divide_up(level.weight, threads);
            const bool is_plain = level.parts.size() == 1 && job->scratch_bytes == 0 && !pieces.are_apart();
            level.lone_job = is_plain ? job : nullptr;
            level.bytes += job->bytes;
            level.pieces += pieces.count;
            // No piece of such a job would tell its cost before the others had missed their chance.
            if (level.parts.size() > 1 && pieces.count == 1) level.was_slow[0] = level.was_slow[1] = true;
        }
    }

    bool starts_shared(const Level& level) const {
        return threads_ > 1 && level.pieces > 1 && (level.bytes >= shared_bytes || level.was_slow[parity_]);
    }

    static bool is_slow(Index nanoseconds, Index bytes) {
        return nanoseconds > nanoseconds_alone + bytes / bytes_per_nanosecond;
    }

    template <class Work>
    void attempt(const Work& work) noexcept {
        try {
            if (!has_failed_.load()) work();
        } catch (...) {
            if (!has_failed_.exchange(true)) error_ = std::current_exception();
        }
    }

    void run_positions(const Level& level, Index begin, Index end) {
        const Part* part = level.parts.data();
        for (std::size_t count = level.parts.size(); begin > 0 && count > 1; count -= count / 2)
            if (part[count / 2].start <= begin) part += count / 2;
        attempt([&] {
            for (; part != level.parts.data() + level.parts.size() && part->start < end; ++part)
                part->pieces.run(*part->job, part->piece_at(begin), part->piece_at(end));
        });
    }

    // Goes on from the start of a level, and returns where the other threads are needed.
    Place run_alone(Place place) {
        Index start = nanoseconds_now(clock_);
        for (; place.level < levels_.size(); ++place.level) {
            Level& level = levels_[place.level];
            for (HostWork* work : level.host) attempt([&] { work->run(); });
            if (starts_shared(level)) return place;
            level.was_slow[1 - parity_] = false;
            if (clock_ != SystemClock::precise && level.lone_job != nullptr) {
                const CpuJob& job = *level.lone_job;
                attempt([&] { job.function(job.body, 0, job.items, nullptr); });
                continue;
            }
            Index done = 0;
            if (threads_ > 1 && level.pieces > 1) {
                // The first reading also covers the end of the level before, which spares one of its own.
                const Index before = place.level > 0 ? levels_[place.level - 1].bytes : 0;
                for (Index stop = next_stop(level, 0); stop < level.weight; stop = next_stop(level, done)) {
                    run_positions(level, std::exchange(done, stop), stop);
                    const Index now = nanoseconds_now(clock_);
                    if (is_slow(now - std::exchange(start, now), before + done)) return {place.level, done};
                }
            }
            run_positions(level, done, level.weight);
        }
        return place;
    }

    // Where the caller looks at the clock: after a piece of the first job, after one of any second, and then after
    // twice as much each time.
    Index next_stop(const Level& level, Index done) const {
        if (clock_ != SystemClock::precise) return done == 0 ? level.own_share : level.weight;
        const Part& part = level.parts[done == 0 || level.parts.size() == 1 ? 0 : 1];
        return larger(2 * done, part.start + part.weight / part.pieces.count);
    }

    void run_together([[maybe_unused]] Place place) {
#if ANYLANE_HAS_OPENMP
        const int shares = smaller(threads_, most_shares);
        std::vector<ShareCursor>& cursors = cursors_;
        cursors.assign(2 * static_cast<std::size_t>(shares), {});
        const RunningWork* const running = this_thread.running;
        const FloatMode mode = float_mode();
        Place next[2];
#pragma omp parallel num_threads(may_use_threads() ? threads_ : 1) firstprivate(place)
        {
            const HelperScope helper(running, mode);
            const int me = omp_get_thread_num();
            const int team = omp_get_num_threads();
            for (int side = 0; place.level < levels_.size(); side = 1 - side) {
                Level& level = levels_[place.level];
                for (int share = me; share < shares; share += team) cursors.data()[(1 - side) * shares + share] = {};
                const bool is_large = level.bytes >= shared_bytes;
                const Index wanted = is_large ? smaller<Index>(4 + level.bytes / (shares * 2 * shared_bytes), 64) : 64;
                const auto chunks = static_cast<int>(smaller(wanted, divide_up(level.pieces, shares)));
                const Index start = me == 0 && !is_large ? nanoseconds_now() : 0;
                const auto range_of = [&](int share) {
                    return PieceRange{cut(place.position, level.weight, share, shares),
                                      cut(place.position, level.weight, share + 1, shares)};
                };
                take_chunks(cursors.data() + side * shares, me, shares, chunks, range_of,
                            [&](Index begin, Index end) { run_positions(level, begin, end); });
                if (me == 0 && !is_large) level.was_slow[1 - parity_] = is_slow(nanoseconds_now() - start, level.bytes);
                place = {place.level + 1, 0};
                if (place.level == levels_.size()) break;
                CacheInstructions::fence();
#pragma omp barrier
                if (starts_shared(levels_[place.level]) && levels_[place.level].host.empty()) continue;
                if (me == 0) next[side] = run_alone(place);
                CacheInstructions::fence();
#pragma omp barrier
                place = next[side];
            }
        }
#endif
    }

    std::vector<Task> tasks_;
    std::vector<Level> levels_;
    std::vector<ShareCursor> cursors_;  // two sets, for alternate levels
    int threads_ = 0;
    int parity_ = 0;
    SystemClock clock_ = SystemClock::precise;
    Index usual_nanoseconds_ = 0;
    Published<bool> has_failed_;
    std::exception_ptr error_;
};

}  // namespace unit
}  // namespace anylane::detail
