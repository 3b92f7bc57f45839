// Scans and copy_if on all cores, beside oneTBB and OpenMP.
#include "kernels/scans.hpp"

#include "peers/scans.hpp"

namespace {

template <class T>
bool add_scan() {
    return scans::add_scan<T>("openmp", 16, bench::headline(1, 0.9, {"tbb"}, {"copy"}),
                              {{"tbb/standard", bench::on_host(peers::standard_scan<T>)},
                               {"tbb/vectors", bench::on_host(peers::tbb_scan<T>)}},
                              {{"copy/loop", bench::on_host(peers::openmp_copy<T>)},
                               {"copy/memcpy", bench::on_host(peers::openmp_memcpy<T>)}});
}

const bool registered = add_scan<int>() && add_scan<float>();

#if !BENCH_HEADLINES_ONLY
const bool others = scans::add_copy_if(
    "openmp", 16, 1.5,
    {{"tbb", bench::on_host(peers::tbb_copy_below)}, {"openmp", bench::on_host(peers::openmp_copy_below)}});
#endif

}  // namespace
