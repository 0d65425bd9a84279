/* Everything that differs between compilers and systems, and that is not a vector instruction. */
#ifndef INDEX_BASE_PLATFORM_H
#define INDEX_BASE_PLATFORM_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) || defined(__i386__) || defined(_M_X64) || defined(_M_IX86)
#define STILL_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define STILL_ARM64 1
#endif

/* Kernels rely on NaN, on infinities, and on one rounding for each operation. 16 is as 0, but for
 * half floats. */
#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || __FINITE_MATH_ONLY__ || \
    (FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16)
#error "Stillframe needs IEEE arithmetic: no fast-math, and on 32-bit x86 -msse2 -mfpmath=sse."
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Hashes and recordings take little-endian values as they lie in memory."
#endif

#if defined(__GNUC__)

/* Not forced in unoptimised builds, which give every inlined copy its own stack, nor in the scalar
 * kernels, which would take minutes to compile. */
#if defined(__OPTIMIZE__) && !defined(STILL_ISA_SCALAR) && !defined(STILL_INLINE_FREELY)
#define STILL_INLINE static inline __attribute__((always_inline))
#else
#define STILL_INLINE static inline
#endif
#define STILL_NOINLINE __attribute__((noinline))
#define STILL_COLD __attribute__((noinline, cold))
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

#elif defined(_MSC_VER)

#include <intrin.h>

#if defined(_DEBUG) || defined(STILL_ISA_SCALAR)
#define STILL_INLINE static inline
#else
#define STILL_INLINE static __forceinline
#endif
#define STILL_NOINLINE __declspec(noinline)
#define STILL_COLD __declspec(noinline)
#define STILL_LIKELY(condition) (!!(condition))
#define STILL_UNLIKELY(condition) (!!(condition))
#define STILL_PRINTF(format_at, first_at)

STILL_INLINE void prefetch(const void *address)
{
#ifdef STILL_X86
    _mm_prefetch((const char *)address, _MM_HINT_T0);
#else
    __prefetch(address);
#endif
}

STILL_INLINE uint32_t count_bits(uint32_t bits)
{
#ifdef STILL_ISA_AVX2
    return __popcnt(bits);
#else
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
#endif
}

STILL_INLINE uint32_t lowest_bit(uint32_t bits)
{
    unsigned long place;
    _BitScanForward(&place, bits);
    return place;
}

STILL_INLINE uint32_t highest_bit(uint32_t bits)
{
    unsigned long place;
    _BitScanReverse(&place, bits);
    return place;
}

#ifdef STILL_X86
static inline bool processor_has_avx2(void)
{
    const int fma_popcnt_osxsave_avx = 1 << 12 | 1 << 23 | 1 << 27 | 1 << 28;
    const int bmi_avx2_bmi2 = 1 << 3 | 1 << 5 | 1 << 8;
    const unsigned xmm_and_ymm_are_saved = 6;
    int highest[4], basic[4], extended[4];
    __cpuid(highest, 0);
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    return highest[0] >= 7 && (basic[2] & fma_popcnt_osxsave_avx) == fma_popcnt_osxsave_avx &&
           (extended[1] & bmi_avx2_bmi2) == bmi_avx2_bmi2 &&
           (_xgetbv(0) & xmm_and_ymm_are_saved) == xmm_and_ymm_are_saved;
}
#endif

#else
#error "Stillframe knows gcc, clang and MSVC; another compiler needs its own part of this header."
#endif

/* ---- The library's only calls to the operating system. None of them allocates. */

/* A hint on the size of the pages under a block of the C heap. */
void still_system_advise_pages(void *block, size_t size, bool small);

enum {
    NO_FILE = -1
};

typedef enum file_mode {
    FILE_TO_READ,
    FILE_TO_CREATE,
    FILE_TO_REPLACE,
} file_mode;

/* Files have 64-bit offsets on every platform. Each of these returns 0 or an errno value. */
int still_system_open(const char *path, file_mode mode, int *file);
int still_system_measure(int file, bool *regular, uint64_t *size);
int still_system_read(int file, uint64_t offset, void *bytes, size_t size);
int still_system_write(int file, const void *bytes, size_t size);
/* Also moves to the new end. */
int still_system_resize(int file, uint64_t size);
/* Waits until what was written is on the disk. */
int still_system_sync(int file);
int still_system_close(int file);

#endif
