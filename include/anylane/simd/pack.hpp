// Simd: its storage, construction, loads and stores.
#pragma once

#include <anylane/simd/apply_half.hpp>
#include <anylane/simd/lane_access.hpp>

namespace anylane {
namespace detail {

// The lanes that a pack of N stores. Those past N hold no meaning, but are always initialised.
template <int N>
inline constexpr int padded = next_power_of_two(N);

// At most 16, on every instruction set: that is enough for a GPU's wide access, and avoids g++'s ABI notes.
template <class T, int N>
inline constexpr std::size_t pack_alignment = [] {
    const std::size_t bytes = sizeof(T) * padded<N>;
    return larger(alignof(T), smaller<std::size_t>(16, bytes & (0 - bytes)));
}();

// Only NVIDIA's compiler needs more than the elements' own alignment for a wide access.
inline constexpr bool allows_unaligned_wide_access = ANYLANE_DEVICE_PASS && !ANYLANE_HAS_CUDA;

// Copies `Count` elements in pieces of `Piece` bytes, each of which a GPU moves with one instruction.
template <std::size_t Piece, int Count, class T>
ANYLANE_INLINE void copy_wide(T* to, const T* from) {
    using Word = Unsigned<smaller<std::size_t>(Piece, 4)>;
#if ANYLANE_HAS_HIP && ANYLANE_DEVICE_PASS
    // A vector, since the compiler splits a struct and then merges its last store with that of a row's end.
    // NOLINTNEXTLINE(modernize-use-using): only a typedef lowers the alignment
    typedef Word Words __attribute__((may_alias, vector_size(Piece), aligned(alignof(T))));
#elif ANYLANE_DEVICE_PASS && !ANYLANE_HAS_CUDA
    // SPIR-V has no vector of one lane.
    typedef Word Vector __attribute__((vector_size(Piece)));
    typedef std::conditional_t<(Piece > 4), Vector, Word> Words __attribute__((may_alias, aligned(alignof(T))));
#else
    struct __attribute__((may_alias, aligned(Piece))) Words {
        Word word[Piece / sizeof(Word)];
    };
#endif
    ANYLANE_UNROLL
    for (std::size_t i = 0; i < Count * sizeof(T) / Piece; ++i)
        reinterpret_cast<Words*>(to)[i] = reinterpret_cast<const Words*>(from)[i];
}

template <class T, int N, class Isa>
using PackBase = LaneAccess<Simd<T, N, Isa>, T, N, T[padded<N>], pack_alignment<T, N>>;

}  // namespace detail

/// N lanes of T. The layout depends on T and N alone, so a pack may be a kernel's argument or an array's element.
template <Element T, int N, InstructionSet Isa>
class Simd : public detail::PackBase<T, N, Isa> {
    using Base = detail::PackBase<T, N, Isa>;
    using Base::lanes_;
    static constexpr int stored = detail::padded<N>;
    static constexpr std::size_t alignment = detail::pack_alignment<T, N>;
    static constexpr bool uses_wide_access = N == stored && detail::uses_gpu_code<Isa>;

public:
    using value_type = T;
    using mask_type = SimdMask<T, N, Isa>;
    using isa_type = Isa;

    /// Uninitialised, like a scalar. `Simd{}` is all zeros.
    Simd() = default;

    /// One value in all lanes. Its type must lose nothing in T, unless it is a constant that fits.
    template <detail::Lossless<T> U>
    ANYLANE_INLINE Simd(U value) {
        detail::apply<detail::op::broadcast, Isa, stored>(data(), detail::Uniform<T>{static_cast<T>(value)});
    }

    template <detail::MaybeLossy<T> U>
    ANYLANE_FN consteval Simd(U constant) : Base(detail::FromLanes{}) {
        for (T& lane : lanes_) lane = detail::exactly<T>(constant);
    }

    /// One value per lane.
    template <std::convertible_to<T> First, std::convertible_to<T>... Values>
        requires(1 + sizeof...(Values) == N && N > 1)
    ANYLANE_INLINE constexpr Simd(First first, Values... values)
        : Base(detail::FromLanes{}, static_cast<T>(first), static_cast<T>(values)...) {}

    /// Lane i is `generator(i)`, where i is a compile-time constant that converts to `int`.
    template <detail::Generator<T> F>
    ANYLANE_INLINE explicit constexpr Simd(F generator) : Simd(generator, std::make_integer_sequence<int, N>{}) {}

    /// The same lanes, from another instruction set.
    template <class Other>
    ANYLANE_INLINE Simd(const Simd<T, N, Other>& other) {
        detail::apply<detail::op::copy, Isa, stored>(data(), other.data());
    }

    ANYLANE_INLINE constexpr T& operator[](Index lane) { return lanes_[this->checked(lane)]; }
    ANYLANE_INLINE constexpr T operator[](Index lane) const { return lanes_[this->checked(lane)]; }
    ANYLANE_INLINE constexpr T* data() { return lanes_; }
    ANYLANE_INLINE constexpr const T* data() const { return lanes_; }

    /// Reads N elements, at any alignment.
    ANYLANE_INLINE static Simd load(const T* from) {
        if constexpr (uses_wide_access)
            if (detail::allows_unaligned_wide_access || detail::is_aligned(from, alignment)) return load_wide(from);
        Simd result;
        result.clear_padding();
        copy_lanes<N>(result.data(), from);
        return result;
    }

    /// Reads N elements from a multiple of `alignof(Simd)`.
    ANYLANE_INLINE static Simd load(const T* from, Aligned) {
        detail::check_aligned(from, alignment);
        if constexpr (uses_wide_access) return load_wide(from);
        else return load(from);
    }

    /// Reads the lanes that are on, and touches no other memory. The rest come from `otherwise`.
    ANYLANE_INLINE static Simd load(const T* from, const mask_type& mask, const Simd& otherwise = Simd(T{})) {
        Simd result;
        detail::apply<detail::op::load_masked, Isa, stored>(result.data(), detail::Address<const T>{from},
                                                            mask.anylane_without_padding().data(), otherwise.data());
        return result;
    }

    ANYLANE_INLINE void store(T* to) const {
        if constexpr (uses_wide_access)
            if (detail::allows_unaligned_wide_access || detail::is_aligned(to, alignment))
                return detail::copy_wide<alignment, N>(to, data());
        copy_lanes<N>(to, data());
    }

    ANYLANE_INLINE void store(T* to, Aligned) const {
        detail::check_aligned(to, alignment);
        if constexpr (uses_wide_access) detail::copy_wide<alignment, N>(to, data());
        else copy_lanes<N>(to, data());
    }

    /// Writes the lanes that are on. The other elements are neither read nor rewritten.
    ANYLANE_INLINE void store(T* to, const mask_type& mask) const {
        detail::apply<detail::op::store_masked, Isa, stored>(detail::Address<T>{to},
                                                             mask.anylane_without_padding().data(), data());
    }

private:
    ANYLANE_ANY_SPACE
    template <class F, int... Lane>
    ANYLANE_INLINE constexpr Simd(F& generator, std::integer_sequence<int, Lane...>)
        : Base(detail::FromLanes{}, static_cast<T>(generator(detail::Constant<Lane>{}))...) {}

    ANYLANE_INLINE static Simd load_wide(const T* from) {
        Simd result;
        detail::copy_wide<alignment, N>(result.data(), from);
        return result;
    }

    ANYLANE_INLINE void clear_padding() {
        if constexpr (N != stored) *this = Simd(T{});
    }

    // An odd width moves as powers of two, largest first.
    template <int Count>
    ANYLANE_INLINE static void copy_lanes(T* to, const T* from) {
        constexpr int first = detail::padded<Count + 1> / 2;
        detail::apply<detail::op::copy, Isa, first>(to, from);
        if constexpr (Count > first) copy_lanes<Count - first>(to + first, from + first);
    }
};

namespace detail {

template <class P>
ANYLANE_INLINE auto operand(const P& pack) {
    if constexpr (AnySimd<P>) return pack.data();
    else return pack;
}

// The result of an operation on packs and `Uniform` scalars.
template <class Op, class Result, class... Operands>
ANYLANE_INLINE Result map(const Operands&... operands) {
    Result result;
    detail::apply<Op, typename Result::isa_type, padded<Result::size()>>(result.data(), detail::operand(operands)...);
    return result;
}

// The same, with integer lanes taken as unsigned, so that overflow wraps.
template <class Op, class P, std::same_as<P>... Rest>
ANYLANE_INLINE P map_wrapping(const P& first, const Rest&... rest) {
    if constexpr (IntegerSimd<P>) {
        using U = std::make_unsigned_t<typename P::value_type>;
        P result;
        apply<Op, typename P::isa_type, padded<P::size()>>(reinterpret_cast<U*>(result.data()),
                                                           reinterpret_cast<const U*>(first.data()),
                                                           reinterpret_cast<const U*>(rest.data())...);
        return result;
    } else {
        return map<Op, P>(first, rest...);
    }
}

// Whether the set has masked load and store instructions for the registers of P.
template <class P>
inline constexpr bool has_masked_access = [] {
#if ANYLANE_DEVICE_PASS
    return false;
#else
    using T = typename P::value_type;
    using Isa = typename P::isa_type;
    return HasInstruction<op::store_masked, Isa, register_lanes<Isa, padded<P::size()>, T*>, Address<T>,
                          const Signed<sizeof(T)>*, const T*>;
#endif
}();

template <class T, int Count>
struct LaneTable {
    T lanes[Count];
};

template <class T, int Count>
inline constexpr LaneTable<T, Count> lane_number_table = [] {
    LaneTable<T, Count> table{};
    for (int lane = 0; lane < Count; ++lane) table.lanes[lane] = static_cast<T>(lane);
    return table;
}();

// {0, 1, 2, ...}, in the padding too.
template <class P>
ANYLANE_INLINE P lane_numbers() {
    using T = typename P::value_type;
    constexpr int count = padded<P::size()>;
    P result;
    if constexpr (uses_gpu_code<typename P::isa_type>) {
        ANYLANE_UNROLL
        for (int lane = 0; lane < count; ++lane) result.data()[lane] = static_cast<T>(lane);
    } else {
        apply<op::copy, typename P::isa_type, count>(result.data(), +lane_number_table<T, count>.lanes);
    }
    return result;
}

}  // namespace detail
}  // namespace anylane
