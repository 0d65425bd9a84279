#include "tools/cli/base/space.h"
#include "tools/cli/commands/frames.h"
#include "tools/cli/scene/bodies.h"
#include "tools/cli/scene/crowd.h"

static void record(filming *film, level *built)
{
    const still_snapshot *frame = level_capture(built);
    film_add(film, frame);
    still_snapshot_release(frame);
}

/* They would fall for ever, and take the frame's bounds with them. */
static size_t remove_lost(level *built, const crowd *dropped)
{
    size_t lost = 0;
    for (size_t i = 0; i < dropped->count; i++) {
        if (crowd_has_lost(dropped, built, i)) {
            level_must(built, still_world_remove(built->world, dropped->bodies[i]),
                       "remove a body");
            lost++;
        }
    }
    return lost;
}

/* The chosen frame of FILE as a live world, and where in it to drop. */
static level read_level(const arguments *args, still_bounds *area)
{
    source from = source_open(args->operands[0], args->pool);
    const still_snapshot *frame = choose_one_frame(args, &from);
    *area = tight_bounds(frame);
    if (is_empty(*area))
        fail("%s has nothing to drop bodies on", from.name);
    option_area(args, area);
    still_world_desc desc = still_world_desc_default();
    desc.executor = args->pool;
    level built = level_from_snapshot(frame, &from.names, &desc);
    still_snapshot_release(frame);
    source_close(&from);
    return built;
}

static void run_simulate(const arguments *args)
{
    size_t count = option_unsigned(args, "bodies", 200, 0, 1000000);
    float rate = option_float(args, "rate", 60, 1, 10000);
    uint64_t steps = (uint64_t)llround((double)option_float(args, "seconds", 5, 0, 1e6f) * rate);
    uint64_t seed = option_unsigned(args, "seed", 1, 0, UINT64_MAX);
    float radius = option_float(args, "radius", 0, 1e-4f, 1e4f);
    filming film = {.file = open_binary_output(args, NULL)};

    still_bounds area;
    level built = read_level(args, &area);
    crowd dropped =
        crowd_drop(&built, area, count, radius > 0 ? radius : fitting_radius(area, count), seed);
    film_start(&film, &built.names);
    record(&film, &built);
    size_t lost = 0;
    for (uint64_t step = 1; step <= steps; step++) {
        level_must(&built, still_world_step(built.world, 1 / rate), "step");
        lost += remove_lost(&built, &dropped);
        record(&film, &built);
        progress("simulate", step, steps);
    }
    film_finish(&film);
    crowd_free(&dropped);
    level_destroy(&built);
    print_summary(args, json_pack("{so so so}", "frames", json_unsigned(steps + 1), "dropped",
                                  json_unsigned(count), "fell_off", json_unsigned(lost)));
}

static const option simulate_options[] = {
    {"bodies", "N", "drop N balls, crates and pills (default: 200)", 0},
    {"radius", "METRES", "their size (default: to suit the area, at most 0.5)", 0},
    {"area", "X0,Z0,X1,Z1", "where to drop them (default: anywhere)", 0},
    {"seconds", "S", "how long to record (default: 5)", 0},
    {"rate", "HZ", "steps in a second (default: 60)", 0},
    {"seed", "N", "picks the places (default: 1)", 0},
    {0},
};

const command simulate_command = {
    .name = "simulate",
    .operands = "FILE",
    .summary = "drop bodies into a level, and record the steps",
    .details = "Drops bodies onto the floors of FILE, whose own bodies stay still, and records\n"
               "the start and every step. A body that falls off the level is removed. The same\n"
               "options always give the same recording.\n",
    .examples = "stillframe simulate level.glb --bodies 500 --seconds 10 -o drop.still\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = {simulate_options, one_frame_options, output_options},
    .run = run_simulate,
};
