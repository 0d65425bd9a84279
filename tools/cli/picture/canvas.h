/* A picture in memory, with the little drawing that a legend needs. */
#ifndef TOOLS_CLI_PICTURE_CANVAS_H
#define TOOLS_CLI_PICTURE_CANVAS_H

#include "tools/cli/base/files.h"

enum {
    LARGEST_PICTURE = 16384, /* pixels along a side */
    LETTER_WIDTH = 6,        /* with its gap, at size 1 */
    LETTER_HEIGHT = 7,
};

/* sRGB, each from 0 to 1. */
typedef still_vec3 colour;

typedef struct canvas {
    int width, height;
    unsigned char *pixels; /* red, green and blue, by rows from the top */
} canvas;

canvas canvas_create(int width, int height);

/* Writes it as PNG, closes the file and frees the canvas. */
void canvas_save(canvas *picture, output *file);

colour colour_from_hex(uint32_t rgb);

/* These ignore what falls outside. Threads may draw at once on different pixels. */
void draw_pixel(const canvas *picture, int x, int y, colour ink);
void draw_box(const canvas *picture, int x, int y, int width, int height, colour ink);
void draw_disc(const canvas *picture, int x, int y, int radius, colour ink);

/* From its top left, in capitals, `size` pixels to a dot. Returns the x at which it ends. */
int draw_text(const canvas *picture, int x, int y, int size, colour ink, const char *text);

#endif
