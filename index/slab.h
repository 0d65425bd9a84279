/* A ray against the eight boxes of a node. Kernels only.
 *
 * The test is a filter: it passes every box that the ray comes within tree_pad of its origin's
 * largest coordinate of, at a distance no greater than the true one. */
#ifndef INDEX_SLAB_H
#define INDEX_SLAB_H

#include "index/lanes.h"
#include "index/tree.h"

/* The ray reaches `bound` on an axis at the distance bound * inverse + offset. */
typedef struct slab_ray {
    alignas(16) float inverse[4];
    float near_offset[4];
    float far_offset[4];
    uint32_t near_side[4]; /* the bytes from an axis's low bounds to those that it meets first */
} slab_ray;

enum {
    SLAB_SIDE_BYTES = TREE_WIDTH * sizeof(float)
};

/* A zero component would give 0 * infinity. Raised to this share of the largest, it bends the ray
 * by far less than the padding. */
#define SLAB_LEAST_SPEED 0x1p-40f

/* One ray, with x, y, z and zero in each half. It moves by `direction` in `length` units of
 * distance. */
typedef struct lone_ray {
    lanes origin, direction, length;
} lone_ray;

/* Eight rays, likewise. */
typedef struct ray_octet {
    lanes3 origin, direction;
    lanes length;
} ray_octet;

STILL_INLINE lanes lanes_tree_pad(lanes largest_coordinate)
{
    return lanes_loose_mul_add(largest_coordinate, lanes_splat(TREE_RELATIVE_PAD),
                               lanes_splat(TREE_ABSOLUTE_PAD));
}

STILL_INLINE lanes lone_ray_pad(lone_ray ray)
{
    return lanes_tree_pad(halves_greatest(lanes_abs(ray.origin)));
}

STILL_INLINE lanes lone_ray_fastest(lone_ray ray)
{
    return halves_greatest(lanes_abs(ray.direction));
}

/* The fields of a slab_ray, for one axis in each lane. */
typedef struct slab_terms {
    lanes inverse, near_offset, far_offset, near_side;
} slab_terms;

/* `fastest` is the direction's largest component, or less, and boxes are grown by `pad`. */
STILL_INLINE slab_terms slab_terms_of(lanes origin, lanes direction, lanes length, lanes fastest,
                                      lanes pad)
{
    lanes speed =
        lanes_max(lanes_abs(direction), lanes_mul(fastest, lanes_splat(SLAB_LEAST_SPEED)));
    /* Apart, so that the division need not wait for the square root behind a length. */
    lanes slowness = lanes_mul(lanes_div(lanes_splat(1), speed), length);
    lanes sign = lanes_sign(direction);
    lanes behind = lanes_xor(origin, sign);
    return (slab_terms){lanes_or(slowness, sign),
                        lanes_mul(lanes_sub(lanes_negate(pad), behind), slowness),
                        lanes_mul(lanes_sub(pad, behind), slowness),
                        lanes_shift_right(sign, 31 - (int)lowest_bit(SLAB_SIDE_BYTES))};
}

STILL_INLINE void slab_ray_aim_lone(slab_ray *slab, lone_ray ray, lanes fastest, lanes pad)
{
    slab_terms terms = slab_terms_of(ray.origin, ray.direction, ray.length, fastest, pad);
    quad_store(slab->inverse, lanes_low(terms.inverse));
    quad_store(slab->near_offset, lanes_low(terms.near_offset));
    quad_store(slab->far_offset, lanes_low(terms.far_offset));
    quad_store(slab->near_side, lanes_low(terms.near_side));
}

/* One ray that moves by `direction` in a unit of distance. Every box is grown by `grow`, as a sweep
 * needs. Lane 3 of each is ignored, but in `origin` and `direction` it must be zero. */
STILL_INLINE void slab_ray_aim(slab_ray *slab, quad origin, quad direction, quad grow)
{
    lone_ray ray = {lanes_twice(origin), lanes_twice(direction), lanes_splat(1)};
    slab_ray_aim_lone(slab, ray, lone_ray_fastest(ray),
                      lanes_add(lone_ray_pad(ray), lanes_twice(grow)));
}

/* Aims the slab_ray that lies at `offset` in each of eight items. */
STILL_INLINE void slab_rays_aim(void *const items[LANE_COUNT], size_t offset, const ray_octet *rays)
{
    lanes pad = lanes_tree_pad(lanes3_max_abs(rays->origin));
    lanes fastest = lanes3_max_abs(rays->direction);
    slab_terms x = slab_terms_of(rays->origin.x, rays->direction.x, rays->length, fastest, pad);
    slab_terms y = slab_terms_of(rays->origin.y, rays->direction.y, rays->length, fastest, pad);
    slab_terms z = slab_terms_of(rays->origin.z, rays->direction.z, rays->length, fastest, pad);
#define ROW(field) x.field, y.field, z.field, z.field
    lanes_scatter_eights(items, offset + offsetof(slab_ray, inverse),
                         (const lanes[]){ROW(inverse), ROW(near_offset)});
    lanes_scatter_eights(items, offset + offsetof(slab_ray, far_offset),
                         (const lanes[]){ROW(far_offset), ROW(near_side)});
#undef ROW
}

/* `side` is the axis's near_side. */
STILL_INLINE lanes slab_distance(const slab_ray *ray, const tree_node *node, size_t axis,
                                 size_t side, bool far)
{
    lanes bound =
        lanes_load((const char *)node->bounds[axis] + (far ? side ^ SLAB_SIDE_BYTES : side));
    lanes offset = lanes_splat(far ? ray->far_offset[axis] : ray->near_offset[axis]);
    return lanes_loose_mul_add(bound, lanes_splat(ray->inverse[axis]), offset);
}

/* The mask of the children that the stretch from `start` to `reach` touches, and where it enters
 * each, which is never before `start`. */
STILL_INLINE lanes slab_test(const slab_ray *ray, const tree_node *node, float start, float reach,
                             lanes *entry)
{
#define ENTERS(axis) slab_distance(ray, node, axis, ray->near_side[axis], false)
#define LEAVES(axis) slab_distance(ray, node, axis, ray->near_side[axis], true)
    *entry = lanes_max(lanes_max(ENTERS(0), ENTERS(1)), lanes_max(ENTERS(2), lanes_splat(start)));
    return lanes_less_equal(*entry, lanes_min(lanes_min(LEAVES(0), LEAVES(1)),
                                              lanes_min(LEAVES(2), lanes_splat(reach))));
#undef ENTERS
#undef LEAVES
}

#endif
