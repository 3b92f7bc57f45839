# The target anylane::mpi, for <anylane/interop/mpi.hpp>. It exists once MPI has been found. That search is slow and fills
# the cache, so it is left to those who want it: a parent project, or the component `mpi`.
if(TARGET MPI::MPI_CXX AND NOT TARGET anylane::mpi)
    add_library(anylane::mpi INTERFACE IMPORTED ${_anylane_scope})
    target_link_libraries(anylane::mpi INTERFACE anylane::anylane MPI::MPI_CXX)
endif()
