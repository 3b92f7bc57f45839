// How a view meets std::span and std::mdspan, and types like them, with neither header included.
#pragma once

#include <anylane/core/shape.hpp>

#include <utility>

namespace anylane::detail {

template <class S>
concept SpanLike = requires(const S& span) {
    S::extent;
    { span.data() } -> std::same_as<typename S::element_type*>;
    span.size();
};

// With strides, over plain memory.
template <class M>
concept MdspanLike = requires(const M& span) {
    requires M::rank() > 0 && M::is_always_strided();
    requires std::same_as<typename M::reference, typename M::element_type&>;
    { span.data_handle() } -> std::convertible_to<typename M::element_type*>;
    span.extent(0);
    span.stride(0);
};

// Whether elements may be seen as `To`, which may add const.
template <class From, class To>
concept ViewableAs = std::same_as<From, To> || std::same_as<const From, To>;

template <MdspanLike M>
ANYLANE_HOST auto extents_of(const M& span) {
    Shape<M::rank()> shape{};
    for (int axis = 0; axis < shape.size(); ++axis) shape[axis] = static_cast<Index>(span.extent(axis));
    return shape;
}

// An axis that is never stepped along may have any stride, and gets the least pitch.
template <MdspanLike M>
ANYLANE_HOST auto pitches_of(const M& span) {
    const auto shape = extents_of(span);
    Shape<M::rank()> pitches{};
    Index least = 1;
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
        pitches[axis] = shape[axis] > 1 && shape.product() > 0 ? static_cast<Index>(span.stride(axis)) : least;
        least = pitches[axis] * shape[axis];
    }
    return pitches;
}

// A view's layout, in the form from which `layout_stride` makes its own.
template <class Extents>
struct PitchedMapping {
    struct layout_type {
        template <class Other>
        using mapping = PitchedMapping<Other>;
    };
    using extents_type = Extents;
    using index_type = typename Extents::index_type;

    static constexpr bool is_always_unique() { return true; }
    static constexpr bool is_always_exhaustive() { return false; }
    static constexpr bool is_always_strided() { return true; }

    ANYLANE_FN const Extents& extents() const { return sizes; }
    ANYLANE_FN index_type stride(std::size_t axis) const { return strides[axis]; }
    ANYLANE_FN index_type required_span_size() const { return span_size; }

    template <class... Indices>
    ANYLANE_FN index_type operator()(Indices... indices) const {
        std::size_t axis = 0;
        index_type offset = 0;
        ((offset += static_cast<index_type>(indices) * strides[axis++]), ...);
        return offset;
    }

    Extents sizes;
    index_type strides[Extents::rank()];
    index_type span_size;
};

// `span_size` counts the elements from the first to the last, gaps included.
template <MdspanLike M, class T, int... Axis>
ANYLANE_HOST M to_mdspan(T* data, const Shape<sizeof...(Axis)>& shape, const Shape<sizeof...(Axis)>& pitches,
                         Index span_size, std::integer_sequence<int, Axis...>) {
    using Extents = typename M::extents_type;
    using Number = typename Extents::index_type;
    using Mapping = typename M::mapping_type;
    const auto fits = [](Index value) { return std::cmp_less_equal(value, highest<Number>); };
    const auto allows = [](std::size_t fixed, Index extent) {
        return fixed == highest<std::size_t> || std::cmp_equal(fixed, extent);
    };
    if (!fits(span_size) ||
        !((fits(shape[Axis]) && fits(pitches[Axis]) && allows(Extents::static_extent(Axis), shape[Axis])) && ...))
        fail("View: the shape ", shape, " does not fit this mdspan's static extents or index type");

    const PitchedMapping<Extents> pitched{Extents(static_cast<Number>(shape[Axis])...),
                                          {static_cast<Number>(larger<Index>(1, pitches[Axis]))...},
                                          static_cast<Number>(span_size)};
    if constexpr (std::is_constructible_v<Mapping, PitchedMapping<Extents>>) {
        return M(data, Mapping(pitched));
    } else {
        const M span(data, Mapping(pitched.sizes));
        if (span_size > 0 && ((shape[Axis] > 1 && static_cast<Index>(span.stride(Axis)) != pitches[Axis]) || ...))
            fail("View: the pitches ", pitches, " are not those of this mdspan's layout; use layout_stride");
        return span;
    }
}

}  // namespace anylane::detail
