/* Walks the collapse that pricing chose, and writes its nodes. */
#include "index/quality/build.h"

enum {
    /* In units of budget. */
    WORK_PER_COUNTED_NODE = 24,
    WORK_PER_WRITTEN_NODE = 64,
};

/* What a lane will hold. */
typedef struct child {
    still_bounds box;
    uint32_t source; /* a binary node, or an item that is a box */
    float promise;   /* the chance that it blocks a ray, for the work of finding out */
    bool is_leaf;
} child;

typedef struct family {
    child children[TREE_WIDTH];
    uint32_t count;
    bool balanced; /* takes three whole levels, whatever they cost */
} family;

static void gather(const quality_build *build, uint32_t source, uint32_t lanes, family *into)
{
    const binary_node *node = &build->nodes[source];
    if (node->count == 0 && lanes > 1) {
        uint32_t share = node->shares >> (lanes - 2) * SHARE_BITS & SHARE_MASK;
        share = into->balanced ? lanes / 2 : share;
        if (share > 0) {
            gather(build, node->first, share, into);
            gather(build, node->first + 1, lanes - share, into);
            return;
        }
    }
    if (build->triangles || node->count == 0 || node->count > lanes) {
        float effort = node->effort + (node->count == 0 ? node_cost(node) : 0);
        into->children[into->count++] =
            (child){binary_bounds(node), source, node->contents / effort,
                    build->triangles && node->count > 0};
        return;
    }
    for (uint32_t i = node->first; i < node->first + node->count; i++) {
        /* A lone box promises 1, more than any node of boxes; larger ones get the edge. */
        still_bounds box = item_bounds(&build->items[i]);
        into->children[into->count++] = (child){box, i, 1 + bounds_area(box), true};
    }
}

/* Walks that stop at any hit try the highest lane first, so the most promising child goes there. */
static void choose_lanes(const family *of, uint32_t lanes[TREE_WIDTH])
{
    int32_t keys[TREE_WIDTH];
    for (uint32_t i = 0; i < TREE_WIDTH; i++) {
        keys[i] = INT32_MAX;
        lanes[i] = 0;
    }
    for (uint32_t i = 0; i < of->count; i++)
        keys[i] = (int32_t)((float_bits(of->children[i].promise) & (INT32_MAX - 7u)) | i);
    for (uint32_t other = 0; other < of->count; other++)
        for (uint32_t i = 0; i < TREE_WIDTH; i++)
            lanes[i] += keys[other] < keys[i];
}

static tree_ref write_leaf(const quality_build *build, const quality_output *output,
                           uint32_t source, uint32_t place)
{
    tree_ref ref = output->first_leaf + place * output->leaf_size;
    if (!build->triangles) {
        output->order[place] = build->items[source].id;
        return ref | build->items[source].kind;
    }
    const binary_node *leaf = &build->nodes[source];
    uint32_t *ids = (uint32_t *)(output->block + ref + output->leaf_size) - TREE_WIDTH;
    for (uint32_t i = 0; i < TREE_WIDTH; i++)
        ids[i] = i < leaf->count ? build->items[leaf->first + i].id : STILL_NO_INDEX;
    return ref | build->triangles->leaf_kind;
}

static void write_node(const quality_build *build, const quality_output *output, uint32_t place,
                       const family *of, const uint32_t places[TREE_WIDTH])
{
    tree_node *node = (tree_node *)output->block + place;
    uint32_t lanes[TREE_WIDTH];
    choose_lanes(of, lanes);
    for (uint32_t i = 0; i < of->count; i++) {
        const child *each = &of->children[i];
        tree_ref ref = each->is_leaf ? write_leaf(build, output, each->source, places[i])
                                     : places[i] * (tree_ref)sizeof(tree_node);
        node_set_child(node, lanes[i], each->box, ref);
    }
    for (uint32_t lane = of->count; lane < TREE_WIDTH; lane++)
        node_set_child(node, lane, BOUNDS_EMPTY, TREE_END);
}

bool still_quality_emit(quality_build *build, const quality_output *output, size_t *budget)
{
    writer *walk = &build->writer;
    while (walk->pending_count > 0 && *budget > 0) {
        pending_node next = walk->pending[--walk->pending_count];
        uint32_t height_left = (TREE_MAX_DEPTH - 1 - next.depth) * LEVELS_PER_NODE;
        family members;
        members.count = 0;
        members.balanced = build->nodes[next.source].height > height_left + 1;
        gather(build, next.source, TREE_WIDTH, &members);

        /* Siblings lie side by side, and each one's descendants follow in the same order. */
        uint32_t places[TREE_WIDTH];
        for (uint32_t i = 0; i < members.count; i++)
            places[i] = members.children[i].is_leaf ? walk->leaf_count++ : walk->node_count++;
        for (uint32_t i = members.count; i-- > 0;)
            if (!members.children[i].is_leaf)
                walk->pending[walk->pending_count++] =
                    (pending_node){members.children[i].source, places[i], next.depth + 1};
        if (output)
            write_node(build, output, next.place, &members, places);
        spend(budget, output ? WORK_PER_WRITTEN_NODE : WORK_PER_COUNTED_NODE);
    }
    return walk->pending_count == 0;
}
