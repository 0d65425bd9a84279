/* Bodies in tiers, as the query engine reads them. Snapshots, interpolated snapshots and views of
 * the live world are all one of these. */
#ifndef LIB_SCENE_SCENE_H
#define LIB_SCENE_SCENE_H

#include "lib/shape/geometry.h"

#include <stdatomic.h>

enum body_flags {
    BODY_ENABLED = 1 << 0, /* clear in a disabled body and in a freed slot */
    BODY_SENSOR = 1 << 1,
    BODY_ALIVE = 1 << 2, /* clear in a freed slot, which keeps only its last generation */
};

/* One version of one slot, in two cache lines: all that a kernel tests is in the first.
 * Everything but `departed` is fixed once a snapshot holds it. */
typedef struct body_record {
    alignas(64) placed_shape placed; /* placed.tag holds the layers */
    uint32_t slot, generation;
    uint64_t user;
    still_material material;
    uint32_t flags; /* body_flags */
    uint32_t jumps; /* counts teleports: only versions with equal counts are blended */
    uint64_t born;  /* the serial of the capture that first held this version */
    /* The serial of the first capture that no longer holds it, or UINT64_MAX. The world's thread
     * writes it once, with a serial later than any capture that exists, so a reader that races with
     * the write decides the same either way. */
    _Atomic uint64_t departed;
    /* For the world's thread alone. */
    uint32_t source;    /* where the record that this one replaces or copies lies */
    bool owns_geometry; /* it is staged, and its geometry came from no tier */
} body_record;

/* Copies a version that has not departed. Other threads must not assign a shared record whole,
 * because the world's thread may be writing its tail. */
STILL_INLINE void record_copy(body_record *to, const body_record *from)
{
    memcpy(to, from, offsetof(body_record, departed));
    atomic_init(&to->departed, UINT64_MAX);
    to->owns_geometry = false;
}

STILL_INLINE void prefetch_record(const body_record *record)
{
    prefetch(record);
    prefetch(&record->born);
}

/* The leaves of `tree` are records, which lie in the same block, each with its own box in its
 * parent's lane. */
typedef struct scene_tier {
    const char *tree;
    tree_ref root; /* a node, or TREE_END */
    /* Every record that a query could find is among these, `level` too. */
    uint32_t record_count;
    const body_record *records;
    /* NULL, or an enabled mesh or heightfield with no offset, rotation or scale, at the origin,
     * that is left out of the tree: walks go straight into its own. */
    const body_record *level;
} scene_tier;

enum {
    SCENE_MAX_TIERS = 16
};

typedef struct scene {
    uint64_t world, token; /* for owners */
    uint64_t serial;       /* see scene_holds */
    uint64_t born_by;      /* the serial, except in an interpolated scene */
    uint32_t tier_count;
    const scene_tier *tiers; /* largest first */
} scene;

/* Tiers are shared between captures, so they also have records that this one does not hold. */
STILL_INLINE bool scene_holds(const scene *in, const body_record *record)
{
    return (record->born <= in->born_by) &
           (atomic_load_explicit(&record->departed, memory_order_relaxed) > in->serial);
}

STILL_INLINE still_owner scene_owner(const scene *in, const body_record *record)
{
    return (still_owner){in->world, in->token, record->slot, record->generation};
}

#endif
