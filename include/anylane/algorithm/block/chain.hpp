// Decoupled look-back (Merrill and Garland), the one pass over memory behind scans and compactions: each block stages a
// tile, learns the total of all earlier tiles from their blocks, and writes its results.
//
// A block takes its tile by ticket, so it waits only for blocks that have started. Totals are combined over a fixed
// tree, never in the order in which they arrive, so the bits do not depend on timing, and floats are summed pairwise.
#pragma once

#include <anylane/algorithm/block/tile.hpp>
#include <anylane/algorithm/fill.hpp>
#include <anylane/kernel/atomic.hpp>
#include <anylane/kernel/launch.hpp>

namespace anylane::detail {

// The total of all that precedes a tile. The first tile has one only if there is an `init`.
template <class T>
struct TilePrefix {
    bool exists = false;
    Storage<T> total;

    template <class Op>
    ANYLANE_INLINE T followed_by(const Op& op, const T& later) const {
        return exists ? detail::combine(op, total.value, later) : later;
    }
};

// The memory through which tiles pass their totals. It starts as zeros.
//
// Write a tile's number in base `radix`. If its last k digits are all `radix - 1`, its slot gets the total of the
// radix^k tiles that end with it. Each digit d of a tile's number then names d slots, which together cover all earlier
// tiles.
//
// A slot is empty until all of its words have their mark, and is then published and never changes. A block:
//   1. takes a ticket, which is its tile's number, and computes the tile's total;
//   2. waits for the slots of its trailing `radix - 1` digits, and combines them with that total;
//   3. publishes its own slot;
//   4. waits for the slots of its other digits.
// It waits only for lower tickets, so no cycle can form. A CPU block that throws sets `abandoned`, which ends all
// waits.
template <class T>
class TileChain {
public:
    ANYLANE_INLINE static Index words_for(Index tiles) { return first_slot + tiles * slot_words; }

    // With `orders_memory`, publishing is a release and reading an acquire: what a block did before `look_back` happens
    // before what later tiles' blocks do after theirs.
    ANYLANE_INLINE TileChain(const View<std::uint64_t>& words, bool orders_memory)
        : words_(words), orders_memory_(orders_memory) {}

    ANYLANE_INLINE Index take_ticket() const { return static_cast<Index>(atomic_add(words_[ticket], 1)); }

    // Ends the waits for a tile whose block has thrown.
    ANYLANE_INLINE void abandon() const { atomic_store(words_[abandoned], 1); }

    // For one warp. Publishes the tile's total, and leaves that of the earlier tiles in the first lane's `before`.
    // False if the chain was abandoned.
    template <class Thread, class Op>
    ANYLANE_INLINE bool look_back(const Warp<Thread>& warp, Index tile, Index tiles, const T& total, const Op& op,
                                  TilePrefix<T>& before) const {
        constexpr int radix = larger(2, +Thread::warp_size);
        bool published = false;
        bool has_paused = tiles < fewest_tiles_to_pause;
        for (Index span = 1, rest = tile; rest > 0 || !published; span *= radix, rest /= radix) {
            const int digit = static_cast<int>(rest % radix);
            if (!published && digit != radix - 1) {
                if (warp.lane() == 0) publish(tile, before.followed_by(op, total));
                published = true;
            }
            if (digit == 0) continue;

            if (!has_paused) pause();
            has_paused = true;
            Storage<T> part(total);
            bool arrived = warp.lane() >= digit;
            for (unsigned polls = 0;; ++polls) {
                if (!arrived) arrived = try_read((rest - digit + warp.lane() + 1) * span - 1, part);
                if (warp.all(arrived)) break;
                if constexpr (Thread::backend == Backend::cpu)
                    if (polls >= polls_before_yielding && !give_way()) return false;
            }
            if (orders_memory_) {
                fence(Order::acquire);
                warp.sync();
            }
            const T parts = detail::reduce_to_first_lane(warp, part.value, op, digit, Site());
            if (warp.lane() == 0)
                before = {true, before.exists ? detail::combine(op, parts, before.total.value) : parts};
        }
        return true;
    }

private:
    static constexpr int ticket = 0;
    static constexpr int abandoned = 1;
    static constexpr int first_slot = 16;  // away from the ticket's cache line
    static constexpr unsigned polls_before_yielding = 4096;
    static constexpr Index fewest_tiles_to_pause = 500;

    // As in CUB, a tile of a long chain waits before it first polls, since early polls only delay the others' stores.
    ANYLANE_INLINE static void pause() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
        __nanosleep(1200);
#endif
    }

    // Each word holds 32 bits of the total and its own valid mark, so a slot of any size needs no fence.
    static constexpr int slot_words = static_cast<int>(divide_up(sizeof(T), 4));
    static constexpr std::uint64_t mark = std::uint64_t{1} << 32;

    ANYLANE_INLINE void publish(Index slot, const T& total) const {
        std::uint32_t pieces[slot_words] = {};
        __builtin_memcpy(pieces, &total, sizeof(T));
        if (orders_memory_) fence(Order::release);
        ANYLANE_UNROLL
        for (int i = 0; i < slot_words; ++i) atomic_store(words_[words_for(slot) + i], mark | pieces[i]);
    }

    ANYLANE_INLINE bool try_read(Index slot, Storage<T>& total) const {
        std::uint32_t pieces[slot_words];
        std::uint64_t marks = mark;
        ANYLANE_UNROLL
        for (int i = 0; i < slot_words; ++i) {
            const std::uint64_t word = atomic_load(words_[words_for(slot) + i]);
            pieces[i] = static_cast<std::uint32_t>(word);
            marks &= word;
        }
        if (marks != 0) __builtin_memcpy(static_cast<void*>(&total), pieces, sizeof(T));
        return marks != 0;
    }

    // Yields, since the awaited thread may need this core. Returns false if the chain was abandoned.
    ANYLANE_INLINE bool give_way() const {
#if !ANYLANE_DEVICE_PASS
        yield_thread();
#endif
        return atomic_load(words_[abandoned]) == 0;
    }

    View<std::uint64_t> words_;
    bool orders_memory_;
};

// The block kernel. A `Work` has:
//   Tile, Item, Total, op                     its tile, what that holds and passes on, and how two totals combine
//   uses_packs                                whether it gains from wider vectors
//   stage(acc, tile, ranges...)               reads the input, ends with a barrier, and gives all workers the total
//   write(acc, tile, before, total, ranges...)
template <class Work>
struct ChainedTiles {
    using Item = typename Work::Item;
    using Tiling = typename Work::Tile::Tiling;
    using Total = typename Work::Total;
    static constexpr bool anylane_baseline_only = !Work::uses_packs;

    Work work;
    Index size;
    TilePrefix<Total> init;
    bool orders_memory;

    // A single tile has no `words`.
    template <class Acc, class... Ranges>
    ANYLANE_INLINE void operator()(const Acc& acc, const View<std::uint64_t>& words, const Ranges&... ranges) const {
        const TileChain<Total> chain(words, orders_memory);
#if ANYLANE_DEVICE_PASS
        run(acc, chain, ranges...);
#else
        try {
            run(acc, chain, ranges...);
        } catch (...) {
            if (!Acc::is_gpu && acc.block_count() > 1) chain.abandon();
            throw;
        }
#endif
    }

private:
    template <class Acc, class... Ranges>
    ANYLANE_INLINE void run(const Acc& acc, const TileChain<Total>& chain, const Ranges&... ranges) const {
        constexpr Index length = Acc::is_gpu ? Tiling::on_gpu : Tiling::on_cpu;
        const bool chained = acc.block_count() > 1;
        const bool leads = acc.thread_index() == 0;
        const Index number = chained ? anylane::broadcast(acc, leads ? chain.take_ticket() : 0) : 0;

        const typename Work::Tile tile{number * length, static_cast<int>(smaller(length, size - number * length)),
                                       detail::aligned_shared<Item>(acc)};
        const Total total = work.stage(acc, tile, ranges...);

        TilePrefix<Total> before;
        if (chained) {
            if (acc.warp().index() == 0) {
                const Total passed = number == 0 ? init.followed_by(work.op, total) : total;
                if (!chain.look_back(acc.warp(), number, acc.block_count(), passed, work.op, before)) return;
            }
            before = anylane::broadcast(acc, before);
        }
        if (number == 0) before = init;
        work.write(acc, tile, before, total, ranges...);
    }
};

inline namespace ANYLANE_UNIT {

// Enqueues the pass over `kernel.size` elements, at least one.
template <class Work, class... Ranges>
void launch_chained(Call call, const ChainedTiles<Work>& kernel, const Ranges&... ranges) {
    using Item = typename Work::Item;
    using Tiling = typename Work::Tile::Tiling;
    const Index length = is_cpu(call.queue) ? Tiling::on_cpu : Tiling::on_gpu;
    const Index tiles = divide_up(kernel.size, length);
    const Grid grid{tiles, Fixed<Tiling::threads>{},
                    (smaller(length, kernel.size) + 1) * sizeof(Item) + alignment_slack<Item>};
    const Scratch<std::uint64_t> scratch(call.queue, tiles > 1 ? TileChain<typename Work::Total>::words_for(tiles) : 0);
    const View<std::uint64_t> words = scratch.view();
    const std::uint64_t zero = 0;
    if (tiles > 1) detail::loop<void>(call, words.shape(), Fill{}, words, zero);
    detail::launch_blocks(call, grid, kernel, words, ranges...);
}

}  // namespace unit
}  // namespace anylane::detail
