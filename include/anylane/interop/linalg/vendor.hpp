// cuSOLVER and cuBLAS, called on a queue's stream.
#pragma once

#include <anylane/interop/linalg/matrices.hpp>

#if ANYLANE_HAS_CUDA
#include <mutex>
#include <vector>

#include <cublas_v2.h>
#include <cusolverDn.h>

namespace anylane::detail::algebra {
inline namespace ANYLANE_UNIT {

inline void check_vendor(Call call, cusolverStatus_t result) {
    if (result == CUSOLVER_STATUS_SUCCESS) return;
    static_cast<void>(cudaGetLastError());
    call.fail("cuSOLVER gave the cusolverStatus_t ", static_cast<int>(result));
}

inline void check_vendor(Call call, cublasStatus_t result) {
    if (result == CUBLAS_STATUS_SUCCESS) return;
    static_cast<void>(cudaGetLastError());
    call.fail("cuBLAS gave ", cublasGetStatusString(result));
}

// The loan of a handle of the current device, which serves one host thread at a time. Handles are slow to make and
// destroying one waits for the device, so they are kept until the program ends. One of cuSOLVER's has device memory of
// its own, so it passes to another stream only once its work has finished.
template <class Handle>
class HandleLoan {
public:
    template <class Create>
    HandleLoan(Call call, Create create) : stream_(stream_of(call.queue)), ordinal_(stream_.device->ordinal) {
        // The libraries need the device's context, which a new thread lacks even if that device is its current one.
        static_cast<void>(cudaSetDevice(ordinal_));
        // They would take an error that the user has handled for one of their own launches.
        static_cast<void>(cudaGetLastError());
        if (!take_spare()) check_vendor(call, create(&handle_));
    }

    HandleLoan(const HandleLoan&) = delete;
    HandleLoan& operator=(const HandleLoan&) = delete;

    ~HandleLoan() {
        const std::lock_guard lock(spares().mutex);
        Spare spare{ordinal_, handle_, {}};
        if constexpr (std::is_same_v<Handle, cusolverDnHandle_t>) spare.end = {stream_.self(), stream_.number_call()};
        spares().list.push_back(std::move(spare));
    }

    Handle get() const { return handle_; }

private:
    struct Spare {
        int ordinal;
        Handle handle;
        StreamPoint end;  // of its last work
    };
    struct Spares {
        std::mutex mutex;
        std::vector<Spare> list;
    };

    static Spares& spares() {
        static auto* const immortal = new Spares;
        return *immortal;
    }

    bool take_spare() {
        const std::lock_guard lock(spares().mutex);
        std::vector<Spare>& list = spares().list;
        for (auto spare = list.begin(); spare != list.end(); ++spare) {
            if (spare->ordinal != ordinal_) continue;
            Stream* const last = spare->end.stream.get();
            if (last != nullptr && last != &stream_ && !last->has_finished(spare->end.number)) continue;
            handle_ = spare->handle;
            list.erase(spare);
            return true;
        }
        return false;
    }

    Stream& stream_;
    int ordinal_;
    Handle handle_ = nullptr;
};

#define ANYLANE_CUSOLVER(real, complex)                                                                                \
    algebra::of_type<T>(cusolverDnS##real, cusolverDnD##real, cusolverDnC##complex, cusolverDnZ##complex)
#define ANYLANE_CUSOLVER_SIZE(real, complex) ANYLANE_CUSOLVER(real##_bufferSize, complex##_bufferSize)

// The members of `Lapack`, on device memory. Workspaces come from the pool, in the queue's order. The queue's device is
// current.
template <class T>
class Cusolver {
    using R = RealPart<T>;

public:
    explicit Cusolver(Call call) : call_(call), loan_(call, cusolverDnCreate), unread_status_(call.queue, 1) {
        check_vendor(call, cusolverDnSetStream(loan_.get(), call.queue.native<cudaStream_t>()));
    }

    void getrf(int n, T* a, int* pivots, int* status) const {
        check_size(n, n);
        const Work work(*this, ANYLANE_CUSOLVER_SIZE(getrf, getrf), n, n, native(a), n);
        run(ANYLANE_CUSOLVER(getrf, getrf), n, n, native(a), n, work.data(), pivots, status);
    }

    void getrs(int n, int sides, T* lu, const int* pivots, T* b) const {
        check_size(n, sides);
        run(ANYLANE_CUSOLVER(getrs, getrs), CUBLAS_OP_N, n, sides, native(lu), n, pivots, native(b), n, unread());
    }

    void potrf(Part part, int n, T* a, int* status) const {
        check_size(n, n);
        const Work work(*this, ANYLANE_CUSOLVER_SIZE(potrf, potrf), fill_mode(part), n, native(a), n);
        run(ANYLANE_CUSOLVER(potrf, potrf), fill_mode(part), n, native(a), n, work.data(), work.size, status);
    }

    void geqrf(int m, int n, T* a, T* tau) const {
        check_size(m, n);
        const Work work(*this, ANYLANE_CUSOLVER_SIZE(geqrf, geqrf), m, n, native(a), m);
        run(ANYLANE_CUSOLVER(geqrf, geqrf), m, n, native(a), m, native(tau), work.data(), work.size, unread());
    }

    void orgqr(int m, int n, int k, T* a, T* tau) const {
        check_size(m, n);
        const Work work(*this, ANYLANE_CUSOLVER_SIZE(orgqr, ungqr), m, n, k, native(a), m, native(tau));
        run(ANYLANE_CUSOLVER(orgqr, ungqr), m, n, k, native(a), m, native(tau), work.data(), work.size, unread());
    }

    void syevd(bool has_vectors, Part part, int n, T* a, R* values, int* status) const {
        check_size(n, n);
        const cusolverEigMode_t job = has_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
        const Work work(*this, ANYLANE_CUSOLVER_SIZE(syevd, heevd), job, fill_mode(part), n, native(a), n, values);
        run(ANYLANE_CUSOLVER(syevd, heevd), job, fill_mode(part), n, native(a), n, values, work.data(), work.size,
            status);
    }

    // It takes only m >= n, so `vh` has n rows.
    void gesvd(char job, int m, int n, T* a, R* values, T* u, T* vh, int /*vh_rows*/, int* status) const {
        check_size(m, job == 'A' ? m : n);
        const Work work(*this, ANYLANE_CUSOLVER_SIZE(gesvd, gesvd), m, n);
        const Scratch<R> unconverged(call_.queue, n);
        const auto letter = static_cast<signed char>(job);
        run(ANYLANE_CUSOLVER(gesvd, gesvd), letter, letter, m, n, native(a), m, values, native(u), m, native(vh), n,
            work.data(), work.size, unconverged.view().data(), status);
    }

private:
    using Pair = std::conditional_t<std::is_same_v<R, float>, cuComplex, cuDoubleComplex>;
    using Native = std::conditional_t<ComplexNumber<T>, Pair, T>;

    // The workspace that `query(handle, args..., &size)` asks for.
    struct Work {
        template <class Query, class... Args>
        Work(const Cusolver& solver, Query query, Args... args)
            : size(solver.size_from(query, args...)), memory(solver.call_.queue, larger(size, 1)) {}

        Native* data() const { return native(memory.view().data()); }

        int size;
        Scratch<T> memory;
    };

    template <class Query, class... Args>
    int size_from(Query query, Args... args) const {
        int size = 0;
        run(query, args..., &size);
        if (size < 0) call_.fail("the matrix is too large for cuSOLVER's 32-bit size of its workspace");
        return size;
    }

    // These routines count a matrix's elements, and those of their workspace, in 32 bits.
    void check_size(int m, int n) const {
        if (Index{m} * n > highest<int>)
            call_.fail("a matrix of ", m, " by ", n, " is too large for cuSOLVER's 32-bit sizes");
    }

    static Native* native(T* data) { return reinterpret_cast<Native*>(data); }
    static cublasFillMode_t fill_mode(Part part) {
        return part == Part::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    }

    template <class Routine, class... Args>
    void run(Routine routine, Args... args) const {
        check_vendor(call_, routine(loan_.get(), args...));
    }

    // For routines whose `info` names only a bad argument, which their result reports too.
    int* unread() const { return unread_status_.view().data(); }

    Call call_;
    HandleLoan<cusolverDnHandle_t> loan_;
    Scratch<int> unread_status_;
};

#undef ANYLANE_CUSOLVER
#undef ANYLANE_CUSOLVER_SIZE

template <class T>
inline constexpr cudaDataType cuda_type = std::is_same_v<T, Half>             ? CUDA_R_16F
                                          : std::is_same_v<T, BFloat16>       ? CUDA_R_16BF
                                          : std::is_same_v<T, float>          ? CUDA_R_32F
                                          : std::is_same_v<T, double>         ? CUDA_R_64F
                                          : std::is_same_v<T, Complex<float>> ? CUDA_C_32F
                                                                              : CUDA_C_64F;

// 16-bit floats go to the tensor cores, and are summed as floats. Floats are not cut to TF32. The queue's device is
// current.
template <class T, class Out>
void enqueue_cublas(Call call, const Product<T, Out>& p) {
    using Scalar = std::conditional_t<ShortReal<T>, float, T>;
    constexpr auto precision = std::is_same_v<RealPart<T>, double> ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    alignas(16) const Scalar alpha(p.subtracts ? -1 : 1);
    alignas(16) const Scalar beta(p.subtracts ? 1 : 0);
    const auto operation = [](bool is_transposed) { return is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };

    // NVIDIA's advice for Hopper. Without a workspace, cuBLAS would allocate one, which a graph's node may not.
    constexpr Index work_bytes = 32 << 20;
    const Scratch<char> work(call.queue, work_bytes);
    const HandleLoan<cublasHandle_t> loan(call, cublasCreate);
    check_vendor(call, cublasSetStream(loan.get(), call.queue.native<cudaStream_t>()));
    // This comes second, since setting the stream resets it.
    check_vendor(call, cublasSetWorkspace(loan.get(), work.view().data(), work_bytes));
    check_vendor(call, cublasSetMathMode(loan.get(), CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    check_vendor(call,
                 cublasGemmStridedBatchedEx(loan.get(), operation(p.a.is_transposed), operation(p.b.is_transposed), p.m,
                                            p.n, p.k, &alpha, p.a.data, cuda_type<T>, p.a.leading, p.a.stride, p.b.data,
                                            cuda_type<T>, p.b.leading, p.b.stride, &beta, p.c, cuda_type<Out>, p.m,
                                            Index{p.m} * p.n, p.count, precision, CUBLAS_GEMM_DEFAULT));
}

}  // namespace unit
}  // namespace anylane::detail::algebra
#endif
