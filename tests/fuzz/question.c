#include "tests/fuzz/question.h"

#include <string.h>

enum {
    BEAM_SIDE = 8,
    BEAM = BEAM_SIDE * BEAM_SIDE,
    FEW = 3,
    ROOM = 8,
};

/* Whatever one kind of query does not write stays zero. */
typedef struct answer {
    still_status status;
    still_hit hits[BEAM];
    still_match matches[FEW * ROOM];
    size_t written[FEW];
    bool flags[BEAM];
} answer;

typedef struct asking {
    const still_snapshot *snapshot;
    size_t ray_count, room;
    still_ray rays[BEAM];
    still_line lines[BEAM];
    still_volume volumes[FEW];
    still_sweep sweeps[FEW];
    still_vicinity points[FEW];
} asking;

/* The kinds before FIRST_LONE_KIND have a batch form. */
enum {
    RAYCAST,
    SIGHT,
    OVERLAP,
    OVERLAP_ANY,
    SHAPECAST,
    NEAREST,
    FIRST_LONE_KIND,
    RAYCAST_ALL = FIRST_LONE_KIND,
    OVERLAP_POINT,
    OVERLAP_BOUNDS,
    CONTAINS,
    PENETRATION,
    SHAPECAST_ALL,
    NEAREST_K,
    SIGNED_DISTANCE,
    KIND_COUNT,
};

static void choose_rays(chooser *c, asking *q)
{
    bool beam = choose(c, 2);
    q->ray_count = beam ? BEAM : 1 + choose(c, 40);
    still_vec3 eye = choose_point(c);
    still_vec3 ahead = vec3_sub(c->home, eye);
    float spread = choose(c, 2) ? c->unit / 4 : c->unit / 64;
    still_vec3 right = vec3_scale(choose_vector(c), spread);
    still_vec3 up = vec3_scale(choose_vector(c), spread);
    bool parallel = choose(c, 4) == 3;
    float start = choose(c, 4) == 3 ? choose_length(c) : 0;
    float reach = choose(c, 2) ? INFINITY : 8 * choose_length(c);
    for (size_t i = 0; i < q->ray_count; i++) {
        size_t row = i / BEAM_SIDE;
        still_vec3 aside =
            vec3_add(vec3_scale(right, (float)(i % BEAM_SIDE) - 4), vec3_scale(up, (float)row - 4));
        still_ray *ray = &q->rays[i];
        *ray = (still_ray){eye, vec3_add(ahead, aside), start, reach, {0, 0}};
        if (!beam) {
            ray->origin = choose_point(c);
            ray->direction = choose_vector(c);
        } else if (parallel) {
            ray->origin = vec3_add(eye, aside);
            ray->direction = ahead;
        }
        q->lines[i].from = ray->origin;
        q->lines[i].to = beam ? vec3_add_scaled(ray->origin, ray->direction, 2) : choose_point(c);
    }
}

static void choose_volumes(chooser *c, asking *q)
{
    for (int i = 0; i < FEW; i++) {
        still_shape shape = choose_shape(c);
        still_pose pose = choose_pose(c);
        float reach = choose(c, 4) == 3 ? INFINITY : 4 * choose_length(c);
        q->volumes[i] = (still_volume){.shape = shape, .pose = pose};
        q->sweeps[i] = (still_sweep){shape, pose, choose_vector(c), .reach = reach};
        q->points[i] = (still_vicinity){pose.position, .reach = reach};
    }
}

static still_status ask_batch(const asking *q, uint32_t kind, const still_filter *f, answer *a)
{
    const still_snapshot *s = q->snapshot;
    switch (kind) {
    case RAYCAST:
        return still_raycast_batch(s, q->rays, q->ray_count, f, a->hits);
    case SIGHT:
        return still_sight_batch(s, q->lines, q->ray_count, f, a->flags);
    case OVERLAP:
        return still_overlap_batch(s, q->volumes, FEW, f, a->matches, q->room, a->written);
    case OVERLAP_ANY:
        return still_overlap_any_batch(s, q->volumes, FEW, f, a->flags);
    case SHAPECAST:
        return still_shapecast_batch(s, q->sweeps, FEW, f, a->hits);
    default:
        return still_nearest_batch(s, q->points, FEW, f, a->hits);
    }
}

static still_status ask_one(const asking *q, uint32_t kind, size_t i, const still_filter *f,
                            answer *a)
{
    const still_snapshot *s = q->snapshot;
    if (kind == RAYCAST)
        return still_raycast(s, &q->rays[i], f, &a->hits[i]);
    if (kind == SIGHT)
        return still_sight(s, &q->lines[i], f, &a->flags[i]);

    still_shape shape = q->volumes[i].shape;
    still_pose pose = q->volumes[i].pose;
    float reach = q->points[i].reach;
    still_match *matches = a->matches + i * q->room;
    still_hit *hits = a->hits + i * q->room;
    size_t *written = &a->written[i];
    switch (kind) {
    case OVERLAP:
        return still_overlap(s, shape, pose, f, matches, q->room, written);
    case OVERLAP_ANY:
        return still_overlap_any(s, shape, pose, f, &a->flags[i]);
    case SHAPECAST:
        return still_shapecast(s, &q->sweeps[i], f, &a->hits[i]);
    case NEAREST:
        return still_nearest(s, pose.position, reach, f, &a->hits[i]);
    case RAYCAST_ALL:
        return still_raycast_all(s, &q->rays[i], f, hits, q->room, written);
    case OVERLAP_POINT:
        return still_overlap_point(s, pose.position, f, matches, q->room, written);
    case OVERLAP_BOUNDS:
        return still_overlap_bounds(
            s, (still_bounds){pose.position, vec3_add(pose.position, shape.size)}, f, matches,
            q->room, written);
    case CONTAINS:
        return still_contains(s, pose.position, f, matches, q->room, written);
    case PENETRATION:
        return still_penetration(s, shape, pose, f, hits, q->room, written);
    case SHAPECAST_ALL:
        return still_shapecast_all(s, &q->sweeps[i], f, hits, q->room, written);
    case NEAREST_K:
        return still_nearest_k(s, pose.position, reach, f, hits, q->room, written);
    default:
        return still_signed_distance(s, pose.position, reach, f, &a->hits[i]);
    }
}

static void ask_each(const asking *q, uint32_t kind, const still_filter *f, answer *a)
{
    for (size_t i = 0; i < (kind <= SIGHT ? q->ray_count : FEW); i++) {
        still_status status = ask_one(q, kind, i, f, a);
        if (a->status == STILL_OK || (a->status == STILL_TRUNCATED && status != STILL_OK))
            a->status = status;
    }
}

static void require_same_hit(const still_hit *a, const still_hit *b)
{
    require(a->found == b->found);
    require(a->started_inside == b->started_inside && a->back_face == b->back_face);
    size_t numbers = offsetof(still_hit, distance);
    require(memcmp((const char *)a + numbers, (const char *)b + numbers, sizeof *a - numbers) == 0);
    require(!a->found || (isfinite(a->distance) && isfinite(a->u + a->v)));
    require(!a->found || vec3_within(a->point, FLT_MAX));
    require(!a->found || fabsf(vec3_length(a->normal) - 1) < 1e-3f);
}

static void require_same(const answer *a, const answer *b)
{
    require(a->status == b->status);
    require(memcmp(a->written, b->written, sizeof a->written) == 0);
    require(memcmp(a->flags, b->flags, sizeof a->flags) == 0);
    require(memcmp(a->matches, b->matches, sizeof a->matches) == 0);
    for (int i = 0; i < BEAM; i++)
        require_same_hit(&a->hits[i], &b->hits[i]);
}

void question(chooser *c, const still_snapshot *snapshot)
{
    uint32_t kind = choose(c, 3) ? choose(c, KIND_COUNT) : RAYCAST;
    asking q = {.snapshot = snapshot, .room = 1 + choose(c, ROOM)};
    if (kind <= SIGHT || kind == RAYCAST_ALL)
        choose_rays(c, &q);
    else
        choose_volumes(c, &q);
    still_filter indexed = {0};
    if (choose(c, 3) == 2) {
        indexed.flags = choose(c, STILL_LINEAR_SCAN);
        indexed.layers = choose(c, 4);
    }
    still_filter linear = indexed;
    linear.flags |= STILL_LINEAR_SCAN;

    answer expected = {0}, each = {0}, batch = {0};
    ask_each(&q, kind, &linear, &expected);
    ask_each(&q, kind, &indexed, &each);
    require_same(&each, &expected);
    if (kind < FIRST_LONE_KIND) {
        batch.status = ask_batch(&q, kind, &indexed, &batch);
        require_same(&batch, &expected);
    }
}
