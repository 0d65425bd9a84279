/* A batch as its two walks see it: the interleaved one, and the packet for beams. Kernels only. */
#ifndef LIB_SCENE_RAY_PACKET_H
#define LIB_SCENE_RAY_PACKET_H

#include "lib/scene/ray/bodies.h"
#include "lib/scene/ray/intake.h"

enum {
    PACKET_SIZE = LANE_COUNT * LANE_COUNT
};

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
