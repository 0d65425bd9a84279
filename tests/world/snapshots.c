/* Captures, views, owners and hashes. */
#include "tests/world/yard.h"

#include <pthread.h>

static void a_held_snapshot_still_hits_a_removed_body(void **state)
{
    yard *y = *state;
    still_body ball = add_ball(y, 0, 0, 0);
    still_world_set_stamp(y->world, (still_stamp){7, 0.25});
    const still_snapshot *before = keep_capture(y);
    assert_ok(still_world_remove(y->world, ball));
    still_world_set_stamp(y->world, (still_stamp){8, 0.5});
    assert_false(look_down(keep_capture(y), 0, 0).found);
    still_world_destroy(y->world);
    y->world = NULL;
    assert_near(look_down(before, 0, 0).distance, 9.5, 1e-5);
    assert_int_equal(still_snapshot_stamp(before).tick, 7);
}

static void an_empty_or_wholly_disabled_world_finds_nothing(void **state)
{
    yard *y = *state;
    assert_false(look_down(keep_capture(y), 0, 0).found);
    assert_false(look_down(still_world_view(y->world), 0, 0).found);
    assert_ok(still_world_set_enabled(y->world, add_ball(y, 0, 0, 0), false));
    const still_snapshot *snapshot = keep_capture(y);
    assert_false(look_down(snapshot, 0, 0).found);
    assert_int_equal(still_snapshot_body_count(snapshot), 1);
    assert_true(still_snapshot_bounds(snapshot).min.x > still_snapshot_bounds(snapshot).max.x);
}

static void a_mesh_may_leave_the_origin_and_come_back(void **state)
{
    yard *y = *state;
    still_body_desc desc = still_body_desc_default();
    desc.shape = still_instance(make_square(1));
    still_body floor_body;
    assert_ok(still_world_add(y->world, &desc, &floor_body));
    still_geometry_release(desc.shape.geometry);
    still_body ball = add_ball(y, 5, 0, 0);
    const float heights[] = {0, 0, 0, 2, 3, 0};
    for (int frame = 0; frame < 6; frame++) {
        assert_ok(still_world_set_pose(y->world, ball, pose_at(5, (float)frame, 0)));
        assert_ok(still_world_set_pose(y->world, floor_body, pose_at(0, heights[frame], 0)));
        assert_near(look_down(keep_capture(y), 0.5f, 0).distance, 10 - heights[frame], 1e-5);
    }
}

enum {
    MARCHERS = 43
};

/* Moves a row of bodies, 10 m apart, a metre on, in two calls that part at `split`. */
static void march(yard *y, const still_body *bodies, int tick, size_t split)
{
    still_pose poses[MARCHERS];
    for (int i = 0; i < MARCHERS; i++)
        poses[i] = pose_at(10.0f * bodies[i].slot, 0, (float)tick);
    assert_ok(still_world_set_poses(y->world, bodies, poses, split, NULL));
    if (tick % 3 == 0)
        assert_non_null(still_world_view(y->world));
    assert_ok(
        still_world_set_poses(y->world, bodies + split, poses + split, MARCHERS - split, NULL));
}

static void bodies_that_move_in_every_tick_are_found_as_they_change_shape_and_order(void **state)
{
    yard *y = *state;
    still_body bodies[MARCHERS];
    float radii[MARCHERS];
    bool enabled[MARCHERS];
    for (int i = 0; i < MARCHERS; i++) {
        bodies[i] = add_ball(y, 10.0f * i, 0, 0);
        radii[i] = 0.5f;
        enabled[i] = true;
    }
    for (int tick = 1; tick < 300; tick++) {
        uint32_t at = random_below(&y->random, MARCHERS), what = random_below(&y->random, 8);
        still_body body = bodies[at];
        if (what == 0) {
            bodies[at] = bodies[MARCHERS - 1];
            bodies[MARCHERS - 1] = body;
        }
        march(y, bodies, tick, random_below(&y->random, MARCHERS));
        if (what == 1) {
            radii[body.slot] = random_between(&y->random, 0.1f, 4);
            assert_ok(still_world_set_shape(y->world, body, still_sphere(radii[body.slot])));
        } else if (what == 2) {
            assert_ok(still_world_set_enabled(y->world, body, enabled[body.slot] ^= true));
        }
        const still_snapshot *snapshot = still_capture(y->world);
        for (int i = 0; i < MARCHERS; i++)
            assert_int_equal(look_down(snapshot, 10.0f * i + 0.99f * radii[i], (float)tick).found,
                             enabled[i]);
        still_snapshot_release(snapshot);
    }
}

static void a_refused_move_of_the_usual_movers_leaves_them_all_where_they_were(void **state)
{
    yard *y = *state;
    still_body bodies[MARCHERS];
    for (int i = 0; i < MARCHERS; i++)
        bodies[i] = add_ball(y, 10.0f * i, 0, 0);
    for (int tick = 1; tick < 3 * MARCHERS; tick++) {
        march(y, bodies, tick, 0);
        const still_snapshot *before = still_capture(y->world);
        still_body named[MARCHERS];
        still_pose poses[MARCHERS];
        for (int i = 0; i < MARCHERS; i++) {
            named[i] = bodies[i];
            poses[i] = pose_at(10.0f * i, 0, -9);
            poses[i].rotation.w = i == 29 && tick % 2 ? 1.001f : 1;
        }
        size_t bad = (size_t)tick / 3, failed;
        named[bad].generation += tick % 3 == 0;
        named[bad].slot += tick % 3 == 1 ? 1000 : 0;
        poses[bad].position.y = tick % 3 == 2 ? NAN : 0;
        assert_status(still_world_set_poses(y->world, named, poses, MARCHERS, &failed),
                      tick % 3 == 2 ? STILL_INVALID_ARGUMENT : STILL_STALE_HANDLE);
        assert_int_equal(failed, bad);
        assert_int_equal(live_hash(y), still_snapshot_hash(before));
        for (int i = 0; i < MARCHERS; i++)
            assert_true(look_down(before, 10.0f * i, (float)tick).found);
        still_snapshot_release(before);
    }
}

static void an_owner_belongs_to_one_capture_and_resolves_in_one_world(void **state)
{
    yard *y = *state;
    still_body ball = add_ball(y, 0, 0, 0), resolved;
    const still_snapshot *first = keep_capture(y), *second = keep_capture(y);
    still_owner owner = look_down(first, 0, 0).owner, forged = owner;
    forged.source_generation++;
    assert_ok(still_snapshot_check_owner(first, owner));
    assert_status(still_snapshot_check_owner(second, owner), STILL_FOREIGN_OWNER);
    assert_status(still_snapshot_check_owner(first, forged), STILL_STALE_HANDLE);
    forged.source_slot = 1;
    assert_status(still_snapshot_check_owner(first, forged), STILL_STALE_HANDLE);
    assert_ok(still_world_resolve(y->world, owner, &resolved));
    assert_memory_equal(&resolved, &ball, sizeof ball);

    still_world *copy = still_world_from_snapshot(first, &y->desc, NULL);
    assert_status(still_world_resolve(copy, owner, &resolved), STILL_FOREIGN_OWNER);
    still_world_destroy(copy);
    assert_ok(still_world_remove(y->world, ball));
    add_ball(y, 0, 0, 0);
    assert_status(still_world_resolve(y->world, owner, &resolved), STILL_STALE_HANDLE);
    assert_int_equal(resolved.generation, 0);
}

static void a_view_follows_each_edit_and_cannot_be_kept(void **state)
{
    yard *y = *state;
    still_body ball = add_ball(y, 0, 0, 0), resolved;
    const still_snapshot *captured = keep_capture(y);
    still_owner earlier = look_down(still_world_view(y->world), 0, 0).owner;
    assert_ok(still_snapshot_check_owner(still_world_view(y->world), earlier));
    assert_ok(still_world_set_pose(y->world, ball, pose_at(0, 2, 0)));
    const still_snapshot *view = still_world_view(y->world);
    assert_near(look_down(view, 0, 0).distance, 7.5, 1e-5);
    assert_near(look_down(captured, 0, 0).distance, 9.5, 1e-5);
    assert_status(still_snapshot_check_owner(view, earlier), STILL_FOREIGN_OWNER);
    assert_ok(still_world_resolve(y->world, earlier, &resolved));
    assert_null(still_snapshot_retain(view));
    still_snapshot_release(view);
    still_world_set_stamp(y->world, (still_stamp){9, 0});
    assert_int_equal(still_snapshot_stamp(still_world_view(y->world)).tick, 9);
}

static void the_hash_sees_all_that_a_query_can_and_nothing_else(void **state)
{
    yard *y = *state;
    still_world *w = y->world;
    const still_geometry *hulls[] = {yard_hull(y, 1), yard_hull(y, 2), yard_hull(y, 2)};
    still_body ball = add_ball(y, 1, 2, 3);
    uint64_t hashes[12] = {live_hash(y)};
    size_t count = 1;
#define CHANGES(call) (assert_ok(call), hashes[count++] = live_hash(y))
    CHANGES(still_world_set_pose(w, ball, pose_at(1, 2, 4)));
    CHANGES(still_world_set_shape(w, ball, still_sphere(2)));
    CHANGES(still_world_set_material(w, ball, (still_material){.id = 1}));
    CHANGES(still_world_set_layers(w, ball, 2));
    CHANGES(still_world_set_user(w, ball, (uint64_t)1 << 40));
    CHANGES(still_world_set_sensor(w, ball, true));
    CHANGES(still_world_set_enabled(w, ball, false));
    CHANGES(still_world_remove(w, add_ball(y, 0, 0, 0)));
    CHANGES(still_world_remove(w, add_ball(y, 0, 0, 0)));
    uint64_t without_geometry = live_hash(y);
    CHANGES(still_world_set_shape(w, ball, still_instance(hulls[0])));
    CHANGES(still_world_set_shape(w, ball, still_instance(hulls[1])));
#undef CHANGES
    for (size_t i = 0; i < count * count; i++)
        assert_int_equal(hashes[i / count] == hashes[i % count], i / count == i % count);

    assert_ok(still_world_set_shape(w, ball, still_instance(hulls[2])));
    assert_ok(still_world_set_motion(w, ball, STILL_DYNAMIC));
    assert_ok(still_world_teleport(w, ball, pose_at(1, 2, 4)));
    still_world_set_stamp(w, (still_stamp){3, 4});
    assert_int_equal(still_snapshot_hash(keep_capture(y)), hashes[count - 1]);
    assert_int_equal(without_geometry, 0x885ffa9e83018e33u); /* on every platform */
    for (int i = 0; i < 3; i++)
        still_geometry_release(hulls[i]);
}

static void a_short_list_of_bodies_keeps_the_lowest_slots(void **state)
{
    yard *y = *state;
    scatter_balls(y, 5);
    assert_ok(still_world_remove(y->world, (still_body){1, 1}));
    still_owner owners[2];
    size_t written;
    assert_status(still_snapshot_bodies(keep_capture(y), owners, 2, &written), STILL_TRUNCATED);
    assert_int_equal(written, 2);
    assert_int_equal(owners[1].source_slot, 2);
}

static void null_is_refused_or_gives_zero(void **state)
{
    yard *y = *state;
    const still_snapshot *snapshot = keep_capture(y);
    still_owner owner = {1, 1, 1, 1};
    still_body_info info = {.user = 1};
    size_t written = 1;
    const still_status statuses[] = {
        still_snapshot_check_owner(NULL, (still_owner){0}),
        still_snapshot_find(NULL, (still_body){0}, &owner),
        still_snapshot_find(snapshot, (still_body){0}, NULL),
        still_snapshot_body(NULL, (still_owner){0}, &info),
        still_snapshot_body(snapshot, (still_owner){0}, NULL),
        still_snapshot_bodies(NULL, NULL, 0, &written),
        still_snapshot_bodies(snapshot, NULL, 1, &written),
        still_snapshot_bodies(snapshot, NULL, 0, NULL),
        still_snapshot_diff(NULL, snapshot, NULL, 0, &written, NULL),
        still_snapshot_diff(snapshot, NULL, NULL, 0, &written, NULL),
        still_snapshot_diff(snapshot, snapshot, NULL, 1, &written, NULL),
        still_snapshot_diff(snapshot, snapshot, NULL, 0, NULL, NULL),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        assert_status(statuses[i], STILL_INVALID_ARGUMENT);
    assert_int_equal(owner.token + info.user + written, 0);
    assert_status(still_snapshot_find(snapshot, (still_body){0}, &owner), STILL_STALE_HANDLE);
    assert_int_equal(still_snapshot_slot_count(NULL) + still_snapshot_body_count(NULL) +
                         still_snapshot_hash(NULL) + still_snapshot_stamp(NULL).tick +
                         still_snapshot_measure(NULL).own_bytes,
                     0);
    assert_true(still_snapshot_bounds(NULL).min.x > 0);
    assert_null(still_snapshot_retain(NULL));
    still_snapshot_release(NULL);
}

static void everything_may_be_destroyed_in_any_order(void **state)
{
    yard *y = *state;
    for (int order = 0; order < 720; order++) {
        still_body_desc desc = ball_at(0, 0, 0);
        const still_geometry *hull = yard_hull(y, 1);
        desc.shape = still_instance(hull);
        still_body body;
        assert_ok(still_world_add(y->world, &desc, &body));
        const still_snapshot *held[3] = {still_capture(y->world)};
        assert_ok(still_world_set_pose(y->world, body, pose_at(0, 2, 0)));
        held[1] = still_capture(y->world);
        held[2] = still_snapshot_interpolate(held[0], held[1], 0.5f, NULL);
        still_saved_world *saved = still_world_save(y->world);

        int left[6] = {0, 1, 2, 3, 4, 5};
        for (int count = 6, choices = order; count > 0; choices /= count--) {
            int chosen = left[choices % count];
            left[choices % count] = left[count - 1];
            if (chosen < 3) {
                assert_near(look_down(held[chosen], 0, 0).distance, 9 - chosen * 2 % 3, 1e-5);
                still_snapshot_release(held[chosen]);
            } else if (chosen == 3) {
                still_world_destroy(y->world);
            } else if (chosen == 4) {
                still_geometry_release(hull);
            } else {
                still_saved_world_destroy(saved);
            }
        }
        assert_int_equal(y->heap.live_bytes, 0);
        y->world = still_world_create(&y->desc, NULL);
    }
}

static void a_release_never_calls_the_allocator_while_the_world_lives(void **state)
{
    yard *y = *state;
    still_body ball = add_ball(y, 0, 0, 0);
    const still_snapshot *first = still_capture(y->world);
    assert_ok(still_world_set_pose(y->world, ball, pose_at(1, 0, 0)));
    const still_snapshot *second = still_capture(y->world);
    const still_snapshot *blend = still_snapshot_interpolate(first, second, 0.5f, NULL);
    size_t calls = y->heap.allocations + y->heap.releases, bytes = y->heap.live_bytes;
    assert_ptr_equal(still_snapshot_retain(first), first);
    still_snapshot_release(first);
    still_snapshot_release(first);
    still_snapshot_release(second);
    still_snapshot_release(blend);
    assert_int_equal(y->heap.allocations + y->heap.releases, calls);
    still_world_trim(y->world);
    assert_true(y->heap.live_bytes < bytes);
}

typedef struct reader {
    pthread_t thread;
    const still_snapshot *from, *to;
    uint64_t from_hash, to_hash;
    int surprises;
} reader;

static void *read_and_release(void *context)
{
    reader *r = context;
    for (int i = 0; i < 40; i++) {
        const still_snapshot *blend =
            still_snapshot_interpolate(r->from, r->to, (float)(i % 2), NULL);
        r->surprises += still_snapshot_hash(blend) != (i % 2 ? r->to_hash : r->from_hash);
        still_snapshot_release(blend);
    }
    still_snapshot_release(r->from);
    still_snapshot_release(r->to);
    return NULL;
}

static const still_snapshot *shuffle_and_capture(yard *y)
{
    for (int i = 0; i < 30; i++) {
        still_body body = {random_below(&y->random, 600), 1};
        assert_ok(still_world_set_pose(y->world, body, scattered_pose(y)));
    }
    return still_capture(y->world);
}

static void readers_interpolate_and_release_while_the_world_runs_and_ends(void **state)
{
    yard *y = *state;
    scatter_balls(y, 600);
    reader readers[6] = {0};
    for (reader *r = readers; r < readers + 6; r++) {
        r->from = shuffle_and_capture(y);
        r->to = shuffle_and_capture(y);
        r->from_hash = still_snapshot_hash(r->from);
        r->to_hash = still_snapshot_hash(r->to);
        assert_int_equal(pthread_create(&r->thread, NULL, read_and_release, r), 0);
        for (int frame = 0; frame < 20; frame++)
            still_snapshot_release(shuffle_and_capture(y));
    }
    still_world_destroy(y->world);
    y->world = NULL;
    for (reader *r = readers; r < readers + 6; r++) {
        assert_int_equal(pthread_join(r->thread, NULL), 0);
        assert_int_equal(r->surprises, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(a_held_snapshot_still_hits_a_removed_body),
        yard_test(an_empty_or_wholly_disabled_world_finds_nothing),
        yard_test(a_mesh_may_leave_the_origin_and_come_back),
        yard_test(bodies_that_move_in_every_tick_are_found_as_they_change_shape_and_order),
        yard_test(a_refused_move_of_the_usual_movers_leaves_them_all_where_they_were),
        yard_test(an_owner_belongs_to_one_capture_and_resolves_in_one_world),
        yard_test(a_view_follows_each_edit_and_cannot_be_kept),
        yard_test(the_hash_sees_all_that_a_query_can_and_nothing_else),
        yard_test(a_short_list_of_bodies_keeps_the_lowest_slots),
        yard_test(null_is_refused_or_gives_zero),
        yard_test(everything_may_be_destroyed_in_any_order),
        yard_test(a_release_never_calls_the_allocator_while_the_world_lives),
        yard_test(readers_interpolate_and_release_while_the_world_runs_and_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
