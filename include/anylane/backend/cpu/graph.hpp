// Graphs on a CPU: jobs are kept, and a replay runs them all in at most one parallel region.
//
// These are templates so that only a source which makes a graph compiles them.
#pragma once

#include <anylane/backend/cpu/plan.hpp>
#include <anylane/backend/cpu/sharing_trial.hpp>
#include <anylane/backend/cpu/stream.hpp>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {
namespace cpu {

template <class Unit>
class CpuCapture final : public Capture {
public:
    void copy(const Transfer& transfer) override { run_on_cpu(CpuCopy::job(transfer)); }

    void run_on_cpu(const CpuJob& job) override {
        const auto kept = share<KeptJob>(job);
        jobs_.emplace_back(kept, &kept->job);
    }

    std::vector<Captured> take() override { return std::exchange(jobs_, {}); }

private:
    std::vector<Captured> jobs_;
};

// Times its tasks and tries two plans in the first runs, and again whenever runs take much more or less time.
template <class Unit>
class CpuReplay final : public Replay {
public:
    CpuReplay(std::vector<Task> tasks, SharedPtr<Failure> failure)
        : tasks_(std::move(tasks)), failure_(std::move(failure)), costs_(tasks_.size(), first_guess) {}

    void run(Stream& stream, const SharedPtr<Replay>& self) override {
        const int threads = stream.cpu_threads > 0 ? stream.cpu_threads : default_threads();
        stream.run_on_host(make_callback([this, self, threads] { run_now(threads); }));
    }

private:
    static constexpr Index first_guess = 1'000'000;

    void run_now(int threads) {
        if (std::exchange(threads_, threads) != threads) {
            trial_ = {};
            plan();
        }
        if (threads == 1) return run_phases();

        if (trial_.times_tasks()) measured_.assign(tasks_.size(), 0);
        const Stopwatch watch;
        run_phases();
        const float elapsed = watch.nanoseconds();
        std::vector<Index> measured = std::exchange(measured_, {});
        if (failure_->has_happened()) return;
        if (!measured.empty()) costs_ = std::move(measured);
        if (trial_.note(elapsed)) plan();
    }

    void plan() { phases_ = Planner<Unit>(tasks_, costs_, threads_).plan(trial_.least_nanoseconds()); }

    void run_phases() {
        Phase* first = phases_.data();
        Phase* last = first + phases_.size();
        if (first != last && first->shares.empty()) run_chunk(first++->callers);
        if (first == last) return;
        const Phase* const closing = last[-1].shares.empty() ? --last : nullptr;
        for (Phase* phase = first; phase != last; ++phase)
            if (phase->balances)
                for (Share& share : phase->shares) share.next_chunk = 0;
#if ANYLANE_HAS_OPENMP
#pragma omp parallel num_threads(threads_) firstprivate(first, last)
        for (Phase* phase = first; phase != last; ++phase) {
            take_part(*phase, static_cast<std::size_t>(omp_get_thread_num()),
                      static_cast<std::size_t>(omp_get_num_threads()));
            if (phase + 1 != last) {
#pragma omp barrier
            }
        }
#else
        for (Phase* phase = first; phase != last; ++phase) take_part(*phase, 0, 1);
#endif
        if (closing != nullptr) run_chunk(closing->callers);
    }

    // A team may be smaller than planned, as inside a user's own parallel region.
    void take_part(Phase& phase, std::size_t me, std::size_t team) {
        if (me == 0) run_chunk(phase.callers);
        const std::size_t shares = phase.shares.size();
        if (!phase.balances) {
            for (std::size_t share = me; share < shares; share += team)
                for (const Chunk& chunk : phase.shares[share].chunks) run_chunk(chunk);
            return;
        }
        for (std::size_t step = 0; step < shares; ++step) {
            Share& share = phase.shares[(me + step) % shares];
            while (__atomic_load_n(&share.next_chunk, __ATOMIC_RELAXED) < share.chunks.size()) {
                const std::size_t chunk = __atomic_fetch_add(&share.next_chunk, 1, __ATOMIC_RELAXED);
                if (chunk < share.chunks.size()) run_chunk(share.chunks[chunk]);
            }
        }
    }

    void run_chunk(const Chunk& chunk) {
        for (const Piece& piece : chunk) {
            if (measured_.empty()) {
                run_piece(piece);
            } else {
                const Stopwatch watch;
                run_piece(piece);
                __atomic_fetch_add(&measured_[piece.task], static_cast<Index>(watch.nanoseconds()), __ATOMIC_RELAXED);
            }
        }
    }

    void run_piece(const Piece& piece) {
        const Task& task = tasks_[piece.task];
        if (task.host) task.host->run();
        else failure_->attempt([&] { job_of(task)->run(piece.begin, piece.end); });
    }

    std::vector<Task> tasks_;
    SharedPtr<Failure> failure_;
    std::vector<Index> costs_;
    std::vector<Index> measured_;  // empty unless this run is timed
    std::vector<Phase> phases_;
    int threads_ = 0;
    SharingTrial trial_;
};

}  // namespace cpu

template <class Unit>
class CpuGraphs final : public GraphBackend {
public:
    Owned<Capture> capture() override { return Owned<Capture>(new cpu::CpuCapture<Unit>); }

    SharedPtr<Replay> prepare(std::vector<Task> tasks, SharedPtr<Failure> failure) override {
        return share<cpu::CpuReplay<Unit>>(std::move(tasks), std::move(failure));
    }
};

}  // namespace unit
}  // namespace anylane::detail
