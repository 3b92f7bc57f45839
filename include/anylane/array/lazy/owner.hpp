// What an expression holds of each of its arrays, and which of their bytes it uses.
#pragma once

#include <anylane/array/lazy/nodes.hpp>

namespace anylane::detail::lazy {

// The bytes of its array that a leaf covers at `shape`, which is not empty.
template <class T, class Locator, int Rank>
ANYLANE_HOST ByteRegion region_of(const Leaf<T, Locator>& leaf, const Shape<Rank>& shape) {
    constexpr Index bytes = sizeof(T);
    if constexpr (is_strided<Leaf<T, Locator>>) {
        return strided_region(leaf.locator.start, &shape[0], &leaf.locator.strides[0], Rank, bytes);
    } else {
        const OffsetRange bounds = leaf.locator.bounds(shape);
        return ByteRegion::between(bounds.low * bytes, (bounds.high + 1) * bytes);
    }
}

// Sets the bytes that a leaf of the type `Node` uses at a shape. The two are passed with their types erased.
template <class Node, int Rank>
[[gnu::noinline]] ANYLANE_HOST void set_use(ArrayUse& use, Allocation& memory, const void* node, const void* extents) {
    using T = typename Node::value_type;
    const Node& leaf = *static_cast<const Node*>(node);
    const Shape<Rank>& shape = *static_cast<const Shape<Rank>*>(extents);
    const auto bytes = static_cast<Index>(memory.block.bytes);
    use.memory = &memory;
    use.is_whole = false;
    if constexpr (is_strided<Node>)
        use.is_whole = shape.product() * Index{sizeof(T)} == bytes && leaf.locator.is_dense(shape);
    if (use.is_whole) return;
    // Built in place, since copying it would stall on the stores that have just set its fields.
    new (&use.region) ByteRegion{shape.product() > 0 ? lazy::region_of(leaf, shape) : ByteRegion::between(-1, -1)};
    use.is_whole = use.region.run == bytes;
}

struct Owner {
    static constexpr Index unwatched = -1;

    // These two record the write count when a computed value is built. An operand that is already watched keeps its
    // count.
    ANYLANE_HOST void watch_whole() {
        if (memory && writes_seen == unwatched) writes_seen = writes();
    }

    template <class Node, int Rank>
    [[gnu::noinline]] ANYLANE_HOST void watch_leaf(const Node& leaf, const Shape<Rank>& shape) {
        if (!memory || writes_seen != unwatched) return;
        ArrayUse use;
        lazy::set_use<Node, Rank>(use, *memory, &leaf, &shape);
        if (!use.is_whole) slice = watch_slice(*memory, use.region);
        writes_seen = writes();
    }

    // Throws if the array was written since. A nested call skips the check, which the outermost has made.
    ANYLANE_HOST void check_fresh(const char* call) const {
        if (writes_seen != unwatched && (writes() != writes_seen || (slice && slice->is_written.load())) &&
            this_thread.call == nullptr)
            fail(call, ": an operand of this expression was written after the expression was made; keep its values in "
                       "an Array, as in `Array mask = x < 0`, or make the expression again");
    }

    ANYLANE_HOST void check_outlives_slice() const {
        if (memory && (is_of_temporary || memory.is_only_owner()))
            fail(
                "view: this slice is of a temporary Array, which would be gone before the view is used; keep the Array "
                "or the slice in a variable");
    }

    SharedPtr<Allocation> memory;  // null for a View's, which nothing keeps alive
    SharedPtr<SliceWatch> slice;   // if it watches only part
    Index writes_seen = unwatched;
    bool is_of_temporary = false;

private:
    ANYLANE_HOST Index writes() const {
        return memory->whole_writes.load() + (slice ? 0 : memory->partial_writes.load());
    }
};

struct LeafInMemory {
    const void* data;  // its array's first element
    const void* leaf;
    void (*set_use)(ArrayUse& use, Allocation& memory, const void* leaf, const void* shape);
};

// Adds a use for each owner. A leaf is matched to its owner by `data`. An owner with no leaf holds an index array.
// `use_of` has a null for each owner.
[[gnu::noinline]] ANYLANE_HOST void add_listed_uses(const char* call, ArrayUse*& next, const LeafInMemory* leaf,
                                                    Index leaf_count, const void* shape, const Owner* owners,
                                                    ArrayUse** use_of, int count, bool writes) {
    for (int index = 0; index < count; ++index) owners[index].check_fresh(call);
    for (const LeafInMemory* const last = leaf + leaf_count; leaf != last; ++leaf) {
        const auto is_its_owner = [&](int index) {
            return owners[index].memory && owners[index].memory->block.data == leaf->data;
        };
        int index = 0;
        while (index < count && (use_of[index] != nullptr || !is_its_owner(index))) ++index;
        if (index < count) {
            next->writes = writes;
            leaf->set_use(*(use_of[index] = next++), *owners[index].memory, leaf->leaf, shape);
            continue;
        }
        // No owner is left, so a View of the same array is among the leaves, and may have taken this leaf's owner.
        for (index = 0; index < count; ++index)
            if (is_its_owner(index)) use_of[index]->is_whole = true;
    }
    for (int index = 0; index < count; ++index)
        if (use_of[index] == nullptr) add_whole_use(next, owners[index].memory.get(), false);
}

template <int Rank>
struct ListLeaf {
    LeafInMemory*& next;

    template <class Node>
    ANYLANE_HOST void operator()(const Node& leaf) const {
        *next++ = {leaf.data, &leaf, set_use<Node, Rank>};
    }
};

template <class Node, int Rank, int Count>
ANYLANE_HOST void add_leaf_uses(const char* call, ArrayUse*& next, const Node& node, const Shape<Rank>& shape,
                                const Owner (&owners)[Count], bool writes) {
    ArrayUse* use_of[Count] = {};
    LeafInMemory leaves[larger(1, +Node::leaves)];
    leaves[0] = {};  // or g++ warns where no leaf is in memory
    LeafInMemory* last = leaves;
    const_cast<Node&>(node).visit_leaves(ListLeaf<Rank>{last});
    add_listed_uses(call, next, leaves, last - leaves, &shape, owners, use_of, Count, writes);
}

}  // namespace anylane::detail::lazy
