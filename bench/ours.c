/* Stillframe as an engine, through its public interface. */
#include "bench/engine.h"
#include "bench/mirror.h"
#include "index/bounds.h"

static still_hit hits[MOST_RESULTS];
static still_match matches[16 * MOST_RESULTS];

static float distance_of(const still_hit *hit)
{
    return hit->found ? hit->distance : -1;
}

/* Asks one question. The answer is in `yes`, or `count`, or the first hit. */
static still_status ask(const still_snapshot *in, const pass *p, size_t i, bool *yes, size_t *count)
{
    const still_filter *filter = p->filter;
    const still_volume *v = &p->volumes[i];
    const still_vicinity *near = &p->vicinities[i];
    switch (p->verb) {
    case SIGHT:
        return still_sight(in, &p->lines[i], filter, yes);
    case RAY:
        return still_raycast(in, &p->rays[i], filter, hits);
    case RAY_ALL:
        return still_raycast_all(in, &p->rays[i], filter, hits, MOST_RESULTS, count);
    case OVERLAP:
        return still_overlap(in, v->shape, v->pose, filter, matches, MOST_RESULTS, count);
    case OVERLAP_ANY:
        return still_overlap_any(in, v->shape, v->pose, filter, yes);
    case OVERLAP_POINT:
        return still_overlap_point(in, near->point, filter, matches, MOST_RESULTS, count);
    case CONTAINS:
        return still_contains(in, near->point, filter, matches, MOST_RESULTS, count);
    case OVERLAP_BOUNDS:
        return still_overlap_bounds(in, bounds_around(v->pose.position, v->shape.size), filter,
                                    matches, MOST_RESULTS, count);
    case PENETRATION:
        return still_penetration(in, v->shape, v->pose, filter, hits, MOST_RESULTS, count);
    case SWEEP:
        return still_shapecast(in, &p->sweeps[i], filter, hits);
    case SWEEP_ALL:
        return still_shapecast_all(in, &p->sweeps[i], filter, hits, MOST_RESULTS, count);
    case NEAREST:
        return still_nearest(in, near->point, near->reach, filter, hits);
    case NEAREST_FEW:
        return still_nearest_k(in, near->point, near->reach, filter, hits, NEAREST_COUNT, count);
    default:
        return still_signed_distance(in, near->point, near->reach, filter, hits);
    }
}

static still_status ask_batch(const still_snapshot *in, const pass *p, size_t first, size_t count,
                              bool *yes, size_t *counts)
{
    switch (p->verb) {
    case SIGHT:
        return still_sight_batch(in, p->lines + first, count, p->filter, yes);
    case RAY:
        return still_raycast_batch(in, p->rays + first, count, p->filter, hits);
    case OVERLAP:
        return still_overlap_batch(in, p->volumes + first, count, p->filter, matches,
                                   COUNT_OF(matches) / p->count, counts);
    case OVERLAP_ANY:
        return still_overlap_any_batch(in, p->volumes + first, count, p->filter, yes);
    case SWEEP:
        return still_shapecast_batch(in, p->sweeps + first, count, p->filter, hits);
    default:
        return still_nearest_batch(in, p->vicinities + first, count, p->filter, hits);
    }
}

static inline float read_answer(verb asked, const bool *yes, const size_t *count,
                                const still_hit *hit)
{
    if (asked == RAY || asked == SWEEP || asked == NEAREST || asked == SIGNED_DISTANCE)
        return distance_of(hit);
    if (asked == SIGHT || asked == OVERLAP_ANY)
        return *yes;
    if (asked == PENETRATION)
        return *count ? -hit->distance : -1;
    return (float)*count;
}

static void answer(void *world, const pass *p, float *answers)
{
    static bool yes[LONGEST_PASS];
    static size_t counts[LONGEST_PASS];
    const mirror *m = world;
    for (size_t i = 0; !p->batch && i < p->count; i++) {
        mirror_require(m, ask(m->snapshot, p, i, yes, counts));
        answers[i] = read_answer(p->verb, yes, counts, hits);
    }
    for (size_t first = 0; p->batch && first < p->count; first += p->batch) {
        size_t count = p->count - first < p->batch ? p->count - first : p->batch;
        mirror_require(m, ask_batch(m->snapshot, p, first, count, yes, counts));
        for (size_t i = 0; i < count; i++)
            answers[first + i] = read_answer(p->verb, &yes[i], &counts[i], &hits[i]);
    }
}

static void *open_world(const scene *s)
{
    return mirror_open(s);
}

static void close_world(void *world)
{
    mirror_close(world);
}

static void move(void *world, const still_pose *poses)
{
    mirror *m = world;
    size_t count = m->scene->moving_count;
    const still_body *moving = m->bodies + m->scene->body_count - count;
    mirror_require(m, still_world_set_poses(m->world, moving, poses, count, NULL));
    mirror_capture(m);
}

static void step(void *world, float seconds)
{
    mirror *m = world;
    mirror_require(m, still_world_step(m->world, seconds));
}

static float height(void *world, size_t body)
{
    mirror *m = world;
    still_pose pose;
    mirror_require(m, still_world_get_pose(m->world, m->bodies[body], &pose));
    return pose.position.y;
}

static size_t bytes(void *world)
{
    return ((mirror *)world)->bytes;
}

const engine still_engine = {
    .name = "stillframe",
    .verbs = ~0u,
    .batch_verbs =
        1 << SIGHT | 1 << RAY | 1 << OVERLAP | 1 << OVERLAP_ANY | 1 << SWEEP | 1 << NEAREST,
    .shapes = ~0u,
    .open = open_world,
    .close = close_world,
    .answer = answer,
    .move = move,
    .step = step,
    .height = height,
    .bytes = bytes,
};
