/* A ray against eight triangles, in floats. Kernels only.
 *
 * The screen computes what cross_plane does, with a bound on its rounding. So it tells which
 * triangles the ray surely misses and which it surely crosses, and never gives an answer itself. */
#ifndef LIB_SHAPE_RAY_TRIANGLE_SCREEN_H
#define LIB_SHAPE_RAY_TRIANGLE_SCREEN_H

#include "index/stack.h"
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
    lanes depth, area, slack_squared; /* for earliest_crossings */
} screened;

/* With E the sum of two squared sides and S that plus the squared distance, a weight errs by at
 * most 23 * 2^-24 * sqrt(E * S), and a depth over sqrt(E) by 15 of the same. This is 32, squared.
 */
#define SCREEN_TOLERANCE_SQUARED 0x1p-38f

/* Keeps the tolerance, which goes with its square, from underflowing. */
#define LEAST_SIZE_SQUARED 0x1p-40f

/* Eight pairs of a ray and a triangle. `last` is the reach, in the frame's units. */
STILL_INLINE screened screen_pairs(const lanes3 corners[3], lanes3 origin, lanes doubt, lanes3 unit,
                                   lanes last)
{
    lanes3 back = lanes3_sub(corners[0], corners[1]);
    lanes3 side = lanes3_sub(corners[2], corners[0]);
    lanes3 to = lanes3_sub(corners[0], origin);

    lanes3 swept = lanes3_loose_cross(to, unit);
    lanes u = lanes3_loose_dot(side, swept);
    lanes v = lanes3_loose_dot(back, swept);
    lanes size = lanes3_loose_dot_add(side, side, lanes_splat(LEAST_SIZE_SQUARED));
    size = lanes3_loose_dot_add(back, back, size);
    lanes3 normal = lanes3_loose_cross(side, back);
    lanes area = lanes3_loose_dot(normal, unit);
    lanes depth = lanes3_loose_dot(normal, to);
    lanes distance = lanes_add(lanes3_loose_dot_add(to, to, doubt), size);

    /* The crossing has the weights u / area and v / area, and lies at depth / area. */
    lanes turn = lanes_sign(area);
    area = lanes_xor(area, turn);
    u = lanes_xor(u, turn);
    v = lanes_xor(v, turn);
    depth = lanes_xor(depth, turn);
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

STILL_INLINE lanes3 leaf_corners(const triangle_leaf *leaf, int corner)
{
    return (lanes3){lanes_load(leaf->corners[0][corner]), lanes_load(leaf->corners[1][corner]),
                    lanes_load(leaf->corners[2][corner])};
}

STILL_INLINE screened screen_leaf(const screen_ray *ray, float reach, const triangle_leaf *leaf)
{
    const lanes3 corners[3] = {leaf_corners(leaf, 0), leaf_corners(leaf, 1), leaf_corners(leaf, 2)};
    return screen_pairs(corners, lanes3_splat_array(ray->origin), lanes_splat(ray->doubt),
                        lanes3_splat_array(ray->unit), lanes_splat(reach * ray->speed));
}

/* How near each clear crossing may be. */
STILL_INLINE lanes earliest_crossings(const screened *found, const screen_ray *ray)
{
    return lanes_div(lanes_sub(found->depth, lanes_sqrt(found->slack_squared)),
                     lanes_mul(found->area, lanes_splat(ray->speed)));
}

/* A leaf often holds both sides of a wall. The one that this picks, crossed first, mostly leaves
 * the others out of reach. */
STILL_INLINE uint32_t earliest_triangle(lanes earliest, uint32_t clear)
{
    return nearest_lane(lanes_from_bits(clear), earliest);
}

STILL_INLINE uint32_t triangles_within(lanes earliest, float reach)
{
    return lanes_bits(lanes_less_equal(earliest, lanes_splat(reach)));
}

#endif
