/* A batch's pass over the rays that have reached a node. Kernels only. */
#ifndef LIB_SCENE_RAY_PASS_NODES_H
#define LIB_SCENE_RAY_PASS_NODES_H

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

#endif
