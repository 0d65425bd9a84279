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
    f->idle[f->idle_count++] = ray;
}

/* `heading` is NULL for the general test. */
STILL_INLINE lanes flyer_test(const flyer *ray, probe_goal goal, const axis_heading *heading,
                              lanes *entry)
{
    float start = goal == FIND_ANY ? 0 : ray->probe.start;
    return heading ? axis_test(*heading, &ray->axis, &ray->slab, ray->target, start,
                               ray->probe.reach, entry)
                   : slab_test(&ray->slab, ray->target, start, ray->probe.reach, entry);
}

/* Two at a time, for the sort. An odd ray out is its own partner. */
STILL_INLINE void push_in_order(flyer **rays, flyer **end, const axis_heading *heading)
{
    *end = end[-1];
    for (; rays < end; rays += 2) {
        lanes keys[2];
        uint32_t counts[2];
        tree_ref *tops[2];
        for (int i = 0; i < 2; i++) {
            lanes entry;
            lanes touched = flyer_test(rays[i], FIND_NEAREST, heading, &entry);
            keys[i] = child_keys(touched, entry);
            counts[i] = count_bits(lanes_bits(touched));
            tops[i] = rays[i]->top;
        }
        sort_two(&keys[0], &keys[1]);
        for (int i = 0; i < 2; i++) {
            flyer *ray = rays[i];
            const tree_node *node = ray->target;
            ray->top = tops[i] + counts[i];
            push_sorted(tops[i], key_beside(tops[i]), node, keys[i]);
        }
    }
}

STILL_INLINE void push_in_any_order(flyer **rays, flyer **end, probe_goal goal,
                                    const axis_heading *heading)
{
    for (; rays < end; rays++) {
        flyer *ray = *rays;
        lanes entry;
        uint32_t touched = lanes_bits(flyer_test(ray, goal, heading, &entry));
        tree_ref *top = ray->top;
        ray->top = top + push_unordered(top, ray->target, touched);
    }
}

STILL_INLINE void push_children(flight *f, flyer **end, probe_goal goal,
                                const axis_heading *heading)
{
    if (goal == FIND_NEAREST && f->ordered)
        push_in_order(f->lists[TREE_NODE], end, heading);
    else
        push_in_any_order(f->lists[TREE_NODE], end, goal, heading);
}

static STILL_NOINLINE void pass_nodes(flight *f, probe_goal goal)
{
    flyer **rays = f->lists[TREE_NODE];
    flyer **end = rays + list_take(f, TREE_NODE);
    f->tracer.stats.nodes_visited += (size_t)(end - rays);

    /* Each axis has its own loop, in which the rows of a node are constants. */
    axis_heading heading = heading_of(f->bearings);
    if (!bearings_admitted(f->bearings)) {
        f->ordered = true;
        push_children(f, end, goal, NULL);
    } else if (heading.along == 0) {
        push_children(f, end, goal, &(axis_heading){0, {1, 2}, heading.near_side});
    } else if (heading.along == 1) {
        push_children(f, end, goal, &(axis_heading){1, {0, 2}, heading.near_side});
    } else {
        push_children(f, end, goal, &(axis_heading){2, {0, 1}, heading.near_side});
    }

    size_t full = 0;
    flyer *overflowing[FLIGHT_SIZE];
    for (; rays < end; rays++) {
        flyer *ray = *rays;
        if (STILL_LIKELY(ray->top < ray->refs + FLIGHT_STACK_SIZE))
            flyer_pop(f, ray);
        else
            overflowing[full++] = ray;
    }
    while (STILL_UNLIKELY(full > 0))
        finish_alone(f, overflowing[--full]);
}

/* Rays that are done with their leaves, and rays that have candidates left in them. */
typedef struct leaf_sorter {
    flyer **done, **waiting;
} leaf_sorter;

STILL_INLINE void sort_after_leaf(leaf_sorter *sorter, flyer *ray, uint32_t candidates)
{
    ray->candidates = candidates;
    *sorter->done = *sorter->waiting = ray;
    size_t waits = (candidates + UINT8_MAX) >> LANE_COUNT; /* gcc makes a comparison a branch */
    sorter->done += 1 - waits;
    sorter->waiting += waits;
}

STILL_INLINE void pop_all(flight *f, flyer **rays, flyer **end)
{
    for (; rays < end; rays++)
        flyer_pop(f, *rays);
}

static STILL_NOINLINE void pass_triangles(flight *f)
{
    flyer **rays = f->lists[LEAF_TRIANGLES];
    size_t count = list_take(f, LEAF_TRIANGLES);
    f->tracer.stats.shapes_tested += count * TREE_WIDTH;
    /* A leaf has one cache line more than a pop prefetches. */
    for (size_t i = 0; i < count; i++)
        prefetch(((const triangle_leaf *)rays[i]->target)->number);
    leaf_sorter sorter = {rays, f->candidates + f->candidate_count};
    for (size_t i = 0; i < count; i++) {
        flyer *ray = rays[i];
        sort_after_leaf(&sorter, ray,
                        triangle_candidates(&ray->triangles, ray->probe.reach, ray->target));
    }
    f->candidate_count = (size_t)(sorter.waiting - f->candidates);
    pop_all(f, rays, sorter.done);
}

/* Eight rays, each with one triangle. */
typedef struct eight_candidates {
    alignas(32) double points[5][3][LANE_COUNT]; /* the three corners, the origin, the direction */
    double lengths[LANE_COUNT];
} eight_candidates;

STILL_INLINE void gather_candidate(eight_candidates *to, size_t i, const flyer *ray)
{
    const triangle_leaf *leaf = ray->target;
    size_t lane = lowest_bit(ray->candidates);
    for (int axis = 0; axis < 3; axis++) {
        for (int corner = 0; corner < 3; corner++)
            to->points[corner][axis][i] = corner_row(&ray->triangles, leaf, axis, corner)[lane];
        to->points[3][axis][i] = ray->triangles.exact_origin[axis];
        to->points[4][axis][i] = ray->triangles.exact_direction[axis];
    }
}

STILL_INLINE void cross_candidates(const eight_candidates *restrict in, probe_goal goal,
                                   eight_crossings *restrict out,
                                   double fronts[restrict 3][LANE_COUNT])
{
#define POINT(k)                                                      \
    {                                                                 \
        in->points[k][0][i], in->points[k][1][i], in->points[k][2][i] \
    }
    for (size_t i = 0; i < LANE_COUNT; i++)
        crossing_store(out, i,
                       cross_exactly((exact_triangle){POINT(0), POINT(1), POINT(2)},
                                     (exact_ray){POINT(3), POINT(4)}, in->lengths[i], false));
    for (size_t i = 0; goal != FIND_ANY && i < LANE_COUNT; i++) {
        dvec3 front = triangle_front((exact_triangle){POINT(0), POINT(1), POINT(2)});
        fronts[0][i] = front.x;
        fronts[1][i] = front.y;
        fronts[2][i] = front.z;
    }
#undef POINT
}

static STILL_NOINLINE void try_edge_on(flight *f, flyer *ray)
{
    shape_path path = flyer_path(ray);
    if (!probe_ignores(&ray->probe, ray->surface))
        try_triangle(&f->tracer.search, &ray->probe, ray->probe.goal, &path, &ray->triangles,
                     ray->target, lowest_bit(ray->candidates));
    flyer_settle(f, ray, ray->probe.goal);
}

static STILL_NOINLINE void pass_candidates(flight *f, probe_goal goal)
{
    flyer *rays[LANE_COUNT];
    size_t count = last_eight(f->candidates, f->candidate_count, rays);
    f->candidate_count -= count;
    eight_candidates in;
    lanes span[4];
    lanes_gather_quads((const void *const *)rays, offsetof(flyer, probe.length), span);
    lanes_store_doubles(in.lengths, span[0]);
    for (size_t i = 0; i < LANE_COUNT; i++)
        gather_candidate(&in, i, rays[i]);

    const search s = f->tracer.search;
    eight_crossings exact;
    double fronts[3][LANE_COUNT];
    cross_candidates(&in, goal, &exact, fronts);
    eight_surface_hits found = judge_crossings(&s, &exact, span[2], span[3]);
    surface_hit hits[LANE_COUNT];
    float front_rows[LANE_COUNT][4];
    if (goal != FIND_ANY) {
        store_rows(hits, found.fields);
        store_rows(front_rows,
                   (const lanes[4]){lanes_load_doubles(fronts[0]), lanes_load_doubles(fronts[1]),
                                    lanes_load_doubles(fronts[2]), lanes_zero()});
    }

    uint32_t used = (1u << count) - 1;
    for (uint32_t left = lanes_bits(found.counts) & used; left; left &= left - 1) {
        size_t i = lowest_bit(left);
        flyer *ray = rays[i];
        shape_path path = flyer_path(ray);
        const triangle_leaf *leaf = ray->target;
        element triangle = surface_element(&path, leaf->number[lowest_bit(ray->candidates)]);
        if (!probe_ignores(&ray->probe, ray->surface) && claim(&s, &ray->probe, goal, &triangle))
            report_surface(&s, &ray->probe, goal, &triangle, &hits[i],
                           front_in_world(quad_load(front_rows[i]), &ray->triangles, &path));
        flyer_settle(f, ray, goal);
    }
    for (uint32_t left = found.edge_on & used; left; left &= left - 1)
        try_edge_on(f, rays[lowest_bit(left)]);

    leaf_sorter sorter = {rays, f->candidates + f->candidate_count};
    for (size_t i = 0; i < count; i++)
        sort_after_leaf(&sorter, rays[i], rays[i]->candidates & (rays[i]->candidates - 1));
    f->candidate_count = (size_t)(sorter.waiting - f->candidates);
    pop_all(f, rays, sorter.done);
}

static STILL_NOINLINE void pass_cells(flight *f, probe_goal goal)
{
    flyer **rays = f->lists[LEAF_CELLS];
    size_t count = list_take(f, LEAF_CELLS);
    for (size_t i = 0; i < count; i++) {
        flyer *ray = rays[i];
        shape_path path = flyer_path(ray);
        if (!probe_ignores(&ray->probe, ray->surface))
            try_leaf(&f->tracer, &ray->probe, goal, &path, &ray->triangles, *ray->top);
        flyer_settle(f, ray, goal);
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
        probes[lane] = &rays[lane]->probe;
        pairs->records[lane] = rays[lane]->target;
    }
    pairs->used = (1u << count) - 1;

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
    lanes entered = lanes_select(is_box, boxes.t, rounds.t);
    float t[LANE_COUNT];
    lanes_store(t, entered);
    float normals[LANE_COUNT][4];
    if (goal != FIND_ANY) {
        lanes3 normal =
            lanes3_rotate(*axis, pairs.poses.w, lanes3_select(is_box, boxes.normal, rounds.normal));
        normal = solid_normals(normal, entered, pairs.rays.direction);
        store_rows(normals, (const lanes[4]){normal.x, normal.y, normal.z, lanes_zero()});
    }

    const search *s = &f->tracer.search;
    for (; found; found &= found - 1) {
        uint32_t lane = lowest_bit(found);
        probe *p = &rays[lane]->probe;
        shape_path path = path_to_body(pairs.records[lane]);
        if (probe_sees(s, p, path.record) && claim_solid(s, p, goal, &path, t[lane]))
            report_solid(s, p, goal, &path, t[lane], quad_load(normals[lane]));
        flyer_settle(f, rays[lane], goal);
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
        flyer_settle(f, rays[lane], goal);
    }
    for (uint32_t scaled = ~plain & pairs.used; scaled; scaled &= scaled - 1) {
        uint32_t lane = lowest_bit(scaled);
        try_other(&f->tracer, &rays[lane]->probe, pairs.records[lane]);
        flyer_settle(f, rays[lane], goal);
    }
}

static STILL_NOINLINE void pass_solids(flight *f, probe_goal goal, uint32_t list)
{
    flyer *rays[LANE_COUNT];
    size_t count = last_eight(f->lists[list], list_length(f, list), rays);
    f->lengths -= (uint64_t)count << 8 * list;
    f->tracer.stats.shapes_tested += count;
    if (list == LEAF_PRIMITIVE)
        try_eight_primitives(f, goal, rays, count);
    else
        try_eight_hulls(f, goal, rays, count);
    pop_all(f, rays, rays + count);
}

STILL_INLINE void flyer_aim(flight *f, flyer *ray, ray_pair pair)
{
    lanes pad = pair_pad(pair);
    slab_rays_aim((void *const[2]){&ray->slab}, 1, pair, pad);
    axis_rays_aim((void *const[2]){&ray->axis}, 1, pair, pad);
    f->bearings |= pair_bearings(pair);
}

static STILL_NOINLINE void pass_instances(flight *f)
{
    flyer **rays = f->lists[LEAF_SURFACE];
    size_t count = list_take(f, LEAF_SURFACE);
    for (size_t i = 0; i < count; i++) {
        flyer *ray = rays[i];
        const body_record *record = ray->target;
        if (!probe_sees(&f->tracer.search, &ray->probe, record)) {
            flyer_pop(f, ray);
            continue;
        }
        exact_ray world = probe_exact_ray(&ray->probe);
        exact_ray local = exact_ray_into(&world, &record->placed);
        ray_pair narrowed = narrow_to_pair(&local, ray->probe.length);
        flyer_aim(f, ray, narrowed);
        triangle_ray_aim(&ray->triangles, narrowed);
        triangle_ray_refine(&ray->triangles, &local);
        ray->surface = record;
        ray->tree = record->placed.geometry->tree;
        ray->is_aligned = is_only_moved(&record->placed);
        ray->top[0] = TREE_END;
        *key_beside(ray->top) = 0;
        ray->top[1] = record->placed.geometry->root;
        flyer_turn_to(f, ray, ray->top + 1);
        f->has_branched = f->ordered = true;
    }
}

static STILL_NOINLINE void pass_others(flight *f, probe_goal goal)
{
    flyer **rays = f->lists[LEAF_OTHER];
    size_t count = list_take(f, LEAF_OTHER);
    for (size_t i = 0; i < count; i++) {
        try_other(&f->tracer, &rays[i]->probe, rays[i]->target);
        flyer_settle(f, rays[i], goal);
        flyer_pop(f, rays[i]);
    }
}

/* Puts a ray at the root of a stop. The caller adds it to the list of nodes. */
STILL_INLINE void begin_stop(flyer *ray, const stop *next)
{
    ray->stop = next;
    ray->tree = next->tree;
    ray->target = next->tree + next->root;
    ray->surface = next->level;
    ray->is_aligned = true;
    ray->top = ray->refs + 1;
}

/* Rays at the end of a tree leave their instance, go on to the next stop, or have finished. */
static STILL_NOINLINE void pass_ends(flight *f)
{
    flyer *leaving[FLIGHT_SIZE + 1];
    flyer *going_on[FLIGHT_SIZE + 1];
    size_t leaving_count = 0;
    size_t going_on_count = 0;
    flyer **rays = f->lists[TREE_END];
    flyer **free_end = f->idle + f->idle_count;
    size_t count = list_take(f, TREE_END);
    if (!f->has_branched) {
        for (size_t i = 0; i < count; i += 4)
            memcpy(free_end + i, rays + i, 4 * sizeof *rays);
        f->idle_count += count;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        flyer *ray = rays[i];
        bool leaves = ray->top > ray->refs;
        bool last = ray->stop == f->last_stop;
        leaving[leaving_count] = going_on[going_on_count] = *free_end = ray;
        leaving_count += leaves;
        going_on_count += !leaves & !last;
        free_end += !leaves & last;
    }
    f->idle_count = (size_t)(free_end - f->idle);

    for (size_t i = 0; i < going_on_count; i++) {
        begin_stop(going_on[i], going_on[i]->stop + 1);
        list_add(f, TREE_NODE, going_on[i]);
    }
    for (size_t i = 0; i < leaving_count; i++) {
        flyer *ray = leaving[i];
        flyer_aim(f, ray, probe_as_pair(&ray->probe));
        ray->tree = ray->stop->tree;
        flyer_pop(f, ray);
    }
}

#endif
