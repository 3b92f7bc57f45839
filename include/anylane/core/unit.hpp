// What a translation unit is compiled for, and the name that keeps units with different flags apart in the linker.
#pragma once

#if defined(__HIP__)
#define ANYLANE_HAS_HIP 1
#define ANYLANE_HAS_CUDA 0
#elif defined(__CUDACC__)
#define ANYLANE_HAS_HIP 0
#define ANYLANE_HAS_CUDA 1
#else
#define ANYLANE_HAS_HIP 0
#define ANYLANE_HAS_CUDA 0
#endif

#if defined(SYCL_LANGUAGE_VERSION)
#define ANYLANE_HAS_SYCL 1
#else
#define ANYLANE_HAS_SYCL 0
#endif

// Whether a GPU's compiler builds this unit, which then has that vendor's table.
#define ANYLANE_HAS_VENDOR (ANYLANE_HAS_CUDA || ANYLANE_HAS_HIP || ANYLANE_HAS_SYCL)

#if defined(NEEDS_ANYLANE_VENDOR) && !ANYLANE_HAS_VENDOR
#error "anylane: anylane_compile_for names this source, but core/unit.hpp sees no GPU's compiler"
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define ANYLANE_DEVICE_PASS 1
#else
#define ANYLANE_DEVICE_PASS 0
#endif

#if defined(_OPENMP)
#define ANYLANE_HAS_OPENMP 1
#else
#define ANYLANE_HAS_OPENMP 0
#endif

#if defined(ANYLANE_SIM)
#define ANYLANE_HAS_SIM 1
#else
#define ANYLANE_HAS_SIM 0
#endif

#define ANYLANE_HAS_GPU (ANYLANE_HAS_VENDOR || ANYLANE_HAS_SIM)

#if defined(ANYLANE_CHECKS) || defined(ANYLANE_SIM)
#define ANYLANE_HAS_CHECKS 1
#else
#define ANYLANE_HAS_CHECKS 0
#endif

#if !defined(ANYLANE_NO_DISPATCH)
#define ANYLANE_HAS_DISPATCH 1
#else
#define ANYLANE_HAS_DISPATCH 0
#endif

// The newest instructions that the compiler may put into any function of this unit.
#if defined(__AVX512F__) && defined(__AVX512VL__) && defined(__AVX512BW__) && defined(__AVX512DQ__) &&                 \
    defined(__AVX512CD__) && defined(__FMA__)
#define ANYLANE_X86_LEVEL 7
#elif defined(__AVX512F__) && defined(__FMA__)
#define ANYLANE_X86_LEVEL 6
#elif defined(__AVX2__) && defined(__FMA__)
#define ANYLANE_X86_LEVEL 5
#elif defined(__AVX2__) || defined(__FMA__)
#define ANYLANE_X86_LEVEL 4
#elif defined(__AVX__)
#define ANYLANE_X86_LEVEL 3
#elif defined(__SSE3__)
#define ANYLANE_X86_LEVEL 2
#elif defined(__x86_64__)
#define ANYLANE_X86_LEVEL 1
#else
#define ANYLANE_X86_LEVEL 0
#endif
#define ANYLANE_UNIT_HAS_AVX2 (ANYLANE_X86_LEVEL >= 5)
#define ANYLANE_UNIT_HAS_AVX512 (ANYLANE_X86_LEVEL >= 7)

// The bits of a scalable vector register, where the flags fix them, or else 0. At 128, NEON is better than SVE.
#if defined(__ARM_FEATURE_SVE_BITS) && __ARM_FEATURE_SVE_BITS > 128
#define ANYLANE_VECTOR_BITS __ARM_FEATURE_SVE_BITS
#elif defined(__riscv_v)
#define ANYLANE_VECTOR_BITS __riscv_v_min_vlen
#else
#define ANYLANE_VECTOR_BITS 0
#endif

#if ANYLANE_VECTOR_BITS
#define ANYLANE_CPU_NAME ANYLANE_JOIN(unit_v, ANYLANE_VECTOR_BITS, _)
#else
#define ANYLANE_CPU_NAME unit
#endif

#define ANYLANE_PASTE(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, ...)                                 \
    a##b##c##d##e##f##g##h##i##j##k##l##m##n##o##p##q##r##s##t
#define ANYLANE_JOIN(...) ANYLANE_PASTE(__VA_ARGS__, , , , , , , , , , , , , , , , , , , , )
#define ANYLANE_QUOTE(text) #text
#define ANYLANE_STRING(macro) ANYLANE_QUOTE(macro)

#if defined(__CUDA_ARCH_LIST__)
#define ANYLANE_GPU_NAME _cuda, __CUDA_ARCH_LIST__
#elif ANYLANE_HAS_HIP
#define ANYLANE_GPU_NAME _hip
#elif ANYLANE_HAS_SYCL
#define ANYLANE_GPU_NAME _sycl
#elif ANYLANE_HAS_VENDOR
#error "anylane: give this back end's units a name"
#else
#define ANYLANE_GPU_NAME
#endif

// All but nvcc define _OPENMP in their host pass alone, while a kernel's name must be the same in both passes.
#if ANYLANE_HAS_VENDOR && !ANYLANE_HAS_CUDA
#define ANYLANE_OPENMP_NAME
#else
#define ANYLANE_OPENMP_NAME ANYLANE_HAS_OPENMP
#endif

#define ANYLANE_UNIT_NAME                                                                                              \
    ANYLANE_JOIN(ANYLANE_CPU_NAME, ANYLANE_X86_LEVEL, ANYLANE_HAS_DISPATCH, ANYLANE_OPENMP_NAME, ANYLANE_HAS_SIM,      \
                 ANYLANE_HAS_CHECKS, ANYLANE_GPU_NAME)

// `inline namespace ANYLANE_UNIT` holds all code that launches kernels. It has hidden visibility, since its name cannot
// tell HIP architectures apart: shared libraries then never bind to each other's kernels.
#define ANYLANE_UNIT [[gnu::visibility("hidden")]] ANYLANE_UNIT_NAME
