/* From a kernel's result to the caller's answer. Every walk ends here. Kernels only. */
#ifndef LIB_SCENE_RAY_REPORT_H
#define LIB_SCENE_RAY_REPORT_H

#include "lib/scene/ray/probe.h"

/* The way from a body down to a shape within it. */
typedef struct shape_path {
    const placed_shape *placed;
    const struct shape_path *outer; /* NULL for the body itself */
    const body_record *record;
    const still_material *material;
    uint32_t part;
    bool is_aligned; /* known to be neither turned nor scaled, all the way */
} shape_path;

STILL_INLINE shape_path path_to(const body_record *record, bool is_aligned)
{
    return (shape_path){&record->placed,   NULL,           record,
                        &record->material, STILL_NO_INDEX, is_aligned};
}

STILL_INLINE shape_path path_to_body(const body_record *record)
{
    return path_to(record, is_only_moved(&record->placed));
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

STILL_INLINE bool search_is_unfiltered(const search *s)
{
    const still_filter *filter = s->filter;
    return !(filter->layers | filter->exclude_layers | filter->flags) && !filter->ignore_count &&
           !filter->accept && !filter->stats;
}

/* Such a search, in a form that lets the compiler drop the filter's tests. */
STILL_INLINE search unfiltered(const scene *in)
{
    static const still_filter none = {0};
    return (search){in, &none, 0};
}

STILL_INLINE bool probe_ignores(const probe *p, const body_record *record)
{
    return STILL_UNLIKELY(record_is(record, p->ignored[0])) ||
           STILL_UNLIKELY(record_is(record, p->ignored[1]));
}

STILL_INLINE bool probe_sees(const search *s, const probe *p, const body_record *record)
{
    return search_sees(s, record) && !probe_ignores(p, record);
}

STILL_INLINE void probe_block(probe *p)
{
    *p->answer.visible = false;
    p->reach = -1;
}

/* Asks the filter's callback, and tells whether the hit must be reported. */
STILL_INLINE bool claim(const search *s, probe *p, probe_goal goal, const element *found)
{
    if (!search_accepts(s, found, p->query))
        return false;
    if (goal == FIND_ANY)
        probe_block(p);
    return goal != FIND_ANY;
}

/* What a kernel knows of a hit. */
typedef struct ray_contact {
    quad normal; /* of unit length, in world space */
    float distance;
    float weights[2];
    bool started_inside, back_face;
} ray_contact;

STILL_INLINE void describe(still_hit *hit, const search *s, const probe *p, const element *found,
                           ray_contact at)
{
    /* Each store of a vector spills into the next field, which is written after it. */
    _Static_assert(offsetof(still_hit, point) + sizeof(still_vec3) == offsetof(still_hit, normal) &&
                       offsetof(still_hit, normal) + sizeof(still_vec3) ==
                           offsetof(still_hit, owner),
                   "the order of a hit's fields");
    quad along = quad_mul(quad_load(p->ray.unit), quad_splat(at.distance));
    quad_store((char *)hit + offsetof(still_hit, point), quad_add(quad_load(&p->ray), along));
    quad_store((char *)hit + offsetof(still_hit, normal),
               quad_add(at.normal, quad_splat(0))); /* never -0 */
    hit_identify(hit, s->scene, found);
    hit->started_inside = at.started_inside;
    hit->back_face = at.back_face;
    hit->distance = at.distance;
    hit->u = at.weights[0];
    hit->v = at.weights[1];
}

/* The contact lies within the probe's stretch, and has been claimed. */
STILL_INLINE void report(const search *s, probe *p, probe_goal goal, const element *found,
                         ray_contact at)
{
    if (goal == FIND_NEAREST && STILL_LIKELY(at.distance < p->reach)) {
        p->reach = at.distance;
        describe(p->answer.hit, s, p, found, at);
        return;
    }
    still_hit hit;
    hit_clear(&hit);
    describe(&hit, s, p, found, at);
    if (goal == FIND_ALL)
        p->reach = still_hit_list_add(p->answer.list, &hit, p->reach);
    else if (!p->answer.hit->found || still_hit_precedes(&hit, p->answer.hit))
        memcpy(p->answer.hit, &hit, sizeof hit);
}

/* The first half of reporting a solid that the ray enters `t` past its start, in a body that the
 * probe sees. It is apart so that a normal is worked out only when it is wanted. */
STILL_INLINE bool claim_solid(const search *s, probe *p, probe_goal goal, const shape_path *path,
                              float t)
{
    element found = {path->record, path->material, path->part, STILL_NO_INDEX, false};
    bool skipped = STILL_UNLIKELY(search_has_flag(s, STILL_SKIP_START_INSIDE)) && t == 0;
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

/* The same, for an `outward` of exactly unit length. */
STILL_INLINE lanes3 unit_solid_normals(lanes3 outward, lanes t, lanes3 unit_direction)
{
    return lanes3_select(lanes_less(lanes_zero(), t), outward,
                         lanes3_scale(unit_direction, lanes_splat(-1)));
}

/* solid_normals for one ray. */
STILL_INLINE quad solid_normal(const probe *p, lanes3 outward, float t)
{
    return quad_from_vec3(
        lanes3_first(solid_normals(outward, lanes_splat(t), lanes3_splat_array(p->ray.unit))));
}

STILL_INLINE void report_solid(const search *s, probe *p, probe_goal goal, const shape_path *path,
                               float t, quad normal)
{
    element found = {path->record, path->material, path->part, STILL_NO_INDEX, false};
    report(s, p, goal, &found,
           (ray_contact){.normal = normal,
                         .distance = p->start + t,
                         .started_inside = float_bits(t) << 1 == 0});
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
