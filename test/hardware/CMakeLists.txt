# What only an NVIDIA GPU can show. Each probe is a test with a process of its own, and is skipped without a GPU.
set(programs driver)
foreach(library fft linalg)
    if(TARGET anylane::${library}_gpu)
        list(APPEND programs ${library})
    endif()
endforeach()

foreach(program IN LISTS programs)
    add_executable(hardware_${program} ${program}.cu)
    anylane_develop(hardware_${program})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${program}.cu)
    file(READ ${program}.cu source)
    string(REGEX MATCHALL "\nPROBE\\([a-z0-9_]+" probes "${source}")
    list(TRANSFORM probes REPLACE "\nPROBE\\(" "")
    foreach(probe IN LISTS probes)
        add_test(NAME hardware.${probe} COMMAND hardware_${program} ${probe})
        set_tests_properties(hardware.${probe} PROPERTIES TIMEOUT 30 SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)
    endforeach()
endforeach()

# The probes of libraries do without those of the CPU: including one's header fails, and no symbol may name one.
foreach(header fftw3.h lapacke.h cblas.h)
    file(CONFIGURE OUTPUT forbidden/${header} CONTENT "#error \"a program for GPUs alone included ${header}\"\n")
endforeach()
list(REMOVE_ITEM programs driver)
foreach(library IN LISTS programs)
    target_link_libraries(hardware_${library} PRIVATE anylane::${library}_gpu)
    target_include_directories(hardware_${library} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/forbidden")
    add_test(NAME hardware.${library}_symbols COMMAND "${CMAKE_NM}" $<TARGET_FILE:hardware_${library}>)
    set_tests_properties(hardware.${library}_symbols PROPERTIES
        PASS_REGULAR_EXPRESSION " U cu(fft|solver)" FAIL_REGULAR_EXPRESSION " (fftwf?|LAPACKE|cblas)_")
endforeach()

add_executable(hardware_card card.cu)
target_compile_options(hardware_card PRIVATE ${anylane_warnings})

add_test(NAME gpu_check COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/gpu_check.sh")
