// Maps a shape of any rank and size onto one-dimensional launches that index in 32 bits.
#pragma once

#include <anylane/core/shape.hpp>

namespace anylane::detail {

// The most threads in one launch. A larger shape takes several. DPC++ counts them in an int, with those that fill
// blocks.
constexpr Index max_launch_threads = Index{1} << (ANYLANE_HAS_SYCL ? 28 : 31);

// nvcc heeds `restrict` only on a kernel's own parameters. So a vendor's table passes these as such, and calls the
// body's `run_restricted` with them in place of its `run`.
struct RestrictedPointers {
    static constexpr int count = 12;

    const void* at[count];
};

template <class Body>
concept HasRestrictedPointers = std::is_same_v<decltype(Body::restricted), RestrictedPointers>;

struct LaunchConfig {
    unsigned blocks;
    int threads;
    Index shared_bytes;
    unsigned rows = 1;  // of threads, in the grid and in a block; see kernel/row_loop.hpp
    int block_rows = 1;
};

// Division of numbers below 2^31 by a multiplication (Granlund and Montgomery, 1994), since GPUs have no divider.
class Divisor {
public:
    Divisor() = default;

    ANYLANE_HOST explicit Divisor(std::uint32_t value) : value_(value) {
        while ((std::uint64_t{1} << shift_) < value) ++shift_;
        magic_ = static_cast<std::uint32_t>((((std::uint64_t{1} << shift_) - value) << 32) / value + 1);
    }

    ANYLANE_HOST std::uint32_t value() const { return value_; }

    // Leaves the quotient in `n` and returns the remainder.
    ANYLANE_INLINE std::uint32_t divide(std::uint32_t& n) const {
        const std::uint32_t quotient = (static_cast<std::uint32_t>(std::uint64_t{n} * magic_ >> 32) + n) >> shift_;
        const std::uint32_t remainder = n - quotient * value_;
        n = quotient;
        return remainder;
    }

private:
    std::uint32_t value_ = 1;
    std::uint32_t magic_ = 1;
    std::uint32_t shift_ = 0;
};

// A part of a shape with at most 2^31 items, numbered in row-major order.
template <int Rank>
class LaunchBox {
public:
    ANYLANE_HOST LaunchBox(const Point<Rank>& origin, const Shape<Rank>& shape)
        : origin_(origin), size_(static_cast<std::uint32_t>(shape.product())) {
        for (int axis = 1; axis < Rank; ++axis) extents_[axis] = Divisor(static_cast<std::uint32_t>(shape[axis]));
    }

    ANYLANE_INLINE std::uint32_t size() const { return size_; }
    ANYLANE_HOST std::uint32_t row_length() const { return Rank > 1 ? extents_[Rank - 1].value() : size_; }

    ANYLANE_INLINE Point<Rank> operator[](std::uint32_t item) const {
        Point<Rank> point = origin_;
        ANYLANE_UNROLL
        for (int axis = Rank - 1; axis > 0; --axis) point[axis] += extents_[axis].divide(item);
        point[0] += item;
        return point;
    }

private:
    Point<Rank> origin_;
    Divisor extents_[Rank];
    std::uint32_t size_;
};

// Covers a shape or a box that is not empty with boxes of at most `limit` items.
template <class Domain, class Visit, int Rank = domain_rank<Domain>>
ANYLANE_HOST void for_each_box(const Domain& domain, Index limit, const Visit& visit) {
    const Shape<Rank>& shape = shape_of(domain);
    Shape<Rank> most{};
    Shape<Rank> counts{};
    for (int axis = Rank - 1; axis >= 0; --axis) {
        most[axis] = smaller(shape[axis], limit);
        counts[axis] = divide_up(shape[axis], most[axis]);
        limit /= most[axis];
    }
    for (Index box = 0; box < counts.product(); ++box) {
        const Point<Rank> origin = unflatten(box, counts) * most;
        visit(LaunchBox<Rank>(origin_of(domain) + origin, Shape<Rank>::generate([&](int axis) {
                                  return smaller(most[axis], shape[axis] - origin[axis]);
                              })));
    }
}

}  // namespace anylane::detail
