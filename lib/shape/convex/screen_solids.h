/* Whether a query touches each of eight spheres, boxes, capsules and hulls. Kernels only. */
#ifndef LIB_SHAPE_CONVEX_SCREEN_SOLIDS_H
#define LIB_SHAPE_CONVEX_SCREEN_SOLIDS_H

#include "lib/shape/bounds.h"
#include "lib/shape/convex/screen.h"

/* Bit i is about pair i. A pair in neither is for the exact test. */
typedef struct screen_verdict {
    uint32_t touching, apart;
} screen_verdict;

/* Eight solids, each between two rounded boxes with the same core. A hull's core is its centre. */
typedef struct screened_solids {
    lanes3 position; /* from the screen's centre */
    lanes3 turn;
    lanes turn_w;
    lanes3 middle, half; /* of the core, in the solid's frame */
    lanes narrow, wide;  /* the inner and outer radius, with the screen's and with the margin */
} screened_solids;

STILL_INLINE lanes lanes3_least(lanes3 v)
{
    return lanes_min(lanes_min(v.x, v.y), v.z);
}

STILL_INLINE lanes lanes3_greatest(lanes3 v)
{
    return lanes_max(lanes_max(v.x, v.y), v.z);
}

STILL_INLINE lanes is_of_kind(lanes kinds, still_shape_kind kind)
{
    return lanes_int_equal(kinds, lanes_int_splat(kind));
}

/* Something to read in any case. By arithmetic, since compilers make a branch of the choice. */
STILL_INLINE const void *hull_or_nothing(const placed_shape *placed)
{
    static const hull_geometry nothing;
    static const uintptr_t is_hull[STILL_SHAPE_COMPOUND + 1] = {[STILL_SHAPE_HULL] = UINTPTR_MAX};
    uintptr_t step = (uintptr_t)placed->geometry - (uintptr_t)&nothing;
    return (const void *)((uintptr_t)&nothing + (step & is_hull[placed->kind]));
}

STILL_INLINE screened_solids solids_gather(const screen *s, const void *const placed[LANE_COUNT])
{
    const void *hulls[LANE_COUNT];
    for (int i = 0; i < LANE_COUNT; i++)
        hulls[i] = hull_or_nothing(placed[i]);
    lanes position[4], rotation[4], size[4], outer[4], inner[4];
    lanes_gather_quads(placed, offsetof(placed_shape, position), position);
    lanes_gather_quads(placed, offsetof(placed_shape, rotation), rotation);
    lanes_gather_quads(placed, offsetof(placed_shape, size), size);
    lanes_gather_quads(hulls, offsetof(hull_geometry, centre), outer);
    lanes_gather_quads(hulls, offsetof(hull_geometry, inner_radius), inner);

    lanes is_box = is_of_kind(position[3], STILL_SHAPE_BOX);
    lanes is_hull = is_of_kind(position[3], STILL_SHAPE_HULL);
    lanes3 sizes = {size[0], size[1], size[2]};
    screened_solids b = {.position = lanes3_sub((lanes3){position[0], position[1], position[2]},
                                                lanes3_splat(s->centre)),
                         .turn = {rotation[0], rotation[1], rotation[2]},
                         .turn_w = rotation[3],
                         .middle = lanes3_mul((lanes3){outer[0], outer[1], outer[2]}, sizes),
                         .half = {lanes_and(is_box, size[0]), lanes_and_not(size[1], is_hull),
                                  lanes_and(is_box, size[2])}};
    lanes rounding =
        lanes_add(lanes_and_not(size[0], lanes_or(is_box, is_hull)), lanes_splat(s->radius));
    b.narrow = lanes_loose_mul_add(inner[0], lanes3_least(lanes3_abs(sizes)), rounding);
    b.wide = lanes_loose_mul_add(outer[3], lanes3_greatest(lanes3_abs(sizes)), rounding);

    /* In any close call, `middle` is no longer than the rest together. */
    lanes3 spans = lanes3_add(lanes3_abs(b.position), b.half);
    lanes metres = lanes_add(lanes_add(spans.x, spans.y), lanes_add(spans.z, b.wide));
    lanes margin = lanes_loose_mul_add(metres, lanes_splat(SCREEN_MARGIN), lanes_splat(s->margin));
    b.narrow = lanes_sub(b.narrow, margin);
    b.wide = lanes_add(b.wide, margin);
    return b;
}

/* The square of a point's distance from a box; inside, minus the square of its depth. */
STILL_INLINE lanes box_signed_square(lanes3 point, lanes3 half)
{
    lanes3 beyond = lanes3_sub(lanes3_abs(point), half);
    lanes3 outside = lanes3_max(beyond, lanes3_splat((still_vec3){0, 0, 0}));
    lanes inside = lanes_min(lanes3_greatest(beyond), lanes_zero());
    return lanes_sub(lanes3_loose_dot(outside, outside), lanes_mul(inside, inside));
}

STILL_INLINE lanes signed_square(lanes length)
{
    return lanes_mul(length, lanes_abs(length));
}

/* For a screen that is a ball, the distance from its centre settles both ways. */
STILL_INLINE screen_verdict screen_solids_ball(const screened_solids *b)
{
    lanes3 local = lanes3_add(loose_unrotate(b->turn, b->turn_w, b->position), b->middle);
    lanes gap = box_signed_square(local, b->half);
    return (screen_verdict){lanes_bits(lanes_less(gap, signed_square(b->narrow))),
                            lanes_bits(lanes_less(signed_square(b->wide), gap))};
}

/* The lanes in which a plane across `axis` parts two rounded boxes. The axis is given in the frames
 * of both, and points from the first towards the second, whose centre is at `centre`. */
STILL_INLINE lanes parts_boxes(lanes3 axis, lanes3 half, lanes3 other_axis, lanes3 other_half,
                               lanes3 centre, lanes radius)
{
    lanes reach = lanes_add(lanes3_loose_dot(lanes3_abs(axis), half),
                            lanes3_loose_dot(lanes3_abs(other_axis), other_half));
    return lanes_less(lanes_loose_mul_add(safe_length(axis), radius, reach),
                      lanes3_loose_dot(axis, centre));
}

/* Projects a point back and forth between the two boxes, which closes in on their nearest points.
 */
STILL_INLINE screen_verdict screen_solids_box(const screen *s, const screened_solids *b)
{
    lanes3 axes[3], rows[3]; /* the screen's axes: in the world, and in each solid's frame */
    for (int i = 0; i < 3; i++) {
        axes[i] = lanes3_splat(s->axis[i]);
        rows[i] = loose_unrotate(b->turn, b->turn_w, axes[i]);
    }
    lanes3 columns[3] = {{rows[0].x, rows[1].x, rows[2].x},
                         {rows[0].y, rows[1].y, rows[2].y},
                         {rows[0].z, rows[1].z, rows[2].z}};
    lanes3 centre = lanes3_add(loose_rows(axes, b->position), loose_rows(rows, b->middle));
    lanes3 half = lanes3_splat(s->half), on_solid = centre;
    lanes wide = b->wide, narrow = signed_square(b->narrow);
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
        lanes gap = lanes_min(box_signed_square(corner, half), box_signed_square(local, b->half));
        touching = lanes_or(touching, lanes_less(gap, narrow));

        lanes3 clamped = clamp_to_box(local, b->half);
        turned = lanes3_sub(clamped, local);
        axis = loose_rows(rows, turned);
        apart = lanes_or(apart, parts_boxes(axis, half, turned, b->half, centre, wide));
        on_solid = lanes3_add(centre, loose_rows(rows, clamped));
    }
    return (screen_verdict){s->exact ? lanes_bits(touching) : 0, lanes_bits(apart)};
}

/* One hull that the balls around and in it have left open, against a screen that is a ball. It is
 * touched if a vertex is, and apart if all lie behind the plane that faces the ball. Gives bit 0.
 */
STILL_INLINE screen_verdict screen_hull_ball(const screen *s, const placed_shape *placed)
{
    const hull_geometry *hull = as_hull(placed->geometry);
    still_vec3 local = vec3_unrotate(placed->rotation, vec3_sub(s->centre, placed->position));
    float margin = s->margin + SCREEN_MARGIN * (vec3_max_abs(local) + placed_radius(placed));
    lanes3 centre = lanes3_splat(local), size = lanes3_splat(placed->size);
    lanes3 axis = lanes3_sub(centre, lanes3_mul(lanes3_splat(hull->centre), size));
    lanes nearest = lanes_splat(INFINITY), lowest = nearest;
    for (uint32_t block = 0; block < hull_block_count(hull->vertex_count); block++) {
        lanes3 gap =
            lanes3_sub(centre, lanes3_mul(lanes3_load(hull->vertices[block].position), size));
        nearest = lanes_min(nearest, lanes3_loose_dot(gap, gap));
        lowest = lanes_min(lowest, lanes3_loose_dot(gap, axis));
    }
    lanes wide = lanes_mul(safe_length(axis), lanes_splat(s->radius + margin));
    lanes narrow = signed_square(lanes_splat(s->radius - margin));
    return (screen_verdict){lanes_bits(lanes_less(nearest, narrow)) != 0,
                            lanes_bits(lanes_less(wide, lowest)) == 255};
}

/* `is_ball` if the query's core is a point. */
STILL_INLINE screen_verdict screen_solids(const screen *s, const void *const placed[LANE_COUNT],
                                          bool is_ball)
{
    screened_solids solids = solids_gather(s, placed);
    return is_ball ? screen_solids_ball(&solids) : screen_solids_box(s, &solids);
}

#endif
