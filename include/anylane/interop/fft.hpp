// Fourier transforms of arrays, by NumPy's names and conventions. A CPU needs FFTW, and a GPU cuFFT or hipFFT.
#pragma once

#include <anylane/core/push_macros.hpp>

#include <anylane/array/assign.hpp>
#include <anylane/array/functions.hpp>
#include <anylane/interop/fft/steps.hpp>

#include <optional>

namespace anylane {

/// A transform's options, written as `{.length = {480, 640}, .scale = 1.0}`.
template <int Dimensions = 1>
struct FftOptions {
    /// The points along each transformed axis; the input is cut, or padded with zeros, at its end. -1 stands for the
    /// input's extent, or along the halved axis of an `irfft` for 2 * (extent - 1).
    Shape<Dimensions> length = Shape<Dimensions>::all(-1);

    /// The factor on the result, in place of 1 for a forward transform and 1 / points for an inverse.
    std::optional<double> scale = std::nullopt;

    /// Whether FFTW times its methods on a CPU and keeps the fastest, which can take seconds for a new shape.
    bool measure = false;
};

namespace detail {

// The types of a transform of X. As in NumPy, integers are transformed as doubles.
template <FftKind Kind, int Dimensions, class X>
struct FftTypes {
    using Given = ElementOf<X>;
    static_assert(NumericScalar<Given>, "anylane: an FFT takes real or complex numbers");
    static_assert(Kind != FftKind::from_real || !ComplexNumber<Given>,
                  "anylane: rfft takes real numbers; use fft, or take the real parts");
    static_assert(X::rank >= Dimensions, "anylane: the array has fewer axes than this FFT has dimensions");

    using Part =
        std::conditional_t<Real<RealPart<Given>>, RealPart<Given>, std::conditional_t<ShortReal<Given>, float, double>>;
    using Input = std::conditional_t<Kind == FftKind::from_real, Part, Complex<Part>>;
    using Output = std::conditional_t<Kind == FftKind::to_real, Part, Complex<Part>>;
};

// A call, with its shapes checked and its defaults filled in.
template <int Rank>
struct FftRequest {
    FftProblem problem;
    Shape<3> given = Shape<3>::all(1);
    Shape<Rank> result;
    double scale = 1;
};

// The elements of `x` as one row of their parts, if they are of the type E, dense and aligned.
template <class E, class X>
ANYLANE_HOST std::optional<View<RealPart<E>>> parts_in_place([[maybe_unused]] const X& x) {
    using Node = decltype(detail::node_of(x));
    if constexpr (lazy::is_strided<Node> && std::is_same_v<ElementOf<X>, E>) {
        const Node node = detail::node_of(x);
        const E* first = node.data;
        if (x.size() > 0) first += node.locator.start;
        if (is_aligned(first, fft_alignment) && node.locator.is_dense(x.shape()))
            return View<RealPart<E>>(Unchecked{}, reinterpret_cast<RealPart<E>*>(const_cast<E*>(first)),
                                     x.size() * (ComplexNumber<E> ? 2 : 1), 1);
    }
    return std::nullopt;
}

// An array of E always suits, so that no kernel is compiled to copy it.
template <class X, class E>
concept ArrayOf = std::is_same_v<std::remove_const_t<X>, Array<E, X::rank>>;

inline namespace ANYLANE_FFT_UNIT {

// `axis` is the last of those that are transformed.
template <int Rank, int Dimensions>
FftRequest<Rank> fft_request(Call call, FftKind kind, const Shape<Rank>& shape, Axis axis,
                             const FftOptions<Dimensions>& options) {
    const int last = checked_axis(call.name, axis, shape);
    FftRequest<Rank> request{.problem = {.kind = kind, .measures = options.measure}, .result = shape};
    FftProblem& problem = request.problem;
    for (int back = 0; back < Dimensions; ++back) {
        const Index extent = request.given[2 - back] = shape[last - back];
        Index length = options.length[Dimensions - 1 - back];
        if (length < -1)
            call.fail("the length ", options.length, " is negative; give the number of points, or -1 for the input's");
        if (length == -1 && back == 0 && kind == FftKind::to_real) {
            if (extent == 1)
                call.fail("the shape ", shape, " has one frequency, so the default length would be 0; give a length");
            length = 2 * larger<Index>(extent - 1, 0);
        }
        request.result[last - back] = problem.lengths[2 - back] = length == -1 ? extent : length;
    }
    begin_launch(call, shape);
    check_has_fftw(call);
    check_has_fft(call);
    checked_size(call.name, call.queue.device().name(), request.result, sizeof(Complex<double>));

    for (int before = 0; before <= last - Dimensions; ++before) problem.batch *= shape[before];
    for (int after = last + 1; after < Rank; ++after) problem.stride *= shape[after];
    if (problem.lengths[2] > 0) request.result[last] = problem.output_lengths()[2];
    if (options.scale) request.scale = *options.scale;
    else if (kind == FftKind::inverse || kind == FftKind::to_real)
        request.scale = 1 / static_cast<double>(larger<Index>(problem.lengths.product(), 1));
    return request;
}

// An operand that the FFT libraries cannot use in place is copied through a temporary array.
template <class Types, class X, class To>
void transform_operands(Call call, const FftRequest<X::rank>& request, const X& x, To& to) {
    using Input = typename Types::Input;
    using Output = typename Types::Output;
    using Part = typename Types::Part;
    const Uses uses(call, x, Written{to});
    if (to.size() == 0) return;

    const auto source = detail::parts_in_place<Input>(x);
    const auto target = detail::parts_in_place<Output>(to);
    if (source && target) {
        enqueue_fft<Part>(call, {request.problem, request.given, static_cast<Part>(request.scale), *source, *target});
    } else if (!source) {
        if constexpr (!ArrayOf<X, Input>)
            detail::transform_operands<Types>(call, request, lazy::evaluated<Input>(call, x), to);
    } else if constexpr (!ArrayOf<To, Output>) {
        auto result = detail::result_array<Output>(call.queue, request.result);
        detail::transform_operands<Types>(call, request, x, result);
        lazy::assign_to(call, detail::as_expression(to), result);
    }
}

template <FftKind Kind, int Dimensions, class X>
auto transformed(const char* call, const X& x, Axis axis, const FftOptions<Dimensions>& options) {
    using Types = FftTypes<Kind, Dimensions, X>;
    const auto queue = detail::queue_of(call, x);
    const auto request = detail::fft_request({call, queue}, Kind, x.shape(), axis, options);
    auto result = detail::result_array<typename Types::Output>(queue, request.result);
    detail::transform_operands<Types>({call, queue}, request, x, result);
    return result;
}

template <FftKind Kind, int Dimensions, class X, class To>
void transform_to(Call call, const X& x, To& to, Axis axis, const FftOptions<Dimensions>& options) {
    using Types = FftTypes<Kind, Dimensions, X>;
    constexpr bool suits = Writable<To> && To::rank == X::rank && std::is_same_v<ElementOf<To>, typename Types::Output>;
    static_assert(suits, "anylane: an FFT's output comes after its input, and is a writable array, view or slice with "
                         "the rank and the element type that the form with no queue returns");
    if constexpr (suits) {
        const auto request = detail::fft_request(call, Kind, x.shape(), axis, options);
        if (to.shape() != request.result)
            call.fail("the output has the shape ", to.shape(), ", and the result ", request.result,
                      "; to pad or cut the input, give a length");
        detail::transform_operands<Types>(call, request, x, to);
    }
}

// The libraries take three axes at once. Any before those are complex transforms of their own.
template <FftKind Kind, class X>
auto transformed_over_all(const char* call, const X& x, const FftOptions<X::rank>& options) {
    if constexpr (X::rank <= 3) {
        return detail::transformed<Kind>(call, x, -1, options);
    } else {
        constexpr FftKind kind =
            Kind == FftKind::inverse || Kind == FftKind::to_real ? FftKind::inverse : FftKind::forward;
        const Index* const length = &options.length[X::rank - 3];
        const FftOptions<3> last{{length[0], length[1], length[2]}, options.scale, options.measure};
        const auto along = [&](const auto& y, int axis) {
            const auto scale = options.scale ? std::optional(1.0) : std::nullopt;
            return detail::transformed<kind>(call, y, axis,
                                             FftOptions<1>{options.length[axis], scale, options.measure});
        };
        const auto along_first_axes = [&](const auto& y) {
            auto result = along(y, 0);
            for (int axis = 1; axis < X::rank - 3; ++axis) result = along(result, axis);
            return result;
        };
        if constexpr (Kind == FftKind::to_real) return detail::transformed<Kind>(call, along_first_axes(x), -1, last);
        else return along_first_axes(detail::transformed<Kind>(call, x, -1, last));
    }
}

}  // namespace ANYLANE_FFT_UNIT
}  // namespace detail

// Each transform comes in seven forms, here for `fft`:
//
//   fft(x, axis = -1, options = {})             along one axis, into a new array on the queue of x
//   fft(queue, x, to, axis = -1, options = {})  into `to`, which has the result's shape and may overlap x
//   fft2(x, options = {}), fft2(queue, x, to, options = {})  over the last two axes; fft3 over the last three
//   fftn(x, options = {})                       over all axes
#define ANYLANE_FFT_OVER(name, kind, dimensions)                                                                       \
    template <ArrayLike X>                                                                                             \
    auto name(const X& x, const FftOptions<dimensions>& options = {}) {                                                \
        return detail::transformed<detail::FftKind::kind>(#name, x, -1, options);                                      \
    }                                                                                                                  \
    template <ArrayLike X, ArrayLike To>                                                                               \
    void name(const Queue& queue, const X& x, To&& to, const FftOptions<dimensions>& options = {}) {                   \
        detail::transform_to<detail::FftKind::kind>({#name, queue}, x, to, -1, options);                               \
    }

#define ANYLANE_FFT_FORMS(name, kind)                                                                                  \
    template <ArrayLike X>                                                                                             \
    auto name(const X& x, Axis axis = -1, const FftOptions<1>& options = {}) {                                         \
        return detail::transformed<detail::FftKind::kind>(#name, x, axis, options);                                    \
    }                                                                                                                  \
    template <ArrayLike X, ArrayLike To>                                                                               \
    void name(const Queue& queue, const X& x, To&& to, Axis axis = -1, const FftOptions<1>& options = {}) {            \
        detail::transform_to<detail::FftKind::kind>({#name, queue}, x, to, axis, options);                             \
    }                                                                                                                  \
    template <ArrayLike X>                                                                                             \
    auto name##n(const X& x, const FftOptions<X::rank>& options = {}) {                                                \
        return detail::transformed_over_all<detail::FftKind::kind>(#name "n", x, options);                             \
    }                                                                                                                  \
    ANYLANE_FFT_OVER(name##2, kind, 2)                                                                                 \
    ANYLANE_FFT_OVER(name##3, kind, 3)

inline namespace ANYLANE_FFT_UNIT {

/// The whole spectrum of real or complex numbers: at k, the sum over j of x[j] exp(-2 pi i j k / n). Like all the
/// transforms, it does not wait, and leaves its input as it is.
ANYLANE_FFT_FORMS(fft, forward)

/// Its inverse: the same sum with exp(2 pi i j k / n), divided by n.
ANYLANE_FFT_FORMS(ifft, inverse)

/// The first n / 2 + 1 frequencies of real numbers, along the last of the transformed axes. The rest are conjugates.
ANYLANE_FFT_FORMS(rfft, from_real)

/// Its inverse, which gives real numbers. An odd length must be given.
ANYLANE_FFT_FORMS(irfft, to_real)

/// The real spectrum of a Hermitian signal, given the first half of that. The length is as for `irfft`.
template <ArrayLike X>
auto hfft(const X& x, Axis axis = -1, FftOptions<1> options = {}) {
    options.scale = options.scale.value_or(1);
    return detail::transformed<detail::FftKind::to_real>("hfft", anylane::conj(x), axis, options);
}

/// Its inverse: the conjugates of `rfft`, divided by n.
template <ArrayLike X>
auto ihfft(const X& x, Axis axis = -1, FftOptions<1> options = {}) {
    const Index extent = x.shape()[detail::checked_axis("ihfft", axis, x.shape())];
    const Index points = options.length[0] == -1 ? extent : options.length[0];
    options.scale = options.scale.value_or(1 / static_cast<double>(detail::larger<Index>(points, 1)));
    auto half = detail::transformed<detail::FftKind::from_real>("ihfft", x, axis, options);
    half = anylane::conj(half);
    return half;
}

}  // namespace ANYLANE_FFT_UNIT

#undef ANYLANE_FFT_FORMS
#undef ANYLANE_FFT_OVER

}  // namespace anylane

#include <anylane/core/pop_macros.hpp>
