/* A batch's passes over the rays that have reached a solid or a compound. Kernels only. */
#ifndef LIB_SCENE_RAY_PASS_SOLIDS_H
#define LIB_SCENE_RAY_PASS_SOLIDS_H

#include "lib/scene/ray/flight.h"

/* Up to eight waiting rays, each with the body that it has reached. Spare lanes repeat the last. */
typedef struct eight_pairs {
    const void *records[LANE_COUNT];
    eight_rays rays;
    eight_poses poses;
    lanes kind;
    lanes3 size;
    uint32_t used; /* a bit for each lane */
} eight_pairs;

STILL_INLINE void gather_pairs(eight_pairs *pairs, flyer *const *rays, size_t count, size_t kind)
{
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        pairs->records[lane] = flyer_target(rays[lane], kind);
    pairs->used = (1u << count) - 1;

    lanes v[4];
    lanes_gather_quads((const void *const *)rays, offsetof(flyer, probe.ray.origin), v);
    lanes3 origin = {v[0], v[1], v[2]};
    lanes_gather_quads((const void *const *)rays, offsetof(flyer, probe.ray.unit), v);
    lanes3 unit = {v[0], v[1], v[2]};
    lanes_gather_quads((const void *const *)rays, offsetof(flyer, probe.start), v);
    pairs->rays = from_their_starts(origin, unit, v[0]);
    lanes_gather_quads(pairs->records, offsetof(placed_shape, position), v);
    pairs->poses.position = (lanes3){v[0], v[1], v[2]};
    pairs->kind = v[3];
    lanes_gather_quads(pairs->records, offsetof(placed_shape, rotation), v);
    pairs->poses.axis = (lanes3){v[0], v[1], v[2]};
    pairs->poses.w = v[3];
    lanes_gather_quads(pairs->records, offsetof(placed_shape, size), v);
    pairs->size = (lanes3){v[0], v[1], v[2]};
}

/* Spheres, boxes and capsules share a list, so that it fills its eight lanes. Gives unit normals in
 * the world. */
STILL_INLINE eight_entries enter_primitives(const eight_pairs *pairs)
{
    lanes is_box = lanes_int_equal(pairs->kind, lanes_int_splat(STILL_SHAPE_BOX));
    bool all_boxes = lanes_bits(is_box) == UINT8_MAX;
    if (all_boxes && all_upright(pairs->poses))
        return enter_upright_boxes(pairs->rays, pairs->poses.position, pairs->size);
    lanes is_sphere = lanes_int_equal(pairs->kind, lanes_int_splat(STILL_SHAPE_SPHERE));
    eight_poses poses = pairs->poses;
    poses.axis =
        (lanes3){lanes_and_not(poses.axis.x, is_sphere), lanes_and_not(poses.axis.y, is_sphere),
                 lanes_and_not(poses.axis.z, is_sphere)};
    eight_rays local = eight_rays_into(pairs->rays, poses);
    eight_entries boxes = enter_boxes(local, pairs->size);
    eight_entries rounds = all_boxes ? boxes : enter_capsules(local, pairs->size.x, pairs->size.y);
    lanes t = lanes_select(is_box, boxes.t, rounds.t);
    lanes3 normal =
        lanes3_rotate(poses.axis, poses.w, lanes3_select(is_box, boxes.normal, rounds.normal));
    return (eight_entries){lanes_select(is_box, boxes.found, rounds.found), t,
                           solid_normals(normal, t, pairs->rays.direction)};
}

STILL_INLINE void report_primitives(const flight *f, const search s, probe_goal goal,
                                    flyer *const *rays, const eight_pairs *pairs,
                                    const eight_entries *entries)
{
    float t[LANE_COUNT];
    lanes_store(t, entries->t);
    entry_rows rows;
    if (goal != FIND_ANY)
        entry_rows_store(&rows, entries);
    for (uint32_t found = lanes_bits(entries->found) & pairs->used; found; found &= found - 1) {
        uint32_t lane = lowest_bit(found);
        probe *p = &rays[lane]->probe;
        if (claim_body(&s, p, goal, pairs->records[lane], t[lane]))
            report_body(&s, p, goal, pairs->records[lane], t[lane], quad_load(rows.normals[lane]));
        flyer_settle(f, rays[lane], goal);
    }
}

STILL_INLINE void try_eight_primitives(flight *f, probe_goal goal, flyer *const *rays, size_t count)
{
    eight_pairs pairs;
    gather_pairs(&pairs, rays, count, LEAF_PRIMITIVE);
    eight_entries entries = enter_primitives(&pairs);
    if (f->is_unfiltered)
        report_primitives(f, unfiltered(f->search.scene), goal, rays, &pairs, &entries);
    else
        report_primitives(f, f->search, goal, rays, &pairs, &entries);
}

STILL_INLINE void try_eight_hulls(flight *f, probe_goal goal, flyer *const *rays, size_t count)
{
    eight_pairs pairs;
    gather_pairs(&pairs, rays, count, LEAF_HULL);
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
        report_hull(&f->search, &rays[lane]->probe, goal, pairs.records[lane], entries[lane]);
        flyer_settle(f, rays[lane], goal);
    }
    for (uint32_t scaled = ~plain & pairs.used; scaled; scaled &= scaled - 1) {
        uint32_t lane = lowest_bit(scaled);
        try_other(&f->search, &rays[lane]->probe, pairs.records[lane]);
        flyer_settle(f, rays[lane], goal);
    }
}

STILL_INLINE void pass_solids(flight *f, probe_goal goal, uint32_t kind)
{
    flyer *rays[LANE_COUNT];
    size_t count = last_eight(list_of(f, kind), list_length(f, kind), rays);
    f->lengths -= (uint64_t)count << 8 * kind;
    f->shapes_tested += count;
    if (kind == LEAF_HULL)
        try_eight_hulls(f, goal, rays, count);
    else if (goal == FIND_ANY)
        try_eight_primitives(f, FIND_ANY, rays, count);
    else
        try_eight_primitives(f, FIND_NEAREST, rays, count);
    pop_all(f, rays, count);
}

static STILL_NOINLINE void pass_primitives(flight *f, probe_goal goal)
{
    pass_solids(f, goal, LEAF_PRIMITIVE);
}

static STILL_NOINLINE void pass_hulls(flight *f, probe_goal goal)
{
    pass_solids(f, goal, LEAF_HULL);
}

static STILL_NOINLINE void pass_others(flight *f, probe_goal goal)
{
    flyer **rays = list_of(f, LEAF_OTHER);
    size_t count = list_take(f, LEAF_OTHER);
    for (size_t i = 0; i < count; i++) {
        try_other(&f->search, &rays[i]->probe, flyer_target(rays[i], LEAF_OTHER));
        flyer_settle(f, rays[i], goal);
    }
    pop_all(f, rays, count);
}

#endif
