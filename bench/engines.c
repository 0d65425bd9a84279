/* Building, moving and stepping, on every engine. */
#include "bench/groups.h"
#include "bench/heap.h"
#include "bench/questions.h"

#include <math.h>

static const bench_goal builds = {"Building: fastest peer / ours", AT_LEAST, 1.5},
                        memory = {"Memory of a mesh: Embree / ours", AT_LEAST, 1},
                        moves = {"Moving and capturing: fastest peer / ours", AT_LEAST, 2},
                        frames = {"A game frame: fastest peer / ours", AT_LEAST, 2},
                        piles = {"Stepping a pile: Jolt / ours", AT_LEAST, 1.8},
                        pyramids = {"Stepping a pyramid: Jolt / ours", AT_LEAST, 2.5},
                        other_piles = {"Stepping each kind of solid: Jolt / ours", AT_LEAST, 1};

typedef struct engine_case {
    recipe recipe;
    const engine *engine;
} engine_case;

static void time_build(bench_run *run, const void *argument)
{
    const engine_case *c = argument;
    const scene *s = stage_scene(&c->recipe);
    while (bench_next(run)) {
        void *world = c->engine->open(s);
        bench_pause(run);
        if (c->engine->bytes)
            bench_figure(run, "bytes",
                         (double)c->engine->bytes(world) / (double)s->primitive_count);
        c->engine->close(world);
        bench_resume(run);
    }
    bench_items(run, s->primitive_count);
}

/* Times only the engine's part of each of `ticks` moves, and what follows it. */
static void play(bench_run *run, const engine_case *c, size_t ticks, size_t question_count)
{
    static const question sight = {"sight", SIGHT, ANYWHERE, 0};
    const scene *s = stage_scene(&c->recipe);
    void *world = c->engine->open(s);
    still_pose *poses = NEW_ARRAY(still_pose, s->moving_count);
    float answers[LONGEST_PASS];
    double seconds = 0;
    questions_pass(&c->recipe, &sight, 0, 0); /* draws them */
    while (bench_next(run)) {
        for (size_t tick = 1; tick <= ticks; tick++) {
            for (size_t i = 0; i < s->moving_count; i++)
                poses[i] = scene_pose_at(s, s->body_count - s->moving_count + i, tick);
            double start = bench_seconds();
            c->engine->move(world, poses);
            for (size_t asked = 0; asked < question_count; asked += LONGEST_PASS) {
                pass p =
                    questions_pass(&c->recipe, &sight, tick * question_count + asked, LONGEST_PASS);
                p.batch = LONGEST_PASS;
                c->engine->answer(world, &p, answers);
            }
            seconds += bench_seconds() - start;
        }
    }
    bench_items(run, 0);
    bench_figure(run, "tick", seconds / (double)ticks);
    c->engine->close(world);
    free(poses);
}

static void time_moves(bench_run *run, const void *argument)
{
    const engine_case *c = argument;
    play(run, c, stage_scene(&c->recipe)->moving_count > 10000 ? 30 : 200, 0);
}

/* Two seconds in which everybody moves, and 4,096 sight lines are checked in each tick. */
static void time_frames(bench_run *run, const void *argument)
{
    play(run, argument, 120, 4096);
}

/* Four seconds, without sleep. The mean height shows whether the engines end alike. */
static void time_steps(bench_run *run, const void *argument)
{
    enum {
        STEPS = 240
    };
    const engine_case *c = argument;
    const scene *s = stage_scene(&c->recipe);
    void *world = c->engine->open(s);
    while (bench_next(run))
        for (int i = 0; i < STEPS; i++)
            c->engine->step(world, 1.0f / 60);
    bench_items(run, STEPS);

    double height = 0;
    for (size_t i = s->body_count - s->moving_count; i < s->body_count; i++)
        height += c->engine->height(world, i) / (double)s->moving_count;
    bench_figure(run, "height", height);
    bench_check(run, height > 0, "bodies fell through the floor");
    c->engine->close(world);
}

/* Lists NAME/ours and NAME/peer/ENGINE, and compares their times, or the given figure. */
static void add_all(const char *name, recipe r, uint32_t shapes, bench_body *body,
                    const bench_goal *goal, const char *figure)
{
    void (*add)(const char *, bench_body *, const void *, size_t) =
        body == time_build ? bench_add : bench_add_once;
    add(bench_name("%s/ours", name), body, &(engine_case){r, &still_engine}, sizeof(engine_case));
    for (const engine *const *peer = peers; *peer; peer++)
        if (!(shapes & ~(*peer)->shapes) && (body != time_steps || (*peer)->step))
            add(bench_name("%s/peer/%s", name, (*peer)->name), body, &(engine_case){r, *peer},
                sizeof(engine_case));
    bench_compare(goal, bench_name("%s/peer/*%s", name, figure),
                  bench_name("%s/ours%s", name, figure));
}

void add_build_cases(recipe r, uint32_t shapes)
{
    const char *name = bench_name("%s/build", r.name);
    add_all(name, r, shapes, time_build, &builds, "");
    if (shapes == 1 << STILL_SHAPE_MESH)
        bench_compare(&memory, bench_name("%s/peer/*:bytes", name),
                      bench_name("%s/ours:bytes", name));
}

void add_frame_cases(recipe r)
{
    add_all(bench_name("%s/frame", r.name), r, 0, time_frames, &frames, ":tick");
}

void add_move_cases(void)
{
    for (size_t count = 1000; count <= 100000; count *= 10) {
        for (int percent = 1; percent <= 100; percent *= 10) {
            recipe r = {bench_name("move/%zu/%d-percent", count, percent), make_bodies, count,
                        percent, NULL};
            add_all(r.name, r, 0, time_moves, &moves, ":tick");
        }
    }
}

void add_step_cases(void)
{
    for (size_t count = 100; count <= 2500; count *= 5) {
        recipe r = {bench_name("step/pile-%zu", count), make_pile, count, 0, NULL};
        add_all(r.name, r, 0, time_steps, &piles, "");
    }
    for (size_t base = 10; base <= 30; base += 20) {
        recipe r = {bench_name("step/pyramid-%zu", base), make_pyramid, base, 0, NULL};
        add_all(r.name, r, 0, time_steps, &pyramids, "");
    }
    for (still_shape_kind kind = STILL_SHAPE_SPHERE; kind <= STILL_SHAPE_COMPOUND; kind++) {
        recipe r = {bench_name("step/%s", shape_names[kind]), make_pile, 300, kind, NULL};
        if (kind != STILL_SHAPE_MESH && kind != STILL_SHAPE_HEIGHTFIELD)
            add_all(r.name, r, 0, time_steps, &other_piles, "");
    }
}
