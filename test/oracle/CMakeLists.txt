set(ANYLANE_ORACLE_PYTHON "${PROJECT_SOURCE_DIR}/build/python/bin/python" CACHE FILEPATH "A Python with NumPy 2 and SciPy")

add_library(test_oracle OBJECT pipe.cpp)
target_compile_features(test_oracle PRIVATE cxx_std_20)
target_compile_options(test_oracle PRIVATE -O0 ${anylane_warnings})
target_compile_definitions(test_oracle PRIVATE ORACLE_PYTHON="${ANYLANE_ORACLE_PYTHON}"
    ORACLE_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/evaluator.py")
