/* Splits that cut through triangles (Stich, Friedrich and Dietrich, 2009). Kernels only.
 *
 * The boxes of a triangle's items always cover all of it between them, with no rounding. */
#ifndef INDEX_QUALITY_CUT_H
#define INDEX_QUALITY_CUT_H

#include "index/quality/packed.h"

typedef struct cut {
    float cost; /* infinite if there is none */
    int axis;
    float plane;
    still_bounds boxes[2]; /* of the two sides, or a little more */
    uint32_t counts[2];    /* likewise; a triangle that crosses counts in both */
} cut;

/* Vectors by the number of their axis, with no branch. */
STILL_INLINE float coordinate(const still_vec3 *point, int axis)
{
    float value;
    memcpy(&value, (const char *)point + axis * sizeof value, sizeof value);
    return value;
}

/* The cheapest plane through `box` whose pieces fit the task's room. It may cost more than
 * `cost_to_beat`, which only tells how hard to look. */
typedef cut cut_search_function(const quality_build *build, const split_task *task,
                                still_bounds box, float cost_to_beat);
STILL_ISA_DECLARE(cut_search_function, still_quality_find_cut);

/* Moves each of the task's items to one side of the room, or a piece to each. */
typedef void cut_function(quality_build *build, const split_task *task, cut *chosen,
                          destination *room);
STILL_ISA_DECLARE(cut_function, still_quality_cut);

#endif
