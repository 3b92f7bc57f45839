# What only DPC++ can show.
add_executable(test_sycl optimised.cpp)
anylane_develop(test_sycl)
target_link_libraries(test_sycl PRIVATE test_main)
target_compile_options(test_sycl PRIVATE -O2 "SHELL:-Xarch_host -O0")
target_link_options(test_sycl PRIVATE -O2 -fsycl-device-code-split=per_kernel)
add_test_everywhere(sycl.optimised test_sycl)

add_test(NAME sycl.package COMMAND "${CMAKE_COMMAND}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/package"
    "-DCOMPILER=${CMAKE_CXX_COMPILER}" "-DGENERATOR=${CMAKE_GENERATOR}" "-DRPATH=${CMAKE_BUILD_RPATH}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/package.cmake")
set_tests_properties(sycl.package PROPERTIES ENVIRONMENT ANYLANE_DEVICE=sycl:0)

foreach(check floats places)
    add_test(NAME sycl.${check} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${check}" "${CMAKE_CXX_COMPILER}")
endforeach()
