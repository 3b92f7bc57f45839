// Tensors in both directions: strides, ownership, checks and the order of work. example/python/ has NumPy's own.
#include "oracle/numpy.hpp"
#include "ordering/held.hpp"

#include <anylane/interop/dlpack.hpp>

#include <cstdlib>
#include <filesystem>
#include <memory>

namespace dlpack_test {

using Grid = al::Array<double, 3>;
using Tensor = DLManagedTensorVersioned;

// Another library's tensor over the memory of an array, which counts the calls of its deleter.
struct Foreign {
    explicit Foreign(Grid& array) : shape(array.shape()), strides(array.view().pitches()) {
        tensor = {{1, 0},
                  this,
                  [](Tensor* self) { ++static_cast<Foreign*>(self->manager_ctx)->releases; },
                  0,
                  {array.data(), al::dlpack_device(array), 3, {kDLFloat, 64, 1}, &shape[0], &strides[0], 0}};
    }

    bool is_released_soon() const {
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
        while (releases == 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
        return releases == 1;
    }

    al::Shape<3> shape;
    al::Point<3> strides;
    Tensor tensor;
    std::atomic<int> releases = 0;
};

struct Release {
    void operator()(auto* tensor) const { tensor->deleter(tensor); }
};
using OwnedTensor = std::unique_ptr<Tensor, Release>;

al::Index bytes_in_use() { return al::default_device().memory_stats().in_use; }

TEST_CASE("a tensor of any strides is read and written where it lies, and exported as it came") {
    const al::Queue queue = test::queue(al::async);
    for (const std::string pick : {"x", "x.T", "x[::-1, 1::2, ::-3]", "x.transpose(1, 0, 2)[2:, :, 1:2]", "x[:, :0]"}) {
        INFO(pick);
        Grid x = numpy::make<double, 3>(queue, "x", "rng.normal(size=(4, 9, 10))");
        numpy::run("y = " + pick);
        const auto layout = al::download(numpy::make<al::Index, 1>(
            queue, "_", "[*y.shape, *(step // 8 for step in y.strides), y.ctypes.data - x.ctypes.data]"));
        Foreign foreign(x);
        foreign.shape = {layout[0], layout[1], layout[2]};
        foreign.strides = {layout[3], layout[4], layout[5]};
        foreign.tensor.dl_tensor.byte_offset = static_cast<std::uint64_t>(layout[6]);
        {
            auto y = al::from_dlpack<double, 3>(queue, &foreign.tensor);
            CHECK(y.queue() == queue);
            CHECK_NUMPY(y, "y");
            al::assign(queue, y, al::flip(y, 2));
            numpy::run("y[...] = y[..., ::-1].copy()");
            CHECK_NUMPY(x, "x");

            const OwnedTensor again(al::to_dlpack(y));
            const DLTensor& out = again->dl_tensor;
            CHECK(out.data == (y.size() == 0 ? nullptr : x.data() + layout[6] / 8));
            CHECK((again->version.major == 1 && again->flags == 0 && out.ndim == 3 && out.byte_offset == 0));
            for (int axis = 0; axis < 3; ++axis) {
                CHECK(out.shape[axis] == foreign.shape[axis]);
                if (y.size() > 0 && out.shape[axis] > 1) CHECK(out.strides[axis] == foreign.strides[axis]);
            }
            const al::Strided<double, 3> view = al::from_dlpack<double, 3>(queue, out);
            CHECK((view.data() == out.data && view.shape() == y.shape()));
            CHECK(foreign.releases == 0);
        }
        REQUIRE(foreign.is_released_soon());
    }
}

TEST_CASE("an imported tensor outlives its slices and their pending work, and dropping those does not block") {
    const al::Queue queue = test::queue();
    Grid x = numpy::make<double, 3>(queue, "x", "rng.normal(size=(2, 3, 4))");
    Grid copied(queue, {1, 3, 4});
    Foreign foreign(x);
    foreign.tensor.dl_tensor.strides = nullptr;  // dense
    CHECK_NUMPY(al::from_dlpack<double, 3>(queue, &foreign.tensor), "x");
    REQUIRE(foreign.releases.exchange(0) == 1);  // at once, since its queue was idle

    const test::Held held;
    {
        const auto part = al::from_dlpack<double, 3>(queue, &foreign.tensor).slice(al::Slice{1});
        CHECK(foreign.releases == 0);
        al::copy(held.queue, part, copied);
    }
    CHECK(test::is_held_up(held.queue));
    CHECK(foreign.releases == 0);
    held.gate.signal();
    CHECK_NUMPY(copied, "x[1:]");
    CHECK(foreign.is_released_soon());
}

TEST_CASE("an imported tensor orders the work of different queues") {
    const al::Queue queue = test::queue(al::async);
    Grid x = numpy::make<double, 3>(queue, "x", "np.zeros((2, 3, 4))");
    const Grid values = numpy::make<double, 3>(queue, "y", "rng.normal(size=(2, 3, 4))");
    Foreign foreign(x);
    {
        auto imported = al::from_dlpack<double, 3>(queue, &foreign.tensor);
        al::copy(test::slow_queue(), values, imported);
        CHECK_NUMPY(imported, "y");
    }
    CHECK(foreign.is_released_soon());
}

TEST_CASE("other queues follow the work that a producer has put before the import's queue") {
    const al::Queue other = test::queue(al::async);
    Grid x = numpy::make<double, 3>(other, "x", "rng.normal(size=(2, 3, 4))");
    Grid copied(other, x.shape());
    other.wait();
    Foreign foreign(x);
    {
        const test::Held held;
        al::copy(other, al::from_dlpack<double, 3>(held.queue, &foreign.tensor), copied);
        CHECK(test::is_held_up(other));
        held.gate.signal();
    }
    CHECK_NUMPY(copied, "x");
    CHECK(foreign.is_released_soon());
}

TEST_CASE("many tensors may wait for their release, and one with no deleter is not read again") {
    Grid x = numpy::make<double, 3>(test::queue(), "x", "rng.normal(size=(2, 3, 4))");
    x.queue().wait();
    Foreign bare(x);
    Foreign many(x);
    Foreign last(x);
    const test::Held held;
    bare.tensor.deleter = nullptr;
    al::from_dlpack<double, 3>(held.queue, &bare.tensor);
    bare.tensor.deleter = many.tensor.deleter;  // as if its memory had been reused
    for (int i = 0; i < 300; ++i) al::from_dlpack<double, 3>(held.queue, &many.tensor);
    al::from_dlpack<double, 3>(held.queue, &last.tensor);
    CHECK(many.releases == 0);
    held.gate.signal();
    CHECK(last.is_released_soon());
    CHECK((many.releases == 300 && bare.releases == 0));
}

// It runs itself as a second process, which succeeds only if the deleter does.
TEST_CASE("the end of a program waits for the deleters") {
    if (std::getenv("DLPACK_TEST_IS_CHILD") == nullptr) {
        const std::string program = std::filesystem::read_symlink("/proc/self/exe");
        // NOLINTNEXTLINE(bugprone-command-processor)
        CHECK(std::system(("DLPACK_TEST_IS_CHILD=1 '" + program + "' 'the end of a program*'").c_str()) == 0);
        return;
    }
    Grid x(test::queue(), {1, 1, 1});
    Foreign foreign(x);
    foreign.tensor.deleter = [](Tensor*) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        std::_Exit(0);
    };
    al::from_dlpack<double, 3>(test::slow_queue(), &foreign.tensor);
    std::exit(1);
}

TEST_CASE("an exported tensor keeps its array's memory, and says if that is read-only or a copy") {
    const al::Queue queue = test::queue();
    const al::Index before = bytes_in_use();
    OwnedTensor tensor(al::to_dlpack(numpy::make<double, 3>(queue, "x", "rng.normal(size=(2, 3, 4))")));
    CHECK(bytes_in_use() > before);
    CHECK_NUMPY(al::download(queue, al::from_dlpack<double, 3>(queue, tensor->dl_tensor))[5], "x.flat[5]");
    tensor.reset();
    CHECK(bytes_in_use() == before);

    Grid x = numpy::make<double, 3>(queue, "x", "x");
    CHECK_NUMPY(al::from_dlpack<double, 3>(queue, al::to_dlpack<DLManagedTensor>(al::transpose(x))), "x.T");
    CHECK_NUMPY(al::from_dlpack<double, 3>(queue, al::to_dlpack(queue, x.view())), "x");
    CHECK_NUMPY(al::from_dlpack<const double, 3>(queue, al::to_dlpack(std::as_const(x))), "x");
    test::check_error([&] { al::from_dlpack<double, 3>(queue, al::to_dlpack(std::as_const(x))); }, {"read-only"});
    test::check_error([&] { return al::to_dlpack<DLManagedTensor>(std::as_const(x)); }, {"to_dlpack", "read-only"});

    tensor.reset(al::to_dlpack(x > 0));
    CHECK(tensor->flags == DLPACK_FLAG_BITMASK_IS_COPIED);
    CHECK((tensor->dl_tensor.dtype.code == kDLBool && tensor->dl_tensor.dtype.bits == 8));
    std::array<bool, 24> positive{};
    al::copy(queue, al::View<bool, 3>(static_cast<bool*>(tensor->dl_tensor.data), x.shape()), positive);
    CHECK_NUMPY(std::ranges::count(positive, true), "(x > 0).sum()");
}

template <class T>
bool has_code(DLDataTypeCode code, int bits) {
    const DLDataType type = al::detail::dlpack::type_of<T>();
    return type.code == code && type.bits == bits && type.lanes == 1;
}

TEST_CASE("each element type has its code") {
    CHECK((has_code<std::int8_t>(kDLInt, 8) && has_code<const std::uint64_t>(kDLUInt, 64)));
    CHECK((has_code<al::Half>(kDLFloat, 16) && has_code<al::BFloat16>(kDLBfloat, 16) && has_code<float>(kDLFloat, 32)));
    CHECK((has_code<al::Complex<float>>(kDLComplex, 64) && has_code<al::Complex<double>>(kDLComplex, 128)));
}

TEST_CASE("from_dlpack names what does not suit, and releases the tensor") {
    const al::Queue queue = test::queue();
    Grid x = numpy::make<double, 3>(queue, "x", "rng.normal(size=(2, 3, 4))");
    const auto check = [&](void (*spoil)(Tensor&), std::string_view cause) {
        Foreign foreign(x);
        spoil(foreign.tensor);
        test::check_error([&] { al::from_dlpack<double, 3>(queue, &foreign.tensor); }, {"from_dlpack on ", cause});
        CHECK(foreign.releases == 1);
    };
    check([](Tensor& t) { t.version = {2, 1}; }, "DLPack 2.1");
    check([](Tensor& t) { t.flags = DLPACK_FLAG_BITMASK_READ_ONLY; }, "read-only");
    check([](Tensor& t) { t.dl_tensor.dtype.code = kDLInt; }, "holds int64, not float64");
    check([](Tensor& t) { t.dl_tensor.dtype.bits = 32; }, "holds float32");
    check([](Tensor& t) { t.dl_tensor.dtype.lanes = 2; }, "vectors of 2");
    check([](Tensor& t) { t.dl_tensor.ndim = 2; }, "the rank 2, not 3");
    check([](Tensor& t) { t.dl_tensor.device = {kDLCUDA, 99}; }, "on cuda:99");
    check([](Tensor& t) { t.dl_tensor.byte_offset = 4; }, "no multiple of 8");
    check([](Tensor& t) { t.dl_tensor.data = nullptr; }, "null pointer");
    check([](Tensor& t) { t.dl_tensor.shape[1] = -1; }, "negative");
    check([](Tensor& t) { t.dl_tensor.strides[0] = INT64_MIN; }, "too large");
    check([](Tensor& t) { t.dl_tensor.strides[1] = 0; }, "may overlap itself");
    if (!test::on_cpu()) {
        check([](Tensor& t) { t.dl_tensor.device = {kDLCPU, 0}; }, "on the CPU");
        check([](Tensor& t) { ++t.dl_tensor.device.device_id; }, "give a queue of that device");
    }
    test::check_error([&] { al::from_dlpack<double, 3>(queue, static_cast<Tensor*>(nullptr)); }, {"is null"});

    Foreign foreign(x);
    const al::Graph graph{queue.device()};
    test::check_error([&] { graph.add([&](al::Queue& own) { al::from_dlpack<double, 3>(own, &foreign.tensor); }); },
                      {"from_dlpack inside"});
    test::check_error([&] { graph.add([&](al::Queue& own) { OwnedTensor{al::to_dlpack(own, x)}; }); },
                      {"to_dlpack inside"});

    foreign.tensor.deleter = nullptr;
    foreign.strides[1] = 0;
    CHECK_NUMPY(al::from_dlpack<const double, 3>(queue, &foreign.tensor), "x[:, [0, 0, 0]]");
    foreign.tensor.dl_tensor.ndim = 0;
    CHECK(al::from_dlpack<double>(queue, foreign.tensor.dl_tensor).shape() == al::Shape<1>{1});
}

TEST_CASE("to_dlpack waits for the work on memory that the host may read") {
    const al::Queue queue = test::queue(al::async);
    const Grid values = numpy::make<double, 3>(queue, "x", "rng.normal(size=(2, 3, 4))");
    Grid x(queue, values.shape(), al::pinned);
    al::copy(test::slow_queue(), values, x);
    const OwnedTensor tensor(al::to_dlpack(x));
    CHECK_NUMPY(static_cast<const double*>(tensor->dl_tensor.data)[23], "x.flat[23]");
    if (!test::on_real_gpu()) CHECK(tensor->dl_tensor.device.device_type == kDLCPU);

    queue.host([] { throw al::Error("no values"); });
    test::check_error([&] { return al::to_dlpack(x); }, {"no values"});

    const al::Queue writer = test::queue(al::async);
    writer.host([] { throw al::Error("not written"); });
    al::copy(writer, values, x);
    writer.host([] {});  // by which the runtime learns that a GPU's copy has finished
    CHECK(test::finishes(writer));
    test::check_error([&] { return al::to_dlpack(x); }, {"not written"});
    test::check_error([&] { writer.wait(); }, {"not written"});
    if (!test::on_cpu()) return;
    CHECK(!al::dlpack_stream(queue));
    test::check_error([&] { return al::to_dlpack(x, 1); }, {"to_dlpack", "no streams"});
}

TEST_CASE("on a GPU, to_dlpack makes the consumer's stream wait, and not the caller") {
    if (test::on_cpu()) return;
    const al::Queue queue = test::queue();
    const al::Queue other = test::queue();
    const al::Queue by_default = test::queue(al::Adopt{nullptr});
    CHECK(al::dlpack_stream(other) == reinterpret_cast<std::intptr_t>(other.native()));
    const Grid values = numpy::make<double, 3>(queue, "x", "rng.normal(size=(2, 3, 4))");
    Grid x(queue, values.shape());

    struct Case {
        al::DlpackStream stream;
        al::Queue consumer;
        bool waits;
    };
    for (const auto& [stream, consumer, waits] :
         {Case{al::dlpack_stream(other), other, true}, Case{al::dlpack_stream(by_default), by_default, true},
          Case{std::nullopt, by_default, true}, Case{-1, other, false}}) {
        const test::Held held;
        al::copy(held.queue, values, x);
        const OwnedTensor tensor(al::to_dlpack(x, stream));
        CHECK((waits ? test::is_held_up(consumer) : test::finishes(consumer)));
        held.gate.signal();
        CHECK(test::finishes(consumer));
    }
    test::check_error([&] { return al::to_dlpack(x, -2); }, {"-2 is not a stream"});

    // The pool must not give a released block to a new array while the default stream still reads it.
    OwnedTensor tensor(al::to_dlpack(Grid(values)));
    const void* const address = tensor->dl_tensor.data;
    const al::UserEvent gate;
    by_default.wait_for(gate);
    tensor.reset();
    CHECK(Grid(queue, values.shape()).anylane_view().data() != address);
    gate.signal();
    by_default.wait();
}

TEST_CASE("a GPU's pool does not reuse what a stream that it cannot follow may still read") {
    if (test::on_cpu()) return;
    const al::Queue queue = test::queue();
    const al::Queue consumer = test::queue();
    const al::Device device = queue.device();
    const auto allocations_for = [&](int exports, al::Memory kind, const al::DlpackStream& stream) {
        device.release_memory();
        const al::Index before = device.memory_stats().system_allocations;
        for (int i = 0; i < exports; ++i) {
            Release{}(al::to_dlpack(Grid(queue, {2, 3, 400}, kind), stream));
            if (i % 2 == 0) queue.wait();
        }
        return device.memory_stats().system_allocations - before;
    };
    CHECK(allocations_for(4, al::Memory::device, al::dlpack_stream(queue)) == 1);
    CHECK(allocations_for(4, al::Memory::device, al::dlpack_stream(consumer)) == 4);
    CHECK(allocations_for(4, al::Memory::device, -1) == 4);
    CHECK(allocations_for(4, al::pinned, std::nullopt) == 4);

    device.release_memory();
    const al::Index cached = device.memory_stats().cached;
    CHECK(allocations_for(600, al::Memory::device, -1) == 600);
    CHECK(device.memory_stats().cached - cached < 300 * 2 * 3 * 400 * 8);
}

}  // namespace dlpack_test
