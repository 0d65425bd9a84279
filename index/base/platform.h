/* Everything that differs between compilers and that is not a vector instruction. */
#ifndef INDEX_BASE_PLATFORM_H
#define INDEX_BASE_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__) || defined(__i386__) || defined(_M_X64) || defined(_M_IX86)
#define STILL_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define STILL_ARM64 1
#endif

#if defined(__GNUC__)

/* Not forced in unoptimised builds, which give every inlined copy its own stack, nor in the scalar
 * kernels, which would take minutes to compile. */
#if defined(__OPTIMIZE__) && !defined(STILL_ISA_SCALAR)
#define STILL_INLINE static inline __attribute__((always_inline))
#else
#define STILL_INLINE static inline
#endif
#define STILL_NOINLINE __attribute__((noinline))
#define STILL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define STILL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#ifdef __MINGW32__
#define STILL_PRINTF(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#else
#define STILL_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#endif

STILL_INLINE void prefetch(const void *address)
{
    __builtin_prefetch(address);
}

STILL_INLINE uint32_t count_bits(uint32_t bits)
{
    return (uint32_t)__builtin_popcount(bits);
}

/* `bits` must not be zero, here and in highest_bit. */
STILL_INLINE uint32_t lowest_bit(uint32_t bits)
{
    return (uint32_t)__builtin_ctz(bits);
}

STILL_INLINE uint32_t highest_bit(uint32_t bits)
{
    return 31 - (uint32_t)__builtin_clz(bits);
}

#ifdef STILL_X86
static inline bool processor_has_avx2(void)
{
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("popcnt");
}
#endif

#else
#error "Stillframe is built with gcc or clang; another compiler needs its own part of this header."
#endif

#endif
