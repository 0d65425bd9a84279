/* One ray or sight line while it is being answered. Kernels only. */
#ifndef LIB_SCENE_RAY_PROBE_H
#define LIB_SCENE_RAY_PROBE_H

#include "index/slab.h"
#include "lib/scene/ray/check.h"
#include "lib/scene/ray/hits.h"
#include "lib/scene/ray/rays.h"
#include "lib/shape/ray/exact_ray.h"
#include "lib/shape/ray/triangle_screen.h"

typedef enum probe_goal {
    FIND_NEAREST,
    FIND_ANY,
    FIND_ALL,
} probe_goal;

/* In world space. */
typedef struct probe {
    screen_ray ray;     /* solids are tested along its `unit`... */
    float direction[3]; /* ...and triangles along the caller's own, but for a power of two */
    float length;       /* of `direction` */
    float start;
    float reach; /* shrinks as hits are found; below `start` the search is over */
    probe_goal goal;
    alignas(16) still_body ignored[2];
    size_t query;
    union {
        still_hit *hit; /* the nearest so far: it is the caller's own, and always complete */
        bool *visible;
        hit_list *list;
    } answer;
} probe;

STILL_INLINE bool probe_is_over(const probe *p)
{
    return p->reach < p->start;
}

STILL_INLINE exact_ray probe_exact_ray(const probe *p)
{
    return (exact_ray){{p->ray.origin[0], p->ray.origin[1], p->ray.origin[2]},
                       {p->direction[0], p->direction[1], p->direction[2]}};
}

/* Clears the last lane of each half, which loading three floats filled with their neighbour. */
STILL_INLINE lanes only_xyz(lanes a)
{
    return lanes_blend(0x88, lanes_zero(), a);
}

STILL_INLINE ray_pair probe_as_pair(const probe *p)
{
    return (ray_pair){lanes_twice(quad_load(&p->ray)),
                      only_xyz(lanes_twice(quad_load(p->direction))), lanes_splat(p->length)};
}

/* Probes are set up two at a time, one in each half of the lanes. With a `count` of 1, both halves
 * are the first. */
STILL_INLINE lanes load_pair(const void *first, size_t stride, int count)
{
    return lanes_join(quad_load(first), quad_load((const char *)first + (count - 1) * stride));
}

/* A lone query was most likely written just now, and a load that spans two of the caller's stores
 * would wait until the query before it has retired. So it is read float by float. */
STILL_INLINE lanes load_vectors(const still_vec3 *first, size_t stride, int count)
{
    if (count == 2)
        return only_xyz(load_pair(first, stride, count));
    return lanes_blend(
        0x88, lanes_zero(),
        lanes_blend(0x44, lanes_splat(first->z),
                    lanes_blend(0x22, lanes_splat(first->y), lanes_splat(first->x))));
}

/* Each half gets min_distance, and then the reach. */
STILL_INLINE lanes load_spans(const still_ray *rays, int count)
{
    if (count == 2)
        return load_pair((const char *)rays + offsetof(still_ray, min_distance), sizeof *rays,
                         count);
    return lanes_blend(0x22, lanes_splat(rays->reach), lanes_splat(rays->min_distance));
}

/* In every lane of each half. */
STILL_INLINE lanes lengths_squared(lanes a)
{
    a = lanes_mul(a, a);
    a = lanes_add(a, lanes_shuffle(a, a, 2, 3, 0, 1));
    return lanes_add(a, lanes_shuffle(a, a, 1, 0, 3, 2));
}

/* A mask, clear for NaN. */
STILL_INLINE lanes between(lanes low, lanes a, lanes high)
{
    return lanes_and(lanes_less_equal(low, a), lanes_less_equal(a, high));
}

STILL_INLINE lanes within_limit(lanes a)
{
    return lanes_less_equal(lanes_abs(a), lanes_splat(STILL_MAX_COORDINATE));
}

STILL_INLINE lanes is_moderate(lanes squared_length)
{
    return between(lanes_splat(LEAST_MODERATE_SQUARE), squared_length,
                   lanes_splat(1 / LEAST_MODERATE_SQUARE));
}

STILL_INLINE lanes directions_and_lengths(ray_pair pair)
{
    return lanes_blend(0x88, pair.length, pair.direction);
}

STILL_INLINE void screens_aim_in_world(void *const screens[2], int count, ray_pair pair)
{
    halves_store(screens, count, offsetof(screen_ray, origin), pair.origin);
    halves_store(screens, count, offsetof(screen_ray, unit),
                 lanes_div(directions_and_lengths(pair), pair.length));
}

/* `span` has each start in lane 0 of its half, and each reach in lane 1. */
STILL_INLINE void probes_place(void *const probes[2], int count, probe_goal goal, ray_pair pair,
                               lanes span)
{
    screens_aim_in_world(probes, count, pair);
    halves_store(probes, count, offsetof(probe, direction), directions_and_lengths(pair));
    halves_store(probes, count, offsetof(probe, start),
                 lanes_blend(0x33, span, lanes_int_splat(goal)));
}

/* Sets up all of `count` probes but their query and answer. An invalid ray becomes one that finds
 * nothing, and sets `status` unless that is set already. */
STILL_INLINE ray_pair probes_from_rays(void *const probes[2], int count, probe_goal goal,
                                       const still_ray *rays, still_status *status)
{
    /* The limits of each span. */
    static const float least[LANE_COUNT] = {0, -INFINITY, 0, 0, 0, -INFINITY};
    static const float greatest[LANE_COUNT] = {STILL_MAX_COORDINATE, INFINITY, 0, 0,
                                               STILL_MAX_COORDINATE, INFINITY};

    lanes origin = load_vectors(&rays->origin, sizeof *rays, count);
    lanes direction = load_vectors(&rays->direction, sizeof *rays, count);
    lanes span = lanes_blend(0x33, load_spans(rays, count), lanes_zero());
    lanes squared = lengths_squared(direction);
    lanes usual = lanes_and(lanes_and(within_limit(origin), is_moderate(squared)),
                            between(lanes_load(least), span, lanes_load(greatest)));
    if (STILL_UNLIKELY(lanes_bits(usual) != 0xff)) {
        still_ray tamed[2];
        still_rays_tame(rays, count, tamed, status);
        origin = load_vectors(&tamed->origin, sizeof *rays, count);
        direction = load_vectors(&tamed->direction, sizeof *rays, count);
        span = load_spans(tamed, count);
        squared = lengths_squared(direction);
    }

    ray_pair pair = {origin, direction, lanes_sqrt(squared)};
    probes_place(probes, count, goal, pair,
                 lanes_min(lanes_add(span, lanes_zero()), lanes_splat(FLT_MAX))); /* never -0 */
    for (int i = 0; i < count; i++) {
        probe *p = probes[i];
        p->ignored[0] = p->ignored[1] = rays[i].ignore;
    }
    return pair;
}

/* Sets up all of `count` probes but their query, and writes what a line is until it is blocked. */
STILL_INLINE ray_pair probes_from_lines(void *const probes[2], int count, const still_line *lines,
                                        bool *visible, still_status *status)
{
    lanes from = load_vectors(&lines->from, sizeof *lines, count);
    lanes to = load_vectors(&lines->to, sizeof *lines, count);
    lanes direction = lanes_sub(to, from);
    lanes squared = lengths_squared(direction);
    lanes scale = lanes_splat(1);
    for (int i = 0; i < count; i++) {
        probe *p = probes[i];
        memcpy(p->ignored, (const char *)&lines[i] + offsetof(still_line, viewer),
               sizeof p->ignored);
        p->answer.visible = &visible[i];
        visible[i] = true;
    }
    lanes usual = lanes_and(lanes_and(within_limit(from), within_limit(to)), is_moderate(squared));
    if (STILL_UNLIKELY(lanes_bits(usual) != 0xff)) {
        tamed_line tamed[2];
        still_lines_tame(lines, count, tamed, visible, status);
        from = load_vectors(&tamed->from, sizeof *tamed, count);
        to = load_vectors(&tamed->to, sizeof *tamed, count);
        direction = load_pair(&tamed->direction, sizeof *tamed, count);
        scale = lanes_shuffle(direction, direction, 3, 3, 3, 3);
        direction = only_xyz(direction);
        squared = lengths_squared(direction);
    }

    ray_pair pair = {from, direction, lanes_sqrt(squared)};
    lanes length = lanes_mul(pair.length, scale);
    lanes largest = halves_greatest(lanes_max(lanes_abs(from), lanes_abs(to)));
    lanes four_ulps = lanes_mul(lanes_and(largest, lanes_splat(INFINITY)), lanes_splat(0x1p-21f));
    /* The smallest normal float makes the reach of a line of no length negative. */
    lanes untested = lanes_max(lanes_max(four_ulps, lanes_splat(FLT_MIN)),
                               lanes_mul(length, lanes_splat(1e-4f)));
    probes_place(probes, count, FIND_ANY, pair,
                 lanes_blend(0x11, lanes_zero(), lanes_sub(length, untested)));
    return pair;
}

#endif
