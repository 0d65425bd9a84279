/* From the caller's rays and lines to probes, alone or eight at a time. Kernels only. */
#ifndef LIB_SCENE_RAY_INTAKE_H
#define LIB_SCENE_RAY_INTAKE_H

#include "lib/scene/ray/check.h"
#include "lib/scene/ray/probe.h"

/* A query's numbers, in the lanes where a lone one has them: two points, each with one more. */
enum {
    AT_COORDINATE = 0,
    AT_START = 3,
    AT_SQUARED_LENGTH = 7,
};

/* A query with a number outside these goes through check.h. */
#define POINT(limit) limit, limit, limit
static const float least_usual[LANE_COUNT] = {POINT(-STILL_MAX_COORDINATE), 0,
                                              POINT(-STILL_MAX_COORDINATE), LEAST_MODERATE_SQUARE};
static const float most_usual[LANE_COUNT] = {POINT(STILL_MAX_COORDINATE), STILL_MAX_COORDINATE,
                                             POINT(STILL_MAX_COORDINATE),
                                             1 / LEAST_MODERATE_SQUARE};
#undef POINT

/* For one number of eight queries. The mask is clear for NaN. */
STILL_INLINE lanes is_usual(lanes value, size_t at)
{
    return between(lanes_splat(least_usual[at]), value, lanes_splat(most_usual[at]));
}

/* Likewise for all the numbers of one query. */
STILL_INLINE lanes lone_is_usual(lanes points, lanes start, lanes squared_length)
{
    lanes all = lanes_blend(1 << AT_SQUARED_LENGTH, squared_length,
                            lanes_blend(1 << AT_START, start, points));
    return lanes_and_not(lanes_less_equal(all, lanes_load(most_usual)),
                         lanes_less(all, lanes_load(least_usual)));
}

/* Summed in the order of lone_length_squared. */
STILL_INLINE lanes length_squared(lanes3 a)
{
    a = lanes3_mul(a, a);
    return lanes_add(lanes_add(a.x, a.z), a.y);
}

/* Never -0 or infinite. */
STILL_INLINE lanes plain_distance(lanes distance)
{
    return lanes_min(lanes_add(distance, lanes_zero()), lanes_splat(FLT_MAX));
}

/* The smallest normal float makes the reach of a line of no length negative. */
STILL_INLINE lanes line_reach(lanes length, lanes largest_coordinate)
{
    lanes four_ulps =
        lanes_mul(lanes_and(largest_coordinate, lanes_splat(INFINITY)), lanes_splat(0x1p-21f));
    return lanes_sub(length, lanes_max(lanes_max(four_ulps, lanes_splat(FLT_MIN)),
                                       lanes_mul(length, lanes_splat(1e-4f))));
}

STILL_INLINE void probe_takes_ray(probe *p, const still_ray *ray, size_t query, still_hit *hit)
{
    p->ignored[0] = p->ignored[1] = ray->ignore;
    p->query = query;
    p->answer.hit = hit;
    hit_clear(hit);
}

STILL_INLINE void probe_takes_line(probe *p, const still_line *line, size_t query, bool *visible)
{
    memcpy(p->ignored, (const char *)line + offsetof(still_line, viewer), sizeof p->ignored);
    p->query = query;
    p->answer.visible = visible;
    *visible = true;
}

/* A lone query was most likely written just now, and a load that spans two of the caller's stores
 * would wait until the query before it has retired. So it is read float by float. */
STILL_INLINE lanes lone_vector(const still_vec3 *v)
{
    return lanes_blend(0xcc, lanes_blend(0x88, lanes_zero(), lanes_splat(v->z)),
                       lanes_blend(0x22, lanes_splat(v->y), lanes_splat(v->x)));
}

typedef struct lone_query {
    lone_ray ray;
    lanes stretch; /* the start in lane 0, and the reach in lane 1 */
} lone_query;

STILL_INLINE void probe_place(probe *p, probe_goal goal, const lone_query *query)
{
    lone_ray ray = query->ray;
    quad with_length = lanes_low(lanes_blend(0x88, ray.length, ray.direction));
    quad_store((char *)p + offsetof(probe, ray.origin), lanes_low(ray.origin));
    quad_store((char *)p + offsetof(probe, ray.unit), quad_div(with_length, lanes_low(ray.length)));
    quad_store((char *)p + offsetof(probe, direction), with_length);
    quad_store((char *)p + offsetof(probe, start),
               lanes_low(lanes_blend(0xcc, lanes_int_splat(goal), query->stretch)));
}

/* Returns false unless the ray is valid and moderate. */
STILL_INLINE bool read_ray(lone_query *to, const still_ray *ray)
{
    lanes origin = lone_vector(&ray->origin);
    lanes start = lanes_splat(ray->min_distance);
    lanes reach = lanes_splat(ray->reach);
    lanes squared = length_squared(lanes3_splat(ray->direction));
    *to = (lone_query){{origin, lone_vector(&ray->direction), lanes_sqrt(squared)},
                       plain_distance(lanes_blend(0x22, reach, start))};
    return lanes_bits(lanes_and(lone_is_usual(origin, start, squared),
                                lanes_equal(reach, reach))) == UINT8_MAX;
}

/* `scale` times `direction` is to - from. */
STILL_INLINE lone_query line_query(lanes from, lanes to, lanes direction, float scale)
{
    lanes length = lanes_sqrt(lone_length_squared(direction));
    lanes largest = halves_greatest(lanes_max(lanes_abs(from), lanes_abs(to)));
    lanes reach = line_reach(lanes_mul(length, lanes_splat(scale)), largest);
    return (lone_query){{from, direction, length}, lanes_blend(0x22, reach, lanes_zero())};
}

/* As read_ray. */
STILL_INLINE bool read_line(lone_query *query, const still_line *line)
{
    lanes from = lone_vector(&line->from);
    lanes to = lone_vector(&line->to);
    lanes direction = lanes_sub(to, from);
    *query = line_query(from, to, direction, 1);
    return lanes_bits(lone_is_usual(lanes_blend(0xf0, to, from), lanes_zero(),
                                    lone_length_squared(direction))) == UINT8_MAX;
}

/* Places a probe along a ray, and sets `lone`. An invalid ray becomes one that finds nothing. */
STILL_INLINE still_status probe_along_ray(probe *p, probe_goal goal, const still_ray *ray,
                                          lone_ray *lone)
{
    still_status status = STILL_OK;
    lone_query query;
    if (STILL_UNLIKELY(!read_ray(&query, ray))) {
        still_ray tamed;
        status = still_ray_tame(ray, &tamed);
        (void)read_ray(&query, &tamed);
    }
    *lone = query.ray;
    probe_place(p, goal, &query);
    return status;
}

/* Likewise, for a probe that has taken the line. An invalid line is not visible. */
STILL_INLINE still_status probe_along_line(probe *p, const still_line *line, lone_ray *lone)
{
    still_status status = STILL_OK;
    lone_query query;
    if (STILL_UNLIKELY(!read_line(&query, line))) {
        tamed_line tamed;
        status = still_line_tame(line, &tamed);
        *p->answer.visible = status == STILL_OK;
        query = line_query(lone_vector(&tamed.from), lone_vector(&tamed.to),
                           lone_vector(&tamed.direction), tamed.scale);
    }
    *lone = query.ray;
    probe_place(p, FIND_ANY, &query);
    return status;
}

/* The caller's arrays: rays and hits, or for FIND_ANY lines and their answers. */
typedef struct batch {
    probe_goal goal;
    const void *queries;
    void *answers;
} batch;

/* `goal` is the batch's own, as a constant. */
STILL_INLINE void probe_takes_query(probe *p, probe_goal goal, const batch *b, size_t index)
{
    if (goal == FIND_ANY)
        probe_takes_line(p, (const still_line *)b->queries + index, index,
                         (bool *)b->answers + index);
    else
        probe_takes_ray(p, (const still_ray *)b->queries + index, index,
                        (still_hit *)b->answers + index);
}

STILL_INLINE still_status probe_from_batch(probe *p, const batch *b, size_t index, lone_ray *lone)
{
    probe_takes_query(p, b->goal, b, index);
    if (b->goal == FIND_ANY)
        return probe_along_line(p, (const still_line *)b->queries + index, lone);
    return probe_along_ray(p, FIND_NEAREST, (const still_ray *)b->queries + index, lone);
}

typedef struct eight_queries {
    ray_octet rays;
    lanes start, reach;
} eight_queries;

STILL_INLINE lanes all_within_limit(lanes3 a)
{
    return lanes_and(lanes_and(is_usual(a.x, AT_COORDINATE), is_usual(a.y, AT_COORDINATE)),
                     is_usual(a.z, AT_COORDINATE));
}

STILL_INLINE void prefetch_eight(probe_goal goal, const batch *b, size_t index)
{
    size_t size = goal == FIND_ANY ? sizeof(still_line) : sizeof(still_ray);
    for (size_t at = 0; at < LANE_COUNT * size; at += 64)
        prefetch((const char *)b->queries + index * size + at);
}

/* Reads eight queries from `index` on. Returns false unless all are valid and moderate. */
STILL_INLINE bool read_eight(eight_queries *to, probe_goal goal, const batch *b, size_t index)
{
    size_t size = goal == FIND_ANY ? sizeof(still_line) : sizeof(still_ray);
    const char *first = (const char *)b->queries + index * size;
    const void *const queries[LANE_COUNT] = {first,
                                             first + size,
                                             first + 2 * size,
                                             first + 3 * size,
                                             first + 4 * size,
                                             first + 5 * size,
                                             first + 6 * size,
                                             first + 7 * size};
    lanes front[4];
    lanes back[4];
    lanes_gather_quads(queries, 0, front);
    lanes_gather_quads(queries, 4 * sizeof(float), back);
    lanes3 origin = {front[0], front[1], front[2]};
    lanes3 second = {front[3], back[0], back[1]}; /* a ray's direction, or a line's end */
    lanes3 direction = goal == FIND_ANY ? lanes3_sub(second, origin) : second;

    lanes squared = length_squared(direction);
    lanes usual = lanes_and(all_within_limit(origin), is_usual(squared, AT_SQUARED_LENGTH));
    to->rays = (ray_octet){origin, direction, lanes_sqrt(squared)};
    if (goal == FIND_ANY) {
        usual = lanes_and(usual, all_within_limit(second));
        to->start = lanes_zero();
        to->reach =
            line_reach(to->rays.length, lanes_max(lanes3_max_abs(origin), lanes3_max_abs(second)));
    } else {
        usual =
            lanes_and(usual, lanes_and(is_usual(back[2], AT_START), lanes_equal(back[3], back[3])));
        to->start = plain_distance(back[2]);
        to->reach = plain_distance(back[3]);
    }
    return lanes_bits(usual) == UINT8_MAX;
}

STILL_INLINE lanes3 octet_units(const ray_octet *rays)
{
    lanes3 d = rays->direction;
    return (lanes3){lanes_div(d.x, rays->length), lanes_div(d.y, rays->length),
                    lanes_div(d.z, rays->length)};
}

/* Places the probe that lies at `offset` in each of eight items. */
STILL_INLINE void probes_place(void *const items[LANE_COUNT], size_t offset, probe_goal goal,
                               const eight_queries *queries)
{
    lanes3 o = queries->rays.origin;
    lanes3 d = queries->rays.direction;
    lanes3 unit = octet_units(&queries->rays);
    lanes_scatter_eights(
        items, offset + offsetof(probe, ray),
        (const lanes[]){o.x, o.y, o.z, lanes_zero(), unit.x, unit.y, unit.z, lanes_splat(1)});
    lanes_scatter_eights(items, offset + offsetof(probe, direction),
                         (const lanes[]){d.x, d.y, d.z, queries->rays.length, queries->start,
                                         queries->reach, lanes_int_splat(goal),
                                         lanes_int_splat(goal)});
}

#endif
