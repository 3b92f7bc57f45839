// Function attributes and pragmas, spelled once for all compilers.
#pragma once

#include <anylane/core/unit.hpp>

#if ANYLANE_HAS_HIP
#include <hip/hip_runtime.h>
#elif defined(__SYCL_DEVICE_ONLY__)
#include <sycl/builtins.hpp>
#include <sycl/ext/oneapi/free_function_queries.hpp>

#include <cassert>
#endif

// What device code takes from its compiler:
//   ANYLANE_DEVICE_TRAP(summary)        prints, and ends the kernel
//   ANYLANE_DEVICE_HIDE(a)              hides the value of a real variable from the optimiser
//   ANYLANE_DEVICE_LIBM(T, name, ...)   a function of the C library, within OpenCL's bounds
//   ANYLANE_AVOIDS_DOUBLE               whether the device may lack `double`, so that other types' code uses none
#if defined(__CUDA_ARCH__)
#define ANYLANE_DEVICE_TRAP(summary) printf("anylane: %s; the simulator gives the details\n", summary), __trap()
#define ANYLANE_DEVICE_HIDE(a)                                                                                         \
    if constexpr (sizeof(a) == 4) asm("" : "+f"(a));                                                                   \
    else asm("" : "+d"(a))
#elif defined(__HIP_DEVICE_COMPILE__)
#define ANYLANE_DEVICE_TRAP(summary) printf("anylane: %s; the simulator gives the details\n", summary), __builtin_trap()
#define ANYLANE_DEVICE_HIDE(a) asm("" : "+v"(a))
#elif defined(__SYCL_DEVICE_ONLY__)
#define ANYLANE_DEVICE_TRAP(summary) __assert_fail(summary, "anylane", 0, "a kernel; the simulator gives the details")
// SPIR-V has no `asm`. No launch has 2^30 blocks along its third axis, which no compiler knows.
#define ANYLANE_DEVICE_HIDE(a)                                                                                         \
    const std::size_t depth = ::sycl::ext::oneapi::this_work_item::get_nd_item<3>().get_group_range(0);                \
    (a) = __builtin_bit_cast(decltype(a),                                                                              \
                             __builtin_bit_cast(Unsigned<sizeof(a)>, a) ^ static_cast<unsigned>(depth >> 30))
#define ANYLANE_DEVICE_LIBM(T, name, ...) T(::sycl::name(__VA_ARGS__))
#define ANYLANE_AVOIDS_DOUBLE 1
#elif ANYLANE_DEVICE_PASS
#error "anylane: say in core/macros.hpp what this back end's device code takes from its compiler"
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define ANYLANE_DEVICE_LIBM(T, name, ...)                                                                              \
    (std::is_same_v<T, float> ? T(::name##f(__VA_ARGS__)) : T(::name(__VA_ARGS__)))
#endif
#if !defined(ANYLANE_AVOIDS_DOUBLE)
#define ANYLANE_AVOIDS_DOUBLE 0
#endif

/// Marks a kernel, a lambda that is a kernel, and whatever they call.
#if ANYLANE_HAS_CUDA || ANYLANE_HAS_HIP
#define ANYLANE_FN __host__ __device__
#else
#define ANYLANE_FN
#endif

// Before a deduction guide that kernels use. Older versions of clang take one for a host function.
#if ANYLANE_HAS_HIP && __clang_major__ < 22
#define ANYLANE_GUIDE ANYLANE_FN
#else
#define ANYLANE_GUIDE
#endif

// An inline host function. Its ABI tag keeps the linker from giving a copy built for AVX to a unit with other flags.
#define ANYLANE_HOST __attribute__((abi_tag(ANYLANE_STRING(ANYLANE_UNIT_NAME)))) inline

// A function of the runtime, as the headers declare it and as `runtime/impl/` defines it: inline, or compiled once.
#if defined(ANYLANE_COMPILED_RUNTIME)
#define ANYLANE_RUNTIME
#define ANYLANE_IMPL
#else
#define ANYLANE_RUNTIME __attribute__((abi_tag(ANYLANE_STRING(ANYLANE_UNIT_NAME))))
#define ANYLANE_IMPL __attribute__((noinline)) inline
#endif

// Lowers optimisation for the inline runtime's bookkeeping, which has no hot loop. Optimising it fully would take g++ a
// fifth of a small program's compile time.
#if defined(__OPTIMIZE__) && !defined(ANYLANE_COMPILED_RUNTIME) && !defined(__clang__) && !defined(__NVCC__)
#define ANYLANE_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define ANYLANE_BEGIN_LEAN                                                                                             \
    ANYLANE_PRAGMA(GCC push_options)                                                                                   \
    ANYLANE_PRAGMA(GCC optimize("O1", "no-tree-pta", "no-tree-dominator-opts", "no-forward-propagate",                 \
                                "no-tree-loop-optimize", "no-dse", "no-tree-ch", "no-thread-jumps",                    \
                                "no-move-loop-invariants", "no-if-conversion", "no-if-conversion2", "no-tree-reassoc", \
                                "no-tree-bit-ccp", "no-ipa-modref"))
#define ANYLANE_END_LEAN _Pragma("GCC pop_options")
#else
#define ANYLANE_BEGIN_LEAN
#define ANYLANE_END_LEAN
#endif

// nvcc warns of the ABI tag at each instantiation of a member template, and keeps it all the same.
#if defined(__NVCC__)
#pragma nv_diag_suppress 2648
#endif

// State and types that a whole program shares, whatever the visibility flags of its libraries.
#define ANYLANE_SHARED __attribute__((visibility("default")))

// clang's `flatten` is one level deep, so every level asks for it. In g++, `always_inline` defeats `flatten`.
#if defined(__clang__) && defined(__OPTIMIZE__)
#define ANYLANE_INLINE_LAMBDA __attribute__((always_inline, flatten))
#else
#define ANYLANE_INLINE_LAMBDA
#endif

/// `ANYLANE_FN inline` for a helper that takes packs. It keeps the helper on the instruction set that the launch chose.
#if defined(__CUDA_ARCH__)
#define ANYLANE_INLINE ANYLANE_FN __attribute__((always_inline)) ANYLANE_HOST
#else
#define ANYLANE_INLINE ANYLANE_FN ANYLANE_INLINE_LAMBDA ANYLANE_HOST
#endif

// Before a template that may be given a host-only callable when it is itself called on the host.
#if defined(__NVCC__)
#define ANYLANE_ANY_SPACE _Pragma("nv_exec_check_disable")
#else
#define ANYLANE_ANY_SPACE
#endif

// Before a loop with a constant count whose arrays must stay in a GPU's registers.
#if ANYLANE_DEVICE_PASS
#define ANYLANE_UNROLL _Pragma("unroll")
#else
#define ANYLANE_UNROLL
#endif
