// A user's program that needs the simulator, the FFT and linear algebra.
#include <anylane/array.hpp>
#include <anylane/interop/fft.hpp>
#include <anylane/interop/linalg.hpp>

#include <complex>

int main() {
    const anylane::Queue queue{anylane::device("sim32")};
    const std::vector<std::complex<float>> signal{3, 1};
    const std::vector<std::complex<float>> spectrum{4, 2};
    if (anylane::download(anylane::linalg::inv(anylane::upload(queue, {4.F}, {1, 1}))) != std::vector{0.25F}) return 1;
    return anylane::download(anylane::fft(anylane::upload(queue, signal))) == spectrum ? 0 : 1;
}
