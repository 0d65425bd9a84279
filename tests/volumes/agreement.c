/* The index, the linear scan, batches, executors and instruction sets all give the same bits. */
#include "tests/support/check.h"
#include "tests/support/executor.h"
#include "tests/volumes/random_scene.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    QUERIES = 64,
    ROOM = 6
};

typedef struct questions {
    random_scene scene;
    plain_shapes shapes;
    still_volume volumes[QUERIES];
    still_sweep sweeps[QUERIES];
    still_vicinity points[QUERIES];
} questions;

/* The queries that have a batch form. */
typedef struct batched {
    still_match overlaps[QUERIES][ROOM];
    size_t overlap_counts[QUERIES];
    bool any[QUERIES];
    still_hit casts[QUERIES], nearest[QUERIES];
} batched;

typedef struct answers {
    batched batched;
    struct {
        still_match matches[3][ROOM];
        still_hit hits[3][ROOM], signed_distance;
        size_t counts[6];
        still_status statuses[6];
    } others[QUERIES];
} answers;

static const random_scene_desc scenes[] = {
    {.seed = 1, .body_count = 150, .spread = 6, .size = 1, .has_level = true},
    {.seed = 2, .body_count = 100, .centre = {6000, -4800, 6400}, .spread = 4, .size = 1},
    {.seed = 3, .body_count = 400, .kinds = KINDS_CONVEX, .spread = 0.008f, .size = 0.001f},
    {.seed = 4, .body_count = 40, .spread = 0, .size = 5000},
    {.seed = 5, .body_count = 3, .spread = 1, .size = 1},
};

static void questions_create(questions *q, random_scene_desc desc)
{
    rng r = {desc.seed + 100};
    random_scene_create(&q->scene, desc);
    q->shapes = (plain_shapes){0};
    for (int i = 0; i < QUERIES; i++) {
        still_pose pose = random_scene_pose(&q->scene, &r);
        pose.position = vec3_add_scaled(pose.position, random_direction(&r), desc.size);
        still_shape solid = random_shape(&r, &q->shapes, KINDS_SOLID, KINDS_SOLID, desc.size, pose);
        still_shape swept = random_shape(&r, &q->shapes, KINDS_CONVEX, 0, desc.size / 2, pose);
        still_vec3 direction = i % 4 ? random_direction(&r) : (still_vec3){-0.0f, 0, 2};
        float reach = i % 3 ? 3 * desc.size : INFINITY;
        q->volumes[i] = (still_volume){solid, pose, {0, 0}};
        q->sweeps[i] = (still_sweep){swept, pose, direction, reach, {0, 0}};
        q->points[i] = (still_vicinity){pose.position, reach, {0, 0}};
    }
}

static void questions_destroy(questions *q)
{
    plain_shapes_free(&q->shapes);
    random_scene_destroy(&q->scene);
}

static void ask_singly(const questions *q, const still_filter *filter, answers *out)
{
    const still_snapshot *s = q->scene.snapshot;
    batched *b = &out->batched;
    memset(out, 0, sizeof *out);
    for (int i = 0; i < QUERIES; i++) {
        still_shape shape = q->volumes[i].shape;
        still_pose pose = q->volumes[i].pose;
        still_vec3 at = pose.position;
        float reach = q->points[i].reach, size = q->scene.desc.size;
        still_bounds box = {at, {at.x + size, i % 2 ? INFINITY : at.y + size, at.z}};
        still_match(*matches)[ROOM] = out->others[i].matches;
        still_hit(*hits)[ROOM] = out->others[i].hits;
        size_t *counts = out->others[i].counts;
        still_status *statuses = out->others[i].statuses;

        still_overlap(s, shape, pose, filter, b->overlaps[i], ROOM, &b->overlap_counts[i]);
        assert_ok(still_overlap_any(s, shape, pose, filter, &b->any[i]));
        assert_ok(still_shapecast(s, &q->sweeps[i], filter, &b->casts[i]));
        assert_ok(still_nearest(s, at, reach, filter, &b->nearest[i]));
        assert_ok(still_signed_distance(s, at, reach, filter, &out->others[i].signed_distance));
        statuses[0] = still_overlap_point(s, at, filter, matches[0], ROOM, &counts[0]);
        statuses[1] = still_overlap_bounds(s, box, filter, matches[1], ROOM, &counts[1]);
        statuses[2] = still_contains(s, at, filter, matches[2], ROOM, &counts[2]);
        statuses[3] = still_shapecast_all(s, &q->sweeps[i], filter, hits[0], ROOM, &counts[3]);
        statuses[4] = still_nearest_k(s, at, reach, filter, hits[1], ROOM, &counts[4]);
        if (i % 4 == 0)
            statuses[5] = still_penetration(s, shape, pose, filter, hits[2], ROOM, &counts[5]);
    }
}

static void ask_in_batches(const questions *q, const still_filter *filter, batched *out)
{
    const still_snapshot *s = q->scene.snapshot;
    memset(out, 0, sizeof *out);
    still_overlap_batch(s, q->volumes, QUERIES, filter, out->overlaps[0], ROOM,
                        out->overlap_counts);
    assert_ok(still_overlap_any_batch(s, q->volumes, QUERIES, filter, out->any));
    assert_ok(still_shapecast_batch(s, q->sweeps, QUERIES, filter, out->casts));
    assert_ok(still_nearest_batch(s, q->points, QUERIES, filter, out->nearest));
}

static bool accept_some(void *context, const still_candidate *candidate)
{
    (void)context;
    return (candidate->user + candidate->part + candidate->triangle) % 3 != 0;
}

static void every_path_gives_the_same_bits(void **state)
{
    (void)state;
    static questions q;
    static answers expected, actual;
    test_pool pool;
    test_pool_init(&pool, 2);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        questions_create(&q, scenes[i]);
        still_filter filter = {.flags = STILL_LINEAR_SCAN};
        if (i % 2) {
            filter.flags |= STILL_SKIP_BACK_FACES | STILL_SKIP_START_INSIDE | STILL_SKIP_RESTING;
            filter.accept = accept_some;
        }
        ask_singly(&q, &filter, &expected);
        filter.flags ^= STILL_LINEAR_SCAN;
        filter.executor = &pool.executor;
        for (int isa = 0; use_isa(isa); isa++) {
            ask_singly(&q, &filter, &actual);
            assert_memory_equal(&actual, &expected, sizeof actual);
        }
        ask_in_batches(&q, &filter, &actual.batched);
        assert_memory_equal(&actual, &expected, sizeof actual);
        questions_destroy(&q);
    }
    assert_true(pool.tasks_run > 0);
}

static uint64_t hash_hit(uint64_t hash, const still_hit *hit)
{
    float numbers[] = {hit->distance, hit->point.x,  hit->point.y, hit->point.z, hit->normal.x,
                       hit->normal.y, hit->normal.z, hit->u,       hit->v};
    uint32_t names[] = {hit->found,          hit->started_inside, hit->back_face,
                        (uint32_t)hit->user, hit->part,           hit->triangle};
    return XXH64(names, sizeof names, XXH64(numbers, sizeof numbers, hash));
}

/* Every platform must give this. A change to the order of a kernel's arithmetic changes it. */
static void answers_match_the_golden_hash(void **state)
{
    (void)state;
    static questions q;
    static answers got;
    uint64_t hash = 0;
    for (size_t scene = 0; scene < 3; scene++) {
        questions_create(&q, scenes[scene]);
        ask_singly(&q, NULL, &got);
        for (int i = 0; i < QUERIES; i++) {
            hash = hash_hit(hash_hit(hash, &got.batched.casts[i]), &got.batched.nearest[i]);
            hash = hash_hit(hash, &got.others[i].signed_distance);
            for (int k = 0; k < 3 * ROOM; k++) {
                uint64_t users[] = {got.others[i].matches[k / ROOM][k % ROOM].user,
                                    got.batched.overlaps[i][k % ROOM].user};
                hash = hash_hit(XXH64(users, sizeof users, hash),
                                &got.others[i].hits[k / ROOM][k % ROOM]);
            }
        }
        questions_destroy(&q);
    }
    assert_int_equal(hash, 0x1aa132db477b056u);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_path_gives_the_same_bits),
        cmocka_unit_test(answers_match_the_golden_hash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
