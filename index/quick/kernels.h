/* What the quick builder's kernels share. */
#ifndef INDEX_QUICK_KERNELS_H
#define INDEX_QUICK_KERNELS_H

#include "index/lanes.h"
#include "index/quick/paced.h"

/* A gap holds its rank, below 128, above its own position, so that the greatest gap of a range is
 * where the binary tree splits it. Gap i follows the i-th item in sorted order. */
enum {
    GAP_POSITION_BITS = 24
};

STILL_INLINE void rank_gap(quick_tree *tree, uint32_t position, uint32_t rank)
{
    tree->gaps[position] = rank << GAP_POSITION_BITS | position;
}

/* Ranks that halve the run at `first` again and again, for its gaps `from` to `to` - 1. */
STILL_INLINE void rank_evenly(quick_tree *tree, uint32_t first, uint32_t from, uint32_t to)
{
    for (uint32_t i = from; i < to; i++)
        rank_gap(tree, first + i, lowest_bit(i + 1));
}

/* Zero for an empty box. The fourth words are integers, which would be slow as floats. */
STILL_INLINE float area_between(quad low, quad high)
{
    quad size = quad_sub(quad_shuffle(high, high, 0, 1, 2, 2), quad_shuffle(low, low, 0, 1, 2, 2));
    size = quad_max(size, quad_splat(0));
    quad faces = quad_mul(size, quad_shuffle(size, size, 1, 2, 0, 0));
    return quad_first(quad_add(quad_add(faces, quad_lane(faces, 1)), quad_lane(faces, 2)));
}

#endif
