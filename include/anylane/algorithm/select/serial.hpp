// Selection among keys on one CPU thread: a quickselect in packs, and a sorting network for short lines side by side.
#pragma once

#include <anylane/algorithm/select/keys.hpp>
#include <anylane/simd/compress.hpp>
#include <anylane/simd/functions.hpp>

namespace anylane::detail {

// How many keys past the last a quickselect may touch. It is also its sample's size, and no pack is wider.
inline constexpr int selection_padding = 16;

template <class Key>
struct Selected {
    Key key;
    Key next;     // the key of the following rank, if there is one
    Index below;  // how many keys are less than `key`
};

// A round counts the keys on either side of a pivot, and then compresses the side that holds the rank, in place.
// Neither pass has a branch that depends on a key.
template <class Key, class Isa>
class QuickSelect {
public:
    // Finds the key of `rank` among `size`, and overwrites them.
    ANYLANE_INLINE static Selected<Key> run(Key* keys, Index size, Index rank) {
        Selected<Key> found{0, highest<Key>, 0};
        for (std::uint64_t random = 0;;) {
            for (int i = 0; i < selection_padding; i += width) P(highest<Key>).store(keys + size + i);
            found.key = choose_pivot(keys, size, rank, random);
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

private:
    static constexpr int width = smaller(natural_width<Key, Isa>, selection_padding);
    static constexpr int samples = selection_padding;
    using P = Simd<Key, width, Isa>;

    // Of few keys, the very one. Of more, one from a stratified random sample, a little nearer to the middle than the
    // rank is, so that the rank is likely to be on the smaller side.
    ANYLANE_INLINE static Key choose_pivot(const Key* keys, Index size, Index rank, std::uint64_t& random) {
        if (size <= samples) return key_of_rank(keys, static_cast<int>(rank));
        Key sample[samples];
        const Index interval = size / samples;
        const auto spread = static_cast<std::uint64_t>(smaller<Index>(interval, Index{1} << 32));
        for (int i = 0; i < samples; ++i) {
            random = random * 6364136223846793005U + 1442695040888963407U;
            sample[i] = keys[i * interval + static_cast<Index>((random >> 32) * spread >> 32)];
        }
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
    using P = Simd<Key, smaller(natural_width<Key, Isa>, selection_padding), Isa>;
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
