// Launching a block kernel: its grid, its shared memory, and its body on a CPU and on a GPU.
#pragma once

#include <anylane/kernel/accelerator.hpp>
#include <anylane/kernel/private_sums.hpp>
#include <anylane/kernel/route.hpp>
#include <anylane/kernel/trial_call.hpp>
#include <anylane/kernel/walk.hpp>

namespace anylane {

/// `Grid{blocks, threads}` or `Grid{blocks, threads, shared_bytes}`. `blocks` is an integer or a shape. `threads` is
/// the workers per block on a GPU: an integer, or `fixed<256>` to unroll loops and bound the kernel's registers.
/// `shared_bytes` is the size of `dynamic_shared`.
template <int Rank, int FixedThreads = 0>
struct Grid {
    template <AnyShape S, AnyShape Count, detail::Integer Bytes = Index>
    ANYLANE_HOST Grid(const S& block_shape, const Count& thread_count, Bytes dynamic_bytes = 0)
        : blocks(detail::to_shape(block_shape)), threads(detail::to_shape(thread_count)[0]),
          shared_bytes(static_cast<Index>(dynamic_bytes)) {
        static_assert(detail::rank_of<Count> == 1, "anylane: a block's workers are one number; give its items a shape "
                                                   "with for_each(acc, shape, f)");
    }

    template <AnyShape Count, detail::Integer Bytes = Index>
    ANYLANE_HOST Grid(const detail::Braced<Rank>& block_shape, const Count& thread_count, Bytes dynamic_bytes = 0)
        : Grid(detail::from_braces(block_shape), thread_count, dynamic_bytes) {}

    Shape<Rank> blocks;
    Index threads;
    Index shared_bytes;
};

template <AnyShape S, AnyShape Count, detail::Integer Bytes = Index>
Grid(const S&, const Count&, Bytes = 0) -> Grid<detail::rank_of<S>>;
template <AnyShape S, Index Count, detail::Integer Bytes = Index>
Grid(const S&, const Fixed<Count>&, Bytes = 0) -> Grid<detail::rank_of<S>, static_cast<int>(Count)>;
template <int Rank, AnyShape Count, detail::Integer Bytes = Index>
Grid(const detail::Braced<Rank>&, const Count&, Bytes = 0) -> Grid<Rank>;
template <int Rank, Index Count, detail::Integer Bytes = Index>
Grid(const detail::Braced<Rank>&, const Fixed<Count>&, Bytes = 0) -> Grid<Rank, static_cast<int>(Count)>;

namespace detail {

template <class F>
concept HasShared = requires { typename F::Shared; };

// Where a kernel's `Shared` and the part sized at run time lie in a GPU block's shared memory, which is aligned to 16.
template <class F>
struct SharedLayout {
    static constexpr Index fixed_bytes = 0;
};

template <HasShared F>
struct SharedLayout<F> {
    using Shared = typename F::Shared;
    static_assert(std::is_trivial_v<Shared>, "anylane: shared memory starts uninitialised, so `Shared` can have no "
                                             "constructors or member initialisers; fill it in the kernel");
    static constexpr std::size_t slack = alignment_slack<Shared>;
    static constexpr Index fixed_bytes = round_up(sizeof(Shared), dynamic_shared_alignment) + slack;

    ANYLANE_INLINE static Shared& place(char* base) {
        if constexpr (slack > 0) base += (0 - reinterpret_cast<std::uintptr_t>(base)) % alignof(Shared);
        return *reinterpret_cast<Shared*>(base);
    }
};

// What a kernel takes before its arguments.
template <class F, int Rank, int FixedThreads, class Acc = Accelerator<CpuThread<isa::Native>, Rank, FixedThreads>>
struct BlockLead : std::type_identity<TypeList<const Acc>> {};
template <HasShared F, int Rank, int FixedThreads, class Acc>
struct BlockLead<F, Rank, FixedThreads, Acc> : std::type_identity<TypeList<const Acc, typename F::Shared>> {};

// A library kernel that is never launched on a CPU sets this, and is not compiled for one.
template <class F>
concept StaysOnGpus = requires { requires F::anylane_gpu_only; };

inline namespace ANYLANE_UNIT {

#if !ANYLANE_DEVICE_PASS
template <int Rank, int FixedThreads, class Closure>
struct CpuBlocks {
    using Kernel = typename Closure::Kernel;
    static constexpr bool dispatches = !StaysOnBaseline<Kernel>;
    static constexpr bool uses_packs = true;

    Shape<Rank> blocks;
    Index dynamic_bytes;
    Closure bound;

    template <class Isa>
    ANYLANE_HOST ANYLANE_INLINE_LAMBDA void run(Index begin, Index end, char* dynamic) const {
        Point<Rank> block = unflatten(begin, blocks);
        for (Index item = begin; item < end; ++item, advance<Rank>(block, blocks)) {
            const Accelerator<CpuThread<Isa>, Rank, FixedThreads> acc(block, blocks, dynamic, dynamic_bytes);
            if constexpr (HasShared<Kernel>) {
                alignas(larger<std::size_t>(64, alignof(typename Kernel::Shared))) typename Kernel::Shared shared;
                bound.call(acc, shared);
            } else {
                bound.call(acc);
            }
        }
    }
};
#endif

template <int Rank, int FixedThreads, class Closure>
struct GpuBlocks {
    using Kernel = typename Closure::Kernel;
    static constexpr int fixed_threads = FixedThreads;
    static constexpr bool uses_block = true;

    LaunchBox<Rank> box;
    Shape<Rank> blocks;
    Index dynamic_bytes;
    Closure bound;

    template <class Thread>
    ANYLANE_INLINE void run() const {
        run_with<Thread>(Thread::shared());
    }

    // For a table whose kernels get their shared memory as a parameter.
    template <class Thread>
    ANYLANE_INLINE void run_with(char* shared) const {
        using Layout = SharedLayout<Kernel>;
        const Accelerator<Thread, Rank, FixedThreads> acc(box[Thread::block()], blocks, shared + Layout::fixed_bytes,
                                                          dynamic_bytes);
        if constexpr (HasShared<Kernel>) bound.call(acc, Layout::place(shared));
        else bound.call(acc);
    }
};

// Returns the block's shared bytes.
template <class F, int Rank, int FixedThreads>
Index check_shared(Call call, const Grid<Rank, FixedThreads>& grid) {
    constexpr Index fixed_bytes = SharedLayout<F>::fixed_bytes;
    const Index limit = info_of(call.queue.device()).max_shared_bytes;
    if (grid.shared_bytes < 0 || grid.shared_bytes > limit - fixed_bytes)
        call.fail("a block asks for ", +fixed_bytes, " bytes of `Shared` and ", grid.shared_bytes,
                  " sized at run time, but may have 0 to ", limit, " in all; use smaller tiles");
    return fixed_bytes + grid.shared_bytes;
}

template <int Rank, int FixedThreads, class F, class... Args>
void launch_blocks(Call call, const Grid<Rank, FixedThreads>& grid, const F& kernel, Args&... args) {
    const Device device = call.queue.device();
    const Index count = begin_launch(call, grid.blocks);
    if (grid.threads < 1 || grid.threads > info_of(device).max_threads ||
        (FixedThreads > 0 && grid.threads != FixedThreads))
        call.fail(grid.threads, " threads per block; give 1 to ", info_of(device).max_threads,
                  FixedThreads > 0 ? ", and leave a fixed number as it is" : "");
    [[maybe_unused]] const Index shared_bytes = check_shared<F>(call, grid);
    using Lead = typename BlockLead<F, Rank, FixedThreads>::type;
    using Closure = BoundTo<F, Lead, Args...>;
    const auto uses = detail::uses_of_launch<Closure, Lead>(call, typename Closure::Numbers{}, args...);
    const Closure bound = detail::bind_as(static_cast<Closure*>(nullptr), kernel, args...);
    if (count == 0) return;
    const Span span = begin_kernel(call, signature<F>());
#if !ANYLANE_DEVICE_PASS
    if constexpr (!StaysOnGpus<F>) {
        if (is_cpu(call.queue)) {
            CpuJob job{count, 0, grid.shared_bytes,
                       stream_of(call.queue).records ? detail::bytes_touched(bound, highest<Index>) : 0};
            const CpuBlocks<Rank, FixedThreads, Closure> body{grid.blocks, grid.shared_bytes, bound};
            if constexpr (Closure::has_sums)
                return detail::launch_with_sums(call.queue, body, job, smaller(count, Index{1} << 32) * grid.threads);
            else return detail::launch_on_cpu(call.queue, body, job);
        }
    }
#endif
    with_gpu_table(device, [&]<class Api>(Api) {
        const auto max_blocks = smaller<Index>(max_launch_threads / grid.threads, highest<std::int32_t>);
        for_each_box(grid.blocks, max_blocks, [&](const LaunchBox<Rank>& box) {
            Api::launch(call.queue.native(), {box.size(), static_cast<int>(grid.threads), shared_bytes},
                        GpuBlocks<Rank, FixedThreads, Closure>{box, grid.blocks, grid.shared_bytes, bound});
        });
    });
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// Calls `kernel(acc, args...)` once per worker of each block, or `kernel(acc, shared, args...)` if the kernel declares
/// a type `Shared`. Blocks run in any order and must not wait for each other.
template <int Rank, int FixedThreads, class F, class... Args>
void launch(const Queue& queue, const Grid<Rank, FixedThreads>& grid, const F& kernel, Args&&... args) {
    using Lead = typename detail::BlockLead<F, Rank, FixedThreads>::type;
    if constexpr (detail::KernelSignature<F, Lead>::template is_valid<std::remove_reference_t<Args>...>())
        detail::after_trial_call([&](auto) { detail::launch_blocks({"launch", queue}, grid, kernel, args...); });
}

/// A good `threads` for this launch, given the kernel's registers and shared memory. It ignores the grid's own, and
/// launches nothing.
template <int Rank, class F, class... Args>
int suggest_threads(const Queue& queue, const Grid<Rank>& grid, const F& /*kernel*/, Args&&... /*args*/) {
    detail::check_can_launch("suggest_threads", queue.device());
    [[maybe_unused]] const Index shared_bytes = detail::check_shared<F>({"suggest_threads", queue}, grid);
    using Lead = typename detail::BlockLead<F, Rank, 0>::type;
    using Body = detail::GpuBlocks<Rank, 0, detail::BoundTo<F, Lead, std::remove_reference_t<Args>...>>;
    int threads = 1;
    detail::with_gpu_table(queue.device(),
                           [&]<class Api>(Api) { threads = Api::template best_threads<Body>(shared_bytes); });
    return threads;
}

}  // namespace unit
}  // namespace anylane
