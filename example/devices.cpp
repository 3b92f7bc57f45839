// Lists the devices, and checks that a kernel on each sees what the host was told.
#include <anylane/anylane.hpp>

#include <cstdio>

namespace al = anylane;

struct Facts {
    int floats_per_pack;
    int warp_size;
    int workers;
    int workers_that_ran;
};

struct Probe {
    template <class Acc>
    ANYLANE_FN void operator()(Acc acc, al::View<Facts> facts) const {
        const int ran = al::reduce(acc, 1);
        if (acc.thread_index() == 0) facts[0] = {al::simd_width<float, Acc>, Acc::warp_size, acc.thread_count(), ran};
    }
};

int main() try {
    bool right = true;
    for (const al::Device& device : al::devices()) {
        std::printf("%s\n", device.info().to_string().c_str());
        const al::Queue q{device};
        al::Array<Facts> facts{q, 1};
        al::launch(q, al::Grid{1, 256}, Probe{}, facts);
        const Facts seen = al::download(facts)[0];
        const bool works = seen.warp_size == device.info().warp_size && seen.workers_that_ran == seen.workers;
        std::printf("    floats in a pack: %d; workers in a block of 256 threads: %d; test kernel: %s\n",
                    seen.floats_per_pack, seen.workers, works ? "right" : "WRONG");
        right = right && works;
    }
    std::printf("The default is %s. Set ANYLANE_DEVICE to choose another.\n", al::default_device().name().c_str());
    return right ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
