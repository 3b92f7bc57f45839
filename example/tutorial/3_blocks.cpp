// Step 3: blocks of workers that cooperate, through shared memory and through a collective.
#include <anylane/anylane.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

namespace al = anylane;

constexpr int side = 32;

// A block moves one tile through shared memory, so that it both reads and writes along rows.
struct Transpose {
    struct Shared {
        int tile[side][side + 1];  // padded, so that a column lies in all of a GPU's memory banks
    };

    ANYLANE_FN void operator()(auto acc, Shared& shared, al::View<const int, 2> in, al::View<int, 2> out) const {
        const al::Index top = acc.block_index()[0] * side;
        const al::Index left = acc.block_index()[1] * side;
        const al::Index height = al::min(in.shape()[0] - top, al::Index{side});
        const al::Index width = al::min(in.shape()[1] - left, al::Index{side});
        al::for_each(acc, al::Shape<2>{height, width},
                     [&](al::Point<2> p) { shared.tile[p[0]][p[1]] = in[p + al::Point<2>{top, left}]; });
        acc.sync();  // without this a CPU is still right, and the simulator is not
        al::for_each(acc, al::Shape<2>{width, height},
                     [&](al::Point<2> p) { out[p + al::Point<2>{left, top}] = shared.tile[p[1]][p[0]]; });
    }
};

// A block sums one row: each worker its share, and then all of them together.
struct SumRows {
    ANYLANE_FN void operator()(auto acc, al::View<const int, 2> in, al::View<int> sums) const {
        const auto row = in.row(acc.block_index());
        int mine = 0;
        al::for_each(acc, row.size(), [&](al::Index i) { mine += row[i]; });
        const int sum = al::reduce(acc, mine);
        if (acc.thread_index() == 0) sums[acc.block_index()] = sum;
    }
};

int main() try {
    constexpr int rows = 150;
    constexpr int columns = 70;
    std::vector<int> numbers(rows * columns);
    std::iota(numbers.begin(), numbers.end(), 0);

    const al::Queue q{al::default_device()};
    const auto matrix = al::upload(q, numbers, al::Shape<2>{rows, columns});
    al::Array<int, 2> transposed{q, {columns, rows}};
    al::Array<int> sums{q, columns};
    const al::Shape<2> tiles = (matrix.shape() + (side - 1)) / side;
    al::launch(q, al::Grid{tiles, 256}, Transpose{}, matrix, transposed);
    al::launch(q, al::Grid{columns, 128}, SumRows{}, transposed, sums);

    std::vector<int> expected_transpose(rows * columns);
    std::vector<int> expected_sums(columns);
    for (int i = 0; i < rows * columns; ++i) {
        expected_transpose[i % columns * rows + i / columns] = numbers[i];
        expected_sums[i % columns] += numbers[i];
    }
    if (al::download(transposed) != expected_transpose) throw std::runtime_error("the transpose is wrong");
    if (al::download(sums) != expected_sums) throw std::runtime_error("the sums are wrong");
    std::printf("%s transposed %s tiles, and summed %d rows\n", q.device().name().c_str(), tiles.to_string().c_str(),
                columns);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
