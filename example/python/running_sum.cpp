// A Python module whose kernel works in place on a NumPy array of any strides, and whose result NumPy takes over.
#include "capsules.hpp"

#include <anylane/anylane.hpp>

namespace al = anylane;
namespace nb = nanobind;

namespace {

struct Accumulate {
    ANYLANE_FN void operator()(al::Index row, al::Strided<float, 2> values, al::View<float> totals) const {
        float sum = 0;
        for (al::Index column = 0; column < values.shape()[1]; ++column)
            values(row, column) = sum += values(row, column);
        totals[row] = sum;
    }
};

al::Array<float> accumulate(nb::handle array) {
    const al::Queue queue{al::default_device()};
    auto values = capsules::from_python<float, 2>(queue, array);
    al::Array<float> totals{queue, values.shape()[0]};

    const nb::gil_scoped_release other_threads_run;
    al::for_each(queue, totals.shape(), Accumulate{}, values, totals);
    queue.wait();  // Python reads `array` next
    return totals;
}

}  // namespace

NB_MODULE(running_sum, module) {
    capsules::bind_array<al::Array<float>>(module, "Totals");
    module.def("accumulate", accumulate, nb::arg("array"),
               "Replaces each row of a 2-D array of float32 by its running sum, and returns the rows' totals.");
    module.def(
        "bytes_in_use", [] { return al::default_device().memory_stats().in_use; }, "What anylane's arrays hold.");
}
