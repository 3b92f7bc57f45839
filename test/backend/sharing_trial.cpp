// The choice between a graph's two plans, on made-up times.
#include "support/harness.hpp"

#include <anylane/backend/cpu/sharing_trial.hpp>

namespace sharing_trial_test {

using Trial = anylane::detail::cpu::SharingTrial;

// Feeds `runs` runs, of which the first after a change of plan is cold. Returns how often it asked for a new plan.
int feed(Trial& trial, int runs, float eager, float wary) {
    int plans = 0;
    bool is_cold = false;
    for (int run = 0; run < runs; ++run) {
        const anylane::Index before = trial.least_nanoseconds();
        const bool plans_anew = trial.note((before == Trial::eager_nanoseconds ? eager : wary) * (is_cold ? 9.F : 1.F));
        is_cold = trial.least_nanoseconds() != before;
        CHECK((plans_anew || !is_cold));
        plans += plans_anew ? 1 : 0;
    }
    return plans;
}

TEST_CASE("a graph settles on its faster plan, and tries again when its time changes") {
    Trial trial;
    CHECK(trial.times_tasks());
    feed(trial, 7, 1500, 400);
    CHECK(trial.least_nanoseconds() == Trial::wary_nanoseconds);
    CHECK(!trial.times_tasks());
    CHECK(feed(trial, 100, 1500, 400) == 0);

    CHECK(feed(trial, 2, 1500, 4000) + feed(trial, 10, 1500, 400) == 0);  // a passing disturbance

    feed(trial, 10, 2100, 4000);
    CHECK(trial.least_nanoseconds() == Trial::eager_nanoseconds);
    CHECK(feed(trial, 100, 2100, 4000) == 0);

    feed(trial, 10, 9000, 4000);
    CHECK(trial.least_nanoseconds() == Trial::wary_nanoseconds);
}

}  // namespace sharing_trial_test
