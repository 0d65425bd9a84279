#include "tools/cli/picture/map.h"

#include "tools/cli/base/space.h"

#include <stdlib.h>

enum {
    MARGIN = 16,
    LEGEND_WIDTH = 640,
    LEGEND_HEIGHT = 100,
    TEXT_SIZE = 2,
    SWATCH = LETTER_HEIGHT * TEXT_SIZE,
    LINE = SWATCH + 12,
    PAPER = 0xFFFFFF,
    INK = 0x23272F,
    HIDDEN = 0x6C7688,
    EYE = 0x00C2FF,
};

/* It grows lighter all the way, so that it also reads in grey and to the colour-blind. */
static colour colour_of_share(float share)
{
    static const uint32_t stops[] = {0x8E2C6E, 0xD9484A, 0xF7912E, 0xFFE45C};
    const int last = LENGTH_OF(stops) - 1;
    int below = share < 1 ? (int)(share * (float)last) : last - 1;
    return blend(colour_from_hex(stops[below]), colour_from_hex(stops[below + 1]),
                 share * (float)last - (float)below);
}

static bool is_step(const map *ground, const map_cell *cell, const map_cell *neighbour)
{
    return neighbour->with_ground &&
           fabsf(cell->height - neighbour->height) > 3 * ground->cell_size;
}

static colour colour_of_cell(const map *ground, int x, int y)
{
    const map_cell *cell = &ground->cells[(size_t)y * (size_t)ground->width + (size_t)x];
    if (!cell->with_ground)
        return colour_from_hex(PAPER);
    bool outline = (x > 0 && is_step(ground, cell, cell - 1)) ||
                   (y > 0 && is_step(ground, cell, cell - ground->width));
    if (!cell->seen)
        return times(colour_from_hex(HIDDEN), outline ? 0.4f : 0.55f + 0.5f * cell->light);
    return times(colour_of_share((float)cell->seen / (float)cell->with_ground),
                 outline ? 0.5f : 0.8f + 0.22f * cell->light);
}

static void draw_eye(const canvas *picture, int x, int y)
{
    draw_disc(picture, x, y, 7, colour_from_hex(INK));
    draw_disc(picture, x, y, 5, colour_from_hex(EYE));
}

/* A trail, if the eye moved, that ends in its mark. */
static void draw_eyes(const canvas *picture, const map *ground, int left)
{
    const still_vec3 *eyes = ground->eyes.data;
    for (size_t i = 0; i < ground->frame_count; i++) {
        float x = (eyes[i].x - ground->left) / ground->cell_size;
        float y = (eyes[i].z - ground->top) / ground->cell_size;
        if (!(x >= 0 && y >= 0 && x <= (float)ground->width && y <= (float)ground->height))
            continue;
        if (i + 1 < ground->frame_count)
            draw_disc(picture, left + (int)x, MARGIN + (int)y, 1, colour_from_hex(EYE));
        else
            draw_eye(picture, left + (int)x, MARGIN + (int)y);
    }
}

/* Frees the text, and returns where the next item may start. */
static int label(const canvas *picture, int x, int y, char *text)
{
    x = draw_text(picture, x, y, TEXT_SIZE, colour_from_hex(INK), text);
    free(text);
    return x + 8;
}

static void draw_key(const canvas *picture, const map *ground, int y)
{
    draw_eye(picture, MARGIN + 7, y + SWATCH / 2);
    int x = label(picture, MARGIN + 22, y, format_text("eye ")), bar = 120;
    draw_box(picture, x, y, SWATCH, SWATCH, colour_from_hex(HIDDEN));
    x = label(picture, x + 22, y, format_text("hidden "));
    if (ground->frame_count == 1) {
        draw_box(picture, x, y, SWATCH, SWATCH, colour_of_share(1));
        label(picture, x + 22, y, format_text("seen"));
        return;
    }
    x = label(picture, x, y, format_text("seen in 1"));
    for (int i = 0; i < bar; i++)
        draw_box(picture, x + i, y, 1, SWATCH, colour_of_share((float)i / (float)(bar - 1)));
    label(picture, x + bar + 8, y, format_text("%zu frames", ground->frame_count));
}

static void draw_scale(const canvas *picture, const map *ground, int y)
{
    float most = 200 * ground->cell_size, metres = powf(10, floorf(log10f(most)));
    metres *= most >= 5 * metres ? 5 : most >= 2 * metres ? 2 : 1;
    int length = (int)lrintf(metres / ground->cell_size);
    draw_box(picture, MARGIN, y + SWATCH / 2 - 2, length, 4, colour_from_hex(INK));
    label(picture, MARGIN + length + 8, y, format_text("%g m", metres));
    label(picture, MARGIN, y + LINE,
          format_text("across x %.4g to %.4g, down z %.4g to %.4g", ground->left,
                      ground->left + ground->cell_size * (float)ground->width, ground->top,
                      ground->top + ground->cell_size * (float)ground->height));
}

canvas draw_map(const map *ground)
{
    int inner = ground->width > LEGEND_WIDTH ? ground->width : LEGEND_WIDTH;
    canvas picture = canvas_create(inner + 2 * MARGIN, MARGIN + ground->height + LEGEND_HEIGHT);
    draw_box(&picture, 0, 0, picture.width, picture.height, colour_from_hex(PAPER));
    int left = (picture.width - ground->width) / 2;
    for (int y = 0; y < ground->height; y++) {
        for (int x = 0; x < ground->width; x++)
            draw_pixel(&picture, left + x, MARGIN + y, colour_of_cell(ground, x, y));
    }
    draw_eyes(&picture, ground, left);
    draw_key(&picture, ground, 2 * MARGIN + ground->height);
    draw_scale(&picture, ground, 2 * MARGIN + ground->height + LINE);
    return picture;
}
