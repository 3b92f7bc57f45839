// New arrays that hold their operands side by side, along one of their axes or along a new one.
#pragma once

#include <anylane/array/axes.hpp>

namespace anylane {
namespace detail {

// A container or a span of arrays of one type.
template <class List>
concept ListOfArrays = !ArrayLike<List> && requires(const List& list) {
    list.size();
    { *list.begin() } -> ArrayLike;
};

namespace lazy {

// The element type of `concatenate` and `stack`, whose operands may be followed by an axis.
template <class... Parts>
struct ConcatenatedElement;
template <ArrayLike X>
struct ConcatenatedElement<X> : std::type_identity<ElementOf<X>> {};
template <ArrayLike X, std::convertible_to<Axis> Along>
struct ConcatenatedElement<X, Along> : std::type_identity<ElementOf<X>> {};
template <ArrayLike X, ArrayLike Next, class... Rest>
    requires(X::rank == Next::rank)
struct ConcatenatedElement<X, Next, Rest...>
    : std::type_identity<Promoted<ElementOf<X>, typename ConcatenatedElement<Next, Rest...>::type>> {};

template <class... Rest>
ANYLANE_HOST Axis axis_after_parts(const Rest&... rest) {
    Axis along = 0;
    [[maybe_unused]] const auto note = [&]<class X>(const X& x) {
        if constexpr (!ArrayLike<X>) along = x;
    };
    (note(rest), ...);
    return along;
}

// Makes `shape` longer along `axis` by a part. Returns whether that suits it.
template <int Rank>
ANYLANE_HOST bool lengthen(Shape<Rank>& shape, int axis, Shape<Rank> part) {
    const Index length = std::exchange(part[axis], shape[axis]);
    return part == shape && !__builtin_add_overflow(part[axis], length, &shape[axis]);
}

// An operand of `stack` with its new axis. The axis that follows the operands passes through.
template <int Rank, class X>
ANYLANE_HOST auto as_layer([[maybe_unused]] const Shape<Rank>& shape, const X& x, [[maybe_unused]] Axis axis) {
    if constexpr (ArrayLike<X>) {
        if (x.shape() != shape) fail("stack: the shapes ", shape, " and ", x.shape(), " are not the same");
        return lazy::with_new_axes<1>("stack", x, &axis);
    } else {
        return x;
    }
}

template <class List>
ANYLANE_HOST auto first_shape(const char* call, const List& parts) {
    if (parts.size() == 0) fail(call, ": the list of arrays is empty");
    return (*parts.begin()).shape();
}

inline namespace ANYLANE_UNIT {

// Writes `x` at `origin`, and moves that past it.
template <class T, int Rank, class X>
void append_part(Call call, Array<T, Rank>& result, Point<Rank>& origin, int axis, const X& x) {
    lazy::assign_to(call, detail::remap(result, detail::box_at(origin, x.shape())), x);
    origin[axis] += x.shape()[axis];
}

template <class T, class First, class... Rest>
Array<T, First::rank> join_operands(const char* call, const First& first, const Rest&... rest) {
    const auto each = [&](const auto& visit) {
        const auto one = [&]<class X>(const X& x) {
            if constexpr (ArrayLike<X>) visit(x);
        };
        (one(first), ..., one(rest));
    };
    Shape<First::rank> shape = first.shape();
    const int axis = detail::checked_axis(call, lazy::axis_after_parts(rest...), shape);
    shape[axis] = 0;
    each([&](const auto& x) {
        if (!lazy::lengthen(shape, axis, x.shape()))
            detail::fail_with_shapes(call, ": the shapes ",
                                     detail::message_part(detail::concat(" do not join along axis ", axis)),
                                     first.shape(), detail::shape_or_null(rest)...);
    });

    const auto queue = detail::queue_of(call, first, rest...);
    auto result = detail::result_array<T>(queue, shape);
    const Uses uses({call, queue}, first, rest..., Written{result});
    Point<First::rank> origin{};
    each([&](const auto& x) { lazy::append_part({call, queue}, result, origin, axis, x); });
    return result;
}

// Their number is not known at compile time, so each part declares its own use.
template <class List>
auto join_list(const char* call, const List& parts, Axis along) {
    const auto first = lazy::first_shape(call, parts);
    const int axis = detail::checked_axis(call, along, first);
    auto shape = first;
    shape[axis] = 0;
    for (const auto& x : parts)
        if (!lazy::lengthen(shape, axis, x.shape()))
            fail(call, ": the shapes ", first, " and ", x.shape(), " do not join along axis ", axis);

    const Queue queue = detail::home_queue(call, *parts.begin());
    auto result = detail::result_array<ElementOf<decltype(*parts.begin())>>(queue, shape);
    decltype(shape) origin{};
    for (const auto& x : parts)
        lazy::append_part({call, detail::ordered_with_views(queue, x)}, result, origin, axis, x);
    return result;
}

}  // namespace unit
}  // namespace lazy
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// `concatenate(a, b, ..., axis = 0)` gives a new array with its operands side by side. Their other extents are equal.
template <ArrayLike First, class... Rest, class T = typename detail::lazy::ConcatenatedElement<First, Rest...>::type>
Array<T, First::rank> concatenate(const First& first, const Rest&... rest) {
    return detail::lazy::join_operands<T>("concatenate", first, rest...);
}

/// The same for a container of arrays, such as a `std::vector`, on the queue of the first.
template <detail::ListOfArrays List>
auto concatenate(const List& parts, Axis axis = 0) {
    return detail::lazy::join_list("concatenate", parts, axis);
}

/// `stack(a, b, ..., axis = 0)` gives a new array with one axis more, along which lie its operands of one shape.
template <ArrayLike First, class... Rest, class T = typename detail::lazy::ConcatenatedElement<First, Rest...>::type>
Array<T, First::rank + 1> stack(const First& first, const Rest&... rest) {
    namespace lazy = detail::lazy;
    const Axis axis = lazy::axis_after_parts(rest...);
    return lazy::join_operands<T>("stack", lazy::as_layer(first.shape(), first, axis),
                                  lazy::as_layer(first.shape(), rest, axis)...);
}

/// The same for a container of arrays, such as a `std::vector`, on the queue of the first.
template <detail::ListOfArrays List>
auto stack(const List& parts, Axis axis = 0) {
    const auto shape = detail::lazy::first_shape("stack", parts);
    std::vector<decltype(detail::lazy::as_layer(shape, *parts.begin(), axis))> layers;
    layers.reserve(parts.size());
    for (const auto& x : parts) layers.push_back(detail::lazy::as_layer(shape, x, axis));
    return detail::lazy::join_list("stack", layers, axis);
}

}  // namespace unit
}  // namespace anylane
