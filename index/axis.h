/* Rays along a coordinate axis, such as ground probes. Kernels only.
 *
 * Across its axis such a ray is a padded point, which is compared with the bounds as they are.
 * That passes every box that slab.h promises to pass, so a walk may use either test at any node. */
#ifndef INDEX_AXIS_H
#define INDEX_AXIS_H

#include "index/slab.h"

/* A ray that moves by one unit of its tree in a unit of distance. It reaches `bound` on its own
 * axis at the distance bound * sense + offset. */
typedef struct axis_ray {
    alignas(32) float low[3];
    float near_offset;
    float high[3];
    float far_offset; /* less the ray's start */
} axis_ray;

/* What all the rays that run the same way have in common. */
typedef struct axis_heading {
    size_t along, across[2];
    size_t near_side;
    float sense; /* 1 or -1 */
} axis_heading;

/* Bearings have a bit for each axis that a ray runs up, and this much higher for each that it runs
 * down. A ray is admitted to the axis test if it has only one. */
enum {
    DOWNWARD_BEARINGS = 4,
    ANY_BEARINGS = UINT8_MAX,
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
    lanes bits = lanes_zero();
    for (int axis = 0; axis < 3; axis++) {
        lanes up = lanes_less(lanes_zero(), components[axis]);
        lanes down = lanes_less(components[axis], lanes_zero());
        bits = lanes_or(
            bits, lanes_or(lanes_and(up, lanes_int_splat(1u << axis)),
                           lanes_and(down, lanes_int_splat(1u << (axis + DOWNWARD_BEARINGS)))));
    }
    quad all = quad_or(lanes_low(bits), lanes_high(bits));
    all = quad_or(all, quad_shuffle(all, all, 2, 3, 0, 1));
    return quad_first_int(quad_or(all, quad_shuffle(all, all, 1, 0, 3, 2)));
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
    bool downward = admitted_bearings >> DOWNWARD_BEARINGS;
    return (axis_heading){
        along, {along == 0, 2 - (along == 2)}, downward ? SLAB_SIDE_BYTES : 0, downward ? -1 : 1};
}

/* The fields of an axis_ray, for one ray in each lane. */
STILL_INLINE void axis_terms_of(lanes terms[LANE_COUNT], axis_heading heading, lanes3 origin,
                                lanes start)
{
    lanes pad = lanes_tree_pad(lanes3_max_abs(origin));
    lanes along = heading.along == 0 ? origin.x : heading.along == 1 ? origin.y : origin.z;
    lanes behind = lanes_mul(along, lanes_splat(-heading.sense));
    terms[0] = lanes_sub(origin.x, pad);
    terms[1] = lanes_sub(origin.y, pad);
    terms[2] = lanes_sub(origin.z, pad);
    terms[3] = lanes_sub(behind, pad);
    terms[4] = lanes_add(origin.x, pad);
    terms[5] = lanes_add(origin.y, pad);
    terms[6] = lanes_add(origin.z, pad);
    terms[7] = lanes_sub(lanes_add(behind, pad), start);
}

STILL_INLINE void axis_ray_aim(axis_ray *ray, axis_heading heading, still_vec3 origin, float start)
{
    lanes terms[LANE_COUNT];
    axis_terms_of(terms, heading, lanes3_splat(origin), lanes_splat(start));
    *ray = (axis_ray){{lanes_first(terms[0]), lanes_first(terms[1]), lanes_first(terms[2])},
                      lanes_first(terms[3]),
                      {lanes_first(terms[4]), lanes_first(terms[5]), lanes_first(terms[6])},
                      lanes_first(terms[7])};
}

/* Aims the axis_ray that lies at `offset` in each of eight items. */
STILL_INLINE void axis_rays_aim(void *const items[LANE_COUNT], size_t offset, axis_heading heading,
                                lanes3 origin, lanes start)
{
    lanes terms[LANE_COUNT];
    axis_terms_of(terms, heading, origin, start);
    lanes_scatter_eights(items, offset, terms);
}

/* Each bound is the second operand, which an instruction can read from memory. */
STILL_INLINE lanes axis_spans(const axis_ray *ray, const tree_node *node, size_t axis)
{
    return lanes_and_not(
        lanes_less_equal(lanes_splat(ray->low[axis]), lanes_load(node->bounds[axis][TREE_HIGH])),
        lanes_less(lanes_splat(ray->high[axis]), lanes_load(node->bounds[axis][TREE_LOW])));
}

STILL_INLINE lanes axis_distance(axis_heading heading, const tree_node *node, size_t side,
                                 float offset)
{
    return lanes_loose_mul_add(lanes_load((const char *)node->bounds[heading.along] + side),
                               lanes_splat(heading.sense), lanes_splat(offset));
}

/* As slab_test, but an entry may lie before the start. */
STILL_INLINE lanes axis_test(axis_heading heading, const axis_ray *ray, const tree_node *node,
                             float reach, lanes *entry)
{
    lanes near = axis_distance(heading, node, heading.near_side, ray->near_offset);
    lanes far = axis_distance(heading, node, heading.near_side ^ SLAB_SIDE_BYTES, ray->far_offset);
    lanes across = lanes_and(axis_spans(ray, node, heading.across[0]),
                             axis_spans(ray, node, heading.across[1]));
    *entry = lanes_max(near, lanes_zero());
    lanes along = lanes_and(lanes_less_equal(lanes_zero(), far),
                            lanes_less_equal(*entry, lanes_splat(reach)));
    return lanes_and(across, along);
}

#endif
