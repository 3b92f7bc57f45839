# Configures the parent project without anylane and with it, in the folder WORK, and compares the two.
cmake_minimum_required(VERSION 3.25)
set(here "${CMAKE_CURRENT_LIST_DIR}")
set(configure "${CMAKE_COMMAND}" -S "${here}/parent" -B "${WORK}" --fresh "-DCMAKE_CXX_COMPILER=${COMPILER}"
    -G "${GENERATOR}")

# Sets <prefix>_settings, <prefix>_units and <prefix>_command, the compile line of the unrelated target.
function(observe prefix)
    execute_process(COMMAND ${configure} ${ARGN} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
    file(READ "${WORK}/settings.txt" ${prefix}_settings)
    file(STRINGS "${WORK}/compile_commands.json" ${prefix}_command REGEX "\"command\":")
    list(LENGTH ${prefix}_command ${prefix}_units)
    list(FILTER ${prefix}_command INCLUDE REGEX "unrelated")
    return(PROPAGATE ${prefix}_settings ${prefix}_units ${prefix}_command)
endfunction()

function(expect_equal what actual expected)
    if(NOT actual STREQUAL expected)
        message(FATAL_ERROR "${what} should be\n${expected}\nbut is\n${actual}")
    endif()
endfunction()

observe(alone)
observe(with "-DANYLANE=${here}/../..")
expect_equal("The parent's settings" "${with_settings}" "${alone_settings}")
expect_equal("The unrelated compile line" "${with_command}" "${alone_command}")
expect_equal("The number of compiled units" "${with_units}" 2)

execute_process(COMMAND "${CMAKE_CTEST_COMMAND}" --test-dir "${WORK}" -N OUTPUT_VARIABLE tests)
string(REGEX MATCH "Total Tests: [0-9]+" tests "${tests}")
expect_equal("The parent's tests" "${tests}" "Total Tests: 0")

execute_process(COMMAND "${CMAKE_COMMAND}" --build "${WORK}" COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${WORK}/bin/user" COMMAND_ERROR_IS_FATAL ANY)

execute_process(COMMAND ${configure} "-DANYLANE=${here}/../.." -DGPU=CUDA OUTPUT_QUIET ERROR_VARIABLE error)
string(REGEX MATCH "call enable_language.CUDA." advice "${error}")
expect_equal("The advice to a parent that has not enabled CUDA" "${advice}" "call enable_language(CUDA)")
