// Passes one device, queue and array through both libraries, and catches an error of theirs.
#include "../../programs/check.hpp"
#include "libraries.hpp"

int main() {
    const al::Device device = al::device("openmp");
    CHECK(device_of_nvcc("openmp") == device);
    {
        const al::Queue queue{device, al::async};
        al::Array<int> values = count_to(queue, 1000);
        CHECK(device.memory_stats().in_use >= 4000);
        square(values, values.size());
        CHECK(total(values) == 1000 * 1001 * 2001 / 6);

        bool refused = false;
        try {
            square(values, -1);
        } catch (const al::Error&) {
            refused = true;
        }
        CHECK(refused);
        CHECK(al::download(values).back() == 1000000);
    }
    CHECK(device.memory_stats().in_use == 0);
}
