// The CPU benchmarks' own kernels on the first CUDA device, beside their hand-written twins.
#include "kernels/blocks.hpp"
#include "kernels/mandelbrot.hpp"
#include "kernels/stencil.hpp"
#include "kernels/stream.hpp"
#include "twins.hpp"

namespace {

constexpr const char* gpu = "cuda:0";
constexpr double target = 0.95;

template <class... Args>
auto on_stream(void (*twin)(cudaStream_t, Args...)) {
    return [twin](const anylane::Queue& queue, Args... args) { twin(queue.native<cudaStream_t>(), args...); };
}

double stream_twin(int operation, stream::Data& d) {
    const double sum =
        twins::stream(d.queue.native<cudaStream_t>(), operation, d.a.data(), d.b.data(), d.c.data(), d.a.size());
    d.queue.wait();
    return sum;
}

bool add_streams() {
    for (int operation = 0; operation <= stream::dot; ++operation)
        stream::add("1GiB", operation, gpu, 1 << 27, bench::headline(target, 1), {{"cuda", stream_twin}});
    return true;
}

[[maybe_unused]] const bool registered =
    add_streams() &&
    stencil::add("memory", gpu, 8192, bench::headline(target, 1), {{"cuda", on_stream(twins::stencil)}}) &&
    mandelbrot::add(gpu, target, {{"cuda", on_stream(twins::mandelbrot)}}) &&
    blocks::add(gpu, 4, bench::headline(target, 1),
                {"cuda", on_stream(twins::transpose), on_stream(twins::histogram), on_stream(twins::matmul)});

}  // namespace
