// The integer instructions that CPUs and GPUs have for one lane: a part of `ScalarInstructions`.
#pragma once

#include <anylane/core/types.hpp>

namespace anylane::detail {

template <class T>
inline constexpr int bits_in = 8 * sizeof(T);

// `byte` in every byte of an unsigned U.
template <class U>
ANYLANE_INLINE constexpr U repeat_byte(unsigned byte) {
    return static_cast<U>(std::uint64_t{0x0101010101010101} * byte);
}

// The functions that count bits take unsigned lanes.
struct ScalarIntegerInstructions {
    template <class T>
    ANYLANE_INLINE static void mul_hi(T& r, T a, T b) {
        if constexpr (sizeof(T) < 8) {
            using Wide = std::conditional_t<std::is_signed_v<T>, Signed<2 * sizeof(T)>, Unsigned<2 * sizeof(T)>>;
            r = static_cast<T>(static_cast<Wide>(a) * static_cast<Wide>(b) >> bits_in<T>);
        } else {
#if defined(__CUDA_ARCH__)
            if constexpr (std::is_signed_v<T>) r = __mul64hi(a, b);
            else r = __umul64hi(a, b);
#elif ANYLANE_DEVICE_PASS && !ANYLANE_HAS_HIP
            // From halves, since SPIR-V has no integers of 128 bits.
            constexpr std::uint64_t half = 0xFFFFFFFF;
            const auto x = static_cast<std::uint64_t>(a);
            const auto y = static_cast<std::uint64_t>(b);
            const std::uint64_t inner = (x >> 32) * (y & half) + ((x & half) * (y & half) >> 32);
            const std::uint64_t outer = (x & half) * (y >> 32) + (inner & half);
            std::uint64_t high = (x >> 32) * (y >> 32) + (inner >> 32) + (outer >> 32);
            if constexpr (std::is_signed_v<T>) high -= (a < 0 ? y : 0) + (b < 0 ? x : 0);
            r = static_cast<T>(high);
#else
            using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
            r = static_cast<T>(static_cast<Wide>(a) * b >> 64);
#endif
        }
    }

    template <class U>
    ANYLANE_INLINE static void clz(U& r, U a) {
        constexpr int unused = sizeof(U) == 8 ? 0 : 32 - bits_in<U>;
#if defined(__CUDA_ARCH__)
        r = static_cast<U>(sizeof(U) == 8 ? __clzll(a) : __clz(static_cast<int>(a)) - unused);
#else
        if (a == 0) r = bits_in<U>;
        else r = static_cast<U>(sizeof(U) == 8 ? __builtin_clzll(a) : __builtin_clz(static_cast<unsigned>(a)) - unused);
#endif
    }

#if !defined(__CUDA_ARCH__)
    template <class U>
    ANYLANE_INLINE static void ctz(U& r, U a) {
        if (a == 0) r = bits_in<U>;
        else r = static_cast<U>(sizeof(U) == 8 ? __builtin_ctzll(a) : __builtin_ctz(static_cast<unsigned>(a)));
    }
#endif

    template <class U>
    ANYLANE_INLINE static void popcount(U& r, U a) {
#if defined(__CUDA_ARCH__)
        r = static_cast<U>(sizeof(U) == 8 ? __popcll(a) : __popc(static_cast<unsigned>(a)));
#elif defined(__x86_64__) && !defined(__POPCNT__) && !defined(__clang__)
        // Here the builtin is a call. g++ knows this form, and still uses the instruction where the target has it.
        using Word = Unsigned<larger<std::size_t>(sizeof(U), 4)>;
        Word x = a;
        x -= (x >> 1) & repeat_byte<Word>(0x55);
        x = (x & repeat_byte<Word>(0x33)) + ((x >> 2) & repeat_byte<Word>(0x33));
        r = static_cast<U>(((x + (x >> 4)) & repeat_byte<Word>(0x0F)) * repeat_byte<Word>(1) >> (bits_in<Word> - 8));
#else
        r = static_cast<U>(sizeof(U) == 8 ? __builtin_popcountll(a) : __builtin_popcount(static_cast<unsigned>(a)));
#endif
    }

    // NVIDIA's GPUs multiply whole words faster than 24 bits, and AMD's the other way round.
#if defined(__CUDA_ARCH__)
    ANYLANE_INLINE static void add_sat(int& r, int a, int b) {
        asm("add.sat.s32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b));
    }
    ANYLANE_INLINE static void sub_sat(int& r, int a, int b) {
        asm("sub.sat.s32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b));
    }
#elif defined(__HIP_DEVICE_COMPILE__)
    ANYLANE_INLINE static void mul24(int& r, int a, int b) { r = __mul24(a, b); }
    ANYLANE_INLINE static void mul24(unsigned& r, unsigned a, unsigned b) { r = __umul24(a, b); }

    // Narrower scalars would be promoted before they saturate.
    template <class T>
        requires(sizeof(T) >= 4)
    ANYLANE_INLINE static void add_sat(T& r, T a, T b) {
        r = __builtin_elementwise_add_sat(a, b);
    }
    template <class T>
        requires(sizeof(T) >= 4)
    ANYLANE_INLINE static void sub_sat(T& r, T a, T b) {
        r = __builtin_elementwise_sub_sat(a, b);
    }
#endif
};

}  // namespace anylane::detail
