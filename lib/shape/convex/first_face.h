/* The face of a triangle or a hull that a cast comes in by. It is the best first plane for GJK, and
 * its corners are the best first simplex: most casts end on it or beside it. Kernels only. */
#ifndef LIB_SHAPE_CONVEX_FIRST_FACE_H
#define LIB_SHAPE_CONVEX_FIRST_FACE_H

#include "lib/shape/convex/pair.h"

typedef enum approach {
    APPROACH_UNKNOWN,
    APPROACH_BY_FACE,
    APPROACH_NEVER,
    APPROACH_FROM_INSIDE,
} approach;

typedef struct first_face {
    dvec3 normal;     /* of unit length, outwards */
    dvec3 corners[3]; /* measured from the second piece's origin */
} first_face;

/* Of unit length, on the side of the first piece's origin; zero if the triangle has no area. */
STILL_INLINE dvec3 triangle_facing(const convex_pair *pair)
{
    const dvec3 *axis = pair->b->frame.axis;
    dvec3 normal = dvec3_cross(axis[1], axis[2]);
    return dvec3_scale(dvec3_unit_or(normal, (dvec3){0, 0, 0}),
                       copysign(1, dvec3_dot(normal, pair->offset)));
}

STILL_INLINE approach approach_triangle(const convex_pair *pair, first_face *face)
{
    face->normal = triangle_facing(pair);
    for (int k = 0; k < 3; k++)
        face->corners[k] = pair->b->frame.axis[k];
    dvec3 lowest = dvec3_add(pair->offset, core_support(pair->a, dvec3_negate(face->normal)));
    return dvec3_dot(face->normal, lowest) > 0 ? APPROACH_BY_FACE : APPROACH_UNKNOWN;
}

/* Clips the path of a point or a segment by the planes of a hull that is not skewed. They are
 * pushed out by the radius, and by a margin above their rounding and the pair's slack. */
STILL_INLINE approach approach_hull(const convex_pair *pair, dvec3 direction, double limit,
                                    first_face *face)
{
    const convex *piece = pair->b;
    const hull_geometry *hull = piece->hull;
    double inverse = hull_inverse_square(piece), shrink = sqrt(inverse);
    double margin = 0x1p-18 * (dvec3_max_abs(pair->offset) + pair->a->extent + piece->extent);
    margin += 4 * pair->slack;
    lanes3 start = hull_local(piece, pair->offset, inverse);
    lanes3 back = hull_local(piece, direction, -inverse);
    lanes3 segment = hull_local(piece, pair->a->frame.axis[1], inverse);
    lanes grown = lanes_splat((float)((pair->radius + margin) * shrink));
    lanes least_speed = lanes_splat((float)(0x1p-40 * shrink));
    highest enter = {lanes_splat(-INFINITY), lanes_zero()};
    lanes leave = lanes_splat(-INFINITY), outside = leave; /* `leave` is negated */
    for (uint32_t block = 0; block < hull_block_count(hull->face_count); block++) {
        lanes3 normal = lanes3_load(hull->planes[block].normal);
        lanes height = plane_heights(&hull->planes[block], start);
        outside = lanes_max(outside, height);
        height = lanes_sub(height, lanes_add(lanes_abs(lanes3_dot(normal, segment)), grown));
        lanes closing = lanes3_dot(normal, back);
        lanes time = lanes_div(height, lanes_max(lanes_abs(closing), least_speed));
        leave = lanes_max(leave, lanes_select(lanes_less(closing, least_speed), time, leave));
        highest_add(&enter, lanes_select(lanes_less(lanes_zero(), height), time, height), block);
    }
    double entry = double_max(lanes_greatest(enter.height), 0);
    if (entry > double_min(-lanes_greatest(leave), limit))
        return APPROACH_NEVER;
    if (lanes_greatest(outside) < -margin * shrink)
        return APPROACH_FROM_INSIDE;
    uint32_t number = highest_number(&enter);
    face->normal = hull_face_normal(piece, number);
    for (uint32_t k = 0; k < 3; k++)
        face->corners[k] = hull_corner(piece, number, k);
    return APPROACH_BY_FACE;
}

STILL_INLINE approach find_first_face(const convex_pair *pair, dvec3 direction, double limit,
                                      first_face *face)
{
    const convex *b = pair->b;
    if (pair->stretch)
        return APPROACH_UNKNOWN;
    if (b->core == CORE_TRIANGLE)
        return approach_triangle(pair, face);
    return b->core == CORE_HULL && !b->skewed && pair->a->core <= CORE_SEGMENT
               ? approach_hull(pair, direction, limit, face)
               : APPROACH_UNKNOWN;
}

/* Replaces a simplex of one vertex by the face under that vertex's point of the first piece. */
STILL_INLINE void simplex_spread(simplex *s, const first_face *face)
{
    dvec3 on_a = dvec3_add(s->points[0], s->on_b[0]);
    for (int k = 0; k < 3; k++) {
        s->on_b[k] = face->corners[k];
        s->points[k] = dvec3_sub(on_a, face->corners[k]);
    }
    s->used = 7;
}

#endif
