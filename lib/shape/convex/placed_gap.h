/* From a piece to a point that is clear of it, which is most of what nearest points ask. Each of
 * these costs far less than still_convex_distance, and leaves it the close calls. Kernels only. */
#ifndef LIB_SHAPE_CONVEX_PLACED_GAP_H
#define LIB_SHAPE_CONVEX_PLACED_GAP_H

#include "lib/shape/convex/closed.h"

typedef enum placed_gap {
    GAP_BEYOND_LIMIT,
    GAP_MEASURED,
    GAP_MAY_TOUCH, /* which still_convex_distance must decide */
} placed_gap;

/* Above the slack of still_convex_distance for a piece of about that size that is no hull, and
 * above what rounds to a float's zero. */
STILL_INLINE double least_clear_gap(double size, dvec3 point)
{
    return 0x1p-32 * (size + dvec3_max_abs(point)) + FLT_MIN;
}

/* Given the rotation_factor of the shape. */
STILL_INLINE dvec3 placed_local(const placed_shape *placed, double factor, dvec3 point)
{
    still_quat turn = placed->rotation, back = {turn.x, turn.y, turn.z, -turn.w};
    return turn_exactly(back, factor, dvec3_sub(point, vec3_widen(placed->position)));
}

/* `gap` leads to the point in the shape's own frame, and is `length` long. */
STILL_INLINE placed_gap placed_contact(const placed_shape *placed, double factor, dvec3 point,
                                       dvec3 gap, double length, double distance,
                                       convex_contact *contact)
{
    dvec3 normal = dvec3_scale(turn_exactly(placed->rotation, factor, gap), 1 / length);
    *contact = (convex_contact){distance, dvec3_add_scaled(point, normal, -distance), normal};
    return GAP_MEASURED;
}

/* For a sphere, a box or a capsule. All three are boxes with rounded edges, so this needs no branch
 * on the kind. */
STILL_INLINE placed_gap measure_primitive(const placed_shape *placed, dvec3 point, double limit,
                                          convex_contact *contact)
{
    static const double is_box[STILL_SHAPE_HULL] = {[STILL_SHAPE_BOX] = 1};
    double factor = rotation_factor(placed->rotation);
    dvec3 local = placed_local(placed, factor, point);
    dvec3 half = vec3_widen(placed->size);
    double size = half.x + half.y + half.z, radius = half.x * (1 - is_box[placed->kind]);
    half.x -= radius;
    dvec3 gap = beyond_box(local, half);
    double length = dvec3_length(gap), distance = length - radius;
    if (distance <= least_clear_gap(size, point))
        return GAP_MAY_TOUCH;
    if (distance > limit)
        return GAP_BEYOND_LIMIT;
    return placed_contact(placed, factor, point, gap, length, distance, contact);
}

STILL_INLINE placed_gap measure_triangle(const convex *triangle, dvec3 point, double limit,
                                         convex_contact *contact)
{
    dvec3 offset = dvec3_sub(point, triangle->frame.origin);
    dvec3 gap = triangle_gap(&triangle->frame, (core_gap){offset, {0, 0, 0}}).vector;
    double distance = dvec3_length(gap);
    if (distance <= least_clear_gap(triangle->extent, point))
        return GAP_MAY_TOUCH;
    if (distance > limit)
        return GAP_BEYOND_LIMIT;
    *contact = (convex_contact){distance, dvec3_add(triangle->frame.origin, dvec3_sub(offset, gap)),
                                dvec3_scale(gap, 1 / distance)};
    return GAP_MEASURED;
}

/* Works in the hull's own frame, so a scaled one is left to still_convex_distance. */
typedef placed_gap measure_function(const placed_shape *placed, const dvec3 *point, double limit,
                                    convex_contact *contact);
STILL_ISA_DECLARE(measure_function, still_measure_hull);

#endif
