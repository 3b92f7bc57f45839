// Sorts on all cores, against VQSort on one and the standard library's on oneTBB.
#include "peers/sort.hpp"
#include "kernels/sorting.hpp"

namespace sorting {
namespace {

using U32 = std::uint32_t;
using U64 = std::uint64_t;
constexpr const char* cpu = "openmp";

template <class T>
Peers<T> peer(const char* name, void (*sort)(T*, std::int64_t)) {
    return {{name, [sort](const al::Queue&, al::View<T> keys, al::View<U32>) { sort(keys.data(), keys.size()); }}};
}

constexpr al::Index large = 1 << 24;

const bool registered = add<U32>("16M/u32/uniform", {cpu, Input::uniform, large}, bench::headline(1.3, 1.8),
                                 sort_keys<U32>, peer("vqsort", peers::vqsort));

#if !BENCH_HEADLINES_ONLY
void parallel_pairs(const al::Queue&, al::View<U32> keys, al::View<U32> values) {
    peers::parallel_sort_by_key(keys.data(), values.data(), keys.size());
}

template <class T>
void add_against_parallel(const std::string& name, Input input, const Sort<T>& ours = sort_keys<T>) {
    add<T>("16M/" + name, {cpu, input, large}, 1, ours, peer("std_par", peers::parallel_sort<T>));
}

bool add_large() {
    add_against_parallel<U32>("u32/sorted", Input::sorted);
    add_against_parallel<U32>("u32/reversed", Input::reversed);
    add_against_parallel<U32>("u32/nearly_sorted", Input::nearly_sorted);
    add_against_parallel<U32>("u32/few", Input::few);
    add_against_parallel<U32>("u32/skewed", Input::skewed);
    add_against_parallel<U64>("u64/skewed", Input::skewed);
    add_against_parallel<U64>("u64/uniform", Input::uniform);
    add_against_parallel<float>("float/uniform", Input::uniform);
    add_against_parallel<double>("double/uniform", Input::uniform);
    add_against_parallel<U32>("comparator/uniform", Input::uniform, sort_by_comparator<U32>);
    return add<U32>("16M/pairs/uniform", {cpu, Input::uniform, large, true}, 1, sort_pairs<U32>,
                    {{"std_par", parallel_pairs}});
}

bool add_small() {
    // A launch takes a good part of the time that the fewest keys need.
    for (const al::Index size : {16, 100, 1000, 10000, 100000, 1000000})
        add<U32>("small/" + std::to_string(size), {cpu, Input::uniform, size, false, 1 + 100000 / size},
                 size == 16 ? 0.7 : 1, sort_keys<U32>, peer("std", peers::standard_sort));
    return true;
}

const bool others = add_large() && add_small();
#endif

}  // namespace
}  // namespace sorting
