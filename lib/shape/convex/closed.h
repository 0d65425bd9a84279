/* Closed forms for the nearest points of simple cores. Kernels only. */
#ifndef LIB_SHAPE_CONVEX_CLOSED_H
#define LIB_SHAPE_CONVEX_CLOSED_H

#include "lib/shape/convex/pair.h"

/* The shortest vector from one core to another, and how it changes as the second one moves, for as
 * long as the same edges or faces stay nearest. */
typedef struct core_gap {
    dvec3 vector, rate;
} core_gap;

STILL_INLINE double inverse_square(dvec3 v)
{
    return 1 / (dvec3_dot(v, v) + DBL_MIN);
}

/* How much of a gap sliding along `half_axis`, either way, can absorb. */
STILL_INLINE core_gap absorbed(core_gap gap, dvec3 half_axis)
{
    double inverse = inverse_square(half_axis);
    double along = dvec3_dot(gap.vector, half_axis) * inverse;
    double rate = dvec3_dot(gap.rate, half_axis) * inverse * (fabs(along) < 1);
    return (core_gap){dvec3_scale(half_axis, double_clamp(along, -1, 1)),
                      dvec3_scale(half_axis, rate)};
}

STILL_INLINE core_gap gap_less(core_gap a, core_gap b)
{
    return (core_gap){dvec3_sub(a.vector, b.vector), dvec3_sub(a.rate, b.rate)};
}

STILL_INLINE core_gap slide(core_gap gap, dvec3 half_axis)
{
    return gap_less(gap, absorbed(gap, half_axis));
}

/* The rate of the shortest vector from the span of some points of a simplex. */
STILL_INLINE dvec3 span_rate(const dvec3 *points, simplex_nearest nearest, dvec3 motion)
{
    uint32_t first = lowest_bit(nearest.vertices), last = highest_bit(nearest.vertices);
    if (count_bits(nearest.vertices) > 2)
        return dvec3_scale(nearest.point,
                           dvec3_dot(motion, nearest.point) / (nearest.squared + DBL_MIN));
    dvec3 edge = dvec3_sub(points[last], points[first]);
    return dvec3_add_scaled(motion, edge, -dvec3_dot(motion, edge) * inverse_square(edge));
}

STILL_INLINE core_gap triangle_gap(const affine *frame, core_gap from)
{
    dvec3 corners[3] = {from.vector, dvec3_sub(from.vector, frame->axis[1]),
                        dvec3_sub(from.vector, frame->axis[2])};
    simplex_nearest nearest = triangle_nearest(corners, 0, 1, 2);
    return (core_gap){nearest.point, span_rate(corners, nearest, from.rate)};
}

/* A cylinder or a cone, and a point, in the half-plane through both the axis and the point: x is
 * outwards and y is up. */
typedef struct profile {
    dvec3 outwards, up; /* of unit length, unless the shape is flat */
    dvec3 point;
    double radius, half_height;
} profile;

static inline profile profile_of(const convex *round, dvec3 point)
{
    const dvec3 *axis = round->frame.axis;
    profile p = {.radius = dvec3_length(axis[0]), .half_height = dvec3_length(axis[1])};
    p.up = dvec3_scale(axis[1], 1 / p.half_height);
    double height = dvec3_dot(point, p.up);
    dvec3 across = dvec3_cross(p.up, dvec3_cross(point, p.up));
    p.outwards = dvec3_unit_or(across, dvec3_scale(axis[0], 1 / p.radius));
    p.point = (dvec3){dvec3_dot(across, p.outwards), height, 0};
    return p;
}

STILL_INLINE dvec3 profile_vector(const profile *p, dvec3 v)
{
    return dvec3_add_scaled(dvec3_scale(p->outwards, v.x), p->up, v.y);
}

/* How far the point is beyond the side, whose normal in the profile this also gives. */
STILL_INLINE double beyond_side(const profile *p, convex_core core, dvec3 *normal)
{
    const dvec3 upright = {1, 0, 0};
    *normal = core == CORE_CYLINDER
                  ? upright
                  : dvec3_unit_or((dvec3){2 * p->half_height, p->radius, 0}, upright);
    return dvec3_dot(*normal, dvec3_sub(p->point, (dvec3){p->radius, -p->half_height, 0}));
}

static inline dvec3 round_gap(const convex *round, dvec3 point)
{
    profile p = profile_of(round, point);
    dvec3 at = p.point, gap = {double_max(at.x - p.radius, 0), at.y + p.half_height, 0}, normal;
    if (round->core == CORE_CYLINDER) {
        gap.y = at.y - double_clamp(at.y, -p.half_height, p.half_height);
    } else if (gap.y > 0 || gap.x > 0) {
        if (gap.y > 0 && beyond_side(&p, CORE_CONE, &normal) <= 0)
            return (dvec3){0, 0, 0};
        core_gap from_middle = {{at.x - p.radius / 2, at.y, 0}, {0, 0, 0}};
        gap = slide(from_middle, (dvec3){-p.radius / 2, p.half_height, 0}).vector;
    }
    return profile_vector(&p, gap);
}

/* Whether point_gap is exact for this core. */
STILL_INLINE bool has_point_gap(const convex *piece)
{
    if (piece->core <= CORE_TRIANGLE)
        return piece->core != CORE_BOX || !piece->skewed;
    const dvec3 *axis = piece->frame.axis;
    return has_rim(piece) && !piece->skewed &&
           dvec3_dot(axis[0], axis[0]) * dvec3_dot(axis[1], axis[1]) > 0;
}

/* From a core to a point, which `from` gives from its origin. */
STILL_INLINE core_gap point_gap(const convex *piece, core_gap from)
{
    const dvec3 *axis = piece->frame.axis;
    if (piece->core == CORE_POINT)
        return from;
    if (piece->core == CORE_SEGMENT)
        return slide(from, axis[1]);
    if (piece->core == CORE_BOX)
        return gap_less(gap_less(slide(from, axis[0]), absorbed(from, axis[1])),
                        absorbed(from, axis[2]));
    if (piece->core == CORE_TRIANGLE)
        return triangle_gap(&piece->frame, from);
    return (core_gap){round_gap(piece, from.vector), {0, 0, 0}};
}

/* From a segment with the half axis `b` to one with the half axis `a`, whose middle `from` gives.
 * Writes which point along `b` is nearest, from -1 to 1. */
STILL_INLINE core_gap segments_gap(dvec3 a, dvec3 b, core_gap from, double *on_b)
{
    dvec3 normal = dvec3_cross(a, b);
    double inverse = inverse_square(normal), to_b = inverse_square(b);
    double on_a = dvec3_dot(dvec3_cross(b, from.vector), normal) * inverse;
    double along = dvec3_dot(dvec3_add_scaled(from.vector, a, double_clamp(on_a, -1, 1)), b) * to_b;
    *on_b = double_clamp(along, -1, 1);
    if (fabs(along) >= 1)
        return slide((core_gap){dvec3_add_scaled(from.vector, b, -*on_b), from.rate}, a);
    from.vector = dvec3_add_scaled(from.vector, a, double_clamp(on_a, -1, 1));
    from = slide(from, b);
    if (fabs(on_a) < 1 && dvec3_dot(normal, normal) > 0)
        from.rate = dvec3_scale(normal, dvec3_dot(from.rate, normal) * inverse);
    return from;
}

STILL_INLINE bool has_closed_gap(const convex *a, const convex *b)
{
    if (a->core == CORE_POINT)
        return has_point_gap(b);
    return b->core == CORE_POINT ? has_point_gap(a)
                                 : a->core == CORE_SEGMENT && b->core == CORE_SEGMENT;
}

/* From b's core to a's, for a pair that has_closed_gap, with a's origin at `from`. Writes b's end
 * of it, measured from b's origin. */
STILL_INLINE core_gap closed_gap(const convex_pair *pair, core_gap from, dvec3 *on_b)
{
    const convex *a = pair->a, *b = pair->b;
    core_gap gap;
    if (a->core != CORE_POINT && b->core != CORE_POINT) {
        double along;
        gap = segments_gap(a->frame.axis[1], b->frame.axis[1], from, &along);
        *on_b = dvec3_scale(b->frame.axis[1], along);
        return gap;
    }
    double sign = a->core == CORE_POINT ? 1 : -1;
    gap = point_gap(sign > 0 ? b : a, (core_gap){dvec3_scale(from.vector, sign), from.rate});
    gap.vector = dvec3_scale(gap.vector, sign);
    *on_b = sign > 0 ? dvec3_sub(from.vector, gap.vector) : (dvec3){0, 0, 0};
    return gap;
}

/* Where GJK starts. Large boxes and triangles are far from their own origins, so it measures from
 * their nearest points. */
STILL_INLINE dvec3 first_direction(const convex_pair *pair)
{
    const convex *b = pair->b;
    dvec3 direction = pair->offset;
    if (b->core == CORE_TRIANGLE || b->core == CORE_BOX)
        direction = point_gap(b, (core_gap){direction, {0, 0, 0}}).vector;

    if (dvec3_dot(direction, direction) > pair->noise * pair->noise)
        return direction;
    return dvec3_dot(pair->offset, pair->offset) > 0x1p-120 ? pair->offset : ANY_DIRECTION;
}

/* When a gap that kept its rate would shrink to `radius`, or else be least. */
STILL_INLINE double time_to_close(core_gap gap, double radius)
{
    double inverse = inverse_square(gap.rate);
    dvec3 miss = dvec3_cross(gap.vector, gap.rate);
    double spare = radius * radius * dvec3_dot(gap.rate, gap.rate) - dvec3_dot(miss, miss);
    return -(dvec3_dot(gap.vector, gap.rate) + sqrt(double_max(spare, 0))) * inverse;
}

/* For a point inside a core: how deep it is, and the normal of the nearest face. False if this core
 * has no closed form for it. */
typedef bool point_depth_function(const convex *piece, dvec3 point, double *depth, dvec3 *normal);
STILL_ISA_DECLARE(point_depth_function, still_convex_point_depth);

#endif
