// The element types of .npy files, and the conversions among them that lose nothing.
#pragma once

#include <anylane/math/complex.hpp>
#include <anylane/npy/header.hpp>

namespace anylane::detail::npy {
inline namespace ANYLANE_UNIT {

template <class T>
struct PartOf : std::type_identity<T> {};
template <class T>
struct PartOf<Complex<T>> : std::type_identity<T> {};
template <class T>
struct PartOf<std::complex<T>> : std::type_identity<T> {};

template <class T>
using Part = typename PartOf<T>::type;

template <class T>
concept InNumpy =
    std::is_same_v<T, bool> || Number<Part<T>> || std::is_same_v<Part<T>, long double> || std::is_same_v<T, Half>;

template <class T>
constexpr Type type_of() {
    static_assert(InNumpy<T>, "anylane: a .npy file holds bools, integers, Half, float, double, long double or complex "
                              "numbers; cast other numbers to one of those, and save records a member at a time");
    if (std::is_same_v<T, bool>) return {'b', 1};
    if (Integer<T>) return {std::is_signed_v<T> ? 'i' : 'u', sizeof(T)};
    return {std::is_same_v<T, Part<T>> ? 'f' : 'c', sizeof(T)};
}

template <class Word>
void reverse_words(char* bytes, Index count) {
    for (char* const end = bytes + count * Index{sizeof(Word)}; bytes != end; bytes += sizeof(Word)) {
        Word word;
        __builtin_memcpy(&word, bytes, sizeof word);
        word = static_cast<Word>(__builtin_bswap64(word) >> (64 - 8 * sizeof word));
        __builtin_memcpy(bytes, &word, sizeof word);
    }
}

// Changes the byte order of `count` numbers of `size` bytes.
inline void reverse_bytes(char* bytes, Index count, int size) {
    if (size == 2) return reverse_words<std::uint16_t>(bytes, count);
    if (size == 4) return reverse_words<std::uint32_t>(bytes, count);
    if (size == 8) return reverse_words<std::uint64_t>(bytes, count);
    for (; count > 0; --count, bytes += size)
        for (int low = 0, high = size - 1; low < high; ++low, --high) std::swap(bytes[low], bytes[high]);
}

// Converts `count` real numbers. With `adds_zeros`, each is followed by an imaginary part.
using Convert = void (*)(const char* from, void* to, Index count, bool adds_zeros);

template <class From, class To>
void convert_parts(const char* from, void* to, Index count, bool adds_zeros) {
    const auto converted = [from](Index i) {
        if constexpr (std::is_same_v<From, bool>) {
            return static_cast<To>(from[i] != 0);  // NumPy takes any other byte for true
        } else {
            From value;
            __builtin_memcpy(static_cast<void*>(&value), from + i * Index{sizeof value}, sizeof value);
            return static_cast<To>(value);
        }
    };
    To* const parts = static_cast<To*>(to);
    if (adds_zeros)
        for (Index i = 0; i < count; ++i) parts[2 * i] = converted(i), parts[2 * i + 1] = To{};
    else
        for (Index i = 0; i < count; ++i) parts[i] = converted(i);
}

template <class To, class From, class... Rest>
Convert conversion_among([[maybe_unused]] Type part) {
    if constexpr (Lossless<From, To>)
        if (part == npy::type_of<From>()) return convert_parts<From, To>;
    if constexpr (sizeof...(Rest) > 0) return npy::conversion_among<To, Rest...>(part);
    else return nullptr;
}

// Null unless T has every value of `type`.
template <class T>
Convert conversion_to(Type type) {
    if (type.kind == 'c' && std::is_same_v<T, Part<T>>) return nullptr;
    return npy::conversion_among<Part<T>, bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                                 std::uint16_t, std::uint32_t, std::uint64_t, Half, float, double, long double>(
        type.part());
}

}  // namespace unit
}  // namespace anylane::detail::npy
