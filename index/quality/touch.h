/* A box or a point against the eight boxes of a node. Kernels only. Neither test pads, and an
 * unused lane passes neither. */
#ifndef INDEX_QUALITY_TOUCH_H
#define INDEX_QUALITY_TOUCH_H

#include "index/lanes.h"
#include "index/tree.h"

STILL_INLINE lanes3 node_side(const tree_node *node, int side)
{
    return (lanes3){lanes_load(node->bounds[0][side]), lanes_load(node->bounds[1][side]),
                    lanes_load(node->bounds[2][side])};
}

/* The mask of the children that touch the box from `low` to `high`. */
STILL_INLINE lanes box_test(const tree_node *node, lanes3 low, lanes3 high)
{
    lanes3 from = lanes3_max(node_side(node, TREE_LOW), low);
    lanes3 to = lanes3_min(node_side(node, TREE_HIGH), high);
    return lanes_and(lanes_and(lanes_less_equal(from.x, to.x), lanes_less_equal(from.y, to.y)),
                     lanes_less_equal(from.z, to.z));
}

/* The mask of the children whose squared distance from the box from `low` to `high` is at most
 * `reach_squared`, which is finite, and those squared distances. For a point, pass it twice. */
STILL_INLINE lanes gap_test(const tree_node *node, lanes3 low, lanes3 high, float reach_squared,
                            lanes *gap_squared)
{
    lanes3 gap = lanes3_max(lanes3_sub(node_side(node, TREE_LOW), high),
                            lanes3_sub(low, node_side(node, TREE_HIGH)));
    gap = lanes3_max(gap, (lanes3){lanes_zero(), lanes_zero(), lanes_zero()});
    *gap_squared = lanes3_dot(gap, gap);
    return lanes_less_equal(*gap_squared, lanes_splat(reach_squared));
}

#endif
