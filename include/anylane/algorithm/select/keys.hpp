// What a selection compares, and how a quantile is made of the two elements that it finds.
#pragma once

#include <anylane/algorithm/results.hpp>

namespace anylane::detail {

// A signed integer that is in the order of the sorts. Both zeros have one key. All NaNs have the highest.
template <class T>
using SelectionKey = Signed<larger<std::size_t>(4, sizeof(T))>;

// `bits` are those of a T, widened to a key or a pack of keys. `flip` is 0, or -1 for the descending order.
template <class T, class Keys>
ANYLANE_INLINE Keys key_of_bits(const Keys& bits, SelectionKey<T> flip) {
    using Key = SelectionKey<T>;
    if constexpr (AnyReal<T>) {
        Keys magnitude = bits & Key{highest<Signed<sizeof(T)>>};
        Keys negates = (bits >> (8 * sizeof(Key) - 1)) ^ flip;
        return anylane::select(magnitude > Key{infinity_encoding<T>}, Keys(highest<Key>),
                               (magnitude ^ negates) - negates);
    } else {
        return bits ^ (std::is_unsigned_v<T> && sizeof(T) == sizeof(Key) ? flip ^ ~highest<Key> : flip);
    }
}

template <class T>
ANYLANE_INLINE SelectionKey<T> to_key(T value, SelectionKey<T> flip = 0) {
    if constexpr (AnyReal<T>)
        return key_of_bits<T, SelectionKey<T>>(__builtin_bit_cast(Signed<sizeof(T)>, value), flip);
    else return key_of_bits<T>(static_cast<SelectionKey<T>>(value), flip);
}

// The value of an ascending key.
template <class T>
ANYLANE_INLINE T from_key(SelectionKey<T> key) {
    using Key = SelectionKey<T>;
    if constexpr (AnyReal<T>) {
        using Bits = Signed<sizeof(T)>;
        const auto bits = static_cast<Bits>(key < 0 ? -key | ~highest<Bits> : smaller<Key>(key, highest<Bits>));
        return __builtin_bit_cast(T, bits);
    } else if constexpr (std::is_unsigned_v<T> && sizeof(T) == sizeof(Key)) {
        return static_cast<T>(key ^ ~highest<Key>);
    } else {
        return static_cast<T>(key);
    }
}

// A quantile of lines of one length, from the elements that would be at `rank` and `next_rank()` if they were sorted.
// Each operation is rounded, in NumPy's order.
template <Real Result>
struct Quantile {
    enum class Method : std::uint8_t { element, mean, up_from_lower, down_from_upper };

    ANYLANE_HOST static Quantile median(Index length) {
        return {(length - 1) / 2, length % 2 == 0 ? Method::mean : Method::element, 0};
    }

    ANYLANE_HOST static Quantile at(double fraction, Index length) {
        const double place = detail::value_barrier(static_cast<double>(length - 1) * fraction);
        const auto below = static_cast<Index>(place);
        const double part = place - static_cast<double>(below);
        if (part == 0) return {below, Method::element, 0};
        if (part < 0.5) return {below, Method::up_from_lower, static_cast<Result>(part)};
        return {below, Method::down_from_upper, static_cast<Result>(1 - part)};
    }

    ANYLANE_INLINE Index next_rank() const { return method == Method::element ? rank : rank + 1; }

    // `top` is the line's highest key, which tells whether it has a NaN.
    template <class T>
    ANYLANE_INLINE Result of_keys(SelectionKey<T> lower, SelectionKey<T> upper, SelectionKey<T> top) const {
        if (AnyReal<T> && top == highest<SelectionKey<T>>) return static_cast<Result>(from_key<T>(top));
        const auto a = static_cast<Result>(from_key<T>(lower));
        if (method == Method::element) return a;
        const auto b = static_cast<Result>(from_key<T>(upper));
        if (method == Method::mean) return (a + b) / 2;
        const Result step = detail::rounded_scalar_product(b - a, weight);
        return method == Method::up_from_lower ? a + step : b - step;
    }

    Index rank;
    Method method;
    Result weight;
};

}  // namespace anylane::detail
