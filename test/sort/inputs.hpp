// The sizes and patterns of keys that sorts are tested on, and their order by std::stable_sort.
#pragma once

#include "support/harness.hpp"
#include "support/values.hpp"

#include <anylane/sort.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

// Under nvcc and hipcc, each type of key, direction and size of value is seconds of a vendor's templates.
#define FEW_TYPES ANYLANE_HAS_VENDOR

namespace sort_test {

using al::Index;

// Around the insertion sorts, each width of a digit, the vendors' tiles and the start of the partition.
inline const std::vector<Index> small_sizes{0,  1,  2,   3,   6,   7,    15,   16,   17,   31,  32,
                                            63, 64, 255, 256, 257, 1023, 1025, 2047, 2048, 4097};
inline constexpr Index partitioned = al::detail::shortest_partition;

enum class Pattern : std::uint8_t {
    uniform,
    sorted,
    reversed,
    reversed_with_ties,
    one_out_of_place,
    equal,
    few,
    narrow,
    skewed,
    clustered,
    outliers,
    edges,
    count
};

// The bits of zeros, infinities and the first and last NaNs of every format, and so of the integers' limits too.
inline std::uint64_t edge_bits(test::Random& random, int width) {
    const std::uint64_t sign = std::uint64_t{1} << (width - 1);
    const int exponents[] = {0, 5, 8, 11};
    const int exponent = std::min(exponents[random.between(0, 3)], width - 1);
    const std::uint64_t magnitude = sign - (sign >> exponent) + static_cast<std::uint64_t>(random.between(-1, 1));
    return magnitude ^ (random.between(0, 1) == 1 ? sign : 0);
}

inline std::vector<std::uint64_t> make_bits(Pattern pattern, Index size, int width) {
    test::Random random(static_cast<std::uint64_t>(size) * 16 + static_cast<std::uint64_t>(pattern));
    const std::uint64_t base = random.bits();
    std::vector<std::uint64_t> all;
    for (Index i = 0; i < size; ++i) {
        const std::uint64_t bits = random.bits();
        const auto rising = static_cast<std::uint64_t>(i);
        const auto falling = static_cast<std::uint64_t>(size - i);
        all.push_back([&]() -> std::uint64_t {
            switch (pattern) {
            case Pattern::sorted: return rising;
            case Pattern::reversed: return falling;
            case Pattern::reversed_with_ties: return falling / 2;
            case Pattern::one_out_of_place: return (rising + static_cast<std::uint64_t>(size) / 2) % (rising + falling);
            case Pattern::equal: return base;
            case Pattern::few: return bits % 5 * base;
            case Pattern::narrow: return bits % 2000 - 1000;
            case Pattern::skewed: return bits >> (64 - width + random.between(0, width - 1));
            case Pattern::clustered: return (bits >> 32) % 300 * base + bits % 64;
            case Pattern::outliers: return i % 997 == 5 ? bits : base + bits % 5000;
            case Pattern::edges: return i % 4 == 0 ? bits : edge_bits(random, width);
            default: return bits;
            }
        }());
    }
    return all;
}

// The oracle works on these, which hold every key exactly: by NaN, then by value, then by the low bits of an integer.
struct Worth {
    bool is_nan;
    double value;
    int rest;

    auto operator<=>(const Worth&) const = default;
};

template <class T>
Worth worth_of(T key, bool descends) {
    const int sign = descends ? -1 : 1;
    if constexpr (std::is_integral_v<T> && sizeof(T) == 8)
        return {false, sign * static_cast<double>(key >> 16), sign * static_cast<int>(key & 0xFFFF)};
    const auto value = static_cast<double>(key);
    return {std::isnan(value), std::isnan(value) ? 0 : sign * value, 0};
}

inline std::vector<std::uint32_t> stable_order(const std::vector<Worth>& worths) {
    std::vector<std::uint32_t> order(worths.size());
    std::iota(order.begin(), order.end(), 0U);
    const Worth* const all = worths.data();
    std::stable_sort(order.data(), order.data() + order.size(), [all](std::uint32_t i, std::uint32_t j) {
        const Worth& a = all[i];
        const Worth& b = all[j];
        return a.is_nan != b.is_nan ? b.is_nan : a.value != b.value ? a.value < b.value : a.rest < b.rest;
    });
    return order;
}

// A sum that changes with any key's bits, and not with their order.
template <class T>
std::uint64_t checksum(const std::vector<T>& keys) {
    std::uint64_t sum = 0;
    for (const T& key : keys) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, &key, sizeof key);
        sum += test::Random(bits).bits() * (bits | 1);
    }
    return sum;
}

}  // namespace sort_test
