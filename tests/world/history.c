/* Interpolation, rollback, and worlds from snapshots. */
#include "tests/world/yard.h"

static const still_snapshot *keep_blend(yard *y, const still_snapshot *from,
                                        const still_snapshot *to, float fraction)
{
    return keep(y, still_snapshot_interpolate(from, to, fraction, NULL));
}

static still_pose turned(double angle)
{
    return (still_pose){{0, 0, 0}, {0, (float)sin(angle / 2), 0, (float)cos(angle / 2)}};
}

static void a_blend_turns_at_an_even_speed_along_the_shorter_arc(void **state)
{
    yard *y = *state;
    still_body ball = add_ball(y, 0, 0, 0);
    const still_snapshot *from = keep_capture(y);
    const double angles[] = {0.001, 0.05, 1, 3.1, -2}, full_turn = 2 * acos(-1);
    for (int i = 0; i < 5; i++) {
        assert_ok(still_world_set_pose(y->world, ball, turned(angles[i] + i % 2 * full_turn)));
        const still_snapshot *to = keep_capture(y);
        for (int tenths = 1; tenths < 10; tenths++) {
            float fraction = (float)tenths / 10;
            const still_snapshot *blend = still_snapshot_interpolate(from, to, fraction, NULL);
            still_quat q = info_of(blend, ball).pose.rotation;
            assert_near(2 * atan2((double)q.y, (double)q.w), angles[i] * fraction, 1e-6);
            still_snapshot_release(blend);
        }
    }
}

static void all_but_set_poses_happens_on_arrival(void **state)
{
    yard *y = *state;
    still_body mover = add_ball(y, 0, 0, 0), jumper = add_ball(y, 10, 0, 0);
    still_body leaver = add_ball(y, 20, 0, 0), resolved;
    still_world_set_stamp(y->world, (still_stamp){4, 1});
    const still_snapshot *from = keep_capture(y);
    assert_ok(still_world_set_pose(y->world, mover, pose_at(0, 4, 0)));
    assert_ok(still_world_teleport(y->world, jumper, pose_at(10, 4, 0)));
    keep_capture(y);
    add_ball(y, 30, 0, 0);
    assert_ok(still_world_remove(y->world, leaver));
    still_world_set_stamp(y->world, (still_stamp){6, 3});
    const still_snapshot *to = keep_capture(y), *blend = keep_blend(y, from, to, 0.75f);
    assert_near(look_down(blend, 0, 0).distance, 6.5, 1e-5);
    assert_near(look_down(blend, 10, 0).distance, 9.5, 1e-5);
    assert_true(look_down(blend, 20, 0).found);
    assert_false(look_down(blend, 30, 0).found);
    assert_int_equal(still_snapshot_stamp(blend).tick, 4);
    assert_near(still_snapshot_stamp(blend).time, 2.5, 0);
    assert_ok(still_world_resolve(y->world, look_down(blend, 0, 0).owner, &resolved));
    assert_status(still_snapshot_check_owner(to, look_down(blend, 0, 0).owner),
                  STILL_FOREIGN_OWNER);
    assert_true(still_snapshot_measure(blend).own_bytes > 0);

    assert_int_equal(still_snapshot_hash(keep_blend(y, from, to, 0)), still_snapshot_hash(from));
    assert_int_equal(still_snapshot_hash(keep_blend(y, from, to, 1)), still_snapshot_hash(to));
    assert_int_equal(still_snapshot_hash(keep_blend(y, to, from, 1)), still_snapshot_hash(from));
    assert_int_equal(still_snapshot_hash(keep_blend(y, to, to, 0.5f)), still_snapshot_hash(to));
    still_change change;
    size_t written;
    assert_ok(still_snapshot_diff(from, blend, &change, 1, &written, NULL));
    assert_true(written == 1 && change.what == STILL_MOVED && change.after.source_slot == 0);
}

static void only_two_captures_of_one_world_can_be_interpolated(void **state)
{
    yard *y = *state;
    const still_snapshot *captured = keep_capture(y);
    still_world *other = still_world_create(NULL, NULL);
    const still_snapshot *seconds[] = {NULL,
                                       still_world_view(y->world),
                                       keep_blend(y, captured, captured, 0),
                                       keep(y, still_capture(other)),
                                       captured,
                                       captured};
    const float fractions[] = {0, 0, 0, 0, 1.5f, NAN};
    const char *const causes[] = {"NULL", "views",   "interpolated", "different worlds",
                                  "1.5",  "fraction"};
    for (int i = 0; i < 6; i++) {
        still_error error;
        assert_null(still_snapshot_interpolate(captured, seconds[i], fractions[i], &error));
        assert_status(error.status, i == 3 ? STILL_FOREIGN_OWNER : STILL_INVALID_ARGUMENT);
        assert_mentions(error.message, causes[i]);
    }
    still_world_destroy(other);
}

static void blends_do_not_pile_up_while_the_world_is_paused(void **state)
{
    yard *y = *state;
    scatter_balls(y, 10);
    const still_snapshot *captured = keep_capture(y);
    still_snapshot_release(still_snapshot_interpolate(captured, captured, 0.5f, NULL));
    size_t bytes = y->heap.live_bytes;
    for (int i = 0; i < 10; i++)
        still_snapshot_release(still_snapshot_interpolate(captured, captured, 0.5f, NULL));
    assert_int_equal(y->heap.live_bytes, bytes);
}

static void blends_and_revived_worlds_survive_each_failed_allocation(void **state)
{
    yard *y = *state;
    const still_snapshot *from = keep_capture(y);
    scatter_balls(y, 10);
    const still_snapshot *to = keep_capture(y);
    for (int revives = 0; revives < 2; revives++) {
        size_t bytes = y->heap.live_bytes, successes = 0;
        for (still_error error;; successes++) {
            test_heap_fail_after(&y->heap, successes, successes % 2);
            still_world *world = revives ? still_world_from_snapshot(to, &y->desc, &error) : NULL;
            still_world_destroy(world);
            if (!revives)
                still_snapshot_release(still_snapshot_interpolate(from, to, 1, &error));
            if (error.status == STILL_OK)
                break;
            assert_status(error.status, STILL_OUT_OF_MEMORY);
            assert_int_equal(y->heap.live_bytes, bytes);
        }
        assert_true(successes >= 4);
    }
}

static void a_world_from_a_snapshot_has_its_hash_handles_and_free_slots(void **state)
{
    yard *y = *state;
    scatter_balls(y, 6);
    assert_ok(still_world_remove(y->world, (still_body){2, 1}));
    assert_ok(still_world_remove(y->world, (still_body){4, 1}));
    assert_ok(still_world_set_enabled(y->world, (still_body){3, 1}, false));
    still_world_set_stamp(y->world, (still_stamp){12, 0.2});
    const still_snapshot *original = keep_capture(y);
    still_world_destroy(y->world);
    y->world = still_world_from_snapshot(original, &y->desc, NULL);
    assert_int_equal(still_snapshot_hash(keep_capture(y)), still_snapshot_hash(original));
    assert_int_equal(still_world_stamp(y->world).tick, 12);

    assert_ok(still_world_set_layers(y->world, (still_body){5, 1}, 8));
    still_body added = add_ball(y, 0, 0, 0);
    assert_true(added.slot == 2 && added.generation == 2);
    still_change changes[3];
    size_t written;
    assert_ok(still_snapshot_diff(original, keep_capture(y), changes, 3, &written, NULL));
    assert_true(written == 2 && changes[0].what == STILL_ADDED && changes[1].what == STILL_CHANGED);
    assert_null(still_world_from_snapshot(NULL, NULL, NULL));
}

static still_status resolve_ball(yard *y, const still_snapshot *snapshot, float x)
{
    still_hit hit = look_down(snapshot, x, 0);
    assert_true(hit.found);
    still_body body;
    return still_world_resolve(y->world, hit.owner, &body);
}

static void owners_from_an_abandoned_future_no_longer_resolve(void **state)
{
    yard *y = *state;
    add_ball(y, 0, 0, 0);
    const still_snapshot *past = keep_capture(y);
    still_saved_world *early = still_world_save(y->world);
    still_body doomed = add_ball(y, 5, 0, 0);
    const still_snapshot *future = keep_capture(y);
    still_saved_world *late = still_world_save(y->world);

    assert_ok(still_world_restore(y->world, early));
    assert_int_equal(live_hash(y), still_snapshot_hash(past));
    still_body again = add_ball(y, 5, 0, 0);
    assert_memory_equal(&again, &doomed, sizeof again);
    const still_snapshot *replayed = keep_capture(y);
    assert_ok(resolve_ball(y, past, 0));
    assert_ok(resolve_ball(y, replayed, 5));
    assert_ok(resolve_ball(y, keep_blend(y, past, replayed, 0.5f), 0));
    assert_status(resolve_ball(y, future, 0), STILL_STALE_HANDLE);
    assert_status(resolve_ball(y, future, 5), STILL_STALE_HANDLE);
    assert_status(resolve_ball(y, keep_blend(y, future, future, 0.5f), 5), STILL_STALE_HANDLE);
    assert_mentions(still_world_error(y->world), "rollback");

    assert_ok(still_world_restore(y->world, late));
    assert_ok(resolve_ball(y, future, 5));
    assert_ok(resolve_ball(y, still_world_view(y->world), 5));
    assert_status(resolve_ball(y, replayed, 5), STILL_STALE_HANDLE);
    still_saved_world_destroy(early);
    still_saved_world_destroy(late);
}

static void many_rollbacks_forget_only_the_oldest_owners(void **state)
{
    yard *y = *state;
    add_ball(y, 0, 0, 0);
    const still_snapshot *kept[2], *abandoned = NULL;
    for (int i = 0; i < STILL_REMEMBERED_ROLLBACKS + 10; i++) {
        if (i == 1 || i == 11)
            kept[i / 10] = keep_capture(y);
        still_saved_world *saved = still_world_save(y->world);
        abandoned = i == 0 ? keep_capture(y) : abandoned;
        assert_ok(still_world_restore(y->world, saved));
        still_saved_world_destroy(saved);
    }
    assert_status(resolve_ball(y, abandoned, 0), STILL_STALE_HANDLE);
    assert_status(resolve_ball(y, kept[0], 0), STILL_STALE_HANDLE);
    assert_ok(resolve_ball(y, kept[1], 0));
}

static void a_restore_brings_back_what_snapshots_do_not_hold(void **state)
{
    yard *y = *state;
    still_body_desc desc = ball_at(0, 0, 0);
    desc.motion = STILL_DYNAMIC;
    desc.mass = 3;
    still_body body;
    assert_ok(still_world_add(y->world, &desc, &body));
    still_world_set_stamp(y->world, (still_stamp){5, 0.1});
    still_saved_world *saved = still_world_save(y->world);
    assert_ok(still_world_remove(y->world, body));
    still_world_set_stamp(y->world, (still_stamp){9, 0.2});
    assert_ok(still_world_restore(y->world, saved));
    assert_ok(still_world_get_body(y->world, body, &desc));
    assert_true(desc.motion == STILL_DYNAMIC && desc.mass == 3);
    assert_int_equal(still_world_stamp(y->world).tick, 5);

    still_world *other = still_world_create(NULL, NULL);
    assert_status(still_world_restore(other, saved), STILL_INVALID_ARGUMENT);
    assert_mentions(still_world_error(other), "another world");
    still_world_destroy(other);
    still_saved_world_destroy(saved);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(a_blend_turns_at_an_even_speed_along_the_shorter_arc),
        yard_test(all_but_set_poses_happens_on_arrival),
        yard_test(only_two_captures_of_one_world_can_be_interpolated),
        yard_test(blends_do_not_pile_up_while_the_world_is_paused),
        yard_test(blends_and_revived_worlds_survive_each_failed_allocation),
        yard_test(a_world_from_a_snapshot_has_its_hash_handles_and_free_slots),
        yard_test(owners_from_an_abandoned_future_no_longer_resolve),
        yard_test(many_rollbacks_forget_only_the_oldest_owners),
        yard_test(a_restore_brings_back_what_snapshots_do_not_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
