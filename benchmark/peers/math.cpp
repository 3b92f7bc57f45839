// SLEEF, glibc's libmvec, Highway and xsimd, each on the widest registers of this CPU.
#include "math.hpp"

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>
#include <sleef.h>
#include <xsimd/xsimd.hpp>

#include <cstring>
#include <type_traits>

#if defined(__AVX512F__)
#define REGISTER_BYTES 64
#define SLEEF_FLOAT(name, error) Sleef_##name##f16_##error##avx512f
#define SLEEF_DOUBLE(name, error) Sleef_##name##d8_##error##avx512f
#define MVEC_FLOAT "_ZGVeN16"
#define MVEC_DOUBLE "_ZGVeN8"
#elif defined(__AVX2__)
#define REGISTER_BYTES 32
#define SLEEF_FLOAT(name, error) Sleef_##name##f8_##error##avx2
#define SLEEF_DOUBLE(name, error) Sleef_##name##d4_##error##avx2
#define MVEC_FLOAT "_ZGVdN8"
#define MVEC_DOUBLE "_ZGVdN4"
#else
#error "the math benchmark needs an x86-64 CPU with AVX2"
#endif

namespace peers {

using Floats = float __attribute__((vector_size(REGISTER_BYTES)));
using Doubles = double __attribute__((vector_size(REGISTER_BYTES)));

namespace mvec {
#define UNARY(name)                                                                                                    \
    Floats name(Floats) asm(MVEC_FLOAT "v_" #name "f");                                                                \
    Doubles name(Doubles) asm(MVEC_DOUBLE "v_" #name);
#define BINARY(name)                                                                                                   \
    Floats name(Floats, Floats) asm(MVEC_FLOAT "vv_" #name "f");                                                       \
    Doubles name(Doubles, Doubles) asm(MVEC_DOUBLE "vv_" #name);
// clang-format off
UNARY(exp)   UNARY(exp2)   UNARY(exp10)  UNARY(expm1)  UNARY(log)    UNARY(log2)   UNARY(log10)  UNARY(log1p)
UNARY(sin)   UNARY(cos)    UNARY(tan)    UNARY(asin)   UNARY(acos)   UNARY(atan)   BINARY(atan2)
UNARY(sinh)  UNARY(cosh)   UNARY(tanh)   UNARY(asinh)  UNARY(acosh)  UNARY(atanh)
BINARY(pow)  UNARY(cbrt)   BINARY(hypot) UNARY(erf)    UNARY(erfc)
// clang-format on
}  // namespace mvec

namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T, auto Function>
void register_loop(const T* x, const T* y, T* out, std::size_t count) {
    using Register = std::conditional_t<sizeof(T) == 4, Floats, Doubles>;
    for (std::size_t i = 0; i < count; i += sizeof(Register) / sizeof(T)) {
        Register a;
        Register b;
        std::memcpy(&a, x + i, sizeof a);
        std::memcpy(&b, y + i, sizeof b);
        const Register result = Function(a, b);
        std::memcpy(out + i, &result, sizeof result);
    }
}

template <class T, auto Function>
void highway_loop(const T* x, const T* y, T* out, std::size_t count) {
    const hn::ScalableTag<T> d;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d))
        hn::StoreU(Function(d, hn::LoadU(d, x + i), hn::LoadU(d, y + i)), d, out + i);
}

template <class T, auto Function>
void xsimd_loop(const T* x, const T* y, T* out, std::size_t count) {
    using Batch = xsimd::batch<T>;
    for (std::size_t i = 0; i < count; i += Batch::size)
        Function(Batch::load_unaligned(x + i), Batch::load_unaligned(y + i)).store_unaligned(out + i);
}

// An estimate with one Newton step for floats, like anylane's.
template <class D, class V>
V highway_reciprocal(D d, V x) {
    if constexpr (sizeof(hn::TFromD<D>) == 8) {
        return hn::Div(hn::Set(d, 1), x);
    } else {
        const V estimate = hn::ApproximateReciprocal(x);
        return hn::Mul(estimate, hn::NegMulAdd(x, estimate, hn::Set(d, 2)));
    }
}

template <class D, class V>
V highway_rsqrt(D d, V x) {
    if constexpr (sizeof(hn::TFromD<D>) == 8) {
        return hn::Div(hn::Set(d, 1), hn::Sqrt(x));
    } else {
        const V estimate = hn::ApproximateReciprocalSqrt(x);
        return hn::Mul(hn::Mul(estimate, hn::Set(d, 0.5)),
                       hn::NegMulAdd(hn::Mul(x, estimate), estimate, hn::Set(d, 3)));
    }
}

template <class Pair>
auto sum_of(const Pair& pair) {
    return pair.x + pair.y;
}

}  // namespace

#define SLEEF(name, error, call)                                                                                       \
    if (function == #name)                                                                                             \
        loops.push_back({"sleef", register_loop<T, [](auto x, [[maybe_unused]] auto y) {                               \
                             if constexpr (sizeof(T) == 4) return call(SLEEF_FLOAT(name, error));                      \
                             else return call(SLEEF_DOUBLE(name, error));                                              \
                         }>});
#define OF_X(f) f(x)
#define OF_XY(f) f(x, y)
#define SUM(f) sum_of(f(x))

#define MVEC(name, ...)                                                                                                \
    if (plain == #name)                                                                                                \
        loops.push_back(                                                                                               \
            {"libmvec", register_loop<T, [](auto x, [[maybe_unused]] auto y) { return mvec::name(__VA_ARGS__); }>});

#define HIGHWAY(name, ...)                                                                                             \
    if (plain == #name)                                                                                                \
        loops.push_back(                                                                                               \
            {"highway",                                                                                                \
             highway_loop<T, []([[maybe_unused]] auto d, auto x, [[maybe_unused]] auto y) { return __VA_ARGS__; }>});

#define XSIMD(name, ...)                                                                                               \
    if (plain == #name)                                                                                                \
        loops.push_back(                                                                                               \
            {"xsimd", xsimd_loop<T, [](auto x, [[maybe_unused]] auto y) { return xsimd::name(__VA_ARGS__); }>});

template <class T>
std::vector<MathLoop<T>> math_loops(std::string_view function) {
    const std::string_view plain = function.starts_with("fast::") ? function.substr(6) : function;
    std::vector<MathLoop<T>> loops;
    // clang-format off
    // SLEEF's form for 3.5 ULP wherever it has one, even where anylane's bound is tighter.
    SLEEF(exp, u10, OF_X)    SLEEF(exp2, u35, OF_X)   SLEEF(exp10, u35, OF_X)  SLEEF(expm1, u10, OF_X)
    SLEEF(log, u35, OF_X)    SLEEF(log2, u35, OF_X)   SLEEF(log10, u10, OF_X)  SLEEF(log1p, u10, OF_X)
    SLEEF(sin, u35, OF_X)    SLEEF(cos, u35, OF_X)    SLEEF(tan, u35, OF_X)    SLEEF(sincos, u35, SUM)
    SLEEF(asin, u35, OF_X)   SLEEF(acos, u35, OF_X)   SLEEF(atan, u35, OF_X)   SLEEF(atan2, u35, OF_XY)
    SLEEF(sinh, u35, OF_X)   SLEEF(cosh, u35, OF_X)   SLEEF(tanh, u35, OF_X)
    SLEEF(asinh, u10, OF_X)  SLEEF(acosh, u10, OF_X)  SLEEF(atanh, u10, OF_X)
    SLEEF(pow, u10, OF_XY)   SLEEF(cbrt, u35, OF_X)   SLEEF(hypot, u35, OF_XY)
    SLEEF(erf, u10, OF_X)    SLEEF(erfc, u15, OF_X)   SLEEF(sinpi, u05, OF_X)  SLEEF(cospi, u05, OF_X)

    MVEC(exp, x)     MVEC(exp2, x)  MVEC(exp10, x)     MVEC(expm1, x)
    MVEC(log, x)     MVEC(log2, x)  MVEC(log10, x)     MVEC(log1p, x)
    MVEC(sin, x)     MVEC(cos, x)   MVEC(tan, x)       MVEC(asin, x)   MVEC(acos, x)   MVEC(atan, x)  MVEC(atan2, x, y)
    MVEC(sinh, x)    MVEC(cosh, x)  MVEC(tanh, x)      MVEC(asinh, x)  MVEC(acosh, x)  MVEC(atanh, x)
    MVEC(pow, x, y)  MVEC(cbrt, x)  MVEC(hypot, x, y)  MVEC(erf, x)    MVEC(erfc, x)

    XSIMD(exp, x)  XSIMD(log, x)  XSIMD(sin, x)  XSIMD(cos, x)  XSIMD(tan, x)  XSIMD(tanh, x)  XSIMD(pow, x, y)

    // The Fast forms of newer Highways err by 100 ULP and more in float, and are of another class.
    HIGHWAY(exp, hn::Exp(d, x))
    HIGHWAY(log, hn::Log(d, x))
    HIGHWAY(sin, hn::Sin(d, x))
    HIGHWAY(cos, hn::Cos(d, x))
    HIGHWAY(tan, hn::Div(hn::Sin(d, x), hn::Cos(d, x)))
    HIGHWAY(tanh, hn::Tanh(d, x))
    HIGHWAY(pow, hn::Exp(d, hn::Mul(y, hn::Log(d, x))))
    HIGHWAY(reciprocal, highway_reciprocal(d, x))
    HIGHWAY(divide, hn::Div(x, y))
    HIGHWAY(rsqrt, highway_rsqrt(d, x))
        // clang-format on
        return loops;
}

template std::vector<MathLoop<float>> math_loops(std::string_view);
template std::vector<MathLoop<double>> math_loops(std::string_view);

}  // namespace peers
