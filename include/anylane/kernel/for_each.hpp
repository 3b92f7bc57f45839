// Kernels over every element of a shape or a box, one at a time or a pack at a time.
#pragma once

#include <anylane/kernel/edge_walk.hpp>
#include <anylane/kernel/index_range.hpp>
#include <anylane/kernel/private_sums.hpp>
#include <anylane/kernel/route.hpp>
#include <anylane/kernel/row_loop.hpp>
#include <anylane/kernel/streaming.hpp>
#include <anylane/kernel/trial_call.hpp>
#include <anylane/kernel/unrolled_loop.hpp>
#include <anylane/kernel/walk.hpp>

namespace anylane {
namespace detail {
inline namespace ANYLANE_UNIT {

// What a kernel takes before its arguments.
template <class T, int Rank, class F, class... Args>
struct LoopLead : std::type_identity<TypeList<const LanesFor<T, isa::Native, Rank, false>>> {};
template <int Rank, class F, class... Args>
struct LoopLead<void, Rank, F, Args...> : std::type_identity<ElementLead<F, Rank, Args...>> {};

// A Domain is a `Shape` or a `Box`.
template <class T, class Domain, class Closure, int Rank = domain_rank<Domain>>
struct CpuLoop {
    static constexpr bool dispatches = !StaysOnBaseline<typename Closure::Kernel>;
    static constexpr bool uses_packs = !std::is_void_v<T>;
    static constexpr bool is_scalar_loop = !uses_packs;
    static constexpr bool shuffles_bytes = !uses_packs && Closure::has_byte_views;

    Domain domain;
    Closure bound;
    bool streams;

    template <class Isa>
    ANYLANE_INLINE void run(Index begin, Index end, char* /*scratch*/) const {
        constexpr Index width = item_width<T, Isa>;
        [[maybe_unused]] const auto call = [&](const auto& at) ANYLANE_INLINE_LAMBDA { bound.call(at); };
        [[maybe_unused]] StorePolicy policy(streams);
        const Shape<Rank>& shape = shape_of(domain);
        const auto visit = [&](Point<Rank> first, Index end_column) ANYLANE_INLINE_LAMBDA {
            if constexpr (uses_packs) {
                first[Rank - 1] *= width;
                end_column = smaller(end_column * width, shape[Rank - 1]);
            }
            if constexpr (is_box<Domain>) first += domain.origin, end_column += domain.origin[Rank - 1];
            if constexpr (reads_beyond_edges<Closure, Rank>)
                detail::walk_past_edges<T, Isa>(first, end_column, origin_of(domain)[Rank - 1], bound, &policy);
            else if constexpr (uses_packs) walk_packs<T, Isa>(first, end_column, call, &policy);
            else if constexpr (Rank > 1) walk_elements_of_row(first, end_column, call);
            else walk_elements(first, end_column, call);
        };
        if constexpr (uses_packs) walk_rows(in_packs(shape, width), begin, end, visit);
        else walk_planes(shape, begin, end, visit);
    }
};

// A loop over single elements whose views are known not to overlap.
template <class Domain, class Closure, int Rank = domain_rank<Domain>>
struct CpuLoopRestricted : CpuLoop<void, Domain, Closure> {
    template <class Isa>
    ANYLANE_INLINE void run(Index begin, Index end, char* /*scratch*/) const {
        const Domain& all = this->domain;
        walk_planes(shape_of(all), begin, end, [&](Point<Rank> first, Index end_column) ANYLANE_INLINE_LAMBDA {
            if constexpr (is_box<Domain>) first += all.origin, end_column += all.origin[Rank - 1];
            detail::walk_elements_restricted(first, end_column, this->bound);
        });
    }
};

// One item per thread.
template <class T, int Rank, class Columns, class Closure, bool Aligned>
struct GpuLoop {
    static constexpr int fixed_threads = 256;
    static constexpr bool uses_block = false;

    LaunchBox<Rank> box;
    Columns columns;
    Closure bound;

    template <class Thread>
    ANYLANE_INLINE void run() const {
        const unsigned item = Thread::block() * fixed_threads + Thread::thread();
        if (item >= box.size()) return;
        if constexpr (std::is_void_v<T>) {
            bound.call(to_position(box[item]));
        } else {
            visit_pack<T, isa::Gpu>(box[item], columns, [&](const auto& at) ANYLANE_INLINE_LAMBDA {
                bound.template call<Aligned ? item_width<T, isa::Gpu> : 0>(at);
            });
        }
    }
};

template <class Api, class T, bool Aligned, class Domain, class Closure, int Rank = domain_rank<Domain>>
void loop_on_gpu(const Queue& queue, const Domain& domain, const Closure& bound) {
    using Body = GpuLoop<T, Rank, decltype(detail::columns_of(domain)), Closure, Aligned>;
    for_each_box(in_packs(domain, item_width<T, isa::Gpu>), max_launch_threads, [&](const LaunchBox<Rank>& box) {
        Api::launch(queue.native(), {divide_up(box.size(), Body::fixed_threads), Body::fixed_threads, 0},
                    Body{box, detail::columns_of(domain), bound});
    });
}

template <LaunchesRows Api, class T, bool Aligned, class Domain, class Closure, int Rank = domain_rank<Domain>>
void loop_on_gpu(const Queue& queue, const Domain& domain, const Closure& bound) {
    detail::loop_by_rows<Api, T>(queue, domain, bound);
}

template <class T, class Domain, class F, class... Args>
void loop(Call call, const Domain& domain, const F& kernel, Args&... args) {
    const Index size = begin_launch(call, domain);
    constexpr int rank = domain_rank<Domain>;
    using Lead = typename LoopLead<T, rank, F, Args...>::type;
    using Closure = BoundTo<F, Lead, Args...>;
    const auto uses = detail::uses_of_launch<Closure, Lead>(call, typename Closure::Numbers{}, args...);
    const Closure bound = detail::bind_as(static_cast<Closure*>(nullptr), kernel, args...);
    if (size == 0) return;
    const Span span = begin_kernel(call, signature<F>());
#if !ANYLANE_DEVICE_PASS
    if (is_cpu(call.queue)) {
        const Shape<rank>& shape = shape_of(domain);
        const CpuLoop<T, Domain, Closure> body{domain, bound,
                                               detail::launch_is_non_temporal<T>(call.queue, size, bound)};
        CpuJob job{size, shape[rank - 1], 0, 0};
        if constexpr (!std::is_void_v<T>) {
            job.items = in_packs(shape, chosen_width<T, !StaysOnBaseline<F>>()).product();
            job.scalar_row = 0;
        }
        // For a kernel with no view, estimate a few words of traffic for each element.
        if (stream_of(call.queue).records)
            job.bytes = Closure::has_views ? detail::bytes_touched(bound, size) : 12 * size;
        if constexpr (std::is_void_v<T> && gains_from_restrict<Closure, rank>)
            if (detail::writes_do_not_alias(bound))
                return detail::launch_on_cpu(call.queue, CpuLoopRestricted<Domain, Closure>{body}, job);
        if constexpr (Closure::has_sums) return detail::launch_with_sums(call.queue, body, job, size);
        else return detail::launch_on_cpu(call.queue, body, job);
    }
#endif
    with_gpu_table(call.queue.device(), [&]<class Api>(Api) {
        // Where wide accesses must be aligned, a second version of the kernel omits the alignment test of each.
        constexpr int width = item_width<T, isa::Gpu>;
        if constexpr (width > 1 && Closure::has_views && Api::backend != Backend::hip && !LaunchesRows<Api>)
            if (bound.template rows_are_aligned<width>())
                return detail::loop_on_gpu<Api, T, true>(call.queue, domain, bound);
        if constexpr (std::is_void_v<T> && may_restrict_on_gpu<Closure> && !LaunchesRows<Api>)
            if (detail::try_unrolled_loop<Api>(call.queue, domain, bound)) return;
        detail::loop_on_gpu<Api, T, false>(call.queue, domain, bound);
    });
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// Calls `kernel(i, args...)` for each element of a shape or a box, in any order and at once. `i` is an `Index` at rank
/// 1, else a `Point` or an `Index` for each axis. An `Array` among `args` arrives as a `View`.
template <AnyDomain Domain, class F, class... Args>
void for_each(const Queue& queue, const Domain& domain, const F& kernel, Args&&... args) {
    using Lead = detail::ElementLead<F, detail::domain_rank<Domain>, std::remove_reference_t<Args>...>;
    if constexpr (detail::KernelSignature<F, Lead>::template is_valid<std::remove_reference_t<Args>...>())
        detail::after_trial_call([&](auto) {
            const detail::BoundTo<F, Lead, std::remove_reference_t<Args>...>* const closure = nullptr;
            detail::check_positions_fit({"for_each", queue}, domain, Lead{}, closure);
            detail::loop<void>({"for_each", queue}, detail::to_domain(domain), kernel, args...);
        });
}

/// Calls `kernel(at, args...)` for each run of lanes along the last axis, as many as suit T on the device.
template <Element T, AnyDomain Domain, class F, class... Args>
void for_each_simd(const Queue& queue, const Domain& domain, const F& kernel, Args&&... args) {
    using Lead = typename detail::LoopLead<T, detail::domain_rank<Domain>, F>::type;
    if constexpr (detail::KernelSignature<F, Lead>::template is_valid<std::remove_reference_t<Args>...>())
        detail::after_trial_call(
            [&](auto) { detail::loop<T>({"for_each_simd", queue}, detail::to_domain(domain), kernel, args...); });
}

/// The same for a shape in braces, such as `{rows, columns}`.
template <int Rank, class F, class... Args>
void for_each(const Queue& queue, const detail::Braced<Rank>& shape, const F& kernel, Args&&... args) {
    anylane::for_each(queue, detail::from_braces(shape), kernel, args...);
}

template <Element T, int Rank, class F, class... Args>
void for_each_simd(const Queue& queue, const detail::Braced<Rank>& shape, const F& kernel, Args&&... args) {
    anylane::for_each_simd<T>(queue, detail::from_braces(shape), kernel, args...);
}

}  // namespace unit
}  // namespace anylane
