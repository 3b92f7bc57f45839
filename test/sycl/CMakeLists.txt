# What only DPC++ can show of the library's build.
add_test(NAME sycl.package COMMAND "${CMAKE_COMMAND}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/package"
    "-DCOMPILER=${CMAKE_CXX_COMPILER}" "-DGENERATOR=${CMAKE_GENERATOR}" "-DRPATH=${CMAKE_BUILD_RPATH}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/package.cmake")
set_tests_properties(sycl.package PROPERTIES ENVIRONMENT ANYLANE_DEVICE=sycl:0)

foreach(check floats places)
    add_test(NAME sycl.${check} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${check}" "${CMAKE_CXX_COMPILER}")
endforeach()
