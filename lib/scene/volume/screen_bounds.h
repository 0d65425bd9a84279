/* Whether the bounds of each of eight shapes touch a box. Kernels only. */
#ifndef LIB_SCENE_VOLUME_SCREEN_BOUNDS_H
#define LIB_SCENE_VOLUME_SCREEN_BOUNDS_H

#include "lib/shape/compound.h"
#include "lib/shape/convex/screen_solids.h"
#include "lib/shape/rotation_rows.h"

#include <assert.h>

/* By arithmetic, since compilers make a branch of the choice. */
STILL_INLINE const void *geometry_or(const placed_shape *placed, const void *fallback)
{
    uintptr_t geometry = (uintptr_t)placed->geometry;
    return (const void *)(geometry | ((uintptr_t)fallback & -(uintptr_t)!geometry));
}

/* Eight boxes with rounded edges, each in its shape's frame. Their bounds lie within the shapes'.
 */
typedef struct inner_boxes {
    lanes3 middle, half;
    lanes rounding;
    lanes radius; /* at least placed_radius, and no more for a surface or a compound */
} inner_boxes;

STILL_INLINE inner_boxes inner_boxes_of(const void *const placed[LANE_COUNT], lanes kinds)
{
    static const hull_geometry cube = {
        .geometry = {.bounds = {{-1, -1, -1}, {1, 1, 1}}, .radius = 2}};
    static_assert(offsetof(still_geometry, radius) == offsetof(still_geometry, bounds) + 24,
                  "the radius is gathered with the upper corner");
    const void *geometries[LANE_COUNT];
    for (int i = 0; i < LANE_COUNT; i++)
        geometries[i] = geometry_or(placed[i], &cube);
    lanes scale[4], low[4], high[4];
    lanes_gather_quads(placed, offsetof(placed_shape, size), scale);
    lanes_gather_quads(geometries, offsetof(still_geometry, bounds.min), low);
    lanes_gather_quads(geometries, offsetof(still_geometry, bounds.max), high);

    lanes3 size = {scale[0], scale[1], scale[2]}, least = {low[0], low[1], low[2]};
    lanes3 half =
        lanes3_scale(lanes3_sub((lanes3){high[0], high[1], high[2]}, least), lanes_splat(0.5f));
    inner_boxes b = {.middle = lanes3_mul(lanes3_add(least, half), size),
                     .half = lanes3_mul(half, lanes3_abs(size)),
                     .radius = lanes_mul(high[3], lanes3_greatest(lanes3_abs(size)))};
    /* A cylinder holds a capsule as wide and as tall, and a cone holds its axis. */
    lanes is_cylinder = is_of_kind(kinds, STILL_SHAPE_CYLINDER);
    lanes is_round =
        lanes_or(is_of_kind(kinds, STILL_SHAPE_SPHERE), is_of_kind(kinds, STILL_SHAPE_CAPSULE));
    lanes inset = lanes_and(is_cylinder, lanes_min(size.x, size.y));
    b.rounding = lanes_or(lanes_and(is_round, size.x), inset);
    b.half.x = lanes_and_not(lanes_sub(b.half.x, b.rounding), is_of_kind(kinds, STILL_SHAPE_CONE));
    b.half.y = lanes_sub(b.half.y, inset);
    return b;
}

/* The bits of the shapes whose bounds surely touch `box`, as does the box around their radius.
 * Never that of a hull, and a compound must pass screen_balls too. A NaN from empty bounds or an
 * overflow leaves a bit clear. */
STILL_INLINE uint32_t screen_bounds(still_bounds box, const void *const placed[LANE_COUNT])
{
    lanes at[4], turn[4];
    lanes_gather_quads(placed, offsetof(placed_shape, position), at);
    uint32_t hulls = lanes_bits(is_of_kind(at[3], STILL_SHAPE_HULL));
    if (hulls == 255)
        return 0;
    lanes_gather_quads(placed, offsetof(placed_shape, rotation), turn);
    inner_boxes b = inner_boxes_of(placed, at[3]);
    lanes3 position = {at[0], at[1], at[2]};
    lanes margin = lanes_loose_mul_add(lanes_add(lanes3_greatest(lanes3_abs(position)), b.radius),
                                       lanes_splat(SCREEN_MARGIN), lanes_splat(FLT_MIN));

    lanes3 from = lanes3_sub(lanes3_splat(box.min), position);
    lanes3 back = lanes3_sub(position, lanes3_splat(box.max));
    lanes touch = lanes_less(lanes_add(lanes3_greatest(lanes3_max(from, back)), margin), b.radius);
    const lanes froms[3] = {from.x, from.y, from.z}, backs[3] = {back.x, back.y, back.z};
    lanes3 rows[3];
    rotation_rows(turn, rows);
    for (int i = 0; i < 3; i++) {
        lanes centre = lanes3_loose_dot(rows[i], b.middle);
        lanes reach =
            lanes_add(lanes3_loose_dot(lanes3_abs(rows[i]), b.half), lanes_sub(b.rounding, margin));
        touch = lanes_and(touch, lanes_and(lanes_less(lanes_sub(froms[i], centre), reach),
                                           lanes_less(lanes_add(backs[i], centre), reach)));
    }
    return lanes_bits(touch) & ~hulls;
}

/* Whether the bounds of a compound's balls surely touch `box`. */
STILL_INLINE bool screen_balls(const still_bounds *box, const placed_shape *placed)
{
    static_assert((int)COMPOUND_BALLS == (int)LANE_COUNT, "each ball has a lane");
    const compound_geometry *compound = as_compound(placed->geometry);
    still_quat q = placed->rotation;
    lanes turn[4] = {lanes_splat(q.x), lanes_splat(q.y), lanes_splat(q.z), lanes_splat(q.w)};
    lanes3 rows[3];
    rotation_rows(turn, rows);
    float growth = vec3_max_abs(placed->size);
    float margin =
        SCREEN_MARGIN * (vec3_max_abs(placed->position) + growth * compound->geometry.radius) +
        FLT_MIN;
    lanes3 centres = lanes3_mul(lanes3_load(compound->ball_centres), lanes3_splat(placed->size));
    lanes reach = lanes_loose_mul_add(lanes_load(compound->ball_radii), lanes_splat(growth),
                                      lanes_splat(-margin));
    still_vec3 from = vec3_sub(box->min, placed->position),
               back = vec3_sub(placed->position, box->max);
    bool touches = true;
    for (int i = 0; i < 3; i++) {
        lanes centre = lanes3_loose_dot(rows[i], centres);
        touches &=
            lanes_bits(lanes_less(lanes_sub(lanes_splat(vec3_axis(from, i)), centre), reach)) != 0;
        touches &=
            lanes_bits(lanes_less(lanes_add(lanes_splat(vec3_axis(back, i)), centre), reach)) != 0;
    }
    return touches;
}

#endif
