# The messages are those of g++, called as in the README, so one plain build of the suite is enough.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT ANYLANE_GPU AND NOT CMAKE_CROSSCOMPILING
        AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
    add_test(NAME errors COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
        "-DWORK=${CMAKE_CURRENT_BINARY_DIR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cmake")
endif()
