/* Spreads a batch over the host's executor. */
#include "index/base/tasks.h"
#include "snapshot/entry.h"

enum {
    /* Several for each worker, to even out the load, and few enough to keep on the stack. */
    MOST_PIECES = 128
};

typedef struct spread_batch {
    const search *whole;
    batch_piece *piece;
    void *data;
    size_t count, piece_size;
    still_status statuses[MOST_PIECES];
    still_query_stats stats[MOST_PIECES];
} spread_batch;

static void run_piece(void *data, size_t index)
{
    spread_batch *batch = data;
    size_t first = index * batch->piece_size;
    size_t left = batch->count - first;

    still_query_stats stats = {0};
    still_filter filter = *batch->whole->filter;
    filter.stats = filter.stats ? &stats : NULL;
    filter.executor = NULL;
    search part = {batch->whole->scene, &filter, batch->whole->first_index + first};
    batch->statuses[index] =
        batch->piece(&part, batch->data, left < batch->piece_size ? left : batch->piece_size);
    batch->stats[index] = stats;
}

/* Not inlined, so that a batch with no executor does not pay for this frame. */
static STILL_NOINLINE still_status spread(const search *s, batch_piece *piece, void *data,
                                          size_t count, size_t piece_size)
{
    spread_batch batch = {
        .whole = s, .piece = piece, .data = data, .count = count, .piece_size = piece_size};
    size_t pieces = (count + piece_size - 1) / piece_size;
    run_tasks(s->filter->executor, run_piece, &batch, pieces);

    still_status status = STILL_OK;
    for (size_t i = 0; i < pieces; i++) {
        status = status == STILL_OK ? batch.statuses[i] : status;
        if (s->filter->stats)
            stats_add(s->filter->stats, &batch.stats[i]);
    }
    return status;
}

still_status still_batch_run(const search *s, batch_piece *piece, void *data, size_t count,
                             size_t least_piece)
{
    if (!s->filter->executor || count < 2 * least_piece)
        return piece(s, data, count);
    size_t even_share = count / MOST_PIECES + 1;
    return spread(s, piece, data, count,
                  (even_share + least_piece - 1) / least_piece * least_piece);
}
