#include "lib/world/timeline.h"

#include <stdatomic.h>

uint64_t still_next_token(void)
{
    static _Atomic uint64_t last_token;
    return atomic_fetch_add(&last_token, 1) + 1;
}

bool still_timeline_abandons(const timeline *line, uint64_t token)
{
    /* Owners are mostly recent, so start from the end. */
    for (size_t i = line->count; i > 0 && token < line->abandoned[i - 1].restored; i--) {
        if (token > line->abandoned[i - 1].saved)
            return true;
    }
    return token & TOKEN_ABANDONED;
}
