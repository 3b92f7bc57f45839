// NumPy and SciPy as the oracle. A Python process beside the test evaluates text, with `np`, `scipy` and a seeded
// `rng`.
#pragma once

#include "pipe.hpp"
#include "support/harness.hpp"

#include <anylane/array.hpp>

#include <string>

namespace numpy {

/// Executes statements. Names stay bound for the rest of the program.
inline void run(const std::string& statements) { ask("run", statements); }

/// Evaluates a condition.
inline bool holds(const std::string& condition) {
    return ask("make", "_ = " + condition, {"bool", {}, {}}).bytes.at(0) != 0;
}

template <class X>
Values values_of(const X& x) {
    if constexpr (al::ArrayLike<X>) {
        const auto host = al::download(x);
        using T = al::ElementOf<X>;
        Values values{std::string(al::detail::element_name<T>()), {}, {}};
        for (int axis = 0; axis < X::rank; ++axis) values.shape.push_back(x.shape()[axis]);
        if constexpr (std::is_same_v<T, bool>) values.bytes.assign(host.begin(), host.end());
        else values.bytes.assign(reinterpret_cast<const char*>(host.data()), host.size() * sizeof(T));
        return values;
    } else {
        return {std::string(al::detail::element_name<X>()), {}, {reinterpret_cast<const char*>(&x), sizeof(X)}};
    }
}

/// Binds `name` to a copy of an array, an expression or a scalar.
template <class X>
void let(const std::string& name, const X& x) {
    ask("let", name, numpy::values_of(x));
}

/// The value of `expression` as `T`, which is also bound to `name`. The two texts are the seed of `rng`.
template <class T, int Rank>
al::Array<T, Rank> make(const al::Queue& queue, const std::string& name, const std::string& expression) {
    const Values values = ask("make", name + " = " + expression, {std::string(al::detail::element_name<T>()), {}, {}});
    REQUIRE(values.shape.size() == std::size_t{Rank});
    al::Shape<Rank> shape;
    for (int axis = 0; axis < Rank; ++axis) shape[axis] = values.shape[static_cast<std::size_t>(axis)];
    al::Array<T, Rank> array(queue, shape);
    al::copy(queue, al::View(reinterpret_cast<const T*>(values.bytes.data()), shape), array);
    queue.wait();
    return array;
}

/// How `x` differs from `expression` in type, shape or values; empty if it does not. NaN equals NaN. `tolerance` is
/// relative to the largest finite magnitude expected.
template <class X>
std::string differences(const X& x, const std::string& expression, double tolerance = 0) {
    return ask("compare", expression, numpy::values_of(x), tolerance).bytes;
}

}  // namespace numpy

/// `CHECK_NUMPY(al::diff(x), "np.diff(x)")`, with any tolerance last.
#define CHECK_NUMPY(...) CHECK(numpy::differences(__VA_ARGS__) == "")
