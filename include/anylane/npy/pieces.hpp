// Cuts an array into the boxes that pass through a buffer on their way to or from a file.
#pragma once

#include <anylane/core/shape.hpp>

#include <vector>

namespace anylane::detail::npy {
inline namespace ANYLANE_UNIT {

template <class T>
inline constexpr Index piece_size = (Index{2} << 20) / Index{sizeof(T)};

// The largest box of at most `most` elements that follow each other in `shape`, which is not empty.
template <int Rank>
Shape<Rank> contiguous_piece(const Shape<Rank>& shape, Index most) {
    Shape<Rank> piece{};
    for (int axis = Rank - 1; axis >= 0; --axis) {
        piece[axis] = smaller(larger<Index>(most, 1), shape[axis]);
        most /= shape[axis];
    }
    return piece;
}

// The boxes of the shape `piece`, or smaller at the far edges, that cover `shape`, in row-major order.
template <int Rank>
class Pieces {
public:
    Pieces(const Shape<Rank>& shape, const Shape<Rank>& piece) : shape_(shape), piece_(piece) {
        for (int axis = 0; axis < Rank; ++axis) counts_[axis] = divide_up(shape[axis], piece[axis]);
    }

    Index size() const { return counts_.product(); }

    Box<Rank> operator[](Index number) const {
        Box<Rank> box{detail::unflatten(number, counts_), {}};
        for (int axis = 0; axis < Rank; ++axis) {
            box.origin[axis] *= piece_[axis];
            box.shape[axis] = smaller(piece_[axis], shape_[axis] - box.origin[axis]);
        }
        return box;
    }

private:
    Shape<Rank> shape_;
    Shape<Rank> piece_;
    Shape<Rank> counts_{};
};

// Host memory that grows to the largest piece.
class Buffer {
public:
    template <class T>
    T* room_for(Index count) {
        const std::size_t size = static_cast<std::size_t>(count) * sizeof(T);
        if (bytes_.size() < size) bytes_.resize(size);
        return reinterpret_cast<T*>(bytes_.data());
    }

private:
    std::vector<char> bytes_;
};

}  // namespace unit
}  // namespace anylane::detail::npy
