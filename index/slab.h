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

/* The ray moves by `direction` in `length` units of distance, and every box is grown by `grow`, as
 * a sweep needs. Lane 3 of each is ignored, but in `origin` and `direction` it must be zero. */
STILL_INLINE void slab_ray_aim_scaled(slab_ray *ray, quad origin, quad direction, quad length,
                                      quad grow)
{
    quad speed = quad_abs(direction);
    speed = quad_max(speed, quad_mul(quad_greatest(speed), quad_splat(SLAB_LEAST_SPEED)));
    quad slowness = quad_div(length, speed);
    quad sign = quad_sign(direction);
    quad inverse = quad_or(slowness, sign);

    quad pad = quad_mul(quad_greatest(quad_abs(origin)), quad_splat(TREE_RELATIVE_PAD));
    pad = quad_mul(quad_add(pad, quad_add(quad_splat(TREE_ABSOLUTE_PAD), grow)), slowness);
    quad offset = quad_mul(quad_xor(origin, quad_int_splat(SIGN_BIT)), inverse);
    quad_store(ray->inverse, inverse);
    quad_store(ray->near_offset, quad_sub(offset, pad));
    quad_store(ray->far_offset, quad_add(offset, pad));
    quad_store(ray->near_side, quad_shift_right(sign, 31 - (int)lowest_bit(SLAB_SIDE_BYTES)));
}

/* For a `direction` that is how far the ray moves in one unit of distance. */
STILL_INLINE void slab_ray_aim(slab_ray *ray, quad origin, quad direction, quad grow)
{
    slab_ray_aim_scaled(ray, origin, direction, quad_splat(1), grow);
}

STILL_INLINE lanes slab_distance(const slab_ray *ray, const tree_node *node, int axis, bool far)
{
    size_t side = ray->near_side[axis] ^ (far ? SLAB_SIDE_BYTES : 0);
    lanes bound = lanes_load((const char *)node->bounds[axis] + side);
    lanes offset = lanes_splat(far ? ray->far_offset[axis] : ray->near_offset[axis]);
    return lanes_loose_mul_add(bound, lanes_splat(ray->inverse[axis]), offset);
}

/* The mask of the children that the stretch from `start` to `reach` touches, and where it enters
 * each, which is never before `start`. */
STILL_INLINE lanes slab_test(const slab_ray *ray, const tree_node *node, float start, float reach,
                             lanes *entry)
{
    lanes near =
        lanes_max(lanes_max(slab_distance(ray, node, 0, false), slab_distance(ray, node, 1, false)),
                  lanes_max(slab_distance(ray, node, 2, false), lanes_splat(start)));
    lanes far =
        lanes_min(lanes_min(slab_distance(ray, node, 0, true), slab_distance(ray, node, 1, true)),
                  lanes_min(slab_distance(ray, node, 2, true), lanes_splat(reach)));
    *entry = near;
    return lanes_less_equal(near, far);
}

/* What a ray along a coordinate axis needs besides its slab_ray. Across that axis it is a padded
 * point, which is compared with the bounds as they are. */
typedef struct axis_ray {
    alignas(16) float low[4];
    float high[4];
    int along, across[2];
} axis_ray;

/* Returns false, and writes nothing, unless exactly one component of `direction` is not zero. */
STILL_INLINE bool axis_ray_admit(axis_ray *ray, quad origin, quad direction)
{
    uint32_t moving = quad_bits(quad_less(quad_splat(0), quad_abs(direction)));
    if (moving & (moving - 1))
        return false;
    quad pad = quad_splat(tree_pad(quad_first(quad_greatest(quad_abs(origin)))));
    quad_store(ray->low, quad_sub(origin, pad));
    quad_store(ray->high, quad_add(origin, pad));
    ray->along = (int)lowest_bit(moving);
    ray->across[0] = ray->along == 0;
    ray->across[1] = 2 - (ray->along == 2);
    return true;
}

STILL_INLINE lanes axis_spans(const axis_ray *ray, const tree_node *node, int axis)
{
    return lanes_and(
        lanes_less_equal(lanes_load(node->bounds[axis][TREE_LOW]), lanes_splat(ray->high[axis])),
        lanes_less_equal(lanes_splat(ray->low[axis]), lanes_load(node->bounds[axis][TREE_HIGH])));
}

/* As slab_test. */
STILL_INLINE lanes axis_test(const axis_ray *ray, const slab_ray *slab, const tree_node *node,
                             float start, float reach, lanes *entry)
{
    lanes near = lanes_max(slab_distance(slab, node, ray->along, false), lanes_splat(start));
    lanes far = lanes_min(slab_distance(slab, node, ray->along, true), lanes_splat(reach));
    lanes inside =
        lanes_and(axis_spans(ray, node, ray->across[0]), axis_spans(ray, node, ray->across[1]));
    *entry = near;
    return lanes_and(inside, lanes_less_equal(near, far));
}

#endif
