// A device's caching allocator. A freed block is busy until the streams that used it have finished their earlier work.
#pragma once

#include <anylane/runtime/impl/address_map.hpp>
#include <anylane/runtime/impl/waits.hpp>

ANYLANE_BEGIN_LEAN
namespace anylane::detail {

struct BusyBlock {
    Block block;
    List<StreamPoint> pending;  // never empty
};

// The cached blocks of one size class and kind.
struct Bin {
    std::size_t capacity;
    Memory kind;
    List<Block> idle;
    List<List<BusyBlock>> busy;  // one non-empty FIFO per stream of a block's last `pending`
    std::size_t busy_count;
    List<Block> lent;  // never reused; the driver frees them, and waits for all its streams to do so
};

struct Pool {
    DeviceState* device;
    List<Bin*> bins;
    MemoryStats stats;
};

// Under `Process::memory_lock`, like the pools themselves.
struct Pools {
    List<Pool*> all;
    AddressMap addresses;
};

ANYLANE_SHARED inline Pools& pools() {
    static auto* const immortal = new Pools;
    return *immortal;
}

inline namespace ANYLANE_UNIT {

// The functions through `take_block` need the memory lock. They release it to wait, allocate and deallocate.

[[gnu::noinline]] inline Pool& pool_of(DeviceState& device) {
    if (device.pool == nullptr) pools().all.push_back(device.pool = new Pool{&device, {}, {}});
    return *device.pool;
}

// There are eight size classes from each power of two to the next.
[[gnu::noinline]] inline Bin& bin_of(Pool& pool, std::size_t bytes, Memory kind) {
    std::size_t step = memory_alignment;
    std::size_t below = 0;
    for (; step <= bytes / 16; step *= 2) below += 8;
    const std::size_t index = 3 * (below + divide_up(bytes, step)) + static_cast<std::size_t>(kind);
    while (pool.bins.size() <= index) pool.bins.push_back(nullptr);
    if (pool.bins[index] == nullptr) pool.bins[index] = new Bin{round_up(bytes, step), kind, {}, {}, 0, {}};
    return *pool.bins[index];
}

[[gnu::noinline]] inline void put_in_bin(Bin& bin, BusyBlock& busy) {
    if (busy.pending.empty()) return (busy.block.is_lent ? bin.lent : bin.idle).push_back(busy.block);
    std::size_t fifo = 0;
    while (fifo < bin.busy.size() && bin.busy[fifo][0].pending.back().stream != busy.pending.back().stream) ++fifo;
    if (fifo == bin.busy.size()) bin.busy.push_back({});
    bin.busy[fifo].push_back(static_cast<BusyBlock&&>(busy));
    ++bin.busy_count;
}

[[gnu::noinline]] inline BusyBlock take_from_bin(Bin& bin, List<BusyBlock>& fifo, BusyBlock& busy) {
    BusyBlock taken = static_cast<BusyBlock&&>(busy);
    fifo.erase(busy);
    if (fifo.empty()) bin.busy.erase(fifo);
    --bin.busy_count;
    return taken;
}

// Moves each block whose work has finished to its next stream's FIFO, or to the free list. It polls once per stream,
// and once more per block that moves.
[[gnu::cold]] inline void reclaim_finished(Bin& bin) {
    for (std::size_t fifo = 0; fifo < bin.busy.size();) {
        const StreamPoint& oldest = bin.busy[fifo][0].pending.back();
        if (!oldest.stream->has_finished(oldest.number)) {
            ++fifo;
            continue;
        }
        BusyBlock busy = take_from_bin(bin, bin.busy[fifo], bin.busy[fifo][0]);
        busy.pending.erase(busy.pending.back());
        put_in_bin(bin, busy);
    }
}

// Waits for work, and returns false if that might deadlock. A host function may be waiting for the caller in a way that
// the runtime cannot see, so this also gives up after a second in which one has been running and none has ended.
[[gnu::cold]] inline bool await_work(const StreamPoint& point) {
    if (is_in_gpu_callback() && point.stream->device->driver != nullptr) return false;
    const Unlock unlock(process().memory_lock);
    const Span span = begin_span(nullptr, Activity::wait, "wait", "memory");
    Index ended = -1;
    Index deadline = 0;
    for (int interval = 10'000; !may_never_finish(point); interval = smaller(2 * interval, 500'000)) {
        const EventPointer event = point.stream->event_for(point.number);
        if (!event || event->is_done()) return true;
        const Index now_ended = process().host_functions_ended.load();
        if (now_ended != ended || now_ended == process().host_functions_begun.load())
            deadline = nanoseconds_now() + 1'000'000'000;
        else if (nanoseconds_now() > deadline) break;
        ended = now_ended;
        nap(interval);
    }
    return false;
}

// Waits for the oldest work of one of the bin's FIFOs. Returns false if no block could be moved.
[[gnu::cold]] inline bool await_block(Bin& bin) {
    for (std::size_t fifo = 0; fifo < bin.busy.size(); ++fifo) {
        const StreamPoint oldest = bin.busy[fifo][0].pending.back();
        if (!await_work(oldest)) continue;
        reclaim_finished(bin);
        return oldest.stream->has_finished(oldest.number);
    }
    return false;
}

// Frees the idle and lent blocks, and then waits for busy ones while more than `most_busy` bytes are cached. A
// callback cannot free a GPU's.
[[gnu::cold]] inline void trim(Pool& pool, Index most_busy) {
    if (pool.device->driver != nullptr && is_in_gpu_callback()) return;
    for (const bool waits : {false, true}) {
        for (std::size_t index = pool.bins.size(); index-- > 0;) {
            Bin* const bin = pool.bins[index];
            if (bin == nullptr) continue;
            reclaim_finished(*bin);
            for (;;) {
                List<Block>& spare = bin->lent.empty() ? bin->idle : bin->lent;
                if (spare.empty()) {
                    if (waits && pool.stats.cached > most_busy && await_block(*bin)) continue;
                    break;
                }
                const Block block = spare.back();
                spare.erase(spare.back());
                pool.stats.cached -= static_cast<Index>(block.capacity);
                pools().addresses.erase(block);
                const Unlock unlock(process().memory_lock);
                pool.device->deallocate(block);
            }
        }
    }
}

// CPU, pinned and managed memory all come from the host's, so a failed allocation trims every pool and retries.
[[gnu::cold]] inline Block allocate_block(Pool& pool, const Bin& bin, std::size_t bytes) {
    // Arrays of ever new sizes would otherwise fill the device with blocks that nobody asks for again.
    const Index most_cached = larger(pool.stats.peak_in_use, Index{256} << 20);
    constexpr std::size_t most_lent = 256;
    if (pool.stats.cached > most_cached || (bin.lent.size() >= most_lent && may_pin_memory())) trim(pool, most_cached);

    DeviceState& device = *pool.device;
    Block block{nullptr, bytes, bin.capacity, bin.kind};
    const bool may_fit = bin.kind != Memory::device || bytes <= static_cast<std::size_t>(device.info.memory_bytes);
    for (int attempt = 0; may_fit && block.data == nullptr && attempt < 3; ++attempt) {
        for (std::size_t index = 0; attempt > 0 && index < pools().all.size(); ++index)
            trim(*pools().all[index], attempt == 1 ? highest<Index> : 0);
        const Unlock unlock(process().memory_lock);
        block.data = device.allocate(block.capacity, block.kind);
    }
    if (block.data == nullptr)
        fail("allocating on ", device.info.name, ": no room for ", bytes, " bytes; arrays hold ", pool.stats.in_use,
             " of the device's ", device.info.memory_bytes);
    pools().addresses.insert(block, device);
    ++pool.stats.system_allocations;
    pool.stats.cached += static_cast<Index>(block.capacity);
    return block;
}

// Prefers a busy block whose only pending work is on `stream`, which may be null, then an idle block, then a new one.
// If the bin has many busy blocks, the caller has run far ahead of the device, and waits for one instead.
inline BusyBlock take_block(Pool& pool, std::size_t bytes, Memory kind, const Stream* stream) {
    constexpr std::size_t most_busy_bytes = 64 << 20;
    Bin& bin = bin_of(pool, bytes, kind);
    for (List<BusyBlock>& fifo : bin.busy)
        if (fifo.back().pending.size() == 1 && fifo.back().pending[0].stream.get() == stream &&
            !fifo.back().block.is_lent)
            return take_from_bin(bin, fifo, fifo.back());
    if (bin.idle.empty()) reclaim_finished(bin);
    while (bin.idle.empty() && bin.busy_count >= larger<std::size_t>(2, most_busy_bytes / bin.capacity))
        if (!await_block(bin)) break;
    if (bin.idle.empty()) return {allocate_block(pool, bin, bytes), {}};
    BusyBlock taken{bin.idle.back(), {}};
    bin.idle.erase(bin.idle.back());
    return taken;
}

[[gnu::cold]] inline Span open_memory_span(const char* name, const Allocation& memory, Index bytes) {
    constexpr const char* kinds[] = {"", ", pinned", ", managed"};
    return open_span(nullptr, Activity::memory, name,
                     concat(memory.home->device->info.name, kinds[static_cast<int>(memory.block.kind)]), bytes);
}

struct CountedAllocation {
    CountedAllocation() = default;
    CountedAllocation(const CountedAllocation&) = delete;
    CountedAllocation& operator=(const CountedAllocation&) = delete;
    ~CountedAllocation() { release_block(memory); }

    Allocation memory;
};

}  // namespace unit

ANYLANE_IMPL SharedPtr<Allocation> make_allocation() {
    const auto counted = share<CountedAllocation>();
    counted->memory.share_count = counted.count();
    return counted->memory.self();
}

ANYLANE_IMPL void acquire_block(Allocation& memory, const SharedPtr<Stream>& home, Index bytes, Memory kind,
                                FirstUse use) {
    Stream& stream = *home;
    check_may_use("allocating", stream);
    if (stream.numbers_calls) stream.check_not_captured("allocating");
    memory.home = home;
    memory.block.kind = kind;
    if (!stream.records) memory.exclusive_stream.store(&stream);
    if (bytes == 0) return;
    const Span span = wants_spans.load() ? open_memory_span("allocate", memory, bytes) : Span{};

    // The host may write host-accessible memory outside any stream's order, so that needs an idle block.
    const bool is_ordered = kind == Memory::device && (use == FirstUse::enqueued || stream.device->driver != nullptr);
    {
        const Lock lock(process().memory_lock);
        Pool& pool = pool_of(*stream.device);
        const BusyBlock taken = take_block(pool, static_cast<std::size_t>(bytes), kind, is_ordered ? &stream : nullptr);
        memory.block = taken.block;
        memory.block.bytes = static_cast<std::size_t>(bytes);
        if (!taken.pending.empty()) memory.last_write.store(taken.pending[0].number);
        pool.stats.cached -= static_cast<Index>(taken.block.capacity);
        pool.stats.in_use += static_cast<Index>(taken.block.capacity);
        pool.stats.peak_in_use = larger(pool.stats.peak_in_use, pool.stats.in_use);
    }
    stream.device->on_acquire(stream, memory.block, stream.has_finished(memory.last_write.load()));
}

// Memory that a graph node's function allocates and frees passes to the node, since the work on it has yet to run.
ANYLANE_IMPL void release_block(Allocation& memory) noexcept try {
    if (memory.block.data == nullptr) return;
    if (memory.home.get() == this_thread.recorder) {
        allocate(memory.home, 0, memory.block.kind, FirstUse::unknown)->block = memory.block;
        return;
    }
    const auto bytes = static_cast<Index>(memory.block.bytes);
    const Span span = wants_spans.load() ? open_memory_span("free", memory, bytes) : Span{};
    BusyBlock busy{memory.block, {}};
    for (std::size_t index = 0; index <= memory.other_streams.size(); ++index) {
        Stream& stream = *(index == 0 ? memory.home : memory.other_streams[index - 1]);
        if (const WorkNumber number = stream.seal(); !stream.has_finished(number))
            busy.pending.push_back({stream.self(), number});
    }
    DeviceState& device = *memory.home->device;
    device.on_release(busy.block, busy.pending.empty());
    const Lock lock(process().memory_lock);
    device.pool->stats.in_use -= static_cast<Index>(busy.block.capacity);
    device.pool->stats.cached += static_cast<Index>(busy.block.capacity);
    put_in_bin(bin_of(*device.pool, busy.block.capacity, busy.block.kind), busy);
} catch (...) {  // NOLINT(bugprone-empty-catch): the device has failed or shut down, and its memory with it
}

ANYLANE_IMPL SharedPtr<Allocation> allocate(const SharedPtr<Stream>& home, Index bytes, Memory kind, FirstUse use) {
    SharedPtr<Allocation> memory = make_allocation();
    acquire_block(*memory, home, bytes, kind, use);
    if (home->records) this_thread.recorder->keep({memory.get(), false, true, {}});
    return memory;
}

ANYLANE_IMPL MemoryStats memory_stats(DeviceState& device) {
    const Lock lock(process().memory_lock);
    return pool_of(device).stats;
}

ANYLANE_IMPL void release_memory(DeviceState& device) {
    const Lock lock(process().memory_lock);
    trim(pool_of(device), highest<Index>);
}

ANYLANE_IMPL Place find_place(const void* address) {
    const Lock lock(process().memory_lock);
    return pools().addresses.find(address);
}

}  // namespace anylane::detail
ANYLANE_END_LEAN
