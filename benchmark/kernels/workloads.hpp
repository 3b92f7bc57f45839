// The headline kernels and algorithms at any size on a CPU, with no peers and no memory besides their own arrays:
// for benchmark/growth.cpp, and for the instruction counts of script/check-code.
#pragma once

#include "mandelbrot.hpp"
#include "nbody.hpp"
#include "scalar.hpp"
#include "stencil.hpp"
#include "stream.hpp"

#include <anylane/algorithm/scan.hpp>
#include <anylane/sort.hpp>

#include <memory>
#include <span>

namespace workloads {

namespace al = anylane;

struct Workload {
    std::function<void()> run;
    std::function<bool()> check;           ///< Whether the result of the latest `run` is right.
    std::function<void()> set_up = [] {};  ///< To be called before every `run`.
};

/// The work is in proportion to `size`, which for squares is their area.
using Prepare = Workload(const al::Queue& queue, al::Index size);

/// The same bits for the same `i`, in no simple pattern.
inline std::uint32_t noise(al::Index i) {
    const std::uint64_t bits = static_cast<std::uint64_t>(i) * 0x9E3779B97F4A7C15U;
    return static_cast<std::uint32_t>((bits ^ bits >> 29) * 0xBF58476D1CE4E5B9U >> 32);
}

template <class T, class Value>
void write(T* values, al::Index size, Value value) {
#pragma omp parallel for if (size > 1 << 22)
    for (al::Index i = 0; i < size; ++i) values[i] = static_cast<T>(value(noise(i)));
}

/// An array of `value(bits)`.
template <class T, int Rank = 1, class Value>
auto noisy(const al::Queue& queue, const al::Shape<Rank>& shape, Value value) {
    auto array = std::make_shared<al::Array<T, Rank>>(queue, shape);
    write(array->data(), array->size(), value);
    return array;
}

inline al::Index side_of(al::Index area) { return std::llround(std::sqrt(area)); }

template <int Operation>
Workload babel(const al::Queue& queue, al::Index size) {
    const auto data = std::make_shared<stream::Data>(queue, size);
    const auto run = [](int /*operation*/, stream::Data& d) { return stream::run<Operation>(d); };
    return {[=] { run(Operation, *data); }, [=] { return stream::is_right(run, Operation, *data); }};
}

/// With packs, or by points.
template <bool HasPacks>
Workload laplacian(const al::Queue& queue, al::Index size) {
    const al::Index side = side_of(size);
    const auto u = noisy<double, 2>(queue, {side + 2, side + 2}, [](auto bits) { return bits % 1000; });
    const auto out = std::make_shared<al::Array<double, 2>>(queue, al::Shape<2>{side, side});
    const auto run = [=] {
        if constexpr (HasPacks) stencil::with_packs(queue, *u, out->view());
        else al::for_each(queue, out->shape(), scalar::Laplacian{}, *u, *out);
    };
    return {run, [=] { return stencil::is_right(u->data(), out->data(), side); }};
}

inline Workload escape(const al::Queue& queue, al::Index size) {
    const al::Index side = side_of(size);
    const auto out = std::make_shared<al::Array<int, 2>>(queue, al::Shape<2>{side, side});
    return {[=] { al::for_each_simd<al::Wide<float>>(queue, out->shape(), mandelbrot::Escape{}, *out); },
            [=] { return mandelbrot::is_right(out->data(), static_cast<int>(side)); }};
}

/// Of `size` pairs.
inline Workload bodies(const al::Queue& queue, al::Index size) {
    const al::Index count = side_of(size);
    const auto in = noisy<float, 2>(queue, {4, count}, [](auto bits) { return bits * 0x1p-32; });
    const auto out = std::make_shared<al::Array<float, 2>>(queue, al::Shape<2>{3, count});
    return {[=] { al::for_each_simd<float>(queue, count, nbody::Accelerate{}, *in, *out); },
            [=] { return nbody::is_right(in->view(), out->view(), 1 + count / 10); }};
}

/// A kernel of scalar.hpp, which gets one array of floats for each of its inputs.
template <class Kernel, int... Inputs>
Workload plain(const al::Queue& queue, al::Index size) {
    const auto in = noisy<float, 1>(queue, {size}, [](auto bits) { return bits % 100; });
    const auto out = std::make_shared<al::Array<float>>(queue, size);
    const auto check = [=] {
        return std::ranges::equal(std::span(in->data(), size), std::span(out->data(), size), [](double x, double y) {
            return std::abs(y - Kernel::expected(7, (static_cast<void>(Inputs), x)...)) <= 1e-6 * y;
        });
    };
    return {[=] { al::for_each(queue, size, Kernel{}, *out, (static_cast<void>(Inputs), std::as_const(*in))...); },
            check, [=] { write(out->data(), size, [](auto /*bits*/) { return 7; }); }};
}

enum class Function : std::uint8_t { exp, log, sin, tanh, pow };

template <Function F>
struct Apply {
    static double expected(double x) {
        const double all[] = {std::exp(x), std::log(x), std::sin(x), std::tanh(x), std::pow(x, x)};
        return all[static_cast<int>(F)];
    }

    ANYLANE_FN void operator()(auto at, al::View<const float> in, al::View<float> out) const {
        const auto x = in.load(at);
        if constexpr (F == Function::exp) out.store(at, al::exp(x));
        else if constexpr (F == Function::log) out.store(at, al::log(x));
        else if constexpr (F == Function::sin) out.store(at, al::sin(x));
        else if constexpr (F == Function::tanh) out.store(at, al::tanh(x));
        else out.store(at, al::pow(x, x));
    }
};

template <Function F>
Workload math(const al::Queue& queue, al::Index size) {
    const auto in = noisy<float, 1>(queue, {size}, [](auto bits) { return 0.1 + bits * 0x1p-29; });
    const auto out = std::make_shared<al::Array<float>>(queue, size);
    const auto check = [=] {
        for (al::Index i = size - 1; i >= 0; i -= 1 + size / 1000)
            if (!(std::abs(out->data()[i] / Apply<F>::expected(in->data()[i]) - 1) < 1e-6)) return false;
        return true;
    };
    return {[=] { al::for_each_simd<float>(queue, size, Apply<F>{}, *in, *out); }, check};
}

inline Workload scan(const al::Queue& queue, al::Index size) {
    const auto in = noisy<int, 1>(queue, {size}, [](auto bits) { return bits % 4; });
    const auto out = std::make_shared<al::Array<int>>(queue, size);
    const auto check = [=] {
        int sum = 0;
        for (al::Index i = 0; i < size; ++i) {
            sum += in->data()[i];
            if (out->data()[i] != sum) return false;
        }
        return true;
    };
    return {[=] { al::inclusive_scan(queue, *in, *out); }, check};
}

inline Workload sort(const al::Queue& queue, al::Index size) {
    const auto keys = std::make_shared<al::Array<std::uint32_t>>(queue, size);
    const auto check = [=] {
        std::uint32_t balance = 0;
        for (al::Index i = 0; i < size; ++i) balance += noise(keys->data()[i]) - noise(noise(i));
        return balance == 0 && std::is_sorted(keys->data(), keys->data() + size);
    };
    return {[=] { al::sort(queue, *keys); }, check, [=] { write(keys->data(), size, std::identity{}); }};
}

}  // namespace workloads
