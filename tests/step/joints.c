/* Joints against closed forms, and their handles. */
#include "tests/step/yard.h"

static still_joint join(still_world *world, still_joint_desc desc)
{
    still_joint handle;
    assert_ok(still_world_add_joint(world, &desc, &handle));
    return handle;
}

static still_joint_state state_of(const still_world *world, still_joint handle)
{
    still_joint_state state;
    assert_ok(still_world_get_joint(world, handle, &state));
    return state;
}

static still_body weight(still_world *world, still_shape shape, still_vec3 position, float mass)
{
    still_body_desc desc = yard_desc(STILL_DYNAMIC, shape, position);
    desc.mass = mass;
    return yard_add(world, desc);
}

static void a_pendulum_keeps_its_period_and_its_swing(void **state)
{
    (void)state;
    const still_joint_kind kinds[] = {STILL_JOINT_REVOLUTE, STILL_JOINT_SPHERICAL,
                                      STILL_JOINT_DISTANCE};
    for (int i = 0; i < 3; i++) {
        still_world *world = yard_world();
        still_vec3 start = {2 * sinf(0.2f), -2 * cosf(0.2f), 0};
        still_body bob = weight(world, still_sphere(0.05f), start, 1);
        join(world,
             (still_joint_desc){.kind = kinds[i], .b = bob, .anchor_b = start, .axis = {0, 0, 1}});
        double crossings[4], last = start.x, widest = 0;
        for (int step = 0, found = 0; found < 4; step++) {
            assert_true(step < 1000);
            yard_run(world, 1);
            double x = yard_position(world, bob).x;
            if (last > 0 && x <= 0)
                crossings[found++] = (step + last / (last - x)) * DT;
            widest = found == 3 ? fmax(widest, x) : widest;
            last = x;
        }
        assert_near((crossings[3] - crossings[0]) / 3,
                    2 * HALF_TURN * sqrt(2 / G) * (1 + 0.04 / 16), 0.005);
        assert_near(widest / start.x, 1, 0.02);
        still_world_destroy(world);
    }
}

static void a_chain_of_ten_holds_its_length(void **state)
{
    (void)state;
    for (int kind = STILL_JOINT_REVOLUTE; kind <= STILL_JOINT_SPHERICAL; kind++) {
        still_world *world = yard_world();
        still_body links[11] = {0};
        for (int i = 1; i <= 10; i++) {
            links[i] =
                weight(world, still_box(V(0.25f, 0.04f, 0.04f)), V(0.5f * i - 0.25f, 0, 0), 1);
            join(world, (still_joint_desc){.kind = kind,
                                           .a = links[i - 1],
                                           .b = links[i],
                                           .anchor = {0.5f * (i - 1), 0, 0},
                                           .axis = {0, 0, 1}});
        }
        for (int step = 0; step < 600; step++) {
            yard_run(world, 1);
            still_vec3 end = ZERO;
            float stretch = 0;
            for (int i = 1; i <= 10; i++) {
                still_pose pose = yard_pose(world, links[i]);
                stretch += vec3_length(vec3_sub(pose_apply(pose, V(-0.25f, 0, 0)), end));
                end = pose_apply(pose, V(0.25f, 0, 0));
            }
            assert_near(stretch / 5, 0, 0.015); /* at its worst as the end whips round */
        }
        still_world_destroy(world);
    }
}

static void a_fixed_joint_bears_a_cantilever(void **state)
{
    still_world *world = *state;
    still_body post = yard_body(world, STILL_STATIC, yard_cube(1), V(-0.5f, 0, 0));
    still_body_desc desc = yard_desc(STILL_DYNAMIC, still_box(V(1, 0.1f, 0.1f)), V(1, 0, 0));
    desc.pose.rotation = yard_turn(V(1, 0, 0), 1);
    desc.mass = 3;
    still_body beam = yard_add(world, desc);
    still_joint weld = join(world, (still_joint_desc){.a = post, .b = beam});
    yard_run(world, 90);
    assert_vec3_near(yard_position(world, beam), V(1, 0, 0), 1e-3);
    assert_vec3_near(state_of(world, weld).force, V(0, 3 * G, 0), 0.05);
    assert_vec3_near(state_of(world, weld).torque, V(0, 0, 3 * G), 0.05);
    assert_true(yard_asleep(world, beam));

    assert_ok(still_world_set_motion(world, post, STILL_KINEMATIC));
    yard_run(world, 90);
    assert_ok(still_world_set_velocity(world, post, V(0, 0, 1), ZERO));
    yard_run(world, 60);
    assert_vec3_near(yard_position(world, beam), V(1, 0, 1), 2e-3);
    assert_ok(still_world_set_enabled(world, post, false));
    yard_run(world, 60);
    assert_true(yard_position(world, beam).y < -4);
}

static void motors_drive_with_their_force_up_to_their_limits(void **state)
{
    still_world *world = *state;
    for (int kind = STILL_JOINT_REVOLUTE; kind <= STILL_JOINT_DISTANCE; kind++) {
        bool turns = kind <= STILL_JOINT_SPHERICAL;
        still_vec3 at = {10.0f * kind, 0, 0};
        float start = kind == STILL_JOINT_DISTANCE ? 2 : 0;
        still_body ball = weight(world, still_sphere(1), at, turns ? 2.5f : 1);
        still_joint handle =
            join(world, (still_joint_desc){.kind = kind,
                                           .b = ball,
                                           .anchor = {at.x, -start, 0},
                                           .anchor_b = at,
                                           .axis = {0, 3, 0},
                                           .limits = {true, start - 1, start + 2, 1},
                                           .motor = {1.5f, 1}});
        yard_run(world, 60);
        assert_near(state_of(world, handle).position, start + 0.5, 0.01);
        yard_run(world, 45);
        assert_near((turns ? yard_spin(world, ball) : yard_velocity(world, ball)).y, 1.5, 1e-3);
        yard_run(world, 60);
        assert_near(state_of(world, handle).position, start + 2, 1e-3);
        assert_ok(still_world_set_joint_motor(world, handle, (still_joint_motor){-9, 100}));
        yard_run(world, 60);
        assert_near(state_of(world, handle).position, start - 1, 2e-3);
        assert_ok(still_world_set_joint_limits(world, handle,
                                               (still_joint_limits){true, start, start, 1}));
        yard_run(world, 60);
        assert_near(state_of(world, handle).position, start, 2e-3);
    }
}

static void a_slider_runs_down_its_axis_and_does_not_turn(void **state)
{
    still_world *world = *state;
    still_body box = weight(world, yard_cube(0.5f), ZERO, 1);
    join(world,
         (still_joint_desc){
             .kind = STILL_JOINT_PRISMATIC, .a = box, .anchor = {1, 1, 1}, .axis = {4, -3, 0}});
    assert_ok(still_world_set_velocity(world, box, V(0, 0, 3), ZERO));
    yard_run(world, 60);
    assert_vec3_near(yard_velocity(world, box), V(0.48f * G, -0.36f * G, 0), 0.02);
    assert_near(yard_pose(world, box).rotation.w, 1, 1e-4);
}

static void a_swing_limit_holds_a_limb_in_its_cone(void **state)
{
    still_world *world = *state;
    still_body limb = weight(world, still_box(V(0.5f, 0.1f, 0.1f)), V(0.5f, 0, 0), 1);
    join(world, (still_joint_desc){.kind = STILL_JOINT_SPHERICAL,
                                   .b = limb,
                                   .axis = {1, 0, 0},
                                   .limits = {true, -0.1f, 0.1f, 0.5f}});
    yard_run(world, 120);
    assert_vec3_near(yard_position(world, limb), V(0.5f * cosf(0.5f), -0.5f * sinf(0.5f), 0), 2e-3);
}

static void a_hinge_works_on_a_body_with_locked_axes(void **state)
{
    still_world *world = *state;
    still_body arm = weight(world, still_box(V(0.5f, 0.1f, 0.1f)), V(0.5f, 0, 0), 1);
    still_body pinned = weight(world, yard_cube(0.1f), V(9, 0, 0), 1);
    assert_ok(still_world_set_locks(world, pinned, 63));
    join(world,
         (still_joint_desc){
             .kind = STILL_JOINT_PRISMATIC, .b = pinned, .axis = {0, 1, 0}, .motor = {1, 100}});
    assert_ok(still_world_set_locks(
        world, arm, STILL_LOCK_LINEAR_Z | STILL_LOCK_ANGULAR_X | STILL_LOCK_ANGULAR_Y));
    still_joint hinge = join(world, (still_joint_desc){.kind = STILL_JOINT_REVOLUTE,
                                                       .b = arm,
                                                       .axis = {0, 0, 1},
                                                       .limits = {true, -1, 0, 0}});
    yard_run(world, 90);
    assert_vec3_near(yard_position(world, pinned), V(9, 0, 0), 0);
    assert_near(state_of(world, hinge).position, -1, 2e-3);
    assert_vec3_near(yard_position(world, arm), V(0.5f * cosf(1), -0.5f * sinf(1), 0), 2e-3);
}

static void joined_bodies_collide_only_if_asked(void **state)
{
    still_world *world = *state;
    still_body floor = yard_floor(world, FLOOR_BOX);
    still_body box = weight(world, yard_cube(0.5f), V(0, 0.5f, 0), 1);
    still_joint_desc rope = {.kind = STILL_JOINT_DISTANCE,
                             .a = floor,
                             .b = box,
                             .anchor = {0, 0.5f, 0},
                             .anchor_b = {0, 0.5f, 0},
                             .limits = {true, 0, 3, 0},
                             .collide = true};
    join(world, rope);
    yard_run(world, 60);
    assert_near(yard_position(world, box).y, 0.5, 1e-3);
    rope.collide = false;
    join(world, rope);
    yard_run(world, 90);
    assert_near(yard_position(world, box).y, -2.5, 1e-3);
}

static void handles_go_stale_with_their_joint_or_its_body(void **state)
{
    still_world *world = *state;
    still_body hook = weight(world, yard_cube(0.1f), ZERO, 1),
               load = weight(world, yard_cube(0.1f), V(0, -1, 0), 1);
    assert_status(still_world_remove_joint(world, (still_joint){0}), STILL_STALE_HANDLE);
    still_joint first = join(world, (still_joint_desc){.b = hook});
    still_joint second = join(world, (still_joint_desc){.a = hook, .b = load});
    assert_ok(still_world_remove_joint(world, first));
    still_joint third = join(world, (still_joint_desc){.b = hook});
    assert_int_equal(third.slot, first.slot);
    assert_status(still_world_remove_joint(world, first), STILL_STALE_HANDLE);
    yard_run(world, 60);
    assert_true(yard_asleep(world, load));
    assert_ok(still_world_remove(world, hook));
    assert_status(still_world_get_joint(world, second, &(still_joint_state){0}),
                  STILL_STALE_HANDLE);
    assert_status(still_world_set_joint_motor(world, third, (still_joint_motor){0}),
                  STILL_STALE_HANDLE);
    yard_run(world, 60);
    assert_true(yard_position(world, load).y < -5);
}

static void bad_joints_name_their_cause(void **state)
{
    still_world *world = *state;
    still_body box = weight(world, yard_cube(1), ZERO, 1), gone = {7, 1};
    const still_vec3 up = {0, 1, 0}, bad = {NAN, 0, 0};
    const struct {
        still_joint_desc desc;
        const char *cause;
    } cases[] = {
        {{.a = box, .b = box}, "itself"},
        {{.kind = STILL_JOINT_FIXED}, "itself"},
        {{.kind = 9, .b = box}, "kind"},
        {{.kind = STILL_JOINT_REVOLUTE, .b = box}, "axis"},
        {{.kind = STILL_JOINT_PRISMATIC, .b = box, .axis = bad}, "axis"},
        {{.kind = STILL_JOINT_SPHERICAL, .b = box, .limits.enabled = true}, "axis"},
        {{.b = box, .anchor = bad}, "anchor"},
        {{.b = box, .anchor_b = bad}, "second anchor"},
        {{.b = box, .motor = {0, 1}}, "fixed"},
        {{.kind = STILL_JOINT_DISTANCE, .b = box}, "needs limits"},
        {{.kind = STILL_JOINT_DISTANCE, .b = box, .limits = {true, -1, 1, 0}}, "limits"},
        {{.kind = STILL_JOINT_REVOLUTE, .b = box, .axis = up, .limits = {true, 1, 0, 0}}, "order"},
        {{.kind = STILL_JOINT_REVOLUTE, .b = box, .axis = up, .limits = {true, 0, 90, 0}},
         "limits"},
        {{.kind = STILL_JOINT_REVOLUTE, .b = box, .axis = up, .motor = {NAN, 1}}, "motor"},
        {{.kind = STILL_JOINT_SPHERICAL, .b = box, .axis = up, .limits = {true, 0, 0, 4}}, "swing"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        still_joint handle = {1, 1};
        assert_status(still_world_add_joint(world, &cases[i].desc, &handle),
                      STILL_INVALID_ARGUMENT);
        assert_mentions(still_world_error(world), cases[i].cause);
        assert_int_equal(handle.generation, 0);
    }
    assert_status(still_world_add_joint(world, &(still_joint_desc){.a = gone, .b = box}, NULL),
                  STILL_STALE_HANDLE);
    assert_status(still_world_add_joint(world, NULL, NULL), STILL_INVALID_ARGUMENT);
    assert_status(still_world_add_joint(NULL, NULL, NULL), STILL_INVALID_ARGUMENT);
    yard_run(world, 1);
    assert_int_equal(yard_stats(world).joints, 0);
    still_joint weld = join(world, (still_joint_desc){.b = box});
    assert_status(still_world_set_joint_motor(world, weld, (still_joint_motor){1, 1}),
                  STILL_INVALID_ARGUMENT);
    assert_status(still_world_get_joint(world, weld, NULL), STILL_INVALID_ARGUMENT);
    assert_status(still_world_remove_joint(NULL, weld), STILL_INVALID_ARGUMENT);
    assert_near(state_of(world, weld).position, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pendulum_keeps_its_period_and_its_swing),
        cmocka_unit_test(a_chain_of_ten_holds_its_length),
        yard_test(a_fixed_joint_bears_a_cantilever),
        space_test(motors_drive_with_their_force_up_to_their_limits),
        yard_test(a_slider_runs_down_its_axis_and_does_not_turn),
        yard_test(a_swing_limit_holds_a_limb_in_its_cone),
        yard_test(a_hinge_works_on_a_body_with_locked_axes),
        yard_test(joined_bodies_collide_only_if_asked),
        yard_test(handles_go_stale_with_their_joint_or_its_body),
        yard_test(bad_joints_name_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
