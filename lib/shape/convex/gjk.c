/* Touching, distance and casts between any two convex pieces. */
#include "lib/shape/convex/pair.h"

typedef struct gjk_state {
    simplex simplex;
    simplex_nearest nearest;
    bool apart; /* a plane has shown that the pieces do not touch */
} gjk_state;

static const dvec3 any_direction = {0, 1, 0};

/* From a rough nearest point of b's core to a's origin. Large boxes and triangles are far from
 * their own origins, which would make a poor first direction. */
STILL_INLINE dvec3 first_direction(const convex *b, dvec3 offset)
{
    const dvec3 *axis = b->frame.axis;
    dvec3 direction = offset;
    if (b->core == CORE_TRIANGLE) {
        dvec3 corners[3] = {offset, dvec3_sub(offset, axis[1]), dvec3_sub(offset, axis[2])};
        direction = triangle_nearest(corners, 0, 1, 2).point;
    } else if (b->core == CORE_BOX) {
        for (int i = 0; i < 3; i++) {
            double along = dvec3_dot(offset, axis[i]) / (dvec3_dot(axis[i], axis[i]) + DBL_MIN);
            direction = dvec3_add_scaled(direction, axis[i], -double_clamp(along, -1, 1));
        }
    }
    return dvec3_dot(direction, direction) > 0x1p-400 ? direction : any_direction;
}

/* Whether the plane at `height` along a direction of that squared length is beyond `distance`. */
STILL_INLINE bool plane_is_beyond(double height, double squared, double distance)
{
    return height * fabs(height) > distance * distance * squared;
}

/* Narrows in on the nearest point until it is known, or within `close_enough`. False as soon as the
 * gap is sure to exceed `limit`. */
STILL_INLINE bool gjk_run(const convex_pair *pair, double close_enough, double limit,
                          gjk_state *state)
{
    simplex *s = &state->simplex;
    double touching = pair->radius + pair->slack;
    simplex_nearest v = nearest_at(first_direction(pair->b, pair->offset), 0);
    s->count = 0;
    state->apart = false;
    for (int step = 0; step < GJK_MOST_STEPS; step++) {
        s->points[s->count] = pair_lowest(pair, v.point, &s->on_b[s->count]);
        double height = dvec3_dot(v.point, s->points[s->count]);
        if (plane_is_beyond(height, v.squared, touching + limit))
            return false;
        state->apart |= plane_is_beyond(height, v.squared, touching);
        if (step > 0 && !plane_is_beyond(v.squared - height, v.squared, pair->noise))
            break;
        s->count++;
        simplex_nearest next = simplex_solve(s);
        if (step > 0 && next.squared >= v.squared) {
            s->count--;
            break;
        }
        v = next;
        simplex_keep(s, v.vertices);
        if (v.squared <= close_enough * close_enough)
            break;
    }
    state->nearest = v;
    return true;
}

bool STILL_ISA_NAME(still_convex_touch)(const convex *a, const convex *b)
{
    convex_pair pair = pair_of(a, b);
    gjk_state state;
    return gjk_run(&pair, pair.radius + pair.slack, 0, &state);
}

/* Gives the gap that the cores' nearest points leave, which is less than zero only if the cores
 * are apart and the radii overlap, or minus the radii if the cores meet. */
static bool measure(const convex_pair *pair, double limit, gjk_state *state,
                    convex_contact *contact)
{
    if (!gjk_run(pair, pair->noise, limit, state))
        return false;
    double gap = sqrt(state->nearest.squared) - pair->radius;
    pair_contact(pair, state->apart ? gap : double_min(gap, 0), simplex_witness(&state->simplex),
                 dvec3_unit_or(state->nearest.point, any_direction), contact);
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

STILL_INLINE void cast_advance(convex_pair *pair, simplex *s, dvec3 by)
{
    pair->offset = dvec3_add(pair->offset, by);
    for (uint32_t i = 0; i < s->count; i++)
        s->points[i] = dvec3_add(s->points[i], by);
}

/* Each support plane that still parts the pieces moves the first up to it, so the distance never
 * passes the true one (van den Bergen, 2004). */
static bool cast(convex_pair pair, dvec3 direction, double limit, convex_contact *contact)
{
    simplex s;
    s.count = 0;
    dvec3 axis = dvec3_unit_or(first_direction(pair.b, pair.offset), any_direction), normal = axis;
    double travelled = 0, length = INFINITY, least_gap = pair.slack;
    for (int step = 0; step < GJK_MOST_STEPS; step++) {
        s.points[s.count] = pair_lowest(&pair, axis, &s.on_b[s.count]);
        double gap = dvec3_dot(axis, s.points[s.count++]) - pair.radius;
        double closing = -dvec3_dot(axis, direction);
        bool moves = gap > least_gap;
        if (moves) {
            if (closing <= 0x1p-60 || (travelled += gap / closing) > limit)
                return false;
            cast_advance(&pair, &s, dvec3_scale(direction, gap / closing));
            normal = axis;
            least_gap = pair.noise;
        }
        simplex_nearest v = simplex_solve(&s);
        simplex_keep(&s, v.vertices);
        double before = length;
        length = sqrt(v.squared);
        if (length > pair.slack)
            axis = dvec3_scale(v.point, 1 / length);
        /* At a grazing angle a small gap is still a long way to go. */
        double share = travelled > 0 ? double_max(-dvec3_dot(axis, direction), 0) : 1;
        if (length - pair.radius <= 2 * pair.noise + share * pair.slack ||
            (!moves && length >= before))
            break;
        axis = dvec3_scale(v.point, 1 / length);
    }
    pair_contact(&pair, travelled, simplex_witness(&s),
                 pair.radius > 4 * pair.slack ? axis : normal, contact);
    return true;
}

bool STILL_ISA_NAME(still_convex_cast)(const convex *a, dvec3 direction, const convex *b,
                                       double limit, convex_contact *contact)
{
    return cast(pair_of(a, b), direction, limit, contact);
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
        if (!cast(outside, dvec3_negate(normal), INFINITY, &landing))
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

static bool separate(const convex_pair *pair, double limit, convex_contact *contact)
{
    gjk_state state;
    if (!measure(pair, limit, &state, contact))
        return false;
    dvec3 doubt;
    if (!state.apart && state.nearest.squared <= 4 * pair->slack * pair->slack &&
        !STILL_ISA_NAME(still_convex_expand)(pair, &state.simplex, contact, &doubt)) {
        shorten_way_out(pair, contact->normal, contact);
        shorten_way_out(pair, doubt, contact);
    }
    return true;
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
