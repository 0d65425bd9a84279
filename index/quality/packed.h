/* Boxes in one register each, in the layout of packed_box. Kernels only. */
#ifndef INDEX_QUALITY_PACKED_H
#define INDEX_QUALITY_PACKED_H

#include "index/lanes.h"
#include "index/quality/build.h"

STILL_INLINE lanes packed_flip(lanes box)
{
    static const uint32_t signs[LANE_COUNT] = {SIGN_BIT, SIGN_BIT, SIGN_BIT};
    return lanes_xor(box, lanes_load(signs));
}

/* Lanes 3 and 7 hold integers, which as floats would be slow subnormals, so they are cleared. */
STILL_INLINE lanes packed_item(const quality_item *item)
{
    return packed_flip(lanes_blend(0x88, lanes_zero(), lanes_load(item)));
}

STILL_INLINE lanes packed_empty(void)
{
    return lanes_blend(0x88, lanes_zero(), lanes_splat(-INFINITY));
}

STILL_INLINE void packed_include(packed_box *box, lanes other)
{
    lanes_store(box, lanes_max(lanes_load(box), other));
}

STILL_INLINE still_bounds packed_bounds(lanes box)
{
    box = packed_flip(box);
    return (still_bounds){quad_to_vec3(lanes_low(box)), quad_to_vec3(lanes_high(box))};
}

/* Twice the centre, and the sum of the sides. */
STILL_INLINE quad packed_keys(lanes box)
{
    quad centre = quad_sub(lanes_high(box), lanes_low(box));
    quad size = quad_add(lanes_high(box), lanes_low(box));
    size = quad_add(quad_add(size, quad_lane(size, 1)), quad_lane(size, 2));
    return quad_shuffle(centre, quad_shuffle(centre, size, 2, 2, 0, 0), 0, 1, 0, 2);
}

/* Eight items cost the same as one. */
STILL_INLINE lanes leaves_for(lanes item_count)
{
    item_count = lanes_int_add(item_count, lanes_int_splat(TREE_WIDTH - 1));
    return lanes_from_int(lanes_shift_right(item_count, (int)lowest_bit(TREE_WIDTH)));
}

/* What a subtree of so many items costs a ray that enters it. The ray skips most of the leaves, so
 * their number counts to the power of 3/4. */
STILL_INLINE lanes subtree_weight(lanes item_count)
{
    lanes leaves = leaves_for(item_count);
    return lanes_sqrt(lanes_mul(leaves, lanes_sqrt(leaves)));
}

/* As bounds_area, of four boxes in the low half and four in the high. An empty box gives infinity
 * or NaN, which no comparison prefers. */
STILL_INLINE lanes packed_areas(const lanes low[KEY_COUNT], const lanes high[KEY_COUNT])
{
    lanes sides[KEY_COUNT];
    for (int i = 0; i < KEY_COUNT; i++)
        sides[i] = lanes_add(lanes_join(lanes_low(low[i]), lanes_high(high[i])),
                             lanes_join(lanes_high(low[i]), lanes_low(high[i])));
    lanes_transpose_halves(sides);
    return lanes_add(lanes_mul(sides[0], lanes_add(sides[1], sides[2])),
                     lanes_mul(sides[1], sides[2]));
}

#endif
