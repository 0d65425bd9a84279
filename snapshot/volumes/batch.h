/* Runs a batch of overlaps, sweeps or nearest points. */
#ifndef SNAPSHOT_VOLUMES_BATCH_H
#define SNAPSHOT_VOLUMES_BATCH_H

#include "snapshot/volumes/checks.h"

/* The front of each kind of batch. */
typedef struct volume_batch {
    const void *items; /* the caller's queries; may be NULL only if there are none */
    size_t item_size;
    size_t start_at;        /* where in an item the point lies that its query starts from */
    _Atomic bool truncated; /* apart from the statuses, so that it never hides an invalid element */
} volume_batch;

#define VOLUME_BATCH(type, items, start)                  \
    {                                                     \
        items, sizeof(type), offsetof(type, start), false \
    }

/* Answers one element of a batch, and clears its outputs if it is invalid. `element` counts from
 * the start of the whole batch. With no search, it only clears them. */
typedef still_status element_function(const search *s, const volume_batch *batch, size_t element);

/* The body of a batch_piece. Each kind has its own copy, so that an element costs no call. */
STILL_INLINE still_status answer_elements(const search *s, volume_batch *batch, size_t count,
                                          element_function *answer)
{
    still_status first = STILL_OK;
    bool scouts = count >= SCOUT_GROUP / 2 && STILL_ISA_PICK(still_repays_scouting)(s->scene);
    for (size_t i = 0; i < count; i++) {
        const char *item = (const char *)batch->items + (s->first_index + i) * batch->item_size;
        if (scouts && i % SCOUT_GROUP == 0) {
            const void *start = item + batch->start_at;
            STILL_ISA_PICK(still_scout)(s->scene, start, batch->item_size, count - i);
        }
        if (i + 2 < count) {
            prefetch(item + 2 * batch->item_size);
            prefetch(item + 3 * batch->item_size - 1);
        }
        still_status status = answer(s, batch, s->first_index + i);
        if (STILL_UNLIKELY(status == STILL_TRUNCATED))
            atomic_store_explicit(&batch->truncated, true, memory_order_relaxed);
        else if (first == STILL_OK)
            first = status;
    }
    return first;
}

/* Runs a batch whose outputs exist. `piece` is answer_elements with `answer`. */
still_status still_volume_batch(const still_snapshot *snapshot, const still_filter *filter,
                                volume_batch *batch, size_t count, batch_piece *piece,
                                element_function *answer);

#endif
