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
    feed(trial, 9, 1500, 400);
    CHECK(trial.least_nanoseconds() == Trial::wary_nanoseconds);
    CHECK(!trial.times_tasks());
    CHECK(feed(trial, 100, 1500, 400) == 0);

    CHECK(feed(trial, 2, 1500, 4000) + feed(trial, 10, 1500, 400) == 0);  // a passing disturbance

    feed(trial, 12, 2100, 4000);
    CHECK(trial.least_nanoseconds() == Trial::eager_nanoseconds);
    CHECK(feed(trial, 100, 2100, 4000) == 0);

    feed(trial, 12, 9000, 4000);
    CHECK(trial.least_nanoseconds() == Trial::wary_nanoseconds);
}

TEST_CASE("a recurring short run neither unsettles a graph nor picks its plan") {
    for (int period = 3; period <= 12; ++period) {
        for (int offset = 0; offset < period; ++offset) {
            INFO("every " << period << " from " << offset);
            Trial trial;
            int plans = 0;
            for (int run = 0; run < 200; ++run) {
                const float full = trial.least_nanoseconds() == Trial::eager_nanoseconds ? 21.F : 40.F;
                if (trial.note(run % period == offset ? full / 5 : full)) ++plans;
            }
            CHECK(plans == 3);
            CHECK(trial.least_nanoseconds() == Trial::eager_nanoseconds);
        }
    }
}

TEST_CASE("a choice that a disturbance made does not last, and trials grow rare") {
    Trial trial;
    feed(trial, 9, 900, 400);
    REQUIRE(trial.least_nanoseconds() == Trial::wary_nanoseconds);
    feed(trial, 300, 210, 400);
    CHECK(trial.least_nanoseconds() == Trial::eager_nanoseconds);
    CHECK(feed(trial, 6000, 210, 400) == 2 * 3);  // two trials, each with three plans
}

}  // namespace sharing_trial_test
