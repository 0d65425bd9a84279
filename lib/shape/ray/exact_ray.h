/* A ray in double precision, for going into the frames of meshes, parts, cylinders and cones. */
#ifndef LIB_SHAPE_RAY_EXACT_RAY_H
#define LIB_SHAPE_RAY_EXACT_RAY_H

#include "lib/shape/placed.h"

/* The direction keeps the caller's length, so origin + t * direction is the same point in every
 * frame, and a ray that is aimed exactly at a corner still is. */
typedef struct exact_ray {
    dvec3 origin, direction;
} exact_ray;

STILL_INLINE dvec3 direction_into(dvec3 direction, const placed_shape *placed)
{
    direction = dvec3_unrotate(placed->rotation, direction);
    return placed_is_scaled(placed) ? dvec3_div(direction, vec3_widen(placed->size)) : direction;
}

STILL_INLINE exact_ray exact_ray_into(const exact_ray *ray, const placed_shape *placed)
{
    return (exact_ray){direction_into(dvec3_sub(ray->origin, vec3_widen(placed->position)), placed),
                       direction_into(ray->direction, placed)};
}

/* This and is_only_moved compare bits, which needs no branch. */
STILL_INLINE bool is_upright(const placed_shape *placed)
{
    still_quat q = placed->rotation;
    return (float_bits(q.x) | float_bits(q.y) | float_bits(q.z)) << 1 == 0;
}

/* Neither turned nor scaled. */
STILL_INLINE bool is_only_moved(const placed_shape *placed)
{
    uint32_t one = float_bits(1);
    bool upright = is_upright(placed);
    return upright & (((float_bits(placed->size.x) ^ one) | (float_bits(placed->size.y) ^ one) |
                       (float_bits(placed->size.z) ^ one)) == 0);
}

STILL_INLINE dvec3 normal_out_of(dvec3 normal, const placed_shape *placed)
{
    if (placed_is_scaled(placed))
        normal = dvec3_div(normal, vec3_widen(placed->size));
    return dvec3_rotate(placed->rotation, normal);
}

/* Where a local ray first is in a cylinder or a cone: 0 if it starts there, NaN if it never is. */
double still_ray_enter_lathed(const exact_ray *ray, const placed_shape *placed, dvec3 *normal);

#endif
