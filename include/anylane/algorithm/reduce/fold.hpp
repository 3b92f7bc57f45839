// Fold: what a reduction computes, written once for packs of any width. order.hpp says in which order.
//
// A fold keeps a state in each lane, and makes up no identity. It has a `lane_type`, which sets the width, a
// `result_type`, and two functions. The rest have defaults here.
//   of(values, row)   the state of one row. Rows are numbered within their tile.
//   merge(a, b)       the state of both, in either order
#pragma once

#include <anylane/algorithm/reduce/order.hpp>
#include <anylane/algorithm/results.hpp>
#include <anylane/math/complex.hpp>

namespace anylane::detail {

// Calls `f` with the matching packs of some states, in order, and gives a state of its results.
template <class F, AnySimd P, class... Rest>
ANYLANE_INLINE auto map_state(const F& f, const P& first, const Rest&... rest) {
    return f(first, rest...);
}

template <class F, class P, class... Rest>
ANYLANE_INLINE auto map_state(const F& f, const Complex<P>& first, const Rest&... rest) {
    return Complex{f(first.real(), rest.real()...), f(first.imag(), rest.imag()...)};
}

template <class F, class P, int N, class... Rest>
ANYLANE_INLINE auto map_state(const F& f, const Vec<P, N>& first, const Rest&... rest) {
    return Vec<decltype(f(first[0], rest[0]...)), N>::generate(
        [&](int part) ANYLANE_INLINE_LAMBDA { return f(first[part], rest[part]...); });
}

template <class F, class State, class... Rest>
    requires requires { typename State::is_fold_state; }
ANYLANE_INLINE auto map_state(const F& f, const State& first, const Rest&... rest) {
    return first.map(f, rest...);
}

template <class Self>
struct Fold {
    // Without packs, values and states are scalars. With them, a scalar is a pack of one lane.
    static constexpr bool uses_packs = true;
    // Whether the result may depend on the order. If not, a CPU takes longer tiles.
    static constexpr bool has_fixed_order = true;
    static constexpr int longest_run = highest<int>;
    // Whether its states hold positions, and so it has a `place` of its own.
    static constexpr bool has_positions = false;
    // Whether it has `add_without_nan`, a faster `add` for a state for which `has_no_nan` holds.
    static constexpr bool has_fast_add = false;
    // Whether it has `neutral(state)`: one that changes no bit when it is merged with any that includes `state`.
    static constexpr bool has_neutral = false;
    // Whether a CPU may multiply elements of this type by weights as it reads them.
    using weight_type = void;

    // Adds the next row to a run's state.
    template <class State, class Values>
    ANYLANE_INLINE State add(const State& state, const Values& values, int row) const {
        return self().merge(state, self().of(values, row));
    }

    // Finishes a run of `rows` rows, before it is merged with others.
    template <class State>
    ANYLANE_INLINE State close(const State& state, int /*rows*/) const {
        return state;
    }

    // Turns any position p in a state into `first + p * stride`.
    template <class State, class First>
    ANYLANE_INLINE State place(const State& state, const First& /*first*/, int /*stride*/) const {
        return state;
    }

    // Converts a state to a type that holds any number of elements. Before this, a state covers one tile: at most 65536
    // elements.
    template <class State>
    ANYLANE_INLINE State widen(const State& state) const {
        return state;
    }

    // The results of a widened state's lanes.
    template <class State>
    ANYLANE_INLINE State finish(const State& state) const {
        return state;
    }

    template <class State>
    ANYLANE_INLINE auto result(const State& state) const {
        return static_cast<typename Self::result_type>(self().finish(state)[0]);
    }

private:
    ANYLANE_INLINE const Self& self() const { return static_cast<const Self&>(*this); }
};

// One element, as a fold takes it.
template <class F, class T>
ANYLANE_INLINE decltype(auto) fold_input(const T& value) {
    if constexpr (F::uses_packs) return detail::one_lane(value);
    else return value;
}

// The state of one lane, and what a level leaves for each tile.
template <class F, class T>
using LaneState = decltype(std::declval<const F&>().of(detail::fold_input<F>(std::declval<const T&>()), 0));
template <class F, class T>
using Partial = decltype(std::declval<const F&>().widen(std::declval<LaneState<F, T>>()));

// The fold of the later levels, whose elements are partial results.
template <class F>
struct MergePartials : Fold<MergePartials<F>> {
    using lane_type = typename F::lane_type;
    using result_type = typename F::result_type;
    static constexpr bool uses_packs = false;

    F fold;

    template <class State>
    ANYLANE_INLINE State of(const State& partial, int /*row*/) const {
        return partial;
    }

    template <class State>
    ANYLANE_INLINE State merge(const State& a, const State& b) const {
        return fold.merge(a, b);
    }

    template <class State>
    ANYLANE_INLINE result_type result(const State& state) const {
        return fold.result(state);
    }
};

// Where a level writes: to `partials`, or in the last level, where that is null, to `results`.
template <class Result, class State>
struct FoldOutput {
    Result* results = nullptr;
    State* partials = nullptr;
    bool has_init = false;  // whether `init` is merged in before each line's result
    Storage<State> init{};

    template <class F>
    ANYLANE_INLINE void put(const F& fold, Index offset, const State& state) const {
        check_reachable(partials != nullptr ? static_cast<void*>(partials) : results);
        if (partials != nullptr) partials[offset] = state;
        else results[offset] = fold.result(has_init ? fold.merge(init.value, state) : state);
    }
};

// Hides the reals of a sum's state from the optimiser.
template <class State>
ANYLANE_INLINE State keep_order(const State& state) {
    if constexpr (Real<State> || RealSimd<State>) return detail::value_barrier(state);
    else return state;
}

template <class P>
ANYLANE_INLINE Complex<P> keep_order(const Complex<P>& state) {
    return {detail::keep_order(state.real()), detail::keep_order(state.imag())};
}

template <class P, int N>
ANYLANE_INLINE Vec<P, N> keep_order(const Vec<P, N>& state) {
    return Vec<P, N>::generate([&](int part) ANYLANE_INLINE_LAMBDA { return detail::keep_order(state[part]); });
}

// Adds the rows `first + k` to a run, for k in [1, count). `load(k)` gives one. A run of exactly `Unrolled` rows is
// unrolled, so that each row has its own load instruction, whose stride a CPU's prefetcher can learn.
template <int Unrolled = 0, class F, class State, class Load>
ANYLANE_INLINE void add_rows(const F& fold, State& state, int first, int count, const Load& load) {
    if constexpr (!ANYLANE_DEVICE_PASS && (F::has_fast_add || Unrolled > 0)) {
        const auto add = [&](int k) ANYLANE_INLINE_LAMBDA {
            if constexpr (F::has_fast_add) state = fold.add_without_nan(state, load(k), first + k);
            else state = fold.add(state, load(k), first + k);
        };
        bool is_usual = Unrolled == 0 || count == Unrolled;
        if constexpr (F::has_fast_add) is_usual = is_usual && fold.has_no_nan(state);
        if (__builtin_expect(is_usual, true)) {
            if constexpr (Unrolled > 0) {
#if !defined(__NVCC__)
#pragma GCC unroll 16
#endif
                for (int k = 1; k < Unrolled; ++k) {
                    add(k);
                    // Or g++ forms all products before the first sum, and spills them.
                    if constexpr (RealSimd<State>) state = detail::value_barrier(state);
                }
            } else {
                for (int k = 1; k < count; ++k) add(k);
            }
            return;
        }
    }
    // clang for a GPU gets no hint, since it warns wherever it cannot follow one.
#if ANYLANE_DEVICE_PASS && defined(__NVCC__)
#pragma unroll 4
#elif !ANYLANE_DEVICE_PASS && defined(__clang__)
#pragma clang loop unroll(disable)
#endif
    for (int k = 1; k < count; ++k) {
        state = fold.add(state, load(k), first + k);
#if defined(__SYCL_DEVICE_ONLY__) && defined(__OPTIMIZE__)
        state = detail::keep_order(state);  // Intel's runtime for CPUs reorders a long run's sum, whatever the flags
#endif
    }
}

}  // namespace anylane::detail
