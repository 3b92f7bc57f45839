// A triad, a stencil, a sum and a launch on sycl:0, beside the same in plain SYCL on the same in-order queue.
#include "kernels/stencil.hpp"

#include <anylane/algorithm/reduce.hpp>
#include <anylane/kernel.hpp>

#include <sycl/sycl.hpp>

#include <numeric>

namespace contests {

namespace al = anylane;
using al::Index;
using al::View;

constexpr Index size = 1 << 24;
constexpr Index side = 4096;
constexpr int launches = 200;
constexpr std::size_t group = 256;

al::Queue own_queue() { return al::Queue{al::device("sycl:0")}; }

sycl::queue& native(const al::Queue& queue) { return *queue.native<sycl::queue*>(); }

struct Triad {
    void operator()(Index i, View<const float> a, View<const float> b, View<float> c) const { c[i] = a[i] + 3 * b[i]; }
};

struct TriadOfPacks {
    void operator()(auto at, View<const float> a, View<const float> b, View<float> c) const {
        c.store(at, a.load(at) + 3 * b.load(at));
    }
};

bench::Contest triad(bool has_packs) {
    const al::Queue queue = own_queue();
    const std::vector<float> values = bench::scrambled<float>(size, 1000);
    const auto a = std::make_shared<const al::Array<float>>(al::upload(queue, values));
    const auto b =
        std::make_shared<const al::Array<float>>(al::upload(queue, std::vector(values.rbegin(), values.rend())));
    const bench::Filling<float, 1> filling(queue, al::Shape<1>{size}, [values](const std::vector<float>& got) {
        for (std::size_t i = 0; i < got.size(); ++i)
            if (got[i] != values[i] + 3 * values[got.size() - 1 - i]) return false;
        return true;
    });
    const auto ours = [=](View<float> c) {
        if (has_packs) al::for_each_simd<float>(queue, size, TriadOfPacks{}, *a, *b, c);
        else al::for_each(queue, size, Triad{}, *a, *b, c);
    };
    const auto plain = [=](auto range) {
        return [=](View<float> out) {
            native(queue).parallel_for(range, [x = a->data(), y = b->data(), c = out.data()](auto item) {
                std::size_t i = 0;
                if constexpr (requires { item.get_global_id(0); }) i = item.get_global_id(0);
                else i = item[0];
                c[i] = x[i] + 3 * y[i];
            });
        };
    };
    return {filling.enter("anylane", ours),
            {filling.enter("sycl/range", plain(sycl::range<1>(size))),
             filling.enter("sycl/nd_range", plain(sycl::nd_range<1>(size, group)))},
            12.0 * size,
            "B"};
}

struct Laplacian {
    void operator()(Index row, Index column, View<const double, 2> u, View<double, 2> out) const {
        out(row, column) = u(row, column + 1) + u(row + 2, column + 1) + u(row + 1, column) + u(row + 1, column + 2) -
                           4 * u(row + 1, column + 1);
    }
};

void by_elements(const al::Queue& queue, const al::Array<double, 2>& u, View<double, 2> out) {
    al::for_each(queue, out.shape(), Laplacian{}, u, out);
}

void laplacian_at(std::size_t row, std::size_t column, const double* u, double* out, std::size_t n) {
    const double* const c = u + (row + 1) * (n + 2) + column + 1;
    out[row * n + column] = *(c - (n + 2)) + c[n + 2] + c[-1] + c[1] - 4 * c[0];
}

void stencil_of_range(const al::Queue& queue, const double* u, double* out, Index length) {
    const auto n = static_cast<std::size_t>(length);
    native(queue).parallel_for(sycl::range<2>(n, n), [=](sycl::id<2> p) { laplacian_at(p[0], p[1], u, out, n); });
}

void stencil_of_groups(const al::Queue& queue, const double* u, double* out, Index length) {
    const auto n = static_cast<std::size_t>(length);
    const auto kernel = [=](sycl::nd_item<2> item) {
        laplacian_at(item.get_global_id(0), item.get_global_id(1), u, out, n);
    };
    native(queue).parallel_for(sycl::nd_range<2>({n, n}, {1, group}), kernel);
}

bench::Contest laplacian(stencil::Ours* ours) {
    return stencil::contest("sycl:0", side, ours,
                            {{"sycl/range", stencil_of_range}, {"sycl/nd_range", stencil_of_groups}});
}

// The values are 0 and 1, so that any order of a sum is exact.
bench::Contest sum() {
    const al::Queue queue = own_queue();
    const std::vector<float> values = bench::scrambled<float>(size, 2);
    const auto x = std::make_shared<const al::Array<float>>(al::upload(queue, values));
    const float total = std::reduce(values.begin(), values.end());
    const bench::Filling<float, 1> filling(queue, al::Shape<1>{1},
                                           [total](const auto& got) { return got[0] == total; });
    const auto plain = [=](auto range) {
        return [=](View<float> out) {
            const auto into =
                sycl::reduction(out.data(), sycl::plus<>(), sycl::property::reduction::initialize_to_identity());
            native(queue).parallel_for(range, into, [data = x->data()](auto item, auto& part) {
                if constexpr (requires { item.get_global_id(0); }) part += data[item.get_global_id(0)];
                else part += data[item[0]];
            });
        };
    };
    return {filling.enter("anylane", [=](View<float> out) { al::reduce_into(queue, *x, out, 0.F); }),
            {filling.enter("sycl/range", plain(sycl::range<1>(size))),
             filling.enter("sycl/nd_range", plain(sycl::nd_range<1>(size, group)))},
            4.0 * size,
            "B"};
}

struct Count {
    void operator()(Index i, View<int> counts) const { ++counts[i]; }
};

bench::Contest launch() {
    const al::Queue queue = own_queue();
    const bench::Filling<int, 1> filling(queue, al::Shape<1>{Index{group}}, [](const std::vector<int>& got) {
        return got == std::vector(group, launches);
    });
    const auto ours = [queue](View<int> counts) {
        for (int k = 0; k < launches; ++k) al::for_each(queue, counts.size(), Count{}, counts);
    };
    const auto plain = [queue](View<int> counts) {
        for (int k = 0; k < launches; ++k)
            native(queue).parallel_for(sycl::nd_range<1>(group, group), [data = counts.data()](sycl::nd_item<1> item) {
                ++data[item.get_global_id(0)];
            });
    };
    return {filling.enter("anylane", ours), {filling.enter("sycl", plain)}, launches, "launches"};
}

[[maybe_unused]] const bool registered =
    bench::add("sycl/triad/elements", 0.95, [] { return triad(false); }) &&
    bench::add("sycl/triad/packs", 0.95, [] { return triad(true); }) &&
    bench::add("sycl/stencil/elements", 0.95, [] { return laplacian(by_elements); }) &&
    bench::add("sycl/stencil/packs", 0.95, [] { return laplacian(stencil::with_packs); }) &&
    bench::add("sycl/reduce", 0.95, sum) && bench::add("sycl/launch", 0.9, launch);

}  // namespace contests
