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

STILL_INLINE dvec3 unit_direction(const still_sweep *sweep)
{
    dvec3 direction = vec3_widen(sweep->direction);
    return dvec3_scale(direction, 1 / dvec3_length(direction));
}

STILL_INLINE still_status cast(const search *s, const still_sweep *sweep, size_t index,
                               still_hit *hit)
{
    placed_shape placed;
    still_status status = place_sweep(sweep, &placed, NULL);
    if (status != STILL_OK) {
        hit_clear(hit);
        return status;
    }
    volume_request request = request_begin(s, sweep->ignore, index);
    convex shape;
    dvec3 direction = unit_direction(sweep);
    convex_from_placed(&shape, &placed, NULL);
    STILL_ISA_PICK(still_search_sweep)(&request, &shape, &direction, sweep->reach, hit);
    return STILL_OK;
}

still_status still_shapecast(const still_snapshot *snapshot, const still_sweep *sweep,
                             const still_filter *filter, still_hit *hit)
{
    search s;
    still_status status = hit_search_begin(&s, snapshot, filter, hit);
    return status != STILL_OK ? status : cast(&s, sweep, 0, hit);
}

typedef struct sweep_batch {
    volume_batch base;
    still_hit *hits;
} sweep_batch;

STILL_INLINE still_status cast_element(const search *s, const volume_batch *data, size_t i)
{
    const sweep_batch *batch = (const sweep_batch *)data;
    if (s)
        return cast(s, (const still_sweep *)data->items + i, i - s->first_index, &batch->hits[i]);
    hit_clear(&batch->hits[i]);
    return STILL_INVALID_ARGUMENT;
}

static still_status cast_piece(const search *s, void *batch, size_t count)
{
    return answer_elements(s, batch, count, cast_element);
}

still_status still_shapecast_batch(const still_snapshot *snapshot, const still_sweep *sweeps,
                                   size_t count, const still_filter *filter, still_hit *hits)
{
    if (!hits && count > 0)
        return STILL_INVALID_ARGUMENT;
    sweep_batch batch = {VOLUME_BATCH(still_sweep, sweeps, pose.position), hits};
    return still_volume_batch(snapshot, filter, &batch.base, count, cast_piece, cast_element);
}

still_status still_shapecast_all(const still_snapshot *snapshot, const still_sweep *sweep,
                                 const still_filter *filter, still_hit *hits, size_t capacity,
                                 size_t *written)
{
    search s;
    result_list list = {.items = hits, .capacity = capacity};
    still_status status = list_begin(&s, snapshot, filter, &list, written);
    placed_shape placed;
    if (status == STILL_OK)
        status = place_sweep(sweep, &placed, NULL);
    if (status != STILL_OK)
        return status;
    volume_request request = request_begin(&s, sweep->ignore, 0);
    convex shape;
    dvec3 direction = unit_direction(sweep);
    still_convex_from_placed(&shape, &placed, NULL);
    STILL_ISA_PICK(still_search_each)(&request, &shape, &direction, sweep->reach, &list);
    return list_end(&list, written);
}
