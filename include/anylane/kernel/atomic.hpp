// Atomic operations on plain memory, and fences.
#pragma once

#include <anylane/backend/gpu/table.hpp>
#include <anylane/kernel/accelerator.hpp>

namespace anylane {
namespace detail {

#if ANYLANE_DEVICE_PASS
using Atomics = VendorAtomics;
#else
using Atomics = HostAtomics;
#endif

// What GPUs update atomically: 32- and 64-bit integers, float and double.
template <class T>
concept AtomicNumber = Number<T> && sizeof(T) >= 4 && !std::is_const_v<T>;

template <class T>
concept AtomicInteger = AtomicNumber<T> && Integer<T>;

// Floats are compared and moved as their bits, so that a loop on a NaN ends.
template <class T>
using BitsOf = std::conditional_t<Real<T>, Unsigned<sizeof(T)>, T>;

template <class T>
ANYLANE_INLINE BitsOf<T> to_bits(T value) {
    return __builtin_bit_cast(BitsOf<T>, value);
}

template <class T>
ANYLANE_INLINE BitsOf<T>* bits_at(T& target) {
    return reinterpret_cast<BitsOf<T>*>(&target);
}

template <class T>
ANYLANE_INLINE T wrapping_negative(T value) {
    if constexpr (Real<T>) return -value;
    else return static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(value));
}

template <Atomic Op, class T>
ANYLANE_INLINE T updated(T old, T value) {
    if constexpr (Op == Atomic::add && Real<T>) return old + value;
    else if constexpr (Op == Atomic::add)
        return static_cast<T>(static_cast<Unsigned<sizeof(T)>>(old) + static_cast<Unsigned<sizeof(T)>>(value));
    else if constexpr (Op == Atomic::min) return minimum{}(old, value);
    else if constexpr (Op == Atomic::max) return maximum{}(old, value);
    else if constexpr (Op == Atomic::bit_and) return old & value;
    else if constexpr (Op == Atomic::bit_or) return old | value;
    else if constexpr (Op == Atomic::bit_xor) return old ^ value;
    else return value;
}

// Shows the simulator an atomic load or read-modify-write.
template <class T>
ANYLANE_INLINE void note_atomic([[maybe_unused]] const T& target, [[maybe_unused]] bool is_system_update) {
#if ANYLANE_HAS_SIM && !ANYLANE_DEVICE_PASS
    if (const auto hook = __atomic_load_n(&on_atomic, __ATOMIC_RELAXED)) hook(&target, sizeof(T), is_system_update);
#endif
}

template <class T>
ANYLANE_INLINE T load_atomically(const T& source, Order order, Reach reach) {
    detail::note_atomic(source, false);
    return __builtin_bit_cast(T, Atomics::load(reinterpret_cast<const BitsOf<T>*>(&source), order, reach));
}

template <class T>
ANYLANE_INLINE T compare_exchange(T& target, T expected, T desired, Order order, Reach reach) {
    detail::note_atomic(target, reach == Reach::system);
    return __builtin_bit_cast(
        T, Atomics::compare_exchange(bits_at(target), to_bits(expected), to_bits(desired), order, reach));
}

template <Atomic Op, class T>
ANYLANE_INLINE T update_by_swaps(T& target, T value, Order order, Reach reach) {
    for (T old = load_atomically(target, Order::relaxed, reach);;) {
        const T desired = updated<Op>(old, value);
        // Most updates of a minimum change nothing, and then need not own the cache line.
        if (order == Order::relaxed && to_bits(desired) == to_bits(old)) return old;
        const T seen = compare_exchange(target, old, desired, order, reach);
        if (to_bits(seen) == to_bits(old)) return old;
        old = seen;
    }
}

template <Atomic Op, class T>
ANYLANE_INLINE T update(T& target, T value, Order order, Reach reach) {
    // A loop of swaps shows its own steps, but may end without an update.
    if (Op == Atomic::exchange || Atomics::has<Op, T> || reach == Reach::system)
        detail::note_atomic(target, reach == Reach::system);
    if constexpr (Op == Atomic::exchange) {
        return __builtin_bit_cast(T, Atomics::update<Op>(bits_at(target), to_bits(value), order, reach));
    } else if constexpr (Atomics::has<Op, T>) {
        // PCIe carries only integer addition, exchange and compare-and-swap. An AMD GPU drops the other operations.
        constexpr bool may_be_dropped = ANYLANE_HAS_HIP && ANYLANE_DEVICE_PASS && !(Op == Atomic::add && Integer<T>);
        if constexpr (may_be_dropped)
            if (reach == Reach::system) return update_by_swaps<Op>(target, value, order, reach);
        return Atomics::update<Op>(&target, value, order, reach);
    } else {
        return update_by_swaps<Op>(target, value, order, reach);
    }
}

template <Atomic Op, class Acc, class T>
ANYLANE_INLINE T update_in_block(T& target, T value, Order order) {
    if (!Acc::anylane_thread::block_atomics_are_plain()) return update<Op>(target, value, order, Reach::block);
    const T old = target;
    target = updated<Op>(old, value);
    return old;
}

ANYLANE_INLINE constexpr Reach reach_of(Scope scope) { return scope == Scope::system ? Reach::system : Reach::device; }

}  // namespace detail

/// Each returns the old value. With `acc` first it is atomic within the block only, and on a CPU a plain operation.
/// Integers wrap. `atomic_min` and `atomic_max` skip NaN, like `minimum` and `maximum`.
#define ANYLANE_ATOMIC(name, Kind, op, operand)                                                                        \
    template <detail::Kind T>                                                                                          \
    ANYLANE_INLINE T name(T& target, std::type_identity_t<T> value, Order order = Order::relaxed,                      \
                          Scope scope = Scope::device) {                                                               \
        return detail::update<detail::Atomic::op>(target, operand, order, detail::reach_of(scope));                    \
    }                                                                                                                  \
    template <AnyAccelerator Acc, detail::Kind T>                                                                      \
    ANYLANE_INLINE T name(const Acc&, T& target, std::type_identity_t<T> value, Order order = Order::relaxed) {        \
        return detail::update_in_block<detail::Atomic::op, Acc>(target, operand, order);                               \
    }
ANYLANE_ATOMIC(atomic_add, AtomicNumber, add, value)
ANYLANE_ATOMIC(atomic_sub, AtomicNumber, add, detail::wrapping_negative(value))
ANYLANE_ATOMIC(atomic_min, AtomicNumber, min, value)
ANYLANE_ATOMIC(atomic_max, AtomicNumber, max, value)
ANYLANE_ATOMIC(atomic_exchange, AtomicNumber, exchange, value)
ANYLANE_ATOMIC(atomic_and, AtomicInteger, bit_and, value)
ANYLANE_ATOMIC(atomic_or, AtomicInteger, bit_or, value)
ANYLANE_ATOMIC(atomic_xor, AtomicInteger, bit_xor, value)
#undef ANYLANE_ATOMIC

/// Stores `desired` if `target` has the bits of `expected`. Returns the old value.
template <detail::AtomicNumber T>
ANYLANE_INLINE T atomic_compare_exchange(T& target, std::type_identity_t<T> expected, std::type_identity_t<T> desired,
                                         Order order = Order::relaxed, Scope scope = Scope::device) {
    return detail::compare_exchange(target, expected, desired, order, detail::reach_of(scope));
}

template <AnyAccelerator Acc, detail::AtomicNumber T>
ANYLANE_INLINE T atomic_compare_exchange(const Acc&, T& target, std::type_identity_t<T> expected,
                                         std::type_identity_t<T> desired, Order order = Order::relaxed) {
    if (!Acc::anylane_thread::block_atomics_are_plain())
        return detail::compare_exchange(target, expected, desired, order, detail::Reach::block);
    const T old = target;
    if (detail::to_bits(old) == detail::to_bits(expected)) target = desired;
    return old;
}

/// A read and a write that may meet other workers' atomic operations.
template <detail::AtomicNumber T>
ANYLANE_INLINE T atomic_load(const T& source, Order order = Order::relaxed, Scope scope = Scope::device) {
    return detail::load_atomically(source, order, detail::reach_of(scope));
}

template <detail::AtomicNumber T>
ANYLANE_INLINE void atomic_store(T& target, std::type_identity_t<T> value, Order order = Order::relaxed,
                                 Scope scope = Scope::device) {
    detail::Atomics::store(detail::bits_at(target), detail::to_bits(value), order, detail::reach_of(scope));
}

/// Orders the caller's accesses, as `std::atomic_thread_fence` does. With `acc`, only as its block sees them.
ANYLANE_INLINE void fence(Order order = Order::seq_cst, Scope scope = Scope::device) {
    detail::Atomics::fence(order, detail::reach_of(scope));
}

template <AnyAccelerator Acc>
ANYLANE_INLINE void fence(const Acc&, Order order = Order::seq_cst) {
    if (!Acc::anylane_thread::block_atomics_are_plain()) detail::Atomics::fence(order, detail::Reach::block);
}

}  // namespace anylane
