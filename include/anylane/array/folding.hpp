// What the reductions of arrays share: their axis argument, their operand types, and their launches.
#pragma once

#include <anylane/algorithm/reduce/whole.hpp>
#include <anylane/array/promotion.hpp>

namespace anylane {

/// In place of a reduction's axis: the result keeps that axis, with the extent 1, so that it broadcasts against the
/// operand, as in `x - mean(x, KeptAxis{1})`.
class KeptAxis {
public:
    ANYLANE_HOST constexpr explicit KeptAxis(Axis axis) : state_(axis) {}

private:
    friend detail::Access;

    Axis state_;
};

/// Several axes for a reduction to take at once, in any order: `sum(x, Axes{0, 2})`, or in short `sum(x, {0, 2})`.
template <int Count>
class Axes {
public:
    template <detail::Integer... I>
        requires(sizeof...(I) == Count)
    ANYLANE_HOST constexpr explicit Axes(I... axes) : state_(axes...) {}
    ANYLANE_HOST constexpr explicit Axes(const Point<Count>& axes) : state_(axes) {}

private:
    friend detail::Access;

    Point<Count> state_;
};

template <detail::Integer... I>
Axes(I...) -> Axes<sizeof...(I)>;

/// The same, and the result keeps each of them with the extent 1.
template <int Count>
class KeptAxes {
public:
    template <detail::Integer... I>
        requires(sizeof...(I) == Count)
    ANYLANE_HOST constexpr explicit KeptAxes(I... axes) : state_(axes...) {}
    ANYLANE_HOST constexpr explicit KeptAxes(const Point<Count>& axes) : state_(axes) {}

private:
    friend detail::Access;

    Point<Count> state_;
};

template <detail::Integer... I>
KeptAxes(I...) -> KeptAxes<sizeof...(I)>;

namespace detail {
// An axis with a queue. A reduction that is given a queue passes this to the form that takes none.
template <class A>
struct AxisOnQueue {
    const Queue& queue;
    A axis;
};

template <class A>
inline constexpr bool names_queue = false;
template <class A>
inline constexpr bool names_queue<AxisOnQueue<A>> = true;

// How many axes an `Axes` or a `KeptAxes` lists, and 0 for any other type.
template <class A>
inline constexpr int listed_axes = 0;
template <int Count>
inline constexpr int listed_axes<Axes<Count>> = Count;
template <int Count>
inline constexpr int listed_axes<KeptAxes<Count>> = Count;
template <class A>
inline constexpr int listed_axes<AxisOnQueue<A>> = listed_axes<A>;

template <class A>
inline constexpr bool keeps_axes = std::is_same_v<A, KeptAxis>;
template <int Count>
inline constexpr bool keeps_axes<KeptAxes<Count>> = true;
template <class A>
inline constexpr bool keeps_axes<AxisOnQueue<A>> = keeps_axes<A>;

// One axis or several, which cannot be taken for a scalar operand.
template <class A>
concept NamedAxis = std::is_same_v<A, Axis> || keeps_axes<A> || detail::names_queue<A> || listed_axes<A> > 0;

template <class A>
concept AxisLike = NamedAxis<A> || Integer<A>;

template <class X>
concept NumericArray = ArrayLike<X> && NumericScalar<ElementOf<X>>;

template <class X>
concept OrderedArray = NumericArray<X> && !ComplexNumber<ElementOf<X>>;

// A bit for each axis that is reduced.
using AxisMask = std::uint64_t;

template <AxisLike A, int Rank>
ANYLANE_HOST AxisMask axis_mask(const char* call, A axis, const Shape<Rank>& shape) {
    static_assert(listed_axes<A> <= Rank, "anylane: a reduction was given more axes than its operand has");
    if constexpr (names_queue<A>) {
        return detail::axis_mask(call, axis.axis, shape);
    } else if constexpr (listed_axes<A> > 0) {
        AxisMask mask = 0;
        for (const Index number : Access::state(axis)) mask |= AxisMask{1} << detail::checked_axis(call, number, shape);
        if (__builtin_popcountll(mask) < listed_axes<A>)
            fail(call, ": the axes ", Access::state(axis), " name an axis of the shape ", shape, " twice");
        return mask;
    } else if constexpr (keeps_axes<A>) {
        return AxisMask{1} << detail::checked_axis(call, Access::state(axis), shape);
    } else {
        return AxisMask{1} << detail::checked_axis(call, axis, shape);
    }
}

template <AxisLike A, int Rank>
ANYLANE_HOST auto reduced_shape(const Shape<Rank>& shape, AxisMask axes) {
    auto reduced = Shape < keeps_axes<A> ? Rank : larger(1, Rank - larger(1, listed_axes<A>)) > ::all(1);
    for (int axis = 0, next = 0; axis < Rank; ++axis) {
        if ((axes >> axis & 1) == 0) reduced[next++] = shape[axis];
        else if (keeps_axes<A>) ++next;
    }
    return reduced;
}

template <int Rank>
ANYLANE_HOST Index reduced_count(const Shape<Rank>& shape, AxisMask axes) {
    Index count = 1;
    for (int axis = 0; axis < Rank; ++axis)
        if ((axes >> axis & 1) != 0) count *= shape[axis];
    return count;
}

// An order of the axes in which the reduced ones are adjacent, and so form lines.
template <int Rank>
struct Grouping {
    Affine<Rank, Rank> order;
    Lines lines;
};

// First the other axes below `split`, then the reduced ones, then the rest. Each group keeps its order, so the lines
// are in the order of the result.
template <int Rank>
ANYLANE_HOST Grouping<Rank> group_axes(const Shape<Rank>& shape, AxisMask axes, int split) {
    Affine<Rank, Rank> order;
    Index sizes[] = {1, 1, 1};
    for (int group = 0, to = 0; group < 3; ++group) {
        for (int axis = 0; axis < Rank; ++axis) {
            if (group != ((axes >> axis & 1) != 0 ? 1 : axis < split ? 0 : 2)) continue;
            sizes[group] *= order.shape[to] = shape[axis];
            order.directions[to++][axis] = 1;
        }
    }
    return {order, {sizes[0], sizes[1], sizes[2]}};
}

// The grouping in which `x` is quickest to read. That is the one nearest to its own order, unless its rows are short,
// as those of sliding windows are, and the other axes give longer ones.
template <ArrayLike X>
ANYLANE_HOST Grouping<X::rank> quickest_grouping(const X& x, AxisMask axes) {
    constexpr Index long_row = 32;
    const auto row_length = [&](const Grouping<X::rank>& grouping) {
        return detail::flat_source(detail::remap(x, grouping.order)).shape()[X::rank - 1];
    };
    const auto nearest = detail::group_axes(x.shape(), axes, 63 - __builtin_clzll(axes));
    const auto leading = detail::group_axes(x.shape(), axes, 0);
    const Index row = row_length(nearest);
    return row < long_row && row_length(leading) > row ? leading : nearest;
}

template <class X, AxisLike A>
ANYLANE_HOST auto queue_for_axis([[maybe_unused]] const char* call, [[maybe_unused]] const X& x,
                                 [[maybe_unused]] A axis) {
    if constexpr (names_queue<A>) return axis.queue;
    else return detail::queue_of(call, x);
}

// Passed as `if_empty` where reducing no elements is an error.
struct NoResult {};

inline namespace ANYLANE_UNIT {

// Writes the fold of each line of `x` along `axis` to `results`. `x` is not empty, and the call has declared its
// `Uses`.
template <class F, ArrayLike X>
void fold_axis(Call call, const F& fold, const X& x, int axis, typename F::result_type* results) {
    constexpr bool is_one_line = X::rank == 1;
    if constexpr (is_expression<X> && !is_one_line) {
        auto range = x.anylane_source();
        axis = range.anylane_untranspose(axis);
        detail::fold_lines<false>(call, fold, range.anylane_merged(), detail::lines_of(range.extents, axis), {results});
    } else {
        detail::fold_lines<is_one_line>(call, fold, detail::flat_source(x), detail::lines_of(x.shape(), axis),
                                        {results});
    }
}

// `if_empty` is the result of no elements.
template <class F, class Empty, class X>
typename F::result_type fold_array(const char* call, const F& fold, [[maybe_unused]] const Empty& if_empty,
                                   const X& x) {
    const auto queue = detail::queue_of(call, x);
    if constexpr (!std::is_same_v<Empty, NoResult>) {
        if (x.size() == 0) {
            const Uses uses({call, queue}, x);
            return if_empty;
        }
    }
    return detail::fold_whole({call, queue}, ToCaller{}, fold, no_init, detail::unordered_source(x), x);
}

template <class F, class Empty, class X, AxisLike A>
auto fold_array(const char* name, const F& fold, [[maybe_unused]] const Empty& if_empty, const X& x, A along_axis) {
    using Result = typename F::result_type;
    const AxisMask axes = detail::axis_mask(name, along_axis, x.shape());
    const auto queue = detail::queue_for_axis(name, x, along_axis);
    const Call call{name, queue};
    check_can_launch(name, queue.device());
    if constexpr (std::is_same_v<Empty, NoResult>)
        for (int axis = 0; axis < X::rank; ++axis)
            if ((axes >> axis & 1) != 0 && x.shape()[axis] == 0)
                call.fail("axis ", axis, " of the shape ", x.shape(), " is empty, so there is no result");
    const auto shape = detail::reduced_shape<A>(x.shape(), axes);
    auto result = detail::result_array<Result>(queue, shape);
    const Uses uses(call, x, Written{result});
    const View<Result> out(Unchecked{}, detail::to_kernel(result).data(), result.size(), 1);
    if (x.size() > 0) {
        if constexpr (listed_axes<A> > 1) {
            const auto [order, lines] = detail::quickest_grouping(x, axes);
            detail::fold_lines<false>(call, fold, detail::flat_source(detail::remap(x, order)), lines, {out.data()});
        } else {
            detail::fold_axis(call, fold, x, __builtin_ctzll(axes), out.data());
        }
    } else if constexpr (!std::is_same_v<Empty, NoResult>) {
        detail::loop<void>(call, out.shape(), Fill{}, out, if_empty);
    }
    return result;
}

}  // namespace unit

// How many elements are reduced into one result.
template <class X, AxisLike... A>
ANYLANE_HOST Index count_per_result([[maybe_unused]] const char* call, const X& x, A... axis) {
    if constexpr (sizeof...(A) == 0) return x.size();
    else return detail::reduced_count(x.shape(), detail::axis_mask(call, axis..., x.shape()));
}

}  // namespace detail
}  // namespace anylane
