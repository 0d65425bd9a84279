/* The state of a build, shared by its stages. A build splits the items into a binary tree, prices
 * the ways to collapse that, and then walks the cheapest twice: to count nodes and to write them.
 */
#ifndef INDEX_QUALITY_BUILD_H
#define INDEX_QUALITY_BUILD_H

#include "index/base/isa.h"
#include "index/quality/triangles.h"

enum {
    /* A node can always take three binary levels, and a group of items needs one node more. */
    LEVELS_PER_NODE = 3,
    BINARY_MAX_DEPTH = (TREE_MAX_DEPTH - 1) * LEVELS_PER_NODE,
    /* Items are sorted by their centres on three axes, and by their size, which parts a floor from
     * what stands on it. */
    SIZE_KEY = 3,
    KEY_COUNT = 4,
    BIN_COUNT = 32,
};

#define SHARE_BITS 3u
#define SHARE_MASK ((1u << SHARE_BITS) - 1)

/* Added to areas, so that fewer nodes are better even where boxes have none. */
#define LEAST_AREA 0x1p-100f

/* A leaf is a group of up to eight items: one leaf of a mesh, or else lanes of a node. */
typedef struct binary_node {
    still_vec3 min;
    uint32_t first; /* item; or child, which the other follows */
    still_vec3 max;
    unsigned count : 4;  /* of items; 0 in an inner node */
    unsigned height : 7; /* levels below, with LEVELS_PER_NODE for a group of boxes */
    /* For each number of lanes from 2 to 8, three bits: how many of them go to the first child, or
     * 0 if it is cheaper to be a node in one lane. */
    unsigned shares : 21;
    union {
        uint32_t parent; /* while subtrees are moved */
        float contents;  /* from pricing on: the summed areas of the items below */
    };
    float effort; /* the summed areas of all that a ray may have to test, itself included */
} binary_node;

/* Items that are yet to be split. They lie in one of the two halves of quality_build.items, and a
 * split moves them to the other. The task owns the same room in both, so tasks never interfere. */
typedef struct split_task {
    uint32_t node, depth;
    uint32_t first, count;
    uint32_t room_begin, room_end; /* from the start of a half; more than `count` allows clipping */
} split_task;

/* The task's room in the half that its items are not in. */
typedef struct destination {
    uint32_t begin, end;
} destination;

typedef enum split_phase {
    PHASE_MEASURE,
    PHASE_BIN,
    PHASE_MOVE,
} split_phase;

/* A box as (-min, 0, max, 0), so that a union is one maximum. */
typedef struct packed_box {
    alignas(32) float parts[8];
} packed_box;

/* Items go to the left when their bin for `key` is below `bin`. */
typedef struct split_choice {
    float cost;
    uint32_t key, bin;
    float areas[2]; /* of the two sides */
} split_choice;

/* One thread's tasks, and how far it is with the top one. */
typedef struct splitter {
    packed_box bins[BIN_COUNT][KEY_COUNT];
    uint32_t bin_sizes[BIN_COUNT][KEY_COUNT];
    packed_box box;
    float key_low[KEY_COUNT], key_high[KEY_COUNT];
    split_choice choice;
    uint32_t bin_count;
    uint32_t stride; /* between the items that are binned */
    split_phase phase;
    uint32_t done;       /* items that this phase has seen */
    uint32_t moved_left; /* of those */
    uint32_t task_count;
    split_task tasks[BINARY_MAX_DEPTH + 1];
} splitter;

/* costs[i] is the least that a subtree costs when it may fill i + 1 lanes. */
typedef struct lane_costs {
    float costs[TREE_WIDTH];
} lane_costs;

/* A walk that meets children before their parents. */
typedef struct pricer {
    uint32_t path_length, priced_count;
    uint32_t path[BINARY_MAX_DEPTH + 1];
    uint8_t children_seen[BINARY_MAX_DEPTH + 1];
    lane_costs priced[BINARY_MAX_DEPTH + 2];
} pricer;

typedef struct pending_node {
    uint32_t source; /* a binary node */
    uint32_t place;  /* among the written nodes */
    uint32_t depth;
} pending_node;

typedef struct writer {
    uint32_t node_count, leaf_count, pending_count;
    pending_node pending[TREE_STACK_SIZE];
} writer;

typedef enum build_stage {
    STAGE_SPLIT,
    STAGE_PRICE,
    STAGE_COUNT,
    STAGE_WRITE,
} build_stage;

struct quality_build {
    splitter splitter;
    pricer pricer;
    writer writer;
    build_stage stage;
    uint32_t count, capacity;
    uint32_t node_count, leaf_count; /* of the finished tree */
    quality_item *items;             /* two halves of `capacity` */
    binary_node *nodes;              /* the root first */
    /* Threads race for these numbers, so nothing in the finished tree may depend on them. */
    _Atomic uint32_t nodes_used;
    float leaf_toll; /* the area that one more leaf must save to be worth its memory */
    const quality_triangles *triangles; /* NULL when the items are boxes */
};

STILL_INLINE still_bounds item_bounds(const quality_item *item)
{
    return (still_bounds){item->min, item->max};
}

STILL_INLINE still_bounds binary_bounds(const binary_node *node)
{
    return (still_bounds){node->min, node->max};
}

STILL_INLINE float node_cost(const binary_node *node)
{
    return bounds_area(binary_bounds(node)) + LEAST_AREA;
}

/* Sets an inner node from its children. */
STILL_INLINE void binary_refit(binary_node *node, const binary_node children[2])
{
    node->min = vec3_min(children[0].min, children[1].min);
    node->max = vec3_max(children[0].max, children[1].max);
    uint32_t heights[2] = {children[0].height, children[1].height};
    node->height = 1 + (heights[0] > heights[1] ? heights[0] : heights[1]);
}

STILL_INLINE void spend(size_t *budget, size_t work)
{
    *budget -= work < *budget ? work : *budget;
}

STILL_INLINE void splitter_start(splitter *state, split_task task)
{
    state->tasks[0] = task;
    state->task_count = 1;
    state->phase = PHASE_MEASURE;
    state->done = 0;
}

/* Takes the top task one phase on, or as far as the budget goes. A task that ends is replaced by
 * its two parts, or by nothing if it became a leaf. */
typedef void split_function(quality_build *build, splitter *state, size_t *budget);
STILL_ISA_DECLARE(split_function, still_quality_split);

/* Between splitting and pricing, for triangles. */
void still_quality_reinsert(quality_build *build);

/* Each is true when it has finished. Without an output, the second only counts. */
typedef bool price_function(quality_build *build, size_t *budget);
STILL_ISA_DECLARE(price_function, still_quality_price);
bool still_quality_emit(quality_build *build, const quality_output *output, size_t *budget);

#endif
