/* A batch's passes over the rays that have reached triangles. Kernels only. */
#ifndef LIB_SCENE_RAY_PASS_SURFACES_H
#define LIB_SCENE_RAY_PASS_SURFACES_H

#include "lib/scene/ray/flight.h"

enum {
    /* A ray leaves its leaf while a later one is screened, and so does not wait for its own. */
    LEAF_LAG = 2
};

STILL_INLINE shape_path flyer_path(const flyer *ray)
{
    return ray->in_instance ? path_to_body(ray->at.surface) : path_to(ray->at.surface, true);
}

STILL_INLINE const screen_ray *flyer_screen(const flyer *ray, screen_form form)
{
    return form == IN_ANY_FRAME && ray->in_instance ? &ray->local_screen : &ray->probe.ray;
}

STILL_INLINE const exact_ray *flyer_local_ray(const flyer *ray)
{
    return ray->in_instance ? &ray->local : NULL;
}

static STILL_NOINLINE void try_carefully(flight *f, flyer *ray, const screened *found)
{
    shape_path path = flyer_path(ray);
    STILL_ISA_NAME(still_try_triangles)
    (&f->search, &ray->probe, &path, flyer_local_ray(ray), flyer_target(ray, LEAF_TRIANGLES),
     found->clear, found->unsure);
    flyer_settle(f, ray, ray->probe.goal);
}

/* 1 if any triangle's bit is set, and else 0. gcc would make a comparison a branch. */
STILL_INLINE uint32_t has_any(uint32_t triangles)
{
    return (triangles + UINT8_MAX) >> LANE_COUNT;
}

STILL_INLINE void screen_flyer(const flyer *ray, probe_goal goal, screen_form form, screened *to)
{
    screened found = screen_leaf(flyer_screen(ray, form), form, ray->probe.reach,
                                 flyer_target(ray, LEAF_TRIANGLES));
    to->clear = found.clear;
    to->unsure = found.unsure;
    if (goal == FIND_NEAREST) {
        to->depth = found.depth;
        to->area = found.area;
        to->slack_squared = found.slack_squared;
    }
}

/* Where screened rays go. One with a clear crossing is staying: a ray to work it out, a line to be
 * idle. The others pop. */
typedef struct leaf_sorter {
    uint64_t lengths;
    flyer **staying;
    bool any_counts;
} leaf_sorter;

STILL_INLINE void leave_leaf(flight *f, leaf_sorter *sorter, flyer *ray, probe_goal goal,
                             const screened *found)
{
    uint32_t clear = found->clear;
    uint32_t to_ask = goal == FIND_NEAREST || sorter->any_counts ? 0 : UINT8_MAX;
    uint32_t stays = 0;
    if (STILL_UNLIKELY(found->unsure | (clear & to_ask))) {
        try_carefully(f, ray, found);
    } else if (goal == FIND_ANY) {
        stays = has_any(clear);
        *ray->probe.answer.visible = stays ^ 1;
    } else {
        stays = has_any(clear);
        if (STILL_UNLIKELY(clear & (clear - 1)) && sorter->any_counts)
            clear = first_crossings(found, flyer_screen(ray, IN_ANY_FRAME), ray->probe.start);
        ray->clear = clear;
    }
    *sorter->staying = ray;
    sorter->staying += stays;
    ray->depth -= stays ^ 1;
    sorter->lengths = flyer_go_on_if(f, sorter->lengths, ray, stays ^ 1);
}

STILL_INLINE void screen_all(flight *f, probe_goal goal, screen_form form)
{
    flyer **rays = list_of(f, LEAF_TRIANGLES);
    size_t count = list_take(f, LEAF_TRIANGLES);
    f->shapes_tested += count * TREE_WIDTH;
    flyer **stayed = goal == FIND_ANY ? f->idle : f->crossing;
    size_t *stayed_count = goal == FIND_ANY ? &f->idle_count : &f->crossing_count;
    leaf_sorter sorter = {f->lengths, stayed + *stayed_count, any_crossing_counts(&f->search)};
    screened found[FLIGHT_SIZE];
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        screen_flyer(rays[i], goal, form, &found[i]);
        if (i >= LEAF_LAG) {
            leave_leaf(f, &sorter, rays[left], goal, &found[left]);
            left++;
        }
    }
    for (; left < count; left++)
        leave_leaf(f, &sorter, rays[left], goal, &found[left]);
    f->lengths = sorter.lengths;
    *stayed_count = (size_t)(sorter.staying - stayed);
}

static STILL_NOINLINE void pass_triangles(flight *f, probe_goal goal)
{
    if (goal == FIND_ANY && f->has_entered)
        screen_all(f, FIND_ANY, IN_ANY_FRAME);
    else if (goal == FIND_ANY)
        screen_all(f, FIND_ANY, IN_THE_WORLD);
    else if (f->has_entered)
        screen_all(f, FIND_NEAREST, IN_ANY_FRAME);
    else if (bearings_are_vertical(f->bearings))
        screen_all(f, FIND_NEAREST, ALONG_WORLD_Y);
    else
        screen_all(f, FIND_NEAREST, IN_THE_WORLD);
}

static STILL_NOINLINE void pass_cells(flight *f, probe_goal goal)
{
    flyer **rays = list_of(f, LEAF_CELLS);
    size_t count = list_take(f, LEAF_CELLS);
    f->shapes_tested += count * TREE_WIDTH;
    for (size_t i = 0; i < count; i++) {
        flyer *ray = rays[i];
        shape_path path = flyer_path(ray);
        triangle_leaf scratch;
        try_leaf(&f->search, &ray->probe, goal, &path, flyer_screen(ray, IN_ANY_FRAME),
                 IN_ANY_FRAME, flyer_local_ray(ray),
                 surface_leaf(path.placed->geometry, ray->refs[ray->depth], &scratch));
        flyer_settle(f, ray, goal);
    }
    pop_all(f, rays, count);
}

#endif
