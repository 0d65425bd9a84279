/* The rays that a batch has in flight, and the lists in which they wait. Kernels only.
 *
 * One ray through a wide tree mostly waits: on a mispredicted branch, on a cache line, on its own
 * chain of instructions. So a batch keeps one list for each kind of work, and a pass does one kind
 * for all its rays with no branch that depends on the data. Each ray then joins its next list by
 * arithmetic, and what it will read there is prefetched. */
#ifndef LIB_SCENE_RAY_FLIGHT_H
#define LIB_SCENE_RAY_FLIGHT_H

#include "index/axis.h"
#include "index/base/memory.h"
#include "lib/scene/ray/bodies.h"

enum {
    FLIGHT_SIZE = 32,
    /* Passes that take several rays at a time write up to eight past the end of a list. */
    LIST_ROOM = 64,
    /* A ray that needs more starts again on the single walk. */
    FLIGHT_STACK_SIZE = 40,
    /* A level and a tree for each tier. */
    MOST_STOPS = 2 * SCENE_MAX_TIERS,
};

/* Where a ray is. Those at the roots of the trees that every ray walks are the stops. */
typedef struct whereabouts {
    const char *tree;
    const char *target;         /* the tree plus the reference that it has popped, kind and all */
    const body_record *surface; /* whose tree it is, if any */
    const struct whereabouts *stop;
} whereabouts;

typedef struct flyer {
    /* In the frame of its tree. */
    alignas(CACHE_LINE) union {
        axis_ray axis; /* while the flight's bearings are admitted... */
        slab_ray slab; /* ...and from then on */
    };
    whereabouts at;
    uint32_t depth;       /* where its target was on the stack */
    uint32_t in_instance; /* 1 or 0; as wide as `depth`, so that one store sets both */
    uint32_t clear;       /* the triangles of its target that it has yet to cross */
    alignas(CACHE_LINE) probe probe;
    screen_ray local_screen; /* only in an instance... */
    exact_ray local;         /* ...as is this */
    /* TREE_END lies at the bottom, and under the tree of an instance. */
    alignas(CACHE_LINE) tree_ref refs[FLIGHT_STACK_SIZE + TREE_WIDTH];
    stack_key keys[FLIGHT_STACK_SIZE + TREE_WIDTH];
} flyer;

typedef struct flight {
    /* One list for each kind of tree_ref, with its length in one byte of `lengths`. A pass keeps
     * that in a register, where lengths in memory would make each ray wait for the last one's. */
    uint64_t lengths;
    flyer *lists[(TREE_KIND_MASK + 1) * LIST_ROOM];
    flyer *crossing[LIST_ROOM]; /* with clear crossings to work out */
    flyer *idle[LIST_ROOM];
    size_t crossing_count, idle_count;
    size_t places; /* the flyers in use; one that has had no ray yet is in no tree */
    search search;
    uint64_t nodes_visited, shapes_tested;
    uint32_t bearings; /* of every ray so far, in every frame */
    bool is_unfiltered;
    bool has_entered; /* some ray has been in an instance */
    /* Whether near children come first. Until it is set, every key is zero. */
    bool ordered;
    const whereabouts *last_stop;
    whereabouts stops[MOST_STOPS]; /* the levels come first */
    const body_record *ground;     /* or NULL; see ground.h */
    tree_node root_over_ground;
    flyer flyers[FLIGHT_SIZE];
} flight;

STILL_INLINE size_t list_length(const flight *f, size_t kind)
{
    return (uint8_t)(f->lengths >> 8 * kind);
}

STILL_INLINE flyer **list_of(flight *f, size_t kind)
{
    return f->lists + kind * LIST_ROOM;
}

/* Empties a list and returns its length. A pass may add to the list that it is reading, since each
 * ray adds at most itself. */
STILL_INLINE size_t list_take(flight *f, size_t kind)
{
    size_t length = list_length(f, kind);
    f->lengths -= (uint64_t)length << 8 * kind;
    return length;
}

/* Copies the last eight of `length` rays, or all of them, and returns how many. Spare lanes repeat
 * the last. */
STILL_INLINE size_t last_eight(flyer **list, size_t length, flyer *rays[LANE_COUNT])
{
    size_t count = length < LANE_COUNT ? length : LANE_COUNT;
    flyer **end = list + length;
    for (size_t lane = 0; count < LANE_COUNT && lane < LANE_COUNT; lane++)
        end[lane] = end[-1];
    memcpy(rays, end - count, LANE_COUNT * sizeof *rays);
    return count;
}

STILL_INLINE const void *flyer_target(const flyer *ray, size_t kind)
{
    return ray->at.target - kind;
}

/* If `goes` is 1, sends a ray to the work at its `depth`; if it is 0, the ray joins no list.
 * Returns the new `lengths`. */
STILL_INLINE uint64_t flyer_go_on_if(flight *f, uint64_t lengths, flyer *ray, uint32_t goes)
{
    size_t ref = ray->refs[ray->depth];
    const char *target = ray->at.tree + ref;
    ray->at.target = target;
    tree_prefetch(target);
    /* A leaf of triangles, whose kind is odd, has one cache line more than a node. */
    prefetch(target + ref % 2 * (sizeof(triangle_leaf) - CACHE_LINE));
    size_t shift = ref * 8 & TREE_KIND_MASK * 8;
    f->lists[shift * (LIST_ROOM / 8) + (uint8_t)(lengths >> shift)] = ray;
    return lengths + ((uint64_t)goes << shift);
}

STILL_INLINE uint64_t flyer_pop(flight *f, uint64_t lengths, flyer *ray)
{
    ray->depth--;
    return flyer_go_on_if(f, lengths, ray, 1);
}

STILL_INLINE void pop_all(flight *f, flyer *const *rays, size_t count)
{
    uint64_t lengths = f->lengths;
    for (flyer *const *end = rays + count; rays < end; rays++)
        lengths = flyer_pop(f, lengths, *rays);
    f->lengths = lengths;
}

/* A bit for each entry from `from` on that is on the stack, unless it is among the first eight of
 * them and out of reach. */
STILL_INLINE uint64_t flyer_keeps(const flyer *ray, size_t from)
{
    _Static_assert(FLIGHT_STACK_SIZE + TREE_WIDTH < 64, "a bit for each entry");
    lanes limit = lanes_or(lanes_splat(ray->probe.reach), lanes_int_splat(TREE_WIDTH - 1));
    uint64_t far = lanes_bits(lanes_int_less(limit, lanes_load(ray->keys + from)));
    return ~far & (((uint64_t)1 << (ray->depth - from)) - 1);
}

/* Drops from the stack what a hit has put out of reach. */
STILL_INLINE void flyer_prune(flyer *ray)
{
    size_t kept = 0;
    size_t from = 0;
    do {
        uint32_t near = (uint8_t)flyer_keeps(ray, from);
        lanes packing = lanes_packing(near);
        lanes_store(ray->refs + kept, lanes_permute(lanes_load(ray->refs + from), packing));
        lanes_store(ray->keys + kept, lanes_permute(lanes_load(ray->keys + from), packing));
        kept += count_bits(near);
        from += LANE_COUNT;
    } while (STILL_UNLIKELY(from < ray->depth));
    ray->depth = (uint32_t)kept;
}

/* Its next pop will be its last. */
STILL_INLINE void flyer_land(const flight *f, flyer *ray)
{
    ray->depth = 1;
    ray->in_instance = false;
    ray->at.stop = f->last_stop;
}

/* After a step that may have found something. */
STILL_INLINE void flyer_settle(const flight *f, flyer *ray, probe_goal goal)
{
    if (goal == FIND_NEAREST) {
        if (f->ordered)
            flyer_prune(ray);
    } else if (probe_is_over(&ray->probe)) {
        flyer_land(f, ray);
    }
}

#endif
