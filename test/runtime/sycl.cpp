// What a program does with SYCL's own queue, and a device that has no `double`.
#include "support/harness.hpp"

#if ANYLANE_HAS_SYCL
#include "support/values.hpp"

#include <anylane/array/make.hpp>
#include <anylane/array/reductions.hpp>

namespace sycl_test {

bool on_sycl() { return al::default_device().info().backend == al::Backend::sycl; }

struct Append {
    ANYLANE_FN void operator()(al::Index i, int digit, al::View<int> values) const {
        values[i] = 10 * values[i] + digit;
    }
};

void append_natively(sycl::queue& queue, int digit, int* value) {
    queue.single_task([=] { *value = 10 * *value + digit; });
}

TEST_CASE("a sycl::queue is adopted, and its own work keeps its place") {
    if (!on_sycl()) return;
    const al::Queue own = test::queue();
    sycl::queue native(own.native<sycl::queue*>()->get_device(), sycl::property::queue::in_order());
    const al::Queue queue = test::queue(al::Adopt{&native});
    CHECK(queue.native<sycl::queue*>() == &native);
    auto digits = al::upload(queue, {0});
    const al::UserEvent gate;
    const al::Event start = queue.record();
    al::for_each(queue, 1, Append{}, 1, digits);
    queue.wait_for(gate);
    queue.host([] {});
    al::for_each(queue, 1, Append{}, 2, digits);
    append_natively(native, 3, digits.data());
    al::for_each(queue, 1, Append{}, 4, digits);
    gate.signal();
    CHECK(al::elapsed(start, queue.record()) > 0);
    CHECK(al::download(digits)[0] == 1234);
}

TEST_CASE("a sycl::queue that is out of order, or of another context, is refused") {
    if (!on_sycl()) return;
    const sycl::device device = test::queue().native<sycl::queue*>()->get_device();
    sycl::queue unordered(device);
    sycl::queue foreign(sycl::context(device), device, sycl::property::queue::in_order());
    for (sycl::queue* native : {&unordered, &foreign, static_cast<sycl::queue*>(nullptr)})
        test::check_error([&] { test::queue(al::Adopt{native}); }, {"Queue on sycl:", "in-order", "default context"});
}

TEST_CASE("an asynchronous error of SYCL's is an Error at the next wait") {
    if (!on_sycl()) return;
    const al::Queue queue = test::queue();
    queue.native<sycl::queue*>()->submit([](sycl::handler& group) {
        group.host_task([] { throw sycl::exception(sycl::make_error_code(sycl::errc::runtime), "planned"); });
    });
    test::check_error([&] { queue.wait(); }, {"wait on " + queue.device().name(), "planned"});
    CHECK(al::download(al::upload(queue, {7}))[0] == 7);
}

TEST_CASE("a node records what it submits to the sycl::queue") {
    if (!on_sycl()) return;
    const al::Queue queue = test::queue();
    auto digits = al::upload(queue, {0});
    const al::Graph graph{queue.device()};
    graph.add([&](al::Queue& r) {
        al::for_each(r, 1, Append{}, 1, digits);
        append_natively(*r.native<sycl::queue*>(), 2, digits.data());
        al::for_each(r, 1, Append{}, 3, digits);
    });
    CHECK(al::download(digits)[0] == 0);
    graph.run(queue);
    graph.run(queue);
    CHECK(al::download(digits)[0] == 123123);
}

TEST_CASE("a queue that waits keeps no other's host function from running") {
    if (!on_sycl()) return;
    const al::Queue held = test::queue();
    const al::Queue free = test::queue();
    const al::UserEvent gate;
    std::string order;
    held.wait_for(gate);
    held.host([&] { order += 'b'; });
    free.host([&] {
        order += 'a';
        gate.signal();
    });
    held.wait();
    CHECK(order == "ab");
}

// No device here lacks `double`, but each lacks one of these two aspects, and SYCL refuses a kernel the same way.
[[sycl::device_has(sycl::aspect::cpu, sycl::aspect::gpu)]] void needs_too_much() {}

TEST_CASE("a kernel that needs what the device lacks is an Error") {
    if (!on_sycl()) return;
    const al::Queue queue = test::queue();
    test::check_error([&] { al::for_each(queue, 1, [](al::Index) { needs_too_much(); }); },
                      {"launch on " + queue.device().name(), "not supported"});
}

TEST_CASE("a device with no double gets the same ranges of floats") {
    if (!on_sycl()) return;
    const al::Queue queue = test::queue();
    const auto ranges = [&] {
        return std::pair{al::download(al::linspace(queue, 0.1F, 7.3F, 1001)),
                         al::download(al::arange(queue, 0.1F, 7.3F, 0.01F))};
    };
    const auto expected = ranges();
    bool& has_double = al::detail::state_of(queue.device()).info.has_double;
    const bool before = std::exchange(has_double, false);
    const al::Trace trace;
    CHECK(ranges() == expected);
    has_double = before;
    CHECK(trace.summary().find("copy serial to " + queue.device().name()) != std::string::npos);
}

TEST_CASE("a long reduction, which a CPU's runtime takes lane by lane, has the bits that it has on serial") {
    if (!on_sycl()) return;
    test::Random random(8);
    std::vector<float> values((1 << 20) + 32 * 21 + 13);
    for (float& value : values) value = static_cast<float>(random.fraction() - 0.5);
    values[values.size() - 5] = 2;
    const auto here = al::upload(test::queue(), values);
    CHECK(al::sum(here) == al::sum(al::upload(al::Queue{al::device("serial")}, values)));
    CHECK(al::argmax(here).index == here.size() - 5);
}

}  // namespace sycl_test
#endif
