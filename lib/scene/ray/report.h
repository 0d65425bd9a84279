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
} shape_path;

STILL_INLINE shape_path path_to_body(const body_record *record)
{
    return (shape_path){&record->placed, NULL, record, &record->material, STILL_NO_INDEX};
}

STILL_INLINE bool probe_sees(const search *s, const probe *p, const body_record *record)
{
    return search_sees(s, record) & !record_is(record, p->ignored[0]) &
           !record_is(record, p->ignored[1]);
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
    bool wins =
        goal == FIND_NEAREST && (STILL_LIKELY(distance < p->reach) || !p->answer.hit->found);
    return wins ? p->answer.hit : spare;
}

STILL_INLINE void describe(still_hit *hit, const search *s, const probe *p, const element *found,
                           float distance, quad unit_normal)
{
    quad point = quad_add(quad_load(p->origin), quad_mul(quad_load(p->unit), quad_splat(distance)));
    hit_begin(hit, s->scene, found);
    hit->distance = distance;
    hit->point = quad_to_vec3(point);
    hit->normal = quad_to_vec3(quad_add(unit_normal, quad_splat(0))); /* never -0 */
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

/* `normal` may have any length. At the ray's start, or with none, it faces back along the ray. */
STILL_INLINE void report_solid(const search *s, probe *p, probe_goal goal, const shape_path *path,
                               float t, quad normal)
{
    quad squared = length_squared(normal);
    quad usable =
        quad_and(quad_less(quad_splat(FLT_MIN), squared), quad_less(quad_splat(0), quad_splat(t)));
    normal = quad_select(usable, quad_div(normal, quad_sqrt(squared)),
                         quad_sub(quad_splat(0), quad_load(p->unit)));

    element found = {path->record, path->material, path->part, STILL_NO_INDEX, false};
    still_hit spare;
    still_hit *hit = draft_for(p, goal, p->start + t, &spare);
    describe(hit, s, p, &found, p->start + t, normal);
    hit->started_inside = t == 0;
    submit(p, goal, hit);
}

/* Of unit length in world space, or zero. */
STILL_INLINE quad world_normal(dvec3 normal, const shape_path *path)
{
    for (; path; path = path->outer) {
        if (!is_only_moved(path->placed))
            normal = normal_out_of(normal, path->placed);
    }
    return quad_from_vec3(dvec3_narrow(dvec3_unit_or(normal, (dvec3){0, 0, 0})));
}

/* A crossing that lies within the probe's stretch. */
typedef struct surface_hit {
    float distance, u, v;
    uint32_t number;
    bool back_face;
} surface_hit;

STILL_INLINE element surface_element(const shape_path *path, uint32_t number)
{
    return (element){path->record,
                     geometry_material(path->placed->geometry, number, path->material), path->part,
                     number, true};
}

/* `front` is the world_normal of the triangle's front. */
STILL_INLINE void report_surface(const search *s, probe *p, probe_goal goal, const element *found,
                                 surface_hit crossing, quad front)
{
    still_hit spare;
    still_hit *hit = draft_for(p, goal, crossing.distance, &spare);
    describe(hit, s, p, found, crossing.distance,
             quad_xor(front, quad_int_splat((uint32_t)crossing.back_face << 31)));
    hit->back_face = crossing.back_face;
    hit->u = fabsf(crossing.u);
    hit->v = fabsf(crossing.v);
    submit(p, goal, hit);
}

/* Tests one triangle exactly, and reports it. The probe must see its body. */
STILL_INLINE void try_triangle(const search *s, probe *p, probe_goal goal, const shape_path *path,
                               const triangle_ray *ray, const triangle_leaf *leaf, uint32_t lane)
{
    triangle_crossing crossing = triangle_cross(ray, leaf, lane);
    surface_hit hit = {crossing_distance(crossing, p->length), (float)crossing.u, (float)crossing.v,
                       leaf->number[lane], crossing.facing > 0};
    bool skipped = search_has_flag(s, STILL_SKIP_BACK_FACES) & hit.back_face;
    if (!((crossing.least_weight >= 0) & (hit.distance >= p->start) & (hit.distance <= p->reach) &
          !skipped))
        return;
    element found = surface_element(path, hit.number);
    if (claim(s, p, goal, &found))
        report_surface(s, p, goal, &found, hit, world_normal(triangle_normal(leaf, lane), path));
}

#endif
