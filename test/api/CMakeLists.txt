# The compatibility check: programs that use the whole public API, as script/check-names verifies. They are built through
# the public targets and calls alone. Add to them, but change nothing: a release must pass them as they are.
list(TRANSFORM places REPLACE "\\..*" "")
list(REMOVE_DUPLICATES places)

set(names numbers kernels algorithms arrays portable)
if(TARGET anylane::mpi)
    list(APPEND names mpi)
endif()

foreach(name IN LISTS names)
    add_executable(api_${name} ${name}.cpp)
    target_link_libraries(api_${name} PRIVATE anylane::anylane)
    target_compile_definitions(api_${name} PRIVATE ANYLANE_NO_DISPATCH)
    target_compile_options(api_${name} PRIVATE -O0 "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Werror>"
        "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
    if(ANYLANE_GPU STREQUAL "SIM")
        target_link_libraries(api_${name} PRIVATE anylane::sim)
    elseif(ANYLANE_GPU)
        anylane_compile_for(api_${name} ${ANYLANE_GPU})
    endif()
    if(name STREQUAL "mpi")
        target_link_libraries(api_mpi PRIVATE anylane::mpi test_terminate)  # test/mpi launches it
    else()
        add_test_everywhere(api.${name} api_${name})
    endif()
endforeach()

# One stays header-only. The others run on the compiled runtime, whose target defines the macro as here.
list(REMOVE_ITEM names kernels)
foreach(name IN LISTS names)
    target_link_libraries(api_${name} PRIVATE anylane::runtime)
    target_compile_definitions(api_${name} PRIVATE ANYLANE_COMPILED_RUNTIME)
endforeach()

target_compile_definitions(api_kernels PRIVATE ANYLANE_CHECKS)
if(ANYLANE_GPU STREQUAL "CUDA")
    target_compile_definitions(api_kernels PRIVATE ANYLANE_NVTX)
endif()
if(TARGET anylane::fft AND NOT CMAKE_CROSSCOMPILING)
    target_link_libraries(api_arrays PRIVATE anylane::fft)
    target_compile_definitions(api_arrays PRIVATE WITH_FFT)
endif()

# A variable is read if it shows in the output: as its effect, or in the error for a bad value.
function(check_variable target device variable value output)
    add_test(NAME api.${variable} COMMAND ${target})
    set_tests_properties(api.${variable} PROPERTIES
        ENVIRONMENT "ANYLANE_DEVICE=${device};${variable}=${value};${environment}" PASS_REGULAR_EXPRESSION "${output}")
endfunction()

check_variable(api_kernels serial ANYLANE_TRACE /dev/stdout "\"name\": *\"Twice\"")
check_variable(api_kernels serial ANYLANE_TRACE_SUMMARY 1 Twice)
if(ANYLANE_GPU STREQUAL "SIM")
    foreach(variable ANYLANE_SIM_ORDER ANYLANE_SIM_SEED ANYLANE_SIM_RACES ANYLANE_SIM_MEMORY_MIB)
        check_variable(api_kernels sim32 ${variable} wrong "anylane: ${variable} is ")
    endforeach()
endif()

# The one program here that is compiled for all instruction sets.
if(NOT ANYLANE_GPU AND NOT CMAKE_CXX_FLAGS MATCHES "ANYLANE_NO_DISPATCH")
    add_executable(api_settings settings.cpp)
    target_link_libraries(api_settings PRIVATE anylane::anylane)
    target_compile_options(api_settings PRIVATE -O0)
    target_compile_definitions(api_settings PRIVATE ANYLANE_CHECKS)
    check_variable(api_settings serial ANYLANE_ISA reference "^serial runs reference\n$")
elseif(ANYLANE_GPU STREQUAL "SIM")
    add_executable(api_settings EXCLUDE_FROM_ALL settings.cpp)
    target_link_libraries(api_settings PRIVATE anylane::anylane)
    target_compile_options(api_settings PRIVATE -O0)
    anylane_add_simulator_tests(api_settings MODES reverse DEVICES sim64)
    set_tests_properties(api_settings.sim64.reverse PROPERTIES PASS_REGULAR_EXPRESSION "^sim64 runs gpu\n$")
endif()
