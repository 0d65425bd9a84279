/* Aiming a ray in the frame of an instance or a part. Kernels only. */
#ifndef LIB_SCENE_RAY_FRAME_H
#define LIB_SCENE_RAY_FRAME_H

#include "lib/scene/ray/probe.h"

/* `length` is that of the direction in the world. */
STILL_INLINE ray_pair narrow_to_pair(const exact_ray *ray, float length)
{
    return (ray_pair){lanes_twice(quad_from_vec3(dvec3_narrow(ray->origin))),
                      lanes_twice(quad_from_vec3(dvec3_narrow(ray->direction))),
                      lanes_splat(length)};
}

STILL_INLINE void boxes_aim(slab_ray *slab, ray_pair pair)
{
    slab_rays_aim((void *const[2]){slab}, 1, pair, pair_pad(pair));
}

STILL_INLINE void screen_aim(screen_ray *screen, ray_pair narrowed)
{
    lanes length = lanes_sqrt(lengths_squared(narrowed.direction));
    lanes origin = lanes_blend(0x88, lengths_squared(narrowed.origin), narrowed.origin);
    lanes unit = lanes_div(lanes_blend(0x88, length, narrowed.direction),
                           lanes_blend(0x88, narrowed.length, length));
    halves_store((void *const[2]){screen}, 1, offsetof(screen_ray, origin), origin);
    halves_store((void *const[2]){screen}, 1, offsetof(screen_ray, unit), unit);
}

#endif
