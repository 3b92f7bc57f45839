// Communicator: a group of ranks, and the device of each.
#pragma once

#include <anylane/interop/mpi/channel.hpp>
#include <anylane/runtime/discovery.hpp>
#include <anylane/runtime/queue.hpp>

namespace anylane {
namespace detail::ranks {

struct Group : Channel {
    ANYLANE_HOST Group(const char* call, MPI_Comm original, bool aware) : Channel(call, original), is_gpu_aware(aware) {
        MPI_Comm machine = MPI_COMM_NULL;
        check(call, "MPI_Comm_split_type",
              MPI_Comm_split_type(handle, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine));
        MPI_Comm_rank(machine, &local_rank);
        MPI_Comm_free(&machine);
    }

    int local_rank = 0;
    bool is_gpu_aware;
};

inline namespace ANYLANE_UNIT {

// Assigns the GPUs of the platform of `first` round-robin. A CPU is shared.
inline Device device_for_turn(const Device& first, int turn) {
    if (detail::backend_of(first) == Backend::cpu) return first;
    std::vector<Device> gpus = devices();
    std::erase_if(gpus, [&](const Device& other) { return !is_same_platform(state_of(other), state_of(first)); });
    return gpus[static_cast<std::size_t>(turn) % gpus.size()];
}

}  // namespace unit
}  // namespace detail::ranks

namespace mpi {

/// A communicator's option: whether MPI takes pointers to GPU memory. If not, that memory goes through pinned memory.
struct GpuAware {
    bool is_aware = true;
};

/// The ranks of an MPI communicator, with messages apart from all others. Copies are the same communicator, which one
/// thread may use at a time. It may be dropped after `MPI_Finalize`.
class Communicator {
public:
    /// Collective. `native` is duplicated, and may be freed afterwards.
    ANYLANE_HOST explicit Communicator(MPI_Comm native = MPI_COMM_WORLD, GpuAware gpu = GpuAware{false}) {
        const char* const call = "mpi::Communicator";
        detail::ranks::check_may_communicate(call);
        if (native == MPI_COMM_NULL) detail::fail(call, ": MPI_COMM_NULL has no ranks");
        int is_inter = 0;
        detail::ranks::check(call, "MPI_Comm_test_inter", MPI_Comm_test_inter(native, &is_inter));
        if (is_inter != 0) detail::fail(call, ": this is an intercommunicator; use MPI_Intercomm_merge first");
        state_ = detail::share<detail::ranks::Group>(call, native, gpu.is_aware);
    }

    // Copies only, so that there is no empty state.
    Communicator(const Communicator&) = default;
    Communicator& operator=(const Communicator&) = default;

    ANYLANE_HOST int rank() const { return state_->rank; }
    ANYLANE_HOST int size() const { return state_->size; }

    /// This rank's number, from 0, among those of the communicator that are on its machine.
    ANYLANE_HOST int local_rank() const { return state_->local_rank; }

private:
    friend detail::Access;

    detail::SharedPtr<detail::ranks::Group> state_;
};

inline namespace ANYLANE_UNIT {

/// `default_device()`, except that the ranks of a machine take its GPUs in turn unless `ANYLANE_DEVICE` names a device.
inline Device local_device(const Communicator& communicator) {
    const char* const name = std::getenv("ANYLANE_DEVICE");
    if (name != nullptr && *name != '\0') return default_device();
    return detail::ranks::device_for_turn(default_device(), communicator.local_rank());
}

}  // namespace unit
}  // namespace mpi

namespace detail::ranks {

ANYLANE_HOST const Group& group_of(const mpi::Communicator& communicator) { return *Access::state(communicator); }

ANYLANE_HOST void check_rank(const char* call, const Channel& channel, int rank) {
    if (rank < 0 || rank >= channel.size)
        fail(call, " on rank ", channel.rank, ": there is no rank ", rank, ", only 0 to ", channel.size - 1);
}

}  // namespace detail::ranks
}  // namespace anylane
