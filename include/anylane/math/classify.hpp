// What kind of number a value is, and the comparisons that name their treatment of NaN.
#pragma once

#include <anylane/math/evaluate.hpp>

namespace anylane {
namespace detail {

// Whether `low <= |x| <= high`, with the limits given as bits. As integers, no flag lets a compiler assume the answer.
template <RealValue V, class Word>
ANYLANE_INLINE auto magnitude_between(const V& x, Word low, Word high) {
    using P = PackOf<V>;
    using Lane = std::make_signed_t<Word>;
    auto magnitude = same_bits<Lane>(Strict<P>::rounded(as_pack(x)).pack) & highest<Lane>;
    return shaped_like<V>(
        typename P::mask_type(magnitude >= static_cast<Lane>(low) && magnitude <= static_cast<Lane>(high)));
}

template <class V>
using FormatOf = Format<typename LaneType<V>::type>;

}  // namespace detail

/// These give a mask for a pack and a bool for a scalar. They hold under `-ffast-math` too.
template <detail::RealValue V>
ANYLANE_INLINE auto isnan(const V& x) {
    using F = detail::FormatOf<V>;
    if constexpr (ANYLANE_LOOSE_MATH) return detail::magnitude_between(x, F::infinity_bits + 1, ~F::sign_bit);
    else return x != x;  // NOLINT(misc-redundant-expression): true of NaN
}

template <detail::RealValue V>
ANYLANE_INLINE auto isinf(const V& x) {
    using F = detail::FormatOf<V>;
    if constexpr (ANYLANE_LOOSE_MATH) return detail::magnitude_between(x, F::infinity_bits, F::infinity_bits);
    else return anylane::abs(x) > static_cast<typename detail::LaneType<V>::type>(F::largest);
}

template <detail::RealValue V>
ANYLANE_INLINE auto isfinite(const V& x) {
    using F = detail::FormatOf<V>;
    if constexpr (ANYLANE_LOOSE_MATH) return detail::magnitude_between(x, typename F::Word{0}, F::infinity_bits - 1);
    else return anylane::abs(x) <= static_cast<typename detail::LaneType<V>::type>(F::largest);
}

/// Neither zero, subnormal, infinite nor NaN.
template <detail::RealValue V>
ANYLANE_INLINE auto isnormal(const V& x) {
    using F = detail::FormatOf<V>;
    return detail::magnitude_between(x, F::fraction_mask + 1, F::infinity_bits - 1);
}

/// Whether the sign bit is set: true of -0 too.
template <detail::RealValue V>
ANYLANE_INLINE auto signbit(const V& x) {
    using R = detail::Strict<detail::PackOf<V>>;
    return detail::shaped_like<V>(detail::strict::with_sign_of(R(1.0), R::rounded(detail::as_pack(x))) < 0.0);
}

// libc++ has these two as templates, so an unqualified call that sees both libraries' would be ambiguous.
#if defined(_LIBCPP_VERSION)
ANYLANE_INLINE bool isnormal(float x) { return anylane::isnormal<float>(x); }
ANYLANE_INLINE bool isnormal(double x) { return anylane::isnormal<double>(x); }
ANYLANE_INLINE bool signbit(float x) { return anylane::signbit<float>(x); }
ANYLANE_INLINE bool signbit(double x) { return anylane::signbit<double>(x); }
#endif

/// Whether either is NaN, and whether neither is.
ANYLANE_BINARY_ON_REALS(isunordered, anylane::isnan(x) || anylane::isnan(y))
ANYLANE_BINARY_ON_REALS(isordered, !(anylane::isnan(x) || anylane::isnan(y)))

/// The comparison operators by name. With a NaN, only `isnotequal` is true.
ANYLANE_BINARY_ON_REALS(isequal, x == y)
ANYLANE_BINARY_ON_REALS(isnotequal, x != y)
ANYLANE_BINARY_ON_REALS(isless, x < y)
ANYLANE_BINARY_ON_REALS(islessequal, x <= y)
ANYLANE_BINARY_ON_REALS(isgreater, x > y)
ANYLANE_BINARY_ON_REALS(isgreaterequal, x >= y)
ANYLANE_BINARY_ON_REALS(islessgreater, x < y || y < x)

}  // namespace anylane
