// Convolution and correlation of whole arrays, by direct sums.
#pragma once

#include <anylane/algorithm/correlation.hpp>
#include <anylane/array/functions.hpp>
#include <anylane/array/matmul.hpp>

namespace anylane {

/// Which outputs are kept: all at which the operands overlap, the central ones of the input's shape, or those at which
/// one operand lies wholly inside the other.
enum class ConvolveMode : std::uint8_t { full, same, valid };

namespace detail {

enum class Sliding : std::uint8_t { convolution, correlation };

// Whether the types can be convolved. If not, one static_assert says why.
template <class A, class B>
consteval bool can_convolve() {
    constexpr bool ranks = A::rank == B::rank && A::rank <= 3;
    constexpr bool numbers = NumericScalar<ElementOf<A>> && NumericScalar<ElementOf<B>>;
    static_assert(ranks, "anylane: convolve and correlate take two arrays of the same rank, from 1 to 3; to filter "
                         "each row, reshape the kernel to {1, -1}");
    static_assert(!ranks || numbers, "anylane: convolve and correlate take arrays of numbers");
    return ranks && numbers;
}

// The part of the full result that a mode keeps: as in NumPy at rank 1, and in scipy.signal above.
template <int Rank>
ANYLANE_HOST Box<Rank> kept_outputs(Call call, Sliding kind, const Shape<Rank>& a, const Shape<Rank>& b,
                                    ConvolveMode mode) {
    if (size_if_valid(a, 2) <= 0 || size_if_valid(b, 2) <= 0)
        call.fail("the shapes ", a, " and ", b, " must be neither empty nor too large for 64 bits");
    Box<Rank> kept{{}, a + b - 1};
    bool a_covers = true;
    bool b_covers = true;
    for (int axis = 0; axis < Rank && mode != ConvolveMode::full; ++axis) {
        a_covers = a_covers && a[axis] >= b[axis];
        b_covers = b_covers && b[axis] >= a[axis];
        const Index shorter = smaller(a[axis], b[axis]);
        if (mode == ConvolveMode::valid) {
            kept.origin[axis] = shorter - 1;
            kept.shape[axis] -= 2 * (shorter - 1);
        } else if (Rank > 1 || a_covers) {
            kept.origin[axis] = (b[axis] - 1) / 2;
            kept.shape[axis] = a[axis];
        } else {
            kept.origin[axis] = (kind == Sliding::correlation ? a[axis] : a[axis] - 1) / 2;
            kept.shape[axis] = b[axis];
        }
    }
    if (mode == ConvolveMode::valid && !a_covers && !b_covers)
        call.fail("in the mode `valid`, one of the shapes ", a, " and ", b, " must hold the other on every axis");
    return kept;
}

inline namespace ANYLANE_UNIT {

// Writes the part of the full result that starts at `first`. The smaller operand serves as the taps.
template <class T, int Rank>
void slide_views(Call call, Sliding kind, View<const T, Rank> a, View<const T, Rank> b, const Point<Rank>& first,
                 const View<T, Rank>& out) {
    const bool swaps = b.size() > a.size();
    const bool reverses = swaps && kind == Sliding::correlation;
    if (swaps) std::swap(a, b);
    const Point<Rank> origin = reverses ? a.shape() - first - out.shape() : first - b.shape() + 1;
    Correlation<T> problem{
        detail::volume_of(a), detail::volume_of(b, kind == Sliding::convolution), detail::volume_of(out, reverses), {}};
    for (int axis = 0; axis < Rank; ++axis) problem.origin[3 - Rank + axis] = origin[axis];
    detail::correlate_volumes(call, problem);
}

template <class T, int Rank>
Array<T, Rank> slid_array(Call call, Sliding kind, const Subarray<const T, Rank>& a, const Subarray<const T, Rank>& b,
                          const Box<Rank>& kept) {
    auto sums = detail::result_array<T>(call.queue, kept.shape);
    const Uses uses(call, a, b, Written{sums});
    detail::slide_views(call, kind, a.anylane_view(), b.anylane_view(), kept.origin, sums.anylane_view());
    return sums;
}

// The second operand as T in memory. A correlation conjugates it.
template <class T, Sliding Kind, class B>
auto sliding_operand(Call call, const B& b) {
    if constexpr (Kind == Sliding::correlation && ComplexNumber<ElementOf<B>>) {
        auto conjugate = anylane::conj(b);
        return detail::as_row_major<T>(call, conjugate);
    } else {
        return detail::as_row_major<T>(call, b);
    }
}

// `sums` as the result's type, which differs for 16-bit floats.
template <class Result, class T, int Rank>
Array<Result, Rank> rounded_sums(Call call, Array<T, Rank> sums) {
    if constexpr (std::is_same_v<Result, T>) return sums;
    else return lazy::evaluated<Result>(call, sums);
}

template <Sliding Kind, class A, class B>
auto slide(const char* name, const A& a, const B& b, ConvolveMode mode) {
    if constexpr (detail::can_convolve<A, B>()) {
        using Result = MatmulResult<Promoted<ElementOf<A>, ElementOf<B>>>;
        using T = SumOf<Result>;
        const auto queue = detail::queue_of(name, a, b);
        const Call call{name, queue};
        const auto kept = detail::kept_outputs(call, Kind, a.shape(), b.shape(), mode);
        const Uses uses(call, a, b);
        return detail::rounded_sums<Result>(call, detail::slid_array(call, Kind, detail::as_row_major<T>(call, a),
                                                                     detail::sliding_operand<T, Kind>(call, b), kept));
    }
}

template <Sliding Kind, class A, class B, class Out>
void slide_into(Call call, const A& a, const B& b, Out& target, ConvolveMode mode) {
    constexpr bool suits = Writable<Out> && Out::rank == A::rank;
    static_assert(suits, "anylane: the output comes after both operands, is not const, and has their rank");
    if constexpr (detail::can_convolve<A, B>() && suits) {
        using T = MatmulSum<Promoted<ElementOf<A>, ElementOf<B>>, ElementOf<Out>>;
        const auto& out = detail::as_expression(target);
        const auto kept = detail::kept_outputs(call, Kind, a.shape(), b.shape(), mode);
        if (kept.shape != out.shape())
            call.fail("the shapes ", a.shape(), " and ", b.shape(), " give ", kept.shape,
                      " in this mode, but the output has ", out.shape());
        const Uses uses(call, a, b, Written{out});
        const auto left = detail::as_row_major<T>(call, a);
        const auto right = detail::sliding_operand<T, Kind>(call, b);
        if constexpr (StridedOf<T, Out>)
            if (out.anylane_is_view() && !detail::shares_memory(left.anylane_view(), out.anylane_view()) &&
                !detail::shares_memory(right.anylane_view(), out.anylane_view()))
                return detail::slide_views(call, Kind, left.anylane_view(), right.anylane_view(), kept.origin,
                                           out.anylane_view());
        lazy::assign_to(call, out, detail::slid_array(call, Kind, left, right, kept));
    }
}

// Convolves along `axis` alone, and keeps the part of it that `kept` does.
template <class T, int Rank>
Array<T, Rank> convolved_along(Call call, const Subarray<const T, Rank>& x, const Subarray<const T>& kernel, int axis,
                               const Box<Rank>& kept) {
    Affine<1, Rank> upright{Shape<Rank>::all(1)};
    upright.shape[axis] = kernel.size();
    upright.directions[axis][0] = 1;
    Box<Rank> own{{}, x.shape()};
    own.origin[axis] = kept.origin[axis];
    own.shape[axis] = kept.shape[axis];
    return detail::slid_array<T, Rank>(call, Sliding::convolution, x, detail::remap(kernel, upright), own);
}

// A new array of the sums' type.
template <class X, class... Kernels>
auto convolve_each_axis(Call call, const X& x, ConvolveMode mode, const Kernels&... kernels) {
    constexpr int rank = X::rank;
    constexpr bool suits = sizeof...(Kernels) <= rank && rank <= 3 && ((Kernels::rank == 1) && ...);
    static_assert(suits,
                  "anylane: convolve_separable takes an array of rank 2 or 3, and a kernel of rank 1 for each of "
                  "its first axes");
    if constexpr (suits) {
        using T = SumOf<CommonElement<X, Kernels...>>;
        auto extents = Shape<rank>::all(1);
        int count = 0;
        ((extents[count++] = kernels.size()), ...);
        const auto kept = detail::kept_outputs(call, Sliding::convolution, x.shape(), extents, mode);
        const Uses uses(call, x, kernels...);
        const Subarray<const T> taps[] = {detail::as_row_major<T>(call, kernels)...};
        auto sums = detail::convolved_along(call, detail::as_row_major<T>(call, x), taps[0], 0, kept);
        for (int axis = 1; axis < count; ++axis) {
            const auto before = std::move(sums);
            sums = detail::convolved_along(call, detail::as_row_major<T>(call, before), taps[axis], axis, kept);
        }
        return sums;
    }
}

template <class X, class... Kernels>
auto separable_array(const X& x, ConvolveMode mode, const Kernels&... kernels) {
    const auto queue = detail::queue_of("convolve_separable", x, kernels...);
    const Call call{"convolve_separable", queue};
    return detail::rounded_sums<MatmulResult<CommonElement<X, Kernels...>>>(
        call, detail::convolve_each_axis(call, x, mode, kernels...));
}

template <class X, class Out, class... Kernels>
void separable_into(const Queue& queue, const X& x, Out& out, ConvolveMode mode, const Kernels&... kernels) {
    const Call call{"convolve_separable", queue};
    const Uses uses(call, x, kernels..., Written{out});
    detail::write_result(call, out, detail::convolve_each_axis(call, x, mode, kernels...));
}

}  // namespace unit

template <class A>
inline constexpr ConvolveMode correlate_default = operand_rank<A> == 1 ? ConvolveMode::valid : ConvolveMode::full;

}  // namespace detail

inline namespace ANYLANE_UNIT {

/// A new array with the convolution of two arrays of the same rank, from 1 to 3: NumPy's at rank 1, and scipy.signal's
/// above. Its elements have the type that `matmul` gives. Throws if an operand is empty.
template <ArrayLike A, ArrayLike B>
[[nodiscard]] auto convolve(const A& x, const B& kernel, ConvolveMode mode = ConvolveMode::full) {
    return detail::slide<detail::Sliding::convolution>("convolve", x, kernel, mode);
}

/// The same on `queue`, with the sums converted to the elements of `out`. That has the result's shape, and may overlap
/// the operands. Any of the three may be a `View`.
template <ArrayLike A, ArrayLike B, ArrayLike Out>
void convolve(const Queue& queue, const A& x, const B& kernel, Out&& out, ConvolveMode mode = ConvolveMode::full) {
    detail::slide_into<detail::Sliding::convolution>({"convolve", queue}, x, kernel, out, mode);
}

/// `convolve` with `kernel` reversed and conjugated. The default mode is `valid` at rank 1, and `full` above.
template <ArrayLike A, ArrayLike B>
[[nodiscard]] auto correlate(const A& x, const B& kernel, ConvolveMode mode = detail::correlate_default<A>) {
    return detail::slide<detail::Sliding::correlation>("correlate", x, kernel, mode);
}

template <ArrayLike A, ArrayLike B, ArrayLike Out>
void correlate(const Queue& queue, const A& x, const B& kernel, Out&& out,
               ConvolveMode mode = detail::correlate_default<A>) {
    detail::slide_into<detail::Sliding::correlation>({"correlate", queue}, x, kernel, out, mode);
}

/// `convolve` with the outer product of a kernel for axis 0 and one for axis 1, in a pass for each. A third axis, such
/// as an image's channels, is left as it is.
template <ArrayLike X, ArrayLike A, ArrayLike B>
[[nodiscard]] auto convolve_separable(const X& x, const A& first, const B& second,
                                      ConvolveMode mode = ConvolveMode::full) {
    return detail::separable_array(x, mode, first, second);
}

template <ArrayLike X, ArrayLike A, ArrayLike B, ArrayLike Out>
void convolve_separable(const Queue& queue, const X& x, const A& first, const B& second, Out&& out,
                        ConvolveMode mode = ConvolveMode::full) {
    detail::separable_into(queue, x, out, mode, first, second);
}

/// The same with a kernel for each of three axes.
template <ArrayLike X, ArrayLike A, ArrayLike B, ArrayLike C>
[[nodiscard]] auto convolve_separable(const X& x, const A& first, const B& second, const C& third,
                                      ConvolveMode mode = ConvolveMode::full) {
    return detail::separable_array(x, mode, first, second, third);
}

template <ArrayLike X, ArrayLike A, ArrayLike B, ArrayLike C, ArrayLike Out>
void convolve_separable(const Queue& queue, const X& x, const A& first, const B& second, const C& third, Out&& out,
                        ConvolveMode mode = ConvolveMode::full) {
    detail::separable_into(queue, x, out, mode, first, second, third);
}

}  // namespace unit
}  // namespace anylane
