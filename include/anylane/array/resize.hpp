// An image at another size.
#pragma once

#include <anylane/array/assign.hpp>
#include <anylane/array/functions.hpp>
#include <anylane/view/image/sampler.hpp>

namespace anylane {
namespace detail {

// In integers, so that a centre on the line between two elements takes the second on every device.
struct ResizeNearest {
    static constexpr bool anylane_baseline_only = true;

    template <class T, int Rank>
    ANYLANE_INLINE void operator()(const Position<Rank>& position, const View<const T, Rank>& in,
                                   const View<T, Rank>& out) const {
        Point<Rank> point = position;
        ANYLANE_UNROLL
        for (int axis = 0; axis < Rank; ++axis)
            if (in.shape()[axis] != out.shape()[axis])
                point[axis] = (2 * point[axis] + 1) * in.shape()[axis] / (2 * out.shape()[axis]);
        out[position] = in[point];
    }
};

// The inputs along one axis that an output blends. None has a weight of 0, so that a NaN spreads no further than it
// must.
struct ResizeTaps {
    Index first;
    Index count;
};

// A triangle around the output's centre, which reaches one input to each side, or one output if those are wider.
// Positions are integers, in units of 1 / (2 * from * to) of the axis.
struct ResizeWeights {
    static constexpr bool anylane_baseline_only = true;

    template <class W>
    ANYLANE_INLINE void operator()(Index i, Index from, const View<ResizeTaps>& taps, const View<W, 2>& weights) const {
        const Index to = taps.size();
        const Index radius = 2 * larger(from, to);
        const Index centre = (2 * i + 1) * from;
        const Index first = larger<Index>(0, centre - radius + to) / (2 * to);
        const Index count = smaller(from, (centre + radius + to - 1) / (2 * to)) - first;
        Index total = 0;
        for (Index k = 0; k < count; ++k) {
            const Index offset = (2 * (first + k) + 1) * to - centre;
            total += radius - larger(offset, -offset);
            weights(i, k) = static_cast<W>(radius - larger(offset, -offset));
        }
        for (Index k = 0; k < count; ++k) weights(i, k) /= static_cast<W>(total);
        taps[i] = {first, count};
    }
};

// Both kernels resize the middle one of three axes. This one is for a last axis that fills packs.
struct BlendRows {
    template <AnyLanes At, class T, class W>
    ANYLANE_INLINE void operator()(const At& at, const View<const T, 3>& in, const View<ResizeTaps>& taps,
                                   const View<W, 2>& weights, const View<T, 3>& out) const {
        const Index i = at.index()[1];
        const ResizeTaps own = taps[i];
        auto sum = in.load(at + Point<3>{0, own.first - i, 0}) * weights(i, 0);
        for (Index k = 1; k < own.count; ++k) sum += in.load(at + Point<3>{0, own.first + k - i, 0}) * weights(i, k);
        out.store(at, sum);
    }
};

struct BlendPixels {
    static constexpr bool anylane_baseline_only = true;

    template <class T, class W>
    ANYLANE_INLINE void operator()(const Point<2>& point, const View<const T, 3>& in, const View<ResizeTaps>& taps,
                                   const View<W, 2>& weights, const View<T, 3>& out) const {
        const Index i = point[1];
        const ResizeTaps own = taps[i];
        for (Index channel = 0; channel < out.shape()[2]; ++channel) {
            T sum = in(point[0], own.first, channel) * weights(i, 0);
            for (Index k = 1; k < own.count; ++k) sum += in(point[0], own.first + k, channel) * weights(i, k);
            out(point[0], i, channel) = sum;
        }
    }
};

// The type in which elements of T are blended.
template <class T>
using Blended = std::conditional_t<ComplexNumber<T>, T,
                                   std::conditional_t<sizeof(T) <= 2 || std::is_same_v<T, float>, float, double>>;

inline namespace ANYLANE_UNIT {

template <class T>
void blend_lines(Call call, const View<const T, 3>& in, const View<T, 3>& out) {
    const Index from = in.shape()[1];
    const Index to = out.shape()[1];
    const Shape<2> table{to, smaller(from, 2 * divide_up(from, to))};
    const Scratch<ResizeTaps> tap_room(call.queue, to);
    const Scratch<RealPart<T>> weight_room(call.queue, table.product());
    const auto taps = tap_room.view();
    const View<RealPart<T>, 2> weights(weight_room.view().data(), table);
    detail::loop<void>(call, taps.shape(), ResizeWeights{}, from, taps, weights);
    if (out.shape()[2] >= 8) detail::loop<T>(call, out.shape(), BlendRows{}, in, taps, weights, out);
    else detail::loop<void>(call, Shape<2>{out.shape()[0], to}, BlendPixels{}, in, taps, weights, out);
}

// `x` is dense, and of another shape. Axes shrink from the first on, and then grow from the last on, so that the passes
// with full packs get the most elements.
template <class T, int Rank>
Array<T, Rank> blended_array(Call call, const Subarray<const T, Rank>& x, const Shape<Rank>& wanted) {
    Array<T, Rank> latest;
    const T* data = x.anylane_strided().data();
    Shape<Rank> shape = x.shape();
    for (int step = 0; step < 2 * Rank; ++step) {
        const int axis = step < Rank ? step : 2 * Rank - 1 - step;
        if (step < Rank ? wanted[axis] >= shape[axis] : wanted[axis] == shape[axis]) continue;
        const Lines lines = detail::lines_of(shape, axis);
        shape[axis] = wanted[axis];
        const auto before = std::move(latest);
        latest = detail::result_array<T>(call.queue, shape);
        const Uses uses(call, x, before, Written{latest});
        detail::blend_lines<T>(call, {data, Shape<3>{lines.outer, lines.length, lines.inner}},
                               {latest.anylane_view().data(), Shape<3>{lines.outer, shape[axis], lines.inner}});
        data = latest.anylane_view().data();
    }
    return latest;
}

template <class X, int Rank>
Array<ElementOf<X>, Rank> resized_linearly(Call call, const X& x, const Shape<Rank>& shape) {
    using T = ElementOf<X>;
    if constexpr (!NumericScalar<T> || std::is_same_v<T, bool>) {
        call.fail("only numbers can be blended; give Filter::nearest for bools and other elements");
    } else if constexpr (std::is_same_v<T, Blended<T>>) {
        return detail::blended_array(call, detail::dense(call, x), shape);
    } else {
        const auto reals = lazy::evaluated<Blended<T>>(call, x);
        const auto blended = detail::blended_array<Blended<T>, Rank>(call, reals, shape);
        if constexpr (Integer<T>)
            return lazy::evaluated<T>(call, anylane::saturate_cast<T>(blended, rounding::to_nearest));
        else return lazy::evaluated<T>(call, blended);
    }
}

template <class X, int Rank>
Array<ElementOf<X>, Rank> resized(Call call, const X& x, const Shape<Rank>& shape, Filter filter) {
    const Shape<Rank> source = x.shape();
    for (int axis = 0; axis < Rank; ++axis)
        if (shape[axis] < 0 || (shape[axis] != source[axis] && larger(shape[axis], source[axis]) > Index{1} << 30))
            call.fail("the shape ", source, " cannot become ", shape, "; an axis that changes has 0 to 2^30 elements");
    if (detail::checked_size(call.name, call.queue.device().name(), shape) == 0)
        return detail::result_array<ElementOf<X>>(call.queue, shape);
    if (x.size() == 0) call.fail("the shape ", source, " is empty, so it cannot fill the shape ", shape);

    const Uses uses(call, x);
    if (filter == Filter::linear && shape != source) return detail::resized_linearly(call, x, shape);
    const auto in = detail::dense(call, x);
    auto result = detail::result_array<ElementOf<X>>(call.queue, shape);
    detail::loop<void>(call, shape, ResizeNearest{}, in, result);
    return result;
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// A new array with `image` resampled, so that its first axes have the extents `size`. Any others, such as channels,
/// stay. Pixel centres lie at halves. A linear filter widens when it shrinks, so that every pixel counts, and integers
/// are rounded to nearest.
template <ArrayLike X, AnyShape S>
[[nodiscard]] Array<ElementOf<X>, X::rank> resize(const X& image, const S& size, Filter filter = Filter::linear) {
    constexpr int given = detail::rank_of<S>;
    static_assert(given <= X::rank, "anylane: resize takes new extents for the first axes, and keeps the rank");
    Shape<X::rank> shape = image.shape();
    for (int axis = 0; axis < detail::smaller(given, X::rank); ++axis) shape[axis] = detail::to_shape(size)[axis];
    return detail::resized({"resize", detail::queue_of("resize", image)}, image, shape, filter);
}

template <ArrayLike X, int Given>
[[nodiscard]] Array<ElementOf<X>, X::rank> resize(const X& image, const detail::Braced<Given>& size,
                                                  Filter filter = Filter::linear) {
    return anylane::resize(image, detail::from_braces(size), filter);
}

/// The same on `queue`, to the shape of `out`, whose elements it is then converted to. The two may overlap, and either
/// may be a `View`.
template <ArrayLike X, ArrayLike Out>
void resize(const Queue& queue, const X& image, Out&& out, Filter filter = Filter::linear) {
    constexpr bool suits = detail::operand_rank<Out> == X::rank;
    static_assert(suits, "anylane: resize's output has the rank of the image");
    if constexpr (suits) {
        const detail::Call call{"resize", queue};
        const detail::Uses uses(call, image, detail::Written{out});
        detail::write_result(call, out, detail::resized(call, image, out.shape(), filter));
    }
}

}  // namespace unit
}  // namespace anylane
