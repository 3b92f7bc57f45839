// A CUDA kernel and its port, line by line: the moving sums of a signal, and the largest of them.
// The port is checked against a plain loop. nvcc compiles the original too, and on its GPU that gets the same check.
#include "support/arguments.hpp"

#include <anylane/anylane.hpp>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <vector>

namespace al = anylane;

constexpr int threads = 256;
constexpr int radius = 8;

#if defined(__CUDACC__)
__global__ void moving_sums(const int* in, int* out, int n, int* peak) {
    __shared__ int tile[threads + 2 * radius];
    const int first = blockIdx.x * threads;
    for (int t = threadIdx.x; t < threads + 2 * radius; t += blockDim.x) {
        const int i = first + t - radius;
        tile[t] = i >= 0 && i < n ? in[i] : 0;
    }
    __syncthreads();
    int best = INT_MIN;
    if (const int t = threadIdx.x; first + t < n) {
        int sum = 0;
        for (int k = 0; k <= 2 * radius; ++k) sum += tile[t + k];
        out[first + t] = sum;
        best = sum;
    }
    for (int step = warpSize / 2; step > 0; step /= 2) {
        best = max(best, __shfl_down_sync(0xFFFFFFFF, best, step));
    }
    if (threadIdx.x % warpSize == 0) atomicMax(peak, best);
}
#endif

// One thing changes besides the names. A CPU block has a single worker, so what CUDA gave to thread `t` becomes item
// `t` of a loop over the block, and a variable outside that loop gathers all of a worker's items.
struct MovingSums {
    struct Shared {
        int tile[threads + 2 * radius];  // __shared__
    };

    ANYLANE_FN void operator()(auto acc, Shared& shared, al::View<const int> in, al::View<int> out,
                               al::View<int> peak) const {
        const al::Index first = acc.block_index() * threads;        // blockIdx.x
        al::for_each(acc, threads + 2 * radius, [&](al::Index t) {  // t = threadIdx.x; ...; t += blockDim.x
            const al::Index i = first + t - radius;
            shared.tile[t] = i >= 0 && i < in.size() ? in[i] : 0;
        });
        acc.sync();  // __syncthreads()
        int best = INT_MIN;
        al::for_each(acc, al::min(in.size() - first, al::Index{threads}), [&](al::Index t) {  // if (first + t < n)
            int sum = 0;
            for (int k = 0; k <= 2 * radius; ++k) sum += shared.tile[t + k];
            out[first + t] = sum;
            best = al::max(best, sum);
        });
        const auto warp = acc.warp();
        for (int step = warp.size() / 2; step > 0; step /= 2) {   // warpSize, which here is 1, 32 or 64
            best = al::max(best, warp.shuffle_down(best, step));  // __shfl_down_sync
        }
        if (warp.lane() == 0) al::atomic_max(peak[0], best);  // atomicMax
    }
};

int main(int argc, char** argv) try {
    const example::Arguments arguments{argc, argv, 1, "cuda_port [samples = 1000003]"};
    const auto n = static_cast<int>(arguments.number(0, "samples", 1'000'003, 1, 1'000'000'000));
    const int blocks = (n + threads - 1) / threads;

    std::vector<int> signal(n);
    std::vector<int> expected(n);
    for (int i = 0; i < n; ++i) {
        signal[i] = al::Philox{1}.integer(i, -1000, 1000);
        for (int j = std::max(i - radius, 0); j <= std::min(i + radius, n - 1); ++j) expected[j] += signal[i];
    }
    const int expected_peak = *std::max_element(expected.begin(), expected.end());

    const al::Queue q{al::default_device()};  // cudaStreamCreate
    const auto in = al::upload(q, signal);    // cudaMalloc, cudaMemcpy
    const auto check = [&](const std::string& name, const auto& run) {
        auto out = al::upload(q, std::vector<int>(n, INT_MIN));
        auto peak = al::upload(q, {INT_MIN});
        run(out, peak);
        if (al::download(out) != expected || al::download(peak)[0] != expected_peak)  // cudaMemcpy
            throw std::runtime_error(name + " is wrong");
        std::printf("%s: %s gave the right %d sums, and their peak of %d\n", q.device().name().c_str(), name.c_str(), n,
                    expected_peak);
    };

    check("the port", [&](al::Array<int>& out, al::Array<int>& peak) {
        al::launch(q, al::Grid{blocks, threads}, MovingSums{}, in, out, peak);  // <<<blocks, threads, 0, stream>>>
    });
#if defined(__CUDACC__)
    // Kernels that are not ported yet share the queue and the arrays.
    if (q.device().info().backend == al::Backend::cuda) {
        check("the original", [&](al::Array<int>& out, al::Array<int>& peak) {
            moving_sums<<<blocks, threads, 0, q.native<cudaStream_t>()>>>(in.data(), out.data(), n, peak.data());
            if (const cudaError_t status = cudaGetLastError()) throw std::runtime_error(cudaGetErrorString(status));
        });
    }
#endif
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
