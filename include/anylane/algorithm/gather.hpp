// Copies between a range and the elements of a table that a range of indices names.
#pragma once

#include <anylane/algorithm/operands.hpp>
#include <anylane/algorithm/results.hpp>
#include <anylane/kernel/for_each.hpp>
#include <anylane/view/edges.hpp>

namespace anylane {
namespace detail {

struct GatherElements {
    template <class At, class Indices, class Table, class T, int Rank>
    ANYLANE_INLINE void operator()(const At& at, const Indices& indices, const Table& table,
                                   const View<T, Rank>& out) const {
        const auto index = indices[at];
        if (is_below(static_cast<Index>(index), table.size())) out[at] = detail::to_element<T>(table[index]);
    }
};

struct ScatterElements {
    template <class At, class Values, class Indices, class T>
    ANYLANE_INLINE void operator()(const At& at, const Values& values, const Indices& indices,
                                   const View<T>& table) const {
        const auto index = indices[at];
        if (is_below(static_cast<Index>(index), table.size())) table[index] = detail::to_element<T>(values[at]);
    }
};

template <class Range>
concept IndexRange = InputRange<Range> && Integer<ValueOf<Range>>;

}  // namespace detail

inline namespace ANYLANE_UNIT {

/// Sets each `out[i]` to `table[indices[i]]`, or leaves it if the table has no such element. `out` may be `indices`
/// itself, but may not overlap the table.
template <detail::IndexRange Indices, InputRange Table, DeviceRange Out>
    requires(Table::rank == 1)
void gather(const Queue& queue, const Indices& indices, const Table& table, Out&& out) {
    const detail::Call call{"gather", queue};
    const detail::Uses uses(call, indices, table, detail::Written{out});
    detail::check_same_shape(call, indices.shape(), out.shape());
    detail::Input places(call, indices);
    const auto from = detail::to_source(table);
    detail::write_to(call, out, detail::Coverage::partial, [&](auto to) {
        detail::check_separate(call, from, to);
        detail::check_separate_or_same(call, places.source, to);
        detail::join_rows(places.source, to);
        detail::loop<void>(call, to.shape(), detail::GatherElements{}, places.source, from, to);
    });
}

/// Writes each `values[i]` to `table[indices[i]]`, or drops it if the table has no such element. Equal indices inside
/// the table are a data race. The table may not overlap the inputs.
template <InputRange Values, detail::IndexRange Indices, DeviceRange Table>
    requires(detail::ViewOf<Table>::rank == 1)
void scatter(const Queue& queue, const Values& values, const Indices& indices, Table&& table) {
    const detail::Call call{"scatter", queue};
    const detail::Uses uses(call, values, indices, detail::Written{table});
    detail::check_same_shape(call, values.shape(), indices.shape());
    detail::Input from(call, values);
    detail::Input places(call, indices);
    detail::join_rows(from.source, places.source);
    detail::write_to(call, table, detail::Coverage::partial, [&](const auto& to) {
        detail::check_separate(call, from.source, to);
        detail::check_separate(call, places.source, to);
        detail::loop<void>(call, from.source.shape(), detail::ScatterElements{}, from.source, places.source, to);
    });
}

}  // namespace unit
}  // namespace anylane
