// A CPU's kernels for quantiles and for the first few elements of an order. One thread takes a line whole, and reads
// the source into keys of its own, so an expression is never stored.
#pragma once

#include <anylane/algorithm/reduce/levels.hpp>
#include <anylane/algorithm/select/serial.hpp>
#include <anylane/algorithm/sort/segments.hpp>

namespace anylane::detail {

inline constexpr Index shortest_sampled_line = 1 << 15;
inline constexpr Index line_samples = 512;

// Whether a CPU sorts lines side by side, rather than select in each. Only then may they have an `inner` above 1.
ANYLANE_HOST bool suits_network(Index length, Index count) { return length <= 128 && count >= selection_padding; }

#if !ANYLANE_DEVICE_PASS
inline namespace ANYLANE_UNIT {

// The most that a thread keeps on its stack for keys, which is about its L1 cache.
inline constexpr Index selection_stack_bytes = 24 << 10;

// Returns the highest key.
template <class Isa, class T, class Key = SelectionKey<T>>
ANYLANE_INLINE Key write_keys(const T* from, Index count, SelectionKey<T> flip, Key* to) {
    Key top = ~highest<Key>;
    Index i = 0;
    if constexpr (Packable<T>) {
        using P = SelectionPack<Key, Isa>;
        using Bits = std::conditional_t<AnyReal<T>, Signed<sizeof(T)>, T>;
        P tops(top);
        for (; i + P::size() <= count; i += P::size()) {
            P keys =
                detail::key_of_bits<T>(convert<Key>(same_bits<Bits>(Simd<T, P::size(), Isa>::load(from + i))), flip);
            keys.store(to + i);
            tops = anylane::max(tops, keys);
        }
        top = anylane::reduce_max(tops);
    }
    for (; i < count; ++i) {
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

    // Finds the key of `rank` in a line, and sets `top` to the highest. Of a long line it keeps only the keys between
    // two of a sample, as Floyd and Rivest do. In the rare case that the rank is not among those, it starts again with
    // all.
    template <class Isa>
    ANYLANE_INLINE Selected<Key> select_in(Index line, Key flip, Index rank, Key* keys, T* buffer, Key& top) const {
        const Index length = lines.length;
        Key bounds[] = {~highest<Key>, highest<Key>};
        bool filters = length >= shortest_sampled_line;
        if (filters) find_bounds<Isa>(line, flip, rank, keys, buffer, bounds);
        for (top = ~highest<Key>;; filters = false) {
            Index below = 0;
            Index kept = 0;
            for (Index first = 0; first < length; first += chunk) {
                const auto count = static_cast<int>(smaller(+chunk, length - first));
                const T* const from = reader.read(line * length + first, count, buffer);
                top = larger(top, detail::write_keys<Isa>(from, count, flip, keys + kept));
                kept += filters ? QuickSelect<Key, Isa>::keep_between(keys + kept, count, bounds[0], bounds[1], below)
                                : count;
            }
            if (rank < below || smaller(rank + 1, length - 1) >= below + kept) continue;
            Selected<Key> found = QuickSelect<Key, Isa>::run(keys, kept, rank - below);
            found.below += below;
            return found;
        }
    }

private:
    template <class Isa>
    ANYLANE_INLINE void find_bounds(Index line, Key flip, Index rank, Key* keys, T* buffer, Key* bounds) const {
        constexpr Index margin = 40;  // 3.5 standard deviations of the median's rank in the sample
        const Index interval = lines.length / line_samples;
        Key* const sample = keys + 2 * line_samples;
        for (Index i = 0; i < line_samples; ++i)
            sample[i] = detail::to_key(*reader.read(line * lines.length + sample_place(i, interval), 1, buffer), flip);
        for (int side = 0; side < 2; ++side) {
            const Index place = rank / interval + (side == 0 ? -margin : margin);
            if (place < 0 || place >= line_samples) continue;
            __builtin_memcpy(keys, sample, line_samples * sizeof(Key));
            bounds[side] = QuickSelect<Key, Isa>::run(keys, line_samples, place).key;
        }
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
            Key top = 0;
            const auto found = this->template select_in<Isa>(line, 0, quantile.rank, keys, buffer, top);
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
            Key top = 0;
            const auto last = this->template select_in<Isa>(line, flip, wanted - 1, keys, buffer, top);
            const Items items = Items::at(room + this->key_bytes() + index_bytes(), room + this->key_bytes());
            collect<Isa>(line, last, items, keys, buffer);
            const Items out =
                Items{values, indices} + (inner == 1 ? line * wanted : line / inner * wanted * inner + line % inner);
            if (wanted <= selection_padding) return place_by_rank<Isa>(items, out, keys);
            SerialSort<Items, Ordering>::run(items, items + wanted, wanted, false, Ordering(masks));
            for (Index i = 0; i < wanted; ++i) out.set(i * inner, items, i);
        });
    }

private:
    // A stable sort of a few items with no branch to mispredict: each goes to the place that is its number of
    // predecessors.
    template <class Isa>
    ANYLANE_INLINE void place_by_rank(const Items& items, const Items& out, Key* keys) const {
        using P = SelectionPack<Key, Isa>;
        for (Index i = 0; i < wanted; ++i) keys[i] = detail::to_key(__builtin_bit_cast(T, items.keys[i]), flip);
        Key places[selection_padding];
        for (int first = 0; first < wanted; first += P::size()) {
            P own = P::load(keys + first);
            P numbers = lane_numbers<P>() + Key{first};
            P before(0);
            for (int i = 0; i < wanted; ++i)
                before -= (own > keys[i] || (own == keys[i] && numbers > Key{i})).anylane_raw();
            before.store(places + first);
        }
        for (Index i = 0; i < wanted; ++i) out.set(places[i] * inner, items, i);
    }

    // Of the elements that equal the last, it takes the earliest.
    template <class Isa>
    ANYLANE_INLINE void collect(Index line, const Selected<Key>& last, const Items& items, Key* keys, T* buffer) const {
        using P = SelectionPack<Key, Isa>;
        const Index length = this->lines.length;
        Index ties = wanted - last.below;
        for (Index first = 0, taken = 0; first < length && taken < wanted; first += this->chunk) {
            const Index count = smaller(+this->chunk, length - first);
            const T* const from = this->reader.read(line * length + first, count, buffer);
            detail::write_keys<Isa>(from, count, flip, keys);
            for (Index word = 0; word < count; word += 64) {
                std::uint64_t hits = 0;
                for (Index i = 0, end = smaller<Index>(64, count - word); i < end; i += P::size()) {
                    P own = P::load(keys + word + i);
                    hits |= (ties > 0 ? own <= last.key : own < last.key).to_ullong() << i;
                }
                for (; hits != 0; hits &= hits - 1) {
                    const Index i = word + __builtin_ctzll(hits);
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
            const Index count = read_keys<Isa>(outer, column, keys, buffer);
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
    template <class Isa>
    ANYLANE_INLINE Index read_keys(Index outer, Index column, Key* keys, T* buffer) const {
        const Index first = outer * lines.length * lines.inner + column;
        if (outers == 1) {
            const Index count = smaller(columns, lines.inner - column);
            for (Index row = 0; row < lines.length; ++row)
                detail::write_keys<Isa>(reader.read(first + row * lines.inner, count, buffer), count, 0,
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
