/* Collects the bodies near a probe in no order, so that they can be screened eight at a time. The
 * node step has no branch, and nodes are taken in the order that they were found, so that several
 * are in flight at once. Kernels only. */
#ifndef LIB_SCENE_VOLUME_GATHER_H
#define LIB_SCENE_VOLUME_GATHER_H

#include "lib/scene/volume/walk.h"

enum {
    /* Leaves, at which a walk hands over what it has. There is then a bit in a word for each. */
    GATHER_BATCH = 32 - TREE_WIDTH,
    /* Past so many nodes a walk turns to the newest first, which bounds its memory. */
    GATHER_QUEUE = 64,
    /* A tree of so many records stays near the processor, and fetching ahead would only add work.
     */
    GATHER_CACHED = 2048,
};

typedef struct gathered {
    const char *tree;
    uint32_t count;
    bool fetches;
    tree_ref leaves[GATHER_BATCH + 2 * TREE_WIDTH];
    uint32_t head, tail;
    tree_ref nodes[GATHER_QUEUE + TREE_STACK_SIZE];
} gathered;

/* Where to look: in a box, or within the root of `cutoff` of the point `box.min`. */
typedef struct gather_space {
    still_bounds box;
    bool is_ball;
    float cutoff;
} gather_space;

STILL_INLINE void gather_begin(gathered *g, const scene_tier *tier)
{
    g->tree = tier->tree;
    g->head = 0;
    g->fetches = tier->record_count > GATHER_CACHED;
    g->tail = tier->root != TREE_END;
    g->nodes[0] = tier->root;
}

STILL_INLINE lanes refs_of_kind(lanes refs, uint32_t kind)
{
    return lanes_int_equal(lanes_and(refs, lanes_int_splat(TREE_KIND_MASK)), lanes_int_splat(kind));
}

STILL_INLINE tree_ref first_or_last(const tree_node *node, uint32_t chosen)
{
    return node->child[lowest_bit(chosen | 1u << (TREE_WIDTH - 1))];
}

/* The first child in `chosen`, or else the start of the tree, which is harmless to fetch. */
STILL_INLINE tree_ref first_chosen(const tree_node *node, uint32_t chosen)
{
    return first_or_last(node, chosen) & (0 - (uint32_t)(chosen != 0));
}

/* Queues some children that are nodes. The next steps often wait for the first few, which arrive
 * sooner alone than with the rest. */
STILL_INLINE uint32_t queue_nodes(tree_ref *queue, const char *tree, const tree_node *node,
                                  uint32_t chosen, bool fetches)
{
    uint32_t count = push_unordered(queue, node, chosen);
    if (!fetches) {
        queue[0] = first_or_last(node, chosen);
        queue[1] = first_or_last(node, chosen & (chosen - 1));
        return count;
    }
    for (int i = 0; i < 3; i++, chosen &= chosen - 1) {
        queue[i] = first_chosen(node, chosen);
        tree_prefetch(tree + queue[i]);
    }
    return count;
}

STILL_INLINE uint32_t list_leaves(tree_ref *list, const char *tree, const tree_node *node,
                                  uint32_t chosen, bool fetches)
{
    if (fetches) {
        prefetch_record(tree_at(tree, first_chosen(node, chosen)));
        prefetch_record(tree_at(tree, first_chosen(node, chosen & (chosen - 1))));
    }
    return push_unordered(list, node, chosen);
}

/* Fills the list up to a whole number of lanes, and fetches what its first screen will not. */
STILL_INLINE void ready_leaves(gathered *g, bool fetches)
{
    lanes_store(g->leaves + g->count, lanes_int_splat(g->leaves[0]));
    if (fetches && g->count > LANE_COUNT)
        for (int i = 0; i < 2 * LANE_COUNT; i++)
            prefetch_record(tree_at(g->tree, g->leaves[i]));
}

/* Refills the list of leaves. False once the tree has no more. `is_ball` and `fetches` repeat the
 * space's and the walk's own, as constants. */
STILL_INLINE bool gather_in(gathered *g, const gather_space *space, bool is_ball, bool fetches,
                            uint64_t *nodes_visited)
{
    lanes3 low = lanes3_splat(space->box.min), high = lanes3_splat(space->box.max);
    float cutoff = space->cutoff;
    const char *tree = g->tree;
    uint32_t head = g->head, tail = g->tail, count = 0, visited = 0;
    while (head < tail && count < GATHER_BATCH) {
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it misses the vector stores */
        tree_ref ref = STILL_LIKELY(tail < GATHER_QUEUE) ? g->nodes[head++] : g->nodes[--tail];
        const tree_node *node = (const tree_node *)(tree + ref);
        lanes gaps, is_node = refs_of_kind(lanes_load(node->child), TREE_NODE);
        lanes touched = is_ball ? ball_test(node, low, cutoff, &gaps) : box_test(node, low, high);
        uint32_t nodes = lanes_bits(lanes_and(touched, is_node));
        uint32_t leaves = lanes_bits(lanes_and_not(touched, is_node));
        tail += queue_nodes(g->nodes + tail, tree, node, nodes, fetches);
        count += list_leaves(g->leaves + count, tree, node, leaves, fetches);
        visited++;
    }
    *nodes_visited += visited;
    g->head = head;
    g->tail = tail;
    g->count = count;
    if (count > 0)
        ready_leaves(g, fetches);
    return count > 0;
}

STILL_INLINE bool gather_more(gathered *g, const gather_space *space, uint64_t *nodes_visited)
{
    if (g->head == g->tail)
        return false;
    if (g->fetches)
        return space->is_ball ? gather_in(g, space, true, true, nodes_visited)
                              : gather_in(g, space, false, true, nodes_visited);
    return space->is_ball ? gather_in(g, space, true, false, nodes_visited)
                          : gather_in(g, space, false, false, nodes_visited);
}

/* Number by number: a wider copy of what was just written would wait for it to reach the cache. */
STILL_INLINE gather_space space_of_box(const still_bounds *box)
{
    return (gather_space){
        {{box->min.x, box->min.y, box->min.z}, {box->max.x, box->max.y, box->max.z}}, false, 0};
}

STILL_INLINE gather_space space_of_probe(const probe *p, bool is_ball)
{
    const screen *s = &p->screen;
    /* A box holds a bare point as tightly, and its node test is shorter. */
    if (is_ball && s->radius > 0)
        return (gather_space){{s->centre, s->centre}, true, p->cutoff};
    return (gather_space){bounds_around(s->centre, probe_world_half(p)), false, 0};
}

STILL_INLINE const body_record *gathered_record(const gathered *g, uint32_t number)
{
    return tree_at(g->tree, g->leaves[number]);
}

/* The bits of the whole list. */
STILL_INLINE uint32_t gathered_bits(const gathered *g)
{
    return (1u << g->count) - 1;
}

/* Eight records, from `first` on. Those past the end of the list repeat its first. */
STILL_INLINE void gathered_records(const gathered *g, uint32_t first,
                                   const void *records[LANE_COUNT])
{
    for (uint32_t i = 0; i < LANE_COUNT; i++) {
        records[i] = tree_at(g->tree, (g->leaves + first)[i]);
        prefetch(&((const body_record *)records[i])->born);
    }
}

#endif
