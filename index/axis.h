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

/* Bearings have a bit for each axis that a ray runs up, and this much higher for each that it runs
 * down. A ray is admitted to the axis test if it has only one. */
enum {
    DOWNWARD_BEARINGS = 4
};

STILL_INLINE uint32_t lone_ray_bearings(lone_ray ray)
{
    return lanes_bits(
        lanes_less(lanes_zero(), lanes_blend(0xf0, lanes_negate(ray.direction), ray.direction)));
}

/* The bearings of all eight, or-ed together. */
STILL_INLINE uint32_t octet_bearings(const ray_octet *rays)
{
    const lanes components[3] = {rays->direction.x, rays->direction.y, rays->direction.z};
    uint32_t bearings = 0;
    for (int axis = 0; axis < 3; axis++) {
        bearings |= (uint32_t)(lanes_bits(lanes_less(lanes_zero(), components[axis])) != 0) << axis;
        bearings |= (uint32_t)(lanes_bits(lanes_less(components[axis], lanes_zero())) != 0)
                    << (axis + DOWNWARD_BEARINGS);
    }
    return bearings;
}

/* Whether all the rays whose bearings were or-ed together run the same way along one axis. */
STILL_INLINE bool bearings_admitted(uint32_t bearings)
{
    return (bearings & (bearings - 1)) == 0;
}

/* Whether they are admitted, and along y. */
STILL_INLINE bool bearings_are_vertical(uint32_t bearings)
{
    return bearings == 2 || bearings == 2 << DOWNWARD_BEARINGS;
}

STILL_INLINE axis_heading heading_of(uint32_t admitted_bearings)
{
    size_t along = lowest_bit(admitted_bearings) % DOWNWARD_BEARINGS;
    return (axis_heading){along,
                          {along == 0, 2 - (along == 2)},
                          admitted_bearings >> DOWNWARD_BEARINGS ? SLAB_SIDE_BYTES : 0};
}

STILL_INLINE void axis_ray_aim(axis_ray *axis, lone_ray ray, lanes pad)
{
    lanes_store(axis, lanes_add(ray.origin, lanes_blend(0x0f, lanes_negate(pad), pad)));
}

/* Aims the axis_ray that lies at `offset` in each of eight items. */
STILL_INLINE void axis_rays_aim(void *const items[LANE_COUNT], size_t offset, const ray_octet *rays,
                                lanes pad)
{
    lanes3 low = lanes3_sub(rays->origin, (lanes3){pad, pad, pad});
    lanes3 high = lanes3_add(rays->origin, (lanes3){pad, pad, pad});
    lanes_scatter_eights(
        items, offset, (const lanes[]){low.x, low.y, low.z, low.z, high.x, high.y, high.z, high.z});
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
