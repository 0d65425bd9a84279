/* A recording carries a hash of its writer's answers, and whoever reads it must get the same.
 *
 *     test_exchange                 writes one and reads it back
 *     test_exchange --write FILE    only writes
 *     test_exchange FILE...         reads those of other builds, for tools/cross/run
 */
#include "tests/support/check.h"
#include "tests/volumes/random_scene.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    BODIES = 60,
    STEPS = 40,
    STEPS_PER_FRAME = 10,
    RAYS = 1024,
    VOLUMES = 48,
    ANSWERS_USER = 1000, /* whose name is the hash */
};

static char **arguments;

/* Owner tokens differ between processes, so they stay out. */
static uint64_t hash_hit(uint64_t hash, const still_hit *hit)
{
    const float reals[] = {hit->distance, hit->point.x,  hit->point.y, hit->point.z, hit->normal.x,
                           hit->normal.y, hit->normal.z, hit->u,       hit->v};
    const uint64_t names[] = {hit->found, hit->started_inside, hit->back_face,
                              hit->user,  hit->part,           hit->triangle};
    return XXH64(names, sizeof names, XXH64(reals, sizeof reals, hash));
}

static uint64_t hash_answers(uint64_t hash, const still_snapshot *frame)
{
    static still_ray rays[RAYS];
    static still_hit hits[RAYS];
    rng r = {7};
    for (size_t i = 0; i < RAYS; i++) {
        rays[i] = (still_ray){.origin = random_in_cube(&r, -8, 8), .reach = 40};
        rays[i].direction = i % 8 ? random_direction(&r) : (still_vec3){0, -1, 0};
    }
    assert_ok(still_raycast_batch(frame, rays, RAYS, NULL, hits));
    size_t found = 0;
    for (size_t i = 0; i < RAYS; i++) {
        found += hits[i].found;
        hash = hash_hit(hash, &hits[i]);
    }
    assert_true(found > RAYS / 8);

    for (size_t i = 0; i < VOLUMES; i++) {
        still_sweep sweep = {.shape = still_cone(0.3f, 0.4f),
                             .pose = {rays[i].origin, random_rotation(&r)},
                             .direction = rays[i].direction,
                             .reach = 10};
        assert_ok(still_raycast(frame, &rays[i], NULL, &hits[0]));
        assert_ok(still_shapecast(frame, &sweep, NULL, &hits[1]));
        assert_ok(still_nearest(frame, rays[i].origin, 10, NULL, &hits[2]));
        for (int k = 0; k < 3; k++)
            hash = hash_hit(hash, &hits[k]);
    }
    return hash ^ still_snapshot_hash(frame);
}

/* Solids of every kind fall among static shapes of every kind. */
static still_world *create_world(plain_shapes *shapes)
{
    still_world *world = still_world_create(NULL, NULL);
    rng r = {3};
    for (uint32_t i = 0; i < BODIES; i++) {
        still_body_desc body = still_body_desc_default();
        body.motion = i % 2 ? STILL_DYNAMIC : STILL_STATIC;
        uint32_t kinds = i % 2 ? KINDS_SOLID : KINDS_ALL;
        body.pose = random_pose(&r, 6);
        body.shape = random_shape(&r, shapes, kinds, kinds, i % 2 ? 1 : 3, body.pose);
        body.user = i;
        assert_ok(still_world_add(world, &body, NULL));
    }
    return world;
}

static void write_recording(const char *path)
{
    plain_shapes shapes = {0};
    still_world *world = create_world(&shapes);
    still_recorder *recorder =
        still_recorder_create(path, &(still_recorder_desc){.overwrite = true}, NULL);
    assert_non_null(recorder);
    uint64_t hash = 0;
    for (int step = 0; step <= STEPS; step++) {
        assert_ok(still_world_step(world, 1.0f / 60));
        if (step % STEPS_PER_FRAME != 0)
            continue;
        const still_snapshot *frame = still_capture(world);
        assert_ok(still_recorder_append(recorder, frame, NULL));
        hash = hash_answers(hash, frame);
        still_snapshot_release(frame);
    }
    char name[32];
    (void)snprintf(name, sizeof name, "%" PRIu64, hash);
    assert_ok(still_recorder_set_name(recorder, ANSWERS_USER, name, NULL));
    assert_ok(still_recorder_close(recorder, NULL));
    still_world_destroy(world);
    plain_shapes_free(&shapes);
}

static void read_recording(const char *path)
{
    still_error error;
    still_recording *recording = still_recording_open(path, NULL, &error);
    assert_string_equal(error.message, "");
    assert_ok(still_recording_verify(recording, NULL, NULL, NULL));
    assert_int_equal(still_recording_frame_count(recording), STEPS / STEPS_PER_FRAME + 1);
    for (int isa = 0; use_isa(isa); isa++) {
        uint64_t hash = 0;
        for (size_t i = 0; i < still_recording_frame_count(recording); i++) {
            const still_snapshot *frame = still_recording_frame(recording, i, NULL);
            hash = hash_answers(hash, frame);
            still_snapshot_release(frame);
        }
        char name[32];
        (void)snprintf(name, sizeof name, "%" PRIu64, hash);
        assert_string_equal(name, still_recording_name(recording, ANSWERS_USER));
    }
    still_recording_close(recording);
}

static void a_reader_gets_the_answers_that_the_writer_got(void **state)
{
    (void)state;
    if (!arguments[0]) {
        write_recording("exchange.still");
        read_recording("exchange.still");
        assert_int_equal(remove("exchange.still"), 0);
    } else if (strcmp(arguments[0], "--write") == 0) {
        write_recording(arguments[1]);
    } else {
        for (char **path = arguments; *path; path++)
            read_recording(*path);
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    arguments = argv + 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_gets_the_answers_that_the_writer_got),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
