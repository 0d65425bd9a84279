/* One convex shape on its way through the trees of a scene. Kernels only.
 *
 * A probe meets at least every piece that is within `limit` of its shape or, in a sweep, that the
 * shape touches within `limit` along its direction. Whoever is told of a piece runs the exact test
 * and may lower the limit. */
#ifndef LIB_SCENE_VOLUME_PROBE_H
#define LIB_SCENE_VOLUME_PROBE_H

#include "index/quality/touch.h"
#include "index/slab.h"
#include "index/stack.h"
#include "lib/scene/volume/volume.h"
#include "lib/shape/bounds.h"
#include "lib/shape/convex/from_placed.h"
#include "lib/shape/convex/screen_fit.h"

/* A geometry somewhere inside a body. */
typedef struct site {
    const still_geometry *geometry;
    affine frame;
    still_vec3 stretch; /* no step along a local axis is shorter in the world than this makes it */
    float growth;       /* and no step is longer than this makes it */
    bool is_upright;    /* the frame only moves */
    bool is_rigid;      /* it only moves and turns */
    bool mirrors;
    element element;
    uint64_t path;
} site;

enum {
    /* The walks of nested trees share one stack, on which each usually keeps a few dozen entries.
     */
    PROBE_STACK_SIZE = 3 * TREE_STACK_SIZE
};

typedef struct probe probe;
struct probe {
    const convex *shape;
    screen screen;
    still_vec3 half; /* around screen.centre along the world's axes, less screen.radius */
    bool sweeping, linear;
    dvec3 direction;
    still_vec3 heading; /* the direction, rounded */
    float pad;          /* for the world's trees, along each axis */
    float limit;        /* less than zero once the probe has stopped */
    float cutoff;       /* the limit as a node step measures it */
    void (*meet)(probe *p, const body_piece *piece);
    /* NULL, or takes each mesh and heightfield in place of its triangles. */
    void (*meet_surface)(probe *p, const site *surface);
    /* NULL, or an element at a distance of 0: pieces that would lose a tie to it may be left out.
     */
    const element *rival;
    uint64_t nodes_visited, shapes_tested;
    uint32_t top;
    tree_ref refs[PROBE_STACK_SIZE];
    stack_key keys[PROBE_STACK_SIZE];
};

STILL_INLINE void probe_set_limit(probe *p, float limit)
{
    float reach = limit + (p->screen.radius + 2 * p->pad);
    p->limit = limit;
    p->cutoff = float_min(p->sweeping ? limit : reach * reach, FLT_MAX);
}

STILL_INLINE void probe_stop(probe *p)
{
    p->limit = -1;
}

STILL_INLINE bool probe_has_stopped(const probe *p)
{
    return p->limit < 0;
}

/* Starts with a limit of 0. `direction` is NULL unless it sweeps. */
STILL_INLINE void probe_begin(probe *p, const convex *shape, const dvec3 *direction, bool linear,
                              void (*meet)(probe *p, const body_piece *piece))
{
    p->shape = shape;
    screen_fit(&p->screen, shape);
    p->half = screen_world_half(&p->screen, shape);
    p->pad = tree_pad(vec3_max_abs(p->screen.centre)) + p->screen.margin;
    p->sweeping = direction;
    p->linear = linear;
    p->direction = direction ? dvec3_copy(direction) : (dvec3){0, 0, 0};
    p->heading = dvec3_narrow(p->direction);
    p->rival = NULL;
    p->meet = meet;
    p->meet_surface = NULL;
    p->nodes_visited = p->shapes_tested = 0;
    p->top = 0;
    probe_set_limit(p, 0);
}

STILL_INLINE void probe_add_work(const probe *p, const search *s)
{
    search_count_work(s, p->nodes_visited, p->shapes_tested);
}

/* Whether the ball that holds a shape is surely beyond the limit, which costs far less to learn
 * than the shape's frame. `outer` is the compound that it is a part of, or NULL. */
STILL_INLINE bool probe_misses_ball(const probe *p, const placed_shape *placed, const site *outer)
{
    const screen *s = &p->screen;
    still_vec3 away = vec3_sub(placed->position, s->centre);
    float radius = placed_radius(placed);
    if (outer) {
        dvec3 centre = affine_point(&outer->frame, vec3_widen(placed->position));
        away = dvec3_narrow(dvec3_sub(centre, vec3_widen(s->centre)));
        radius *= outer->growth;
    }
    radius += s->radius + s->margin + SCREEN_MARGIN * (vec3_max_abs(away) + radius + s->radius);
    if (p->sweeping)
        away = vec3_add_scaled(away, p->heading,
                               -float_clamp(vec3_dot(away, p->heading), 0, p->limit));
    else
        radius += p->limit * (1 + SCREEN_MARGIN);
    still_vec3 local = vec3_abs(s->turned ? screen_vector(s, away) : away);
    still_vec3 beyond = vec3_sub(local, s->half);
    /* A plane that parts the ball from a sweep must face away from the path. */
    still_vec3 axis = p->sweeping ? local : vec3_max(beyond, (still_vec3){0, 0, 0});
    float height = vec3_dot(axis, beyond);
    return !p->linear && height * fabsf(height) > radius * radius * vec3_dot(axis, axis) + FLT_MIN;
}

STILL_INLINE void piece_of_solid(body_piece *piece, const placed_shape *placed, const affine *outer,
                                 const element *found, uint64_t path)
{
    convex_from_placed(&piece->shape, placed, outer);
    piece->element = *found;
    piece->path = path;
    piece->touches = piece->mirrored = false;
}

STILL_INLINE void piece_of_triangle(body_piece *piece, const site *where, const still_vec3 local[3],
                                    uint32_t number)
{
    dvec3 corners[3];
    for (int k = 0; k < 3; k++) {
        dvec3 corner = vec3_widen(local[k]);
        corners[k] = where->is_upright ? dvec3_add(corner, where->frame.origin)
                                       : affine_point(&where->frame, corner);
    }
    convex_from_triangle(&piece->shape, corners[0], corners[1], corners[2]);
    piece->element = where->element;
    piece->element.triangle = number;
    piece->element.material = geometry_material(where->geometry, number, where->element.material);
    piece->element.is_surface = true;
    piece->path = where->path;
    piece->touches = false;
    piece->mirrored = where->mirrors;
}

/* Meets the pieces of one body, or of one geometry. */
typedef void probe_body_function(probe *p, const body_record *record);
STILL_ISA_DECLARE(probe_body_function, still_probe_body);
typedef void probe_site_function(probe *p, const site *where);
STILL_ISA_DECLARE(probe_site_function, still_probe_triangles);

/* A probe in the frame of one tree. */
typedef struct region {
    slab_ray ray;     /* if it sweeps */
    still_bounds box; /* if not: the box around its core */
    still_vec3 stretch;
    const surface_view *view; /* for WALK_TURNED */
} region;

/* Half the box that a probe needs in the world's trees, at a limit of 0. */
STILL_INLINE still_vec3 probe_world_half(const probe *p)
{
    float grown = p->screen.radius + p->pad;
    return vec3_add(p->half, (still_vec3){grown, grown, grown});
}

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
    WALK_NEAR,      /* a ball, in the world's own frame */
    WALK_STRETCHED, /* near, in any frame */
    WALK_TURNED,    /* touching a turned screen; keys then give only an order */
} walk_kind;

STILL_INLINE lanes node_test(const tree_node *node, const region *r, const probe *p, walk_kind kind,
                             lanes *key)
{
    float cutoff = p->cutoff;
    if (kind == WALK_SWEPT)
        return slab_test(&r->ray, node, 0, cutoff, key);
    if (kind == WALK_NEAR)
        return ball_test(node, lanes3_splat(p->screen.centre), cutoff, key);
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

/* Then a query at rest gains nothing from the scene's tree. */
STILL_INLINE bool is_lone_body(const scene *in)
{
    return in->tier_count == 1 && in->tiers->record_count == 1;
}

/* Where a walk of a scene has got to. */
typedef struct scene_cursor {
    const scene_tier *tier;
    uint32_t listed; /* of the tier's records in a linear scan, and then of the levels */
} scene_cursor;

STILL_INLINE const body_record *next_in_scan(const probe *p, const scene *in, scene_cursor *at)
{
    for (; at->tier != in->tiers + in->tier_count && !probe_has_stopped(p);
         at->tier++, at->listed = 0)
        if (at->listed < at->tier->record_count)
            return &at->tier->records[at->listed++];
    return NULL;
}

/* Levels come last: a body that stands on one is the cheaper way to a short limit. */
STILL_INLINE const body_record *next_in_trees(probe *p, const region *r, const scene *in,
                                              scene_cursor *at, walk_kind kind)
{
    const scene_tier *end = in->tiers + in->tier_count;
    while (at->tier != end) {
        tree_ref ref = probe_next(p, r, at->tier->tree, 0, kind, sizeof(body_record));
        if (ref != TREE_END)
            return tree_at(at->tier->tree, ref);
        if (++at->tier != end)
            probe_enter(p, at->tier->root);
    }
    while (at->listed < in->tier_count && !probe_has_stopped(p)) {
        const body_record *level = in->tiers[at->listed++].level;
        if (level)
            return level;
    }
    return NULL;
}

/* Offers every body that may be within the limit, unfiltered. `sweeping` repeats the probe's own,
 * as a constant. One that does not sweep must be a ball. */
STILL_INLINE void probe_scene(probe *p, const scene *in, bool sweeping,
                              void (*offer)(probe *p, const body_record *record, bool sweeping))
{
    region r;
    if (sweeping)
        region_aim(&r, p->screen.centre, probe_world_half(p), p->heading);
    scene_cursor at = {in->tiers, 0};
    bool scans = p->linear || (!sweeping && is_lone_body(in));
    if (in->tier_count > 0)
        probe_enter(p, scans ? TREE_END : in->tiers->root);
    for (const body_record *record;
         (record = STILL_UNLIKELY(scans)
                       ? next_in_scan(p, in, &at)
                       : next_in_trees(p, &r, in, &at, sweeping ? WALK_SWEPT : WALK_NEAR));)
        offer(p, record, sweeping);
}

/* Holds a body, without looking at each vertex of a hull. */
STILL_INLINE still_bounds quick_bounds(const placed_shape *placed)
{
    if (placed->kind != STILL_SHAPE_HULL)
        return still_placed_tree_bounds(placed);
    return bounds_grow((still_bounds){placed->position, placed->position},
                       still_placed_radius(placed) + still_placed_pad(placed));
}

STILL_INLINE bool request_sees(const volume_request *request, const body_record *record)
{
    return search_sees(request->search, record) && !record_is(record, request->ignore);
}

/* Points to the front of a triangle, with a length of twice its area. */
STILL_INLINE dvec3 piece_front(const body_piece *triangle)
{
    const dvec3 *axis = triangle->shape.frame.axis;
    return dvec3_scale(dvec3_cross(axis[1], axis[2]), triangle->mirrored ? -1 : 1);
}

/* A sweep sees the back of a triangle that faces the way it goes; other queries, of one that faces
 * away from their centre. */
STILL_INLINE bool probe_sees_back(const probe *p, const body_piece *piece)
{
    if (!piece->element.is_surface)
        return false;
    dvec3 view =
        p->sweeping ? p->direction : dvec3_sub(piece->shape.frame.origin, p->shape->frame.origin);
    return dvec3_dot(piece_front(piece), view) > 0;
}

STILL_INLINE bool probe_skips_face(const probe *p, const search *s, const body_piece *piece)
{
    return search_has_flag(s, STILL_SKIP_BACK_FACES) && probe_sees_back(p, piece);
}

#endif
