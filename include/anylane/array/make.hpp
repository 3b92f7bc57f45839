// New arrays of constants, progressions and random numbers.
#pragma once

#include <anylane/algorithm/fill.hpp>
#include <anylane/array/promotion.hpp>
#include <anylane/math/random.hpp>
#include <anylane/simd/rounded.hpp>

namespace anylane {
namespace detail {

// Stores `rule(at)`, of each element's row-major offset.
template <class Rule>
struct StoreEach {
    Rule rule;

    template <class At, class T>
    ANYLANE_INLINE void operator()(const At& at, const View<T>& out) const {
        out.store(at, rule(at));
    }
};

// The same for a CPU, in whole packs only, so that the rule is compiled once. An item is the widest pack of any set.
template <class T, class Rule>
struct StoreEachOnCpu {
    static constexpr bool dispatches = true;
    static constexpr bool uses_packs = true;
    static constexpr Index item = natural_width<T, isa::Avx512>;

    Rule rule;
    View<T> out;

    template <class Isa>
    ANYLANE_INLINE void run(Index begin, Index end, char* /*scratch*/) const {
        using At = LanesFor<T, Isa, 1, false>;
        alignas(64) T last[At::size()];
        Index i = begin * item;
        end = smaller(end * item, out.size());
        for (; i < end; i += At::size()) rule(At(i)).store(i + At::size() <= end ? &out[i] : last);
        for (Index k = i - At::size(); i > end && k < end; ++k) out[k] = last[k - (i - At::size())];
    }
};

// An integer's intermediate product may wrap, but the result is in range.
template <class T>
struct ArangeRule {
    using Counter = std::conditional_t<Integer<T>, T, double>;
    static constexpr bool computes_in_double = !Integer<T>;

    Counter first;
    Counter step;

    template <class At>
    ANYLANE_INLINE auto operator()(const At& at) const {
        if constexpr (Integer<T>) return lane_index<T>(at) * step + first;
        else return convert<T>(rounded_product(lane_index<double>(at), splat(at, step)) + first);
    }
};

// Each half is measured from its own end, so both ends are exact and no difference overflows.
template <class T>
struct LinspaceRule {
    static constexpr bool computes_in_double = true;

    double first;
    double last;
    double half_step;
    double gaps;

    template <class At>
    ANYLANE_INLINE auto operator()(const At& at) const {
        const auto twice = lane_index<double>(at) * 2;
        const auto early = twice <= gaps;
        return convert<T>(select(early, first, last) +
                          rounded_product(select(early, twice, twice - 2 * gaps), splat(at, half_step)));
    }
};

// Integers include `high`, and reals do not.
template <class T>
struct UniformDraws {
    Philox random;
    T low;
    T high;

    template <class At>
    ANYLANE_INLINE auto operator()(const At& at) const {
        if constexpr (Integer<T>) return random.integer(at, low, high);
        else return random.uniform(at, low, high);
    }
};

template <class T>
struct NormalDraws {
    Philox random;
    T mean;
    T deviation;

    template <class At>
    ANYLANE_INLINE auto operator()(const At& at) const {
        return random.normal(at, mean, deviation);
    }
};

struct StoreDiagonal {
    template <class T>
    ANYLANE_INLINE void operator()(Index i, const View<T, 2>& out, T one) const {
        out[{i, i}] = one;
    }
};

template <class T>
concept Countable = Number<T> || ShortReal<T>;

// The type that was named, or else that of the arguments.
template <class Named, class... Arguments>
using NamedOr = std::conditional_t<std::is_void_v<Named>, CommonElement<Arguments...>, Named>;

// How many steps fall short of `last` as elements of T, or -1 if they cannot be counted.
template <class T, class Counter>
ANYLANE_HOST Index steps_between(Counter first, Counter last, Counter step) {
    if (step == 0 || !anylane::isfinite(static_cast<double>(step))) return -1;
    if (step > 0 ? last <= first : last >= first) return 0;
    if constexpr (Real<Counter>) {
        const double steps = __builtin_ceil((last - first) / step);
        if (!(steps < 0x1p62)) return -1;
        if (steps <= 1) return 1;
        // Rounding may put the last step on the end, which is not included.
        const double reached = first + detail::value_barrier((steps - 1) * step);
        const double part_left = (last - reached) / step;
        const bool is_end = part_left <= 0 || (part_left < 0.5 && static_cast<T>(reached) == static_cast<T>(last));
        return static_cast<Index>(steps) - (is_end ? 1 : 0);
    } else {
        const Counter steps = (last - first - (step > 0 ? 1 : -1)) / step + 1;
        return steps > highest<Index> ? -1 : static_cast<Index>(steps);
    }
}

// For a device with no `double`, the host computes such a rule.
template <class Rule>
concept ComputesInDouble = requires { requires Rule::computes_in_double; };

inline namespace ANYLANE_UNIT {

template <class T, int Rank, class Rule>
Array<T, Rank> generated_array(Call call, const Shape<Rank>& shape, const Rule& rule) {
    const Index size = detail::checked_size(call.name, call.queue.device().name(), shape, sizeof(T));
    auto result = detail::result_array<T>(call.queue, shape);
    if constexpr (ANYLANE_HAS_VENDOR && ComputesInDouble<Rule>) {
        if (!info_of(call.queue.device()).has_double) {
            const Queue host{anylane::device("serial")};
            anylane::copy(call.queue, detail::generated_array<T>({call.name, host}, shape, rule), result);
            return result;
        }
    }
    const Uses uses(call, Written{result});
    const View<T> flat(result.anylane_view().data(), size);
    if (detail::begin_launch(call, shape) == 0) return result;
    const Span span = begin_kernel(call, signature<StoreEach<Rule>>());
#if !ANYLANE_DEVICE_PASS
    if (is_cpu(call.queue)) {
        using Body = StoreEachOnCpu<T, Rule>;
        CpuJob job{divide_up(size, +Body::item), 0, 0, size * Index{sizeof(T)}};
        detail::launch_on_cpu(call.queue, Body{rule, flat}, job);
    }
#endif
    detail::with_gpu_table(call.queue.device(), [&]<class Api>(Api) {
        detail::loop_on_gpu<Api, T, false>(call.queue, flat.shape(), detail::bind(StoreEach<Rule>{rule}, flat));
    });
    return result;
}

}  // namespace unit
}  // namespace detail

inline namespace ANYLANE_UNIT {

/// An array with `value` in every element, of its type or of the one named, as in `full<Half>(q, n, 1)`.
template <class T = void, AnyShape S, Element Value>
auto full(const Queue& queue, const S& shape, const Value& value) {
    using U = detail::NamedOr<T, Value>;
    const U element = detail::scalar_as<U>("full", value);
    auto result = detail::result_array<U>(queue, detail::to_shape(shape));
    anylane::fill(queue, result, element);
    return result;
}

template <class T = void, int Rank, Element Value>
auto full(const Queue& queue, const detail::Braced<Rank>& shape, const Value& value) {
    return anylane::full<T>(queue, detail::from_braces(shape), value);
}

/// An array with `T{}` in every element.
template <Element T = float, AnyShape S>
Array<T, detail::rank_of<S>> zeros(const Queue& queue, const S& shape) {
    return anylane::full(queue, shape, T{});
}

template <Element T = float, int Rank>
Array<T, Rank> zeros(const Queue& queue, const detail::Braced<Rank>& shape) {
    return anylane::zeros<T>(queue, detail::from_braces(shape));
}

/// An array with 1 in every element.
template <detail::NumericScalar T = float, AnyShape S>
Array<T, detail::rank_of<S>> ones(const Queue& queue, const S& shape) {
    return anylane::full<T>(queue, shape, 1);
}

template <detail::NumericScalar T = float, int Rank>
Array<T, Rank> ones(const Queue& queue, const detail::Braced<Rank>& shape) {
    return anylane::ones<T>(queue, detail::from_braces(shape));
}

/// An uninitialised array with the shape and the queue of `x`, and its type or the one named. `x` is not read.
template <class T = void, ArrayLike X>
Array<detail::NamedOr<T, X>, X::rank> empty_like(const X& x) {
    return {detail::home_queue("empty_like", x), x.shape()};
}

/// The same with `value`, `T{}` or 1 in every element.
template <class T = void, ArrayLike X, Element Value>
Array<detail::NamedOr<T, X>, X::rank> full_like(const X& x, const Value& value) {
    return anylane::full(detail::home_queue("full_like", x), x.shape(),
                         detail::scalar_as<detail::NamedOr<T, X>>("full_like", value));
}

template <class T = void, ArrayLike X>
Array<detail::NamedOr<T, X>, X::rank> zeros_like(const X& x) {
    return anylane::zeros<detail::NamedOr<T, X>>(detail::home_queue("zeros_like", x), x.shape());
}

template <class T = void, ArrayLike X>
Array<detail::NamedOr<T, X>, X::rank> ones_like(const X& x) {
    return anylane::ones<detail::NamedOr<T, X>>(detail::home_queue("ones_like", x), x.shape());
}

/// A matrix with ones on its diagonal and zeros elsewhere.
template <detail::NumericScalar T = float>
Array<T, 2> identity(const Queue& queue, Index rows, Index columns) {
    Array<T, 2> result = anylane::zeros<T>(queue, Shape<2>{rows, columns});
    const T one = detail::scalar_as<T>("identity", 1);
    detail::loop<void>({"identity", queue}, Shape<1>{detail::smaller(rows, columns)}, detail::StoreDiagonal{}, result,
                       one);
    return result;
}

template <detail::NumericScalar T = float>
Array<T, 2> identity(const Queue& queue, Index size) {
    return anylane::identity<T>(queue, size, size);
}

/// `first`, `first + step`, ... up to but not including `last`, in the arguments' common type or the one named.
template <class T = void, detail::Countable A, detail::Countable B, detail::Countable Step = std::common_type_t<A, B>>
auto arange(const Queue& queue, A first, B last, Step step = Step(1)) {
    using Common = std::common_type_t<A, B, Step>;
    using U = std::conditional_t<std::is_void_v<T>, Common, T>;
    static_assert(detail::Countable<U> && (detail::Integer<Common> || !detail::Integer<U>),
                  "anylane: arange makes real numbers of any, and integers of integers");
    __extension__ using Exact = __int128;
    using Counter = std::conditional_t<detail::Integer<Common>, Exact, double>;
    const auto wide = [](auto value) { return static_cast<Counter>(value); };
    const Index size = detail::steps_between<U>(wide(first), wide(last), wide(step));
    bool valid = size >= 0;
    for (const Counter end : {wide(first), wide(first) + wide(size - 1) * wide(step)})
        valid = valid && (size == 0 || detail::fits<U>(static_cast<detail::AnyNumber>(end)));
    if (!valid)
        detail::fail("arange: from ", first, " to ", last, " in steps of ", step,
                     " has no end, or values that its elements cannot hold");
    using Rule = detail::ArangeRule<U>;
    using Own = typename Rule::Counter;
    return detail::generated_array<U>({"arange", queue}, Shape<1>{size},
                                      Rule{static_cast<Own>(first), static_cast<Own>(step)});
}

/// 0, 1, ... below `last`.
template <class T = void, detail::Countable B>
auto arange(const Queue& queue, B last) {
    return anylane::arange<T>(queue, B(0), last, B(1));
}

/// `count` evenly spaced values from `first` to `last`, both exactly. Integer bounds give doubles.
template <class T = void, detail::Countable A, detail::Countable B>
auto linspace(const Queue& queue, A first, B last, Index count) {
    using Named = detail::NamedOr<T, A, B>;
    using U = std::conditional_t<std::is_void_v<T> && detail::Integer<Named>, double, Named>;
    static_assert(detail::Real<U> || detail::ShortReal<U>, "anylane: linspace makes real numbers; see arange");
    const auto from = static_cast<double>(first);
    const auto to = static_cast<double>(last);
    if (!anylane::isfinite(from) || !anylane::isfinite(to) || !detail::fits<U>(from) || !detail::fits<U>(to))
        detail::fail("linspace: the bounds ", first, " and ", last, " must be finite, and fit the elements");
    const auto gaps = static_cast<double>(detail::larger<Index>(count, 2) - 1);
    return detail::generated_array<U>({"linspace", queue}, Shape<1>{count},
                                      detail::LinspaceRule<U>{from, to, (to / 2 - from / 2) / gaps, gaps});
}

/// Uniform in [low, high). An element's bits depend on the seed and its row-major offset alone, as `Philox` gives them.
template <detail::Number T = float, AnyShape S>
Array<T, detail::rank_of<S>> random_uniform(const Queue& queue, const S& shape, detail::Seed seed,
                                            detail::AnyNumber low, detail::AnyNumber high) {
    const detail::Call call{"random_uniform", queue};
    const T least = detail::scalar_as<T>(call.name, detail::Integer<T> ? __builtin_ceill(low) : low);
    const detail::AnyNumber most = detail::Integer<T> ? __builtin_ceill(high) - 1 : high;
    bool valid = detail::fits<T>(most);
    const T top = valid ? detail::rounded_to<T>(most) : least;
    if constexpr (detail::Real<T>) valid = valid && least < top && anylane::isfinite(top - least);
    else valid = valid && least <= top;
    if (!valid)
        detail::fail(call.name, ": the range from ", low, " to ", high,
                     " is empty, not finite, or does not fit the elements");
    return detail::generated_array<T>(call, detail::to_shape(shape), detail::UniformDraws<T>{Philox{seed}, least, top});
}

template <detail::Number T = float, int Rank>
Array<T, Rank> random_uniform(const Queue& queue, const detail::Braced<Rank>& shape, detail::Seed seed,
                              detail::AnyNumber low, detail::AnyNumber high) {
    return anylane::random_uniform<T>(queue, detail::from_braces(shape), seed, low, high);
}

/// The same in [0, 1).
template <detail::Real T = float, AnyShape S>
Array<T, detail::rank_of<S>> random_uniform(const Queue& queue, const S& shape, detail::Seed seed) {
    return anylane::random_uniform<T>(queue, shape, seed, 0, 1);
}

template <detail::Real T = float, int Rank>
Array<T, Rank> random_uniform(const Queue& queue, const detail::Braced<Rank>& shape, detail::Seed seed) {
    return anylane::random_uniform<T>(queue, detail::from_braces(shape), seed);
}

/// Normally distributed, and as reproducible.
template <detail::Real T = float, AnyShape S>
Array<T, detail::rank_of<S>> random_normal(const Queue& queue, const S& shape, detail::Seed seed,
                                           detail::AnyNumber mean = 0, detail::AnyNumber deviation = 1) {
    const detail::Call call{"random_normal", queue};
    const detail::NormalDraws<T> draws{Philox{seed}, detail::scalar_as<T>(call.name, mean),
                                       detail::scalar_as<T>(call.name, deviation)};
    if (!(deviation >= 0)) detail::fail(call.name, ": the deviation ", draws.deviation, " must not be negative");
    return detail::generated_array<T>(call, detail::to_shape(shape), draws);
}

template <detail::Real T = float, int Rank>
Array<T, Rank> random_normal(const Queue& queue, const detail::Braced<Rank>& shape, detail::Seed seed,
                             detail::AnyNumber mean = 0, detail::AnyNumber deviation = 1) {
    return anylane::random_normal<T>(queue, detail::from_braces(shape), seed, mean, deviation);
}

}  // namespace unit
}  // namespace anylane
