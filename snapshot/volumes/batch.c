#include "snapshot/volumes/batch.h"

enum {
    /* Enough queries to repay the cost of a task. */
    LEAST_PIECE = 32
};

still_status still_volume_batch(const still_snapshot *snapshot, const still_filter *filter,
                                volume_batch *batch, size_t count, batch_piece *piece,
                                element_function *answer)
{
    search s;
    still_status status =
        batch->items || count == 0 ? search_begin(&s, snapshot, filter) : STILL_INVALID_ARGUMENT;
    if (status != STILL_OK) {
        for (size_t i = 0; i < count; i++)
            answer(NULL, batch, i);
        return status;
    }
    status = still_batch_run(&s, piece, batch, count, LEAST_PIECE);
    bool truncated = atomic_load_explicit(&batch->truncated, memory_order_relaxed);
    return status == STILL_OK && truncated ? STILL_TRUNCATED : status;
}
