// Runs an operation over a pack's lanes: register by register where the set has it, else lane by lane.
#pragma once

#include <anylane/simd/isa/any_cpu.hpp>
#include <anylane/simd/isa/avx512.hpp>
#include <anylane/simd/isa/neon.hpp>
#include <anylane/simd/isa/scalar.hpp>
#include <anylane/simd/isa/windows_stack.hpp>

#include <utility>

// Defines `op::name`, which calls the function of that name in `Instructions<Isa>` or `ScalarInstructions`.
#define ANYLANE_OPERATION(name)                                                                                        \
    namespace op {                                                                                                     \
    struct name {                                                                                                      \
        ANYLANE_ANY_SPACE                                                                                              \
        template <class Set, class... Args>                                                                            \
        ANYLANE_INLINE_SHALLOW static auto run(Args&&... args) -> decltype(Set::name(args...)) {                       \
            Set::name(args...);                                                                                        \
        }                                                                                                              \
    };                                                                                                                 \
    }

namespace anylane::detail {

ANYLANE_OPERATION(add)
ANYLANE_OPERATION(subtract)
ANYLANE_OPERATION(multiply)
ANYLANE_OPERATION(divide)
ANYLANE_OPERATION(modulo)
ANYLANE_OPERATION(negate)
ANYLANE_OPERATION(bit_and)
ANYLANE_OPERATION(bit_or)
ANYLANE_OPERATION(bit_xor)
ANYLANE_OPERATION(bit_not)
ANYLANE_OPERATION(shift_left)
ANYLANE_OPERATION(shift_right)
ANYLANE_OPERATION(equal)
ANYLANE_OPERATION(not_equal)
ANYLANE_OPERATION(less)
ANYLANE_OPERATION(less_equal)
ANYLANE_OPERATION(select)
ANYLANE_OPERATION(min)
ANYLANE_OPERATION(max)
ANYLANE_OPERATION(abs)
ANYLANE_OPERATION(sqrt)
ANYLANE_OPERATION(fma)
ANYLANE_OPERATION(copy)
ANYLANE_OPERATION(broadcast)
ANYLANE_OPERATION(convert)
ANYLANE_OPERATION(reinterpret)
ANYLANE_OPERATION(load_masked)
ANYLANE_OPERATION(store_masked)
ANYLANE_OPERATION(store_streaming)
ANYLANE_OPERATION(load_strided)
ANYLANE_OPERATION(gather)
ANYLANE_OPERATION(gather_masked)
ANYLANE_OPERATION(permute)
ANYLANE_OPERATION(compress)
ANYLANE_OPERATION(compress_pair)
ANYLANE_OPERATION(store_compressed)
ANYLANE_OPERATION(mask_bits)

// For lanes of 16-bit reals.
ANYLANE_OPERATION(to_float)
ANYLANE_OPERATION(from_float)
ANYLANE_OPERATION(round_to_odd_float)

// For rounding and the math functions.
ANYLANE_OPERATION(value_barrier)
ANYLANE_OPERATION(round_to_integer)
ANYLANE_OPERATION(strict_divide)
ANYLANE_OPERATION(strict_sqrt)
ANYLANE_OPERATION(estimate_reciprocal)
ANYLANE_OPERATION(estimate_rsqrt)
ANYLANE_OPERATION(scale)
ANYLANE_OPERATION(exponent)
ANYLANE_OPERATION(mantissa)

// For the integer functions, which build what a set lacks from other pack operations.
ANYLANE_OPERATION(abs_diff)
ANYLANE_OPERATION(add_sat)
ANYLANE_OPERATION(sub_sat)
ANYLANE_OPERATION(hadd)
ANYLANE_OPERATION(rhadd)
ANYLANE_OPERATION(mul_hi)
ANYLANE_OPERATION(mul24)
ANYLANE_OPERATION(clz)
ANYLANE_OPERATION(ctz)
ANYLANE_OPERATION(popcount)
ANYLANE_OPERATION(rotate)
#undef ANYLANE_OPERATION

ANYLANE_ANY_SPACE
template <class F, int... K>
ANYLANE_INLINE void for_each_constant(const F& f, std::integer_sequence<int, K...>) {
    (f(Constant<K>{}), ...);
}

// Calls `f` with the constants 0 to `Count` - 1, in order.
template <int Count, class F>
ANYLANE_INLINE void for_each_constant(const F& f) {
    detail::for_each_constant(f, std::make_integer_sequence<int, Count>{});
}

// The operands of `apply`. A plain pointer means a pack's lanes, which are loaded into registers. These are not.
template <class T>
struct Uniform {  // one value, passed as it is for all lanes
    T value;
};
template <class T>
struct Address {  // memory that only the operation itself may touch
    T* pointer;
};

template <class T>
ANYLANE_INLINE T& lane_operand(T* lanes, int lane) {
    return lanes[lane];
}
template <class T>
ANYLANE_INLINE const T& lane_operand(const Uniform<T>& operand, int) {
    return operand.value;
}
template <class T>
ANYLANE_INLINE T* lane_operand(Address<T> operand, int lane) {
    return operand.pointer + lane;
}
template <class T>
ANYLANE_INLINE StridedAddress<T> lane_operand(StridedAddress<T> operand, int lane) {
    return {operand.pointer + lane * operand.stride, operand.stride};
}

template <class Operand>
inline constexpr int lane_bytes = 1;
template <class T>
inline constexpr int lane_bytes<T*> = Number<std::remove_const_t<T>> ? sizeof(T) : highest<int>;

// How many of `Count` lanes one register takes, going by the widest operand. Below 2, registers are of no use.
template <class Isa, int Count, class... Operands>
inline constexpr int register_lanes = [] {
    int lanes = ANYLANE_DEVICE_PASS ? 0 : Count;
    ((lanes = smaller(lanes, Isa::register_bytes / lane_bytes<Operands>)), ...);
    return lanes;
}();

#if !ANYLANE_DEVICE_PASS
// One register's worth of an operand, as the instructions take it.
template <class Operand, int Lanes>
struct Loaded {
    ANYLANE_INLINE Loaded(const Operand& operand, int first) : value(lane_operand(operand, first)) {}
    std::remove_cvref_t<decltype(lane_operand(std::declval<Operand>(), 0))> value;
};

template <class T, int Lanes>
struct Loaded<T*, Lanes> {
    using Kind = Register<std::remove_const_t<T>, Lanes>;
    ANYLANE_INLINE Loaded(T* lanes, int first)
        : value(*reinterpret_cast<const typename Kind::Unaligned*>(lanes + first)) {}
    typename Kind::Type value;
};

template <class Op, class Isa, int Lanes, class... Operands>
concept HasInstruction = Lanes > 1 && requires(Loaded<Operands, Lanes>... operands) {
    Op::template run<Instructions<Isa>>(operands.value...);
};

template <class Op, class Isa, int Lanes, class Result, class... Operands>
ANYLANE_INLINE void apply_to_register(int first, Result result, Operands... operands) {
    if constexpr (std::is_pointer_v<Result>) {
        using Kind = Register<std::remove_pointer_t<Result>, Lanes>;
        typename Kind::Type value;
        Op::template run<Instructions<Isa>>(value, Loaded<Operands, Lanes>(operands, first).value...);
        *reinterpret_cast<typename Kind::Unaligned*>(result + first) = value;
    } else {
        Op::template run<Instructions<Isa>>(result.pointer + first, Loaded<Operands, Lanes>(operands, first).value...);
    }
}

template <int Lanes, int First, class V, class Make>
ANYLANE_INLINE void assemble_register(V& r, const Make& make) {
    if constexpr (lanes_of<V> == Lanes) {
        make(r, Constant<First>{});
    } else {
        Vector<LaneOf<V>, lanes_of<V> / 2> low;
        Vector<LaneOf<V>, lanes_of<V> / 2> high;
        assemble_register<Lanes, First>(low, make);
        assemble_register<Lanes, First + lanes_of<V> / 2>(high, make);
        PortableInstructions::join(r, low, high);
    }
}

// Fills `Count` lanes from the pieces of `Lanes` that `make(piece, first)` gives. Pieces are joined into whole
// registers, since g++ would send them through memory, where narrow stores stall the forwarding to a wide load.
template <class Isa, int Lanes, int Count, class T, class Make>
ANYLANE_INLINE void assemble(T* result, const Make& make) {
    constexpr int whole = Lanes * sizeof(T) < 8 ? Lanes : register_lanes<Isa, Count, T*>;
    for_each_constant<Count / whole>([&](auto k) ANYLANE_INLINE_LAMBDA {
        Vector<T, whole> value;
        assemble_register<Lanes, decltype(k)::value * whole>(value, make);
        *reinterpret_cast<typename Register<T, whole>::Unaligned*>(result + k * whole) = value;
    });
}

template <class Op, class Isa, int Lanes, int Count, class T, class... Operands>
ANYLANE_INLINE void apply_narrowing(T* result, Operands... operands) {
    assemble<Isa, Lanes, Count>(result, [&](auto& piece, int first) ANYLANE_INLINE_LAMBDA {
        Op::template run<Instructions<Isa>>(piece, Loaded<Operands, Lanes>(operands, first).value...);
    });
}

template <class Isa, int Lanes, int Count, class Result, class... Operands>
inline constexpr bool narrows = std::is_pointer_v<Result> && Lanes < register_lanes<Isa, Count, Result>;

// A fold, not a loop: g++ keeps a pack in registers only if it sees constant offsets early.
template <class Op, class Isa, int Lanes, int... K, class... Operands>
ANYLANE_INLINE void apply_to_registers(std::integer_sequence<int, K...>, Operands... operands) {
    (apply_to_register<Op, Isa, Lanes>(K * Lanes, operands...), ...);
}
#endif

// Runs Op over `Count` lanes, a power of two. The first operand takes the result.
template <class Op, class Isa, int Count, class... Operands>
ANYLANE_INLINE void apply(Operands... operands) {
#if !ANYLANE_DEVICE_PASS
    constexpr int lanes = register_lanes<Isa, Count, Operands...>;
    if constexpr (HasInstruction<Op, Isa, lanes, Operands...>) {
        if constexpr (narrows<Isa, lanes, Count, Operands...>) apply_narrowing<Op, Isa, lanes, Count>(operands...);
        else apply_to_registers<Op, Isa, lanes>(std::make_integer_sequence<int, Count / lanes>{}, operands...);
    } else
#endif
    {
        ANYLANE_UNROLL
        for (int lane = 0; lane < Count; ++lane)
            Op::template run<ScalarInstructions>(detail::lane_operand(operands, lane)...);
    }
}

}  // namespace anylane::detail
