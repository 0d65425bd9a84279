/* The public sweeps. */
#include "snapshot/volumes/checks.h"

STILL_INLINE still_status sweep_check(const still_sweep *sweep, still_error *error)
{
    if (!sweep)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the sweep is NULL");
    still_status status = still_shape_check(&sweep->shape, error);
    if (status != STILL_OK)
        return status;
    if (sweep->shape.kind > STILL_SHAPE_HULL)
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "a swept shape must be convex, not a mesh, heightfield or compound");
    status = pose_check(sweep->pose, error);
    if (status == STILL_OK)
        status = direction_check(sweep->direction, "the direction", error);
    return status != STILL_OK ? status : reach_check(sweep->reach, error);
}

still_status still_sweep_explain(const still_sweep *sweep, const still_filter *filter,
                                 still_error *error)
{
    still_status status = explain_begin(filter, error);
    return status != STILL_OK ? status : sweep_check(sweep, error);
}

/* Gives the unit direction. */
STILL_INLINE dvec3 sweep_prepare(const still_sweep *sweep, convex *shape)
{
    placed_shape placed = still_place(&sweep->shape, sweep->pose);
    still_convex_from_placed(shape, &placed, NULL);
    dvec3 direction = vec3_widen(sweep->direction);
    return dvec3_scale(direction, 1 / dvec3_length(direction));
}

STILL_INLINE still_status cast(const search *s, const still_sweep *sweep, size_t index,
                               still_hit *hit)
{
    still_status status = sweep_check(sweep, NULL);
    if (status != STILL_OK) {
        hit_clear(hit);
        return status;
    }
    volume_request request = request_begin(s, sweep->ignore, index);
    convex shape;
    dvec3 direction = sweep_prepare(sweep, &shape);
    STILL_ISA_PICK(still_search_sweep)(&request, &shape, direction, sweep->reach, hit);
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
    const still_sweep *sweeps;
    still_hit *hits;
} sweep_batch;

static still_status cast_element(const search *s, const void *data, size_t i)
{
    const sweep_batch *batch = data;
    if (s)
        return cast(s, &batch->sweeps[i], i - s->first_index, &batch->hits[i]);
    hit_clear(&batch->hits[i]);
    return STILL_INVALID_ARGUMENT;
}

still_status still_shapecast_batch(const still_snapshot *snapshot, const still_sweep *sweeps,
                                   size_t count, const still_filter *filter, still_hit *hits)
{
    if (!hits && count > 0)
        return STILL_INVALID_ARGUMENT;
    return still_volume_batch(snapshot, filter, sweeps, count, cast_element,
                              &(sweep_batch){sweeps, hits});
}

still_status still_shapecast_all(const still_snapshot *snapshot, const still_sweep *sweep,
                                 const still_filter *filter, still_hit *hits, size_t capacity,
                                 size_t *written)
{
    search s;
    result_list list = {.items = hits, .capacity = capacity};
    still_status status = list_begin(&s, snapshot, filter, &list, written);
    if (status == STILL_OK)
        status = sweep_check(sweep, NULL);
    if (status != STILL_OK)
        return status;
    volume_request request = request_begin(&s, sweep->ignore, 0);
    convex shape;
    dvec3 direction = sweep_prepare(sweep, &shape);
    STILL_ISA_PICK(still_search_each)(&request, &shape, &direction, sweep->reach, &list);
    return list_end(&list, written);
}
