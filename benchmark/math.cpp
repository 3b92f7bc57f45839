// Each vectorised function against SLEEF, and its fast form against libmvec, Highway and xsimd, on one thread.
#include "peers/math.hpp"
#include "support/contest.hpp"

#include <anylane/array/transfer.hpp>
#include <anylane/kernel.hpp>
#include <anylane/math/functions.hpp>
#include <anylane/runtime.hpp>

#include <cmath>
#include <memory>
#include <random>

namespace al = anylane;

namespace {

constexpr al::Index count = 16384;

struct Function {
    const char* name;
    double low;
    double high;
    double (*expected)(double x, double y);

    bench::Target target() const {
        const std::string_view text = name;
        if (text.starts_with("fast::")) return 1;
        const bool is_headline = text == "exp" || text == "log" || text == "sin" || text == "tanh" || text == "pow";
        return is_headline ? bench::headline(1, 1.4, {"sleef"}) : bench::Target(1, {"sleef"});
    }
};

template <class F>
struct Kernel {
    template <class At, class T>
    ANYLANE_FN void operator()(At at, al::View<T> x, al::View<T> y, al::View<T> out) const {
        out.store(at, F::run(x.load(at), y.load(at)));
    }
};

template <class T>
struct Data {
    explicit Data(const Function& function) {
        std::mt19937_64 random(1);
        std::uniform_real_distribution<double> uniform(function.low, function.high);
        for (al::Index i = 0; i < count; ++i) {
            x.data()[i] = static_cast<T>(uniform(random));
            y.data()[i] = static_cast<T>(uniform(random));
        }
    }

    // Spoils the results too, so that the next contender cannot pass on them.
    bool check(const Function& function) {
        bool right = true;
        for (al::Index i = 0; i < count; ++i) {
            const double expected = function.expected(x.data()[i], y.data()[i]);
            const double tolerance = 256 * std::numeric_limits<T>::epsilon() * (1 + std::abs(expected));
            right = std::abs(std::exchange(out.data()[i], NAN) - expected) <= tolerance && right;
        }
        return right;
    }

    al::Queue queue{al::device("serial")};
    al::Array<T> x{queue, count};
    al::Array<T> y{queue, count};
    al::Array<T> out{queue, count};
};

template <class T>
void add_contest(const Function& function, void (*ours)(Data<T>&)) {
    bench::add("math/" + std::string(function.name) + (sizeof(T) == 4 ? "/float" : "/double"), function.target(), [=] {
        const auto data = std::make_shared<Data<T>>(function);
        const auto check = [=] { return data->check(function); };
        bench::Contest contest{{"anylane", [=] { ours(*data); }, check}, {}, count, "values"};
        for (const auto& loop : peers::math_loops<T>(function.name))
            contest.peers.push_back(
                {loop.library, [=] { loop.run(data->x.data(), data->y.data(), data->out.data(), count); }, check});
        return contest;
    });
}

template <class F, class T>
void run_ours(Data<T>& data) {
    al::for_each_simd<T>(data.queue, count, Kernel<F>{}, data.x.view(), data.y.view(), data.out.view());
}

template <class Both>
ANYLANE_INLINE auto sum_of(const Both& both) {
    return both.sin + both.cos;
}

#define CONTEST(id, name, low, high, ours, expected)                                                                   \
    struct id##_function {                                                                                             \
        template <class V>                                                                                             \
        ANYLANE_INLINE static V run(const V& x, [[maybe_unused]] const V& y) {                                         \
            return ours;                                                                                               \
        }                                                                                                              \
    };                                                                                                                 \
    const bool id##_registered = [] {                                                                                  \
        const Function function{name, low, high, [](double x, [[maybe_unused]] double y) { return expected; }};        \
        add_contest<float>(function, run_ours<id##_function, float>);                                                  \
        add_contest<double>(function, run_ours<id##_function, double>);                                                \
        return true;                                                                                                   \
    }();
#define LIKE_C(name, low, high, ...) CONTEST(name, #name, low, high, al::name(__VA_ARGS__), ::name(__VA_ARGS__))
#define FAST(name, low, high, expected, ...)                                                                           \
    CONTEST(fast_##name, "fast::" #name, low, high, al::fast::name(__VA_ARGS__), expected)

LIKE_C(exp, -20, 20, x)
LIKE_C(log, 0.001, 1000, x)
LIKE_C(sin, -10, 10, x)
LIKE_C(tanh, -5, 5, x)
LIKE_C(pow, 0.1, 10, x, y)

#if !BENCH_HEADLINES_ONLY
LIKE_C(exp2, -20, 20, x)
LIKE_C(exp10, -10, 10, x)
LIKE_C(expm1, -5, 5, x)
LIKE_C(log2, 0.001, 1000, x)
LIKE_C(log10, 0.001, 1000, x)
LIKE_C(log1p, -0.9, 10, x)
LIKE_C(cos, -10, 10, x)
LIKE_C(tan, -10, 10, x)
CONTEST(sincos, "sincos", -10, 10, sum_of(al::sincos(x)), std::sin(x) + std::cos(x))
CONTEST(sinpi, "sinpi", -4, 4, al::sinpi(x), std::sin(M_PI* x))
CONTEST(cospi, "cospi", -4, 4, al::cospi(x), std::cos(M_PI* x))
LIKE_C(asin, -1, 1, x)
LIKE_C(acos, -1, 1, x)
LIKE_C(atan, -10, 10, x)
LIKE_C(atan2, -10, 10, x, y)
LIKE_C(sinh, -10, 10, x)
LIKE_C(cosh, -10, 10, x)
LIKE_C(asinh, -10, 10, x)
LIKE_C(acosh, 1, 10, x)
LIKE_C(atanh, -0.99, 0.99, x)
LIKE_C(cbrt, -1000, 1000, x)
LIKE_C(hypot, -10, 10, x, y)
LIKE_C(erf, -3, 3, x)
LIKE_C(erfc, -3, 8, x)
FAST(exp, -20, 20, std::exp(x), x)
FAST(log, 0.001, 1000, std::log(x), x)
FAST(pow, 0.1, 10, std::pow(x, y), x, y)
FAST(sin, -10, 10, std::sin(x), x)
FAST(cos, -10, 10, std::cos(x), x)
FAST(tan, -10, 10, std::tan(x), x)
FAST(reciprocal, 0.1, 10, 1 / x, x)
FAST(divide, 0.1, 10, x / y, x, y)
FAST(rsqrt, 0.1, 10, 1 / std::sqrt(x), x)
#endif

}  // namespace
