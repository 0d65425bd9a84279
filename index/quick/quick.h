/* A tree over boxes that move: planned along a Morton curve, and refitted while the plan is good.
 *
 * Planning decides only who shares a node. Fitting writes the nodes, and is right for any plan of
 * the same count. Neither allocates. */
#ifndef INDEX_QUICK_QUICK_H
#define INDEX_QUICK_QUICK_H

#include "index/base/isa.h"
#include "index/bounds.h"

/* An item's box, and what its lane will hold. With BOUNDS_EMPTY and TREE_END it is never found. */
typedef struct quick_box {
    alignas(32) still_vec3 min;
    tree_ref ref;
    still_vec3 max;
    uint32_t tag; /* the caller's own */
} quick_box;

STILL_INLINE quick_box quick_box_of(still_bounds box, tree_ref ref)
{
    return (quick_box){box.min, ref, box.max, 0};
}

STILL_INLINE still_bounds quick_box_bounds(const quick_box *box)
{
    return (still_bounds){box->min, box->max};
}

/* Two measures of the nodes' areas. The first is what a stray ray pays, but one far or huge item
 * swamps it; the second is blind to that item, and also to a few nodes that have grown vast. */
typedef struct quick_cost {
    double visits;    /* their sum, over the root's */
    double mean_log2; /* the mean of their logarithms */
} quick_cost;

typedef struct quick_tree {
    /* The caller writes the first `count`. An empty one follows, and then the nodes' own. */
    quick_box *boxes;
    uint32_t (*links)[TREE_WIDTH]; /* each node's children in `boxes`; children before parents */
    /* Only planning uses these, which have an entry for each item. */
    uint64_t *keys, *spare;
    uint32_t *gaps;
    uint32_t count, node_count;
    uint32_t depth;
    quick_cost planned; /* at the plan's first fit */
} quick_tree;

/* No plan has more nodes. Any binary tree can be gathered so that each node but the root has five
 * children or more (Kundu and Misra, 1977). */
STILL_INLINE uint32_t quick_node_limit(uint32_t count)
{
    return count / 4 + 1;
}

size_t still_quick_bytes(uint32_t capacity);

/* Lays a tree with no plan out in still_quick_bytes(capacity) bytes, aligned to a cache line. */
void still_quick_init(quick_tree *tree, void *memory, uint32_t capacity);

/* Writes a tree over boxes[0] to boxes[count - 1] at `block + offset`, where there is room for
 * quick_node_limit(count) nodes, and returns its root: a node, or TREE_END if `count` is 0. With
 * `same_items`, and the same count, it keeps the last plan until that has grown costly. */
tree_ref still_quick_build(quick_tree *tree, uint32_t count, bool same_items, char *block,
                           uint32_t offset);

/* After planning: the item at a position along the curve. */
STILL_INLINE uint32_t quick_sorted_item(const quick_tree *tree, uint32_t position)
{
    return (uint32_t)tree->keys[position];
}

typedef void quick_plan_function(quick_tree *tree);
STILL_ISA_DECLARE(quick_plan_function, still_quick_gather);

/* Writes nodes `first` to `end` - 1. The cost is of use when that is all of them. */
typedef quick_cost quick_fit_function(quick_tree *tree, char *block, uint32_t offset,
                                      uint32_t first, uint32_t end);
STILL_ISA_DECLARE(quick_fit_function, still_quick_fit);

#endif
