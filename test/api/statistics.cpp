// Reductions over several axes, statistics, searches and sets.
#include "check.hpp"

#include <anylane/anylane.hpp>
#include <anylane/sort.hpp>

namespace {

template <class X>
bool holds(const X& x, std::initializer_list<double> expected) {
    return has(al::download(x), expected);
}

void reductions(const al::Array<float>& x) {
    const auto square = al::reshape(x, {2, 2});
    CHECK(holds(al::standard_deviation(square, al::Axes{0, 1}, al::Correction{3}), {std::sqrt(8.0)}));
    CHECK(al::standard_deviation(square, al::KeptAxes{0, 1}).shape() == al::Shape<2>{1, 1});
    CHECK(al::count_nonzero(x) == 4);
    CHECK(holds(al::cumulative_prod(x, al::include_initial), {1, 3, 3, 9, 45}));
}

void statistics(const al::Array<float>& x) {
    CHECK(al::median(x) == 3 && al::quantile(x, 0.25) == 2.5F);
    CHECK(holds(al::top_k(x, 2).indices, {3, 0}));
    const al::Histogram<float> found = al::histogram(x, 2);
    CHECK(holds(found.counts, {1, 3}) && holds(found.edges, {1, 3, 5}));
}

void searches(const al::Array<float>& x) {
    CHECK(al::item(x, -1) == 5);
    CHECK(holds(al::flatnonzero(x), {0, 1, 2, 3}) && holds(al::nonzero(x)[0], {0, 1, 2, 3}));
    const al::Array<float> sorted = al::unique_values(x);
    CHECK(al::searchsorted(sorted, 3.F, al::Side::left) == 1 && al::searchsorted(sorted, 3.F, al::Side::right) == 2);
    CHECK(al::interp(2, sorted, sorted) == 2);
}

void sets(const al::Array<float>& x) {
    CHECK(holds(al::unique(x), {1, 3, 5}));
    const al::UniqueCounts<float> counted = al::unique_counts(x);
    CHECK(holds(counted.values, {1, 3, 5}) && holds(counted.counts, {1, 2, 1}));
    const al::UniqueInverse<float> inverted = al::unique_inverse(x);
    CHECK(holds(inverted.inverse_indices, {1, 0, 1, 2}));
    const al::UniqueAll<float> all = al::unique_all(x);
    CHECK(holds(all.indices, {1, 0, 3}));
}

}  // namespace

int main() {
    const al::Queue queue{al::default_device()};
    const al::Array<float> x = al::upload(queue, {3.F, 1.F, 3.F, 5.F});
    reductions(x);
    statistics(x);
    searches(x);
    sets(x);
}
