// The instruction sets as types. A pack carries one, so that one program can hold code for several.
#pragma once

#include <anylane/core/types.hpp>

namespace anylane {
namespace detail {

// What code outside this folder may ask about a set, in place of naming it. Read these in constant expressions only.
struct IsaTraits {
    // The number of vector registers.
    int registers = 0;
    // The smallest lane that is cheap to shift by a count of its own: in one instruction, or two lanes to a register.
    std::size_t variable_shift_bytes = 1;
    // The precision of the estimates of 1 / x and 1 / sqrt(x), or 0 where dividing is as fast.
    int float_estimate_bits = 0;
    int double_estimate_bits = 0;
    // Whether `round_to_integer` is available, for registers or, where there are none, for single lanes.
    bool has_rounding = true;
    // Whether `scale`, `exponent` and `mantissa` are instructions, special values included.
    bool has_exponent_instructions = false;
    // Whether any instruction takes a mask, so that a blend costs nothing.
    bool has_mask_registers = false;
    bool has_fast_masked_stores = false;
    // Whether compressing a register is an instruction, rather than a shuffle from a table.
    bool has_compress = false;
    // Whether shuffles across 16-byte blocks are fast, for lanes of 2 bytes and more.
    bool shuffles_whole_registers = false;
    // Whether registers are so wide that the order of their stores matters, and each has a non-temporal one.
    bool has_wide_stores = false;
};

}  // namespace detail

namespace isa {

/// Plain C++, one lane at a time.
struct Reference {
    static constexpr const char* name = "reference";
    static constexpr int register_bytes = 0;
    static constexpr bool has_fma = false;
    static constexpr detail::IsaTraits anylane_traits{};
};

/// A GPU thread: scalar arithmetic, and memory accesses of up to 16 bytes.
struct Gpu {
    static constexpr const char* name = "gpu";
    static constexpr int register_bytes = 0;
    static constexpr bool has_fma = true;
    static constexpr detail::IsaTraits anylane_traits{};
};

struct Sse2 {
    static constexpr const char* name = "sse2";
    static constexpr int register_bytes = 16;
    static constexpr bool has_fma = false;
    static constexpr detail::IsaTraits anylane_traits{
        .registers = 16, .variable_shift_bytes = 8, .has_rounding = false};
};

/// AVX2 with FMA.
struct Avx2 {
    static constexpr const char* name = "avx2";
    static constexpr int register_bytes = 32;
    static constexpr bool has_fma = true;
    static constexpr detail::IsaTraits anylane_traits{
        .registers = 16, .variable_shift_bytes = 4, .float_estimate_bits = 11, .has_wide_stores = true};
};

/// AVX-512 F, CD, VL, BW and DQ.
struct Avx512 {
    static constexpr const char* name = "avx512";
    static constexpr int register_bytes = 64;
    static constexpr bool has_fma = true;
    static constexpr detail::IsaTraits anylane_traits{.registers = 32,
                                                      .variable_shift_bytes = 2,
                                                      .float_estimate_bits = 14,
                                                      .double_estimate_bits = 14,
                                                      .has_exponent_instructions = true,
                                                      .has_mask_registers = true,
                                                      .has_fast_masked_stores = true,
                                                      .has_compress = true,
                                                      .shuffles_whole_registers = true,
                                                      .has_wide_stores = true};
};

struct Neon {
    static constexpr const char* name = "neon";
    static constexpr int register_bytes = 16;
    static constexpr bool has_fma = true;
    static constexpr detail::IsaTraits anylane_traits{.registers = 32};
};

/// The compiler's own vector types of `Bytes`, which is 16, 32 or 64. It makes of them what the CPU has, such as SVE
/// or RISC-V V.
template <int Bytes>
    requires(Bytes == 16 || Bytes == 32 || Bytes == 64)
struct Portable {
    static constexpr const char* name = "portable";
    static constexpr int register_bytes = Bytes;
#if !defined(__x86_64__) && (defined(__FP_FAST_FMA) || defined(__aarch64__) || defined(__riscv_d))
    static constexpr bool has_fma = true;
#else
    static constexpr bool has_fma = false;
#endif
    static constexpr detail::IsaTraits anylane_traits{.registers = 32, .has_rounding = false};
};

/// The best set that the unit's compiler flags allow.
#if ANYLANE_UNIT_HAS_AVX512
using Native = Avx512;
#elif ANYLANE_UNIT_HAS_AVX2
using Native = Avx2;
#elif defined(__x86_64__)
using Native = Sse2;
#elif ANYLANE_VECTOR_BITS
using Native = Portable<detail::smaller(64, ANYLANE_VECTOR_BITS / 8)>;
#elif defined(__aarch64__)
using Native = Neon;
#elif __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
using Native = Portable<16>;
#else
using Native = Reference;
#endif

}  // namespace isa

/// One of the types in `isa`.
template <class I>
concept InstructionSet = requires { I::register_bytes; };

namespace detail {

// The set of a kernel's trial call, which is compiled and never run. Its packs and masks stand for the partial ones at
// a row's end, so summing their lanes is a compile error. Masking one with `at.mask()` gives it `isa::Reference`.
struct Trial : isa::Reference {};

template <class Isa>
using WithoutDeadLanes = std::conditional_t<std::is_same_v<Isa, Trial>, isa::Reference, Isa>;

template <class Isa>
struct NoDeadLanes {
    static_assert(!std::is_same_v<Isa, Trial>,
                  "anylane: this would count the dead lanes at a row's end; write reduce(pack, at.mask()), or "
                  "`mask && at.mask()` in place of a mask");
    static constexpr bool checked = true;
};

// Whether packs of Isa take a GPU's code paths: those of any set in device code, and `isa::Gpu` in the simulator too.
template <class Isa>
inline constexpr bool uses_gpu_code = ANYLANE_DEVICE_PASS || std::is_same_v<Isa, isa::Gpu>;

// Whether packs of Isa are computed in vector registers. Device code has none, whatever the set.
template <class Isa>
inline constexpr bool uses_vector_registers = !ANYLANE_DEVICE_PASS && Isa::register_bytes > 0;

// The table of a set's operations on registers, specialised in the file named for the set. Each is a static function
// that writes its first parameter and takes vectors by reference, since functions for different targets pass them
// differently. What a table lacks is done lane by lane, by `ScalarInstructions`.
template <class Isa>
struct Instructions {};

}  // namespace detail
}  // namespace anylane
