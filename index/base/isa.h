/* Kernel files are compiled once for each instruction set, and a call picks one copy.
 *
 *     typedef void polish_function(item *items, size_t count);   in a header
 *     STILL_ISA_DECLARE(polish_function, still_polish);
 *
 *     void STILL_ISA_NAME(still_polish)(item *items, size_t count) {...}   in the kernel file
 *
 *     STILL_ISA_PICK(still_polish)(items, count);   anywhere; once for a whole query, never a node
 */
#ifndef INDEX_BASE_ISA_H
#define INDEX_BASE_ISA_H

#include "index/base/platform.h"

#include <stdatomic.h>

/* ISA_BASELINE is what every processor of the family has: SSE2, or NEON. */
typedef enum isa_level {
    ISA_UNCHOSEN,
    ISA_SCALAR,
    ISA_BASELINE,
    ISA_AVX2,
} isa_level;

/* Chooses the best kernels that the processor has, but none above the one that `ceiling` names.
 * NULL or an unknown name sets no ceiling. */
isa_level still_isa_choose(const char *ceiling);

/* Makes the first choice, under the environment's STILL_ISA. */
STILL_COLD isa_level still_isa_choose_first(void);

extern _Atomic int still_isa_chosen;

STILL_INLINE isa_level isa_in_use(void)
{
    /* Relaxed: threads that race to the first choice all make the same one. */
    int chosen = atomic_load_explicit(&still_isa_chosen, memory_order_relaxed);
    return STILL_LIKELY(chosen != ISA_UNCHOSEN) ? (isa_level)chosen : still_isa_choose_first();
}

#define STILL_ISA_JOIN(name, isa) name##_##isa
#define STILL_ISA_EXPAND(name, isa) STILL_ISA_JOIN(name, isa)
#define STILL_ISA_NAME(name) STILL_ISA_EXPAND(name, STILL_ISA)

#if defined(STILL_X86)
#define STILL_ISA_DECLARE(type, name) type name##_scalar, name##_sse2, name##_avx2
#define STILL_ISA_DISPATCH(name)                  \
    (isa_in_use() == ISA_AVX2       ? name##_avx2 \
     : isa_in_use() == ISA_BASELINE ? name##_sse2 \
                                    : name##_scalar)
#elif defined(STILL_ARM64)
#define STILL_ISA_DECLARE(type, name) type name##_scalar, name##_neon
#define STILL_ISA_DISPATCH(name) (isa_in_use() == ISA_BASELINE ? name##_neon : name##_scalar)
#else
#define STILL_ISA_DECLARE(type, name) type name##_scalar
#define STILL_ISA_DISPATCH(name) name##_scalar
#endif

/* A kernel calls the kernels of its own instruction set directly. */
#ifdef STILL_ISA
#define STILL_ISA_PICK(name) STILL_ISA_NAME(name)
#else
#define STILL_ISA_PICK(name) STILL_ISA_DISPATCH(name)
#endif

#endif
