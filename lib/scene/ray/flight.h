/* The rays that a batch has in flight, and the lists in which they wait. Kernels only.
 *
 * One ray through a wide tree mostly waits: on a mispredicted branch, on a cache line, on its own
 * chain of instructions. So a batch keeps one list for each kind of work, and a pass does one kind
 * for all its rays with no branch that depends on the data. Each ray then joins its next list by
 * arithmetic, and what it will read there is prefetched. */
#ifndef LIB_SCENE_RAY_FLIGHT_H
#define LIB_SCENE_RAY_FLIGHT_H

#include "index/base/memory.h"
#include "lib/scene/ray/bodies.h"

enum {
    FLIGHT_SIZE = 32,
    /* A ray that needs more starts again on the single walk. */
    FLIGHT_STACK_SIZE = 56,
    /* A level and a tree for each tier. */
    MOST_STOPS = 2 * SCENE_MAX_TIERS,
};

/* The first eight lists are the kinds of tree_ref. */
enum flight_list {
    LIST_CANDIDATES = TREE_KIND_MASK + 1, /* triangles to test exactly */
    LIST_FREE,
    LIST_COUNT,
};

/* Under an instance's tree on the stack, as TREE_END is under a stop's. */
#define LEAVE_INSTANCE ((tree_ref)(TREE_END | (TREE_KIND_MASK + 1)))

typedef struct flyer {
    alignas(CACHE_LINE) box_ray boxes; /* in the frame of `tree` */
    const char *tree;
    probe probe;
    size_t depth; /* refs[depth] is the reference being worked on */
    uint32_t stop;
    uint32_t candidates;
    const body_record *surface; /* whose tree it is in, if any */
    triangle_ray triangles;
    tree_ref refs[FLIGHT_STACK_SIZE + TREE_WIDTH];
    stack_key keys[FLIGHT_STACK_SIZE + TREE_WIDTH];
} flyer;

/* A tree that every ray walks. */
typedef struct stop {
    const char *tree;
    const body_record *level;
    tree_ref root;
} stop;

typedef struct flight {
    tracer tracer;
    flyer **ends[LIST_COUNT];
    /* Passes that take eight at a time read past a list's end. */
    flyer *lists[LIST_COUNT][FLIGHT_SIZE + LANE_COUNT];
    uint32_t stop_count, level_count; /* the levels come first */
    stop stops[MOST_STOPS];
    flyer flyers[FLIGHT_SIZE];
} flight;

STILL_INLINE size_t list_length(const flight *f, uint32_t list)
{
    return (size_t)(f->ends[list] - f->lists[list]);
}

/* Empties a list and returns its length. A pass may add to the list that it is reading, since each
 * ray adds at most itself. */
STILL_INLINE size_t list_take(flight *f, uint32_t list)
{
    size_t length = list_length(f, list);
    f->ends[list] = f->lists[list];
    return length;
}

STILL_INLINE void list_add(flight *f, uint32_t list, flyer *ray)
{
    *f->ends[list]++ = ray;
}

STILL_INLINE bool flight_is_empty(const flight *f)
{
    size_t waiting = 0;
    for (uint32_t list = 0; list < LIST_FREE; list++)
        waiting += list_length(f, list);
    return waiting == 0;
}

STILL_INLINE const void *flyer_target(const flyer *ray)
{
    return tree_at(ray->tree, ray->refs[ray->depth]);
}

/* Sends a ray to the work that refs[depth] names. */
STILL_INLINE void flyer_queue(flight *f, flyer *ray, size_t depth)
{
    tree_ref ref = ray->refs[depth];
    const char *target = tree_at(ray->tree, ref);
    ray->depth = depth;
    list_add(f, tree_kind(ref), ray);
    for (size_t line = 0; line < 4; line++)
        prefetch(target + line * CACHE_LINE);
}

STILL_INLINE void flyer_pop(flight *f, flyer *ray)
{
    flyer_queue(f, ray, ray->depth - 1);
}

/* Drops what a hit has put out of reach from under the current reference. */
STILL_INLINE void flyer_prune(flyer *ray)
{
    lanes limit = lanes_int_splat((uint32_t)key_limit(ray->probe.reach));
    tree_ref current = ray->refs[ray->depth];
    size_t kept = 0;
    uint64_t present = ((uint64_t)1 << ray->depth) - 1;
    size_t at = 0;
    do {
        lanes keys = lanes_load(ray->keys + at);
        uint32_t near = ~lanes_bits(lanes_int_less(limit, keys)) & (uint8_t)(present >> at);
        lanes packing = lanes_packing(near);
        lanes refs = lanes_load(ray->refs + at);
        lanes_store(ray->keys + kept, lanes_permute(keys, packing));
        lanes_store(ray->refs + kept, lanes_permute(refs, packing));
        kept += count_bits(near);
        at += LANE_COUNT;
    } while (at < ray->depth);
    ray->refs[kept] = current;
    ray->depth = kept;
}

/* After a step that may have found something. A blocked line goes straight to its end. */
STILL_INLINE void flyer_settle(flyer *ray, probe_goal goal)
{
    if (goal == FIND_NEAREST) {
        flyer_prune(ray);
        return;
    }
    uint32_t still_open = 0 - (uint32_t)!probe_is_over(&ray->probe);
    ray->depth = ((ray->depth - 1) & still_open) + 1;
    ray->stop |= ~still_open & MOST_STOPS;
    ray->candidates &= still_open;
}

#endif
