// Slices: a range or one index of each axis.
#pragma once

#include <anylane/array/take.hpp>

#include <optional>

namespace anylane {

/// The indices from `begin` up to but not including `end`, in steps. A negative bound counts from the end of the axis,
/// and one that is left out is that end of it: `Slice{.step = -1}` is all of it, backward.
struct Slice {
    std::optional<Index> begin = std::nullopt;
    std::optional<Index> end = std::nullopt;
    Index step = 1;
};

namespace detail {

// Its calls reach reductions.hpp and reductions_into.hpp by argument-dependent lookup.
struct All {
    template <ArrayLike X, class... Along>
    ANYLANE_HOST auto operator()(const X& x, const Along&... along) const {
        return anylane_all_of(*this, x, along...);
    }

    template <ArrayLike X, int Count>
    ANYLANE_HOST auto operator()(const X& x, const Braced<Count>& axes) const {
        return anylane_all_of(*this, x, axes);
    }

    template <ArrayLike X, ArrayLike Out, class Along>
    ANYLANE_HOST void operator()(const Queue& queue, const X& x, Out&& out, Along along) const {
        anylane_all_of(*this, queue, x, out, along);
    }

    template <ArrayLike X, ArrayLike Out, int Count>
    ANYLANE_HOST void operator()(const Queue& queue, const X& x, Out&& out, const Braced<Count>& axes) const {
        anylane_all_of(*this, queue, x, out, axes);
    }
};

}  // namespace detail

/// A whole axis in `slice`. Called, as in `all(x)`, it is `all_of`.
inline constexpr detail::All all{};

namespace detail::lazy {

template <int Rank>
ANYLANE_HOST Index checked_index(const char* call, const Shape<Rank>& shape, int axis, Index index) {
    if (index < -shape[axis] || index >= shape[axis])
        fail(call, ": the index ", index, " is outside axis ", axis, " of the shape ", shape);
    return index < 0 ? index + shape[axis] : index;
}

struct SliceRange {
    Index first;
    Index count;
    Index step;
};

template <int Rank>
ANYLANE_HOST SliceRange checked_slice(const Shape<Rank>& shape, int axis, const Slice& slice) {
    const Index extent = shape[axis];
    const bool forward = slice.step > 0;
    const auto place = [&](const std::optional<Index>& bound, bool at_start) {
        if (!bound) return (at_start ? 0 : extent) - (forward ? 0 : 1);
        return *bound < 0 ? *bound + extent : *bound;
    };
    const Index begin = place(slice.begin, forward);
    const Index end = place(slice.end, !forward);
    const bool inside = smaller(begin, end) >= (forward ? 0 : -1) && larger(begin, end) <= extent &&
                        (forward || begin < extent || begin == end);
    if (slice.step == 0 || !inside) {
        const auto text = [](const std::optional<Index>& bound) { return bound ? detail::concat(*bound) : "{}"; };
        fail("slice: {", text(slice.begin), ", ", text(slice.end), ", ", slice.step, "} ",
             slice.step == 0 ? "has a step of zero, on" : "leaves", " axis ", axis, " of the shape ", shape);
    }
    if (forward ? begin >= end : begin <= end) return {0, 0, 1};
    const Index count = (end - begin - (forward ? 1 : -1)) / slice.step + 1;
    return {begin, count, count == 1 ? 1 : slice.step};
}

// Applies `take` along each axis whose part is an array. Axis `Next` of `x` was axis `Given` of `shape`, which errors
// name.
template <int Given, int Next, int Rank, class X, class Part, class... Rest>
ANYLANE_HOST auto take_parts([[maybe_unused]] const Shape<Rank>& shape, const X& x, [[maybe_unused]] const Part& part,
                             const Rest&... rest) {
    if constexpr (!(ArrayLike<Part> || ... || ArrayLike<Rest>)) {
        return x;
    } else if constexpr (!ArrayLike<Part>) {
        return lazy::take_parts<Given + 1, Integer<Part> ? Next : Next + 1>(shape, x, rest...);
    } else {
        const auto index_list =
            lazy::checked_indices({"slice", detail::queue_of("slice", x, part)}, part, shape, Given);
        const auto picked = lazy::at_indices(x, index_list, Next, std::is_same_v<ElementOf<Part>, bool>);
        return lazy::take_parts<Given + 1, Next + 1>(shape, picked, rest..., all);
    }
}

template <class Part>
concept SlicePart =
    Integer<Part> || std::is_same_v<Part, Slice> || std::is_same_v<Part, All> || operand_rank<Part> == 1;

template <class X, class... Parts>
ANYLANE_HOST auto anylane_slice(X& x, const Parts&... parts) {
    constexpr int from = X::rank;
    constexpr bool valid = sizeof...(Parts) <= from && (SlicePart<Parts> && ...);
    static_assert(valid, "anylane: slice takes at most one part for each axis: a Slice, all, an integer, or a rank-1 "
                         "array of indices or bools");
    if constexpr (valid) {
        constexpr int kept = from - (0 + ... + int{Integer<Parts>});
        const Shape<from> shape = x.shape();
        Affine<from, larger(1, kept)> affine{Shape<larger(1, kept)>::all(1)};
        int axis = 0;
        int next = 0;
        const auto add = [&]<class Part>(const Part& part) {
            if constexpr (Integer<Part>) {
                affine.origin[axis] = lazy::checked_index("slice", shape, axis, scalar_as<Index>("slice", part));
            } else {
                SliceRange line{0, shape[axis], 1};
                if constexpr (std::is_same_v<Part, Slice>) line = lazy::checked_slice(shape, axis, part);
                affine.origin[axis] = line.first;
                affine.shape[next] = line.count;
                affine.directions[next++][axis] = line.step;
            }
            ++axis;
        };
        (add(parts), ...);
        for (int left = sizeof...(Parts); left < from; ++left) add(all);
        return lazy::take_parts<0, 0>(shape, detail::remap(x, affine), parts..., all);
    }
}

template <class X>
ANYLANE_HOST auto anylane_line(X& x, const char* call, int dropped, Index index) {
    static_assert(X::rank > 1, "anylane: row and col need two axes or more; use slice");
    const Shape<X::rank> shape = x.shape();
    Affine<X::rank, larger(1, X::rank - 1)> affine;
    affine.origin[dropped] = lazy::checked_index(call, shape, dropped, index);
    for (int axis = 0; axis + 1 < X::rank; ++axis) {
        const int source = axis < dropped ? axis : axis + 1;
        affine.shape[axis] = shape[source];
        affine.directions[axis][source] = 1;
    }
    return detail::remap(x, affine);
}

}  // namespace detail::lazy
}  // namespace anylane
