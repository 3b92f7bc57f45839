# Builds and runs a user's SYCL project, with anylane as a subproject and from an installation.
cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../..")
file(REMOVE_RECURSE "${WORK}")

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(build name)
    run("${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}/package" -B "${WORK}/${name}" -G "${GENERATOR}"
        "-DCMAKE_CXX_COMPILER=${COMPILER}" "-DCMAKE_BUILD_RPATH=${RPATH}" -DCMAKE_CXX_FLAGS=-O0 ${ARGN})
    run("${CMAKE_COMMAND}" --build "${WORK}/${name}" --parallel 1)
    run("${WORK}/${name}/user")
endfunction()

build(subproject "-DCHECKOUT=${root}")

run("${CMAKE_COMMAND}" -S "${root}" -B "${WORK}/anylane" -G "${GENERATOR}" -DBUILD_TESTING=OFF)
run("${CMAKE_COMMAND}" --install "${WORK}/anylane" --prefix "${WORK}/prefix" OUTPUT_QUIET)
build(installed "-DCMAKE_PREFIX_PATH=${WORK}/prefix")
