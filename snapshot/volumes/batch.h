/* Runs a batch of overlaps, sweeps or nearest points. */
#ifndef SNAPSHOT_VOLUMES_BATCH_H
#define SNAPSHOT_VOLUMES_BATCH_H

#include "snapshot/volumes/checks.h"

enum {
    /* Enough queries to repay the cost of a task. */
    VOLUME_LEAST_PIECE = 32
};

/* The front of each kind of batch. */
typedef struct volume_batch {
    const void *items;      /* the caller's queries; may be NULL only if there are none */
    size_t start_at;        /* where in an item the point lies that its query starts from */
    _Atomic bool truncated; /* apart from the statuses, so that it never hides an invalid element */
} volume_batch;

#define VOLUME_BATCH(type, items, start)    \
    {                                       \
        items, offsetof(type, start), false \
    }

/* A query that is checked and set up, as far as that takes no snapshot. */
typedef struct staged_query {
    still_status status;
    placed_shape placed; /* of an overlap */
    convex shape;        /* of a sweep */
    dvec3 direction;
} staged_query;

typedef void stage_function(const void *item, staged_query *staged);

/* Answers one element of a batch or, unless its status is STILL_OK, clears its outputs without a
 * look at `s` or the items. `element` counts from the start of the whole batch. */
typedef still_status element_function(const search *s, const volume_batch *batch, size_t element,
                                      const staged_query *staged);

/* The body of a batch_piece. Each kind has its own copy, so that an element costs no call.
 *
 * Setting a query up is one long chain of roots and quotients. Done an element ahead, it overlaps
 * the search before it. */
STILL_INLINE still_status answer_elements(const search *s, volume_batch *batch, size_t count,
                                          size_t item_size, stage_function *stage,
                                          element_function *answer)
{
    if (count == 0)
        return STILL_OK;
    still_status first = STILL_OK;
    bool scouts = count >= SCOUT_GROUP / 2 && STILL_ISA_PICK(still_repays_scouting)(s->scene);
    const char *item = (const char *)batch->items + s->first_index * item_size;
    staged_query staged[2];
    stage(item, &staged[0]);
    for (size_t i = 0; i < count; i++, item += item_size) {
        if (STILL_UNLIKELY(scouts) && i % SCOUT_GROUP == 0) {
            const void *start = item + batch->start_at;
            STILL_ISA_PICK(still_scout)(s->scene, start, item_size, count - i);
        }
        if (i + 3 < count) {
            prefetch(item + 3 * item_size);
            prefetch(item + 4 * item_size - 1);
        }
        if (i + 1 < count)
            stage(item + item_size, &staged[~i & 1]);
        still_status status = answer(s, batch, s->first_index + i, &staged[i & 1]);
        if (STILL_LIKELY(status == STILL_OK))
            continue;
        if (status == STILL_TRUNCATED)
            atomic_store_explicit(&batch->truncated, true, memory_order_relaxed);
        else if (first == STILL_OK)
            first = status;
    }
    return first;
}

/* Runs a batch whose outputs exist. `piece` is answer_elements with `stage` and `answer`. */
STILL_INLINE still_status run_volume_batch(const still_snapshot *snapshot,
                                           const still_filter *filter, volume_batch *batch,
                                           size_t count, batch_piece *piece, stage_function *stage,
                                           element_function *answer)
{
    search s;
    still_status status =
        batch->items || count == 0 ? search_begin(&s, snapshot, filter) : STILL_INVALID_ARGUMENT;
    if (STILL_UNLIKELY(status != STILL_OK)) {
        for (size_t i = 0; i < count; i++)
            answer(NULL, batch, i, &(staged_query){.status = status});
        return status;
    }
    /* Nothing would repay the loop's set-up. */
    if (count == 1) {
        staged_query staged;
        stage(batch->items, &staged);
        return answer(&s, batch, 0, &staged);
    }
    status = s.filter->executor ? still_batch_run(&s, piece, batch, count, VOLUME_LEAST_PIECE)
                                : piece(&s, batch, count);
    bool truncated = atomic_load_explicit(&batch->truncated, memory_order_relaxed);
    return status == STILL_OK && truncated ? STILL_TRUNCATED : status;
}

#endif
