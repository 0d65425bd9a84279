/* A ray against eight triangles, in floats. Kernels only.
 *
 * The screen computes what cross_plane does, with a bound on its rounding. So it tells which
 * triangles the ray surely misses and which it surely crosses, and never gives an answer itself. */
#ifndef LIB_SHAPE_RAY_TRIANGLE_SCREEN_H
#define LIB_SHAPE_RAY_TRIANGLE_SCREEN_H

#include "index/lanes.h"
#include "lib/shape/surface/surface.h"

/* A ray in the frame of the triangles. */
typedef struct screen_ray {
    alignas(16) float origin[3];
    float doubt;   /* the origin's squared length if it was rounded, and else 0 */
    float unit[3]; /* the direction */
    float speed;   /* the frame's units in a metre of the ray */
} screen_ray;

/* A bit for each triangle. */
typedef struct screened {
    /* Unless it is also unsure, the ray crosses it strictly between its origin and its reach, and
     * so far from the edges that cross_plane alone gives the answer. */
    uint32_t clear;
    uint32_t unsure; /* too near an edge, the origin or the reach to tell in floats */
    lanes depth, area, slack_squared; /* for first_crossings */
} screened;

/* With E the sum of two squared sides and S that plus the squared distance, a weight errs by at
 * most 23 * 2^-24 * sqrt(E * S), and a depth over sqrt(E) by 15 of the same. This is 32, squared.
 */
#define SCREEN_TOLERANCE_SQUARED 0x1p-38f

/* Keeps the tolerance, which goes with its square, from underflowing. */
#define LEAST_SIZE_SQUARED 0x1p-40f

/* Eight triangles, from the origins of their rays. */
typedef struct seen_triangles {
    lanes3 back, side, to;
} seen_triangles;

STILL_INLINE seen_triangles see_triangles(const lanes3 corners[3], lanes3 origin)
{
    return (seen_triangles){lanes3_sub(corners[0], corners[1]), lanes3_sub(corners[2], corners[0]),
                            lanes3_sub(corners[0], origin)};
}

/* A line crosses a triangle's plane at depth / area, with the weights u / area and v / area. */
typedef struct plane_terms {
    lanes u, v, area, depth;
} plane_terms;

STILL_INLINE plane_terms terms_along(const seen_triangles *seen, lanes3 unit)
{
    lanes3 swept = lanes3_loose_cross(seen->to, unit);
    lanes u = lanes3_loose_dot(seen->side, swept);
    lanes v = lanes3_loose_dot(seen->back, swept);
    lanes3 normal = lanes3_loose_cross(seen->side, seen->back);
    return (plane_terms){u, v, lanes3_loose_dot(normal, unit), lanes3_loose_dot(normal, seen->to)};
}

/* The same along (0, sense, 0), times `sense`, which is 1 or -1. */
STILL_INLINE plane_terms terms_along_y(const seen_triangles *seen, lanes sense)
{
    lanes3 normal = lanes3_loose_cross(seen->side, seen->back);
    return (plane_terms){lanes3_loose_cross(seen->side, seen->to).y,
                         lanes3_loose_cross(seen->back, seen->to).y, normal.y,
                         lanes_xor(lanes3_loose_dot(normal, seen->to), lanes_sign(sense))};
}

/* `last` is the reach, in the frame's units. */
STILL_INLINE screened screen_terms(const seen_triangles *seen, plane_terms terms, lanes doubt,
                                   lanes last)
{
    lanes size = lanes3_loose_dot_add(seen->side, seen->side, lanes_splat(LEAST_SIZE_SQUARED));
    size = lanes3_loose_dot_add(seen->back, seen->back, size);
    lanes distance = lanes3_loose_dot_add(seen->to, seen->to, lanes_add(doubt, size));

    lanes turn = lanes_sign(terms.area);
    lanes area = lanes_xor(terms.area, turn);
    lanes u = lanes_xor(terms.u, turn);
    lanes v = lanes_xor(terms.v, turn);
    lanes depth = lanes_xor(terms.depth, turn);
    lanes inside = lanes_min(lanes_min(u, v), lanes_sub(lanes_sub(area, u), v));
    /* An infinite reach times no area is NaN, and the order of the operands drops it. */
    lanes within = lanes_min(lanes_loose_mul_sub(area, last, depth), depth);
    lanes margin = lanes_min(lanes_mul(within, lanes_loose_inverse_sqrt(size)), inside);

    /* A spare lane is NaN, and so in neither set. */
    lanes tolerance = lanes_mul(lanes_mul(size, lanes_splat(SCREEN_TOLERANCE_SQUARED)), distance);
    lanes unsure = lanes_less_equal(lanes_mul(margin, margin), tolerance);
    return (screened){lanes_bits(lanes_less(lanes_zero(), margin)), lanes_bits(unsure), depth, area,
                      lanes_mul(tolerance, size)};
}

/* Eight pairs of a ray and a triangle. */
STILL_INLINE screened screen_pairs(const lanes3 corners[3], lanes3 origin, lanes doubt, lanes3 unit,
                                   lanes last)
{
    seen_triangles seen = see_triangles(corners, origin);
    return screen_terms(&seen, terms_along(&seen, unit), doubt, last);
}

STILL_INLINE lanes3 leaf_corners(const triangle_leaf *leaf, int corner)
{
    return (lanes3){lanes_load(leaf->corners[0][corner]), lanes_load(leaf->corners[1][corner]),
                    lanes_load(leaf->corners[2][corner])};
}

/* What is known of a screen_ray when the code is compiled. */
typedef enum screen_form {
    IN_ANY_FRAME,
    IN_THE_WORLD, /* so with no doubt, and a speed of 1 */
    ALONG_WORLD_Y,
} screen_form;

STILL_INLINE screened screen_leaf(const screen_ray *ray, screen_form form, float reach,
                                  const triangle_leaf *leaf)
{
    const lanes3 corners[3] = {leaf_corners(leaf, 0), leaf_corners(leaf, 1), leaf_corners(leaf, 2)};
    seen_triangles seen = see_triangles(corners, lanes3_splat_array(ray->origin));
    plane_terms terms = form == ALONG_WORLD_Y ? terms_along_y(&seen, lanes_splat(ray->unit[1]))
                                              : terms_along(&seen, lanes3_splat_array(ray->unit));
    /* The compiler drops a sum with -0, but not one with 0. */
    return form == IN_ANY_FRAME
               ? screen_terms(&seen, terms, lanes_splat(ray->doubt),
                              lanes_splat(reach * ray->speed))
               : screen_terms(&seen, terms, lanes_splat(-0.0f), lanes_splat(reach));
}

/* The clear crossings that may be the first from `start` on. A leaf often holds both sides of a
 * wall, and this leaves one. */
STILL_INLINE uint32_t first_crossings(const screened *found, const screen_ray *ray, float start)
{
    lanes slack = lanes_sqrt(found->slack_squared);
    lanes per_depth = lanes_div(lanes_splat(1), lanes_mul(found->area, lanes_splat(ray->speed)));
    lanes earliest = lanes_mul(lanes_sub(found->depth, slack), per_depth);
    lanes latest = lanes_mul(lanes_add(found->depth, slack), per_depth);
    lanes counts =
        lanes_and(lanes_from_bits(found->clear), lanes_less_equal(lanes_splat(start), earliest));
    float limit = lanes_least(lanes_select(counts, latest, lanes_splat(INFINITY)));
    return found->clear & ~lanes_bits(lanes_less(lanes_splat(limit), earliest));
}

#endif
