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
    /* Leaves, at which a walk hands over what it has. A list then has at most one for each bit. */
    GATHER_BATCH = 32 - TREE_WIDTH,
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

/* An unused lane of a node is infinitely far only from a finite box. */
STILL_INLINE still_bounds gather_box(still_bounds box)
{
    return (still_bounds){vec3_max(box.min, (still_vec3){-FLT_MAX, -FLT_MAX, -FLT_MAX}),
                          vec3_min(box.max, (still_vec3){FLT_MAX, FLT_MAX, FLT_MAX})};
}

STILL_INLINE lanes children_of_kind(const tree_node *node, uint32_t kind)
{
    lanes kinds = lanes_and(lanes_load(node->child), lanes_int_splat(TREE_KIND_MASK));
    return lanes_int_equal(kinds, lanes_int_splat(kind));
}

/* Queues some children that are nodes. The next steps often wait for the first two, which arrive
 * sooner alone than with the rest. */
STILL_INLINE uint32_t queue_nodes(tree_ref *queue, const tree_node *node, uint32_t chosen)
{
    uint32_t count = push_unordered(queue, node, chosen);
    queue[0] = node->child[lowest_bit(chosen | 1u << (TREE_WIDTH - 1))];
    queue[1] = node->child[lowest_bit((chosen & (chosen - 1)) | 1u << (TREE_WIDTH - 1))];
    return count;
}

/* Fills a list up to a whole number of lanes, and fetches what its first screen will not. */
STILL_INLINE void ready_list(const char *tree, tree_ref *list, uint32_t count)
{
    if (count == 0)
        return;
    lanes_store(list + count, lanes_int_splat(list[0]));
    if (count > LANE_COUNT)
        for (int i = 0; i < 2 * LANE_COUNT; i++)
            prefetch_record(tree_at(tree, list[i]));
}

/* Refills the lists with leaves whose squared distance from `box` is at most `cutoff`. False once
 * the tree has no more. Unless it `sorts`, all count as GATHER_OTHERS. */
STILL_INLINE bool gather_more(gathered *g, still_bounds box, float cutoff, bool sorts,
                              uint64_t *nodes_visited)
{
    lanes3 low = lanes3_splat(box.min), high = lanes3_splat(box.max);
    const char *tree = g->tree;
    uint32_t head = g->head, tail = g->tail, screened = 0, others = 0, visited = 0;
    while (head < tail && screened + others < GATHER_BATCH) {
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it misses the vector stores */
        tree_ref ref = STILL_LIKELY(tail < GATHER_QUEUE) ? g->nodes[head++] : g->nodes[--tail];
        const tree_node *node = (const tree_node *)(tree + ref);
        lanes gaps, is_node = children_of_kind(node, TREE_NODE);
        lanes touched =
            cutoff > 0 ? gap_test(node, low, high, cutoff, &gaps) : box_test(node, low, high);
        tail += queue_nodes(g->nodes + tail, node, lanes_bits(lanes_and(touched, is_node)));
        touched = lanes_and_not(touched, is_node);
        if (sorts) {
            lanes is_screened =
                lanes_or(children_of_kind(node, LEAF_PRIMITIVE), children_of_kind(node, LEAF_HULL));
            screened += push_unordered(g->leaves[GATHER_SCREENED] + screened, node,
                                       lanes_bits(lanes_and(touched, is_screened)));
            touched = lanes_and_not(touched, is_screened);
        }
        others += push_unordered(g->leaves[GATHER_OTHERS] + others, node, lanes_bits(touched));
        visited++;
    }
    *nodes_visited += visited;
    g->head = head;
    g->tail = tail;
    g->counts[GATHER_SCREENED] = screened;
    g->counts[GATHER_OTHERS] = others;
    ready_list(tree, g->leaves[sorts ? GATHER_SCREENED : GATHER_OTHERS], sorts ? screened : others);
    return screened + others > 0;
}

/* Up to eight records of the list that is to be screened, from `first` on. Spare lanes repeat its
 * first. Gives the bits of the lanes that count. */
STILL_INLINE uint32_t gathered_records(const gathered *g, int kind, uint32_t first,
                                       const void *records[LANE_COUNT])
{
    uint32_t left = g->counts[kind] - first;
    for (int i = 0; i < LANE_COUNT; i++) {
        records[i] = tree_at(g->tree, g->leaves[kind][first + i]);
        prefetch(&((const body_record *)records[i])->born);
    }
    return (1u << (left < LANE_COUNT ? left : LANE_COUNT)) - 1;
}

#endif
