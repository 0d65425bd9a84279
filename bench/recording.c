/* The size of a recording, and the cost of writing, opening and reading it. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "bench/engine.h"
#include "bench/groups.h"
#include "bench/heap.h"
#include "bench/mirror.h"

#include <unistd.h>

static const bench_goal minute = {"MB for a minute of 100,000 bodies, 1% moving", AT_MOST, 250},
                        reading = {"Reading a frame in order / setting its poses and capturing",
                                   AT_MOST, 3},
                        bare = {"Reading a frame in order / the capture call alone", AT_MOST, 3},
                        writing = {"Appending a frame / setting its poses and capturing", AT_MOST,
                                   0},
                        seeking = {"Reading any frame: ten minutes / one minute", AT_MOST, 1.5};

enum {
    MINUTE = 3600,
    SEEKS = 20,
};

typedef struct recording_case {
    recipe recipe;
    size_t movers, frames;
    bool rotating; /* others move in each tick */
} recording_case;

static void plan_moves(const mirror *m, const recording_case *c, size_t tick, still_body *bodies,
                       still_pose *poses)
{
    for (size_t i = 0; i < c->movers; i++) {
        /* Steps of a prime that divides no count, so that the bodies are spread over the slots. */
        uint64_t turn = i + (c->rotating ? (uint64_t)tick * c->movers : 0);
        size_t body = (size_t)(turn * 7919 % c->recipe.count);
        bodies[i] = m->bodies[body];
        poses[i] = scene_pose_at(m->scene, body, tick + 1);
    }
}

/* Returns the hash of the last frame. */
static uint64_t record(bench_run *run, const recording_case *c, const char *path)
{
    mirror *m = mirror_open(stage_scene(&c->recipe));
    still_recorder *recorder =
        still_recorder_create(path, &(still_recorder_desc){.overwrite = true}, NULL);
    still_body *bodies = NEW_ARRAY(still_body, c->movers);
    still_pose *poses = NEW_ARRAY(still_pose, c->movers);
    mirror_capture(m); /* it builds the first trees, as the first read does */
    double setting = 0, capturing = 0, appending = 0;
    bool worked = true;
    for (size_t tick = 0; worked && tick < c->frames; tick++) {
        plan_moves(m, c, tick, bodies, poses);
        double start = bench_seconds();
        mirror_require(m, still_world_set_poses(m->world, bodies, poses, c->movers, NULL));
        double set = bench_seconds();
        mirror_capture(m);
        double captured = bench_seconds();
        worked = still_recorder_append(recorder, m->snapshot, NULL) == STILL_OK;
        setting += set - start;
        capturing += captured - set;
        appending += bench_seconds() - captured;
    }
    worked &= still_recorder_close(recorder, NULL) == STILL_OK;
    bench_check(run, worked, "the recording could not be written");
    bench_figure(run, "capture_us", 1e6 * capturing / (double)c->frames);
    bench_figure(run, "commit_us", 1e6 * (setting + capturing) / (double)c->frames);
    bench_figure(run, "append_us", 1e6 * appending / (double)c->frames);
    uint64_t hash = still_snapshot_hash(m->snapshot);
    mirror_close(m);
    free(bodies);
    free(poses);
    return hash;
}

static void play_back(bench_run *run, const recording_case *c, const char *path, uint64_t last_hash)
{
    double start = bench_seconds();
    still_recording *recording = still_recording_open(path, NULL, NULL);
    bench_figure(run, "open_ms", 1e3 * (bench_seconds() - start));
    bench_figure(run, "MB", 1e-6 * (double)still_recording_get_info(recording).bytes);

    start = bench_seconds();
    const still_snapshot *frame = still_recording_frame(recording, 0, NULL);
    bench_figure(run, "first_ms", 1e3 * (bench_seconds() - start));
    start = bench_seconds();
    for (size_t i = 1; frame && i < c->frames; i++) {
        const still_snapshot *next = still_recording_frame(recording, i, NULL);
        still_snapshot_release(frame);
        frame = next;
    }
    bench_figure(run, "read_us", 1e6 * (bench_seconds() - start) / (double)(c->frames - 1));
    bench_check(run, still_snapshot_hash(frame) == last_hash, "the last frame came back wrong");
    still_snapshot_release(frame);

    start = bench_seconds();
    for (uint64_t i = 0; i < SEEKS; i++)
        still_snapshot_release(
            still_recording_frame(recording, (size_t)(i * 2654435761u % c->frames), NULL));
    bench_figure(run, "seek_ms", 1e3 * (bench_seconds() - start) / SEEKS);
    still_recording_close(recording);
}

static void time_recording(bench_run *run, const void *argument)
{
    const char *folder = getenv("TMPDIR"); /* NOLINT(concurrency-mt-unsafe) */
    char path[1024];
    (void)snprintf(path, sizeof path, "%s/stillframe-bench-XXXXXX", folder ? folder : "/tmp");
    int file = mkstemp(path);
    if (!bench_check(run, file >= 0, "no temporary file could be made"))
        return;
    close(file);
    while (bench_next(run))
        play_back(run, argument, path, record(run, argument, path));
    (void)remove(path);
}

/* Returns the case's name. */
static const char *add_case(size_t bodies, size_t movers, bool rotating, size_t frames)
{
    recording_case c = {{bench_name("recording/%zu", bodies), make_bodies, bodies, 0, NULL},
                        movers,
                        frames,
                        rotating};
    const char *name = bench_name("%s/%s-%zu/frames-%zu", c.recipe.name,
                                  rotating ? "other" : "same", movers, frames);
    bench_add_once(name, time_recording, &c, sizeof c);
    const char *capture = bench_name("%s:commit_us", name);
    bench_compare(&bare, bench_name("%s:read_us", name), bench_name("%s:capture_us", name));
    bench_compare(&reading, bench_name("%s:read_us", name), capture);
    bench_compare(&writing, bench_name("%s:append_us", name), capture);
    return name;
}

void add_recording_cases(void)
{
    add_case(100, 10, false, MINUTE);
    const char *brief = add_case(10000, 100, false, MINUTE);
    const char *lengthy = add_case(10000, 100, false, 10 * (size_t)MINUTE);
    bench_compare(&seeking, bench_name("%s:seek_ms", lengthy), bench_name("%s:seek_ms", brief));
    add_case(10000, 10000, false, 300);
    bench_compare(&minute, bench_name("%s:MB", add_case(100000, 1000, false, MINUTE)), NULL);
    add_case(100000, 1000, true, 600);
    add_case(1000000, 10000, false, 400);
}
