/* One convex shape on its way through the trees of a scene. Kernels only.
 *
 * A probe meets at least every piece that is within `limit` of its shape or, in a sweep, that the
 * shape touches within `limit` along its direction. Whoever is told of a piece runs the exact test
 * and may lower the limit. */
#ifndef LIB_SCENE_VOLUME_PROBE_H
#define LIB_SCENE_VOLUME_PROBE_H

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

/* The square of how far a probe at rest reaches from its core, with `margin` more. */
STILL_INLINE float probe_squared_reach(const probe *p, float margin)
{
    float reach = p->limit + (p->screen.radius + 2 * p->pad + margin);
    return float_min(reach * reach, FLT_MAX);
}

STILL_INLINE void probe_set_limit(probe *p, float limit)
{
    p->limit = limit;
    p->cutoff = p->sweeping ? float_min(limit, FLT_MAX) : probe_squared_reach(p, 0);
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
STILL_ISA_DECLARE(probe_body_function, still_probe_level); /* for a scene_tier::level */
typedef void probe_site_function(probe *p, const site *where);
STILL_ISA_DECLARE(probe_site_function, still_probe_triangles);

/* Half the box that a probe needs in the world's trees, at a limit of 0. */
STILL_INLINE still_vec3 probe_world_half(const probe *p)
{
    float grown = p->screen.radius + p->pad;
    return vec3_add(p->half, (still_vec3){grown, grown, grown});
}

/* Then a query at rest gains nothing from the scene's tree. */
STILL_INLINE bool is_lone_body(const scene *in)
{
    return in->tier_count == 1 && in->tiers->record_count == 1;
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
