// All pairs in Highway, with one or two registers of bodies at a time.
#include "nbody.hpp"

#include <hwy/highway.h>

namespace peers {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T, bool Estimate>
class Targets {
public:
    HWY_INLINE Targets(const T* first, std::size_t count)
        : x_(hn::LoadU(d, first)), y_(hn::LoadU(d, first + count)), z_(hn::LoadU(d, first + 2 * count)) {}

    HWY_INLINE void pull(const T* source, std::size_t count) {
        const V dx = hn::Set(d, source[0]) - x_;
        const V dy = hn::Set(d, source[count]) - y_;
        const V dz = hn::Set(d, source[2 * count]) - z_;
        const V inverse = rsqrt(hn::MulAdd(dz, dz, hn::MulAdd(dy, dy, hn::MulAdd(dx, dx, hn::Set(d, softening)))));
        const V strength = (inverse * hn::Set(d, source[3 * count])) * (inverse * inverse);
        ax_ = hn::MulAdd(dx, strength, ax_);
        ay_ = hn::MulAdd(dy, strength, ay_);
        az_ = hn::MulAdd(dz, strength, az_);
    }

    HWY_INLINE void store(T* first, std::size_t count) const {
        hn::StoreU(ax_, d, first);
        hn::StoreU(ay_, d, first + count);
        hn::StoreU(az_, d, first + 2 * count);
    }

private:
    static constexpr hn::ScalableTag<T> d{};
    using V = hn::Vec<hn::ScalableTag<T>>;

    HWY_INLINE static V rsqrt(V x) {
        if constexpr (Estimate) {
            V estimate = hn::ApproximateReciprocalSqrt(x);
            if constexpr (sizeof(T) == 8) {
                const V error = hn::NegMulAdd(x * estimate, estimate, hn::Set(d, 1));
                estimate =
                    hn::MulAdd(estimate * error, hn::MulAdd(error, hn::Set(d, 0.375), hn::Set(d, 0.5)), estimate);
            }
            return estimate * hn::Set(d, 0.5) * hn::NegMulAdd(x * estimate, estimate, hn::Set(d, 3));
        } else {
            return hn::Set(d, 1) / hn::Sqrt(x);
        }
    }

    V x_;
    V y_;
    V z_;
    V ax_ = hn::Zero(d);
    V ay_ = hn::Zero(d);
    V az_ = hn::Zero(d);
};

}  // namespace

template <class T, int Registers, bool Estimate>
void accelerate(const T* bodies, T* accelerations, std::size_t count) {
    const std::size_t lanes = hn::Lanes(hn::ScalableTag<T>{});
    for (std::size_t i = 0; i < count; i += Registers * lanes) {
        Targets<T, Estimate> first(bodies + i, count);
        Targets<T, Estimate> second(bodies + i + (Registers - 1) * lanes, count);
        for (std::size_t j = 0; j < count; ++j) {
            first.pull(bodies + j, count);
            if constexpr (Registers == 2) second.pull(bodies + j, count);
        }
        first.store(accelerations + i, count);
        if constexpr (Registers == 2) second.store(accelerations + i + lanes, count);
    }
}

template void accelerate<float, 1, false>(const float*, float*, std::size_t);
template void accelerate<float, 1, true>(const float*, float*, std::size_t);
template void accelerate<float, 2, false>(const float*, float*, std::size_t);
template void accelerate<float, 2, true>(const float*, float*, std::size_t);
template void accelerate<double, 1, false>(const double*, double*, std::size_t);
template void accelerate<double, 1, true>(const double*, double*, std::size_t);
template void accelerate<double, 2, false>(const double*, double*, std::size_t);
template void accelerate<double, 2, true>(const double*, double*, std::size_t);

}  // namespace peers
