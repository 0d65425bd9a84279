/* The passes of a batch: each does one kind of work for every ray that waits for it. Kernels only.
 */
#ifndef LIB_SCENE_RAY_PASSES_H
#define LIB_SCENE_RAY_PASSES_H

#include "lib/scene/ray/flight.h"

/* Meeting a candidate twice changes nothing, so what the ray has found so far can stay. */
static STILL_NOINLINE void finish_alone(flight *f, flyer *ray)
{
    still_query_stats before = f->tracer.stats;
    STILL_ISA_NAME(still_trace_scene)(&f->tracer, &ray->probe);
    f->tracer.stats.queries = before.queries;
    f->tracer.stats.admitted = before.admitted;
    f->tracer.stats.axis_admitted = before.axis_admitted;
    list_add(f, LIST_FREE, ray);
}

STILL_INLINE void pass_nodes(flight *f, probe_goal goal, bool along_axes)
{
    flyer **rays = f->lists[TREE_NODE];
    size_t count = list_take(f, TREE_NODE);
    f->tracer.stats.nodes_visited += count;
    for (size_t i = 0; i < count; i++) {
        flyer *ray = rays[i];
        size_t depth = ray->depth;
        const tree_node *node = (const tree_node *)(ray->tree + ray->refs[depth]);
        lanes entry;
        lanes touched = box_ray_test(&ray->boxes, along_axes, node, &ray->probe, &entry);
        depth += goal == FIND_ANY ? push_unordered(ray->refs + depth, node, lanes_bits(touched))
                                  : push_nearest_last(ray->refs + depth, ray->keys + depth, node,
                                                      touched, entry);
        ray->depth = depth;
    }
    for (size_t i = 0; i < count; i++) {
        flyer *ray = rays[i];
        if (STILL_UNLIKELY(ray->depth >= FLIGHT_STACK_SIZE))
            finish_alone(f, ray);
        else
            flyer_pop(f, ray);
    }
}

/* A ray with candidates left goes on to test one; any other pops. */
STILL_INLINE void queue_after_leaf(flight *f, flyer *ray)
{
    uint32_t waiting = ray->candidates != 0;
    size_t depth = ray->depth - 1 + waiting;
    tree_ref ref = ray->refs[depth];
    const char *target = tree_at(ray->tree, ref);
    ray->depth = depth;
    list_add(f, tree_kind(ref) + waiting * (LIST_CANDIDATES - LEAF_TRIANGLES), ray);
    for (size_t line = 0; line < 4; line++)
        prefetch(target + line * CACHE_LINE);
}

STILL_INLINE void pass_triangles(flight *f)
{
    flyer **rays = f->lists[LEAF_TRIANGLES];
    size_t count = list_take(f, LEAF_TRIANGLES);
    f->tracer.stats.shapes_tested += count * TREE_WIDTH;
    for (size_t i = 0; i < count; i++)
        rays[i]->candidates = triangle_candidates(&rays[i]->triangles, flyer_target(rays[i]));
    for (size_t i = 0; i < count; i++)
        queue_after_leaf(f, rays[i]);
}

STILL_INLINE void pass_candidates(flight *f, probe_goal goal)
{
    flyer **rays = f->lists[LIST_CANDIDATES];
    size_t count = list_take(f, LIST_CANDIDATES);
    for (size_t i = 0; i < count; i++) {
        flyer *ray = rays[i];
        shape_path path = path_to_body(ray->surface);
        uint32_t lane = lowest_bit(ray->candidates);
        ray->candidates &= ray->candidates - 1;
        try_triangle(&f->tracer.search, &ray->probe, goal, &path, &ray->triangles,
                     flyer_target(ray), lane);
        flyer_settle(ray, goal);
    }
    for (size_t i = 0; i < count; i++)
        queue_after_leaf(f, rays[i]);
}

STILL_INLINE void pass_cells(flight *f, probe_goal goal)
{
    flyer **rays = f->lists[LEAF_CELLS];
    size_t count = list_take(f, LEAF_CELLS);
    for (size_t i = 0; i < count; i++) {
        flyer *ray = rays[i];
        shape_path path = path_to_body(ray->surface);
        try_leaf(&f->tracer, &ray->probe, goal, &path, &ray->triangles, ray->refs[ray->depth]);
        flyer_settle(ray, goal);
        flyer_pop(f, ray);
    }
}

/* Up to eight waiting rays, each with the body that it has reached. Spare lanes repeat the last. */
typedef struct eight_pairs {
    const void *records[LANE_COUNT];
    eight_rays rays;
    eight_poses poses;
    lanes kind;
    lanes3 size;
    uint32_t used; /* a bit for each lane */
} eight_pairs;

STILL_INLINE void gather_pairs(eight_pairs *pairs, flyer *const *rays, size_t count)
{
    const void *probes[LANE_COUNT];
    for (size_t lane = 0; lane < LANE_COUNT; lane++) {
        const flyer *ray = rays[lane < count ? lane : count - 1];
        probes[lane] = &ray->probe;
        pairs->records[lane] = flyer_target(ray);
    }
    pairs->used = count < LANE_COUNT ? (1u << count) - 1 : (1u << LANE_COUNT) - 1;

    lanes v[4];
    lanes_gather_quads(probes, offsetof(probe, start_point), v);
    pairs->rays.origin = (lanes3){v[0], v[1], v[2]};
    lanes_gather_quads(probes, offsetof(probe, unit), v);
    pairs->rays.direction = (lanes3){v[0], v[1], v[2]};
    lanes_gather_quads(pairs->records, offsetof(placed_shape, position), v);
    pairs->poses.position = (lanes3){v[0], v[1], v[2]};
    pairs->kind = v[3];
    lanes_gather_quads(pairs->records, offsetof(placed_shape, rotation), v);
    pairs->poses.axis = (lanes3){v[0], v[1], v[2]};
    pairs->poses.w = v[3];
    lanes_gather_quads(pairs->records, offsetof(placed_shape, size), v);
    pairs->size = (lanes3){v[0], v[1], v[2]};
}

/* Row i gets lane i of x, y, z and w. */
STILL_INLINE void store_rows(float rows[LANE_COUNT][4], lanes3 v, lanes w)
{
    void *const places[LANE_COUNT] = {rows[0], rows[1], rows[2], rows[3],
                                      rows[4], rows[5], rows[6], rows[7]};
    lanes_scatter_quads(places, 0, (const lanes[4]){v.x, v.y, v.z, w});
}

/* Spheres, boxes and capsules share a list, so that it fills its eight lanes. */
STILL_INLINE void try_eight_primitives(flight *f, probe_goal goal, flyer *const *rays, size_t count)
{
    eight_pairs pairs;
    gather_pairs(&pairs, rays, count);
    lanes is_sphere = lanes_int_equal(pairs.kind, lanes_int_splat(STILL_SHAPE_SPHERE));
    lanes is_box = lanes_int_equal(pairs.kind, lanes_int_splat(STILL_SHAPE_BOX));
    lanes3 *axis = &pairs.poses.axis;
    *axis = (lanes3){lanes_and_not(axis->x, is_sphere), lanes_and_not(axis->y, is_sphere),
                     lanes_and_not(axis->z, is_sphere)};

    eight_rays local = eight_rays_into(pairs.rays, pairs.poses);
    eight_entries boxes = enter_boxes(local, pairs.size);
    eight_entries rounds = enter_capsules(local, pairs.size.x, pairs.size.y);
    uint32_t found = lanes_bits(lanes_select(is_box, boxes.found, rounds.found)) & pairs.used;
    float t[LANE_COUNT];
    lanes_store(t, lanes_select(is_box, boxes.t, rounds.t));
    float normals[LANE_COUNT][4];
    if (goal != FIND_ANY)
        store_rows(
            normals,
            lanes3_rotate(*axis, pairs.poses.w, lanes3_select(is_box, boxes.normal, rounds.normal)),
            lanes_zero());

    const search *s = &f->tracer.search;
    for (; found; found &= found - 1) {
        uint32_t lane = lowest_bit(found);
        probe *p = &rays[lane]->probe;
        shape_path path = path_to_body(pairs.records[lane]);
        if (probe_sees(s, p, path.record) && claim_solid(s, p, goal, &path, t[lane]))
            report_solid(s, p, goal, &path, t[lane], quad_load(normals[lane]));
        flyer_settle(rays[lane], goal);
    }
}

STILL_INLINE void try_eight_hulls(flight *f, probe_goal goal, flyer *const *rays, size_t count)
{
    eight_pairs pairs;
    gather_pairs(&pairs, rays, count);
    const void *hulls[LANE_COUNT];
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        hulls[lane] = ((const placed_shape *)pairs.records[lane])->geometry;
    lanes ball[4];
    lanes_gather_quads(hulls, offsetof(hull_geometry, centre), ball);
    hull_approach near = approach_hulls(eight_rays_into(pairs.rays, pairs.poses),
                                        (lanes3){ball[0], ball[1], ball[2]}, ball[3]);
    float rows[7][LANE_COUNT];
    lanes_store(rows[0], near.ray.origin.x);
    lanes_store(rows[1], near.ray.origin.y);
    lanes_store(rows[2], near.ray.origin.z);
    lanes_store(rows[3], near.ray.direction.x);
    lanes_store(rows[4], near.ray.direction.y);
    lanes_store(rows[5], near.ray.direction.z);
    lanes_store(rows[6], near.t);

    lanes one = lanes_splat(1);
    uint32_t plain = lanes_bits(
        lanes_and(lanes_and(lanes_equal(pairs.size.x, one), lanes_equal(pairs.size.y, one)),
                  lanes_equal(pairs.size.z, one)));
    hull_entry entries[LANE_COUNT];
    uint32_t found = 0;
    for (uint32_t left = lanes_bits(near.close) & plain & pairs.used; left; left &= left - 1) {
        uint32_t lane = lowest_bit(left);
        eight_rays ray = {lanes3_splat(block_vector((const float(*)[LANE_COUNT])rows, lane)),
                          lanes3_splat(block_vector((const float(*)[LANE_COUNT])rows + 3, lane))};
        entries[lane] = enter_hull(hulls[lane], ray, rows[6][lane]);
        found |= (uint32_t)entries[lane].found << lane;
    }
    for (; found; found &= found - 1) {
        uint32_t lane = lowest_bit(found);
        report_hull(&f->tracer.search, &rays[lane]->probe, goal, pairs.records[lane],
                    entries[lane]);
        flyer_settle(rays[lane], goal);
    }
    for (uint32_t scaled = ~plain & pairs.used; scaled; scaled &= scaled - 1) {
        uint32_t lane = lowest_bit(scaled);
        try_other(&f->tracer, &rays[lane]->probe, pairs.records[lane]);
        flyer_settle(rays[lane], goal);
    }
}

STILL_INLINE void pass_solids(flight *f, probe_goal goal, uint32_t list)
{
    flyer **rays = f->lists[list];
    size_t count = list_take(f, list);
    f->tracer.stats.shapes_tested += count;
    for (size_t i = 0; i < count; i += LANE_COUNT) {
        if (list == LEAF_PRIMITIVE)
            try_eight_primitives(f, goal, rays + i, count - i);
        else
            try_eight_hulls(f, goal, rays + i, count - i);
    }
    for (size_t i = 0; i < count; i++)
        flyer_pop(f, rays[i]);
}

STILL_INLINE void pass_instances(flight *f)
{
    flyer **rays = f->lists[LEAF_SURFACE];
    size_t count = list_take(f, LEAF_SURFACE);
    for (size_t i = 0; i < count; i++) {
        flyer *ray = rays[i];
        const body_record *record = flyer_target(ray);
        if (!probe_sees(&f->tracer.search, &ray->probe, record)) {
            flyer_pop(f, ray);
            continue;
        }
        exact_ray world = probe_exact_ray(&ray->probe);
        exact_ray local = exact_ray_into(&world, &record->placed);
        aim_at_surface(&ray->boxes, &ray->triangles, &local, ray->probe.length);
        ray->surface = record;
        ray->tree = record->placed.geometry->tree;
        ray->refs[ray->depth] = LEAVE_INSTANCE;
        ray->refs[ray->depth + 1] = record->placed.geometry->root;
        ray->keys[ray->depth] = 0;
        flyer_queue(f, ray, ray->depth + 1);
    }
}

STILL_INLINE void pass_others(flight *f, probe_goal goal)
{
    flyer **rays = f->lists[LEAF_OTHER];
    size_t count = list_take(f, LEAF_OTHER);
    for (size_t i = 0; i < count; i++) {
        try_other(&f->tracer, &rays[i]->probe, flyer_target(rays[i]));
        flyer_settle(rays[i], goal);
        flyer_pop(f, rays[i]);
    }
}

/* Puts a ray at the root of stop number `index`. The filter has passed a level already, but a ray
 * may ignore one by itself. */
STILL_INLINE void begin_stop(flight *f, flyer *ray, uint32_t index)
{
    const stop *next = &f->stops[index];
    const probe *p = &ray->probe;
    bool ignored = next->level &&
                   (record_is(next->level, p->ignored[0]) | record_is(next->level, p->ignored[1]));
    ray->stop = index;
    ray->tree = next->tree;
    ray->surface = next->level;
    ray->refs[1] = next->root;
    flyer_queue(f, ray, !ignored);
}

/* Rays at the end of a tree leave their instance, go on to the next stop, or have finished. */
STILL_INLINE void pass_ends(flight *f)
{
    flyer *leaving[FLIGHT_SIZE + 1];
    flyer *going_on[FLIGHT_SIZE + 1];
    size_t leaving_count = 0;
    size_t going_on_count = 0;
    flyer **rays = f->lists[TREE_END];
    flyer **free_end = f->ends[LIST_FREE];
    size_t count = list_take(f, TREE_END);
    for (size_t i = 0; i < count; i++) {
        flyer *ray = rays[i];
        bool leaves = ray->depth > 0;
        bool finished = !leaves & (ray->stop + 1 >= f->stop_count);
        leaving[leaving_count] = going_on[going_on_count] = *free_end = ray;
        leaving_count += leaves;
        going_on_count += !leaves & !finished;
        free_end += finished;
    }
    f->ends[LIST_FREE] = free_end;

    for (size_t i = 0; i < going_on_count; i++)
        begin_stop(f, going_on[i], going_on[i]->stop + 1);
    for (size_t i = 0; i < leaving_count; i++) {
        flyer *ray = leaving[i];
        box_ray_from_probe(&ray->boxes, &ray->probe);
        ray->tree = f->stops[ray->stop].tree;
        flyer_pop(f, ray);
    }
}

#endif
