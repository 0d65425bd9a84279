/* A batch's pass over the rays that have reached a node. Kernels only. */
#ifndef LIB_SCENE_RAY_PASS_NODES_H
#define LIB_SCENE_RAY_PASS_NODES_H

#include "lib/scene/ray/flight.h"

/* `heading` is NULL for the general test. */
STILL_INLINE lanes flyer_test(const flyer *ray, probe_goal goal, const axis_heading *heading,
                              lanes *entry)
{
    const tree_node *node = flyer_target(ray, TREE_NODE);
    float start = goal == FIND_ANY ? 0 : ray->probe.start;
    return heading ? axis_test(*heading, &ray->axis, node, ray->probe.reach, entry)
                   : slab_test(&ray->slab, node, start, ray->probe.reach, entry);
}

enum {
    /* A pop that follows its push at once stalls on the store. */
    POP_LAG = 6
};

/* Meeting a candidate twice changes nothing, so what the ray has found so far can stay. */
static STILL_COLD void finish_alone(const flight *f, flyer *ray)
{
    STILL_ISA_NAME(still_trace_scene)(&f->search, &ray->probe);
    flyer_land(f, ray);
    ray->depth--;
}

STILL_INLINE uint64_t leave_node(flight *f, uint64_t lengths, flyer *ray)
{
    if (STILL_UNLIKELY(ray->depth >= FLIGHT_STACK_SIZE))
        finish_alone(f, ray);
    return flyer_go_on_if(f, lengths, ray, 1);
}

/* The sort takes two for the price of one. They may be the same ray. */
STILL_INLINE void push_two_in_order(flyer *const rays[2], const axis_heading *heading)
{
    lanes keys[2];
    uint32_t counts[2];
    for (int i = 0; i < 2; i++) {
        lanes entry;
        lanes touched = flyer_test(rays[i], FIND_NEAREST, heading, &entry);
        keys[i] = child_keys(touched, entry);
        counts[i] = count_bits(lanes_bits(touched));
    }
    sort_two(&keys[0], &keys[1]);
    uint32_t depths[2] = {rays[0]->depth, rays[1]->depth};
    const tree_node *nodes[2] = {flyer_target(rays[0], TREE_NODE),
                                 flyer_target(rays[1], TREE_NODE)};
    for (int i = 0; i < 2; i++) {
        rays[i]->depth = depths[i] + counts[i] - 1;
        push_sorted(rays[i]->refs + depths[i], rays[i]->keys + depths[i], nodes[i], keys[i]);
    }
}

STILL_INLINE void push_in_any_order(flyer *ray, probe_goal goal, const axis_heading *heading)
{
    lanes entry;
    uint32_t touched = lanes_bits(flyer_test(ray, goal, heading, &entry));
    uint32_t depth = ray->depth;
    ray->depth =
        depth + push_unordered(ray->refs + depth, flyer_target(ray, TREE_NODE), touched) - 1;
}

/* The pops are spread among the tests, so that their prefetches do not queue up. */
STILL_INLINE void step_each(flight *f, probe_goal goal, bool ordered, const axis_heading *heading)
{
    flyer **rays = list_of(f, TREE_NODE);
    flyer **end = rays + list_take(f, TREE_NODE);
    f->nodes_visited += (size_t)(end - rays);
    uint64_t lengths = f->lengths;
    flyer **popped = rays;
    const int stride = ordered ? 2 : 1;
    *end = end[-1];
    for (flyer **lagging = rays + POP_LAG; rays < end; rays += stride) {
        if (ordered)
            push_two_in_order((flyer *const[2]){rays[0], rays[1]}, heading);
        else
            push_in_any_order(*rays, goal, heading);
        for (int i = 0; rays >= lagging && i < stride; i++)
            lengths = leave_node(f, lengths, *popped++);
    }
    while (popped < end)
        lengths = leave_node(f, lengths, *popped++);
    f->lengths = lengths;
}

STILL_INLINE void step_all(flight *f, probe_goal goal, const axis_heading *heading)
{
    if (goal == FIND_ANY)
        step_each(f, FIND_ANY, false, heading);
    else if (heading && !f->ordered)
        step_each(f, FIND_NEAREST, false, heading);
    else
        step_each(f, FIND_NEAREST, true, heading);
}

static STILL_NOINLINE void pass_nodes(flight *f, probe_goal goal)
{
    /* Each axis has its own loop, in which the rows of a node are constants. */
    if (!bearings_admitted(f->bearings)) {
        f->ordered = true;
        step_all(f, goal, NULL);
        return;
    }
    axis_heading heading = heading_of(f->bearings);
    if (heading.along == 0)
        step_all(f, goal, &(axis_heading){0, {1, 2}, heading.near_side, heading.sense});
    else if (heading.along == 1)
        step_all(f, goal, &(axis_heading){1, {0, 2}, heading.near_side, heading.sense});
    else
        step_all(f, goal, &(axis_heading){2, {0, 1}, heading.near_side, heading.sense});
}

#endif
