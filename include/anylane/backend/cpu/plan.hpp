// Deals a graph's tasks to threads, in phases with a barrier between them.
//
// Tasks at the same depth are independent and share a phase. Depths with too little work to pay for a barrier merge
// into a phase that the caller runs alone.
#pragma once

#include <anylane/backend/cpu/scheduler.hpp>
#include <anylane/backend/replay.hpp>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {
namespace cpu {

// A task's items from `begin` to `end`.
struct Piece {
    std::size_t task;
    Index begin;
    Index end;
};

using Chunk = std::vector<Piece>;

// What one thread starts on, the same in every run.
struct alignas(64) Share {
    std::vector<Chunk> chunks;
    std::size_t next_chunk = 0;
};

struct Phase {
    Chunk callers;              // in order
    std::vector<Share> shares;  // none if the caller works alone
    bool balances = false;      // whether threads help with each other's shares
};

inline const CpuJob* job_of(const Task& task) { return static_cast<const CpuJob*>(task.device.get()); }

template <class Unit>
class Planner {
public:
    // `costs` holds each task's nanoseconds on one thread.
    Planner(const std::vector<Task>& tasks, const std::vector<Index>& costs, int threads)
        : tasks_(tasks), costs_(costs), threads_(threads) {}

    // Shares the depths that have at least `least_nanoseconds` of work.
    std::vector<Phase> plan(Index least_nanoseconds) const {
        std::vector<Phase> phases;
        for (const Chunk& level : levels()) {
            Index cost = 0;
            Index items = 0;
            for (const Piece& piece : level) {
                if (job_of(tasks_[piece.task]) != nullptr) cost += costs_[piece.task];
                items += smaller<Index>(piece.end, 2);
            }
            if (threads_ > 1 && items > 1 && cost >= least_nanoseconds) {
                phases.push_back(share_out(level, cost));
            } else {
                if (phases.empty() || !phases.back().shares.empty()) phases.emplace_back();
                for (const Piece& piece : level) phases.back().callers.push_back(piece);
            }
        }
        return phases;
    }

private:
    static constexpr Index chunk_nanoseconds = 16000;

    // The whole tasks at each depth.
    std::vector<Chunk> levels() const {
        std::vector<Chunk> all;
        std::vector<std::size_t> next_level(tasks_.size());
        for (std::size_t index = 0; index < tasks_.size(); ++index) {
            const Task& task = tasks_[index];
            std::size_t& level = next_level[index];
            for (const int earlier : task.after) level = larger(level, next_level[static_cast<std::size_t>(earlier)]);
            if (!task.device && !task.host) continue;
            if (level == all.size()) all.emplace_back();
            all[level++].push_back({index, 0, task.device ? job_of(task)->items : 1});
        }
        return all;
    }

    // Host functions stay with the caller, whose queue knows it as its own.
    Phase share_out(const Chunk& level, Index cost) const {
        Phase phase;
        phase.shares.resize(static_cast<std::size_t>(threads_));
        Chunk whole;
        for (const Piece& piece : level) {
            if (job_of(tasks_[piece.task]) == nullptr) phase.callers.push_back(piece);
            else if (piece.end >= threads_ && costs_[piece.task] >= cost / 4 / threads_) split(piece, phase);
            else whole.push_back(piece);
        }
        deal(whole, phase);
        phase.balances = !phase.callers.empty() || cost > chunk_nanoseconds * threads_;
        return phase;
    }

    void split(const Piece& task, Phase& phase) const {
        const auto each = smaller<Index>(1 + costs_[task.task] / threads_ / chunk_nanoseconds, 64);
        const Index parts = smaller(each, task.end / threads_) * threads_;
        for (Index part = 0; part < parts; ++part)
            share(phase, part, parts)
                .chunks.push_back({{task.task, cut(0, task.end, part, parts), cut(0, task.end, part + 1, parts)}});
    }

    // Neighbours stay together. Tasks with fewer items than there are threads go item by item.
    void deal(const Chunk& tasks, Phase& phase) const {
        const auto parts_of = [&](const Piece& task) {
            return costs_[task.task] > chunk_nanoseconds && task.end < threads_ ? task.end : 1;
        };
        Index total = 1;
        for (const Piece& task : tasks) total += costs_[task.task];
        const Share* last = nullptr;
        Index dealt = 0;
        Index chunk_start = 0;
        for (const Piece& task : tasks) {
            const Index parts = parts_of(task);
            const Index cost = costs_[task.task] / parts;
            for (Index part = 0; part < parts; ++part, dealt += cost) {
                Share& to = share(phase, dealt + cost / 2, total);
                if (std::exchange(last, &to) != &to || dealt - chunk_start >= chunk_nanoseconds) {
                    to.chunks.emplace_back();
                    chunk_start = dealt;
                }
                to.chunks.back().push_back(
                    {task.task, cut(0, task.end, part, parts), cut(0, task.end, part + 1, parts)});
            }
        }
    }

    Share& share(Phase& phase, Index position, Index total) const {
        return phase.shares[static_cast<std::size_t>(position * threads_ / total)];
    }

    const std::vector<Task>& tasks_;
    const std::vector<Index>& costs_;
    int threads_;
};

}  // namespace cpu
}  // namespace unit
}  // namespace anylane::detail
