// A device's cache of memory blocks, and the program's map of where each block lies.
#pragma once

#include <anylane/backend/interface.hpp>

#include <mutex>

namespace anylane {

/// What a device's pool holds, in bytes. Blocks are rounded up by at most an eighth, and to 256 bytes.
struct MemoryStats {
    Index in_use = 0;  ///< Held by arrays.
    Index peak_in_use = 0;
    Index cached = 0;              ///< Kept for later arrays.
    Index system_allocations = 0;  ///< How many times the pool has had to allocate.
};

namespace detail {

// The C library's balanced tree. Its header would take names such as `leaf` and `entry` from users' programs.
using TreeOrder = int (*)(const void*, const void*);
void* tree_insert(const void* key, void** root, TreeOrder order) asm("tsearch");
void* tree_find(const void* key, void* const* root, TreeOrder order) asm("tfind");
void* tree_erase(const void* key, void** root, TreeOrder order) asm("tdelete");

// Whose memory an address is. With no device, it is not an array's, and is taken to be the host's.
struct Place {
    DeviceState* device = nullptr;
    Memory kind = Memory::device;

    ANYLANE_HOST bool is_on_host() const {
        return device == nullptr || device->info.backend == Backend::cpu || kind != Memory::device;
    }
};

// A tree of the C library's, which costs the compiler nothing.
class AddressMap {
public:
    [[gnu::cold]] ANYLANE_HOST void insert(const void* data, std::size_t bytes, Place place) {
        Owned<Entry> entry(new Entry{address(data), address(data) + bytes, place});
        const std::lock_guard lock(mutex_);
        if (tree_insert(&*entry, &root_, compare) == nullptr) throw std::bad_alloc();
        entry.release();
    }

    [[gnu::cold]] ANYLANE_HOST void erase(const void* data) {
        const std::lock_guard lock(mutex_);
        const Owned<Entry> entry(around(data));
        tree_erase(&*entry, &root_, compare);
    }

    [[gnu::noinline]] ANYLANE_HOST Place find(const void* pointer) {
        const std::lock_guard lock(mutex_);
        const Entry* const entry = around(pointer);
        return entry != nullptr ? entry->place : Place{};
    }

private:
    struct Entry {
        std::uintptr_t begin;
        std::uintptr_t end;
        Place place;
    };

    ANYLANE_HOST static std::uintptr_t address(const void* pointer) {
        return reinterpret_cast<std::uintptr_t>(pointer);
    }

    // Entries that overlap are equal.
    ANYLANE_HOST static int compare(const void* left, const void* right) {
        const auto& a = *static_cast<const Entry*>(left);
        const auto& b = *static_cast<const Entry*>(right);
        return a.end <= b.begin ? -1 : b.end <= a.begin ? 1 : 0;
    }

    ANYLANE_HOST Entry* around(const void* pointer) const {
        const Entry key{address(pointer), address(pointer) + 1, {}};
        void* const node = tree_find(&key, &root_, compare);
        return node != nullptr ? *static_cast<Entry**>(node) : nullptr;
    }

    std::mutex mutex_;
    void* root_ = nullptr;
};

ANYLANE_SHARED inline AddressMap& address_map() {
    static auto* const immortal = new AddressMap;
    return *immortal;
}

struct Block {
    Loan loan;
    List<EventPointer> pending;  // earlier work that may still use it
    Index stream = 0;            // its number, if all of that work is on one stream
};

class Pool {
public:
    ANYLANE_HOST explicit Pool(DeviceState& device) : device_(device) {}

    // The block may have work pending on `stream`, which runs in order, but on no other.
    ANYLANE_HOST Block acquire(const SharedPtr<Stream>& stream, std::size_t bytes, Memory kind) {
        const auto [number, capacity] = size_class(bytes);
        Block block = reuse(stream, number, kind);
        if (block.loan.data == nullptr) block.loan = {allocate(bytes, capacity, kind), 0, capacity, kind};
        block.loan.bytes = bytes;
        {
            const std::lock_guard lock(mutex_);
            stats_.in_use += static_cast<Index>(capacity);
            stats_.peak_in_use = larger(stats_.peak_in_use, stats_.in_use);
        }
        device_.lend(*stream, block.loan, block.pending.empty());
        return block;
    }

    ANYLANE_HOST void give_back(Block block) {
        device_.take_back(block.loan, block.pending.empty());
        const std::size_t capacity = block.loan.capacity;
        const std::lock_guard lock(mutex_);
        stats_.in_use -= static_cast<Index>(capacity);
        const std::size_t number = size_class(capacity).number;
        while (cache_.size() <= number) cache_.push_back({});
        cache_[number].push_back(std::move(block));
        stats_.cached += static_cast<Index>(capacity);
    }

    // Frees the cached blocks whose work has finished, or with `wait` all of them once it has.
    [[gnu::cold]] ANYLANE_HOST void release(bool wait) {
        List<Block> blocks;
        {
            const std::lock_guard lock(mutex_);
            for (List<Block>& cached : cache_) {
                for (std::size_t i = cached.size(); i-- > 0;)
                    if (wait || is_finished(cached[i])) blocks.push_back(take(cached, i));
            }
        }
        for (const Block& block : blocks) {
            for (const EventPointer& event : block.pending) event->wait();
            address_map().erase(block.loan.data);
            device_.deallocate(block.loan.data, block.loan.capacity, block.loan.kind);
        }
    }

    ANYLANE_HOST MemoryStats stats() {
        const std::lock_guard lock(mutex_);
        return stats_;
    }

private:
    struct SizeClass {
        std::size_t number;
        std::size_t capacity;
    };

    // There are eight from each power of two to the next.
    ANYLANE_HOST static SizeClass size_class(std::size_t bytes) {
        std::size_t step = memory_alignment;
        std::size_t below = 0;
        for (; step <= bytes / 16; step *= 2) below += 8;
        return {below + divide_up(bytes, step), round_up(bytes, step)};
    }

    [[gnu::noinline]] ANYLANE_HOST static bool is_finished(Block& block) {
        while (!block.pending.empty() && block.pending.back()->is_known_done())
            block.pending.take(block.pending.size() - 1);
        return block.pending.empty();
    }

    ANYLANE_HOST Block take(List<Block>& cached, std::size_t index) {
        Block block = cached.take(index);
        stats_.cached -= static_cast<Index>(block.loan.capacity);
        return block;
    }

    // The host writes pinned and managed memory outside any queue's order, so those blocks must be finished with.
    ANYLANE_HOST Block reuse(const SharedPtr<Stream>& stream, std::size_t number, Memory kind) {
        const std::lock_guard lock(mutex_);
        if (number >= cache_.size()) return {};
        List<Block>& cached = cache_[number];
        for (std::size_t i = cached.size(); i-- > 0;) {
            Block& block = cached[i];
            const bool in_order = kind == Memory::device && block.stream == stream->number;
            if (block.loan.kind == kind && (is_finished(block) || in_order)) return take(cached, i);
        }
        return {};
    }

    [[gnu::cold]] ANYLANE_HOST void* allocate(std::size_t bytes, std::size_t capacity, Memory kind) {
        // Arrays of ever new sizes would otherwise fill the device with blocks that nobody asks for again.
        constexpr Index always_kept = Index{256} << 20;
        if (const MemoryStats now = stats(); now.cached > larger(now.peak_in_use, always_kept)) release(false);

        void* data = nullptr;
        if (kind != Memory::device || bytes <= static_cast<std::size_t>(device_.info.memory_bytes)) {
            data = device_.allocate(capacity, kind);
            for (const bool wait : {false, true}) {
                if (data != nullptr) break;
                release(wait);
                data = device_.allocate(capacity, kind);
            }
        }
        if (data == nullptr)
            fail("allocating on ", device_.info.name, ": no room for ", bytes, " bytes; arrays hold ", stats().in_use,
                 " of the device's ", device_.info.memory_bytes);
        address_map().insert(data, capacity, {&device_, kind});
        const std::lock_guard lock(mutex_);
        ++stats_.system_allocations;
        return data;
    }

    DeviceState& device_;
    std::mutex mutex_;
    List<List<Block>> cache_;  // by size class, oldest first
    MemoryStats stats_;
};

}  // namespace detail
}  // namespace anylane
