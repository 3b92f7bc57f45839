// What the workers of a block, and the lanes of a warp, compute together.
#include "support/harness.hpp"
#include "support/values.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace collectives_test {

// The map x -> a x + b, modulo 2^32. Composing is associative but not commutative.
struct Map {
    std::uint32_t a;
    std::uint32_t b;
    bool operator==(const Map&) const = default;
};

struct Then {
    ANYLANE_FN Map operator()(Map first, Map second) const {
        return {second.a * first.a, second.a * first.b + second.b};
    }
};

struct Composed {
    Map whole, inclusive, exclusive, broadcast, warp_whole, warp_inclusive;
    bool operator==(const Composed&) const = default;
};

struct Compose {
    ANYLANE_FN void operator()(auto acc, al::View<const Map> maps, al::View<Composed, 2> out) const {
        const Map mine = maps[acc.thread_index()];
        out[{acc.block_index(), acc.thread_index()}] = {al::reduce(acc, mine, Then{}),
                                                        al::inclusive_scan(acc, mine, Then{}),
                                                        al::exclusive_scan(acc, mine, Map{7, 9}, Then{}),
                                                        al::broadcast(acc, mine, acc.thread_count() * 2 / 3),
                                                        al::reduce(acc.warp(), mine, Then{}),
                                                        al::inclusive_scan(acc.warp(), mine, Then{})};
    }
};

// Not a whole number of words.
struct Odd {
    std::uint8_t bytes[7];
};

struct Exchanged {
    int sum, from_last, up, down, across, through_memory;
    std::uint64_t everyone, thirds;
    int any_fifth, all_even, all_true, lanes;
    bool operator==(const Exchanged&) const = default;
};

struct Exchange {
    struct Shared {
        int slots[1024];
    };

    ANYLANE_FN void operator()(auto acc, Shared& shared, al::View<Exchanged> out) const {
        const auto warp = acc.warp();
        const int me = acc.thread_index();
        const int lane = warp.lane();
        const Odd odd = warp.shuffle(Odd{{1, 0, 0, 0, 0, 0, static_cast<std::uint8_t>(lane)}}, warp.lane_count() - 1);
        shared.slots[me] = 3 * me;
        warp.sync();
        out[me] = {al::reduce(warp, lane + 1),
                   odd.bytes[0] + odd.bytes[6],
                   warp.shuffle_up(me, 3),
                   static_cast<int>(warp.shuffle_down(0.5 * me, 2) * 2),
                   warp.shuffle_xor(me, 5),
                   shared.slots[warp.index() * warp.size()],
                   warp.ballot(true),
                   warp.ballot(lane % 3 == 0),
                   warp.any(lane == 5),
                   warp.all(lane % 2 == 0),
                   warp.all(true),
                   warp.lane_count()};
    }
};

}  // namespace collectives_test

TEST_CASE("block and warp collectives keep the workers' order at any block size") {
    using namespace collectives_test;
    const al::Queue queue = test::queue();
    const int width = queue.device().info().warp_size;
    test::Random random(5);
    for (const int threads : {1, 2, 31, 32, 33, 64, 65, 96, 200, 256}) {
        CAPTURE(threads);
        const int count = test::on_cpu() ? 1 : threads;
        std::vector<Map> maps(static_cast<std::size_t>(count));
        for (Map& map : maps) map = {random.any<std::uint32_t>() | 1U, random.any<std::uint32_t>()};
        al::Array<Composed, 2> out{queue, {2, count}};
        al::launch(queue, al::Grid{2, threads}, Compose{}, al::upload(queue, maps), out);

        const auto fold = [&](int begin, int end, Map start = {1, 0}) {
            return std::accumulate(maps.begin() + begin, maps.begin() + end, start, Then{});
        };
        std::vector<Composed> expected;
        for (int i = 0; i < 2 * count; ++i) {
            const int me = i % count;
            const int first = me / width * width;
            expected.push_back({fold(0, count), fold(0, me + 1), fold(0, me, {7, 9}),
                                maps[static_cast<std::size_t>(count * 2 / 3)],
                                fold(first, std::min(first + width, count)), fold(first, me + 1)});
        }
        CHECK((al::download(out) == expected));
    }
}

TEST_CASE("a warp shuffles, votes and sums at its full width, and when it is cut short") {
    using namespace collectives_test;
    const al::Queue queue = test::queue();
    const int width = queue.device().info().warp_size;
    for (const int threads : {128, 70, 5}) {
        CAPTURE(threads);
        const int count = test::on_cpu() ? 1 : threads;
        al::Array<Exchanged> out{queue, count};
        al::launch(queue, al::Grid{1, threads}, Exchange{}, out);
        const std::vector<Exchanged> got = al::download(out);

        std::vector<Exchanged> expected;
        for (int me = 0; me < count; ++me) {
            const int first = me / width * width;
            const int lanes = std::min(width, count - first);
            const auto from = [&](int lane) { return lane >= 0 && lane < lanes ? first + lane : me; };
            const std::uint64_t everyone = lanes == 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << lanes) - 1;
            expected.push_back({lanes * (lanes + 1) / 2, lanes, from(me - first - 3), from(me - first + 2),
                                from((me - first) ^ 5), 3 * first, everyone, everyone & 0x9249249249249249, lanes > 5,
                                lanes == 1, true, lanes});
        }
        CHECK((got == expected));
        if (threads < 128) continue;
        CHECK(got[0].sum == (width == 64 ? 2080 : width == 32 ? 528 : width == 16 ? 136 : 1));
        CHECK(std::popcount(got[0].everyone) == width);
    }
}
