/* The channel, and what more threads bring. */
#include "bench/groups.h"
#include "bench/heap.h"
#include "bench/mirror.h"
#include "bench/questions.h"
#include "tests/support/executor.h"

#include <pthread.h>

static const bench_goal two_readers = {"Rays of two readers / of one", AT_LEAST, 1.8},
                        batch_workers = {"A large batch: one thread / two workers", AT_LEAST, 0},
                        build_workers = {"A large mesh's build: one thread / two workers", AT_LEAST,
                                         0};

static const recipe level = {"threads/level", make_level, 300000, LEVEL_PLAIN, NULL};
static const question scatter = {"scatter", RAY, ANYWHERE, 0};

enum {
    HISTORY = 128,
    READER_PASSES = 1024,
};

/* Full, with every `stride`th tick. */
static still_channel *fill_channel(const recipe *r, uint64_t stride)
{
    mirror *m = stage_world(r, &still_engine);
    still_channel *channel =
        needed(still_channel_create(&(still_channel_desc){HISTORY, NULL}, NULL));
    for (uint64_t i = 0; i <= HISTORY; i++) {
        still_world_set_stamp(m->world, (still_stamp){i * stride, (double)i / 60});
        mirror_require(m, still_channel_publish(channel, mirror_capture(m)));
    }
    return channel;
}

typedef enum channel_call {
    PUBLISH,
    LATEST,
    AT,
    AT_WITH_GAPS,
    AROUND_TIME
} channel_call;

static void time_channel(bench_run *run, const void *argument)
{
    channel_call call = *(const channel_call *)argument;
    uint64_t stride = call == AT_WITH_GAPS ? 3 : 1;
    still_channel *channel = fill_channel(&level, stride);
    const still_snapshot *latest = stage_snapshot(&level);
    bool failed = false;
    for (uint64_t i = 0; bench_next(run); i = (i + 37) % HISTORY) {
        still_bracket found = {0};
        if (call == PUBLISH)
            failed |= still_channel_publish(channel, latest) != STILL_OK;
        else if (call == LATEST)
            found.before = still_channel_latest(channel);
        else if (call == AROUND_TIME)
            failed |=
                still_channel_around_time(channel, ((double)i + 0.5) / 60, &found) != STILL_OK;
        else
            failed |= still_channel_at(channel, i * stride, &found.before) != STILL_OK;
        still_snapshot_release(found.before);
        still_snapshot_release(found.after);
    }
    bench_check(run, !failed, "a call on the channel failed");
    still_channel_destroy(channel);
}

typedef struct reading {
    still_channel *channel;
    const still_ray *rays;
} reading;

static void *read_rays(void *argument)
{
    const reading *r = argument;
    still_hit hits[LONGEST_PASS];
    for (size_t i = 0; i < READER_PASSES; i++) {
        const still_snapshot *snapshot = still_channel_latest(r->channel);
        still_raycast_batch(snapshot, r->rays + i * LONGEST_PASS % QUESTION_COUNT, LONGEST_PASS,
                            NULL, hits);
        still_snapshot_release(snapshot);
    }
    return NULL;
}

static void time_readers(bench_run *run, const void *argument)
{
    size_t count = *(const size_t *)argument;
    reading r = {fill_channel(&level, 1), questions_pass(&level, &scatter, 0, QUESTION_COUNT).rays};
    while (bench_next(run)) {
        pthread_t other;
        bool started = count == 2 && pthread_create(&other, NULL, read_rays, &r) == 0;
        read_rays(&r);
        if (started)
            pthread_join(other, NULL);
        else
            count = 1;
    }
    bench_items(run, count * READER_PASSES * LONGEST_PASS);
    still_channel_destroy(r.channel);
}

static void time_spread_batch(bench_run *run, const void *argument)
{
    test_pool pool;
    test_pool_init(&pool, (uint32_t) * (const size_t *)argument);
    still_filter filter = {.executor = pool.executor.worker_count > 1 ? &pool.executor : NULL};
    const still_snapshot *snapshot = stage_snapshot(&level);
    const still_ray *rays = questions_pass(&level, &scatter, 0, QUESTION_COUNT).rays;
    still_hit *hits = NEW_ARRAY(still_hit, QUESTION_COUNT);
    while (bench_next(run))
        still_raycast_batch(snapshot, rays, QUESTION_COUNT, &filter, hits);
    bench_items(run, QUESTION_COUNT);
    free(hits);
}

static void time_spread_build(bench_run *run, const void *argument)
{
    test_pool pool;
    test_pool_init(&pool, (uint32_t) * (const size_t *)argument);
    const asset *mesh = stage_scene(&level)->assets;
    while (bench_next(run))
        still_geometry_release(
            asset_build(mesh, NULL, pool.executor.worker_count > 1 ? &pool.executor : NULL));
    bench_items(run, mesh->triangle_count);
}

static void add_one_and_two(const char *what, bench_body *body, const bench_goal *goal)
{
    for (size_t count = 1; count <= 2; count++)
        bench_add(bench_name("threads/%s/%zu", what, count), body, &count, sizeof count);
    bench_compare(goal, bench_name("threads/%s/1", what), bench_name("threads/%s/2", what));
}

void add_thread_cases(void)
{
    static const char *const calls[] = {"publish", "latest", "at", "at-with-gaps", "around-time"};
    for (channel_call call = PUBLISH; call <= AROUND_TIME; call++)
        bench_add(bench_name("threads/channel/%s", calls[call]), time_channel, &call, sizeof call);
    add_one_and_two("readers", time_readers, &two_readers);
    add_one_and_two("batch", time_spread_batch, &batch_workers);
    add_one_and_two("build", time_spread_build, &build_workers);
}
