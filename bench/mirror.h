/* A scene in Stillframe. It is what still_engine opens. */
#ifndef BENCH_MIRROR_H
#define BENCH_MIRROR_H

#include "bench/scene.h"

typedef struct mirror {
    const scene *scene;
    still_world *world;
    still_body *bodies;
    const still_snapshot *snapshot; /* the last capture */
    _Atomic size_t bytes;           /* now allocated */
} mirror;

mirror *mirror_open(const scene *s);
void mirror_close(mirror *m);

/* Replaces m->snapshot, and returns it. */
const still_snapshot *mirror_capture(mirror *m);

_Noreturn void mirror_fail(const mirror *m, still_status status);

static inline void mirror_require(const mirror *m, still_status status)
{
    if (status != STILL_OK)
        mirror_fail(m, status);
}

#endif
