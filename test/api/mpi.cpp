// Every public name of <anylane/interop/mpi.hpp>, on any number of ranks. Later releases must run it unchanged.
#include <anylane/anylane.hpp>
#include <anylane/interop/mpi.hpp>

#include "../programs/check.hpp"

namespace al = anylane;

void messages(const al::Queue& q, const al::mpi::Communicator& world) {
    const int rank = world.rank();
    const int size = world.size();
    auto values = al::upload(q, {rank, 1});
    al::Array<int> arrived{q, 2};
    al::mpi::send_receive(q, world, values, (rank + 1) % size, arrived, (rank + size - 1) % size);
    CHECK(al::download(arrived) == std::vector{(rank + size - 1) % size, 1});

    al::mpi::receive(q, world, values.view(), rank > 0 ? rank - 1 : MPI_PROC_NULL);
    al::mpi::send(q, world, values.view(), rank + 1 < size ? rank + 1 : MPI_PROC_NULL);
    CHECK(al::download(values) == std::vector{0, 1});

    al::mpi::all_reduce(q, world, values);
    CHECK(al::download(values) == std::vector{0, size});
    al::mpi::all_reduce(q, world, arrived.view(), al::maximum{});
    CHECK(al::download(arrived) == std::vector{size - 1, 1});
    CHECK(al::mpi::all_reduce(world, 0.5) == 0.5 * size);
    CHECK(al::mpi::all_reduce(world, 1 << rank % 8, [](int a, int b) { return a | b; }) % 2 == 1);
}

void blocks_and_halos(const al::Queue& q, const al::mpi::Communicator& world) {
    const int rank = world.rank();
    const int size = world.size();
    const al::mpi::Decomposition<2> blocks{world, {3 * size, 3}, {0, 1}};
    CHECK(blocks.communicator().rank() == rank);
    CHECK(blocks.shape() == al::Shape<2>{3 * size, 3} && blocks.grid() == al::Shape<2>{size, 1});
    CHECK(blocks.block() == al::Box<2>{{3 * rank, 0}, {3, 3}} && blocks.block(0).origin == al::Point<2>{0, 0});
    CHECK(al::mpi::Decomposition{world, 10}.to_string() == "(10) in (" + std::to_string(size) + ") blocks");

    al::mpi::Halo<int, 2> halo{q, blocks, {1, 1}, {true, false}};
    const auto [origin, shape] = halo.cells();
    CHECK(halo.shape() == al::Shape<2>{5, 5} && origin == al::Point<2>{1, 1});
    CHECK(halo.interior() == al::Box<2>{{2, 2}, {1, 1}});
    al::Index rim = 0;
    for (const al::Box<2>& box : halo.rim()) rim += box.shape.product();
    CHECK(rim == 8);

    al::Array<int, 2> field{q, halo.shape()};
    al::fill(q, field, rank);
    halo.start(field);
    halo.finish();
    const int above = (rank + size - 1) % size;
    CHECK(al::download(q, field.view().row(0)) == std::vector{rank, above, above, above, rank});

    const std::vector<int> whole = al::mpi::gather(q, blocks, field.view().subview(origin, shape));
    CHECK(rank == 0 ? std::ssize(whole) == 9 * size && whole.back() == size - 1 : whole.empty());

    const al::mpi::Decomposition line{world, size};
    auto cells = al::upload(q, {-1, rank, -1});
    al::mpi::Halo<int>{q, line, 1}.exchange(cells.view());
    CHECK(al::download(cells)[0] == rank - 1);
    CHECK(al::mpi::gather(q, line, cells.view().subview(1, 1), size - 1).empty() == (rank != size - 1));
}

int main() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    const al::mpi::Communicator world;
    CHECK(world.local_rank() <= world.rank());
    CHECK(al::mpi::Communicator{MPI_COMM_SELF, al::mpi::GpuAware{}}.size() == 1 && !al::mpi::GpuAware{false}.is_aware);
    const al::Queue q{al::mpi::local_device(world)};
    messages(q, world);
    blocks_and_halos(q, world);
    MPI_Finalize();
}
