#include "tools/cli/picture/canvas.h"

#include "tools/cli/base/space.h"

#include <ctype.h>
#include <png.h>
#include <stdlib.h>

static const struct {
    const char *letters, *rows[LETTER_HEIGHT];
} font[] = {
    {"ABCDEFGHIJKLMN",
     {
         " ###  ####   ###  ####  ##### #####  ###  #   #  ###    ### #   # #     #   # #   #",
         "#   # #   # #   # #   # #     #     #   # #   #   #      #  #  #  #     ## ## ##  #",
         "#   # #   # #     #   # #     #     #     #   #   #      #  # #   #     # # # ##  #",
         "##### ####  #     #   # ####  ####  # ### #####   #      #  ##    #     # # # # # #",
         "#   # #   # #     #   # #     #     #   # #   #   #      #  # #   #     #   # #  ##",
         "#   # #   # #   # #   # #     #     #   # #   #   #   #  #  #  #  #     #   # #  ##",
         "#   # ####   ###  ####  ##### #      ###  #   #  ###   ##   #   # ##### #   # #   #",
     }},
    {"OPQRSTUVWXYZ01",
     {
         " ###  ####   ###  ####   #### ##### #   # #   # #   # #   # #   # #####  ###    #  ",
         "#   # #   # #   # #   # #       #   #   # #   # #   # #   # #   #     # #   #  ##  ",
         "#   # #   # #   # #   # #       #   #   # #   # #   #  # #   # #     #  #  ##   #  ",
         "#   # ####  #   # ####   ###    #   #   # #   # # # #   #     #     #   # # #   #  ",
         "#   # #     # # # # #       #   #   #   #  # #  # # #  # #    #    #    ##  #   #  ",
         "#   # #     #  #  #  #      #   #   #   #  # #  ## ## #   #   #   #     #   #   #  ",
         " ###  #      ## # #   # ####    #    ###    #   #   # #   #   #   #####  ###   ### ",
     }},
    {"23456789%+-.,",
     {
         " ###  ####     #  #####  ###  #####  ###   ###  ##  #                        ",
         "#   #     #   ##  #     #         # #   # #   # ##  #   #                    ",
         "    #     #  # #  ####  #        #  #   # #   #    #    #                    ",
         "   #   ###  #  #      # ####    #    ###   ####   #   #####  ###             ",
         "  #       # #####     # #   #   #   #   #     #  #      #                ##  ",
         " #        #    #  #   # #   #  #    #   #     # #  ##   #          ##     #  ",
         "##### ####     #   ###   ###   #     ###   ###  #  ##              ##    #   ",
     }},
};

canvas canvas_create(int width, int height)
{
    return (canvas){width, height, allocate((size_t)width * (size_t)height, 3)};
}

void canvas_save(canvas *picture, output *file)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = (png_uint_32)picture->width,
        .height = (png_uint_32)picture->height,
        .format = PNG_FORMAT_RGB,
    };
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *bytes = allocate(size, 1);
    if (!png_image_write_to_memory(&image, bytes, &size, false, picture->pixels, 0, NULL))
        fail("cannot write %s: %s", file->path, image.message);
    output_write(file, bytes, size);
    output_close(file);
    free(bytes);
    free(picture->pixels);
}

colour colour_from_hex(uint32_t rgb)
{
    return times(vec((float)(rgb >> 16), (float)(rgb >> 8 & 255), (float)(rgb & 255)), 1.0f / 255);
}

void draw_pixel(const canvas *picture, int x, int y, colour ink)
{
    if (x < 0 || y < 0 || x >= picture->width || y >= picture->height)
        return;
    unsigned char *pixel = picture->pixels + 3 * ((size_t)y * (size_t)picture->width + (size_t)x);
    const float parts[] = {ink.x, ink.y, ink.z};
    for (int i = 0; i < 3; i++)
        pixel[i] = (unsigned char)lrintf(255 * clamp(parts[i], 0, 1));
}

void draw_box(const canvas *picture, int x, int y, int width, int height, colour ink)
{
    for (int down = 0; down < height; down++) {
        for (int across = 0; across < width; across++)
            draw_pixel(picture, x + across, y + down, ink);
    }
}

void draw_disc(const canvas *picture, int x, int y, int radius, colour ink)
{
    for (int down = -radius; down <= radius; down++) {
        int half = (int)sqrtf((float)(radius * (radius + 1) - down * down));
        draw_box(picture, x - half, y + down, 2 * half + 1, 1, ink);
    }
}

static bool has_dot(char letter, int column, int row)
{
    for (size_t i = 0; i < LENGTH_OF(font); i++) {
        const char *found = strchr(font[i].letters, toupper((unsigned char)letter));
        if (found)
            return font[i].rows[row][(found - font[i].letters) * LETTER_WIDTH + column] == '#';
    }
    return false;
}

int draw_text(const canvas *picture, int x, int y, int size, colour ink, const char *text)
{
    for (; *text; text++, x += LETTER_WIDTH * size) {
        for (int row = 0; row < LETTER_HEIGHT; row++) {
            for (int column = 0; column < LETTER_WIDTH - 1; column++) {
                if (has_dot(*text, column, row))
                    draw_box(picture, x + column * size, y + row * size, size, size, ink);
            }
        }
    }
    return x;
}
