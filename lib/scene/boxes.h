/* From eight envelopes and poses to eight boxes. Kernels only. */
#ifndef LIB_SCENE_BOXES_H
#define LIB_SCENE_BOXES_H

#include "index/lanes.h"
#include "lib/scene/tier.h"
#include "lib/shape/rotation_rows.h"

/* As still_placed_pad, and a quarter more for the rounding here. */
#define BOX_PAD_FACTOR 1.25f

/* The box on one world axis, whose direction in the shapes' frames is `row`. */
STILL_INLINE void project(const envelope_block *block, lanes3 row, lanes position, lanes pad,
                          lanes *low, lanes *high)
{
    lanes centre = lanes3_loose_dot(row, lanes3_load(block->centre));
    lanes half = lanes3_loose_dot_add(lanes3_abs(row), lanes3_load(block->half),
                                      lanes_load(block->rounding));
    lanes down = lanes_min(lanes_sub(half, centre), lanes_load(block->cut));
    lanes up = lanes_min(lanes_add(half, centre), lanes_load(block->cut));
    *low = lanes_sub(position, lanes_add(down, pad));
    *high = lanes_add(position, lanes_add(up, pad));
}

/* The fourth of `position` is not used. */
typedef struct eight_poses {
    lanes position[4], rotation[4];
} eight_poses;

/* From items that start with a position. */
STILL_INLINE eight_poses gather_poses(const void *const items[LANE_COUNT], size_t rotation_offset)
{
    eight_poses poses;
    lanes_gather_quads(items, rotation_offset, poses.rotation);
    lanes_gather_quads(items, 0, poses.position);
    return poses;
}

STILL_INLINE void place_envelopes(const envelope_block *block, eight_poses poses,
                                  void *const boxes[LANE_COUNT])
{
    const lanes *position = poses.position;
    lanes3 rows[3];
    rotation_rows(poses.rotation, rows);
    lanes largest = lanes3_max_abs((lanes3){position[0], position[1], position[2]});
    lanes pad = lanes_loose_mul_add(largest, lanes_splat(BOX_PAD_FACTOR * TREE_RELATIVE_PAD),
                                    lanes_load(block->pad));
    lanes low[4], high[4];
    low[3] = lanes_load(block->refs);
    high[3] = lanes_zero();
    project(block, rows[0], position[0], pad, &low[0], &high[0]);
    project(block, rows[1], position[1], pad, &low[1], &high[1]);
    project(block, rows[2], position[2], pad, &low[2], &high[2]);
    lanes_scatter_quads(boxes, offsetof(quick_box, min), low);
    lanes_scatter_quads(boxes, offsetof(quick_box, max), high);
}

#endif
