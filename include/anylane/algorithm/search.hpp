// Counting and finding the elements that satisfy a predicate, and the places of values in a sorted range.
#pragma once

#include <anylane/algorithm/await.hpp>
#include <anylane/algorithm/block/tile_parts.hpp>
#include <anylane/algorithm/reduce/whole.hpp>
#include <anylane/kernel/atomic.hpp>
#include <anylane/kernel/collectives.hpp>

namespace anylane {
namespace detail {

// 1 for an element that satisfies the predicate, else 0.
template <class Predicate, class T>
struct Matches {
    static constexpr bool takes_packs = needs_packs<Predicate> && Packable<T>;
    static constexpr bool is_product = false;

    Predicate predicate;

    ANYLANE_INLINE int element(const T& value) const {
        return static_cast<bool>(detail::call_on_scalars(predicate, value)) ? 1 : 0;
    }

    template <class P>
    ANYLANE_INLINE auto pack(const P& values) const {
        return anylane::select(detail::as_lanes<bool>(predicate(values)), 1, 0);
    }
};

// Lowers `first` to the offset of the tile's first match. Tiles past a match that is known are not read.
template <class Test>
struct FindInTiles {
    static constexpr int none = highest<int>;

    Test test;
    Index tile;

    template <class Acc, class S>
    ANYLANE_INLINE void operator()(const Acc& acc, const View<Index>& first, const S& source) const {
        const Index start = acc.block_index() * tile;
        if (anylane::broadcast(acc, acc.thread_index() == 0 && anylane::atomic_load(first[0]) < start)) return;
        int found = none;
        const auto search = [&](int offset, int count, const auto& values) ANYLANE_INLINE_LAMBDA {
            if (const int own = detail::find_in_part(acc, count, values, test); own < count)
                found = smaller(found, offset + own);
        };
        detail::visit_tile_parts(acc, tile, search, source);
        found = anylane::reduce(acc, found, minimum{});
        if (acc.thread_index() == 0 && found != none) anylane::atomic_min(first[0], start + found);
    }
};

// The order of the sorts.
struct LessWithNanLast {
    template <class A, class B>
    ANYLANE_INLINE bool operator()(const A& a, const B& b) const {
        if constexpr (std::is_floating_point_v<B> || ShortReal<B>)
            return !detail::is_nan(a) && (detail::is_nan(b) || a < b);
        else if constexpr (Integer<A> && Integer<B> && std::is_signed_v<A> != std::is_signed_v<B>)
            // The usual conversions would make a negative value large.
            return is_negative(a) || (!is_negative(b) && static_cast<std::uint64_t>(a) < static_cast<std::uint64_t>(b));
        else return a < b;
    }
};

// The lanes' binary searches run in lockstep and without branches, so that their cache misses overlap.
template <class Less>
struct LowerBounds {
    Less less;

    template <AnyLanes At, class Sorted, class Values, class T, int Rank>
    ANYLANE_INLINE void operator()(const At& at, const Sorted& sorted, const Values& values,
                                   const View<T, Rank>& out) const {
        const auto point = [&](int lane) ANYLANE_INLINE_LAMBDA { return to_shape(at.index()) + along_row<Rank>(lane); };
        Index firsts[At::size()] = {};
        for (Index places = sorted.size() + 1; places > 1; places -= places / 2) {
            const Index half = places / 2;
            ANYLANE_UNROLL
            for (int lane = 0; lane < At::size(); ++lane) {
                if (lane >= at.count()) continue;
                const bool is_later =
                    detail::call_on_scalars(less, sorted[firsts[lane] + half - 1], values[point(lane)]);
                firsts[lane] += half & -Index{is_later};
            }
        }
        ANYLANE_UNROLL
        for (int lane = 0; lane < At::size(); ++lane)
            if (lane < at.count()) out[point(lane)] = static_cast<T>(firsts[lane]);
    }
};

template <class Predicate, class T>
ANYLANE_HOST constexpr void check_predicate() {
    static_assert(
        FunctorOf<Predicate, T>,
        "anylane: the predicate must be a functor or a lambda whose operator() is const and takes one element");
}

inline namespace ANYLANE_UNIT {

template <class Out, class Range, class Predicate>
auto count_matches(Call call, Out&& out, const Range& range, const Predicate& predicate) {
    check_predicate<Predicate, ValueOf<Range>>();
    const OneLanePack<Index> zero = Index{0};
    return detail::fold_whole(call, out, Total<int, Index, plus>{}, &zero,
                              detail::mapped_source<int>(Matches<Predicate, ValueOf<Range>>{predicate}, range), range);
}

template <Source S, class Predicate>
void find_match(Call call, const View<Index>& out, const S& source, const Predicate& predicate) {
    using Test = Matches<Predicate, typename S::value_type>;
    check_predicate<Predicate, typename S::value_type>();
    detail::check_separate(call, source, out);
    const Index size = source.size();
    detail::loop<void>(call, out.shape(), Fill{}, out, size);
    const Index tile = round_up(smaller<Index>(divide_up<Index>(size + 1, FoldOrder::fewest_tiles), 16384), 64);
    detail::launch_blocks(call, Grid{divide_up(size, tile), smaller<Index>(tile, 256)},
                          FindInTiles<Test>{{predicate}, tile}, out, source);
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// Waits, and returns how many elements satisfy `predicate`. A `vectorized` one gets packs and returns a mask.
template <InputRange Range, class Predicate>
Index count_if(const Queue& queue, const Range& range, const Predicate& predicate) {
    return detail::count_matches({"count_if", queue}, detail::ToCaller{}, range, predicate);
}

/// Waits, and returns the row-major offset of the first element that satisfies `predicate`, or the size if none does.
/// `predicate` may see later elements too.
template <InputRange Range, class Predicate>
Index find_if(const Queue& queue, const Range& range, const Predicate& predicate) {
    const detail::Call call{"find_if", queue};
    detail::Uses uses(call, range);
    uses.end_at_wait();
    return detail::await_index(call, [&](const View<Index>& first) {
        detail::find_match(call, first, detail::flat_source(range), predicate);
    });
}

/// These do not wait, and leave the result in `out`, which is one `Index`.
template <InputRange Range, DeviceRange Out, class Predicate>
void count_if_into(const Queue& queue, const Range& range, Out&& out, const Predicate& predicate) {
    detail::count_matches({"count_if_into", queue}, out, range, predicate);
}

template <InputRange Range, DeviceRange Out, class Predicate>
void find_if_into(const Queue& queue, const Range& range, Out&& out, const Predicate& predicate) {
    const detail::Call call{"find_if_into", queue};
    const detail::Uses uses(call, range, detail::Written{out});
    detail::find_match(call, detail::to_result<Index>(call, out), detail::flat_source(range), predicate);
}

/// Sets each `out[i]` to the number of elements of `sorted` that are `less` than `values[i]`. By default the order is
/// that of `sort`, with NaN last. `out` holds integers, and may be `values` itself.
template <InputRange Sorted, InputRange Values, DeviceRange Out, class Less = detail::LessWithNanLast>
    requires detail::Integer<detail::ValueOf<Out>> && (Sorted::rank == 1)
void lower_bound(const Queue& queue, const Sorted& sorted, const Values& values, Out&& out, const Less& less = {}) {
    const detail::Call call{"lower_bound", queue};
    const detail::Uses uses(call, sorted, values, detail::Written{out});
    detail::check_same_shape(call, values.shape(), out.shape());
    detail::check_can_count<detail::ValueOf<Out>>(call, sorted.size());
    const detail::Input table(call, sorted);
    detail::Input keys(call, values);
    detail::write_to(call, out, detail::Coverage::whole, [&](auto places) {
        detail::check_separate(call, table.source, places);
        detail::check_separate_or_same(call, keys.source, places);
        detail::join_rows(keys.source, places);
        detail::loop<int>(call, places.shape(), detail::LowerBounds<Less>{less}, table.source, keys.source, places);
    });
}

}  // namespace unit
}  // namespace anylane
