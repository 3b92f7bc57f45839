// A stable merge sort for a GPU with no sort of its own: blocks sort tiles in shared memory, and passes merge those.
// Each thread writes one chunk of a merge's output, and finds its input by merge path (Green, McColl and Bader, 2012).
#pragma once

#include <anylane/backend/gpu/sort_job.hpp>
#include <anylane/kernel/block_loops.hpp>
#include <anylane/kernel/for_each.hpp>
#include <anylane/kernel/launch.hpp>
#include <anylane/runtime/scratch.hpp>

namespace anylane::detail {

inline constexpr Index merge_chunk = 8;

template <class T>
ANYLANE_INLINE void copy_item([[maybe_unused]] const View<T>& to, [[maybe_unused]] Index at,
                              [[maybe_unused]] const View<T>& from, [[maybe_unused]] Index source) {
    if constexpr (!std::is_same_v<T, NoValue>) to[at] = from[source];
}

// One chunk of the merges, in pairs, of `size` items in sorted runs of `run`, a power of two. It compares items by
// their places, and calls `move(to, from)` for each. A run as long as the input is copied.
template <class I, class Less, class Move>
ANYLANE_INLINE void merge_one_chunk(I chunk, I run, I size, const Less& less, const Move& move) {
    const I chunk_end = smaller<I>((chunk + 1) * I{merge_chunk}, size);
    for (I at = chunk * I{merge_chunk}; at < chunk_end;) {
        const I first = at & -(2 * run);
        const I middle = smaller(first + run, size);
        const I end = smaller(middle + run, size);

        // The output before `at` holds [first, left) and [middle, at + middle - left).
        I left = larger(first, at + middle - end);
        for (I high = smaller(at, middle); left < high;) {
            const I probe = (left + high) / 2;
            if (less(at + middle - probe - 1, probe)) high = probe;
            else left = probe + 1;
        }
        for (I right = at + middle - left; at < smaller(end, chunk_end); ++at) {
            const bool takes_right = left == middle || (right < end && less(right, left));
            move(at, takes_right ? right++ : left++);
        }
    }
}

// Sorts each tile. Its keys stay put in shared memory, and their slots are merged.
template <class Key, class Less>
struct SortTiles {
    static constexpr bool anylane_gpu_only = true;
    static constexpr int threads = 128;
    static constexpr int tile = threads * merge_chunk;

    struct Shared {
        Key keys[tile];
        std::uint16_t slots[2][tile];
    };

    Less less;

    template <class Acc, class Value>
    ANYLANE_INLINE void operator()(const Acc& acc, Shared& shared, const View<Key>& from_keys,
                                   const View<Value>& from_values, const View<Key>& keys,
                                   const View<Value>& values) const {
        const Index first = acc.block_index() * tile;
        const auto size = static_cast<int>(smaller<Index>(tile, keys.size() - first));
        anylane::for_each(acc, size, [&](Index slot) ANYLANE_INLINE_LAMBDA {
            shared.keys[slot] = from_keys[first + slot];
            shared.slots[0][slot] = static_cast<std::uint16_t>(slot);
        });
        acc.sync();
        int side = 0;
        for (int run = 1; run < size; run *= 2, side = 1 - side) {
            const std::uint16_t* const from = shared.slots[side];
            std::uint16_t* const to = shared.slots[1 - side];
            detail::merge_one_chunk(
                acc.thread_index(), run, size,
                [&](int a, int b) ANYLANE_INLINE_LAMBDA { return less(shared.keys[from[a]], shared.keys[from[b]]); },
                [&](int at, int source) ANYLANE_INLINE_LAMBDA { to[at] = from[source]; });
            acc.sync();
        }
        anylane::for_each(acc, size, [&](Index at) ANYLANE_INLINE_LAMBDA {
            const int slot = shared.slots[side][at];
            keys[first + at] = shared.keys[slot];
            detail::copy_item(values, first + at, from_values, first + slot);
        });
    }
};

template <class Less>
struct MergePass {
    static constexpr bool anylane_gpu_only = true;
    static constexpr int threads = 256;

    Less less;
    Index run;

    template <class Acc, class Key, class Value>
    ANYLANE_INLINE void operator()(const Acc& acc, const View<Key>& from_keys, const View<Value>& from_values,
                                   const View<Key>& keys, const View<Value>& values) const {
        detail::merge_one_chunk(
            acc.block_index() * threads + acc.thread_index(), run, keys.size(),
            [&](Index a, Index b) ANYLANE_INLINE_LAMBDA { return less(from_keys[a], from_keys[b]); },
            [&](Index at, Index source) ANYLANE_INLINE_LAMBDA {
                detail::copy_item(keys, at, from_keys, source);
                detail::copy_item(values, at, from_values, source);
            });
    }
};

inline namespace ANYLANE_UNIT {

// Sorts the first of two buffers, and returns which holds the result. With `ends_in_first`, that is 0.
template <class Key, class Value, class Less>
int merge_between(Call call, const View<Key> (&keys)[2], const View<Value> (&values)[2], const Less& less,
                  bool ends_in_first = false) {
    using Tiles = SortTiles<Key, Less>;
    using Pass = MergePass<Less>;
    const Index size = keys[0].size();
    detail::launch_blocks(call, Grid{divide_up(size, +Tiles::tile), fixed<Tiles::threads>}, Tiles{less}, keys[0],
                          values[0], keys[1], values[1]);
    int side = 1;
    for (Index run = Tiles::tile; run < size || (ends_in_first && side == 1); run *= 2, side = 1 - side)
        detail::launch_blocks(call, Grid{divide_up(size, Pass::threads * merge_chunk), fixed<Pass::threads>},
                              Pass{less, run}, keys[side], values[side], keys[1 - side], values[1 - side]);
    return side;
}

// Enqueues `prepare()`, once the temporary storage is allocated, and then the sort.
template <class Key, class Value, class Less, class Prepare>
void enqueue_merge_passes(Call call, const MergeSortJob<Key, Value, Less>& job, const Prepare& prepare) {
    const Scratch<Key> key_room(call.queue, job.keys.size());
    const Scratch<Value> value_room(call.queue, job.values.size());
    const View<Key> keys[] = {job.keys, key_room.view()};
    const View<Value> values[] = {job.values, value_room.view()};
    prepare();
    detail::merge_between(call, keys, values, job.less, true);
}

}  // namespace unit
}  // namespace anylane::detail
