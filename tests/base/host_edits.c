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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(poses_set_together_act_as_those_set_one_by_one),
        yard_test(a_body_that_is_stopped_while_it_touches_another_rests_on_it_again),
        cmocka_unit_test(a_first_target_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
