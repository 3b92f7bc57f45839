// FIR filters and image convolutions on all cores, beside plain OpenMP loops. The peers get the kernel reversed.
#include "peers/convolve.hpp"
#include "support/filling.hpp"

#include <anylane/array/convolve.hpp>

#include <memory>

namespace {

namespace al = anylane;
using al::Index;

// A signal is an image of one row.
template <int TapRows, int TapColumns>
bench::Contest contest(const al::Shape<2>& shape) {
    const al::Queue queue{al::device("openmp")};
    const al::Shape<2> extents{TapRows, TapColumns};
    const al::Shape<2> kept = shape - extents + 1;
    const auto values = bench::scrambled<float>(shape.product(), 16);
    const auto taps = bench::scrambled<float>(extents.product(), 7);
    const std::vector<float> reversed(taps.rbegin(), taps.rend());
    const auto in = std::make_shared<al::Array<float, 2>>(al::upload(queue, values, shape));
    const auto kernel = std::make_shared<al::Array<float, 2>>(al::upload(queue, taps, extents));

    const bench::Filling<float, 2> filling(queue, kept, [=](const std::vector<float>& got) {
        for (Index i = 0; i < kept.product(); ++i) {
            const float* const first = values.data() + i / kept[1] * shape[1] + i % kept[1];
            float sum = 0;
            for (int k = 0; k < TapRows * TapColumns; ++k)
                sum += reversed.data()[k] * first[k / TapColumns * shape[1] + k % TapColumns];
            if (got.data()[i] != sum) return false;
        }
        return true;
    });
    const auto peer = [=](void (*correlate)(const peers::Filtering&)) {
        return [=](al::View<float, 2> out) {
            correlate({in->data(), reversed.data(), out.data(), kept[0], kept[1], TapRows, TapColumns});
        };
    };
    const auto ours = [=](al::View<float, 2> out) { al::convolve(queue, *in, *kernel, out, al::ConvolveMode::valid); };
    return {filling.enter("anylane", ours),
            {filling.enter("openmp", peer(peers::correlate_by_tap)),
             filling.enter("openmp_fixed_size", peer(peers::correlate_unrolled<TapRows, TapColumns>))},
            2.0 * static_cast<double>(kept.product() * extents.product()),
            "flop"};
}

template <int TapRows, int TapColumns>
bool add(const std::string& name, const bench::Target& target) {
    const al::Shape<2> shape = TapRows == 1 ? al::Shape<2>{1, 1 << 20} : al::Shape<2>{1024, 1024};
    return bench::add(name, target, [=] { return contest<TapRows, TapColumns>(shape); });
}

// A small kernel whose size is fixed at compile time is bound by memory, so that peer is only shown there.
bool add_all() {
    const bench::Target any_size{1.5, {"openmp"}};
    add<1, 15>("fir/15", any_size);
    add<1, 63>("fir/63", 1.5);
    add<1, 255>("fir/255", 1.5);
    add<3, 3>("image/3x3", any_size);
    add<5, 5>("image/5x5", 1.5);
    return add<9, 9>("image/9x9", 1.5);
}

const bool registered = add_all();

}  // namespace
