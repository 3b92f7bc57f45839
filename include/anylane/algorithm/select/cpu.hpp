// A CPU's kernels for quantiles and for the first few elements of an order. One thread takes a line whole, and reads
// the source into keys of its own, so an expression is never stored.
#pragma once

#include <anylane/algorithm/reduce/levels.hpp>
#include <anylane/algorithm/select/serial.hpp>
#include <anylane/algorithm/sort/segments.hpp>

namespace anylane::detail {

// Whether a CPU sorts lines side by side, rather than select in each. Only then may they have an `inner` above 1.
ANYLANE_HOST bool suits_network(Index length, Index count) { return length <= 128 && count >= selection_padding; }

#if !ANYLANE_DEVICE_PASS
inline namespace ANYLANE_UNIT {

// The most that a thread keeps on its stack for keys, which is about its L1 cache.
inline constexpr Index selection_stack_bytes = 24 << 10;

// Returns the highest key.
template <class T>
ANYLANE_INLINE SelectionKey<T> write_keys(const T* __restrict from, Index count, SelectionKey<T> flip,
                                          SelectionKey<T>* __restrict to) {
    auto top = ~highest<SelectionKey<T>>;
    for (Index i = 0; i < count; ++i) {
        const auto key = detail::to_key(from[i], flip);
        to[i] = key;
        top = key > top ? key : top;
    }
    return top;
}

// What the kernels share that take contiguous lines one at a time. A thread's room is on its stack if it fits there.
// Otherwise an item is one of `shares` of the lines, with a room in `rooms`.
template <class T>
struct LineByLine {
    using Key = SelectionKey<T>;
    static constexpr bool dispatches = true;
    static constexpr bool uses_packs = true;
    static constexpr Index chunk = 512;  // elements that are read at once
    static constexpr Index chunk_bytes = chunk * Index{sizeof(T)};

    Lines lines;
    Index room_bytes = 0;
    Index shares = 0;
    char* rooms = nullptr;
    Reader<T> reader{};

    ANYLANE_INLINE Index key_bytes() const {
        return round_up((lines.length + selection_padding) * Index{sizeof(Key)}, 64);
    }

    CpuJob plan() const {
        return {shares > 0 ? shares : lines.outer, 0, chunk_bytes + (shares > 0 ? 0 : room_bytes),
                lines.size() * Index{sizeof(T)}};
    }

    // Calls `visit(line, room, buffer)`, where `buffer` holds a chunk.
    template <class Visit>
    ANYLANE_INLINE void for_each_line(Index begin, Index end, char* scratch, const Visit& visit) const {
        char* const room = shares > 0 ? rooms + begin * room_bytes : scratch + chunk_bytes;
        if (shares > 0)
            begin = start_of_part(lines.outer, begin, shares), end = start_of_part(lines.outer, end, shares);
        for (Index line = begin; line < end; ++line) visit(line, room, reinterpret_cast<T*>(scratch));
    }

    // Returns the highest key.
    ANYLANE_INLINE Key read_keys(Index line, Key flip, Key* keys, T* buffer) const {
        Key top = ~highest<Key>;
        for (Index first = 0; first < lines.length; first += chunk) {
            const Index count = smaller(+chunk, lines.length - first);
            const T* const from = reader.read(line * lines.length + first, count, buffer);
            top = larger(top, detail::write_keys(from, count, flip, keys + first));
        }
        return top;
    }
};

template <class T, class Result>
struct QuantileBySelection : LineByLine<T> {
    using Key = SelectionKey<T>;

    Quantile<Result> quantile;
    Result* results;

    Index needed_bytes() const { return this->key_bytes(); }

    template <class Isa>
    ANYLANE_INLINE void run(Index begin, Index end, char* scratch) const {
        this->for_each_line(begin, end, scratch, [&](Index line, char* room, T* buffer) ANYLANE_INLINE_LAMBDA {
            Key* const keys = reinterpret_cast<Key*>(room);
            const Key top = this->read_keys(line, 0, keys, buffer);
            const auto found = QuickSelect<Key, Isa>::run(keys, this->lines.length, quantile.rank);
            results[line] = quantile.template of_keys<T>(found.key, found.next, top);
        });
    }
};

// Selects the key of the last element that is wanted, reads the line again to collect those up to it, and sorts them.
template <class T>
struct TopBySelection : LineByLine<T> {
    using Key = SelectionKey<T>;
    using Items = SortItems<Plain<T>, Plain<Index>>;
    using Ordering = ByCode<CodeOf<T>, CodeOf<T>::has_ties>;

    Index wanted;  // from 1 to the lines' length
    Index inner;   // the results are (lines / inner, wanted, inner)
    Key flip;
    CodeMasks masks;
    Plain<T>* values;
    Plain<Index>* indices;

    // Of the collected items, and as many for their sort.
    ANYLANE_INLINE Index index_bytes() const { return 2 * wanted * Index{sizeof(Index)}; }
    Index needed_bytes() const {
        return this->key_bytes() + round_up(index_bytes() + 2 * wanted * Index{sizeof(T)}, 64);
    }

    template <class Isa>
    ANYLANE_INLINE void run(Index begin, Index end, char* scratch) const {
        this->for_each_line(begin, end, scratch, [&](Index line, char* room, T* buffer) ANYLANE_INLINE_LAMBDA {
            Key* const keys = reinterpret_cast<Key*>(room);
            this->read_keys(line, flip, keys, buffer);
            const auto last = QuickSelect<Key, Isa>::run(keys, this->lines.length, wanted - 1);
            const Items items = Items::at(room + this->key_bytes() + index_bytes(), room + this->key_bytes());
            collect<Isa>(line, last, items, keys, buffer);
            SerialSort<Items, Ordering>::run(items, items + wanted, wanted, false, Ordering(masks));
            const Index first = inner == 1 ? line * wanted : line / inner * wanted * inner + line % inner;
            for (Index i = 0; i < wanted; ++i) Items{values, indices}.set(first + i * inner, items, i);
        });
    }

private:
    // Of the elements that equal the last, it takes the earliest.
    template <class Isa>
    ANYLANE_INLINE void collect(Index line, const Selected<Key>& last, const Items& items, Key* keys, T* buffer) const {
        using P = Simd<Key, smaller(natural_width<Key, Isa>, selection_padding), Isa>;
        const Index length = this->lines.length;
        Index ties = wanted - last.below;
        for (Index first = 0, taken = 0; first < length && taken < wanted; first += this->chunk) {
            const Index count = smaller(+this->chunk, length - first);
            const T* const from = this->reader.read(line * length + first, count, buffer);
            detail::write_keys(from, count, flip, keys);
            for (Index pack = 0; pack < count; pack += P::size()) {
                const P own = P::load(keys + pack);
                std::uint64_t hits = (ties > 0 ? own <= last.key : own < last.key).to_ullong();
                for (; hits != 0; hits &= hits - 1) {
                    const Index i = pack + __builtin_ctzll(hits);
                    if (i >= count || taken == wanted || (keys[i] == last.key && ties-- <= 0)) continue;
                    items.set(taken++, __builtin_bit_cast(Plain<T>, from[i]),
                              __builtin_bit_cast(Plain<Index>, first + i));
                }
            }
        }
    }
};

// An item is up to `columns` short lines, whose keys it lays side by side and sorts in packs. Where few lines lie side
// by side in the source, it takes them from several outer positions.
template <class T, class Result>
struct QuantileByNetwork {
    using Key = SelectionKey<T>;
    static constexpr bool dispatches = true;
    static constexpr bool uses_packs = true;

    Lines lines;
    Quantile<Result> quantile;
    Result* results;
    Reader<T> reader{};
    Index columns = smaller<Index>(256, selection_stack_bytes / Index{sizeof(Key)} / lines.length & -selection_padding);
    Index outers = larger<Index>(1, columns / lines.inner);
    Index strips = divide_up(lines.inner, columns);

    CpuJob plan() const {
        return {divide_up(lines.outer, outers) * strips, 0, lines.length * columns * Index{sizeof(Key) + sizeof(T)},
                lines.size() * Index{sizeof(T)}};
    }

    template <class Isa>
    ANYLANE_INLINE void run(Index begin, Index end, char* scratch) const {
        Key* const keys = reinterpret_cast<Key*>(scratch);
        T* const buffer = reinterpret_cast<T*>(keys + lines.length * columns);
        for (Index item = begin; item < end; ++item) {
            const Index outer = item / strips * outers;
            const Index column = item % strips * columns;
            const Index count = read_keys(outer, column, keys, buffer);
            const Index padded_count = round_up(count, selection_padding);
            for (Index row = 0; row < lines.length; ++row)
                for (Index i = count; i < padded_count; ++i) keys[row * columns + i] = 0;
            detail::sort_columns<Isa>(keys, static_cast<int>(lines.length), padded_count, columns);

            const Key* const lower = keys + quantile.rank * columns;
            const Key* const upper = keys + quantile.next_rank() * columns;
            const Key* const top = keys + (lines.length - 1) * columns;
            Result* const out = results + outer * lines.inner + column;
            for (Index i = 0; i < count; ++i) out[i] = quantile.template of_keys<T>(lower[i], upper[i], top[i]);
        }
    }

private:
    // Returns the number of lines.
    ANYLANE_INLINE Index read_keys(Index outer, Index column, Key* keys, T* buffer) const {
        const Index first = outer * lines.length * lines.inner + column;
        if (outers == 1) {
            const Index count = smaller(columns, lines.inner - column);
            for (Index row = 0; row < lines.length; ++row)
                detail::write_keys(reader.read(first + row * lines.inner, count, buffer), count, 0,
                                   keys + row * columns);
            return count;
        }
        const Index own_outers = smaller(outers, lines.outer - outer);
        const Index pitch = lines.length * lines.inner;
        const T* from = reader.read(first, own_outers * pitch, buffer);
        for (Index row = 0; row < lines.length; ++row)
            for (Index i = 0; i < lines.inner; ++i, ++from)
                for (Index k = 0; k < own_outers; ++k)
                    keys[row * columns + k * lines.inner + i] = detail::to_key(from[k * pitch]);
        return own_outers * lines.inner;
    }
};

template <class Kernel, Source S>
void launch_selection(Call call, Kernel kernel, const S& source) {
    check_may_use(call.name, stream_of(call.queue));
    if (const auto memory = detail::contiguous_form(source, kernel.lines); memory.weights == nullptr)
        kernel.reader.data = memory.values;
    detail::launch_fold_on_cpu(call, kernel, source);
}

template <class Kernel, Source S>
void launch_line_by_line(Call call, Kernel kernel, const S& source) {
    kernel.room_bytes = kernel.needed_bytes();
    if (kernel.room_bytes <= selection_stack_bytes) return detail::launch_selection(call, kernel, source);
    kernel.shares = smaller<Index>(kernel.lines.outer, threads_of(call.queue));
    const Scratch<char> rooms(call.queue, kernel.shares * kernel.room_bytes);
    kernel.rooms = rooms.view().data();
    detail::launch_selection(call, kernel, source);
}

}  // namespace unit
#endif

}  // namespace anylane::detail
