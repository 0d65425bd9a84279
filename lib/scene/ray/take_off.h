/* Gives a flight's idle places to the next queries of its batch. Kernels only. */
#ifndef LIB_SCENE_RAY_TAKE_OFF_H
#define LIB_SCENE_RAY_TAKE_OFF_H

#include "lib/scene/ray/intake.h"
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
    ray->screen = ray->probe.ray;
    flyer_aim(f, ray, lone);
    go_to_stop(ray, f->stops);
}

STILL_INLINE void begin_eight_in_level(const flight *f, flyer *const *rays, const ray_octet *octet)
{
    const whereabouts stop = f->stops[0];
    const column_grid *columns =
        bearings_are_vertical(f->bearings) ? surface_columns(stop.surface->placed.geometry) : NULL;
    if (!columns) {
        for (size_t i = 0; i < LANE_COUNT; i++)
            begin_level(rays[i], stop.surface, stop.target);
        return;
    }
    float x[LANE_COUNT];
    float z[LANE_COUNT];
    tree_ref roots[LANE_COUNT];
    lanes_store(x, octet->origin.x);
    lanes_store(z, octet->origin.z);
    const column_grid grid = *columns;
    for (size_t i = 0; i < LANE_COUNT; i++)
        roots[i] = column_at(&grid, x[i], z[i]);
    for (size_t i = 0; i < LANE_COUNT; i++) {
        tree_prefetch(stop.tree + roots[i]);
        begin_level(rays[i], stop.surface, stop.tree + roots[i]);
    }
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
    const whereabouts stop = f->stops[0];
    for (size_t i = 0; i < LANE_COUNT; i++) {
        flyer *ray = items[i];
        probe_takes_query(&ray->probe, goal, &all, first + i);
        begin_stop(ray, &stop);
    }
    lanes pad = lanes_tree_pad(lanes3_max_abs(queries.rays.origin));
    if (bearings_admitted(f->bearings)) {
        axis_rays_aim(items, offsetof(flyer, axis), &queries.rays, pad);
        f->bearings |= octet_bearings(&queries.rays);
    }
    if (stop.surface)
        begin_eight_in_level(f, rays, &queries.rays);
    probes_place(items, offsetof(flyer, probe), goal, &queries);
    if (stop.surface)
        screens_aim(items, offsetof(flyer, screen), &queries.rays);
    slab_rays_aim(items, offsetof(flyer, slab), &queries.rays, pad);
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
        return;
    }
    for (size_t i = 0; i < count; i++)
        launch_one(f, b, nodes[i] = rays[i]);
}

STILL_INLINE size_t next_group(const stretch *b)
{
    return b->end - b->next < LANE_COUNT ? b->end - b->next : LANE_COUNT;
}

#endif
