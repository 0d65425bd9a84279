/* A lit picture of a snapshot, made of nothing but rays and sight lines. */
#ifndef TOOLS_CLI_PICTURE_SHADE_H
#define TOOLS_CLI_PICTURE_SHADE_H

#include "tools/cli/picture/canvas.h"
#include "tools/cli/picture/view.h"

/* The colour of each material id. Higher ids start again after PAINT_STONE. */
typedef enum paint {
    PAINT_STONE,
    PAINT_RED,
    PAINT_ORANGE,
    PAINT_YELLOW,
    PAINT_TEAL,
    PAINT_BLUE,
    PAINT_PURPLE,
    PAINT_CREAM,
    PAINT_ROSE,
    PAINT_SAND,
    PAINT_TILE,
    PAINT_SLATE,
    PAINT_ROAD,
    PAINT_GRASS,
    PAINT_LEAF,
    PAINT_WOOD,
    PAINT_GLASS,
    PAINT_COUNT,
} paint;

#define TO_THE_SUN unit(vec(-0.36f, 0.8f, 0.48f))

canvas shade(const still_snapshot *snapshot, const still_filter *filter, still_camera camera,
             const still_executor *pool);

/* Just off the surface, from where a line does not meet that surface again. */
still_vec3 lift_off(const still_hit *hit);

#endif
