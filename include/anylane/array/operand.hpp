// How whole-array functions take their operands: the concept, the queue, axes, and broadcasting.
#pragma once

#include <anylane/array/expression.hpp>
#include <anylane/runtime/discovery.hpp>

namespace anylane {

/// An `Array`, a `View`, a `Strided`, a lazy range, a `Subarray` or any other `Expression`.
template <class X>
concept ArrayLike =
    std::is_base_of_v<detail::lazy::ArrayTag, std::remove_cvref_t<X>> || detail::ViewOrStrided<X> || LazyRange<X>;

/// The type of its elements.
template <ArrayLike X>
using ElementOf = typename std::remove_cvref_t<X>::value_type;

/// An axis by its number. A negative one counts from the last.
class Axis {
public:
    template <detail::Integer I>
    ANYLANE_HOST constexpr Axis(I axis) : state_(static_cast<Index>(axis)) {}

private:
    friend detail::Access;

    Index state_;
};

namespace detail {

// A number of bins or elements as a parameter, which a real would reach truncated.
struct HowMany {
    template <std::convertible_to<Index> I>
    ANYLANE_HOST constexpr HowMany(I number) : value(static_cast<Index>(number)) {
        static_assert(!std::is_floating_point_v<I> && !ShortReal<I>, "anylane: a count is an integer; round it first");
    }

    Index value;
};

template <class X>
inline constexpr bool is_expression = false;
template <class Node, int Rank>
inline constexpr bool is_expression<Expression<Node, Rank>> = true;

// 0 for a scalar.
template <class X>
inline constexpr int operand_rank = 0;
template <ArrayLike X>
inline constexpr int operand_rank<X> = std::remove_cvref_t<X>::rank;

template <int Rank>
ANYLANE_HOST int checked_axis(const char* call, Axis axis, const Shape<Rank>& shape) {
    const Index number = Access::state(axis);
    if (number < -Rank || number >= Rank)
        fail(call, ": the shape ", shape, " has no axis ", number, "; give one from ", -Rank, " to ", Rank - 1);
    return static_cast<int>(number < 0 ? number + Rank : number);
}

// `x` as an expression, which is writable if `x` is. An expression is returned as it is.
template <ArrayLike X>
ANYLANE_HOST decltype(auto) as_expression(X& x) {
    if constexpr (is_expression<std::remove_const_t<X>>) {
        return std::as_const(x);
    } else if constexpr (LazyRange<X>) {
        using Node = lazy::Generated<std::remove_const_t<X>, Layout<X::rank>>;
        return lazy::ExpressionAccess::make(Node{x, Layout<X::rank>::dense(x.shape())}, x.shape());
    } else if constexpr (StridedView<X>) {
        const lazy::Leaf<typename X::element_type, Layout<X::rank>> leaf{x.data(), {0, x.strides()}};
        return lazy::ExpressionAccess::make(leaf, x.shape());
    } else {
        const auto view = detail::view_of(x);
        const lazy::Leaf<typename ViewOf<X>::element_type, Layout<X::rank>> leaf{view.data(), {0, view.pitches()}};
        return lazy::ExpressionAccess::make(leaf, view.shape(), x);
    }
}

template <int Most, class X>
ANYLANE_HOST void list_arrays([[maybe_unused]] ArrayList<Most>& list, [[maybe_unused]] const X& x) {
    if constexpr (is_expression<X>) {
        for (const lazy::Owner& owner : lazy::ExpressionAccess::owners(x)) list.add(owner.memory);
    } else if constexpr (AnyArray<X>) {
        list.add(Access::state(x));
    }
}

template <class... X>
ANYLANE_HOST auto arrays_of(const X&... x) {
    ArrayList<(0 + ... + arrays_in<X>)> list;
    (detail::list_arrays(list, x), ...);
    return list;
}

ANYLANE_BEGIN_LEAN
template <int Count>
[[gnu::cold]] ANYLANE_HOST void append_shapes(std::string& text, const void* parts) {
    append(text, join_parts(static_cast<const MessagePart*>(parts), Count, " and "));
}

// Throws "<call><before><shapes><after>", with the shapes as "(2,3) and (3)". A scalar operand has a null for its
// shape.
template <class... Shapes>
[[noreturn, gnu::cold, gnu::noinline]] ANYLANE_HOST void fail_with_shapes(const char* call, const char* before,
                                                                          MessagePart after, const Shapes&... shapes) {
    const MessagePart listed[] = {detail::message_part(shapes)...};
    const MessagePart parts[] = {{call, nullptr}, {before, nullptr}, {listed, append_shapes<sizeof...(Shapes)>}, after};
    throw_error(parts, 4);
}
ANYLANE_END_LEAN

template <class X>
ANYLANE_HOST auto shape_or_null([[maybe_unused]] const X& x) {
    if constexpr (ArrayLike<X>) return x.shape();
    else return nullptr;
}

struct Home {
    const Allocation* memory = nullptr;
    const Allocation* elsewhere = nullptr;  // an array that only another device can reach

    ANYLANE_HOST std::string to_string() const {
        return concat(", are on ", memory->home->device->info.name, " and on ", elsewhere->home->device->info.name,
                      "; copy them to one device");
    }
};

[[gnu::noinline]] ANYLANE_HOST Home find_home(const Allocation* const* first, const Allocation* const* last) {
    const Allocation* home = nullptr;
    for (; first != last; ++first) {
        const bool is_bound = (*first)->block.kind == Memory::device;
        if (home == nullptr || (is_bound && home->block.kind != Memory::device)) home = *first;
        else if (is_bound && home->home->device != (*first)->home->device) return {home, *first};
    }
    return {home};
}

// The first array that only its own device can reach, or else the first of all. Null if there is none.
template <class... X>
ANYLANE_HOST const Allocation* home_of(const char* call, const X&... x) {
    const auto arrays = detail::arrays_of(x...);
    const Home home = find_home(arrays.begin(), arrays.end());
    if (home.elsewhere != nullptr)
        detail::fail_with_shapes(call, ": the operands, of the shapes ", message_part(home),
                                 detail::shape_or_null(x)...);
    return home.memory;
}

// `home_of`, for a call that needs a queue.
template <class... X>
ANYLANE_HOST const Allocation& checked_home(const char* call, const X&... x) {
    const Allocation* const home = detail::home_of(call, x...);
    if (home == nullptr)
        detail::fail_with_shapes(
            call, ": the operands, of the shapes ",
            message_part(", are views or arrays with no queue; name one with assign(queue, to, values)"),
            detail::shape_or_null(x)...);
    return *home;
}

template <ArrayLike X>
ANYLANE_HOST auto node_of(const X& x) {
    if constexpr (is_expression<X> || LazyRange<X> || StridedView<X>) {
        return lazy::read_only(lazy::ExpressionAccess::node(detail::as_expression(x)));
    } else {
        const auto view = detail::view_of(x);
        return lazy::Leaf<const ElementOf<X>, Layout<X::rank>>{view.data(), {0, view.pitches()}};
    }
}

template <class X>
concept InMemory = ArrayLike<X> && lazy::reads_memory<decltype(detail::node_of(std::declval<const X&>()))>;

// The queue of `checked_home`. Operands that are in no memory at all are computed on `serial`.
template <class... X>
ANYLANE_HOST Queue home_queue(const char* call, const X&... x) {
    if constexpr (!(InMemory<X> || ...))
        if (detail::home_of(call, x...) == nullptr) return Queue(anylane::device("serial"));
    return home_queue_of(detail::checked_home(call, x...));
}

// `queue`, in order with any work on views of the operands until the result is destroyed.
template <class... X>
ANYLANE_HOST auto ordered_with_views(const Queue& queue, const X&... x) {
    return OrderedQueue<(0 + ... + arrays_in<X>)>(queue, detail::arrays_of(x...));
}

// The queue for a call that names none. Keep the result, as `auto`, until all of the call's work is enqueued.
template <class... X>
ANYLANE_HOST auto queue_of(const char* call, const X&... x) {
    return detail::ordered_with_views(detail::home_queue(call, x...), x...);
}

template <class Node, int From, int Rank>
ANYLANE_HOST auto remap_node(const Node& node, const Affine<From, Rank>& affine) {
    return node.map_leaves([&](const auto& locator) { return locator.remap(affine); });
}

// `x` under a change of axes, and writable if `x` is. The caller has checked that all positions stay in bounds.
template <class X, int From, int Rank>
ANYLANE_HOST auto remap(X&& x, const Affine<From, Rank>& affine) {
    const auto& source = detail::as_expression(x);
    return lazy::of_temporary<X>(lazy::ExpressionAccess::make(
        detail::remap_node(lazy::ExpressionAccess::node(source), affine), affine.shape, source));
}

// Broadcasts `shape` with an operand's, by NumPy's rule. Returns whether they are compatible.
template <int Rank, class X>
ANYLANE_HOST bool broadcast_with([[maybe_unused]] Shape<Rank>& shape, [[maybe_unused]] const X& x) {
    if constexpr (ArrayLike<X>) {
        const auto own = x.shape();
        for (int axis = 0; axis < X::rank; ++axis) {
            Index& extent = shape[Rank - X::rank + axis];
            if (extent == 1) extent = own[axis];
            else if (own[axis] != 1 && own[axis] != extent) return false;
        }
    }
    return true;
}

template <class... X>
ANYLANE_HOST auto broadcast_shape(const char* call, const X&... x) {
    constexpr int rank = [] {
        int highest_rank = 0;
        ((highest_rank = larger(highest_rank, operand_rank<X>)), ...);
        return highest_rank;
    }();
    auto shape = Shape<rank>::all(1);
    if (!(detail::broadcast_with(shape, x) && ...))
        detail::fail_with_shapes(
            call, ": the shapes ",
            message_part(" do not broadcast; counted from the last axis, extents must be equal or 1"),
            detail::shape_or_null(x)...);
    if (size_if_valid(shape, 1) < 0) fail(call, ": the shape ", shape, " is too large for 64 bits");
    return shape;
}

// The node of `x` at a shape that covers it. Leading axes that the shape lacks have the extent 1.
template <int Rank, ArrayLike X>
ANYLANE_HOST auto broadcast_node(const X& x, const Shape<Rank>& shape) {
    const Shape<X::rank> own = x.shape();
    if constexpr (X::rank == Rank)
        if (own == shape) return detail::node_of(x);
    Affine<X::rank, Rank> affine{shape};
    for (int axis = larger(0, X::rank - Rank); axis < X::rank; ++axis)
        affine.directions[Rank - X::rank + axis][axis] = own[axis] == 1 ? 0 : 1;
    return detail::remap_node(detail::node_of(x), affine);
}

namespace lazy {

template <class Node, int Rank>
ANYLANE_HOST Queue anylane_queue_of(const Expression<Node, Rank>& expression) {
    return detail::home_queue("queue", expression);
}

}  // namespace lazy
}  // namespace detail
}  // namespace anylane
