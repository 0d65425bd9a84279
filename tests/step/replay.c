/* The same bits on every path: instruction sets, workers, captures, rollbacks and failed steps. */
#include "tests/step/yard.h"
#include "tests/support/allocator.h"
#include "tests/support/executor.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Any change to the arithmetic or the order of a step changes this. */
#define GOLDEN_HASH 0x7aa2ec2b8f499953u

enum {
    SOLIDS = 36
};

typedef struct playground {
    still_world *world;
    still_body solids[SOLIDS], paddle, hero;
    rng random;
    uint64_t hash; /* of all events so far */
} playground;

static void add_hills(still_world *world, rng *r)
{
    float heights[17 * 17];
    for (int i = 0; i < 17 * 17; i++)
        heights[i] = i < 17 || i >= 16 * 17 || i % 17 % 16 == 0 ? 3 : random_between(r, 0, 0.2f);
    const still_geometry *hills =
        still_heightfield_create(&(still_heightfield_desc){.heights = heights,
                                                           .count_x = 17,
                                                           .count_z = 17,
                                                           .spacing_x = 0.75f,
                                                           .spacing_z = 0.75f},
                                 NULL);
    yard_body(world, STILL_STATIC, still_instance(hills), V(-6, 0, -6));
    still_geometry_release(hills);
}

static still_body_desc solid_desc(playground *p, still_shape shape)
{
    still_body_desc desc = yard_desc(STILL_DYNAMIC, shape, ZERO);
    desc.pose = random_pose(&p->random, 2.5f);
    desc.pose.position.y += 4;
    desc.material.restitution = random_below(&p->random, 3) * 0.3f;
    desc.bullet = random_below(&p->random, 6) == 0;
    desc.angular_damping = 0.5f;
    return desc;
}

static playground build(const still_executor *executor, const still_allocator *allocator)
{
    still_world_desc desc = still_world_desc_default();
    desc.executor = executor;
    desc.allocator = allocator;
    playground p = {.world = still_world_create(&desc, NULL), .random = {600}};
    add_hills(p.world, &p.random);
    still_shape sheet = yard_sheet(V(2, 0.5f, 0), V(0, 0, 2));
    yard_body(p.world, STILL_STATIC, sheet, V(-2, 1, 2));
    still_geometry_release(sheet.geometry);
    still_body_desc zone = yard_desc(STILL_STATIC, still_sphere(1.5f), V(2, 0, 0));
    zone.sensor = true;
    yard_add(p.world, zone);
    p.paddle = yard_body(p.world, STILL_KINEMATIC, still_box(V(1.5f, 0.4f, 0.05f)), V(2, 0.5f, -2));
    for (int i = 0; i < SOLIDS; i++) {
        still_shape shape = yard_solid(i % SOLID_KINDS);
        p.solids[i] = yard_add(p.world, solid_desc(&p, shape));
        still_geometry_release(shape.geometry);
    }
    for (int kind = STILL_JOINT_FIXED; kind <= STILL_JOINT_DISTANCE; kind++) {
        still_joint_desc link = {.kind = kind,
                                 .a = p.solids[2 * kind],
                                 .b = p.solids[2 * kind + 1],
                                 .axis = {1, 2, 3},
                                 .limits = {kind > 0, 0, 2, 1},
                                 .motor = {1, 9.0f * kind}};
        link.anchor = yard_position(p.world, link.a);
        link.anchor_b = vec3_add(link.anchor, V(0.7f, 0, 0));
        assert_ok(
            still_world_set_pose(p.world, link.b, (still_pose){link.anchor_b, QUAT_IDENTITY}));
        assert_ok(still_world_add_joint(p.world, &link, NULL));
    }
    still_character_desc hero = still_character_desc_default();
    hero.position = V(-3, 2, -3);
    assert_ok(still_world_add_character(p.world, &hero, &p.hero));
    return p;
}

static void act(playground *p)
{
    uint64_t tick = still_world_stamp(p->world).tick;
    still_body *chosen = &p->solids[random_below(&p->random, SOLIDS)];
    still_vec3 direction = random_direction(&p->random);
    if (tick % 50 == 49) {
        assert_ok(still_world_remove(p->world, *chosen));
        *chosen = yard_add(p->world, solid_desc(p, still_sphere(0.1f)));
        assert_ok(still_world_set_velocity(p->world, *chosen, V(9 * direction.x, -90, 0), ZERO));
    } else if (tick % 30 == 0) {
        assert_ok(still_world_apply_force(p->world, *chosen, vec3_scale(direction, 2e4f)));
        assert_ok(still_character_walk(p->world, p->hero, vec3_scale(direction, 4)));
        assert_ok(still_character_jump(p->world, p->hero, tick % 90 ? 0 : 4));
        assert_ok(
            still_world_set_velocity(p->world, p->paddle, ZERO, V(0, tick % 300 < 90 ? 4 : 0, 0)));
    }
}

static void note_events(playground *p)
{
    size_t count;
    const still_event *events = still_world_events(p->world, &count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t fields[] = {events[i].kind, events[i].a.slot, events[i].b.slot,
                                   float_bits(events[i].impulse), float_bits(events[i].point.x)};
        p->hash = XXH3_64bits_withSeed(fields, sizeof fields, p->hash);
    }
}

static void play(playground *p, int steps, int capture_every)
{
    for (int i = 0; i < steps; i++) {
        act(p);
        yard_run(p->world, 1);
        note_events(p);
        if (capture_every > 0 && i % capture_every == 0)
            yard_hash(p->world);
    }
}

static uint64_t finish(playground *p)
{
    uint64_t hash = p->hash ^ yard_hash(p->world);
    still_world_destroy(p->world);
    return hash;
}

static void six_hundred_steps_give_one_hash_on_every_instruction_set(void **state)
{
    (void)state;
    for (int isa = 0; use_isa(isa); isa++) {
        test_pool pool;
        test_pool_init(&pool, 1u << isa);
        playground p = build(&pool.executor, NULL);
        play(&p, 600, isa * isa);
        assert_int_equal(finish(&p), GOLDEN_HASH);
    }
}

static void a_rollback_replays_to_the_same_hash(void **state)
{
    (void)state;
    playground p = build(NULL, NULL);
    for (int leg = 0; leg < 4; leg++) {
        playground then = p;
        still_saved_world *saved = still_world_save(p.world);
        assert_ok(still_world_set_layers_collide(p.world, 1, 1, leg % 2));
        assert_ok(still_world_set_gravity(p.world, V(3, -4, 0)));
        still_body extra = yard_body(p.world, STILL_DYNAMIC, yard_cube(1), V(0, 2, 0));
        still_joint weld;
        assert_ok(still_world_add_joint(p.world, &(still_joint_desc){.a = extra, .b = p.solids[20]},
                                        &weld));
        play(&p, 55, 7);
        assert_ok(still_world_remove(p.world, p.hero));
        const still_snapshot *future = still_capture(p.world);
        still_hit hit;
        assert_ok(still_nearest(future, ZERO, 99, NULL, &hit));
        still_snapshot_release(future);

        assert_ok(still_world_restore(p.world, saved));
        still_saved_world_destroy(saved);
        assert_status(still_world_remove_joint(p.world, weld), STILL_STALE_HANDLE);
        assert_int_not_equal(still_world_resolve(p.world, hit.owner, &extra), STILL_OK);
        p = then;
        play(&p, 150, 0);
    }
    assert_int_equal(finish(&p), GOLDEN_HASH);
}

/* Enough bodies for every phase to be split into tasks. */
static uint64_t crowd_hash(uint32_t workers, bool rolls_back)
{
    test_pool pool;
    test_pool_init(&pool, workers);
    still_world_desc desc = still_world_desc_default();
    desc.executor = workers > 1 ? &pool.executor : NULL;
    playground p = {.world = still_world_create(&desc, NULL), .random = {4}};
    yard_floor(p.world, FLOOR_BOX);
    for (int i = 0; i < 1800; i++) {
        int row = i / 30 % 30, level = i / 900;
        still_body_desc body =
            yard_desc(STILL_DYNAMIC, i % 7 ? still_sphere(0.25f) : yard_cube(0.25f),
                      V(0.5f * (i % 30) - 7.5f, 0.25f + 0.5f * level, 0.5f * row - 7.5f));
        body.linear_velocity = random_in_cube(&p.random, i % 9 ? -1 : -20, 1);
        yard_add(p.world, body);
    }
    still_saved_world *unstepped = still_world_save(p.world);
    if (rolls_back) {
        yard_run(p.world, 2);
        assert_ok(still_world_restore(p.world, unstepped));
    }
    still_saved_world_destroy(unstepped);
    for (int i = 0; i < 8; i++) {
        yard_run(p.world, 1);
        note_events(&p);
    }
    assert_true(workers == 1 || pool.tasks_run > 800);
    return finish(&p);
}

static void a_crowd_steps_alike_on_any_number_of_workers(void **state)
{
    (void)state;
    uint64_t alone = crowd_hash(1, false);
    assert_int_equal(crowd_hash(2, true), alone);
    assert_int_equal(crowd_hash(4, false), alone);
}

static void a_step_that_runs_out_of_memory_leaves_no_trace(void **state)
{
    (void)state;
    playground plain = build(NULL, NULL);
    play(&plain, 100, 1);
    uint64_t expected = finish(&plain);
    for (int for_ever = 0; for_ever < 2; for_ever++) {
        test_heap heap;
        test_heap_init(&heap);
        playground p = build(NULL, &heap.allocator);
        int refusals = 0;
        for (int step = 0; step < 100; step++) {
            act(&p);
            uint64_t before = yard_hash(p.world);
            /* What a failed try allocated stays, so letting one more through reaches each in turn.
             */
            for (size_t successes = 0;; successes = !successes) {
                test_heap_fail_after(&heap, successes, for_ever);
                still_status status = still_world_step(p.world, DT);
                test_heap_stop_failing(&heap);
                if (status == STILL_OK)
                    break;
                assert_status(status, STILL_OUT_OF_MEMORY);
                assert_int_equal(yard_hash(p.world), before);
                assert_int_equal(still_world_stamp(p.world).tick, step);
                refusals++;
            }
            note_events(&p);
        }
        assert_true(refusals > 20);
        assert_int_equal(finish(&p), expected);
        assert_int_equal(heap.live_bytes, 0);
    }
}

static still_status first_call(still_world *world, still_body body, int which)
{
    still_character_desc hero = still_character_desc_default();
    still_saved_world *saved;
    switch (which) {
    case 0:
        return still_world_apply_impulse(world, body, V(1, 0, 0));
    case 1:
        return still_world_add_joint(world, &(still_joint_desc){.b = body}, NULL);
    case 2:
        return still_world_add_character(world, &hero, NULL);
    case 3:
        return still_world_sleep(world, body);
    case 4:
        return still_world_set_gravity(world, ZERO);
    case 5:
        return still_world_set_layers_collide(world, 1, 1, false);
    case 6:
        return still_world_set_mass(world, body, 2);
    case 7:
        return still_world_set_velocity(world, body, V(1, 0, 0), ZERO);
    default:
        if (still_world_step(world, DT) != STILL_OK || !(saved = still_world_save(world)))
            return STILL_OUT_OF_MEMORY;
        still_saved_world_destroy(saved);
        return STILL_OK;
    }
}

static void each_call_survives_each_failed_allocation(void **state)
{
    (void)state;
    for (int which = 0; which < 2 * 9; which++) {
        for (size_t successes = 0;; successes++) {
            test_heap heap;
            test_heap_init(&heap);
            still_world *world =
                still_world_create(&(still_world_desc){.allocator = &heap.allocator}, NULL);
            still_body body = yard_body(world, STILL_DYNAMIC, still_sphere(1), V(5, 0, 0));
            uint64_t before = yard_hash(world);
            test_heap_fail_after(&heap, successes, which % 2);
            still_status status = first_call(world, body, which / 2);
            test_heap_stop_failing(&heap);
            if (status != STILL_OK) {
                assert_status(status, STILL_OUT_OF_MEMORY);
                yard_run(world, 1);
                assert_int_equal(yard_hash(world), before);
                assert_ok(first_call(world, body, which / 2));
            }
            still_world_destroy(world);
            assert_int_equal(heap.live_bytes, 0);
            if (heap.failures == 0)
                break;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(six_hundred_steps_give_one_hash_on_every_instruction_set),
        cmocka_unit_test(a_rollback_replays_to_the_same_hash),
        cmocka_unit_test(a_crowd_steps_alike_on_any_number_of_workers),
        cmocka_unit_test(a_step_that_runs_out_of_memory_leaves_no_trace),
        cmocka_unit_test(each_call_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
