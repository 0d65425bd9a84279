/* The public sweeps. */
#include "lib/shape/convex/from_placed.h"
#include "snapshot/volumes/batch.h"

static still_status convex_check(const still_shape *shape, still_error *error)
{
    still_status status = still_shape_check(shape, error);
    if (status != STILL_OK || shape->kind <= STILL_SHAPE_HULL)
        return status;
    return still_fail(error, STILL_INVALID_ARGUMENT,
                      "a swept shape must be convex, not a mesh, heightfield or compound");
}

STILL_INLINE still_status place_sweep(const still_sweep *sweep, placed_shape *placed,
                                      still_error *error)
{
    if (!sweep)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the sweep is NULL");
    still_status status = place_query(&sweep->shape, &sweep->pose, convex_check, placed, error);
    if (status == STILL_OK)
        status = direction_check(sweep->direction, "the direction", error);
    return status != STILL_OK ? status : reach_check(sweep->reach, error);
}

still_status still_sweep_explain(const still_sweep *sweep, const still_filter *filter,
                                 still_error *error)
{
    still_status status = explain_begin(filter, error);
    placed_shape placed;
    return status != STILL_OK ? status : place_sweep(sweep, &placed, error);
}

STILL_INLINE void stage_sweep(const void *item, staged_query *staged)
{
    const still_sweep *sweep = item;
    placed_shape placed = {0}; /* or gcc -Os doubts that it gets set */
    staged->status = place_sweep(sweep, &placed, NULL);
    if (staged->status != STILL_OK)
        return;
    dvec3 direction = vec3_widen(sweep->direction);
    staged->direction = dvec3_scale(direction, 1 / dvec3_length(direction));
    convex_from_placed(&staged->shape, &placed, NULL);
}

STILL_INLINE still_status cast(const search *s, const still_sweep *sweep, size_t index,
                               const staged_query *staged, still_hit *hit)
{
    volume_request request = request_begin(s, sweep->ignore, index);
    STILL_ISA_PICK(still_search_sweep)
    (&request, &staged->shape, &staged->direction, sweep->reach, hit);
    return STILL_OK;
}

still_status still_shapecast(const still_snapshot *snapshot, const still_sweep *sweep,
                             const still_filter *filter, still_hit *hit)
{
    search s;
    still_status status = hit_search_begin(&s, snapshot, filter, hit);
    if (status != STILL_OK)
        return status;
    staged_query staged;
    stage_sweep(sweep, &staged);
    return staged.status != STILL_OK ? refuse_hit(staged.status, hit)
                                     : cast(&s, sweep, 0, &staged, hit);
}

typedef struct sweep_batch {
    volume_batch base;
    still_hit *hits;
} sweep_batch;

STILL_INLINE still_status cast_element(const search *s, const volume_batch *data, size_t i,
                                       const staged_query *staged)
{
    still_hit *hit = &((const sweep_batch *)data)->hits[i];
    if (staged->status != STILL_OK)
        return refuse_hit(staged->status, hit);
    prefetch(hit + 1);
    return cast(s, (const still_sweep *)data->items + i, i - s->first_index, staged, hit);
}

static still_status cast_piece(const search *s, void *batch, size_t count)
{
    return answer_elements(s, batch, count, sizeof(still_sweep), stage_sweep, cast_element);
}

still_status still_shapecast_batch(const still_snapshot *snapshot, const still_sweep *sweeps,
                                   size_t count, const still_filter *filter, still_hit *hits)
{
    if (!hits && count > 0)
        return STILL_INVALID_ARGUMENT;
    sweep_batch batch = {VOLUME_BATCH(still_sweep, sweeps, pose.position), hits};
    return run_volume_batch(snapshot, filter, &batch.base, count, cast_piece, stage_sweep,
                            cast_element);
}

still_status still_shapecast_all(const still_snapshot *snapshot, const still_sweep *sweep,
                                 const still_filter *filter, still_hit *hits, size_t capacity,
                                 size_t *written)
{
    search s;
    result_list list = {.items = hits, .capacity = capacity};
    still_status status = list_begin(&s, snapshot, filter, &list, written);
    if (status != STILL_OK)
        return status;
    staged_query staged;
    stage_sweep(sweep, &staged);
    if (staged.status != STILL_OK)
        return staged.status;
    volume_request request = request_begin(&s, sweep->ignore, 0);
    STILL_ISA_PICK(still_search_each)
    (&request, &staged.shape, &staged.direction, sweep->reach, &list);
    return list_end(&list, written);
}
