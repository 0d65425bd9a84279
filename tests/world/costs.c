/* What captures cost, counted in bytes, calls and nodes. */
#include "lib/world/store.h"
#include "tests/world/yard.h"

typedef enum churn {
    SAME_MOVERS,
    DIFFERENT_MOVERS,
    COMING_AND_GOING,
} churn;

static still_body body_in(const yard *y, uint32_t slot)
{
    still_pose pose;
    still_body body = {slot, 1};
    while (still_world_get_pose(y->world, body, &pose) != STILL_OK)
        body.generation++;
    return body;
}

/* Changes a hundredth of `count` bodies. */
static void tick(yard *y, churn kind, uint32_t count, uint32_t frame)
{
    for (uint32_t i = 0; i < count / 100; i++) {
        still_body body = body_in(y, i * 100 + (kind == SAME_MOVERS ? 0 : frame % 100));
        if (kind == COMING_AND_GOING) {
            assert_int_equal(still_world_remove(y->world, body), STILL_OK);
            scatter_balls(y, 1);
        } else {
            assert_int_equal(still_world_set_pose(y->world, body, scattered_pose(y)), STILL_OK);
        }
    }
}

static still_snapshot_memory capture_and_release(yard *y)
{
    const still_snapshot *snapshot = still_capture(y->world);
    assert_non_null(snapshot);
    still_snapshot_memory memory = still_snapshot_measure(snapshot);
    still_snapshot_release(snapshot);
    return memory;
}

static void restart(yard *y, uint32_t count)
{
    still_world_destroy(y->world);
    y->world = still_world_create(&y->desc, NULL);
    scatter_balls(y, count);
    capture_and_release(y);
}

static void a_steady_state_calls_no_allocator_and_keeps_few_tiers(void **state)
{
    yard *y = *state;
    for (churn kind = SAME_MOVERS; kind <= COMING_AND_GOING; kind++) {
        restart(y, 3000);
        size_t calls = 0, tiers = 0;
        const uint32_t warm_up = kind == SAME_MOVERS ? 4 : 600, counted = 400;
        for (uint32_t frame = 0; frame < warm_up + counted; frame++) {
            if (frame == warm_up) {
                calls = y->heap.allocations + y->heap.releases;
                tiers = 0;
            }
            tick(y, kind, 3000, frame);
            tiers += capture_and_release(y).tier_count;
        }
        assert_int_equal(y->heap.allocations + y->heap.releases, calls);
        assert_in_range(tiers, counted, counted * (kind == SAME_MOVERS ? 2 : 5));
    }
}

/* A merge points a body's slot at each copy that it makes. */
static void no_capture_copies_many_more_bodies_than_changed(void **state)
{
    enum {
        BODIES = 30000,
        CHANGES = 20,
        FRAMES = 2 * BODIES / CHANGES / 3,
    };
    static location before[BODIES];
    yard *y = *state;
    restart(y, BODIES);
    size_t total = 0;
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        for (uint32_t i = 0; i < CHANGES; i++)
            assert_ok(
                still_world_set_pose(y->world, body_in(y, frame * CHANGES + i), scattered_pose(y)));
        for (uint32_t slot = 0; slot < BODIES; slot++)
            before[slot] = y->world->slots[slot].at;
        assert_in_range(capture_and_release(y).tier_count, 2, 10);
        uint32_t copied = 0;
        for (uint32_t slot = 0; slot < BODIES; slot++)
            copied += before[slot] != y->world->slots[slot].at;
        assert_in_range(copied, 0, 80 * CHANGES);
        total += copied;
    }
    assert_in_range(total, BODIES, 20 * FRAMES * CHANGES);
}

static void much_geometry_is_released_over_many_captures(void **state)
{
    enum {
        BODIES = 3000
    };
    yard *y = *state;
    for (int i = 0; i < BODIES; i++) {
        still_body_desc desc = still_body_desc_default();
        desc.shape = still_instance(yard_hull(y, 1));
        desc.pose = scattered_pose(y);
        assert_ok(still_world_add(y->world, &desc, NULL));
        still_geometry_release(desc.shape.geometry);
    }
    const still_snapshot *held = still_capture(y->world);
    for (uint32_t slot = 0; slot < BODIES; slot++)
        assert_ok(still_world_remove(y->world, body_in(y, slot)));
    capture_and_release(y);
    still_snapshot_release(held);
    const size_t before = y->heap.releases;
    for (int frame = 0; frame < 100; frame++) {
        size_t releases = y->heap.releases;
        capture_and_release(y);
        assert_in_range(y->heap.releases - releases, 0, BODIES / 10);
    }
    assert_true(y->heap.releases - before >= BODIES);
}

static void an_unchanged_world_captures_without_allocating(void **state)
{
    yard *y = *state;
    for (uint32_t count = 0; count <= 100; count += 100) {
        restart(y, count);
        size_t calls = y->heap.allocations;
        for (int i = 0; i < 10; i++)
            capture_and_release(y);
        assert_int_equal(y->heap.allocations, calls);
    }
}

static double memory_of_history_over_one(yard *y, churn kind)
{
    enum {
        BODIES = 100000,
        HELD = 128
    };
    restart(y, BODIES);
    size_t one = y->heap.live_bytes;
    assert_in_range(one / BODIES, 128, 200);
    const still_snapshot *held[HELD];
    for (uint32_t frame = 0; frame < HELD; frame++) {
        tick(y, kind, BODIES, frame);
        held[frame] = still_capture(y->world);
    }
    size_t all = y->heap.live_bytes;
    for (uint32_t frame = 0; frame < HELD; frame++)
        still_snapshot_release(held[frame]);
    still_world_trim(y->world);
    assert_true(y->heap.live_bytes < one * 3 / 2);
    return (double)all / (double)one;
}

static void a_history_of_the_same_movers_takes_at_most_four_snapshots(void **state)
{
    assert_near(memory_of_history_over_one(*state, SAME_MOVERS), 2.5, 1.5);
}

static void a_history_of_different_movers_takes_at_most_twelve_snapshots(void **state)
{
    assert_near(memory_of_history_over_one(*state, DIFFERENT_MOVERS), 6.5, 5.5);
}

static void a_trim_gives_back_the_room_for_edits_that_changed_nothing(void **state)
{
    yard *y = *state;
    restart(y, 100);
    still_world_trim(y->world);
    size_t before = y->heap.live_bytes;
    still_pose pose;
    assert_ok(still_world_get_pose(y->world, body_in(y, 0), &pose));
    assert_ok(still_world_set_pose(y->world, body_in(y, 0), pose));
    capture_and_release(y);
    still_world_trim(y->world);
    assert_int_equal(y->heap.live_bytes, before);
}

static void a_mirror_pays_only_for_the_poses_that_changed(void **state)
{
    enum {
        BODIES = 5000
    };
    static still_body bodies[BODIES];
    static still_pose poses[BODIES];
    yard *y = *state;
    restart(y, BODIES);
    for (uint32_t slot = 0; slot < BODIES; slot++) {
        bodies[slot] = body_in(y, slot);
        assert_ok(still_world_get_pose(y->world, bodies[slot], &poses[slot]));
        assert_ok(still_world_set_motion(y->world, bodies[slot], STILL_KINEMATIC));
    }
    assert_ok(still_world_set_poses(y->world, bodies, poses, BODIES, NULL));
    assert_int_equal(capture_and_release(y).tier_count, 1);
    size_t before = y->heap.live_bytes;

    poses[17].position.x += 1;
    assert_ok(still_world_set_poses(y->world, bodies, poses, BODIES, NULL));
    capture_and_release(y);
    assert_in_range(y->heap.live_bytes - before, 1, 5000);
}

static double nodes_per_ray(const still_snapshot *snapshot)
{
    still_query_stats stats = {0};
    const still_filter filter = {.stats = &stats};
    rng r = {3};
    for (int i = 0; i < 300; i++) {
        still_ray ray = {.origin = random_in_cube(&r, -100, 100), .reach = 100};
        ray.direction = random_direction(&r);
        still_hit hit;
        assert_ok(still_raycast(snapshot, &ray, &filter, &hit));
    }
    return (double)stats.nodes_visited / 300;
}

static void queries_do_not_decay_however_long_bodies_drift(void **state)
{
    enum {
        BODIES = 2000
    };
    yard *y = *state;
    scatter_balls(y, BODIES);
    double fresh = nodes_per_ray(keep_capture(y));
    for (int frame = 0; frame < 200; frame++) {
        for (uint32_t slot = 0; slot < BODIES; slot++) {
            still_pose pose;
            assert_int_equal(still_world_get_pose(y->world, (still_body){slot, 1}, &pose),
                             STILL_OK);
            pose.position.x += (float)(slot % 21) / 10 - 1.05f;
            pose.position.x -= 200 * truncf(pose.position.x / 100);
            assert_int_equal(still_world_set_pose(y->world, (still_body){slot, 1}, pose), STILL_OK);
        }
        const still_snapshot *snapshot = still_capture(y->world);
        assert_true(frame % 10 || nodes_per_ray(snapshot) < 1.6 * fresh);
        still_snapshot_release(snapshot);
    }
}

static void a_view_stays_quick_through_single_edits(void **state)
{
    enum {
        BODIES = 2000
    };
    yard *y = *state;
    scatter_balls(y, BODIES);
    double fresh = nodes_per_ray(still_world_view(y->world));
    size_t calls = y->heap.allocations;
    for (uint32_t edit = 0; edit < 5 * BODIES; edit++) {
        assert_ok(
            still_world_set_pose(y->world, (still_body){edit % BODIES, 1}, scattered_pose(y)));
        const still_snapshot *view = still_world_view(y->world);
        assert_true(edit % 500 || nodes_per_ray(view) < 2.5 * fresh);
    }
    assert_int_equal(y->heap.allocations, calls);
}

static void bodies_that_stop_rejoin_one_resting_tier(void **state)
{
    yard *y = *state;
    restart(y, 2000);
    for (uint32_t frame = 0; frame < 80; frame++) {
        tick(y, DIFFERENT_MOVERS, 2000, frame);
        capture_and_release(y);
    }
    assert_true(capture_and_release(y).tier_count > 2);
    for (int frame = 0; frame < 3000; frame++)
        capture_and_release(y);
    assert_in_range(capture_and_release(y).tier_count, 1, 3);
}

static void memory_is_shared_until_the_last_other_holder_goes(void **state)
{
    yard *y = *state;
    scatter_balls(y, 1000);
    const still_snapshot *snapshot = keep_capture(y);
    still_snapshot_memory before = still_snapshot_measure(snapshot);
    assert_true(before.shared_bytes > 100 * before.own_bytes);
    assert_int_equal(still_snapshot_measure(still_world_view(y->world)).own_bytes, 0);
    still_world_destroy(y->world);
    y->world = NULL;
    still_snapshot_memory after = still_snapshot_measure(snapshot);
    assert_int_equal(after.shared_bytes, 0);
    assert_int_equal(after.own_bytes, before.own_bytes + before.shared_bytes);
    assert_near((double)after.own_bytes, (double)y->heap.live_bytes, 1000);
}

static void a_removed_body_lets_its_geometry_go(void **state)
{
    yard *y = *state;
    for (int trims = 0; trims < 2; trims++) {
        restart(y, 0);
        test_heap own;
        test_heap_init(&own);
        static float heights[200 * 200];
        still_heightfield_desc field = {.heights = heights,
                                        .count_x = 200,
                                        .count_z = 200,
                                        .spacing_x = 1,
                                        .spacing_z = 1,
                                        .allocator = &own.allocator};
        still_body_desc desc = still_body_desc_default();
        desc.shape = still_instance(still_heightfield_create(&field, NULL));
        still_body ground;
        assert_ok(still_world_add(y->world, &desc, &ground));
        still_geometry_release(desc.shape.geometry);
        scatter_balls(y, 200);
        capture_and_release(y);

        assert_ok(still_world_remove(y->world, ground));
        assert_true(own.live_bytes > 0);
        for (int frame = 0; !trims && frame < 200; frame++)
            capture_and_release(y);
        if (trims)
            still_world_trim(y->world);
        assert_int_equal(own.live_bytes, 0);
    }
}

/* Refuses the blocks of merges, which are known by their size, and grants all else. */
static void *allocate_for_captures(void *context, size_t size, size_t alignment)
{
    test_heap *heap = context;
    bool is_merge = size > 16000;
    return is_merge && heap->failures
               ? NULL
               : heap->allocator.allocate(heap->allocator.context, size, alignment);
}

static void captures_go_on_when_merges_have_long_found_no_memory(void **state)
{
    yard *y = *state;
    still_allocator starved = y->heap.allocator;
    starved.allocate = allocate_for_captures;
    y->desc.allocator = &starved;
    restart(y, 2000);
    const still_geometry *hull = yard_hull(y, 1);
    y->heap.failures = 1;
    uint32_t frame = 0, tiers = 0;
    for (const still_snapshot *snapshot; frame < 100; frame++) {
        for (uint32_t slot = frame; slot < 2000; slot += 100)
            assert_ok(still_world_set_shape(y->world, body_in(y, slot), still_instance(hull)));
        assert_ok(still_world_set_pose(y->world, body_in(y, frame / 2), scattered_pose(y)));
        if (!(snapshot = still_capture(y->world)))
            break;
        tiers = still_snapshot_measure(snapshot).tier_count;
        still_snapshot_release(snapshot);
    }
    still_geometry_release(hull);
    assert_true(frame < 100 && tiers == SCENE_MAX_TIERS - 1);
    y->heap.failures = 0;
    uint64_t hash = live_hash(y);
    assert_int_equal(still_snapshot_hash(keep_capture(y)), hash);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(a_steady_state_calls_no_allocator_and_keeps_few_tiers),
        yard_test(no_capture_copies_many_more_bodies_than_changed),
        yard_test(much_geometry_is_released_over_many_captures),
        yard_test(an_unchanged_world_captures_without_allocating),
        yard_test(a_history_of_the_same_movers_takes_at_most_four_snapshots),
        yard_test(a_history_of_different_movers_takes_at_most_twelve_snapshots),
        yard_test(a_trim_gives_back_the_room_for_edits_that_changed_nothing),
        yard_test(a_mirror_pays_only_for_the_poses_that_changed),
        yard_test(queries_do_not_decay_however_long_bodies_drift),
        yard_test(a_view_stays_quick_through_single_edits),
        yard_test(bodies_that_stop_rejoin_one_resting_tier),
        yard_test(memory_is_shared_until_the_last_other_holder_goes),
        yard_test(a_removed_body_lets_its_geometry_go),
        yard_test(captures_go_on_when_merges_have_long_found_no_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
