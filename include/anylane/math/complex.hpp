// Complex numbers of scalars or of packs: the type, its arithmetic, and its place in arrays.
#pragma once

#include <anylane/math/classify.hpp>
#include <anylane/simd/interleave.hpp>
#include <anylane/simd/rounded.hpp>
#include <anylane/simd/where.hpp>

// Declared as the standard library does, since its header would add almost half a second to every unit.
#if defined(_LIBCPP_VERSION)
_LIBCPP_BEGIN_NAMESPACE_STD
template <class T>
class complex;
_LIBCPP_END_NAMESPACE_STD
#else
namespace std {
_GLIBCXX_BEGIN_NAMESPACE_VERSION
template <class T>
class complex;  // NOLINT(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl58-cpp): the standard's
_GLIBCXX_END_NAMESPACE_VERSION
}  // namespace std
#endif

namespace anylane {
namespace detail {

// V holds every value of W: it has lanes at least as precise, and is a pack of the same width if W is one.
template <class W, class V>
concept FitsIn = Lossless<typename LaneType<W>::type, typename LaneType<V>::type> &&
                 (!AnySimd<W> || (AnySimd<V> && W::size() == V::size()));

template <class V, class W>
ANYLANE_INLINE constexpr V as_part(const W& part) {
    if constexpr (AnySimd<W>) return V(convert<typename V::value_type>(part));
    else return V(static_cast<typename LaneType<V>::type>(part));
}

}  // namespace detail

/// A complex number. Of a float or a double, it is laid out like `std::complex`, and converts to and from that. Of a
/// pack, it holds one pack per part, and is what a view of complex numbers loads and stores.
template <detail::RealValue V>
class Complex {
    using T = typename detail::LaneType<V>::type;

public:
    using value_type = V;

    /// Uninitialised, like a float. `Complex{}` is 0.
    Complex() = default;

    ANYLANE_INLINE constexpr Complex(const V& real, const V& imag = V{}) : real_(real), imag_(imag) {}

    /// From another precision, or one number into all lanes. It is explicit where it rounds.
    template <detail::FitsIn<V> W>
    ANYLANE_INLINE constexpr Complex(const Complex<W>& other)
        : real_(detail::as_part<V>(other.real())), imag_(detail::as_part<V>(other.imag())) {}

    template <class W>
        requires(!detail::FitsIn<W, V>)
    ANYLANE_INLINE explicit constexpr Complex(const Complex<W>& other)
        : real_(detail::as_part<V>(other.real())), imag_(detail::as_part<V>(other.imag())) {}

    /// To and from a pack whose lanes are complex, which is what a gather gives and a scatter takes.
    template <int N, class Isa>
        requires std::is_same_v<V, Simd<T, N, Isa>>
    ANYLANE_INLINE Complex(const Simd<Complex<T>, N, Isa>& lanes) : Complex(load(lanes.data())) {}

    template <int N, class Isa>
        requires std::is_same_v<V, Simd<T, N, Isa>>
    ANYLANE_INLINE operator Simd<Complex<T>, N, Isa>() const {
        Simd<Complex<T>, N, Isa> lanes{};
        store(lanes.data());
        return lanes;
    }

    template <std::same_as<std::complex<V>> Standard>
    ANYLANE_HOST constexpr Complex(const Standard& other) : real_(other.real()), imag_(other.imag()) {}

    template <std::same_as<std::complex<V>> Standard>
    ANYLANE_HOST constexpr operator Standard() const {
        return {real_, imag_};
    }

    ANYLANE_INLINE constexpr V real() const { return real_; }
    ANYLANE_INLINE constexpr V imag() const { return imag_; }
    ANYLANE_INLINE constexpr void real(const V& value) { real_ = value; }
    ANYLANE_INLINE constexpr void imag(const V& value) { imag_ = value; }

    /// One lane.
    ANYLANE_INLINE Complex<T> operator[](Index lane) const
        requires AnySimd<V>
    {
        return {real_[lane], imag_[lane]};
    }

    /// Loads and stores of consecutive complex numbers, as `Simd` has them.
    template <AnySimd P = V>
    ANYLANE_INLINE static Complex load(const Complex<T>* from) {
        auto parts = load_interleaved<2, P>(reinterpret_cast<const T*>(from));
        return {parts[0], parts[1]};
    }
    template <AnySimd P = V>
    ANYLANE_INLINE static Complex load(const Complex<T>* from, const typename P::mask_type& mask) {
        auto parts = load_interleaved<2, P>(reinterpret_cast<const T*>(from), mask);
        return {parts[0], parts[1]};
    }
    template <AnySimd P = V>
    ANYLANE_INLINE static Complex load(const Complex<T>* from, const typename P::mask_type& mask,
                                       const Complex& otherwise) {
        Complex loaded = load(from, mask);
        return {select(mask, loaded.real_, otherwise.real_), select(mask, loaded.imag_, otherwise.imag_)};
    }
    template <AnySimd P = V>
    ANYLANE_INLINE void store(Complex<T>* to) const {
        store_interleaved(reinterpret_cast<T*>(to), Vec<P, 2>(real_, imag_));
    }
    template <AnySimd P = V>
    ANYLANE_INLINE void store(Complex<T>* to, const typename P::mask_type& mask) const {
        store_interleaved(reinterpret_cast<T*>(to), Vec<P, 2>(real_, imag_), mask);
    }

    /// "(real,imag)".
    ANYLANE_HOST std::string to_string() const { return detail::concat("(", real_, ",", imag_, ")"); }

private:
    V real_;
    V imag_;
};

template <class T>
Complex(std::complex<T>) -> Complex<T>;
template <class T, int N, class Isa>
ANYLANE_GUIDE Complex(Simd<Complex<T>, N, Isa>) -> Complex<Simd<T, N, Isa>>;

template <class Traits, class V>
ANYLANE_HOST std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Complex<V>& z) {
    return out << z.to_string();
}

namespace detail {

template <Real T>
struct OnDevice<std::complex<T>> : std::type_identity<Complex<T>> {};

template <Real T>
struct OnHost<Complex<T>> : std::type_identity<std::complex<T>> {
    static_assert(
        requires { sizeof(std::complex<T>); }, "anylane: download gives std::complex; include <complex> before it");
};

template <Real T, int N, class Isa>
struct PackFor<Complex<T>, N, Isa> : std::type_identity<Complex<Simd<T, N, Isa>>> {};

template <class T>
struct ComplexParts : std::type_identity<T> {};
template <class V>
struct ComplexParts<Complex<V>> : std::type_identity<V> {};

// The type of a complex number's parts, or T itself.
template <class T>
using RealPart = typename ComplexParts<T>::type;

// The parts of a result, given those of two operands.
template <class V, class W>
    requires FitsIn<W, V> || FitsIn<V, W>
using CommonPart = std::conditional_t<FitsIn<W, V>, V, W>;

// `f` takes the parts of each operand as `Strict` packs, and gives `Both` parts.
template <class F, class V, class... Rest>
ANYLANE_INLINE Complex<V> evaluate_parts(const F& f, const V& first, const Rest&... rest) {
    auto parts = evaluate(f, first, rest...);
    return {parts.first, parts.second};
}

// fraction 2^exponent, which neither overflows nor underflows.
template <Real T>
struct ScaledReal {
    using Wide = WideReal<T>;

    T fraction;
    int exponent;

    ANYLANE_INLINE static ScaledReal product(T a, T b) {
        int left = 0;
        int right = 0;
        const auto value =
            static_cast<T>(ANYLANE_LIBM(Wide, frexp, Wide{a}, &left) * ANYLANE_LIBM(Wide, frexp, Wide{b}, &right));
        return {value, value == 0 ? -8192 : left + right};
    }

    // a b + c d.
    ANYLANE_INLINE static ScaledReal sum(T a, T b, T c, T d) {
        const ScaledReal left = product(a, b);
        const ScaledReal right = product(c, d);
        const int common = larger(left.exponent, right.exponent);
        return {left.times_power(-common) + right.times_power(-common), common};
    }

    ANYLANE_INLINE T times_power(int n) const {
        return static_cast<T>(ANYLANE_LIBM(Wide, ldexp, Wide{fraction}, exponent + n));
    }
    ANYLANE_INLINE T operator/(const ScaledReal& b) const {
        return ScaledReal{fraction / b.fraction, exponent}.times_power(-b.exponent);
    }
};

// (a + bi) / (c + di) for any parts, with C's results for zero and infinity.
template <Real T>
[[gnu::noinline]] ANYLANE_FN ANYLANE_HOST Both<T> divide_full_range(T a, T b, T c, T d) {
    const auto with_sign = [](T magnitude, T x) { return anylane::signbit(x) ? -magnitude : magnitude; };
    const auto direction = [&](T x) { return with_sign(anylane::isinf(x) ? 1 : 0, x); };
    const auto infinity = __builtin_bit_cast(T, typename Format<T>::Word{Format<T>::infinity_bits});
    const bool finite_above = anylane::isfinite(a) && anylane::isfinite(b);
    const bool finite_below = anylane::isfinite(c) && anylane::isfinite(d);
    if (c == 0 && d == 0) return {with_sign(infinity, c) * a, with_sign(infinity, c) * b};
    if (finite_above && finite_below) {
        using U = ScaledReal<T>;
        const U norm = U::sum(c, c, d, d);
        return {U::sum(a, c, b, d) / norm, U::sum(b, c, -a, d) / norm};
    }
    if (finite_below && (anylane::isinf(a) || anylane::isinf(b)))
        return {infinity * (direction(a) * c + direction(b) * d), infinity * (direction(b) * c - direction(a) * d)};
    if (finite_above && (anylane::isinf(c) || anylane::isinf(d)))
        return {with_sign(0, a * direction(c) + b * direction(d)), with_sign(0, b * direction(c) - a * direction(d))};
    const auto nan = __builtin_bit_cast(T, typename Format<T>::Word{Format<T>::nan_bits});
    return {nan, nan};
}

namespace strict {

// The plain formula, unless a product is close to overflow or underflow. Such lanes are redone one by one.
// Without `Fuses`, the bits are the same on every device.
template <bool Fuses, class R>
ANYLANE_INLINE Both<R> divide_parts(const R& a, const R& b, const R& c, const R& d) {
    constexpr double least = R::smallest_normal / R::epsilon / R::epsilon;
    R norm = Fuses ? mad(c, c, d * d) : unfused(c, c) + unfused(d, d);
    R real = Fuses ? mad(a, c, b * d) : unfused(a, c) + unfused(b, d);
    R imag = Fuses ? subtract_product(b * c, a, d) : unfused(b, c) - unfused(a, d);
    R magnitude = abs(real) + abs(imag);
    auto ordinary =
        norm >= least && magnitude + norm <= R::largest / 2 && (magnitude >= least || abs(a) + abs(b) == 0.0);
    Both<R> quotient{real / norm, imag / norm};
    if (usually_all(ordinary)) return quotient;

    constexpr int count = R::Pack::size();
    typename R::T lanes[6][count];
    a.pack.store(lanes[0]);
    b.pack.store(lanes[1]);
    c.pack.store(lanes[2]);
    d.pack.store(lanes[3]);
    quotient.first.pack.store(lanes[4]);
    quotient.second.pack.store(lanes[5]);
    const std::uint64_t done = mask_bits(ordinary);
    for (int lane = 0; lane < count; ++lane) {
        if ((done >> lane & 1) != 0) continue;
        const auto parts = divide_full_range(lanes[0][lane], lanes[1][lane], lanes[2][lane], lanes[3][lane]);
        lanes[4][lane] = parts.first;
        lanes[5][lane] = parts.second;
    }
    return {R::Pack::load(lanes[4]), R::Pack::load(lanes[5])};
}

}  // namespace strict

template <class V>
ANYLANE_INLINE constexpr Complex<V> complex_product(const Complex<V>& z, const Complex<V>& w) {
    if constexpr (AnySimd<V>)
        return {anylane::mad(z.real(), w.real(), -(z.imag() * w.imag())),
                anylane::mad(z.real(), w.imag(), z.imag() * w.real())};
    else return {z.real() * w.real() - z.imag() * w.imag(), z.real() * w.imag() + z.imag() * w.real()};
}

template <bool Fuses = true, class V>
ANYLANE_INLINE Complex<V> complex_quotient(const Complex<V>& z, const Complex<V>& w) {
    return evaluate_parts(ANYLANE_OWN_MATH(divide_parts<Fuses>), z.real(), z.imag(), w.real(), w.imag());
}

}  // namespace detail

template <class V>
ANYLANE_INLINE constexpr Complex<V> operator+(const Complex<V>& z) {
    return z;
}

template <class V>
ANYLANE_INLINE constexpr Complex<V> operator-(const Complex<V>& z) {
    return {-z.real(), -z.imag()};
}

// The operands are z and w, or z and the real x. A scalar mixes with a pack, and a float with a double.
#define ANYLANE_COMPLEX_OPERATOR(symbol, both, real_on_right, real_on_left)                                            \
    template <class A, class B, class V = detail::CommonPart<A, B>>                                                    \
    ANYLANE_INLINE constexpr Complex<V> operator symbol(const Complex<A>& left, const Complex<B>& right) {             \
        const Complex<V>& z = left;                                                                                    \
        const Complex<V>& w = right;                                                                                   \
        return both;                                                                                                   \
    }                                                                                                                  \
    template <class V>                                                                                                 \
    ANYLANE_INLINE constexpr Complex<V> operator symbol(const Complex<V>& z, const detail::Operand<V>& x) {            \
        return real_on_right;                                                                                          \
    }                                                                                                                  \
    template <class V>                                                                                                 \
    ANYLANE_INLINE constexpr Complex<V> operator symbol(const detail::Operand<V>& x, const Complex<V>& z) {            \
        return real_on_left;                                                                                           \
    }                                                                                                                  \
    template <detail::Real T, detail::RealSimd P>                                                                      \
        requires detail::FitsIn<T, P>                                                                                  \
    ANYLANE_INLINE Complex<P> operator symbol(const Complex<T>& z, const P & x) {                                      \
        return Complex<P>(z) symbol x;                                                                                 \
    }                                                                                                                  \
    template <detail::Real T, detail::RealSimd P>                                                                      \
        requires detail::FitsIn<T, P>                                                                                  \
    ANYLANE_INLINE Complex<P> operator symbol(const P & x, const Complex<T>& z) {                                      \
        return x symbol Complex<P>(z);                                                                                 \
    }                                                                                                                  \
    template <class V, detail::FitsIn<V> W>                                                                            \
    ANYLANE_INLINE constexpr Complex<V>& operator symbol##=(Complex<V>& z, const Complex<W>& w) {                      \
        return z = z symbol w;                                                                                         \
    }                                                                                                                  \
    template <class V>                                                                                                 \
    ANYLANE_INLINE constexpr Complex<V>& operator symbol##=(Complex<V>& z, const detail::Operand<V>& x) {              \
        return z = z symbol x;                                                                                         \
    }

ANYLANE_COMPLEX_OPERATOR(+, Complex<V>(z.real() + w.real(), z.imag() + w.imag()), Complex<V>(z.real() + x, z.imag()),
                         z + x)
ANYLANE_COMPLEX_OPERATOR(-, Complex<V>(z.real() - w.real(), z.imag() - w.imag()), Complex<V>(z.real() - x, z.imag()),
                         -z + x)
// No term of a product is larger than the product's magnitude, so it overflows only if that does.
ANYLANE_COMPLEX_OPERATOR(*, detail::complex_product(z, w), Complex<V>(z.real() * x, z.imag() * x), z* x)
ANYLANE_COMPLEX_OPERATOR(/, detail::complex_quotient(z, w), Complex<V>(z.real() / x, z.imag() / x),
                         detail::complex_quotient(Complex<V>(x), z))
#undef ANYLANE_COMPLEX_OPERATOR

/// A bool, or for packs a mask. The other side may be complex, real, or a `std::complex`.
template <class A, class B, class V = detail::CommonPart<A, B>>
ANYLANE_INLINE constexpr auto operator==(const Complex<A>& left, const Complex<B>& right) {
    const Complex<V>& z = left;
    const Complex<V>& w = right;
    return z.real() == w.real() && z.imag() == w.imag();
}
template <class A, class B, class V = detail::CommonPart<A, B>>
ANYLANE_INLINE constexpr auto operator!=(const Complex<A>& left, const Complex<B>& right) {
    return !(left == right);
}
template <class V>
ANYLANE_INLINE constexpr auto operator==(const Complex<V>& z, const detail::Operand<V>& x) {
    return z == Complex<V>(x);
}
template <class V>
ANYLANE_INLINE constexpr auto operator!=(const Complex<V>& z, const detail::Operand<V>& x) {
    return z != Complex<V>(x);
}
template <class V>
ANYLANE_INLINE constexpr auto operator==(const detail::Operand<V>& x, const Complex<V>& z) {
    return z == x;
}
template <class V>
ANYLANE_INLINE constexpr auto operator!=(const detail::Operand<V>& x, const Complex<V>& z) {
    return z != x;
}
template <detail::Real T>
ANYLANE_HOST constexpr bool operator==(const Complex<T>& z, const std::complex<T>& w) {
    return z == Complex<T>(w);
}

/// Per lane, `mask ? z : w`. Either value, or both, may be a scalar.
template <AnySimdMask M, class V>
ANYLANE_INLINE auto select(const M& mask, const Complex<V>& z, const Complex<V>& w) {
    return Complex(select(mask, z.real(), w.real()), select(mask, z.imag(), w.imag()));
}
template <AnySimdMask M, class A, class B, class V = detail::CommonPart<A, B>>
    requires(!std::is_same_v<A, B>)
ANYLANE_INLINE auto select(const M& mask, const Complex<A>& z, const Complex<B>& w) {
    return select(mask, Complex<V>(z), Complex<V>(w));
}

/// `where(mask, z) = w`, as for real numbers.
template <class Mask, class V>
    requires(AnySimdMask<Mask> && AnySimd<V>) || std::is_same_v<Mask, bool>
[[nodiscard]] ANYLANE_INLINE auto where(const Mask& mask, Complex<V>& target) {
    return detail::Where<Mask, Complex<V>>(mask, target);
}

namespace detail {

template <RealSimd P>
ANYLANE_INLINE Complex<P> rounded_product(const Complex<P>& a, const Complex<P>& b) {
    return {rounded_product(a.real(), b.real()) - rounded_product(a.imag(), b.imag()),
            rounded_product(a.real(), b.imag()) + rounded_product(a.imag(), b.real())};
}

}  // namespace detail

}  // namespace anylane
