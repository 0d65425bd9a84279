/* Calls that make or read a whole object, at two sizes, to show how their time grows. */
#include "bench/engine.h"
#include "bench/groups.h"
#include "bench/heap.h"
#include "bench/mirror.h"
#include "tests/support/random.h"

enum {
    SMALL = 10000,
    LARGE = 10 * SMALL,
};

static const bench_goal growth = {"Time for each element: 100,000 of them / 10,000", AT_MOST, 0};

typedef struct supplies {
    size_t count;
    mirror *mirror;
    still_vec3 *points;
    float *heights;
    still_part *parts;
    still_owner *owners;
    still_saved_world *saved;
} supplies;

static bool made(const still_geometry *geometry)
{
    still_geometry_release(geometry);
    return geometry != NULL;
}

static bool make_hull(const supplies *m)
{
    return made(
        still_hull_create(&(still_hull_desc){.points = m->points, .point_count = m->count}, NULL));
}

static bool make_heightfield(const supplies *m)
{
    still_heightfield_desc desc = {.heights = m->heights,
                                   .count_x = 100,
                                   .count_z = (uint32_t)m->count / 100,
                                   .spacing_x = 1,
                                   .spacing_z = 1};
    return made(still_heightfield_create(&desc, NULL));
}

static bool make_compound(const supplies *m)
{
    return made(still_compound_create(
        &(still_compound_desc){.parts = m->parts, .part_count = m->count}, NULL));
}

static bool hash_snapshot(const supplies *m)
{
    return still_snapshot_hash(m->mirror->snapshot) != 0;
}

static bool read_bodies(const supplies *m)
{
    size_t written;
    bool read = !still_snapshot_bodies(m->mirror->snapshot, m->owners, m->count, &written);
    still_body_info info;
    for (size_t i = 0; i < written; i++)
        read &= !still_snapshot_body(m->mirror->snapshot, m->owners[i], &info);
    return read;
}

static bool copy_world(const supplies *m)
{
    still_world *copy = still_world_from_snapshot(m->mirror->snapshot, NULL, NULL);
    still_world_destroy(copy);
    return copy != NULL;
}

static bool save_world(const supplies *m)
{
    still_saved_world *saved = still_world_save(m->mirror->world);
    still_saved_world_destroy(saved);
    return saved != NULL;
}

static bool restore_world(const supplies *m)
{
    return !still_world_restore(m->mirror->world, m->saved);
}

typedef struct object_case {
    const char *name;
    bool (*call)(const supplies *m);
    size_t count;
} object_case;

static void time_object(bench_run *run, const void *argument)
{
    const object_case *c = argument;
    recipe bodies = {"objects", make_bodies, c->count, 0, NULL};
    supplies m = {.count = c->count,
                  .mirror = stage_world(&bodies, &still_engine),
                  .points = NEW_ARRAY(still_vec3, c->count),
                  .heights = NEW_ARRAY(float, c->count),
                  .parts = NEW_ARRAY(still_part, c->count),
                  .owners = NEW_ARRAY(still_owner, c->count)};
    m.saved = needed(still_world_save(m.mirror->world));
    rng r = {c->count};
    for (size_t i = 0; i < c->count; i++) {
        m.heights[i] = random_between(&r, 0, 1);
        m.points[i] = vec3_scale(random_direction(&r), cbrtf(m.heights[i]));
        m.parts[i] =
            (still_part){m.mirror->scene->bodies[i].shape, m.mirror->scene->bodies[i].pose};
    }

    bool worked = true;
    while (bench_next(run))
        worked &= c->call(&m);
    bench_items(run, c->count);
    bench_check(run, worked, "the call failed");
    still_saved_world_destroy(m.saved);
    free(m.points);
    free(m.heights);
    free(m.parts);
    free(m.owners);
}

void add_object_cases(void)
{
    static const object_case cases[] = {
        {"hull", make_hull, 0},          {"heightfield", make_heightfield, 0},
        {"compound", make_compound, 0},  {"hash", hash_snapshot, 0},
        {"read-bodies", read_bodies, 0}, {"from-snapshot", copy_world, 0},
        {"save", save_world, 0},         {"restore", restore_world, 0},
    };
    for (size_t count = SMALL; count <= LARGE; count *= 10) {
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            object_case c = {bench_name("objects/%zu/%s", count, cases[i].name), cases[i].call,
                             count};
            bench_add(c.name, time_object, &c, sizeof c);
            if (count == LARGE)
                bench_compare(&growth, c.name, bench_name("objects/%d/%s", SMALL, cases[i].name));
        }
    }
}
