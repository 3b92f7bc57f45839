// The operators, functions and reductions of packs, and the logic of masks, against scalar code.
#include "rows.hpp"

namespace simd_test::arithmetic {

// mingw's C library rounds both of these twice, so there the CPU's instructions are the oracle.
namespace exact {
#if defined(__MINGW32__)
template <class T>
T sqrt(T a) {
    if constexpr (sizeof(T) == 4) asm("sqrtss %0, %0" : "+x"(a));
    else asm("sqrtsd %0, %0" : "+x"(a));
    return a;
}
template <class T>
T fma(T a, T b, T c) {
    if constexpr (sizeof(T) == 4) asm("vfmadd231ss %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
    else asm("vfmadd231sd %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
    return c;
}
#else
using std::fma;
using std::sqrt;
#endif
}  // namespace exact

// Integers as 64 bits without a sign, in which overflow wraps.
template <class T>
auto wide(T value) {
    if constexpr (std::is_integral_v<T>) return static_cast<uint64_t>(value);
    else return value;
}

template <class T>
T quotient(T a, T b) {
    if constexpr (std::is_integral_v<T> && std::is_signed_v<T>)
        if (b == -1) return static_cast<T>(0 - wide(a));
    return static_cast<T>(a / b);
}

template <class T>
T remainder_of(T a, T b) {
    return static_cast<T>(wide(a) - wide(quotient(a, b)) * wide(b));
}

template <class T>
T nonzero(T value) {
    return value == 0 ? T{1} : value;
}

// The bits of a random count that are kept, so that it is often within the lane, and often too long or negative.
template <class T>
constexpr auto count_bits = static_cast<T>((16 * sizeof(T) - 1) | uint64_t{1} << (8 * sizeof(T) - 1));

// Shifts by one bit at a time. A negative count is a very long one.
template <class T>
T shifted(T value, T count, bool left) {
    for (uint64_t i = 0; i < std::min<uint64_t>(static_cast<uint64_t>(count), 64); ++i)
        value = static_cast<T>(left ? wide(value) << 1 : value >> 1);
    return value;
}

// The documented order: the upper half onto the lower, with an odd width split at a power of two.
template <class T, class Op>
T fold(const T* lanes, int count, Op op) {
    if (count == 1) return lanes[0];
    int half = 1;
    while (2 * half < count) half *= 2;
    if (2 * half != count) return op(fold(lanes, half, op), fold(lanes + half, count - half, op));
    T folded[32];
    for (int i = 0; i < half; ++i) folded[i] = op(lanes[i], lanes[half + i]);
    return fold(folded, half, op);
}

template <class T>
T sum(T a, T b) {
    return static_cast<T>(wide(a) + wide(b));
}

template <class T>
T product(T a, T b) {
    return static_cast<T>(wide(a) * wide(b));
}

// Adding zero makes -0 and +0 alike.
template <class T>
T extreme(const T* lanes, int count, bool largest) {
    T best = lanes[0];
    for (int i = 1; i < count; ++i)
        if (best != best || (largest ? lanes[i] > best : lanes[i] < best)) best = lanes[i];
    return static_cast<T>(best + 0);
}

template <class T>
T masked_sum(const T* lanes, MaskBits on, int count) {
    T kept[64];
    for (int i = 0; i < count; ++i) kept[i] = on[i] ? lanes[i] : T{0};
    return fold(kept, count, sum<T>);
}

// The value of a pack or a mask after a statement that changes it as `v`.
#define AFTER(start, ...)                                                                                              \
    [&]() ANYLANE_INLINE_LAMBDA {                                                                                      \
        auto v = start;                                                                                                \
        __VA_ARGS__;                                                                                                   \
        return v;                                                                                                      \
    }()

struct Operators {
    template <class Side>
    ANYLANE_INLINE static void run(Side& side) {
        SIMD_OPERANDS;
        CHECK_LANES(T, a + b, wide(a[i]) + wide(b[i]))
        CHECK_LANES(T, a - b, wide(a[i]) - wide(b[i]))
        CHECK_LANES(T, a * b, wide(a[i]) * wide(b[i]))
        CHECK_LANES(T, -a, -wide(a[i]))
        CHECK_LANES(T, 3 - a, 3 - wide(a[i]))
        CHECK_LANES(bool, a == b, a[i] == b[i])
        CHECK_LANES(bool, a != b, a[i] != b[i])
        CHECK_LANES(bool, a < b, a[i] < b[i])
        CHECK_LANES(bool, a <= b, a[i] <= b[i])
        CHECK_LANES(bool, a > b, a[i] > b[i])
        CHECK_LANES(bool, a >= b, a[i] >= b[i])
        CHECK_LANES(T, select(m, a, b), m[i] ? a[i] : b[i])
        CHECK_LANES(T, min(a, b), b[i] < a[i] ? b[i] : a[i])
        CHECK_LANES(T, max(a, b), a[i] < b[i] ? b[i] : a[i])
        if constexpr (std::is_integral_v<T>) {
            CHECK_LANES(T, a / select(b == 0, 1, b), quotient(a[i], nonzero(b[i])))
            CHECK_LANES(T, a % select(b == 0, 1, b), remainder_of(a[i], nonzero(b[i])))
            CHECK_LANES(T, a & b, a[i] & b[i])
            CHECK_LANES(T, a | b, a[i] | b[i])
            CHECK_LANES(T, a ^ b, a[i] ^ b[i])
            CHECK_LANES(T, ~a, ~a[i])
            CHECK_LANES(T, a << (b & T{count_bits<T>}), shifted<T>(a[i], b[i] & count_bits<T>, true))
            CHECK_LANES(T, a >> (b & T{count_bits<T>}), shifted<T>(a[i], b[i] & count_bits<T>, false))
            CHECK_LANES(T, a << (c[0] & count_bits<T>), shifted<T>(a[i], c[0] & count_bits<T>, true))
            CHECK_LANES(T, a >> (c[0] & count_bits<T>), shifted<T>(a[i], c[0] & count_bits<T>, false))
            CHECK_LANES(T, abs(a), a[i] > 0 ? wide(a[i]) : 0 - wide(a[i]))
        } else {
            CHECK_LANES(T, a / b, a[i] / b[i])
            CHECK_LANES(T, abs(a), std::fabs(a[i]))
            CHECK_LANES(T, sqrt(a), exact::sqrt(a[i]))
            CHECK_LANES(T, fma(a, b, c), exact::fma(a[i], b[i], c[i]))
        }
        CHECK_VALUE(T, reduce(a), fold(a, n, sum<T>))
        CHECK_VALUE(T, reduce_min(a) + 0, extreme(a, n, false))
        CHECK_VALUE(T, reduce_max(a) + 0, extreme(a, n, true))
    }
};

// Forms that are made of the operators, and so need few types.
struct Assignments {
    template <class Side>
    ANYLANE_INLINE static void run(Side& side) {
        SIMD_OPERANDS;
        CHECK_LANES(T, AFTER(a, where(m, v) = b), m[i] ? b[i] : a[i])
        CHECK_LANES(T, AFTER(a, where(m, v) += b), m[i] ? sum(a[i], b[i]) : a[i])
        CHECK_LANES(T, AFTER(a, where(m, v) -= 2), m[i] ? wide(a[i]) - 2 : wide(a[i]))
        CHECK_LANES(T, AFTER(a, where(m, v) *= b), m[i] ? product(a[i], b[i]) : a[i])
        CHECK_LANES(T, AFTER(a, where(b != 0, v) /= b), b[i] != 0 ? quotient(a[i], b[i]) : a[i])
        CHECK_LANES(T, AFTER(a, v += b; v -= c; v *= 2; v /= 4),
                    product(static_cast<T>(wide(a[i]) + wide(b[i]) - wide(c[i])), T{2}) / 4)
        CHECK_LANES(T, AFTER(a, ++v), wide(a[i]) + 1)
        CHECK_LANES(T, AFTER(a, v--), wide(a[i]) - 1)
        CHECK_LANES(T, AFTER(+a, v = v++), a[i])
        CHECK_LANES(T, AFTER(a, v[n - 1] = c[0]), i == n - 1 ? c[0] : a[i])
        CHECK_LANES(T, P(c[0]), c[0])
        CHECK_LANES(T, select(m, T{1}, T{2}), m[i] ? 1 : 2)
        CHECK_LANES(bool, !a, a[i] == 0)
        if constexpr (std::is_integral_v<T>) {
            CHECK_LANES(T, AFTER(a, where(b != 0, v) %= b), b[i] != 0 ? remainder_of(a[i], b[i]) : a[i])
            CHECK_LANES(T, AFTER(a, where(m, v) &= b), m[i] ? a[i] & b[i] : a[i])
            CHECK_LANES(T, AFTER(a, where(m, v) |= b), m[i] ? a[i] | b[i] : a[i])
            CHECK_LANES(T, AFTER(a, where(m, v) ^= b), m[i] ? a[i] ^ b[i] : a[i])
            CHECK_LANES(T, AFTER(a, where(m, v) <<= b & 15), shifted<T>(a[i], m[i] ? b[i] & 15 : 0, true))
            CHECK_LANES(T, AFTER(a, where(m, v) >>= 3), a[i] >> (m[i] ? 3 : 0))
            CHECK_LANES(T, AFTER(a, v %= 7; v ^= b; v |= 1; v &= c; v >>= 1; v <<= 2),
                        wide((((a[i] % 7 ^ b[i]) | 1) & c[i]) >> 1) << 2)
            CHECK_LANES(T, 1 << (b & 15), shifted<T>(1, b[i] & 15, true))
        }
        CHECK_VALUE(T, reduce(a, al::multiplies{}), fold(a, n, product<T>))
        CHECK_VALUE(T, reduce(a, m), masked_sum(a, m, n))
        CHECK_VALUE(T, reduce(a, al::vectorized(al::plus{})), fold(a, n, sum<T>))
        CHECK_VALUE(T, a.reduce([](T, T right) { return right; }), a[n - 1])
    }
};

inline uint64_t first_bits(uint64_t bits, int count) { return bits << (64 - count) >> (64 - count); }

inline int find_lane(MaskBits on, int from, int end, int step) {
    while (from != end && !on[from]) from += step;
    return from;
}

// The bools are one byte each.
ANYLANE_INLINE bool* bools(uint8_t* bytes) { return reinterpret_cast<bool*>(bytes); }

struct Masks {
    template <class Side>
    ANYLANE_INLINE static void run(Side& side) {
        SIMD_OPERANDS;
        [[maybe_unused]] const bool flag = k[0] > 0;
        CHECK_LANES(bool, m, m[i])
        CHECK_LANES(bool, !m, !m[i])
        CHECK_LANES(bool, m&(a < b), m[i] && a[i] < b[i])
        CHECK_LANES(bool, m | (a < b), m[i] || a[i] < b[i])
        CHECK_LANES(bool, m ^ (a < b), m[i] != (a[i] < b[i]))
        CHECK_LANES(bool, m == (a < b), m[i] == (a[i] < b[i]))
        CHECK_LANES(bool, m&& k > 1, m[i] && k[i] > 1)
        CHECK_LANES(bool, k > 1 || m, m[i] || k[i] > 1)
        CHECK_LANES(bool, AFTER(m, v ^= flag; v &= a < b; v |= !flag && m),
                    (m[i] != flag && a[i] < b[i]) || (!flag && m[i]))
        CHECK_LANES(bool, select(m, a < b, a < c), m[i] ? a[i] < b[i] : a[i] < c[i])
        CHECK_LANES(bool, AFTER(m, v[n - 1] = flag), i == n - 1 ? flag : m[i])
        CHECK_VALUE(int, any_of(m), first_bits(m.bits, n) != 0)
        CHECK_VALUE(int, none_of(!m), first_bits(~m.bits, n) == 0)
        CHECK_VALUE(int, all_of(m), first_bits(~m.bits, n) == 0)
        CHECK_VALUE(int, reduce_count(m), __builtin_popcountll(first_bits(m.bits, n)))
        CHECK_VALUE(int, reduce_min_index(m), find_lane(m, 0, n, 1))
        CHECK_VALUE(int, reduce_max_index(m), find_lane(m, n - 1, -1, -1))
        CHECK_MEMORY(uint8_t, n, (m.store(bools(to)), (!P::mask_type::load(bools(to))).store(bools(to))), !m[i])
        CHECK_MEMORY(uint8_t, n, (a < b).store(bools(to), m), m[i] ? a[i] < b[i] : untouched)
    }
};

#undef AFTER

TEST_CASE("integer packs compute like scalars that wrap") {
    check_rows<int8_t, natural, Operators, Masks>();
    check_rows<uint8_t, natural, Operators>();
    check_rows<int16_t, natural, Operators>();
    check_rows<uint16_t, natural, Operators>();
    check_rows<int32_t, natural, Operators, Assignments>();
    check_rows<uint32_t, natural, Operators>();
    check_rows<int64_t, natural, Operators>();
    check_rows<uint64_t, natural, Operators>();
}

TEST_CASE("float packs compute like scalars") {
    check_rows<float, natural, Operators, Masks>();
    check_rows<double, natural, Operators, Masks>();
}

TEST_CASE("packs of odd widths ignore their padding") {
    check_rows<int16_t, 3, Operators, Masks>();
    check_rows<float, 3, Operators, Assignments>();
}

}  // namespace simd_test::arithmetic
