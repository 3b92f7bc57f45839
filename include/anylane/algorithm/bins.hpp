// The rules that give each value its bin in a histogram.
//
// Each has `size` bins, and gives `size` for a value that falls in none. Where `uses_packs` holds, it takes packs too.
#pragma once

#include <anylane/simd/functions.hpp>

namespace anylane::detail {

// An integer is its own bin's number.
struct BinPerValue {
    static constexpr bool uses_packs = true;

    unsigned size;

    template <class Values>
    ANYLANE_INLINE auto operator()(const Values& values) const {
        if constexpr (AnySimdMask<Values> || std::is_same_v<Values, bool>)
            return anylane::select(values, smaller(1U, size), 0U);
        // A negative value becomes one past every bin.
        else if constexpr (sizeof(convert<unsigned>(values)) < sizeof(values))
            return convert<unsigned>(anylane::min(convert<std::uint64_t>(values), std::uint64_t{size}));
        else return anylane::min(convert<unsigned>(values), size);
    }
};

// Dividing last puts a value on an edge in the upper bin whenever the product is exact, which a reciprocal would not.
template <Real Level>
struct EvenRealBins {
    static constexpr bool uses_packs = true;

    ANYLANE_HOST EvenRealBins(unsigned bins, Level from, Level to) : size(bins), low(from), high(to) {
        const Level scale = high - low > Level{0x1p40} ? Level{0x1p-32} : Level{1};  // or the product could overflow
        multiplier = static_cast<Level>(size) * scale;
        divisor = (high - low) * scale;
    }

    ANYLANE_HOST bool is_valid() const { return low < high && divisor <= highest<Level>; }

    template <class Values>
    ANYLANE_INLINE auto operator()(const Values& values) const {
        const auto x = convert<Level>(values);
        const auto inside = x >= low && x < high;
        const auto bin =
            convert<unsigned>(convert<int>(select(inside, x - low, decltype(x)(Level{0})) * multiplier / divisor));
        return select(inside, anylane::min(bin, size - 1), size);
    }

    unsigned size;
    Level low;
    Level high;
    Level multiplier;
    Level divisor;
};

// Exact for all 64-bit integers, signed or not: a guess in floating point, which is off by at most one, is corrected.
struct EvenIntegerBins {
    static constexpr bool uses_packs = false;

    ANYLANE_HOST EvenIntegerBins(unsigned bins, __int128_t from, __int128_t to)
        : size(bins),
          width(to - from > 0 && to - from <= highest<std::uint64_t> ? static_cast<std::uint64_t>(to - from) : 0),
          low(from), bins_per_value(width > 0 ? size / static_cast<double>(width) : 0) {}

    ANYLANE_HOST bool is_valid() const { return width > 0; }

    template <Integer T>
    ANYLANE_INLINE unsigned operator()(T value) const {
        if (static_cast<__uint128_t>(value - low) >= width) return size;
        const auto offset = static_cast<std::uint64_t>(value - low);
        const auto guess = static_cast<unsigned>(static_cast<double>(offset) * bins_per_value);
        const auto excess = static_cast<__int128_t>(__uint128_t{offset} * size - __uint128_t{guess} * width);
        return guess + (excess >= width ? 1 : 0) - (excess < 0 ? 1 : 0);
    }

    unsigned size;
    std::uint64_t width;
    __int128_t low;
    double bins_per_value;
};

// Bin i is [edges[i], edges[i + 1]), and the last also takes its upper edge. The edges alone decide: arithmetic gives a
// guess, which is nearly always right if they are even, and a binary search follows if it is not.
template <Real Level>
struct BinsBetweenEdges {
    static constexpr bool uses_packs = false;

    template <class T>
    ANYLANE_INLINE unsigned operator()(T value) const {
        const auto x = static_cast<Level>(value);
        if (detail::is_nan(x) || x < low || x > high) return size;
        const Level place = (x - low) * bins_per_unit;
        unsigned bin = place >= 0 && place < static_cast<Level>(size) ? static_cast<unsigned>(place) : size;
        if (bin < size && edges[bin] <= x && x < edges[bin + 1]) return bin;
        bin = 0;
        for (unsigned count = size; count > 1; count -= count / 2)
            if (edges[bin + count / 2] <= x) bin += count / 2;
        return bin;
    }

    unsigned size;
    const Level* edges;
    Level low;
    Level high;
    Level bins_per_unit;
};

template <class T, class Low, class High>
using RealLevel = std::conditional_t<Integer<T> || std::is_same_v<T, double> || std::is_same_v<Low, double> ||
                                         std::is_same_v<High, double>,
                                     double, float>;

template <class T, class Low, class High>
ANYLANE_HOST auto even_bins(unsigned size, Low low, High high) {
    using Level = RealLevel<T, Low, High>;
    if constexpr (Integer<T> && Integer<Low> && Integer<High>) return EvenIntegerBins(size, low, high);
    else return EvenRealBins<Level>(size, static_cast<Level>(low), static_cast<Level>(high));
}

}  // namespace anylane::detail
