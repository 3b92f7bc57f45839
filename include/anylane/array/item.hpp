// One element of an array or an expression, on the host.
#pragma once

#include <anylane/array/slice.hpp>

namespace anylane {
inline namespace ANYLANE_UNIT {

/// Waits, and returns the element at a position. A negative index counts from the end, and one outside its axis throws.
/// Of an expression, only that element is computed.
template <ArrayLike X>
[[nodiscard]] ElementOf<X> item(const X& x, const Point<detail::operand_rank<X>>& position) {
    detail::check_may_wait("item");
    detail::Affine<X::rank, 1> only{Shape<1>{1}};
    for (int axis = 0; axis < X::rank; ++axis)
        only.origin[axis] = detail::lazy::checked_index("item", x.shape(), axis, position[axis]);
    const auto queue = detail::queue_of("item", x);
    detail::Storage<ElementOf<X>> result;
    anylane::copy(queue, detail::dense({"item", queue}, detail::remap(x, only)), View<ElementOf<X>>(&result.value, 1));
    return result.value;
}

/// The same with an index for each axis, or one offset in row-major order, or none if `x` has one element.
template <ArrayLike X, detail::Integer... I>
[[nodiscard]] ElementOf<X> item(const X& x, I... indices) {
    static_assert(sizeof...(I) <= 1 || sizeof...(I) == X::rank,
                  "anylane: item takes an index for each axis, or one offset in row-major order");
    if constexpr (sizeof...(I) == X::rank) {
        return anylane::item(x, Point<X::rank>{detail::scalar_as<Index>("item", indices)...});
    } else {
        const Index size = x.size();
        const auto offset = (Index{0} + ... + detail::scalar_as<Index>("item", indices));
        if (sizeof...(I) == 0 && size != 1)
            detail::fail("item: the shape ", x.shape(), " does not have one element; give an index");
        if (offset < -size || offset >= size)
            detail::fail("item: the offset ", offset, " is outside the shape ", x.shape());
        return anylane::item(x, detail::unflatten(offset < 0 ? offset + size : offset, x.shape()));
    }
}

}  // namespace unit
}  // namespace anylane
