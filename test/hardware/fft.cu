// Probes of the FFT against cuFFT: odd shapes, and the life of a plan among streams, threads and captures.
#include "probe.hpp"

#include <anylane/anylane.hpp>
#include <anylane/interop/fft.hpp>

#include <algorithm>
#include <complex>
#include <numbers>
#include <thread>

namespace {

using namespace probe;
using al::Index;
using Complex = al::Complex<float>;
using OnHost = std::complex<float>;
using Shape = al::Shape<4>;

constexpr double tolerance = 1e-3;

// A batch of boxes, each with an impulse at its last point. That of box b has the height b + 1.
template <class T>
std::vector<T> impulses(const Shape& shape) {
    std::vector<T> values(shape.product(), T(0));
    const Index points = shape.product() / shape[0];
    for (Index box = 1; box <= shape[0]; ++box) values[box * points - 1] = T(static_cast<float>(box));
    return values;
}

bool is_near(std::complex<double> value, double height, double turns) {
    return std::abs(value / height - std::polar(1.0, 2 * std::numbers::pi * turns)) < tolerance;
}

double share(Index part, Index whole) { return static_cast<double>(part % whole) / static_cast<double>(whole); }

// `spectrum` may be the first half along the last axis.
void expect_spectrum(const al::Array<Complex, 4>& spectrum, const Shape& shape, const std::string& when) {
    Index at = 0;
    Index wrong = 0;
    for (const OnHost value : al::download(spectrum)) {
        const Index row = at / spectrum.shape()[3];
        const Index column = at++ % spectrum.shape()[3];
        const Index height = row / (shape[1] * shape[2]) + 1;
        wrong += !is_near(value, static_cast<double>(height),
                          share(row / shape[2], shape[1]) + share(row, shape[2]) + share(column, shape[3]));
    }
    expect(wrong == 0, "the spectrum of " + shape.to_string() + " " + when + ", not " + std::to_string(wrong) + " off");
}

struct Transform {
    Transform(const al::Queue& queue, const Shape& shape)
        : in(al::upload(queue, impulses<OnHost>(shape), shape)), out(queue, shape) {
        clear();
    }
    Transform(const al::Queue& queue, Index length, Index batch = 1) : Transform(queue, Shape{batch, 1, 1, length}) {}

    void clear() {
        al::copy(out.queue(), in, out);
        out.queue().wait();
    }
    void run(const al::Queue& queue) { al::fft3(queue, in, out); }
    void verify(const std::string& when) const { expect_spectrum(out, in.shape(), when); }

    al::Array<Complex, 4> in;
    al::Array<Complex, 4> out;
};

void transform_once(const al::Queue& queue, Index length, Index batch, const std::string& when) {
    Transform transform(queue, length, batch);
    transform.run(queue);
    transform.verify(when);
}

void transform_each_way(const Shape& shape) {
    const al::Queue queue{gpu()};
    Transform transform(queue, shape);
    transform.run(queue);
    transform.verify("as complex numbers");
    expect(al::download(transform.in) == impulses<OnHost>(shape), "fft3 keeps its input");

    const std::vector<float> signal = impulses<float>(shape);
    const auto in = al::upload(queue, signal, shape);
    al::Array<Complex, 4> half{queue, Shape{shape[0], shape[1], shape[2], shape[3] / 2 + 1}};
    al::rfft3(queue, in, half);
    expect(al::download(in) == signal, "rfft3 keeps its input");
    al::Array<float, 4> back{queue, shape};
    al::irfft3(queue, half, back, {.length = {shape[1], shape[2], shape[3]}});
    expect_spectrum(half, shape, "as reals, and after irfft3 has read it");
    expect(std::ranges::equal(al::download(back), signal, [](float a, float b) { return std::abs(a - b) < tolerance; }),
           "irfft3 gives back the signal of " + shape.to_string());
}

PROBE(fft_lengths_of_one) {
    for (const Shape& shape : {Shape{3, 1, 1, 1}, {3, 1, 4, 1}, {3, 4, 1, 1}, {3, 4, 1, 6}, {3, 3, 5, 1}, {3, 1, 1, 2}})
        transform_each_way(shape);
}

PROBE(fft_odd_and_prime) {
    for (const Index length : {7, 131, 20011, 1 << 17}) transform_each_way({3, 1, 1, length});
    transform_each_way({3, 1, 131, 7});
    transform_each_way({3, 5, 6, 131});
}

PROBE(fft_strided) {
    const al::Queue queue{gpu()};
    for (const Index length : {1, 8, 131, 20011}) {
        const Shape shape{1, 1, length, 5};
        std::vector<OnHost> signal(shape.product());
        for (int column = 0; column < 5; ++column) signal[5 * (length - 1) + column] = static_cast<float>(column + 1);
        const auto in = al::upload(queue, signal, shape);
        al::Array<Complex, 4> out{queue, shape};
        al::fft(queue, in, out, 2);
        const auto spectrum = al::download(out);
        Index wrong = 0;
        for (Index i = 0; i < shape.product(); ++i)
            wrong += !is_near(spectrum[i], static_cast<double>(i % 5 + 1), share(i / 5, length));
        expect(wrong == 0, "the spectra of columns of " + std::to_string(length));
        expect(al::download(in) == signal, "fft keeps its input");
    }
}

// A plan's tables are made before it has a stream, perhaps on the legacy one, which a queue does not wait for.
PROBE(fft_plan_with_busy_legacy_stream) {
    const al::Queue queue{gpu()};
    transform_once(queue, 20021, 1, "at first");
    for (const Index length : {20011, 1 << 18, 1009}) {
        Transform transform(queue, length);
        spin(cudaStreamLegacy, 500);
        transform.run(queue);
        transform.verify("while the legacy stream is busy");
        check(cudaStreamSynchronize(cudaStreamLegacy));
    }
}

PROBE(fft_first_use_in_a_node) {
    const al::Queue queue{gpu()};
    for (const Index length : {64, 20011, 1 << 18}) {
        Transform transform(queue, length);
        al::Graph graph{gpu()};
        graph.add([&](al::Queue& node) { transform.run(node); });
        graph.run(queue);
        transform.verify("in a graph");
        transform.clear();
        transform.run(queue);
        transform.verify("after a graph");
    }
}

PROBE(fft_planned_by_other_thread_while_recording) {
    const al::Queue queue{gpu()};
    Transform transform(queue, 64);
    al::Graph graph{gpu()};
    std::string error;
    graph.add([&](al::Queue& node) {
        transform.run(node);
        std::thread([&] {
            error = error_of([] { transform_once(al::Queue{gpu()}, 20011, 1, "on the other thread"); });
        }).join();
        transform.run(node);
    });
    expect(error.empty(), "no Error on the other thread, not '" + error + "'");
    graph.run(queue);
    transform.verify("in the graph");
}

PROBE(fft_one_plan_many_queues_and_nodes) {
    std::vector<Transform> transforms;
    transforms.reserve(4);
    for (int i = 0; i < 4; ++i) transforms.emplace_back(al::Queue{gpu()}, 20011, 2);
    for (int round = 0; round < 50; ++round)
        for (Transform& transform : transforms) transform.run(transform.out.queue());
    al::Graph graph{gpu()};
    for (Transform& transform : transforms) {
        transform.verify("on four queues");
        transform.clear();
        graph.add([&](al::Queue& node) { transform.run(node); });
    }
    const al::Queue queue{gpu()};
    for (int round = 0; round < 20; ++round) graph.run(queue);
    for (const Transform& transform : transforms) transform.verify("in four nodes");
}

// A cached plan still names a destroyed stream when it is next used, and when it is evicted.
PROBE(fft_plan_outlives_stream) {
    for (const Index length : {20011, 1 << 16, 20011, 1 << 16})
        transform_once(al::Queue{gpu()}, length, 1, "on a new queue");
    const al::Queue queue{gpu()};
    for (int batch = 1; batch < 70; ++batch) transform_once(queue, 8, batch, "as plans are evicted");
    check(cudaGetLastError());
}

PROBE(fft_after_users_error) {
    const al::Queue queue{gpu()};
    Transform transform(queue, 64);
    transform.run(queue);
    transform.clear();
    leave_stale_error();
    transform.run(queue);
    transform.verify("after the user's failed call");
}

PROBE(fft_refuses_a_cpu_without_gpu) {
    const al::Queue queue{al::device("serial")};
    Transform transform(queue, 8);
    expect_error([&] { transform.run(queue); }, "fft3 on serial: this source was compiled without FFTW");
}

}  // namespace

int main(int argc, char** argv) { return probe::run(argc, argv); }
