/* A batch's passes that take rays from one tree to another. Kernels only. */
#ifndef LIB_SCENE_RAY_PASS_TREES_H
#define LIB_SCENE_RAY_PASS_TREES_H

#include "lib/scene/ray/flight.h"

STILL_INLINE lone_ray flyer_lone_ray(const flyer *ray)
{
    return ray->in_instance ? narrow_ray(&ray->local, ray->probe.length)
                            : probe_lone_ray(&ray->probe);
}

static STILL_NOINLINE void leave_the_axis(flight *f)
{
    for (flyer *ray = f->flyers; ray < f->flyers + f->places; ray++) {
        if (ray->at.tree)
            boxes_aim(&ray->slab, flyer_lone_ray(ray));
    }
}

/* Adds the bearings of rays that are about to be aimed, and tells whether the flight's are still
 * admitted. */
STILL_INLINE bool stays_on_the_axis(flight *f, uint32_t bearings)
{
    if (bearings_admitted(f->bearings |= bearings))
        return true;
    leave_the_axis(f);
    return false;
}

STILL_INLINE void flyer_aim(flight *f, flyer *ray, lone_ray lone, bool is_scaled)
{
    if (bearings_admitted(f->bearings) &&
        stays_on_the_axis(f, is_scaled ? ANY_BEARINGS : lone_ray_bearings(lone)))
        axis_ray_aim(&ray->axis, heading_of(f->bearings), quad_to_vec3(lanes_low(lone.origin)),
                     ray->probe.start);
    else
        boxes_aim(&ray->slab, lone);
}

static STILL_NOINLINE void pass_instances(flight *f)
{
    flyer **rays = list_of(f, LEAF_SURFACE);
    size_t count = list_take(f, LEAF_SURFACE);
    for (size_t i = 0; i < count; i++) {
        flyer *ray = rays[i];
        const body_record *record = flyer_target(ray, LEAF_SURFACE);

        /* An empty tree's root would pass for a second end, and so end the ray's outer walk too. */
        if (record->placed.geometry->root != TREE_END &&
            probe_sees(&f->search, &ray->probe, record)) {
            exact_ray world = probe_exact_ray(&ray->probe);
            ray->local = exact_ray_into(&world, &record->placed);
            lone_ray narrowed = narrow_ray(&ray->local, ray->probe.length);
            flyer_aim(f, ray, narrowed, placed_is_scaled(&record->placed));
            screen_aim(&ray->local_screen, narrowed);
            ray->in_instance = f->has_entered = f->ordered = true;
            ray->at.surface = record;
            ray->at.tree = record->placed.geometry->tree;
            ray->keys[ray->depth] = 0;
            ray->refs[ray->depth++] = TREE_END;
            ray->refs[ray->depth++] = record->placed.geometry->root;
        }
    }
    pop_all(f, rays, count);
}

/* Where a ray starts in a level that it ignores. */
STILL_INLINE const char *empty_node(void)
{
#define EIGHT(value)                                           \
    {                                                          \
        value, value, value, value, value, value, value, value \
    }
#define NOWHERE                           \
    {                                     \
        EIGHT(INFINITY), EIGHT(-INFINITY) \
    }
    static const tree_node empty = {{NOWHERE, NOWHERE, NOWHERE}, EIGHT(TREE_END)};
#undef NOWHERE
#undef EIGHT
    return (const char *)&empty;
}

/* Puts a ray at the start of a stop. The caller adds it to the list of nodes. */
STILL_INLINE void begin_stop(flyer *ray, whereabouts stop, const char *first_node)
{
    bool ignored = stop.surface && probe_ignores(&ray->probe, stop.surface);
    stop.target = ignored ? empty_node() : first_node;
    ray->at = stop;
    ray->depth = 1;
    ray->in_instance = false;
}

STILL_INLINE void go_to_stop(flyer *ray, const whereabouts *stop)
{
    begin_stop(ray, *stop,
               stop->surface ? stop->tree + level_root(stop->surface->placed.geometry, &ray->probe)
                             : stop->target);
}

/* Rays at the end of a tree leave their instance, go on to the next stop, or have finished. */
static STILL_NOINLINE void pass_ends(flight *f)
{
    flyer **rays = list_of(f, TREE_END);
    size_t count = list_take(f, TREE_END);
    flyer **end = rays + count;
    flyer **idle = f->idle + f->idle_count;
    if (!f->has_entered && f->last_stop == f->stops) {
        for (; rays < end; rays += LANE_COUNT, idle += LANE_COUNT)
            memcpy(idle, rays, LANE_COUNT * sizeof *rays);
        f->idle_count += count;
        return;
    }

    flyer **leaving = rays; /* it never overtakes them */
    size_t leaving_count = 0;
    flyer **going_on = list_of(f, TREE_NODE) + list_length(f, TREE_NODE);
    flyer **nodes = going_on;
    const whereabouts *last_stop = f->last_stop;
    for (; rays < end; rays++) {
        flyer *ray = *rays;
        size_t leaves = ray->in_instance;
        size_t last = ray->at.stop == last_stop;
        leaving[leaving_count] = *nodes = *idle = ray;
        leaving_count += leaves;
        nodes += (leaves | last) ^ 1;
        idle += last & ~leaves;
    }
    f->idle_count = (size_t)(idle - f->idle);
    f->lengths += (uint64_t)(nodes - going_on) << 8 * TREE_NODE;

    for (; going_on < nodes; going_on++)
        go_to_stop(*going_on, (*going_on)->at.stop + 1);
    for (size_t i = 0; i < leaving_count; i++) {
        flyer *ray = leaving[i];
        flyer_aim(f, ray, probe_lone_ray(&ray->probe), false);
        ray->in_instance = false;
        ray->at.tree = ray->at.stop->tree;
    }
    pop_all(f, leaving, leaving_count);
}

#endif
