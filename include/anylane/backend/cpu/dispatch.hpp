// Compiles a kernel once per instruction set, and picks one when it is launched.
#pragma once

#include <anylane/backend/cpu/job.hpp>
#include <anylane/simd/apply.hpp>

#include <cstdlib>

// At -O2, g++ vectorises no loop that needs a remainder or an overlap test, which most scalar kernels do. A short
// loop that straddles two cache lines can take nearly twice as long.
#if defined(__clang__) || defined(__NVCC__) || !defined(__OPTIMIZE__)
#define ANYLANE_TRAMPOLINE __attribute__((flatten, noinline))
#else
#define ANYLANE_TRAMPOLINE __attribute__((flatten, noinline, optimize("vect-cost-model=dynamic", "align-loops=32")))
#endif

// A loop inside a scalar kernel, as over a stencil's radius, must be unrolled before the loop around the kernel can be
// vectorised. g++ does that only at level 3, which no single flag replaces. No macro tells -O1 from -O2, so the other
// signs of a debug build turn this off: checks, sanitizers, and giving up the wider instruction sets.
#if defined(__clang__) || defined(__NVCC__) || !defined(__OPTIMIZE__) || defined(__OPTIMIZE_SIZE__) ||                 \
    defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || ANYLANE_HAS_CHECKS ||                             \
    !(ANYLANE_HAS_DISPATCH || ANYLANE_UNIT_HAS_AVX2)
#define ANYLANE_UNROLLS_INNER_LOOPS 0
#define ANYLANE_SCALAR_TRAMPOLINE ANYLANE_TRAMPOLINE
#else
#define ANYLANE_UNROLLS_INNER_LOOPS 1
#define ANYLANE_SCALAR_TRAMPOLINE __attribute__((flatten, noinline, optimize("O3", "align-loops=32")))
#endif

#if defined(__clang__)
#define ANYLANE_WIDE_VECTORS __attribute__((min_vector_width(512)))
#else
#define ANYLANE_WIDE_VECTORS
#endif

namespace anylane::detail {
inline namespace ANYLANE_UNIT {

enum class IsaLevel : std::uint8_t { reference, baseline, avx2, avx512 };

#if defined(__x86_64__)
inline constexpr const char* isa_names[] = {isa::Reference::name, isa::Sse2::name, isa::Avx2::name, isa::Avx512::name};
#else
inline constexpr const char* isa_names[] = {isa::Reference::name, isa::Native::name};
#endif

inline constexpr IsaLevel unit_isa_level = ANYLANE_UNIT_HAS_AVX512 ? IsaLevel::avx512
                                           : ANYLANE_UNIT_HAS_AVX2 ? IsaLevel::avx2
                                                                   : IsaLevel::baseline;

// Code for one length of scalable vectors does not trap at another: it computes wrong results.
inline void check_vector_length() {
#if ANYLANE_VECTOR_BITS && !ANYLANE_DEVICE_PASS
    Index bytes = 0;
#if defined(__aarch64__)
    asm("cntb %0" : "=r"(bytes));
#else
    asm("csrr %0, vlenb" : "=r"(bytes));
#endif
#if defined(__riscv) && !defined(__riscv_v_fixed_vlen)
    if (8 * bytes > ANYLANE_VECTOR_BITS) return;  // the flags gave only a lower bound
#endif
    if (8 * bytes != ANYLANE_VECTOR_BITS)
        fail("this program is compiled for vectors of ", ANYLANE_VECTOR_BITS, " bits, but this CPU's have ", 8 * bytes,
             "; compile it for that length");
#endif
}

[[gnu::cold]] inline IsaLevel best_isa_level() {
#if defined(__x86_64__) && !ANYLANE_DEVICE_PASS
    __builtin_cpu_init();
    // Older versions of clang cannot ask for F16C by name.
    unsigned leaf[4] = {1, 0, 0, 0};
    asm("cpuid" : "+a"(leaf[0]), "=b"(leaf[1]), "+c"(leaf[2]), "=d"(leaf[3]));
    const bool f16c = (leaf[2] >> 29 & 1) != 0;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !f16c) return IsaLevel::baseline;
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
                        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                        __builtin_cpu_supports("avx512dq");
    return avx512 ? IsaLevel::avx512 : IsaLevel::avx2;
#else
    check_vector_length();
    return IsaLevel::baseline;
#endif
}

// The level that `request`, a value of ANYLANE_ISA, names.
[[gnu::cold]] inline IsaLevel parse_isa_level(const char* request, IsaLevel best) {
    if (request == nullptr || *request == '\0') return best;
    const int count = static_cast<int>(best) + 1;
    for (int level = 0; level < count; ++level)
        if (std::string_view(request) == isa_names[level]) return static_cast<IsaLevel>(level);
    fail("ANYLANE_ISA is \"", request, "\", but on this CPU the program has ", join(isa_names, count, ", ", ""));
}

// The reference instruction set is for debugging. It would add a third to the compile time of every kernel with packs.
inline constexpr bool has_reference = ANYLANE_HAS_CHECKS || std::is_same_v<isa::Native, isa::Reference>;

// A unit cannot go below the set that its own flags ask for, except to the reference.
[[gnu::cold]] inline IsaLevel choose_isa_level(const char* request) {
    const IsaLevel level = parse_isa_level(request, best_isa_level());
    if (level != IsaLevel::reference) return larger(level, unit_isa_level);
    if (!has_reference) fail("ANYLANE_ISA is \"reference\", which needs a build with ANYLANE_CHECKS defined");
    return level;
}

inline IsaLevel isa_level() {
    if (!ANYLANE_HAS_DISPATCH) return unit_isa_level;
    static const IsaLevel level = choose_isa_level(std::getenv("ANYLANE_ISA"));
    return level;
}

#if !ANYLANE_DEVICE_PASS
// A local copy stays in registers across the kernel's stores.
template <class Isa, class Body>
ANYLANE_INLINE_LAMBDA inline void run_body(const void* erased, Index begin, Index end, char* scratch) {
    ANYLANE_UNALIGNED_MOVES;
    constexpr bool copies = std::is_trivially_copyable_v<Body> && sizeof(Body) <= 512;
    const std::conditional_t<copies, Body, const Body&> body = *static_cast<const Body*>(erased);
    body.template run<Isa>(begin, end, scratch);
}

// A loop that calls a kernel for single elements, and has trampolines of its own.
template <class Body>
concept UnrolledBody = bool{ANYLANE_UNROLLS_INNER_LOOPS} && requires { requires Body::is_scalar_loop; };

template <class Body>
concept OrdinaryBody = !UnrolledBody<Body>;

// Each trampoline inlines the whole kernel, which puts all of it on the trampoline's instruction set.
template <class Isa, OrdinaryBody Body>
ANYLANE_TRAMPOLINE void run_plain(const void* body, Index begin, Index end, char* scratch) {
    run_body<Isa, Body>(body, begin, end, scratch);
}

#if defined(__x86_64__)
template <OrdinaryBody Body>
ANYLANE_TRAMPOLINE __attribute__((target("avx2,fma,f16c"))) void run_avx2(const void* body, Index begin, Index end,
                                                                          char* scratch) {
    run_body<isa::Avx2, Body>(body, begin, end, scratch);
}

template <OrdinaryBody Body>
ANYLANE_TRAMPOLINE ANYLANE_WIDE_VECTORS __attribute__((target(ANYLANE_AVX512_FEATURES ",f16c"))) void
run_avx512(const void* body, Index begin, Index end, char* scratch) {
    run_body<isa::Avx512, Body>(body, begin, end, scratch);
}

// For a scalar loop over bytes, which compilers vectorise well with AVX-512 only if they may use its byte shuffles.
template <class Body>
ANYLANE_SCALAR_TRAMPOLINE ANYLANE_WIDE_VECTORS __attribute__((target(ANYLANE_AVX512_FEATURES ",f16c,avx512vbmi"))) void
run_avx512_vbmi(const void* body, Index begin, Index end, char* scratch) {
    run_body<isa::Avx512, Body>(body, begin, end, scratch);
}
#endif

// The same trampolines again, since an attribute cannot depend on a template's arguments.
#if ANYLANE_UNROLLS_INNER_LOOPS
template <class Isa, UnrolledBody Body>
ANYLANE_SCALAR_TRAMPOLINE void run_plain(const void* body, Index begin, Index end, char* scratch) {
    run_body<Isa, Body>(body, begin, end, scratch);
}

#if defined(__x86_64__)
template <UnrolledBody Body>
ANYLANE_SCALAR_TRAMPOLINE __attribute__((target("avx2,fma,f16c"))) void run_avx2(const void* body, Index begin,
                                                                                 Index end, char* scratch) {
    run_body<isa::Avx2, Body>(body, begin, end, scratch);
}

template <UnrolledBody Body>
ANYLANE_SCALAR_TRAMPOLINE __attribute__((target(ANYLANE_AVX512_FEATURES ",f16c"))) void
run_avx512(const void* body, Index begin, Index end, char* scratch) {
    run_body<isa::Avx512, Body>(body, begin, end, scratch);
}
#endif
#endif

template <class Body>
concept ShufflesBytes = requires { requires Body::shuffles_bytes; };

// A Body has `run<Isa>(begin, end, scratch)`, and says whether it `dispatches` and `uses_packs`.
template <class Body>
CpuFunction pick_trampoline() {
    if constexpr (ANYLANE_HAS_DISPATCH && Body::dispatches) {
        [[maybe_unused]] const IsaLevel level = isa_level();
        if constexpr (Body::uses_packs && has_reference)
            if (level == IsaLevel::reference) return run_plain<isa::Reference, Body>;
#if defined(__x86_64__) && !ANYLANE_UNIT_HAS_AVX512
        if constexpr (ShufflesBytes<Body>) {
            if (level == IsaLevel::avx512 && __builtin_cpu_supports("avx512vbmi")) return run_avx512_vbmi<Body>;
        } else {
            if (level == IsaLevel::avx512) return run_avx512<Body>;
        }
#endif
#if defined(__x86_64__) && !ANYLANE_UNIT_HAS_AVX2
        if (level >= IsaLevel::avx2) return run_avx2<Body>;
#endif
    }
    return run_plain<isa::Native, Body>;
}

// Calls `use(Isa{})` with the set that `pick_trampoline` picks for a kernel with packs.
template <class Use>
auto with_chosen_isa(const Use& use) {
    const IsaLevel level = isa_level();
    if constexpr (has_reference)
        if (level == IsaLevel::reference) return use(isa::Reference{});
    if (level == IsaLevel::avx512) return use(isa::Avx512{});
    return level == IsaLevel::avx2 ? use(isa::Avx2{}) : use(isa::Native{});
}
#endif

}  // namespace unit
}  // namespace anylane::detail
