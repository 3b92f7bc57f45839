// Elements chosen by arrays of indices or of bools, for reading and for assigning.
#pragma once

#include <anylane/algorithm/compact.hpp>
#include <anylane/algorithm/search.hpp>
#include <anylane/array/broadcast.hpp>
#include <anylane/array/operators.hpp>
#include <anylane/array/rearrange.hpp>
#include <anylane/kernel/atomic.hpp>

namespace anylane {
namespace detail {

template <class X>
concept IndexArray = ArrayLike<X> && (Integer<ElementOf<X>> || (std::is_same_v<ElementOf<X>, bool> && X::rank == 1));

namespace lazy {

// Whether a node is a mask as 0 and 1, or arithmetic of such masks alone, or `1 - mask`.
template <class Node>
inline constexpr bool is_mask_arithmetic = false;
template <class Op, class Indices, class... Nodes>
inline constexpr bool is_mask_arithmetic<OpNodeOf<int, Op, Indices, Nodes...>> = (is_mask_arithmetic<Nodes> && ...);
template <class Indices, class Node>
inline constexpr bool is_mask_arithmetic<OpNodeOf<int, Cast<int>, Indices, Node>> =
    std::is_same_v<typename Node::value_type, bool>;
template <class Indices, class Node>
inline constexpr bool is_mask_arithmetic<OpNodeOf<int, Minus, Indices, Broadcast<int>, Node>> =
    is_mask_arithmetic<Node>;

// Such arithmetic looks like a mask, and would be taken for the indices 0, 1 and 2. A cast alone says what it means.
template <class X>
inline constexpr bool looks_like_mask = false;
template <class Op, class Indices, class... Nodes, int Rank>
inline constexpr bool looks_like_mask<Expression<OpNodeOf<int, Op, Indices, Nodes...>, Rank>> =
    !std::is_same_v<Op, Cast<int>> && is_mask_arithmetic<OpNodeOf<int, Op, Indices, Nodes...>>;

struct IsOutside {
    Index extent;
    Index first = 0;

    ANYLANE_INLINE bool operator()(Index index) const { return index < first || index >= extent; }
};

struct IsTrue {
    View<const bool> mask;

    ANYLANE_INLINE bool operator()(Index index) const { return mask[index]; }
};

// Turns indices along one axis into row-major offsets. `lines` gives the offset of index 0.
template <int Rank>
struct OffsetsAlongAxis {
    Layout<Rank> lines;
    Index extent;
    Index pitch;

    ANYLANE_INLINE void operator()(const Point<Rank>& at, const View<Index, Rank>& indices) const {
        const Index index = indices[at];
        indices[at] = lines.offset(at) + (index < 0 ? index + extent : index) * pitch;
    }
};

// With duplicate indices, the last write wins. A table has an entry for each offset of the target, and only those that
// are written are ever set. Three launches run in order:
//   1. `clear` sets each writer's entry to 0.
//   2. `record` raises it, by an atomic maximum, to the writer's row-major position.
//   3. A writer whose position equals its entry is the last, and stores its value.
enum class LastWriterPass : std::uint8_t { clear, record };

template <class Locator, int Rank>
struct LastWriters {
    Locator locator;
    Index lowest_offset;
    Layout<Rank> order;
    View<Index> table;

    ANYLANE_INLINE Index& entry(const Point<Rank>& point) const { return table[locator.offset(point) - lowest_offset]; }
    ANYLANE_INLINE bool is_last(const Point<Rank>& point) const { return entry(point) == order.offset(point); }

    ANYLANE_INLINE void operator()(const Point<Rank>& point, LastWriterPass pass) const {
        if (pass == LastWriterPass::clear) atomic_exchange(entry(point), Index{0});
        else atomic_max(entry(point), order.offset(point));
    }
};

struct IndexList {
    View<const Index> index_list;

    ANYLANE_INLINE Index offset(const Point<1>& point) const { return index_list[point]; }
};

struct IsOverwritten {
    LastWriters<IndexList, 1> writers;

    ANYLANE_INLINE bool operator()(Index index) const { return !writers.is_last(index); }
};

struct WriteLast {
    template <class At, class E, class T, int Rank>
    ANYLANE_INLINE void operator()(const At& at, const E& writers, T* to, const View<const T, Rank>& from) const {
        if (writers.is_last(at)) to[writers.locator.offset(at)] = from[at];
    }
};

inline namespace ANYLANE_UNIT {

template <class Locator, int Rank>
LastWriters<Locator, Rank> find_last_writers(Call call, const Shape<Rank>& shape, const Locator& locator,
                                             Index lowest_offset, const Scratch<Index>& table) {
    const LastWriters<Locator, Rank> writers{locator, lowest_offset, {0, dense_pitches(shape)}, table.view()};
    for (const LastWriterPass pass : {LastWriterPass::clear, LastWriterPass::record})
        detail::loop<void>(call, shape, writers, pass);
    return writers;
}

template <class Locator>
bool has_duplicate_indices([[maybe_unused]] Call call, [[maybe_unused]] const Locator& locator) {
    if constexpr (index_arrays_in<Locator> == 0) {
        return false;
    } else {
        if constexpr (index_arrays_in<Locator> > index_arrays_in<decltype(locator.inner)>) {
            if (const auto& map = locator.map; !map.is_distinct) {
                check_may_wait(call.name);
                const Scratch<Index> table(call.queue, map.extent);
                const IsOverwritten is_overwritten{
                    lazy::find_last_writers(call, map.index_list.shape(), IndexList{map.index_list}, 0, table)};
                if (anylane::find_if(call.queue, iota(map.index_list.size()), is_overwritten) < map.index_list.size())
                    return true;
            }
        }
        return lazy::has_duplicate_indices(call, locator.inner);
    }
}

// The row-major offsets at which a mask is true.
template <class Mask>
Array<Index> true_offsets(Call call, const Mask& mask) {
    check_may_wait(call.name);
    const auto bools = lazy::evaluated<bool>(call, mask);
    const IsTrue is_true{{bools.anylane_view().data(), bools.size()}};
    Array<Index> index_list(call.queue, anylane::count_if(call.queue, iota(bools.size()), is_true));
    anylane::copy_if(call.queue, iota(bools.size()), index_list, is_true);
    return index_list;
}

// Returns a checked copy of the indices, so that no later write can put them out of range. None is below `first`.
template <class Indices, int Rank>
Array<Index, Indices::rank> checked_indices(Call call, const Indices& indices, const Shape<Rank>& shape, int axis,
                                            [[maybe_unused]] Index first = 0) {
    static_assert(IndexArray<Indices>, "anylane: an index array holds integers or bools");
    static_assert(!looks_like_mask<Indices>,
                  "anylane: a sum or a difference of masks is no mask; join them with ||, && "
                  "and !, or for indices write cast<Index>(sum)");
    if constexpr (std::is_same_v<ElementOf<Indices>, bool>) {
        if (indices.size() != shape[axis])
            fail(call.name, ": a mask of the shape ", indices.shape(), " does not suit axis ", axis, " of the shape ",
                 shape);
        return lazy::true_offsets(call, indices);
    } else {
        check_may_wait(call.name);
        auto index_list = lazy::evaluated<Index>(call, indices);
        const View<const Index> flat(index_list.anylane_view().data(), index_list.size());
        if (const Index bad = anylane::find_if(call.queue, flat, IsOutside{shape[axis], first}); bad < flat.size())
            call.fail("the index ",
                      static_cast<ElementOf<Indices>>(anylane::download(call.queue, flat.subview(bad, 1))[0]), " at ",
                      unflatten(bad, index_list.shape()), " is outside axis ", axis, " of the shape ", shape);
        return index_list;
    }
}

// `x` with one axis replaced by those of `index_list`.
template <class X, int Listed>
auto at_indices(X& x, const Array<Index, Listed>& index_list, int axis, bool is_distinct) {
    constexpr int from = X::rank;
    const Shape<from> shape = x.shape();
    Affine<from, from - 1 + Listed> affine;
    for (int k = 0; k < from - 1 + Listed; ++k) {
        const bool is_listed = k >= axis && k < axis + Listed;
        const int source = is_listed ? axis : k < axis ? k : k + 1 - Listed;
        affine.shape[k] = is_listed ? index_list.shape()[k - axis] : shape[source];
        affine.directions[k][source] = is_listed ? dense_pitches(index_list.shape())[k - axis] : 1;
    }
    detail::checked_size("take", index_list.queue().device().name(), affine.shape);
    const Gathered<from> map{
        {index_list.anylane_view().data(), index_list.size()}, shape[axis], axis, is_distinct || index_list.size() < 2};
    return lazy::with_index_map(detail::as_expression(x), map, affine, index_list);
}

template <class X, class Indices>
auto taken(const char* call, X&& x, const Indices& indices, Axis along) {
    const int axis = detail::checked_axis(call, along, x.shape());
    const auto index_list = lazy::checked_indices({call, detail::queue_of(call, x, indices)}, indices, x.shape(), axis);
    return lazy::at_indices(x, index_list, axis, std::is_same_v<ElementOf<Indices>, bool>);
}

template <class X, class Mask>
auto anylane_masked(X& x, const Mask& mask) {
    constexpr bool is_mask = operand_rank<Mask> == X::rank && std::is_same_v<typename ValueIn<Mask>::type, bool>;
    static_assert(is_mask,
                  "anylane: an array's [] takes bools of its own shape; for indices, use row, slice or take, and "
                  "for one element on the host, item");
    if constexpr (is_mask) {
        const char* const call = "operator[]";
        if (mask.shape() != x.shape())
            fail(call, ": a mask of the shape ", mask.shape(), " does not suit the shape ", x.shape());
        const auto flat = anylane::reshape(x, x.size());
        return lazy::at_indices(flat, lazy::true_offsets({call, detail::queue_of(call, x, mask)}, mask), 0, true);
    }
}

}  // namespace unit

template <class To>
struct DuplicateIndices {
    template <class Locator>
    ANYLANE_HOST static bool exist(Call call, const Locator& locator) {
        return lazy::has_duplicate_indices(call, locator);
    }

    template <class T, int Rank>
    ANYLANE_HOST static void write_last(Call call, const Shape<Rank>& shape, const To& to,
                                        const View<const T, Rank>& from) {
        const OffsetRange bounds = to.locator.bounds(shape);
        const Scratch<Index> table(call.queue, bounds.high - bounds.low + 1);
        const auto writers = lazy::find_last_writers(call, shape, to.locator, bounds.low, table);
        detail::loop<void>(call, shape, WriteLast{}, writers, to.data, from);
    }
};

}  // namespace lazy
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// `x` with one axis replaced by the axes of `indices`, or cut down to where a rank-1 mask is true. It waits, to check
/// a copy of the indices, and throws if one is negative or too large. The result is lazy, and can be assigned to.
template <ArrayLike X, detail::IndexArray Indices>
auto take(X&& x, const Indices& indices, Axis axis = 0) {
    return detail::lazy::taken("take", x, indices, axis);
}

/// At each position, the element of `x` whose index on `axis` is that in `indices`. The other axes broadcast, and a
/// negative index counts from the end. It waits and checks as `take` does. The result is lazy, and can be assigned to.
template <ArrayLike X, ArrayLike Indices>
    requires detail::Integer<ElementOf<Indices>>
auto take_along_axis(X&& x, const Indices& indices, Axis axis = -1) {
    namespace lazy = detail::lazy;
    constexpr int rank = detail::operand_rank<X>;
    static_assert(Indices::rank == rank, "anylane: take_along_axis takes indices of its array's rank; for those of "
                                         "argmax, give that a KeptAxis");
    const char* const name = "take_along_axis";
    const Shape<rank> own = x.shape();
    const int along = detail::checked_axis(name, axis, own);
    Shape<rank> shape = own;
    shape[along] = 1;
    lazy::OffsetsAlongAxis<rank> to_offsets{detail::Layout<rank>::dense(own), own[along],
                                            detail::dense_pitches(own)[along]};
    for (int k = 0; k < rank; ++k)
        if (shape[k] == 1) to_offsets.lines.strides[k] = 0;
    if (!detail::broadcast_with(shape, indices))
        detail::fail(name, ": the shapes ", own, " and ", indices.shape(), " do not broadcast beside axis ", along);

    const auto queue = detail::queue_of(name, x, indices);
    auto offsets = lazy::checked_indices({name, queue}, lazy::broadcast_unchecked(indices, shape), own, along,
                                         std::is_signed_v<ElementOf<Indices>> ? -own[along] : 0);
    detail::loop<void>({name, queue}, shape, to_offsets, offsets);
    const auto flat = anylane::reshape(x, x.size());
    return lazy::at_indices(flat, offsets, 0, false);
}

/// `take(to, indices, axis) = values`. Where an index comes twice, the last value stays.
template <ArrayLike To, detail::IndexArray Indices, class Values>
void put(To&& to, const Indices& indices, const Values& values, Axis axis = 0) {
    auto target = detail::lazy::taken("put", to, indices, axis);
    detail::lazy::anylane_assign_slice(target, values, "put");
}

}  // namespace unit
}  // namespace anylane
