// Non-temporal (streaming) stores, and prefetching.
#pragma once

#include <anylane/simd/isa/cache.hpp>
#include <anylane/simd/isa/store_order.hpp>
#include <anylane/simd/pack.hpp>

namespace anylane {
namespace detail {

// On Intel's cores, non-temporal stores of whole registers are a third faster than those of 16 bytes.
template <class T, int N, class Isa>
inline constexpr bool streams_whole_registers =
    has_wide_stores<Isa> && Number<T> && N * sizeof(T) % larger(1, +Isa::register_bytes) == 0;

}  // namespace detail

/// `values.store(to)` for data that will not be read soon. The store is non-temporal if the pack's size and the
/// address are multiples of 16 bytes, and is a plain store otherwise. See `streaming_fence`.
template <class T, int N, class Isa>
ANYLANE_INLINE void store_streaming(std::type_identity_t<T>* to, const Simd<T, N, Isa>& values) {
    using Cache = detail::CacheInstructions;
    constexpr std::size_t piece = Cache::stream_bytes;
    if constexpr (detail::streams_whole_registers<T, N, Isa>) {
        if (detail::is_aligned(to, Isa::register_bytes))
            return detail::apply<detail::op::store_streaming, Isa, N>(detail::Address<T>{to}, values.data());
    }
    if constexpr (Cache::streams && N * sizeof(T) % piece == 0) {
        if (detail::is_aligned(to, piece)) {
            return detail::for_each_constant<N * sizeof(T) / piece>([&](int k) ANYLANE_INLINE_LAMBDA {
                Cache::stream(reinterpret_cast<char*>(to) + k * piece,
                              reinterpret_cast<const char*>(values.data()) + k * piece);
            });
        }
    }
    values.store(to);
}

/// Orders this thread's streaming stores before its later stores. Call it before telling another thread that the data
/// is ready. The end of a kernel does so by itself.
ANYLANE_INLINE void streaming_fence() { detail::CacheInstructions::fence(); }

/// Asks a CPU to bring `address` into its caches. Any address is allowed. A GPU ignores it.
ANYLANE_INLINE void prefetch(const void* address) { detail::CacheInstructions::prefetch(address); }

}  // namespace anylane
