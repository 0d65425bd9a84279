/* What captures cost in time and memory, and what else can be done with a snapshot. */
#include "bench/groups.h"
#include "bench/heap.h"
#include "bench/mirror.h"
#include "bench/questions.h"

#include <math.h>

static const bench_goal flat = {"Capture of 100 changes: 1,000,000 bodies / 1,000", AT_MOST, 3},
                        unchanged = {"Capture of no change: 1,000,000 bodies / 1,000", AT_MOST,
                                     1.5},
                        held_same = {"Memory of 128 snapshots / 1, the same 1% moving", AT_MOST, 4},
                        held_other = {"Memory of 128 snapshots / 1, another 1% each tick", AT_MOST,
                                      12},
                        even = {"Worst of 10,000 captures under churn / the median", AT_MOST, 20},
                        drift = {"Rays after long drift / in a new world", AT_MOST, 1.5},
                        live = {"An edit and a live cast / a cast", AT_MOST, 5},
                        listing = {"Diff of 100 changes: 1,000,000 bodies / 1,000", AT_MOST, 3},
                        repaid = {"Rays that repay a capture of every body", AT_MOST, 0};

static const question scatter = {"scatter", RAY, ANYWHERE, 0};

typedef enum pattern {
    NOTHING,
    SAME,     /* the same bodies move in each tick */
    MIRRORED, /* likewise, but every pose is set */
    ROTATING, /* others move in each tick */
    REPLACED, /* others are removed and added again */
} pattern;

typedef struct capture_case {
    recipe recipe;
    pattern pattern;
    size_t changes;
} capture_case;

typedef struct play {
    const capture_case *setup;
    const scene *scene;
    mirror *mirror;
    still_pose *poses; /* of every body */
    uint64_t tick;
} play;

/* Makes one tick's edits. */
static void edit(play *p)
{
    const capture_case *c = p->setup;
    mirror *m = p->mirror;
    size_t count = p->scene->body_count;
    p->tick++;
    for (size_t i = 0; c->pattern != NOTHING && i < c->changes; i++) {
        /* Steps of a prime that divides no count, so that the bodies are spread over the slots. */
        size_t body =
            (size_t)((i + (c->pattern >= ROTATING ? p->tick * c->changes : 0)) * 7919 % count);
        p->poses[body] = scene_pose_at(p->scene, body, p->tick);
        if (c->pattern == REPLACED) {
            still_body_desc desc = p->scene->bodies[body];
            desc.pose = p->poses[body];
            mirror_require(m, still_world_remove(m->world, m->bodies[body]));
            mirror_require(m, still_world_add(m->world, &desc, &m->bodies[body]));
        } else if (c->pattern != MIRRORED) {
            mirror_require(m, still_world_set_pose(m->world, m->bodies[body], p->poses[body]));
        }
    }
    if (c->pattern == MIRRORED)
        mirror_require(m, still_world_set_poses(m->world, m->bodies, p->poses, count, NULL));
}

static play begin(bench_run *run, const capture_case *c)
{
    bench_items(run, 0);
    play p = {.setup = c, .scene = stage_scene(&c->recipe)};
    p.mirror = mirror_open(p.scene);
    p.poses = NEW_ARRAY(still_pose, p.scene->body_count);
    for (size_t i = 0; i < p.scene->body_count; i++)
        p.poses[i] = p.scene->bodies[i].pose;
    return p;
}

static void end(play *p)
{
    mirror_close(p->mirror);
    free(p->poses);
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Edits and captures, and reports on the captures alone. Returns their mean time. */
static double capture_ticks(bench_run *run, play *p, size_t ticks)
{
    double *times = NEW_ARRAY(double, ticks), mean = 0;
    for (size_t i = 0; i < ticks; i++) {
        edit(p);
        double start = bench_seconds();
        mirror_capture(p->mirror);
        times[i] = bench_seconds() - start;
        mean += times[i] / (double)ticks;
    }
    qsort(times, ticks, sizeof *times, by_value);
    bench_figure(run, "capture", mean);
    bench_figure(run, "median", times[ticks / 2]);
    bench_figure(run, "worst", times[ticks - 1]);
    free(times);
    return mean;
}

/* The best of a few passes, for each ray. */
static double ray_seconds(const recipe *r, mirror *m, size_t count, uint32_t flags)
{
    double best = INFINITY;
    float answers[LONGEST_PASS];
    for (size_t i = 0; i < 8; i++) {
        pass p = questions_pass(r, &scatter, i * count, count);
        p.filter = &(still_filter){.flags = flags};
        double start = bench_seconds();
        still_engine.answer(m, &p, answers);
        best = fmin(best, (bench_seconds() - start) / (double)count);
    }
    return best;
}

static void time_captures(bench_run *run, const void *argument)
{
    play p = begin(run, argument);
    static const size_t tick_counts[] = {
        [NOTHING] = 100000, [SAME] = 10000, [MIRRORED] = 20, [ROTATING] = 1000, [REPLACED] = 1000};
    size_t ticks = tick_counts[p.setup->pattern];
    capture_ticks(run, &p, 5);
    while (bench_next(run))
        capture_ticks(run, &p, ticks);
    end(&p);
}

static void time_churn(bench_run *run, const void *argument)
{
    play p = begin(run, argument);
    bench_figure(run, "ray-before", ray_seconds(&p.setup->recipe, p.mirror, LONGEST_PASS, 0));
    while (bench_next(run))
        capture_ticks(run, &p, 10000);
    bench_figure(run, "ray-after", ray_seconds(&p.setup->recipe, p.mirror, LONGEST_PASS, 0));
    end(&p);
}

static void count_repaying_rays(bench_run *run, const void *argument)
{
    play p = begin(run, argument);
    size_t count = p.scene->body_count;
    double capture = 0;
    capture_ticks(run, &p, 2);
    while (bench_next(run))
        capture = capture_ticks(run, &p, count > 10000 ? 3 : 30);
    double saved =
        ray_seconds(&p.setup->recipe, p.mirror, count > 10000 ? 2 : 64, STILL_LINEAR_SCAN) -
        ray_seconds(&p.setup->recipe, p.mirror, LONGEST_PASS, 0);
    if (saved > 0)
        bench_figure(run, "rays", capture / saved);
    end(&p);
}

/* The world is destroyed before each measurement, so that only what snapshots hold is counted. */
static void weigh_history(bench_run *run, const void *argument)
{
    const still_snapshot *held[128];
    while (bench_next(run)) {
        for (size_t count = 1; count <= COUNT_OF(held); count += COUNT_OF(held) - 1) {
            play p = begin(run, argument);
            for (size_t i = 0; i < count; i++) {
                if (i > 0)
                    edit(&p);
                held[i] = still_snapshot_retain(mirror_capture(p.mirror));
            }
            still_world_destroy(p.mirror->world);
            p.mirror->world = NULL;
            bench_figure(run, count == 1 ? "one" : "all", (double)p.mirror->bytes);
            for (size_t i = 0; i < count; i++)
                still_snapshot_release(held[i]);
            end(&p);
        }
    }
}

/* Moves one body before each cast, and as a baseline casts alone. */
static void time_live_casts(bench_run *run, const void *argument)
{
    play p = begin(run, argument);
    mirror *m = p.mirror;
    const still_ray *rays = questions_pass(&p.setup->recipe, &scatter, 0, QUESTION_COUNT).rays;
    capture_ticks(run, &p, 3);
    for (size_t i = 0; i < p.scene->body_count; i++)
        p.poses[i] = scene_pose_at(p.scene, i, p.tick + 1);
    still_hit hit;
    while (bench_next(run)) {
        double start = bench_seconds();
        for (size_t i = 0; i < p.scene->body_count; i++)
            mirror_require(m, still_raycast(m->snapshot, &rays[i], NULL, &hit));
        double middle = bench_seconds();
        for (size_t i = 0; i < p.scene->body_count; i++) {
            mirror_require(m, still_world_set_pose(m->world, m->bodies[i], p.poses[i]));
            mirror_require(m, still_raycast(still_world_view(m->world), &rays[i], NULL, &hit));
        }
        bench_figure(run, "live", (bench_seconds() - middle) / (double)p.scene->body_count);
        bench_figure(run, "cast", (middle - start) / (double)p.scene->body_count);
    }
    end(&p);
}

/* What can be asked of two neighbouring snapshots. */
static void time_comparisons(bench_run *run, const void *argument)
{
    enum {
        TICKS = 100
    };
    play p = begin(run, argument);
    capture_ticks(run, &p, 20);
    double diff = 0, blend = 0;
    while (bench_next(run)) {
        for (int i = 0; i < TICKS; i++) {
            const still_snapshot *before = still_snapshot_retain(p.mirror->snapshot);
            edit(&p);
            const still_snapshot *after = mirror_capture(p.mirror);
            still_change changes[100];
            size_t written;
            double start = bench_seconds();
            mirror_require(p.mirror,
                           still_snapshot_diff(before, after, changes, 100, &written, NULL));
            double middle = bench_seconds();
            still_snapshot_release(
                needed((void *)still_snapshot_interpolate(before, after, 0.5f, NULL)));
            blend += bench_seconds() - middle;
            diff += middle - start;
            still_snapshot_release(before);
        }
    }
    bench_figure(run, "diff", diff / TICKS);
    bench_figure(run, "interpolate", blend / TICKS);
    end(&p);
}

/* Every body is marked as moving, however few do. */
static const char *add(const char *what, size_t count, bench_body *body, pattern how,
                       size_t changes)
{
    const char *name = bench_name("capture/%s/%zu", what, count);
    capture_case c = {{name, make_bodies, count, 100, NULL}, how, changes};
    bench_add_once(name, body, &c, sizeof c);
    return name;
}

static void compare_figures(const bench_goal *goal, const char *name, const char *top,
                            const char *bottom)
{
    bench_compare(goal, bench_name("%s:%s", name, top), bench_name("%s:%s", name, bottom));
}

static void compare_sizes(const bench_goal *goal, const char *what, const char *figure)
{
    bench_compare(goal, bench_name("capture/%s/1000000:%s", what, figure),
                  bench_name("capture/%s/1000:%s", what, figure));
}

void add_capture_cases(void)
{
    static const char *const patterns[] = {"unchanged", "same", "mirrored", "rotating", "replaced"};
    for (size_t count = 10; count <= 1000000; count *= 10)
        bench_compare(
            &repaid,
            bench_name("%s:rays", add("everything", count, count_repaying_rays, SAME, count)),
            NULL);
    for (size_t count = 1000; count <= 1000000; count *= 1000) {
        for (pattern how = NOTHING; how <= REPLACED; how++)
            add(patterns[how], count, time_captures, how, 100);
        add("compare", count, time_comparisons, SAME, 100);
    }
    for (pattern how = NOTHING; how <= REPLACED; how++)
        compare_sizes(how == NOTHING ? &unchanged : &flat, patterns[how], "capture");
    compare_sizes(&listing, "compare", "diff");

    compare_figures(&held_same, add("held-same", 100000, weigh_history, SAME, 1000), "all", "one");
    compare_figures(&held_other, add("held-rotating", 100000, weigh_history, ROTATING, 1000), "all",
                    "one");
    for (pattern how = ROTATING; how <= REPLACED; how++) {
        const char *name = add(bench_name("churn-%s", patterns[how]), 20000, time_churn, how, 100);
        compare_figures(&even, name, "worst", "median");
        compare_figures(&drift, name, "ray-after", "ray-before");
    }
    compare_figures(&live, add("live", 10000, time_live_casts, SAME, 10000), "live", "cast");
}
