// A source that does without FFTW and LAPACKE, and makes the same calls as one that has them.
#include "check.hpp"

#include <anylane/interop/fft.hpp>
#include <anylane/interop/linalg.hpp>

bool refuses_a_cpu(const al::Array<float, 2>& a) {
    return throws([&] { return al::rfftn(a); }) && throws([&] { return al::linalg::inv(a); });
}
