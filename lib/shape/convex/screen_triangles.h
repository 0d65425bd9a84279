/* How near a query can come to each triangle of a leaf. Kernels only. */
#ifndef LIB_SHAPE_CONVEX_SCREEN_TRIANGLES_H
#define LIB_SHAPE_CONVEX_SCREEN_TRIANGLES_H

#include "lib/shape/convex/screen.h"
#include "lib/shape/surface/surface.h"

typedef struct screened_triangles {
    lanes3 corners[3], edges[3], normal;
    lanes inverse_lengths[3]; /* of the squares of the edges */
    lanes inverse_area;       /* of the square of `normal` */
} screened_triangles;

STILL_INLINE lanes safe_inverse(lanes squared)
{
    return lanes_div(lanes_splat(1), lanes_add(squared, lanes_splat(0x1p-120f)));
}

STILL_INLINE void view_corners(const surface_view *view, const triangle_leaf *leaf,
                               lanes3 corners[3])
{
    lanes3 rows[3] = {lanes3_splat(view->rows[0]), lanes3_splat(view->rows[1]),
                      lanes3_splat(view->rows[2])};
    for (int k = 0; k < 3; k++) {
        lanes3 corner = {lanes_load(leaf->corners[0][k]), lanes_load(leaf->corners[1][k]),
                         lanes_load(leaf->corners[2][k])};
        corners[k] = lanes3_add(view->only_moved ? corner : loose_rows(rows, corner),
                                lanes3_splat(view->offset));
    }
}

STILL_INLINE void triangles_prepare(screened_triangles *t)
{
    for (int k = 0; k < 3; k++) {
        t->edges[k] = lanes3_sub(t->corners[(k + 1) % 3], t->corners[k]);
        t->inverse_lengths[k] = safe_inverse(lanes3_loose_dot(t->edges[k], t->edges[k]));
    }
    t->normal = lanes3_loose_cross(t->edges[0], t->edges[1]);
    t->inverse_area = safe_inverse(lanes3_loose_dot(t->normal, t->normal));
}

/* From `point` to about the nearest point of each triangle. */
STILL_INLINE lanes3 triangles_approach(const screened_triangles *t, lanes3 point)
{
    lanes3 best, to_corner;
    lanes least = lanes_splat(INFINITY), outside = lanes_zero();
    for (int k = 0; k < 3; k++) {
        to_corner = lanes3_sub(t->corners[k], point);
        lanes back = lanes_mul(lanes3_loose_dot(to_corner, t->edges[k]), t->inverse_lengths[k]);
        lanes3 to_edge = loose_add_scaled(
            to_corner, t->edges[k], lanes_clamp(lanes_negate(back), lanes_zero(), lanes_splat(1)));
        lanes squared = lanes3_loose_dot(to_edge, to_edge);
        best = k == 0 ? to_edge : lanes3_select(lanes_less(squared, least), to_edge, best);
        least = lanes_min(squared, least);
        lanes side = lanes3_loose_dot(lanes3_loose_cross(to_corner, t->edges[k]), t->normal);
        outside = lanes_or(outside, lanes_less_equal(side, lanes_zero()));
    }
    lanes height = lanes_mul(lanes3_loose_dot(to_corner, t->normal), t->inverse_area);
    return lanes3_select(outside, best, lanes3_scale(t->normal, height));
}

STILL_INLINE lanes lowest_corner(const lanes3 corners[3], lanes3 axis)
{
    return lanes_min(
        lanes_min(lanes3_loose_dot(axis, corners[0]), lanes3_loose_dot(axis, corners[1])),
        lanes3_loose_dot(axis, corners[2]));
}

/* The gap along `axis` from the screen at its start to each triangle, times the axis's length. */
STILL_INLINE lanes triangles_gap(const lanes3 corners[3], lanes3 axis, lanes length, lanes3 half,
                                 float radius)
{
    lanes lowest = lowest_corner(corners, axis);
    return lanes_sub(lowest, lanes_loose_mul_add(length, lanes_splat(radius),
                                                 lanes3_loose_dot(lanes3_abs(axis), half)));
}

/* The widest gap along the screen's own axes. */
STILL_INLINE lanes triangles_box_gap(const lanes3 corners[3], lanes3 half)
{
    lanes3 low = lanes3_min(lanes3_min(corners[0], corners[1]), corners[2]);
    lanes3 high = lanes3_max(lanes3_max(corners[0], corners[1]), corners[2]);
    lanes3 gap = {lanes_max(low.x, lanes_negate(high.x)), lanes_max(low.y, lanes_negate(high.y)),
                  lanes_max(low.z, lanes_negate(high.z))};
    gap = lanes3_sub(gap, half);
    return lanes_max(lanes_max(gap.x, gap.y), gap.z);
}

/* What is known of a leaf's triangles. Bit i is about lane i. */
typedef struct triangle_verdict {
    uint32_t open;     /* may lie within the limit; a screen only clears these */
    uint32_t touching; /* surely touch the query where it starts */
    lanes bound;       /* under each one's distance; a NaN from an overflow leaves it as it was */
} triangle_verdict;

STILL_INLINE void verdict_limit(triangle_verdict *found, float limit)
{
    found->open &= lanes_bits(lanes_less_equal(found->bound, lanes_splat(limit)));
}

/* The bits of the triangles that surely touch the screen, given how far a point that
 * triangles_approach found is from the screen's box. */
STILL_INLINE uint32_t triangles_touch(const screened_triangles *t, const screen *s,
                                      const surface_view *view, lanes length)
{
    float within = s->radius - 2 * view->margin;
    uint32_t near = lanes_bits(lanes_less(length, lanes_splat(within)));
    if (!s->exact || !near)
        return 0;
    /* That point is right to well within the margin, unless the triangle is thin, or of a size at
     * which products underflow or overflow. */
    lanes longest = lanes_zero();
    for (int k = 0; k < 3; k++)
        longest = lanes_max(longest, lanes3_loose_dot(t->edges[k], t->edges[k]));
    lanes least_area = lanes_loose_mul_add(longest, lanes_mul(longest, lanes_splat(0x1p-7f)),
                                           lanes_splat(0x1p-90f));
    return near & lanes_bits(lanes_less(least_area, lanes3_loose_dot(t->normal, t->normal))) &
           lanes_bits(lanes_less(longest, lanes_splat(0x1p50f)));
}

STILL_INLINE void screen_triangles_near(const screen *s, const surface_view *view,
                                        const triangle_leaf *leaf, float limit,
                                        triangle_verdict *found)
{
    screened_triangles t;
    view_corners(view, leaf, t.corners);
    lanes3 half = lanes3_splat(s->half), point = lanes3_splat((still_vec3){0, 0, 0});
    float radius = s->radius + view->margin;
    found->bound =
        lanes_max(lanes_sub(triangles_box_gap(t.corners, half), lanes_splat(radius)), lanes_zero());
    verdict_limit(found, limit);
    if (!found->open)
        return;
    triangles_prepare(&t);
    for (int round = vec3_within(s->half, 0) ? 1 : 2; round > 0 && found->open & ~found->touching;
         round--) {
        lanes3 nearest = lanes3_add(point, triangles_approach(&t, point));
        point = clamp_to_box(nearest, half);
        lanes3 axis = lanes3_sub(nearest, point);
        lanes length = safe_length(axis);
        found->touching |= triangles_touch(&t, s, view, length);
        found->bound = lanes_max(
            lanes_div(triangles_gap(t.corners, axis, length, half, radius), length), found->bound);
        verdict_limit(found, limit);
    }
}

/* For a bare point, in a view that is only_moved. The way to a triangle leads either to its rim or
 * along its normal, and the gap along the other of the two is no wider, so neither need be chosen.
 */
STILL_INLINE void screen_triangles_point(const surface_view *view, const triangle_leaf *leaf,
                                         float limit, triangle_verdict *found)
{
    lanes3 c[3];
    view_corners(view, leaf, c);
    lanes3 to_rim;
    lanes least = lanes_splat(INFINITY);
    for (int k = 0; k < 3; k++) {
        lanes3 back = lanes3_sub(c[k], c[(k + 1) % 3]);
        lanes along = lanes_div(lanes3_loose_dot(c[k], back), lanes3_loose_dot(back, back));
        lanes3 to_edge = loose_add_scaled(
            c[k], back, lanes_negate(lanes_clamp(along, lanes_zero(), lanes_splat(1))));
        lanes squared = lanes3_loose_dot(to_edge, to_edge);
        to_rim = k == 0 ? to_edge : lanes3_select(lanes_less(squared, least), to_edge, to_rim);
        least = k == 0 ? squared : lanes_min(squared, least);
    }
    lanes3 normal = lanes3_loose_cross(lanes3_sub(c[0], c[1]), lanes3_sub(c[1], c[2]));
    lanes side = lanes_sign(lanes3_loose_dot(normal, c[0]));
    normal =
        (lanes3){lanes_xor(normal.x, side), lanes_xor(normal.y, side), lanes_xor(normal.z, side)};
    lanes gap = lanes_max(lanes_div(lowest_corner(c, normal), safe_length(normal)), lanes_zero());
    gap = lanes_max(lanes_div(lowest_corner(c, to_rim), safe_length(to_rim)), gap);
    found->bound = lanes_max(lanes_sub(gap, lanes_splat(view->margin)), lanes_zero());
    verdict_limit(found, limit);
}

/* Narrows the stretch of a sweep from `enter` to `leave` to where, along one axis, it is within
 * `reach` of a triangle's heights. A NaN leaves the stretch as it was. */
STILL_INLINE void clip_along(const lanes heights[3], lanes reach, lanes slowness, lanes *enter,
                             lanes *leave)
{
    lanes low = lanes_sub(lanes_min(lanes_min(heights[0], heights[1]), heights[2]), reach);
    lanes high = lanes_add(lanes_max(lanes_max(heights[0], heights[1]), heights[2]), reach);
    lanes is_back = lanes_less(slowness, lanes_zero());
    *enter = lanes_max(lanes_mul(lanes_select(is_back, high, low), slowness), *enter);
    *leave = lanes_min(lanes_mul(lanes_select(is_back, low, high), slowness), *leave);
}

STILL_INLINE void clip_across(const lanes3 corners[3], lanes3 axis, const screen *s, float radius,
                              lanes3 along, lanes *enter, lanes *leave)
{
    lanes heights[3] = {lanes3_loose_dot(axis, corners[0]), lanes3_loose_dot(axis, corners[1]),
                        lanes3_loose_dot(axis, corners[2])};
    lanes reach = lanes_loose_mul_add(safe_length(axis), lanes_splat(radius),
                                      lanes3_loose_dot(lanes3_abs(axis), lanes3_splat(s->half)));
    clip_along(heights, reach, lanes_div(lanes_splat(1), lanes3_loose_dot(axis, along)), enter,
               leave);
}

/* A first, cheap bound for a sweep: by each triangle's box, and by its plane. */
STILL_INLINE uint32_t triangles_clip(const lanes3 c[3], const screen *s, float radius,
                                     still_vec3 direction, float limit, lanes *enter)
{
    lanes leave = lanes_splat(limit);
    *enter = lanes_zero();
    clip_along((lanes[]){c[0].x, c[1].x, c[2].x}, lanes_splat(s->half.x + radius),
               lanes_splat(1 / direction.x), enter, &leave);
    clip_along((lanes[]){c[0].y, c[1].y, c[2].y}, lanes_splat(s->half.y + radius),
               lanes_splat(1 / direction.y), enter, &leave);
    clip_along((lanes[]){c[0].z, c[1].z, c[2].z}, lanes_splat(s->half.z + radius),
               lanes_splat(1 / direction.z), enter, &leave);
    lanes3 normal = lanes3_loose_cross(lanes3_sub(c[1], c[0]), lanes3_sub(c[2], c[1]));
    /* Brought near unit length, so that no product with it overflows. */
    lanes3 size = lanes3_abs(normal);
    normal = lanes3_scale(normal, safe_inverse(lanes_add(lanes_add(size.x, size.y), size.z)));
    clip_across(c, normal, s, radius, lanes3_splat(direction), enter, &leave);
    return lanes_bits(lanes_less_equal(*enter, leave));
}

/* Bounds how far the screen can move along `direction`, in its own frame, before it touches. Each
 * round moves it up to a plane that parts it from the triangle. */
STILL_INLINE void screen_triangles_swept(const screen *s, const surface_view *view,
                                         const triangle_leaf *leaf, still_vec3 direction,
                                         float limit, triangle_verdict *found)
{
    screened_triangles t;
    view_corners(view, leaf, t.corners);
    lanes *bound = &found->bound;
    found->open &= triangles_clip(t.corners, s, s->radius + view->margin, direction, limit, bound);
    if (!found->open)
        return;
    triangles_prepare(&t);
    lanes3 half = lanes3_splat(s->half), along = lanes3_splat(direction);
    lanes3 on_query = lanes3_splat((still_vec3){0, 0, 0});
    for (int round = 0; round < 2 && found->open & ~found->touching; round++) {
        lanes3 to_nearest = triangles_approach(&t, loose_add_scaled(on_query, along, *bound));
        lanes3 nearest = lanes3_add(on_query, to_nearest);
        lanes3 axis = lanes3_sub(nearest, clamp_to_box(nearest, half));
        lanes length = safe_length(axis);
        lanes gap = triangles_gap(t.corners, axis, length, half, s->radius + view->margin);
        lanes closing =
            lanes_max(lanes3_loose_dot(axis, along), lanes_mul(length, lanes_splat(0x1p-20f)));
        lanes before = *bound;
        found->touching |=
            triangles_touch(&t, s, view, length) & lanes_bits(lanes_equal(before, lanes_zero()));
        *bound = lanes_max(lanes_div(gap, closing), before);
        verdict_limit(found, limit);
        on_query = clamp_to_box(loose_add_scaled(nearest, along, lanes_sub(before, *bound)), half);
    }
}

#endif
