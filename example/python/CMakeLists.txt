# A Python module, as a project of its own. docs/python.md has the commands.
cmake_minimum_required(VERSION 3.25)
project(running_sum LANGUAGES CXX)

if(NOT TARGET anylane::anylane)
    add_subdirectory(../.. anylane)
endif()

find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
cmake_path(GET Python_INCLUDE_DIRS PARENT_PATH python_includes)
find_path(DLPACK_INCLUDE dlpack/dlpack.h HINTS "${python_includes}" REQUIRED)
find_package(nanobind CONFIG REQUIRED HINTS "${Python_SITELIB}/nanobind/cmake")

# NOMINSIZE keeps nanobind from compiling the kernels at -Os.
nanobind_add_module(running_sum NOMINSIZE NB_SUPPRESS_WARNINGS running_sum.cpp)
target_include_directories(running_sum SYSTEM PRIVATE "${DLPACK_INCLUDE}")
target_link_libraries(running_sum PRIVATE anylane::anylane)
