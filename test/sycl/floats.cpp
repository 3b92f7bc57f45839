// The library's paths for floats and narrower types. test/sycl/floats reads their device code, and never runs them.
#include "math/function_table.hpp"

#include <anylane/anylane.hpp>
#include <anylane/sort.hpp>

namespace al = anylane;
using Floats = al::Array<float>;
using Number = al::Complex<float>;

// Shows that the check can fail.
struct UsesDouble {
    void operator()(al::Index i, al::View<float> x) const { x[i] = static_cast<float>(x[i] * 0.1 + 0.2); }
};

struct Functions {
    void operator()(al::Index, al::View<float> x) const {
        al::Index i = 2;
#define CALL(id, ...) x[i++] = function_table::id##_function::run(x[0], x[1]);
        ALL_FUNCTIONS(CALL)
#undef CALL
    }
};

struct Others {
    void operator()(auto at, al::View<float> x, al::View<Number> z, al::View<int> n, al::View<al::Index> wide) const {
        x.store(at, al::lane_index<float>(at));
        z[0] = al::exp(z[1]) / al::log(z[2]) + al::sqrt(z[3]) * al::pow(z[4], z[5]) + al::tanh(z[6]) + al::abs(z[7]);
        x[0] = al::Half(n[0]) * al::Half(wide[0]) + al::BFloat16(n[1]) * al::BFloat16(wide[1]);
        x[1] = al::convert<al::BFloat16>(al::Simd<int, 4>::load(n.data()))[1];
    }
};

void use(const al::Queue& q, Floats& x, al::Array<float, 2>& m, al::Array<Number, 2>& z, al::Array<int>& n,
         al::Array<al::Index>& wide) {
    al::for_each(q, 1, UsesDouble{}, x);
    al::for_each(q, 1, Functions{}, x);
    al::for_each_simd<float>(q, x.size(), Others{}, x, z.row(0), n, wide);
    x = al::random_uniform<float>(q, x.shape(), 1) / al::random_normal<float>(q, x.shape(), 2) + al::mean(x) * 0.1;
    x = al::cumulative_sum(x);
    m = al::matmul(m, m);
    z = al::Array(al::transpose(z));
    al::sort(q, x);
    al::histogram(q, x, n, 0.F, 1.F);
    al::histogram(q, wide, n, 0, 1000);
}
