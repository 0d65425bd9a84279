/* One ray against one body, outside a batch's lists. Kernels only. */
#ifndef LIB_SCENE_RAY_BODIES_H
#define LIB_SCENE_RAY_BODIES_H

#include "lib/scene/ray/cursor.h"
#include "lib/scene/ray/report.h"
#include "lib/shape/ray/hull.h"

/* A search, and the work that it has done. */
typedef struct tracer {
    search search;
    still_query_stats stats;
} tracer;

/* Any shape, at the end of any path. `outer` is the ray in the frame that the shape is placed in.
 */
typedef void trace_shape_function(tracer *t, probe *p, const shape_path *path,
                                  const exact_ray *outer);
STILL_ISA_DECLARE(trace_shape_function, still_trace_shape);

/* The mesh or heightfield at the end of `path`, for rays that are aimed in its frame. */
typedef void walk_surface_function(tracer *t, probe *p, const shape_path *path,
                                   const box_ray *boxes, const triangle_ray *triangles);
STILL_ISA_DECLARE(walk_surface_function, still_walk_surface);

/* The whole scene, for a probe that has its goal and answer. Adds only to the work in t->stats. */
typedef void trace_scene_function(tracer *t, probe *p);
STILL_ISA_DECLARE(trace_scene_function, still_trace_scene);

STILL_INLINE void tracer_finish(const tracer *t)
{
    if (STILL_UNLIKELY(t->search.filter->stats))
        stats_add(t->search.filter->stats, &t->stats);
}

STILL_INLINE void try_leaf(tracer *t, probe *p, probe_goal goal, const shape_path *path,
                           const triangle_ray *ray, tree_ref ref)
{
    triangle_leaf scratch;
    const triangle_leaf *leaf = surface_leaf(path->placed->geometry, ref, &scratch);
    t->stats.shapes_tested += TREE_WIDTH;
    for (uint32_t left = triangle_candidates(ray, p->reach, leaf); left; left &= left - 1)
        try_triangle(&t->search, p, goal, path, ray, leaf, lowest_bit(left));
}

STILL_INLINE eight_rays probe_in_every_lane(const probe *p)
{
    return (eight_rays){splat_three(p->start_point), splat_three(p->unit)};
}

/* A sphere is not turned, which would only add rounding. */
STILL_INLINE void try_sphere(const search *s, probe *p, probe_goal goal, const body_record *record)
{
    eight_rays ray = probe_in_every_lane(p);
    ray.origin = lanes3_sub(ray.origin, lanes3_splat(record->placed.position));
    eight_entries entry = enter_spheres(ray, lanes_splat(record->placed.size.x));
    shape_path path = path_to_body(record);
    float t = lanes_first(entry.t);
    if (lanes_first_int(entry.found) && probe_sees(s, p, record) &&
        claim_solid(s, p, goal, &path, t))
        report_solid(s, p, goal, &path, t, solid_normal(p, entry.normal, t));
}

STILL_INLINE void try_turned_primitive(const search *s, probe *p, probe_goal goal,
                                       const body_record *record)
{
    eight_poses pose = eight_poses_splat(&record->placed);
    eight_entries entry =
        enter_primitive(eight_rays_into(probe_in_every_lane(p), pose), &record->placed);
    shape_path path = path_to_body(record);
    float t = lanes_first(entry.t);
    if (lanes_first_int(entry.found) && probe_sees(s, p, record) &&
        claim_solid(s, p, goal, &path, t))
        report_solid(s, p, goal, &path, t,
                     solid_normal(p, lanes3_rotate(pose.axis, pose.w, entry.normal), t));
}

STILL_INLINE void report_hull(const search *s, probe *p, probe_goal goal, const body_record *record,
                              hull_entry entry)
{
    shape_path path = path_to_body(record);
    if (!probe_sees(s, p, record) || !claim_solid(s, p, goal, &path, entry.t))
        return;
    still_vec3 normal = hull_normal(as_hull(record->placed.geometry), entry.face);
    report_solid(
        s, p, goal, &path, entry.t,
        solid_normal(p, lanes3_splat(vec3_rotate(record->placed.rotation, normal)), entry.t));
}

STILL_INLINE void try_hull(const search *s, probe *p, probe_goal goal, const body_record *record)
{
    eight_rays local = eight_rays_into(probe_in_every_lane(p), eight_poses_splat(&record->placed));
    hull_entry entry = approach_and_enter_hull(as_hull(record->placed.geometry), local);
    if (entry.found)
        report_hull(s, p, goal, record, entry);
}

/* Surfaces, cylinders, cones, compounds and scaled hulls. */
STILL_INLINE void try_other(tracer *t, probe *p, const body_record *record)
{
    if (!probe_sees(&t->search, p, record))
        return;
    shape_path path = path_to_body(record);
    exact_ray ray = probe_exact_ray(p);
    STILL_ISA_NAME(still_trace_shape)(t, p, &path, &ray);
}

STILL_INLINE void try_body(tracer *t, probe *p, probe_goal goal, const body_record *record,
                           uint32_t leaf_kind)
{
    t->stats.shapes_tested += leaf_kind <= LEAF_HULL;
    if (leaf_kind == LEAF_PRIMITIVE && record->placed.kind == STILL_SHAPE_SPHERE)
        try_sphere(&t->search, p, goal, record);
    else if (leaf_kind == LEAF_PRIMITIVE)
        try_turned_primitive(&t->search, p, goal, record);
    else if (leaf_kind == LEAF_HULL && !placed_is_scaled(&record->placed))
        try_hull(&t->search, p, goal, record);
    else
        try_other(t, p, record);
}

#endif
