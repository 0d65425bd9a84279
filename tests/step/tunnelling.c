/* Fast bodies and thin obstacles. */
#include "tests/step/yard.h"

static still_body add_wall(still_world *world, still_motion motion, bool is_mesh, float x)
{
    still_shape shape =
        is_mesh ? yard_sheet(V(0, 500, 0), V(0, 0, 500)) : still_box(V(0.005f, 500, 500));
    still_body wall = yard_body(world, motion, shape, V(x, 0, 0));
    still_geometry_release(shape.geometry);
    return wall;
}

static void a_small_ball_at_200_metres_a_second_stays_between_thin_walls(void **state)
{
    (void)state;
    rng r = {11};
    for (int trial = 0; trial < 200; trial++) {
        still_world *world = yard_world();
        add_wall(world, STILL_STATIC, trial % 2, -0.7f);
        add_wall(world, STILL_KINEMATIC, trial % 2, 0.7f);
        float start = trial < 4 ? 0.67f : random_between(&r, -0.67f, 0.67f);
        still_body_desc desc = yard_desc(STILL_DYNAMIC, still_sphere(0.025f), V(start, 0, 0));
        desc.material.restitution = trial % 3 / 2.0f;
        desc.linear_velocity = vec3_scale(trial < 20 ? V(1, 0, 0) : random_direction(&r), 200);
        still_body ball = yard_add(world, desc);
        for (int step = 0; step < 40; step++) {
            yard_run(world, 1);
            assert_near(yard_position(world, ball).x, 0, 0.69);
        }
        if (trial < 20 && trial % 3 != 1)
            assert_near(fabsf(yard_velocity(world, ball).x), trial % 3 == 2 ? 200 : 0, 1.1);
        still_world_destroy(world);
    }
}

static void no_spinning_solid_passes_a_sheet(void **state)
{
    (void)state;
    rng r = {12};
    for (int trial = 0; trial < 30 * SOLID_KINDS; trial++) {
        still_world *world = yard_world();
        add_wall(world, STILL_STATIC, true, 0);
        still_body_desc desc =
            yard_desc(STILL_DYNAMIC, yard_solid(trial % SOLID_KINDS), V(-2, 0, 0));
        desc.pose.rotation = random_rotation(&r);
        desc.linear_velocity.x = random_between(&r, 10, 300);
        desc.angular_velocity = random_in_cube(&r, -60, 60);
        still_body body = yard_add(world, desc);
        still_geometry_release(desc.shape.geometry);
        still_mass mass;
        assert_ok(still_world_get_mass(world, body, &mass));
        for (int step = 0; step < 30; step++) {
            yard_run(world, 1);
            assert_true(pose_apply(yard_pose(world, body), mass.centre).x < 0);
        }
        still_world_destroy(world);
    }
}

static still_shape rod_of_kind(int kind, float radius, float half)
{
    if (kind < 3)
        return kind == 0   ? still_capsule(radius, half)
               : kind == 1 ? still_cylinder(radius, half)
                           : still_box(V(radius, half, radius));
    still_vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = V(i & 1 ? radius : -radius, i & 2 ? half : -half, i & 4 ? radius : -radius);
    return still_instance(
        still_hull_create(&(still_hull_desc){.points = corners, .point_count = 8}, NULL));
}

static void the_tip_of_a_spinning_rod_does_not_stay_through_a_floor(void **state)
{
    (void)state;
    rng r = {14};
    still_world *world = yard_world();
    yard_floor(world, FLOOR_MESH);
    int judged = 0;
    for (int trial = 0; trial < 200; trial++) {
        float radius = random_between(&r, 0.01f, 0.03f), half = random_between(&r, 0.3f, 1);
        still_body_desc desc =
            yard_desc(STILL_DYNAMIC, rod_of_kind(trial % 4, radius, half), V(0, 1.1f, 0));
        desc.pose.rotation = random_rotation(&r);
        desc.linear_velocity.y = random_between(&r, -30, 0);
        desc.angular_velocity = random_in_cube(&r, -40, 40);
        desc.angular_damping = desc.linear_damping = 2;
        still_body rod = yard_add(world, desc);
        still_geometry_release(desc.shape.geometry);
        yard_run(world, 180);
        still_pose pose = yard_pose(world, rod);
        if (fabsf(pose.position.x) < 7 && fabsf(pose.position.z) < 7) {
            assert_true(pose.position.y > fabsf(vec3_rotate(pose.rotation, V(0, half, 0)).y));
            judged++;
        }
        assert_ok(still_world_remove(world, rod));
    }
    assert_true(judged > 150);
    still_world_destroy(world);
}

static void a_ball_that_misses_narrowly_flies_on(void **state)
{
    still_world *world = *state;
    yard_body(world, STILL_STATIC, yard_cube(1), ZERO);
    still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(0.025f), V(-5, 1.03f, 0));
    assert_ok(still_world_set_velocity(world, ball, V(200, 0, 0), ZERO));
    yard_run(world, 3);
    assert_vec3_near(yard_position(world, ball), V(5, 1.03f, 0), 1e-4);
}

static void a_paddle_at_50_radians_a_second_never_passes_a_resting_ball(void **state)
{
    (void)state;
    rng r = {13};
    for (int trial = 0; trial < 200; trial++) {
        still_world *world;
        assert_int_equal(space_setup((void **)&world), 0);
        still_shape shape =
            trial % 2 ? yard_sheet(V(1, 0, 0), V(0, 0, 0.2f)) : still_box(V(1, 0.005f, 0.2f));
        still_body paddle = yard_body(world, STILL_KINEMATIC, shape, ZERO);
        still_geometry_release(shape.geometry);
        float radius = random_between(&r, 0.2f, 0.95f), angle = random_between(&r, 0.2f, 2.9f);
        still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(0.025f),
                                    V(radius * cosf(angle), radius * sinf(angle), 0));
        if (trial % 3 == 0)
            assert_ok(still_world_sleep(world, ball));
        assert_ok(still_world_set_velocity(world, paddle, ZERO, V(0, 0, 50)));
        for (int step = 0; step < 20; step++) {
            yard_run(world, 1);
            still_vec3 seen = pose_unapply(yard_pose(world, paddle), yard_position(world, ball));
            if (vec3_length(seen) > 1)
                break;
            assert_true(seen.y > 0);
        }
        yard_run(world, 2);
        assert_true(vec3_length(yard_velocity(world, ball)) > 40 * radius);
        still_world_destroy(world);
    }
}

static void a_bullet_strikes_a_thin_dynamic_plate(void **state)
{
    still_world *world = *state;
    for (int i = 0; i < 3; i++) {
        still_body_desc desc =
            yard_desc(STILL_DYNAMIC, still_box(V(0.005f, 1, 1)), V(0, 9.0f * i, 0));
        desc.mass = 9;
        desc.linear_velocity.x = i == 2 ? -200 : 0;
        still_body plate = yard_add(world, desc);
        desc = yard_desc(STILL_DYNAMIC, still_sphere(0.025f), V(-5, 9.0f * i, 0));
        desc.mass = 1;
        desc.linear_velocity.x = i == 2 ? 0 : 200;
        still_body ball = yard_add(world, desc);
        assert_ok(still_world_set_bullet(world, ball, i > 0));
        yard_run(world, 6);
        assert_int_equal(yard_position(world, ball).x<yard_position(world, plate).x, i> 0);
        assert_near(yard_velocity(world, plate).x, i == 0 ? 0 : i == 1 ? 20 : -180, 0.5);
    }
}

static void two_bullets_meet_head_on(void **state)
{
    still_world *world = *state;
    still_body balls[2];
    for (int i = 0; i < 2; i++) {
        still_body_desc desc =
            yard_desc(STILL_DYNAMIC, still_sphere(0.025f), V(10.0f * i - 5, 0, 0));
        desc.linear_velocity.x = i ? -200 : 200;
        desc.bullet = true;
        balls[i] = yard_add(world, desc);
    }
    yard_run(world, 6);
    assert_true(yard_position(world, balls[0]).x < yard_position(world, balls[1]).x);
    assert_vec3_near(yard_velocity(world, balls[0]), ZERO, 0.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_ball_at_200_metres_a_second_stays_between_thin_walls),
        cmocka_unit_test(no_spinning_solid_passes_a_sheet),
        cmocka_unit_test(the_tip_of_a_spinning_rod_does_not_stay_through_a_floor),
        space_test(a_ball_that_misses_narrowly_flies_on),
        cmocka_unit_test(a_paddle_at_50_radians_a_second_never_passes_a_resting_ball),
        space_test(a_bullet_strikes_a_thin_dynamic_plate),
        space_test(two_bullets_meet_head_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
