/* Rays along a coordinate axis, such as ground probes. Kernels only.
 *
 * Across its axis such a ray is a padded point, which is compared with the bounds as they are.
 * That passes every box that slab.h promises to pass, so a walk may use either test at any node. */
#ifndef INDEX_AXIS_H
#define INDEX_AXIS_H

#include "index/slab.h"

/* What such a ray needs besides its slab_ray. */
typedef struct axis_ray {
    alignas(16) float low[4];
    float high[4];
} axis_ray;

/* What all the rays that run the same way have in common. */
typedef struct axis_heading {
    size_t along, across[2];
    size_t near_side;
} axis_heading;

/* For each half, a bit for each component that is positive, and eight bits higher for each that is
 * negative. A ray is admitted to the axis test if it has only one. */
STILL_INLINE uint32_t pair_bearings(ray_pair pair)
{
    return lanes_bits(lanes_less(lanes_zero(), pair.direction)) |
           lanes_bits(lanes_less(pair.direction, lanes_zero())) << LANE_COUNT;
}

/* Whether all the rays whose bearings were or-ed together run the same way along one axis. */
STILL_INLINE bool bearings_admitted(uint32_t bearings)
{
    uint32_t merged = (bearings | bearings >> 4) & 0x0707;
    return (merged & (merged - 1)) == 0;
}

STILL_INLINE axis_heading heading_of(uint32_t admitted_bearings)
{
    size_t along = lowest_bit(admitted_bearings) % 4;
    return (axis_heading){along,
                          {along == 0, 2 - (along == 2)},
                          admitted_bearings >> LANE_COUNT ? SLAB_SIDE_BYTES : 0};
}

STILL_INLINE void axis_rays_aim(void *const rays[2], int count, ray_pair pair, lanes pad)
{
    halves_store(rays, count, offsetof(axis_ray, low), lanes_sub(pair.origin, pad));
    halves_store(rays, count, offsetof(axis_ray, high), lanes_add(pair.origin, pad));
}

STILL_INLINE lanes axis_spans(const axis_ray *ray, const tree_node *node, size_t axis)
{
    return lanes_and(
        lanes_less_equal(lanes_load(node->bounds[axis][TREE_LOW]), lanes_splat(ray->high[axis])),
        lanes_less_equal(lanes_splat(ray->low[axis]), lanes_load(node->bounds[axis][TREE_HIGH])));
}

/* As slab_test. */
STILL_INLINE lanes axis_test(axis_heading heading, const axis_ray *ray, const slab_ray *slab,
                             const tree_node *node, float start, float reach, lanes *entry)
{
    lanes near = slab_distance(slab, node, heading.along, heading.near_side, false);
    lanes far = slab_distance(slab, node, heading.along, heading.near_side, true);
    lanes inside = lanes_and(axis_spans(ray, node, heading.across[0]),
                             axis_spans(ray, node, heading.across[1]));
    *entry = lanes_max(near, lanes_splat(start));
    return lanes_and(inside, lanes_less_equal(*entry, lanes_min(far, lanes_splat(reach))));
}

#endif
