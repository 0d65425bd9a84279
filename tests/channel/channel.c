/* The channel on one thread. A stalled reader is played by entering a place and staying there. */
#include "snapshot/channel/channel.h"
#include "tests/support/allocator.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

#include <string.h>

typedef struct rig {
    test_heap world_heap, channel_heap;
    still_world *world;
    still_channel *channel;
} rig;

static void open_rig(rig *r, uint32_t history)
{
    test_heap_init(&r->world_heap);
    test_heap_init(&r->channel_heap);
    still_world_desc world = still_world_desc_default();
    world.allocator = &r->world_heap.allocator;
    r->world = still_world_create(&world, NULL);
    r->channel =
        still_channel_create(&(still_channel_desc){history, &r->channel_heap.allocator}, NULL);
    assert_non_null(r->world);
    assert_non_null(r->channel);
}

static void close_rig(rig *r)
{
    still_world_destroy(r->world);
    still_channel_destroy(r->channel);
    assert_int_equal(r->world_heap.live_bytes, 0);
    assert_int_equal(r->channel_heap.live_bytes, 0);
}

static const still_snapshot *capture_at(rig *r, uint64_t tick)
{
    still_world_set_stamp(r->world, (still_stamp){tick, (double)tick / 4});
    const still_snapshot *snapshot = still_capture(r->world);
    assert_non_null(snapshot);
    return snapshot;
}

/* The result lives only as long as the channel keeps it. */
static const still_snapshot *publish(rig *r, uint64_t tick)
{
    const still_snapshot *snapshot = capture_at(r, tick);
    assert_ok(still_channel_publish(r->channel, snapshot));
    still_snapshot_release(snapshot);
    return snapshot;
}

static void expect_latest(rig *r, const still_snapshot *expected)
{
    const still_snapshot *latest = still_channel_latest(r->channel);
    assert_ptr_equal(latest, expected);
    still_snapshot_release(latest);
}

static void expect_at(rig *r, uint64_t tick, still_status status, const still_snapshot *expected)
{
    const still_snapshot *found = (const still_snapshot *)r;
    assert_status(still_channel_at(r->channel, tick, &found), status);
    assert_ptr_equal(found, expected);
    still_snapshot_release(found);
}

/* Asks by tick and by time. */
static void expect_around(rig *r, uint64_t tick, float fraction, still_status status,
                          still_bracket expected)
{
    for (int by_time = 0; by_time < 2; by_time++) {
        still_bracket found = {.blend = 7};
        double time = ((double)tick + fraction) / 4;
        assert_status(by_time ? still_channel_around_time(r->channel, time, &found)
                              : still_channel_around_tick(r->channel, tick, fraction, &found),
                      status);
        assert_ptr_equal(found.before, expected.before);
        assert_ptr_equal(found.after, expected.after);
        assert_near(found.blend, expected.blend, 1e-6);
        still_snapshot_release(found.before);
        still_snapshot_release(found.after);
    }
}

static void an_empty_channel_has_nothing_yet(void **state)
{
    (void)state;
    rig r;
    open_rig(&r, 4);
    expect_latest(&r, NULL);
    expect_at(&r, 0, STILL_NOT_YET, NULL);
    expect_around(&r, 0, 0, STILL_NOT_YET, (still_bracket){0});
    close_rig(&r);
}

static void publishing_an_earlier_tick_drops_the_future(void **state)
{
    (void)state;
    rig r;
    open_rig(&r, 8);
    const still_snapshot *kept = publish(&r, 10);
    publish(&r, 11);
    publish(&r, 12);
    const still_snapshot *again = publish(&r, 11);

    expect_latest(&r, again);
    expect_at(&r, 10, STILL_OK, kept);
    expect_at(&r, 11, STILL_OK, again);
    expect_at(&r, 12, STILL_NOT_YET, NULL);
    close_rig(&r);
}

static void ticks_keep_all_64_bits(void **state)
{
    (void)state;
    rig r;
    open_rig(&r, 8);
    const still_snapshot *first = publish(&r, 0);
    const still_snapshot *second = publish(&r, UINT64_MAX - 2);
    const still_snapshot *third = publish(&r, UINT64_MAX);

    expect_at(&r, 0, STILL_OK, first);
    expect_at(&r, UINT64_MAX - 2, STILL_OK, second);
    expect_at(&r, UINT64_MAX - 1, STILL_EXPIRED, NULL);
    expect_at(&r, UINT64_MAX, STILL_OK, third);
    still_bracket found;
    assert_ok(still_channel_around_tick(r.channel, UINT64_MAX - 1, 0.5f, &found));
    assert_near(found.blend, 0.75, 0);
    still_snapshot_release(found.before);
    still_snapshot_release(found.after);
    close_rig(&r);
}

typedef struct plain_list {
    struct {
        uint64_t tick;
        const still_snapshot *snapshot;
    } entries[40];
    size_t count;
} plain_list;

static void expect_the_same_as(rig *r, const plain_list *list, uint64_t tick, float fraction)
{
    size_t later = 0;
    while (later < list->count && list->entries[later].tick <= tick)
        later++;
    bool exact = later > 0 && list->entries[later - 1].tick == tick;
    still_status missing = later == list->count ? STILL_NOT_YET : STILL_EXPIRED;
    const still_snapshot *before = later ? list->entries[later - 1].snapshot : NULL;
    expect_at(r, tick, exact ? STILL_OK : missing, exact ? before : NULL);

    if (exact && fraction == 0) {
        expect_around(r, tick, 0, STILL_OK, (still_bracket){before, before, 0});
    } else if (later == 0 || later == list->count) {
        expect_around(r, tick, fraction, missing, (still_bracket){0});
    } else {
        uint64_t from = list->entries[later - 1].tick;
        float blend = ((float)(tick - from) + fraction) / (float)(list->entries[later].tick - from);
        expect_around(r, tick, fraction, STILL_OK,
                      (still_bracket){before, list->entries[later].snapshot, blend});
    }
}

static void gaps_and_rollbacks_agree_with_a_plain_list(void **state)
{
    (void)state;
    static const uint32_t histories[] = {0, 1, 2, 7, 32};
    rng random = {3};
    for (size_t h = 0; h < sizeof histories / sizeof *histories; h++) {
        rig r;
        open_rig(&r, histories[h]);
        plain_list list = {0};
        uint64_t tick = 100000;
        for (int round = 0; round < 1500; round++) {
            uint32_t choice = random_below(&random, 40);
            tick += choice < 30 ? 1 : random_below(&random, 5);
            tick -= choice < 38 ? 0 : random_below(&random, 45);

            while (list.count && list.entries[list.count - 1].tick >= tick)
                list.count--;
            if (list.count > histories[h])
                memmove(list.entries, list.entries + 1, --list.count * sizeof *list.entries);
            list.entries[list.count].tick = tick;
            list.entries[list.count].snapshot = publish(&r, tick);
            expect_latest(&r, list.entries[list.count++].snapshot);

            for (int i = 0; i < 8; i++)
                expect_the_same_as(&r, &list, tick + 2 - random_below(&random, 2 * list.count + 4),
                                   i % 2 ? 0.25f : 0);
        }
        assert_int_equal(r.channel_heap.releases, 0);
        close_rig(&r);
    }
}

static void a_steady_state_calls_no_allocator(void **state)
{
    (void)state;
    rig r;
    open_rig(&r, 5);
    still_body_desc desc = still_body_desc_default();
    desc.shape = still_sphere(1);
    still_body ball;
    assert_ok(still_world_add(r.world, &desc, &ball));

    size_t after_creation = r.channel_heap.allocations, after_warming = 0;
    for (uint64_t tick = 0; tick < 1000; tick++) {
        desc.pose.position.x = (float)tick;
        assert_ok(still_world_set_pose(r.world, ball, desc.pose));
        publish(&r, tick);
        if (tick == 100)
            after_warming = r.world_heap.allocations;
    }
    assert_int_equal(r.channel_heap.allocations, after_creation);
    assert_int_equal(r.world_heap.allocations, after_warming);
    close_rig(&r);
}

static void stalled_readers_keep_their_snapshots_and_block_nobody(void **state)
{
    (void)state;
    rig r;
    open_rig(&r, 2);
    place *stalled[200];
    for (uint64_t tick = 0; tick < 200; tick++) {
        publish(&r, tick);
        stalled[tick] = place_enter(r.channel, &r.channel->latest);
    }
    for (uint64_t tick = 0; tick < 200; tick++) {
        assert_int_equal(still_snapshot_stamp(stalled[tick]->snapshot).tick, tick);
        place_leave(stalled[tick]);
    }
    publish(&r, 200);
    assert_int_equal(r.channel->retired, NOWHERE);
    close_rig(&r);
}

static void the_count_wraps_without_freeing_or_leaking_a_place(void **state)
{
    (void)state;
    for (uint32_t short_of_wrap = 1; short_of_wrap < 6; short_of_wrap++) {
        rig r;
        open_rig(&r, 0);
        const still_snapshot *first = publish(&r, 1);
        place *stalled = place_enter(r.channel, &r.channel->latest);
        /* As if almost 2^32 more readers had come and gone. */
        r.channel->latest += (uint64_t)(0 - short_of_wrap) << DOOR_COUNT_SHIFT;
        stalled->left += 0 - short_of_wrap;
        for (int i = 0; i < 3; i++)
            expect_latest(&r, first);

        publish(&r, 2);
        assert_ptr_equal(stalled->snapshot, first);
        place_leave(stalled);
        publish(&r, 3);
        assert_int_equal(r.channel->retired, NOWHERE);
        close_rig(&r);
    }
}

static void creation_survives_each_failed_allocation(void **state)
{
    (void)state;
    for (int for_ever = 0; for_ever < 2; for_ever++) {
        still_channel *channel = NULL;
        for (size_t successes = 0; !channel; successes++) {
            test_heap heap;
            test_heap_init(&heap);
            test_heap_fail_after(&heap, successes, for_ever);
            still_error error;
            channel = still_channel_create(&(still_channel_desc){9, &heap.allocator}, &error);
            assert_status(error.status, heap.failures ? STILL_OUT_OF_MEMORY : STILL_OK);
            assert_true(!channel == (heap.failures > 0));
            still_channel_destroy(channel);
            assert_int_equal(heap.live_bytes, 0);
        }
    }
}

static void a_publish_without_memory_changes_nothing(void **state)
{
    (void)state;
    rig r;
    open_rig(&r, 1);
    test_heap_fail_after(&r.channel_heap, 0, true);
    const still_snapshot *last = NULL;
    uint64_t tick = 0;
    for (; r.channel->free != NOWHERE; tick++) {
        last = publish(&r, tick);
        place_enter(r.channel, &r.channel->latest);
    }
    assert_true(tick >= 12);

    const still_snapshot *next = capture_at(&r, tick);
    assert_status(still_channel_publish(r.channel, next), STILL_OUT_OF_MEMORY);
    expect_latest(&r, last);
    test_heap_stop_failing(&r.channel_heap);
    assert_ok(still_channel_publish(r.channel, next));
    expect_latest(&r, next);
    expect_at(&r, tick - 1, STILL_OK, last);
    still_snapshot_release(next);
    close_rig(&r);
}

static void stamps_with_no_usable_time_give_no_nan(void **state)
{
    (void)state;
    static const double times[] = {-INFINITY, 0, NAN, 0, 2, 1, INFINITY};
    rig r;
    open_rig(&r, 8);
    for (uint64_t tick = 0; tick < sizeof times / sizeof *times; tick++) {
        still_world_set_stamp(r.world, (still_stamp){tick, times[tick]});
        const still_snapshot *snapshot = still_capture(r.world);
        assert_ok(still_channel_publish(r.channel, snapshot));
        still_snapshot_release(snapshot);
        for (int i = -2; i < 6; i++) {
            still_bracket found;
            still_status status = still_channel_around_time(r.channel, i / 2.0, &found);
            assert_true(!status == (found.before && found.after));
            assert_near(found.blend, 0.5, 0.5);
            still_snapshot_release(found.before);
            still_snapshot_release(found.after);
        }
    }
    close_rig(&r);
}

static void a_bad_descriptor_is_refused_with_its_cause(void **state)
{
    (void)state;
    still_error error;
    assert_null(
        still_channel_create(&(still_channel_desc){.history = STILL_MAX_HISTORY + 1}, &error));
    assert_status(error.status, STILL_OVER_LIMIT);
    assert_mentions(error.message, "history of 1048577");
    assert_null(
        still_channel_create(&(still_channel_desc){.allocator = &(still_allocator){0}}, &error));
    assert_status(error.status, STILL_INVALID_ARGUMENT);

    still_channel *plain = still_channel_create(NULL, &error);
    assert_non_null(plain);
    assert_ok(error.status);
    still_channel_destroy(plain);
}

static void bad_arguments_are_refused_and_change_nothing(void **state)
{
    (void)state;
    rig r;
    open_rig(&r, 1);
    const still_snapshot *first = publish(&r, 1), *found = first;
    still_bracket bracket = {first, first, 1};
    const still_status statuses[] = {
        still_channel_publish(NULL, first),
        still_channel_publish(r.channel, NULL),
        still_channel_publish(r.channel, still_world_view(r.world)),
        still_channel_at(NULL, 1, &found),
        still_channel_at(r.channel, 1, NULL),
        still_channel_around_tick(NULL, 1, 0, &bracket),
        still_channel_around_tick(r.channel, 1, 0, NULL),
        still_channel_around_tick(r.channel, 0, 1, &bracket),
        still_channel_around_tick(r.channel, 1, -0.5f, &bracket),
        still_channel_around_tick(r.channel, 1, NAN, &bracket),
        still_channel_around_time(r.channel, NAN, &bracket),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        assert_status(statuses[i], STILL_INVALID_ARGUMENT);
    assert_null(found);
    assert_null(bracket.before);
    assert_null(still_channel_latest(NULL));
    expect_latest(&r, first);
    close_rig(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_channel_has_nothing_yet),
        cmocka_unit_test(publishing_an_earlier_tick_drops_the_future),
        cmocka_unit_test(ticks_keep_all_64_bits),
        cmocka_unit_test(gaps_and_rollbacks_agree_with_a_plain_list),
        cmocka_unit_test(a_steady_state_calls_no_allocator),
        cmocka_unit_test(stalled_readers_keep_their_snapshots_and_block_nobody),
        cmocka_unit_test(the_count_wraps_without_freeing_or_leaking_a_place),
        cmocka_unit_test(creation_survives_each_failed_allocation),
        cmocka_unit_test(a_publish_without_memory_changes_nothing),
        cmocka_unit_test(stamps_with_no_usable_time_give_no_nan),
        cmocka_unit_test(a_bad_descriptor_is_refused_with_its_cause),
        cmocka_unit_test(bad_arguments_are_refused_and_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
