/* What a snapshot is, and the home through which its memory returns to the world's thread. */
#ifndef SNAPSHOT_CAPTURE_CAPTURE_H
#define SNAPSHOT_CAPTURE_CAPTURE_H

#include "lib/world/store.h"
#include "snapshot/capture/snapshot.h"

typedef enum snapshot_kind {
    SNAPSHOT_CAPTURE,
    SNAPSHOT_VIEW,
    SNAPSHOT_BLEND,
} snapshot_kind;

struct still_snapshot {
    scene scene; /* first, for the queries */
    const tier_list *list;
    snapshot_kind kind;
    uint32_t slot_count, body_count;
    still_stamp stamp;
    const still_world *world; /* only in a view */
};

/* A snapshot that has references. */
typedef struct held_snapshot {
    pool_block block;
    struct capture_home *home;
    struct held_snapshot *next_returned;
    /* A capture's place among those of its world that are not yet recycled. */
    struct held_snapshot *next, **link;
    _Atomic bool abandoned;     /* by a rollback */
    const still_snapshot *base; /* of a blend, which borrows all its tiers but the last from it */
    /* In its own cache line, so that counting does not slow the readers of the rest. */
    alignas(CACHE_LINE) _Atomic size_t references;
    alignas(CACHE_LINE) still_snapshot snapshot;
    tier_list list;
} held_snapshot;

/* Outlives the world for as long as any of its snapshots does. */
typedef struct capture_home {
    world_observer observer; /* first, so that the world's pointer to it is one to the home */
    still_snapshot view;
    held_snapshot *captures;
    block_pool direct; /* keeps nothing, so any thread may use it */
    _Atomic size_t references;
    /* Stacks of snapshots whose last reference has gone; the home itself once the world has. */
    _Atomic(void *) returned_captures, returned_blends;
} capture_home;

STILL_INLINE held_snapshot *held_of(const still_snapshot *snapshot)
{
    return (held_snapshot *)((const char *)snapshot - offsetof(held_snapshot, snapshot));
}

/* How many of its tiers, from the first, it has no reference to. */
STILL_INLINE uint32_t borrowed_tiers(const held_snapshot *held)
{
    return held->base ? held->list.count - 1 : 0;
}

/* Gives `held`, whose list is set, its first reference. The caller fills in the rest. */
still_snapshot *still_snapshot_begin(held_snapshot *held, capture_home *home, snapshot_kind kind);

/* Frees the blends that have been released. Any thread. */
void still_home_free_blends(capture_home *home);

/* Visits the records of the snapshot's slots that were born after `serial`: all of them for 0. */
void still_snapshot_visit(const still_snapshot *snapshot, uint64_t serial, record_visitor *visit,
                          void *context);

#endif
