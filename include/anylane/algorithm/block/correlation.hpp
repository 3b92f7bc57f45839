// A correlation of views: its definition, which is a GPU's kernel, and the strips in which a CPU computes it.
#pragma once

#include <anylane/algorithm/block/product.hpp>
#include <anylane/backend/cpu/job.hpp>
#include <anylane/view/edges.hpp>
#include <anylane/view/layout.hpp>

namespace anylane::detail {

// Elements at strides of any sign.
template <class T>
struct Volume {
    T* data;
    Shape<3> shape;
    Point<3> strides;

    ANYLANE_INLINE T* address(Index plane, Index row, Index column) const {
        return data + (plane * strides[0] + row * strides[1] + column * strides[2]);
    }
};

// `out[p]` is the sum of `taps[k] * signal[origin + p + k]`, over the k for which that lies inside the signal.
template <class T>
struct Correlation {
    Volume<const T> signal;  // its rows are contiguous
    Volume<const T> taps;
    Volume<T> out;
    Point<3> origin;
    Index spacing = 1;  // of the taps along a row of the signal

    // The taps are cut into `parts` along one axis. Each part has an `out` of its own, which follows the one before.
    Index parts = 1;
    Point<3> part_step{0, 0, 0};  // from the first tap of a part to that of the next

    ANYLANE_INLINE Correlation part(Index number) const {
        const Point<3> first = part_step * number;
        const auto extents = Shape<3>::generate([&](int axis) ANYLANE_INLINE_LAMBDA {
            return part_step[axis] == 0 ? taps.shape[axis] : smaller(part_step[axis], taps.shape[axis] - first[axis]);
        });
        return {signal,
                {taps.address(first[0], first[1], first[2]), extents, taps.strides},
                {out.data + number * out.shape.product(), out.shape, out.strides},
                origin + first * Point<3>{1, 1, spacing},
                spacing};
    }

    ANYLANE_INLINE void check_memory() const {
        detail::check_reachable(signal.data);
        detail::check_reachable(taps.data);
        detail::check_reachable(out.data);
    }

    // The taps that meet the signal for any output in a box.
    ANYLANE_INLINE Box<3> taps_in_reach(const Box<3>& outputs) const {
        Box<3> reach;
        ANYLANE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const Index first = origin[axis] + outputs.origin[axis];
            auto low = larger<Index>(0, 1 - outputs.shape[axis] - first);
            auto high = larger<Index>(0, signal.shape[axis] - first);
            if (axis == 2 && spacing > 1) low = divide_up(low, spacing), high = divide_up(high, spacing);
            reach.origin[axis] = low;
            reach.shape[axis] = larger<Index>(0, smaller(high, taps.shape[axis]) - low);
        }
        return reach;
    }

    ANYLANE_INLINE void compute(const Point<3>& point) const {
        using One = typename PackFor<T, 1, isa::Reference>::type;  // whose integers wrap
        const Box<3> reach = taps_in_reach({point, {1, 1, 1}});
        const Point<3> first = origin + point;
        const Point<3> end = reach.origin + reach.shape;
        One sum{};
        for (Index plane = reach.origin[0]; plane < end[0]; ++plane) {
            for (Index row = reach.origin[1]; row < end[1]; ++row) {
                const T* const values = signal.address(first[0] + plane, first[1] + row, 0);
                for (Index k = reach.origin[2]; k < end[2]; ++k)
                    sum = detail::plus_product(sum, *taps.address(plane, row, k), One(values[first[2] + k * spacing]));
            }
        }
        *out.address(point[0], point[1], point[2]) = sum[0];
    }
};

// A GPU's thread takes one output. Neighbours read neighbours, and all of them the same tap.
template <class T>
struct CorrelateEach {
    Correlation<T> whole;

    ANYLANE_INLINE void operator()(const Point<4>& point) const {
        whole.check_memory();
        whole.part(point[0]).compute({point[1], point[2], point[3]});
    }
};

// The one part of a CPU's work that depends on the instruction set: a block of taps, over a run of tiles.
//
// A tile is four packs of outputs, a `step` apart, in eight registers. The rows of taps are also a step apart in the
// input, so that each pack that is loaded serves up to four sums. That matters because most loads are unaligned.
template <class T>
struct TapBlock {
    static constexpr bool dispatches = true;
    static constexpr bool uses_packs = true;
    static constexpr int tile_packs = 4;
    static constexpr int most_rows = Real<T> ? 5 : 2;  // a column of taps stays in registers too

    const T* taps;
    Index rows, columns;
    Index row_stride, column_stride;  // in `taps`
    Index spacing;                    // of the columns, in `in`
    const T* in;
    T* out;
    Index in_step, out_step;
    Index tile_advance;  // in both
    bool adds;           // to what `out` holds

    template <class Isa>
    ANYLANE_INLINE void run(Index /*begin*/, Index tiles, char* /*scratch*/) const {
        using Pack = typename PackFor<T, natural_width<T, Isa>, Isa>::type;
        detail::for_each_constant<most_rows>([&](auto fewer) ANYLANE_INLINE_LAMBDA {
            constexpr int count = most_rows - int{decltype(fewer){}};
            if (rows == count) this->template run_rows<Pack, count>(tiles);
        });
    }

    template <class Pack, int Rows>
    ANYLANE_INLINE void run_rows(Index tiles) const {
        for (Index first = 0; first < tiles * tile_advance; first += tile_advance) {
            auto sums = Vec<Pack, tile_packs>::all(Pack(T{}));
            const T* tap = taps;
            const T* from = in + first;
            for (Index column = 0;; tap += column_stride, from += spacing) {
                auto weights =
                    Vec<T, Rows>::generate([&](int row) ANYLANE_INLINE_LAMBDA { return tap[row * row_stride]; });
                detail::for_each_constant<tile_packs + Rows - 1>([&](int row) ANYLANE_INLINE_LAMBDA {
                    Pack values = Pack::load(from + row * in_step);
                    detail::for_each_constant<tile_packs>([&](int k) ANYLANE_INLINE_LAMBDA {
                        if (row >= k && row - k < Rows)
                            sums[k] = detail::plus_product(sums[k], weights[row - k], values);
                    });
                });
                if (++column == columns) break;
            }
            detail::for_each_constant<tile_packs>([&](int k) ANYLANE_INLINE_LAMBDA {
                T* const to = out + first + k * out_step;
                if (adds) sums[k] = sums[k] + Pack::load(to);
                sums[k].store(to);
            });
        }
    }
};

// Computes a strip of outputs, which stays in the L1 cache while blocks of taps are added to it.
//
// A tile's packs lie in four rows if `is_stacked`. Otherwise they follow each other in one row, and the taps are folded
// into rows as long as a pack. Tiles that reach beyond the signal read a copy with zeros around it.
template <class T>
class CorrelationStrip {
    using Block = TapBlock<T>;
    static constexpr Index packs = Block::tile_packs;

public:
    static constexpr Index size = 1024;
    static constexpr Index most_halo = 64;  // how far the columns of one block may spread
    static constexpr Index scratch_size = size + (packs + Block::most_rows - 1) * (size / packs + most_halo);

    struct Plan {
        CpuFunction run_block;  // on a `TapBlock`
        Index lanes;
        bool is_stacked;

        ANYLANE_HOST Shape<3> shape() const {
            return is_stacked ? Shape<3>{1, packs, size / packs} : Shape<3>{1, 1, size};
        }
    };

    ANYLANE_HOST CorrelationStrip(const Correlation<T>& problem, const Plan& plan, const Box<3>& outputs, T* scratch)
        : problem_(problem), plan_(plan), outputs_(outputs), scratch_(scratch),
          advance_(plan.is_stacked ? plan.lanes : packs * plan.lanes), tiles_(divide_up(outputs.shape[2], advance_)) {}

    ANYLANE_HOST void compute() {
        const Volume<T>& out = problem_.out;
        const Index rows = outputs_.shape[1];
        const Index columns = outputs_.shape[2];
        T* const first = out.address(outputs_.origin[0], outputs_.origin[1], outputs_.origin[2]);
        const bool is_direct = out.strides[2] == 1 && rows == plan_.shape()[1] && columns == tiles_ * advance_;
        sums_ = is_direct ? first : scratch_;
        sums_step_ = !plan_.is_stacked ? plan_.lanes : is_direct ? out.strides[1] : size / packs;

        const Box<3> reach = problem_.taps_in_reach(outputs_);
        const Point<3> end = reach.origin + reach.shape;
        const Index most_rows = plan_.is_stacked ? Block::most_rows : 1;
        for (Index plane = reach.origin[0]; plane < end[0]; ++plane)
            for (Index row = reach.origin[1]; row < end[1]; row += most_rows)
                add_rows({plane, row, reach.origin[2]}, smaller(most_rows, end[1] - row), end[2]);

        if (is_direct && has_sums_) return;
        for (Index row = 0; row < rows; ++row) {
            T* const to = first + row * out.strides[1];
            const T* const from = sums_ + row * sums_step_;
            if (has_sums_ && out.strides[2] == 1) __builtin_memcpy(static_cast<void*>(to), from, columns * sizeof(T));
            else
                for (Index k = 0; k < columns; ++k) to[k * out.strides[2]] = has_sums_ ? from[k] : T{};
        }
    }

private:
    // Adds some rows of taps, from `tap` up to the column `end`.
    ANYLANE_HOST void add_rows(Point<3> tap, Index rows, Index end) {
        const bool folds = !plan_.is_stacked && problem_.spacing == 1;
        const Index lanes = plan_.lanes;
        const Index most = folds ? Block::most_rows * lanes : 1 + most_halo / problem_.spacing;
        for (; tap[2] < end; tap[2] += most) {
            const Index count = smaller(most, end - tap[2]);
            if (folds) {
                const Index longer = count % lanes;
                if (longer > 0) add_block(tap, count / lanes + 1, longer);
                if (count >= lanes) add_block(tap + Point<3>{0, 0, longer}, count / lanes, lanes - longer);
            } else {
                add_block(tap, rows, count);
            }
        }
    }

    ANYLANE_HOST void add_block(const Point<3>& tap, Index rows, Index columns) {
        const Volume<const T>& signal = problem_.signal;
        const Volume<const T>& taps = problem_.taps;
        const bool is_stacked = plan_.is_stacked;
        const Point<3> first = problem_.origin + outputs_.origin + tap * Point<3>{1, 1, problem_.spacing};
        const Index height = is_stacked ? packs + rows - 1 : 1;
        const Index halo = (columns - 1) * problem_.spacing + (is_stacked ? 0 : (rows - 1) * plan_.lanes);

        // The tiles from `cuts[1]` to `cuts[2]` read only the signal's own elements.
        Index cuts[] = {0, tiles_, tiles_, tiles_};
        if (first[1] >= 0 && first[1] + height <= signal.shape[1]) {
            const Index room = signal.shape[2] - first[2] - halo;
            cuts[1] = first[2] >= 0 ? 0 : smaller(tiles_, divide_up(-first[2], advance_));
            if (room < tiles_ * advance_) cuts[2] = larger(cuts[1], room / advance_);
        }
        for (int k = 0; k < 3; ++k) {
            const Index tiles = cuts[k + 1] - cuts[k];
            if (tiles == 0) continue;
            const Index skipped = cuts[k] * advance_;
            const Index width = tiles * advance_ + halo;
            const bool is_inside = k == 1;
            const Block block{taps.address(tap[0], tap[1], tap[2]),
                              rows,
                              columns,
                              is_stacked ? taps.strides[1] : taps.strides[2] * plan_.lanes,
                              taps.strides[2],
                              problem_.spacing,
                              is_inside ? signal.address(first[0], first[1], first[2] + skipped)
                                        : staged(first + Point<3>{0, 0, skipped}, height, width),
                              sums_ + skipped,
                              is_stacked ? (is_inside ? signal.strides[1] : width) : plan_.lanes,
                              sums_step_,
                              advance_,
                              has_sums_};
            plan_.run_block(&block, 0, tiles, nullptr);
        }
        has_sums_ = true;
    }

    // A dense copy of a box of the signal, with zeros for what lies outside.
    ANYLANE_HOST const T* staged(const Point<3>& first, Index height, Index width) const {
        const Volume<const T>& signal = problem_.signal;
        T* const copy = scratch_ + size;
        __builtin_memset(static_cast<void*>(copy), 0, height * width * sizeof(T));
        const auto low = larger<Index>(0, -first[2]);
        const Index count = smaller(width, signal.shape[2] - first[2]) - low;
        for (Index row = 0; row < height && count > 0; ++row)
            if (is_below(first[1] + row, signal.shape[1]))
                __builtin_memcpy(static_cast<void*>(copy + row * width + low),
                                 signal.address(first[0], first[1] + row, first[2] + low), count * sizeof(T));
        return copy;
    }

    const Correlation<T>& problem_;
    const Plan& plan_;
    Box<3> outputs_;
    T* scratch_;
    Index advance_;
    Index tiles_;
    T* sums_ = nullptr;
    Index sums_step_ = 0;
    bool has_sums_ = false;
};

// A CPU's job, whose items are the strips of each part.
template <class T>
struct CorrelateStrips {
    static constexpr bool dispatches = false;
    static constexpr bool uses_packs = false;

    Correlation<T> whole;
    typename CorrelationStrip<T>::Plan plan;

    ANYLANE_HOST Shape<4> items() const {
        const Shape<3> strips = (whole.out.shape + plan.shape() - 1) / plan.shape();
        return {whole.parts, strips[0], strips[1], strips[2]};
    }

    template <class Isa>
    ANYLANE_HOST void run(Index begin, Index end, char* scratch) const {
        whole.check_memory();
        const Shape<4> counts = items();
        for (Point<4> item = detail::unflatten(begin, counts); begin < end;) {
            const Index part = item[0];
            const Correlation<T> own = whole.part(part);
            const bool may_pad = are_finite(own.taps);  // or the zeros beyond an edge would give NaN
            for (; begin < end && item[0] == part; ++begin, detail::advance<4>(item, counts)) {
                Box<3> box{Point<3>{item[1], item[2], item[3]} * plan.shape(), plan.shape()};
                for (const int axis : {1, 2})
                    box.shape[axis] = smaller(box.shape[axis], own.out.shape[axis] - box.origin[axis]);
                if (may_pad) CorrelationStrip<T>(own, plan, box, reinterpret_cast<T*>(scratch)).compute();
                else
                    for (Index k = 0; k < box.shape.product(); ++k)
                        own.compute(box.origin + detail::unflatten(k, box.shape));
            }
        }
    }

    ANYLANE_HOST static bool are_finite(const Volume<const T>& taps) {
        bool all = true;
        for (Index plane = 0; plane < taps.shape[0]; ++plane) {
            for (Index row = 0; row < taps.shape[1]; ++row) {
                for (Index k = 0; k < taps.shape[2]; ++k) {
                    [[maybe_unused]] const T tap = *taps.address(plane, row, k);
                    if constexpr (Real<T>) all = all && anylane::isfinite(tap);
                    else if constexpr (!Integer<T>)
                        all = all && anylane::isfinite(tap.real()) && anylane::isfinite(tap.imag());
                }
            }
        }
        return all;
    }
};

}  // namespace anylane::detail
