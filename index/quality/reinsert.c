/* Improves the binary tree by moving subtrees to where they add the least area (Bittner, Hapala and
 * Havran, 2013, with the search of Meister and Bittner, 2018). Splitting from the top is greedy,
 * and this mends its worst choices. */
#include "index/quality/build.h"

enum {
    PASSES = 2,
    /* Nodes with less area than this many tolls are too seldom visited to be worth the time. */
    LEAST_AREA_IN_TOLLS = 32,
    /* Bounds the time where everything overlaps, and so no search is cut short. */
    STEPS_PER_ITEM = 40,
};

/* A look for the best new sibling of `moved`. */
typedef struct search {
    const binary_node *nodes, *moved;
    size_t *budget;
    float gain; /* in area, at the best target so far */
    uint32_t target;
} search;

STILL_INLINE float area_of(const binary_node *node)
{
    return bounds_area(binary_bounds(node));
}

/* Pairs start at odd places, because the root is alone. */
STILL_INLINE uint32_t sibling_of(uint32_t node)
{
    return ((node - 1) ^ 1) + 1;
}

/* Looks at `target` and below. `gain` is what is left after growing the nodes above it. */
static void look_below(search *best, uint32_t target, uint32_t depth, float gain)
{
    const binary_node *node = &best->nodes[target], *moved = best->moved;
    spend(best->budget, 1);
    float joined = bounds_area(bounds_union(binary_bounds(node), binary_bounds(moved)));
    uint32_t height = node->height > moved->height ? node->height : moved->height;
    if (gain - joined > best->gain && depth + 1 + height <= BINARY_MAX_DEPTH) {
        best->gain = gain - joined;
        best->target = target;
    }
    if (node->count > 0)
        return;
    gain -= joined - area_of(node);
    for (uint32_t i = 0; i < 2 && gain - area_of(moved) > best->gain && *best->budget > 0; i++)
        look_below(best, node->first + i, depth + 1, gain);
}

/* The node that `source` should be the sibling of. */
static uint32_t best_target(const binary_node *nodes, uint32_t source, size_t *budget)
{
    uint32_t depth = 0;
    for (uint32_t at = source; at != 0; at = nodes[at].parent)
        depth++;
    search best = {nodes, &nodes[source], budget, 0, sibling_of(source)};
    uint32_t parent = nodes[source].parent;
    float gain = area_of(&nodes[parent]);
    still_bounds rest = BOUNDS_EMPTY;
    for (uint32_t at = source; at != 0; at = nodes[at].parent, depth--) {
        /* Above the parent, which goes, each node shrinks to what else it holds. */
        if (at != source && at != parent)
            gain += area_of(&nodes[at]) - bounds_area(rest);
        look_below(&best, sibling_of(at), depth, gain);
        rest = bounds_union(rest, binary_bounds(&nodes[sibling_of(at)]));
    }
    return best.target;
}

/* Puts a copy of a node at `place`, which keeps its parent. */
static void relocate(binary_node *nodes, binary_node node, uint32_t place)
{
    node.parent = nodes[place].parent;
    nodes[place] = node;
    if (node.count == 0)
        nodes[node.first].parent = nodes[node.first + 1].parent = place;
}

static void refit_upward(binary_node *nodes, uint32_t at)
{
    for (;; at = nodes[at].parent) {
        if (nodes[at].count == 0)
            binary_refit(&nodes[at], &nodes[nodes[at].first]);
        if (at == 0)
            return;
    }
}

static void apply(binary_node *nodes, uint32_t source, uint32_t target)
{
    uint32_t parent = nodes[source].parent, sibling = sibling_of(source);
    uint32_t pair = nodes[parent].first;
    relocate(nodes, nodes[sibling], parent);
    relocate(nodes, nodes[target], sibling);
    relocate(nodes, (binary_node){.first = pair}, target);
    refit_upward(nodes, parent);
    refit_upward(nodes, target);
}

/* Tries to move each node below `at`, the lowest first. The tree
 * changes under this walk, so it may miss a node or meet one twice, and counts its own depth. */
static void improve_below(quality_build *build, uint32_t at, uint32_t depth, size_t *budget)
{
    binary_node *nodes = build->nodes;
    if (nodes[at].count > 0 || depth == BINARY_MAX_DEPTH || *budget == 0 ||
        area_of(&nodes[at]) < build->leaf_toll * LEAST_AREA_IN_TOLLS)
        return;
    uint32_t pair = nodes[at].first;
    for (uint32_t child = pair; child < pair + 2; child++)
        improve_below(build, child, depth + 1, budget);
    for (uint32_t child = pair; child < pair + 2; child++) {
        uint32_t target = best_target(nodes, child, budget);
        if (target != sibling_of(child))
            apply(nodes, child, target);
    }
}

static void link_parents(binary_node *nodes, uint32_t at)
{
    if (nodes[at].count > 0)
        return;
    for (uint32_t child = nodes[at].first; child < nodes[at].first + 2; child++) {
        nodes[child].parent = at;
        link_parents(nodes, child);
    }
    binary_refit(&nodes[at], &nodes[nodes[at].first]);
}

void still_quality_reinsert(quality_build *build)
{
    link_parents(build->nodes, 0);
    size_t budget = (size_t)build->count * STEPS_PER_ITEM;
    for (int pass = 0; pass < PASSES; pass++)
        improve_below(build, 0, 0, &budget);
}
