// A user's program that needs MPI. It runs as one rank.
#include <anylane/array.hpp>
#include <anylane/interop/mpi.hpp>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    const anylane::mpi::Communicator world;
    const anylane::Queue queue{anylane::mpi::local_device(world)};
    auto values = anylane::upload(queue, {3, 4});
    anylane::mpi::all_reduce(queue, world, values);
    const bool right = world.size() == 1 && anylane::download(values) == std::vector{3, 4};
    MPI_Finalize();
    return right ? 0 : 1;
}
