// Index and the scalar type traits that every layer uses.
#pragma once

#include <anylane/core/macros.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace anylane {

/// Every size, extent and position.
using Index = std::int64_t;

/// What an array, a view or a pack may hold: anything that can be copied byte by byte.
template <class T>
concept Element = std::is_trivially_copyable_v<T> && !std::is_array_v<T>;

namespace detail {

template <class T>
concept Integer = std::is_integral_v<T> && !std::is_same_v<std::remove_cv_t<T>, bool> && sizeof(T) <= 8;

template <class T>
concept Real = std::is_same_v<T, float> || std::is_same_v<T, double>;

// The types that vector registers hold.
template <class T>
concept Number = Integer<T> || Real<T>;

template <std::size_t Bytes>
using Signed = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t, std::conditional_t<Bytes == 8, std::int64_t, std::int32_t>>>;

template <std::size_t Bytes>
using Unsigned = std::make_unsigned_t<Signed<Bytes>>;

// Variables, because device code cannot call the standard library's constexpr functions.
template <class T>
inline constexpr T highest = std::numeric_limits<T>::max();
template <class T>
inline constexpr T lowest = std::numeric_limits<T>::lowest();

// The type of equal layout that arrays hold for a host type T, such as `Complex` for `std::complex`, and the inverse.
template <class T>
struct OnDevice : std::type_identity<T> {};
template <class T>
struct OnHost : std::type_identity<T> {};

// Uninitialised storage for a T, which need not have a default constructor.
template <class T>
union Storage {
    ANYLANE_INLINE constexpr Storage() : nothing{} {}
    ANYLANE_INLINE constexpr Storage(const T& initial) : value(initial) {}

    char nothing;
    T value;
};

template <std::size_t Bytes, std::size_t Alignment>
struct alignas(Alignment) [[gnu::may_alias]] Words {
    using Word = Unsigned<(Alignment < 8 ? Alignment : 8)>;
    Word words[Bytes / sizeof(Word)];
};

// The bytes of a T, with the default constructor and the assignment that T may lack.
template <class T>
using Plain = Words<sizeof(T), alignof(T)>;

// A dependent `false`, for a `static_assert` that only a mistake reaches.
template <class...>
inline constexpr bool never = false;

// std::integral_constant with a conversion that device code may call.
template <int Value>
struct Constant {
    static constexpr int value = Value;
    ANYLANE_INLINE constexpr operator int() const { return Value; }
};

template <class T>
ANYLANE_INLINE constexpr T smaller(T a, T b) {
    return b < a ? b : a;
}

template <class T>
ANYLANE_INLINE constexpr T larger(T a, T b) {
    return a < b ? b : a;
}

template <Integer T>
ANYLANE_INLINE constexpr bool is_negative([[maybe_unused]] T value) {
    if constexpr (std::is_signed_v<T>) return value < 0;
    else return false;
}

// For a >= 0 and b > 0; cannot overflow.
template <class T>
ANYLANE_INLINE constexpr T divide_up(T a, std::type_identity_t<T> b) {
    return a / b + (a % b != 0 ? 1 : 0);
}

template <class T>
ANYLANE_INLINE constexpr T round_up(T a, std::type_identity_t<T> multiple) {
    return divide_up(a, multiple) * multiple;
}

ANYLANE_INLINE constexpr int next_power_of_two(int n) {
    int power = 1;
    while (power < n) power *= 2;
    return power;
}

ANYLANE_INLINE bool is_aligned(const void* pointer, std::size_t bytes) {
    return reinterpret_cast<std::uintptr_t>(pointer) % bytes == 0;
}

}  // namespace detail
}  // namespace anylane
