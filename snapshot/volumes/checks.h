/* What the overlaps, sweeps and nearest points share on their way to the engine. */
#ifndef SNAPSHOT_VOLUMES_CHECKS_H
#define SNAPSHOT_VOLUMES_CHECKS_H

#include "lib/scene/volume/volume.h"
#include "snapshot/entry.h"

#include <stillframe/volume.h>

/* Counts a valid query, and names it for the engine. */
STILL_INLINE volume_request request_begin(const search *s, still_body ignore, size_t index)
{
    still_query_stats *stats = s->filter->stats;
    if (STILL_UNLIKELY(stats)) {
        stats->queries++;
        stats->admitted += !search_has_flag(s, STILL_LINEAR_SCAN);
    }
    return (volume_request){s, ignore, index};
}

STILL_INLINE still_status reach_check(float reach, still_error *error)
{
    return isnan(reach) ? still_fail(error, STILL_INVALID_ARGUMENT, "the reach is NaN") : STILL_OK;
}

/* Checks a shape for one kind of query, which takes any primitive. */
typedef still_status shape_check_function(const still_shape *shape, still_error *error);

/* Checks a query's shape and pose, and puts them together. */
STILL_INLINE still_status place_query(const still_shape *shape, const still_pose *pose,
                                      shape_check_function *check, placed_shape *placed,
                                      still_error *error)
{
    bool is_plain = shape_is_plain(shape);
    still_status status = STILL_LIKELY(is_plain) ? STILL_OK : check(shape, error);
    if (status == STILL_OK)
        status = pose_check(*pose, error);
    if (status != STILL_OK)
        return status;
    if (STILL_LIKELY(is_plain))
        place_bare(placed, shape, pose);
    else
        *placed = still_place(shape, *pose);
    return STILL_OK;
}

/* Starts an `_explain` call. The filter comes first, as it does in a query. */
STILL_INLINE still_status explain_begin(const still_filter *filter, still_error *error)
{
    succeed(error);
    return still_filter_check(filter, error);
}

STILL_INLINE still_status refuse_hit(still_status status, still_hit *hit)
{
    hit_clear(hit);
    return status;
}

/* Starts a query that writes one hit, which it clears only if it fails. */
STILL_INLINE still_status hit_search_begin(search *s, const still_snapshot *snapshot,
                                           const still_filter *filter, still_hit *hit)
{
    if (!hit)
        return STILL_INVALID_ARGUMENT;
    still_status status = search_begin(s, snapshot, filter);
    return status != STILL_OK ? refuse_hit(status, hit) : STILL_OK;
}

/* Starts a query that writes a list, whose count it clears. */
STILL_INLINE still_status list_begin(search *s, const still_snapshot *snapshot,
                                     const still_filter *filter, const result_list *list,
                                     size_t *written)
{
    if (!written)
        return STILL_INVALID_ARGUMENT;
    *written = 0;
    return list->items || list->capacity == 0 ? search_begin(s, snapshot, filter)
                                              : STILL_INVALID_ARGUMENT;
}

STILL_INLINE still_status list_end(const result_list *list, size_t *written)
{
    *written = list->count;
    return list->truncated ? STILL_TRUNCATED : STILL_OK;
}

#endif
