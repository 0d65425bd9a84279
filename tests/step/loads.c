/* What dynamic bodies do to each other under load. */
#include "tests/step/yard.h"

static still_world *sleepless_world(void)
{
    still_world_desc desc = still_world_desc_default();
    desc.allow_sleep = false;
    return still_world_create(&desc, NULL);
}

static still_body add_mass(still_world *world, still_shape shape, still_vec3 position, float mass)
{
    still_body_desc desc = yard_desc(STILL_DYNAMIC, shape, position);
    desc.mass = mass;
    return yard_add(world, desc);
}

/* Of the centre of a cube that is held on its edge, above the face of a wide slab. */
static float height_on_edge(float half, still_motion slab_motion, bool bullet)
{
    still_world *world = yard_world();
    yard_floor(world, FLOOR_BOX);
    yard_body(world, slab_motion, still_box(V(3, 1, 3)), V(0, 1, 0));
    still_body_desc desc = yard_desc(STILL_DYNAMIC, yard_cube(half), V(0, 2 + 1.42f * half, 0));
    desc.pose.rotation = yard_turn(V(0, 0, 1), HALF_TURN / 4);
    desc.locks = STILL_LOCK_ANGULAR_Z;
    desc.bullet = bullet;
    still_body cube = yard_add(world, desc);
    yard_run(world, 90);
    float height = yard_position(world, cube).y - 2;
    still_world_destroy(world);
    return height;
}

static void edges_are_rounded_only_between_dynamic_bodies(void **state)
{
    (void)state;
    const double diagonal = sqrt(2);
    assert_near(height_on_edge(0.5f, STILL_DYNAMIC, false), 0.42 * diagonal + 0.08, 0.003);
    assert_near(height_on_edge(0.12f, STILL_DYNAMIC, false), 0.08 * diagonal + 0.04, 0.003);
    assert_near(height_on_edge(0.5f, STILL_STATIC, false), 0.5 * diagonal, 0.001);
    assert_near(height_on_edge(0.5f, STILL_DYNAMIC, true), 0.5 * diagonal, 0.001);
}

/* How far a shape that is 0.14 m high on each side sinks into a crate, under 20 times its weight.
 */
static float sinking_of(still_shape shape)
{
    still_world *world = sleepless_world();
    yard_floor(world, FLOOR_BOX);
    still_body crate = add_mass(world, yard_cube(0.5f), V(0, 0.5f, 0), 10);
    still_body_desc desc = yard_desc(STILL_DYNAMIC, shape, V(0, 1.14f, 0));
    desc.mass = 1;
    desc.gravity_factor = 20;
    desc.locks = STILL_LOCK_LINEAR_X | STILL_LOCK_LINEAR_Z;
    still_body body = yard_add(world, desc);
    yard_run(world, 120);
    float depth = yard_position(world, crate).y + 0.64f - yard_position(world, body).y;
    assert_vec3_near(yard_velocity(world, body), ZERO, 0.001);
    still_world_destroy(world);
    return depth;
}

static void a_ball_gives_under_load_up_to_its_limit_and_a_box_does_not(void **state)
{
    (void)state;
    assert_near(sinking_of(still_sphere(0.14f)), 0.14 / 6 + 0.002, 0.002);
    assert_near(sinking_of(yard_cube(0.14f)), 0.002, 0.002);
}

static bool heap_falls_asleep(rng *r)
{
    still_world *world = yard_world();
    yard_floor(world, FLOOR_BOX);
    for (int side = -2; side <= 2; side += 4) {
        yard_body(world, STILL_STATIC, still_box(V(0.5f, 9, 3)), V(side, 9, 0));
        yard_body(world, STILL_STATIC, still_box(V(3, 9, 0.5f)), V(0, 9, side));
    }
    for (int i = 0; i < 60; i++) {
        still_body_desc desc =
            yard_desc(STILL_DYNAMIC, yard_solid(i % SOLID_KINDS),
                      V(i & 1 ? 0.7f : -0.7f, 1 + 0.35f * i, i & 2 ? 0.7f : -0.7f));
        desc.pose.rotation = random_rotation(r);
        desc.angular_damping = 2;
        yard_add(world, desc);
        still_geometry_release(desc.shape.geometry);
    }
    bool asleep = false;
    for (int step = 0; step < 1500 && !asleep; step++) {
        yard_run(world, 1);
        asleep = yard_stats(world).moving_bodies == 0;
    }
    still_world_destroy(world);
    return asleep;
}

static void heaps_of_every_solid_settle_and_fall_asleep(void **state)
{
    (void)state;
    /* In these a body rocks on, and never gets slow. */
    static const uint64_t seeds[] = {120, 123, 175, 184, 206};
    for (size_t i = 0; i < sizeof seeds / sizeof *seeds; i++)
        assert_true(heap_falls_asleep(&(rng){seeds[i]}));
}

static void a_short_pendulum_and_a_small_rocking_toy_stay_awake(void **state)
{
    still_world *world = *state;
    yard_body(world, STILL_STATIC, yard_cube(0.5f), V(2, -0.5f, 0));
    const still_part parts[] = {{still_sphere(0.02f), {ZERO, QUAT_IDENTITY}},
                                {still_sphere(0.011f), {{0, -0.008f, 0}, QUAT_IDENTITY}}};
    const still_geometry *weighted =
        still_compound_create(&(still_compound_desc){.parts = parts, .part_count = 2}, NULL);
    still_body toy = yard_body(world, STILL_DYNAMIC, still_instance(weighted), V(2, 0.02f, 0));
    still_geometry_release(weighted);
    assert_ok(still_world_set_velocity(world, toy, V(0.03f, 0, 0), V(0, 0, -1.5f)));
    still_body bob = yard_body(world, STILL_DYNAMIC, still_sphere(0.2f), V(0, -0.25f, 0));
    still_joint joint;
    assert_ok(still_world_add_joint(
        world, &(still_joint_desc){.kind = STILL_JOINT_SPHERICAL, .b = bob}, &joint));
    assert_ok(still_world_set_velocity(world, bob, V(0.04f, 0, 0), V(0, 0, 0.16f)));
    yard_run(world, 150);
    assert_false(yard_asleep(world, toy));
    assert_false(yard_asleep(world, bob));
}

/* The rim meets the dome in the plane of the floor, where a seam would be passed over. */
static void a_sharp_rim_stops_at_a_dome_on_its_own_floor(void **state)
{
    (void)state;
    const still_shape domes[] = {still_sphere(0.3f), still_capsule(0.3f, 0.2f)};
    for (size_t i = 0; i < sizeof domes / sizeof *domes; i++) {
        still_world *world = yard_world();
        const still_part parts[] = {{still_box(V(4, 0.5f, 4)), {{0, -0.5f, 0}, QUAT_IDENTITY}},
                                    {domes[i], {ZERO, QUAT_IDENTITY}}};
        const still_geometry *floor =
            still_compound_create(&(still_compound_desc){.parts = parts, .part_count = 2}, NULL);
        yard_body(world, STILL_STATIC, still_instance(floor), ZERO);
        still_geometry_release(floor);
        still_body_desc desc = yard_desc(STILL_DYNAMIC, still_cone(0.5f, 0.2f), V(-1, 0.2f, 0));
        desc.material.friction = 0;
        still_body cone = yard_add(world, desc);
        assert_ok(still_world_set_velocity(world, cone, V(0.9f, 0, 0), ZERO));
        float farthest = -1;
        for (int step = 0; step < 30; step++) {
            yard_run(world, 1);
            farthest = fmaxf(farthest, yard_position(world, cone).x);
        }
        assert_near(farthest, -0.8, 0.001);
        still_world_destroy(world);
    }
}

static void boxes_bear_thousands_of_times_their_mass(void **state)
{
    (void)state;
    for (int i = 0; i < 12; i++) {
        still_world *world = sleepless_world();
        yard_floor(world, i % 2 ? FLOOR_MESH : FLOOR_BOX);
        int count = i % 3 == 1 ? 3 : 1;
        float drop = i % 3 == 2 ? 0.05f : 0;
        for (int level = 0; level < count; level++)
            add_mass(world, yard_cube(0.5f), V(0, 0.5f + level, 0), 1);
        still_body load = add_mass(world, yard_cube(0.5f), V(0.05f, 0.5f + count + drop, 0.02f),
                                   i < 6 ? 1000 : 10000);
        yard_run(world, 300);
        assert_vec3_near(yard_position(world, load), V(0.05f, 0.5f + count, 0.02f), 0.15);
        assert_near(yard_position(world, load).y, 0.5 + count, 0.01 * count);
        still_world_destroy(world);
    }
}

static void a_heavy_body_that_strikes_a_row_of_light_ones_keeps_the_momentum(void **state)
{
    still_world *world = *state;
    for (int trial = 0; trial < 24; trial++) {
        still_body bodies[7];
        int count = 2 + trial % 6;
        for (int i = 0; i < count; i++)
            bodies[i] = add_mass(world, trial < 12 ? yard_cube(0.5f) : still_sphere(0.5f),
                                 V(i ? i : -0.5f, 0, 0), i ? 1 : 1000);
        float speed = trial % 12 < 6 ? 2 : 20;
        assert_ok(still_world_set_velocity(world, bodies[0], V(speed, 0, 0), ZERO));
        yard_run(world, 60);
        double momentum = 0;
        for (int i = 0; i < count; i++) {
            momentum += yard_velocity(world, bodies[i]).x * (i ? 1 : 1000);
            assert_ok(still_world_remove(world, bodies[i]));
        }
        assert_near(momentum / speed, 1000, 0.1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_are_rounded_only_between_dynamic_bodies),
        cmocka_unit_test(a_ball_gives_under_load_up_to_its_limit_and_a_box_does_not),
        cmocka_unit_test(heaps_of_every_solid_settle_and_fall_asleep),
        yard_test(a_short_pendulum_and_a_small_rocking_toy_stay_awake),
        cmocka_unit_test(a_sharp_rim_stops_at_a_dome_on_its_own_floor),
        cmocka_unit_test(boxes_bear_thousands_of_times_their_mass),
        space_test(a_heavy_body_that_strikes_a_row_of_light_ones_keeps_the_momentum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
