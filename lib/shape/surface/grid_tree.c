/* The tree of a heightfield. A grid needs no search for splits: each level gathers blocks of eight
 * from the level below, in the shape that keeps them nearest to square. */
#include "index/quality/quality.h"
#include "lib/shape/surface/heightfield.h"

/* A grid of patches or of nodes, row by row. */
typedef struct level {
    uint32_t count_x, count_z;
    uint32_t block_x, block_z; /* how many of the level below each node has; 0 for patches */
    float size_x, size_z;      /* of one, in metres */
    uint32_t first_node;
} level;

static level patch_level(const heightfield_geometry *field)
{
    return (level){.count_x = field->patches_x,
                   .count_z = field->patches_z,
                   .size_x = field->grid.spacing_x,
                   .size_z = field->grid.spacing_z};
}

static uint32_t level_end(const level *grid)
{
    return grid->block_x > 0 ? grid->first_node + grid->count_x * grid->count_z : 0;
}

static level level_above(const level *below)
{
    level above = *below;
    above.first_node = level_end(below);
    above.block_x = above.block_z = 1;
    while (above.block_x * above.block_z < TREE_WIDTH) {
        if (above.count_z == 1 || (above.count_x > 1 && above.size_x <= above.size_z)) {
            above.count_x = (above.count_x + 1) / 2;
            above.block_x *= 2;
            above.size_x *= 2;
        } else {
            above.count_z = (above.count_z + 1) / 2;
            above.block_z *= 2;
            above.size_z *= 2;
        }
    }
    return above;
}

static bool is_root(const level *grid)
{
    return grid->block_x > 0 && grid->count_x == 1 && grid->count_z == 1;
}

uint32_t still_heightfield_node_count(const heightfield_geometry *field)
{
    level grid = patch_level(field);
    while (!is_root(&grid))
        grid = level_above(&grid);
    return level_end(&grid);
}

static still_bounds patch_bounds(const heightfield_geometry *field, uint32_t patch_x,
                                 uint32_t patch_z)
{
    uint32_t missing = field->missing[cell_patch(field, 2 * patch_x, 2 * patch_z)];
    still_bounds box = BOUNDS_EMPTY;
    for (uint32_t cell = 0; cell < 4; cell++) {
        uint32_t x = 2 * patch_x + cell % 2, z = 2 * patch_z + cell / 2;
        if (missing & cell_lanes(x, z))
            continue;
        for (uint32_t corner = 0; corner < 4; corner++)
            box = bounds_include(box, heightfield_sample(field, x + corner % 2, z + corner / 2));
    }
    return box;
}

/* Adds one of the level below to a node, unless it is all holes. */
static uint32_t adopt(heightfield_geometry *field, tree_node *node, uint32_t lane,
                      const level *below, uint32_t x, uint32_t z)
{
    still_bounds box = BOUNDS_EMPTY;
    tree_ref ref;
    if (below->block_x == 0) {
        ref = patch_ref(field, x, z);
        box = patch_bounds(field, x, z);
        field->geometry.bounds = bounds_union(field->geometry.bounds, box);
        if (!bounds_is_empty(box))
            box = quality_padded(box);
    } else {
        ref = (below->first_node + z * below->count_x + x) * (tree_ref)sizeof(tree_node);
        for (uint32_t i = 0; i < TREE_WIDTH; i++)
            box = bounds_union(box, node_bounds(tree_at(field->geometry.tree, ref), i));
    }
    if (bounds_is_empty(box))
        return lane;
    node_set_child(node, lane, box, ref);
    return lane + 1;
}

static void write_node(heightfield_geometry *field, tree_node *node, const level *below,
                       const level *grid, uint32_t node_x, uint32_t node_z)
{
    uint32_t lane = 0;
    for (uint32_t i = 0; i < TREE_WIDTH; i++) {
        uint32_t x = node_x * grid->block_x + i % grid->block_x;
        uint32_t z = node_z * grid->block_z + i / grid->block_x;
        if (x < below->count_x && z < below->count_z)
            lane = adopt(field, node, lane, below, x, z);
    }
    for (; lane < TREE_WIDTH; lane++)
        node_set_child(node, lane, BOUNDS_EMPTY, TREE_END);
}

void still_heightfield_write_tree(heightfield_geometry *field, tree_node *nodes)
{
    field->geometry.tree = (const char *)nodes;
    field->geometry.bounds = BOUNDS_EMPTY;
    level grid = patch_level(field);
    while (!is_root(&grid)) {
        level below = grid;
        grid = level_above(&below);
        for (uint32_t z = 0; z < grid.count_z; z++)
            for (uint32_t x = 0; x < grid.count_x; x++)
                write_node(field, nodes++, &below, &grid, x, z);
    }
    if (!bounds_is_empty(field->geometry.bounds)) {
        field->geometry.root = grid.first_node * (tree_ref)sizeof(tree_node);
        field->geometry.radius = bounds_radius(field->geometry.bounds);
    }
}
