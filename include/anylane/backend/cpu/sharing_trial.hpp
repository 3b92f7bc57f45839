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
    bool times_tasks() const { return runs_ < timed_runs; }

    // Takes the time of a whole run, and says whether to plan anew.
    bool note(float elapsed) {
        if (runs_ == all_runs) {
            const bool is_usual = elapsed < 2 * usual_ && usual_ < 2 * elapsed;
            surprises_ = is_usual ? 0 : surprises_ + 1;
            if (surprises_ == 3) runs_ = surprises_ = 0;
            return false;
        }
        const int run = runs_++;
        if (run < timed_runs) {
            least_ = wary_nanoseconds;
            wary_ = eager_ = highest<float>;
            return true;
        }
        float& best = run < first_eager_run ? wary_ : eager_;
        best = smaller(best, elapsed);
        usual_ = smaller(wary_, eager_);
        const bool is_eager = runs_ == all_runs ? eager_ <= wary_ : runs_ >= first_eager_run;
        const Index least = is_eager ? eager_nanoseconds : wary_nanoseconds;
        return std::exchange(least_, least) != least;
    }

private:
    // The first run of each plan finds its data in the wrong caches.
    static constexpr int timed_runs = 2;
    static constexpr int first_eager_run = timed_runs + 2;
    static constexpr int all_runs = first_eager_run + 3;

    Index least_ = eager_nanoseconds;
    int runs_ = 0;
    int surprises_ = 0;
    float wary_ = 0;
    float eager_ = 0;
    float usual_ = 0;
};

}  // namespace cpu
}  // namespace unit
}  // namespace anylane::detail
