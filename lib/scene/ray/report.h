/* From a kernel's result to the caller's answer. Every walk ends here. Kernels only. */
#ifndef LIB_SCENE_RAY_REPORT_H
#define LIB_SCENE_RAY_REPORT_H

#include "lib/scene/ray/probe.h"
#include "lib/shape/ray/triangle.h"

/* The way from a body down to a shape within it. */
typedef struct shape_path {
    const placed_shape *placed;
    const struct shape_path *outer; /* NULL for the body itself */
    const body_record *record;
    const still_material *material;
    uint32_t part;
    bool is_aligned; /* known to be neither turned nor scaled, all the way */
} shape_path;

STILL_INLINE shape_path path_to_body(const body_record *record)
{
    return (shape_path){&record->placed,   NULL,           record,
                        &record->material, STILL_NO_INDEX, is_only_moved(&record->placed)};
}

STILL_INLINE bool probe_ignores(const probe *p, const body_record *record)
{
    return record_is(record, p->ignored[0]) || record_is(record, p->ignored[1]);
}

STILL_INLINE bool probe_sees(const search *s, const probe *p, const body_record *record)
{
    return search_sees(s, record) && !probe_ignores(p, record);
}

/* Asks the filter's callback, and tells whether the hit must be described. */
STILL_INLINE bool claim(const search *s, probe *p, probe_goal goal, const element *found)
{
    if (!search_accepts(s, found, p->query))
        return false;
    if (goal != FIND_ANY)
        return true;
    *p->answer.visible = false;
    p->reach = -1;
    return false;
}

/* Where to describe a hit: straight in the answer if it is the nearest so far. */
STILL_INLINE still_hit *draft_for(const probe *p, probe_goal goal, float distance, still_hit *spare)
{
    if (goal == FIND_NEAREST && (STILL_LIKELY(distance < p->reach) || !p->answer.hit->found))
        return p->answer.hit;
    hit_clear(spare);
    return spare;
}

STILL_INLINE void describe(still_hit *hit, const search *s, const probe *p, const element *found,
                           float distance, quad unit_normal)
{
    /* Each store of a vector spills into the next field, which is written after it. */
    _Static_assert(offsetof(still_hit, point) + sizeof(still_vec3) == offsetof(still_hit, normal) &&
                       offsetof(still_hit, normal) + sizeof(still_vec3) ==
                           offsetof(still_hit, owner),
                   "the order of a hit's fields");
    hit->distance = distance;
    quad_store((char *)hit + offsetof(still_hit, point),
               quad_add(quad_load(p->origin), quad_mul(quad_load(p->unit), quad_splat(distance))));
    quad_store((char *)hit + offsetof(still_hit, normal),
               quad_add(unit_normal, quad_splat(0))); /* never -0 */
    hit_identify(hit, s->scene, found);
}

STILL_INLINE void submit(probe *p, probe_goal goal, const still_hit *hit)
{
    if (goal == FIND_ALL)
        p->reach = still_hit_list_add(p->answer.list, hit, p->reach);
    else if (STILL_LIKELY(hit == p->answer.hit))
        p->reach = hit->distance;
    else if (still_hit_precedes(hit, p->answer.hit))
        memcpy(p->answer.hit, hit, sizeof *hit);
}

/* The first half of reporting a solid that the ray enters `t` past its start, in a body that the
 * probe sees. It is apart so that a normal is worked out only when it is wanted. */
STILL_INLINE bool claim_solid(const search *s, probe *p, probe_goal goal, const shape_path *path,
                              float t)
{
    element found = {path->record, path->material, path->part, STILL_NO_INDEX, false};
    bool skipped = search_has_flag(s, STILL_SKIP_START_INSIDE) && t == 0;
    return p->start + t <= p->reach && !skipped && claim(s, p, goal, &found);
}

/* `outward` may have any length. At a ray's start, or with none, the normal faces back along it. */
STILL_INLINE lanes3 solid_normals(lanes3 outward, lanes t, lanes3 unit_direction)
{
    lanes squared = lanes3_dot(outward, outward);
    lanes usable =
        lanes_and(lanes_less(lanes_splat(FLT_MIN), squared), lanes_less(lanes_zero(), t));
    lanes length = lanes_select(usable, lanes_sqrt(squared), lanes_splat(-1));
    lanes3 along = lanes3_select(usable, outward, unit_direction);
    return (lanes3){lanes_div(along.x, length), lanes_div(along.y, length),
                    lanes_div(along.z, length)};
}

/* The same for one ray. */
STILL_INLINE quad solid_normal(const probe *p, lanes3 outward, float t)
{
    return quad_from_vec3(
        lanes3_first(solid_normals(outward, lanes_splat(t), splat_three(p->unit))));
}

STILL_INLINE void report_solid(const search *s, probe *p, probe_goal goal, const shape_path *path,
                               float t, quad normal)
{
    element found = {path->record, path->material, path->part, STILL_NO_INDEX, false};
    still_hit spare;
    still_hit *hit = draft_for(p, goal, p->start + t, &spare);
    describe(hit, s, p, &found, p->start + t, normal);
    hit->started_inside = t == 0;
    hit->back_face = false;
    hit->u = hit->v = 0;
    submit(p, goal, hit);
}

/* Of unit length in world space, or zero. */
STILL_INLINE still_vec3 world_normal(dvec3 normal, const shape_path *path)
{
    for (; path; path = path->outer) {
        if (!is_only_moved(path->placed))
            normal = normal_out_of(normal, path->placed);
    }
    return dvec3_narrow(dvec3_unit_or(normal, (dvec3){0, 0, 0}));
}

STILL_INLINE element surface_element(const shape_path *path, uint32_t number)
{
    return (element){path->record,
                     geometry_material(path->placed->geometry, number, path->material), path->part,
                     number, true};
}

/* Turns a triangle_front, which is in the ray's order of axes, into world space. */
STILL_INLINE quad front_in_world(quad front, const triangle_ray *ray, const shape_path *path)
{
    static const uint32_t places[3][LANE_COUNT] = {{2, 0, 1, 3}, {1, 2, 0, 3}, {0, 1, 2, 3}};
    front = lanes_low(lanes_permute(lanes_twice(front), lanes_load(places[ray->axes[2]])));
    if (STILL_LIKELY(path->is_aligned))
        return front;
    return quad_from_vec3(world_normal(vec3_widen(quad_to_vec3(front)), path));
}

/* A crossing in floats. */
typedef struct surface_hit {
    alignas(16) float distance;
    float facing, u, v;
} surface_hit;

STILL_INLINE void report_surface(const search *s, probe *p, probe_goal goal, const element *found,
                                 const surface_hit *crossing, quad world_front)
{
    still_hit spare;
    still_hit *hit = draft_for(p, goal, crossing->distance, &spare);
    quad normal = quad_mul(world_front, quad_splat(crossing->facing));
    /* A needle 1e16 times as long as it is wide has no normal, even in doubles. */
    if (STILL_UNLIKELY(quad_bits(quad_equal(world_front, quad_splat(0))) == 0xf))
        normal = quad_sub(quad_splat(0), quad_load(p->unit));
    describe(hit, s, p, found, crossing->distance, normal);
    hit->started_inside = false;
    hit->back_face = float_bits(crossing->facing) >> 31;
    hit->u = crossing->u;
    hit->v = crossing->v;
    submit(p, goal, hit);
}

/* A crossing counts only if its `facing` is above this. */
STILL_INLINE float least_facing(const search *s)
{
    return search_has_flag(s, STILL_SKIP_BACK_FACES) ? 0 : -2;
}

/* Tests one triangle exactly, and reports it. The probe must see its body. */
STILL_INLINE void try_triangle(const search *s, probe *p, probe_goal goal, const shape_path *path,
                               const triangle_ray *ray, const triangle_leaf *leaf, uint32_t lane)
{
    exact_crossing exact = triangle_cross(ray, p->length, leaf, lane);
    float distance = (float)exact.distance;
    if (!((distance >= p->start) & (distance <= p->reach) & (exact.facing > least_facing(s))))
        return;
    element found = surface_element(path, leaf->number[lane]);
    if (!claim(s, p, goal, &found))
        return;
    surface_hit crossing = {fabsf(distance), (float)exact.facing, fabsf((float)exact.u),
                            fabsf((float)exact.v)};
    quad front = quad_from_vec3(dvec3_narrow(triangle_front(triangle_for(ray, leaf, lane))));
    report_surface(s, p, goal, &found, &crossing, front_in_world(front, ray, path));
}

/* The same for eight crossings at once: the fields of their surface_hits. */
typedef struct eight_surface_hits {
    lanes fields[4];
    lanes counts;     /* a mask: within the ray's stretch, and facing the right way */
    uint32_t edge_on; /* a bit for each that must go through try_triangle instead */
} eight_surface_hits;

STILL_INLINE eight_surface_hits judge_crossings(const search *s, const eight_crossings *exact,
                                                lanes start, lanes reach)
{
    lanes distance = lanes_load_doubles(exact->distance);
    lanes facing = lanes_load_doubles(exact->facing);
    lanes edge_on = lanes_less_equal(lanes_load_doubles(exact->certainty), lanes_zero());
    lanes counts = lanes_and(between(start, distance, reach),
                             lanes_less(lanes_splat(least_facing(s)), facing));
    return (eight_surface_hits){{lanes_abs(distance), facing,
                                 lanes_abs(lanes_load_doubles(exact->u)),
                                 lanes_abs(lanes_load_doubles(exact->v))},
                                lanes_and_not(counts, edge_on),
                                lanes_bits(edge_on)};
}

/* Row i, of four floats, gets lane i of each field. */
STILL_INLINE void store_rows(void *rows, const lanes fields[4])
{
    float(*row)[4] = rows;
    void *const places[LANE_COUNT] = {row[0], row[1], row[2], row[3],
                                      row[4], row[5], row[6], row[7]};
    lanes_scatter_quads(places, 0, fields);
}

#endif
