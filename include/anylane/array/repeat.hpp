// Each element several times in a row. The results are lazy, and cannot be assigned to.
#pragma once

#include <anylane/algorithm/scan.hpp>
#include <anylane/array/broadcast.hpp>
#include <anylane/array/take.hpp>

namespace anylane {
namespace detail::lazy {

// `x` with a new axis after `axis`, along which each element comes `count` times.
template <class X, class Count>
ANYLANE_HOST auto with_copies(const X& x, Count count, int axis) {
    Affine<X::rank, X::rank + 1> affine;
    affine.shape[axis + 1] = static_cast<Index>(count);
    for (int k = 0; k < X::rank; ++k) {
        affine.shape[k <= axis ? k : k + 1] = x.shape()[k];
        affine.directions[k <= axis ? k : k + 1][k] = 1;
    }
    if (size_if_valid(affine.shape, 1) < 0)
        fail("repeat: the shape ", x.shape(), " times ", count, " is negative or too large for 64 bits");
    return lazy::spread(x, affine);
}

inline namespace ANYLANE_UNIT {

// Each index below `extent`, as often as `counts` says.
template <class Counts>
Array<Index> repeated_indices(Call call, const Counts& counts, Index extent) {
    if (counts.size() != extent && counts.size() != 1)
        fail(call.name, ": ", counts.size(), " counts do not suit ", extent, " elements; give one, or one for each");
    check_may_wait(call.name);
    auto ends = lazy::evaluated<Index>(call, lazy::broadcast_unchecked(counts, Shape<1>{extent}));
    if (extent == 0) return ends;
    const View<const Index> each = ends.anylane_view();
    const auto read = [&](Index at) { return anylane::download(call.queue, each.subview(at, 1))[0]; };
    if (const Index bad = anylane::find_if(call.queue, each, IsOutside{highest<Index> / extent}); bad < extent)
        call.fail("the count ", static_cast<ElementOf<Counts>>(read(bad)), " at ", bad, " is negative or too large");
    anylane::inclusive_scan(call.queue, ends, ends);
    auto indices = detail::result_array<Index>(call.queue, Shape<1>{read(extent - 1)});
    anylane::lower_bound(call.queue, ends, iota(1, indices.size() + 1), indices);
    return indices;
}

}  // namespace unit
}  // namespace detail::lazy

/// Each index of `axis`, `count` times in a row.
template <ArrayLike X, detail::Integer Count>
ANYLANE_HOST auto repeat(const X& x, Count count, Axis axis) {
    auto shape = x.shape();
    const int along = detail::checked_axis("repeat", axis, shape);
    const auto copies = detail::lazy::with_copies(x, count, along);
    shape[along] *= static_cast<Index>(count);
    return anylane::reshape(copies, shape);
}

/// The same for all elements in row-major order, at rank 1.
template <ArrayLike X, detail::Integer Count>
ANYLANE_HOST auto repeat(const X& x, Count count) {
    const auto copies = detail::lazy::with_copies(x, count, X::rank - 1);
    return anylane::reshape(copies, copies.size());
}

inline namespace ANYLANE_UNIT {

/// Index i of `axis`, `counts[i]` times. It waits, to add up the counts.
template <ArrayLike X, ArrayLike Counts>
    requires detail::Integer<ElementOf<Counts>> && (Counts::rank == 1)
auto repeat(const X& x, const Counts& counts, Axis axis) {
    namespace lazy = detail::lazy;
    const int along = detail::checked_axis("repeat", axis, x.shape());
    const auto source = lazy::broadcast_unchecked(x, x.shape());
    return lazy::at_indices(
        source, lazy::repeated_indices({"repeat", detail::queue_of("repeat", x, counts)}, counts, x.shape()[along]),
        along, false);
}

/// The same for all elements in row-major order, at rank 1.
template <ArrayLike X, ArrayLike Counts>
    requires detail::Integer<ElementOf<Counts>> && (Counts::rank == 1)
auto repeat(const X& x, const Counts& counts) {
    return anylane::repeat(anylane::reshape(x, x.size()), counts, 0);
}

}  // namespace unit
}  // namespace anylane
