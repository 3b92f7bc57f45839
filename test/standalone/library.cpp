// One of two shared libraries that are built from this source with different flags. LIBRARY names its entry point.
#include <anylane/anylane.hpp>

namespace al = anylane;

struct Scale {
    ANYLANE_FN void operator()(auto at, al::View<float> values) const {
        values.store(at, 3 * al::sqrt(values.load(at)));
    }
};

extern "C" double LIBRARY(const char* device) {  // NOLINT(readability-identifier-naming): a macro
    const al::Queue queue{al::device(device), al::async};
    al::Array<float> values{queue, 50001};
    queue.wait_for(al::UserEvent{});
    al::fill(queue, values, 4);
    al::for_each_simd<float>(queue, values.shape(), Scale{}, values);
    const al::Array<float> copy = values;
    return al::reduce(queue, copy, 0.5F) + al::download(copy).back();
}

// The same in both libraries, if they share their devices.
extern "C" const void* ANYLANE_JOIN(LIBRARY, _device)() { return &al::device("serial").name(); }
