// The frequencies of a discrete Fourier transform, and their order. Nothing here needs an FFT library.
#pragma once

#include <anylane/array/axes.hpp>
#include <anylane/array/make.hpp>

namespace anylane {
namespace detail {

template <class T>
struct FrequencyRule {
    Index first_negative;
    Index points;
    T step;

    template <class At>
    ANYLANE_INLINE auto operator()(const At& at) const {
        auto index = anylane::lane_index<Index>(at);
        return anylane::convert<T>(anylane::select(index < first_negative, index, index - points)) * step;
    }
};

// Shifts the listed axes by half their extent, or with no list all of them.
template <class X>
ANYLANE_HOST auto half_shifted(const char* call, X& x, int direction, const Axis* axes = nullptr, int count = 0) {
    const auto order = lazy::listed_first(call, axes, count, x.shape());
    Point<X::rank> amounts{};
    for (int k = 0; k < (count > 0 ? count : X::rank); ++k) amounts[order[k]] = direction * (x.shape()[order[k]] / 2);
    return anylane::shift(x, amounts);
}

inline namespace ANYLANE_UNIT {

template <class Named, class Spacing>
auto frequencies(Call call, Index points, Spacing spacing, bool is_half) {
    using T = std::conditional_t<std::is_void_v<Named>, std::conditional_t<Real<Spacing>, Spacing, double>, Named>;
    static_assert(Real<T>, "anylane: frequencies are floats or doubles");
    const double step = 1 / (static_cast<double>(points) * static_cast<double>(spacing));
    if (points < 1 || step == 0 || !anylane::isfinite(step) || !fits<T>(step))
        call.fail(points, " points at the spacing ", spacing, " have no frequencies; give at least one, and a finite ",
                  "spacing that is not zero");
    const Index size = is_half ? points / 2 + 1 : points;
    return detail::generated_array<T>(
        call, Shape<1>{size}, FrequencyRule<T>{is_half ? size : points - points / 2, points, static_cast<T>(step)});
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// The frequency at each index of an `fft` of `points` samples that lie `spacing` apart: 0, the positive ones, and the
/// negative ones. They have the type that is named, or else that of a real `spacing`, or else are doubles.
template <class T = void, detail::Number Spacing = double>
auto fftfreq(const Queue& queue, Index points, Spacing spacing = 1) {
    return detail::frequencies<T>({"fftfreq", queue}, points, spacing, false);
}

/// The same for an `rfft`: `points / 2 + 1` of them, from 0 up.
template <class T = void, detail::Number Spacing = double>
auto rfftfreq(const Queue& queue, Index points, Spacing spacing = 1) {
    return detail::frequencies<T>({"rfftfreq", queue}, points, spacing, true);
}

}  // namespace unit

/// `x` with frequency 0 moved to the middle of every axis. It is lazy, and can be assigned to.
template <ArrayLike X>
ANYLANE_HOST auto fftshift(X&& x) {
    return detail::half_shifted("fftshift", x, 1);
}

/// The same along one axis, or several in braces.
template <ArrayLike X>
ANYLANE_HOST auto fftshift(X&& x, Axis axis) {
    return detail::half_shifted("fftshift", x, 1, &axis, 1);
}

template <ArrayLike X, int Count>
    requires(Count > 1)
ANYLANE_HOST auto fftshift(X&& x, const Axis (&axes)[Count]) {
    return detail::half_shifted("fftshift", x, 1, axes, Count);
}

/// The inverse of `fftshift`, from which it differs for an odd extent.
template <ArrayLike X>
ANYLANE_HOST auto ifftshift(X&& x) {
    return detail::half_shifted("ifftshift", x, -1);
}

template <ArrayLike X>
ANYLANE_HOST auto ifftshift(X&& x, Axis axis) {
    return detail::half_shifted("ifftshift", x, -1, &axis, 1);
}

template <ArrayLike X, int Count>
    requires(Count > 1)
ANYLANE_HOST auto ifftshift(X&& x, const Axis (&axes)[Count]) {
    return detail::half_shifted("ifftshift", x, -1, axes, Count);
}

}  // namespace anylane
