// The second library's source for nvcc.
#include "libraries.hpp"

#if !defined(__CUDACC__)
#error "anylane_compile_for should have given this source to nvcc"
#endif

struct Square {
    ANYLANE_FN void operator()(auto at, al::View<int> values) const {
        values.store(at, values.load(at) * values.load(at));
    }
};

al::Device device_of_nvcc(const char* name) { return al::device(name); }

void square(al::Array<int>& values, al::Index size) { al::for_each_simd<int>(values.queue(), size, Square{}, values); }
