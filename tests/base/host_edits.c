/* The host edits a world that it also steps. */
#include "tests/step/yard.h"
#include "tests/support/allocator.h"

enum {
    CRATES = 6
};

static still_world *rest_crates(still_body crates[CRATES])
{
    still_world *world = yard_world();
    yard_floor(world, FLOOR_BOX);
    for (int i = 0; i < CRATES; i++)
        crates[i] = yard_body(world, STILL_DYNAMIC, yard_cube(0.5f), V(2 * (float)i - 5, 0.5f, 0));
    yard_run(world, 120);
    assert_true(yard_asleep(world, crates[0]));
    return world;
}

static void poses_set_together_act_as_those_set_one_by_one(void **state)
{
    (void)state;
    still_body crates[CRATES];
    still_world *together = rest_crates(crates), *singly = rest_crates(crates);
    for (int round = 0; round < 3; round++) {
        still_pose poses[CRATES];
        for (int i = 0; i < CRATES; i++) {
            poses[i] = yard_pose(singly, crates[i]);
            poses[i].position.y += i % 2 ? 3 : 0;
            assert_ok(still_world_set_pose(singly, crates[i], poses[i]));
        }
        assert_ok(still_world_set_poses(together, crates, poses, CRATES, NULL));
        assert_true(yard_asleep(together, crates[0]) && !yard_asleep(together, crates[1]));
        yard_run(together, 150);
        yard_run(singly, 150);
        assert_near(yard_position(together, crates[1]).y, 0.5, 0.02);
        assert_int_equal(yard_hash(together), yard_hash(singly));
    }
    still_world_destroy(together);
    still_world_destroy(singly);
}

static void a_body_that_is_stopped_while_it_touches_another_rests_on_it_again(void **state)
{
    still_world *world = *state;
    yard_floor(world, FLOOR_BOX);
    still_body crate = yard_body(world, STILL_DYNAMIC, yard_cube(0.5f), V(0, 0.5f, 0));
    yard_run(world, 5);
    assert_ok(still_world_apply_force(world, crate, V(1e20f, 0, 0)));
    yard_run(world, 1);
    assert_int_equal(yard_count_events(world, STILL_BODY_STOPPED), 1);
    yard_run(world, 30);
    assert_vec3_near(yard_position(world, crate), V(0, 0.5f, 0), 0.02);
}

static void a_first_target_survives_each_failed_allocation(void **state)
{
    (void)state;
    still_status status = STILL_OUT_OF_MEMORY;
    size_t turn = 0;
    for (; status != STILL_OK; turn++) {
        test_heap heap;
        test_heap_init(&heap);
        still_world *world =
            still_world_create(&(still_world_desc){.allocator = &heap.allocator}, NULL);
        still_body lift = yard_body(world, STILL_KINEMATIC, yard_cube(1), ZERO);
        test_heap_fail_after(&heap, turn, true);
        status = still_world_move_to(world, lift, (still_pose){V(0, 2, 0), QUAT_IDENTITY});
        assert_status(status, heap.failures > 0 ? STILL_OUT_OF_MEMORY : STILL_OK);
        test_heap_stop_failing(&heap);
        yard_run(world, 1);
        assert_near(yard_position(world, lift).y, status == STILL_OK ? 2 : 0, 1e-5);
        still_world_destroy(world);
        assert_int_equal(heap.live_bytes, 0);
    }
    assert_true(turn > 1);
}

static void a_contact_begins_at_one_millimetre_and_ends_past_four(void **state)
{
    still_world *world = *state;
    yard_floor(world, FLOOR_BOX);
    still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(1), ZERO);
    static const struct {
        float gap;
        size_t begins, ends;
    } stages[] = {{0.003f, 0, 0}, {0.0005f, 1, 0}, {0.003f, 0, 0}, {0.006f, 0, 1}};
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        still_pose pose = {V(0, 1 + stages[i].gap, 0), QUAT_IDENTITY};
        assert_ok(still_world_set_pose(world, ball, pose));
        yard_run(world, 1);
        assert_int_equal(yard_count_events(world, STILL_CONTACT_BEGIN), stages[i].begins);
        assert_int_equal(yard_count_events(world, STILL_CONTACT_END), stages[i].ends);
    }
}

static void bodies_that_only_a_joint_connects_sleep_and_wake_as_one(void **state)
{
    still_world *world = *state;
    still_joint_desc rod = {STILL_JOINT_DISTANCE, .anchor_b = V(9, 0, 0)};
    rod.a = yard_body(world, STILL_DYNAMIC, still_sphere(1), rod.anchor);
    rod.b = yard_body(world, STILL_DYNAMIC, still_sphere(1), rod.anchor_b);
    assert_ok(still_world_add_joint(world, &rod, NULL));
    assert_ok(still_world_sleep(world, rod.a));
    assert_true(yard_asleep(world, rod.b));
    assert_ok(still_world_wake(world, rod.b));
    assert_false(yard_asleep(world, rod.a));
}

static void a_rollback_brings_back_the_gravity(void **state)
{
    still_world *world = *state;
    still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(1), ZERO);
    still_saved_world *saved = still_world_save(world);
    assert_ok(still_world_set_gravity(world, V(5, 0, 0)));
    assert_ok(still_world_restore(world, saved));
    still_saved_world_destroy(saved);
    yard_run(world, 1);
    assert_vec3_near(yard_velocity(world, ball), V(0, (float)-G * DT, 0), 1e-6);
}

static void a_rollback_undoes_a_teleport_that_came_back(void **state)
{
    still_world *world = *state;
    still_body ball = yard_body(world, STILL_KINEMATIC, still_sphere(1), ZERO);
    const still_pose aside = {V(2, 0, 0), QUAT_IDENTITY};
    const still_snapshot *before = still_capture(world);
    still_saved_world *saved = still_world_save(world);
    assert_ok(still_world_teleport(world, ball, aside));
    assert_ok(still_world_teleport(world, ball, POSE_IDENTITY));
    assert_ok(still_world_restore(world, saved));
    assert_ok(still_world_set_pose(world, ball, aside));
    const still_snapshot *after = still_capture(world);

    const still_snapshot *between = still_snapshot_interpolate(before, after, 0.5f, NULL);
    still_hit hit;
    assert_ok(still_nearest(between, V(9, 0, 0), 9, NULL, &hit));
    assert_near(hit.point.x, 2, 1e-5); /* the move is blended */
    still_snapshot_release(between);
    still_snapshot_release(after);
    still_snapshot_release(before);
    still_saved_world_destroy(saved);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(poses_set_together_act_as_those_set_one_by_one),
        yard_test(a_body_that_is_stopped_while_it_touches_another_rests_on_it_again),
        cmocka_unit_test(a_first_target_survives_each_failed_allocation),
        space_test(a_contact_begins_at_one_millimetre_and_ends_past_four),
        space_test(bodies_that_only_a_joint_connects_sleep_and_wake_as_one),
        yard_test(a_rollback_brings_back_the_gravity),
        yard_test(a_rollback_undoes_a_teleport_that_came_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
