// A sort on a GPU: the back end's sort or else the library's, and the kernels that convert the items to what it takes.
#pragma once

#include <anylane/algorithm/sort/items.hpp>
#include <anylane/algorithm/sort/merge_gpu.hpp>
#include <anylane/algorithm/sort/nans_gpu.hpp>
#include <anylane/backend/gpu/sort_tables.hpp>
#include <anylane/kernel/for_each.hpp>
#include <anylane/kernel/launch.hpp>

namespace anylane::detail {

// The vendors' sorts hold a tile of items in shared memory. Larger keys and values stay put while their indices move.
template <class T>
inline constexpr bool moves_in_gpu_sort = sizeof(T) <= 16;

struct EncodeKeys {
    template <class Code, class Bits>
    ANYLANE_INLINE void operator()(Index i, const Code& code, const View<Bits>& keys) const {
        keys[i] = code.encode(keys[i]);
    }
};

// `codes` may be `keys`, and `sorted_values` may be `values`.
struct DecodeKeys {
    template <class Code, class Bits, class Value>
    ANYLANE_INLINE void operator()(Index i, const Code& code, const View<Bits>& codes, const View<Value>& sorted_values,
                                   const View<Bits>& keys, const View<Value>& values) const {
        keys[i] = code.decode(codes[i]);
        if (sorted_values.data() != values.data()) copy_item(values, i, sorted_values, i);
    }
};

// Encodes keys in place and numbers them. Saves the values, and the keys whose code cannot be decoded.
struct EncodeIndexed {
    template <class Code, class Bits, class Value, class Position>
    ANYLANE_INLINE void operator()(Index i, const Code& code, const View<Bits>& keys, const View<Value>& values,
                                   const View<Bits>& saved_keys, const View<Value>& saved_values,
                                   const View<Position>& order) const {
        const Bits bits = keys[i];
        const Bits encoded = code.encode_tied(bits);
        if constexpr (Code::has_ties) {
            if (code.is_tied(encoded)) saved_keys[i] = bits;
        }
        keys[i] = encoded;
        saved_values[i] = values[i];
        order[i].words[0] = static_cast<typename Position::Word>(i);
    }
};

struct DecodeIndexed {
    template <class Code, class Bits, class Value, class Position>
    ANYLANE_INLINE void operator()(Index i, const Code& code, const View<Bits>& keys, const View<Value>& values,
                                   const View<Bits>& saved_keys, const View<Value>& saved_values,
                                   const View<Position>& order, const View<Bits>& codes) const {
        const auto source = static_cast<Index>(order[i].words[0]);
        Bits bits = code.decode(codes[i]);
        if constexpr (Code::has_ties) {
            if (code.is_tied(codes[i])) bits = saved_keys[source];
        }
        keys[i] = bits;
        values[i] = saved_values[source];
    }
};

struct CopyItems {
    template <class Bits, class Value>
    ANYLANE_INLINE void operator()(Index i, const View<Bits>& from_keys, const View<Value>& from_values,
                                   const View<Bits>& keys, const View<Value>& values) const {
        keys[i] = from_keys[i];
        copy_item(values, i, from_values, i);
    }
};

// With `Gathers`, copies the items at the indices in `order`. Otherwise copies them as they are, and sets `order[i]` to
// i.
template <bool Gathers>
struct CopyIndexed {
    template <class Key, class Value>
    ANYLANE_INLINE void operator()(Index i, const View<Index>& order, const View<Key>& from_keys,
                                   const View<Value>& from_values, const View<Key>& keys,
                                   const View<Value>& values) const {
        if constexpr (!Gathers) order[i] = i;
        copy_item(keys, i, from_keys, order[i]);
        copy_item(values, i, from_values, order[i]);
    }
};

struct CodeLess {
    template <class Bits>
    ANYLANE_INLINE bool operator()(Bits a, Bits b) const {
        return a < b;
    }
};

// Compares indices by their keys. A vendor's sort may also compare the padding of its last tile, which is any number.
template <class Key, class Less>
struct ByKeyAt {
    View<Key> keys;
    Less less;

    ANYLANE_INLINE bool operator()(Index a, Index b) const {
        return smaller(a, b) >= 0 && larger(a, b) < keys.size() && less(keys[a], keys[b]);
    }
};

inline namespace ANYLANE_UNIT {

// Enqueues `prepare()` and then the back end's sort. `prepare` is called after the temporary storage is allocated, so
// that running out of memory leaves no keys encoded.
template <class Job, class Prepare>
void enqueue_table_sort(Call call, [[maybe_unused]] Job& job, [[maybe_unused]] const Prepare& prepare) {
    with_gpu_table(call.queue.device(), [&]<class Api>(Api) {
#if ANYLANE_HAS_SIM
        if constexpr (Api::backend == Backend::sim) {
            prepare();
            SimSorts::run(job, [&](const auto& kernel, const auto&... views) {
                detail::launch_blocks(call, Grid{1, 1}, kernel, views...);
            });
        }
#endif
#if ANYLANE_HAS_VENDOR_SORTS
        if constexpr (Api::backend == Vendor::backend) {
            std::size_t bytes = 0;
            const auto run = [&](void* storage) {
                // The library returns and clears the thread's last error, which may be from a call of the user's. One
                // that has broken the device comes back.
                static_cast<void>(ANYLANE_VENDOR(GetLastError)());
                const Vendor::Status status =
                    VendorSorts::run(storage, bytes, job, call.queue.native<Vendor::NativeStream>());
                if (!VendorCalls::succeeded(status)) call.fail(ANYLANE_VENDOR(GetErrorString)(status));
            };
            run(nullptr);
            const Scratch<char> storage(call.queue, larger<Index>(static_cast<Index>(bytes), 1));
            prepare();
            const Span span = begin_kernel(call, signature<VendorSorts>());
            run(storage.view().data());
        }
#endif
    });
}

template <class Job, class Prepare>
void enqueue_merge_sort(Call call, Job& job, const Prepare& prepare) {
    if constexpr (has_sound_merge_sort) detail::enqueue_table_sort(call, job, prepare);
    else detail::enqueue_merge_passes(call, job, prepare);
}

template <class Bits, class Value, class Prepare>
void enqueue_code_sort(Call call, RadixSortJob<Bits, Value>& job, const Prepare& prepare) {
    if constexpr (has_table_sorts) {
        detail::enqueue_table_sort(call, job, prepare);
    } else {
        prepare();
        job.result = detail::merge_between(call, job.keys, job.values, CodeLess{});
    }
}

// `Position` is an unsigned type that can count the items.
template <class Position, class Code, class Bits, class Value>
void radix_sort_indexed(Call call, const Code& code, const View<Bits>& keys, const View<Value>& values) {
    const Index size = keys.size();
    const Scratch<Bits> key_room(call.queue, size);
    const Scratch<Plain<Position>> orders[] = {{call.queue, size}, {call.queue, size}};
    const Scratch<Bits> key_copy(call.queue, Code::has_ties ? size : 0);
    const Scratch<Value> value_copy(call.queue, size);
    const View<Bits> saved_keys = key_copy.view();
    const View<Value> saved_values = value_copy.view();
    RadixSortJob<Bits, Plain<Position>> job{{keys, key_room.view()}, {orders[0].view(), orders[1].view()}};
    enqueue_code_sort(call, job, [&] {
        loop<void>(call, keys.shape(), EncodeIndexed{}, code, keys, values, saved_keys, saved_values, job.values[0]);
    });
    loop<void>(call, keys.shape(), DecodeIndexed{}, code, keys, values, saved_keys, saved_values,
               job.values[job.result], job.keys[job.result]);
}

// Sorts the keys as they are, in the vendor's order. `room` is as large as they are.
template <KeyKind Kind, bool Descends, class Bits, class Value, class Prepare>
void radix_sort_in_place(Call call, const View<Bits>& keys, const View<Value>& values, const View<Bits>& room,
                         const Prepare& prepare) {
    const Scratch<Value> value_room(call.queue, values.size());
    RadixSortJob<Bits, Value, Kind, Descends> job{{keys, room}, {values, value_room.view()}};
    enqueue_table_sort(call, job, prepare);
    if (job.result != 0) loop<void>(call, keys.shape(), CopyItems{}, job.keys[1], job.values[1], keys, values);
}

inline Index nan_threads(const Queue& queue, Index keys) {
    return smaller(keys, Index{1024} * info_of(queue.device()).compute_units);
}

// Moves the NaNs that lead sorted keys to their end. `room` is as large as they are, and `leading` holds one number.
template <class Bits>
void rotate_nans(Call call, const RealCode<Bits>& code, const View<Bits>& keys, const View<Bits>& room,
                 const View<Index>& leading) {
    const Index threads = nan_threads(call.queue, keys.size());
    loop<void>(call, Shape<1>{threads}, RotateNans{}, threads, code, keys, room, leading);
    loop<void>(call, Shape<1>{threads}, CopyRotated{}, threads, keys, room, leading);
}

// Any values have room for an index of the keys.
template <bool Descends, class Bits, class Value>
void radix_sort_reals(Call call, const RealCode<Bits>& code, const View<Bits>& keys, const View<Value>& values) {
    const Scratch<Bits> key_room(call.queue, keys.size());
    const View<Bits> room = key_room.view();
    if constexpr (std::is_same_v<Value, NoValue>) {
        const Scratch<Index> leading(call.queue, 1);
        radix_sort_in_place<KeyKind::real, Descends>(call, keys, values, room, [] {});
        rotate_nans(call, code, keys, room, leading.view());
    } else {
        const Index threads = nan_threads(call.queue, keys.size());
        const Scratch<Bits> key_copy(call.queue, keys.size());
        const Scratch<Value> value_copy(call.queue, keys.size());
        const View<Bits> saved_keys = key_copy.view();
        const View<Value> saved_values = value_copy.view();
        radix_sort_in_place<KeyKind::real, Descends>(call, keys, values, room, [&] {
            loop<void>(call, keys.shape(), SaveNans<Value>{}, code, keys, values, saved_keys, saved_values);
        });
        loop<void>(call, Shape<1>{threads}, RestoreNans<Value>{}, threads, code, keys, values, saved_keys,
                   saved_values);
    }
}

// Sorts `from` into `keys`, which is other memory, with no copy first.
template <class Code, class Bits, KeyKind Kind, bool Descends>
    requires has_radix_sort<Bits, Kind>
void radix_sort_copy(Call call, const View<const Bits>& from, const View<Bits>& keys,
                     [[maybe_unused]] TypedMasks<Kind, Descends> masks) {
    RadixCopyJob<Bits, Kind, Descends> job{from, keys};
    enqueue_table_sort(call, job, [] {});
    if constexpr (Kind == KeyKind::real) {
        const Scratch<Bits> room(call.queue, keys.size());
        const Scratch<Index> leading(call.queue, 1);
        rotate_nans(call, Code(masks), keys, room.view(), leading.view());
    }
}

// Encodes the keys, so that one compiled sort serves all kinds of them, in both directions.
template <class Key, class Value, class Code, bool Tied>
void sort_on_gpu(Call call, const View<Key>& plain_keys, const View<Value>& values,
                 const ByCode<Code, Tied>& ordering) {
    using Bits = typename Code::Bits;
    const View<Bits> keys = view_as<Bits>(plain_keys);
    const Code code = ordering.code;
    if constexpr (Tied || !moves_in_gpu_sort<Value>) {
        if (keys.size() <= highest<std::uint32_t>) radix_sort_indexed<std::uint32_t>(call, code, keys, values);
        else radix_sort_indexed<std::uint64_t>(call, code, keys, values);
    } else {
        const Scratch<Bits> key_room(call.queue, keys.size());
        const Scratch<Value> value_room(call.queue, values.size());
        RadixSortJob<Bits, Value> job{{keys, key_room.view()}, {values, value_room.view()}};
        const bool encodes = Code::has_ties || code.flip != 0;
        enqueue_code_sort(call, job, [&] {
            if (encodes) loop<void>(call, keys.shape(), EncodeKeys{}, code, keys);
        });
        if (encodes || job.result != 0)
            loop<void>(call, keys.shape(), DecodeKeys{}, code, job.keys[job.result], job.values[job.result], keys,
                       values);
    }
}

// Spares the passes that encode and decode, wherever the vendor can sort the keys themselves.
template <KeyKind Kind, bool Descends, class Key, class Value, class Code, bool Tied>
void sort_numbers_on_gpu(Call call, const View<Key>& plain_keys, const View<Value>& values,
                         const ByCode<Code, Tied>& ordering, TypedMasks<Kind, Descends> /*masks*/) {
    using Bits = typename Code::Bits;
    [[maybe_unused]] const View<Bits> keys = view_as<Bits>(plain_keys);
    if constexpr (!has_radix_sort<Bits, Kind> || !moves_in_gpu_sort<Value> ||
                  (Tied && sizeof(Value) < sizeof(IndexIn<Value>))) {
        sort_on_gpu(call, plain_keys, values, ordering);
    } else if constexpr (Kind == KeyKind::real) {
        if constexpr (Tied && sizeof(IndexIn<Value>) < sizeof(Index)) {
            if (keys.size() > highest<IndexIn<Value>>)
                return radix_sort_indexed<std::uint64_t>(call, ordering.code, keys, values);
        }
        radix_sort_reals<Descends>(call, ordering.code, keys, values);
    } else {
        const Scratch<Bits> room(call.queue, keys.size());
        radix_sort_in_place<Kind, Descends>(call, keys, values, room.view(), [] {});
    }
}

template <class Key, class Value, class T, class Less>
void sort_on_gpu(Call call, const View<Key>& keys, const View<Value>& values, const ByComparator<T, Less>& less) {
#if ANYLANE_HAS_VENDOR_SORTS
    if (backend_of(call.queue.device()) == Vendor::backend && keys.size() > VendorSorts::longest_merge_sort)
        call.fail(keys.size(), " keys, but with a comparator this GPU sorts ", +VendorSorts::longest_merge_sort,
                  " at most; sort by a number instead");
#endif
    if constexpr (moves_in_gpu_sort<Key> && moves_in_gpu_sort<Value>) {
        MergeSortJob<Key, Value, ByComparator<T, Less>> job{keys, values, less};
        detail::enqueue_merge_sort(call, job, [] {});
    } else {
        const Scratch<Index> order(call.queue, keys.size());
        const Scratch<Key> key_copy(call.queue, keys.size());
        const Scratch<Value> value_copy(call.queue, values.size());
        const View<Key> saved_keys = key_copy.view();
        const View<Value> saved_values = value_copy.view();
        MergeSortJob<Index, NoValue, ByKeyAt<Key, ByComparator<T, Less>>> job{order.view(), {}, {keys, less}};
        detail::enqueue_merge_sort(call, job, [&] {
            loop<void>(call, keys.shape(), CopyIndexed<false>{}, job.keys, keys, values, saved_keys, saved_values);
        });
        loop<void>(call, keys.shape(), CopyIndexed<true>{}, job.keys, saved_keys, saved_values, keys, values);
    }
}

}  // namespace unit
}  // namespace anylane::detail
