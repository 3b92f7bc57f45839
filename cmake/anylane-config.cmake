# find_package(anylane [version] [COMPONENTS sim fft fft_gpu linalg linalg_gpu mpi]), in <prefix>/share/cmake/anylane.
if(CMAKE_VERSION VERSION_LESS 3.25)
    set(anylane_FOUND FALSE)
    set(anylane_NOT_FOUND_MESSAGE "anylane needs CMake 3.25 or later")
    return()
endif()

# Functions keep the policies under which they were defined.
cmake_policy(VERSION 3.25)

block(SCOPE_FOR VARIABLES)
    set(_anylane_scope "")
    if(NOT TARGET anylane::anylane)
        cmake_path(SET _anylane_include NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../../include")
        include("${CMAKE_CURRENT_LIST_DIR}/targets.cmake")
    endif()
    # A later call may ask for what the first did not.
    if(mpi IN_LIST anylane_FIND_COMPONENTS AND NOT TARGET MPI::MPI_CXX)
        find_package(MPI 3 QUIET COMPONENTS CXX)
    endif()
    include("${CMAKE_CURRENT_LIST_DIR}/mpi.cmake")
endblock()

foreach(_anylane_component IN LISTS anylane_FIND_COMPONENTS)
    if(TARGET anylane::${_anylane_component})
        set(anylane_${_anylane_component}_FOUND TRUE)
    else()
        set(anylane_${_anylane_component}_FOUND FALSE)
        if(anylane_FIND_REQUIRED_${_anylane_component})
            set(anylane_FOUND FALSE)
            set(anylane_NOT_FOUND_MESSAGE "anylane: the component ${_anylane_component} is not available. \
There are sim, which needs Boost.Context; fft, which needs FFTW; linalg, which needs LAPACKE and CBLAS; \
fft_gpu and linalg_gpu, which need a GPU's language and its vendor's libraries; and mpi, which needs MPI.")
        endif()
    endif()
endforeach()
