/* Steps of what games add to plain bodies. Each case gives the time for one of those, per step. */
#include "bench/engine.h"
#include "bench/groups.h"
#include "bench/mirror.h"
#include "tests/support/random.h"

enum {
    STEPS = 120,
};

static void add_characters(mirror *m, size_t count)
{
    rng r = {count};
    for (size_t i = 0; i < count; i++) {
        still_character_desc desc = still_character_desc_default();
        desc.position = vec3_add(scene_place(m->scene, i), (still_vec3){0, 1, 0});
        still_body body;
        mirror_require(m, still_world_add_character(m->world, &desc, &body));
        mirror_require(m,
                       still_character_walk(m->world, body, vec3_scale(random_direction(&r), 4)));
    }
}

static still_body add_ball(mirror *m, still_vec3 position, still_vec3 velocity)
{
    still_body_desc desc = still_body_desc_default();
    desc.shape = still_sphere(0.2f);
    desc.pose.position = position;
    desc.motion = STILL_DYNAMIC;
    desc.linear_velocity = velocity;
    still_body body;
    mirror_require(m, still_world_add(m->world, &desc, &body));
    return body;
}

/* Chains of ten, which start level and swing down. */
static void add_links(mirror *m, size_t count)
{
    still_body previous = {0};
    for (size_t i = 0; i < count; i++) {
        size_t chain = i / 10;
        still_joint_desc joint = {.kind = STILL_JOINT_SPHERICAL,
                                  .a = i % 10 ? previous : (still_body){0},
                                  .anchor = {(float)(i % 10) / 2, 50, (float)chain},
                                  .axis = {1, 0, 0}};
        previous = joint.b =
            add_ball(m, vec3_add(joint.anchor, (still_vec3){0.25f, 0, 0}), (still_vec3){0});
        mirror_require(m, still_world_add_joint(m->world, &joint, NULL));
    }
}

static void throw_balls(mirror *m, size_t count, float speed)
{
    rng r = {count};
    for (size_t i = 0; i < count; i++)
        add_ball(m, scene_place(m->scene, i), vec3_scale(random_direction(&r), speed));
}

static void add_debris(mirror *m, size_t count)
{
    throw_balls(m, count, 2);
}

/* Fast enough to need sweeps. */
static void add_shots(mirror *m, size_t count)
{
    throw_balls(m, count, 60);
}

typedef struct gameplay_case {
    const char *name;
    void (*add)(mirror *m, size_t count);
    recipe recipe;
    size_t count;
} gameplay_case;

static void time_gameplay(bench_run *run, const void *argument)
{
    const gameplay_case *c = argument;
    mirror *m = mirror_open(stage_scene(&c->recipe));
    c->add(m, c->count);
    mirror_require(m, still_world_step(m->world, 1.0f / 60));
    while (bench_next(run))
        for (int i = 0; i < STEPS; i++)
            mirror_require(m, still_world_step(m->world, 1.0f / 60));
    bench_items(run, STEPS * c->count);
    mirror_close(m);
}

void add_gameplay_cases(void)
{
    static const bench_goal flat = {"Step of 100 movers: 100,000 static bodies / 1,000", AT_MOST,
                                    0};
    const recipe level = {"level", make_level, 100000, LEVEL_PLAIN, NULL};
    const gameplay_case cases[] = {
        {"step/characters", add_characters, level, 200},
        {"step/joints", add_links, level, 1000},
        {"step/debris", add_debris, level, 1000},
        {"step/shots", add_shots, level, 1000},
        {"step/among-1000", add_debris, {"few", make_bodies, 1000, 0, NULL}, 100},
        {"step/among-100000", add_debris, {"many", make_bodies, 100000, 0, NULL}, 100},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        bench_add_once(cases[i].name, time_gameplay, &cases[i], sizeof *cases);
    bench_compare(&flat, "step/among-100000", "step/among-1000");
}
