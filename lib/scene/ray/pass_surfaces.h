/* A batch's passes over the rays that have reached triangles. Kernels only. */
#ifndef LIB_SCENE_RAY_PASS_SURFACES_H
#define LIB_SCENE_RAY_PASS_SURFACES_H

#include "lib/scene/ray/flight.h"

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

#endif
