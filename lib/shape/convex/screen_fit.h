/* Fits a screen around a query's shape. Kernels only. */
#ifndef LIB_SHAPE_CONVEX_SCREEN_FIT_H
#define LIB_SHAPE_CONVEX_SCREEN_FIT_H

#include "lib/shape/convex/screen.h"

/* Completes a frame around axis[1] (Duff and others, 2017). */
STILL_INLINE void screen_fit_segment(screen *s, dvec3 half_axis, double length)
{
    still_vec3 n = dvec3_narrow(dvec3_scale(half_axis, 1 / length));
    float sign = copysignf(1, n.y), a = -1 / (sign + n.y), b = n.z * n.x * a;
    s->axis[0] = (still_vec3){sign + n.x * n.x * a, -n.x, b};
    s->axis[1] = n;
    s->axis[2] = (still_vec3){sign * b, -sign * n.z, 1 + sign * n.z * n.z * a};
    s->half.y = (float)length;
}

/* False if the box is too flat to give three axes. */
STILL_INLINE bool screen_fit_box(screen *s, const affine *frame)
{
    dvec3 half = {dvec3_length(frame->axis[0]), dvec3_length(frame->axis[1]),
                  dvec3_length(frame->axis[2])};
    if (half.x * half.y * half.z == 0)
        return false;
    for (int i = 0; i < 3; i++)
        s->axis[i] = dvec3_narrow(dvec3_scale(frame->axis[i], 1 / dvec3_axis(half, i)));
    s->half = dvec3_narrow(half);
    return true;
}

/* Gives the centre of the core's box along the world's axes. */
static inline dvec3 screen_fit_upright(screen *s, const convex *shape)
{
    double low[3], high[3];
    for (int i = 0; i < 3; i++) {
        dvec3 axis = vec3_widen(s->axis[i]);
        low[i] = dvec3_axis(STILL_ISA_NAME(still_convex_support)(shape, dvec3_negate(axis)), i);
        high[i] = dvec3_axis(STILL_ISA_NAME(still_convex_support)(shape, axis), i);
    }
    dvec3 half = {(high[0] - low[0]) / 2, (high[1] - low[1]) / 2, (high[2] - low[2]) / 2};
    s->half = dvec3_narrow(half);
    s->radius = 0;
    s->exact = false;
    return dvec3_add((dvec3){low[0], low[1], low[2]}, half);
}

STILL_INLINE bool is_upright_box(const convex *shape)
{
    const dvec3 *axis = shape->frame.axis;
    return shape->core == CORE_BOX && dvec3_within((dvec3){axis[0].y, axis[0].z, axis[1].x}, 0) &&
           dvec3_within((dvec3){axis[1].z, axis[2].x, axis[2].y}, 0);
}

STILL_INLINE void screen_fit(screen *s, const convex *shape)
{
    for (int i = 0; i < 3; i++)
        s->axis[i] = (still_vec3){(float)(i == 0), (float)(i == 1), (float)(i == 2)};
    s->half = (still_vec3){0, 0, 0};
    s->radius = (float)shape->radius;
    s->turned = false;
    s->exact = true;
    dvec3 centre = shape->frame.origin;
    convex_core core = shape->core;
    if (core == CORE_SEGMENT) {
        screen_fit_segment(s, shape->frame.axis[1], dvec3_length(shape->frame.axis[1]));
        s->turned = true;
    } else if (is_upright_box(shape)) {
        s->half = dvec3_narrow(affine_cube_extent(&shape->frame));
    } else if (core != CORE_POINT) {
        bool boxy = core == CORE_BOX || core == CORE_CYLINDER || core == CORE_CONE;
        s->turned = boxy && !shape->skewed && screen_fit_box(s, &shape->frame);
        s->exact = core == CORE_BOX;
        if (!s->turned)
            centre = screen_fit_upright(s, shape);
    }
    s->centre = dvec3_narrow(centre);
    s->margin = 0x1p-22f * vec3_max_abs(s->centre) +
                (2 * SCREEN_MARGIN * (float)shape->extent + TREE_ABSOLUTE_PAD);
}

/* Half the box around the screen, less its radius, along the world's axes. */
STILL_INLINE still_vec3 screen_world_half(const screen *s, const convex *shape)
{
    return s->turned ? dvec3_narrow(affine_cube_extent(&shape->frame)) : s->half;
}

#endif
