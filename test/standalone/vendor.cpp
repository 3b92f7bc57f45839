// Runs a vendor's host table over a stand-in for its runtime, which needs no GPU, and checks the calls that it makes.
#if defined(__HIP__)
#include <hip/hip_runtime.h>
#define VENDOR(name) hip##name
#else
#include <cuda_runtime.h>
#define VENDOR(name) cuda##name
#endif

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace stand_in {

int current = 0;
bool has_context[2] = {};
std::vector<std::vector<std::uintptr_t>> edges;  // into each node, which is its index
int opted_in_bytes = 0;
int launches = 0;
int updates = 0;
const std::uint64_t* awaited_word = nullptr;
std::uint64_t awaited_value = 0;
std::vector<std::pair<void (*)(void*), void*>> callbacks;
void (*make_room)() = nullptr;  // if set, the next call finds the stream's queue full, and blocks for as long as this

void enqueue() {
    if (make_room != nullptr) std::exchange(make_room, nullptr)();
}

int get_context_state(int ordinal, unsigned*, int* is_active) {
    *is_active = has_context[ordinal];
    return 0;
}

int wait_for_value(VENDOR(Stream_t), unsigned long long word, std::uint32_t value, unsigned) {
    enqueue();
    awaited_word = __builtin_bit_cast(const std::uint64_t*, word);
    awaited_value = value;
    return 0;
}

}  // namespace stand_in

// The library's unqualified calls find these first. They are objects, so that argument-dependent lookup adds nothing.
#define STAND_IN(name, parameters, ...)                                                                                \
    const auto VENDOR(name) = [] parameters {                                                                          \
        using namespace stand_in;                                                                                      \
        __VA_ARGS__;                                                                                                   \
        return VENDOR(Success);                                                                                        \
    }

namespace anylane::detail {

STAND_IN(GetDevice, (int* ordinal), *ordinal = current);
STAND_IN(SetDevice, (int ordinal), has_context[current = ordinal] = true);
STAND_IN(GetDeviceCount, (int* count), *count = 1);
STAND_IN(GetDeviceProperties, (auto...));
STAND_IN(StreamCreateWithFlags, (auto...));
STAND_IN(StreamDestroy, (auto...));
STAND_IN(StreamQuery, (auto...));
STAND_IN(StreamWaitEvent, (auto...), enqueue());
STAND_IN(EventCreateWithFlags, (auto...));
STAND_IN(EventDestroy, (auto...));
STAND_IN(EventQuery, (auto...));
STAND_IN(EventRecord, (auto...), enqueue());
STAND_IN(GraphCreate, (auto...));
STAND_IN(GraphDestroy, (auto...));
STAND_IN(GraphInstantiateWithFlags, (auto...));
STAND_IN(GraphAddEmptyNode, (VENDOR(GraphNode_t) * node, auto, const VENDOR(GraphNode_t) * after, std::size_t count),
         *node = __builtin_bit_cast(VENDOR(GraphNode_t), edges.size());
         edges.emplace_back();
         for (std::size_t i = 0; i < count; ++i) edges.back().push_back(reinterpret_cast<std::uintptr_t>(after[i])));
STAND_IN(DeviceGetAttribute, (int* value, auto...), *value = 65536);
STAND_IN(FuncGetAttributes, (VENDOR(FuncAttributes) * kernel, auto), kernel->maxThreadsPerBlock = 640;
         kernel->numRegs = 96; kernel->sharedSizeBytes = 20000);
STAND_IN(LaunchKernel, (auto...), ++launches);

// Only a null executable can be updated.
[[maybe_unused]] const auto VENDOR(GraphExecUpdate) = [](VENDOR(GraphExec_t) executable, auto...) {
    ++stand_in::updates;
    return executable == nullptr ? VENDOR(Success) : VENDOR(ErrorGraphExecUpdateFailure);
};

#if defined(__HIP__)
STAND_IN(ExtMallocWithFlags, (void** word, auto...), *word = new std::uint64_t{1});
STAND_IN(StreamWaitValue64, (hipStream_t stream, void* word, std::uint32_t value, auto...),
         wait_for_value(stream, reinterpret_cast<std::uintptr_t>(word), value, 0));
STAND_IN(StreamAddCallback, (auto, hipStreamCallback_t call, void* data, auto), enqueue();
         static const hipStreamCallback_t only = call;
         callbacks.emplace_back([](void* own) { only(nullptr, hipSuccess, own); }, data));
#else
STAND_IN(LaunchHostFunc, (auto, cudaHostFn_t call, void* data), enqueue(); callbacks.emplace_back(call, data));
STAND_IN(FuncSetAttribute, (auto, auto, int bytes), opted_in_bytes = bytes);
STAND_IN(HostRegister, (auto...));
STAND_IN(HostGetDevicePointer, (void** mapped, void* own, auto), *mapped = own);
STAND_IN(GetDriverEntryPointByVersion, (const char* name, void** function, auto...),
         *function = std::strcmp(name, "cuStreamWaitValue32") == 0 ? reinterpret_cast<void*>(wait_for_value)
                                                                   : reinterpret_cast<void*>(get_context_state));
#endif

}  // namespace anylane::detail

#include <anylane/backend/gpu/vendor.hpp>
#include <anylane/runtime/impl.hpp>

#include "programs/check.hpp"

namespace {

using anylane::detail::Vendor;
anylane::detail::GpuDriver& driver = anylane::detail::VendorDriver::instance();

template <class Call>
bool is_refused(const Call& call, const char* words) {
    try {
        call();
    } catch (const anylane::Error& error) {
        return std::strstr(error.what(), words) != nullptr;
    }
    return false;
}

void check_contexts() {
    driver.restore(driver.select(1));
    CHECK(ANYLANE_HAS_HIP ? stand_in::current == 0 : !stand_in::has_context[0]);
    driver.select(0);
    driver.restore(driver.select(1));
    CHECK(stand_in::current == 0);
}

void check_branches() {
    using Edges = decltype(stand_in::edges);
    driver.instantiate({{{}, {}, {}}, {{}, {}, {0}}, {{}, {}, {0}}, {{}, {}, {1, 2}}, {{}, {}, {}}});
    CHECK(stand_in::edges == (ANYLANE_HAS_HIP ? Edges{{}, {0}, {1}, {2}, {3}} : Edges{{}, {0}, {0}, {1, 2}, {}}));
}

void check_updates() {
    stand_in::edges.clear();
    CHECK(driver.update_graph(nullptr, {{{}, {}, {}}, {{}, {}, {0}}}) == !ANYLANE_HAS_HIP);
    CHECK(stand_in::edges.size() == (ANYLANE_HAS_HIP ? 0 : 2));
    CHECK(!driver.update_graph(&driver, {}));
    CHECK(stand_in::updates == (ANYLANE_HAS_HIP ? 0 : 2));
}

void check_box_copy() {
    anylane::detail::Transfer box{nullptr, nullptr, 2040, {}};
    box.add_axis({510, 2048, 2048});
    box.add_axis({510, 1 << 20, 1 << 20});
    const int before = stand_in::launches;
    driver.enqueue_box_copy(nullptr, box);
    CHECK(stand_in::launches == before + 1);
}

// The second gate takes the word of the first.
void check_gates() {
    for (int round = 0; round < 2; ++round) {
        void* const gate = driver.enqueue_gate(nullptr);
        CHECK(gate != nullptr && *stand_in::awaited_word < stand_in::awaited_value);
        driver.open_gate(gate);
        CHECK(*stand_in::awaited_word >= stand_in::awaited_value);
    }
}

anylane::detail::SharedPtr<anylane::detail::Stream> new_stream() {
    static anylane::detail::DeviceState* const device = anylane::detail::find_gpus(driver)[0];
    return anylane::detail::open_stream(*device, {});
}

// A queue that is full behind two gates has room once both are open.
void check_full_queue_behind_gates() {
    static anylane::detail::EventPointer event;
    event = anylane::detail::make_user_event();
    const auto stream = new_stream();
    stream->wait_for(event);
    stream->wait_for(event);
    stand_in::make_room = [] {
        anylane::detail::signal_user_event(*event);
        while (__atomic_load_n(stand_in::awaited_word, __ATOMIC_SEQ_CST) < stand_in::awaited_value) sched_yield();
    };
    stream->seal();
    CHECK(stand_in::make_room == nullptr);
}

// A queue that is full behind a callback has room once that returns. It seals the stream, as dropping an array does.
template <class Enqueue>
void check_full_queue_behind_callback(const Enqueue& enqueue) {
    const auto stream = new_stream();
    anylane::detail::WorkNumber sealed = 0;
    stand_in::callbacks.clear();
    stream->run_on_host(anylane::detail::make_callback([&] { sealed = stream->seal(); }), true);
    stream->seal();
    stand_in::make_room = [] { stand_in::callbacks[0].first(stand_in::callbacks[0].second); };
    enqueue(*stream);
    CHECK(sealed > 0 && stream->has_finished(sealed));
    for (std::size_t i = 1; i < stand_in::callbacks.size(); ++i)
        stand_in::callbacks[i].first(stand_in::callbacks[i].second);
}

// Each hangs if the stream's lock is held while the driver blocks.
void check_full_queues() {
    using anylane::detail::Stream;
    check_full_queue_behind_gates();
    const anylane::detail::EventPointer own = new_stream()->record().state;
    check_full_queue_behind_callback([](Stream& stream) { stream.record(); });
    check_full_queue_behind_callback([&](Stream& stream) { stream.wait_for(own); });
    check_full_queue_behind_callback(
        [](Stream& stream) { stream.run_on_host(anylane::detail::make_callback([] {}), true); });
    check_full_queue_behind_callback([](Stream& stream) {
        const anylane::detail::EventPointer outside = anylane::detail::make_user_event();
        stream.wait_for(outside);
        anylane::detail::signal_user_event(*outside);
    });
}

struct Blocks {
    static constexpr int fixed_threads = 0;
    static constexpr bool uses_block = true;

    template <class Thread>
    __device__ void run() const {}
};

void check_limits() {
    CHECK(is_refused([] { Vendor::launch(nullptr, {1, 641, 0}, Blocks{}); }, "96 registers this kernel may have 640"));
    CHECK(is_refused([] { Vendor::launch(nullptr, {1, 64, 45537}, Blocks{}); }, "it may have 45536"));
    Vendor::launch(nullptr, {1, 640, 32 << 10}, Blocks{});
    CHECK(stand_in::launches == 1 && stand_in::opted_in_bytes == (ANYLANE_HAS_HIP ? 0 : 45536));
}

}  // namespace

int main() {
    check_contexts();
    check_branches();
    check_gates();
    check_limits();
    check_updates();
    check_box_copy();
    check_full_queues();
    CHECK(is_refused([] { driver.check_adoptable(VENDOR(StreamPerThread)); }, "per-thread default stream"));
}
