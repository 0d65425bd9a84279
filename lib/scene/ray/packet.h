/* A batch as its two walks see it: the interleaved one, and the packet for beams. Kernels only. */
#ifndef LIB_SCENE_RAY_PACKET_H
#define LIB_SCENE_RAY_PACKET_H

#include "lib/scene/ray/bodies.h"

enum {
    PACKET_SIZE = LANE_COUNT * LANE_COUNT
};

/* The caller's arrays: rays and hits, or for FIND_ANY lines and their answers. */
typedef struct batch {
    probe_goal goal;
    const void *queries;
    void *answers;
} batch;

/* Sets up `count` probes, one or two, from `index` on. `goal` is the batch's own, as a constant. */
STILL_INLINE ray_pair probes_from_batch(void *const probes[2], int count, probe_goal goal,
                                        const batch *b, size_t index, still_status *status)
{
    for (int i = 0; i < count; i++) {
        probe *p = probes[i];
        p->query = index + (size_t)i;
        if (goal == FIND_NEAREST) {
            p->answer.hit = (still_hit *)b->answers + index + i;
            hit_clear(p->answer.hit);
        }
    }
    if (goal == FIND_NEAREST)
        return probes_from_rays(probes, count, goal, (const still_ray *)b->queries + index, status);
    return probes_from_lines(probes, count, (const still_line *)b->queries + index,
                             (bool *)b->answers + index, status);
}

/* Unless it is PACKET_DONE, the queries are still to be answered. */
typedef enum packet_result {
    PACKET_DONE,
    PACKET_NOT_A_BEAM,
    PACKET_TOO_DENSE, /* the scene is finer than the beam, so its rays shared too little */
} packet_result;

/* Tries PACKET_SIZE queries as one beam. The filter has no callback, and no linear scan. */
typedef packet_result trace_packet_function(const search *s, const batch *all, size_t first);
STILL_ISA_DECLARE(trace_packet_function, still_trace_packet);

#endif
