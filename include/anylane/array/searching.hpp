// Where elements are: those that are not zero, and values within a sorted table, to insert or to interpolate them.
#pragma once

#include <anylane/array/folding.hpp>
#include <anylane/array/item.hpp>
#include <anylane/array/take.hpp>

namespace anylane {

/// Whether `searchsorted` puts a value before the elements that equal it, or after them.
enum class Side : std::uint8_t { left, right };

namespace detail {

// What `nonzero` gives: an array of indices for each axis.
template <int Rank>
struct IndicesByAxis {
    Array<Index> anylane_axes[Rank];

    ANYLANE_HOST static constexpr int size() { return Rank; }

    ANYLANE_HOST Array<Index>& operator[](Index axis) & { return anylane_axes[place_of(axis)]; }
    ANYLANE_HOST const Array<Index>& operator[](Index axis) const& { return anylane_axes[place_of(axis)]; }
    // A reference would outlive a temporary.
    ANYLANE_HOST Array<Index> operator[](Index axis) && { return std::move(anylane_axes[place_of(axis)]); }

    template <std::size_t Number>
    ANYLANE_HOST Array<Index>& get() {
        return anylane_axes[Number];
    }
    template <std::size_t Number>
    ANYLANE_HOST const Array<Index>& get() const {
        return anylane_axes[Number];
    }

private:
    ANYLANE_HOST static Index place_of(Index axis) {
        if (axis < -Rank || axis >= Rank)
            fail("nonzero: there is no axis ", axis, "; give one from ", -Rank, " to ", Rank - 1);
        return axis < 0 ? axis + Rank : axis;
    }
};

template <class T>
concept OrderedScalar = NumericScalar<T> && !ComplexNumber<T> && sizeof(T) <= 8;

// The real type in which NumPy would compare or interpolate these, but at least float.
template <class... T>
using RealFor = std::conditional_t<((sizeof(T) <= 2 || std::is_same_v<T, float>) && ...), float, double>;

// Whether an element of a sorted table comes before the place of a value.
struct IsBefore {
    Side side;

    template <class A, class B>
    ANYLANE_INLINE bool operator()(const A& element, const B& value) const {
        if constexpr (!std::is_same_v<A, B> && (AnyReal<A> || AnyReal<B>))
            return (*this)(static_cast<RealFor<A, B>>(element), static_cast<RealFor<A, B>>(value));
        else return side == Side::left ? LessWithNanLast{}(element, value) : !LessWithNanLast{}(value, element);
    }
};

// Each operation is rounded, in NumPy's order.
template <Real T>
struct Interpolate {
    static constexpr bool anylane_baseline_only = true;

    bool has_outer_values;
    T left;
    T right;

    ANYLANE_INLINE void operator()(Index i, const View<T>& out, const View<const T>& x, const View<const T>& xp,
                                   const View<const T>& fp) const {
        out[i] = at(x[i], xp, fp);
    }

    ANYLANE_INLINE T at(T x, const View<const T>& xp, const View<const T>& fp) const {
        const Index last = xp.size() - 1;
        if (detail::is_nan(x)) return x;
        if (x < xp[0]) return has_outer_values ? left : fp[0];
        if (x > xp[last]) return has_outer_values ? right : fp[last];
        Index j = 0;
        for (Index count = xp.size(); count > 1; count -= count / 2) j += xp[j + count / 2] <= x ? count / 2 : 0;
        if (j == last || xp[j] == x) return fp[j];

        const T slope = (fp[j + 1] - fp[j]) / (xp[j + 1] - xp[j]);
        // An infinity gives NaN from one end of the interval, and perhaps not from the other.
        T y = detail::rounded_scalar_product(slope, x - xp[j]) + fp[j];
        if (detail::is_nan(y)) y = detail::rounded_scalar_product(slope, x - xp[j + 1]) + fp[j + 1];
        return detail::is_nan(y) && fp[j] == fp[j + 1] ? fp[j] : y;
    }
};

inline namespace ANYLANE_UNIT {

// The elements of `x` as T, in contiguous memory at rank 1.
template <class T, ArrayLike X>
Subarray<const T> dense_row(Call call, const X& x) {
    if constexpr (std::is_same_v<T, ElementOf<X>>) {
        const auto values = detail::dense(call, x);
        const lazy::Leaf<const T, Layout<1>> row{values.anylane_strided().data(), {0, {1}}};
        return lazy::ExpressionAccess::make(row, Shape<1>{x.size()}, values);
    } else {
        return detail::dense_row<T>(call, lazy::evaluated<T>(call, x));
    }
}

// An array of one element, for a call that waits.
template <class T>
Array<T> array_of_one(Call call, const T& value) {
    check_may_wait(call.name);
    return anylane::upload(call.queue, {value});
}

template <class Table, class Values>
Array<Index, Values::rank> sorted_places(Call call, const Table& sorted, const Values& values, Side side) {
    static_assert(Table::rank == 1, "anylane: searchsorted takes the sorted array first, and that has rank 1");
    auto result = detail::result_array<Index>(call.queue, values.shape());
    const Uses uses(call, sorted, values, Written{result});
    const auto table = detail::dense_row<ElementOf<Table>>(call, sorted);
    const auto keys = detail::dense_row<ElementOf<Values>>(call, values);
    const auto table_view = table.anylane_view();
    const auto key_view = keys.anylane_view();
    const View<Index> places(result.anylane_view().data(), result.size());
    detail::loop<int>(call, places.shape(), LowerBounds<IsBefore>{{side}}, table_view, key_view, places);
    return result;
}

template <class T, class X, class Xp, class Fp>
Array<T, X::rank> interpolated(Call call, const X& x, const Xp& xp, const Fp& fp, const Interpolate<T>& kernel) {
    static_assert(Xp::rank == 1 && Fp::rank == 1, "anylane: interp takes (x, xp, fp), and the last two have rank 1");
    if (xp.size() != fp.size() || xp.size() == 0)
        call.fail("there are ", xp.size(), " points and ", fp.size(),
                  " values; give as many of each, and at least one");
    auto result = detail::result_array<T>(call.queue, x.shape());
    const Uses uses(call, x, xp, fp, Written{result});
    const Subarray<const T> rows[] = {detail::dense_row<T>(call, x), detail::dense_row<T>(call, xp),
                                      detail::dense_row<T>(call, fp)};
    const View<const T> views[] = {rows[0].anylane_view(), rows[1].anylane_view(), rows[2].anylane_view()};
    const View<T> out(result.anylane_view().data(), result.size());
    detail::loop<void>(call, out.shape(), kernel, out, views[0], views[1], views[2]);
    return result;
}

template <class X, class Xp, class Fp>
auto interpolate(const X& x, const Xp& xp, const Fp& fp, bool has_outer_values, double left, double right) {
    using Place = typename std::conditional_t<ArrayLike<X>, lazy::ValueIn<X>, std::type_identity<float>>::type;
    using Own = RealFor<Place, ElementOf<Xp>, ElementOf<Fp>>;
    using T = std::conditional_t<AnyReal<ElementOf<Fp>>, Own, double>;
    const auto queue = detail::queue_of("interp", x, xp, fp);
    const Call call{"interp", queue};
    const Interpolate<T> kernel{has_outer_values, static_cast<T>(left), static_cast<T>(right)};
    if constexpr (ArrayLike<X>) return detail::interpolated(call, x, xp, fp, kernel);
    else
        return anylane::item(detail::interpolated(call, detail::array_of_one(call, static_cast<T>(x)), xp, fp, kernel));
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// Waits, and returns the row-major offsets of the elements that are true or not zero. NaN is not zero.
template <detail::NumericArray X>
[[nodiscard]] Array<Index> flatnonzero(const X& x) {
    return detail::lazy::true_offsets({"flatnonzero", detail::queue_of("flatnonzero", x)}, x);
}

/// The same as an `Array<Index>` for each axis: `auto [rows, columns] = nonzero(x)`, or `nonzero(x)[0]`.
template <detail::NumericArray X>
[[nodiscard]] detail::IndicesByAxis<X::rank> nonzero(const X& x) {
    const auto queue = detail::queue_of("nonzero", x);
    const detail::Call call{"nonzero", queue};
    detail::IndicesByAxis<X::rank> result;
    result[0] = detail::lazy::true_offsets(call, x);
    if constexpr (X::rank > 1) {
        for (int axis = X::rank - 1; axis > 0; --axis) {
            result[axis] = detail::lazy::evaluated<Index>(call, result[0] % x.shape()[axis]);
            result[0] /= x.shape()[axis];
        }
    }
    return result;
}

/// For each of `values`, the index at which it would keep the ascending array `sorted` in order, where NaN comes last.
/// It does not wait.
template <detail::OrderedArray Table, detail::OrderedArray Values>
[[nodiscard]] Array<Index, Values::rank> searchsorted(const Table& sorted, const Values& values,
                                                      Side side = Side::left) {
    return detail::sorted_places({"searchsorted", detail::queue_of("searchsorted", sorted, values)}, sorted, values,
                                 side);
}

/// The same for one value. It waits.
template <detail::OrderedArray Table, detail::OrderedScalar Value>
[[nodiscard]] Index searchsorted(const Table& sorted, Value value, Side side = Side::left) {
    const auto queue = detail::queue_of("searchsorted", sorted);
    const detail::Call call{"searchsorted", queue};
    if constexpr (detail::AnyReal<ElementOf<Table>> && sizeof(ElementOf<Table>) <= 4 && sizeof(Value) >= 4) {
        // The device needs no double: no element lies between the value and the nearest float.
        const auto wanted = static_cast<double>(value);
        const auto nearest = static_cast<float>(wanted);
        if (double{nearest} > wanted) side = Side::left;
        else if (double{nearest} < wanted) side = Side::right;
        return anylane::item(detail::sorted_places(call, sorted, detail::array_of_one(call, nearest), side));
    } else {
        return anylane::item(detail::sorted_places(call, sorted, detail::array_of_one(call, value), side));
    }
}

/// The piecewise linear function through the points (`xp`, `fp`), at each element of `x`. `xp` ascends, which is not
/// checked. Beyond its ends the result is that of the nearer end. It is float if `fp` is real and no array needs a
/// double, and else double. For a scalar `x` it waits, and returns a value.
template <class X, detail::OrderedArray Xp, detail::OrderedArray Fp>
    requires detail::OrderedArray<X> || detail::OrderedScalar<X>
[[nodiscard]] auto interp(const X& x, const Xp& xp, const Fp& fp) {
    return detail::interpolate(x, xp, fp, false, 0, 0);
}

/// The same with the result `left` below `xp`, and `right` above it.
template <class X, detail::OrderedArray Xp, detail::OrderedArray Fp>
    requires detail::OrderedArray<X> || detail::OrderedScalar<X>
[[nodiscard]] auto interp(const X& x, const Xp& xp, const Fp& fp, double left, double right) {
    return detail::interpolate(x, xp, fp, true, left, right);
}

}  // namespace unit
}  // namespace anylane

template <int Rank>
struct std::tuple_size<anylane::detail::IndicesByAxis<Rank>> : std::integral_constant<std::size_t, Rank> {};

template <std::size_t Number, int Rank>
struct std::tuple_element<Number, anylane::detail::IndicesByAxis<Rank>>
    : std::type_identity<anylane::Array<anylane::Index>> {};
