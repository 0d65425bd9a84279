/* What every tree must satisfy, and inputs that strain a builder. */
#ifndef TESTS_INDEX_TREE_CHECK_H
#define TESTS_INDEX_TREE_CHECK_H

#include "index/bounds.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

typedef struct tree_shape {
    uint32_t nodes, leaves, depth;
    double node_area; /* the sum over all nodes but the root */
} tree_shape;

typedef void leaf_check(void *context, tree_ref ref, still_bounds box);

/* Checks that boxes nest, that unused lanes come last and are empty, and the depth. Shows each leaf
 * to `check`, which may be NULL. */
tree_shape check_tree(const char *tree, tree_ref root, leaf_check *check, void *context);

static inline bool bounds_hold(still_bounds outer, still_bounds inner)
{
    return bounds_touch(outer, (still_bounds){inner.min, inner.min}) &&
           bounds_touch(outer, (still_bounds){inner.max, inner.max});
}

typedef enum layout {
    LAYOUT_SCATTERED,
    LAYOUT_COINCIDENT,
    LAYOUT_EXPONENTIAL,
    LAYOUT_NESTED,
    LAYOUT_HUGE_AMONG_TINY,
    LAYOUT_OUTLIER,
    LAYOUT_LONG,
    LAYOUT_POINTS_ON_A_LINE,
    LAYOUT_FAR_AWAY,
    LAYOUT_MINUTE,
    LAYOUT_COUNT,
} layout;

still_bounds layout_box(layout kind, uint32_t index, rng *r);

#endif
