// Decomposition: a shape cut into one block for each rank.
#pragma once

#include <anylane/interop/mpi/agreement.hpp>
#include <anylane/interop/mpi/communicator.hpp>

namespace anylane {
namespace detail::ranks {

// An extent in parts, of which the first few are longer by one.
struct Split {
    ANYLANE_HOST Index begin(Index part) const { return part * (extent / parts) + smaller(part, extent % parts); }
    ANYLANE_HOST Index length(Index part) const { return begin(part + 1) - begin(part); }

    ANYLANE_HOST Index owner(Index cell) const {
        const Index longer = extent % parts;
        return cell < begin(longer) ? cell / length(0) : longer + (cell - begin(longer)) / (extent / parts);
    }

    Index extent;
    Index parts;
};

// The cells of the largest block, with a layer on each face that may have a neighbour: its work and its messages.
template <int Rank>
ANYLANE_HOST double cost_of(const Shape<Rank>& shape, const Shape<Rank>& grid) {
    double cells = 1;
    for (int axis = 0; axis < Rank; ++axis)
        cells *= static_cast<double>(divide_up(shape[axis], grid[axis])) +
                 static_cast<double>(smaller<Index>(grid[axis] - 1, 2));
    return cells;
}

// Fills in the zeros of `grid`, from `axis` on, so that those axes hold `ranks` blocks at the least cost. A tie cuts
// the slower axis, whose faces are contiguous. All zeros if there is no way.
template <int Rank>
ANYLANE_HOST Shape<Rank> completed(const Shape<Rank>& shape, const Shape<Rank>& grid, Index ranks, int axis = 0) {
    if (axis == Rank) return ranks == 1 ? grid : Shape<Rank>{};
    Shape<Rank> best{};
    for (Index parts = ranks; parts >= (axis + 1 == Rank ? ranks : 1); --parts) {
        if (ranks % parts != 0 || (grid[axis] != 0 && grid[axis] != parts)) continue;
        Shape<Rank> next = grid;
        next[axis] = parts;
        next = completed(shape, next, ranks / parts, axis + 1);
        if (next[0] != 0 && (best[0] == 0 || cost_of(shape, next) < cost_of(shape, best))) best = next;
    }
    return best;
}

}  // namespace detail::ranks

namespace mpi {

/// A shape cut into a grid of blocks, which the ranks own in row-major order. Along an axis the first few blocks are
/// longer by one cell, and the last are empty if there are more blocks than cells.
template <int Rank>
class Decomposition {
public:
    /// Collective. `grid` gives the blocks along each axis. Its zeros are chosen to keep blocks and their faces small.
    ANYLANE_HOST Decomposition(const Communicator& communicator, const Shape<Rank>& shape, const Shape<Rank>& grid = {})
        : communicator_(communicator), shape_(shape) {
        const char* const call = "mpi::Decomposition";
        detail::ranks::check_may_communicate(call);
        const detail::ranks::Preparation preparation([&] {
            const std::string place = detail::concat("rank ", communicator.rank());
            detail::checked_size(call, place, shape);
            grid_ = detail::ranks::completed(shape, grid, communicator.size());
            if (grid_[0] == 0)
                detail::fail(call, " on ", place, ": the grid ", grid, " cannot have ", communicator.size(),
                             " blocks, one for each rank; write 0 for an axis that may have any number");
        });
        detail::ranks::agree(call, detail::ranks::group_of(communicator), preparation, to_string());
    }

    ANYLANE_HOST const Communicator& communicator() const { return communicator_; }
    ANYLANE_HOST Shape<Rank> shape() const { return shape_; }
    ANYLANE_HOST Shape<Rank> grid() const { return grid_; }

    /// This rank's cells, within the whole shape.
    ANYLANE_HOST Box<Rank> block() const { return block(communicator_.rank()); }

    /// Any rank's.
    ANYLANE_HOST Box<Rank> block(int rank) const {
        detail::ranks::check_rank("mpi::Decomposition::block", detail::ranks::group_of(communicator_), rank);
        const Point<Rank> place = detail::unflatten(rank, grid_);
        Box<Rank> box;
        for (int axis = 0; axis < Rank; ++axis) {
            const detail::ranks::Split split{shape_[axis], grid_[axis]};
            box.origin[axis] = split.begin(place[axis]);
            box.shape[axis] = split.length(place[axis]);
        }
        return box;
    }

    /// Such as "(480,640) in (2,3) blocks".
    ANYLANE_HOST std::string to_string() const { return detail::concat(shape_, " in ", grid_, " blocks"); }

private:
    Communicator communicator_;
    Shape<Rank> shape_;
    Shape<Rank> grid_{};
};

template <std::integral Extent>
Decomposition(Communicator, Extent) -> Decomposition<1>;

}  // namespace mpi
}  // namespace anylane
