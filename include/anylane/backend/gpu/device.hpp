// The host side of the GPU back end, written once over a table: CUDA's, HIP's or the simulator's.
//
// docs/back-ends.md lists what a table holds.
#pragma once

#include <anylane/backend/gpu/graph.hpp>

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

template <class Api>
class GpuDevice final : public DeviceState {
public:
    // Empty if there is no driver.
    static List<DeviceState*> discover() {
        List<DeviceState*> devices;
        for (int ordinal = 0, count = Api::device_count(); ordinal < count; ++ordinal)
            devices.push_back(new GpuDevice(ordinal));
        return devices;
    }

    explicit GpuDevice(int which) {
        ordinal = which;
        info = Api::describe(which);
        graphs = &graphs_;
    }

    void* allocate(std::size_t bytes, Memory kind) override {
        const typename Api::Current current(ordinal);
        return Api::allocate(bytes, kind);
    }

    void deallocate(void* data, std::size_t, Memory kind) noexcept override { Api::deallocate(data, kind); }
    void lend(Stream& stream, const Loan& loan, bool idle) override { Api::lend(stream.native, loan, idle); }
    void take_back(const Loan& loan, bool idle) noexcept override { Api::take_back(loan, idle); }

    SharedPtr<Stream> make_stream(const StreamOptions& options) override {
        return share<GpuStream<Api>>(*this, options);
    }

private:
    GpuGraphs<Api> graphs_{*this};
};

}  // namespace unit
}  // namespace anylane::detail
