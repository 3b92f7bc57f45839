// How the layers below Array take one: by a concept, as its view and its allocation.
#pragma once

#include <anylane/runtime/allocation.hpp>
#include <anylane/view/iota.hpp>

namespace anylane {

/// Any `Array`.
template <class A>
concept AnyArray = requires(A& array) {
    typename std::remove_cvref_t<A>::anylane_owns_memory;
    { array.view() } -> AnyView;
};

/// An array or a view: memory that kernels and algorithms work on.
template <class R>
concept DeviceRange = AnyArray<R> || AnyView<R>;

/// What an algorithm reads: an array, a view or a lazy range.
template <class R>
concept InputRange = DeviceRange<R> || LazyRange<R>;

/// Contiguous memory of the host's, such as a `std::vector`, a `std::span` or a C array.
template <class R>
concept HostRange = !DeviceRange<R> && requires(R& range) {
    { *std::data(range) };
    std::size(range);
};

namespace detail {

template <class R>
    requires InputRange<R> || HostRange<R>
ANYLANE_HOST auto view_of(R& range) {
    if constexpr (AnyArray<R>) return range.view();
    else if constexpr (InputRange<R>) return range;
    else return View(std::data(range), std::size(range));
}

template <class R>
using ViewOf = decltype(view_of(std::declval<R&>()));

template <class R>
using ValueOf = typename ViewOf<R>::value_type;

// Notes that `queue` is about to use this memory.
ANYLANE_HOST void use_allocation(const Queue& queue, const SharedPtr<Allocation>& allocation) {
    Stream& stream = stream_of(queue);
    if (!stream.records) allocation->use_on(queue);
    else if (&stream == current_recorder) current_recorder->keep(allocation);
}

// The same for `argument`, if it is an array.
template <class Argument>
ANYLANE_HOST void use_on([[maybe_unused]] const Queue& queue, [[maybe_unused]] const Argument& argument) {
    if constexpr (AnyArray<Argument>)
        if (const auto& allocation = Access::state(argument)) use_allocation(queue, allocation);
}

// What a kernel gets for `argument`: an array's view, once it is known to be in reach, or else the argument itself.
template <class Argument>
ANYLANE_HOST auto to_kernel([[maybe_unused]] const char* call, const Queue& queue, Argument& argument) {
    if constexpr (AnyArray<Argument>) {
        if (const auto& allocation = Access::state(argument)) allocation->check_reachable(call, queue.device());
        detail::use_on(queue, argument);
        return argument.view();
    } else {
        return argument;
    }
}

template <int Rank, int Other>
ANYLANE_HOST void check_same_shape(const char* call, const Queue& queue, const Shape<Rank>& a, const Shape<Other>& b) {
    static_assert(Rank == Other, "anylane: the ranges differ in rank; make a View of one with the other's shape");
    if (a != b) fail(call, " on ", queue.device().name(), ": the shapes ", a, " and ", b, " differ");
}

}  // namespace detail
}  // namespace anylane
