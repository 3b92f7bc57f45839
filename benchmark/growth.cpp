// The time and the peak memory of the headline kernels and algorithms on all cores, at a size and at ten times it.
#include "kernels/workloads.hpp"

#include <benchmark/benchmark.h>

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

// The shortest of some runs, since the first touches new pages, and what the process held at most beyond its start.
void measure(benchmark::State& state, workloads::Prepare* prepare, al::Index size, const std::string& suffix) {
    const al::Queue queue{al::device("openmp")};
    queue.device().release_memory();
    reset_peak_memory();
    const double before = mebibytes("VmRSS:");
    const workloads::Workload workload = prepare(queue, size);
    double shortest = HUGE_VAL;
    double total = 0;
    for (int run = 0; run < 3 || total < 0.5; ++run) {
        workload.set_up();
        const auto start = std::chrono::steady_clock::now();
        workload.run();
        queue.wait();
        const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        shortest = std::min(shortest, seconds);
        total += seconds;
    }
    state.SetIterationTime(shortest);
    state.counters["seconds" + suffix] = shortest;
    state.counters["MiB" + suffix] = mebibytes("VmHWM:") - before;
    if (!workload.check()) throw std::runtime_error("the result is wrong");
}

void add(const char* name, workloads::Prepare* prepare, al::Index millions, const std::string& unit) {
    bench::add_unopposed(name, [=](benchmark::State& state) {
        measure(state, prepare, millions << 20, "");
        measure(state, prepare, 10 * millions << 20, "_x10");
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
