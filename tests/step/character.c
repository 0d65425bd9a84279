/* Characters on floors, slopes, stairs and platforms. */
#include "tests/step/yard.h"

#define STANDING 0.905 /* half its height, and the gap that it keeps */

static still_body add_character(still_world *world, still_vec3 feet, still_vec3 walk)
{
    still_character_desc desc = still_character_desc_default();
    desc.position = vec3_add(feet, V(0, 0.91f, 0));
    still_body body;
    assert_ok(still_world_add_character(world, &desc, &body));
    assert_ok(still_character_walk(world, body, walk));
    return body;
}

static still_character_state state_of(const still_world *world, still_body body)
{
    still_character_state state;
    assert_ok(still_character_get_state(world, body, &state));
    return state;
}

static void walk_on_ground(still_world *world, still_body body, int steps)
{
    for (int i = 0; i < steps; i++) {
        yard_run(world, 1);
        assert_int_equal(state_of(world, body).ground, STILL_ON_GROUND);
    }
}

/* It rises along x through the origin. */
static void add_ramp(still_world *world, float angle)
{
    still_shape ramp = yard_sheet(V(8 * cosf(angle), 8 * sinf(angle), 0), V(0, 0, 8));
    yard_body(world, STILL_STATIC, ramp, ZERO);
    still_geometry_release(ramp.geometry);
}

static void it_walks_at_its_speed_over_every_floor_and_snapshots_see_it(void **state)
{
    (void)state;
    for (floor_kind kind = 0; kind < FLOOR_KINDS; kind++) {
        still_world *world = yard_world();
        still_body floor = yard_floor(world, kind);
        still_body hero = add_character(world, V(-4, 0, -3), V(4, 9, 3));
        walk_on_ground(world, hero, 120);
        assert_vec3_near(yard_position(world, hero), V(4, STANDING, 3), 0.006);
        assert_vec3_near(state_of(world, hero).velocity, V(4, 0, 3), 0.01);
        assert_int_equal(state_of(world, hero).ground_body.slot, floor.slot);
        const still_snapshot *snapshot = still_capture(world);
        still_hit hit;
        still_ray down = {.origin = {4, 5, 3}, .direction = {0, -1, 0}, .reach = 9};
        assert_ok(still_raycast(snapshot, &down, NULL, &hit));
        assert_int_equal(hit.owner.source_slot, hero.slot);
        still_snapshot_release(snapshot);
        still_world_destroy(world);
    }
}

static void it_jumps_as_high_as_its_speed_allows_and_only_from_the_ground(void **state)
{
    still_world *world = *state;
    yard_floor(world, FLOOR_MESH);
    still_body hero = add_character(world, ZERO, ZERO);
    walk_on_ground(world, hero, 3);
    float highest = 0;
    for (int i = 0; i < 55; i++) {
        assert_ok(still_character_jump(world, hero, 5));
        yard_run(world, 1);
        assert_int_equal(state_of(world, hero).ground, STILL_IN_AIR);
        highest = fmaxf(highest, yard_position(world, hero).y);
    }
    assert_near(highest - STANDING, 25 / (2 * G), 0.01);
    yard_run(world, 10);
    yard_body(world, STILL_STATIC, yard_cube(1), V(0, 3, 0));
    assert_ok(still_character_jump(world, hero, 5));
    yard_run(world, 3);
    assert_int_equal(state_of(world, hero).ground, STILL_UNSUPPORTED);
    yard_run(world, 15);
    assert_int_equal(state_of(world, hero).ground, STILL_ON_GROUND);
}

static void it_climbs_a_gentle_slope_stands_on_it_and_sticks_going_down(void **state)
{
    still_world *world = *state;
    yard_floor(world, FLOOR_BOX);
    add_ramp(world, 0.75f);
    still_body hero = add_character(world, V(-2, 0, 0), V(3, 0, 0));
    walk_on_ground(world, hero, 150);
    still_vec3 top = yard_position(world, hero);
    assert_true(top.y > 3);
    assert_vec3_near(state_of(world, hero).ground_normal, V(-sinf(0.75f), cosf(0.75f), 0), 1e-3);
    assert_ok(still_character_walk(world, hero, ZERO));
    walk_on_ground(world, hero, 120);
    assert_vec3_near(yard_position(world, hero), top, 0.005);
    assert_ok(still_character_walk(world, hero, V(-8, 0, 0)));
    walk_on_ground(world, hero, 50);
    assert_near(yard_position(world, hero).y, STANDING, 0.006);
}

static void it_cannot_climb_a_steep_slope_and_slides_down_one(void **state)
{
    still_world *world = *state;
    yard_floor(world, FLOOR_BOX);
    add_ramp(world, 0.95f);
    still_body hero = add_character(world, V(-2, 0, 0), V(3, 0, 1));
    walk_on_ground(world, hero, 150);
    assert_near(yard_position(world, hero).y, STANDING, 0.01);
    assert_near(yard_position(world, hero).z, 2.5, 0.05);
    assert_ok(still_world_teleport(world, hero, (still_pose){{3, 5.5f, 0}, QUAT_IDENTITY}));
    yard_run(world, 40);
    assert_int_equal(state_of(world, hero).ground, STILL_TOO_STEEP);
    yard_run(world, 120);
    assert_near(yard_position(world, hero).y, STANDING, 0.01);
}

static void it_can_jump_out_from_between_two_steep_slopes(void **state)
{
    still_world *world = *state;
    add_ramp(world, 1.1f);
    add_ramp(world, -1.1f);
    still_body hero = add_character(world, V(0.2f, 2, 0), ZERO);
    yard_run(world, 90);
    walk_on_ground(world, hero, 10);
    float low = yard_position(world, hero).y;
    assert_ok(still_character_jump(world, hero, 5));
    yard_run(world, 20);
    assert_true(yard_position(world, hero).y > low + 1);
}

static void it_climbs_stairs_at_any_pace_but_not_a_higher_ledge(void **state)
{
    (void)state;
    const float rises[] = {0.1f, 0.18f, 0.33f, 0.37f, 0.6f}, speeds[] = {0.5f, 2, 7};
    for (int i = 0; i < 15; i++) {
        still_world *world = yard_world();
        yard_floor(world, FLOOR_MESH);
        float rise = rises[i / 3], speed = speeds[i % 3];
        for (int k = 0; k < 5; k++)
            yard_body(world, STILL_STATIC, still_box(V(9, rise / 2, 8)),
                      V(9 + 0.3f * k, rise * (k + 0.5f), 0));
        still_body hero = add_character(world, V(-0.5f, 0, 0), V(speed, 0, 0.3f * speed));
        walk_on_ground(world, hero, (int)(180 / speed));
        assert_near(yard_position(world, hero).y, STANDING + (rise < 0.35f ? 5 * rise : 0), 0.006);
        assert_ok(still_character_walk(world, hero, V(-speed, 0, 0)));
        walk_on_ground(world, hero, (int)(200 / speed));
        assert_near(yard_position(world, hero).y, STANDING, 0.006);
        still_world_destroy(world);
    }
}

static void it_falls_off_an_edge_and_never_through_a_sheet(void **state)
{
    still_world *world = *state;
    yard_floor(world, FLOOR_BOX);
    still_shape sheet = yard_sheet(V(500, 0, 0), V(0, 0, 500));
    yard_body(world, STILL_STATIC, sheet, V(0, -400, 0));
    still_geometry_release(sheet.geometry);
    still_body hero = add_character(world, V(7, 0, 0), V(3, 0, 0));
    yard_run(world, 60);
    assert_int_equal(state_of(world, hero).ground, STILL_IN_AIR);
    assert_ok(still_world_teleport(world, hero, (still_pose){{20, 0, 0}, QUAT_IDENTITY}));
    yard_run(world, 1);
    assert_near(state_of(world, hero).velocity.y, -G * DT / 2, 1e-3);
    yard_run(world, 600);
    assert_near(yard_position(world, hero).y, STANDING - 400, 0.006);
}

static void it_rides_a_platform_that_rises_and_turns(void **state)
{
    still_world *world = *state;
    still_body platform =
        yard_body(world, STILL_KINEMATIC, still_box(V(3, 0.1f, 3)), V(0, -0.1f, 0));
    still_body hero = add_character(world, V(2, 0, 0), ZERO);
    walk_on_ground(world, hero, 2);
    assert_ok(still_world_set_velocity(world, platform, V(1, 3, 0), V(0, HALF_TURN, 0)));
    walk_on_ground(world, hero, 60);
    assert_vec3_near(yard_position(world, hero), V(-1, 3 + STANDING, 0), 0.01);
    assert_ok(still_world_set_velocity(world, platform, V(5, -1, 0), ZERO));
    walk_on_ground(world, hero, 30);
    assert_vec3_near(state_of(world, hero).ground_velocity, V(5, -1, 0), 0.01);
    assert_ok(still_character_jump(world, hero, 4));
    yard_run(world, 70);
    assert_vec3_near(vec3_sub(yard_position(world, hero), yard_position(world, platform)),
                     V(-2, 0.1f + STANDING, 0), 0.1);
}

static void a_moving_wall_shoves_it_and_a_press_cannot_force_it_through_the_floor(void **state)
{
    still_world *world = *state;
    yard_floor(world, FLOOR_MESH);
    still_body wall = yard_body(world, STILL_KINEMATIC, yard_cube(2), V(-3, 2, 0));
    still_body hero = add_character(world, ZERO, ZERO);
    assert_ok(still_world_set_velocity(world, wall, V(2, 0, 0), ZERO));
    walk_on_ground(world, hero, 60);
    assert_near(yard_position(world, hero).x, 1.3, 0.01);
    assert_ok(still_world_teleport(world, wall, (still_pose){{1, 4, 0}, QUAT_IDENTITY}));
    assert_ok(still_world_set_velocity(world, wall, V(0, -1, 0), ZERO));
    yard_run(world, 100);
    assert_true(yard_position(world, hero).y > 0.89f);
}

static void it_pushes_what_its_strength_can_move(void **state)
{
    still_world *world = *state;
    yard_floor(world, FLOOR_BOX);
    still_body crates[2], heroes[2];
    for (int i = 0; i < 2; i++) {
        crates[i] = yard_body(world, STILL_DYNAMIC, yard_cube(0.5f), V(0, 0.5f, 4.0f * i));
        assert_ok(still_world_set_mass(world, crates[i], i ? 100 : 40)); /* 589 N and 235 N */
        heroes[i] = add_character(world, V(-2, 0, 4.0f * i), V(1, 0, 0));
    }
    yard_run(world, 240);
    assert_near(yard_position(world, crates[0]).x, 2.6, 0.3);
    assert_near(yard_position(world, crates[1]).x, 0, 0.06);
    assert_near(yard_position(world, heroes[1]).x, -0.8, 0.06);
}

static void characters_block_each_other_trip_sensors_and_stop_balls(void **state)
{
    still_world *world = *state;
    yard_floor(world, FLOOR_BOX);
    still_body_desc zone = yard_desc(STILL_STATIC, yard_cube(0.2f), V(-0.6f, 1, 0));
    zone.sensor = true;
    yard_add(world, zone);
    still_body left = add_character(world, V(-2, 0, 0), V(2, 0, 0));
    still_body right = add_character(world, V(2, 0, 0), V(-2, 0, 0));
    yard_run(world, 90);
    assert_near(yard_position(world, right).x - yard_position(world, left).x, 0.6, 0.02);
    assert_int_equal(yard_count_events(world, STILL_SENSOR_STAY), 1);
    assert_ok(still_character_walk(world, right, ZERO));
    assert_ok(still_world_remove(world, left));
    still_vec3 at = yard_position(world, right);
    still_body ball = yard_body(world, STILL_DYNAMIC, still_sphere(0.05f), V(at.x, 1.2f, -3));
    assert_ok(still_world_set_velocity(world, ball, V(0, 0, 100), ZERO));
    walk_on_ground(world, right, 10);
    assert_true(yard_position(world, ball).z < 0);
}

static void any_axis_can_be_up(void **state)
{
    still_world *world = *state;
    assert_ok(still_world_set_gravity(world, V(0, 0, -9.81f)));
    yard_body(world, STILL_STATIC, yard_cube(5), V(0, 0, -5));
    yard_body(world, STILL_STATIC, yard_cube(5), V(0, 6, -4.8f));
    still_character_desc desc = still_character_desc_default();
    desc.up = desc.position = V(0, 0, 2);
    still_body hero;
    assert_ok(still_world_add_character(world, &desc, &hero));
    assert_ok(still_character_walk(world, hero, V(0, 1, 0)));
    yard_run(world, 180);
    assert_vec3_near(yard_position(world, hero), V(0, 3, 0.2f + STANDING), 0.1);
    assert_ok(still_world_set_shape(world, hero, still_capsule(0.3f, 0.3f)));
    walk_on_ground(world, hero, 2);
    assert_near(yard_position(world, hero).z, STANDING - 0.1, 0.006);
}

static void bad_characters_name_their_cause(void **state)
{
    still_world *world = *state;
    still_body box = yard_body(world, STILL_KINEMATIC, yard_cube(1), ZERO);
    const char *causes[] = {"radius", "slope", "up axis", "position", "height"};
    still_character_desc descs[5];
    for (int i = 0; i < 5; i++)
        descs[i] = still_character_desc_default();
    descs[0].radius = 0;
    descs[1].max_slope = 45;
    descs[2].up = ZERO;
    descs[3].position.x = NAN;
    descs[4].step_height = -1;
    for (int i = 0; i < 5; i++) {
        assert_status(still_world_add_character(world, &descs[i], NULL), STILL_INVALID_ARGUMENT);
        assert_mentions(still_world_error(world), causes[i]);
    }
    assert_status(still_world_add_character(world, NULL, NULL), STILL_INVALID_ARGUMENT);
    assert_status(still_character_jump(world, box, 1), STILL_WRONG_MOTION);
    still_body hero = add_character(world, V(0, 3, 0), ZERO);
    assert_int_equal(hero.slot, 1);
    assert_status(still_character_jump(world, hero, -1), STILL_INVALID_ARGUMENT);
    assert_status(still_character_walk(world, hero, V(NAN, 0, 0)), STILL_INVALID_ARGUMENT);
    assert_status(still_character_get_state(world, hero, NULL), STILL_INVALID_ARGUMENT);
    assert_status(still_world_set_velocity(world, hero, ZERO, ZERO), STILL_WRONG_MOTION);
    assert_ok(still_world_teleport(world, hero, (still_pose){{1e12f, 0, 0}, QUAT_IDENTITY}));
    assert_ok(still_character_walk(world, hero, V(1e9f, 0, 0)));
    yard_run(world, 1);
    assert_int_equal(yard_count_events(world, STILL_BODY_STOPPED), 1);
    assert_ok(still_world_remove(world, hero));
    assert_status(still_character_walk(world, hero, ZERO), STILL_STALE_HANDLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_walks_at_its_speed_over_every_floor_and_snapshots_see_it),
        yard_test(it_jumps_as_high_as_its_speed_allows_and_only_from_the_ground),
        yard_test(it_climbs_a_gentle_slope_stands_on_it_and_sticks_going_down),
        yard_test(it_cannot_climb_a_steep_slope_and_slides_down_one),
        yard_test(it_can_jump_out_from_between_two_steep_slopes),
        cmocka_unit_test(it_climbs_stairs_at_any_pace_but_not_a_higher_ledge),
        yard_test(it_falls_off_an_edge_and_never_through_a_sheet),
        yard_test(it_rides_a_platform_that_rises_and_turns),
        yard_test(a_moving_wall_shoves_it_and_a_press_cannot_force_it_through_the_floor),
        yard_test(it_pushes_what_its_strength_can_move),
        yard_test(characters_block_each_other_trip_sensors_and_stop_balls),
        yard_test(any_axis_can_be_up),
        yard_test(bad_characters_name_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
