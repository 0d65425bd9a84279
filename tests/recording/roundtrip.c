/* What is written comes back, and costs what changed. */
#include "tests/recording/fixture.h"
#include "tests/support/allocator.h"
#include "tests/support/random.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define FIRST_TICK 0x100000000u

static void frames_come_back_in_every_order(void **state)
{
    match *m = *state;
    still_recording *recording = tape_open(&m->closed);
    for (size_t from = 0; from < MATCH_FRAMES; from++) {
        for (size_t to = 0; to < MATCH_FRAMES; to++) {
            assert_frame_is(recording, from, m->frames[from]);
            assert_frame_is(recording, to, m->frames[to]);
        }
    }
    still_recording_close(recording);
}

static void a_frame_outlives_its_recording_and_gives_the_same_hits(void **state)
{
    match *m = *state;
    rng r = {1};
    size_t found = 0;
    for (size_t index = 0; index < MATCH_FRAMES; index++) {
        still_recording *recording = tape_open(&m->closed);
        const still_snapshot *frame = still_recording_frame(recording, index, NULL);
        still_recording_close(recording);
        for (int i = 0; i < 1000; i++) {
            still_ray ray = {.origin = random_in_cube(&r, -6, 6), .reach = 100};
            ray.direction = random_direction(&r);
            still_hit hit, expected;
            assert_ok(still_raycast(frame, &ray, NULL, &hit));
            assert_ok(still_raycast(m->frames[index], &ray, NULL, &expected));
            assert_int_equal(hit.found, expected.found);
            assert_memory_equal(&hit.distance, &expected.distance, 7 * sizeof(float));
            assert_memory_equal(&hit.user, &expected.user, sizeof hit - offsetof(still_hit, user));
            found += hit.found;
        }
        still_snapshot_release(frame);
    }
    assert_true(found > 1000);
}

static void the_golden_file_of_version_1_opens_whole(void **state)
{
    still_recording *recording = still_recording_open(GOLDEN_FOLDER "/version1.still", NULL, NULL);
    assert_non_null(recording);
    assert_holds_match(recording, *state, MATCH_FRAMES);
    assert_ok(still_recording_verify(recording, NULL, NULL, NULL));
    assert_string_equal(still_recording_name(recording, 1), "ball");
    assert_string_equal(still_recording_name(recording, UINT64_MAX), "=caf\xc3\xa9");
    still_recording_info info = still_recording_get_info(recording);
    assert_int_equal(info.version, 1);
    assert_false(info.torn);
    assert_int_equal(info.ignored_bytes, 0);
    assert_int_equal(info.whole_frame_count, 2);
    assert_int_equal(info.geometry_count, MATCH_GEOMETRIES);
    assert_int_equal(info.name_count, 2);
    still_recording_close(recording);
}

static void a_repeated_tick_finds_its_last_frame(void **state)
{
    match *m = *state;
    still_recording *recording = tape_open(&m->closed);
    size_t index = 0;
    still_error error;
    assert_ok(still_recording_find_tick(recording, FIRST_TICK + 6, &index, &error));
    assert_int_equal(index, 3);
    assert_ok(still_recording_find_tick(recording, FIRST_TICK + 18, &index, &error));
    assert_int_equal(index, 10);
    assert_status(still_recording_find_tick(recording, 0, &index, &error), STILL_EXPIRED);
    assert_status(still_recording_find_tick(recording, FIRST_TICK + 19, &index, &error),
                  STILL_EXPIRED);
    assert_status(still_recording_find_tick(recording, FIRST_TICK + 21, &index, &error),
                  STILL_NOT_YET);
    assert_mentions(error.message, "from 4294967296 to 4294967316");
    assert_int_equal(index, 0);

    size_t calls = m->closed.calls;
    still_stamp stamp;
    assert_ok(still_recording_stamp(recording, 11, &stamp, &error));
    assert_int_equal(stamp.tick, FIRST_TICK + 20);
    assert_near(stamp.time, 1.375, 0);
    assert_int_equal(m->closed.calls, calls);
    assert_status(still_recording_stamp(recording, 12, &stamp, &error), STILL_INVALID_ARGUMENT);
    assert_mentions(error.message, "no frame 12");
    assert_int_equal(stamp.tick, 0);
    still_recording_close(recording);
}

static void a_fingerprint_follows_the_frames_up_to_it(void **state)
{
    match *m = *state;
    still_recording *whole = tape_open(&m->closed);
    tape t = tape_empty();
    still_recorder *recorder = tape_record(&t);
    assert_ok(still_recorder_set_name(recorder, 1, "ball", NULL));
    static const size_t frames[] = {0, 1, 1, 3, 4};
    for (size_t i = 0; i < 5; i++)
        assert_ok(still_recorder_append(recorder, m->frames[frames[i]], NULL));
    still_recording *parted = tape_open(&t);
    for (size_t count = 0; count <= 5; count++) {
        assert_int_equal(still_recording_fingerprint(parted, count) ==
                             still_recording_fingerprint(whole, count),
                         count <= 2);
    }
    assert_int_equal(still_recording_fingerprint(parted, 6), 0);
    assert_int_equal(still_recording_fingerprint(NULL, 1), 0);
    still_recording_close(parted);
    still_recording_close(whole);
    assert_ok(still_recorder_close(recorder, NULL));
    tape_free(&t);
}

static void the_last_name_for_each_user_id_is_kept(void **state)
{
    const match *m = *state;
    tape t = tape_empty();
    still_recorder *recorder = tape_record(&t);
    char expected[200][16] = {{0}};
    rng r = {2};
    for (int i = 0; i < 500; i++) {
        uint32_t user = random_below(&r, 200);
        (void)snprintf(expected[user], sizeof expected[user], "n%d", i);
        assert_ok(still_recorder_set_name(recorder, user, expected[user], NULL));
        if (i % 100 == 0)
            assert_ok(still_recorder_append(recorder, m->frames[0], NULL));
    }
    assert_ok(still_recorder_close(recorder, NULL));

    still_recording *recording = tape_open(&t);
    size_t listed = 0;
    uint64_t listed_user = 0;
    for (uint64_t user = 0; user < 200; user++) {
        if (!expected[user][0]) {
            assert_null(still_recording_name(recording, user));
            continue;
        }
        assert_string_equal(still_recording_name(recording, user), expected[user]);
        assert_string_equal(still_recording_name_at(recording, listed++, &listed_user),
                            expected[user]);
        assert_int_equal(listed_user, user);
    }
    assert_null(still_recording_name_at(recording, listed, NULL));
    still_recording_close(recording);
    tape_free(&t);
}

static void names_may_be_empty_or_as_long_as_the_limit(void **state)
{
    (void)state;
    static char name[STILL_MAX_NAME_LENGTH + 2];
    memset(name, 'x', STILL_MAX_NAME_LENGTH + 1);
    tape t = tape_empty();
    still_recorder *recorder = tape_record(&t);
    assert_status(still_recorder_set_name(recorder, 1, name, NULL), STILL_OVER_LIMIT);
    assert_ok(still_recorder_set_name(recorder, 3, "", NULL));
    assert_ok(still_recorder_set_name(recorder, 2, name + 1, NULL));
    assert_ok(still_recorder_close(recorder, NULL));

    still_recording *recording = tape_open(&t);
    assert_null(still_recording_name(recording, 1));
    assert_string_equal(still_recording_name(recording, 2), name + 1);
    assert_string_equal(still_recording_name(recording, 3), "");
    still_recording_close(recording);
    tape_free(&t);
}

static void a_recording_may_have_no_frames_or_no_bodies(void **state)
{
    (void)state;
    still_world *world = still_world_create(NULL, NULL);
    const still_snapshot *empty = still_capture(world);
    for (size_t count = 0; count < 3; count++) {
        tape t = tape_empty();
        still_recorder *recorder = tape_record(&t);
        for (size_t i = 0; i < count; i++)
            assert_ok(still_recorder_append(recorder, empty, NULL));
        assert_ok(still_recorder_close(recorder, NULL));

        still_recording *recording = tape_open(&t);
        assert_int_equal(still_recording_frame_count(recording), count);
        assert_false(still_recording_get_info(recording).torn);
        assert_null(still_recording_name(recording, 0));
        size_t index;
        assert_status(still_recording_find_tick(recording, 0, &index, NULL),
                      count > 0 ? STILL_OK : STILL_NOT_YET);
        if (count > 0)
            assert_frame_is(recording, index, empty);
        still_recording_close(recording);
        tape_free(&t);
    }
    still_snapshot_release(empty);
    still_world_destroy(world);
}

/* Edits that name a freed slot fail, which is as good as any other edit. */
static void edit_at_random(still_world *world, still_body *bodies, size_t count, rng *r)
{
    still_body *body = &bodies[random_below(r, count)];
    still_shape shape = still_sphere((float)(1 + random_below(r, 2)));
    if (random_below(r, 3) == 0)
        shape = still_offset(shape, random_pose(r, 1));
    uint32_t what = random_below(r, 12), value = random_below(r, 3);
    if (what < 3) {
        (void)still_world_remove(world, *body);
        if (what > 0)
            *body = add_body(world, shape, random_in_cube(r, -9, 9), value);
    } else if (what < 7) {
        (void)(what == 3 ? still_world_teleport : still_world_set_pose)(world, *body,
                                                                        random_pose(r, 9));
    } else if (what < 9) {
        (void)(what == 7 ? still_world_set_enabled : still_world_set_sensor)(world, *body, value);
    } else if (what == 9) {
        (void)still_world_set_shape(world, *body, shape);
    } else if (what == 10) {
        (void)still_world_set_layers(world, *body, value);
    } else {
        (void)still_world_set_material(world, *body, (still_material){1, 0, 1, value});
    }
}

enum {
    RANDOM_FRAMES = 400,
    RANDOM_BODIES = 60,
};

/* Mostly the next capture; also a rollback, an old frame, a blend, or a frame of another world. */
static void play_at_random(const match *m, const still_snapshot **frames, rng *r)
{
    still_world *world = still_world_create(NULL, NULL);
    still_body bodies[RANDOM_BODIES] = {{0}};
    still_saved_world *saved = still_world_save(world);
    const still_snapshot *latest = still_capture(world);
    for (size_t i = 0; i < RANDOM_FRAMES; i++) {
        uint32_t what = random_below(r, 40);
        if (what == 0)
            assert_ok(still_world_restore(world, saved));
        if (what == 1) {
            still_saved_world_destroy(saved);
            saved = still_world_save(world);
        }
        for (uint32_t edits = random_below(r, 20); edits > 0; edits--)
            edit_at_random(world, bodies, RANDOM_BODIES, r);
        const still_snapshot *before = latest;
        latest = still_capture(world);
        if (what == 2)
            frames[i] = still_snapshot_retain(m->frames[random_below(r, MATCH_FRAMES)]);
        else if (what == 3 && i > 0)
            frames[i] = still_snapshot_retain(frames[random_below(r, i)]);
        else if (what == 4)
            frames[i] = still_snapshot_interpolate(before, latest, 0.25f, NULL);
        else
            frames[i] = still_snapshot_retain(latest);
        still_snapshot_release(before);
    }
    still_snapshot_release(latest);
    still_saved_world_destroy(saved);
    still_world_destroy(world);
}

static void random_edits_rollbacks_and_other_worlds_come_back(void **state)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        rng r = {seed};
        const still_snapshot *frames[RANDOM_FRAMES];
        play_at_random(*state, frames, &r);
        tape t = tape_empty();
        still_recorder *recorder = tape_record(&t);
        for (size_t i = 0; i < RANDOM_FRAMES; i++)
            assert_ok(still_recorder_append(recorder, frames[i], NULL));
        assert_ok(still_recorder_close(recorder, NULL));

        still_recording *recording = tape_open(&t);
        for (size_t i = 0; i < 2 * (size_t)RANDOM_FRAMES; i++) {
            size_t index = i < RANDOM_FRAMES ? i : random_below(&r, RANDOM_FRAMES);
            assert_frame_is(recording, index, frames[index]);
        }
        still_recording_close(recording);
        tape_free(&t);
        for (size_t i = 0; i < RANDOM_FRAMES; i++)
            still_snapshot_release(frames[i]);
    }
}

static void a_teleport_is_not_blended_between_frames(void **state)
{
    match *m = *state;
    still_recording *recording = tape_open(&m->closed);
    for (size_t index = 2; index < MATCH_FRAMES - 1; index++) {
        const still_snapshot *from = still_recording_frame(recording, index, NULL);
        const still_snapshot *to = still_recording_frame(recording, index + 1, NULL);
        const still_snapshot *blend = still_snapshot_interpolate(from, to, 0.5f, NULL);
        const still_snapshot *expected =
            still_snapshot_interpolate(m->frames[index], m->frames[index + 1], 0.5f, NULL);
        assert_same_frame(blend, expected);
        const still_snapshot *held[] = {from, to, blend, expected};
        for (size_t i = 0; i < 4; i++)
            still_snapshot_release(held[i]);
    }
    still_recording_close(recording);
}

enum {
    CROWD = 500,
    MOVERS = 5,
    LONG_MATCH = 5000,
};

static still_pose crowd_pose(size_t tick, size_t mover)
{
    return (still_pose){{(float)tick, (float)mover, 1}, {0, 0, 0, 1}};
}

static still_world *make_crowd(void)
{
    still_world *world = still_world_create(NULL, NULL);
    for (size_t i = 0; i < CROWD; i++)
        add_body(world, still_sphere(1), (still_vec3){(float)i, 0, 0}, i);
    return world;
}

static const still_snapshot *move_crowd(still_world *world, size_t tick)
{
    for (uint32_t i = 0; i < MOVERS; i++)
        assert_ok(still_world_set_pose(world, (still_body){i, 1}, crowd_pose(tick, i)));
    still_world_set_stamp(world, (still_stamp){tick, 0});
    return still_capture(world);
}

static void assert_crowd_at(still_recording *recording, size_t tick)
{
    const still_snapshot *frame = still_recording_frame(recording, tick, NULL);
    still_owner owner;
    still_body_info info;
    assert_ok(still_snapshot_find(frame, (still_body){MOVERS - 1, 1}, &owner));
    assert_ok(still_snapshot_body(frame, owner, &info));
    assert_vec3_near(info.pose.position, crowd_pose(tick, MOVERS - 1).position, 0);
    assert_int_equal(still_snapshot_stamp(frame).tick, tick);
    still_snapshot_release(frame);
}

static void size_follows_change_and_a_seek_reads_a_bounded_amount(void **state)
{
    (void)state;
    still_world *world = make_crowd();
    tape t = tape_empty();
    still_recorder *recorder = tape_record(&t);
    size_t whole_frame = 0;
    for (size_t tick = 0; tick < LONG_MATCH; tick++) {
        const still_snapshot *frame = move_crowd(world, tick);
        assert_ok(still_recorder_append(recorder, frame, NULL));
        still_snapshot_release(frame);
        whole_frame = tick == 0 ? t.size : whole_frame;
    }
    assert_ok(still_recorder_close(recorder, NULL));
    still_world_destroy(world);
    /* For each frame: a header, its copy in a list, 15 bytes a mover, and a third on top. */
    assert_true(t.size < LONG_MATCH * (44 + (44 + 15 * MOVERS) * 4 / 3) + whole_frame);

    t.calls = 0;
    still_recording *recording = tape_open(&t);
    assert_true(t.calls < 20);
    for (size_t tick = LONG_MATCH - 1; tick > 97; tick -= 97) {
        t.bytes_read = 0;
        assert_crowd_at(recording, tick);
        assert_true(t.bytes_read < 4 * whole_frame + 3 * (size_t)8192);
    }
    assert_ok(still_recording_verify(recording, NULL, NULL, NULL));
    still_recording_close(recording);

    t.size--; /* with no end mark, the scan has to step over the lists */
    recording = tape_open(&t);
    assert_int_equal(still_recording_frame_count(recording), LONG_MATCH);
    assert_crowd_at(recording, LONG_MATCH - 1);
    still_recording_close(recording);
    tape_free(&t);
}

static const still_geometry *make_terrain(uint32_t side, float corner_height)
{
    float *heights = calloc((size_t)side * side, sizeof *heights);
    assert_non_null(heights);
    heights[0] = corner_height;
    still_heightfield_desc desc = {
        .heights = heights, .count_x = side, .count_z = side, .spacing_x = 1, .spacing_z = 1};
    const still_geometry *terrain = still_heightfield_create(&desc, NULL);
    free(heights);
    return terrain;
}

/* One body, which in frame i is a new terrain of the design i % designs. */
static tape record_terrains(uint32_t side, int frames, int designs)
{
    still_world *world = still_world_create(NULL, NULL);
    still_body ground = add_body(world, still_sphere(1), (still_vec3){0, 0, 0}, 0);
    tape t = tape_empty();
    still_recorder *recorder = tape_record(&t);
    for (int i = 0; i < frames; i++) {
        const still_geometry *terrain = make_terrain(side, (float)(i % designs));
        assert_ok(still_world_set_shape(world, ground, still_instance(terrain)));
        still_geometry_release(terrain);
        const still_snapshot *frame = still_capture(world);
        assert_ok(still_recorder_append(recorder, frame, NULL));
        still_snapshot_release(frame);
    }
    assert_ok(still_recorder_close(recorder, NULL));
    still_world_destroy(world);
    return t;
}

static void assert_terrain_design(still_recording *recording, size_t index, size_t design)
{
    const still_snapshot *frame = still_recording_frame(recording, index, NULL);
    assert_near(still_snapshot_bounds(frame).max.y, (double)design, 0.01);
    still_snapshot_release(frame);
}

static void equal_geometry_is_stored_once(void **state)
{
    (void)state;
    tape t = record_terrains(2, 300, 100);
    still_recording *recording = tape_open(&t);
    assert_int_equal(still_recording_get_info(recording).geometry_count, 100);
    for (size_t i = 0; i < 300; i++)
        assert_terrain_design(recording, i, i % 100);
    still_recording_close(recording);
    tape_free(&t);
}

static void a_reader_lets_go_of_geometry_that_no_frame_uses(void **state)
{
    (void)state;
    const uint32_t side = 512;
    const int count = 30;
    const still_geometry *terrain = make_terrain(side, 0);
    size_t all_bytes = count * still_geometry_bytes(terrain);
    still_geometry_release(terrain);

    tape t = record_terrains(side, count, count);
    test_heap heap;
    test_heap_init(&heap);
    still_recording_desc desc = {.allocator = &heap.allocator};
    still_recording *recording = still_recording_open_memory(t.bytes, t.size, &desc, NULL);
    for (size_t i = 0; i < (size_t)count; i++)
        assert_terrain_design(recording, i, i);
    assert_true(heap.live_bytes < all_bytes * 3 / 4);
    assert_terrain_design(recording, 1, 1);
    still_recording_close(recording);
    assert_int_equal(heap.live_bytes, 0);
    tape_free(&t);
}

typedef struct errand {
    still_recorder *recorder;
    const still_snapshot *frame;
    still_status status;
} errand;

static void *append_and_release(void *data)
{
    errand *e = data;
    e->status = still_recorder_append(e->recorder, e->frame, NULL);
    still_snapshot_release(e->frame);
    return NULL;
}

static void another_thread_appends_while_the_world_moves_on(void **state)
{
    (void)state;
    still_world *world = make_crowd();
    tape t = tape_empty();
    errand e = {tape_record(&t), move_crowd(world, 0), STILL_OK};
    for (size_t tick = 1; tick <= 100; tick++) {
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, append_and_release, &e), 0);
        const still_snapshot *next = move_crowd(world, tick);
        assert_int_equal(pthread_join(thread, NULL), 0);
        assert_ok(e.status);
        e.frame = next;
    }
    still_snapshot_release(e.frame);
    still_world_destroy(world);
    assert_ok(still_recorder_close(e.recorder, NULL));

    still_recording *recording = tape_open(&t);
    for (size_t tick = 0; tick < 100; tick++)
        assert_crowd_at(recording, tick);
    still_recording_close(recording);
    tape_free(&t);
}

/* Given a path, writes the match there: the golden file for a new format version. */
static int write_golden_file(const char *path)
{
    void *state = NULL;
    match_setup(&state);
    const match *m = state;
    FILE *file = fopen(path, "wb");
    bool worked = file && fwrite(m->closed.bytes, m->closed.size, 1, file) == 1;
    return file && fclose(file) == 0 && worked ? 0 : 1;
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_come_back_in_every_order),
        cmocka_unit_test(a_frame_outlives_its_recording_and_gives_the_same_hits),
        cmocka_unit_test(the_golden_file_of_version_1_opens_whole),
        cmocka_unit_test(a_repeated_tick_finds_its_last_frame),
        cmocka_unit_test(a_fingerprint_follows_the_frames_up_to_it),
        cmocka_unit_test(the_last_name_for_each_user_id_is_kept),
        cmocka_unit_test(names_may_be_empty_or_as_long_as_the_limit),
        cmocka_unit_test(a_recording_may_have_no_frames_or_no_bodies),
        cmocka_unit_test(random_edits_rollbacks_and_other_worlds_come_back),
        cmocka_unit_test(a_teleport_is_not_blended_between_frames),
        cmocka_unit_test(size_follows_change_and_a_seek_reads_a_bounded_amount),
        cmocka_unit_test(equal_geometry_is_stored_once),
        cmocka_unit_test(a_reader_lets_go_of_geometry_that_no_frame_uses),
        cmocka_unit_test(another_thread_appends_while_the_world_moves_on),
    };
    if (argc > 1)
        return write_golden_file(argv[1]);
    return cmocka_run_group_tests(tests, match_setup, match_teardown);
}
