// NumPy's histogram: the counts of a whole array, with the edges of their bins.
#pragma once

#include <anylane/algorithm/histogram.hpp>
#include <anylane/array/searching.hpp>

namespace anylane {

/// What `histogram(x, bins)` gives. `counts[i]` elements lie from `edges[i]` up to `edges[i + 1]`, which only the last
/// bin includes.
template <Element T>
struct Histogram {
    Array<Index> counts;
    Array<T> edges;
};

namespace detail {

template <class X>
using EdgeOf = std::conditional_t<AnyReal<ElementOf<X>>, RealFor<ElementOf<X>>, double>;

// The lowest and the highest value. A NaN becomes the lowest.
struct OuterValues {
    static constexpr int parts = 2;

    template <class P>
    ANYLANE_INLINE Vec<P, 2> operator()(const Vec<P, 2>& a, const Vec<P, 2>& b) const {
        return {anylane::select(b[0] < a[0] || detail::is_nan(b[0]), b[0], a[0]), anylane::max(a[1], b[1])};
    }
};

// The edges of NumPy's `linspace`, computed in `Wide` and then rounded to `Level`.
template <Real Level, Real Wide>
ANYLANE_HOST std::vector<Level> even_edges(Call call, Index bins, Wide low, Wide high) {
    if (bins < 1 || bins > most_bins) call.fail(bins, " bins; give from 1 to ", +most_bins);
    if (detail::is_nan(low) || detail::is_nan(high) || low > high || -low > std::numeric_limits<Level>::max() ||
        high > std::numeric_limits<Level>::max())
        call.fail("the bins would run from ", low, " to ", high, "; give a range that is finite and ascends");
    if (low == high) low -= Wide{0.5}, high += Wide{0.5};
    const Wide step = (high - low) / static_cast<Wide>(bins);
    std::vector<Level> edges(static_cast<std::size_t>(bins) + 1, static_cast<Level>(high));
    for (auto i = static_cast<std::size_t>(bins); i-- > 0;) {
        edges[i] = static_cast<Level>(detail::value_barrier(static_cast<Wide>(i) * step) + low);
        if (!(edges[i] < edges[i + 1]))
            call.fail("the edges of ", bins, " bins from ", low, " to ", high,
                      " cannot be told apart in their type; give fewer bins or another range");
    }
    return edges;
}

inline namespace ANYLANE_UNIT {

template <class X, Real Level>
Histogram<Level> count_between(Call call, const X& x, const std::vector<Level>& edges) {
    check_may_wait(call.name);
    const unsigned bins = detail::checked_bins(call.queue, static_cast<Index>(edges.size()) - 1);
    Histogram<Level> result{detail::result_array<Index>(call.queue, Shape<1>{bins}),
                            anylane::upload(call.queue, edges)};
    const Uses uses(call, x, result.edges, Written{result.counts});
    const Level width = edges.back() - edges.front();
    const BinsBetweenEdges<Level> rule{bins, result.edges.anylane_view().data(), edges.front(), edges.back(),
                                       width > 0 ? static_cast<Level>(bins) / width : 0};
    detail::count_into_view(call, detail::unordered_source(x), result.counts.anylane_view(), rule);
    return result;
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// Counts the elements in `bins` equal parts of [low, high]. Others, and NaN, are not counted. The edges are float for
/// elements of float or 16-bit reals, and else double. It waits.
template <detail::OrderedArray X>
[[nodiscard]] Histogram<detail::EdgeOf<X>> histogram(const X& x, detail::HowMany bins, double low, double high) {
    const auto queue = detail::queue_of("histogram", x);
    const detail::Call call{"histogram", queue};
    return detail::count_between(call, x, detail::even_edges<detail::EdgeOf<X>>(call, bins.value, low, high));
}

/// The same from the smallest element to the largest, or over [0, 1] if there are none. NaN and infinities throw.
template <detail::OrderedArray X>
[[nodiscard]] Histogram<detail::EdgeOf<X>> histogram(const X& x, detail::HowMany bins = 10) {
    using Level = detail::EdgeOf<X>;
    if (x.size() == 0) return anylane::histogram(x, bins, 0, 1);
    const auto queue = detail::queue_of("histogram", x);
    const detail::Call call{"histogram", queue};
    const auto [low, high] =
        detail::fold_array(call.name, detail::Totals<Level, detail::OuterValues>{}, detail::NoResult{}, x);
    return detail::count_between(call, x, detail::even_edges<Level>(call, bins.value, low, high));
}

/// The same between the given `edges`, of rank 1, which must not descend.
template <detail::OrderedArray X, detail::OrderedArray Edges>
    requires(Edges::rank == 1)
[[nodiscard]] auto histogram(const X& x, const Edges& edges) {
    using Level = detail::RealFor<ElementOf<X>, ElementOf<Edges>>;
    const auto queue = detail::queue_of("histogram", x, edges);
    const detail::Call call{"histogram", queue};
    detail::check_may_wait(call.name);
    const std::vector<Level> levels = anylane::download(queue, detail::dense_row<Level>(call, edges));
    if (levels.size() < 2) call.fail(levels.size(), " edges make no bin; give at least two");
    for (std::size_t i = 1; i < levels.size(); ++i)
        if (!(levels[i - 1] <= levels[i]))
            call.fail("the edge ", levels[i], " follows ", levels[i - 1], "; give edges that ascend");
    return detail::count_between(call, x, levels);
}

}  // namespace unit
}  // namespace anylane
