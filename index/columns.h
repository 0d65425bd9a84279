/* Short cuts into a tree, for rays that run exactly along y, as ground probes do.
 *
 * A grid divides the tree's x and z into columns. Each column has one more node, whose children are
 * the deepest eight or fewer subtrees that hold all that such a ray can hit in it. A walk that
 * starts there skips the levels above them. */
#ifndef INDEX_COLUMNS_H
#define INDEX_COLUMNS_H

#include "index/bounds.h"

/* The first and the last column reach to infinity. */
typedef struct column_axis {
    float low, per_unit;
    float last;
} column_axis;

/* All zero if there is none. */
typedef struct column_grid {
    column_axis x, z;
    uint32_t row_length;
    tree_ref first;
} column_grid;

/* It never falls as the coordinate rises, and that alone decides which boxes lie in a column. So
 * its rounding needs no margin. */
STILL_INLINE uint32_t column_along(const column_axis *axis, float coordinate)
{
    return (uint32_t)(int32_t)float_clamp((coordinate - axis->low) * axis->per_unit, 0, axis->last);
}

STILL_INLINE tree_ref column_at(const column_grid *grid, float x, float z)
{
    uint32_t column = column_along(&grid->z, z) * grid->row_length + column_along(&grid->x, x);
    return grid->first + column * (tree_ref)sizeof(tree_node);
}

/* Lays a grid over a tree of `leaf_count` leaves, with its nodes from the offset `first` on.
 * Returns how many those are: 0 for a tree that is too shallow to gain. */
uint32_t still_columns_plan(column_grid *grid, still_bounds bounds, uint32_t leaf_count,
                            tree_ref first);

/* Gives the padded box of each thing in a leaf that a ray along y can hit, and returns how many. */
typedef uint32_t leaf_contents_function(const void *leaf, still_bounds boxes[TREE_WIDTH]);

/* Writes the grid's nodes, if any. The tree's root is at the start of `block`. */
void still_columns_write(const column_grid *grid, char *block, leaf_contents_function *contents);

#endif
