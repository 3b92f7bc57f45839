// The algorithms whose GPU code script/bench compares with that of gpu_cub.cu.
#include <anylane/algorithm/reduce.hpp>
#include <anylane/algorithm/scan.hpp>
#include <anylane/sort.hpp>

namespace al = anylane;

float sum(const al::Queue& queue, al::View<const float> values) { return al::reduce(queue, values); }

void scan(const al::Queue& queue, al::View<const int> in, al::View<int> out) { al::inclusive_scan(queue, in, out); }

void sort(const al::Queue& queue, al::View<unsigned> keys) { al::sort(queue, keys); }
