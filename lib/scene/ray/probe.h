/* One ray or sight line while it is being answered. Kernels only. */
#ifndef LIB_SCENE_RAY_PROBE_H
#define LIB_SCENE_RAY_PROBE_H

#include "index/lanes.h"
#include "lib/scene/ray/hits.h"
#include "lib/scene/ray/rays.h"
#include "lib/shape/ray/exact_ray.h"

typedef enum probe_goal {
    FIND_NEAREST,
    FIND_ANY,
    FIND_ALL,
} probe_goal;

/* In world space. Each vector has zero in lane 3. */
typedef struct probe {
    alignas(16) float start_point[4]; /* solids are tested from here... */
    float unit[4];                    /* ...in this direction */
    float origin[4];
    float direction[4]; /* the caller's, but for a power of two: triangles are tested with this */
    float length;       /* of `direction` */
    float start;
    float reach; /* shrinks as hits are found; below `start` the search is over */
    probe_goal goal;
    still_body ignored[2];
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
    return (exact_ray){{p->origin[0], p->origin[1], p->origin[2]},
                       {p->direction[0], p->direction[1], p->direction[2]}};
}

/* Three floats, and zero. A fourth must be readable after them. */
STILL_INLINE quad load_vec3(const still_vec3 *from)
{
    static const uint32_t first_three[4] = {UINT32_MAX, UINT32_MAX, UINT32_MAX, 0};
    return quad_and(quad_load(from), quad_load(first_three));
}

/* In every lane. */
STILL_INLINE quad length_squared(quad a)
{
    a = quad_mul(a, a);
    a = quad_add(a, quad_shuffle(a, a, 2, 3, 0, 1));
    return quad_add(a, quad_shuffle(a, a, 1, 0, 3, 2));
}

/* False for NaN. */
STILL_INLINE bool within_limit(quad a)
{
    return quad_bits(quad_less_equal(quad_abs(a), quad_splat(STILL_MAX_COORDINATE))) == 0xf;
}

/* Whether a length is far from where its square overflows or underflows, under any scale. */
STILL_INLINE bool is_moderate(quad squared_length)
{
    return float_bits(quad_first(squared_length)) - float_bits(0x1p-40f) <=
           float_bits(0x1p40f) - float_bits(0x1p-40f);
}

/* Brings a finite direction near unit length by a power of two, which is exact, and returns the
 * factor that undoes it. */
STILL_INLINE float moderate(quad *direction)
{
    int exponent;
    (void)frexpf(quad_first(quad_greatest(quad_abs(*direction))), &exponent);
    still_vec3 v = quad_to_vec3(*direction);
    *direction =
        quad_make(ldexpf(v.x, -exponent), ldexpf(v.y, -exponent), ldexpf(v.z, -exponent), 0);
    return ldexpf(1, exponent);
}

STILL_INLINE void probe_place(probe *p, quad origin, quad direction, quad squared, float start)
{
    quad length = quad_sqrt(squared);
    quad unit = quad_div(direction, length);
    quad_store(p->start_point, quad_add(origin, quad_mul(unit, quad_splat(start))));
    quad_store(p->unit, unit);
    quad_store(p->origin, origin);
    quad_store(p->direction, direction);
    p->length = quad_first(length);
    p->start = start;
}

/* The caller sets the goal and the answer. */
STILL_INLINE still_status probe_from_ray(probe *p, const still_ray *ray, size_t query)
{
    quad origin = load_vec3(&ray->origin);
    quad direction = load_vec3(&ray->direction);
    quad squared = length_squared(direction);
    bool usual = within_limit(origin) & is_moderate(squared) & !isnan(ray->reach) &
                 (float_bits(ray->min_distance) <= float_bits(STILL_MAX_COORDINATE));
    if (STILL_UNLIKELY(!usual)) {
        still_status status = still_ray_check(ray, NULL);
        if (status != STILL_OK)
            return status;
        if (!is_moderate(squared)) {
            (void)moderate(&direction);
            squared = length_squared(direction);
        }
    }
    probe_place(p, origin, direction, squared, fabsf(ray->min_distance));
    p->reach = float_min(ray->reach, FLT_MAX);
    p->ignored[0] = p->ignored[1] = ray->ignore;
    p->query = query;
    return STILL_OK;
}

STILL_INLINE still_status probe_from_line(probe *p, const still_line *line, size_t query,
                                          bool *visible)
{
    quad from = load_vec3(&line->from);
    quad to = load_vec3(&line->to);
    *visible = within_limit(from) & within_limit(to);
    if (STILL_UNLIKELY(!*visible))
        return still_line_check(line, NULL);

    quad direction = quad_sub(to, from);
    quad squared = length_squared(direction);
    float scale = 1;
    if (STILL_UNLIKELY(!is_moderate(squared))) {
        scale = moderate(&direction);
        squared = length_squared(direction);
    }
    probe_place(p, from, direction, squared, 0);

    /* The smallest normal float makes the reach of a line of no length negative. */
    quad largest = quad_greatest(quad_max(quad_abs(from), quad_abs(to)));
    float four_ulps = quad_first(quad_and(largest, quad_splat(INFINITY))) * 0x1p-21f + FLT_MIN;
    float length = p->length * scale;
    p->reach = length - float_max(length * 1e-4f, four_ulps);
    p->goal = FIND_ANY;
    p->ignored[0] = line->viewer;
    p->ignored[1] = line->target;
    p->query = query;
    p->answer.visible = visible;
    return STILL_OK;
}

#endif
