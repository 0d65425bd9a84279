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
    /* Passes that take several rays at a time write past the end of a list. */
    LIST_ROOM = FLIGHT_SIZE + LANE_COUNT,
    /* A ray that needs more starts again on the single walk. */
    FLIGHT_STACK_SIZE = 48,
    /* A level and a tree for each tier. */
    MOST_STOPS = 2 * SCENE_MAX_TIERS,
};

/* A tree that every ray walks. */
typedef struct stop {
    const char *tree;
    const body_record *level;
    tree_ref root;
} stop;

typedef struct flyer {
    alignas(CACHE_LINE) slab_ray slab; /* in the frame of `tree` */
    const char *tree;
    const void *target; /* what it has popped */
    tree_ref *top;      /* where that was on the stack */
    probe probe;
    const stop *stop;
    const body_record *surface; /* whose tree it is in, if any */
    uint32_t candidates;
    bool is_aligned; /* that surface is neither turned nor scaled */
    triangle_ray triangles;
    axis_ray axis; /* only while the flight's bearings are admitted */
    /* TREE_END lies at the bottom, and under the tree of an instance. */
    tree_ref refs[FLIGHT_STACK_SIZE + TREE_WIDTH];
    stack_key keys[FLIGHT_STACK_SIZE + TREE_WIDTH];
} flyer;

typedef struct flight {
    tracer tracer;
    uint32_t bearings; /* of every ray so far, in every frame */
    bool has_branched; /* the end of a tree may not be the end of a ray */
    /* Whether near children come first. Until it is set, every key is zero. */
    bool ordered;

    /* One list for each kind of tree_ref, with its length in one byte of `lengths`. That stays in a
     * register, where lengths in memory would make each ray wait for the store of the last. */
    uint64_t lengths;
    flyer *lists[TREE_KIND_MASK + 1][LIST_ROOM];
    flyer *candidates[LIST_ROOM]; /* with triangles to test exactly */
    flyer *idle[LIST_ROOM];
    size_t candidate_count, idle_count;

    const stop *last_stop;
    stop stops[MOST_STOPS]; /* the levels come first */
    flyer flyers[FLIGHT_SIZE];
} flight;

STILL_INLINE size_t list_length(const flight *f, size_t kind)
{
    return (uint8_t)(f->lengths >> 8 * kind);
}

/* Empties a list and returns its length. A pass may add to the list that it is reading, since each
 * ray adds at most itself. */
STILL_INLINE size_t list_take(flight *f, size_t kind)
{
    size_t length = list_length(f, kind);
    f->lengths -= (uint64_t)length << 8 * kind;
    return length;
}

STILL_INLINE void list_add(flight *f, size_t kind, flyer *ray)
{
    f->lists[kind][list_length(f, kind)] = ray;
    f->lengths += (uint64_t)1 << 8 * kind;
}

/* Copies the last eight of `length` rays, or all of them, and returns how many. Spare lanes repeat
 * the last. */
STILL_INLINE size_t last_eight(flyer **list, size_t length, flyer *rays[LANE_COUNT])
{
    size_t count = length < LANE_COUNT ? length : LANE_COUNT;
    flyer **end = list + length;
    if (count < LANE_COUNT) {
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            end[lane] = end[-1];
    }
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        rays[lane] = (end - count)[lane];
    return count;
}

STILL_INLINE stack_key *key_beside(tree_ref *ref)
{
    return (stack_key *)((char *)ref + offsetof(flyer, keys) - offsetof(flyer, refs));
}

/* Sends a ray to the work that lies at `top` on its stack. */
STILL_INLINE void flyer_turn_to(flight *f, flyer *ray, tree_ref *top)
{
    size_t kind = *top & TREE_KIND_MASK;
    const char *target = ray->tree + (*top - kind);
    ray->top = top;
    ray->target = target;

    for (size_t line = 0; line < 4; line++)
        prefetch(target + line * CACHE_LINE);
    list_add(f, kind, ray);
}

STILL_INLINE void flyer_pop(flight *f, flyer *ray)
{
    flyer_turn_to(f, ray, ray->top - 1);
}

STILL_INLINE void pop_all(flight *f, flyer **rays, flyer **end)
{
    for (; rays < end; rays++)
        flyer_pop(f, *rays);
}

/* Drops from the stack what a hit has put out of reach. */
STILL_INLINE void flyer_prune(flyer *ray)
{
    lanes limit = lanes_or(lanes_splat(ray->probe.reach), lanes_int_splat(TREE_WIDTH - 1));
    tree_ref *from = ray->refs;
    tree_ref *to = ray->refs;
    tree_ref *top = ray->top;
    lanes left = lanes_int_splat((uint32_t)(top - from));
    do {
        lanes keys = lanes_load(key_beside(from));
        uint32_t near = lanes_bits(
            lanes_and_not(lanes_int_less(lanes_numbers(), left), lanes_int_less(limit, keys)));
        left = lanes_int_sub(left, lanes_int_splat(LANE_COUNT));
        lanes packing = lanes_packing(near);
        lanes_store(to, lanes_permute(lanes_load(from), packing));
        lanes_store(key_beside(to), lanes_permute(keys, packing));
        to += count_bits(near);
        from += LANE_COUNT;
    } while (from < top);
    ray->top = to;
}

/* After a step that may have found something. A blocked line goes straight to its end. */
STILL_INLINE void flyer_settle(const flight *f, flyer *ray, probe_goal goal)
{
    if (goal == FIND_NEAREST) {
        if (f->ordered)
            flyer_prune(ray);
    } else if (probe_is_over(&ray->probe)) {
        ray->top = ray->refs + 1;
        ray->stop = f->last_stop;
        ray->candidates = 0;
    }
}

STILL_INLINE shape_path flyer_path(const flyer *ray)
{
    shape_path path = path_to_body(ray->surface);
    path.is_aligned = ray->is_aligned;
    return path;
}

#endif
