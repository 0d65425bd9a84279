/* The ball of a placed shape, for the paths that cannot afford a call. */
#ifndef LIB_SHAPE_BOUNDS_H
#define LIB_SHAPE_BOUNDS_H

#include "lib/shape/geometry.h"

/* still_placed_radius. */
STILL_INLINE float placed_radius(const placed_shape *placed)
{
    /* The radius of a sphere or a capsule lies in line with its half height. */
    static const float in_line[STILL_SHAPE_HULL] = {
        [STILL_SHAPE_SPHERE] = 1, [STILL_SHAPE_CAPSULE] = 1};
    still_vec3 size = placed->size;
    if (placed->geometry)
        return placed->geometry->radius * vec3_max_abs(size) * (1 + 4 * FLT_EPSILON);
    return float_max(vec3_length(size), (size.x + size.y) * in_line[placed->kind]) *
           (1 + 4 * FLT_EPSILON);
}

#endif
