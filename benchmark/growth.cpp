// The time and the peak memory of the headline kernels and algorithms on all cores, at a size and at ten times it.
#include "kernels/workloads.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>

namespace {

namespace al = anylane;
using workloads::Function;

// A figure of the process's, such as "VmRSS:".
double mebibytes(const std::string& field) {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);)
        if (line.starts_with(field)) return std::stod(line.substr(field.size())) / 1024;
    throw std::runtime_error("/proc/self/status has no " + field);
}

void reset_peak_memory() {
    if (!(std::ofstream("/proc/self/clear_refs") << 5 << std::flush))
        throw std::runtime_error("cannot reset the peak memory through /proc/self/clear_refs");
}

double mean_seconds(const al::Queue& queue, const workloads::Workload& workload, int runs) {
    double total = 0;
    for (int run = 0; run < runs; ++run) {
        workload.set_up();
        const auto start = std::chrono::steady_clock::now();
        workload.run();
        queue.wait();
        total += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    return total / runs;
}

struct Sized {
    workloads::Workload workload;
    double peak_mebibytes;  // what the process held at most, beyond what it had before
};

// Runs the work once, which also touches its pages.
Sized warm_up(const al::Queue& queue, workloads::Prepare* prepare, al::Index size) {
    queue.device().release_memory();
    reset_peak_memory();
    const double before = mebibytes("VmRSS:");
    const workloads::Workload workload = prepare(queue, size);
    mean_seconds(queue, workload, 1);
    return {workload, mebibytes("VmHWM:") - before};
}

// Ten small runs take turns with a large one, so that both meet as much of the machine's other load.
void measure(benchmark::State& state, workloads::Prepare* prepare, al::Index size) {
    constexpr std::size_t rounds = 7;
    const al::Queue queue{al::device("openmp")};
    const Sized small = warm_up(queue, prepare, size);
    const Sized large = warm_up(queue, prepare, 10 * size);
    std::array<std::pair<double, double>, rounds> seconds;
    for (auto& round : seconds)
        round = {mean_seconds(queue, small.workload, 10), mean_seconds(queue, large.workload, 1)};
    if (!small.workload.check() || !large.workload.check()) throw std::runtime_error("the result is wrong");

    std::ranges::sort(seconds, {}, [](const auto& round) { return round.second / round.first; });
    const auto [small_seconds, large_seconds] = seconds[rounds / 2];
    state.SetIterationTime(large_seconds);
    state.counters["seconds"] = small_seconds;
    state.counters["seconds_x10"] = large_seconds;
    state.counters["MiB"] = small.peak_mebibytes;
    state.counters["MiB_x10"] = large.peak_mebibytes;
}

void add(const char* name, workloads::Prepare* prepare, al::Index millions, const std::string& unit) {
    bench::add_unopposed(name, [=](benchmark::State& state) {
        measure(state, prepare, millions << 20);
        state.SetLabel(std::to_string(millions) + "M " + unit);
    });
}

bool add_all() {
    add("copy", workloads::babel<0>, 16, "doubles");
    add("triad", workloads::babel<3>, 16, "doubles");
    add("dot", workloads::babel<stream::dot>, 16, "doubles");
    add("stencil", workloads::laplacian<true>, 16, "cells");
    add("Mandelbrot", workloads::escape, 1, "pixels");
    add("n-body", workloads::bodies, 256, "pairs");
    add("scalar_saxpy", workloads::plain<scalar::Saxpy, 0>, 32, "floats");
    add("exp", workloads::math<Function::exp>, 32, "floats");
    add("log", workloads::math<Function::log>, 32, "floats");
    add("sin", workloads::math<Function::sin>, 32, "floats");
    add("tanh", workloads::math<Function::tanh>, 32, "floats");
    add("pow", workloads::math<Function::pow>, 32, "floats");
    add("scan", workloads::scan, 16, "ints");
    add("sort", workloads::sort, 16, "keys");
    return true;
}

const bool registered = add_all();

}  // namespace
