/* The main job from end to end: one thread steps, captures and publishes, while others answer sight
 * lines; then a snapshot outlives its world. */
#include "tools/cli/base/median.h"
#include "tools/cli/base/random.h"
#include "tools/cli/commands/camera.h"
#include "tools/cli/commands/command.h"
#include "tools/cli/picture/scout.h"
#include "tools/cli/picture/shade.h"
#include "tools/cli/scene/bodies.h"
#include "tools/cli/scene/crowd.h"
#include "tools/cli/scene/town.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    TICKS_PER_SECOND = 60,
    TICKS_BETWEEN_HOPS = 90,
    PARTY = 48, /* bodies that all look at each other, in one batch */
};

typedef struct stage {
    level built;
    view taken;
    crowd movers;
    float radius;
    still_channel *channel;
    atomic_bool over;
} stage;

typedef struct reader {
    stage *shared;
    pthread_t thread;
    uint64_t seed, lines, clear;
} reader;

/* ---- The readers: they share nothing with the world but the channel ---- */

static void look_around(reader *self, const still_snapshot *snapshot)
{
    const crowd *movers = &self->shared->movers;
    still_body_info party[PARTY];
    for (int i = 0; i < PARTY; i++) {
        still_owner owner;
        still_body body = movers->bodies[draw_bits(&self->seed) % movers->count];
        must(still_snapshot_find(snapshot, body, &owner), "find a body");
        must(still_snapshot_body(snapshot, owner, &party[i]), "read a body");
    }
    still_line lines[PARTY * (PARTY - 1) / 2];
    size_t count = 0;
    for (const still_body_info *eye = party; eye < party + PARTY; eye++) {
        for (const still_body_info *other = party; other < eye; other++)
            lines[count++] = (still_line){eye->pose.position, other->pose.position,
                                          handle_of(eye->owner), handle_of(other->owner)};
    }
    bool visible[LENGTH_OF(lines)];
    must(still_sight_batch(snapshot, lines, count, NULL, visible), "test sight lines");
    self->lines += count;
    for (size_t i = 0; i < count; i++)
        self->clear += visible[i];
}

static void *read_until_over(void *argument)
{
    reader *self = argument;
    do {
        const still_snapshot *latest = still_channel_latest(self->shared->channel);
        look_around(self, latest);
        still_snapshot_release(latest);
    } while (!self->shared->over);
    return NULL;
}

/* ---- The world's thread ---- */

/* Each body hops in its turn, so that all keep moving. One that fell off starts again. */
static void stir(stage *show, size_t tick, uint64_t *seed)
{
    still_world *world = show->built.world;
    for (size_t i = tick % TICKS_BETWEEN_HOPS; i < show->movers.count; i += TICKS_BETWEEN_HOPS) {
        still_body body = show->movers.bodies[i];
        if (crowd_has_lost(&show->movers, &show->built, i))
            level_must(&show->built, still_world_teleport(world, body, show->movers.starts[i]),
                       "bring a body back");
        still_vec3 hop =
            times(along(vec(0, 1, 0), draw_direction(seed), 0.5f), 5 * sqrtf(show->radius));
        level_must(&show->built, still_world_set_velocity(world, body, hop, vec(0, 0, 0)),
                   "throw a body");
    }
}

/* Returns the seconds that the capture took. */
static double publish(stage *show)
{
    double start = seconds_now();
    const still_snapshot *snapshot = level_capture(&show->built);
    double seconds = seconds_now() - start;
    must(still_channel_publish(show->channel, snapshot), "publish");
    still_snapshot_release(snapshot);
    return seconds;
}

typedef struct tally {
    double step, capture; /* median seconds */
    double seconds;
    uint64_t lines, clear;
} tally;

static tally play(stage *show, size_t ticks, size_t reader_count)
{
    publish(show);
    tally total = {.seconds = -seconds_now()};
    reader *readers = allocate(reader_count, sizeof *readers);
    for (size_t i = 0; i < reader_count; i++) {
        readers[i] = (reader){.shared = show, .seed = i};
        if (pthread_create(&readers[i].thread, NULL, read_until_over, &readers[i]) != 0)
            fail("cannot start a thread");
    }

    float *steps = allocate(ticks, sizeof *steps), *captures = allocate(ticks, sizeof *captures);
    uint64_t seed = 1;
    for (size_t tick = 0; tick < ticks; tick++) {
        stir(show, tick, &seed);
        double start = seconds_now();
        level_must(&show->built, still_world_step(show->built.world, 1.0f / TICKS_PER_SECOND),
                   "step");
        steps[tick] = (float)(seconds_now() - start);
        captures[tick] = (float)publish(show);
        progress("stepping", tick + 1, ticks);
    }
    show->over = true;
    for (size_t i = 0; i < reader_count; i++) {
        pthread_join(readers[i].thread, NULL);
        total.lines += readers[i].lines;
        total.clear += readers[i].clear;
    }
    total.seconds += seconds_now();
    total.step = median(steps, ticks);
    total.capture = median(captures, ticks);
    free(steps);
    free(captures);
    free(readers);
    return total;
}

/* ---- Setting the stage ---- */

/* Returns where the bodies should go. */
static still_bounds set_town(stage *show)
{
    build_town(&show->built);
    show->taken.position = vec(34, 45, 58);
    show->taken.target = vec(-2, 2, -3);
    return (still_bounds){{-46, 0, -46}, {46, 1, 46}};
}

static still_bounds set_model(stage *show, const char *path, const still_executor *pool)
{
    level_add_model(&show->built, model_load(path), path, pool);
    const still_snapshot *bare = level_capture(&show->built);
    still_bounds box = tight_bounds(bare), area;
    show->taken = scout_view(bare, box, show->taken, &area);
    still_snapshot_release(bare);

    return area;
}

/* To catch shadows, and the bodies that miss the level. */
static void add_land(level *built, paint colour_id)
{
    const still_snapshot *bare = level_capture(built);
    still_bounds box = tight_bounds(bare);
    still_snapshot_release(bare);
    float size = largest_part(size_of(box));
    still_body_desc land = still_body_desc_default();
    land.shape = still_box(vec(8 * size, size / 8, 8 * size));
    land.pose.position = middle_of(box);
    land.pose.position.y = box.min.y - size / 8 - size / 1000;
    land.material.id = colour_id;
    level_add(built, land, "land");
}

static void report(const arguments *args, const still_snapshot *last, size_t reader_count,
                   tally total)
{
    double rate = (double)total.lines / total.seconds;
    const char *path = option_text(args, "output");
    progress_end();
    if (option_text(args, "json") || (path && is_standard_stream(path))) {
        print_summary(args, json_pack("{so so so so so so}", "bodies",
                                      json_unsigned(still_snapshot_body_count(last)),
                                      "step_seconds", json_float((float)total.step),
                                      "capture_seconds", json_float((float)total.capture),
                                      "readers", json_unsigned(reader_count), "sight_lines",
                                      json_unsigned(total.lines), "sight_lines_per_second",
                                      json_float((float)rate)));
        return;
    }
    printf("%zu bodies and %" PRIu64 " triangles, %" PRIu64 " ticks, %s kernels\n",
           still_snapshot_body_count(last), count_placed_triangles(last),
           still_snapshot_stamp(last).tick, still_isa());
    printf("step:     %.2f ms (median)\n", 1e3 * total.step);
    printf("capture:  %.1f microseconds (median)\n", 1e6 * total.capture);
    printf(
        "sight:    %.2f million lines per second meanwhile, on %zu reader thread%s; %.0f%% clear\n",
        rate / 1e6, reader_count, reader_count == 1 ? "" : "s",
        100 * (double)total.clear / (double)total.lines);
    printf("picture:  %s, of a snapshot whose world is gone\n", path ? path : "demo.png");
}

static void run_demo(const arguments *args)
{
    size_t count = option_unsigned(args, "bodies", 2000, 1, 1000000);
    size_t ticks = option_unsigned(args, "ticks", 3 * TICKS_PER_SECOND, 1, 1000000);
    size_t reader_count = args->pool->worker_count > 3 ? args->pool->worker_count - 1 : 2;
    stage show = {level_create(NULL), read_lens(args),
                  .channel = allocated(still_channel_create(NULL, NULL))};
    still_bounds area =
        args->operand_count ? set_model(&show, args->operands[0], args->pool) : set_town(&show);
    if (option_text(args, "save-level"))
        level_save(&show.built,
                   output_open(option_text(args, "save-level"), option_text(args, "force")));
    output file = open_binary_output(args, "demo.png");
    add_land(&show.built, args->operand_count ? PAINT_ROAD : PAINT_GRASS);
    show.radius = fitting_radius(area, count);
    show.movers = crowd_drop(&show.built, area, count, show.radius, 1);

    tally total = play(&show, ticks, reader_count);
    const still_snapshot *last = still_channel_latest(show.channel);
    still_channel_destroy(show.channel);
    level_destroy(&show.built);
    crowd_free(&show.movers);

    canvas picture = shade(last, NULL, camera_of(show.taken), args->pool);
    canvas_save(&picture, &file);
    report(args, last, reader_count, total);
    still_snapshot_release(last);
}

static const option demo_options[] = {
    {"bodies", "N", "add N moving bodies (default: 2000)", 0},
    {"ticks", "N", "step N times, at 60 Hz (default: 180)", 0},
    {"save-level", "FILE", "also write the level, without those bodies, as a recording", 0},
    {0},
};

const command demo_command = {
    .name = "demo",
    .operands = "[MODEL]",
    .summary = "capture a moving world while other threads query it",
    .details = "Adds moving bodies to MODEL, or to a small town. One thread steps, captures\n"
               "and publishes while others answer sight lines. Then it destroys the world,\n"
               "draws a snapshot that it still holds (to demo.png), and prints its timings.\n",
    .examples = "stillframe demo\n"
                "stillframe demo level.glb -o level.png\n",
    .most_operands = 1,
    .options = {demo_options, size_options, output_options},
    .run = run_demo,
};
