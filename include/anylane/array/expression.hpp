// Expression: values that are computed, or memory that is looked at, only when they are assigned.
#pragma once

#include <anylane/array/array.hpp>
#include <anylane/array/lazy/nodes.hpp>

namespace anylane {
namespace detail::lazy {

// Null for a View's memory, which nothing keeps alive.
using Owner = SharedPtr<Allocation>;

template <class Locator>
inline constexpr int picks_in = 0;
template <class Map, class Inner, int Rank>
inline constexpr int picks_in<Through<Map, Inner, Rank>> = picks_in<Inner> + std::is_same_v<Map, Picked<Map::rank>>;

// An upper bound on the arrays that a node refers to.
template <class Node>
inline constexpr int owners_of = 0;
template <class T, class Locator>
inline constexpr int owners_of<Leaf<T, Locator>> = 1 + picks_in<Locator>;
template <class T, class Op, class Indices, class... Nodes>
inline constexpr int owners_of<CallOf<T, Op, Indices, Nodes...>> = (0 + ... + owners_of<Nodes>);

// An array or a Subarray whose elements a strided node may refer to.
template <class Other, class Node>
concept SeenAs = is_strided<Node> && AnyArray<Other> &&
                 std::is_same_v<decltype(Node::locator), Ramp<std::remove_cvref_t<Other>::rank>> &&
                 (std::is_same_v<typename Node::element_type, typename ViewOf<Other>::element_type> ||
                  std::is_same_v<typename Node::element_type, const ValueOf<Other>>);

// The parts of an expression, for the functions that build one from another.
struct Inside {
    template <class E>
    ANYLANE_HOST static const auto& node(const E& expression) {
        return expression.node_;
    }

    template <class E>
    ANYLANE_HOST static const auto& owners(const E& expression) {
        if constexpr (E::owner_count == 1) return reinterpret_cast<const Owner(&)[1]>(expression.state_);
        else return expression.state_;
    }

    // The expression of `node`, which keeps alive all that `sources` do.
    template <class Node, int Rank, class... Sources>
    ANYLANE_HOST static Expression<Node, Rank> make(const Node& node, const Shape<Rank>& shape,
                                                    const Sources&... sources) {
        Expression<Node, Rank> result(node, shape);
        Owner* next = nullptr;
        if constexpr (owners_of<Node> == 1) next = &result.state_;
        else next = result.state_;
        [[maybe_unused]] const auto keep = [&]<class Source>(const Source& source) {
            if constexpr (std::is_same_v<Source, Owner>) *next++ = source;
            else if constexpr (std::is_base_of_v<Tag, Source>)
                for (const Owner& owner : owners(source)) *next++ = owner;
        };
        (keep(sources), ...);
        return result;
    }
};

}  // namespace detail::lazy

/// What operators, functions and indexing of arrays give. It keeps its operands alive, and reads them when it is
/// assigned, printed, reduced or downloaded. One that only selects elements of a writable array can be assigned to.
template <class Node, int Rank>
class Expression : public detail::lazy::Indexable<Expression<Node, Rank>> {
public:
    using value_type = typename Node::value_type;
    using anylane_owns_memory = std::true_type;
    static constexpr int rank = Rank;

    // A move copies too, so that none is left with memory that it does not keep alive.
    Expression(const Expression&) = default;
    ~Expression() = default;

    /// A `Subarray` is also made from a whole array, and adds `const`.
    template <detail::lazy::SeenAs<Node> Other>
        requires(!std::is_same_v<std::remove_cvref_t<Other>, Expression>)
    ANYLANE_HOST Expression(Other&& other) : shape_(other.shape()), state_(detail::Access::state(other)) {
        const auto whole = other.slice();
        node_ = {detail::lazy::Inside::node(whole).data, detail::lazy::Inside::node(whole).locator};
    }

    /// Writes `values`, broadcast to this shape, to the elements that were selected.
    template <class Values>
    ANYLANE_HOST Expression& operator=(const Values& values) {
        assign_selected(*this, values);
        return *this;
    }

    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the sides of any assignment may overlap
    ANYLANE_HOST Expression& operator=(const Expression& values) {
        assign_selected(*this, values);
        return *this;
    }

    ANYLANE_HOST Shape<Rank> shape() const { return shape_; }
    ANYLANE_HOST Index size() const { return shape_.product(); }

    /// That of its first array.
    ANYLANE_HOST Queue queue() const { return queue_for(*this); }

    /// A `Subarray`'s memory, as kernels and algorithms take it. Throws unless its strides are those of a `View`.
    ANYLANE_HOST auto view() const
        requires detail::lazy::is_strided<Node>
    {
        using Result = View<typename Node::element_type, Rank>;
        if (size() == 0) return Result(detail::Unchecked{}, node_.data, shape_, detail::dense_pitches(shape_));
        Shape<Rank> pitches = node_.locator.steps;
        Index inner = 1;
        for (int axis = Rank - 1; axis >= 0; --axis) {
            if (shape_[axis] == 1) pitches[axis] = inner;
            if (pitches[axis] < inner || pitches[Rank - 1] != 1)
                detail::fail("view: a slice of the shape ", shape_, " with the strides ", node_.locator.steps,
                             " does not run along its rows, as a View must; copy it to an Array first");
            inner = pitches[axis] * shape_[axis];
        }
        return Result(detail::Unchecked{}, node_.data + node_.locator.start, shape_, pitches);
    }

private:
    friend detail::Access;
    friend detail::lazy::Inside;
    static constexpr int owner_count = detail::lazy::owners_of<Node>;

    ANYLANE_HOST Expression(const Node& node, const Shape<Rank>& shape) : node_(node), shape_(shape) {}

    Node node_;
    Shape<Rank> shape_;
    std::conditional_t<owner_count == 1, detail::lazy::Owner, detail::lazy::Owner[owner_count]> state_;
};

/// Elements of an array at any strides: what `slice`, `row`, `col`, `transpose` and `flip` give. It keeps that memory
/// alive. Copying one shares the elements, and assigning to one writes them.
template <Element T, int Rank = 1>
using Subarray = Expression<detail::lazy::Leaf<T, detail::lazy::Ramp<Rank>>, Rank>;

}  // namespace anylane
