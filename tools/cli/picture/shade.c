#include "tools/cli/picture/shade.h"

#include "tools/cli/base/median.h"
#include "tools/cli/base/pool.h"
#include "tools/cli/base/random.h"

enum {
    TILE = 8,           /* pixels along a side of what one task draws */
    SAMPLES = 4,        /* camera rays in a pixel */
    PROBES = 4,         /* lines from each of their hits that look for the sky */
    LINES = PROBES + 1, /* and one for the light */
    TILE_SAMPLES = TILE * TILE * SAMPLES,
};

static const uint32_t paints[PAINT_COUNT] = {
    [PAINT_STONE] = 0xCFC8BC,  [PAINT_RED] = 0xE5484D,   [PAINT_ORANGE] = 0xF78B2D,
    [PAINT_YELLOW] = 0xF7CE3E, [PAINT_TEAL] = 0x1FB5A3,  [PAINT_BLUE] = 0x3B82E8,
    [PAINT_PURPLE] = 0x9C5FD6, [PAINT_CREAM] = 0xF0E6D0, [PAINT_ROSE] = 0xE3B8A6,
    [PAINT_SAND] = 0xE3C994,   [PAINT_TILE] = 0xB9603F,  [PAINT_SLATE] = 0x667283,
    [PAINT_ROAD] = 0x93918F,   [PAINT_GRASS] = 0x8AA860, [PAINT_LEAF] = 0x53853F,
    [PAINT_WOOD] = 0x75543A,   [PAINT_GLASS] = 0x46607A,
};

typedef struct shading {
    const still_snapshot *snapshot;
    const still_filter *filter;
    still_camera camera;
    canvas picture;
    float scene_size;
    bool indoors; /* then a lamp takes the place of the sun */
    still_vec3 lamp;
    int top; /* of the row of tiles that is being drawn */
} shading;

/* Light adds up in linear terms; a gamma of 2 is close enough to sRGB's for a sketch. */
static still_vec3 to_linear(uint32_t rgb)
{
    return multiply(colour_from_hex(rgb), colour_from_hex(rgb));
}

static colour to_screen(still_vec3 light)
{
    return vec(sqrtf(light.x), sqrtf(light.y), sqrtf(light.z));
}

static still_vec3 sky_light(still_vec3 direction)
{
    return blend(to_linear(0xE4ECF2), to_linear(0x8DB7E6), clamp(2.2f * unit(direction).y, 0, 1));
}

still_vec3 lift_off(const still_hit *hit)
{
    return along(hit->point, hit->normal, 1e-4f * hit->distance + 1e-6f * largest_part(hit->point));
}

/* Probe `number` of a pixel. Together they cover a sphere evenly, along a spiral that `turn` spins.
 */
static still_vec3 spiral_direction(int number, float turn)
{
    const float golden_angle = 2.39996323f;
    float y = 1 - 2 * ((float)number + turn) / (SAMPLES * PROBES);
    float angle = golden_angle * (float)number + 7 * 2 * PI * turn, radius = sqrtf(1 - y * y);
    return vec(radius * cosf(angle), y, radius * sinf(angle));
}

/* All the way to the light. */
static still_vec3 to_light(const shading *job, const still_hit *hit)
{
    return job->indoors ? subtract(job->lamp, hit->point) : times(TO_THE_SUN, job->scene_size);
}

static void aim_lines(const shading *job, const still_hit *hit, int sample, float turn,
                      still_line *lines)
{
    still_vec3 start = lift_off(hit), light = to_light(job, hit);
    /* The light is a small ball, so that shadows soften with distance. */
    light = along(light, spiral_direction(sample * PROBES + 1, turn), 0.006f * length_of(light));
    lines[0] = (still_line){.from = start, .to = along(start, light, dot(hit->normal, light) > 0)};
    /* Probes are short, so that corners darken but a room with a roof does not go black. */
    for (int i = 0; i < PROBES; i++) {
        still_vec3 way = along(hit->normal, spiral_direction(i * SAMPLES + sample, turn), 0.98f);
        lines[1 + i] = (still_line){.from = start, .to = along(start, way, 0.045f * hit->distance)};
    }
}

static still_vec3 surface_light(const shading *job, const still_ray *ray, const still_hit *hit,
                                const bool *clear)
{
    float open = 0;
    for (int i = 1; i <= PROBES; i++)
        open += clear[i] ? 1.0f / PROBES : 0;
    /* Light from the sky above, from the ground below, and a little from the viewer's side, which
     * tells apart the walls that the sun does not reach. */
    still_vec3 around =
        blend(vec(0.27f, 0.24f, 0.21f), vec(0.33f, 0.38f, 0.48f), 0.5f + 0.5f * hit->normal.y);
    float side = 0.95f + 0.18f * hit->normal.x - 0.3f * dot(hit->normal, unit(ray->direction));
    still_vec3 light = times(around, side * (0.18f + 0.82f * open));
    if (clear[0])
        light = along(light, vec(0.98f, 0.87f, 0.68f),
                      fmaxf(0, dot(hit->normal, unit(to_light(job, hit)))));

    uint32_t id = hit->material.id;
    return multiply(light, to_linear(paints[id == 0 ? 0 : 1 + (id - 1) % (PAINT_COUNT - 1)]));
}

static void shade_tile(void *data, size_t index)
{
    static const float within[SAMPLES][2] = {
        {0.375f, 0.125f}, {0.875f, 0.375f}, {0.625f, 0.875f}, {0.125f, 0.625f}};
    const shading *job = data;
    int left = (int)index * TILE;
    still_ray rays[TILE_SAMPLES];
    for (int i = 0; i < TILE_SAMPLES; i++) {
        int x = left + i / SAMPLES % TILE, y = job->top + i / SAMPLES / TILE;
        rays[i] = pixel_ray(&job->camera, (float)x + within[i % SAMPLES][0],
                            (float)y + within[i % SAMPLES][1]);
    }
    still_hit hits[TILE_SAMPLES];
    must(still_raycast_batch(job->snapshot, rays, TILE_SAMPLES, job->filter, hits), "render");

    still_line lines[TILE_SAMPLES * LINES];
    bool clear[TILE_SAMPLES * LINES];
    size_t line_count = 0;
    for (int i = 0; i < TILE_SAMPLES; i++) {
        uint64_t seed = (uint64_t)job->top << 40 | index << 20 | (uint64_t)(i / SAMPLES);
        if (hits[i].found) {
            aim_lines(job, &hits[i], i % SAMPLES, draw_between(&seed, 0, 1), &lines[line_count]);
            line_count += LINES;
        }
    }
    /* A line that leaves the range of coordinates counts as blocked, which only darkens a pixel. */
    still_sight_batch(job->snapshot, lines, line_count, job->filter, clear);

    const bool *next = clear;
    for (int pixel = 0; pixel < TILE * TILE; pixel++) {
        still_vec3 sum = {0};
        for (int i = pixel * SAMPLES; i < (pixel + 1) * SAMPLES; i++) {
            sum = add(sum, hits[i].found ? surface_light(job, &rays[i], &hits[i], next)
                                         : sky_light(rays[i].direction));
            next += hits[i].found ? LINES : 0;
        }
        draw_pixel(&job->picture, left + pixel % TILE, job->top + pixel / TILE,
                   to_screen(times(sum, 1.0f / SAMPLES)));
    }
}

/* Where the sun reaches hardly any of the picture, a lamp hangs ahead and to the left. */
static void choose_light(shading *job)
{
    still_hit hits[GLANCE_RAYS];
    glance(job->snapshot, job->filter, job->camera, hits);
    float depths[GLANCE_RAYS];
    size_t count = 0, sunlit = 0;
    for (const still_hit *hit = hits; hit < hits + GLANCE_RAYS; hit++) {
        if (!hit->found)
            continue;
        still_line line = {.from = lift_off(hit), .to = add(hit->point, to_light(job, hit))};
        bool clear;
        still_sight(job->snapshot, &line, job->filter, &clear);
        sunlit += clear;
        depths[count++] = hit->distance;
    }
    job->indoors = sunlit < count / 8;
    if (!job->indoors)
        return;

    const still_camera *camera = &job->camera;
    still_vec3 way =
        unit(along(along(camera->forward, unit(camera->up), 1.2f), unit(camera->right), -0.8f));
    still_ray towards = {camera->position, way, .reach = median(depths, count)};
    still_hit wall;
    still_raycast(job->snapshot, &towards, job->filter, &wall);
    job->lamp = along(camera->position, way, 0.7f * (wall.found ? wall.distance : towards.reach));
}

canvas shade(const still_snapshot *snapshot, const still_filter *filter, still_camera camera,
             const still_executor *pool)
{
    shading job = {snapshot, filter, camera, canvas_create((int)camera.width, (int)camera.height),
                   .scene_size = length_of(size_of(still_snapshot_bounds(snapshot)))};
    choose_light(&job);
    for (; job.top < job.picture.height; job.top += TILE) {
        run_tasks(pool, shade_tile, &job, (camera.width + TILE - 1) / TILE);
        progress("render", (uint64_t)job.top, camera.height);
    }
    return job.picture;
}
