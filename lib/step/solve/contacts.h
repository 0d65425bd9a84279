/* The contact solver, eight manifolds at a time. */
#ifndef LIB_STEP_SOLVE_CONTACTS_H
#define LIB_STEP_SOLVE_CONTACTS_H

#include "lib/step/collide/manifold.h"
#include "lib/step/solve/mover.h"

enum {
    BATCH_WIDTH = 8,
};

/* Spare lanes repeat the first. */
typedef struct contact_batch {
    manifold *manifolds[BATCH_WIDTH];
    uint32_t movers[2][BATCH_WIDTH];
    uint8_t dynamic[2]; /* a bit for each lane whose mover may be written */
    uint8_t count;      /* of lanes */
    uint8_t points;     /* the most that any of its manifolds has */
    bool shares_bodies; /* its lanes must then take turns */
    bool bounces;       /* set by PASS_PREPARE */
    uint32_t work;      /* where its rows start, in units of 32 bytes */
} contact_batch;

/* The rows of a batch take this many units of 32 bytes. */
STILL_INLINE uint32_t batch_work_units(uint32_t points)
{
    return 53 + 19 * points;
}

typedef struct contact_job {
    contact_batch *batches;
    size_t count;
    void *work;
    mover *movers;
    const substep *substep;
    solver_pass pass;
} contact_job;

typedef void contact_function(const contact_job *job);
STILL_ISA_DECLARE(contact_function, still_solve_contacts);

#endif
