// Choosing between packs, lane by lane.
#pragma once

#include <anylane/core/operations.hpp>
#include <anylane/simd/mask.hpp>

namespace anylane {

/// Per lane, `mask ? a : b`. The mask may be for any type; either value, or both, may be a scalar.
template <AnySimd P>
ANYLANE_INLINE P select(const typename P::mask_type& mask, const P& a, const detail::Operand<P>& b) {
    return detail::map<detail::op::select, P>(mask.anylane_raw(), a, b);
}

template <AnySimd P>
ANYLANE_INLINE P select(const typename P::mask_type& mask, detail::ScalarOf<P> a, const P& b) {
    return select(mask, P(a.value), b);
}

template <AnySimdMask M, Element T>
    requires(!AnySimd<T> && !AnySimdMask<T>)
ANYLANE_INLINE SimdLike<T, M> select(const M& mask, const T& a, const T& b) {
    return select(mask, SimdLike<T, M>(a), b);
}

template <AnySimdMask M, AnySimdMask Values>
ANYLANE_INLINE Values select(const M& mask, const Values& a, const detail::Operand<Values>& b) {
    return (a & mask) | (b & !mask);
}

}  // namespace anylane
