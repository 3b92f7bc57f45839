// Broadcasting by name, and grids of coordinates. The results are lazy, and cannot be assigned to.
#pragma once

#include <anylane/array/operand.hpp>

namespace anylane {

/// The order of a `meshgrid`'s axes: with `xy` the first operand varies along the second axis and the second along the
/// first, and with `ij` each varies along its own.
enum class Indexing : std::uint8_t { xy, ij };

namespace detail::lazy {

// Results of different types, for a structured binding.
template <class Indices, class... X>
struct ResultsOf;

template <int... I, class... X>
struct ResultsOf<std::integer_sequence<int, I...>, X...> : Slot<I, X>... {
    template <std::size_t K>
    ANYLANE_HOST const auto& get() const {
        return ResultsOf::value_in<int{K}>(*this);
    }

private:
    template <int K, class T>
    ANYLANE_HOST static const T& value_in(const Slot<K, T>& slot) {
        return slot.value;
    }
};

template <class... X>
ANYLANE_HOST auto results_of(const X&... x) {
    return ResultsOf<std::make_integer_sequence<int, sizeof...(X)>, X...>{{x}...};
}

// `x` under a change of axes that gives an element several positions, and so is read-only.
template <class X, int From, int Rank>
ANYLANE_HOST auto spread(const X& x, const Affine<From, Rank>& affine) {
    return ExpressionAccess::make(detail::remap_node(detail::node_of(x), affine), affine.shape, x);
}

// `shape` covers that of `x`.
template <class X, int Rank>
ANYLANE_HOST auto broadcast_unchecked(const X& x, const Shape<Rank>& shape) {
    return ExpressionAccess::make(detail::broadcast_node(x, shape), shape, x);
}

template <int K, class First, class... Rest>
ANYLANE_HOST const auto& operand_at([[maybe_unused]] const First& first, [[maybe_unused]] const Rest&... rest) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the caller's own parameters
    if constexpr (K == 0) return first;
    else return lazy::operand_at<K - 1>(rest...);
}

// The operands are one for each I, and then the `Indexing` that counts.
template <int... I, class... X>
ANYLANE_HOST auto grids_of(std::integer_sequence<int, I...> /*numbers*/, const X&... x) {
    constexpr int rank = sizeof...(I);
    const bool swaps = rank > 1 && lazy::operand_at<rank>(x...) == Indexing::xy;
    const Point<rank> axes{(swaps && I < 2 ? 1 - I : I)...};
    Shape<rank> shape{};
    ((shape[axes[I]] = lazy::operand_at<I>(x...).size()), ...);
    if (size_if_valid(shape, 1) < 0) fail("meshgrid: the shape ", shape, " is too large for 64 bits");
    Affine<1, rank> affines[rank];
    ((affines[I].shape = shape, affines[I].directions[axes[I]][0] = 1), ...);
    return lazy::results_of(lazy::spread(lazy::operand_at<I>(x...), affines[I])...);
}

}  // namespace detail::lazy

/// `x` at a shape that it broadcasts to, with no copy.
template <ArrayLike X, AnyShape S>
ANYLANE_HOST auto broadcast_to(X&& x, const S& shape) {
    static_assert(detail::operand_rank<X> <= detail::rank_of<S>,
                  "anylane: broadcast_to cannot drop an axis; use squeeze or reshape");
    const auto extents = detail::to_shape(shape);
    auto covered = extents;
    if (detail::size_if_valid(extents, 1) < 0)
        detail::fail("broadcast_to: the shape ", extents, " is negative or too large for 64 bits");
    if (!detail::broadcast_with(covered, x) || covered != extents)
        detail::fail("broadcast_to: the shape ", x.shape(), " does not broadcast to the shape ", extents);
    return detail::lazy::of_temporary<X>(detail::lazy::broadcast_unchecked(x, extents));
}

template <ArrayLike X, int Rank>
ANYLANE_HOST auto broadcast_to(X&& x, const detail::Braced<Rank>& shape) {
    return anylane::broadcast_to(std::forward<X>(x), detail::from_braces(shape));
}

/// Each operand at their common shape, as in `auto [rows, columns] = broadcast_arrays(a, b)`.
template <ArrayLike First, ArrayLike... Rest>
ANYLANE_HOST auto broadcast_arrays(const First& first, const Rest&... rest) {
    namespace lazy = detail::lazy;
    const auto shape = detail::broadcast_shape("broadcast_arrays", first, rest...);
    return lazy::results_of(lazy::broadcast_unchecked(first, shape), lazy::broadcast_unchecked(rest, shape)...);
}

/// `auto [xs, ys] = meshgrid(x, y)` gives each operand of rank 1 on the grid of them all. An `Indexing` may follow.
template <ArrayLike First, class... Rest>
    requires((ArrayLike<Rest> || std::is_same_v<Rest, Indexing>) && ...)
ANYLANE_HOST auto meshgrid(const First& first, const Rest&... rest) {
    constexpr int rank = (1 + ... + int{ArrayLike<Rest>});
    constexpr bool suits = (First::rank + ... + detail::operand_rank<Rest>) == rank && sizeof...(Rest) <= rank &&
                           !ArrayLike<decltype(detail::lazy::operand_at<rank>(first, rest..., Indexing::xy))>;
    static_assert(suits, "anylane: meshgrid takes arrays of rank 1, and then at most one Indexing");
    if constexpr (suits)
        return detail::lazy::grids_of(std::make_integer_sequence<int, rank>{}, first, rest..., Indexing::xy);
}

}  // namespace anylane

template <class Indices, class... X>
struct std::tuple_size<anylane::detail::lazy::ResultsOf<Indices, X...>>
    : std::integral_constant<std::size_t, sizeof...(X)> {};

template <std::size_t K, class Indices, class... X>
struct std::tuple_element<K, anylane::detail::lazy::ResultsOf<Indices, X...>>
    : std::remove_reference<
          decltype(std::declval<anylane::detail::lazy::ResultsOf<Indices, X...>>().template get<K>())> {};
