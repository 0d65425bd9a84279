/* For each pixel of a map, one ray down finds the ground and one sight line tests it. */
#include "tools/cli/base/pool.h"
#include "tools/cli/base/space.h"
#include "tools/cli/commands/filter.h"
#include "tools/cli/commands/frames.h"
#include "tools/cli/picture/map.h"
#include "tools/cli/picture/shade.h"
#include "tools/cli/scene/bodies.h"

#include <stdlib.h>

enum {
    RUN = 256 /* cells in a batch */
};

typedef struct watcher {
    still_body body; /* all zero: the eye is fixed */
    still_vec3 eye, look;
    float least_cosine, range;
} watcher;

typedef struct survey {
    map ground;
    still_filter filter;
    float target_height, ceiling;
    const still_snapshot *frame;
    watcher now;
} survey;

static bool is_in_view(const watcher *who, still_vec3 target)
{
    still_vec3 way = subtract(target, who->eye);
    return length_of(way) <= who->range &&
           dot(way, who->look) >= who->least_cosine * length_of(way);
}

static void survey_run(const survey *job, int first, int count, int y)
{
    const map *ground = &job->ground;
    still_ray rays[RUN] = {0};
    for (int i = 0; i < count; i++) {
        still_vec3 above = vec(ground->left + ((float)(first + i) + 0.5f) * ground->cell_size,
                               job->ceiling, ground->top + ((float)y + 0.5f) * ground->cell_size);
        rays[i] = (still_ray){above, vec(0, -1, 0), .reach = INFINITY, .ignore = job->now.body};
    }
    still_hit hits[RUN];
    must(still_raycast_batch(job->frame, rays, (size_t)count, &job->filter, hits),
         "find the ground");

    still_line lines[RUN];
    map_cell *targets[RUN];
    size_t line_count = 0;
    for (int i = 0; i < count; i++) {
        if (!hits[i].found)
            continue;
        map_cell *cell = &ground->cells[(size_t)y * (size_t)ground->width + (size_t)(first + i)];
        cell->with_ground++;
        cell->height = hits[i].point.y;
        cell->light = hits[i].started_inside ? 0 : fmaxf(0, dot(hits[i].normal, TO_THE_SUN));
        still_vec3 target = along(lift_off(&hits[i]), vec(0, 1, 0), job->target_height);
        if (!hits[i].started_inside && is_in_view(&job->now, target)) {
            targets[line_count] = cell;
            lines[line_count++] = (still_line){job->now.eye, target, .viewer = job->now.body};
        }
    }
    bool visible[RUN];
    must(still_sight_batch(job->frame, lines, line_count, &job->filter, visible),
         "test sight lines");
    for (size_t i = 0; i < line_count; i++)
        targets[i]->seen += visible[i];
}

static void survey_row(void *data, size_t y)
{
    const survey *job = data;
    for (int first = 0; first < job->ground.width; first += RUN) {
        int left = job->ground.width - first;
        survey_run(job, first, left < RUN ? left : RUN, (int)y);
    }
}

static watcher read_watcher(const arguments *args)
{
    watcher who = {.least_cosine = -1,
                   .range = option_float(args, "range", INFINITY, 1e-6f, INFINITY)};
    if (!option_point(args, "eye", &who.eye) && !option_text(args, "body"))
        fail_usage("viewshed needs --eye or --body");
    if (option_point(args, "look", &who.look)) {
        if (length_of(who.look) == 0)
            fail_usage("--look needs a direction that is not zero");
        who.look = unit(who.look);
        who.least_cosine = cosf(DEGREE / 2 * option_float(args, "fov", 90, 0.01f, 360));
    } else if (option_text(args, "fov")) {
        fail_usage("--fov needs --look");
    }
    return who;
}

/* The watcher in world space. False if its body is not in this frame. */
static bool locate(watcher who, const still_snapshot *frame, watcher *placed)
{
    *placed = who;
    if (memcmp(&who.body, &(still_body){0}, sizeof who.body) == 0)
        return true;
    still_owner owner;
    still_body_info body;
    if (still_snapshot_find(frame, who.body, &owner) != STILL_OK ||
        still_snapshot_body(frame, owner, &body) != STILL_OK)
        return false;
    placed->eye = place(body.pose, who.eye);
    placed->look = rotate(body.pose.rotation, who.look);
    return true;
}

/* Indoors the map is cut below the roof, so that it shows the eye's own floor. A roof, unlike a
 * branch or a ball in flight, is also there to each side. */
static float find_ceiling(const survey *job)
{
    static const still_vec3 ways[] = {{0, 1, 0}, {1, 2, 0}, {-1, 2, 0}, {0, 2, 1}, {0, 2, -1}};
    still_hit above[LENGTH_OF(ways)];
    bool roofed = true;
    for (size_t i = 0; i < LENGTH_OF(ways); i++) {
        still_ray up = {job->now.eye, ways[i], .reach = INFINITY, .ignore = job->now.body};
        must(still_raycast(job->frame, &up, &job->filter, &above[i]), "look for a roof");
        roofed &= above[i].found;
    }
    if (above[0].started_inside)
        note("the eye is inside body %u, and so sees nothing; see --ignore",
             above[0].owner.source_slot);
    else if (roofed)
        return job->now.eye.y + above[0].distance / 2;
    return INFINITY;
}

static float above_all_of(const still_snapshot *frame)
{
    still_bounds all = still_snapshot_bounds(frame);
    return is_empty(all) ? 0 : all.max.y + 1e-3f * largest_part(size_of(all));
}

static void lay_out(const arguments *args, survey *job, bool eye_stays)
{
    still_bounds area = tight_bounds(job->frame);
    if (is_empty(area))
        fail("the frame has no bodies to map");
    still_vec3 eye = job->now.eye;
    float range = eye_stays ? job->now.range : INFINITY;
    area.min = vec(fmaxf(area.min.x, eye.x - range), 0, fmaxf(area.min.z, eye.z - range));
    area.max = vec(fminf(area.max.x, eye.x + range), 0, fminf(area.max.z, eye.z + range));
    option_area(args, &area);
    still_vec3 size = size_of(area);
    if (!(size.x > 0 && size.z > 0))
        fail("there is no ground to map within range of the eye; is y up?");

    int pixels = (int)option_unsigned(args, "pixels", 800, 1, LARGEST_PICTURE);
    float cell = fmaxf(size.x, size.z) / (float)pixels;
    job->ground = (map){area.min.x, area.min.z, cell, (int)fmaxf(1, roundf(size.x / cell)),
                        .height = (int)fmaxf(1, roundf(size.z / cell))};
    job->ground.cells =
        allocate((size_t)job->ground.width * (size_t)job->ground.height, sizeof(map_cell));
}

static json_t *summarize(const map *ground)
{
    uint64_t with_ground = 0, seen = 0;
    for (size_t i = 0; i < (size_t)ground->width * (size_t)ground->height; i++) {
        with_ground += ground->cells[i].with_ground;
        seen += ground->cells[i].seen;
    }
    double cell_area = (double)ground->cell_size * ground->cell_size;
    return json_pack("{so so so so}", "frames", json_unsigned(ground->frame_count),
                     "metres_per_pixel", json_float(ground->cell_size), "seen_square_metres",
                     json_float((float)((double)seen * cell_area / (double)ground->frame_count)),
                     "seen_share",
                     json_float(seen ? (float)((double)seen / (double)with_ground) : 0));
}

static void run_viewshed(const arguments *args)
{
    watcher who = read_watcher(args);
    survey job = {.target_height = option_float(args, "height", 0, 0, STILL_MAX_COORDINATE)};
    float ceiling = option_float(args, "ceiling", NAN, -STILL_MAX_COORDINATE, STILL_MAX_COORDINATE);
    output file = open_binary_output(args, NULL);
    source from = source_open(args->operands[0], args->pool);
    frame_list frames = choose_frames(args, &from);
    job.filter = read_filter(args, &from);

    const char *body = option_text(args, "body");
    for (size_t i = 0; i < frames.count; i++) {
        job.frame = source_frame(&from, frames.at[i]);
        if (i == 0 && body)
            who.body = find_body(&from, job.frame, body);
        if (locate(who, job.frame, &job.now)) {
            if (i == 0) {
                lay_out(args, &job, !body || frames.count == 1);
                ceiling = isnan(ceiling) ? find_ceiling(&job) : ceiling;
            }
            job.ceiling = fminf(ceiling, above_all_of(job.frame));
            run_tasks(args->pool, survey_row, &job, (size_t)job.ground.height);
            buffer_add(&job.ground.eyes, &job.now.eye, sizeof job.now.eye);
            job.ground.frame_count++;
        }
        still_snapshot_release(job.frame);
        progress("viewshed", i + 1, frames.count);
    }

    canvas picture = draw_map(&job.ground);
    canvas_save(&picture, &file);
    print_summary(args, summarize(&job.ground));
    free(job.ground.cells);
    free(job.ground.eyes.data);
    free_filter(&job.filter);
    free(frames.at);
    source_close(&from);
}

static const option viewshed_options[] = {
    {"eye", "X,Y,Z", "where the eye is", 0},
    {"body", "BODY",
     "follow the body of this name or slot; --eye and --look are then in its own frame", 0},
    {"look", "X,Y,Z", "where the eye faces (default: all round)", 0},
    {"fov", "DEGREES", "the width of its cone of sight (default: 90)", 0},
    {"range", "METRES", "how far it sees (default: any distance)", 0},
    {"height", "METRES", "test points this far above the ground (default: 0)", 0},
    {"ceiling", "Y", "map the first surface below Y (default: below any roof over the eye)", 0},
    {"area", "X0,Z0,X1,Z1", "what to map (default: all that is in range)", 0},
    {"pixels", "N", "along the map's longer side (default: 800)", 0},
    {0},
};

const command viewshed_command = {
    .name = "viewshed",
    .operands = "FILE",
    .summary = "draw a map of what an eye sees",
    .details = "Draws a top-down PNG map, with a legend, of the ground that an eye sees. Over\n"
               "a range of frames, the colour gives the share of them in which a place is seen.\n",
    .examples = "stillframe viewshed level.glb --eye 0,18,0 --height 1.5 -o sniper.png\n"
                "stillframe viewshed match.still --body guard --frame all -o patrol.png\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = {viewshed_options, many_frame_options, filter_options, output_options},
    .run = run_viewshed,
};
