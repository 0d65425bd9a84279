/* Plans a quick tree a little at a time, for a caller who may never pause for long. */
#ifndef INDEX_QUICK_PACED_H
#define INDEX_QUICK_PACED_H

#include "index/quick/quick.h"

enum {
    /* Items that share a code, as all others do when one is far away, are sorted again in their own
     * bounds, up to this many times in all. */
    SORT_ROUNDS = 3,
    /* A step handles at most this many items. The last handles one for each subtree of up to this
     * many. */
    QUICK_STEP_ITEMS = 512,
};

/* Neighbours in `keys` that are being sorted among themselves. */
typedef struct sort_run {
    uint32_t first, count, rounds;
    uint32_t last_rank; /* of the gap that follows them */
    uint32_t pass, done;
    uint32_t tied; /* while ranking: where the items start that share the next one's code */
} sort_run;

/* Cells over the items' doubled centres. */
typedef struct sort_grid {
    still_vec3 origin;
    still_vec3 cells_per_unit;
    float oversize;
} sort_grid;

typedef struct quick_sorter {
    sort_run runs[SORT_ROUNDS + 1]; /* each lies within the one before */
    uint32_t run_count;
    /* These are for the last run. */
    still_bounds centres;
    float sizes[TREE_WIDTH];
    sort_grid grid;
    uint32_t starts[256][4];
} quick_sorter;

/* The subtrees that are finished stand in for their items at the front of `roots`. */
typedef struct quick_gatherer {
    uint64_t *roots; /* like `keys` */
    uint32_t root_count;
    uint32_t done;
    bool evenly; /* the tree by the codes was too deep, or had too many nodes */
} quick_gatherer;

typedef struct quick_planner {
    quick_sorter sorter;
    quick_gatherer gatherer;
} quick_planner;

/* Starts a plan for boxes[0] to boxes[count - 1]. `roots` has room for `count` words. */
void still_quick_begin(quick_tree *tree, quick_planner *planner, uint32_t count, uint64_t *roots);

/* Takes what it uses from *budget, in units of a few nanoseconds. True when the plan is done. */
bool still_quick_advance(quick_tree *tree, quick_planner *planner, size_t *budget);

/* Writes nodes `first` to `end` - 1 of a plan, after all before them, and returns the root that the
 * tree will have. */
tree_ref still_quick_write_some(quick_tree *tree, char *block, uint32_t first, uint32_t end);

/* Takes up to `most` items, a multiple of eight, through one pass, and returns how many. It is done
 * when `run_count` is 0. */
typedef uint32_t quick_sort_function(quick_tree *tree, quick_sorter *sorter, uint32_t most);
STILL_ISA_DECLARE(quick_sort_function, still_quick_sort);

/* Gathers one subtree, or at last the tree over them all, and returns how many items that had. It
 * is done when `roots` is NULL. */
typedef uint32_t quick_gather_function(quick_tree *tree, quick_gatherer *gatherer);
STILL_ISA_DECLARE(quick_gather_function, still_quick_gather_some);

#endif
