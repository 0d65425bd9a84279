#include "index/columns.h"

enum {
    /* More columns would save more levels, but their nodes would seldom be in the cache. */
    LEAVES_PER_COLUMN = 4,
    MOST_COLUMNS = 4096,
    LEAST_COLUMNS = 16,
};

static column_axis divide(float low, float size, uint32_t count)
{
    return (column_axis){low, (float)count / float_max(size, FLT_MIN), (float)(count - 1)};
}

uint32_t still_columns_plan(column_grid *grid, still_bounds bounds, uint32_t leaf_count,
                            tree_ref first)
{
    uint32_t count = leaf_count / LEAVES_PER_COLUMN;
    count = count < MOST_COLUMNS ? count : MOST_COLUMNS;
    *grid = (column_grid){0};
    if (count < LEAST_COLUMNS)
        return 0;
    still_vec3 size = vec3_sub(bounds.max, bounds.min);
    double aspect = ((double)size.x + FLT_MIN) / ((double)size.z + FLT_MIN);
    uint32_t across = (uint32_t)double_clamp(sqrt(count * aspect), 1, count);
    uint32_t rows = count / across;
    *grid = (column_grid){divide(bounds.min.x, size.x, across), divide(bounds.min.z, size.z, rows),
                          across, first};
    return across * rows;
}

typedef struct subtree {
    still_bounds box;
    tree_ref ref;
    /* Of a node, a bit for each that has something in the column. `box` holds those. */
    uint32_t children;
    still_bounds child_boxes[TREE_WIDTH];
} subtree;

typedef struct column {
    const column_grid *grid;
    const char *block;
    leaf_contents_function *contents;
    uint32_t x, z;
    uint32_t count;
    subtree members[TREE_WIDTH];
} column;

static bool reaches_into(const column *c, still_bounds box)
{
    return column_along(&c->grid->x, box.min.x) <= c->x &&
           c->x <= column_along(&c->grid->x, box.max.x) &&
           column_along(&c->grid->z, box.min.z) <= c->z &&
           c->z <= column_along(&c->grid->z, box.max.z);
}

/* The box of a node's child. A leaf's shrinks to what it has in the column. */
static still_bounds child_in_column(const column *c, const tree_node *node, uint32_t lane)
{
    still_bounds box = node_bounds(node, lane);
    if (node->child[lane] == TREE_END || !reaches_into(c, box))
        return BOUNDS_EMPTY;
    if (tree_kind(node->child[lane]) == TREE_NODE)
        return box;
    still_bounds boxes[TREE_WIDTH], all = BOUNDS_EMPTY;
    uint32_t count = c->contents(tree_at(c->block, node->child[lane]), boxes);
    for (uint32_t i = 0; i < count; i++) {
        still_bounds part = bounds_intersection(boxes[i], box);
        if (bounds_touch(boxes[i], box) && reaches_into(c, part))
            all = bounds_union(all, part);
    }
    return all;
}

static void add_member(column *c, tree_ref ref, still_bounds box)
{
    subtree added = {.box = box, .ref = ref};
    if (tree_kind(ref) == TREE_NODE) {
        const tree_node *node = tree_at(c->block, ref);
        added.box = BOUNDS_EMPTY;
        for (uint32_t lane = 0; lane < TREE_WIDTH; lane++) {
            added.child_boxes[lane] = child_in_column(c, node, lane);
            if (!bounds_is_empty(added.child_boxes[lane])) {
                added.children |= 1u << lane;
                added.box = bounds_union(added.box, added.child_boxes[lane]);
            }
        }
        if (!added.children)
            return;
    }
    c->members[c->count++] = added;
}

/* The share of a column's width that lies between two coordinates, and never zero. */
static float covered(const column_axis *axis, uint32_t at, float low, float high)
{
    float from = float_clamp((low - axis->low) * axis->per_unit - (float)at, 0, 1);
    return float_clamp((high - axis->low) * axis->per_unit - (float)at, 0, 1) - from + 0x1p-10f;
}

/* The node that the most rays would visit, for the lanes that its children would take. Returns
 * the count of members if none fits. */
static uint32_t best_to_open(const column *c)
{
    uint32_t best = c->count;
    float best_gain = 0;
    for (uint32_t i = 0; i < c->count; i++) {
        const subtree *member = &c->members[i];
        uint32_t children = count_bits(member->children);
        if (children == 0 || c->count - 1 + children > TREE_WIDTH)
            continue;
        float gain = covered(&c->grid->x, c->x, member->box.min.x, member->box.max.x) *
                     covered(&c->grid->z, c->z, member->box.min.z, member->box.max.z) /
                     ((float)children - 1 + 0x1p-10f);
        if (gain > best_gain) {
            best = i;
            best_gain = gain;
        }
    }
    return best;
}

static void write_column(column *c, tree_node *to)
{
    add_member(c, TREE_NODE, BOUNDS_EMPTY);
    for (uint32_t best; (best = best_to_open(c)) < c->count;) {
        subtree opened = c->members[best];
        c->members[best] = c->members[--c->count];
        const tree_node *node = tree_at(c->block, opened.ref);
        for (uint32_t left = opened.children; left; left &= left - 1)
            add_member(c, node->child[lowest_bit(left)], opened.child_boxes[lowest_bit(left)]);
    }
    for (uint32_t lane = 0; lane < TREE_WIDTH; lane++) {
        bool used = lane < c->count;
        node_set_child(to, lane, used ? c->members[lane].box : BOUNDS_EMPTY,
                       used ? c->members[lane].ref : TREE_END);
    }
}

void still_columns_write(const column_grid *grid, char *block, leaf_contents_function *contents)
{
    tree_node *node = (tree_node *)(block + grid->first);
    for (uint32_t z = 0; z <= (uint32_t)grid->z.last; z++)
        for (uint32_t x = 0; x < grid->row_length; x++)
            write_column(
                &(column){.grid = grid, .block = block, .contents = contents, .x = x, .z = z},
                node++);
}
