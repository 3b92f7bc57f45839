// Chooses the least work of a graph that threads share, by trying two bounds on whole runs.
//
// The tasks' costs alone mislead: those of shared tasks include fetching from other cores' caches, and so seem to
// justify the sharing.
#pragma once

#include <anylane/core/types.hpp>

#include <utility>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {
namespace cpu {

class SharingTrial {
public:
    static constexpr Index eager_nanoseconds = 2000;  // pays for a barrier
    static constexpr Index wary_nanoseconds = 50000;  // pays for moving the data too

    Index least_nanoseconds() const { return least_; }
    bool times_tasks() const { return runs_ < first_wary_run; }

    // Takes the time of a whole run, and says whether to plan anew.
    bool note(float elapsed) {
        if (runs_ >= trial_runs) {
            watch(elapsed);
            return false;
        }
        const bool has_new_costs = times_tasks();
        times_[runs_++] = elapsed;
        bool is_eager = runs_ >= first_wary_run + samples;
        if (runs_ == trial_runs) {
            const float wary = median(times_ + first_wary_run);
            const float eager = median(times_ + trial_runs - samples);
            is_eager = eager <= wary;
            usual_ = smaller(wary, eager);
        }
        const Index least = is_eager ? eager_nanoseconds : wary_nanoseconds;
        return std::exchange(least_, least) != least || has_new_costs;
    }

private:
    // Each plan has a run before its samples, which finds the data in the wrong caches.
    static constexpr int samples = 3;
    static constexpr int first_wary_run = 2;
    static constexpr int trial_runs = first_wary_run + samples + 1 + samples;

    static float median(const float* three) {
        return larger(smaller(three[0], three[1]), smaller(larger(three[0], three[1]), three[2]));
    }

    // A trial starts again when the runs have changed, and ever more rarely in case the last was disturbed.
    void watch(float elapsed) {
        const bool is_usual = elapsed < 2 * usual_ && usual_ < 2 * elapsed;
        surprises_ = is_usual ? 0 : surprises_ + 1;
        const bool is_old = ++runs_ == lifetime_;
        if (is_old) lifetime_ *= 4;
        if (is_old || surprises_ == 3) runs_ = surprises_ = 0;
    }

    Index least_ = eager_nanoseconds;
    Index runs_ = 0;  // since the trial began
    Index lifetime_ = 256;
    int surprises_ = 0;
    float times_[trial_runs] = {};
    float usual_ = 0;
};

}  // namespace cpu
}  // namespace unit
}  // namespace anylane::detail
