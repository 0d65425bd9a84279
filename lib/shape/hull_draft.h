/* The faces of a hull on their way into a hull_geometry, and the two ways of finding them.
 *
 * Both ways draft a hull only when every point is a corner. Otherwise they pack the corners
 * together and are asked again, so a hull depends on its corners alone, and reads back exactly. */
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
    hull_plane_block *planes;
    hull_vertex_block *vertices;
    const uint32_t *face_start;
    uint16_t *corners;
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
    SMALL_HULL_POINTS = 64
};

/* How many triangles a hull of so many corners has, by Euler's formula. */
STILL_INLINE uint32_t hull_triangle_count(uint32_t corner_count)
{
    return 2 * corner_count - 4;
}

/* Takes 4 to SMALL_HULL_POINTS unchecked points, and returns how many are corners, or 0 to decline
 * a cloud that is invalid, thin, or has four points on one face. If all are, it fills the draft;
 * else it writes the corners to `kept`, which may be `points`.
 *
 * The draft comes with its counts, and with room for its planes, vertices and corners. */
typedef uint32_t small_hull_function(const still_vec3 *points, hull_draft *draft, still_vec3 *kept);
STILL_ISA_DECLARE(small_hull_function, still_small_hull);

#endif
