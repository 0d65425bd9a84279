/* Touching, distance and depth between any two convex pieces. */
#include "lib/shape/convex/box_pair.h"
#include "lib/shape/convex/placed_gap.h"

typedef struct gjk_state {
    simplex simplex;
    simplex_nearest nearest;
    bool apart; /* a plane has shown that the pieces do not touch */
} gjk_state;

/* Whether the plane at `height` along a direction of that squared length is beyond `distance`. */
STILL_INLINE bool plane_is_beyond(double height, double squared, double distance)
{
    return height * fabs(height) > distance * distance * squared;
}

/* Far above the rounding of a point's height over a face of the hull that is a pair's second. */
STILL_INLINE double face_margin(const convex_pair *pair)
{
    return 0x1p-10 * (pair->b->extent + dvec3_max_abs(pair->offset));
}

/* A point's nearest point on a hull is usually on or beside the face that it is highest above.
 * Gives no vertices if that face's plane, less a margin for its rounding, is beyond `limit`. */
STILL_INLINE simplex_nearest start_from_face(const convex_pair *pair, double limit, simplex *s)
{
    double height, margin = face_margin(pair);
    uint32_t face = hull_highest_face(pair->b, pair->offset, &height);
    if (height > pair->radius + pair->slack + limit + margin)
        return nearest_at(pair->offset, 0);
    if (height > -margin) {
        for (uint32_t k = 0; k < 3; k++) {
            s->on_b[k] = hull_corner(pair->b, face, k);
            s->points[k] = dvec3_sub(pair->offset, s->on_b[k]);
        }
        return triangle_nearest(s->points, 0, 1, 2);
    }
    s->on_b[0] = pair->offset; /* well inside */
    s->points[0] = (dvec3){0, 0, 0};
    return nearest_at(s->points[0], 1);
}

/* As simplex_add. */
typedef dvec3 add_function(simplex *s, const convex_pair *pair, dvec3 direction);

/* Narrows in on the nearest point, from `v`, until it is known or within `close_enough`. False as
 * soon as the gap is sure to exceed `limit`. */
STILL_INLINE bool gjk_run(const convex_pair *pair, simplex_nearest v, double close_enough,
                          double limit, gjk_state *state, add_function *add)
{
    simplex *s = &state->simplex;
    double touching = pair->radius + pair->slack, close_squared = close_enough * close_enough;
    state->apart = false;
    for (int step = 0; step < GJK_MOST_STEPS && (!v.vertices || v.squared > close_squared);
         step++) {
        s->used = v.vertices;
        double height = dvec3_dot(v.point, add(s, pair, v.point));
        if (plane_is_beyond(height, v.squared, touching + limit))
            return false;
        state->apart |= plane_is_beyond(height, v.squared, touching);
        if (v.vertices && !plane_is_beyond(v.squared - height, v.squared, pair->noise))
            break;
        simplex_nearest next = simplex_solve(s);
        if (v.vertices && next.squared >= v.squared)
            break;
        v = next;
    }
    s->used = v.vertices;
    state->nearest = v;
    return true;
}

/* From a gap that a closed form gave, with its end on b already in the simplex. */
STILL_INLINE bool accept_gap(const convex_pair *pair, dvec3 gap, double limit, gjk_state *state)
{
    double touching = pair->radius + pair->slack;
    state->simplex.points[0] = gap;
    state->simplex.used = 1;
    state->nearest = nearest_at(gap, 1);
    state->apart = state->nearest.squared > touching * touching;
    return state->nearest.squared <= (touching + limit) * (touching + limit);
}

STILL_INLINE bool solve_closed(const convex_pair *pair, double limit, gjk_state *state)
{
    core_gap gap = closed_gap(pair, (core_gap){pair->offset, {0, 0, 0}}, &state->simplex.on_b[0]);
    return accept_gap(pair, gap.vector, limit, state);
}

static STILL_NOINLINE bool solve_box_pair(const convex_pair *pair, double limit, gjk_state *state)
{
    box_pair box;
    box_pair_of(&box, pair);
    dvec3 on_b, gap = box_pair_gap(&box, (core_gap){box.offset, {0, 0, 0}}, &on_b).vector;
    state->simplex.on_b[0] = affine_vector(&box.frame, on_b);
    return accept_gap(pair, affine_vector(&box.frame, gap), limit, state);
}

/* For a pair that lacks has_closed_gap. */
static STILL_NOINLINE bool solve_other(const convex_pair *pair, double close_enough, double limit,
                                       gjk_state *state)
{
    if (is_box_pair(pair, CORE_SEGMENT))
        return solve_box_pair(pair, limit, state);
    bool by_face = pair->a->core == CORE_POINT && pair->b->core == CORE_HULL && !pair->b->skewed &&
                   !pair->stretch;
    simplex_nearest start = by_face ? start_from_face(pair, limit, &state->simplex)
                                    : nearest_at(first_direction(pair), 0);
    return (!by_face || start.vertices) &&
           gjk_run(pair, start, close_enough, limit, state, simplex_add);
}

bool STILL_ISA_NAME(still_convex_touch)(const convex *a, const convex *b)
{
    convex_pair pair = pair_of(a, b);
    gjk_state state;
    return has_closed_gap(a, b) ? solve_closed(&pair, 0, &state)
                                : solve_other(&pair, pair.radius + pair.slack, 0, &state);
}

/* Gives the gap that the cores' nearest points leave, which is less than zero only if the cores
 * are apart and the radii overlap, or minus the radii if the cores meet. */
STILL_INLINE bool measure(const convex_pair *pair, double limit, gjk_state *state,
                          convex_contact *contact)
{
    bool is_closed = !pair->stretch && has_closed_gap(pair->a, pair->b);
    if (!(is_closed ? solve_closed(pair, limit, state)
                    : solve_other(pair, pair->noise, limit, state)))
        return false;
    double length = sqrt(state->nearest.squared), gap = length - pair->radius;
    pair_contact(pair, state->apart ? gap : double_min(gap, 0),
                 is_closed ? state->simplex.on_b[0] : simplex_witness(&state->simplex),
                 length > 0 ? dvec3_scale(state->nearest.point, 1 / length) : ANY_DIRECTION,
                 contact);
    return contact->distance <= limit;
}

bool STILL_ISA_NAME(still_convex_distance)(const convex *a, const convex *b, double limit,
                                           convex_contact *contact)
{
    convex_pair pair = pair_of(a, b);
    gjk_state state;
    if (!measure(&pair, limit, &state, contact))
        return false;
    if (contact->distance < 0) {
        double back = double_min(-contact->distance, b->radius);
        contact->point = dvec3_add_scaled(contact->point, contact->normal, -back);
        contact->distance = 0;
    }
    return true;
}

/* For a point in the frame of a hull. It keeps no points on the hull, since the gap gives one. */
STILL_INLINE dvec3 add_hull_vertex(simplex *s, const convex_pair *pair, dvec3 direction)
{
    return s->points[simplex_claim(s)] =
               dvec3_sub(pair->offset, hull_support(pair->b->hull, direction));
}

placed_gap STILL_ISA_NAME(still_measure_hull)(const placed_shape *placed, const dvec3 *point,
                                              double limit, convex_contact *contact)
{
    if (placed_is_scaled(placed))
        return GAP_MAY_TOUCH;
    const hull_geometry *hull = as_hull(placed->geometry);
    double factor = rotation_factor(placed->rotation);
    convex local, own;
    convex_from_point(&local, placed_local(placed, factor, *point));
    convex_from_hull(&own, hull, vec3_widen(hull->centre));
    convex_pair pair = pair_of(&local, &own);

    float height;
    uint32_t face = highest_plane(hull, lanes3_splat(dvec3_narrow(pair.offset)), &height);
    if (height <= face_margin(&pair) + least_clear_gap(0, *point))
        return GAP_MAY_TOUCH;
    if (height > limit + face_margin(&pair))
        return GAP_BEYOND_LIMIT;
    gjk_state state;
    for (uint32_t k = 0; k < 3; k++)
        state.simplex.points[k] = dvec3_sub(pair.offset, face_corner(hull, face, k));
    simplex_nearest start = triangle_nearest(state.simplex.points, 0, 1, 2);
    if (!gjk_run(&pair, start, pair.noise, limit, &state, add_hull_vertex))
        return GAP_BEYOND_LIMIT;
    double distance = sqrt(state.nearest.squared);
    return state.apart ? placed_contact(placed, factor, *point, state.nearest.point, distance,
                                        distance, contact)
                       : GAP_MAY_TOUCH;
}

/* Backs `a` out along `normal` and casts it in again. The plane where it lands is a way out that is
 * no longer, so repeating this slides down to a shortest one. */
static void shorten_way_out(const convex_pair *pair, dvec3 normal, convex_contact *best)
{
    double clear = 4 * (pair->a->extent + pair->b->extent);
    clear += pair->stretch ? dvec3_length(*pair->stretch) : 0;
    for (int round = 0; round < 12; round++) {
        convex_pair outside = *pair;
        outside.offset = dvec3_add_scaled(pair->offset, normal, clear);
        convex_contact landing;
        if (!STILL_ISA_NAME(still_convex_cast_pair)(&outside, dvec3_negate(normal), INFINITY,
                                                    &landing))
            return;
        double along = landing.distance - clear;
        dvec3 on_b;
        normal = landing.normal;
        landing.distance = dvec3_dot(pair_lowest(pair, normal, &on_b), normal) - pair->radius;
        if (landing.distance >= best->distance - pair->slack)
            *best = landing;
        if (landing.distance <= along + pair->slack)
            break;
    }
    best->distance = double_min(best->distance, 0);
}

/* The depth where one of two cores that meet is a point. False if there is no closed form. */
static bool free_point(const convex_pair *pair, convex_contact *contact)
{
    bool is_first = pair->a->core == CORE_POINT;
    dvec3 point = is_first ? pair->offset : dvec3_negate(pair->offset), normal;
    double depth;
    if (pair->stretch || (!is_first && pair->b->core != CORE_POINT) ||
        !STILL_ISA_NAME(still_convex_point_depth)(is_first ? pair->b : pair->a, point, &depth,
                                                  &normal))
        return false;
    depth = double_max(depth, 0);
    pair_contact(pair, 0 - (depth + pair->radius),
                 is_first ? dvec3_add_scaled(point, normal, depth) : (dvec3){0, 0, 0},
                 is_first ? normal : dvec3_negate(normal), contact);
    return true;
}

/* The same for a box and a segment. They meet where they would just touch on the way out. */
static bool free_box_pair(const convex_pair *pair, convex_contact *contact)
{
    if (!is_box_pair(pair, CORE_SEGMENT))
        return false;
    box_pair box;
    box_pair_of(&box, pair);
    dvec3 way_out, on_b;
    double depth = box_pair_depth(&box, &way_out);
    box_pair_gap(&box, (core_gap){dvec3_add_scaled(box.offset, way_out, depth), {0, 0, 0}}, &on_b);
    pair_contact(pair, 0 - (depth + pair->radius), affine_vector(&box.frame, on_b),
                 affine_vector(&box.frame, way_out), contact);
    return true;
}

/* The best of a few likely ways out: across a triangle, and through the face of the first core
 * that is nearest the second's origin. Gives a depth that the true one does not exceed. */
static double guess_way_out(const convex_pair *pair, dvec3 *way_out)
{
    dvec3 guesses[2], on_b;
    double depth, least = INFINITY;
    if (!STILL_ISA_NAME(still_convex_point_depth)(pair->a, dvec3_negate(pair->offset), &depth,
                                                  guesses))
        guesses[0] = dvec3_unit_or(dvec3_negate(pair->offset), ANY_DIRECTION);
    *way_out = guesses[0] = dvec3_negate(guesses[0]);
    int count = 1;
    if (pair->b->core == CORE_TRIANGLE) {
        const dvec3 *axis = pair->b->frame.axis;
        dvec3 normal = dvec3_unit_or(dvec3_cross(axis[1], axis[2]), ANY_DIRECTION);
        guesses[count++] = dvec3_scale(normal, copysign(1, dvec3_dot(normal, pair->offset)));
    }
    for (int i = 0; i < count; i++) {
        depth = pair->radius - dvec3_dot(pair_lowest(pair, guesses[i], &on_b), guesses[i]);
        if (depth < least) {
            least = depth;
            *way_out = guesses[i];
        }
    }
    return least;
}

/* No depth that this gives exceeds a way out that it knows of by more than the slack of each round
 * of shortening. So stopping at one that is too short for `limit` changes no answer. */
static bool separate(const convex_pair *pair, double limit, convex_contact *contact)
{
    double least_depth = -limit - 64 * pair->slack;
    dvec3 guess, doubt;
    gjk_state state;
    if ((least_depth > 0 && guess_way_out(pair, &guess) < least_depth) ||
        !measure(pair, double_max(limit, 0), &state, contact))
        return false;
    bool is_settled =
        state.apart || state.nearest.squared > 4 * pair->slack * pair->slack ||
        free_point(pair, contact) || free_box_pair(pair, contact) ||
        STILL_ISA_NAME(still_convex_cylinder_depth)(pair, contact) ||
        STILL_ISA_NAME(still_convex_expand)(pair, &state.simplex, least_depth, contact, &doubt);
    if (!is_settled) {
        shorten_way_out(pair, contact->normal, contact);
        shorten_way_out(pair, doubt, contact);
        if (guess_way_out(pair, &guess) < -contact->distance - pair->slack)
            shorten_way_out(pair, guess, contact);
    }
    return contact->distance <= limit;
}

bool STILL_ISA_NAME(still_convex_separation)(const convex *a, const convex *b, double limit,
                                             convex_contact *contact)
{
    convex_pair pair = pair_of(a, b);
    return separate(&pair, limit, contact);
}

/* The depth of a's whole path is the least depth among the ways out that do not lead back. */
bool STILL_ISA_NAME(still_convex_moves_into)(const convex *a, dvec3 direction, const convex *b)
{
    convex_pair pair = pair_of(a, b);
    double far = 4 * (dvec3_max_abs(pair.offset) + a->extent + b->extent);
    double rounding = 0x1p-22 * (dvec3_max_abs(a->frame.origin) + far);
    convex_contact start, path;
    double depth = 0;
    if (separate(&pair, 0, &start)) {
        if (dvec3_dot(start.normal, direction) * far >= -rounding)
            return false;
        depth = -start.distance;
    }
    dvec3 stretch = dvec3_scale(direction, far);
    pair.stretch = &stretch;
    return separate(&pair, 0, &path) && -path.distance > depth + rounding;
}
