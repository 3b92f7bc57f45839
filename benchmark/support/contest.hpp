// Runs anylane and its peers in turns within one benchmark, so that the machine's drift hits all alike.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

// As 1, leaves out all but the headline contests, for a quicker build.
#ifndef BENCH_HEADLINES_ONLY
#define BENCH_HEADLINES_ONLY 0
#endif

namespace benchmark {
class State;
}

namespace bench {

struct Contender {
    std::string name;             ///< A peer is `library` or `library/form`. Of a library's forms, the fastest counts.
    std::function<void()> run;    ///< Does the work once, and waits for it.
    std::function<bool()> check;  ///< Whether the result of the latest `run` is right.
};

struct Contest {
    Contender ours;
    std::vector<Contender> peers;
    double work = 0;   ///< Per run, in `unit`s.
    std::string unit;  ///< Such as "B" or "values".

    /// If set, is called before every run and is not timed: for work that uses up its input.
    std::function<void()> set_up = nullptr;
};

using Libraries = std::vector<std::string>;

/// Bounds on a ratio: the time of the fastest library that a bound is against, over ours. 0 is no bound.
struct Target {
    Target(double ratio, Libraries libraries = {}) : must(ratio), against(std::move(libraries)) {}

    double must;
    Libraries against;  ///< If empty, all. The others are only shown.
    double aim = 0;
    Libraries aim_against;  ///< If empty, as for `must`.
    bool is_headline = false;
};

/// The target of a contest in the first table of docs/performance.md. Its name starts with "headline/", and it gets
/// more time.
inline Target headline(double must, double aim, Libraries against = {}, Libraries aim_against = {}) {
    Target target(must, std::move(against));
    target.aim = aim;
    target.aim_against = std::move(aim_against);
    target.is_headline = true;
    return target;
}

/// Registers a benchmark of our median time. Its counters are the target, the ratios that meet or miss it, and each
/// library's own ratio: as `vs:library` if `must` is against it, and else as `also:library`. `prepare` is called only
/// if the benchmark is selected; the contenders keep its data alive. A failed check fails the program. Returns a
/// value, for `const bool registered = add(...)` at namespace scope.
bool add(const std::string& name, const Target& target, std::function<Contest()> prepare);

/// Registers a benchmark that sets its own time and counters, in one call. An exception fails the program.
bool add_unopposed(const std::string& name, std::function<void(benchmark::State&)> measure);

/// Half of the L2 caches of all threads together, which data can fill and still stay there.
std::int64_t bytes_in_l2();

}  // namespace bench
