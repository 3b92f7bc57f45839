// The sorts of the GPU tables: CUB's, rocPRIM's, and for the simulator the standard library's. Other back
// ends have none, and take the library's own.
//
// A vendor's `run` only sets `bytes` if `storage` is null. Otherwise it enqueues kernels and fills, and never waits.
#pragma once

#include <anylane/backend/gpu/sort_job.hpp>
#include <anylane/backend/gpu/table.hpp>

#if ANYLANE_HAS_CUDA
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cuda_fp16.h>
#elif ANYLANE_HAS_HIP
#include <iostream>  // which rocPRIM uses and does not include

#include <rocprim/device/device_merge_sort.hpp>
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/rocprim_version.hpp>
#endif

#if ANYLANE_HAS_SIM
#include <algorithm>
#endif

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

#define ANYLANE_HAS_VENDOR_SORTS (ANYLANE_HAS_CUDA || ANYLANE_HAS_HIP)

// Whether every table of the unit has sorts.
inline constexpr bool has_table_sorts = ANYLANE_HAS_VENDOR_SORTS || !ANYLANE_HAS_VENDOR;

// CUB 2.8 has the race that `OrdinaryLaunches` avoids in 3.0, and no way to choose its launches.
#if ANYLANE_HAS_CUDA && CUB_MAJOR_VERSION == 2 && CUB_MINOR_VERSION >= 8
inline constexpr bool has_sound_merge_sort = false;
#else
inline constexpr bool has_sound_merge_sort = has_table_sorts;
#endif

// The type that the table's radix sort orders as a `KeyKind::real` of this size, or void if it has none.
template <std::size_t Bytes>
struct RealKey : std::type_identity<void> {};

// In some releases of rocPRIM 2, the merges put all NaNs at one end and the digits do not. Its version number does not
// tell those from the mended ones.
#if !ANYLANE_HAS_HIP || ROCPRIM_VERSION_MAJOR >= 3
template <>
struct RealKey<4> : std::type_identity<float> {};
template <>
struct RealKey<8> : std::type_identity<double> {};
#endif

// CUB reads only the bits, so `__half` serves for a `BFloat16` too. The simulator follows CUB.
#if ANYLANE_HAS_CUDA && !defined(CCCL_DISABLE_FP16_SUPPORT)
template <>
struct RealKey<2> : std::type_identity<__half> {};
#elif !ANYLANE_HAS_CUDA && !ANYLANE_HAS_HIP
template <>
struct RealKey<2> : std::type_identity<std::uint16_t> {};
#endif

template <class Key, KeyKind Kind>
using VendorKey = std::conditional_t<Kind == KeyKind::real, typename RealKey<sizeof(Key)>::type,
                                     std::conditional_t<Kind == KeyKind::signed_integer, std::make_signed_t<Key>, Key>>;

template <class Key, KeyKind Kind>
inline constexpr bool has_radix_sort = has_table_sorts && !std::is_void_v<VendorKey<Key, Kind>>;

#if ANYLANE_HAS_CUDA
struct VendorSorts {
    static constexpr Index longest_merge_sort = highest<Index>;

    template <class Bits, class Value, KeyKind Kind, bool Descends>
    static cudaError_t run(void* storage, std::size_t& bytes, RadixSortJob<Bits, Value, Kind, Descends>& job,
                           cudaStream_t stream) {
        using Key = VendorKey<Bits, Kind>;
        using Sort = cub::DeviceRadixSort;
        constexpr int bits = 8 * sizeof(Key);
        const Index size = job.keys[0].size();
        cub::DoubleBuffer<Key> keys(reinterpret_cast<Key*>(job.keys[0].data()),
                                    reinterpret_cast<Key*>(job.keys[1].data()));
        cudaError_t status = cudaSuccess;
        if constexpr (std::is_same_v<Value, NoValue>) {
            if constexpr (Descends) status = Sort::SortKeysDescending(storage, bytes, keys, size, 0, bits, stream);
            else status = Sort::SortKeys(storage, bytes, keys, size, 0, bits, stream);
        } else {
            cub::DoubleBuffer<Value> values(job.values[0].data(), job.values[1].data());
            if constexpr (Descends)
                status = Sort::SortPairsDescending(storage, bytes, keys, values, size, 0, bits, stream);
            else status = Sort::SortPairs(storage, bytes, keys, values, size, 0, bits, stream);
        }
        job.result = keys.selector;
        return status;
    }

    template <class Bits, KeyKind Kind, bool Descends>
    static cudaError_t run(void* storage, std::size_t& bytes, RadixCopyJob<Bits, Kind, Descends>& job,
                           cudaStream_t stream) {
        using Key = VendorKey<Bits, Kind>;
        using Sort = cub::DeviceRadixSort;
        constexpr int bits = 8 * sizeof(Key);
        const auto* const from = reinterpret_cast<const Key*>(job.from.data());
        auto* const to = reinterpret_cast<Key*>(job.to.data());
        if constexpr (Descends)
            return Sort::SortKeysDescending(storage, bytes, from, to, job.to.size(), 0, bits, stream);
        else return Sort::SortKeys(storage, bytes, from, to, job.to.size(), 0, bits, stream);
    }

    template <class Key, class Value, class Less>
    static cudaError_t run(void* storage, std::size_t& bytes, MergeSortJob<Key, Value, Less>& job,
                           cudaStream_t stream) {
        const auto size = static_cast<Offset>(job.keys.size());
        if constexpr (std::is_same_v<Value, NoValue>)
            return merge_sort<Key, cub::NullType>(storage, bytes, job.keys.data(), nullptr, size, job.less, stream);
        else return merge_sort(storage, bytes, job.keys.data(), job.values.data(), size, job.less, stream);
    }

private:
    using Offset = unsigned long long;

#if CUB_MAJOR_VERSION == 3 && CUB_MINOR_VERSION == 0
    // From sm_90 on, CUB lets a merge kernel start before the previous kernel's writes are visible, and in CUDA 13.0 it
    // reads its partitions before it waits for them. Ordinary launches avoid that race.
    struct OrdinaryLaunches : cub::detail::TripleChevronFactory {
        CUB_RUNTIME_FUNCTION auto operator()(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream,
                                             bool /*starts_early*/ = false) const {
            return TripleChevronFactory::operator()(grid, block, shared_bytes, stream, false);
        }
    };

    template <class Key, class Value, class Less>
    static cudaError_t merge_sort(void* storage, std::size_t& bytes, Key* keys, Value* values, Offset size,
                                  const Less& less, cudaStream_t stream) {
        using Policies = cub::detail::merge_sort::policy_hub<Key*>;
        using Kernels = cub::detail::merge_sort::DeviceMergeSortKernelSource<typename Policies::MaxPolicy, Key*, Value*,
                                                                             Key*, Value*, Offset, Less>;
        using Sort =
            cub::DispatchMergeSort<Key*, Value*, Key*, Value*, Offset, Less, Policies, Kernels, OrdinaryLaunches>;
        return Sort::Dispatch(storage, bytes, keys, values, keys, values, size, less, stream);
    }
#else
    template <class Key, class Value, class Less>
    static cudaError_t merge_sort(void* storage, std::size_t& bytes, Key* keys, Value* values, Offset size,
                                  const Less& less, cudaStream_t stream) {
        if constexpr (std::is_same_v<Value, cub::NullType>)
            return cub::DeviceMergeSort::StableSortKeys(storage, bytes, keys, size, less, stream);
        else return cub::DeviceMergeSort::StableSortPairs(storage, bytes, keys, values, size, less, stream);
    }
#endif
};
#elif ANYLANE_HAS_HIP
struct VendorSorts {
    static constexpr Index longest_merge_sort = highest<std::int32_t>;  // it doubles a run's length in 32 bits

    template <class Bits, class Value, KeyKind Kind, bool Descends>
    static hipError_t run(void* storage, std::size_t& bytes, RadixSortJob<Bits, Value, Kind, Descends>& job,
                          hipStream_t stream) {
        using Key = VendorKey<Bits, Kind>;
        constexpr unsigned bits = 8 * sizeof(Key);
        const auto size = static_cast<std::size_t>(job.keys[0].size());
        Key* const first = reinterpret_cast<Key*>(job.keys[0].data());
        rocprim::double_buffer<Key> keys(first, reinterpret_cast<Key*>(job.keys[1].data()));
        hipError_t status = hipSuccess;
        if constexpr (std::is_same_v<Value, NoValue>) {
            if constexpr (Descends) status = rocprim::radix_sort_keys_desc(storage, bytes, keys, size, 0, bits, stream);
            else status = rocprim::radix_sort_keys(storage, bytes, keys, size, 0, bits, stream);
        } else {
            rocprim::double_buffer<Value> values(job.values[0].data(), job.values[1].data());
            if constexpr (Descends)
                status = rocprim::radix_sort_pairs_desc(storage, bytes, keys, values, size, 0, bits, stream);
            else status = rocprim::radix_sort_pairs(storage, bytes, keys, values, size, 0, bits, stream);
        }
        job.result = keys.current() == first ? 0 : 1;
        return status;
    }

    // With no `const` on the input, this shares the kernels of the sort above.
    template <class Bits, KeyKind Kind, bool Descends>
    static hipError_t run(void* storage, std::size_t& bytes, RadixCopyJob<Bits, Kind, Descends>& job,
                          hipStream_t stream) {
        using Key = VendorKey<Bits, Kind>;
        constexpr unsigned bits = 8 * sizeof(Key);
        const auto size = static_cast<std::size_t>(job.to.size());
        auto* const from = reinterpret_cast<Key*>(const_cast<Bits*>(job.from.data()));
        auto* const to = reinterpret_cast<Key*>(job.to.data());
        if constexpr (Descends) return rocprim::radix_sort_keys_desc(storage, bytes, from, to, size, 0, bits, stream);
        else return rocprim::radix_sort_keys(storage, bytes, from, to, size, 0, bits, stream);
    }

    // Its first kernel moves all items to `storage`, so the output may be the input.
    template <class Key, class Value, class Less>
    static hipError_t run(void* storage, std::size_t& bytes, MergeSortJob<Key, Value, Less>& job, hipStream_t stream) {
        Key* const keys = job.keys.data();
        Value* const values = job.values.data();
        const auto size = static_cast<std::size_t>(job.keys.size());
        if constexpr (std::is_same_v<Value, NoValue>)
            return rocprim::merge_sort(storage, bytes, keys, keys, size, job.less, stream);
        else return rocprim::merge_sort(storage, bytes, keys, keys, values, values, size, job.less, stream);
    }
};
#endif

#if ANYLANE_HAS_SIM
// The simulator's sorts are one kernel of one thread. `run` hands it and its arguments to `launch`.
struct SimSorts {
    template <class Key, class Value, KeyKind Kind, bool Descends, class Launch>
    static void run(RadixSortJob<Key, Value, Kind, Descends>& job, const Launch& launch) {
        // The buffer that one pass per byte would end in, except for 8-byte keys, so that common types exercise both.
        job.result = sizeof(Key) == 2 || sizeof(Key) == 4 ? 0 : 1;
        const ByDigits less{std::uint64_t{1} << (8 * sizeof(Key) - 1), Kind, Descends};
        launch(Kernel<ByDigits>{less}, job.keys[0], job.values[0], job.keys[job.result], job.values[job.result]);
    }

    template <class Key, KeyKind Kind, bool Descends, class Launch>
    static void run(RadixCopyJob<Key, Kind, Descends>& job, const Launch& launch) {
        const ByDigits less{std::uint64_t{1} << (8 * sizeof(Key) - 1), Kind, Descends};
        launch(Kernel<ByDigits>{less}, job.from, View<NoValue>{}, job.to, View<NoValue>{});
    }

    template <class Key, class Value, class Less, class Launch>
    static void run(MergeSortJob<Key, Value, Less>& job, const Launch& launch) {
        launch(Kernel<Less>{job.less}, job.keys, job.values, job.keys, job.values);
    }

private:
    // The vendors' order.
    struct ByDigits {
        std::uint64_t sign;
        KeyKind kind;
        bool descends;

        std::uint64_t digits(std::uint64_t bits) const {
            if (kind == KeyKind::unsigned_integer) return bits;
            if (kind == KeyKind::signed_integer) return bits ^ sign;
            return bits > sign ? bits ^ (2 * sign - 1) : bits | sign;  // -0 gets the digits of +0
        }

        bool operator()(std::uint64_t a, std::uint64_t b) const {
            return descends ? digits(b) < digits(a) : digits(a) < digits(b);
        }
    };

    template <class Less>
    struct Kernel {
        static constexpr bool anylane_baseline_only = true;

        Less less;

        template <class Acc, class Source, class Key, class Value>
        ANYLANE_FN void operator()(const Acc&, View<Source> keys, View<Value> values, View<Key> sorted_keys,
                                   View<Value> sorted_values) const {
#if !ANYLANE_DEVICE_PASS
            const std::vector<Index> order = sorted_order(keys, less);
            permute(order, keys, sorted_keys);
            if constexpr (!std::is_same_v<Value, NoValue>) permute(order, values, sorted_values);
#endif
        }
    };

    template <class Key, class Less>
    static std::vector<Index> sorted_order(const View<Key>& keys, const Less& less) {
        std::vector<Index> order(static_cast<std::size_t>(keys.size()));
        for (Index i = 0; i < keys.size(); ++i) order.data()[i] = i;
        const Key* const first = &keys[0];
        // libstdc++ 12's std::stable_sort makes clang 19 warn, so the indices break ties.
        std::sort(order.begin(), order.end(), [&](Index a, Index b) {
            return a < b ? !less(first[b], first[a]) : a > b && less(first[a], first[b]);
        });
        return order;
    }

    template <class Source, class T>
    static void permute(const std::vector<Index>& order, const View<Source>& from, const View<T>& to) {
        const std::vector<T> before(&from[0], &from[0] + from.size());
        for (Index i = 0; i < to.size(); ++i) to[i] = before.data()[order.data()[i]];
    }
};
#endif

}  // namespace unit
}  // namespace anylane::detail
