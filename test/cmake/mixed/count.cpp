// The first library, for g++.
#include "libraries.hpp"

#include <anylane/algorithm/generate.hpp>

al::Array<int> count_to(const al::Queue& queue, int last) {
    al::Array<int> values{queue, last};
    al::iota(queue, values, 1);
    return values;
}
