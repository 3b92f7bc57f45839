# anylane_compile_for(<target> CUDA|HIP|SYCL [SOURCES <file>...])
#
# Compiles a target's C++ sources, or only those listed, for a GPU as well as for the CPU. The project has enabled the
# language; for HIP, hipcc as the C++ compiler does too. Architectures come from CMAKE_<language>_ARCHITECTURES.
# SYCL is no language of CMake's, and needs icpx as the C++ compiler.
# Other targets of the same folder that list one of these sources get it compiled the same way.
function(anylane_compile_for target language)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" SOURCES)
    if(NOT language MATCHES "^(CUDA|HIP|SYCL)$" OR arg_UNPARSED_ARGUMENTS OR NOT TARGET ${target})
        message(FATAL_ERROR "anylane: the call is anylane_compile_for(<target> CUDA|HIP|SYCL [SOURCES <file>...])")
    endif()

    if(NOT arg_SOURCES)
        get_target_property(folder ${target} SOURCE_DIR)
        get_target_property(sources ${target} SOURCES)
        list(FILTER sources INCLUDE REGEX "\\.(cpp|cxx|cc|cu|hip)$")
        foreach(source IN LISTS sources)
            cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}")
            list(APPEND arg_SOURCES "${source}")
        endforeach()
    endif()

    # The headers then refuse a compiler that they do not take for a GPU's.
    set_property(SOURCE ${arg_SOURCES} TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_DEFINITIONS NEEDS_ANYLANE_VENDOR)

    cmake_path(GET CMAKE_CXX_COMPILER FILENAME compiler)
    if(language STREQUAL "SYCL")
        if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM")
            message(FATAL_ERROR "anylane: anylane_compile_for(${target} SYCL) needs DPC++; set CMAKE_CXX_COMPILER to icpx")
        endif()
        # By default icpx reorders sums, and lets a device estimate quotients and roots.
        set(flags -fsycl -fp-model=precise -foffload-fp32-prec-div -foffload-fp32-prec-sqrt)
        set_property(SOURCE ${arg_SOURCES} TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS ${flags})
        # The kernels of a library that is not itself linked are linked by its user.
        get_target_property(type ${target} TYPE)
        if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
            target_link_options(${target} INTERFACE ${flags})
        else()
            target_link_options(${target} PRIVATE ${flags})
        endif()
    elseif(CMAKE_${language}_COMPILER_LOADED)
        set_source_files_properties(${arg_SOURCES} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE ${language})
        get_target_property(standard ${target} ${language}_STANDARD)
        if(NOT standard MATCHES "^2")
            set_target_properties(${target} PROPERTIES ${language}_STANDARD 20)
        endif()
        if(CMAKE_VERSION VERSION_LESS 3.25.2)  # which is the first to know nvcc's flag
            set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
            set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
        endif()
        # Without these errors, nvcc silently drops a kernel that calls a host function.
        target_compile_options(${target} PRIVATE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda;\
-Werror=cross-execution-space-call;--diag-error=20013>")
    elseif(language STREQUAL "HIP" AND compiler STREQUAL "hipcc")
        list(TRANSFORM CMAKE_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE architectures)
        set_property(SOURCE ${arg_SOURCES} TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS -xhip ${architectures})
        target_link_options(${target} PRIVATE ${architectures})
    else()
        message(FATAL_ERROR "anylane: call enable_language(${language}) before anylane_compile_for(${target} ${language})")
    endif()
endfunction()
