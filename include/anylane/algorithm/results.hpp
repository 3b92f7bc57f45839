// Brings what a user's operation returns for packs into the type that an algorithm keeps.
#pragma once

#include <anylane/math/half.hpp>
#include <anylane/simd/reduce.hpp>
#include <anylane/simd/rounded.hpp>
#include <anylane/view/lanes.hpp>

namespace anylane::detail {

template <class T>
inline constexpr bool is_small_vector = false;
template <class T, int N>
inline constexpr bool is_small_vector<Vec<T, N>> = true;

// The types that the packs of every instruction set hold and convert.
template <class T>
concept Packable = Number<T> || ShortReal<T>;

// A scalar as a view would load it. Unlike plain integers, lanes wrap.
template <class T>
ANYLANE_INLINE auto one_lane(const T& value) {
    return anylane::splat(Lanes<int, 1, isa::Reference, 1, false>(0), value);
}

template <class T>
using OneLanePack = decltype(detail::one_lane(std::declval<T>()));

// `a * b`, rounded before any later sum.
template <Real T>
ANYLANE_INLINE T rounded_scalar_product(T a, T b) {
    return detail::rounded_product(detail::one_lane(a), detail::one_lane(b))[0];
}

// A pack or a mask as lanes of T. What has a pack for each of its parts, like a Complex, is left as it is.
template <class T, class Packs>
ANYLANE_INLINE auto as_lanes(const Packs& packs) {
    if constexpr (std::is_same_v<T, bool> && AnySimd<Packs>) return packs != typename Packs::value_type{0};
    else if constexpr (!std::is_same_v<T, bool> && AnySimdMask<Packs>) return select(packs, T(1), T(0));
    else if constexpr (AnySimd<Packs>) return anylane::convert<T>(packs);
    else return packs;
}

// A result as an output of T takes it. A real that does not fit an integer saturates, as in an array's assignment.
template <class T, class Value>
ANYLANE_INLINE T to_element(const Value& value) {
    if constexpr (Integer<T> && AnyReal<Value>) return anylane::saturate_cast<T>(value);
    else return static_cast<T>(value);
}

// The same for a pack of results.
template <class T, class Packs>
ANYLANE_INLINE auto to_elements(const Packs& packs) {
    if constexpr (Integer<T> && AnySimd<Packs> && requires { requires AnyReal<typename Packs::value_type>; })
        return anylane::saturate_cast<T>(packs);
    else return detail::as_lanes<T>(packs);
}

// `call_on_scalars` for an operation that may also return a Vec of packs.
ANYLANE_ANY_SPACE
template <class Op, class... Values>
ANYLANE_INLINE auto scalar_result(const Op& op, const Values&... values) {
    if constexpr (needs_packs<Op>) {
        using Result = decltype(op(Simd<Values, 1, isa::Reference>(values)...));
        const Result result = op(Simd<Values, 1, isa::Reference>(values)...);
        if constexpr (is_small_vector<Result>)
            return Vec<typename Result::value_type::value_type, Result::size()>::generate(
                [&](int part) ANYLANE_INLINE_LAMBDA { return result[part][0]; });
        else return result[0];
    } else {
        return op(values...);
    }
}

}  // namespace anylane::detail
