# A user's project, which fetches anylane from the git URL in FETCH, or else finds it installed.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

add_compile_definitions(ANYLANE_NO_DISPATCH)
if(FETCH)
    find_package(MPI REQUIRED COMPONENTS CXX)
    include(FetchContent)
    FetchContent_Declare(anylane GIT_REPOSITORY "${FETCH}" GIT_TAG "${TAG}")
    FetchContent_MakeAvailable(anylane)
else()
    set(WANTED "0.1;COMPONENTS;sim;fft;linalg;mpi" CACHE STRING "")
    find_package(anylane ${WANTED} REQUIRED)
    find_package(anylane REQUIRED)
endif()

add_executable(user ../parent/user.cpp)
target_link_libraries(user PRIVATE anylane::anylane)

add_executable(compiled ../parent/user.cpp)
target_link_libraries(compiled PRIVATE anylane::runtime)

# A library of the user's that depends on anylane can be exported in its turn.
add_library(own INTERFACE)
target_link_libraries(own INTERFACE anylane::anylane anylane::runtime)
install(TARGETS own EXPORT own)
install(EXPORT own DESTINATION share/own)

if(NOT FETCH)
    add_executable(components components.cpp)
    target_link_libraries(components PRIVATE anylane::sim anylane::fft anylane::linalg)
    add_executable(components_compiled components.cpp)
    target_link_libraries(components_compiled PRIVATE anylane::sim anylane::fft anylane::linalg anylane::runtime)
endif()

add_executable(ranks ranks.cpp)
target_link_libraries(ranks PRIVATE anylane::mpi)
