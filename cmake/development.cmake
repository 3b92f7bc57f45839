# What only a build of anylane itself has: its tests, examples and benchmarks.
option(BUILD_TESTING "Build the tests" ON)
option(ANYLANE_BENCHMARKS "Build the benchmarks, which need their peers installed" OFF)
option(ANYLANE_BLAS_EXAMPLE "Build example/blas.cpp, which needs OpenBLAS or, for CUDA, cuBLAS" OFF)
set(ANYLANE_GPU "" CACHE STRING "What to compile the tests and benchmarks for besides the CPU: CUDA, HIP, SYCL or SIM")

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(anylane_warnings
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall$<SEMICOLON>-Wextra$<SEMICOLON>-Wpedantic$<SEMICOLON>-Wshadow$<SEMICOLON>-Werror>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
target_compile_options(_anylane_runtime PRIVATE ${anylane_warnings})
set_target_properties(_anylane_runtime PROPERTIES EXPORT_COMPILE_COMMANDS ON CXX_EXTENSIONS OFF)

# Gives a target the library and warnings as errors. It gets the compiled runtime unless HEADER_ONLY follows, and the GPU
# back end that was chosen unless HOST_ONLY does.
function(anylane_develop target)
    if("HEADER_ONLY" IN_LIST ARGN)
        target_link_libraries(${target} PRIVATE anylane::anylane)
    else()
        target_link_libraries(${target} PRIVATE anylane::runtime)
    endif()
    target_compile_options(${target} PRIVATE ${anylane_warnings})
    if(ANYLANE_GPU STREQUAL "SIM")
        target_link_libraries(${target} PRIVATE anylane::sim)
    elseif(ANYLANE_GPU AND NOT "HOST_ONLY" IN_LIST ARGN)
        anylane_compile_for(${target} ${ANYLANE_GPU})
    elseif(ANYLANE_GPU STREQUAL "HIP")
        # hipcc takes every source for HIP, and as that its version 5.2 crashes on <regex>.
        target_compile_options(${target} PRIVATE -xc++ -Wno-unused-command-line-argument)
    endif()
endfunction()

if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(test)  # which has the examples as one of its suites
else()
    add_subdirectory(example EXCLUDE_FROM_ALL)
endif()
if(ANYLANE_BENCHMARKS)
    add_subdirectory(benchmark)
endif()
