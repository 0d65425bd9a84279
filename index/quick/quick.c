#include "index/quick/paced.h"

/* A new plan costs as much as three or four fits. At these limits bodies that drift get one every
 * few dozen fits, and a walk is on average under a tenth slower than on a fresh plan. */
#define VISITS_GROWTH_LIMIT 1.2
#define LOG2_GROWTH_LIMIT 0.5

/* In units of budget. */
enum {
    SORTED_PER_UNIT = 2, /* items, in one pass */
    GATHER_WORK = 4,
};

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

static void begin_sorting(quick_tree *tree, quick_sorter *sorter, uint32_t count)
{
    tree->count = count;
    tree->node_count = tree->depth = 0;
    sorter->runs[0] = (sort_run){.count = count, .rounds = SORT_ROUNDS};
    sorter->run_count = count > 0;
}

void still_quick_begin(quick_tree *tree, quick_planner *planner, uint32_t count, uint64_t *roots)
{
    begin_sorting(tree, &planner->sorter, count);
    planner->gatherer = (quick_gatherer){0};
    planner->gatherer.roots = count > 0 ? roots : NULL;
}

bool still_quick_advance(quick_tree *tree, quick_planner *planner, size_t *budget)
{
    while (planner->gatherer.roots && *budget > 0) {
        uint32_t work;
        if (planner->sorter.run_count > 0)
            work = STILL_ISA_PICK(still_quick_sort)(tree, &planner->sorter, QUICK_STEP_ITEMS) /
                   SORTED_PER_UNIT;
        else
            work = STILL_ISA_PICK(still_quick_gather_some)(tree, &planner->gatherer) * GATHER_WORK;
        *budget -= work < *budget ? work : *budget;
    }
    return !planner->gatherer.roots;
}

static tree_ref root_of(const quick_tree *tree, uint32_t offset)
{
    return tree->count > 0 ? offset + (tree->node_count - 1) * (uint32_t)sizeof(tree_node)
                           : TREE_END;
}

tree_ref still_quick_write_some(quick_tree *tree, char *block, uint32_t first, uint32_t end)
{
    if (first < end)
        STILL_ISA_PICK(still_quick_fit)(tree, block, 0, first, end);
    return root_of(tree, 0);
}

static quick_cost fit_all(quick_tree *tree, char *block, uint32_t offset)
{
    return STILL_ISA_PICK(still_quick_fit)(tree, block, offset, 0, tree->node_count);
}

tree_ref still_quick_build(quick_tree *tree, uint32_t count, bool same_items, char *block,
                           uint32_t offset)
{
    if (same_items && count == tree->count && count > 0 &&
        !has_decayed(fit_all(tree, block, offset), tree->planned))
        return root_of(tree, offset);
    quick_sorter sorter;
    begin_sorting(tree, &sorter, count);
    while (sorter.run_count > 0)
        STILL_ISA_PICK(still_quick_sort)(tree, &sorter, UINT32_MAX);
    if (count > 0) {
        STILL_ISA_PICK(still_quick_gather)(tree);
        tree->planned = fit_all(tree, block, offset);
    }
    return root_of(tree, offset);
}
