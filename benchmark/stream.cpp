// BabelStream on all cores, in the L2 cache and in main memory.
#include "kernels/stream.hpp"
#include "peers/stream.hpp"

namespace {

stream::Implementation from(peers::Stream& peer) {
    return [&peer](int operation, stream::Data& d) {
        return peer(operation, d.a.data(), d.b.data(), d.c.data(), d.a.size());
    };
}

// In memory, the bound that must hold is against the peers' best, with streaming stores. The aim is what those gain.
bool add_all() {
    const stream::Peers plain{{"openmp", from(peers::openmp_stream)},
                              {"highway", from(peers::highway_stream<false>)},
                              {"xsimd", from(peers::xsimd_stream)}};
    stream::Peers all = plain;
    all.emplace_back("highway_streaming", from(peers::highway_stream<true>));
    const bench::Libraries named{"openmp", "highway"};

    for (int operation = 0; operation < stream::dot; ++operation)
        stream::add("256MiB", operation, "openmp", 1 << 25,
                    bench::headline(0.97, 1.2, {"openmp", "highway", "highway_streaming"}, named), all);
    stream::add("256MiB", stream::dot, "openmp", 1 << 25, bench::headline(0.97, 0, named), plain);

    const anylane::Index size = bench::bytes_in_l2() / 24 / 256 * 256;
    for (int operation = 0; operation <= stream::dot; ++operation)
        stream::add("L2", operation, "openmp", size,
                    bench::headline(operation == stream::dot ? 0.85 : 0.95, 1.05, named), plain);
    return true;
}

const bool registered = add_all();

}  // namespace
