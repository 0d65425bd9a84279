/* The builder of trees that are made once and walked often: binned SAH (Wald, 2007), collapsed to
 * eight children a node by dynamic programming (Ylitie, Karras and Laine, 2017).
 *
 *     quality_build *build = still_quality_begin(scratch, count);
 *     fill still_quality_items(build)[0 .. count - 1], at any pace
 *     while (!still_quality_plan(build, &budget)) come back later;
 *     make a block with room for still_quality_node_count(build) nodes, and then the leaves
 *     while (!still_quality_write(build, &output, &budget)) come back later;
 *
 * It allocates nothing and cannot fail. To give up, just reuse or free the scratch memory. The tree
 * is the same whatever the budgets and the instruction set. */
#ifndef INDEX_QUALITY_QUALITY_H
#define INDEX_QUALITY_QUALITY_H

#include "index/bounds.h"

/* An item becomes a leaf with exactly this box, so pad it first. The box is finite, not empty. */
typedef struct quality_item {
    alignas(32) still_vec3 min;
    uint32_t id; /* the caller's own */
    still_vec3 max;
    uint32_t kind; /* the low bits of its tree_ref */
} quality_item;

/* A box padded for its own coordinates. */
STILL_INLINE still_bounds quality_padded(still_bounds box)
{
    return bounds_grow(box, tree_pad(bounds_largest_coordinate(box)));
}

STILL_INLINE quality_item quality_item_of(still_bounds box, uint32_t id, uint32_t kind)
{
    return (quality_item){box.min, id, box.max, kind};
}

/* Nodes go at the start of `block`, the root first. The builder numbers the leaves so that
 * neighbours are near each other, and the caller puts leaf i at first_leaf + i * leaf_size. Both
 * are multiples of 8, and the whole block is under 4 GiB. */
typedef struct quality_output {
    char *block;
    uint32_t first_leaf, leaf_size;
    uint32_t *order; /* order[i] receives the id of leaf i */
} quality_output;

typedef struct quality_build quality_build;

/* A budget counts units of a few nanoseconds. A call takes what it uses from *budget, and returns
 * when it is done or that is 0. It overruns by a few hundred units at most. A whole build takes
 * about QUALITY_WORK_PER_ITEM for each item. */
#define QUALITY_UNLIMITED SIZE_MAX

enum {
    QUALITY_WORK_PER_ITEM = 64
};

/* About 145 bytes for each item, and 16 KiB. SIZE_MAX, which no allocator grants, on overflow. */
size_t still_quality_scratch_size(uint32_t count);

/* `scratch` is aligned to 64 bytes, and stays where it is until the build ends. Constant time. */
quality_build *still_quality_begin(void *scratch, uint32_t count);

/* The builder reorders and overwrites them. */
quality_item *still_quality_items(quality_build *build);

/* Decides the tree's shape. True when that is done, and on any call after. */
bool still_quality_plan(quality_build *build, size_t *budget);

/* After planning. It is 0 without items, and else below their count, or 1. */
uint32_t still_quality_node_count(const quality_build *build);

/* After planning: TREE_END without items, and else the node at offset 0. */
tree_ref still_quality_root(const quality_build *build);

/* Writes the nodes and the order. Every call takes the same `output`. True when it is done. */
bool still_quality_write(quality_build *build, const quality_output *output, size_t *budget);

#endif
