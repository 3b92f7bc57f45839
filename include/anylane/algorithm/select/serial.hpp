// Selection among keys on one CPU thread: a quickselect in packs, and a sorting network for short lines side by side.
#pragma once

#include <anylane/algorithm/select/keys.hpp>
#include <anylane/simd/compress.hpp>
#include <anylane/simd/functions.hpp>

namespace anylane::detail {

// How many keys past the last a quickselect may touch. It is also its sample's size, and no pack is wider.
inline constexpr int selection_padding = 16;

// One register, since compressing two costs more than twice as much.
template <class Key, class Isa>
using SelectionPack = Simd<Key, smaller(larger<int>(1, Isa::register_bytes / sizeof(Key)), selection_padding), Isa>;

template <class Key>
struct Selected {
    Key key;
    Key next;     // the key of the following rank, if there is one
    Index below;  // how many keys are less than `key`
};

// The place of sample i in a stratified sample: one from each interval, at an offset that periodic input cannot follow.
ANYLANE_INLINE Index sample_place(Index i, Index interval, Index round = 0) {
    const std::uint64_t random =
        static_cast<std::uint64_t>(round * selection_padding + i + 1) * 0x9E3779B97F4A7C15U >> 32;
    return i * interval + static_cast<Index>(random * static_cast<std::uint32_t>(interval) >> 32);
}

// A round counts the keys on either side of a pivot, and then compresses the side that holds the rank, in place.
// Neither pass has a branch that depends on a key.
template <class Key, class Isa>
class QuickSelect {
public:
    // Finds the key of `rank` among `size`, and overwrites them.
    ANYLANE_INLINE static Selected<Key> run(Key* keys, Index size, Index rank) {
        Selected<Key> found{0, highest<Key>, 0};
        for (Index round = 0;; ++round) {
            for (int i = 0; i < selection_padding; i += width) P(highest<Key>).store(keys + size + i);
            found.key = choose_pivot(keys, size, rank, round);
            const P pivot(found.key);
            Index less = 0;
            Index not_greater = 0;
            count(keys, size, pivot, less, not_greater);
            if (rank < less) {
                keep<false>(keys, size, pivot);
                found.next = found.key;
                size = less;
            } else if (rank >= not_greater) {
                keep<true>(keys, size, pivot);
                found.below += not_greater;
                rank -= not_greater;
                size -= not_greater;
            } else {
                found.below += less;
                found.next = rank + 1 < not_greater ? found.key : lowest_above(keys, size, pivot, found.next);
                return found;
            }
        }
    }

    // Moves the keys from `low` to `high` to the front, and returns their number. Adds that of the lower ones to
    // `below`.
    ANYLANE_INLINE static Index keep_between(Key* keys, int size, Key low, Key high, Index& below) {
        Key* to = keys;
        int i = 0;
        if constexpr (compress_group<P> > 1) {
            P lower(0);
            for (; i + width <= size; i += width) {
                P own = P::load(keys + i);
                auto is_lower = own < low;
                auto stays = !(is_lower || own > high);
                lower -= is_lower.anylane_raw();
                detail::compress_to_front(own, stays).store(to);
                to += anylane::reduce_count(stays);
            }
            below += anylane::reduce(lower);
        }
        int lower = 0;
        for (; i < size; ++i) {
            const Key key = *to = keys[i];
            lower += int{key < low};
            to += int{key >= low} & int{key <= high};
        }
        below += lower;
        return to - keys;
    }

private:
    using P = SelectionPack<Key, Isa>;
    static constexpr int width = P::size();
    static constexpr int samples = selection_padding;

    // Of few keys, the very one. Of more, one from a sample, a little nearer to the middle than the
    // rank is, so that the rank is likely to be on the smaller side.
    ANYLANE_INLINE static Key choose_pivot(const Key* keys, Index size, Index rank, Index round) {
        if (size <= samples) return key_of_rank(keys, static_cast<int>(rank));
        Key sample[samples];
        for (int i = 0; i < samples; ++i) sample[i] = keys[sample_place(i, size / samples, round)];
        const auto place = static_cast<int>(static_cast<float>(rank) / static_cast<float>(size) * samples);
        return key_of_rank(sample, place < samples / 2 ? place + 1 : smaller(place, samples - 1) - 1);
    }

    // Among `samples` keys, that is the largest which has no more than `rank` below it.
    ANYLANE_INLINE static Key key_of_rank(const Key* keys, int rank) {
        P best(~highest<Key>);
        for (int first = 0; first < samples; first += width) {
            P own = P::load(keys + first);
            P below(0);
            ANYLANE_UNROLL
            for (int i = 0; i < samples; ++i) below -= (P(keys[i]) < own).anylane_raw();
            best = anylane::max(best, anylane::select(below > Key{rank}, best, own));
        }
        return anylane::reduce_max(best);
    }

    // The padding is never less than the pivot, and is greater unless all keys are not.
    ANYLANE_INLINE static void count(const Key* keys, Index size, const P& pivot, Index& less, Index& not_greater) {
        constexpr Index longest_sum = 1 << 30;
        for (Index i = 0; i < size;) {
            P below(0);
            P above(0);
            const Index first = i;
            for (const Index end = smaller(size, first + longest_sum); i < end; i += width) {
                P own = P::load(keys + i);
                below -= (own < pivot).anylane_raw();
                above -= (own > pivot).anylane_raw();
            }
            less += anylane::reduce(below);
            not_greater += i - first - anylane::reduce(above);
        }
        not_greater = smaller(not_greater, size);
    }

    // Any padding that is kept comes after the keys.
    template <bool Greater>
    ANYLANE_INLINE static void keep(Key* keys, Index size, const P& pivot) {
        Key* to = keys;
        if constexpr (compress_group<P> > 1) {
            for (Index i = 0; i < size; i += width) {
                P own = P::load(keys + i);
                auto stays = Greater ? own > pivot : own < pivot;
                detail::compress_to_front(own, stays).store(to);
                to += anylane::reduce_count(stays);
            }
        } else {
            const Key limit = pivot[0];
            for (Index i = 0; i < size; ++i) {
                const Key key = *to = keys[i];
                to += Greater ? key > limit : key < limit;
            }
        }
    }

    ANYLANE_INLINE static Key lowest_above(const Key* keys, Index size, const P& pivot, Key otherwise) {
        P best(otherwise);
        for (Index i = 0; i < size; i += width) {
            P own = P::load(keys + i);
            best = anylane::min(best, anylane::select(own > pivot, own, P(otherwise)));
        }
        return anylane::reduce_min(best);
    }
};

// Sorts each column of `rows` rows, which lie `pitch` keys apart, by Batcher's merge exchange (Knuth's
// algorithm 5.2.2M). `columns` is a multiple of `selection_padding`.
template <class Isa, class Key>
ANYLANE_INLINE void sort_columns(Key* keys, int rows, Index columns, Index pitch) {
    using P = SelectionPack<Key, Isa>;
    const int half = next_power_of_two(rows) / 2;
    for (int bit = half; bit > 0; bit /= 2) {
        for (int upper = half, wanted = 0, distance = bit; distance > 0;
             distance = upper - bit, upper /= 2, wanted = bit) {
            for (int row = 0; row + distance < rows; ++row) {
                if ((row & bit) != wanted) continue;
                Key* const low = keys + row * pitch;
                Key* const high = low + distance * pitch;
                for (Index i = 0; i < columns; i += P::size()) {
                    P a = P::load(low + i);
                    P b = P::load(high + i);
                    anylane::min(a, b).store(low + i);
                    anylane::max(a, b).store(high + i);
                }
            }
        }
    }
}

}  // namespace anylane::detail
