// The timing of a contest, and the main function of every benchmark.
#include "contest.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <map>
#include <numeric>
#include <stdexcept>

#include <unistd.h>

#if defined(_OPENMP)
#include <omp.h>
#endif

namespace bench {
namespace {

constexpr double turn_seconds = 0.002;
constexpr double long_seconds = 0.05;  // beside a run as long as this, what the caches held does not count

// A contest has as many rounds as fit in its time, within limits.
struct Length {
    double seconds;
    int fewest_rounds;
    int most_rounds;
};
constexpr Length headline_length{2, 7, 61};
constexpr Length other_length{0.5, 3, 31};

bool any_failed = false;

double time_runs(const Contender& contender, int runs) {
    const auto start = std::chrono::steady_clock::now();
    for (int run = 0; run < runs; ++run) contender.run();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double seconds_per_run(const Contest& contest, const Contender& contender, int runs) {
    if (!contest.set_up) return time_runs(contender, runs) / runs;
    double seconds = 0;
    for (int run = 0; run < runs; ++run) {
        contest.set_up();
        seconds += time_runs(contender, 1);
    }
    return seconds / runs;
}

// Doubles the runs until they fill a good part of a turn, so that a first, cold run does not set its length.
double estimate_seconds(const Contest& contest, const Contender& contender) {
    double seconds = seconds_per_run(contest, contender, 1);
    if (seconds > long_seconds) return seconds;
    for (int runs = 1;; runs *= 2) {
        seconds = seconds_per_run(contest, contender, runs);
        if (seconds * runs > turn_seconds / 2) return seconds;
    }
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

// The median seconds of each contender's run. Each is checked after its last turn.
std::vector<double> hold(const Contest& contest, const std::vector<Contender>& all, const Length& length) {
    std::vector<double> estimates;
    double round_seconds = 0;
    for (const Contender& contender : all) {
        const double seconds = estimates.emplace_back(estimate_seconds(contest, contender));
        round_seconds += std::max(seconds, turn_seconds) + (seconds < long_seconds ? seconds : 0);
    }
    const int rounds =
        std::clamp(static_cast<int>(length.seconds / round_seconds), length.fewest_rounds, length.most_rounds) | 1;

    std::vector<std::vector<double>> times(all.size());
    std::vector<std::size_t> order(all.size());
    std::iota(order.begin(), order.end(), 0);
    for (int round = 1; round <= rounds; ++round) {
        for (const std::size_t who : order) {
            // So that none pays for the last one's cache contents.
            if (estimates[who] < long_seconds) seconds_per_run(contest, all[who], 1);
            const int runs = static_cast<int>(std::ceil(turn_seconds / estimates[who]));
            times[who].push_back(seconds_per_run(contest, all[who], runs));
            if (round == rounds && !all[who].check()) throw std::runtime_error(all[who].name + " gave a wrong result");
        }
        std::ranges::rotate(order, order.begin() + 1);
    }
    std::vector<double> medians(all.size());
    std::ranges::transform(times, medians.begin(), median);
    return medians;
}

double lowest(const std::map<std::string, double>& ratios, const Libraries& libraries) {
    double result = HUGE_VAL;
    for (const std::string& library : libraries) {
        if (!ratios.contains(library))
            throw std::runtime_error("the target is against " + library + ", which is absent");
        result = std::min(result, ratios.at(library));
    }
    return result;
}

void report(benchmark::State& state, const Contest& contest, const Target& target) {
    std::vector<Contender> all{contest.ours};
    all.insert(all.end(), contest.peers.begin(), contest.peers.end());
    const std::vector<double> seconds = hold(contest, all, target.is_headline ? headline_length : other_length);
    state.SetIterationTime(seconds[0]);

    std::map<std::string, double> ratios;
    for (std::size_t who = 1; who < all.size(); ++who) {
        double& ratio = ratios.try_emplace(all[who].name.substr(0, all[who].name.find('/')), HUGE_VAL).first->second;
        ratio = std::min(ratio, seconds[who] / seconds[0]);
    }
    Libraries against = target.against;
    for (const auto& [library, ratio] : ratios) {
        if (target.against.empty()) against.push_back(library);
        state.counters[(std::ranges::count(against, library) > 0 ? "vs:" : "also:") + library] = ratio;
    }
    const double ratio = lowest(ratios, against);
    state.counters["ratio"] = ratio;
    if (target.must > 0) state.counters["must"] = target.must;
    if (target.aim > 0) state.counters["aim"] = target.aim;
    if (!target.aim_against.empty()) state.counters["aim_ratio"] = lowest(ratios, target.aim_against);

    char label[128];
    std::snprintf(label, sizeof label, "%.3g %s/s%s", contest.work / seconds[0], contest.unit.c_str(),
                  ratio < target.must ? ", MISSED" : "");
    state.SetLabel(label);
}

}  // namespace

bool add_unopposed(const std::string& name, std::function<void(benchmark::State&)> measure) {
    const auto run = [measure = std::move(measure)](benchmark::State& state) {
        try {
            for ([[maybe_unused]] auto iteration : state) measure(state);
        } catch (const std::exception& error) {
            any_failed = true;
            state.SkipWithError(error.what());
        }
    };
    benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(1)->UseManualTime()->Unit(benchmark::kMicrosecond);
    return true;
}

bool add(const std::string& name, const Target& target, std::function<Contest()> prepare) {
    return add_unopposed((target.is_headline ? "headline/" : "") + name,
                         [target, prepare = std::move(prepare)](auto& state) { report(state, prepare(), target); });
}

std::int64_t bytes_in_l2() {
    const std::int64_t bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    if (bytes <= 0) throw std::runtime_error("the system does not tell the size of its L2 cache");
#if defined(_OPENMP)
    return bytes * omp_get_max_threads() / 2;
#else
    return bytes * sysconf(_SC_NPROCESSORS_ONLN) / 2;
#endif
}

}  // namespace bench

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return bench::any_failed ? 1 : 0;
}
