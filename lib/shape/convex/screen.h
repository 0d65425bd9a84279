/* Single-precision screens that settle eight pairs at once, so that few reach the exact tests.
 * Kernels only.
 *
 * A screen never changes an answer. It rejects only across a separating plane and accepts only on
 * two points that overlap, each with a margin above its own rounding and the exact test's slack.
 * How well it chose that plane or those points decides just how many pairs stay open. */
#ifndef LIB_SHAPE_CONVEX_SCREEN_H
#define LIB_SHAPE_CONVEX_SCREEN_H

#include "index/lanes.h"
#include "lib/shape/convex/convex.h"

/* A box with rounded edges that holds a query's shape. */
typedef struct screen {
    still_vec3 centre;
    still_vec3 axis[3]; /* of unit length, at right angles */
    still_vec3 half;
    float radius;
    float margin; /* for the query's own size, and the rounding of `centre` */
    bool turned;  /* the axes are not the world's */
    bool exact;   /* it is the shape itself */
} screen;

/* Takes a surface's own coordinates to a screen's. */
typedef struct surface_view {
    still_vec3 rows[3];
    still_vec3 offset;
    float margin;
    bool only_moved; /* `rows` is the identity */
} surface_view;

/* What a screen allows for each metre that went into a result. */
#define SCREEN_MARGIN 0x1p-18f

STILL_INLINE still_vec3 screen_vector(const screen *s, still_vec3 v)
{
    return (still_vec3){vec3_dot(s->axis[0], v), vec3_dot(s->axis[1], v), vec3_dot(s->axis[2], v)};
}

/* The rows of a matrix times a vector. */
STILL_INLINE lanes3 loose_rows(const lanes3 rows[3], lanes3 v)
{
    return (lanes3){lanes3_loose_dot(rows[0], v), lanes3_loose_dot(rows[1], v),
                    lanes3_loose_dot(rows[2], v)};
}

STILL_INLINE lanes3 loose_add_scaled(lanes3 a, lanes3 b, lanes factor)
{
    return (lanes3){lanes_loose_mul_add(b.x, factor, a.x), lanes_loose_mul_add(b.y, factor, a.y),
                    lanes_loose_mul_add(b.z, factor, a.z)};
}

/* By the inverses of the quaternions (axis, w). */
STILL_INLINE lanes3 loose_unrotate(lanes3 axis, lanes w, lanes3 a)
{
    lanes3 once = lanes3_loose_cross(a, axis);
    return loose_add_scaled(a, loose_add_scaled(lanes3_loose_cross(once, axis), once, w),
                            lanes_splat(2));
}

STILL_INLINE lanes3 clamp_to_box(lanes3 point, lanes3 half)
{
    return (lanes3){lanes_clamp(point.x, lanes_negate(half.x), half.x),
                    lanes_clamp(point.y, lanes_negate(half.y), half.y),
                    lanes_clamp(point.z, lanes_negate(half.z), half.z)};
}

/* A length that is never too short, even where the squares underflow. */
STILL_INLINE lanes safe_length(lanes3 v)
{
    return lanes_sqrt(lanes_add(lanes3_loose_dot(v, v), lanes_splat(0x1p-120f)));
}

#endif
