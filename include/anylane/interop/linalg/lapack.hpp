// LAPACKE and CBLAS, called from a kernel of one block: for the CPU devices and the simulator.
#pragma once

#include <anylane/interop/linalg/matrices.hpp>

// What differs with this choice has a namespace for each, so that one program may hold sources of both kinds.
#if defined(ANYLANE_NO_LAPACKE)
#define ANYLANE_LINALG_UNIT [[gnu::visibility("hidden")]] ANYLANE_JOIN(ANYLANE_UNIT_NAME, _no_lapacke)
#else
#define ANYLANE_LINALG_UNIT ANYLANE_UNIT

#include <exception>
#include <limits>
#include <memory>
#include <new>
#include <vector>
#if ANYLANE_HAS_SIM
#include <thread>
#endif

// Some versions of lapacke.h include <complex.h>, whose macros must not outlive it.
// clang-format off
#include <anylane/core/push_macros.hpp>
#include <cblas.h>
#include <lapacke.h>
#include <anylane/core/pop_macros.hpp>
// clang-format on

namespace anylane::detail::algebra {
inline namespace ANYLANE_UNIT {

#define ANYLANE_LAPACKE(real, complex)                                                                                 \
    algebra::of_type<T>(LAPACKE_s##real, LAPACKE_d##real, LAPACKE_c##complex, LAPACKE_z##complex)
#define ANYLANE_CBLAS(name) algebra::of_type<T>(cblas_s##name, cblas_d##name, cblas_c##name, cblas_z##name)

// Each routine takes one dense column-major matrix that is not empty, and leaves LAPACK's `info` in `status`.
// `Cusolver` has those that a GPU uses. LAPACKE's `_work` forms let NaN through, as NumPy does. The others also
// trust the size of a workspace that a float has rounded down, and then fail.
template <class T>
class Lapack {
    static_assert(sizeof(lapack_int) == sizeof(int), "anylane: linalg needs a LAPACKE with 32-bit integers");
    using R = RealPart<T>;
    static constexpr int layout = LAPACK_COL_MAJOR;

public:
    void getrf(int n, T* a, int* pivots, int* status) const {
        *status = checked(ANYLANE_LAPACKE(getrf_work, getrf_work)(layout, n, n, native(a), n, pivots));
    }

    void getrs(int n, int sides, T* lu, const int* pivots, T* b) const {
        checked(ANYLANE_LAPACKE(getrs_work, getrs_work)(layout, 'N', n, sides, native(lu), n, pivots, native(b), n));
    }

    void getri(int n, T* lu, const int* pivots) const {
        with_work([&](auto* work, int size) {
            return ANYLANE_LAPACKE(getri_work, getri_work)(layout, n, native(lu), n, pivots, work, size);
        });
    }

    void potrf(Part part, int n, T* a, int* status) const {
        *status = checked(ANYLANE_LAPACKE(potrf_work, potrf_work)(layout, letter(part), n, native(a), n));
    }

    void geqrf(int m, int n, T* a, T* tau) const {
        with_work([&](auto* work, int size) {
            return ANYLANE_LAPACKE(geqrf_work, geqrf_work)(layout, m, n, native(a), m, native(tau), work, size);
        });
    }

    void orgqr(int m, int n, int k, T* a, T* tau) const {
        with_work([&](auto* work, int size) {
            return ANYLANE_LAPACKE(orgqr_work, ungqr_work)(layout, m, n, k, native(a), m, native(tau), work, size);
        });
    }

    void syevd(bool has_vectors, Part part, int n, T* a, R* values, int* status) const {
        if (has_vectors) check_work((2.0 * n + 6) * n + 1);
        const char job = has_vectors ? 'V' : 'N';
        const auto solve = [&](T* work, int size, [[maybe_unused]] R* reals, [[maybe_unused]] int real_count,
                               int* integers, int integer_count) {
            const auto routine = ANYLANE_LAPACKE(syevd_work, heevd_work);
            const auto with = [&](auto... more) {
                return checked(
                    routine(layout, job, letter(part), n, native(a), n, values, native(work), size, more...));
            };
            if constexpr (ComplexNumber<T>) return with(reals, real_count, integers, integer_count);
            else return with(integers, integer_count);
        };
        T wanted{};
        R reals = 0;
        int integers = 0;
        solve(&wanted, -1, &reals, -1, &integers, -1);
        const int size = work_size(wanted);
        const int real_count = work_size(reals);
        *status = solve(room<T>(size).get(), size, room<R>(real_count).get(), real_count, room<int>(integers).get(),
                        integers);
    }

    // `job` is 'A', 'S' or 'N', for all the singular vectors, some or none. `vh` has `vh_rows` rows.
    void gesvd(char job, int m, int n, T* a, R* values, T* u, T* vh, int vh_rows, int* status) const {
        const double least = smaller(m, n);
        const double most = larger(m, n);
        // The reals of a complex routine, which no query gives.
        const double real_count = least * (job == 'N' ? 7 : larger(5 * least + 7, 2 * (most + least) + 1));
        if (job != 'N') check_work(ComplexNumber<T> ? real_count : least * (4 * least + 7) + most);
        const auto reals = room<R>(ComplexNumber<T> ? static_cast<Index>(real_count) : 0);
        const auto integers = room<int>(8 * Index{smaller(m, n)});
        *status = with_work([&](auto* work, int size) {
            const auto routine = ANYLANE_LAPACKE(gesdd_work, gesdd_work);
            const auto with = [&](auto*... more) {
                return routine(layout, job, m, n, native(a), m, values, native(u), m, native(vh), vh_rows, work, size,
                               more...);
            };
            if constexpr (ComplexNumber<T>) return with(reals.get(), integers.get());
            else return with(integers.get());
        });
    }

    // `b` has max(m, n) rows.
    void gelsd(int m, int n, int sides, T* a, T* b, R* values, R rcond, Index* rank, int* status) const {
        int found = 0;
        const auto solve = [&](T* work, int size, [[maybe_unused]] R* reals, int* integers) {
            const auto routine = ANYLANE_LAPACKE(gelsd_work, gelsd_work);
            const auto with = [&](auto*... more) {
                return checked(routine(layout, m, n, sides, native(a), m, native(b), larger(m, n), values, rcond,
                                       &found, native(work), size, more...));
            };
            if constexpr (ComplexNumber<T>) return with(reals, integers);
            else return with(integers);
        };
        T wanted{};
        R reals = 0;
        int integers = 0;
        solve(&wanted, -1, &reals, &integers);
        const int size = work_size(wanted);
        *status = solve(room<T>(size).get(), size, room<R>(work_size(reals)).get(), room<int>(integers).get());
        *rank = found;
    }

    void gemm(const Product<T, T>& p) const {
        const T alpha(p.subtracts ? -1 : 1);
        const T beta(p.subtracts ? 1 : 0);
        const auto operation = [](bool is_transposed) { return is_transposed ? CblasTrans : CblasNoTrans; };
        for (Index i = 0; i < p.count; ++i) {
            const T* const a = p.a.data + i * p.a.stride;
            const T* const b = p.b.data + i * p.b.stride;
            T* const c = p.c + i * p.m * p.n;
            // A product with a vector is memory-bound, and `gemm` would copy the matrix.
            const auto gemv = [&](const T* matrix, bool is_transposed, int leading, int rows, const T* x, int step) {
                ANYLANE_CBLAS(gemv)(CblasColMajor, operation(is_transposed), is_transposed ? p.k : rows,
                                    is_transposed ? rows : p.k, scalar(alpha), matrix, leading, x, step, scalar(beta),
                                    c, 1);
            };
            if (p.n == 1) gemv(a, p.a.is_transposed, p.a.leading, p.m, b, p.b.is_transposed ? p.b.leading : 1);
            else if (p.m == 1) gemv(b, !p.b.is_transposed, p.b.leading, p.n, a, p.a.is_transposed ? 1 : p.a.leading);
            else
                ANYLANE_CBLAS(gemm)(CblasColMajor, operation(p.a.is_transposed), operation(p.b.is_transposed), p.m, p.n,
                                    p.k, scalar(alpha), a, p.a.leading, b, p.b.leading, scalar(beta), c, p.m);
        }
    }

private:
    static char letter(Part part) { return part == Part::lower ? 'L' : 'U'; }

    static auto* native(T* data) {
        using Pair = std::conditional_t<std::is_same_v<R, float>, decltype(lapack_make_complex_float(0, 0)),
                                        decltype(lapack_make_complex_double(0, 0))>;
        return reinterpret_cast<std::conditional_t<ComplexNumber<T>, Pair, T>*>(data);
    }

    // CBLAS takes a complex scalar by its address.
    static auto scalar(const T& value) {
        if constexpr (ComplexNumber<T>) return &value;
        else return value;
    }

    static int checked(int info) {
        if (info < 0) fail("linalg: LAPACKE refused its argument ", -info);
        return info;
    }

    static void check_work(double elements) {
        if (elements < 0 || elements > highest<int>)  // a negative size has overflowed in LAPACK
            fail("linalg: the matrix is too large for LAPACK's 32-bit size of its workspace");
    }

    // LAPACK gives a size as a real, which a float may have rounded down.
    template <class U>
    static int work_size(const U& wanted) {
        if constexpr (ComplexNumber<U>) {
            return work_size(wanted.real());
        } else {
            const double size = static_cast<double>(wanted) * (1 + double{std::numeric_limits<U>::epsilon()}) + 1;
            check_work(size);
            return static_cast<int>(size);
        }
    }

    template <class U>
    static std::unique_ptr<U[]> room(Index size) {
        std::unique_ptr<U[]> memory(new (std::nothrow) U[static_cast<std::size_t>(larger<Index>(size, 1))]);
        if (!memory) fail("linalg: the host has no memory for LAPACK's workspace");
        return memory;
    }

    // Calls `routine(work, size)` to learn the size, and then in earnest.
    template <class Routine>
    static int with_work(const Routine& routine) {
        T wanted{};
        checked(routine(native(&wanted), -1));
        const int size = work_size(wanted);
        return checked(routine(native(room<T>(size).get()), size));
    }
};

#undef ANYLANE_LAPACKE
#undef ANYLANE_CBLAS

// CBLAS has no 16-bit floats, so they are multiplied as floats.
template <ShortReal T>
class Lapack<T> {
public:
    template <class Out>
    void gemm(const Product<T, Out>& p) const {
        const auto widened = [](const auto& factor, Index matrix, Index rows, Index columns) {
            const T* const first = factor.data + matrix * factor.stride;
            const Index down = factor.is_transposed ? factor.leading : 1;
            const Index across = factor.is_transposed ? 1 : factor.leading;
            std::vector<float> wide;
            wide.reserve(static_cast<std::size_t>(rows * columns));
            for (Index j = 0; j < columns; ++j)
                for (Index i = 0; i < rows; ++i) wide.push_back(static_cast<float>(first[i * down + j * across]));
            return wide;
        };
        std::vector<float> sums(static_cast<std::size_t>(Index{p.m} * p.n));
        Out* next = p.c;
        for (Index matrix = 0; matrix < p.count; ++matrix) {
            const std::vector<float> a = widened(p.a, matrix, p.m, p.k);
            const std::vector<float> b = widened(p.b, matrix, p.k, p.n);
            using Floats = Product<float, float>;
            const Floats::Factor left{a.data(), false, p.m, 0};
            const Floats::Factor right{b.data(), false, p.k, 0};
            const Floats wide{1, p.m, p.n, p.k, left, right, sums.data(), false};
            Lapack<float>().gemm(wide);
            for (const float sum : sums) *next++ = static_cast<Out>(sum);
        }
    }
};

// Runs a function that was copied into it, so that all routines and types share one kernel.
struct LapackKernel {
    static constexpr bool anylane_baseline_only = true;

    void (*run)(const void* function);
    alignas(Index) unsigned char function[256];

    template <class Acc>
    ANYLANE_FN void operator()(const Acc& /*acc*/) const {
#if !ANYLANE_DEVICE_PASS
#if ANYLANE_HAS_SIM
        // A threaded BLAS keeps tables on the stack, which can be larger than that of a simulated thread.
        if constexpr (Acc::is_gpu) return run_on_own_stack();
#endif
        run(function);
#endif
    }

#if ANYLANE_HAS_SIM
    void run_on_own_stack() const {
        std::exception_ptr error;
        std::thread([&] {
            try {
                run(function);
            } catch (...) {
                error = std::current_exception();
            }
        }).join();
        if (error) std::rethrow_exception(error);
    }
#endif
};

// Enqueues `work(Lapack<T>{})`.
template <class T, class Work>
void enqueue_lapack(Call call, const Work& work) {
    static_assert(std::is_trivially_copy_constructible_v<Work> && sizeof(Work) <= sizeof(LapackKernel::function) &&
                  alignof(Work) <= alignof(Index));
    LapackKernel kernel{[](const void* function) { (*static_cast<const Work*>(function))(Lapack<T>{}); }, {}};
    __builtin_memcpy(kernel.function, &work, sizeof(Work));
    launch_blocks(call, Grid{1, 1}, kernel);
}

}  // namespace unit
}  // namespace anylane::detail::algebra
#endif
