// The table of `isa::Portable`: the compiler's vector types and nothing else, for SVE, RISC-V V and any other CPU.
#pragma once

#include <anylane/simd/isa/portable.hpp>

#if !ANYLANE_DEVICE_PASS
namespace anylane::detail {

template <int Bytes>
struct Instructions<isa::Portable<Bytes>> : PortableInstructions {
    // Where no constraint is known to name a register for V, it passes through memory.
    template <class V>
    ANYLANE_HOST static void value_barrier(V& r, const V& a) {
        V value = a;
#if defined(__aarch64__) && !defined(__clang__)
        if constexpr (sizeof(V) == 8 || sizeof(V) == 16 || 8 * sizeof(V) == ANYLANE_VECTOR_BITS) asm("" : "+w"(value));
        else
#elif defined(__riscv_v_fixed_vlen) && defined(__riscv_v) && ANYLANE_HAS_GENERIC_BUILTINS
        if constexpr (8 * sizeof(V) == ANYLANE_VECTOR_BITS) {
            auto scalable = (__rvv_int8m1_t)(Vector<std::int8_t, sizeof(V)>)value;
            asm("" : "+vr"(scalable));
            value = (V)(Vector<std::int8_t, sizeof(V)>)scalable;
        } else
#endif
            asm("" : "+m"(value));
        r = value;
    }

#if !ANYLANE_HAS_GENERIC_BUILTINS
    // Each lane keeps its own bit of a 64-bit word's worth of lanes, and one product adds those up in the top lane.
    template <class M>
        requires(sizeof(M) >= 8)
    ANYLANE_INLINE static void mask_bits(std::uint64_t& r, const M& mask) {
        constexpr int lane_bits = 8 * sizeof(LaneOf<M>);
        constexpr int per_word = 64 / lane_bits;
        constexpr std::uint64_t ones = ~std::uint64_t{0} / (~std::uint64_t{0} >> (64 - lane_bits));
        M own;
        build(own, [](int lane) ANYLANE_INLINE_LAMBDA { return static_cast<LaneOf<M>>(1 << lane % per_word); });
        const auto words = (Vector<std::uint64_t, sizeof(M) / 8>)(mask & own) * ones >> (64 - lane_bits);
        r = 0;
        for (int word = 0; word < lanes_of<M> / per_word; ++word) r |= words[word] << word * per_word;
    }
#endif

#if !defined(__clang__)
    template <class V, class I>
    ANYLANE_INLINE static void permute(V& r, const V& a, const I& indices) {
        permute_any(r, a, indices);
    }
#endif
};

}  // namespace anylane::detail
#endif
