// Moves a batch, which is consecutive elements in row-major order, between a buffer and an operand of any locator.
#pragma once

#include <anylane/view/source.hpp>

namespace anylane::detail::lazy {

template <int Rank>
struct Batch {
    Shape<Rank> shape;
    Point<Rank> first;
    Index count;
};

template <class Locator>
concept HasShortRuns = decltype(Locator::map)::has_short_runs;

// Calls `visit(done, count, run)` for runs of constant stride that cover a batch, in order.
template <class Locator, int Rank, class Visit>
ANYLANE_INLINE void visit_runs(const Locator& locator, const Batch<Rank>& batch, const Visit& visit) {
    const Shape<Rank> shape = batch.shape;
    const Index count = batch.count;
    Point<Rank> point = batch.first;
    Index most = count;
    for (Index done = 0; done < count;) {
        auto length = static_cast<int>(smaller(smaller(most, count - done), shape[Rank - 1] - point[Rank - 1]));
        Run run = locator.run(point, detail::along_row<Rank>(1), length);
        if constexpr (HasShortRuns<Locator>) {
            if (run.is_linear) visit(done, length, run);
            else
                for (int i = 0; i < length; ++i)
                    visit(done + i, 1, Run{locator.offset(point + detail::along_row<Rank>(i)), 0, true});
        } else {
            for (; !run.is_linear; run = locator.run(point, detail::along_row<Rank>(1), length)) most = length /= 2;
            visit(done, length, run);
        }
        done += length;
        most = smaller(count, 2 * most);
        point[Rank - 1] += length;
        if (point[Rank - 1] < shape[Rank - 1]) continue;
        point[Rank - 1] = 0;
        detail::advance<Rank - 1>(point, shape);
    }
}

// Returns the elements of a `Node`, padded with the first to a multiple of `width`. They are copied to `room`, unless
// they are already contiguous and need no padding.
template <class Node, int Rank>
[[gnu::noinline]] ANYLANE_HOST const void* gather_batch(const void* node, const Batch<Rank>& batch, Index width,
                                                        void* room) {
    using T = typename Node::value_type;
    const Node leaf = *static_cast<const Node*>(node);
    const Index count = batch.count;
    T* const buffer = static_cast<T*>(room);
    const T* elements = buffer;
    lazy::visit_runs(leaf.locator, batch, [&](Index done, int length, const Run& run) {
        if constexpr (std::is_reference_v<decltype(leaf.element(0))>) {
            if (run.stride == 1 && length == count && (count & (width - 1)) == 0) {
                elements = &leaf.element(run.offset);
                return;
            }
            if (run.stride == 1 && length >= 8) {
                __builtin_memcpy(static_cast<void*>(buffer + done), &leaf.element(run.offset), length * sizeof(T));
                return;
            }
        }
        for (int i = 0; i < length; ++i) buffer[done + i] = leaf.element(run.offset + i * run.stride);
    });
    for (Index i = count; (i & (width - 1)) != 0; ++i) buffer[i] = buffer[0];
    return elements;
}

template <class Node, int Rank>
ANYLANE_HOST void scatter_batch(const void* node, const Batch<Rank>& batch, const void* room) {
    using T = typename Node::value_type;
    const Node leaf = *static_cast<const Node*>(node);
    const T* const buffer = static_cast<const T*>(room);
    lazy::visit_runs(leaf.locator, batch, [&](Index done, int length, const Run& run) {
        if (run.stride == 1 && length >= 8)
            __builtin_memcpy(static_cast<void*>(&leaf.element(run.offset)), buffer + done, length * sizeof(T));
        else
            for (int i = 0; i < length; ++i) leaf.element(run.offset + i * run.stride) = buffer[done + i];
    });
}

}  // namespace anylane::detail::lazy
