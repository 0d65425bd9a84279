/* A batch's passes that take rays from one tree to another. Kernels only. */
#ifndef LIB_SCENE_RAY_PASS_TREES_H
#define LIB_SCENE_RAY_PASS_TREES_H

#include "lib/scene/ray/flight.h"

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
