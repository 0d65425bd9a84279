/* render, and pick, which asks about the pixels of the same picture. */
#include "tools/cli/base/random.h"
#include "tools/cli/commands/ask.h"
#include "tools/cli/commands/camera.h"
#include "tools/cli/commands/filter.h"
#include "tools/cli/commands/frames.h"
#include "tools/cli/picture/shade.h"

#include <stdlib.h>

typedef enum render_mode {
    MODE_SHADED,
    MODE_DEPTH,
    MODE_NORMAL,
    MODE_ID,
} render_mode;

static render_mode read_mode(const arguments *args)
{
    static const char *const modes[] = {"shaded", "depth", "normal", "id"};
    const char *text = option_text(args, "mode");
    for (size_t i = 0; i < LENGTH_OF(modes); i++) {
        if (!text || strcmp(text, modes[i]) == 0)
            return (render_mode)i;
    }
    fail_usage("--mode is shaded, depth, normal or id, not \"%s\"", text);
}

/* Black is left for where nothing is hit. */
static colour colour_of_pixel(const still_images *images, size_t at, float nearest, float farthest)
{
    if (images->slots[at] == STILL_NO_INDEX)
        return vec(0, 0, 0);
    if (images->normals)
        return along(vec(0.5f, 0.5f, 0.5f), images->normals[at], 0.5f);
    if (images->depth) {
        float share = farthest > nearest ? (images->depth[at] - nearest) / (farthest - nearest) : 0;
        return times(vec(1, 1, 1), 1 - 0.9f * share);
    }
    /* An odd factor gives each of the 2^24 slots a colour of its own. */
    return colour_from_hex((images->slots[at] + 1) * 0x9E3779u & 0xFFFFFF);
}

static canvas draw_facts(const still_snapshot *frame, const still_filter *filter,
                         const still_camera *camera, render_mode mode, json_t *summary)
{
    size_t count = (size_t)camera->width * camera->height;
    still_images images = {
        .slots = allocate(count, sizeof *images.slots),
        .depth = mode == MODE_DEPTH ? allocate(count, sizeof *images.depth) : NULL,
        .normals = mode == MODE_NORMAL ? allocate(count, sizeof *images.normals) : NULL,
    };
    must(still_render(frame, camera, filter, &images), "render");
    float nearest = INFINITY, farthest = -INFINITY;
    if (images.depth) {
        for (size_t i = 0; i < count; i++) {
            nearest = fminf(nearest, images.depth[i]);
            farthest = isfinite(images.depth[i]) ? fmaxf(farthest, images.depth[i]) : farthest;
        }
        json_object_set_new(summary, "nearest", json_float(nearest));
        json_object_set_new(summary, "farthest", json_float(farthest));
    }
    canvas picture = canvas_create((int)camera->width, (int)camera->height);
    for (size_t i = 0; i < count; i++)
        draw_pixel(&picture, (int)(i % camera->width), (int)(i / camera->width),
                   colour_of_pixel(&images, i, nearest, farthest));
    free(images.slots);
    free(images.depth);
    free(images.normals);
    return picture;
}

static void run_render(const arguments *args)
{
    render_mode mode = read_mode(args);
    output file = open_binary_output(args, NULL);
    source from = source_open(args->operands[0], args->pool);
    const still_snapshot *frame = choose_one_frame(args, &from);
    still_filter filter = read_filter(args, &from);
    view taken = read_view(args, frame);
    still_camera camera = camera_of(taken);
    json_t *summary =
        json_pack("{so so}", "eye", json_point(taken.position), "target", json_point(taken.target));

    /* Shading runs its own tasks, which must not start more. */
    filter.executor = mode == MODE_SHADED ? NULL : args->pool;
    canvas picture = mode == MODE_SHADED ? shade(frame, &filter, camera, args->pool)
                                         : draw_facts(frame, &filter, &camera, mode, summary);
    canvas_save(&picture, &file);
    print_summary(args, summary);
    free_filter(&filter);
    still_snapshot_release(frame);
    source_close(&from);
}

static const option render_options[] = {
    {"mode", "MODE", "shaded (the default), depth, normal or id", 0},
    {0},
};

const command render_command = {
    .name = "render",
    .operands = "FILE",
    .summary = "draw a shaded, depth, normal or id picture",
    .details =
        "Draws a frame as PNG, and prints the camera that it used. Depth runs from white\n"
        "at the nearest point to dark grey at the farthest; normal shows x, y and z as\n"
        "red, green and blue; id gives each body a colour. Those three leave misses black.\n",
    .examples =
        "stillframe render level.fbx -o level.png\n"
        "stillframe render match.still --tick 4100 --eye 0,2,0 --target 9,1,4 -o guard.png\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = {render_options, camera_options, size_options, one_frame_options, filter_options,
                output_options},
    .run = run_render,
};

/* ---- pick ---- */

enum {
    PIXEL_COLUMNS = 3
};

static void aim_camera(const arguments *args, const inquiry *about)
{
    *(still_camera *)about->settings = camera_of(read_view(args, about->snapshot));
}

/* A whole number names a pixel as an image viewer does, and stands for its middle. */
static float middle_of_pixel(float pixel)
{
    return pixel + 0.5f;
}

static bool answer_pixels(batch *queries)
{
    const inquiry *about = queries->about;
    still_hit hits[MOST_IN_BATCH];
    for (size_t i = 0; i < queries->count; i++) {
        const float *values = queries->values + i * PIXEL_COLUMNS;
        if (still_pick(about->snapshot, about->settings, middle_of_pixel(values[0]),
                       middle_of_pixel(values[1]), values[2], &about->filter, &hits[i]) != STILL_OK)
            return false;
    }
    put_hits(queries, hits, queries->count);
    return true;
}

static still_status explain_pixel(const inquiry *about, const float *values, still_error *error)
{
    return still_pick_explain(about->settings, middle_of_pixel(values[0]),
                              middle_of_pixel(values[1]), values[2], &about->filter, error);
}

static void run_pick(const arguments *args)
{
    const question asked = {
        .file_option = "pixels",
        .columns = {NEEDED("x"), NEEDED("y"), OPTIONAL("tolerance", 0)},
        .options = {{"pixel", 0, 2}, {"tolerance", 2, 1}},
        .answer = answer_pixels,
        .explain = explain_pixel,
        .sample = sample_hit,
        .prepare = aim_camera,
    };
    still_camera camera;
    ask(args, &asked, &camera);
}

static const option pick_options[] = {
    {"pixels", "CSV", "read pixels from CSV; - is standard input", 0},
    {"pixel", "X,Y", "the pixel, counted from 0,0 at the top left", 0},
    {"tolerance", "PIXELS", "also find thin things this close to it (default: 0)", 0},
    {0},
};

const command pick_command = {
    .name = "pick",
    .operands = "FILE",
    .summary = "find what a pixel of a picture shows",
    .details = "Prints a row for each pixel, in order, with what render shows there under the\n"
               "same camera options. Give one pixel by options, or many in CSV under the header\n"
               "x,y, with tolerance if wanted. Options fill in what the CSV lacks.\n",
    .examples = "stillframe pick level.fbx --pixel 640,360\n"
                "stillframe pick match.still --eye 0,2,0 --target 9,1,4 --pixels clicks.csv\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = {pick_options, camera_options, size_options, many_frame_options, filter_options,
                output_options},
    .run = run_pick,
};
