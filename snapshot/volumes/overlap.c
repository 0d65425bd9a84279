/* The public overlaps. */
#include "index/base/memory.h"
#include "lib/shape/compound.h"
#include "snapshot/volumes/batch.h"

static bool has_surface(int kind, const still_geometry *geometry)
{
    if (kind != STILL_SHAPE_COMPOUND)
        return kind == STILL_SHAPE_MESH || kind == STILL_SHAPE_HEIGHTFIELD;
    const compound_geometry *compound = as_compound(geometry);
    for (uint32_t i = 0; i < compound->part_count; i++)
        if (has_surface((int)compound->parts[i].kind, compound->parts[i].geometry))
            return true;
    return false;
}

static still_status solid_check(const still_shape *shape, still_error *error)
{
    still_status status = still_shape_check(shape, error);
    if (status != STILL_OK)
        return status;
    if (shape->geometry && has_surface(shape->kind, shape->geometry))
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the query's shape must be convex or a compound of convex shapes, but "
                          "it is or holds a mesh or heightfield");
    return STILL_OK;
}

still_status still_overlap_explain(still_shape shape, still_pose pose, const still_filter *filter,
                                   still_error *error)
{
    still_status status = explain_begin(filter, error);
    placed_shape placed;
    return status != STILL_OK ? status : place_query(&shape, &pose, solid_check, &placed, error);
}

STILL_INLINE still_status list_placed(const search *s, const placed_shape *placed,
                                      still_body ignore, size_t index, shape_list_function *find,
                                      result_list *list, size_t *written)
{
    volume_request request = request_begin(s, ignore, index);
    find(&request, placed, list);
    return list_end(list, written);
}

STILL_INLINE still_status list_single(const still_snapshot *snapshot, const still_shape *shape,
                                      const still_pose *pose, const still_filter *filter,
                                      shape_list_function *find, result_list list, size_t *written)
{
    search s;
    placed_shape placed;
    still_status status = list_begin(&s, snapshot, filter, &list, written);
    if (status == STILL_OK)
        status = place_query(shape, pose, solid_check, &placed, NULL);
    return status != STILL_OK
               ? status
               : list_placed(&s, &placed, (still_body){0, 0}, 0, find, &list, written);
}

still_status still_overlap(const still_snapshot *snapshot, still_shape shape, still_pose pose,
                           const still_filter *filter, still_match *matches, size_t capacity,
                           size_t *written)
{
    return list_single(snapshot, &shape, &pose, filter, STILL_ISA_PICK(still_search_matches),
                       (result_list){.items = matches, .capacity = capacity}, written);
}

still_status still_overlap_point(const still_snapshot *snapshot, still_vec3 point,
                                 const still_filter *filter, still_match *matches, size_t capacity,
                                 size_t *written)
{
    search s;
    result_list list = {.items = matches, .capacity = capacity};
    still_status status = list_begin(&s, snapshot, filter, &list, written);
    if (status == STILL_OK)
        status = point_check(point, "the point", NULL);
    placed_shape placed = {
        .position = point, .kind = STILL_SHAPE_SPHERE, .rotation = QUAT_IDENTITY};
    return status != STILL_OK ? status
                              : list_placed(&s, &placed, (still_body){0, 0}, 0,
                                            STILL_ISA_PICK(still_search_matches), &list, written);
}

still_status still_penetration(const still_snapshot *snapshot, still_shape shape, still_pose pose,
                               const still_filter *filter, still_hit *hits, size_t capacity,
                               size_t *written)
{
    return list_single(snapshot, &shape, &pose, filter, STILL_ISA_PICK(still_search_penetration),
                       (result_list){.items = hits, .capacity = capacity}, written);
}

enum {
    SMALL_FACTOR = 1 << 13
};

typedef struct overlap_batch {
    volume_batch base;
    still_match *matches;
    size_t capacity;
    size_t *written;
    bool *found;
} overlap_batch;

STILL_INLINE void stage_volume(const void *item, staged_query *staged)
{
    const still_volume *volume = item;
    staged->status = place_query(&volume->shape, &volume->pose, solid_check, &staged->placed, NULL);
}

STILL_INLINE still_status list_element(const search *s, const volume_batch *data, size_t i,
                                       const staged_query *staged)
{
    const overlap_batch *batch = (const overlap_batch *)data;
    if (staged->status != STILL_OK) {
        batch->written[i] = 0;
        return staged->status;
    }
    result_list list = {.items = batch->capacity ? batch->matches + i * batch->capacity : NULL,
                        .capacity = batch->capacity};
    /* Lists lie too far apart for the processor to fetch the next by itself. */
    if (list.items)
        for (size_t at = 0; at < 4 * CACHE_LINE; at += CACHE_LINE)
            prefetch((const char *)list.items + at);
    const still_volume *volume = (const still_volume *)data->items + i;
    return list_placed(s, &staged->placed, volume->ignore, i - s->first_index,
                       STILL_ISA_PICK(still_search_matches), &list, &batch->written[i]);
}

static still_status list_piece(const search *s, void *batch, size_t count)
{
    return answer_elements(s, batch, count, sizeof(still_volume), stage_volume, list_element);
}

still_status still_overlap_batch(const still_snapshot *snapshot, const still_volume *volumes,
                                 size_t count, const still_filter *filter, still_match *matches,
                                 size_t capacity, size_t *written)
{
    if (!written && count > 0)
        return STILL_INVALID_ARGUMENT;
    /* Small factors cannot overflow, which saves a short batch the division. */
    bool has_room = capacity == 0 || (matches && ((count | capacity) < SMALL_FACTOR ||
                                                  count <= SIZE_MAX / sizeof *matches / capacity));
    overlap_batch batch = {VOLUME_BATCH(still_volume, has_room ? volumes : NULL, pose.position),
                           matches, capacity, written, NULL};
    return run_volume_batch(snapshot, filter, &batch.base, count, list_piece, stage_volume,
                            list_element);
}

STILL_INLINE still_status any_element(const search *s, const volume_batch *data, size_t i,
                                      const staged_query *staged)
{
    const overlap_batch *batch = (const overlap_batch *)data;
    batch->found[i] = false;
    if (staged->status != STILL_OK)
        return staged->status;
    const still_volume *volume = (const still_volume *)data->items + i;
    volume_request request = request_begin(s, volume->ignore, i - s->first_index);
    batch->found[i] = STILL_ISA_PICK(still_search_any)(&request, &staged->placed);
    return STILL_OK;
}

static still_status any_piece(const search *s, void *batch, size_t count)
{
    return answer_elements(s, batch, count, sizeof(still_volume), stage_volume, any_element);
}

still_status still_overlap_any_batch(const still_snapshot *snapshot, const still_volume *volumes,
                                     size_t count, const still_filter *filter, bool *found)
{
    if (!found && count > 0)
        return STILL_INVALID_ARGUMENT;
    overlap_batch batch = {.base = VOLUME_BATCH(still_volume, volumes, pose.position),
                           .found = found};
    return run_volume_batch(snapshot, filter, &batch.base, count, any_piece, stage_volume,
                            any_element);
}

still_status still_overlap_any(const still_snapshot *snapshot, still_shape shape, still_pose pose,
                               const still_filter *filter, bool *found)
{
    return still_overlap_any_batch(snapshot, &(still_volume){shape, pose, {0, 0}}, 1, filter,
                                   found);
}

static still_status bounds_check(still_bounds box, still_error *error)
{
    if (vec3_within(box.min, INFINITY) && vec3_within(box.max, INFINITY))
        return STILL_OK;
    return still_fail(error, STILL_INVALID_ARGUMENT,
                      "the box from (%g, %g, %g) to (%g, %g, %g) has a NaN", box.min.x, box.min.y,
                      box.min.z, box.max.x, box.max.y, box.max.z);
}

still_status still_bounds_explain(still_bounds box, const still_filter *filter, still_error *error)
{
    still_status status = explain_begin(filter, error);
    return status != STILL_OK ? status : bounds_check(box, error);
}

still_status still_overlap_bounds(const still_snapshot *snapshot, still_bounds box,
                                  const still_filter *filter, still_match *matches, size_t capacity,
                                  size_t *written)
{
    search s;
    result_list list = {.items = matches, .capacity = capacity};
    still_status status = list_begin(&s, snapshot, filter, &list, written);
    if (status == STILL_OK)
        status = bounds_check(box, NULL);
    if (status != STILL_OK)
        return status;
    volume_request request = request_begin(&s, (still_body){0, 0}, 0);
    if (bounds_touch(box, box))
        STILL_ISA_PICK(still_search_bounds)(&request, &box, &list);
    return list_end(&list, written);
}
