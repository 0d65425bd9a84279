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

/* Two rays, one in each half, with zero in the last lane of each vector. A ray moves by `direction`
 * in `length` units of distance. */
typedef struct ray_pair {
    lanes origin, direction, length;
} ray_pair;

STILL_INLINE lanes pair_pad(ray_pair pair)
{
    return lanes_loose_mul_add(halves_greatest(lanes_abs(pair.origin)),
                               lanes_splat(TREE_RELATIVE_PAD), lanes_splat(TREE_ABSOLUTE_PAD));
}

/* Aims `count` slab_rays, one or two, at boxes that are grown by `pad`. */
STILL_INLINE void slab_rays_aim(void *const rays[2], int count, ray_pair pair, lanes pad)
{
    lanes speed = lanes_abs(pair.direction);
    speed = lanes_max(speed, lanes_mul(halves_greatest(speed), lanes_splat(SLAB_LEAST_SPEED)));
    /* Apart, so that the division need not wait for the square root behind a length. */
    lanes slowness = lanes_mul(lanes_div(lanes_splat(1), speed), pair.length);

    lanes sign = lanes_sign(pair.direction);
    lanes behind = lanes_xor(pair.origin, sign);
    halves_store(rays, count, offsetof(slab_ray, inverse), lanes_or(slowness, sign));
    halves_store(rays, count, offsetof(slab_ray, near_offset),
                 lanes_mul(lanes_sub(lanes_negate(pad), behind), slowness));
    halves_store(rays, count, offsetof(slab_ray, far_offset),
                 lanes_mul(lanes_sub(pad, behind), slowness));
    halves_store(rays, count, offsetof(slab_ray, near_side),
                 lanes_shift_right(sign, 31 - (int)lowest_bit(SLAB_SIDE_BYTES)));
}

/* One ray that moves by `direction` in a unit of distance. Every box is grown by `grow`, as a sweep
 * needs. Lane 3 of each is ignored, but in `origin` and `direction` it must be zero. */
STILL_INLINE void slab_ray_aim(slab_ray *ray, quad origin, quad direction, quad grow)
{
    ray_pair pair = {lanes_twice(origin), lanes_twice(direction), lanes_splat(1)};
    slab_rays_aim((void *const[2]){ray}, 1, pair, lanes_add(pair_pad(pair), lanes_twice(grow)));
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
