/* Moves one convex piece until it touches another.
 *
 * Only a plane that parts the two moves the first, and only up to that plane, so the distance never
 * passes the true one. Everything else just chooses good planes. */
#include "lib/shape/convex/box_pair.h"
#include "lib/shape/convex/first_face.h"
#include "lib/shape/convex/rim_landing.h"

/* At a grazing angle, a gap that counts as touching is still a long way to go. */
STILL_INLINE double landing_gap(const convex_pair *pair, double closing)
{
    return 2 * pair->noise + double_max(closing, 0) * pair->slack;
}

/* Each try is where the nearest edge or corner would be hit, which usually settles it in the next.
 * A try that overshoots falls back on Newton's method from the proven distance. With a `box`, the
 * direction is in its frame. */
STILL_INLINE bool cast_closed(const convex_pair *pair, const box_pair *box, dvec3 direction,
                              double proven, double limit, convex_contact *contact)
{
    if (proven < 0 || proven > limit)
        return false;
    double tried = proven, length = 1;
    dvec3 on_b;
    core_gap v;
    for (int step = 0; step < GJK_MOST_STEPS; step++) {
        core_gap from = {dvec3_add_scaled(box ? box->offset : pair->offset, direction, tried),
                         direction};
        v = box ? box_pair_gap(box, from, &on_b) : closed_gap(pair, from, &on_b);
        length = dvec3_length(v.vector) + DBL_MIN;
        double gap = length - pair->radius, closing = -dvec3_dot(v.vector, direction) / length;
        bool is_proven = tried <= proven;
        if (gap <= (step == 0 && proven == 0 ? pair->slack : landing_gap(pair, closing)) &&
            is_proven)
            break;
        if (closing <= 0x1p-60 && gap + closing * (tried - proven) > pair->noise)
            return false;
        if (closing <= 0x1p-60 || (!is_proven && closing < 0x1p-10 && gap <= 4 * pair->slack) ||
            length <= pair->slack) {
            tried = proven;
            continue;
        }
        proven = double_max(proven, tried + gap / closing);
        if (proven > limit)
            return false;
        if (fabs(gap) <= landing_gap(pair, closing))
            break;
        tried = double_max(proven, tried + time_to_close(v, pair->radius));
    }
    if (box) {
        on_b = affine_vector(&box->frame, on_b);
        v.vector = affine_vector(&box->frame, v.vector);
    }
    pair_contact(pair, proven, on_b, dvec3_scale(v.vector, 1 / length), contact);
    return true;
}

static STILL_NOINLINE bool cast_box_pair(const convex_pair *pair, dvec3 direction, double limit,
                                         convex_contact *contact)
{
    box_pair box;
    box_pair_of(&box, pair);
    direction = affine_pull_back(&box.frame, direction);
    return cast_closed(pair, &box, direction, box_pair_head_start(&box, pair, direction), limit,
                       contact);
}

/* How far a point goes before a triangle's plane no longer parts them; less than zero for ever. */
STILL_INLINE double triangle_head_start(const convex_pair *pair, dvec3 direction)
{
    dvec3 normal = triangle_facing(pair);
    double gap = dvec3_dot(normal, pair->offset) - pair->radius;
    double closing = -dvec3_dot(normal, direction);
    return gap <= pair->slack ? 0 : closing > 0x1p-60 ? gap / closing : -1;
}

static STILL_NOINLINE bool cast_simple_pair(const convex_pair *pair, dvec3 direction, double limit,
                                            convex_contact *contact)
{
    double proven = pair->b->core == CORE_TRIANGLE ? triangle_head_start(pair, direction) : 0;
    return cast_closed(pair, NULL, direction, proven, limit, contact);
}

STILL_INLINE void advance(dvec3 *offset, simplex *s, dvec3 by)
{
    *offset = dvec3_add(*offset, by);
    for (uint32_t i = 0; i < 4; i++)
        s->points[i] = dvec3_add(s->points[i], by);
}

/* Writes how much farther the first piece goes, and the contact there, if a proposal holds. */
static STILL_NOINLINE bool land_on_rim(const convex_pair *pair, const simplex *s, dvec3 direction,
                                       dvec3 normal, convex_contact *contact)
{
    rim_landing at = {0};
    if (!propose_rim_landing(pair, s, direction, normal, &at))
        return false;
    dvec3 on_b;
    double gap = dvec3_dot(at.normal, pair_lowest(pair, at.normal, &on_b)) - pair->radius;
    double closing = -dvec3_dot(at.normal, direction);
    if (closing < 0x1p-10 || gap < -pair->noise)
        return false;
    double farther = double_max(gap, 0) / closing;
    pair_contact(pair, farther, at.on_b, at.normal, contact);
    return dvec3_length(dvec3_add_scaled(at.gap, direction, farther)) <= landing_gap(pair, closing);
}

/* GJK, with the first piece moving as it goes (van den Bergen, 2004). `face` may be NULL. */
static bool cast_by_supports(convex_pair *pair, const first_face *face, dvec3 direction,
                             double limit, convex_contact *contact)
{
    simplex s;
    s.used = 0;
    for (int i = 0; i < 4; i++)
        s.points[i] = pair->offset;
    dvec3 axis = face ? face->normal : dvec3_unit_or(first_direction(pair), ANY_DIRECTION);
    dvec3 normal = axis;
    simplex_nearest v;
    double travelled = 0, length = INFINITY, least_gap = pair->slack;
    bool is_round = pair->radius > 16 * pair->slack;
    bool is_guess = true; /* `axis` is not along the simplex's nearest point */
    bool has_rims = (has_rim(pair->a) || has_rim(pair->b)) && !pair->stretch;
    int rim_step = has_rims ? 2 : GJK_MOST_STEPS; /* the first at which to try land_on_rim */
    double rim_length = pair->radius + double_min(pair->a->extent, pair->b->extent) / 8;
    for (int step = 0; step < GJK_MOST_STEPS; step++) {
        double gap = dvec3_dot(axis, simplex_add(&s, pair, axis)) - pair->radius;
        double closing = -dvec3_dot(axis, direction);
        bool moves = gap > least_gap;
        if (moves) {
            if (closing <= 0x1p-60 || (travelled += gap / closing) > limit)
                return false;
            advance(&pair->offset, &s, dvec3_scale(direction, gap / closing));
            normal = axis;
            least_gap = pair->noise;
        }
        if (face && step == 0)
            simplex_spread(&s, face);
        v = simplex_solve(&s);
        s.used = v.vertices;
        double before = length;
        length = sqrt(v.squared);
        closing = travelled > 0 ? -dvec3_dot(normal, direction) : 1;
        bool has_landed = length - pair->radius <= landing_gap(pair, closing);
        /* A rounded pair's normal comes from the simplex, which needs a plane's word for it. */
        bool is_confirmed = !is_round || dvec3_dot(axis, v.point) >= length * (1 - 0x1p-44);
        if ((has_landed && is_confirmed) || (!moves && !is_guess && length >= before))
            break;
        if (step >= rim_step && travelled > 0 && length < rim_length && s.used != 15) {
            if (land_on_rim(pair, &s, direction, normal, contact))
                return (contact->distance += travelled) <= limit;
            rim_step = step + 2;
        }
        /* Aim at where the simplex's rounded corner or edge would be hit. */
        is_guess =
            moves && !has_landed && length < 1.5 * pair->radius && count_bits(v.vertices) < 3;
        axis = dvec3_scale(v.point, 1 / length);
        if (is_guess) {
            core_gap ahead = {v.point, span_rate(s.points, v, direction)};
            double time = double_max(time_to_close(ahead, pair->radius), 0);
            axis = dvec3_unit_or(dvec3_add_scaled(v.point, ahead.rate, time), axis);
        }
    }

    if (is_round && length > pair->slack)
        normal = dvec3_scale(v.point, 1 / length);
    /* A tetrahedron at the point of contact is too flat to weigh its corners. */
    if (s.used == 15)
        s.used = nearest_face(s.points, 15).vertices;
    pair_contact(pair, travelled, simplex_witness(&s), normal, contact);
    return true;
}

bool STILL_ISA_NAME(still_convex_cast_pair)(convex_pair *pair, dvec3 direction, double limit,
                                            convex_contact *contact)
{
    if (pair->radius > 16 * pair->slack && !pair->stretch) {
        if (is_box_pair(pair, CORE_POINT))
            return cast_box_pair(pair, direction, limit, contact);
        if (has_closed_gap(pair->a, pair->b))
            return cast_simple_pair(pair, direction, limit, contact);
    }
    first_face face;
    approach found = find_first_face(pair, direction, limit, &face);
    if (found == APPROACH_FROM_INSIDE) {
        pair_contact(pair, 0, pair->offset, ANY_DIRECTION, contact);
        return true;
    }
    return found != APPROACH_NEVER &&
           cast_by_supports(pair, found == APPROACH_BY_FACE ? &face : NULL, direction, limit,
                            contact);
}

bool STILL_ISA_NAME(still_convex_cast)(const convex *a, dvec3 direction, const convex *b,
                                       double limit, convex_contact *contact)
{
    convex_pair pair = pair_of(a, b);
    return STILL_ISA_NAME(still_convex_cast_pair)(&pair, direction, limit, contact);
}
