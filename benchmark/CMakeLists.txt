# <name>.cpp is built as a user would build it. Its peers, in peers/<name>.cpp, get every optimisation for this CPU.
find_package(benchmark REQUIRED)

add_library(contest OBJECT support/contest.cpp)
anylane_develop(contest HOST_ONLY)
target_include_directories(contest PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(contest PUBLIC benchmark::benchmark)

if(ANYLANE_GPU STREQUAL "CUDA")
    add_executable(benchmark_cuda cuda/algorithms.cu cuda/contests.cu cuda/scans.cu cuda/sort.cu cuda/twins.cu)
    anylane_develop(benchmark_cuda)
    target_link_libraries(benchmark_cuda PRIVATE contest)
    return()
endif()

# The simulator's has no peers.
if(TARGET anylane::sim)
    add_executable(benchmark_simulator simulator.cpp)
    anylane_develop(benchmark_simulator)
    target_link_libraries(benchmark_simulator PRIVATE anylane::sim benchmark::benchmark)
    target_compile_definitions(benchmark_simulator PRIVATE ANYLANE_NO_DISPATCH)
endif()

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(hwy REQUIRED)
find_package(Taskflow REQUIRED)
find_package(TBB REQUIRED)
find_package(sleef REQUIRED)
find_package(xsimd REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/simulator\\.cpp$")
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(benchmark_${name} ${name}.cpp peers/${name}.cpp)
    anylane_develop(benchmark_${name})
    target_link_libraries(benchmark_${name} PRIVATE contest Eigen3::Eigen hwy::hwy hwy::hwy_contrib Taskflow::Taskflow
        TBB::tbb sleef::sleef xsimd mvec)
    set_source_files_properties(peers/${name}.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast;-fno-math-errno")
endforeach()
target_sources(benchmark_scalar PRIVATE peers/loops.cpp)
target_sources(benchmark_algorithms PRIVATE peers/axes.cpp)
target_link_libraries(benchmark_fft PRIVATE anylane::fft)
