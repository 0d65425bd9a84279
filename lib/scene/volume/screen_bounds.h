/* Whether the bounds of each of eight turned boxes touch a box. Kernels only. */
#ifndef LIB_SCENE_VOLUME_SCREEN_BOUNDS_H
#define LIB_SCENE_VOLUME_SCREEN_BOUNDS_H

#include "lib/shape/convex/screen_solids.h"

#include <assert.h>

/* Whether a shape's bounds are those of its local box, turned. */
STILL_INLINE bool has_boxy_bounds(const placed_shape *placed)
{
    return placed->kind == STILL_SHAPE_BOX || !placed_is_convex(placed);
}

/* The bits of the shapes whose bounds surely touch `box`, as does the box around their radius. Each
 * has_boxy_bounds. A NaN from empty bounds or an overflow leaves a bit clear. */
STILL_INLINE uint32_t screen_bounds(still_bounds box, const void *const placed[LANE_COUNT])
{
    static const still_geometry cube = {.bounds = {{-1, -1, -1}, {1, 1, 1}}, .radius = 2};
    const void *geometries[LANE_COUNT];
    for (int i = 0; i < LANE_COUNT; i++) {
        const still_geometry *geometry = ((const placed_shape *)placed[i])->geometry;
        geometries[i] = geometry ? geometry : &cube;
    }
    static_assert(offsetof(still_geometry, radius) == offsetof(still_geometry, bounds) + 24,
                  "the radius is gathered with the upper corner");
    lanes at[4], turn[4], scale[4], low[4], high[4];
    lanes_gather_quads(placed, offsetof(placed_shape, position), at);
    lanes_gather_quads(placed, offsetof(placed_shape, rotation), turn);
    lanes_gather_quads(placed, offsetof(placed_shape, size), scale);
    lanes_gather_quads(geometries, offsetof(still_geometry, bounds.min), low);
    lanes_gather_quads(geometries, offsetof(still_geometry, bounds.max), high);

    lanes3 position = {at[0], at[1], at[2]}, size = {scale[0], scale[1], scale[2]};
    lanes3 least = {low[0], low[1], low[2]};
    lanes3 half =
        lanes3_scale(lanes3_sub((lanes3){high[0], high[1], high[2]}, least), lanes_splat(0.5f));
    lanes3 middle = lanes3_mul(lanes3_add(least, half), size);
    half = lanes3_mul(half, lanes3_abs(size));
    lanes radius = lanes_mul(high[3], lanes3_greatest(lanes3_abs(size)));
    lanes margin = lanes_loose_mul_add(lanes_add(lanes3_greatest(lanes3_abs(position)), radius),
                                       lanes_splat(SCREEN_MARGIN), lanes_splat(FLT_MIN));

    lanes3 from = lanes3_sub(lanes3_splat(box.min), position);
    lanes3 to = lanes3_sub(lanes3_splat(box.max), position);
    lanes3 gap =
        lanes3_max(from, (lanes3){lanes_negate(to.x), lanes_negate(to.y), lanes_negate(to.z)});
    lanes touch = lanes_less(lanes_add(lanes3_greatest(gap), margin), radius);
    const lanes froms[3] = {from.x, from.y, from.z}, tos[3] = {to.x, to.y, to.z};
    for (int i = 0; i < 3; i++) {
        still_vec3 axis = {(float)(i == 0), (float)(i == 1), (float)(i == 2)};
        lanes3 row = lanes3_rotate((lanes3){turn[0], turn[1], turn[2]}, lanes_negate(turn[3]),
                                   lanes3_splat(axis));
        lanes centre = loose_dot(row, middle);
        lanes reach = lanes_sub(loose_dot(lanes3_abs(row), half), margin);
        touch = lanes_and(touch, lanes_and(lanes_less(froms[i], lanes_add(centre, reach)),
                                           lanes_less(lanes_sub(centre, reach), tos[i])));
    }
    return lanes_bits(touch);
}

#endif
