/* What every public query does before it reaches the engine. */
#ifndef SNAPSHOT_ENTRY_H
#define SNAPSHOT_ENTRY_H

#include "index/base/error.h"
#include "lib/scene/search.h"

/* Every kind of still_snapshot starts with its scene. */
STILL_INLINE const scene *snapshot_scene(const still_snapshot *snapshot)
{
    return (const scene *)snapshot;
}

extern const still_filter still_default_filter;

/* NULL is valid. */
still_status still_filter_check(const still_filter *filter, still_error *error);

STILL_INLINE still_status search_begin(search *s, const still_snapshot *snapshot,
                                       const still_filter *filter)
{
    *s = (search){snapshot_scene(snapshot), &still_default_filter, 0};
    if (STILL_UNLIKELY(!snapshot))
        return STILL_INVALID_ARGUMENT;
    if (!filter)
        return STILL_OK;
    s->filter = filter;
    return still_filter_check(filter, NULL);
}

/* Answers `count` elements, from s->first_index on, and returns the first status that is not OK. */
typedef still_status batch_piece(const search *s, void *data, size_t count);

/* Runs a batch, spread over the filter's executor if it has one and there are at least two pieces
 * of `least_piece` elements. Gives the status and the statistics that one piece would have. */
still_status still_batch_run(const search *s, batch_piece *piece, void *data, size_t count,
                             size_t least_piece);

#endif
