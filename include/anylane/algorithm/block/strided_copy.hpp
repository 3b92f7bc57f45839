// Copies between two layouts of one device. A transpose goes through a tile of shared memory.
#pragma once

#include <anylane/kernel/for_each.hpp>
#include <anylane/kernel/launch.hpp>
#include <anylane/view/layout.hpp>

namespace anylane::detail {

template <class T, int Rank>
struct StridedCopy {
    T* to;
    Layout<Rank> to_layout;
    const T* from;
    Layout<Rank> from_layout;

    ANYLANE_INLINE void operator()(const Point<Rank>& point) const {
        check_reachable(to);
        check_reachable(from);
        to[to_layout.offset(point)] = from[from_layout.offset(point)];
    }

    template <class Visit>
    ANYLANE_HOST void visit_layouts(const Visit& visit) {
        visit(to_layout);
        visit(from_layout);
    }
};

// Erases the element type, so that types of one size share their kernels.
template <class T, int Rank>
ANYLANE_HOST StridedCopy<Plain<T>, Rank> plain_copy(T* to, const Layout<Rank>& to_layout, const T* from,
                                                    const Layout<Rank>& from_layout) {
    return {reinterpret_cast<Plain<T>*>(to), to_layout, reinterpret_cast<const Plain<T>*>(from), from_layout};
}

// The C library has the fastest copy of a row for each CPU.
template <class T, int Rank>
struct CopyRowsOnCpu {
    static constexpr bool dispatches = false;
    static constexpr bool uses_packs = false;

    StridedCopy<T, Rank> sides;
    Shape<Rank> shape;

    template <class Isa>
    ANYLANE_INLINE void run(Index begin, Index end, char* /*scratch*/) const {
        const Index to_stride = sides.to_layout.strides[Rank - 1];
        const Index from_stride = sides.from_layout.strides[Rank - 1];
        check_reachable(sides.to);
        check_reachable(sides.from);
        detail::walk_rows(shape, begin, end, [&](const Point<Rank>& first, Index stop) ANYLANE_INLINE_LAMBDA {
            T* const to = sides.to + sides.to_layout.offset(first);
            const T* const from = sides.from + sides.from_layout.offset(first);
            const Index count = stop - first[Rank - 1];
            if (to_stride == 1 && from_stride == 1 && count >= 8) {
                __builtin_memmove(to, from, static_cast<std::size_t>(count) * sizeof(T));
            } else if (to_stride == 1 && from_stride == 0) {
                const T value = *from;
                for (Index i = 0; i < count; ++i) to[i] = value;
            } else {
                for (Index i = 0; i < count; ++i) to[i * to_stride] = from[i * from_stride];
            }
        });
    }
};

// The source is contiguous along the last axis, and the target along the one before it.
template <class T, int Rank>
struct TransposeTiles {
    static constexpr bool anylane_baseline_only = sizeof(T) != 4 && sizeof(T) != 8;
    static constexpr int side = 32;
    static constexpr int threads = 256;
    // g++ gathers a column quickly only as reals. Moving one changes no bit.
    using Pair = std::conditional_t<ANYLANE_AVOIDS_DOUBLE == 1, std::uint64_t, double>;
    using Item = std::conditional_t<sizeof(T) == 4, float, std::conditional_t<sizeof(T) == 8, Pair, T>>;
    struct Shared {
        Item tile[side][side + 1];  // padded against bank conflicts
    };

    StridedCopy<T, Rank> sides;
    Shape<Rank> shape;

    template <class Acc>
    ANYLANE_INLINE void operator()(const Acc& acc, Shared& shared) const {
        Point<Rank> corner = acc.block_index();
        corner[Rank - 2] *= side;
        corner[Rank - 1] *= side;
        const auto rows = smaller<Index>(side, shape[Rank - 2] - corner[Rank - 2]);
        const auto columns = smaller<Index>(side, shape[Rank - 1] - corner[Rank - 1]);
        check_reachable(sides.to);
        check_reachable(sides.from);
        const T* const from = sides.from + sides.from_layout.offset(corner);
        T* const to = sides.to + sides.to_layout.offset(corner);
        const Index from_pitch = sides.from_layout.strides[Rank - 2];
        const Index to_pitch = sides.to_layout.strides[Rank - 1];
        const auto load = [&](Index row, Index column) ANYLANE_INLINE_LAMBDA {
            shared.tile[row][column] = __builtin_bit_cast(Item, from[row * from_pitch + column]);
        };
        const auto store = [&](Index column, Index row) ANYLANE_INLINE_LAMBDA {
            to[column * to_pitch + row] = __builtin_bit_cast(T, shared.tile[row][column]);
        };
        if (rows == side && columns == side) {
            for_each_cell(acc, side, side, load);
            acc.sync();
            for_each_cell(acc, side, side, store);
        } else {
            for_each_cell(acc, rows, columns, load);
            acc.sync();
            for_each_cell(acc, columns, rows, store);
        }
    }

private:
    // A GPU's neighbours take neighbouring columns.
    template <class Acc, class Visit>
    ANYLANE_INLINE static void for_each_cell(const Acc& acc, Index rows, Index columns, const Visit& visit) {
        if constexpr (Acc::is_gpu) {
            const int column = acc.thread_index() % side;
            ANYLANE_UNROLL
            for (int first = 0; first < side; first += threads / side)
                if (const int row = first + acc.thread_index() / side; row < rows && column < columns)
                    visit(row, column);
        } else {
            for (Index row = 0; row < rows; ++row)
                for (Index column = 0; column < columns; ++column) visit(row, column);
        }
    }
};

// An axis along which the elements are contiguous and fill much of a tile, or -1.
template <int Rank>
ANYLANE_HOST int contiguous_axis(const Layout<Rank>& layout, const Shape<Rank>& shape) {
    int axis = Rank - 1;
    while (axis >= 0 && (layout.strides[axis] != 1 || shape[axis] < 8)) --axis;
    return axis;
}

inline namespace ANYLANE_UNIT {

// Enqueues the copy if it is a transpose, and returns whether it was. The sides do not overlap.
template <class T, int Rank>
bool copy_if_transposed([[maybe_unused]] Call call, [[maybe_unused]] Shape<Rank> shape,
                        [[maybe_unused]] StridedCopy<T, Rank> sides) {
    if constexpr (sizeof(T) <= 16) {
        const int written = detail::contiguous_axis(sides.to_layout, shape);
        const int read = detail::contiguous_axis(sides.from_layout, shape);
        if (written < 0 || read < 0 || written == read) return false;
        for (const int axis : {written, read < written ? read : read - 1}) {
            const auto moved = detail::axis_moved(shape, axis, Rank - 1);
            sides = {sides.to, sides.to_layout.remap(moved), sides.from, sides.from_layout.remap(moved)};
            shape = moved.shape;
        }
        using Kernel = TransposeTiles<T, Rank>;
        Shape<Rank> blocks = shape;
        for (const int axis : {Rank - 2, Rank - 1}) blocks[axis] = divide_up(shape[axis], +Kernel::side);
        detail::launch_blocks(call, Grid{blocks, fixed<Kernel::threads>}, Kernel{sides, shape});
        return true;
    } else {
        return false;
    }
}

// The sides either do not overlap, or are the very same elements.
template <class T, int Rank>
    requires(Rank >= 3)
[[gnu::noinline]] void copy_strided(Call call, Shape<Rank> shape, StridedCopy<T, Rank> sides) {
    const Index size = detail::begin_launch(call, shape);
    if (size == 0 || detail::copy_if_transposed(call, shape, sides)) return;
    detail::merge_axes(shape, sides);
    const Span span = begin_kernel(call, signature<StridedCopy<T, Rank>>());
#if !ANYLANE_DEVICE_PASS
    if (is_cpu(call.queue)) {
        CpuJob job{size, 0, 0, 2 * size * Index{sizeof(T)}};
        return detail::launch_on_cpu(call.queue, CopyRowsOnCpu<T, Rank>{sides, shape}, job);
    }
#endif
    detail::with_gpu_table(call.queue.device(), [&]<class Api>(Api) {
        detail::loop_on_gpu<Api, void, false>(call.queue, shape, detail::bind(sides));
    });
}

// The lower ranks share the kernels of rank 3.
template <class T, int Rank>
[[gnu::noinline]] void copy_strided(Call call, const Shape<Rank>& shape, const StridedCopy<T, Rank>& sides)
    requires(Rank < 3)
{
    Affine<Rank, 3> padded{Shape<3>::all(1)};
    for (int axis = 0; axis < Rank; ++axis) {
        padded.shape[3 - Rank + axis] = shape[axis];
        padded.directions[3 - Rank + axis][axis] = 1;
    }
    detail::copy_strided(
        call, padded.shape,
        StridedCopy<T, 3>{sides.to, sides.to_layout.remap(padded), sides.from, sides.from_layout.remap(padded)});
}

}  // namespace unit
}  // namespace anylane::detail
