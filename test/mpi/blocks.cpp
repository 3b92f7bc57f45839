#include "mpi/world.hpp"

#include <optional>

namespace blocks_test {

// Each prime factor of the ranks goes to any axis, and some axes are then left to the library.
template <int Rank>
al::Shape<Rank> any_grid(test::Random& random, int ranks) {
    auto grid = al::Shape<Rank>::all(1);
    for (int factor = 2; ranks > 1; ++factor)
        for (; ranks % factor == 0; ranks /= factor) grid[random.between(0, Rank - 1)] *= factor;
    for (al::Index& parts : grid) parts *= random.between(0, 3) > 0 ? 1 : 0;
    return grid;
}

template <int Rank>
void check_tiling(const mpi::Decomposition<Rank>& blocks, const al::Shape<Rank>& asked) {
    const int size = blocks.communicator().size();
    CHECK(blocks.grid().product() == size);
    for (int axis = 0; axis < Rank; ++axis) {
        CHECK((asked[axis] == 0 || asked[axis] == blocks.grid()[axis]));
        for (int rank = 0; rank < size; ++rank)
            CHECK(std::abs(blocks.block(rank).shape[axis] * blocks.grid()[axis] - blocks.shape()[axis]) <
                  blocks.grid()[axis]);
    }
    std::vector<int> owners;
    for (const auto& at : test::points_of(blocks.shape())) {
        owners.push_back(0);
        for (int rank = 0; rank < size; ++rank) owners.back() += test::holds(blocks.block(rank), at) ? 1 : 0;
    }
    CHECK(owners == std::vector<int>(owners.size(), 1));
}

// Each own cell is in one box, which is the interior exactly if the corners of its stencil are own cells too.
template <int Rank>
void check_boxes(const mpi::Halo<int, Rank>& halo, const al::Shape<Rank>& width) {
    const auto rim = halo.rim();
    al::Index cells = halo.interior().shape.product();
    for (const auto& box : rim) {
        CHECK(box.shape.product() > 0);
        cells += box.shape.product();
    }
    CHECK(cells == halo.cells().shape.product());
    int wrong = 0;
    for (const auto& at : test::points_of(halo.shape())) {
        const bool is_inner = test::holds(halo.cells(), at - width) && test::holds(halo.cells(), at + width);
        int in_rim = 0;
        for (const auto& box : rim) in_rim += test::holds(box, at) ? 1 : 0;
        wrong += test::holds(halo.interior(), at) != is_inner || in_rim != (test::holds(halo.cells(), at) && !is_inner);
    }
    CHECK(wrong == 0);
}

// The oracle is one array of the whole shape, whose cells hold their offsets plus a number for each step.
template <int Rank>
void check_against_whole_array(const mpi::Communicator& world, int rounds, al::Index most) {
    using Point = al::Point<Rank>;
    test::Random random(Rank);
    test::Random own(200 + static_cast<unsigned>(world.rank()));
    for (int round = 0; round < rounds; ++round) {
        const al::Queue queue = test::any_queue(own);
        const auto shape = test::any_shape<Rank>(random, round % 10 == 0 ? 0 : 1, round % 3 == 0 ? 3 : most);
        const auto width = test::any_shape<Rank>(random, 0, round % 2 == 0 ? 2 : most / 2 + 1);
        const auto grid = any_grid<Rank>(random, world.size());
        al::Vec<bool, Rank> periodic{};
        for (bool& wraps : periodic) wraps = random.between(0, 1) == 1;
        const int root = round % world.size();
        CAPTURE(round, world.rank(), shape, width, grid, periodic);

        const mpi::Decomposition blocks{world, shape, grid};
        const al::Box<Rank> block = blocks.block();
        check_tiling(blocks, grid);
        mpi::Halo<int, Rank> halo{queue, blocks, width, periodic};
        CHECK(halo.shape() == block.shape + 2 * width);
        CHECK(halo.cells() == al::Box<Rank>{width, block.shape});
        check_boxes(halo, width);

        test::Framed<Rank> field{queue, halo.shape(), own.between(0, 1) * test::any_shape<Rank>(own, 0, 1)};
        const auto cells = field.view().subview(width, block.shape);
        const int untouched = -10 - world.rank();
        const auto whole_at = [&](const Point& local, int step) {
            Point at = block.origin + local - width;
            if (block.shape.product() == 0) return untouched;
            for (int axis = 0; axis < Rank; ++axis)
                if (periodic[axis]) at[axis] = (at[axis] % shape[axis] + shape[axis]) % shape[axis];
            return test::holds({{}, shape}, at) ? test::offset_of(at, shape) + step : untouched;
        };
        const auto set = [&](int step) {
            field.set([&](const Point& at) { return test::holds(halo.cells(), at) ? whole_at(at, step) : untouched; });
        };

        set(0);
        halo.exchange(field.view());
        CHECK(al::download(field.array) == field.with([&](const Point& at) { return whole_at(at, 0); }));
        std::vector<int> whole;
        for (int cell = 0; world.rank() == root && cell < shape.product(); ++cell) whole.push_back(cell + 5000);
        set(5000);
        CHECK(mpi::gather(queue, blocks, cells, root) == whole);

        // The halos get the cells as they were at the start.
        set(9000);
        halo.start(field.view());
        al::copy(queue, std::vector<int>(static_cast<std::size_t>(cells.size()), -1), cells);
        halo.finish();
        CHECK(al::download(field.array) ==
              field.with([&](const Point& at) { return test::holds(halo.cells(), at) ? -1 : whole_at(at, 9000); }));
    }
}

TEST_CASE("blocks, halos and gathers agree with one whole array") {
    test::stand_in.device_pointers = 0;
    const mpi::Communicator world = test::world();
    check_against_whole_array<1>(world, 30, 14);
    check_against_whole_array<2>(world, 40, 9);
    check_against_whole_array<3>(world, 20, 5);
    check_against_whole_array<4>(world, 4, 2);
    CHECK(test::stand_in.device_pointers == 0);
    if (!test::on_simulator()) return;
    check_against_whole_array<2>(test::world(mpi::GpuAware{}), 12, 9);
    CHECK(mpi::all_reduce(world, test::stand_in.device_pointers) > 0);
}

TEST_CASE("the grid that is chosen suits the shape") {
    using al::detail::ranks::completed;
    using Flat = al::Shape<2>;
    CHECK(completed<2>({1000, 1000}, {}, 2) == Flat{2, 1});
    CHECK(completed<2>({1000, 1000}, {}, 4) == Flat{2, 2});
    CHECK(completed<2>({1000, 1000}, {0, 1}, 4) == Flat{4, 1});
    CHECK(completed<2>({10, 4000}, {}, 4) == Flat{1, 4});
    CHECK(completed<2>({1, 9}, {}, 3) == Flat{1, 3});
    CHECK(completed<2>({1200, 1600}, {}, 48) == Flat{6, 8});
    CHECK(completed<3>({4096, 4096, 4096}, {}, 4096) == al::Shape<3>{16, 16, 16});

    const mpi::Communicator world = test::world();
    const al::Index huge = (al::Index{1} << 62) + 1;
    const auto last = mpi::Decomposition{world, huge}.block(world.size() - 1);
    CHECK(last.origin[0] + last.shape[0] == huge);
    CHECK(last.shape[0] == huge / world.size());
}

TEST_CASE("start waits for no other rank, and exchanges may be under way together") {
    const mpi::Communicator world = test::world();
    const al::Queue queue = test::queue();
    const int rank = world.rank();
    const int size = world.size();
    constexpr al::Index columns = 30'000;  // too long for MPI to buffer
    const mpi::Decomposition<2> blocks{world, {size, columns}, {0, 1}};
    const auto rows = [&](int above, int own, int below) {
        std::vector<int> values;
        for (const int value : {above, own, below}) values.insert(values.end(), columns, value);
        return values;
    };
    std::vector<mpi::Halo<int, 2>> halos;
    std::vector<al::Array<int, 2>> fields;
    for (const int base : {100, 200}) {
        halos.push_back({queue, blocks, {1, 0}, {true, false}});
        fields.push_back(al::upload(queue, rows(0, base + rank, 0), halos.back().shape()));
    }

    // Each rank starts only once the one before it has, and in the other order.
    const auto first = static_cast<std::size_t>(rank % 2);
    MPI_Recv(nullptr, 0, MPI_INT, rank > 0 ? rank - 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (const std::size_t i : {first, 1 - first}) halos[i].start(fields[i]);
    MPI_Send(nullptr, 0, MPI_INT, rank + 1 < size ? rank + 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    CHECK(mpi::all_reduce(world, 1) == size);

    // A field that is dropped meanwhile is not lent to another array.
    fields[1] = {};
    const auto bystander = al::upload(queue, rows(7, 7, 7));
    for (auto& halo : halos) halo.finish();
    CHECK(al::download(fields[0]) == rows(100 + (rank + size - 1) % size, 100 + rank, 100 + (rank + 1) % size));
    CHECK(al::download(bystander) == rows(7, 7, 7));

    // Nor does dropping the Halo keep the others from finishing.
    halos[0].start(fields[0]);
    if (rank > 0) halos[0].finish();
    halos.clear();
}

TEST_CASE("finish does not wait for the work that was enqueued after start") {
    const mpi::Communicator world = test::world();
    const al::Queue queue = test::queue(al::async);
    mpi::Halo<int> halo{queue, {world, world.size()}, 1, true};
    auto field = al::upload(queue, {0, 4, 0});
    halo.exchange(field);  // a GPU may wait when it first loads a kernel
    al::copy(queue, std::vector{0, 5, 0}, field);
    const al::UserEvent interior_done;
    halo.start(field);
    queue.wait_for(interior_done);
    halo.finish();
    interior_done.signal();
    CHECK(al::download(field) == std::vector{5, 5, 5});
}

TEST_CASE("a bad shape, grid or width is an error on every rank") {
    const mpi::Communicator world = test::world();
    const al::Queue queue = test::queue();
    const int size = world.size();
    const bool is_last = world.rank() == size - 1;
    using Blocks = mpi::Decomposition<2>;
    using Halo = mpi::Halo<int, 2>;
    test::check_error([&] { Blocks{world, {4, is_last ? -1 : 4}}; }, {"(4,-1) is negative"});
    test::check_error([&] { Blocks{world, {4, 4}, {0, 5}}; }, {"the grid (0,5) cannot have"});
    test::check_error([&] { Blocks{world, {4, 4}, {-1, -size}}; }, {"cannot have"});
    const Blocks blocks{world, {8, 8}};
    test::check_error([&] { blocks.block(size); }, {"there is no rank"});
    test::check_error([&] { Halo{queue, blocks, {1, is_last ? -1 : 1}}; }, {"the width (1,-1) is negative"});
    test::check_error([&] { Halo{queue, blocks, {INT64_MAX, 1}}; }, {"too large"});
    test::check_error([&] { Halo{queue, blocks, {INT32_MAX, INT32_MAX}}; }, {"too large"});

    const al::Array<int, 2> cells{queue, blocks.block().shape};
    const al::Array<int, 2> wrong{queue, {9, 1}};
    test::check_error([&] { (void)mpi::gather(queue, blocks, is_last ? wrong : cells); }, {"the shape (9,1)"});
    test::check_error([&] { (void)mpi::gather(queue, blocks, cells, size); }, {"there is no rank"});
    if (size == 1) return;

    test::check_error([&] { (void)mpi::gather(queue, blocks, cells, is_last ? 1 : 0); }, {"to rank 0", "to rank 1"});
    test::check_error([&] { Blocks{world, {4, is_last ? 5 : 4}}; }, {"(4,4)", "(4,5)"});
    test::check_error([&] { Blocks{world, {4, 4}, {is_last ? 1 : size, 0}}; }, {"the ranks differ"});
    test::check_error([&] { Halo{queue, blocks, {1, is_last ? 2 : 1}}; }, {"width (1,1)", "width (1,2)"});
    test::check_error([&] { Halo{queue, blocks, {1, 1}, {is_last, false}}; }, {"periodic (0,0)", "periodic (1,0)"});
    test::check_error([&] { is_last ? (void)mpi::Halo<float, 2>{queue, blocks, {}} : (void)Halo{queue, blocks, {}}; },
                      {"of int32", "of float"});
}

TEST_CASE("a field that does not fit on one rank is an error on all, and the Halo still works") {
    const mpi::Communicator world = test::world();
    const al::Queue queue = test::queue();
    const int rank = world.rank();
    const int size = world.size();
    mpi::Halo<int> halo{queue, {world, size}, 1};
    auto field = al::upload(queue, {-1, rank, -1});
    al::Array<int> wrong{queue, 4};
    for (int odd = 0; odd < size; ++odd) {
        const std::string words = rank == odd ? "the field has the shape (4)" : "rank " + std::to_string(odd) + " fail";
        test::check_error([&] { halo.exchange(rank == odd ? wrong : field); }, {words});
        CHECK(al::download(field) == std::vector{-1, rank, -1});
    }
    if (queue.device().name() != "serial") {
        al::Array<int> elsewhere{al::Queue{al::device("serial")}, 3};
        test::check_error([&] { halo.exchange(elsewhere); }, {"an array is on serial"});
    }

    test::check_error([&] { halo.finish(); }, {"no exchange is under way"});
    halo.start(field);
    test::check_error([&] { halo.start(field); }, {"an exchange is under way"});
    mpi::Halo<int> moved = std::move(halo);
    test::check_error([&] { halo.finish(); }, {"moved from"});  // NOLINT(bugprone-use-after-move)
    moved.finish();
    CHECK(al::download(field) == std::vector{rank - 1, rank, rank + 1 < size ? rank + 1 : -1});
}

TEST_CASE("an exception between start and finish waits for no other rank") {
    const mpi::Communicator world = test::world();
    const al::Queue queue = test::queue();
    std::optional<mpi::Halo<int>> halo(std::in_place, queue, mpi::Decomposition{world, world.size()}, 1, true);
    auto field = al::upload(queue, {0, 3, 0});
    if (world.rank() == 0) {
        const auto interrupted = [&] {
            mpi::Halo<int> dropped = std::move(*halo);
            dropped.start(field);
            throw al::Error("in the interior");
        };
        test::check_error(interrupted, {"in the interior"});
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (world.rank() > 0) {
        halo->exchange(field);
        CHECK(al::download(field) == std::vector{3, 3, 3});
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

TEST_CASE("bools are gathered") {
    const mpi::Communicator world = test::world();
    const al::Queue queue = test::queue();
    std::vector<bool> whole;
    for (int rank = 0; world.rank() == 0 && rank < world.size(); ++rank) whole.push_back(rank % 2 == 0);
    CHECK(mpi::gather(queue, mpi::Decomposition{world, world.size()}, al::upload(queue, {world.rank() % 2 == 0})) ==
          whole);
}

}  // namespace blocks_test
