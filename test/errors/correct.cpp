// A correct program, which mistakes.cmake spoils in one place at a time. It leaves out the other namespaces.
#include <anylane/anylane.hpp>

#include <cmath>
#include <vector>

namespace al = anylane;

// Names that a system header would take, if anylane included it.
enum Visit : char { preorder, postorder, leaf, entry, ENTER };

namespace packs {

struct Damp {
    ANYLANE_FN void operator()(auto at, float rate, al::View<const float> x, al::View<float> y) const {
        const auto value = x.load(at);
        if (al::any_of(value < 0)) y.store(at, al::sqrt(-value));
        else y.store(at, rate * value + 0.5F * al::splat(at, 1.F));
    }
};

void run(const al::Queue& q, const std::vector<float>& host, [[maybe_unused]] al::Array<double>& wide,
         [[maybe_unused]] al::Array<int, 2>& marks) {
    al::Array<float> x = al::upload(q, host);
    al::Array<float> y{q, x.shape()};
    al::for_each_simd<float>(q, x.shape(), Damp{}, 0.1F, x, y);
}

}  // namespace packs

namespace totals {

// The ways to leave dead lanes out.
struct Total {
    ANYLANE_FN void operator()(auto at, al::View<const float> x, al::View<float> sums) const {
        const auto lanes = x.load(at);
        al::atomic_add(sums[0], al::reduce(lanes * lanes, at.mask()));
        al::atomic_add(sums[1], al::reduce(al::select(at.mask(), lanes, 0)));
        al::atomic_add(sums[2], static_cast<float>(al::reduce_count(lanes > 0 && at.mask())));
        al::atomic_max(sums[3], al::reduce_max(lanes));
    }
};

void run(const al::Queue& q, al::Array<float>& x, al::Array<float>& sums, al::Index count) {
    al::for_each_simd<float>(q, count, Total{}, x, sums);
}

}  // namespace totals

namespace blocks {

struct Mark {
    struct Shared {
        int mark;
    };

    ANYLANE_FN void operator()(auto acc, Shared& shared, al::View<int, 2> marks) const {
        al::for_each(acc, 1, [&](al::Index) { shared.mark = 1; });
        acc.sync();
        al::for_each_simd<int>(acc, 1, [&](auto at) { al::reduce(al::lane_index<int>(at), at.mask()); });
        al::for_each(acc, 4, [&](al::Index column) { marks[{acc.block_index(), column}] = shared.mark; });
    }
};

void run(const al::Queue& q, al::Array<int, 2>& marks) { al::launch(q, al::Grid{marks.shape()[0], 32}, Mark{}, marks); }

}  // namespace blocks

namespace structs {

template <template <class, int> class Field>
struct Cells {
    Field<int, 1> number;
};

struct Count {
    ANYLANE_FN int operator()(al::Index i, al::Extended<float> ring, Cells<al::View> cells,
                              al::ScatterSum<int> counts) const {
        counts.add(cells.number[i], 1);
        return ring[i - 1] > 0 ? 1 : 0;
    }
};

void run(const al::Queue& q, al::Array<float>& y) {
    Cells<al::Array> cells;
    al::reduce_each(q, 3, 0, al::plus{}, Count{}, al::extended(y, al::Addressing::repeat), cells,
                    al::scatter_sum(cells.number));
}

}  // namespace structs

namespace expressions {

void run(const al::Queue& q, [[maybe_unused]] const std::vector<float>& host, al::Array<float>& x) {
    const auto noise = al::random_normal(q, 9, 5, 0.1);
    const auto larger = x + noise;
    const auto chosen = al::take(x, (x > 0) * (x < 1));
}

}  // namespace expressions

namespace slices {

void run([[maybe_unused]] const al::Queue& q, [[maybe_unused]] al::Array<float>& x, al::Array<int, 2>& marks) {
    auto top = marks.row(0);
    auto bottom = marks.row(1);
    marks.row(0) = bottom;
}

}  // namespace slices

namespace captures {

void run(const al::Queue& q, [[maybe_unused]] const std::vector<float>& host, al::Array<float>& x,
         al::Array<double>& wide, [[maybe_unused]] al::Array<int, 2>& marks) {
    const auto in = x.view();
    al::for_each(q, x.size(), [=] ANYLANE_FN(al::Index i, al::View<double> out) { out[i] = in.data()[i]; }, wide);
}

}  // namespace captures
