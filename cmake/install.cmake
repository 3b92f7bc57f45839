# `cmake --install` and `cpack`: the headers, a CMake package and a pkg-config file, none of which names a fixed path.
include(CMakePackageConfigHelpers)

block()
    file(STRINGS include/anylane/core/version.hpp lines REGEX "^#define ANYLANE_VERSION_")
    string(REGEX MATCHALL "[0-9]+" parts "${lines}")
    list(JOIN parts . version)

    # Every release keeps the programs of those before it working.
    write_basic_package_version_file(anylane-config-version.cmake
        VERSION ${version} COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
    configure_file(cmake/anylane.pc.in anylane.pc @ONLY)

    install(DIRECTORY include/anylane DESTINATION include)
    install(FILES cmake/anylane-config.cmake cmake/targets.cmake cmake/compile_for.cmake cmake/simulator.cmake
                  cmake/runtime.cmake cmake/fft.cmake cmake/linalg.cmake cmake/mpi.cmake
                  "${PROJECT_BINARY_DIR}/anylane-config-version.cmake"
            DESTINATION share/cmake/anylane)
    install(FILES "${PROJECT_BINARY_DIR}/anylane.pc" DESTINATION share/pkgconfig)
    install(FILES LICENSE DESTINATION share/doc/anylane)

    set(CPACK_GENERATOR TGZ)
    set(CPACK_PACKAGE_VERSION ${version})
    set(CPACK_PACKAGE_FILE_NAME anylane-${version})
    include(CPack)
endblock()
