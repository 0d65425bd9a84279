/* One ray or sight line while it is being answered. Kernels only. */
#ifndef LIB_SCENE_RAY_PROBE_H
#define LIB_SCENE_RAY_PROBE_H

#include "index/slab.h"

#include "lib/scene/ray/hits.h"
#include "lib/scene/ray/rays.h"
#include "lib/shape/ray/exact_ray.h"
#include "lib/shape/ray/triangle_screen.h"

typedef enum probe_goal {
    FIND_NEAREST,
    FIND_ANY,
    FIND_ALL,
} probe_goal;

/* In world space. */
typedef struct probe {
    screen_ray ray;     /* solids are tested along its `unit`... */
    float direction[3]; /* ...and triangles along the caller's own, but for a power of two */
    float length;       /* of `direction` */
    float start;
    float reach; /* shrinks as hits are found; below `start` the search is over */
    probe_goal goal;
    alignas(16) still_body ignored[2];
    size_t query;
    union {
        still_hit *hit; /* the nearest so far: it is the caller's own, and always complete */
        bool *visible;
        hit_list *list;
    } answer;
} probe;

STILL_INLINE bool probe_is_over(const probe *p)
{
    return p->reach < p->start;
}

STILL_INLINE bool probe_is_vertical(const probe *p)
{
    return (float_bits(p->direction[0]) | float_bits(p->direction[2])) << 1 == 0;
}

STILL_INLINE exact_ray probe_exact_ray(const probe *p)
{
    return (exact_ray){{p->ray.origin[0], p->ray.origin[1], p->ray.origin[2]},
                       {p->direction[0], p->direction[1], p->direction[2]}};
}

STILL_INLINE lone_ray probe_lone_ray(const probe *p)
{
    return (lone_ray){lanes_twice(quad_load(&p->ray)),
                      lanes_blend(0x88, lanes_zero(), lanes_twice(quad_load(p->direction))),
                      lanes_splat(p->length)};
}

/* Of a lone ray's vector, in every lane. */
STILL_INLINE lanes lone_length_squared(lanes a)
{
    a = lanes_mul(a, a);
    a = lanes_add(a, lanes_shuffle(a, a, 2, 3, 0, 1));
    return lanes_add(a, lanes_shuffle(a, a, 1, 0, 3, 2));
}

/* A mask, clear for NaN. */
STILL_INLINE lanes between(lanes low, lanes a, lanes high)
{
    return lanes_and(lanes_less_equal(low, a), lanes_less_equal(a, high));
}

#endif
