/* How a probe goes through one tree, nearest first. Kernels only. */
#ifndef LIB_SCENE_VOLUME_WALK_H
#define LIB_SCENE_VOLUME_WALK_H

#include "index/quality/touch.h"
#include "index/slab.h"
#include "lib/scene/volume/frontier.h"
#include "lib/scene/volume/probe.h"

/* A probe in the frame of one tree. */
typedef struct region {
    slab_ray ray;     /* if it sweeps */
    still_bounds box; /* if not: the box around its core */
    still_vec3 stretch;
    const surface_view *view; /* for WALK_TURNED */
} region;

STILL_INLINE void region_aim(region *r, still_vec3 centre, still_vec3 half, still_vec3 direction)
{
    slab_ray_aim(&r->ray, quad_from_vec3(centre), quad_from_vec3(direction), quad_from_vec3(half));
}

/* As gap_test, for a point. */
STILL_INLINE lanes ball_test(const tree_node *node, lanes3 point, float cutoff, lanes *gap_squared)
{
    lanes3 nearest =
        lanes3_min(lanes3_max(point, node_side(node, TREE_LOW)), node_side(node, TREE_HIGH));
    lanes3 gap = lanes3_sub(nearest, point);
    *gap_squared = lanes3_loose_dot(gap, gap);
    return lanes_less_equal(*gap_squared, lanes_splat(cutoff));
}

/* As gap_test, with the gap along each axis stretched into the world's metres. */
STILL_INLINE lanes stretched_gap_test(const tree_node *node, const region *r, float cutoff,
                                      lanes *gap_squared)
{
    lanes3 gap = lanes3_max(lanes3_sub(node_side(node, TREE_LOW), lanes3_splat(r->box.max)),
                            lanes3_sub(lanes3_splat(r->box.min), node_side(node, TREE_HIGH)));
    gap =
        lanes3_mul(lanes3_max(gap, lanes3_splat((still_vec3){0, 0, 0})), lanes3_splat(r->stretch));
    *gap_squared = lanes3_loose_dot(gap, gap);
    return lanes_less_equal(*gap_squared, lanes_splat(cutoff));
}

/* The children that no face of a turned screen parts from it, and how far their middles are. */
STILL_INLINE lanes turned_test(const tree_node *node, const screen *s, const surface_view *view,
                               lanes *key)
{
    lanes3 low = node_side(node, TREE_LOW), high = node_side(node, TREE_HIGH);
    lanes3 middle = lanes3_scale(lanes3_add(low, high), lanes_splat(0.5f)),
           half = lanes3_sub(high, middle);
    lanes worst = lanes_splat(-INFINITY);
    *key = lanes_zero();
    for (int i = 0; i < 3; i++) {
        lanes3 row = lanes3_splat(view->rows[i]);
        lanes away =
            lanes_add(lanes3_loose_dot(row, middle), lanes_splat(vec3_axis(view->offset, i)));
        lanes reach =
            lanes_add(lanes3_loose_dot(lanes3_abs(row), half), lanes_splat(vec3_axis(s->half, i)));
        worst = lanes_max(worst, lanes_sub(lanes_abs(away), reach));
        *key = lanes_add(*key, lanes_abs(away));
    }
    return lanes_less_equal(worst, lanes_splat(s->radius + view->margin));
}

/* Starts a walk on top of those under way, and gives the mark that probe_next needs. */
STILL_INLINE uint32_t probe_enter(probe *p, tree_ref root)
{
    uint32_t base = p->top;
    p->refs[base] = root;
    p->keys[base] = 0;
    p->top += root != TREE_END;
    return base;
}

typedef enum walk_kind {
    WALK_SWEPT,
    WALK_STRETCHED, /* near, in any frame */
    WALK_TURNED,    /* touching a turned screen; keys then give only an order */
} walk_kind;

STILL_INLINE lanes node_test(const tree_node *node, const region *r, const probe *p, walk_kind kind,
                             lanes *key)
{
    float cutoff = p->cutoff;
    if (kind == WALK_SWEPT)
        return slab_test(&r->ray, node, 0, cutoff, key);
    lanes touched = stretched_gap_test(node, r, cutoff, key);
    return kind == WALK_TURNED ? lanes_and(touched, turned_test(node, &p->screen, r->view, key))
                               : touched;
}

STILL_INLINE void prefetch_child(const char *tree, tree_ref ref, size_t leaf_size)
{
    const char *start = tree_at(tree, ref);
    tree_prefetch(start);
    if (leaf_size > sizeof(tree_node))
        prefetch(start + leaf_size - 1);
}

/* The next leaf within the limit, roughly nearest first, or TREE_END. `leaf_size` is how much to
 * fetch ahead. */
STILL_INLINE tree_ref probe_next(probe *p, const region *r, const char *tree, uint32_t base,
                                 walk_kind kind, size_t leaf_size)
{
    uint32_t top = probe_has_stopped(p) ? base : p->top;
    stack_key last_key = key_limit(kind == WALK_TURNED ? FLT_MAX : p->cutoff);
    while (top > base) {
        tree_ref ref = p->refs[--top];
        if (p->keys[top] > last_key)
            continue;
        /* Going straight on to the nearest child keeps the sort off the critical path. */
        for (;;) {
            if (tree_kind(ref) != TREE_NODE) {
                p->top = top;
                return ref;
            }
            const tree_node *node = tree_at(tree, ref);
            lanes key, touched = node_test(node, r, p, kind, &key);
            p->nodes_visited++;
            if (!lanes_bits(touched))
                break;
            ref = node->child[nearest_lane(touched, key)];
            prefetch_child(tree, ref, leaf_size);
            uint32_t others =
                push_nearest_last(p->refs + top, p->keys + top, node, touched, key) - 1;
            top += others;
            prefetch_child(tree, p->refs[top - (others > 0)], leaf_size);
            prefetch_child(tree, p->refs[top - (others > 0) - (others > 1)], leaf_size);
        }
    }
    p->top = base;
    return TREE_END;
}

/* The walk of a ball at rest, in a frame that keeps lengths. It goes to the nearest box of all that
 * it has seen, so it seldom meets a leaf that a nearer one would have ruled out. Once its frontier
 * is full, probe_next walks what lies below each node that it takes. */
typedef struct ball_walk {
    frontier seen;
    const char *tree;
    tree_ref root; /* TREE_END once it has been taken */
    uint32_t base;
    still_vec3 centre;
    float margin;
} ball_walk;

STILL_INLINE void ball_walk_begin(ball_walk *walk, const probe *p, const char *tree, tree_ref root,
                                  still_vec3 centre, float margin)
{
    frontier_begin(&walk->seen);
    walk->tree = tree;
    walk->root = root;
    walk->base = p->top;
    walk->centre = centre;
    walk->margin = margin;
}

STILL_INLINE tree_ref next_below_frontier(const ball_walk *walk, probe *p, size_t leaf_size)
{
    region r;
    r.box = bounds_grow((still_bounds){walk->centre, walk->centre}, walk->margin);
    r.stretch = (still_vec3){1, 1, 1};
    return probe_next(p, &r, walk->tree, walk->base, WALK_STRETCHED, leaf_size);
}

/* Goes on from `ref` to a leaf, to TREE_END, or to a node that the frontier has no room for. */
STILL_INLINE tree_ref advance_frontier(ball_walk *walk, probe *p, tree_ref ref, size_t leaf_size)
{
    frontier *seen = &walk->seen;
    float cutoff = probe_squared_reach(p, walk->margin);
    if (ref == TREE_END)
        ref = frontier_take(seen, cutoff);
    while (tree_kind(ref) == TREE_NODE && STILL_LIKELY(!frontier_is_full(seen))) {
        const tree_node *node = (const tree_node *)(walk->tree + ref);
        lanes gaps;
        ball_test(node, lanes3_splat(walk->centre), cutoff, &gaps);
        p->nodes_visited++;
        frontier_add(seen, node, gaps);
        ref = frontier_take(seen, cutoff);
        if (ref == TREE_END)
            break;
        tree_ref second, third;
        frontier_peek(seen, &second, &third);
        prefetch_child(walk->tree, ref, leaf_size);
        prefetch_child(walk->tree, second, leaf_size);
        prefetch_child(walk->tree, third, leaf_size);
    }
    return ref;
}

/* As probe_next. */
STILL_INLINE tree_ref ball_walk_next(ball_walk *walk, probe *p, size_t leaf_size)
{
    for (;;) {
        tree_ref ref =
            STILL_LIKELY(p->top == walk->base) ? TREE_END : next_below_frontier(walk, p, leaf_size);
        if (ref != TREE_END || probe_has_stopped(p))
            return ref;
        ref = advance_frontier(walk, p, walk->root, leaf_size);
        walk->root = TREE_END;
        if (STILL_LIKELY(tree_kind(ref) != TREE_NODE))
            return ref;
        probe_enter(p, ref);
    }
}

#endif
