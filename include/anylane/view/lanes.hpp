// Lanes: the run of elements that one call of a SIMD kernel works on.
#pragma once

#include <anylane/core/shape.hpp>
#include <anylane/simd/operators.hpp>

namespace anylane {
namespace detail {

// Whether a CPU thread writes whole cache lines with non-temporal stores.
class StorePolicy {
public:
    static constexpr std::size_t line_bytes = 64;

    ANYLANE_INLINE explicit StorePolicy(bool streams) : must_be_zero_(streams ? line_bytes - 1 : ~std::uintptr_t{0}) {}

    ANYLANE_INLINE bool streams(const void* to) const {
        return (reinterpret_cast<std::uintptr_t>(to) & must_be_zero_) == 0;
    }

    // Called when a kernel accesses its output again, which after a non-temporal store would be a cache miss.
    ANYLANE_INLINE void stop_streaming() { *this = StorePolicy(false); }

private:
    std::uintptr_t must_be_zero_;
};

}  // namespace detail

/// For `for_each_simd<Wide<T>>`: packs of four registers where the CPU has 32, for a long chain of dependent
/// operations.
template <Element T>
struct Wide {};

/// For `for_each_simd<Narrow<T>>`: one lane on a GPU, for a kernel of so many values that its registers would run out.
/// A CPU's packs are those of T.
template <Element T>
struct Narrow {};

/// A kernel's `at`: up to N neighbours along the last axis. Only a `Partial` run, at a row's end, has dead lanes.
template <class T, int N, class Isa, int Rank, bool Partial>
class Lanes {
public:
    using value_type = T;
    using isa_type = Isa;
    static constexpr int rank = Rank;
    static constexpr bool is_partial = Partial;

    ANYLANE_INLINE explicit Lanes(const Point<Rank>& first, int count = N, detail::StorePolicy* policy = nullptr)
        : first_(first), count_(count), policy_(policy) {}

    /// The width of this run's packs.
    ANYLANE_INLINE static constexpr int size() { return N; }

    /// How many lanes are live: the first ones, and at least one.
    ANYLANE_INLINE int count() const { return Partial ? count_ : N; }

    /// The first lane's position: an `Index` at rank 1, else a `Point`.
    ANYLANE_INLINE detail::Position<Rank> index() const { return detail::to_position(first_); }

    /// The live lanes.
    template <class U = T>
    ANYLANE_INLINE SimdMask<U, N, detail::WithoutDeadLanes<Isa>> mask() const {
        if constexpr (Partial) return detail::first_lanes<SimdMask<U, N, detail::WithoutDeadLanes<Isa>>>(count_);
        else return true;
    }

    /// As many lanes, starting at another position of any rank.
    template <AnyShape Position>
    ANYLANE_INLINE auto to(Position first) const {
        return Lanes<T, N, Isa, detail::rank_of<Position>, Partial>(detail::to_shape(first), count_);
    }

    ANYLANE_INLINE Lanes operator+(const Point<Rank>& offset) const { return Lanes(first_ + offset, count_, policy_); }
    ANYLANE_INLINE Lanes operator-(const Point<Rank>& offset) const { return Lanes(first_ - offset, count_, policy_); }

    // Null unless the launch may use non-temporal stores.
    ANYLANE_INLINE detail::StorePolicy* anylane_store_policy() const { return policy_; }

private:
    Point<Rank> first_;
    int count_;
    detail::StorePolicy* policy_;
};

namespace detail {

template <class At>
inline constexpr bool is_lanes = false;
template <class T, int N, class Isa, int Rank, bool Partial>
inline constexpr bool is_lanes<Lanes<T, N, Isa, Rank, Partial>> = true;

// The lanes that suit T. Two registers hide the latency of a chain of dependent operations; a GPU thread takes 16
// bytes.
template <class T, class Isa>
inline constexpr int natural_width = [] {
    const int bytes = std::is_same_v<Isa, isa::Gpu> ? 16 : 2 * Isa::register_bytes;
    return smaller(64, larger(1, bytes / next_power_of_two(sizeof(T))));
}();

template <class T, class Isa>
inline constexpr int natural_width<Wide<T>, Isa> =
    Isa::anylane_traits.registers >= 32 ? smaller(64, 2 * natural_width<T, Isa>) : natural_width<T, Isa>;

template <class T, class Isa>
inline constexpr int natural_width<Narrow<T>, Isa> = std::is_same_v<Isa, isa::Gpu> ? 1 : natural_width<T, Isa>;

template <class T>
struct LaneElement : std::type_identity<T> {};
template <class T>
struct LaneElement<Wide<T>> : LaneElement<T> {};
template <class T>
struct LaneElement<Narrow<T>> : LaneElement<T> {};

// The `at` of `for_each_simd<T>`.
template <class T, class Isa, int Rank, bool Partial>
using LanesFor = Lanes<typename LaneElement<T>::type, natural_width<T, Isa>, Isa, Rank, Partial>;

}  // namespace detail

/// Any `Lanes`.
template <class At>
concept AnyLanes = detail::is_lanes<std::remove_cvref_t<At>>;

/// `value` in every lane of a pack as wide as `at`. A bool gives a mask.
template <AnyLanes At, Element T>
ANYLANE_INLINE auto splat(const At&, T value) {
    if constexpr (std::is_same_v<T, bool>) return typename SimdLike<typename At::value_type, At>::mask_type(value);
    else return typename detail::PackFor<T, At::size(), typename At::isa_type>::type(value);
}

/// Each lane's index on the last axis, as `static_cast<U>` gives it. Dead lanes repeat the first.
template <detail::Number U, AnyLanes At>
ANYLANE_INLINE SimdLike<U, At> lane_index(const At& at) {
    const Index first = detail::to_shape(at.index())[At::rank - 1];
    auto offsets = detail::lane_numbers<SimdLike<U, At>>();
    if constexpr (At::is_partial) offsets = select(at.template mask<U>(), offsets, U{0});
    if constexpr (std::is_same_v<U, float>) {
        // Past 2^24, rounding `first` and then the sum would round twice.
        using Exact = std::conditional_t<ANYLANE_AVOIDS_DOUBLE == 1, Index, double>;
        if (first > (1 << 24) || first < -(1 << 24)) return convert<float>(lane_index<Exact>(at));
    }
    return offsets + static_cast<U>(first);
}

}  // namespace anylane
