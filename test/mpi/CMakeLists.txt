# Programs that MPI's launcher runs on this host, on one device. Without MPI they are reported as skipped.
find_package(MPI 3 COMPONENTS CXX GLOBAL)
if(NOT MPI_CXX_FOUND OR NOT MPIEXEC_EXECUTABLE)
    add_test(NAME mpi COMMAND "${CMAKE_COMMAND}" -E echo "MPI or its launcher was not found")
    set_tests_properties(mpi PROPERTIES SKIP_REGULAR_EXPRESSION "not found")
    return()
endif()
include(../../cmake/mpi.cmake)

if(ANYLANE_GPU)
    list(GET places 0 device)
else()
    set(device ${cpu})
endif()

# Other MPIs ignore these. Open MPI is to run as root, with more ranks than cores, with no ssh and no network.
list(APPEND environment ANYLANE_DEVICE=${device} OMP_NUM_THREADS=2
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1 OMPI_MCA_osc=sm OMPI_MCA_btl=self,vader
    OMPI_MCA_btl_vader_single_copy_mechanism=none  # which a container may forbid
    HWLOC_COMPONENTS=-gl,-opencl)                  # which would look for displays and load drivers
set(launch "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG})

function(add_mpi_program name source)
    add_executable(${name} ${source})
    anylane_develop(${name})
    target_link_libraries(${name} PRIVATE anylane::mpi test_terminate)
    target_compile_definitions(${name} PRIVATE ANYLANE_NO_DISPATCH)
    if(NOT ANYLANE_GPU STREQUAL "HIP")  # whose device code takes longer to compile unoptimised
        target_compile_options(${name} PRIVATE -O0)
    endif()
endfunction()

# One job at a time: a rank that waits spins, and two jobs would starve each other.
function(settle_mpi_test name)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment};${ARGN}" TIMEOUT 300 RESOURCE_LOCK mpi)
    if(device MATCHES "cuda|hip")
        set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "${absent}")
    endif()
endfunction()

function(add_mpi_test name ranks target)
    add_test(NAME ${name}.${device}
        COMMAND ${launch} ${ranks} ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${target}> ${MPIEXEC_POSTFLAGS} ${ARGN})
    settle_mpi_test(${name}.${device} EXPECTED_RANKS=${ranks})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"  // NOLINT(bugprone-suspicious-include)\n")
list(JOIN sources "" text)
file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/mpi.cpp" CONTENT "${text}")
add_mpi_program(test_mpi "${CMAKE_CURRENT_BINARY_DIR}/mpi.cpp")
target_link_libraries(test_mpi PRIVATE test_main)
foreach(ranks 1 2 3 4)
    add_mpi_test(mpi.${ranks} ${ranks} test_mpi --order decl)
endforeach()
add_mpi_test(mpi.lifetime 2 test_mpi [lifetime])
if(slow IN_LIST ANYLANE_SUITES AND NOT ANYLANE_GPU)
    add_mpi_test(slow.mpi 2 test_mpi [slow])
    set_tests_properties(slow.mpi.${device} PROPERTIES LABELS slow RESOURCE_LOCK "mpi;memory")
endif()

if(api IN_LIST ANYLANE_SUITES)
    add_mpi_test(api.mpi 3 api_mpi)
endif()

if(examples IN_LIST ANYLANE_SUITES)
    add_mpi_program(example_heat_mpi ../../example/heat_mpi.cpp)
    set(spread ${MPIEXEC_PREFLAGS} $<TARGET_FILE:example_heat_mpi> ${MPIEXEC_POSTFLAGS})
    add_test(NAME example.heat_mpi.${device}
        COMMAND "${CMAKE_COMMAND}" -DPLAIN=$<TARGET_FILE:example_heat> "-DLAUNCH=${launch}" "-DSPREAD=${spread}"
                -P "${CMAKE_CURRENT_SOURCE_DIR}/heat.cmake")
    settle_mpi_test(example.heat_mpi.${device})
endif()
