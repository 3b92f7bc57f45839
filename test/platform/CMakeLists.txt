# What a cross compiler generates, and a program on a CPU whose vectors have another length than its own.
if(WIN32)
    set(target windows)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "riscv64")
    set(target riscv)
elseif(CMAKE_CXX_FLAGS MATCHES "-msve-vector-bits")
    set(target sve)
else()
    return()
endif()

separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
if(CMAKE_CXX_COMPILER_TARGET)
    list(APPEND flags --target=${CMAKE_CXX_COMPILER_TARGET})
endif()
add_test(NAME platform.code
    COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/check_code.py" ${target} "${CMAKE_CXX_COMPILER}" ${flags})

if(CMAKE_CROSSCOMPILING_EMULATOR MATCHES "sve256=on")
    string(REPLACE "sve256=on" "sve512=on" longer "${CMAKE_CROSSCOMPILING_EMULATOR}")
    add_test(NAME platform.length COMMAND ${longer} $<TARGET_FILE:test_platform>)
    set_tests_properties(platform.length PROPERTIES
        PASS_REGULAR_EXPRESSION "anylane: this program is compiled for vectors of 256 bits")
endif()
