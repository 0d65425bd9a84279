/* A box and a point or a segment, seen in the box's own frame, where their gap and their depth have
 * closed forms. Both cores are symmetric, so it matters only to the witness which is the first.
 * Kernels only. */
#ifndef LIB_SHAPE_CONVEX_BOX_PAIR_H
#define LIB_SHAPE_CONVEX_BOX_PAIR_H

#include "lib/shape/convex/closed.h"

typedef struct box_pair {
    affine frame; /* the box's axes at unit length; its origin is not used */
    dvec3 half;
    dvec3 offset;  /* the pair's */
    dvec3 segment; /* the other core's half axis */
    bool has_segment, box_is_second;
} box_pair;

STILL_INLINE bool is_solid_box(const convex *piece)
{
    const dvec3 *axis = piece->frame.axis;
    return piece->core == CORE_BOX && !piece->skewed &&
           dvec3_dot(axis[0], axis[0]) * dvec3_dot(axis[1], axis[1]) * dvec3_dot(axis[2], axis[2]) >
               0;
}

/* Whether the pair is a box with three axes, and a core from `least` to CORE_SEGMENT. */
STILL_INLINE bool is_box_pair(const convex_pair *pair, convex_core least)
{
    const convex *a = pair->a, *b = pair->b;
    return !pair->stretch && (a->core <= CORE_SEGMENT
                                  ? a->core >= least && is_solid_box(b)
                                  : b->core <= CORE_SEGMENT && b->core >= least && is_solid_box(a));
}

STILL_INLINE void box_pair_of(box_pair *p, const convex_pair *pair)
{
    p->box_is_second = pair->b->core == CORE_BOX;
    const dvec3 *axis = (p->box_is_second ? pair->b : pair->a)->frame.axis;
    const convex *other = p->box_is_second ? pair->a : pair->b;
    p->half = (dvec3){dvec3_length(axis[0]), dvec3_length(axis[1]), dvec3_length(axis[2])};
    for (int i = 0; i < 3; i++)
        p->frame.axis[i] = dvec3_scale(axis[i], 1 / dvec3_axis(p->half, i));
    p->offset = affine_pull_back(&p->frame, pair->offset);
    p->has_segment = other->core == CORE_SEGMENT;
    p->segment =
        p->has_segment ? affine_pull_back(&p->frame, other->frame.axis[1]) : (dvec3){0, 0, 0};
}

/* The parts of `v` on the axes where `values` is `wanted`, or with `is_same` false, is not. */
STILL_INLINE dvec3 parts_where(dvec3 v, dvec3 values, double wanted, bool is_same)
{
    return (dvec3){(values.x == wanted) == is_same ? v.x : 0,
                   (values.y == wanted) == is_same ? v.y : 0,
                   (values.z == wanted) == is_same ? v.z : 0};
}

/* Which point of the segment around `middle` is nearest the box, from -1 to 1.
 *
 * Along each axis the line is within the box for an interval, and the squared gap is a weighted sum
 * of the squared distances to those three. The interval that starts last and the one that ends
 * first always pull, so their balance is the answer but for the third, which one projection onto
 * the box and back takes in. */
STILL_INLINE double nearest_on_segment(const box_pair *p, dvec3 middle)
{
    const dvec3 ones = {1, 1, 1};
    dvec3 sign = dvec3_signs(p->segment), speed = dvec3_abs(p->segment);
    speed = dvec3_max(speed, dvec3_scale(ones, 0x1p-60 * dvec3_max_abs(speed) + 0x1p-400));
    dvec3 slowness = dvec3_div(ones, speed), weights = dvec3_mul(speed, speed);
    dvec3 ahead = dvec3_mul(middle, sign);
    dvec3 starts = dvec3_mul(dvec3_sub(dvec3_negate(p->half), ahead), slowness);
    dvec3 ends = dvec3_mul(dvec3_sub(p->half, ahead), slowness);
    double start = dvec3_greatest(starts), end = dvec3_least(ends);
    double up = dvec3_dot(parts_where(weights, starts, start, true), ones);
    double down = dvec3_dot(parts_where(weights, ends, end, true), ones);
    double along = double_clamp((up * start + down * end) / (up + down), -1, 1);
    dvec3 beyond = beyond_box(dvec3_add_scaled(middle, p->segment, along), p->half);
    return double_clamp(along - dvec3_dot(beyond, p->segment) * inverse_square(p->segment), -1, 1);
}

/* As closed_gap, but all in the box's frame. */
STILL_INLINE core_gap box_pair_gap(const box_pair *p, core_gap from, dvec3 *on_b)
{
    double along = p->has_segment ? nearest_on_segment(p, from.vector) : 1;
    dvec3 point = dvec3_add_scaled(from.vector, p->segment, along),
          gap = beyond_box(point, p->half);
    *on_b = p->box_is_second ? dvec3_sub(point, gap) : dvec3_scale(p->segment, -along);
    dvec3 rate = parts_where(from.rate, gap, 0, false);
    if (p->has_segment) {
        dvec3 slope = parts_where(p->segment, gap, 0, false);
        double slides = dvec3_dot(rate, slope) * inverse_square(slope);
        rate = dvec3_add_scaled(rate, slope, fabs(along) < 1 ? -slides : 0);
    }
    return (core_gap){gap, rate};
}

/* How far the first piece goes before no face of the box parts the two, or less than zero if one
 * always does. */
STILL_INLINE double box_pair_head_start(const box_pair *p, const convex_pair *pair, dvec3 direction)
{
    double enter = 0, leave = INFINITY;
    for (int i = 0; i < 3; i++) {
        double speed = dvec3_axis(direction, i), slowness = 1 / double_max(fabs(speed), 0x1p-60);
        double reach = dvec3_axis(p->half, i) + fabs(dvec3_axis(p->segment, i)) + pair->radius;
        double behind = -dvec3_axis(p->offset, i) * copysign(1, speed), gap = behind - reach;
        enter = double_max(enter, (gap > pair->slack ? gap : 0) * slowness);
        leave = double_min(leave, (behind + reach + 4 * pair->slack) * slowness);
    }
    return enter <= leave ? enter : -1;
}

/* For cores that meet: the least depth across a face of the box, or across an edge and the segment.
 * Writes the way out of the first. */
STILL_INLINE double box_pair_depth(const box_pair *p, dvec3 *way_out)
{
    double least = INFINITY;
    *way_out = ANY_DIRECTION;
    for (int i = 0; i < (p->has_segment ? 6 : 3); i++) {
        dvec3 axis = {i % 3 == 0, i % 3 == 1, i % 3 == 2};
        axis = i < 3 ? axis : dvec3_unit_or(dvec3_cross(axis, p->segment), axis);
        double height = dvec3_dot(axis, p->offset);
        double depth =
            dvec3_dot(dvec3_abs(axis), p->half) + fabs(dvec3_dot(axis, p->segment)) - fabs(height);
        if (depth < least) {
            least = depth;
            *way_out = dvec3_scale(axis, copysign(1, height));
        }
    }
    return double_max(least, 0);
}

#endif
