/* Every query refuses what is missing or malformed, whichever argument that is. */
#include "tests/step/yard.h"
#include "tests/support/executor.h"

#include <string.h>

#define assert_invalid(call) assert_status(call, STILL_INVALID_ARGUMENT)

static const still_ray ray = {{0, 5, 0}, {0, -1, 0}, .reach = 9};
static const still_line line = {{0, 5, 0}, .to = {0, -5, 0}};
static const still_eye eye = {{0, 5, 0}, {0, -1, 0}, 1, .range = 9};
static const still_target target = {.point = {0, 2, 0}};
static const still_selection selection = {.to_x = 4, .to_y = 4};

static still_camera camera_from_above(void)
{
    still_camera_desc desc = still_camera_desc_default();
    desc.position = ray.origin;
    desc.target = ZERO;
    desc.up = V(0, 0, 1);
    desc.width = desc.height = 4;
    still_camera camera;
    assert_ok(still_camera_look_at(&desc, &camera, NULL));
    return camera;
}

/* Each query would find the ball, and must give `expected`; after a failure it finds nothing. */
static void ask_everything(const still_snapshot *s, const still_filter *f, still_status expected)
{
    still_shape ball = still_sphere(1);
    still_camera camera = camera_from_above();
    still_sweep sweep = {ball, {ray.origin, QUAT_IDENTITY}, ray.direction, .reach = 9};
    still_volume volume = {ball, .pose = POSE_IDENTITY};
    bool works = expected == STILL_OK, flag;
    still_hit hit;
    still_match match;
    size_t count;
    uint64_t bits;
    float share;
#define check(output, call, found)                 \
    do {                                           \
        memset(&(output), !works, sizeof(output)); \
        assert_status(call, expected);             \
        assert_int_equal(found, works);            \
    } while (0)
    check(hit, still_raycast(s, &ray, f, &hit), hit.found);
    check(hit, still_raycast_batch(s, &ray, 1, f, &hit), hit.found);
    check(count, still_raycast_all(s, &ray, f, &hit, 1, &count), count);
    check(flag, still_sight(s, &(still_line){line.from, .to = target.point}, f, &flag), flag);
    check(flag, still_sight_batch(s, &(still_line){line.from, .to = target.point}, 1, f, &flag),
          flag);
    check(count, still_overlap(s, ball, POSE_IDENTITY, f, &match, 1, &count), count);
    check(count, still_overlap_batch(s, &volume, 1, f, &match, 1, &count), count);
    check(flag, still_overlap_any(s, ball, POSE_IDENTITY, f, &flag), flag);
    check(flag, still_overlap_any_batch(s, &volume, 1, f, &flag), flag);
    check(count, still_overlap_point(s, ZERO, f, &match, 1, &count), count);
    check(count, still_overlap_bounds(s, (still_bounds){ZERO, ZERO}, f, &match, 1, &count), count);
    check(count, still_contains(s, ZERO, f, &match, 1, &count), count);
    check(count, still_penetration(s, ball, POSE_IDENTITY, f, &hit, 1, &count), count);
    check(hit, still_shapecast(s, &sweep, f, &hit), hit.found);
    check(hit, still_shapecast_batch(s, &sweep, 1, f, &hit), hit.found);
    check(count, still_shapecast_all(s, &sweep, f, &hit, 1, &count), count);
    check(hit, still_nearest(s, ray.origin, 9, f, &hit), hit.found);
    check(hit, still_nearest_batch(s, &(still_vicinity){ZERO, .reach = 9}, 1, f, &hit), hit.found);
    check(count, still_nearest_k(s, ray.origin, 9, f, &hit, 1, &count), count);
    check(hit, still_signed_distance(s, ray.origin, 9, f, &hit), hit.found);
    check(hit, still_pick(s, &camera, 2, 2, 1, f, &hit), hit.found);
    check(count, still_select(s, &camera, &selection, f, &match, 1, &count), count);
    check(count, still_visible_bodies(s, &eye, 0, f, NULL, &match, 1, &count), count);
    check(count, still_visible_bodies(s, &eye, 0, NULL, f, &match, 1, &count), count);
    check(bits, still_sight_matrix(s, &eye, 1, &target, 1, f, &bits), bits);
    check(share, still_exposure(s, &eye, (still_body){0, 1}, 0, f, &share), share > 0);
}

static const still_snapshot *view_a_ball(still_world *world)
{
    yard_body(world, STILL_STATIC, still_sphere(1), ZERO);
    return still_world_view(world);
}

static void a_missing_snapshot_or_a_bad_filter_is_refused_and_finds_nothing(void **state)
{
    const still_snapshot *s = view_a_ball(*state);
    ask_everything(s, NULL, STILL_OK);
    ask_everything(NULL, NULL, STILL_INVALID_ARGUMENT);
    ask_everything(s, &(still_filter){.flags = 1u << 31}, STILL_INVALID_ARGUMENT);
    ask_everything(s, &(still_filter){.ignore_count = 1}, STILL_INVALID_ARGUMENT);
    ask_everything(s, &(still_filter){.executor = &(still_executor){0}}, STILL_INVALID_ARGUMENT);
}

static void each_explanation_names_a_bad_filter(void **state)
{
    (void)state;
    const still_filter bad = {.flags = 1u << 31};
    still_camera camera = camera_from_above();
    still_sweep sweep = {still_sphere(1), POSE_IDENTITY, ray.direction, .reach = 9};
    still_error errors[11] = {0}, *next = errors;
    assert_invalid(still_ray_explain(&ray, &bad, next++));
    assert_invalid(still_line_explain(&line, &bad, next++));
    assert_invalid(still_overlap_explain(sweep.shape, sweep.pose, &bad, next++));
    assert_invalid(still_bounds_explain((still_bounds){ZERO, ZERO}, &bad, next++));
    assert_invalid(still_sweep_explain(&sweep, &bad, next++));
    assert_invalid(still_point_explain(ZERO, 0, &bad, next++));
    assert_invalid(still_camera_explain(&camera, &bad, next++));
    assert_invalid(still_pick_explain(&camera, 1, 1, 0, &bad, next++));
    assert_invalid(still_select_explain(&camera, &selection, &bad, next++));
    assert_invalid(still_eye_explain(&eye, 0, &bad, next++));
    assert_invalid(still_sight_matrix_explain(&eye, 1, &target, 1, &bad, next++));
    while (next > errors)
        assert_mentions((--next)->message, "unknown flags");
}

static void rays_and_lines_refuse_each_missing_array(void **state)
{
    const still_snapshot *s = view_a_ball(*state);
    still_hit hit;
    bool visible;
    size_t count;
    assert_invalid(still_raycast(s, NULL, NULL, &hit));
    assert_invalid(still_raycast(s, &ray, NULL, NULL));
    assert_invalid(still_raycast_batch(s, NULL, 1, NULL, &hit));
    assert_invalid(still_raycast_batch(s, &ray, 1, NULL, NULL));
    assert_invalid(still_raycast_all(s, NULL, NULL, &hit, 1, &count));
    assert_invalid(still_raycast_all(s, &ray, NULL, NULL, 1, &count));
    assert_invalid(still_raycast_all(s, &ray, NULL, &hit, 1, NULL));
    assert_invalid(still_sight(s, NULL, NULL, &visible));
    assert_invalid(still_sight(s, &line, NULL, NULL));
    assert_invalid(still_sight_batch(s, NULL, 1, NULL, &visible));
    assert_invalid(still_sight_batch(s, &line, 1, NULL, NULL));
    assert_invalid(still_sight_matrix(s, NULL, 1, &target, 1, NULL, &(uint64_t){0}));
    assert_invalid(still_sight_matrix(s, &eye, 1, NULL, 1, NULL, &(uint64_t){0}));
}

static void the_first_bad_element_sets_the_status_of_a_spread_batch(void **state)
{
    enum {
        COUNT = 4096
    };
    static still_ray rays[COUNT];
    static still_hit hits[COUNT];
    const still_snapshot *s = view_a_ball(*state);
    test_pool pool;
    test_pool_init(&pool, 2);
    for (int far_first = 0; far_first < 2; far_first++) {
        for (size_t i = 0; i < COUNT; i++)
            rays[i] = ray;
        size_t far = far_first ? 700 : 3000, aimless = far_first ? 3000 : 700;
        rays[far].origin.x = 2 * STILL_MAX_COORDINATE;
        rays[aimless].direction = ZERO;
        assert_status(
            still_raycast_batch(s, rays, COUNT, &(still_filter){.executor = &pool.executor}, hits),
            far_first ? STILL_OVER_LIMIT : STILL_INVALID_ARGUMENT);
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(hits[i].found, i != far && i != aimless);
    }
    assert_true(pool.tasks_run > 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        space_test(a_missing_snapshot_or_a_bad_filter_is_refused_and_finds_nothing),
        cmocka_unit_test(each_explanation_names_a_bad_filter),
        space_test(rays_and_lines_refuse_each_missing_array),
        space_test(the_first_bad_element_sets_the_status_of_a_spread_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
