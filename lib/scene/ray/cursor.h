/* One ray's way through one tree, leaf by leaf. Kernels only. */
#ifndef LIB_SCENE_RAY_CURSOR_H
#define LIB_SCENE_RAY_CURSOR_H

#include "index/axis.h"
#include "index/stack.h"
#include "lib/scene/ray/probe.h"
#include "lib/shape/ray/triangle.h"

/* A ray as the boxes of one frame see it. */
typedef struct box_ray {
    slab_ray slab;
    axis_ray axis;
    axis_heading heading;
    bool along_axis; /* `axis` and `heading` are set only then */
} box_ray;

STILL_INLINE void box_ray_aim(box_ray *ray, ray_pair pair)
{
    lanes pad = pair_pad(pair);
    slab_rays_aim((void *const[2]){&ray->slab}, 1, pair, pad);
    uint32_t bearings = pair_bearings(pair);
    ray->along_axis = bearings_admitted(bearings);
    if (ray->along_axis) {
        axis_rays_aim((void *const[2]){&ray->axis}, 1, pair, pad);
        ray->heading = heading_of(bearings);
    }
}

/* `length` is that of the direction in the world. */
STILL_INLINE ray_pair narrow_to_pair(const exact_ray *ray, float length)
{
    return (ray_pair){lanes_twice(quad_from_vec3(dvec3_narrow(ray->origin))),
                      lanes_twice(quad_from_vec3(dvec3_narrow(ray->direction))),
                      lanes_splat(length)};
}

STILL_INLINE void triangle_ray_aim(triangle_ray *ray, ray_pair pair)
{
    triangle_rays_aim((void *const[2]){ray}, 1, pair);
}

STILL_INLINE lanes box_ray_test(const box_ray *ray, const tree_node *node, const probe *p,
                                lanes *entry)
{
    if (ray->along_axis)
        return axis_test(ray->heading, &ray->axis, &ray->slab, node, p->start, p->reach, entry);
    return slab_test(&ray->slab, node, p->start, p->reach, entry);
}

typedef struct cursor {
    tree_ref refs[TREE_STACK_SIZE];
    stack_key keys[TREE_STACK_SIZE];
} cursor;

/* Returns the depth to pass to cursor_next. */
STILL_INLINE size_t cursor_begin(cursor *c, tree_ref root)
{
    c->refs[0] = TREE_END;
    c->refs[1] = root;
    c->keys[0] = c->keys[1] = 0;
    return 2;
}

/* Skips what a hit has put out of reach since it was pushed. */
STILL_INLINE tree_ref cursor_pop(const cursor *c, size_t *depth, const probe *p, bool ordered)
{
    --*depth;
    while (ordered && c->keys[*depth] > key_limit(p->reach))
        --*depth;
    return c->refs[*depth];
}

/* The next leaf that the ray may touch, or TREE_END. With `ordered`, near ones come first. */
STILL_INLINE tree_ref cursor_next(cursor *c, size_t *depth, const char *tree, const box_ray *ray,
                                  const probe *p, bool ordered, uint64_t *nodes_visited)
{
    tree_ref ref = cursor_pop(c, depth, p, ordered);
    while (tree_kind(ref) == TREE_NODE) {
        const tree_node *node = (const tree_node *)(tree + ref);
        lanes entry;
        lanes mask = box_ray_test(ray, node, p, &entry);
        uint32_t touched = lanes_bits(mask);
        ++*nodes_visited;
        /* Alone, a ray waits on its own chain of instructions, so short cuts are worth a branch. */
        if (touched == 0) {
            ref = cursor_pop(c, depth, p, ordered);
        } else if (!ordered) {
            ref = node->child[highest_bit(touched)];
            *depth += push_unordered(c->refs + *depth, node, touched) - 1;
        } else if ((touched & (touched - 1)) == 0) {
            ref = node->child[lowest_bit(touched)];
        } else {
            ref = node->child[nearest_lane(mask, entry)];
            *depth += push_nearest_last(c->refs + *depth, c->keys + *depth, node, mask, entry) - 1;
        }
    }
    return ref;
}

#endif
