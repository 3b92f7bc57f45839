// One level of a reduction of contiguous reals, on a CPU that a driver runs as a GPU. There, a thread costs as much as
// dozens of elements. So a block takes one tile, and each of its threads all runs of one lane.
#pragma once

#include <anylane/algorithm/reduce/fold.hpp>
#include <anylane/kernel/launch.hpp>

namespace anylane::detail {

template <class F, class T>
struct FoldByLanes {
    using State = LaneState<F, T>;
    static constexpr bool anylane_gpu_only = true;
    static constexpr int lanes = fold_lanes<typename F::lane_type>;
    static constexpr Index fewest_elements = 1 << 20;  // below which compiling one more kernel takes longer

    F fold;
    FoldLevel level;
    FoldOutput<typename F::result_type, Partial<F, T>> out;

    ANYLANE_HOST bool suits(const DeviceState& device) const {
        return is_emulated(device) && level.lines.inner == 1 && level.lanes == lanes &&
               level.lines.size() >= fewest_elements;
    }

    ANYLANE_HOST Grid<1, lanes> grid() const {
        return {level.lines.outer * level.tiles, Fixed<lanes>{}, lanes * sizeof(State) + alignment_slack<State>};
    }

    template <class Acc, class V>
    ANYLANE_INLINE void operator()(const Acc& acc, const V& view) const {
        const int lane = acc.thread_index();
        const Index tile = acc.block_index() % level.tiles;
        const int rows = level.rows_in(tile);
        const T* const first = view.data() + level.first_element(acc.block_index() / level.tiles, tile);
        const auto load = [&](int row) ANYLANE_INLINE_LAMBDA {
            const T value = (first + row * lanes)[lane];
            return std::remove_cvref_t<decltype(detail::fold_input<F>(value))>(detail::fold_input<F>(value));
        };
        const auto fold_run = [&](int start) ANYLANE_INLINE_LAMBDA {
            const int count = smaller(level.run, rows - start);
            State run = fold.of(load(start), start);
            detail::add_rows(fold, run, start, count, [&](int k) ANYLANE_INLINE_LAMBDA { return load(start + k); });
            return fold.close(run, count);
        };

        State state = fold_run(0);
        for (int start = level.run; start < rows; start += level.run) state = fold.merge(state, fold_run(start));
        if (lane < level.tail_in(tile)) state = fold.merge(state, fold.of(load(rows), rows));
        auto* const states = detail::aligned_shared<State>(acc);
        states[lane] = fold.place(state, lane, lanes);
        acc.sync();
        if (lane > 0) return;
        for (int half = lanes / 2; half > 0; half /= 2)
            for (int k = 0; k < half; ++k) states[k] = fold.merge(states[k], states[k + half]);
        out.put(fold, acc.block_index(), fold.place(fold.widen(states[0]), level.first_row(tile) * lanes, 1));
    }
};

}  // namespace anylane::detail
