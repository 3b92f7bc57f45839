// Differences of neighbouring elements.
#pragma once

#include <anylane/array/operators.hpp>

namespace anylane {

/// Each element less the one before it along `axis`, which gets shorter by one. Bools give whether they differ. It is
/// lazy. The axis is an `Axis`, since a plain integer is the order below.
template <ArrayLike X>
ANYLANE_HOST auto diff(const X& x, Axis axis = -1) {
    namespace lazy = detail::lazy;
    auto earlier = detail::box_at({}, x.shape());
    const int along = detail::checked_axis("diff", axis, earlier.shape);
    earlier.shape[along] = detail::larger<Index>(earlier.shape[along] - 1, 0);
    auto later = earlier;
    later.origin[along] = earlier.shape[along] > 0 ? 1 : 0;
    using Op = std::conditional_t<std::is_same_v<ElementOf<X>, bool>, lazy::Xor, lazy::Minus>;
    return lazy::bitwise<Op>("diff", detail::remap(x, later), detail::remap(x, earlier));
}

inline namespace ANYLANE_UNIT {

/// A new array with that done `order` times. It does not wait.
template <ArrayLike X, detail::Integer Order>
Array<ElementOf<X>, X::rank> diff(const X& x, Order order, Axis axis = -1) {
    using T = ElementOf<X>;
    const int along = detail::checked_axis("diff", axis, x.shape());
    const auto passes = static_cast<Index>(order);
    if (passes < 0) detail::fail("diff: the order ", order, " is negative; for an axis, write diff(x, Axis{-1})");
    const auto queue = detail::queue_of("diff", x);
    const detail::Call call{"diff", queue};
    if (passes == 0) return detail::lazy::evaluated<T>(call, x);
    auto result = detail::lazy::evaluated<T>(call, anylane::diff(x, axis));
    for (Index pass = 1; pass < passes && result.shape()[along] > 0; ++pass)
        result = detail::lazy::evaluated<T>(call, anylane::diff(result, axis));
    return result;
}

}  // namespace unit
}  // namespace anylane
