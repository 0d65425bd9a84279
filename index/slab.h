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

/* `direction` is how far the ray moves in a unit of distance, and every box is grown by `grow`, as
 * a sweep needs. Lane 3 of each is ignored, but in `origin` and `direction` it must be zero. */
STILL_INLINE void slab_ray_aim(slab_ray *ray, quad origin, quad direction, quad grow)
{
    /* A zero component would give 0 * infinity. Raised to 2^-40 of the largest, it bends the ray by
     * far less than the padding. */
    quad speed = quad_abs(direction);
    speed = quad_max(speed, quad_mul(quad_greatest(speed), quad_splat(0x1p-40f)));
    quad slowness = quad_div(quad_splat(1), speed);
    quad sign = quad_sign(direction);
    quad inverse = quad_or(slowness, sign);

    quad pad = quad_mul(quad_greatest(quad_abs(origin)), quad_splat(TREE_RELATIVE_PAD));
    pad = quad_mul(quad_add(quad_add(pad, quad_splat(TREE_ABSOLUTE_PAD)), grow), slowness);
    quad offset = quad_mul(origin, quad_xor(inverse, quad_int_splat(SIGN_BIT)));
    quad_store(ray->inverse, inverse);
    quad_store(ray->near_offset, quad_sub(offset, pad));
    quad_store(ray->far_offset, quad_add(offset, pad));
    quad_store(ray->near_side, quad_shift_right(sign, 31 - (int)lowest_bit(SLAB_SIDE_BYTES)));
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

#endif
