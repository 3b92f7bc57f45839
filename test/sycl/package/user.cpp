// Runs the library's kernel on sycl:0, and then, if this source is compiled for SYCL too, its own of the same name.
#include <anylane/array/transfer.hpp>
#include <anylane/kernel/for_each.hpp>

void add_three(const anylane::Queue& queue, anylane::View<int> values);

namespace {

struct Step {
    void operator()(anylane::Index i, anylane::View<int> values) const { values[i] *= 2; }
};

}  // namespace

int main() {
    const anylane::Queue queue{anylane::device("sycl:0")};
    auto values = anylane::upload(queue, {1, 2});
    add_three(queue, values.view());
    if (!queue.device().can_launch()) return anylane::download(values) == std::vector{4, 5} ? 0 : 1;
    anylane::for_each(queue, values.size(), Step{}, values.view());
    return anylane::download(values) == std::vector{8, 10} ? 0 : 1;
}
