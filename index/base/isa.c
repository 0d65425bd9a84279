#include "index/base/isa.h"

#include <stillframe/basics.h>

#include <stdlib.h>
#include <string.h>

_Atomic int still_isa_chosen = ISA_UNCHOSEN;

static const char *const names[] = {
    [ISA_SCALAR] = "scalar",
#ifdef STILL_X86
    [ISA_BASELINE] = "sse2",
#else
    [ISA_BASELINE] = "neon",
#endif
    [ISA_AVX2] = "avx2",
};

static isa_level best_level(void)
{
#if defined(STILL_X86)
    return processor_has_avx2() ? ISA_AVX2 : ISA_BASELINE;
#elif defined(STILL_ARM64)
    return ISA_BASELINE;
#else
    return ISA_SCALAR;
#endif
}

isa_level still_isa_choose(const char *ceiling)
{
    isa_level level = best_level();
    for (isa_level lower = ISA_SCALAR; ceiling && lower < level; lower++) {
        if (strcmp(ceiling, names[lower]) == 0)
            level = lower;
    }
    atomic_store_explicit(&still_isa_chosen, (int)level, memory_order_relaxed);
    return level;
}

isa_level still_isa_choose_first(void)
{
    return still_isa_choose(getenv("STILL_ISA"));
}

const char *still_isa(void)
{
    return names[isa_in_use()];
}
