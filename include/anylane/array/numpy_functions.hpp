// NumPy's elementwise functions that neither an operator nor a function of packs gives.
#pragma once

#include <anylane/array/functions.hpp>

namespace anylane {
namespace detail::lazy {

// Whether a truncated division left a remainder whose sign is not the divisor's, and so rounded up.
template <class P>
ANYLANE_INLINE auto was_rounded_up(const P& rest, const P& divisor) {
    return rest != 0 && ((rest < 0) ^ (divisor < 0));
}

struct FloorDivide {
    template <class At, IntegerSimd P>
    ANYLANE_INLINE P operator()(const At& /*at*/, const P& a, const P& b) const {
        P quotient = lazy::divide_or_zero<false>(a, b);
        return anylane::select(b != 0 && lazy::was_rounded_up<P>(a - quotient * b, b), quotient - 1, quotient);
    }

    // The floor of a rounded quotient would be wrong for 1 over 0.1. This divides a whole multiple of b instead.
    template <class At, RealSimd P>
    ANYLANE_INLINE P operator()(const At& /*at*/, const P& a, const P& b) const {
        using T = typename P::value_type;
        P plain = a / b;
        P rest = anylane::fmod(a, b);
        P nearly_whole = (a - rest) / b - anylane::select(lazy::was_rounded_up(rest, b), P(1), P(0));
        P whole = anylane::floor(nearly_whole);
        whole = anylane::select(nearly_whole - whole > T{0.5}, whole + 1, whole);
        return anylane::select(b == 0, plain, anylane::copysign(whole, plain));
    }
};

struct FlooredModulus {
    template <class At, IntegerSimd P>
    ANYLANE_INLINE P operator()(const At& /*at*/, const P& a, const P& b) const {
        P rest = lazy::divide_or_zero<true>(a, b);
        return anylane::select(lazy::was_rounded_up(rest, b), rest + b, rest);
    }

    template <class At, RealSimd P>
    ANYLANE_INLINE P operator()(const At& /*at*/, const P& a, const P& b) const {
        P rest = anylane::fmod(a, b);
        return anylane::copysign(anylane::select(lazy::was_rounded_up(rest, b), rest + b, rest), b);
    }
};

struct LogAddExp {
    template <class At, RealSimd P>
    ANYLANE_INLINE P operator()(const At& /*at*/, const P& a, const P& b) const {
        // Equal infinities have no difference.
        P gap = anylane::select(a == b, P(0), anylane::abs(a - b));
        return anylane::select(a > b, a, b) + anylane::log1p(anylane::exp(-gap));
    }
};

struct Square {
    template <class At, class P>
    ANYLANE_INLINE auto operator()(const At& at, const P& x) const -> decltype(Times{}(at, x, x)) {
        return Times{}(at, x, x);
    }
};

}  // namespace detail::lazy

/// For each element, the quotient rounded toward minus infinity, as Python's `//`. An integer over zero gives 0.
template <class A, class B>
    requires detail::Operands<A, B>
ANYLANE_HOST auto floor_divide(const A& a, const B& b) {
    return detail::lazy::of_numbers<detail::lazy::FloorDivide>("floor_divide", a, b);
}

/// What that leaves, with the sign of `b`, as Python's `%`. A zero `b` gives 0 for integers, and NaN for reals.
template <class A, class B>
    requires detail::Operands<A, B>
ANYLANE_HOST auto mod(const A& a, const B& b) {
    return detail::lazy::of_numbers<detail::lazy::FlooredModulus>("mod", a, b);
}

/// `log(exp(a) + exp(b))`, with no overflow on the way.
template <class A, class B>
    requires detail::Operands<A, B>
ANYLANE_HOST auto logaddexp(const A& a, const B& b) {
    return detail::lazy::of_reals<detail::lazy::LogAddExp>("logaddexp", a, b);
}

/// `x * x`, with `x` computed once.
template <ArrayLike X>
ANYLANE_HOST auto square(const X& x) {
    return detail::lazy::arithmetic<detail::lazy::Square>("square", x);
}

/// `1 / x`, in a real or complex type.
template <ArrayLike X>
ANYLANE_HOST auto reciprocal(const X& x) {
    return detail::lazy::of_reals<detail::lazy::Quotient>("reciprocal", true, x);
}

/// Whether exactly one operand is true, or not zero.
template <class A, class B>
    requires detail::Operands<A, B>
ANYLANE_HOST auto logical_xor(const A& a, const B& b) {
    return detail::lazy::logical<detail::lazy::Xor>("logical_xor", a, b);
}

}  // namespace anylane
