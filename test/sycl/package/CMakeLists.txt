# A user's project with kernels in a static library, and with anylane as a subproject in the program too.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)

if(CHECKOUT)
    add_subdirectory("${CHECKOUT}" anylane)
else()
    find_package(anylane REQUIRED)
endif()

add_library(kernels STATIC kernels.cpp)
target_link_libraries(kernels PUBLIC anylane::anylane)
anylane_compile_for(kernels SYCL)

add_executable(user user.cpp)
target_link_libraries(user PRIVATE kernels)
if(CHECKOUT)
    anylane_compile_for(user SYCL SOURCES user.cpp)
endif()
