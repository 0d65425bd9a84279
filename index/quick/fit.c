/* Writes a planned tree's nodes from its items' boxes, in one pass from the bottom up. */
#include "index/base/memory.h"
#include "index/quick/kernels.h"

enum {
    /* A tree with more nodes than this outgrows the cache, so it is fetched some nodes ahead. */
    CACHED_NODES = 512,
    LOOKAHEAD = 8,
};

STILL_INLINE void prefetch_node(const tree_node *node, const quick_box *boxes,
                                const uint32_t *links)
{
    for (int lane = 0; lane < TREE_WIDTH; lane++)
        prefetch(&boxes[links[lane]]);
    for (size_t offset = 0; offset < sizeof *node; offset += CACHE_LINE)
        prefetch((const char *)node + offset);
}

/* Writes one side of a node's boxes, and returns the lanes' fourth words. `extreme` gets the side
 * of their union. */
STILL_INLINE lanes fit_side(tree_node *node, const quick_box *boxes, const uint32_t *links,
                            int side, quad *extreme)
{
    const char *corners = (const char *)boxes + (side == TREE_LOW ? 0 : offsetof(quick_box, max));
#define ROW(i)                                                    \
    lanes_join(quad_load(corners + links[i] * sizeof(quick_box)), \
               quad_load(corners + links[(i) + 4] * sizeof(quick_box)))
    lanes rows[4] = {ROW(0), ROW(1), ROW(2), ROW(3)};
#undef ROW
    if (side == TREE_LOW) {
        lanes least = lanes_min(lanes_min(rows[0], rows[1]), lanes_min(rows[2], rows[3]));
        *extreme = quad_min(lanes_low(least), lanes_high(least));
    } else {
        lanes most = lanes_max(lanes_max(rows[0], rows[1]), lanes_max(rows[2], rows[3]));
        *extreme = quad_max(lanes_low(most), lanes_high(most));
    }
    lanes_transpose_halves(rows);
    lanes_store(node->bounds[0][side], rows[0]);
    lanes_store(node->bounds[1][side], rows[1]);
    lanes_store(node->bounds[2][side], rows[2]);
    return rows[3];
}

quick_cost STILL_ISA_NAME(still_quick_fit)(quick_tree *tree, char *block, uint32_t offset,
                                           uint32_t first, uint32_t end)
{
    quick_box *boxes = tree->boxes;
    boxes[tree->count] = quick_box_of(BOUNDS_EMPTY, TREE_END);
    quick_box *own = boxes + tree->count + 1;
    const uint32_t node_count = tree->node_count;
    float area = 0;
    double area_sum = 0;
    uint64_t bits_sum = 0; /* a float's bits are close to its logarithm */
    offset += first * (uint32_t)sizeof(tree_node);
    for (uint32_t i = first; i < end; i++, offset += sizeof(tree_node)) {
        tree_node *node = (tree_node *)(block + offset);
        const uint32_t *links = tree->links[i];
        if (node_count > CACHED_NODES && i + LOOKAHEAD < node_count)
            prefetch_node(node + LOOKAHEAD, boxes, tree->links[i + LOOKAHEAD]);
        quad low, high;
        lanes_store(node->child, fit_side(node, boxes, links, TREE_LOW, &low));
        fit_side(node, boxes, links, TREE_HIGH, &high);
        quad last = quad_shuffle(low, quad_int_splat(offset), 2, 2, 0, 0);
        quad_store(&own[i], quad_shuffle(low, last, 0, 1, 0, 2));
        quad_store((char *)&own[i] + offsetof(quick_box, max), high);
        area = area_between(low, high);
        area_sum += area;
        bits_sum += float_bits(area);
    }
    return (quick_cost){area > 0 ? area_sum / area : 0, (double)bits_sum * 0x1p-23 / node_count};
}
