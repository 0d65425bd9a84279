/* The public queries from a point. */
#include "snapshot/volumes/batch.h"

STILL_INLINE still_status vicinity_check(still_vec3 point, float reach, still_error *error)
{
    still_status status = point_check(point, "the point", error);
    return status != STILL_OK ? status : reach_check(reach, error);
}

still_status still_point_explain(still_vec3 point, float reach, const still_filter *filter,
                                 still_error *error)
{
    still_status status = explain_begin(filter, error);
    return status != STILL_OK ? status : vicinity_check(point, reach, error);
}

STILL_INLINE still_status measure_single(const still_snapshot *snapshot, const still_vec3 *point,
                                         float reach, const still_filter *filter,
                                         point_function *find, still_hit *hit)
{
    search s;
    still_status status = hit_search_begin(&s, snapshot, filter, hit);
    if (status != STILL_OK)
        return status;
    status = vicinity_check(*point, reach, NULL);
    if (status != STILL_OK)
        return refuse_hit(status, hit);
    volume_request request = request_begin(&s, (still_body){0, 0}, 0);
    find(&request, point, reach, hit);
    return STILL_OK;
}

still_status still_nearest(const still_snapshot *snapshot, still_vec3 point, float reach,
                           const still_filter *filter, still_hit *hit)
{
    return measure_single(snapshot, &point, reach, filter, STILL_ISA_PICK(still_search_nearest),
                          hit);
}

still_status still_signed_distance(const still_snapshot *snapshot, still_vec3 point, float reach,
                                   const still_filter *filter, still_hit *hit)
{
    return measure_single(snapshot, &point, reach, filter, STILL_ISA_PICK(still_search_signed),
                          hit);
}

typedef struct nearest_batch {
    volume_batch base;
    still_hit *hits;
} nearest_batch;

STILL_INLINE void stage_vicinity(const void *item, staged_query *staged)
{
    const still_vicinity *around = item;
    staged->status = vicinity_check(around->point, around->reach, NULL);
}

STILL_INLINE still_status nearest_element(const search *s, const volume_batch *data, size_t i,
                                          const staged_query *staged)
{
    still_hit *hit = &((const nearest_batch *)data)->hits[i];
    if (staged->status != STILL_OK)
        return refuse_hit(staged->status, hit);
    const still_vicinity *around = (const still_vicinity *)data->items + i;
    volume_request request = request_begin(s, around->ignore, i - s->first_index);
    prefetch(hit + 1);
    STILL_ISA_PICK(still_search_nearest)(&request, &around->point, around->reach, hit);
    return STILL_OK;
}

static still_status nearest_piece(const search *s, void *batch, size_t count)
{
    return answer_elements(s, batch, count, sizeof(still_vicinity), stage_vicinity,
                           nearest_element);
}

still_status still_nearest_batch(const still_snapshot *snapshot, const still_vicinity *points,
                                 size_t count, const still_filter *filter, still_hit *hits)
{
    if (!hits && count > 0)
        return STILL_INVALID_ARGUMENT;
    nearest_batch batch = {VOLUME_BATCH(still_vicinity, points, point), hits};
    return run_volume_batch(snapshot, filter, &batch.base, count, nearest_piece, stage_vicinity,
                            nearest_element);
}

still_status still_nearest_k(const still_snapshot *snapshot, still_vec3 point, float reach,
                             const still_filter *filter, still_hit *hits, size_t k, size_t *written)
{
    search s;
    result_list list = {.items = hits, .capacity = k};
    still_status status = list_begin(&s, snapshot, filter, &list, written);
    if (status == STILL_OK)
        status = vicinity_check(point, reach, NULL);
    if (status != STILL_OK)
        return status;
    volume_request request = request_begin(&s, (still_body){0, 0}, 0);
    convex shape;
    convex_from_point(&shape, vec3_widen(point));
    STILL_ISA_PICK(still_search_each)(&request, &shape, NULL, reach, &list);
    *written = list.count;
    return STILL_OK;
}

still_status still_contains(const still_snapshot *snapshot, still_vec3 point,
                            const still_filter *filter, still_match *matches, size_t capacity,
                            size_t *written)
{
    search s;
    result_list list = {.items = matches, .capacity = capacity};
    still_status status = list_begin(&s, snapshot, filter, &list, written);
    if (status == STILL_OK)
        status = vicinity_check(point, 0, NULL);
    if (status != STILL_OK)
        return status;
    volume_request request = request_begin(&s, (still_body){0, 0}, 0);
    STILL_ISA_PICK(still_search_contains)(&request, point, &list);
    return list_end(&list, written);
}
