/* Gives a flight's idle places to the next queries of its batch. Kernels only. */
#ifndef LIB_SCENE_RAY_TAKE_OFF_H
#define LIB_SCENE_RAY_TAKE_OFF_H

#include "lib/scene/ray/ground.h"
#include "lib/scene/ray/pass_trees.h"

/* A stretch of a batch, and the first status in it that was not OK. */
typedef struct stretch {
    batch batch;
    size_t next, end;
    still_status status;
} stretch;

STILL_INLINE void note_status(stretch *b, still_status status)
{
    b->status = b->status == STILL_OK ? status : b->status;
}

/* Sends the next query to the first stop, whatever it is like. */
static STILL_NOINLINE void launch_one(flight *f, stretch *b, flyer *ray)
{
    lone_ray lone;
    note_status(b, probe_from_batch(&ray->probe, &b->batch, b->next++, &lone));
    flyer_aim(f, ray, lone, false);
    go_to_stop(ray, f->stops);
    if (f->ground)
        try_upright_box(&f->search, &ray->probe, FIND_NEAREST, f->ground);
}

/* Returns false, and does nothing, unless the eight rays enter the first stop by its columns. */
STILL_INLINE bool choose_columns(const flight *f, lanes3 origin, tree_ref roots[LANE_COUNT])
{
    const whereabouts *stop = f->stops;
    const column_grid *columns = stop->surface && bearings_are_vertical(f->bearings)
                                     ? surface_columns(stop->surface->placed.geometry)
                                     : NULL;
    if (!columns)
        return false;
    float x[LANE_COUNT];
    float z[LANE_COUNT];
    lanes_store(x, origin.x);
    lanes_store(z, origin.z);
    const column_grid grid = *columns;
    for (size_t i = 0; i < LANE_COUNT; i++)
        roots[i] = column_at(&grid, x[i], z[i]);
    for (size_t i = 0; i < LANE_COUNT; i++)
        tree_prefetch(stop->tree + roots[i]);
    return true;
}

/* As launch_one for the next eight. Returns false, and does nothing, unless they are all usual. */
STILL_INLINE bool launch_eight(flight *f, stretch *b, flyer *const *rays, probe_goal goal)
{
    const batch all = b->batch;
    const size_t first = b->next;
    eight_queries queries;
    if (!read_eight(&queries, goal, &all, first))
        return false;
    b->next += LANE_COUNT;

    void *const items[] = {rays[0], rays[1], rays[2], rays[3], rays[4], rays[5], rays[6], rays[7]};
    if (bearings_admitted(f->bearings) && stays_on_the_axis(f, octet_bearings(&queries.rays)))
        axis_rays_aim(items, offsetof(flyer, axis), heading_of(f->bearings), queries.rays.origin,
                      queries.start);
    else
        slab_rays_aim(items, offsetof(flyer, slab), &queries.rays);
    const whereabouts stop = f->stops[0];
    tree_ref roots[LANE_COUNT] = {0};
    const char *entrance = choose_columns(f, queries.rays.origin, roots) ? stop.tree : stop.target;
    probes_place(items, offsetof(flyer, probe), goal, &queries);
    for (size_t i = 0; i < LANE_COUNT; i++) {
        probe_takes_query(&rays[i]->probe, goal, &all, first + i);
        begin_stop(rays[i], stop, entrance + roots[i]);
    }
    if (goal == FIND_NEAREST && f->ground)
        try_ground(f, rays, &queries);
    if (b->end - b->next >= LANE_COUNT)
        prefetch_eight(goal, &all, b->next);
    return true;
}

/* Gives eight free places to the next queries, or as many as there are queries left. */
static STILL_NOINLINE void take_off(flight *f, stretch *b, probe_goal goal, size_t count)
{
    f->idle_count -= count;
    flyer **rays = f->idle + f->idle_count;
    flyer **nodes = list_of(f, TREE_NODE) + list_length(f, TREE_NODE);
    f->lengths += (uint64_t)count << 8 * TREE_NODE;
    if (count == LANE_COUNT && (goal == FIND_ANY ? launch_eight(f, b, rays, FIND_ANY)
                                                 : launch_eight(f, b, rays, FIND_NEAREST))) {
        memcpy(nodes, rays, LANE_COUNT * sizeof *rays);
    } else {
        for (size_t i = 0; i < count; i++)
            launch_one(f, b, nodes[i] = rays[i]);
    }
}

STILL_INLINE size_t next_group(const stretch *b)
{
    return b->end - b->next < LANE_COUNT ? b->end - b->next : LANE_COUNT;
}

#endif
