// An all-pairs n-body step, against Highway on one thread.
#include "kernels/nbody.hpp"
#include "support/contest.hpp"

#include <anylane/array/transfer.hpp>
#include <anylane/runtime.hpp>

#include <algorithm>
#include <memory>
#include <random>

namespace al = anylane;

namespace {

constexpr al::Index count = 960;

template <class T>
struct System {
    System() {
        std::mt19937_64 random(1);
        for (al::Index i = 0; i < bodies.size(); ++i)
            bodies.data()[i] = std::uniform_real_distribution<T>(0, 1)(random);
    }

    // It spoils the results too, so that the next contender cannot pass on them.
    bool check() {
        const bool right = nbody::is_right(bodies.view(), accelerations.view(), 1);
        std::fill_n(accelerations.data(), accelerations.size(), NAN);
        return right;
    }

    al::Queue queue{al::device("serial")};
    al::Array<T, 2> bodies{queue, {4, count}};
    al::Array<T, 2> accelerations{queue, {3, count}};
};

template <class T>
bench::Contest prepare() {
    const auto s = std::make_shared<System<T>>();
    const auto check = [s] { return s->check(); };
    const auto ours = [s] { al::for_each_simd<T>(s->queue, count, nbody::Accelerate{}, s->bodies, s->accelerations); };
    const auto peer = [s](auto loop) { return [s, loop] { loop(s->bodies.data(), s->accelerations.data(), count); }; };
    return {{"anylane", ours, check},
            {{"highway/1", peer(peers::accelerate<T, 1, false>), check},
             {"highway/2", peer(peers::accelerate<T, 2, false>), check},
             {"highway/1_estimate", peer(peers::accelerate<T, 1, true>), check},
             {"highway/2_estimate", peer(peers::accelerate<T, 2, true>), check}},
            count * count,
            "pairs"};
}

const bool registered = bench::add("nbody/float", bench::headline(1, 1.3), prepare<float>) &&
                        bench::add("nbody/double", bench::headline(1, 1.3), prepare<double>);

}  // namespace
