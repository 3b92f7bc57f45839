// A CPU's launch of a kernel that takes a ScatterSum.
//
// The items are cut into one share for each thread. The first share adds to the array itself, and each other to a copy
// of its own, which a second job adds to the array in order. So the bits depend on the number of threads, but not on
// their timing. Where the copies would cost more than atomics, there are no shares.
#pragma once

#include <anylane/kernel/route.hpp>
#include <anylane/kernel/scatter_sum.hpp>
#include <anylane/kernel/walk.hpp>

#if !ANYLANE_DEVICE_PASS
namespace anylane::detail {

struct PrivateSumTuning {
    static constexpr Index bytes_per_call = 64;  // clearing and adding that many costs about as much as one atomic
    static constexpr Index most_bytes = Index{1} << 30;
    static constexpr Index long_launch = 2048;  // calls that take longer than calling the other threads
};

// Calls `visit(sum, offset)` for each ScatterSum of a closure, with the offset of its copy among those of one share.
// Returns their bytes.
template <class F, int... I, class... Args, class Visit>
ANYLANE_INLINE Index visit_sums(BoundSlots<F, std::integer_sequence<int, I...>, Args...>& bound, const Visit& visit) {
    Index offset = 0;
    const auto one = [&]<class Argument>([[maybe_unused]] Argument& argument) ANYLANE_INLINE_LAMBDA {
        if constexpr (is_scatter_sum<Argument>) {
            visit(argument, offset);
            offset += round_up<Index>(argument.size() * Index{sizeof(typename Argument::value_type)}, 128);
        }
    };
    (one(static_cast<Slot<I, Args>&>(bound).value), ...);
    return offset;
}

template <class T, int Rank>
ANYLANE_INLINE View<T, Rank> dense_view(char* bytes, const Shape<Rank>& shape) {
    return {Unchecked{}, reinterpret_cast<T*>(bytes), shape, detail::dense_pitches(shape)};
}

inline namespace ANYLANE_UNIT {

template <class Body>
struct CpuShares {
    static constexpr bool dispatches = Body::dispatches;
    static constexpr bool uses_packs = Body::uses_packs;

    Body body;
    Index items;
    Index shares;  // or 0, and then the job's items are the body's
    char* copies;
    Index share_bytes;

    template <class Isa>
    ANYLANE_INLINE void run(Index begin, Index end, char* scratch) const {
        // The kernel is inlined twice, so that the loop with plain additions holds no test.
        if (shares == 0) return body.template run<Isa>(begin, end, scratch);
        for (Index share = begin; share < end; ++share) {
            Body own = body;
            redirect(own, share);
            own.template run<Isa>(cut(0, items, share, shares), cut(0, items, share + 1, shares), scratch);
        }
    }

private:
    ANYLANE_INLINE void redirect(Body& own, Index share) const {
        char* const room = share > 0 ? copies + (share - 1) * share_bytes : nullptr;
        if (room != nullptr) __builtin_memset(room, 0, static_cast<std::size_t>(share_bytes));
        detail::visit_sums(own.bound, [&]<class Sum>(Sum& sum, Index offset) ANYLANE_INLINE_LAMBDA {
            sum.anylane_redirect(room == nullptr
                                     ? sum.anylane_target()
                                     : detail::dense_view<typename Sum::value_type>(room + offset, sum.shape()));
        });
    }
};

template <class T, int Rank>
struct AddPrivateSums {
    static constexpr bool dispatches = false;
    static constexpr bool uses_packs = false;

    View<T, Rank> to;
    char* copies;
    Index count;
    Index share_bytes;

    template <class Isa>
    ANYLANE_INLINE void run(Index begin, Index end, char* /*scratch*/) const {
        detail::walk_rows(to.shape(), begin, end, [&](const Point<Rank>& first, Index stop) ANYLANE_INLINE_LAMBDA {
            T* const row = &to[first];
            for (Index copy = 0; copy < count; ++copy) {
                const T* const from = &detail::dense_view<T>(copies + copy * share_bytes, to.shape())[first];
                for (Index i = 0; i < stop - first[Rank - 1]; ++i) detail::add_plainly(row[i], from[i]);
            }
        });
    }
};

// `launch_on_cpu` for a body with a closure `bound`, whose kernel is called about `calls` times.
template <class Body>
void launch_with_sums(const Queue& queue, Body body, CpuJob& job, Index calls) {
    const Index share_bytes = detail::visit_sums(body.bound, [](const auto&, Index) {});
    auto shares = smaller<Index>(threads_for(stream_of(queue)), job.items);
    const Index budget = PrivateSumTuning::bytes_per_call *
                         smaller(calls, PrivateSumTuning::most_bytes / PrivateSumTuning::bytes_per_call);
    if (shares > 1 && share_bytes > budget / (shares - 1)) shares = 0;
    const Index items = job.items;
    if (shares > 0) job.items = shares, job.scalar_row = 0, job.is_one_each = calls >= PrivateSumTuning::long_launch;
    if (shares <= 1 || share_bytes == 0)
        return detail::launch_on_cpu(queue, CpuShares<Body>{body, items, shares, nullptr, 0}, job);

    const Scratch<char> scratch(queue, (shares - 1) * share_bytes);
    char* const copies = scratch.view().data();
    detail::launch_on_cpu(queue, CpuShares<Body>{body, items, shares, copies, share_bytes}, job);
    detail::visit_sums(body.bound, [&]<class Sum>(const Sum& sum, Index offset) {
        using Add = AddPrivateSums<typename Sum::value_type, Sum::rank>;
        CpuJob merge{sum.size(), 0, 0, shares * share_bytes};
        if (merge.items > 0)
            detail::launch_on_cpu(queue, Add{sum.anylane_target(), copies + offset, shares - 1, share_bytes}, merge);
    });
}

}  // namespace unit
}  // namespace anylane::detail
#endif
