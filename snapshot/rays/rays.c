/* The public ray and sight queries. */
#include "lib/scene/ray/rays.h"
#include "lib/scene/ray/check.h"
#include "snapshot/entry.h"

enum {
    /* Some 50 microseconds of work, which repays waking a thread. */
    LEAST_PIECE = 512
};

STILL_INLINE still_status begin(search *s, const still_snapshot *snapshot,
                                const still_filter *filter, bool has_pointers)
{
    return STILL_LIKELY(has_pointers) ? search_begin(s, snapshot, filter) : STILL_INVALID_ARGUMENT;
}

static void clear_hits(still_hit *hits, size_t count)
{
    for (size_t i = 0; hits && i < count; i++)
        hit_clear(&hits[i]);
}

static void clear_answers(bool *visible, size_t count)
{
    for (size_t i = 0; visible && i < count; i++)
        visible[i] = false;
}

/* Not inlined, so that a call with no filter needs no frame of its own. */
static STILL_NOINLINE still_status check_and_cast(const still_snapshot *snapshot,
                                                  const still_ray *ray, const still_filter *filter,
                                                  still_hit *hit)
{
    search s;
    still_status status = begin(&s, snapshot, filter, ray && hit);
    if (status == STILL_OK)
        return STILL_ISA_PICK(still_cast_one)(&s, ray, 0, hit);
    clear_hits(hit, 1);
    return status;
}

still_status still_raycast(const still_snapshot *snapshot, const still_ray *ray,
                           const still_filter *filter, still_hit *hit)
{
    if (!filter && snapshot && ray && hit)
        return STILL_ISA_PICK(still_cast_unfiltered)(snapshot_scene(snapshot), ray, hit);
    return check_and_cast(snapshot, ray, filter, hit);
}

static STILL_NOINLINE still_status check_and_see(const still_snapshot *snapshot,
                                                 const still_line *line, const still_filter *filter,
                                                 bool *visible)
{
    search s;
    still_status status = begin(&s, snapshot, filter, line && visible);
    if (status == STILL_OK)
        return STILL_ISA_PICK(still_see_one)(&s, line, 0, visible);
    clear_answers(visible, 1);
    return status;
}

still_status still_sight(const still_snapshot *snapshot, const still_line *line,
                         const still_filter *filter, bool *visible)
{
    if (!filter && snapshot && line && visible)
        return STILL_ISA_PICK(still_see_unfiltered)(snapshot_scene(snapshot), line, visible);
    return check_and_see(snapshot, line, filter, visible);
}

still_status still_raycast_all(const still_snapshot *snapshot, const still_ray *ray,
                               const still_filter *filter, still_hit *hits, size_t capacity,
                               size_t *written)
{
    if (written)
        *written = 0;
    search s;
    still_status status = begin(&s, snapshot, filter, ray && written && (hits || capacity == 0));
    return status != STILL_OK ? status
                              : STILL_ISA_PICK(still_cast_all)(&s, ray, hits, capacity, written);
}

typedef struct ray_batch {
    const still_ray *rays;
    still_hit *hits;
} ray_batch;

static still_status cast_piece(const search *s, void *data, size_t count)
{
    const ray_batch *batch = data;
    return STILL_ISA_PICK(still_cast_many)(s, batch->rays + s->first_index, count,
                                           batch->hits + s->first_index);
}

still_status still_raycast_batch(const still_snapshot *snapshot, const still_ray *rays,
                                 size_t count, const still_filter *filter, still_hit *hits)
{
    if (count == 1)
        return still_raycast(snapshot, rays, filter, hits);
    search s;
    still_status status = begin(&s, snapshot, filter, count == 0 || (rays && hits));
    if (status == STILL_OK && count > 0)
        return still_batch_run(&s, cast_piece, &(ray_batch){rays, hits}, count, LEAST_PIECE);
    clear_hits(hits, count);
    return status;
}

typedef struct line_batch {
    const still_line *lines;
    bool *visible;
} line_batch;

static still_status see_piece(const search *s, void *data, size_t count)
{
    const line_batch *batch = data;
    return STILL_ISA_PICK(still_see_many)(s, batch->lines + s->first_index, count,
                                          batch->visible + s->first_index);
}

still_status still_sight_batch(const still_snapshot *snapshot, const still_line *lines,
                               size_t count, const still_filter *filter, bool *visible)
{
    if (count == 1)
        return still_sight(snapshot, lines, filter, visible);
    search s;
    still_status status = begin(&s, snapshot, filter, count == 0 || (lines && visible));
    if (status == STILL_OK && count > 0)
        return still_batch_run(&s, see_piece, &(line_batch){lines, visible}, count, LEAST_PIECE);
    clear_answers(visible, count);
    return status;
}

still_status still_ray_explain(const still_ray *ray, const still_filter *filter, still_error *error)
{
    if (!ray)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the ray is NULL");
    succeed(error);
    still_status status = still_filter_check(filter, error);
    return status != STILL_OK ? status : still_ray_check(ray, error);
}

still_status still_line_explain(const still_line *line, const still_filter *filter,
                                still_error *error)
{
    if (!line)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the line is NULL");
    succeed(error);
    still_status status = still_filter_check(filter, error);
    return status != STILL_OK ? status : still_line_check(line, error);
}
