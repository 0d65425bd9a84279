/* The faces of a hull on their way into a hull_geometry, and the two ways of finding them.
 *
 * Both ways draft a hull only when every point is a corner. Otherwise they pack the corners into
 * `kept` and are asked again, so a hull depends on its corners alone, and reads back exactly. */
#ifndef LIB_SHAPE_HULL_DRAFT_H
#define LIB_SHAPE_HULL_DRAFT_H

#include "index/base/isa.h"
#include "lib/shape/hull.h"

/* The fields are those of hull_geometry. */
typedef struct hull_draft {
    still_bounds bounds;
    still_vec3 centre;
    float outer_radius, inner_radius;
    float slack; /* no corner of a face lies farther than this below its plane */
    uint32_t vertex_count, face_count;
    const hull_plane_block *planes;
    const hull_vertex_block *vertices;
    const uint32_t *face_start;
    const uint16_t *corners;
} hull_draft;

/* Triangles this close to one plane are one face. It is about what turning a flat face in single
 * precision does to its corners. */
STILL_INLINE float hull_coplanar_slack(still_bounds bounds, float outer_radius)
{
    return (bounds_largest_coordinate(bounds) + outer_radius) * 0x1p-21f;
}

/* The slack never exceeds this share of the inner radius. */
#define HULL_MOST_SLACK 0x1p-6f

enum {
    SMALL_HULL_POINTS = 64,
    /* Euler's formula allows 2 * points - 4, and a failing wrap may overshoot by a round. */
    SMALL_HULL_FACES = 2 * SMALL_HULL_POINTS + 2 * TREE_WIDTH,
};

/* What the draft of a small hull points into. */
typedef struct small_hull {
    hull_draft draft;
    alignas(32) hull_plane_block planes[SMALL_HULL_FACES / TREE_WIDTH];
    hull_vertex_block vertices[SMALL_HULL_POINTS / TREE_WIDTH];
    uint32_t face_start[SMALL_HULL_FACES];
    uint16_t corners[3 * SMALL_HULL_FACES];
    still_vec3 kept[SMALL_HULL_POINTS];
} small_hull;

/* Takes 4 to SMALL_HULL_POINTS unchecked points, which may be hull->kept. Returns how many are
 * corners, or 0 to decline a cloud that is invalid, thin, or has four points on one face. */
typedef uint32_t small_hull_function(const still_vec3 *points, uint32_t count, small_hull *hull);
STILL_ISA_DECLARE(small_hull_function, still_small_hull);

#endif
