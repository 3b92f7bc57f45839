# The target anylane::runtime: anylane::anylane with its runtime compiled once, by the user's own compiler. Nothing is
# built unless a target links it.
if(NOT TARGET _anylane_runtime)
    add_library(_anylane_runtime STATIC EXCLUDE_FROM_ALL "${_anylane_include}/anylane/runtime/impl/runtime.cpp")
    target_link_libraries(_anylane_runtime PRIVATE anylane::anylane)
    set_target_properties(_anylane_runtime PROPERTIES
        OUTPUT_NAME anylane_runtime POSITION_INDEPENDENT_CODE ON EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF CXX_CLANG_TIDY "")

    # Units of any instruction set call it.
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        target_compile_options(_anylane_runtime PRIVATE -march=x86-64 -mno-sse3)
    endif()
    if(CMAKE_CXX_COMPILER MATCHES "hipcc$")  # which takes every source for HIP
        target_compile_options(_anylane_runtime PRIVATE -xc++ -Wno-unused-command-line-argument)
    endif()

    # Only a program that uses the simulator takes this object from the archive, and so comes to need Boost.
    if(TARGET anylane::sim)
        target_sources(_anylane_runtime PRIVATE "${_anylane_include}/anylane/sim/engine.cpp")
        get_target_property(_anylane_boost_include Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
        get_target_property(_anylane_boost_library Boost::context LOCATION)
        target_include_directories(_anylane_runtime SYSTEM PRIVATE ${_anylane_boost_include})
        target_link_libraries(_anylane_runtime INTERFACE
            "-Wl,--push-state,--as-needed,${_anylane_boost_library},--pop-state")
    endif()
endif()

add_library(anylane::runtime INTERFACE IMPORTED ${_anylane_scope})
target_link_libraries(anylane::runtime INTERFACE _anylane_runtime anylane::anylane)
target_compile_definitions(anylane::runtime INTERFACE ANYLANE_COMPILED_RUNTIME)
