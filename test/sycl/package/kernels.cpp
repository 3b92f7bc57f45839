// A library's kernel, which has the name of one in user.cpp.
#include <anylane/kernel/for_each.hpp>

namespace {

struct Step {
    void operator()(anylane::Index i, anylane::View<int> values) const { values[i] += 3; }
};

}  // namespace

void add_three(const anylane::Queue& queue, anylane::View<int> values) {
    anylane::for_each(queue, values.size(), Step{}, values);
}
