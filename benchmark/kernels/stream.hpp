// BabelStream's five operations, and its check.
#pragma once

#include "support/contest.hpp"

#include <anylane/algorithm.hpp>
#include <anylane/array/transfer.hpp>
#include <anylane/runtime.hpp>

#include <cmath>
#include <memory>

namespace stream {

namespace al = anylane;
using In = al::View<const double>;
using Out = al::View<double>;

inline constexpr double scalar = 0.4;

struct Copy {
    ANYLANE_FN void operator()(auto at, In a, Out c) const { c.store(at, a.load(at)); }
};

struct Mul {
    ANYLANE_FN void operator()(auto at, In c, Out b) const { b.store(at, scalar * c.load(at)); }
};

struct Add {
    ANYLANE_FN void operator()(auto at, In a, In b, Out c) const { c.store(at, a.load(at) + b.load(at)); }
};

struct Triad {
    ANYLANE_FN void operator()(auto at, In b, In c, Out a) const { a.store(at, b.load(at) + scalar * c.load(at)); }
};

inline constexpr const char* names[] = {"copy", "mul", "add", "triad", "dot"};
inline constexpr int dot = 4;
inline constexpr int arrays_touched[] = {2, 2, 3, 3, 2};

struct Data {
    Data(const al::Queue& on, al::Index size) : queue(on), a(on, size), b(on, size), c(on, size) { reset(); }

    /// Each array counts up from a start of its own, so that an element out of place shows.
    void reset() {
        al::iota(queue, a, 1);
        al::iota(queue, b, 2);
        al::iota(queue, c, 5);
        queue.wait();
    }

    al::Queue queue;
    al::Array<double> a, b, c;
};

/// Runs the operation of this number in `names`. Only the last returns anything.
using Implementation = std::function<double(int operation, Data& data)>;

template <int Operation>
double run(Data& d) {
    const al::Index size = d.a.size();
    if constexpr (Operation == 0) al::for_each_simd<double>(d.queue, size, Copy{}, d.a, d.c);
    else if constexpr (Operation == 1) al::for_each_simd<double>(d.queue, size, Mul{}, d.c, d.b);
    else if constexpr (Operation == 2) al::for_each_simd<double>(d.queue, size, Add{}, d.a, d.b, d.c);
    else if constexpr (Operation == 3) al::for_each_simd<double>(d.queue, size, Triad{}, d.b, d.c, d.a);
    else return al::transform_reduce(d.queue, d.a, d.b, 0.0);
    d.queue.wait();
    return 0;
}

inline double ours(int operation, Data& data) {
    static constexpr double (*all[])(Data&) = {run<0>, run<1>, run<2>, run<3>, run<dot>};
    return all[operation](data);
}

/// Runs one operation on fresh data, and compares all that it wrote with the closed form.
inline bool is_right(const Implementation& implementation, int operation, Data& data) {
    data.reset();
    const double sum = implementation(operation, data);
    const auto is_line = [](const al::Array<double>& array, double slope, double start) {
        const bool is_on_gpu = array.queue().device().info().backend != al::Backend::cpu;
        const std::vector<double> copy = is_on_gpu ? al::download(array) : std::vector<double>();
        const double* const values = is_on_gpu ? copy.data() : array.data();
        for (al::Index i = 0; i < array.size(); ++i)
            if (!(std::abs(values[i] - slope * static_cast<double>(i) - start) < 1e-6)) return false;
        return true;
    };
    const auto n = static_cast<double>(data.a.size());
    switch (operation) {
    case 0: return is_line(data.c, 1, 1);
    case 1: return is_line(data.b, scalar, 5 * scalar);
    case 2: return is_line(data.c, 2, 3);
    case 3: return is_line(data.a, 1 + scalar, 2 + 5 * scalar);
    default: return std::abs(sum / (n * (n + 1) * (n + 2) / 3) - 1) < 1e-9;
    }
}

using Peers = std::vector<std::pair<std::string, Implementation>>;

inline bool add(const std::string& label, int operation, const char* device, al::Index size,
                const bench::Target& target, const Peers& peers) {
    return bench::add("stream/" + label + "/" + names[operation], target, [=] {
        const auto data = std::make_shared<Data>(al::Queue{al::device(device)}, size);
        const auto enter = [&](const std::string& name, const Implementation& form) {
            return bench::Contender{name, [=] { form(operation, *data); },
                                    [=] { return is_right(form, operation, *data); }};
        };
        bench::Contest contest{
            enter("anylane", ours), {}, 8.0 * arrays_touched[operation] * static_cast<double>(size), "B"};
        for (const auto& [name, form] : peers) contest.peers.push_back(enter(name, form));
        return contest;
    });
}

}  // namespace stream
