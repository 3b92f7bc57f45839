// The mean, the variance and the standard deviation of an array or an expression. Axes are given as for `sum`.
#pragma once

#include <anylane/array/folding.hpp>

namespace anylane {

/// What the squared deviations of n elements are divided by: n for a `population`, and n - 1 for a `sample`.
enum class Variance : std::uint8_t { population, sample };

/// In place of a `Variance`: the squared deviations of n elements are divided by n minus this number, or by 0 if that
/// is negative. It is NumPy's `ddof`.
class Correction {
public:
    ANYLANE_HOST constexpr explicit Correction(double degrees_of_freedom) : state_(degrees_of_freedom) {}

private:
    friend detail::Access;

    double state_;
};

namespace detail {

// A `Variance` or a `Correction`.
struct AnyCorrection {
    AnyCorrection() = default;
    ANYLANE_HOST AnyCorrection(Variance kind) : value(kind == Variance::sample ? 1 : 0) {}
    ANYLANE_HOST AnyCorrection(Correction correction) : value(Access::state(correction)) {}

    double value = 0;
};

template <Real T>
ANYLANE_HOST T not_a_number() {
    return __builtin_bit_cast(T, typename Format<T>::Word{Format<T>::nan_bits});
}

template <class T>
using MeanOf = std::conditional_t<std::is_integral_v<T>, double, SumOf<T>>;

inline namespace ANYLANE_UNIT {

template <class X, class... A>
auto spread_of(const char* call, bool takes_root, AnyCorrection correction, const X& x, A... axis) {
    using Result = RealPart<MeanOf<ElementOf<X>>>;
    const double degrees = static_cast<double>(detail::count_per_result(call, x, axis...)) - correction.value;
    const Deviation<Result> fold{{}, static_cast<Result>(degrees < 0 ? 0 : degrees), takes_root};
    return detail::fold_array(call, fold, not_a_number<Result>(), x, axis...);
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// The mean, or NaN of no elements. Bools and integers give a double, and 16-bit floats a float.
template <detail::NumericArray X, detail::AxisLike... A>
    requires(sizeof...(A) <= 1)
auto mean(const X& x, A... axis) {
    using Mean = detail::MeanOf<ElementOf<X>>;
    using Part = detail::RealPart<Mean>;
    const detail::Total<detail::AddingLane<ElementOf<X>, Mean>, Mean, plus> total{
        {}, {}, detail::count_per_result("mean", x, axis...)};
    return detail::fold_array("mean", total, Mean(Part{1}) * detail::not_a_number<Part>(), x, axis...);
}

/// The mean squared distance from the mean, in the type of `mean` or of its parts. It reads `x` once, and stays
/// accurate where the mean dwarfs the spread. No elements, or a sample of one, give NaN. `correction` is a
/// `Variance`, by default `population`, or a `Correction`.
template <detail::NumericArray X>
auto variance(const X& x, detail::AnyCorrection correction = {}) {
    return detail::spread_of("variance", false, correction, x);
}

template <detail::NumericArray X, detail::AxisLike A>
auto variance(const X& x, A axis, detail::AnyCorrection correction = {}) {
    return detail::spread_of("variance", false, correction, x, axis);
}

/// The square root of `variance`, with the same arguments. It is NumPy's `std`.
template <detail::NumericArray X>
auto standard_deviation(const X& x, detail::AnyCorrection correction = {}) {
    return detail::spread_of("standard_deviation", true, correction, x);
}

template <detail::NumericArray X, detail::AxisLike A>
auto standard_deviation(const X& x, A axis, detail::AnyCorrection correction = {}) {
    return detail::spread_of("standard_deviation", true, correction, x, axis);
}

}  // namespace unit
}  // namespace anylane
