// The serial and OpenMP devices.
#pragma once

#include <anylane/backend/sanitizers.hpp>
#include <anylane/runtime/impl/cpu_stream.hpp>

#include <new>

ANYLANE_BEGIN_LEAN
namespace anylane::detail {
inline namespace ANYLANE_UNIT {

class CpuDevice final : public DeviceState {
public:
    [[gnu::cold]] explicit CpuDevice(int which) {
        ordinal = which;
        info.name = which == serial_ordinal ? "serial" : "openmp";
        info.model = "host CPU";
        info.compute_units = which == serial_ordinal ? 1 : default_threads();
        info.max_threads = 1024;            // a GPU's limit, so that a launch too large for one fails here too
        info.max_shared_bytes = 256 << 10;  // it lives on the worker's stack
        info.memory_bytes = physical_memory_bytes();
    }

    [[gnu::cold]] void* allocate(std::size_t bytes, Memory) override {
        void* const data = ::operator new(bytes, alignment, std::nothrow);
        // Huge pages spare a pass over a large array most of its page faults and TLB misses.
        if (data != nullptr && bytes >= 2 * huge_page) {
            const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(data) % huge_page;
            ask_for_huge_pages(static_cast<char*>(data) + skipped, (bytes - skipped) / huge_page * huge_page);
        }
        return data;
    }

    void deallocate(const Block& block) noexcept override {
        limit_access(block.data, block.capacity, block.capacity);
        ::operator delete(block.data, alignment);
    }

    void on_acquire(Stream&, const Block& block, bool idle) override {
        limit_access(block.data, idle ? block.bytes : block.capacity, block.capacity);
    }

    void on_release(const Block& block, bool idle) noexcept override {
        if (idle) limit_access(block.data, 0, block.capacity);
    }

    [[gnu::cold]] SharedPtr<Stream> make_stream(const StreamOptions& options) override {
        if (options.adopts) fail("Queue on ", info.name, ": a CPU device has no native stream to adopt");
        return CpuStream::make(*this, options.asynchronous, ordinal == serial_ordinal ? 1 : options.threads);
    }

private:
    static constexpr std::align_val_t alignment{memory_alignment};
    static constexpr std::size_t huge_page = 2 << 20;
};

}  // namespace unit
}  // namespace anylane::detail
ANYLANE_END_LEAN
