#include "index/quick/quick.h"

/* A new plan costs as much as three or four fits. At these limits bodies that drift get one every
 * few dozen fits, and a walk is on average under a tenth slower than on a fresh plan. */
#define VISITS_GROWTH_LIMIT 1.2
#define LOG2_GROWTH_LIMIT 0.5

static size_t box_count(uint32_t capacity)
{
    return (size_t)capacity + 1 + quick_node_limit(capacity);
}

size_t still_quick_bytes(uint32_t capacity)
{
    return box_count(capacity) * sizeof(quick_box) +
           quick_node_limit(capacity) * sizeof(uint32_t[TREE_WIDTH]) +
           2 * sizeof(uint64_t) * capacity + sizeof(uint32_t) * ((size_t)capacity + TREE_WIDTH);
}

void still_quick_init(quick_tree *tree, void *memory, uint32_t capacity)
{
    *tree = (quick_tree){.boxes = memory};
    tree->links = (uint32_t(*)[TREE_WIDTH])(tree->boxes + box_count(capacity));
    tree->keys = (uint64_t *)(tree->links + quick_node_limit(capacity));
    tree->spare = tree->keys + capacity;
    tree->gaps = (uint32_t *)(tree->spare + capacity);
}

static bool has_decayed(quick_cost now, quick_cost planned)
{
    return now.visits > planned.visits * VISITS_GROWTH_LIMIT ||
           now.mean_log2 > planned.mean_log2 + LOG2_GROWTH_LIMIT;
}

void still_quick_plan(quick_tree *tree, uint32_t count)
{
    tree->count = count;
    tree->node_count = tree->depth = 0;
    if (count > 0) {
        STILL_ISA_PICK(still_quick_sort)(tree);
        STILL_ISA_PICK(still_quick_gather)(tree);
    }
}

static tree_ref root_of(const quick_tree *tree, uint32_t offset)
{
    return offset + (tree->node_count - 1) * (uint32_t)sizeof(tree_node);
}

tree_ref still_quick_write(quick_tree *tree, char *block, uint32_t offset)
{
    if (tree->count == 0)
        return TREE_END;
    tree->planned = STILL_ISA_PICK(still_quick_fit)(tree, block, offset);
    return root_of(tree, offset);
}

tree_ref still_quick_build(quick_tree *tree, uint32_t count, bool same_items, char *block,
                           uint32_t offset)
{
    if (same_items && count == tree->count && count > 0 &&
        !has_decayed(STILL_ISA_PICK(still_quick_fit)(tree, block, offset), tree->planned))
        return root_of(tree, offset);
    still_quick_plan(tree, count);
    return still_quick_write(tree, block, offset);
}
