// The kernels and launches of a matrix product of views.
#pragma once

#include <anylane/algorithm/block/product.hpp>
#include <anylane/kernel/for_each.hpp>
#include <anylane/kernel/launch.hpp>

namespace anylane::detail {

// Split-K: the number of parts of the inner axis, so that a small product of long operands still has many blocks. It
// depends on the shapes alone, and so do the sums' bits.
ANYLANE_HOST Index split_k_count(const Shape<2>& shape, Index inner) {
    constexpr Index shortest = 1024;
    constexpr Index enough_blocks = 256;
    const Index blocks = divide_up(shape[0], 64) * divide_up(shape[1], 64);
    return larger<Index>(1, smaller(inner / shortest, enough_blocks / blocks));
}

// The grid's axes are the products, the rows and the columns, and a block takes `share` of the inner axis and of the
// last two. The products are those of a batch, in which an operand of one matrix serves for all. If both are one
// matrix, they are those of the splits of the inner axis.
struct MultiplyTiles {
    template <class Acc, class T>
    ANYLANE_INLINE void operator()(const Acc& acc, const Shape<3>& share, const View<const T, 3>& a,
                                   const View<const T, 3>& b, const View<T, 3>& products) const {
        const Index product = acc.block_index()[0];
        const Index left = a.shape()[0] > 1 ? product : 0;
        const Index right = b.shape()[0] > 1 ? product : 0;
        const Point<3> first = (acc.block_index() - Point<3>{larger(left, right), 0, 0}) * share;
        const Index inner = smaller(share[0], a.shape()[2] - first[0]);
        const Index rows = smaller(share[1], a.shape()[1] - first[1]);
        const Index columns = smaller(share[2], b.shape()[2] - first[2]);
        TileProduct<T, Acc>(acc).run(a.row(left).subview({first[1], first[0]}, {rows, inner}),
                                     b.row(right).subview({first[0], first[2]}, {inner, columns}),
                                     products.row(product).subview({first[1], first[2]}, {rows, columns}));
    }
};

// One element of a batch of products that would leave most of a tile empty.
struct MultiplySmall {
    template <class T>
    ANYLANE_INLINE void operator()(const Point<3>& at, const View<const T, 3>& a, const View<const T, 3>& b,
                                   const View<T, 3>& out) const {
        const Index left = a.shape()[0] > 1 ? at[0] : 0;
        const Index right = b.shape()[0] > 1 ? at[0] : 0;
        typename PackFor<T, 1, isa::Reference>::type sum{};  // whose integers wrap
        for (Index k = 0; k < a.shape()[2]; ++k)
            sum = detail::plus_product(sum, a[{left, at[1], k}], decltype(sum)(b[{right, k, at[2]}]));
        out[at] = sum[0];
    }
};

template <class T>
ANYLANE_HOST View<T, 3> batch_of_one(const View<T, 2>& matrix) {
    return {Unchecked{}, matrix.data(), {1, matrix.shape()[0], matrix.shape()[1]}, {0, matrix.pitches()[0], 1}};
}

struct AddSplits {
    template <class T>
    ANYLANE_INLINE void operator()(const Point<2>& at, const View<T, 3>& products, const View<T, 2>& out) const {
        typename PackFor<T, 1, isa::Reference>::type sum{};  // whose integers wrap
        for (Index split = 0; split < products.shape()[0]; ++split)
            sum += decltype(sum)(products[{split, at[0], at[1]}]);
        out[at] = sum[0];
    }
};

inline namespace ANYLANE_UNIT {

// Writes the product of each split of the inner axis, or of each pair of a batch. Only the inner extent may be 0.
template <class T>
void multiply_tiles(Call call, const View<const T, 3>& a, const View<const T, 3>& b, const View<T, 3>& products) {
    using Cpu = MatmulTile<T, false>;
    using Gpu = MatmulTile<T, true>;
    const bool on_cpu = is_cpu(call.queue);
    const Index splits = products.shape()[0] / larger(a.shape()[0], b.shape()[0]);
    // Whole packs keep a GPU's loads aligned. Splits are long enough that rounding up never leaves the last one empty.
    Shape<3> share{round_up(divide_up(a.shape()[2], splits), 4), Gpu::rows, Gpu::columns};
    if (on_cpu) share = {share[0], Cpu::rows, Cpu::columns};
    const auto blocks = [&] {
        return Shape<3>{products.shape()[0], divide_up(a.shape()[1], share[1]), divide_up(b.shape()[2], share[2])};
    };
    // Smaller tiles copy more, which is better than idle cores.
    const Index cores = info_of(call.queue.device()).compute_units;
    for (const int axis : {1, 2, 1, 2})
        if (on_cpu && blocks().product() < 4 * (cores - 1)) share[axis] /= 2;
    launch_blocks(call, Grid{blocks(), fixed<Gpu::threads>, on_cpu ? Cpu::shared_bytes : Gpu::shared_bytes},
                  MultiplyTiles{}, share, a, b, products);
}

// The shapes suit each other, and `out` overlaps neither operand.
template <class T>
void multiply_matrices(Call call, const View<const T, 2>& a, const View<const T, 2>& b, const View<T, 2>& out) {
    if (out.size() == 0) return;
    const Shape<3> shape{split_k_count(out.shape(), a.shape()[1]), out.shape()[0], out.shape()[1]};
    if (shape[0] == 1) return multiply_tiles(call, batch_of_one(a), batch_of_one(b), batch_of_one(out));
    const Scratch<T> scratch(call.queue, shape.product());
    const View<T, 3> products(scratch.view().data(), shape);
    multiply_tiles(call, batch_of_one(a), batch_of_one(b), products);
    loop<void>(call, out.shape(), AddSplits{}, products, out);
}

// The same for dense batches. An operand has as many matrices as `out`, or one.
template <class T>
void multiply_batches(Call call, const View<const T, 3>& a, const View<const T, 3>& b, const View<T, 3>& out) {
    if (out.size() == 0) return;
    const auto [count, rows, columns] = out.shape();
    const Index inner = a.shape()[2];
    // In elements of a product. With AVX2, the loop is 5 times as fast as tiles at 3 by 3, and level with them at 8
    // by 8. A GPU's figure is an estimate: an eighth of a tile.
    const Index most_for_small = is_cpu(call.queue) ? 64 : 1024;
    if (count > 1 && rows * columns <= most_for_small && inner <= 256)
        return loop<void>(call, out.shape(), MultiplySmall{}, a, b, out);
    if (b.shape()[0] == 1)
        return multiply_matrices<T>(call, {a.data(), {count * rows, inner}}, b.row(0),
                                    {out.data(), {count * rows, columns}});
    if (count >= split_k_count({rows, columns}, inner)) return multiply_tiles(call, a, b, out);
    for (Index k = 0; k < count; ++k) multiply_matrices(call, a.row(a.shape()[0] > 1 ? k : 0), b.row(k), out.row(k));
}

}  // namespace unit
}  // namespace anylane::detail
