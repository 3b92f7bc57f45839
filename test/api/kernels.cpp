// Devices, queues, memory, graphs and traces, and kernels of all three kinds with what they call.
#include "check.hpp"

#include <anylane/anylane.hpp>

#include <span>

// A check inside a kernel. `failed` gets the line of the first that does not hold.
#define EXPECT(...) (static_cast<bool>(__VA_ARGS__) ? 0 : al::atomic_compare_exchange(failed[0], 0, __LINE__))

struct Twice {
    ANYLANE_FN void operator()(al::Index i, al::View<int> values) const { values[i] *= 2; }
};

template <al::AnyLanes At>
ANYLANE_INLINE al::SimdLike<int, At> tens(const At& at) {
    return 10 * al::lane_index<int>(at);
}

// `in` is 0, 1, 2, ..., and each row of `out` gets one result.
struct Packs {
    template <class At>
    ANYLANE_FN void operator()(At at, al::View<const int> in, al::View<int, 2> out, al::View<int> failed) const {
        static_assert(same<typename At::value_type, int> && At::rank == 1);
        static_assert(same<At, al::Lanes<int, At::size(), typename At::isa_type, 1, At::is_partial>>);
        EXPECT(al::reduce_count(at.mask()) == at.count() && in.load(at)[0] == at.index());
        const auto i = al::lane_index<int>(at);
        al::prefetch(in, at + 512);
        out.row(0).store(at, in.load(at + 2 - 1) + tens(at));
        out.store(at.to(al::Point<2>{1, at.index()}), al::splat(at, 7) + in.load(at, i > 0), i != 1);
        al::scatter(out.row(2), at, 2 - i, al::gather(in, at, 2 * i));
        al::store_strided(out.row(3), at, 1, al::load_strided(in, at.to(2 * at.index()), 2));
        const auto [even, odd] = al::load_interleaved<2>(in, at);
        al::store_streaming(out.row(4), at, even + odd);
        al::store_compressed(out.row(5), at.to(0), i + 5, i == 2);
        al::store_interleaved(al::View{out.row(6).data(), 6}, at, al::Vec{odd, even});
    }
};

struct Blocks {
    struct Shared {
        int items[8];
    };

    template <al::AnyAccelerator Acc>
    ANYLANE_FN void operator()(const Acc& acc, Shared& shared, al::View<int, 2> rows, al::View<int> failed) const {
        static_assert(Acc::fixed_threads == 64 && Acc::is_gpu == (Acc::backend != al::Backend::cpu));
        static_assert(same<al::SimdFor<int, Acc>, al::Simd<int, al::simd_width<int, Acc>, typename Acc::isa_type>>);
        const int me = acc.thread_index();
        const int workers = acc.thread_count();
        EXPECT(acc.block_count() == 2 && workers == (Acc::is_gpu ? 64 : 1));

        const al::View<int> row = rows.row(acc.block_index());
        const al::View<int> spare = al::dynamic_shared<int>(acc);
        al::Local<int, Acc, 8> kept = al::local(acc, al::fixed<8>, 100);
        al::for_each(acc, al::fixed<8>, [&](al::Index i, int& own) { own += shared.items[i] = row[i]; }, kept);
        al::for_each_simd<al::Wide<int>>(acc, spare.size(), [&](auto at) { spare.store(at, 0); });
        acc.sync();
        al::atomic_add(acc, spare[0], 1);
        al::fence(acc);
        acc.sync();
        EXPECT(spare.size() == 4 && spare[0] == workers);
        al::for_each(acc, al::fixed<8>, [&](al::Index i, int own) { row[i] = own + 10 * shared.items[7 - i]; }, kept);

        EXPECT(al::reduce(acc, me, al::maximum{}) == workers - 1);
        EXPECT(al::inclusive_scan(acc, 1, al::plus{}) == me + 1);
        EXPECT(al::exclusive_scan(acc, 1, 5, al::plus{}) == me + 5);
        EXPECT(al::broadcast(acc, me, workers - 1) == workers - 1);
        check_warp(acc, acc.warp(), failed);
    }

    template <class Thread, int Rank, int Threads>
    ANYLANE_FN static void check_warp(const al::Accelerator<Thread, Rank, Threads>& acc, const al::Warp<Thread>& warp,
                                      al::View<int> failed) {
        const int lane = warp.lane();
        const int last = warp.lane_count() - 1;
        EXPECT(warp.size() == acc.warp_size && last == warp.size() - 1);
        EXPECT(warp.index() * warp.size() + lane == acc.thread_index());
        warp.sync();
        EXPECT(warp.shuffle(lane, last) == last);
        EXPECT(warp.shuffle_up(lane, 1) == al::max(lane - 1, 0));
        EXPECT(warp.shuffle_down(lane, 1) == al::min(lane + 1, last));
        EXPECT(warp.shuffle_xor(lane, 1) == al::min(lane ^ 1, last));
        EXPECT(warp.ballot(lane == 0) == 1);
        EXPECT(warp.any(lane == last));
        EXPECT(!warp.all(lane > 0));
        EXPECT(al::reduce(warp, 1) == last + 1);
        EXPECT(al::inclusive_scan(warp, 1) == lane + 1);
    }
};

struct Atomics {
    ANYLANE_FN void operator()(auto acc, al::View<int> cells, al::View<int> failed) const {
        if (acc.thread_index() != 0) return;
        int& cell = cells[0];
        al::atomic_store(cell, 1, al::Order::release, al::Scope::system);
        EXPECT(al::atomic_add(cell, 9, al::Order::relaxed, al::Scope::device) == 1 && al::atomic_sub(cell, 3) == 10);
        EXPECT(al::atomic_min(cell, 5, al::Order::acq_rel) == 7 && al::atomic_max(cell, 6) == 5);
        EXPECT(al::atomic_and(cell, 3) == 6 && al::atomic_or(cell, 8) == 2 && al::atomic_xor(cell, 1) == 10);
        EXPECT(al::atomic_exchange(cell, 20) == 11 && al::atomic_compare_exchange(cell, 20, 21) == 20);
        al::fence(al::Order::seq_cst);
        cells[1] = al::atomic_load(cell, al::Order::acquire);
    }
};

struct Darken {
    ANYLANE_FN void operator()(al::Point<2> at, al::Image<const al::Unorm8> in, al::Image<float> out) const {
        out.write(at, in.read(at)[0] / 2);
    }
};

namespace {

void devices(const al::Queue& q) {
    const al::Device device = q.device();
    CHECK(device == al::default_device() && device == al::device(device.name()) && device.can_launch());
    CHECK(al::devices().front().name() == "serial" && throws([] { al::device("none"); }));
#if defined(ANYLANE_SIM)
    CHECK(al::device("sim32").info().warp_size == 32 && al::device("sim64").info().warp_size == 64);
#endif
    const al::DeviceInfo& info = device.info();
    CHECK(info.name == device.name() && !info.model.empty() && !info.instruction_set.empty());
    CHECK(info.backend == (info.name.starts_with("cuda")  ? al::Backend::cuda
                           : info.name.starts_with("hip") ? al::Backend::hip
                           : info.name.starts_with("sim") ? al::Backend::sim
                                                          : al::Backend::cpu));
    CHECK(info.compute_units > 0 && info.warp_size > 0 && info.max_threads >= 256);
    CHECK(info.max_shared_bytes > 0 && info.memory_bytes > 0 && printed(info) == info.to_string());
    CHECK(info.has_host_atomics || info.backend != al::Backend::cpu);
    CHECK(info.has_double || info.backend == al::Backend::sycl);

    {
        const al::Array<char> block{q, 1 << 20};
        const al::MemoryStats stats = device.memory_stats();
        CHECK(stats.in_use >= block.size() && stats.peak_in_use >= stats.in_use && stats.system_allocations > 0);
    }
    q.wait();
    device.release_memory();
    CHECK(device.memory_stats().cached == 0);
}

void queues(const al::Queue& q) {
    static_assert(same<decltype(al::async), al::Async>);
    const al::Queue other{q.device(), al::async, al::Threads{.count = 2}};
    auto values = al::upload(other, {1, 2});
    al::for_each(other, values.size(), Twice{}, values);
    const al::Event start = other.record();
    q.wait_for(start);
    CHECK(has(al::download(q, values), {2, 4}) && start.is_done() && al::Event{}.is_done());

    const al::UserEvent gate;
    bool has_run = false;
    other.wait_for(gate);
    other.host([&] { has_run = true; });
    const al::Event end = other.record();
    CHECK(!gate.is_done() && !end.is_done() && !other.is_idle());
    gate.signal();
    gate.wait();
    end.wait();
    other.wait();
    CHECK(has_run && other.is_idle() && al::elapsed(start, end) >= 0 && other != q);

    const al::Adopt adopt{.stream = q.native()};
    if (q.device().info().backend == al::Backend::cpu) CHECK(throws([&] { return al::Queue{q.device(), adopt}; }));
    else CHECK(al::Queue{q.device(), adopt}.native<void*>() == q.native());
}

void memory(const al::Queue& q) {
    using Array = al::Array<int, 2>;
    using View = al::View<const int, 2>;
    static_assert(same<Array::value_type, int> && Array::rank == 2 && al::AnyArray<Array> && al::DeviceRange<Array>);
    static_assert(same<View::value_type, int> && std::is_const_v<View::element_type> && View::rank == 2);
    static_assert(al::AnyView<View> && al::HostRange<std::vector<int>> && !al::HostRange<View>);
    static_assert(al::pinned == al::Memory::pinned && al::managed == al::Memory::managed);

    Array a{q, {2, 3}, al::pinned};
    CHECK(a.shape() == al::Shape<2>{2, 3} && a.size() == 6 && a.memory() == al::pinned && a.queue() == q);
    al::fill(q, a, 9);
    const std::vector host{1, 2, 3, 4};
    al::copy(q, host, a.view().subview({0, 1}, {2, 2}));
    const View view = a.view();
    CHECK(view.data() == a.data() && view[{1, 2}] == 4 && view.row(1)[0] == 9 && view.is_contiguous());
    CHECK(has(al::download(q, view.subview(al::Box<2>{{1, 1}, {1, 2}})), {3, 4}));
    const View column{a.data() + 1, {2, 1}, view.pitches()};
    CHECK(column.shape() == al::Shape<2>{2, 1} && column.size() == 2 && has(al::download(q, column), {1, 3}));
    const std::span<const int> span = al::View{std::span(host)}.subview(1, 2);
    CHECK(span.size() == 2 && span[1] == 3 && al::View{host.data(), {2, 2}}[{1, 0}] == 3);

    Array b = al::upload(q, {0, 0, 0, 0, 0, 0}, {2, 3});
    const int* const address = b.data();
    b = a;
    CHECK(b.data() == address && b.memory() == al::Memory::device && has(al::download(b), {9, 1, 2, 9, 3, 4}));
    CHECK(throws([&] { al::copy(q, host, b); }) && Array{q, {1, 1}, al::managed}.memory() == al::managed);
}

void kernels(const al::Queue& q) {
    auto failed = al::upload(q, {0});
    const auto check_kernel = [&] { check(al::download(failed)[0] == 0, __FILE__, al::download(failed)[0], "EXPECT"); };

    al::Array<int, 2> out{q, {8, 3}};
    al::fill(q, out, -1);
    al::for_each_simd<int>(q, 3, Packs{}, al::upload(q, {0, 1, 2, 3, 4, 5}), out, failed);
    check_kernel();
    CHECK(has(al::download(out), {1, 12, 23, 7, -1, 9, 4, 2, 0, 0, 2, 4, 1, 5, 9, 7, -1, -1, 1, 0, 3, 2, 5, 4}));

    auto rows = al::upload(q, {0, 1, 2, 3, 4, 5, 6, 7, 1, 1, 1, 1, 0, 0, 0, 0}, {2, 8});
    const al::Grid grid{2, al::fixed<64>, 4 * sizeof(int)};
    CHECK(grid.blocks == al::Shape<1>{2} && grid.threads == 64 && grid.shared_bytes == 16);
    al::launch(q, grid, Blocks{}, rows, failed);
    check_kernel();
    CHECK(has(al::download(rows), {170, 161, 152, 143, 134, 125, 116, 107, 101, 101, 101, 101, 110, 110, 110, 110}));

    al::Array<int> cells{q, 2};
    const int threads = al::suggest_threads(q, al::Grid{1, 1}, Atomics{}, cells, failed);
    al::launch(q, al::Grid{1, threads}, Atomics{}, cells, failed);
    check_kernel();
    CHECK(has(al::download(cells), {21, 21}));
}

template <al::ChannelFormat Format, class Stored>
float texel_of(Stored stored) {
    return al::Image<Format, 1, 1>(al::View{&stored, 1}).read(0)[0];
}

void images(const al::Queue& q) {
    al::Array<float, 2> dark{q, {1, 2}};
    al::for_each(q, dark.shape(), Darken{}, al::upload(q, std::vector<std::uint8_t>{51, 255}, {1, 2}), dark);
    CHECK(has(al::download(dark), {0.1, 0.5}));
    CHECK(texel_of<al::Unorm16>(std::uint16_t{65535}) == 1 && texel_of<al::Snorm8>(std::int8_t{-127}) == -1);
    CHECK(texel_of<al::Snorm16>(std::int16_t{32767}) == 1);

    using Image = al::Image<const float, 1, 1>;
    static_assert(same<Image::value_type, float> && Image::channels == 1 && Image::rank == 1);
    const float texels[] = {10, 20, 30};
    const Image image{al::View{texels, 3}};
    CHECK(image.shape() == al::Shape<1>{3} && has(image.read(4, al::Addressing::clamp_to_edge), {30, 0, 0, 1}));
    CHECK(image.read(4, al::Addressing::border)[0] == 0 && image.read(3, al::Addressing::repeat)[0] == 10);
    const al::Sampler<al::Filter::nearest> mirror{.addressing = al::Addressing::mirrored_repeat,
                                                  .coordinates = al::Coordinates::texel};
    const al::Sampler<al::Filter::linear> smooth{al::Addressing::clamp_to_edge, al::Coordinates::normalized};
    CHECK(image.sample(mirror, 4.5f)[0] == 20 && near(image.sample(smooth, 1.f / 3)[0], 15));
}

void graphs(const al::Queue& q) {
    auto values = al::upload(q, {0, 0});
    al::Graph inner{q.device()};
    inner.add([&](al::Queue& node) { al::for_each(node, 2, Twice{}, values); });
    al::Graph graph{q.device(), "outer"};
    const al::Graph::Node last = graph.add([&](al::Queue& node) { al::for_each(node, 1, Twice{}, values); });
    const al::Graph::Node middle = graph.add(inner);
    const al::Graph::Node first = graph.add("first", [&](al::Queue& node) { al::fill(node, values, 1); });
    first.precede(middle);
    last.succeed(middle);
    graph.run(q);
    CHECK(has(al::download(values), {4, 2}));
    first.update([&](al::Queue& node) { al::fill(node, values, 3); });
    graph.run(q);
    CHECK(has(al::download(values), {12, 6}) && graph.size() == 3 && graph.device() == q.device());
    CHECK(graph.name() == "outer" && first.name() == "first" && graph.dot().find("first") != std::string::npos);

    al::Trace trace;
    {
        const al::TraceScope on_host{"host"};
        const al::TraceScope scope{q, "doubling"};
        al::for_each(q, 2, Twice{}, values);
    }
    CHECK(trace.summary().find("Twice") != std::string::npos && trace.summary().find("doubling") != std::string::npos);
}

}  // namespace

int main() try {
    const al::Queue q{al::default_device()};
    devices(q);
    queues(q);
    memory(q);
    kernels(q);
    images(q);
    graphs(q);
} catch (const al::Error& error) {
    std::puts(error.what());
    return 1;
}
