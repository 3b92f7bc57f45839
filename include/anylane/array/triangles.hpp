// The triangles of matrices.
#pragma once

#include <anylane/array/elementwise.hpp>

namespace anylane {
namespace detail::lazy {

// The range of a `Generated` node whose offsets are the column less the row. It is true between two diagonals.
struct Band {
    using value_type = bool;

    Index lowest_diagonal;
    Index highest_diagonal;

    ANYLANE_INLINE static Shape<1> shape() { return highest<Index>; }

    ANYLANE_INLINE bool operator[](const Point<1>& offset) const {
        return offset[0] >= lowest_diagonal && offset[0] <= highest_diagonal;
    }
};

template <class X>
ANYLANE_HOST auto within_band(const char* call, const X& x, const Band& band) {
    static_assert(X::rank > 1, "anylane: tril and triu need two axes or more");
    using T = ElementOf<X>;
    const auto mask = ExpressionAccess::make(Generated<Band, Layout<2>>{band, {0, {-1, 1}}},
                                             Shape<2>{x.shape()[X::rank - 2], x.shape()[X::rank - 1]});
    return lazy::elementwise<bool, T, T>(call, Select{}, mask, x, T{});
}

}  // namespace detail::lazy

/// The matrices in the last two axes, with zeros above the diagonal `offset`. A positive one is above the main one.
template <ArrayLike X>
ANYLANE_HOST auto tril(const X& x, Index offset = 0) {
    return detail::lazy::within_band("tril", x, {detail::lowest<Index>, offset});
}

/// The same with zeros below it.
template <ArrayLike X>
ANYLANE_HOST auto triu(const X& x, Index offset = 0) {
    return detail::lazy::within_band("triu", x, {offset, detail::highest<Index>});
}

}  // namespace anylane
