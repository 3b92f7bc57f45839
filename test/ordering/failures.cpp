// Errors follow the data: what they skip, and which waits throw them.
#include "held.hpp"

namespace failures_test {

using test::Ints;
using Array = al::Array<int>;

void fail() { throw std::range_error("mine"); }

// Fails halfway: by an exception on a CPU, and by an index out of range on the simulator.
struct WriteHalf {
    ANYLANE_FN void operator()(al::Index i, al::View<int> x) const {
#if !ANYLANE_DEVICE_PASS && !ANYLANE_HAS_SIM
        if (i == 2) throw al::Error("index out of range");
#endif
        x[i < 2 ? i : i + (ANYLANE_HAS_SIM ? 100 : 0)] = 1;
    }
};

TEST_CASE("a queue skips its work from a failure up to the wait that throws") {
    const al::Queue slow = test::slow_queue();
    const Array loaded = al::full(slow, 2, 1);
    Array state = al::full(slow, 2, 5);
    int calls = 0;
    slow.host(fail);
    al::copy(slow, loaded, state);
    slow.host([&] { ++calls; });
    CHECK_THROWS_AS(slow.wait(), std::range_error);
    CHECK(calls == 0);
    if (test::on_cpu()) CHECK(al::download(state) == Ints{5, 5});  // a GPU cannot take work back
    al::copy(slow, loaded, state);
    CHECK(al::download(state) == Ints{1, 1});
}

TEST_CASE("a failure reaches the wait of whichever queue uses its data") {
    if (test::on_real_gpu()) return;  // where a fault ends the device
    for (const bool is_over : {false, true}) {
        for (const al::Queue& second : {test::queue(), test::queue(al::async)}) {
            CAPTURE(is_over);
            const al::Queue first = test::slow_queue();
            Array x = al::zeros<int>(first, 4);
            Array total = al::full(second, 4, 10);
            Array apart = al::full(test::queue(), 4, 1);
            al::for_each(first, 4, WriteHalf{}, x);
            if (is_over) CHECK(test::finishes(first));
            total += x;
            apart += 1;
            CHECK(al::sum(apart) == 8);
            test::check_error([&] { al::sum(total); }, {"index out of range"});
            if (test::on_cpu()) CHECK(al::sum(total) == 40);

            // The error is over for new work. Its own queue's wait has yet to hear of it.
            total = 0;
            al::fill(first, x, 2);
            total += x;
            CHECK(al::sum(total) == 8);
            test::check_error([&] { first.wait(); }, {"index out of range"});
            first.wait();
        }
    }
}

TEST_CASE("a host function after a failed kernel is skipped, and hides the failure from no other queue") {
    if (test::on_real_gpu()) return;
    for (const al::Queue& reader : {test::queue(), test::queue(al::async)}) {
        const al::Queue writer = test::queue(al::async);
        Array x = al::zeros<int>(writer, 4);
        Array total = al::full(reader, 4, 10);
        int calls = 0;
        al::for_each(writer, 4, WriteHalf{}, x);
        writer.host([&] { ++calls; });
        CHECK(test::finishes(writer));
        total += x;
        test::check_error([&] { al::sum(total); }, {"index out of range"});
        test::check_error([&] { writer.wait(); }, {"index out of range"});
        CHECK(calls == 0);

        writer.host([&] { calls += 10; });
        writer.wait();
        CHECK(calls == 10);
    }
}

TEST_CASE("a graph's host function is skipped after a failed kernel, in its run or before it") {
    if (test::on_real_gpu()) return;
    for (const bool is_in_graph : {false, true}) {
        CAPTURE(is_in_graph);
        const al::Queue queue = test::queue(al::async);
        Array x = al::zeros<int>(queue, 4);
        int calls = 0;
        const al::Graph graph{queue.device()};
        graph.add([&](al::Queue& node) {
            if (is_in_graph) al::for_each(node, 4, WriteHalf{}, x);
            node.host([&] { ++calls; });
        });
        if (!is_in_graph) al::for_each(queue, 4, WriteHalf{}, x);
        graph.run(queue);
        test::check_error([&] { queue.wait(); }, {"index out of range"});
        CHECK(calls == 0);
    }
}

// A queue that has failed before it wrote `x`, and that the runtime knows to have finished.
al::Queue finished_with_failure(Array& x) {
    const al::Queue writer = test::queue(al::async);
    const Array values = al::zeros<int>(writer, x.size());
    writer.host(fail);
    al::copy(writer, values, x);
    writer.host([] {});
    CHECK(test::finishes(writer));
    return writer;
}

TEST_CASE("a call that enqueues nothing fails with the finished work that wrote its array") {
    for (const bool waits_inside : {true, false}) {
        for (const al::Queue& reader : {test::queue(), test::queue(al::async)}) {
            CAPTURE(waits_inside);
            Array x = al::zeros<int>(reader, 4);
            const al::Queue writer = finished_with_failure(x);
            {
                const al::detail::Uses uses({"read", reader}, x);  // as `save_npy` and `to_dlpack` do
                if (waits_inside) CHECK_THROWS_AS(reader.wait(), std::range_error);
            }
            if (!waits_inside) CHECK_THROWS_AS(reader.record().wait(), std::range_error);
            CHECK_THROWS_AS(writer.wait(), std::range_error);
            CHECK_NOTHROW(reader.wait());
        }
    }
}

TEST_CASE("a wait for an event that is over passes on its failure, though no work follows") {
    const al::Queue queue = test::queue(al::async);
    for (const al::Queue& first : {test::queue(al::async), al::Queue{al::device("serial"), al::async}}) {
        first.host(fail);
        const al::Event after = first.record();
        CHECK(test::finishes(first));
        queue.wait_for(after);
        CHECK_THROWS_AS(queue.wait(), std::range_error);
        CHECK_THROWS_AS(first.wait(), std::range_error);
        CHECK_NOTHROW(queue.wait());
    }
}

TEST_CASE("a failure passes through a third queue, an event, a graph and a queue that has been dropped") {
    const al::Queue last = test::queue();
    Array a = al::zeros<int>(last, 2);
    Array b = al::zeros<int>(last, 2);
    const al::Graph graph{last.device()};
    graph.add([&](al::Queue& r) { al::copy(r, a, b); });
    const al::Queue first = test::slow_queue();
    first.host(fail);
    {
        const al::Queue second = test::queue(al::async);
        second.wait_for(first.record());
        al::fill(second, a, 1);
    }
    graph.run(test::queue(al::async));
    CHECK_THROWS_AS(al::download(b), std::range_error);
    if (test::on_cpu()) CHECK(al::download(b) == Ints{0, 0});
    CHECK_THROWS_AS(first.wait(), std::range_error);
}

TEST_CASE("an event's wait throws the errors before the event, and no later one") {
    const al::Queue queue = test::queue(al::async);
    const al::Event before = queue.record();
    queue.host(fail);
    const al::Event after = queue.record();
    CHECK(test::finishes(queue));
    before.wait();
    CHECK_THROWS_AS(after.wait(), std::range_error);
    queue.wait();
}

TEST_CASE("a thread whose work was skipped hears why, though another's wait took the error") {
    const al::Queue queue = test::queue(al::async);
    int calls = 0;
    std::thread([&] { queue.host(fail); }).join();
    queue.host([&] { ++calls; });
    bool has_thrown = false;
    std::thread([&] {
        try {
            queue.wait();
        } catch (const std::range_error&) {
            has_thrown = true;
        }
    }).join();
    CHECK(has_thrown);
    queue.host([&] { ++calls; });
    CHECK_THROWS_AS(queue.wait(), std::range_error);
    CHECK(calls == 0);
    queue.host([&] { ++calls; });
    queue.wait();
    CHECK(calls == 1);
}

TEST_CASE("a failure follows the data after its queue has gone") {
    if (test::on_real_gpu()) return;
    Array x = al::zeros<int>(test::queue(), 4);
    al::for_each(test::queue(al::async), 4, WriteHalf{}, x);
    test::check_error([&] { al::download(x); }, {"index out of range"});
    x = 3;
    CHECK(al::download(x) == Ints(4, 3));
}

}  // namespace failures_test
