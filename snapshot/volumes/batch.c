#include "snapshot/volumes/checks.h"

typedef struct element_batch {
    element_function *answer;
    const void *batch;
    _Atomic bool truncated; /* apart from the statuses, so that it never hides an invalid element */
} element_batch;

static still_status answer_piece(const search *s, void *data, size_t count)
{
    element_batch *whole = data;
    still_status first = STILL_OK;
    for (size_t i = 0; i < count; i++) {
        still_status status = whole->answer(s, whole->batch, s->first_index + i);
        if (status == STILL_TRUNCATED)
            atomic_store_explicit(&whole->truncated, true, memory_order_relaxed);
        else if (first == STILL_OK)
            first = status;
    }
    return first;
}

still_status still_volume_batch(const still_snapshot *snapshot, const still_filter *filter,
                                const void *inputs, size_t count, element_function *answer,
                                const void *batch)
{
    search s;
    still_status status =
        inputs || count == 0 ? search_begin(&s, snapshot, filter) : STILL_INVALID_ARGUMENT;
    if (status != STILL_OK) {
        for (size_t i = 0; i < count; i++)
            answer(NULL, batch, i);
        return status;
    }
    element_batch whole = {answer, batch, false};
    status = still_batch_run(&s, answer_piece, &whole, count, VOLUME_BATCH_PIECE);
    bool truncated = atomic_load_explicit(&whole.truncated, memory_order_relaxed);
    return status == STILL_OK && truncated ? STILL_TRUNCATED : status;
}
