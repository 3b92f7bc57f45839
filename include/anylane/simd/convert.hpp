// Conversion of a pack's lanes to another type, by value and by bits.
#pragma once

#include <anylane/simd/pack.hpp>

namespace anylane {
namespace detail {

template <std::size_t Bytes, class SignLike>
using IntegerLike = std::conditional_t<std::is_signed_v<SignLike>, Signed<Bytes>, Unsigned<Bytes>>;

// The next type on the way from T to U. CPUs only double or halve a lane's size, and g++ goes lane by lane when it is
// asked for more. No step rounds twice.
template <class U, class T>
constexpr auto conversion_step() {
    if constexpr (ShortReal<T> && Number<U>) return std::type_identity<float>{};
    else if constexpr (ShortReal<U> && Integer<T> && sizeof(T) <= 4 && !ANYLANE_AVOIDS_DOUBLE)
        return conversion_step<std::conditional_t<sizeof(T) == 4 && std::is_same_v<U, BFloat16>, double, float>, T>();
    else if constexpr (!Number<T> || !Number<U>) return std::type_identity<U>{};
    else if constexpr (Real<T> && sizeof(U) < 4) return std::type_identity<std::int32_t>{};
    else if constexpr (Real<U> && sizeof(T) == 2) return std::type_identity<std::int32_t>{};
    else if constexpr (sizeof(U) > 2 * sizeof(T)) return std::type_identity<IntegerLike<2 * sizeof(T), T>>{};
    else if constexpr (2 * sizeof(U) < sizeof(T)) return std::type_identity<IntegerLike<sizeof(T) / 2, T>>{};
    else return std::type_identity<U>{};
}

// The same bits as lanes of another type of the same size.
template <class U, class T, int N, class Isa>
    requires(sizeof(U) == sizeof(T))
ANYLANE_INLINE Simd<U, N, Isa> same_bits(const Simd<T, N, Isa>& a) {
    return map<op::reinterpret, Simd<U, N, Isa>>(a);
}

// The same bytes as a pack R, whose lanes may have any size.
template <class R, class P>
ANYLANE_INLINE R same_bytes(const P& a) {
    R result;
#if !ANYLANE_DEVICE_PASS
    using T = typename P::value_type;
    using U = typename R::value_type;
    constexpr int bytes = smaller<int>(sizeof(P), P::isa_type::register_bytes);
    if constexpr (Number<T> && Number<U> && bytes > 0) {
        using From = Register<T, bytes / sizeof(T)>;
        using To = Register<U, bytes / sizeof(U)>;
        for_each_constant<sizeof(P) / bytes>([&](auto k) ANYLANE_INLINE_LAMBDA {
            reinterpret_cast<typename To::Unaligned*>(result.data())[k.value] =
                (typename To::Type) reinterpret_cast<const typename From::Unaligned*>(a.data())[k.value];
        });
        return result;
    }
#endif
    if constexpr (sizeof(R) > sizeof(P)) result = R{};
    __builtin_memcpy(static_cast<void*>(result.data()), a.data(), smaller(sizeof(R), sizeof(P)));
    return result;
}

}  // namespace detail

/// `static_cast<U>` of each lane. A float that does not fit an integer U gives an unspecified value.
template <Element U, class T, int N, class Isa>
ANYLANE_INLINE Simd<U, N, Isa> convert(const Simd<T, N, Isa>& a) {
    if constexpr (std::is_same_v<U, T>) {
        return a;
    } else if constexpr (Isa::register_bytes == 0) {
        return detail::map<detail::op::convert, Simd<U, N, Isa>>(a);
    } else {
        using Step = typename decltype(detail::conversion_step<U, T>())::type;
        return convert<U>(detail::map<detail::op::convert, Simd<Step, N, Isa>>(a));
    }
}

/// `static_cast<U>`, so that one source serves scalars and packs.
template <Element U, class T>
    requires detail::Arithmetic<T>
ANYLANE_INLINE constexpr U convert(T a) {
    return static_cast<U>(a);
}

/// The same bytes as lanes of U, so with more or fewer lanes if U has another size. U may also be a whole pack.
template <Element U, class T, int N, class Isa>
ANYLANE_INLINE auto bit_cast(const Simd<T, N, Isa>& a) {
    if constexpr (AnySimd<U>) {
        static_assert(U::size() * sizeof(typename U::value_type) == N * sizeof(T),
                      "anylane: bit_cast needs packs with the same number of bytes; use convert to keep the values");
        return U(bit_cast<typename U::value_type>(a));
    } else if constexpr (sizeof(U) == sizeof(T)) {
        return detail::same_bits<U>(a);
    } else {
        static_assert(
            N * sizeof(T) % sizeof(U) == 0,
            "anylane: bit_cast needs a pack whose bytes make whole lanes of the new type; choose its width so");
        return detail::same_bytes<Simd<U, static_cast<int>(N * sizeof(T) / sizeof(U)), Isa>>(a);
    }
}

/// The same for a scalar, so that one source serves both.
template <Element U, Element T>
    requires(!AnySimd<T> && sizeof(U) == sizeof(T))
ANYLANE_INLINE constexpr U bit_cast(const T& a) {
    return __builtin_bit_cast(U, a);
}

}  // namespace anylane
