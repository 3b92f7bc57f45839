// Checks for what is invalid on a GPU: launches and copies beyond its limits, and invalid memory accesses.
#pragma once

#include <anylane/backend/gpu/box_copy.hpp>
#include <anylane/sim/memory.hpp>
#include <anylane/sim/scheduler.hpp>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {
namespace sim {

// CUDA bounds the blocks of a launch, and HIP its threads.
inline void check_limits(const Launch& launch) {
    const auto [blocks, threads, shared_bytes, rows, block_rows] = launch.config;
    const int fixed_threads = launch.kernel.fixed_threads;
    std::string fault;
    if (launch.kernel.bytes > sim_max_argument_bytes)
        fault = concat("arguments too large: the kernel and its arguments take ", launch.kernel.bytes,
                       " bytes, and a GPU passes ", +sim_max_argument_bytes, "; put large data in an Array");
    else if (threads < 1 || threads > (fixed_threads > 0 ? smaller(fixed_threads, sim_max_threads) : sim_max_threads) ||
             blocks < 1 || blocks > unsigned{highest<std::int32_t>} ||
             Index{blocks} * threads > highest<std::uint32_t> || shared_bytes < 0 ||
             shared_bytes > sim_max_shared_bytes)
        fault = concat("launch beyond a GPU's limits: ", +blocks, " blocks of ", +threads, " threads and ",
                       +shared_bytes, " shared bytes; make the grid smaller");
    if (!fault.empty()) fail(fault, " (", name_of(launch.kernel, launch.device), ")");
}

// Returns the fault in using these bytes of a region, or an empty string. `subject` names them in the message.
inline std::string misuse_of(const Region& region, const void* data, Index bytes, const std::string& subject) {
    if (!region.is_live) return concat("use after free: ", subject, " is a view of a dropped array", keep_the_array);
    const Index offset = static_cast<const char*>(data) - region.data();
    if (offset < 0 || bytes > static_cast<Index>(region.generation.bytes) - offset)
        return concat("view out of range: ", subject, " spans the bytes ", offset, " to ", offset + bytes,
                      " of an array of ", region.generation.bytes, "; correct its shape, or make it with subview");
    return {};
}

// The same for a kernel, which unlike a copy can access neither host memory nor another device's.
inline std::string misuse_in_kernel(const Region* region, const void* data, Index bytes, const std::string& subject,
                                    int device) {
    if (region == nullptr)
        return concat("host pointer in a kernel: ", subject, " is a view of the host's memory; upload the data, or ",
                      "keep it in a pinned or managed Array");
    if (region->is_live && region->kind == Memory::device && region->device != device)
        return concat("wrong device: ", subject, " is a view of an array on ", sim_names[region->device],
                      "; copy it to an array on ", sim_names[device]);
    return misuse_of(*region, data, bytes, subject);
}

inline std::vector<RegionUse> check_views(const AddressSpace& memory, const Launch& launch, const SimView* views) {
    std::vector<RegionUse> uses;
    for (const SimView* view = views; view->argument != 0; ++view) {
        if (view->bytes == 0) continue;
        const SharedPtr<Region> region = memory.find(view->data);
        const std::string fault =
            misuse_in_kernel(region.get(), view->data, view->bytes, concat("argument ", view->argument), launch.device);
        if (!fault.empty()) fail(fault, " (", name_of(launch.kernel, launch.device), ")");
        uses.push_back({region, region->generation});
    }
    return uses;
}

// Scans a kernel's bytes for pointers that it must not use. A view that is captured, or lies inside a struct, cannot be
// told from other bytes, so these are reported only if they are accessed.
inline std::vector<SuspectPointer> find_suspects(const AddressSpace& memory, const Scheduler& scheduler,
                                                 const Launch& launch) {
    std::vector<SuspectPointer> suspects;
    for (std::size_t offset = 0; offset + sizeof(void*) <= launch.kernel.bytes; offset += sizeof(void*)) {
        char* word = nullptr;
        std::memcpy(static_cast<void*>(&word), static_cast<const char*>(launch.body) + offset, sizeof word);
        if (scheduler.is_stack(word) || scheduler.is_shared(word) || lies_in(word, launch.body, launch.kernel.bytes))
            continue;
        const SharedPtr<Region> region = memory.find(word);
        if (!region && !is_mapped(word)) continue;
        std::string fault = misuse_in_kernel(region.get(), word, 0, "a captured value or member", launch.device);
        if (!fault.empty()) suspects.push_back({word, std::move(fault)});
    }
    return suspects;
}

inline void check_pitches(Index bytes, const Transfer::Axis& rows, int device) {
    for (const Index pitch : {rows.from_pitch, rows.to_pitch})
        if (rows.extent > 1 && (pitch < bytes || pitch > max_copy_pitch))
            fail("copy beyond a GPU's limits: rows of ", bytes, " bytes at a pitch of ", pitch,
                 "; copy them one by one (copy on ", sim_names[device], ")");
}

inline std::vector<RegionUse> check_copy(const AddressSpace& memory, const BoxCopy& copy, int device) {
    std::vector<RegionUse> uses;
    const BoxCopy::Offsets last = copy.offsets_of(copy.words - 1);
    for (const bool is_source : {true, false}) {
        const char* const data = is_source ? copy.from : copy.to;
        const SharedPtr<Region> region = memory.find(data);
        if (!region) continue;
        const std::string fault = misuse_of(*region, data, (is_source ? last.from : last.to) + copy.word_bytes,
                                            is_source ? "the source" : "the destination");
        if (!fault.empty()) fail(fault, " (copy on ", sim_names[device], ")");
        uses.push_back({region, region->generation});
    }
    return uses;
}

// A null region stands for shared memory.
inline std::string unset_read(const Region* region, const void* address, std::size_t bytes) {
    if (region == nullptr)
        return concat("read of unset memory: a kernel read ", bytes, " bytes of shared memory that its block has not ",
                      "written; write them first, with acc.sync() before another thread reads them");
    return concat("read of unset memory: a kernel read ", bytes, " bytes at byte ",
                  static_cast<const char*>(address) - region->data(), " of an array of ", region->generation.bytes,
                  ", which nothing has written; a new Array is uninitialised, so fill it first");
}

// The reports for a segmentation fault.
inline std::string fault_in_kernel(const Scheduler& scheduler, const Region* region, const void* address) {
    if (scheduler.is_stack(address))
        return concat("stack overflow: a thread needs more than ", FiberPool::stack_bytes >> 10,
                      " KiB, which no GPU has; use smaller local arrays, or recurse less");
    if (region != nullptr) return concat("use after free: a kernel touched an array that was dropped", keep_the_array);
    return "invalid address: a kernel touched memory that does not exist; index through a View, which is checked";
}

inline std::string fault_on_host(const Region& region, const void* address) {
    if (!region.is_live) return concat("use after free: the host touched an array that was dropped", keep_the_array);
    return concat("host access to device memory: the host touched byte ",
                  static_cast<const char*>(address) - region.data(), " of an array of ", region.generation.bytes,
                  " bytes on ", sim_names[region.device], "; download it, or make the Array pinned or managed");
}

}  // namespace sim
}  // namespace unit
}  // namespace anylane::detail
