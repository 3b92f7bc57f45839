# The targets and calls that users get, from a checkout and from an installation alike, so that each finds its
# dependencies on the user's machine. The includer sets _anylane_include, and _anylane_scope to GLOBAL or to nothing.
# The targets are imported, so that a user's own install(EXPORT) may depend on them.
add_library(anylane::anylane INTERFACE IMPORTED ${_anylane_scope})
target_include_directories(anylane::anylane INTERFACE "${_anylane_include}")
target_compile_features(anylane::anylane INTERFACE cxx_std_20)

# A shared library keeps to its own copies of inline functions. The standard library's have one name whatever the -m
# flags, so an unoptimised baseline library would otherwise run another's AVX.
# The linkers of Windows and macOS lack the flag.
if(NOT WIN32 AND NOT APPLE)
    target_link_options(anylane::anylane INTERFACE
        "$<$<IN_LIST:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY$<SEMICOLON>MODULE_LIBRARY>:LINKER:-Bsymbolic-functions>")
endif()

# An unoptimised source has more inline functions than a plain object file of Windows has room for sections.
if(MINGW)
    target_compile_options(anylane::anylane INTERFACE "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wa,-mbig-obj>")
endif()

# g++ vectorises a scalar kernel behind one test for each pair of views that may overlap, and by itself gives up at ten.
target_compile_options(anylane::anylane INTERFACE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=vect-max-version-for-alias-checks=200>")

find_package(Threads REQUIRED)
target_link_libraries(anylane::anylane INTERFACE Threads::Threads)

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
    target_link_libraries(anylane::anylane INTERFACE OpenMP::OpenMP_CXX)
    target_compile_options(anylane::anylane INTERFACE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-fopenmp>")
endif()

# Not a system header, whose warnings and checks compilers and linters would pass over.
set_target_properties(anylane::anylane PROPERTIES SYSTEM OFF)

include("${CMAKE_CURRENT_LIST_DIR}/compile_for.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/simulator.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/runtime.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/fft.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/linalg.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/mpi.cmake")
