/* A ray in double precision, for going into the frames of meshes, parts, cylinders and cones. */
#ifndef LIB_SHAPE_RAY_EXACT_RAY_H
#define LIB_SHAPE_RAY_EXACT_RAY_H

#include "lib/shape/placed.h"

/* The direction keeps the caller's length, so origin + t * direction is the same point in every
 * frame, and a ray that is aimed exactly at a corner still is. */
typedef struct exact_ray {
    dvec3 origin, direction;
} exact_ray;

STILL_INLINE exact_ray exact_ray_into(const exact_ray *ray, const placed_shape *placed)
{
    exact_ray local = {
        dvec3_unrotate(placed->rotation, dvec3_sub(ray->origin, vec3_widen(placed->position))),
        dvec3_unrotate(placed->rotation, ray->direction)};
    if (placed_is_scaled(placed)) {
        local.origin = dvec3_div(local.origin, vec3_widen(placed->size));
        local.direction = dvec3_div(local.direction, vec3_widen(placed->size));
    }
    return local;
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
