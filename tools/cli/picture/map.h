/* A top-down map of what an eye sees, with x to the right and z downwards. */
#ifndef TOOLS_CLI_PICTURE_MAP_H
#define TOOLS_CLI_PICTURE_MAP_H

#include "tools/cli/picture/canvas.h"

/* One pixel's worth of ground. */
typedef struct map_cell {
    uint32_t with_ground, seen; /* counts of frames */
    float height, light;        /* of the ground in the last of them; light is from 0 to 1 */
} map_cell;

typedef struct map {
    float left, top, cell_size; /* metres */
    int width, height;
    map_cell *cells; /* by rows */
    size_t frame_count;
    buffer eyes; /* a still_vec3 for each frame */
} map;

/* The map above its legend. */
canvas draw_map(const map *ground);

#endif
