// A warp: the workers that a GPU runs together, and what they exchange without shared memory.
#pragma once

#include <anylane/backend/intrinsics.hpp>
#include <anylane/simd/reduce.hpp>

namespace anylane {

/// What `acc.warp()` gives. Every lane of a warp must make the same calls. On a CPU a warp has one lane.
template <class Thread>
class Warp {
    using Site = detail::Site;

public:
    ANYLANE_INLINE Warp(int index, int lane, int lane_count) : index_(index), lane_(lane), lane_count_(lane_count) {}

    /// 1, 16, 32 or 64.
    ANYLANE_INLINE static constexpr int size() { return Thread::warp_size; }

    /// Which warp of the block this is, and which lane of it the caller is.
    ANYLANE_INLINE int index() const { return index_; }
    ANYLANE_INLINE int lane() const { return lane_; }

    /// `size()`, or fewer in the last warp of a block that is not a whole number of them.
    ANYLANE_INLINE int lane_count() const { return lane_count_; }

    /// Waits for the warp's lanes, and makes their writes visible to each other.
    ANYLANE_INLINE void sync([[maybe_unused]] Site site = Site()) const {
        if constexpr (size() > 1) Thread::sync_warp(members(), site);
    }

    /// The `value` of lane `source`, or the caller's own if there is no such lane.
    template <Element T>
    ANYLANE_INLINE T shuffle(const T& value, [[maybe_unused]] int source, [[maybe_unused]] Site site = Site()) const {
        if constexpr (size() == 1) return value;
        else return Thread::shuffle(value, source >= 0 && source < lane_count_ ? source : lane_, members(), site);
    }

    /// From the lane `distance` below, above, or with the bits of `pattern` flipped.
    template <Element T>
    ANYLANE_INLINE T shuffle_up(const T& value, int distance, Site site = Site()) const {
        return shuffle(value, lane_ - distance, site);
    }
    template <Element T>
    ANYLANE_INLINE T shuffle_down(const T& value, int distance, Site site = Site()) const {
        return shuffle(value, lane_ + distance, site);
    }
    template <Element T>
    ANYLANE_INLINE T shuffle_xor(const T& value, int pattern, Site site = Site()) const {
        return shuffle(value, lane_ ^ pattern, site);
    }

    /// Bit i is lane i's vote.
    ANYLANE_INLINE std::uint64_t ballot(bool vote, [[maybe_unused]] Site site = Site()) const {
        if constexpr (size() == 1) return vote ? 1 : 0;
        else return Thread::ballot(vote, members(), site);
    }

    ANYLANE_INLINE bool any(bool vote, Site site = Site()) const { return ballot(vote, site) != 0; }
    ANYLANE_INLINE bool all(bool vote, Site site = Site()) const { return ballot(vote, site) == members(); }

private:
    ANYLANE_INLINE std::uint64_t members() const { return ~std::uint64_t{0} >> (64 - lane_count_); }

    int index_;
    int lane_;
    int lane_count_;
};

namespace detail {

// `op` on two scalars, in their own type.
template <class T, class Op>
ANYLANE_INLINE T combine(const Op& op, const T& a, const T& b) {
    return static_cast<T>(detail::call_on_scalars(op, a, b));
}

// Combines the first `live` lanes' values in order, and leaves the result in lane 0. The other lanes' values are not
// passed to `op`.
template <class Thread, class T, class Op>
ANYLANE_INLINE T reduce_to_first_lane(const Warp<Thread>& warp, T value, const Op& op, int live, Site site) {
    ANYLANE_UNROLL
    for (int distance = 1; distance < Thread::warp_size; distance *= 2) {
        const T later = warp.shuffle_down(value, distance, site);
        if (warp.lane() + distance < live) value = detail::combine(op, value, later);
    }
    return value;
}

}  // namespace detail

/// Combines one value per lane, in lane order, and gives every lane the result. `op` is associative.
template <class Thread, Element T, class Op = plus>
ANYLANE_INLINE T reduce(const Warp<Thread>& warp, const T& value, Op op = {}, detail::Site site = detail::Site()) {
    return warp.shuffle(detail::reduce_to_first_lane(warp, value, op, warp.lane_count(), site), 0, site);
}

/// The values of the lanes up to the caller's, combined in order.
template <class Thread, Element T, class Op = plus>
ANYLANE_INLINE T inclusive_scan(const Warp<Thread>& warp, T value, Op op = {}, detail::Site site = detail::Site()) {
    ANYLANE_UNROLL
    for (int distance = 1; distance < Thread::warp_size; distance *= 2) {
        const T earlier = warp.shuffle_up(value, distance, site);
        if (warp.lane() >= distance) value = detail::combine(op, earlier, value);
    }
    return value;
}

}  // namespace anylane
