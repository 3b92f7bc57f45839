# script/demo builds one example as a user would. The tests build them all cheaply, and run each once per device.
list(TRANSFORM places REPLACE "\\..*" "")
list(REMOVE_DUPLICATES places)

# add_example(<name> [<argument>...]): the target example_<name> from <name>.cpp, and its test with those arguments.
function(add_example name)
    cmake_path(GET name FILENAME program)
    add_executable(example_${program} ${name}.cpp)
    set_target_properties(example_${program} PROPERTIES OUTPUT_NAME ${program})
    anylane_develop(example_${program})
    if(BUILD_TESTING)
        target_compile_definitions(example_${program} PRIVATE ANYLANE_NO_DISPATCH)
        if(NOT ANYLANE_GPU STREQUAL "HIP")  # whose device code takes longer to compile unoptimised
            target_compile_options(example_${program} PRIVATE -O0)
        endif()
        add_test_everywhere(example.${program} example_${program} ${ARGN})
    endif()
endfunction()

# script/demo is its test.
add_executable(example_demo EXCLUDE_FROM_ALL demo.cpp)
set_target_properties(example_demo PROPERTIES OUTPUT_NAME demo)
anylane_develop(example_demo)

if(ANYLANE_BLAS_EXAMPLE)
    block()
        list(SUBLIST places 0 1 places)  # the device that its BLAS works on
        add_example(blas)
    endblock()
    if(ANYLANE_GPU STREQUAL "CUDA")
        find_package(CUDAToolkit REQUIRED)
        target_link_libraries(example_blas PRIVATE CUDA::cublas)
    else()
        find_package(OpenBLAS REQUIRED CONFIG)
        target_include_directories(example_blas SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
        target_link_libraries(example_blas PRIVATE ${OpenBLAS_LIBRARIES})
    endif()
endif()
