/* From a sphere, a box or a capsule to a point that is clear of it, which is most of what nearest
 * points ask. All three are boxes with rounded edges, so this needs no branch on the kind, and
 * costs less than making a convex piece. Kernels only. */
#ifndef LIB_SHAPE_CONVEX_PLACED_GAP_H
#define LIB_SHAPE_CONVEX_PLACED_GAP_H

#include "lib/shape/convex/convex.h"

typedef enum placed_gap {
    GAP_BEYOND_LIMIT,
    GAP_MEASURED,
    GAP_MAY_TOUCH, /* which still_convex_distance must decide */
} placed_gap;

/* For a shape of the kind LEAF_PRIMITIVE. */
STILL_INLINE placed_gap measure_primitive(const placed_shape *placed, dvec3 point, double limit,
                                          convex_contact *contact)
{
    static const double is_box[STILL_SHAPE_HULL] = {[STILL_SHAPE_BOX] = 1};
    still_quat turn = placed->rotation, back = {turn.x, turn.y, turn.z, -turn.w};
    double factor = rotation_factor(turn);
    dvec3 local = turn_exactly(back, factor, dvec3_sub(point, vec3_widen(placed->position)));
    dvec3 half = vec3_widen(placed->size);
    double size = half.x + half.y + half.z, radius = half.x * (1 - is_box[placed->kind]);
    half.x -= radius;
    dvec3 gap = beyond_box(local, half);
    double length = dvec3_length(gap), distance = length - radius;
    /* Above the slack of the exact test, and above what rounds to a float's zero. */
    if (distance <= 0x1p-32 * (size + dvec3_max_abs(point)) + FLT_MIN)
        return GAP_MAY_TOUCH;
    if (distance > limit)
        return GAP_BEYOND_LIMIT;
    dvec3 normal = dvec3_scale(turn_exactly(turn, factor, gap), 1 / length);
    *contact = (convex_contact){distance, dvec3_add_scaled(point, normal, -distance), normal};
    return GAP_MEASURED;
}

#endif
