// A GPU's loop on a grid of rows and columns, for a table that has one. Its compiler then sees that neighbouring
// threads take neighbouring items, and makes vectors across them. So a pack has one lane here: with four, a triad took
// six times as long on Intel's runtime for CPUs.
#pragma once

#include <anylane/kernel/route.hpp>
#include <anylane/kernel/walk.hpp>

namespace anylane::detail {

// Such a table takes the rows of a `LaunchConfig`, and its threads know their `row` and `column`.
template <class Api>
concept LaunchesRows = requires { requires Api::launches_rows; };

inline namespace ANYLANE_UNIT {

template <class T, int Rank, class Columns, class Closure>
struct GpuRowLoop {
    static constexpr bool uses_block = false;

    LaunchBox<Rank> box;
    Index rows;
    Index length;
    Columns columns;
    Closure bound;

    template <class Thread>
    ANYLANE_INLINE void run() const {
        if (Thread::column() >= length) return;
        if (Rank > 1 && Thread::row() >= rows) return;
        Point<Rank> item = box[Rank > 1 ? static_cast<std::uint32_t>(Thread::row() * length) : 0];
        item[Rank - 1] += Thread::column();
        if constexpr (std::is_void_v<T>) bound.call(to_position(item));
        else
            visit_pack<Narrow<T>, isa::Gpu>(item, columns,
                                            [&](const auto& at) ANYLANE_INLINE_LAMBDA { bound.call(at); });
    }
};

// Blocks divide a row evenly, or hold several short ones.
inline LaunchConfig plan_rows(const DeviceState& device, Index rows, Index length) {
    const Index most = device.is_gpu ? 256 : device.info.max_threads;
    const Index threads = length <= most ? length : round_up(divide_up(length, divide_up(length, most)), 16);
    const Index block_rows = smaller(rows, larger<Index>(most / threads, 1));
    return {static_cast<unsigned>(divide_up(length, threads)), static_cast<int>(threads), 0,
            static_cast<unsigned>(round_up(rows, block_rows)), static_cast<int>(block_rows)};
}

template <class Api, class T, class Domain, class Closure, int Rank = domain_rank<Domain>>
void loop_by_rows(const Queue& queue, const Domain& domain, const Closure& bound) {
    using Body = GpuRowLoop<T, Rank, decltype(detail::columns_of(domain)), Closure>;
    for_each_box(domain, max_launch_threads, [&](const LaunchBox<Rank>& box) {
        const Index length = box.row_length();
        const Index rows = box.size() / length;
        Api::launch(queue.native(), plan_rows(state_of(queue.device()), rows, length),
                    Body{box, rows, length, detail::columns_of(domain), bound});
    });
}

}  // namespace unit
}  // namespace anylane::detail
