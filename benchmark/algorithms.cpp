// Sums and histograms on all cores.
#include "kernels/algorithms.hpp"
#include "peers/algorithms.hpp"
#include "peers/axes.hpp"

namespace {

template <class T>
bench::Peers<algorithms::Histogram<T>> histogram_peers(T /*value*/) {
    return {{"openmp", bench::on_host(peers::openmp_histogram<T>)}, {"tbb", bench::on_host(peers::tbb_histogram<T>)}};
}

template <int Streams>
float read_all(const anylane::Queue& /*queue*/, const float* values, std::int64_t size) {
    return peers::read_all<Streams>(values, size, true);
}

const bool registered = algorithms::add("16M", "openmp", 16 << 20, 0.95,
                                        {{"openmp", bench::on_host(peers::openmp_sum)},
                                         {"highway/1", read_all<1>},
                                         {"highway/2", read_all<2>},
                                         {"highway/4", read_all<4>},
                                         {"highway/8", read_all<8>}},
                                        1.5, [](auto value) { return histogram_peers(value); });

}  // namespace
