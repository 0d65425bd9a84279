/* A block of records with a tree over them, frozen once a snapshot holds it. */
#ifndef LIB_SCENE_TIER_H
#define LIB_SCENE_TIER_H

#include "index/quick/quick.h"
#include "lib/scene/roster.h"

enum {
    /* The most in one scene, not counting the one that a view or an interpolation adds. */
    TIER_LIMIT = SCENE_MAX_TIERS - 1,
    /* How many records, or entries of the level below, an entry of `births` covers. */
    BIRTH_BITS = 4,
    BIRTH_FAN = 1 << BIRTH_BITS,
};

typedef struct tier {
    pool_block block;
    _Atomic size_t references;
    scene_tier walked;
    char *tree;
    body_record *records;
    uint32_t count;    /* walked.record_count, and then any that no query can find */
    uint32_t capacity; /* of records */
    roster *roster;
    uint64_t oldest, newest; /* no record was born outside these serials */
    /* In a resting tier: the latest birth among each BIRTH_FAN records, then among each BIRTH_FAN
     * of those, and so on. It lets a diff skip what is old. */
    uint64_t *births;
} tier;

/* Room for the quick builder's nodes, and for those that single edits add. */
STILL_INLINE uint32_t moving_node_capacity(uint32_t capacity)
{
    return capacity / 3 + 4;
}

/* Empty and with one reference, or NULL. A moving tier has its records first and then its nodes. */
tier *still_tier_make_moving(block_pool *pool, uint32_t capacity);

/* Likewise, with the nodes first. */
tier *still_tier_make_resting(block_pool *pool, uint32_t capacity, uint32_t node_count);

/* Builds a moving tier's tree over all its records but `level`, which may be STILL_NO_INDEX. The
 * builder has their boxes. */
void still_tier_index(tier *moving, quick_tree *builder, bool same_bodies, uint32_t level);

/* Enters the birth of a resting tier's next record, records[count], and counts it. */
void still_tier_append(tier *resting);

/* Accepts NULL. */
void still_tier_release(tier *released, block_pool *pool);

typedef void record_visitor(void *context, const body_record *record);

/* Visits the records that `in` holds and that were born after `serial`. */
void still_tier_visit_since(const tier *visited, const scene *in, uint64_t serial,
                            record_visitor *visit, void *context);

/* Whether `record` may be scene_tier::level, and is larger than `best`, which may be NULL. */
STILL_INLINE bool is_better_level(const body_record *record, const body_record *best)
{
    const placed_shape *placed = &record->placed;
    return placed_leaf_kind(placed) == LEAF_SURFACE && record->flags & BODY_ENABLED &&
           vec3_within(placed->position, 0) && quat_is_identity(placed->rotation) &&
           !placed_is_scaled(placed) &&
           (!best || placed->geometry->radius > best->placed.geometry->radius);
}

/* What the boxes of eight records need besides their poses. Every shape fits a box with rounded
 * edges in its own frame, and a ball about its position. */
typedef struct envelope_block {
    alignas(32) float centre[3][TREE_WIDTH];
    float half[3][TREE_WIDTH], rounding[TREE_WIDTH];
    /* The ball's radius; or infinity where still_placed_bounds may reach past it; or minus
     * infinity, which gives a disabled body an empty box. */
    float cut[TREE_WIDTH];
    float pad[TREE_WIDTH]; /* all of it that does not depend on the position */
    tree_ref refs[TREE_WIDTH];
} envelope_block;

/* Working the envelopes out is most of a box's cost, and moving changes none of them. */
typedef struct envelope_cache {
    envelope_block *blocks;
    uint32_t known; /* how many records, from the first, have theirs in it */
} envelope_cache;

/* Writes the padded boxes and references of records `first` to `end` - 1 of a moving tier, from
 * boxes[0] on. They are looser than still_placed_tree_bounds for hulls, cylinders and cones. With a
 * cache, `first` is a multiple of eight, and the cache knows the records before it. */
typedef void record_boxes_function(const body_record *records, uint32_t first, uint32_t end,
                                   envelope_cache *cache, quick_box *boxes);
STILL_ISA_DECLARE(record_boxes_function, still_record_boxes);

/* The same for eight placed shapes anywhere, without the references. */
typedef void eight_boxes_function(const void *const shapes[TREE_WIDTH],
                                  void *const boxes[TREE_WIDTH]);
STILL_ISA_DECLARE(eight_boxes_function, still_eight_boxes);

#endif
