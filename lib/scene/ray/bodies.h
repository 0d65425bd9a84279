/* One ray against one body, outside a batch's lists. Kernels only. */
#ifndef LIB_SCENE_RAY_BODIES_H
#define LIB_SCENE_RAY_BODIES_H

#include "lib/scene/ray/frame.h"
#include "lib/scene/ray/surfaces.h"
#include "lib/shape/ray/hull.h"

/* Any shape, at the end of any path. `outer` is the ray in the frame that the shape is placed in.
 */
typedef void trace_shape_function(const search *s, probe *p, const shape_path *path,
                                  const exact_ray *outer);
STILL_ISA_DECLARE(trace_shape_function, still_trace_shape);

/* The whole scene, for a probe that has its goal and answer. Counts its work, but no query. */
typedef void trace_scene_function(const search *s, probe *p);
STILL_ISA_DECLARE(trace_scene_function, still_trace_scene);

/* Solids are tested from the ray's start. */
STILL_INLINE eight_rays from_their_starts(lanes3 origin, lanes3 unit, lanes start)
{
    return (eight_rays){lanes3_add_scaled(origin, unit, start), unit};
}

STILL_INLINE eight_rays probe_in_every_lane(const probe *p)
{
    return from_their_starts(lanes3_splat_array(p->ray.origin), lanes3_splat_array(p->ray.unit),
                             lanes_splat(p->start));
}

/* As claim_solid, for a whole body that the probe may not see. */
STILL_INLINE bool claim_body(const search *s, probe *p, probe_goal goal, const body_record *record,
                             float t)
{
    shape_path path = path_to_body(record);
    return probe_sees(s, p, record) && claim_solid(s, p, goal, &path, t);
}

STILL_INLINE void report_body(const search *s, probe *p, probe_goal goal, const body_record *record,
                              float t, quad normal)
{
    shape_path path = path_to_body(record);
    report_solid(s, p, goal, &path, t, normal);
}

STILL_INLINE eight_rays probe_moved_to(const probe *p, const body_record *record)
{
    return eight_rays_moved(probe_in_every_lane(p), lanes3_splat(record->placed.position));
}

/* A sphere is not turned, which would only add rounding. */
STILL_INLINE void try_sphere(const search *s, probe *p, probe_goal goal, const body_record *record)
{
    eight_entries entry =
        enter_spheres(probe_moved_to(p, record), lanes_splat(record->placed.size.x));
    float t = lanes_first(entry.t);
    if (lanes_first_int(entry.found) && claim_body(s, p, goal, record, t))
        report_body(s, p, goal, record, t, solid_normal(p, entry.normal, t));
}

STILL_INLINE bool is_upright_box(const placed_shape *placed)
{
    return is_upright(placed) && placed->kind == STILL_SHAPE_BOX;
}

/* Gives unit normals. */
STILL_INLINE eight_entries enter_upright_boxes(eight_rays rays, lanes3 position, lanes3 half)
{
    eight_entries entries = enter_boxes(eight_rays_moved(rays, position), half);
    entries.normal = unit_solid_normals(entries.normal, entries.t, rays.direction);
    return entries;
}

STILL_INLINE void try_upright_box(const search *s, probe *p, probe_goal goal,
                                  const body_record *record)
{
    eight_entries entry =
        enter_upright_boxes(probe_in_every_lane(p), lanes3_splat(record->placed.position),
                            lanes3_splat(record->placed.size));
    float t = lanes_first(entry.t);
    if (lanes_first_int(entry.found) && claim_body(s, p, goal, record, t))
        report_body(s, p, goal, record, t, quad_from_vec3(lanes3_first(entry.normal)));
}

/* Each row has a normal, and then its `t`. */
typedef struct entry_rows {
    float normals[LANE_COUNT][4];
} entry_rows;

STILL_INLINE void entry_rows_store(entry_rows *to, const eight_entries *entries)
{
    store_rows(to->normals, (const lanes[4]){entries->normal.x, entries->normal.y,
                                             entries->normal.z, entries->t});
}

STILL_INLINE void try_turned_primitive(const search *s, probe *p, probe_goal goal,
                                       const body_record *record)
{
    eight_poses pose = eight_poses_splat(&record->placed);
    eight_entries entry =
        enter_primitive(eight_rays_into(probe_in_every_lane(p), pose), &record->placed);
    float t = lanes_first(entry.t);
    if (lanes_first_int(entry.found) && claim_body(s, p, goal, record, t))
        report_body(s, p, goal, record, t,
                    solid_normal(p, lanes3_rotate(pose.axis, pose.w, entry.normal), t));
}

STILL_INLINE void report_hull(const search *s, probe *p, probe_goal goal, const body_record *record,
                              hull_entry entry)
{
    if (!claim_body(s, p, goal, record, entry.t))
        return;
    still_vec3 normal = hull_normal(as_hull(record->placed.geometry), entry.face);
    report_body(
        s, p, goal, record, entry.t,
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
STILL_INLINE void try_other(const search *s, probe *p, const body_record *record)
{
    if (!probe_sees(s, p, record))
        return;
    shape_path path = path_to_body(record);
    exact_ray ray = probe_exact_ray(p);
    search copy = *s; /* so that the compiler still knows what the walk's own holds */
    STILL_ISA_NAME(still_trace_shape)(&copy, p, &path, &ray);
}

/* Returns how many shapes it tested that it has not counted. */
STILL_INLINE uint32_t try_body(const search *s, probe *p, probe_goal goal,
                               const body_record *record, uint32_t leaf_kind)
{
    if (leaf_kind == LEAF_PRIMITIVE && record->placed.kind == STILL_SHAPE_SPHERE) {
        try_sphere(s, p, goal, record);
    } else if (leaf_kind == LEAF_PRIMITIVE && is_upright_box(&record->placed)) {
        try_upright_box(s, p, goal, record);
    } else if (leaf_kind == LEAF_PRIMITIVE) {
        try_turned_primitive(s, p, goal, record);
    } else if (leaf_kind == LEAF_HULL && !placed_is_scaled(&record->placed)) {
        try_hull(s, p, goal, record);
    } else {
        try_other(s, p, record);
        return 0;
    }
    return 1;
}

#endif
