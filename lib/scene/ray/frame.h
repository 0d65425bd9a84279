/* Aiming a ray in the frame of an instance or a part. Kernels only. */
#ifndef LIB_SCENE_RAY_FRAME_H
#define LIB_SCENE_RAY_FRAME_H

#include "lib/scene/ray/probe.h"

/* `length` is that of the direction in the world. */
STILL_INLINE lone_ray narrow_ray(const exact_ray *ray, float length)
{
    return (lone_ray){lanes_twice(quad_from_vec3(dvec3_narrow(ray->origin))),
                      lanes_twice(quad_from_vec3(dvec3_narrow(ray->direction))),
                      lanes_splat(length)};
}

STILL_INLINE void boxes_aim(slab_ray *slab, lone_ray ray)
{
    slab_ray_aim_lone(slab, ray, lone_ray_fastest(ray), lone_ray_pad(ray));
}

STILL_INLINE void screen_aim(screen_ray *screen, lone_ray narrowed)
{
    lanes length = lanes_sqrt(lone_length_squared(narrowed.direction));
    lanes origin = lanes_blend(0x88, lone_length_squared(narrowed.origin), narrowed.origin);
    lanes unit = lanes_div(lanes_blend(0x88, length, narrowed.direction),
                           lanes_blend(0x88, narrowed.length, length));
    lanes_store(screen, lanes_lows(origin, unit));
}

#endif
