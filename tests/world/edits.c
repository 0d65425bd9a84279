/* Editing the live world. */
#include "lib/world/world.h"
#include "tests/world/yard.h"

static void assert_refused(yard *y, still_status status, still_status expected, const char *cause)
{
    assert_status(status, expected);
    assert_mentions(still_world_error(y->world), cause);
}

static void a_freed_slot_is_used_first_with_a_new_generation(void **state)
{
    yard *y = *state;
    still_body first = add_ball(y, 0, 0, 0), second = add_ball(y, 2, 0, 0);
    assert_int_equal(first.slot, 0);
    assert_int_equal(second.slot, 1);
    assert_ok(still_world_remove(y->world, first));
    still_body third = add_ball(y, 4, 0, 0);
    assert_int_equal(third.slot, 0);
    assert_int_not_equal(third.generation, first.generation);
    assert_int_equal(add_ball(y, 6, 0, 0).slot, 2);
}

static void a_slot_that_has_had_every_generation_is_retired(void **state)
{
    yard *y = *state;
    add_ball(y, 0, 0, 0);
    body_record old;
    record_copy(&old, world_record(y->world, 0));
    old.generation = UINT32_MAX;
    assert_ok(still_world_put(y->world, &old));
    assert_ok(still_world_remove(y->world, (still_body){0, UINT32_MAX}));
    assert_int_equal(add_ball(y, 0, 0, 0).slot, 1);
}

static void assert_every_call_gives(still_world *world, still_body body, still_status expected)
{
    still_pose pose;
    still_body_desc desc;
    const still_status statuses[] = {
        still_world_remove(world, body),
        still_world_set_shape(world, body, still_sphere(1)),
        still_world_set_material(world, body, (still_material){0}),
        still_world_set_layers(world, body, 2),
        still_world_set_user(world, body, 2),
        still_world_set_enabled(world, body, false),
        still_world_set_sensor(world, body, true),
        still_world_set_motion(world, body, STILL_DYNAMIC),
        still_world_set_pose(world, body, POSE_IDENTITY),
        still_world_teleport(world, body, POSE_IDENTITY),
        still_world_get_pose(world, body, &pose),
        still_world_get_body(world, body, &desc),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        assert_status(statuses[i], expected);
    assert_near(pose.rotation.w, 0, 0);
    assert_int_equal(desc.layers, 0);
}

static void stale_handles_are_refused_and_change_nothing(void **state)
{
    yard *y = *state;
    still_body reused = add_ball(y, 0, 0, 0), freed = add_ball(y, 1, 0, 0);
    assert_ok(still_world_remove(y->world, reused));
    add_ball(y, 2, 0, 0);
    assert_ok(still_world_remove(y->world, freed));
    uint64_t hash = live_hash(y);
    const still_body stale[] = {reused, freed, {0, 0}, {1, 0}, {UINT32_MAX, 1}, {2, 1}};
    for (size_t i = 0; i < sizeof stale / sizeof *stale; i++)
        assert_every_call_gives(y->world, stale[i], STILL_STALE_HANDLE);
    assert_mentions(still_world_error(y->world), "generation 1 in slot 2");
    assert_int_equal(live_hash(y), hash);
}

static void null_is_refused_or_ignored(void **state)
{
    yard *y = *state;
    still_body body = add_ball(y, 0, 0, 0), resolved;
    assert_string_equal(still_world_error(y->world), "");
    assert_every_call_gives(NULL, body, STILL_INVALID_ARGUMENT);
    const still_status invalid = STILL_INVALID_ARGUMENT;
    assert_status(still_world_add(NULL, NULL, NULL), invalid);
    assert_status(still_world_resolve(NULL, (still_owner){0}, &resolved), invalid);
    assert_refused(y, still_world_add(y->world, NULL, NULL), invalid, "descriptor is NULL");
    assert_refused(y, still_world_get_pose(y->world, body, NULL), invalid, "pose is NULL");
    assert_refused(y, still_world_get_body(y->world, body, NULL), invalid, "descriptor is NULL");
    assert_refused(y, still_world_set_poses(y->world, &body, NULL, 1, NULL), invalid, "poses");
    assert_refused(y, still_world_set_poses(y->world, NULL, NULL, 1, NULL), invalid, "bodies");
    assert_refused(y, still_world_resolve(y->world, (still_owner){0}, NULL), invalid, "body");
    assert_refused(y, still_world_restore(y->world, NULL), invalid, "saved state");
    assert_ok(still_world_set_poses(y->world, NULL, NULL, 0, NULL));
    assert_null(still_capture(NULL));
    assert_null(still_world_view(NULL));
    assert_null(still_world_save(NULL));
    assert_mentions(still_world_error(NULL), "NULL");
    still_world_set_stamp(NULL, (still_stamp){1, 1});
    assert_int_equal(still_world_stamp(NULL).tick, 0);
    still_world_trim(NULL);
    still_world_destroy(NULL);
    still_saved_world_destroy(NULL);
}

static void a_bad_body_is_refused_with_its_cause(void **state)
{
    yard *y = *state;
    still_body body = {1, 1};
#define REFUSED(change, expected, cause)                                             \
    do {                                                                             \
        still_body_desc desc = ball_at(0, 0, 0);                                     \
        desc.change;                                                                 \
        assert_refused(y, still_world_add(y->world, &desc, &body), expected, cause); \
    } while (0)
    REFUSED(shape.size.x = -1, STILL_INVALID_ARGUMENT, "-1");
    REFUSED(pose.position.y = NAN, STILL_INVALID_ARGUMENT, "position");
    REFUSED(pose.position.y = 2e12f, STILL_OVER_LIMIT, "limit");
    REFUSED(pose.rotation.w = 0.99f, STILL_INVALID_ARGUMENT, "unit quaternion");
    REFUSED(motion = (still_motion)3, STILL_INVALID_ARGUMENT, "motion 3");
    REFUSED(material.density = -1, STILL_INVALID_ARGUMENT, "density -1");
    REFUSED(mass = -2, STILL_INVALID_ARGUMENT, "mass -2");
    REFUSED(linear_velocity.x = INFINITY, STILL_INVALID_ARGUMENT, "linear velocity");
    REFUSED(angular_velocity.x = NAN, STILL_INVALID_ARGUMENT, "angular velocity");
    REFUSED(linear_damping = NAN, STILL_INVALID_ARGUMENT, "linear damping");
    REFUSED(angular_damping = INFINITY, STILL_INVALID_ARGUMENT, "angular damping");
    REFUSED(gravity_factor = NAN, STILL_INVALID_ARGUMENT, "gravity factor");
    REFUSED(locks = 64, STILL_INVALID_ARGUMENT, "0x40");
#undef REFUSED
    assert_int_equal(body.generation, 0);
    assert_int_equal(still_snapshot_slot_count(keep_capture(y)), 0);
    assert_refused(y, still_world_set_slot_count(y->world, STILL_MAX_BODIES + 1), STILL_OVER_LIMIT,
                   "at most 16000000");
}

static void bad_edits_are_refused_and_change_nothing(void **state)
{
    yard *y = *state;
    still_world *w = y->world;
    still_body body = add_ball(y, 0, 0, 0);
    uint64_t hash = live_hash(y);
    const still_status invalid = STILL_INVALID_ARGUMENT;
    assert_refused(y, still_world_set_shape(w, body, still_sphere(-3)), invalid, "-3");
    assert_refused(y, still_world_set_material(w, body, (still_material){.friction = NAN}), invalid,
                   "friction");
    assert_refused(y, still_world_set_motion(w, body, (still_motion)7), invalid, "motion 7");
    assert_refused(y, still_world_teleport(w, body, (still_pose){0}), invalid, "rotation");
    assert_int_equal(live_hash(y), hash);
}

static void a_bad_world_is_refused_with_its_cause(void **state)
{
    (void)state;
    const still_allocator hollow = {0};
    const still_executor idle = {0};
    const still_world_desc descs[] = {{.gravity = {NAN, 0, 0}},
                                      {.substep_count = STILL_MAX_SUBSTEPS + 1},
                                      {.allocator = &hollow},
                                      {.executor = &idle}};
    const char *const causes[] = {"gravity", "65 substeps", "allocator", "executor"};
    for (int i = 0; i < 4; i++) {
        still_error error;
        assert_null(still_world_create(&descs[i], &error));
        assert_mentions(error.message, causes[i]);
    }
}

static void setting_poses_is_all_or_none_wherever_the_bad_one_lies(void **state)
{
    enum {
        COUNT = 19
    };
    yard *y = *state;
    scatter_balls(y, COUNT);
    uint64_t hash = live_hash(y);
    const still_pose bad[] = {pose_at(0, 0, NAN),
                              pose_at(-2e12f, 0, 0),
                              {{0, 0, 0}, {0, 0, 0, 1.01f}},
                              {{0, 0, 0}, {NAN, 0, 0, 1}},
                              POSE_IDENTITY};
    const still_status expected[] = {STILL_INVALID_ARGUMENT, STILL_OVER_LIMIT,
                                     STILL_INVALID_ARGUMENT, STILL_INVALID_ARGUMENT,
                                     STILL_STALE_HANDLE};
    for (int isa = 0; use_isa(isa); isa++) {
        for (uint32_t trial = 0; trial < 5 * COUNT; trial++) {
            still_body bodies[COUNT];
            still_pose poses[COUNT];
            for (uint32_t i = 0; i < COUNT; i++) {
                bodies[i] = (still_body){i, i >= trial / 5 && trial % 5 == 4 ? 2 : 1};
                poses[i] = i == trial / 5 ? bad[trial % 5] : scattered_pose(y);
            }
            size_t failed;
            assert_status(still_world_set_poses(y->world, bodies, poses, COUNT, &failed),
                          expected[trial % 5]);
            assert_int_equal(failed, trial / 5);
        }
    }
    assert_int_equal(live_hash(y), hash);
}

enum {
    MOVERS = 43
};

/* The same bodies, which the last capture saw move. */
typedef struct parade {
    still_body bodies[MOVERS];
    still_pose poses[MOVERS];
} parade;

static still_status march(yard *y, parade *p, uint32_t first, uint32_t end, size_t *failed)
{
    parade next = *p;
    for (uint32_t i = first; i < end; i++)
        next.poses[i] = scattered_pose(y);
    still_status status = still_world_set_poses(y->world, next.bodies + first, next.poses + first,
                                                end - first, failed);
    if (status == STILL_OK)
        *p = next;
    return status;
}

/* Both the world and a new capture have the poses. */
static void assert_parade(yard *y, const parade *p)
{
    const still_snapshot *snapshot = still_capture(y->world);
    for (uint32_t i = 0; i < MOVERS; i++) {
        still_pose pose;
        assert_ok(still_world_get_pose(y->world, p->bodies[i], &pose));
        assert_memory_equal(&pose.position, &p->poses[i].position, sizeof pose.position);
        pose = info_of(snapshot, p->bodies[i]).pose;
        assert_memory_equal(&pose.position, &p->poses[i].position, sizeof pose.position);
    }
    still_snapshot_release(snapshot);
}

static parade start_parade(yard *y)
{
    parade p = {0};
    scatter_balls(y, 4 * MOVERS);
    keep_capture(y);
    for (uint32_t i = 0; i < MOVERS; i++)
        p.bodies[i] = (still_body){4 * i, 1};
    assert_ok(march(y, &p, 0, MOVERS, NULL));
    assert_parade(y, &p);
    return p;
}

static void the_same_movers_may_be_split_over_calls_or_refused_anywhere(void **state)
{
    yard *y = *state;
    parade p = start_parade(y);
    for (int isa = 0; use_isa(isa); isa++) {
        for (uint32_t at = 0; at < MOVERS; at++) {
            size_t failed;
            p.bodies[at].generation++;
            assert_status(march(y, &p, 0, MOVERS, &failed), STILL_STALE_HANDLE);
            assert_int_equal(failed, at);
            p.bodies[at].generation--;
            assert_parade(y, &p);

            assert_ok(march(y, &p, 0, at, NULL));
            assert_ok(march(y, &p, at, MOVERS, NULL));
            assert_parade(y, &p);
        }
    }
}

/* A freed slot's record keeps its last generation, and its place among the movers. */
static void a_mover_that_was_removed_before_the_last_capture_is_refused(void **state)
{
    yard *y = *state;
    parade p = start_parade(y);
    assert_ok(march(y, &p, 0, MOVERS, NULL));
    assert_ok(still_world_remove(y->world, p.bodies[10]));
    keep_capture(y);
    uint64_t hash = live_hash(y);
    size_t failed;
    assert_status(march(y, &p, 0, MOVERS, &failed), STILL_STALE_HANDLE);
    assert_int_equal(failed, 10);
    assert_int_equal(live_hash(y), hash);
}

static void a_mirror_of_many_unchanged_poses_is_checked_and_obeyed(void **state)
{
    enum {
        COUNT = 600
    };
    static still_body bodies[COUNT];
    static still_pose poses[COUNT];
    yard *y = *state;
    scatter_balls(y, COUNT);
    keep_capture(y);
    for (uint32_t i = 0; i < COUNT; i++) {
        bodies[i] = (still_body){i, 1};
        assert_ok(still_world_get_pose(y->world, bodies[i], &poses[i]));
    }
    assert_ok(still_world_set_poses(y->world, bodies, poses, COUNT, NULL));
    uint64_t hash = live_hash(y);

    /* Away and back within one call; and back after another kind of edit. */
    assert_ok(still_world_teleport(y->world, bodies[3], POSE_IDENTITY));
    bodies[0] = bodies[1];
    assert_ok(still_world_set_poses(y->world, bodies, poses, COUNT, NULL));
    assert_int_equal(live_hash(y), hash);

    assert_ok(still_world_remove(y->world, bodies[9]));
    const still_body stale[] = {bodies[9], {9, 0}, {COUNT, 1}};
    for (size_t i = 0, failed; i < 3; i++) {
        bodies[9] = stale[i];
        assert_status(still_world_set_poses(y->world, bodies, poses, COUNT, &failed),
                      STILL_STALE_HANDLE);
        assert_int_equal(failed, 9);
    }
}

static void the_last_of_several_poses_for_one_body_counts(void **state)
{
    yard *y = *state;
    still_body body = add_ball(y, 1, 0, 0);
    keep_capture(y);
    const still_body bodies[] = {body, body, body};
    const still_pose poses[] = {pose_at(2, 0, 0), pose_at(3, 0, 0), pose_at(1, 0, 0)};
    size_t failed;
    assert_ok(still_world_set_poses(y->world, bodies, poses, 3, &failed));
    assert_int_equal(failed, 3);
    assert_near(info_of(keep_capture(y), body).pose.position.x, 1, 0);
}

static void a_pose_that_is_read_back_and_set_again_keeps_its_bits(void **state)
{
    yard *y = *state;
    still_body body = add_ball(y, 0, 0, 0);
    still_pose given = {{-0.0f, 1, 2}, {0.5003f, 0.5f, -0.5f, 0.5f}}, once, twice;
    assert_ok(still_world_set_pose(y->world, body, given));
    assert_ok(still_world_get_pose(y->world, body, &once));
    assert_near(quat_length_squared(once.rotation), 1, 1e-6);
    assert_true(signbit(once.position.x));
    assert_ok(still_world_set_pose(y->world, body, once));
    assert_ok(still_world_get_pose(y->world, body, &twice));
    assert_memory_equal(&once, &twice, sizeof once);
}

static void a_body_reads_back_as_it_was_described(void **state)
{
    yard *y = *state;
    still_body plain = add_ball(y, 0, 0, 0), body;
    still_body_desc desc = ball_at(1, 2, 3), read;
    assert_ok(still_world_get_body(y->world, plain, &read));
    assert_near(read.gravity_factor, 1, 0);
    desc.shape = still_offset(desc.shape, pose_at(0, 4, 0));
    desc.motion = STILL_DYNAMIC;
    desc.sensor = desc.bullet = true;
    desc.linear_velocity.z = 5;
    desc.group = 6;
    assert_ok(still_world_add(y->world, &desc, &body));
    scatter_balls(y, 100);
    assert_ok(still_world_get_body(y->world, body, &read));
    assert_int_equal(read.shape.kind, STILL_SHAPE_SPHERE);
    assert_near(read.shape.offset.position.y, 4, 0);
    assert_near(read.linear_velocity.z, 5, 0);
    assert_true(read.motion == STILL_DYNAMIC && read.sensor && read.bullet && read.group == 6);
    assert_ok(still_world_get_body(y->world, plain, &read));
    assert_true(read.motion == STILL_STATIC && read.enabled && !read.bullet);
}

static void setting_what_is_already_there_adds_nothing_to_a_capture(void **state)
{
    yard *y = *state;
    still_body_desc desc = ball_at(1, 2, 3);
    desc.shape = still_offset(desc.shape, pose_at(0, 4, 0));
    still_body body;
    assert_ok(still_world_add(y->world, &desc, &body));
    keep_capture(y);
    const body_record *before = world_record(y->world, 0);
    assert_ok(still_world_set_shape(y->world, body, desc.shape));
    assert_ok(still_world_set_pose(y->world, body, desc.pose));
    assert_ok(still_world_teleport(y->world, body, desc.pose));
    assert_ok(still_world_set_material(y->world, body, desc.material));
    assert_ok(still_world_set_layers(y->world, body, desc.layers));
    assert_ok(still_world_set_enabled(y->world, body, true));
    assert_ok(still_world_set_motion(y->world, body, STILL_KINEMATIC));
    keep_capture(y);
    assert_ptr_equal(world_record(y->world, 0), before);
}

enum {
    SCRIPT_LENGTH = 12
};

static still_status run_step(yard *y, int step, still_saved_world **saved)
{
    const still_body body = {0, 1};
    still_body_desc desc = ball_at((float)step, 0, 0);
    desc.shape = still_offset(desc.shape, pose_at(0, (float)step + 1, 0));
    desc.mass = (float)step;
    const still_snapshot *snapshot;
    switch (step) {
    case 0:
    case 1:
        return still_world_add(y->world, &desc, NULL);
    case 3:
        return still_world_set_shape(y->world, body, desc.shape);
    case 4:
        return (*saved = still_world_save(y->world)) ? STILL_OK : STILL_OUT_OF_MEMORY;
    case 5:
        return still_world_view(y->world) ? STILL_OK : STILL_OUT_OF_MEMORY;
    case 7:
        return still_world_remove(y->world, (still_body){1, 1});
    case 9:
        return still_world_restore(y->world, *saved);
    case 11:
        return still_world_teleport(y->world, body, desc.pose);
    default:
        snapshot = still_capture(y->world);
        return snapshot && keep(y, snapshot) ? STILL_OK : STILL_OUT_OF_MEMORY;
    }
}

/* Returns the hash at the end, and whether anything failed. */
static uint64_t run_script(size_t successes, bool for_ever, bool *failed)
{
    void *state;
    assert_int_equal(yard_setup(&state), 0);
    yard *y = state;
    still_world_destroy(y->world);
    test_heap_fail_after(&y->heap, successes, for_ever);
    still_error error;
    while (!(y->world = still_world_create(&y->desc, &error))) {
        assert_status(error.status, STILL_OUT_OF_MEMORY);
        test_heap_stop_failing(&y->heap);
    }
    still_saved_world *saved = NULL;
    for (int step = 0; step < SCRIPT_LENGTH; step++) {
        still_status status = run_step(y, step, &saved);
        if (status != STILL_OK) {
            assert_refused(y, status, STILL_OUT_OF_MEMORY, "out of memory");
            test_heap_stop_failing(&y->heap);
            assert_ok(run_step(y, step, &saved));
        }
    }
    test_heap_stop_failing(&y->heap);
    uint64_t hash = live_hash(y);
    for (size_t i = 0; i < y->kept_count; i++)
        hash = hash * 3 + still_snapshot_hash(y->kept[i]);
    *failed = y->heap.failures > 0;
    still_saved_world_destroy(saved);
    assert_int_equal(yard_teardown(&state), 0);
    return hash;
}

static void each_failed_allocation_leaves_the_world_as_it_was(void **state)
{
    (void)state;
    bool failed;
    uint64_t expected = run_script(1000, false, &failed);
    size_t successes = 0;
    do {
        assert_int_equal(run_script(successes, false, &failed), expected);
        assert_int_equal(run_script(successes++, true, &failed), expected);
    } while (failed);
    assert_true(successes > 15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(a_freed_slot_is_used_first_with_a_new_generation),
        yard_test(a_slot_that_has_had_every_generation_is_retired),
        yard_test(stale_handles_are_refused_and_change_nothing),
        yard_test(null_is_refused_or_ignored),
        yard_test(a_bad_body_is_refused_with_its_cause),
        yard_test(bad_edits_are_refused_and_change_nothing),
        cmocka_unit_test(a_bad_world_is_refused_with_its_cause),
        yard_test(setting_poses_is_all_or_none_wherever_the_bad_one_lies),
        yard_test(the_same_movers_may_be_split_over_calls_or_refused_anywhere),
        yard_test(a_mover_that_was_removed_before_the_last_capture_is_refused),
        yard_test(a_mirror_of_many_unchanged_poses_is_checked_and_obeyed),
        yard_test(the_last_of_several_poses_for_one_body_counts),
        yard_test(a_pose_that_is_read_back_and_set_again_keeps_its_bits),
        yard_test(a_body_reads_back_as_it_was_described),
        yard_test(setting_what_is_already_there_adds_nothing_to_a_capture),
        cmocka_unit_test(each_failed_allocation_leaves_the_world_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
