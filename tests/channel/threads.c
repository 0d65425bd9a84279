/* A publisher against more readers than cores, and every order of teardown. Most useful under
 * ThreadSanitizer. cmocka is not thread-safe, so the other threads only count what went wrong. */
#include "tests/support/allocator.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

enum {
    MOST_READERS = 64,
    HISTORY = 6,
    /* The publisher never rolls back further, so this many ticks below one seen are settled. */
    DEEPEST_ROLLBACK = 3,
};

typedef struct stage {
    test_heap heap;
    still_allocator watched; /* the heap, counting the calls that readers make */
    pthread_t publisher;
    still_world *world;
    still_channel *channel;
    const still_geometry *geometry;
    still_body lift;
    _Atomic bool stop;
    _Atomic size_t reads, faults, foreign_calls;
} stage;

typedef struct reader {
    stage *stage;
    pthread_t thread;
    rng random;
    const still_snapshot *held;
} reader;

static void *watched_allocate(void *context, size_t size, size_t alignment)
{
    stage *s = context;
    s->foreign_calls += !pthread_equal(pthread_self(), s->publisher);
    return s->heap.allocator.allocate(s->heap.allocator.context, size, alignment);
}

static void watched_release(void *context, void *memory, size_t size)
{
    stage *s = context;
    s->foreign_calls += !pthread_equal(pthread_self(), s->publisher);
    s->heap.allocator.release(s->heap.allocator.context, memory, size);
}

/* The lift's height is the tick, so a snapshot shows whether it is whole. */
static void publish(stage *s, uint64_t tick)
{
    assert_ok(
        still_world_set_pose(s->world, s->lift, (still_pose){{0, (float)tick, 0}, {0, 0, 0, 1}}));
    still_world_set_stamp(s->world, (still_stamp){tick, (double)tick});
    const still_snapshot *snapshot = still_capture(s->world);
    assert_ok(still_channel_publish(s->channel, snapshot));
    still_snapshot_release(snapshot);
}

static void set_stage(stage *s)
{
    *s = (stage){.watched = {watched_allocate, watched_release, s}, .publisher = pthread_self()};
    test_heap_init(&s->heap);
    still_world_desc world = still_world_desc_default();
    world.allocator = &s->watched;
    s->world = still_world_create(&world, NULL);
    s->channel = still_channel_create(&(still_channel_desc){HISTORY, &s->watched}, NULL);

    static const still_vec3 corners[] = {{-1, 0, -1}, {0, 0, 2}, {1, 0, -1}};
    s->geometry = still_mesh_create(&(still_mesh_desc){.vertices = corners,
                                                       .vertex_count = 3,
                                                       .indices = (const uint32_t[]){0, 1, 2},
                                                       .triangle_count = 1,
                                                       .allocator = &s->watched},
                                    NULL);
    still_body_desc lift = still_body_desc_default();
    lift.shape = still_instance(s->geometry);
    lift.motion = STILL_KINEMATIC;
    assert_ok(still_world_add(s->world, &lift, &s->lift));
    for (uint64_t tick = 0; tick <= HISTORY; tick++)
        publish(s, tick);
}

static bool shows_tick(const still_snapshot *snapshot, uint64_t tick)
{
    still_ray up = {.origin = {0, -1, 0}, .direction = {0, 1, 0}, .reach = INFINITY};
    still_hit hit;
    return !still_raycast(snapshot, &up, NULL, &hit) && hit.found &&
           fabsf(hit.distance - (float)(tick + 1)) < 0.25f &&
           still_snapshot_stamp(snapshot).tick == tick;
}

/* Ticks have no gaps here, so a missing one is past the end or has aged out. */
static bool may_be_missing(stage *s, still_status status, uint64_t tick, uint64_t seen)
{
    if (status == STILL_NOT_YET)
        return tick + DEEPEST_ROLLBACK >= seen;
    const still_snapshot *latest = still_channel_latest(s->channel);
    uint64_t now = still_snapshot_stamp(latest).tick;
    still_snapshot_release(latest);
    return status == STILL_EXPIRED && tick + HISTORY < now + DEEPEST_ROLLBACK;
}

static bool read_once(reader *r)
{
    stage *s = r->stage;
    still_snapshot_release(r->held);
    r->held = still_channel_latest(s->channel);
    if (!r->held)
        return false;
    uint64_t seen = still_snapshot_stamp(r->held).tick;
    uint64_t tick = seen + 1 - random_below(&r->random, DEEPEST_ROLLBACK + 2);

    const still_snapshot *past;
    still_status status = still_channel_at(s->channel, tick, &past);
    bool right = status ? may_be_missing(s, status, tick, seen) : shows_tick(past, tick);
    still_snapshot_release(past);

    still_bracket pair;
    status = still_channel_around_time(s->channel, (double)tick + 0.5, &pair);
    right &= status ? may_be_missing(s, status, tick, seen)
                    : shows_tick(pair.before, tick) && shows_tick(pair.after, tick + 1);
    still_snapshot_release(pair.before);
    still_snapshot_release(pair.after);
    return right && shows_tick(r->held, seen);
}

static void *read_until_stopped(void *argument)
{
    reader *r = argument;
    do {
        if (!read_once(r))
            r->stage->faults++;
        /* Relaxed, or the test itself would order the threads and hide a race. */
        if (atomic_fetch_add_explicit(&r->stage->reads, 1, memory_order_relaxed) % 16 == 0)
            sched_yield();
    } while (!atomic_load_explicit(&r->stage->stop, memory_order_relaxed));
    return NULL;
}

static size_t reader_count(void)
{
#ifdef _SC_NPROCESSORS_ONLN
    long wanted = sysconf(_SC_NPROCESSORS_ONLN) + 4;
    return wanted < MOST_READERS ? (size_t)wanted : MOST_READERS;
#else
    return MOST_READERS / 4;
#endif
}

/* Leaves each reader holding a snapshot. */
static void race(stage *s, reader *readers, size_t reads)
{
    for (size_t i = 0; i < reader_count(); i++) {
        readers[i] = (reader){.stage = s, .random = {i}};
        assert_int_equal(pthread_create(&readers[i].thread, NULL, read_until_stopped, &readers[i]),
                         0);
    }
    rng random = {reads};
    uint64_t tick = HISTORY, highest = tick;
    while (atomic_load_explicit(&s->reads, memory_order_relaxed) < reads) {
        bool roll_back = random_below(&random, 5) == 0;
        tick = roll_back && tick == highest ? tick - random_below(&random, DEEPEST_ROLLBACK + 1)
                                            : tick + 1;
        highest = tick > highest ? tick : highest;
        publish(s, tick);
        if (random_below(&random, 32) == 0)
            sched_yield();
    }
    s->stop = true;
    for (size_t i = 0; i < reader_count(); i++)
        pthread_join(readers[i].thread, NULL);
    assert_int_equal(s->faults, 0);
    assert_int_equal(s->foreign_calls, 0);
}

typedef enum part {
    WORLD,
    CHANNEL,
    SNAPSHOTS,
    GEOMETRY,
    PARTS
} part;

typedef struct teardown {
    reader *readers;
    part part;
    pthread_t thread;
} teardown;

static void *tear_down(void *argument)
{
    const teardown *t = argument;
    stage *s = t->readers->stage;
    if (t->part == WORLD)
        still_world_destroy(s->world);
    if (t->part == CHANNEL)
        still_channel_destroy(s->channel);
    if (t->part == GEOMETRY)
        still_geometry_release(s->geometry);
    for (size_t i = 0; t->part == SNAPSHOTS && i < reader_count(); i++) {
        const still_snapshot *held = t->readers[i].held;
        if (!shows_tick(held, still_snapshot_stamp(held).tick))
            s->faults++;
        still_snapshot_release(held);
    }
    return NULL;
}

/* Each part goes on a thread of its own, in the order numbered `order`, in turn or all at once. */
static void race_and_tear_down(size_t reads, size_t order, bool at_once)
{
    stage s;
    reader readers[MOST_READERS];
    set_stage(&s);
    race(&s, readers, reads);

    part left[PARTS] = {WORLD, CHANNEL, SNAPSHOTS, GEOMETRY};
    teardown steps[PARTS];
    for (size_t count = PARTS; count > 0; order /= count--) {
        teardown *step = &steps[count - 1];
        *step = (teardown){.readers = readers, .part = left[order % count]};
        left[order % count] = left[count - 1];
        assert_int_equal(pthread_create(&step->thread, NULL, tear_down, step), 0);
        if (!at_once)
            pthread_join(step->thread, NULL);
    }
    for (size_t i = 0; at_once && i < PARTS; i++)
        pthread_join(steps[i].thread, NULL);
    assert_int_equal(s.faults, 0);
    assert_int_equal(s.heap.live_bytes, 0);
}

static void readers_see_whole_snapshots_and_call_no_allocator(void **state)
{
    (void)state;
    race_and_tear_down(60000, 0, false);
}

static void every_order_of_teardown_frees_everything(void **state)
{
    (void)state;
    for (size_t order = 0; order < 24; order++) {
        race_and_tear_down(100 + order, order, false);
        race_and_tear_down(100 + order, order, true);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readers_see_whole_snapshots_and_call_no_allocator),
        cmocka_unit_test(every_order_of_teardown_frees_everything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
