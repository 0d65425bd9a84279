/* Free bodies against closed forms, and the calls that act on them. */
#include "lib/step/rotation.h"
#include "tests/step/yard.h"

static void angles_and_turns_agree_with_libm(void **state)
{
    (void)state;
    rng r = {1};
    for (int i = 0; i < 2000; i++) {
        still_vec3 v = random_in_cube(&r, -2, 2);
        assert_near(angle_of(v.y, v.x), atan2((double)v.y, (double)v.x), 1e-6);
        still_vec3 axis = random_direction(&r);
        float angle = random_between(&r, -3, 3);
        still_quat ours = quat_from_turn(vec3_scale(axis, angle)), exact = yard_turn(axis, angle);
        assert_vec3_near(V(ours.x, ours.y, ours.z), V(exact.x, exact.y, exact.z), 5e-6);
        assert_near(ours.w, exact.w, 5e-6);
        assert_vec3_near(turn_from_quat(exact), vec3_scale(axis, angle), 5e-6);
    }
}

static void a_body_falls_half_g_t_squared(void **state)
{
    still_world *world = *state;
    still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(1), ZERO);
    still_body feather = yard_body(world, STILL_DYNAMIC, still_sphere(1), V(5, 0, 0));
    assert_ok(still_world_set_gravity_factor(world, feather, 0.25f));
    yard_run(world, 60);
    assert_near(yard_velocity(world, ball).y, -G, 1e-3);
    assert_near(yard_position(world, ball).y, -G / 2, G * DT / 7); /* first order in a substep */
    assert_near(yard_velocity(world, feather).y, -G / 4, 1e-3);
    assert_int_equal(still_world_stamp(world).tick, 60);
    assert_near(still_world_stamp(world).time, 1, 1e-6);
}

/* The spin that a unit angular impulse gives about an axis is one over the moment of inertia. */
static void check_mass(still_world *world, still_shape shape, double volume, still_vec3 centre,
                       still_vec3 inertia_per_kg)
{
    still_body body = yard_body(world, STILL_DYNAMIC, shape, ZERO);
    still_geometry_release(shape.geometry);
    still_mass mass;
    assert_ok(still_world_get_mass(world, body, &mass));
    assert_near(mass.mass / (1000 * volume), 1, 1e-5);
    assert_vec3_near(mass.centre, centre, 1e-5);
    assert_ok(still_world_apply_impulse(world, body, V(mass.mass, 0, 0)));
    assert_ok(
        still_world_apply_angular_impulse(world, body, vec3_scale(inertia_per_kg, mass.mass)));
    assert_vec3_near(yard_velocity(world, body), V(1, 0, 0), 1e-6);
    assert_vec3_near(yard_spin(world, body), V(1, 1, 1), 1e-4);
}

static void masses_and_inertias_are_those_of_the_tables(void **state)
{
    still_world *world = *state;
    const still_vec3 brick = {13 / 3.0f, 10 / 3.0f, 5 / 3.0f};
    check_mass(world, still_sphere(2), PI * 32 / 3, ZERO, V(1.6f, 1.6f, 1.6f));
    check_mass(world, still_box(V(1, 2, 3)), 48, ZERO, brick);
    check_mass(world, still_cylinder(1, 3), 6 * PI, ZERO, V(3.25f, 0.5f, 3.25f));
    check_mass(world, still_cone(1, 2), PI * 4 / 3, V(0, -1, 0), V(0.75f, 0.3f, 0.75f));
    check_mass(world, still_capsule(1, 1), PI * 10 / 3, ZERO, V(1.21f, 0.46f, 1.21f));
    check_mass(world, still_offset(still_box(V(1, 2, 3)), (still_pose){{4, 5, 6}, QUAT_IDENTITY}),
               48, V(4, 5, 6), brick);

    still_vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = V(i & 1 ? 2 : 0, i & 2 ? 2 : 0, i & 4 ? 2 : 0);
    const still_geometry *hull =
        still_hull_create(&(still_hull_desc){.points = corners, .point_count = 8}, NULL);
    check_mass(world, still_scaled_instance(hull, V(1, -2, 3)), 48, V(1, -2, 3), brick);

    const still_part halves[] = {
        {still_box(V(1, 1, 3)), {{0, 1, 0}, QUAT_IDENTITY}},
        {still_box(V(3, 1, 1)), {{0, -1, 0}, yard_turn(V(0, 1, 0), PI / 2)}}};
    check_mass(world,
               still_instance(still_compound_create(
                   &(still_compound_desc){.parts = halves, .part_count = 2}, NULL)),
               48, ZERO, brick);
}

static void a_given_mass_replaces_the_density(void **state)
{
    still_world *world = *state;
    still_body_desc desc = yard_desc(STILL_DYNAMIC, still_sphere(1), ZERO);
    desc.mass = 5;
    desc.material.density = 0;
    still_body ball = yard_add(world, desc);
    assert_ok(still_world_apply_impulse_at(world, ball, V(10, 0, 0), V(0, 1, 0)));
    assert_vec3_near(yard_velocity(world, ball), V(2, 0, 0), 1e-6);
    assert_vec3_near(yard_spin(world, ball), V(0, 0, -5), 1e-5);
    assert_ok(still_world_set_mass(world, ball, 10));
    assert_ok(still_world_apply_impulse(world, ball, V(10, 0, 0)));
    assert_near(yard_velocity(world, ball).x, 3, 1e-6);
}

static void forces_add_up_and_last_one_step(void **state)
{
    still_world *world = *state;
    still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(1), ZERO);
    assert_ok(still_world_set_mass(world, ball, 5));
    assert_ok(still_world_apply_force(world, ball, V(300, 0, 0)));
    assert_ok(still_world_apply_force_at(world, ball, V(300, 0, 0), V(0, 1, 0)));
    assert_ok(still_world_apply_torque(world, ball, V(120, 0, 0)));
    yard_run(world, 3);
    assert_vec3_near(yard_velocity(world, ball), V(2, 0, 0), 1e-5);
    assert_vec3_near(yard_spin(world, ball), V(1, 0, -2.5f), 1e-5);
}

static void damping_decays_exponentially(void **state)
{
    still_world *world = *state;
    still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(1), ZERO);
    assert_ok(still_world_set_velocity(world, ball, V(10, 0, 0), V(0, 10, 0)));
    assert_ok(still_world_set_damping(world, ball, 1, 2));
    yard_run(world, 60);
    assert_near(yard_velocity(world, ball).x, 10 * exp(-1), 0.02);
    assert_near(yard_spin(world, ball).y, 10 * exp(-2), 0.02);
}

static void a_body_spins_about_its_centre_of_mass(void **state)
{
    still_world *world = *state;
    still_shape shape = still_offset(yard_cube(1), (still_pose){{3, 0, 0}, QUAT_IDENTITY});
    still_body body = yard_body(world, STILL_DYNAMIC, shape, ZERO);
    assert_ok(still_world_set_velocity(world, body, ZERO, V(0, PI, 0)));
    yard_run(world, 60);
    assert_vec3_near(yard_position(world, body), V(6, 0, 0), 1e-3);
}

static void a_kinematic_body_reaches_its_target_and_stays(void **state)
{
    still_world *world = *state;
    still_body body = yard_body(world, STILL_KINEMATIC, yard_cube(1), ZERO);
    still_pose target = {{1, 2, 3}, yard_turn(V(0, 1, 0), 0.5)};
    assert_ok(still_world_move_to(world, body, target));
    yard_run(world, 1);
    assert_vec3_near(yard_velocity(world, body), V(60, 120, 180), 1e-3);
    assert_vec3_near(yard_spin(world, body), V(0, 30, 0), 1e-3);
    yard_run(world, 3);
    still_pose pose = yard_pose(world, body);
    assert_memory_equal(&pose, &target, sizeof pose);
    assert_vec3_near(yard_velocity(world, body), ZERO, 0);
    assert_ok(still_world_set_velocity(world, body, V(1, 0, 0), ZERO));
    yard_run(world, 60);
    assert_vec3_near(yard_position(world, body), V(2, 2, 3), 1e-4);
}

static void a_body_that_was_static_for_a_step_starts_again_from_rest(void **state)
{
    still_world *world = *state;
    still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(1), ZERO);
    assert_ok(still_world_set_velocity(world, ball, V(1, 0, 0), ZERO));
    assert_ok(still_world_set_motion(world, ball, STILL_STATIC));
    yard_run(world, 1);
    assert_ok(still_world_set_motion(world, ball, STILL_DYNAMIC));
    yard_run(world, 1);
    assert_vec3_near(yard_position(world, ball), ZERO, 0);
}

static void a_world_made_from_a_snapshot_steps(void **state)
{
    still_world *world = *state;
    still_body gone = yard_body(world, STILL_DYNAMIC, still_sphere(1), ZERO);
    still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(1), V(0, 3, 0));
    yard_floor(world, FLOOR_MESH);
    assert_ok(still_world_remove(world, gone));
    const still_snapshot *snapshot = still_capture(world);
    still_world *copy = still_world_from_snapshot(snapshot, NULL, NULL);
    still_snapshot_release(snapshot);
    assert_ok(still_world_set_motion(copy, ball, STILL_DYNAMIC));
    yard_run(world, 90);
    yard_run(copy, 90);
    assert_near(yard_position(copy, ball).y, 1, 1e-3);
    assert_int_equal(yard_hash(copy), yard_hash(world));
    still_world_destroy(copy);
}

static void bad_operations_name_their_cause_and_change_nothing(void **state)
{
    still_world *world = *state;
    still_body wall = yard_body(world, STILL_STATIC, yard_cube(1), V(9, 0, 0));
    still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(1), ZERO);
    still_body gone = {ball.slot, ball.generation + 1};
    const still_vec3 bad = {0, NAN, 0}, one = {1, 0, 0};
    uint64_t before = yard_hash(world);
    assert_status(still_world_apply_impulse(world, wall, one), STILL_WRONG_MOTION);
    assert_mentions(still_world_error(world), "static");
    assert_status(still_world_set_velocity(world, wall, one, one), STILL_WRONG_MOTION);
    assert_status(still_world_move_to(world, ball, POSE_IDENTITY), STILL_WRONG_MOTION);
    assert_status(still_world_sleep(world, wall), STILL_WRONG_MOTION);
    assert_status(still_world_wake(world, wall), STILL_WRONG_MOTION);
    assert_status(still_world_apply_force(world, gone, one), STILL_STALE_HANDLE);
    assert_status(still_world_set_mass(world, gone, 1), STILL_STALE_HANDLE);
    assert_status(still_world_get_mass(world, gone, &(still_mass){0}), STILL_STALE_HANDLE);
    assert_status(still_world_is_asleep(world, gone, &(bool){0}), STILL_STALE_HANDLE);
    assert_status(still_world_get_velocity(world, gone, NULL, NULL), STILL_STALE_HANDLE);
    assert_status(still_world_apply_torque(world, ball, bad), STILL_INVALID_ARGUMENT);
    assert_mentions(still_world_error(world), "torque");
    const still_status invalid[] = {
        still_world_apply_force(world, ball, bad),
        still_world_apply_impulse_at(world, ball, one, bad),
        still_world_set_velocity(world, ball, one, bad),
        still_world_set_velocity(world, ball, bad, one),
        still_world_set_mass(world, ball, -1),
        still_world_set_damping(world, ball, 0, NAN),
        still_world_set_locks(world, ball, 1u << 31),
        still_world_set_gravity(world, bad),
        still_world_get_mass(world, ball, NULL),
        still_world_is_asleep(world, ball, NULL),
        still_world_step(world, NAN),
        still_world_step(world, -DT),
        still_world_step(world, INFINITY),
        still_world_step(NULL, DT),
        still_world_apply_force(NULL, ball, one),
        still_world_set_gravity(NULL, one),
        still_world_set_layers_collide(NULL, 1, 1, true),
    };
    for (size_t i = 0; i < sizeof invalid / sizeof invalid[0]; i++)
        assert_status(invalid[i], STILL_INVALID_ARGUMENT);
    assert_status(still_world_step(world, 61), STILL_OVER_LIMIT);
    assert_status(still_world_apply_impulse(world, ball, V(3e38f, 0, 0)), STILL_OVER_LIMIT);
    assert_status(still_world_set_velocity(world, ball, V(2e9f, 0, 0), one), STILL_OVER_LIMIT);
    for (int i = 0; i < 2; i++) {
        still_body_desc fast = yard_desc(STILL_DYNAMIC, still_sphere(1), ZERO);
        *(i ? &fast.angular_velocity : &fast.linear_velocity) = V(0, -2e9f, 0);
        assert_status(still_world_add(world, &fast, NULL), STILL_OVER_LIMIT);
        assert_mentions(still_world_error(world), i ? "angular velocity" : "linear velocity");
    }
    assert_int_equal(still_world_stamp(world).tick, 0);
    assert_ok(still_world_step(world, 0));
    yard_run(world, 2);
    assert_int_equal(still_world_stamp(world).tick, 3);
    assert_int_equal(yard_hash(world), before);
}

static void a_step_refuses_a_dynamic_mesh_and_a_body_with_no_mass(void **state)
{
    still_world *world = *state;
    still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(1), V(0, 5, 0));
    still_body floor = yard_floor(world, FLOOR_MESH);
    assert_ok(still_world_set_motion(world, floor, STILL_DYNAMIC));
    assert_status(still_world_step(world, DT), STILL_INVALID_ARGUMENT);
    assert_mentions(still_world_error(world), "use a hull");
    assert_ok(still_world_set_shape(world, floor, still_sphere(0)));
    assert_status(still_world_step(world, DT), STILL_INVALID_ARGUMENT);
    assert_mentions(still_world_error(world), "no mass");
    assert_near(yard_position(world, ball).y, 5, 0);
    assert_ok(still_world_set_mass(world, floor, 1));
    yard_run(world, 1);
    assert_true(yard_position(world, ball).y < 5);
}

static void a_runaway_is_stopped_and_reported_and_harms_nothing(void **state)
{
    still_world *world = *state;
    yard_floor(world, FLOOR_BOX);
    still_body under = yard_body(world, STILL_DYNAMIC, yard_cube(0.5f), V(0, 0.5f, 0));
    still_body over = yard_body(world, STILL_DYNAMIC, yard_cube(0.5f), V(0, 1.5f, 0));
    still_body far = yard_body(world, STILL_DYNAMIC, still_sphere(1), V(0.99999e12f, 0, 0));
    assert_ok(still_world_set_velocity(world, far, V(1e9f, 0, 0), ZERO));
    assert_ok(still_world_apply_force(world, over, V(0, -3e38f, 0)));
    yard_run(world, 1);
    assert_int_equal(yard_count_events(world, STILL_BODY_STOPPED), 2);
    assert_vec3_near(yard_velocity(world, far), ZERO, 0);
    assert_near(yard_position(world, far).x, 0.99999e12f, 0);
    assert_ok(still_world_apply_torque(world, over, V(3e38f, 0, 0)));
    yard_run(world, 1);
    assert_int_equal(yard_count_events(world, STILL_BODY_STOPPED), 1);
    yard_run(world, 30);
    assert_vec3_near(yard_position(world, under), V(0, 0.5f, 0), 2e-3);
    assert_vec3_near(yard_position(world, over), V(0, 1.5f, 0), 2e-3);
}

static void a_body_that_spins_past_the_limit_within_a_step_is_stopped(void **state)
{
    still_world *world = *state;
    still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(1), ZERO);
    assert_ok(still_world_set_mass(world, ball, 2.5f));
    assert_ok(still_world_add_joint(
        world, &(still_joint_desc){.kind = STILL_JOINT_SPHERICAL, .b = ball}, NULL));
    assert_ok(still_world_apply_torque(world, ball, V(1e11f, 0, 0)));
    yard_run(world, 1);
    assert_int_equal(yard_count_events(world, STILL_BODY_STOPPED), 1);
    assert_vec3_near(yard_spin(world, ball), ZERO, 0);
    assert_near(yard_pose(world, ball).rotation.w, 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(angles_and_turns_agree_with_libm),
        yard_test(a_body_falls_half_g_t_squared),
        space_test(masses_and_inertias_are_those_of_the_tables),
        space_test(a_given_mass_replaces_the_density),
        space_test(forces_add_up_and_last_one_step),
        space_test(damping_decays_exponentially),
        space_test(a_body_spins_about_its_centre_of_mass),
        yard_test(a_kinematic_body_reaches_its_target_and_stays),
        space_test(a_body_that_was_static_for_a_step_starts_again_from_rest),
        yard_test(a_world_made_from_a_snapshot_steps),
        space_test(bad_operations_name_their_cause_and_change_nothing),
        yard_test(a_step_refuses_a_dynamic_mesh_and_a_body_with_no_mass),
        yard_test(a_runaway_is_stopped_and_reported_and_harms_nothing),
        space_test(a_body_that_spins_past_the_limit_within_a_step_is_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
