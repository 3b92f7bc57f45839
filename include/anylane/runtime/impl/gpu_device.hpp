// The devices of a GPU back end, over any driver: a vendor's or the simulator's.
#pragma once

#include <anylane/runtime/impl/gpu_stream.hpp>

ANYLANE_BEGIN_LEAN
namespace anylane::detail {
inline namespace ANYLANE_UNIT {

class GpuDevice final : public DeviceState {
public:
    GpuDevice(GpuDriver& table, int which) {
        driver = &table;
        ordinal = which;
        platform = table.platform_of(which);
        is_gpu = table.is_gpu(which);
        info = table.describe(which);
    }

    void* allocate(std::size_t bytes, Memory kind) override {
        const CurrentDevice current(*this);
        return driver->allocate(bytes, kind);
    }

    void deallocate(const Block& block) noexcept override {
        try {
            const CurrentDevice current(*this);
            driver->deallocate(block.data, block.kind);
        } catch (...) {  // NOLINT(bugprone-empty-catch): the device has failed or shut down, and its memory with it
        }
    }

    void on_acquire(Stream& stream, const Block& block, bool idle) override {
        driver->on_acquire(stream.native, block, idle);
    }
    void on_release(const Block& block, bool /*idle*/) noexcept override { driver->on_release(block); }

    SharedPtr<Stream> make_stream(const StreamOptions& options) override {
        return register_stream(share<GpuStream>(*this, options));
    }
};

}  // namespace unit

ANYLANE_IMPL List<DeviceState*> find_gpus(GpuDriver& driver) {
    List<DeviceState*> devices;
    for (int ordinal = 0, count = driver.device_count(); ordinal < count; ++ordinal)
        devices.push_back(new GpuDevice(driver, ordinal));
    return devices;
}

}  // namespace anylane::detail
ANYLANE_END_LEAN
