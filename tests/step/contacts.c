/* Resting, sliding, bouncing, filtering and sleeping. */
#include "tests/step/yard.h"

static void a_bounce_rises_by_the_square_of_the_restitution(void **state)
{
    (void)state;
    for (int i = 0; i < 12; i++) {
        still_world *world = yard_world();
        yard_floor(world, i % 2 ? FLOOR_MESH : FLOOR_BOX);
        float size = i % 3 ? 0.5f : 0.05f, drop = 2 + 0.13f * i;
        still_body_desc desc =
            yard_desc(STILL_DYNAMIC, i < 8 ? still_sphere(size) : yard_cube(size),
                      V(0.1f, drop + size, 0.2f));
        desc.material.restitution = 0.8f;
        still_body body = yard_add(world, desc);
        while (yard_velocity(world, body).y <= 0)
            yard_run(world, 1);
        assert_vec3_near(yard_spin(world, body), ZERO, 0.02 / size);
        while (yard_velocity(world, body).y > 0)
            yard_run(world, 1);
        assert_near((yard_position(world, body).y - size) / drop, 0.64, 0.03);
        still_world_destroy(world);
    }
}

static float slide_on_slope(double angle)
{
    still_world *world = yard_world();
    yard_floor(world, FLOOR_BOX);
    float down = (float)(G * sin(angle));
    assert_ok(
        still_world_set_gravity(world, V(0.6f * down, (float)(-G * cos(angle)), 0.8f * down)));
    still_body box = yard_body(world, STILL_DYNAMIC, still_box(V(0.5f, 0.2f, 0.5f)), V(0, 0.2f, 0));
    yard_run(world, 120);
    still_vec3 end = yard_position(world, box);
    assert_near(0.8 * end.x - 0.6 * end.z, 0, 0.01);
    still_world_destroy(world);
    return 0.6f * end.x + 0.8f * end.z;
}

static void a_box_slides_once_the_slope_passes_the_friction_angle(void **state)
{
    (void)state;
    double limit = atan(0.6), steep = limit + 0.01;
    assert_near(slide_on_slope(limit - 0.01), 0, 0.003);
    assert_near(slide_on_slope(steep), 2 * G * (sin(steep) - 0.6 * cos(steep)), 0.02);
}

static void a_sliding_ball_rolls_on_at_five_sevenths(void **state)
{
    (void)state;
    for (floor_kind kind = 0; kind < FLOOR_KINDS; kind++) {
        still_world *world = yard_world();
        yard_floor(world, kind);
        still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(0.3f), V(-7, 0.3f, 0.1f));
        assert_ok(still_world_set_velocity(world, ball, V(7, 0, 0), ZERO));
        yard_run(world, 120);
        assert_vec3_near(yard_velocity(world, ball), V(5, 0, 0), 0.03);
        still_world_destroy(world);
    }
}

static void collisions_keep_momentum(void **state)
{
    still_world *world = *state;
    still_body_desc desc = yard_desc(STILL_DYNAMIC, still_sphere(0.5f), V(-2, 0, 0));
    desc.material.restitution = 1;
    desc.mass = 1;
    desc.linear_velocity.x = 4;
    still_body light = yard_add(world, desc);
    desc.mass = 3;
    desc.pose.position = desc.linear_velocity = ZERO;
    still_body heavy = yard_add(world, desc);
    yard_run(world, 40);
    assert_vec3_near(yard_velocity(world, light), V(-2, 0, 0), 1e-3);
    assert_vec3_near(yard_velocity(world, heavy), V(2, 0, 0), 1e-3);

    rng r = {3};
    for (int i = 0; i < SOLID_KINDS * SOLID_KINDS; i++) {
        still_body bodies[2];
        for (int side = 0; side < 2; side++) {
            desc = yard_desc(STILL_DYNAMIC, yard_solid(side ? i % SOLID_KINDS : i / SOLID_KINDS),
                             V(1.3f * side, 20, 0));
            desc.pose.rotation = random_rotation(&r);
            desc.mass = side ? 3 : 1;
            desc.linear_velocity.x = side ? 0 : 4;
            bodies[side] = yard_add(world, desc);
            still_geometry_release(desc.shape.geometry);
        }
        yard_run(world, 25);
        still_vec3 struck = yard_velocity(world, bodies[1]);
        assert_true(struck.x > 0.01f);
        assert_vec3_near(vec3_add_scaled(yard_velocity(world, bodies[0]), struck, 3), V(4, 0, 0),
                         1e-3);
        assert_ok(still_world_remove(world, bodies[0]));
        assert_ok(still_world_remove(world, bodies[1]));
    }
}

static void ten_boxes_stand_for_ten_seconds(void **state)
{
    (void)state;
    still_world_desc desc = still_world_desc_default();
    desc.allow_sleep = false;
    for (int i = 0; i < 4; i++) {
        still_world *world = still_world_create(&desc, NULL);
        yard_floor(world, i % 2 ? FLOOR_MESH : FLOOR_BOX);
        float half = i < 2 ? 0.5f : 0.15f;
        still_body top;
        for (int level = 0; level < 10; level++)
            top = yard_body(world, STILL_DYNAMIC, yard_cube(half),
                            V(level % 2 ? half / 20 : 0, half * (1 + 2 * level), 0));
        yard_run(world, 600);
        assert_vec3_near(yard_position(world, top), V(half / 20, 19 * half, 0), 0.02);
        assert_vec3_near(yard_velocity(world, top), ZERO, 0.005);
        assert_false(yard_asleep(world, top));
        still_world_destroy(world);
    }
}

/* How far the shape would have to fall to touch the floor, by a query that knows nothing of steps.
 */
static float height_above_floor(still_world *world, still_body body)
{
    still_body_desc desc;
    assert_ok(still_world_get_body(world, body, &desc));
    const still_snapshot *snapshot = still_capture(world);
    still_hit hit;
    still_vec3 below = {desc.pose.position.x, -2, desc.pose.position.z};
    still_sweep sweep = {.shape = still_box(V(0.9f, 1, 0.9f)),
                         .pose = {below, QUAT_IDENTITY},
                         .direction = {0, 1, 0},
                         .reach = 9};
    assert_ok(still_shapecast(snapshot, &sweep, &(still_filter){.layers = desc.layers}, &hit));
    still_snapshot_release(snapshot);
    assert_true(hit.found);
    return hit.distance - 1;
}

static void each_solid_comes_to_rest_on_each_floor(void **state)
{
    (void)state;
    rng r = {5};
    for (floor_kind kind = 0; kind < FLOOR_KINDS; kind++) {
        still_world *world = yard_world();
        yard_floor(world, kind);
        still_body bodies[2 * SOLID_KINDS];
        for (int i = 0; i < 2 * SOLID_KINDS; i++) {
            int row = i / 5;
            still_body_desc desc = yard_desc(STILL_DYNAMIC, yard_solid(i / 2),
                                             V(2.6f * (i % 5) - 5, 1, 2.6f * row - 4));
            desc.pose.rotation = i % 2 ? random_rotation(&r) : QUAT_IDENTITY;
            desc.angular_damping = i % 2 ? 3 : 0; /* nothing else stops what rolls */
            desc.layers = 2u << i;
            bodies[i] = yard_add(world, desc);
            still_geometry_release(desc.shape.geometry);
        }
        yard_run(world, 480);
        for (int i = 0; i < 2 * SOLID_KINDS; i++) {
            assert_near(height_above_floor(world, bodies[i]), 0, 0.002);
            assert_true(yard_asleep(world, bodies[i]));
        }
        still_world_destroy(world);
    }
}

static void boxes_and_planks_come_to_rest_on_rough_ground(void **state)
{
    still_world *world = *state;
    static float heights[48 * 48];
    rng r = {6};
    for (int i = 0; i < 48 * 48; i++)
        heights[i] = random_between(&r, 0, 0.15f);
    const still_geometry *ground = still_heightfield_create(
        &(still_heightfield_desc){
            .heights = heights, .count_x = 48, .count_z = 48, .spacing_x = 0.5f, .spacing_z = 0.5f},
        NULL);
    still_body floor = yard_body(world, STILL_STATIC, still_instance(ground), ZERO);
    still_geometry_release(ground);
    for (int i = 0; i < 16; i++) {
        int row = i / 4;
        still_body_desc desc =
            yard_desc(STILL_DYNAMIC, still_box(i % 2 ? V(0.4f, 0.3f, 0.5f) : V(1, 0.03f, 0.3f)),
                      V(4.0f * (i % 4) + 6, 1.5f, 4.0f * row + 6));
        desc.pose.rotation = random_rotation(&r);
        yard_add(world, desc);
    }
    yard_run(world, 600);
    assert_int_equal(yard_stats(world).moving_bodies, 0);
    for (uint32_t i = 1; i <= 16; i++)
        assert_near(yard_position(world, (still_body){i, floor.generation}).y, 0.4, 0.35);
}

static void solids_slide_over_seams_without_a_bump(void **state)
{
    (void)state;
    const still_shape shapes[] = {yard_cube(0.3f), still_cylinder(0.3f, 0.3f), still_sphere(0.3f),
                                  still_box(V(2.2f, 0.3f, 2.2f))};
    for (int i = 0; i < 3 * 8; i++) {
        still_world *world = yard_world();
        yard_floor(world, FLOOR_MESH + i % 3);
        still_body_desc desc = yard_desc(STILL_DYNAMIC, shapes[i / 6], V(-5, 0.3f, -1));
        desc.material.friction = 0;
        desc.linear_velocity = i % 2 ? V(15, 0, 4) : V(3, 0, 0);
        desc.pose.rotation = yard_turn(V(0, 1, 0), i % 2 ? 0.4 : 0);
        still_body body = yard_add(world, desc);
        for (int step = 0; step < (i < 18 ? 40 : 12); step++) {
            yard_run(world, 1);
            assert_near(yard_position(world, body).y, 0.3, 0.001);
        }
        assert_vec3_near(yard_velocity(world, body), desc.linear_velocity, 0.02);
        assert_int_equal(yard_stats(world).impacts, 0);
        still_world_destroy(world);
    }
}

static void a_squeezed_body_stays_above_the_floor(void **state)
{
    (void)state;
    for (int i = 0; i < 4 * SOLID_KINDS; i++) {
        still_world *world = yard_world();
        yard_floor(world, i % 2 ? FLOOR_MESH : FLOOR_BOX);
        still_shape shape = yard_solid(i / 4);
        still_body body = yard_body(world, STILL_DYNAMIC, shape, V(0.1f, 0.5f, 0.2f));
        still_geometry_release(shape.geometry);
        still_body press = yard_body(world, STILL_KINEMATIC, still_box(V(8, 2, 8)), V(0, 3.2f, 0));
        assert_ok(still_world_set_velocity(world, press, V(0, i & 2 ? -6 : -2, 0), ZERO));
        for (int step = 0; step < 45; step++) {
            yard_run(world, 1);
            still_vec3 at = yard_position(world, body);
            assert_true(at.y > -0.05f || fabsf(at.x) > 8 || fabsf(at.z) > 8);
        }
        still_world_destroy(world);
    }
}

static void a_tray_holds_more_boxes_than_there_are_colours(void **state)
{
    still_world *world = *state;
    yard_floor(world, FLOOR_BOX);
    still_body tray = yard_body(world, STILL_DYNAMIC, still_box(V(4, 0.1f, 4)), V(0, 0.1f, 0));
    still_body boxes[64];
    for (int i = 0; i < 64; i++) {
        int row = i / 8;
        boxes[i] =
            yard_body(world, STILL_DYNAMIC, yard_cube(0.3f), V(i % 8 - 3.5f, 0.6f, row - 3.5f));
    }
    yard_run(world, 90);
    for (int i = 0; i < 64; i++)
        assert_near(yard_position(world, boxes[i]).y, 0.5, 0.005);
    assert_true(yard_asleep(world, tray));
}

static void a_flat_body_keeps_to_its_plane_and_meets_solid_ones(void **state)
{
    still_world *world = *state;
    yard_floor(world, FLOOR_MESH);
    still_body_desc desc = yard_desc(STILL_DYNAMIC, yard_cube(0.4f), V(-2, 1, 0.25f));
    desc.locks = STILL_LOCK_LINEAR_Z | STILL_LOCK_ANGULAR_X | STILL_LOCK_ANGULAR_Y;
    desc.linear_velocity = desc.angular_velocity = V(7, 1, 1);
    still_body flat = yard_add(world, desc);
    still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(0.5f), V(1, 0.5f, 0.9f));
    assert_ok(still_world_apply_impulse_at(world, flat, V(0, 0, 500), ZERO));
    yard_run(world, 60);
    still_pose pose = yard_pose(world, flat);
    assert_near(pose.position.z, 0.25, 0);
    assert_near(fabsf(pose.rotation.x) + fabsf(pose.rotation.y), 0, 0);
    assert_true(fabsf(pose.rotation.z) > 0.001f);
    assert_true(yard_position(world, ball).z > 1);
}

static void a_kinematic_platform_carries_and_keeps_its_load_awake(void **state)
{
    still_world *world = *state;
    still_body platform = yard_body(world, STILL_KINEMATIC, still_box(V(2, 0.5f, 2)), ZERO);
    still_body box = yard_body(world, STILL_DYNAMIC, yard_cube(0.5f), V(0, 1, 0));
    yard_run(world, 60);
    assert_true(yard_asleep(world, box));
    for (int i = 1; i <= 120; i++) {
        still_pose target = {{0.02f * DT * i, 0.01f * DT * i, 0}, QUAT_IDENTITY};
        assert_ok(still_world_move_to(world, platform, target));
        yard_run(world, 1);
        assert_false(yard_asleep(world, box));
    }
    assert_vec3_near(yard_position(world, box), V(0.04f, 1.02f, 0), 0.001);
}

static void filters_decide_what_falls_through_and_act_at_once(void **state)
{
    still_world *world = *state;
    still_body floor = yard_floor(world, FLOOR_BOX);
    assert_ok(still_world_set_collision_filter(world, floor, 2, 7));
    const uint32_t layers[] = {2, 4, 1, 1, 4 | 8, 0, 1};
    still_body bodies[7];
    for (int i = 0; i < 7; i++) {
        bodies[i] = yard_body(world, STILL_DYNAMIC, yard_cube(0.3f), V(i - 3.0f, 0.3f, 0));
        assert_ok(still_world_set_layers(world, bodies[i], layers[i]));
    }
    yard_run(world, 60);
    assert_ok(still_world_set_layers_collide(world, 1, 4 | 8, false));
    assert_ok(still_world_set_layers_collide(world, 8, 1, true));
    assert_ok(still_world_set_collision_filter(world, bodies[2], 1, 0));
    assert_ok(still_world_set_collision_filter(world, bodies[3], 0, 7));
    assert_ok(still_world_set_collision_filter(world, bodies[6], 2, 8));
    yard_run(world, 60);
    for (int i = 0; i < 7; i++)
        assert_int_equal(yard_position(world, bodies[i]).y < -3, i < 4);
}

static void friction_comes_from_the_material_of_the_part(void **state)
{
    still_world *world = *state;
    const still_part parts[] = {{still_box(V(9, 1, 1)), {{0, -1, -1}, QUAT_IDENTITY}},
                                {still_box(V(9, 1, 1)), {{0, -1, 1}, QUAT_IDENTITY}}};
    const still_material materials[] = {{.friction = 0.15f}, {.friction = 0.6f}};
    const still_geometry *lanes =
        still_compound_create(&(still_compound_desc){.parts = parts,
                                                     .part_count = 2,
                                                     .materials = materials,
                                                     .material_count = 2,
                                                     .material_indices = (const uint16_t[]){0, 1}},
                              NULL);
    yard_body(world, STILL_STATIC, still_instance(lanes), ZERO);
    still_geometry_release(lanes);
    for (int i = 0; i < 2; i++) {
        still_body box = yard_body(world, STILL_DYNAMIC, still_box(V(0.4f, 0.1f, 0.4f)),
                                   V(0, 0.1f, 2.0f * i - 1));
        assert_ok(still_world_set_velocity(world, box, V(4, 0, 0), ZERO));
        yard_run(world, 100);
        assert_near(yard_position(world, box).x, 8 / (G * (i ? 0.6 : 0.3)), 0.03);
    }
}

static void islands_sleep_and_wake_together(void **state)
{
    still_world *world = *state;
    still_body floor = yard_floor(world, FLOOR_BOX), stack[3];
    for (int i = 0; i < 3; i++)
        stack[i] = yard_body(world, STILL_DYNAMIC, yard_cube(0.5f), V(0, 0.5f + i, 0));
    still_body apart = yard_body(world, STILL_DYNAMIC, yard_cube(0.5f), V(4, 0.5f, 0));
    for (int i = 0; i < 90; i++) {
        yard_run(world, 1);
        assert_int_equal(yard_asleep(world, stack[0]), yard_asleep(world, stack[2]));
    }
    assert_int_equal(yard_stats(world).moving_bodies, 0);
    assert_ok(still_world_wake(world, stack[2]));
    assert_true(!yard_asleep(world, stack[0]) && yard_asleep(world, apart));
    assert_ok(still_world_sleep(world, stack[0]));
    assert_ok(still_world_sleep(world, stack[1]));
    assert_true(yard_asleep(world, stack[2]));

    still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(0.2f), V(0, 3.5f, 0));
    yard_run(world, 20);
    assert_true(!yard_asleep(world, stack[0]) && yard_asleep(world, apart));
    yard_run(world, 90);
    assert_true(yard_asleep(world, ball));
    assert_ok(still_world_remove(world, stack[0]));
    yard_run(world, 120);
    assert_near(yard_position(world, stack[2]).y, 1.5, 0.01);
    assert_ok(still_world_teleport(world, floor, (still_pose){{0, -1.5f, 0}, QUAT_IDENTITY}));
    yard_run(world, 120);
    assert_near(yard_position(world, apart).y, -0.5, 0.01);
    assert_true(yard_asleep(world, apart));
    assert_ok(still_world_set_enabled(world, floor, false));
    yard_run(world, 60);
    assert_true(yard_position(world, apart).y < -4);
}

static void a_level_can_start_asleep(void **state)
{
    still_world *world = *state;
    yard_floor(world, FLOOR_BOX);
    still_body stack[2];
    for (int i = 0; i < 2; i++) {
        stack[i] = yard_body(world, STILL_DYNAMIC, yard_cube(0.5f), V(0.6f * i, 0.5f + i, 0));
        assert_ok(still_world_sleep(world, stack[i]));
    }
    uint64_t before = yard_hash(world);
    yard_run(world, 30);
    assert_int_equal(yard_hash(world), before);
    assert_ok(still_world_apply_impulse(world, stack[0], V(1, 0, 0)));
    yard_run(world, 120);
    assert_true(yard_position(world, stack[1]).y < 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bounce_rises_by_the_square_of_the_restitution),
        cmocka_unit_test(a_box_slides_once_the_slope_passes_the_friction_angle),
        cmocka_unit_test(a_sliding_ball_rolls_on_at_five_sevenths),
        space_test(collisions_keep_momentum),
        cmocka_unit_test(ten_boxes_stand_for_ten_seconds),
        cmocka_unit_test(each_solid_comes_to_rest_on_each_floor),
        yard_test(boxes_and_planks_come_to_rest_on_rough_ground),
        cmocka_unit_test(solids_slide_over_seams_without_a_bump),
        cmocka_unit_test(a_squeezed_body_stays_above_the_floor),
        yard_test(a_tray_holds_more_boxes_than_there_are_colours),
        yard_test(a_flat_body_keeps_to_its_plane_and_meets_solid_ones),
        yard_test(a_kinematic_platform_carries_and_keeps_its_load_awake),
        yard_test(filters_decide_what_falls_through_and_act_at_once),
        yard_test(friction_comes_from_the_material_of_the_part),
        yard_test(islands_sleep_and_wake_together),
        yard_test(a_level_can_start_asleep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
