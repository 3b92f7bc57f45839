// An array with more elements around its edges.
#pragma once

#include <anylane/array/elementwise.hpp>
#include <anylane/array/lazy/padding.hpp>
#include <anylane/array/make.hpp>
#include <anylane/kernel/extended.hpp>

#include <initializer_list>

namespace anylane {
namespace detail {

struct AxisPadding {
    ANYLANE_HOST AxisPadding(Extent low, Extent high) : before(low.value), after(high.value) {}

    Index before;
    Index after;
};

// The widths of `pad`, in each form that NumPy takes, or as a `Shape`.
template <int Rank>
struct PadWidths {
    template <Integer I>
    ANYLANE_HOST PadWidths(I all) : PadWidths(all, all) {}

    ANYLANE_HOST PadWidths(Extent low, Extent high)
        : before(Shape<Rank>::all(low.value)), after(Shape<Rank>::all(high.value)) {}

    template <Integer I>
    ANYLANE_HOST PadWidths(const Vec<I, Rank>& each) : before(detail::to_shape(each)), after(before) {}

    ANYLANE_HOST PadWidths(std::initializer_list<AxisPadding> pairs) {
        if (pairs.size() != 1 && pairs.size() != Rank)
            fail("pad: ", pairs.size(), " pairs of widths do not suit the rank ", Rank,
                 "; give one pair, or one for each axis");
        for (int axis = 0; axis < Rank; ++axis) {
            const AxisPadding& own = pairs.begin()[pairs.size() == 1 ? 0 : axis];
            before[axis] = own.before;
            after[axis] = own.after;
        }
    }

    Shape<Rank> before;
    Shape<Rank> after;
};

template <int Rank>
ANYLANE_HOST Shape<Rank> padded_shape(const Shape<Rank>& source, const PadWidths<Rank>& widths,
                                      const Edges<Rank>& edges) {
    constexpr Index most = highest<Index> / 8;  // so that two mirrored periods fit too
    Shape<Rank> shape = Shape<Rank>::all(-1);
    for (int axis = 0; axis < Rank; ++axis) {
        const Index before = widths.before[axis];
        const Index after = widths.after[axis];
        if (!is_below(before, most) || !is_below(after, most) || source[axis] >= most) break;
        shape[axis] = before + source[axis] + after;
        if (source[axis] == 0 && shape[axis] > 0 && edges.of_axis[axis] != Addressing::border)
            fail("pad: axis ", axis, " of the shape ", source, " is empty, so only Addressing::border can extend it");
    }
    if (size_if_valid(shape, 1) < 0)
        fail("pad: the widths ", widths.before, " before and ", widths.after, " after the shape ", source,
             " are negative or too large for 64 bits");
    return shape;
}

}  // namespace detail

inline namespace ANYLANE_UNIT {

/// `x` with more elements on each side, as a lazy value. `widths` is one number, `{before, after}` for all axes, such a
/// pair for each axis, or a `Shape` with one number for each. `addressing` is one for all axes, or one for each in
/// braces. `value` lies beyond a `border`.
template <ArrayLike X, Element Value = ElementOf<X>, int Rank = X::rank>
auto pad(const X& x, const std::type_identity_t<detail::PadWidths<Rank>>& widths,
         const std::type_identity_t<detail::Edges<Rank>>& addressing = Addressing::border, const Value& value = {}) {
    namespace lazy = detail::lazy;
    using T = ElementOf<X>;
    const Shape<Rank> source = x.shape();
    const auto box = detail::box_at(-widths.before, detail::padded_shape(source, widths, addressing));
    const lazy::Broadcast<T> border{detail::border_value<T>("pad", value)};

    // Along a border, the nearest element is read and a mask discards it. That mask ignores the other axes.
    detail::Edges<Rank> edges = addressing;
    lazy::InsideLocator<Rank> inside{source};
    auto masked_box = box;
    for (int axis = 0; axis < Rank; ++axis) {
        if (edges.of_axis[axis] == Addressing::border) {
            edges.of_axis[axis] = Addressing::clamp_to_edge;
        } else {
            inside.source[axis] = 1;
            masked_box.origin[axis] = masked_box.directions[axis][axis] = 0;
        }
    }
    const auto mask_locator = lazy::mapped_locator(lazy::IdentityMap<Rank>{}, inside, source).remap(masked_box);
    using Mask = lazy::Generated<lazy::FalseThenTrue, std::remove_const_t<decltype(mask_locator)>>;
    auto values = detail::node_of(x).map_leaves([&]<class Inner>(const Inner& inner) {
        const lazy::EdgeLocator<Inner, Rank> outer{inner, source, edges, x.size() == 0};
        return lazy::mapped_locator(lazy::IdentityMap<Rank>{}, outer, source).remap(box);
    });

    // An empty operand has no nearest element, so it borrows one.
    Array<std::uint8_t> stand_in;
    if constexpr (detail::InMemory<X>) {
        if (x.size() == 0 && box.shape.product() > 0) {
            stand_in = anylane::zeros<std::uint8_t>(detail::home_queue("pad", x), decltype(values)::widest);
            void* const element = stand_in.anylane_view().data();
            values.visit_leaves([&](auto& leaf) { leaf.data = static_cast<decltype(leaf.data)>(element); });
        }
    }
    using Node = lazy::OpNode<T, lazy::Select, Mask, decltype(values), lazy::Broadcast<T>>;
    return lazy::ExpressionAccess::compute(Node{{{Mask{{}, mask_locator}}, {values}, {border}}, {}}, box.shape, x,
                                           stand_in);
}

}  // namespace unit
}  // namespace anylane
