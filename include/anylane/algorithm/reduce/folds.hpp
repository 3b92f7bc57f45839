// The folds: sums and products, counts, extremes and their positions, the variance, and a caller's own operation.
#pragma once

#include <anylane/algorithm/reduce/combined.hpp>
#include <anylane/algorithm/reduce/fold.hpp>

namespace anylane {

/// An element and its offset in row-major order.
template <Element T>
struct Indexed {
    T value;
    Index index;
};

namespace detail {

// The type of a sum or a product of T, where the caller names none.
template <class T>
using SumOf = std::conditional_t<std::is_integral_v<T>,
                                 std::conditional_t<Integer<T> && std::is_unsigned_v<T>, std::uint64_t, std::int64_t>,
                                 std::conditional_t<ShortReal<T>, float, T>>;

// The lane type in which a tile of T is summed before it is widened to Sum. 32 bits hold a tile of 16-bit integers.
template <class T, class Sum>
using AddingLane =
    std::conditional_t<std::is_integral_v<T> && sizeof(T) <= 2 && sizeof(Sum) == 8,
                       std::conditional_t<std::is_unsigned_v<T> && sizeof(T) == 2, unsigned, int>, RealPart<Sum>>;

// Combines lanes of `Lane` with an operation that takes packs. A real or complex total is divided by `divisor`.
template <class Lane, class Sum, class Op, class Result = Sum>
struct Total : Fold<Total<Lane, Sum, Op, Result>> {
    using lane_type = Lane;
    using result_type = Result;
    using weight_type =
        std::conditional_t<Real<Sum> && std::is_same_v<Lane, Sum> && std::is_same_v<Op, plus>, Sum, void>;
    static constexpr bool has_fixed_order = !Integer<Sum> || needs_packs<Op>;
    static constexpr bool has_neutral = !std::is_void_v<weight_type>;

    Op op{};
    Index divisor = 1;

    template <class P>
    ANYLANE_INLINE P neutral(const P& /*state*/) const {
        return P(-Lane{0});
    }

    template <class Values>
    ANYLANE_INLINE auto of(const Values& values, int /*row*/) const {
        return detail::as_lanes<Lane>(values);
    }

    template <class State>
    ANYLANE_INLINE State merge(const State& a, const State& b) const {
        if constexpr (std::is_same_v<Op, multiplies> && !AnySimd<State>) return detail::rounded_product(a, b);
        else return op(a, b);
    }

    template <class State>
    ANYLANE_INLINE auto widen(const State& state) const {
        return detail::as_lanes<RealPart<Sum>>(state);
    }

    template <class State>
    ANYLANE_INLINE State finish(const State& state) const {
        if constexpr (Integer<Sum>) return state;
        else if (divisor == 1) return state;
        else return state / static_cast<RealPart<Sum>>(divisor);
    }
};

// Several totals of the same values.
template <class Lane, class Op>
struct Totals : Fold<Totals<Lane, Op>> {
    using lane_type = Lane;
    using result_type = Vec<Lane, Op::parts>;

    Op op;

    template <class Values>
    ANYLANE_INLINE auto of(const Values& values, int /*row*/) const {
        return Vec<SimdLike<Lane, Values>, Op::parts>::all(detail::as_lanes<Lane>(values));
    }

    template <class State>
    ANYLANE_INLINE State merge(const State& a, const State& b) const {
        return op(a, b);
    }

    template <class State>
    ANYLANE_INLINE result_type result(const State& state) const {
        return result_type::generate([&](int part) ANYLANE_INLINE_LAMBDA { return state[part][0]; });
    }
};

// Combines scalars of any type with the caller's operation.
template <class Sum, class Op, class Result = Sum>
struct ScalarTotal : Fold<ScalarTotal<Sum, Op, Result>> {
    using lane_type = Sum;
    using result_type = Result;
    static constexpr bool uses_packs = false;

    Op op;

    template <class T>
    ANYLANE_INLINE Sum of(const T& value, int /*row*/) const {
        return detail::to_sum<Sum, Op>(value);
    }

    ANYLANE_INLINE Sum merge(const Sum& a, const Sum& b) const { return detail::combine(op, a, b); }
    ANYLANE_INLINE Result result(const Sum& sum) const { return static_cast<Result>(sum); }
};

// How many elements are not zero, or for a bool Result whether at least `enough` are.
template <class Result>
struct Count : Fold<Count<Result>> {
    using lane_type = int;
    using result_type = Result;
    static constexpr bool has_fixed_order = false;

    Index enough = 0;

    template <class Values>
    ANYLANE_INLINE auto of(const Values& values, int /*row*/) const {
        if constexpr (AnySimdMask<Values>) return anylane::select(values, 1, 0);
        else return anylane::select(values != Values{}, 1, 0);
    }

    template <class State>
    ANYLANE_INLINE State merge(const State& a, const State& b) const {
        return a + b;
    }

    template <class State>
    ANYLANE_INLINE auto widen(const State& state) const {
        return anylane::convert<Index>(state);
    }

    template <class State>
    ANYLANE_INLINE auto finish(const State& state) const {
        if constexpr (std::is_same_v<Result, bool>) return state >= enough;
        else return state;
    }
};

// The lanes in which elements of T are compared.
template <class T>
using ComparedAs = std::conditional_t<ShortReal<T>, float, std::conditional_t<std::is_same_v<T, bool>, int, T>>;

// The smallest or largest element. NaN is skipped unless all are NaN.
template <class T, bool Largest>
struct Extreme : Fold<Extreme<T, Largest>> {
    using lane_type = ComparedAs<T>;
    using result_type = T;
    static constexpr bool has_fixed_order = false;
    static constexpr bool has_fast_add = Real<lane_type> && !AssumedNotNan<lane_type>;
    static constexpr bool has_neutral = Real<lane_type>;

    template <class Values>
    ANYLANE_INLINE auto of(const Values& values, int /*row*/) const {
        return detail::as_lanes<lane_type>(values);
    }

    template <class P>
    ANYLANE_INLINE P neutral(const P& state) const {
        return state;
    }

    template <class P>
    ANYLANE_INLINE P merge(const P& a, const P& b) const {
        return detail::better_of<Largest>(a, b);
    }

    template <class P>
    ANYLANE_INLINE bool has_no_nan(const P& state) const {
        return anylane::none_of(detail::is_nan(state));
    }

    template <class P, class Values>
    ANYLANE_INLINE P add_without_nan(const P& state, const Values& values, int row) const {
        return detail::better_number<Largest>(state, of(values, row));
    }

    template <class P>
    ANYLANE_INLINE auto finish(const P& state) const {
        return detail::as_lanes<T>(state);
    }
};

// The best value so far and its position, as scalars or packs. Positions within a tile are narrow, to save registers.
template <class Values, class Positions>
struct Candidate {
    using is_fold_state = std::true_type;

    Values value;
    Positions index;

    template <class F, class... Rest>
    ANYLANE_INLINE auto map(const F& f, const Rest&... rest) const {
        using Mapped = Candidate<decltype(f(value, rest.value...)), decltype(f(index, rest.index...))>;
        return Mapped{f(value, rest.value...), f(index, rest.index...)};
    }
};

// Whether `a` is strictly more extreme than `b`. Any number beats a NaN.
template <bool Largest, class T>
ANYLANE_INLINE auto beats(const T& a, const T& b) {
    const auto by_value = Largest ? b < a : a < b;
    if constexpr (AssumedNotNan<T>) return !detail::is_nan(a) && (detail::is_nan(b) || by_value);
    else if constexpr (RealSimd<T> || std::is_floating_point_v<T>) return by_value || (detail::is_nan(b) && a == a);
    else return by_value;
}

// Where the first of the smallest or largest elements is. The Result is that `Index`, or an `Indexed<T>`.
template <class T, bool Largest, class Result>
struct ArgExtreme : Fold<ArgExtreme<T, Largest, Result>> {
    static constexpr bool uses_packs = Number<ComparedAs<T>>;
    using lane_type = std::conditional_t<Integer<T> && sizeof(T) < sizeof(int), int, ComparedAs<T>>;
    using result_type = Result;
    static constexpr bool has_fixed_order = false;
    static constexpr bool has_positions = true;
    static constexpr bool has_fast_add = Real<lane_type> && !AssumedNotNan<lane_type>;

    template <class Values>
    ANYLANE_INLINE auto of(const Values& values, int row) const {
        if constexpr (uses_packs) {
            using Positions = SimdLike<Signed<sizeof(lane_type)>, Values>;
            return Candidate<SimdLike<lane_type, Values>, Positions>{detail::as_lanes<lane_type>(values),
                                                                     Positions(row)};
        } else {
            return Candidate<T, int>{values, row};
        }
    }

    template <class State, class Values>
    ANYLANE_INLINE State add(const State& state, const Values& values, int row) const {
        State later = of(values, row);
        return choose(detail::beats<Largest>(later.value, state.value), later, state);
    }

    template <class State>
    ANYLANE_INLINE bool has_no_nan(const State& state) const {
        return anylane::none_of(detail::is_nan(state.value));
    }

    // The value is updated by min or max, not by a blend, which shortens the dependency chain from row to row.
    template <class State, class Values>
    ANYLANE_INLINE State add_without_nan(const State& state, const Values& values, int row) const {
        State later = of(values, row);
        return {
            detail::better_number<Largest>(state.value, later.value),
            anylane::select(Largest ? state.value < later.value : later.value < state.value, later.index, state.index)};
    }

    template <class State>
    ANYLANE_INLINE State merge(const State& a, const State& b) const {
        return choose(detail::beats<Largest>(b.value, a.value) ||
                          (b.index < a.index && !detail::beats<Largest>(a.value, b.value)),
                      b, a);
    }

    template <class Values, class Positions, class First>
    ANYLANE_INLINE auto place(const Candidate<Values, Positions>& state, const First& first, int stride) const {
        if constexpr (AnySimd<First>)
            return Candidate<Values, Positions>{
                state.value, state.index * stride + anylane::convert<typename Positions::value_type>(first)};
        else return Candidate<Values, Positions>{state.value, state.index * stride + first};
    }

    template <class Values, class Positions>
    ANYLANE_INLINE auto widen(const Candidate<Values, Positions>& state) const {
        using Wide = decltype(anylane::convert<Index>(state.index));
        return Candidate<Values, Wide>{state.value, anylane::convert<Index>(state.index)};
    }

    template <class State>
    ANYLANE_INLINE auto finish(const State& state) const {
        return state.index;
    }

    template <class State>
    ANYLANE_INLINE Result result(const State& state) const {
        if constexpr (std::is_same_v<Result, Index>) return state.index[0];
        else if constexpr (uses_packs) return {static_cast<T>(state.value[0]), state.index[0]};
        else return {state.value, state.index};
    }

private:
    template <class Mask, class State>
    ANYLANE_INLINE static State choose(const Mask& first, const State& a, const State& b) {
        if constexpr (uses_packs)
            return {anylane::select(first, a.value, b.value), anylane::select(first, a.index, b.index)};
        else return first ? a : b;
    }
};

// The sums of `count` values' distances from `center`, and of their squares. V is P, or a Complex of it.
template <class V, class P>
struct Moments {
    using is_fold_state = std::true_type;

    V center;
    V distances;
    P squares;
    P count;

    template <class F, class... Rest>
    ANYLANE_INLINE auto map(const F& f, const Rest&... rest) const {
        using Mapped =
            Moments<decltype(detail::map_state(f, center, rest.center...)), decltype(f(count, rest.count...))>;
        return Mapped{detail::map_state(f, center, rest.center...), detail::map_state(f, distances, rest.distances...),
                      f(squares, rest.squares...), f(count, rest.count...)};
    }
};

// The squared distances from the mean, summed and divided by `divisor`, in one pass. A run uses shifted data, measured
// from its first value, which cancels little over a few dozen. `merge` moves the center to the mean (Chan's method).
template <Real Lane>
struct Deviation : Fold<Deviation<Lane>> {
    using lane_type = Lane;
    using result_type = Lane;
    static constexpr bool has_fixed_order = false;
    static constexpr int longest_run = 32;

    Lane divisor;
    bool takes_root;  // of the result, for a standard deviation

    template <class Values>
    ANYLANE_INLINE auto of(const Values& values, int /*row*/) const {
        using V = decltype(detail::as_lanes<Lane>(values));
        using P = RealPart<V>;
        V x = detail::as_lanes<Lane>(values);
        V none = x - x;  // NOLINT(misc-redundant-expression): NaN unless x is finite
        return Moments<V, P>{x, none, P(Lane{0}), P(Lane{1})};
    }

    template <class V, class P, class Values>
    ANYLANE_INLINE Moments<V, P> add(const Moments<V, P>& state, const Values& values, int /*row*/) const {
        V distance = detail::as_lanes<Lane>(values) - state.center;
        return {state.center, state.distances + distance, add_product(state.squares, distance, distance), state.count};
    }

    template <class V, class P>
    ANYLANE_INLINE Moments<V, P> close(const Moments<V, P>& state, int rows) const {
        return {state.center, state.distances, state.squares, P(static_cast<Lane>(rows))};
    }

    template <class V, class P>
    ANYLANE_INLINE Moments<V, P> merge(const Moments<V, P>& a, const Moments<V, P>& b) const {
        P count = a.count + b.count;
        V center = a.center + (a.distances + b.distances + (b.center - a.center) * b.count) * (1 / count);
        Moments<V, P> first = around(center, a);
        Moments<V, P> second = around(center, b);
        return {center, first.distances + second.distances, first.squares + second.squares, count};
    }

    template <class V, class P>
    ANYLANE_INLINE P finish(const Moments<V, P>& state) const {
        P squares = add_product(state.squares, -state.distances, state.distances / state.count);
        P mean_square = anylane::max(squares, P{}) / divisor;
        return takes_root ? anylane::sqrt(mean_square) : mean_square;
    }

private:
    template <class P, class V>
    ANYLANE_INLINE static P add_product(const P& sum, const V& a, const V& b) {
        if constexpr (AnySimd<V>) return anylane::mad(a, b, sum);
        else return anylane::mad(a.real(), b.real(), anylane::mad(a.imag(), b.imag(), sum));
    }

    template <class V, class P>
    ANYLANE_INLINE static Moments<V, P> around(const V& center, const Moments<V, P>& state) {
        V shift = state.center - center;
        V distances = state.distances + shift * state.count;
        return {center, distances, add_product(state.squares, shift, state.distances + distances), state.count};
    }
};

}  // namespace detail
}  // namespace anylane
