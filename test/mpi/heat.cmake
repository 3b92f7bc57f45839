# Runs the heat solver PLAIN, and its MPI form SPREAD under LAUNCH <ranks> on 1 to 4 ranks. All must give the same bits.
cmake_minimum_required(VERSION 3.25)

function(digest_of result)
    execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
    if(NOT output MATCHES "Digest: ([0-9a-f]+)")
        message(FATAL_ERROR "There is no digest in the output")
    endif()
    set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()

function(compare side steps)
    set(arguments ${side} ${steps} heat.ppm)
    digest_of(expected "${PLAIN}" ${arguments})
    foreach(ranks IN LISTS ARGN)
        digest_of(actual ${LAUNCH} ${ranks} ${SPREAD} ${arguments})
        if(NOT actual STREQUAL expected)
            message(FATAL_ERROR "${ranks} ranks give other bits than the plain solver")
        endif()
    endforeach()
endfunction()

compare(47 60 1 2 3 4)  # uneven splits
compare(1 3 3)          # ranks with no cells
