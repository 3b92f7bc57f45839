// Stacks of matrices at any strides, and the copy that lays them out for LAPACK and back.
#pragma once

#include <anylane/array/assign.hpp>
#include <anylane/kernel/atomic.hpp>
#include <anylane/kernel/block_loops.hpp>

#include <optional>

namespace anylane::detail::algebra {

// Strides count elements.
template <class T>
struct Matrices {
    T* data = nullptr;
    Index count = 0;
    Index rows = 0;
    Index columns = 0;
    Index stride = 0;
    Index row_stride = 0;
    Index column_stride = 0;

    ANYLANE_INLINE T* matrix(Index k) const { return data + k * stride; }
    ANYLANE_INLINE T& at(Index k, Index i, Index j) const { return matrix(k)[i * row_stride + j * column_stride]; }

    ANYLANE_HOST Index size() const { return count * rows * columns; }
    ANYLANE_HOST Matrices transposed() const { return {data, count, columns, rows, stride, column_stride, row_stride}; }
    ANYLANE_HOST Matrices<const T> read() const {
        return {data, count, rows, columns, stride, row_stride, column_stride};
    }

    // Whether BLAS takes them as they are, and with which distance between columns.
    ANYLANE_HOST bool is_column_major() const {
        return (rows == 1 || row_stride == 1) && leading() >= rows && leading() <= highest<int>;
    }
    ANYLANE_HOST Index leading() const { return columns == 1 ? rows : column_stride; }
};

template <class T>
ANYLANE_HOST Matrices<T> row_major(T* data, Index count, Index rows, Index columns) {
    return {data, count, rows, columns, rows * columns, columns, 1};
}

// How many matrices there are in all but the last two axes.
template <int Rank>
ANYLANE_HOST Index matrices_in(const Shape<Rank>& shape) {
    Index count = 1;
    for (int axis = 0; axis < Rank - 2; ++axis) count *= shape[axis];
    return count;
}

template <class T, int Rank>
ANYLANE_HOST Matrices<T> matrices_of(Array<T, Rank>& array) {
    const Shape<Rank> shape = array.shape();
    return row_major(array.anylane_view().data(), matrices_in(shape), shape[Rank - 2], shape[Rank - 1]);
}

// Dense column-major matrices in scratch memory.
template <class T>
class Workspace : public Matrices<T> {
public:
    ANYLANE_HOST Workspace(Call call, Index matrices, Index m, Index n)
        : memory_(call.queue,
                  checked_size(call.name, call.queue.device().name(), Shape<3>{matrices, m, n}, sizeof(T))) {
        static_cast<Matrices<T>&>(*this) = row_major(memory_.view().data(), matrices, n, m).transposed();
    }

private:
    Scratch<T> memory_;
};

enum class Part : std::uint8_t { all, lower, upper };

// A copy may cut its source, and pads it with zeros.
struct CopyOptions {
    Part part = Part::all;       // the rest is not read, and becomes 0
    bool is_hermitian = false;   // the diagonal loses its imaginary parts
    bool pads_diagonal = false;  // with ones
    int* non_finite = nullptr;   // if given, NaN and infinities become 0, and set their matrix's element of this to 1
};

template <class T>
ANYLANE_INLINE bool is_finite(const T& value) {
    if constexpr (ComplexNumber<T>) return is_finite(value.real()) && is_finite(value.imag());
    else return anylane::isfinite(static_cast<lazy::AtLeastFloat<T>>(value));
}

// The blocks take the tiles in turns. The rows of `to` are contiguous.
template <class T>
struct CopyKernel {
    static constexpr bool anylane_baseline_only = true;

    Matrices<T> to;
    Matrices<const T> from;
    CopyOptions options;
    Shape<2> tile;
    Shape<3> tiles;
    Index blocks;

    template <class Acc>
    ANYLANE_INLINE void operator()(const Acc& acc) const {
        check_reachable(to.data);
        for (Index number = acc.block_index(); number < tiles.product(); number += blocks) {
            const Point<3> place = unflatten(number, tiles);
            const Index k = place[0];
            const Index top = place[1] * tile[0];
            const Index left = place[2] * tile[1];
            const Index bottom = smaller(top + tile[0], to.rows) - 1;
            const Index right = smaller(left + tile[1], to.columns) - 1;
            const auto store = [&](const auto& value_at) ANYLANE_INLINE_LAMBDA {
                T* const corner = &to.at(k, top, left);
                const Index pitch = to.row_stride;
                anylane::for_each(acc, Shape<2>{bottom + 1 - top, right + 1 - left},
                                  [&](const Point<2>& p)
                                      ANYLANE_INLINE_LAMBDA { corner[p[0] * pitch + p[1]] = value_at(p[0], p[1]); });
            };

            // Most tiles lie wholly on one side of the diagonal, and inside the source.
            const Part side = right < top ? Part::lower : bottom < left ? Part::upper : Part::all;
            const bool is_inside = bottom < from.rows && right < from.columns;
            if (is_inside && (options.part == Part::all || options.part == side)) {
                const T* const corner = &from.at(k, top, left);
                const Index down = from.row_stride;
                const Index across = from.column_stride;
                const auto plain = [=](Index i, Index j)
                                       ANYLANE_INLINE_LAMBDA { return corner[i * down + j * across]; };
                if (options.non_finite == nullptr) store(plain);
                else store([&](Index i, Index j) ANYLANE_INLINE_LAMBDA { return screened(plain(i, j), k); });
            } else if (is_inside && side != Part::all) {
                store([](Index, Index) ANYLANE_INLINE_LAMBDA { return T{}; });
            } else {
                store([&](Index i, Index j) ANYLANE_INLINE_LAMBDA { return element(k, top + i, left + j); });
            }
        }
    }

    ANYLANE_INLINE T element(Index k, Index i, Index j) const {
        const bool is_left_out = options.part == Part::lower ? j > i : options.part == Part::upper && j < i;
        if (is_left_out || i >= from.rows || j >= from.columns) return options.pads_diagonal && i == j ? T(1.F) : T{};
        T value = from.at(k, i, j);
        if constexpr (ComplexNumber<T>)
            if (options.is_hermitian && i == j) value.imag(0);
        return options.non_finite == nullptr ? value : screened(value, k);
    }

    ANYLANE_INLINE T screened(T value, Index k) const {
        if (algebra::is_finite(value)) return value;
        anylane::atomic_store(options.non_finite[k], 1);
        return T{};
    }
};

inline namespace ANYLANE_UNIT {

// `to` is dense, and is either the very same elements as `from` or apart from them. A CPU copies on one thread, since
// OpenMP's others would go on spinning, on the cores that the BLAS's own threads need next.
template <class T>
void copy_matrices(Call call, Matrices<T> to, Matrices<const T> from, CopyOptions options = {}) {
    if (to.size() == 0) return;
    if (to.column_stride != 1 || (to.columns == 1 && to.row_stride == 1)) {
        to = to.transposed();
        from = from.transposed();
        if (options.part != Part::all) options.part = options.part == Part::lower ? Part::upper : Part::lower;
    }
    constexpr Index tile_size = 1024;
    // A transposition reads a cache line for each column of a tile, and those may all fall into one set of 8.
    const Index widest = from.column_stride > 1 ? 8 : options.part == Part::all ? tile_size : 32;
    const Index width = smaller(to.columns, widest);
    const Shape<2> tile{tile_size / width, width};
    const Shape<3> tiles{to.count, divide_up(to.rows, tile[0]), divide_up(to.columns, tile[1])};
    const Index blocks = is_cpu(call.queue) ? 1 : tiles.product();
    launch_blocks(call, Grid{blocks, 64}, CopyKernel<T>{to, from, options, tile, tiles, blocks});
}

template <class T>
void set_to_identity(Call call, const Matrices<T>& to) {
    algebra::copy_matrices<T>(call, to, {}, {.pads_diagonal = true});
}

// An argument as matrices of T, broadcast to `shape`: in its own memory if possible, or else a copy. The call has
// declared its `Uses`.
template <class T>
class Operand : public Matrices<const T> {
public:
    template <class X, int Rank>
    Operand(Call call, const X& x, const Shape<Rank>& shape) {
        const auto node = lazy::node_as<T>(call.name, x, shape);
        const Index size = checked_size(call.name, call.queue.device().name(), shape, sizeof(T));
        Matrices<const T>& own = *this;
        own = row_major<const T>(nullptr, matrices_in(shape), shape[Rank - 2], shape[Rank - 1]);
        if (size == 0) return;

        constexpr bool is_in_memory = lazy::is_strided<std::remove_const_t<decltype(node)>>;
        if constexpr (is_in_memory) {
            if (const std::optional<Index> step = stride_of_stack(shape, node.locator.strides)) {
                own.data = node.data + node.locator.start;
                own.stride = *step;
                own.row_stride = node.locator.strides[Rank - 2];
                own.column_stride = node.locator.strides[Rank - 1];
                return;
            }
        }
        if constexpr (!is_in_memory || Rank > 3) {
            T* const elements = copy_.emplace(call.queue, size).view().data();
            lazy::evaluate(call, shape, lazy::Leaf<T, Layout<Rank>>{elements, Layout<Rank>::dense(shape)}, node);
            own.data = elements;
        }
    }

private:
    // The distance from each matrix to the next, if there is just one.
    template <int Rank>
    static std::optional<Index> stride_of_stack(const Shape<Rank>& shape, const Point<Rank>& strides) {
        Index step = 0;
        Index inner = 1;
        for (int axis = Rank - 3; axis >= 0; --axis) {
            if (inner == 1) step = strides[axis];
            else if (shape[axis] > 1 && strides[axis] != step * inner) return std::nullopt;
            inner *= shape[axis];
        }
        return step;
    }

    std::optional<Scratch<T>> copy_;
};

}  // namespace unit

// The arguments of a BLAS `gemm` for each matrix of a stack: c = a b, or c -= a b. All is column-major, and c is dense.
template <class T, class Out>
struct Product {
    struct Factor {
        const T* data;
        bool is_transposed;
        int leading;
        Index stride;
    };

    int count, m, n, k;
    Factor a, b;
    Out* c;
    bool subtracts;
};

// One of four functions, by the element type.
template <class T, class S, class D, class C, class Z>
ANYLANE_HOST auto of_type([[maybe_unused]] S for_float, [[maybe_unused]] D for_double,
                          [[maybe_unused]] C for_complex_float, [[maybe_unused]] Z for_complex_double) {
    if constexpr (std::is_same_v<T, float>) return for_float;
    else if constexpr (std::is_same_v<T, double>) return for_double;
    else if constexpr (std::is_same_v<T, Complex<float>>) return for_complex_float;
    else return for_complex_double;
}

}  // namespace anylane::detail::algebra
