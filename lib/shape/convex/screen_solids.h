/* Whether a query touches each of eight spheres, boxes and capsules, or a hull. Kernels only. */
#ifndef LIB_SHAPE_CONVEX_SCREEN_SOLIDS_H
#define LIB_SHAPE_CONVEX_SCREEN_SOLIDS_H

#include "lib/shape/convex/screen.h"

/* Bit i is about pair i. A pair in neither is for the exact test. */
typedef struct screen_verdict {
    uint32_t touching, apart;
} screen_verdict;

/* Eight rounded boxes, with their centres measured from a screen's. */
typedef struct screened_solids {
    lanes3 centre, turn, half;
    lanes turn_w;
    lanes radius; /* with the screen's */
    lanes margin;
} screened_solids;

STILL_INLINE lanes lanes3_sum(lanes3 v)
{
    return lanes_add(lanes_add(v.x, v.y), v.z);
}

STILL_INLINE screened_solids solids_gather(const screen *s, const void *const placed[LANE_COUNT])
{
    lanes position[4], rotation[4], size[4];
    lanes_gather_quads(placed, offsetof(placed_shape, position), position);
    lanes_gather_quads(placed, offsetof(placed_shape, rotation), rotation);
    lanes_gather_quads(placed, offsetof(placed_shape, size), size);
    lanes is_box = lanes_int_equal(position[3], lanes_int_splat(STILL_SHAPE_BOX));
    screened_solids b = {
        .centre =
            lanes3_sub((lanes3){position[0], position[1], position[2]}, lanes3_splat(s->centre)),
        .turn = {rotation[0], rotation[1], rotation[2]},
        .half = {lanes_and(is_box, size[0]), size[1], size[2]},
        .turn_w = rotation[3],
        .radius = lanes_add(lanes_and_not(size[0], is_box), lanes_splat(s->radius))};
    lanes metres =
        lanes3_sum(lanes3_add(lanes3_abs(b.centre), (lanes3){size[0], size[1], size[2]}));
    b.margin = lanes_loose_mul_add(metres, lanes_splat(SCREEN_MARGIN), lanes_splat(s->margin));
    return b;
}

/* Less than zero inside. */
STILL_INLINE lanes box_signed_distance(lanes3 point, lanes3 half)
{
    lanes3 beyond = lanes3_sub(lanes3_abs(point), half);
    lanes3 outside = lanes3_max(beyond, lanes3_splat((still_vec3){0, 0, 0}));
    lanes inside = lanes_min(lanes_max(lanes_max(beyond.x, beyond.y), beyond.z), lanes_zero());
    return lanes_add(safe_length(outside), inside);
}

/* For a screen that is a ball, the distance from its centre settles both ways. */
STILL_INLINE screen_verdict screen_solids_ball(const screened_solids *b)
{
    lanes3 local = lanes3_rotate(b->turn, lanes_negate(b->turn_w), b->centre);
    lanes gap = lanes_sub(box_signed_distance(local, b->half), b->radius);
    return (screen_verdict){lanes_bits(lanes_less(gap, lanes_negate(b->margin))),
                            lanes_bits(lanes_less(b->margin, gap))};
}

/* The lanes in which a plane across `axis` parts two rounded boxes. The axis is given in the frames
 * of both, and points from the first towards the second, whose centre is at `centre`. */
STILL_INLINE lanes parts_boxes(lanes3 axis, lanes3 half, lanes3 other_axis, lanes3 other_half,
                               lanes3 centre, lanes radius)
{
    lanes reach =
        lanes_add(loose_dot(lanes3_abs(axis), half), loose_dot(lanes3_abs(other_axis), other_half));
    return lanes_less(lanes_loose_mul_add(safe_length(axis), radius, reach),
                      loose_dot(axis, centre));
}

/* Projects a point back and forth between the two boxes, which closes in on their nearest points.
 */
STILL_INLINE screen_verdict screen_solids_box(const screen *s, const screened_solids *b)
{
    lanes3 axes[3], rows[3]; /* the screen's axes: in the world, and in each solid's frame */
    for (int i = 0; i < 3; i++) {
        axes[i] = lanes3_splat(s->axis[i]);
        rows[i] = lanes3_rotate(b->turn, lanes_negate(b->turn_w), axes[i]);
    }
    lanes3 columns[3] = {{rows[0].x, rows[1].x, rows[2].x},
                         {rows[0].y, rows[1].y, rows[2].y},
                         {rows[0].z, rows[1].z, rows[2].z}};
    lanes3 centre = loose_rows(axes, b->centre), half = lanes3_splat(s->half), on_solid = centre;
    lanes wide = lanes_add(b->radius, b->margin), narrow = lanes_sub(b->radius, b->margin);
    lanes touching = lanes_zero(), apart = lanes_zero();
    for (int round = 0; round < 2; round++) {
        lanes3 on_query = clamp_to_box(on_solid, half), axis = lanes3_sub(on_solid, on_query);
        lanes3 turned = loose_rows(columns, axis);
        apart = lanes_or(apart, parts_boxes(axis, half, turned, b->half, centre, wide));

        lanes3 corner = {lanes_or(b->half.x, lanes_sign(turned.x)),
                         lanes_or(b->half.y, lanes_sign(turned.y)),
                         lanes_or(b->half.z, lanes_sign(turned.z))};
        corner = lanes3_sub(centre, loose_rows(rows, corner));
        lanes3 local = loose_rows(columns, lanes3_sub(on_query, centre));
        lanes gap =
            lanes_min(box_signed_distance(corner, half), box_signed_distance(local, b->half));
        touching = lanes_or(touching, lanes_less(gap, narrow));

        lanes3 clamped = clamp_to_box(local, b->half);
        turned = lanes3_sub(clamped, local);
        axis = loose_rows(rows, turned);
        apart = lanes_or(apart, parts_boxes(axis, half, turned, b->half, centre, wide));
        on_solid = lanes3_add(centre, loose_rows(rows, clamped));
    }
    return (screen_verdict){s->exact ? lanes_bits(touching) : 0, lanes_bits(apart)};
}

STILL_INLINE screen_verdict screen_primitives(const screen *s, const void *const placed[LANE_COUNT])
{
    screened_solids solids = solids_gather(s, placed);
    return vec3_within(s->half, 0) && s->exact ? screen_solids_ball(&solids)
                                               : screen_solids_box(s, &solids);
}

/* By the balls inside and around each hull. */
STILL_INLINE screen_verdict screen_hulls(const screen *s, const void *const placed[LANE_COUNT])
{
    const void *hulls[LANE_COUNT];
    for (int i = 0; i < LANE_COUNT; i++)
        hulls[i] = ((const placed_shape *)placed[i])->geometry;
    lanes position[4], rotation[4], scale[4], outer[4], inner[4];
    lanes_gather_quads(placed, offsetof(placed_shape, position), position);
    lanes_gather_quads(placed, offsetof(placed_shape, rotation), rotation);
    lanes_gather_quads(placed, offsetof(placed_shape, size), scale);
    lanes_gather_quads(hulls, offsetof(hull_geometry, centre), outer);
    lanes_gather_quads(hulls, offsetof(hull_geometry, inner_radius), inner);

    lanes3 factors = {scale[0], scale[1], scale[2]}, sizes = lanes3_abs(factors);
    lanes3 middle = lanes3_mul((lanes3){outer[0], outer[1], outer[2]}, factors);
    lanes3 offset =
        lanes3_sub((lanes3){position[0], position[1], position[2]}, lanes3_splat(s->centre));
    lanes3 centre =
        lanes3_add(offset, lanes3_rotate((lanes3){rotation[0], rotation[1], rotation[2]},
                                         rotation[3], middle));
    lanes3 axes[3] = {lanes3_splat(s->axis[0]), lanes3_splat(s->axis[1]), lanes3_splat(s->axis[2])};
    lanes gap = lanes_sub(box_signed_distance(loose_rows(axes, centre), lanes3_splat(s->half)),
                          lanes_splat(s->radius));

    lanes around = lanes_mul(outer[3], lanes_max(lanes_max(sizes.x, sizes.y), sizes.z));
    lanes within = lanes_mul(inner[0], lanes_min(lanes_min(sizes.x, sizes.y), sizes.z));
    lanes metres =
        lanes_add(lanes3_sum(lanes3_add(lanes3_abs(offset), lanes3_abs(middle))), around);
    lanes margin = lanes_loose_mul_add(metres, lanes_splat(SCREEN_MARGIN), lanes_splat(s->margin));
    return (screen_verdict){s->exact ? lanes_bits(lanes_less(gap, lanes_sub(within, margin))) : 0,
                            lanes_bits(lanes_less(lanes_add(around, margin), gap))};
}

#endif
