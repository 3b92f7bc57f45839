// The tree that an expression sends to a kernel: memory, constants and calls.
//
// A node has a `value_type`, `load(at)`, the bytes of its `widest` element, `visit_leaves(visit)` and
// `map_leaves(change)`. Bools travel as masks of any type.
#pragma once

#include <anylane/array/lazy/locate.hpp>
#include <anylane/kernel/bound.hpp>

// A rare path's loop over lanes: a CPU keeps it short, and a GPU keeps the lanes in registers.
#if ANYLANE_DEVICE_PASS
#define ANYLANE_EACH_LANE _Pragma("unroll")
#elif defined(__clang__)
#define ANYLANE_EACH_LANE _Pragma("clang loop unroll(disable) vectorize(disable)")
#else
#define ANYLANE_EACH_LANE
#endif

namespace anylane::detail::lazy {

// A pack's elements in memory.
template <class T, int N>
struct Spilled {
    static_assert(std::is_default_constructible_v<T>, "anylane: an expression's elements need a default constructor");

    alignas(pack_alignment<T, N>) Storage<T> lanes[N];

    ANYLANE_INLINE T* data() { return &lanes[0].value; }
};

// Room that is not cleared, as a Storage would be in every pass of a loop.
template <class T, int N>
    requires std::is_trivially_default_constructible_v<T>
struct Spilled<T, N> {
    alignas(pack_alignment<T, N>) T lanes[N];

    ANYLANE_INLINE T* data() { return lanes; }
};

// A whole pack's lanes, where every leaf is known to be strided and to hold them side by side or broadcast one.
template <class At>
struct Adjacent : At {
    using At::At;
};

template <class T, class Locator>
struct Leaf {
    using element_type = T;
    using value_type = std::remove_const_t<T>;
    static constexpr std::size_t widest = sizeof(T);

    T* data;
    Locator locator;

    template <class At>
    ANYLANE_INLINE T* row_at(const Adjacent<At>& at) const {
        auto row = to_shape(at.index());
        row[At::rank - 1] = 0;
        check_reachable(data);
        return data + locator.offset(row);
    }

    template <class At>
    ANYLANE_INLINE auto load(const Adjacent<At>& at) const {
        if (__builtin_expect(locator.steps[At::rank - 1] == 0, 0)) return PackAt<value_type, At>(*row_at(at));
        return PackAt<value_type, At>::load(row_at(at) + to_shape(at.index())[At::rank - 1]);
    }

    // On a CPU, lanes that are not a whole pack of neighbours meet in a buffer, so that one load ends every path.
    template <class At>
    ANYLANE_INLINE auto load(const At& at) const {
        using Pack = PackAt<value_type, At>;
        const auto first = to_shape(at.index());
        const Run run = locator.run(first, along_row<At::rank>(1), at.count());
        Spilled<value_type, At::size()> buffer;
        const value_type* from = buffer.data();
        check_reachable(data);
        if (__builtin_expect(run.is_straight && run.step == 1, 1)) {
            if constexpr (ANYLANE_DEVICE_PASS) return lanes_at(data + run.offset, at).load(at.to(0));
            else if (at.count() == At::size()) from = data + run.offset;
            else lanes_at(data + run.offset, at).load(at.to(0)).store(buffer.data());
        } else if (run.is_straight && run.step == 0) {
            Pack(data[run.offset]).store(buffer.data());
        } else {
            ANYLANE_EACH_LANE
            for (int lane = 0; lane < At::size(); ++lane)
                buffer.data()[lane] = data[offset_of(first, run, lane < at.count() ? lane : 0)];
        }
        return Pack::load(ANYLANE_DEVICE_PASS ? buffer.data() : from);
    }

    template <class At>
    ANYLANE_INLINE void store(const At& at, const PackAt<value_type, At>& values) const {
        const auto first = to_shape(at.index());
        const Run run = locator.run(first, along_row<At::rank>(1), at.count());
        check_reachable(data);
        if (__builtin_expect(run.is_straight && run.step == 1, 1)) {
            if (at.count() == At::size()) return detail::store_whole(data + run.offset, values);
            return lanes_at(data + run.offset, at).store(at.to(0), values);
        }
        Spilled<value_type, At::size()> buffer;
        values.store(buffer.data());
        ANYLANE_EACH_LANE
        for (int lane = 0; lane < At::size(); ++lane)
            if (lane < at.count()) data[offset_of(first, run, lane)] = buffer.data()[lane];
    }

    template <class Visit>
    ANYLANE_HOST void visit_leaves(const Visit& visit) {
        visit(*this);
    }

    // `change` makes a new locator of the old one.
    template <class Change>
    ANYLANE_HOST auto map_leaves(const Change& change) const {
        return Leaf<T, decltype(change(locator))>{data, change(locator)};
    }

private:
    template <class U, class At>
    ANYLANE_INLINE static View<U> lanes_at(U* first, const At& at) {
        return {Unchecked{}, first, at.count(), 1};
    }

    template <int Rank>
    ANYLANE_INLINE Index offset_of(const Point<Rank>& first, const Run& run, int lane) const {
        return run.is_straight ? run.offset + lane * run.step : locator.offset(first + along_row<Rank>(lane));
    }
};

#undef ANYLANE_EACH_LANE

template <class Node>
inline constexpr bool is_leaf = false;
template <class T, class Locator>
inline constexpr bool is_leaf<Leaf<T, Locator>> = true;

template <class Node>
inline constexpr bool is_strided = false;
template <class T, int Rank>
inline constexpr bool is_strided<Leaf<T, Ramp<Rank>>> = true;

template <class Node>
inline constexpr bool is_writable = false;
template <class T, class Locator>
inline constexpr bool is_writable<Leaf<T, Locator>> = !std::is_const_v<T>;

// So that writable and constant operands share their kernels.
template <class Node>
ANYLANE_HOST auto read_only(const Node& node) {
    if constexpr (is_leaf<Node>)
        return Leaf<const typename Node::value_type, decltype(node.locator)>{node.data, node.locator};
    else return node;
}

template <class T>
struct Repeated {
    using value_type = T;
    static constexpr std::size_t widest = sizeof(T);

    T value;

    template <class At>
    ANYLANE_INLINE auto load(const At& /*at*/) const {
        return PackAt<T, At>(value);
    }

    template <class Visit>
    ANYLANE_HOST void visit_leaves(const Visit& /*visit*/) {}

    template <class Change>
    ANYLANE_HOST Repeated map_leaves(const Change& /*change*/) const {
        return *this;
    }
};

// `op(at, packs...)` gives a pack of T.
template <class T, class Op, class Indices, class... Nodes>
struct CallOf;

template <class T, class Op, class... Nodes>
using Call = CallOf<T, Op, std::make_integer_sequence<int, sizeof...(Nodes)>, Nodes...>;

template <class T, class Op, int... I, class... Nodes>
struct CallOf<T, Op, std::integer_sequence<int, I...>, Nodes...> {
    using value_type = T;
    static constexpr std::size_t widest = [] {
        std::size_t bytes = sizeof(T);
        ((bytes = larger(bytes, Nodes::widest)), ...);
        return bytes;
    }();

    struct Children : Slot<I, Nodes>... {};

    Children children;
    Op op;

    template <class At>
    ANYLANE_INLINE auto load(const At& at) const {
        return op(at, static_cast<const Slot<I, Nodes>&>(children).value.load(at)...);
    }

    template <class Visit>
    ANYLANE_HOST void visit_leaves(const Visit& visit) {
        (static_cast<Slot<I, Nodes>&>(children).value.visit_leaves(visit), ...);
    }

    template <class Change>
    ANYLANE_HOST auto map_leaves(const Change& change) const {
        using Changed = Call<T, Op, decltype(std::declval<Nodes>().map_leaves(change))...>;
        return Changed{{{static_cast<const Slot<I, Nodes>&>(children).value.map_leaves(change)}...}, op};
    }
};

// Whether every leaf is strided.
template <class Node>
inline constexpr bool all_strided = is_strided<Node> || !is_leaf<Node>;
template <class T, class Op, class Indices, class... Nodes>
inline constexpr bool all_strided<CallOf<T, Op, Indices, Nodes...>> = (all_strided<Nodes> && ...);

// Moves axes into the last one for as long as every ramp of every node allows. The order of the elements is kept.
template <int Rank, class... Nodes>
ANYLANE_HOST void join_axes([[maybe_unused]] Shape<Rank>& shape, [[maybe_unused]] Nodes&... nodes) {
    if constexpr (Rank > 1) {
        const auto each_ramp = [&](const auto& visit) {
            (nodes.visit_leaves([&](auto& leaf) { leaf.locator.visit_ramps(visit); }), ...);
        };
        constexpr int last = Rank - 1;
        for (int axis = last - 1; axis >= 0; --axis) {
            if (shape[axis] == 1) continue;
            bool follows = true;
            each_ramp([&](Ramp<Rank>& ramp) {
                if (shape[last] == 1) ramp.steps[last] = ramp.steps[axis];
                follows = follows && ramp.steps[axis] == ramp.steps[last] * shape[last];
            });
            if (!follows) return;
            shape[last] *= std::exchange(shape[axis], 1);
        }
    }
}

// A node with its shape, as a LazyRange.
template <class Node, int Rank>
struct Range {
    using value_type = typename Node::value_type;
    using is_lazy = std::true_type;
    static constexpr int rank = Rank;

    Node node;
    Shape<Rank> extents;

    ANYLANE_INLINE Shape<Rank> shape() const { return extents; }
    ANYLANE_INLINE Index size() const { return extents.product(); }

    // As a pack of one, which wraps and rounds like any other.
    ANYLANE_INLINE value_type operator[](const Point<Rank>& point) const {
        if constexpr (is_leaf<Node>) {
            check_reachable(node.data);
            return node.data[node.locator.offset(point)];
        } else {
            const auto one = node.load(Lanes<int, 1, isa::Reference, Rank, false>(point));
            return one[0];
        }
    }

    template <AnyLanes At>
    ANYLANE_INLINE PackAt<value_type, At> load(const At& at) const {
        return node.load(at);
    }
};

}  // namespace anylane::detail::lazy
