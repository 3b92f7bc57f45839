#include "mpi/world.hpp"

#include <cmath>

namespace messages_test {

using Point = al::Point<3>;

// Arrays of any kind of memory, whole or as pitched views, with margins that differ from rank to rank.
test::Framed<3> any_frame(const al::Queue& queue, const al::Shape<3>& shape, test::Random& own) {
    const al::Shape<3> margin = own.between(0, 1) * test::any_shape<3>(own, 0, 2);
    return {queue, shape, margin, static_cast<al::Memory>(own.between(0, 2))};
}

TEST_CASE("messages and sums keep to the queue's order, for any pitches and memory") {
    for (const bool is_aware : {false, true}) {
        if (is_aware && test::on_real_gpu()) continue;  // the stand-in would hide what the real MPI does
        const mpi::Communicator world = test::world(mpi::GpuAware{is_aware});
        const int rank = world.rank();
        const int size = world.size();
        test::stand_in.device_pointers = 0;
        test::Random random(1);
        test::Random own(100 + static_cast<unsigned>(rank));
        for (int round = 0; round < 24; ++round) {
            const al::Queue queue = test::any_queue(own);
            const auto shape = test::any_shape<3>(random, round % 6 == 0 ? 0 : 1, round % 6 == 1 ? 20 : 5);
            const auto shift = static_cast<int>(random.between(0, size - 1));
            CAPTURE(is_aware, round, rank, shape, shift);
            const auto of = [&](int owner) {
                return [=](const Point& at) { return test::offset_of(at, shape) * 10 + owner; };
            };
            auto first = any_frame(queue, shape, own);
            auto second = any_frame(queue, shape, own);
            second.set(of(9));
            first.set(of(rank));
            const int from = (rank + size - shift) % size;
            mpi::send_receive(queue, world, first.view(), (rank + shift) % size, second.view(), from);
            CHECK(al::download(second.array) == second.with(of(from)));

            // Down the line, each rank passing on what it has just been given.
            second.set(of(rank + 5));
            mpi::receive(queue, world, second.view(), rank > 0 ? rank - 1 : MPI_PROC_NULL);
            mpi::send(queue, world, second.view(), rank + 1 < size ? rank + 1 : MPI_PROC_NULL);
            CHECK(al::download(second.array) == second.with(of(5)));

            second.set(of(rank));
            mpi::all_reduce(queue, world, second.view());
            const auto sum = [&](const Point& at) { return size * of(0)(at) + size * (size - 1) / 2; };
            CHECK(al::download(second.array) == second.with(sum));
            mpi::all_reduce(queue, world, first.view(), al::maximum{});
            CHECK(al::download(first.array) == first.with(of(size - 1)));
        }
        CHECK((test::stand_in.device_pointers > 0) == (is_aware && test::on_simulator()));
    }
}

TEST_CASE("the sides of send_receive may overlap, and its peer may answer in two calls") {
    const mpi::Communicator world = test::world();
    const al::Queue queue = test::queue();
    const int rank = world.rank();
    const int peer = (rank ^ 1) < world.size() ? rank ^ 1 : rank;
    constexpr int count = 100'000;  // too long for MPI to buffer
    const auto of = [](int owner) { return [=](al::Point<1> at) { return static_cast<int>(at[0]) * 10 + owner; }; };
    test::Framed<1> line{queue, count + 1, 0};
    line.set(of(rank));
    mpi::send_receive(queue, world, line.view().subview(0, count), peer, line.view().subview(1, count), peer);
    CHECK(al::download(line.array) == line.with([&](al::Point<1> at) { return at[0] ? of(peer)(at - 1) : rank; }));

    line.set(of(rank));
    if (rank % 2 == 0) {
        mpi::send_receive(queue, world, line.array, peer, line.array, peer);
    } else {
        mpi::send(queue, world, line.array, peer);
        mpi::receive(queue, world, line.array, peer);
    }
    CHECK(al::download(line.array) == line.with(of(peer)));
}

TEST_CASE("the program's own host memory and another device's array can be sent and received") {
    const mpi::Communicator world = test::world();
    const int next = (world.rank() + 1) % world.size();
    const int previous = (world.rank() + world.size() - 1) % world.size();
    const al::Queue queue = test::queue();
    std::vector<int> values{world.rank(), 8};
    const al::View<int> view{values.data(), 2};
    auto array = al::upload(queue, {0, 0});
    mpi::send_receive(queue, world, view, next, array, previous);
    queue.wait();
    mpi::send_receive(al::Queue{al::device("serial")}, world, array, previous, array, next);
    values = {0, 0};
    mpi::send_receive(queue, world, array, next, view, previous);
    CHECK(values == std::vector{previous, 8});
}

TEST_CASE("a message that does not fit is an error at both ends, and nothing is written") {
    const mpi::Communicator world = test::world();
    const al::Queue queue = test::queue();
    const int rank = world.rank();
    const std::vector<int> before(6, rank);
    auto wide = al::upload(queue, before, al::Shape<2>{2, 3});
    test::check_error([&] { mpi::send(queue, world, wide, world.size()); }, {"there is no rank"});
    test::check_error([&] { mpi::send(queue, world, wide, rank); }, {"it would wait for itself"});
    test::check_error([&] { mpi::receive(queue, world, wide, rank); }, {"it would wait for itself"});
    if (world.size() == 1 || rank > 1) return;

    const auto check_refused = [&](const auto& sent, const char* words) {
        test::check_error([&] { rank == 0 ? mpi::send(queue, world, sent, 1) : mpi::receive(queue, world, wide, 0); },
                          {rank == 0 ? "mpi::send on rank 0" : "mpi::receive on rank 1", "(2,3) of int32", words});
    };
    check_refused(al::Array<int, 2>{queue, {3, 2}}, "(3,2) of int32");
    check_refused(al::Array<int, 2>{queue, {0, 3}}, "(0,3) of int32");
    check_refused(al::Array<int, 2>{queue, {500, 300}}, "(500,300) of int32");
    check_refused(al::Array<int>{queue, 6}, "(6) of int32");
    check_refused(al::Array<float, 2>{queue, {2, 3}}, "(2,3) of float");
    check_refused(al::Array<unsigned, 2>{queue, {2, 3}}, "(2,3) of uint32");
    test::check_error(
        [&] { rank == 0 ? mpi::send_receive(queue, world, wide, 1, wide, 99) : mpi::receive(queue, world, wide, 0); },
        {"there is no rank 99"});
    CHECK(al::download(wide) == before);

    rank == 0 ? mpi::send(queue, world, wide, 1) : mpi::receive(queue, world, wide, 0);
    CHECK(al::download(wide) == std::vector<int>(6, 0));
}

TEST_CASE("an error in a rank's queue reaches those that wait for it") {
    const mpi::Communicator world = test::world();
    const al::Queue queue = test::queue(al::async);
    const int last = world.size() - 1;
    auto values = al::upload(queue, {1, 2});
    const auto spoil = [&] {
        if (world.rank() == last) queue.host([] { throw al::Error("out of ink"); });
    };
    spoil();
    test::check_error([&] { mpi::all_reduce(queue, world, values); }, {"out of ink"});
    if (last > 0 && world.rank() >= last - 1) {
        spoil();
        const int peer = 2 * last - 1 - world.rank();
        test::check_error([&] { mpi::send_receive(queue, world, values, peer, values, peer); }, {"out of ink"});
    }
    CHECK(al::download(values) == std::vector{1, 2});
}

// x -> factor * x + term
struct Map {
    unsigned factor;
    unsigned term;
};

struct Compose {
    Map operator()(const Map& first, const Map& then) const {
        return {then.factor * first.factor, then.factor * first.term + then.term};
    }
};

TEST_CASE("all_reduce follows the rules of reduce, and keeps the order of the ranks") {
    const mpi::Communicator world = test::world();
    const al::Queue queue = test::queue();
    const int rank = world.rank();
    const int size = world.size();
    CHECK(mpi::all_reduce(world, rank + 0.5) == size * size / 2.0);
    CHECK(mpi::all_reduce(world, 0.25F) == 0.25F * static_cast<float>(size));
    CHECK(mpi::all_reduce(world, -(al::Index{1} << 40)) == -size * (al::Index{1} << 40));
    CHECK(mpi::all_reduce(world, -2, al::multiplies{}) == (size % 2 == 0 ? 1 : -1) * (1 << size));
    CHECK(mpi::all_reduce(world, rank == 0 ? ~0UL : 1UL, al::maximum{}) == ~0UL);
    CHECK(mpi::all_reduce(world, rank != 1, [](bool a, bool b) { return a && b; }) == (size == 1));
    CHECK(mpi::all_reduce(world, al::Vec{1, rank}) == al::Vec{size, size * (size - 1) / 2});
    for (int number = 0; number < size; ++number)
        CHECK(mpi::all_reduce(world, rank == number ? 3.0 : std::nan(""), al::minimum{}) == 3.0);
    CHECK(std::isnan(mpi::all_reduce(world, std::nan(""), al::maximum{})));

    auto bytes = al::upload(queue, std::vector<std::uint8_t>(200, 200));
    mpi::all_reduce(queue, world, bytes);
    CHECK(al::download(bytes) == std::vector(200, static_cast<std::uint8_t>(200 * size)));

    std::vector<Map> own;
    std::vector<Map> expected(20'000, Map{1, 0});
    test::Random random(2);
    for (int owner = 0; owner < size; ++owner) {
        for (Map& total : expected) {
            const Map map{random.any<unsigned>() | 1, random.any<unsigned>()};
            total = Compose{}(total, map);
            if (owner == rank) own.push_back(map);
        }
    }
    auto maps = al::upload(queue, own);
    mpi::all_reduce(queue, world, maps, Compose{});
    CHECK(std::memcmp(al::download(maps).data(), expected.data(), expected.size() * sizeof(Map)) == 0);
}

TEST_CASE("ranks that reduce different things all get an error") {
    const mpi::Communicator world = test::world();
    if (world.size() == 1) return;
    const al::Queue queue = test::queue();
    for (int odd = 0; odd < world.size(); ++odd) {
        const bool is_odd = world.rank() == odd;
        const std::vector<int> before(is_odd ? 3 : 4, 1);
        auto values = al::upload(queue, before);
        const std::string other = "but rank " + std::to_string(odd == 0 ? 1 : odd);
        test::check_error([&] { mpi::all_reduce(queue, world, values); }, {"(3) of int32", "(4) of int32", other});
        CHECK(al::download(values) == before);
        test::check_error([&] { is_odd ? (void)mpi::all_reduce(world, 1.F) : (void)mpi::all_reduce(world, 1); },
                          {"float", "int32"});
        test::check_error(
            [&] { (void)(is_odd ? mpi::all_reduce(world, 1, al::minimum{}) : mpi::all_reduce(world, 1)); },
            {"minimum", "plus"});
        test::check_error([&] { is_odd ? (void)mpi::Decomposition{world, 5} : (void)mpi::all_reduce(world, 1); },
                          {"calls mpi::Decomposition", "calls mpi::all_reduce"});
    }
    CHECK(mpi::all_reduce(world, 1) == world.size());
}

TEST_CASE("more bytes than an int can count", "[.slow]") {
    const mpi::Communicator world = test::world();
    const al::Queue queue{al::device("serial")};
    constexpr al::Index size = (al::Index{1} << 31) + 8;
    al::Array<std::uint8_t> bytes{queue, size};
    std::uint8_t* const data = bytes.data();
    std::memset(data, 0, size);
    // On both sides of each gibibyte's end.
    const al::Index marks[] = {0, (1 << 30) - 1, 1 << 30, size - 9, size - 8, size - 1};
    const auto check_marks = [&](int factor) {
        int number = 0;
        for (const al::Index mark : marks) CHECK(data[mark] == ++number * factor);
    };
    if (world.rank() == 0) {
        std::uint8_t number = 0;
        for (const al::Index mark : marks) data[mark] = ++number;
        for (int to = 1; to < world.size(); ++to) mpi::send(queue, world, bytes, to);
    } else {
        mpi::receive(queue, world, bytes, 0);
    }
    check_marks(1);
    mpi::all_reduce(queue, world, al::View<std::uint64_t>{reinterpret_cast<std::uint64_t*>(data), size / 8});
    check_marks(world.size());
}

}  // namespace messages_test
