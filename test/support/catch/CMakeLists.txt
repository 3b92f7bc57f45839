# Catch2's own code is slow to compile. Without a preset's options, ccache finds it again for the next preset.
add_library(test_catch OBJECT run.cpp)
if(ANYLANE_GPU STREQUAL "HIP")  # hipcc takes every source for HIP
    target_compile_options(test_catch PRIVATE -O0 -xc++ -Wno-unused-command-line-argument)
else()
    string(REGEX REPLACE "(^| )-(O|D|g|fsanitize|fno-sanitize|march=armv|msve)[^ ]*" "" CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS}")
endif()
target_include_directories(test_catch INTERFACE ../..)
target_link_libraries(test_catch PUBLIC Catch2::Catch2)
target_sources(test_catch INTERFACE $<TARGET_OBJECTS:test_catch>)
target_compile_features(test_catch PUBLIC cxx_std_20)
target_compile_definitions(test_catch PUBLIC CATCH_MAJOR=${Catch2_VERSION_MAJOR}
    $<$<VERSION_LESS:${Catch2_VERSION},3>:CATCH_CONFIG_FAST_COMPILE>)
