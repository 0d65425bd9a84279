/* The hull of any cloud, as triangles, with no rounding in any decision. */
#ifndef LIB_SHAPE_HULL_EXACT_H
#define LIB_SHAPE_HULL_EXACT_H

#include "lib/shape/hull_draft.h"

/* A point on a grid at least 32 times finer than the floats at the far end of each axis. */
typedef struct grid_point {
    int32_t x, y, z; /* each below 2^29 in magnitude */
    uint32_t link;   /* the next point outside the same triangle; free once it is on the hull */
} grid_point;

typedef struct grid_triangle {
    dvec3 normal;          /* in grid units, twice as long as the area */
    double top_height;     /* of the first point in `outside`, which is the farthest */
    uint32_t corner[3];    /* counter-clockwise from outside */
    uint32_t neighbour[3]; /* across the edge that starts at each corner */
    uint32_t outside;      /* a list of points */
    uint32_t link;         /* the next in a list of visible, new or unused triangles */
    uint32_t round;        /* when it was made */
    bool is_gone;
} grid_triangle;

typedef struct exact_hull {
    const still_allocator *allocator;
    still_bounds bounds;
    dvec3 step; /* metres for each grid unit */
    grid_point *points;
    uint32_t point_count;
    grid_triangle *triangles; /* those that are gone among them */
    size_t triangle_capacity;
    uint32_t triangle_count;
    uint32_t unused; /* a list of those that are gone */
    uint32_t round;
} exact_hull;

/* Takes at least four checked points and their bounds. Free the hull even after a failure. */
still_status still_exact_hull_build(exact_hull *hull, const still_vec3 *points, uint32_t count,
                                    still_bounds bounds, const still_allocator *allocator,
                                    still_error *error);

void still_exact_hull_free(exact_hull *hull);

/* Counts the corners: the points that are in no triangle of three others. Sets the `link` of each
 * to 1, and of the other points to 0. */
uint32_t still_exact_hull_mark_corners(exact_hull *hull);

/* Merges the triangles of a hull whose points are all corners into faces, and makes the geometry.
 * NULL if it is too thin to tell from a flat one, or out of memory. */
const still_geometry *still_exact_hull_finish(exact_hull *hull, const still_vec3 *points,
                                              still_error *error);

/* Copies a draft into a geometry. `points` are its vertices. NULL when out of memory. */
const still_geometry *still_hull_assemble(const hull_draft *draft, const still_vec3 *points,
                                          const still_allocator *allocator, still_error *error);

static inline still_status fail_too_many_corners(still_error *error)
{
    return still_fail(error, STILL_OVER_LIMIT, "the hull has more corners than the limit of %d",
                      STILL_MAX_HULL_VERTICES);
}

STILL_INLINE uint32_t next_corner(uint32_t corner)
{
    return corner == 2 ? 0 : corner + 1;
}

/* Which corner of the triangle a point is. */
STILL_INLINE uint32_t corner_of(const grid_triangle *triangle, uint32_t point)
{
    return (uint32_t)(triangle->corner[1] == point) + 2 * (uint32_t)(triangle->corner[2] == point);
}

/* The corner of the neighbour across an edge that is not on that edge. */
STILL_INLINE uint32_t point_across(const exact_hull *hull, const grid_triangle *triangle,
                                   uint32_t edge)
{
    const grid_triangle *neighbour = &hull->triangles[triangle->neighbour[edge]];
    return neighbour->corner[next_corner(corner_of(neighbour, triangle->corner[edge]))];
}

#endif
