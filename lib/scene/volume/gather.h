/* Collects the bodies near a probe in no order, sorted by kind, so that they can be screened eight
 * at a time. The node step has no branch, and nodes are taken in the order that they were found, so
 * that several are in flight at once. Kernels only. */
#ifndef LIB_SCENE_VOLUME_GATHER_H
#define LIB_SCENE_VOLUME_GATHER_H

#include "lib/scene/volume/probe.h"

enum {
    GATHER_SCREENED, /* spheres, boxes, capsules and hulls */
    GATHER_OTHERS,
    GATHER_KINDS,
    GATHER_BATCH = 48, /* leaves, at which a walk hands over what it has */
    /* Past so many nodes a walk turns to the newest first, which bounds its memory. */
    GATHER_QUEUE = 64,
};

typedef struct gathered {
    const char *tree;
    uint32_t counts[GATHER_KINDS];
    tree_ref leaves[GATHER_KINDS][GATHER_BATCH + 2 * TREE_WIDTH];
    uint32_t head, tail;
    tree_ref nodes[GATHER_QUEUE + TREE_STACK_SIZE];
} gathered;

STILL_INLINE void gather_begin(gathered *g, const scene_tier *tier)
{
    g->tree = tier->tree;
    g->head = 0;
    g->tail = tier->root != TREE_END;
    g->nodes[0] = tier->root;
}

STILL_INLINE uint32_t children_of_kind(lanes kinds, uint32_t kind)
{
    return lanes_bits(lanes_int_equal(kinds, lanes_int_splat(kind)));
}

/* Refills the lists with leaves whose squared distance from `box` is at most `cutoff`. False once
 * the tree has no more. */
STILL_INLINE bool gather_more(gathered *g, still_bounds box, float cutoff, uint64_t *nodes_visited)
{
    lanes3 low = lanes3_splat(box.min), high = lanes3_splat(box.max);
    uint32_t head = g->head, tail = g->tail, screened = 0, others = 0, visited = 0;
    while (head < tail && screened + others < GATHER_BATCH) {
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it misses the vector stores */
        tree_ref ref = STILL_LIKELY(tail < GATHER_QUEUE) ? g->nodes[head++] : g->nodes[--tail];
        const tree_node *node = tree_at(g->tree, ref);
        lanes gaps, kinds = lanes_and(lanes_load(node->child), lanes_int_splat(TREE_KIND_MASK));
        uint32_t touched = lanes_bits(gap_test(node, low, high, cutoff, &gaps));
        uint32_t is_node = children_of_kind(kinds, TREE_NODE);
        uint32_t is_screened =
            children_of_kind(kinds, LEAF_PRIMITIVE) | children_of_kind(kinds, LEAF_HULL);
        tail += push_unordered(g->nodes + tail, node, touched & is_node);
        screened +=
            push_unordered(g->leaves[GATHER_SCREENED] + screened, node, touched & is_screened);
        others += push_unordered(g->leaves[GATHER_OTHERS] + others, node,
                                 touched & ~(is_node | is_screened));
        visited++;
    }
    *nodes_visited += visited;
    g->head = head;
    g->tail = tail;
    g->counts[GATHER_SCREENED] = screened;
    g->counts[GATHER_OTHERS] = others;
    return screened + others > 0;
}

/* Up to eight records of one list, from `first` on. Spare lanes repeat the last. Gives the bits of
 * the lanes that count. */
STILL_INLINE uint32_t gathered_records(const gathered *g, int kind, uint32_t first,
                                       const void *records[LANE_COUNT])
{
    uint32_t left = g->counts[kind] - first, last = (left < LANE_COUNT ? left : LANE_COUNT) - 1;
    tree_ref refs[LANE_COUNT];
    lanes_store(refs, lanes_permute(lanes_load(g->leaves[kind] + first),
                                    lanes_int_min(lanes_numbers(), lanes_int_splat(last))));
    for (int i = 0; i < LANE_COUNT; i++) {
        records[i] = tree_at(g->tree, refs[i]);
        prefetch(&((const body_record *)records[i])->born);
    }
    return (2u << last) - 1;
}

#endif
