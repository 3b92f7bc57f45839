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

// Exact for all 64-bit integers, signed or not: a guess in fixed point, which is at most one too low, is corrected.
// Device code has no integers of 128 bits, so it compares those by halves.
struct EvenIntegerBins {
    static constexpr bool uses_packs = false;

    ANYLANE_HOST EvenIntegerBins(unsigned bins, __int128_t from, __int128_t to)
        : size(bins), is_low_negative(from < 0), low(static_cast<std::uint64_t>(from)) {
        if (to - from <= 0 || to - from > highest<std::uint64_t>) return;
        width = static_cast<std::uint64_t>(to - from);
        whole = size / width;
        fraction = static_cast<std::uint64_t>((__uint128_t{size % width} << 64) / width);
    }

    ANYLANE_HOST bool is_valid() const { return width > 0; }

    template <Integer T>
    ANYLANE_INLINE unsigned operator()(T value) const {
        const auto bits = static_cast<std::uint64_t>(value);
        const std::uint64_t offset = bits - low;
        const bool is_whole_offset = int{is_low_negative} - int{is_negative(value)} == int{bits < low};
        if (!is_whole_offset || offset >= width) return size;
        const std::uint64_t next = offset * whole + upper_half(offset, fraction) + 1;
        const std::uint64_t reached = upper_half(offset, size);
        const std::uint64_t edge = upper_half(next, width);
        const bool is_before = reached != edge ? reached < edge : offset * size < next * width;
        return static_cast<unsigned>(next) - (is_before ? 1 : 0);
    }

    unsigned size;
    bool is_low_negative;
    std::uint64_t low;  // modulo 2^64
    std::uint64_t width = 0;
    std::uint64_t whole = 0;  // with `fraction` / 2^64, the bins per value
    std::uint64_t fraction = 0;

private:
    ANYLANE_INLINE static std::uint64_t upper_half(std::uint64_t a, std::uint64_t b) {
        ScalarInstructions::mul_hi(a, a, b);
        return a;
    }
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
