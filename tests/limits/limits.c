/* Input just past each limit in docs/limits.md is refused, in a small address space. */
#define _POSIX_C_SOURCE 200809L

#include "lib/world/world.h"
#include "tests/support/allocator.h"
#include "tests/support/check.h"

#include <stdlib.h>
#include <string.h>

/* Sanitizers reserve terabytes, and they and unoptimised builds have far larger frames. */
#if defined(NDEBUG) && defined(__OPTIMIZE__) && defined(__linux__)
#define CONFINED
#include <pthread.h>
#include <sys/resource.h>
#endif

#define assert_over(status) assert_status(status, STILL_OVER_LIMIT)

/* The arrays are far shorter than the counts claim, so a call that read them would crash. */
#define assert_not_made(create, type, ...)                                             \
    do {                                                                               \
        test_heap heap;                                                                \
        test_heap_init(&heap);                                                         \
        still_error why;                                                               \
        assert_null(create(&(type){__VA_ARGS__, .allocator = &heap.allocator}, &why)); \
        assert_over(why.status);                                                       \
        assert_true(why.message[0] && heap.allocations == 0);                          \
    } while (0)

static const still_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static const uint32_t faces[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};

static void too_large_a_surface_is_refused_before_any_allocation(void **state)
{
    (void)state;
    static const float heights[4];
    static const still_material material = {.density = 1};
    static const uint16_t choices[4];
    assert_not_made(still_mesh_create, still_mesh_desc, corners, 4, faces,
                    STILL_MAX_MESH_TRIANGLES + 1);
    assert_not_made(still_mesh_create, still_mesh_desc, corners, STILL_MAX_MESH_VERTICES + 1, faces,
                    4);
    assert_not_made(still_mesh_create, still_mesh_desc, corners, 4, faces, 4, &material,
                    STILL_MAX_MATERIALS + 1, choices);
    assert_not_made(still_heightfield_create, still_heightfield_desc, heights,
                    STILL_MAX_HEIGHTFIELD_SIDE + 1, 2, 1, 1);
    assert_not_made(still_heightfield_create, still_heightfield_desc, heights, 16385, 16386, 1, 1);
}

static void other_counts_are_refused_before_any_allocation(void **state)
{
    (void)state;
    still_part part = {still_sphere(1), POSE_IDENTITY};
    still_bounds box = {{0, 0, 0}, {1, 1, 1}};
    assert_not_made(still_hull_create, still_hull_desc, corners, STILL_MAX_HULL_POINTS + 1);
    assert_not_made(still_compound_create, still_compound_desc, &part,
                    STILL_MAX_COMPOUND_PARTS + 1);
    assert_not_made(still_index_create, still_index_desc, &box, STILL_MAX_INDEX_BOXES + 1);
    assert_not_made(still_channel_create, still_channel_desc, STILL_MAX_HISTORY + 1);
    assert_not_made(still_world_create, still_world_desc, .substep_count = STILL_MAX_SUBSTEPS + 1);
}

/* Wraps `core`, which it releases, `depth` times, with `width` copies at each level. */
static const still_geometry *nest(const still_geometry *core, int depth, size_t width,
                                  still_error *error)
{
    for (; depth > 0 && core; depth--) {
        still_part parts[16];
        for (size_t i = 0; i < width; i++)
            parts[i] = (still_part){still_instance(core), {{(float)i / 64, 0, 0}, QUAT_IDENTITY}};
        const still_geometry *outer =
            still_compound_create(&(still_compound_desc){parts, .part_count = width}, error);
        still_geometry_release(core);
        core = outer;
    }
    return core;
}

static const still_geometry *make_hull(void)
{
    return still_hull_create(&(still_hull_desc){corners, .point_count = 4}, NULL);
}

static void nesting_is_refused_when_too_deep_or_when_it_multiplies_too_far(void **state)
{
    (void)state;
    still_error error;
    const still_geometry *deepest = nest(make_hull(), STILL_MAX_COMPOUND_DEPTH, 1, NULL);
    const still_geometry *widest = nest(make_hull(), 5, 16, NULL);
    assert_true(deepest && widest);
    assert_null(nest(deepest, 1, 1, &error));
    assert_over(error.status);
    assert_null(nest(widest, 1, 2, &error));
    assert_over(error.status);
}

static still_status add(still_world *world, still_shape shape, float x)
{
    still_body_desc desc = still_body_desc_default();
    desc.shape = shape;
    desc.pose.position.x = x;
    still_body body;
    return still_world_add(world, &desc, &body);
}

static still_world *make_world(void)
{
    still_world_desc desc = still_world_desc_default();
    return still_world_create(&desc, NULL);
}

static void a_world_takes_values_at_a_limit_and_refuses_a_little_more(void **state)
{
    (void)state;
    still_world *world = make_world();
    const still_geometry *hull = make_hull();
    for (int past = 0; past < 2; past++) {
        still_status expected = past ? STILL_OVER_LIMIT : STILL_OK;
        float up = past ? 1.00001f : 1;
        still_vec3 large = {1, STILL_MAX_SCALE * up, 1}, small = {1, STILL_MIN_SCALE / up, 1};
        assert_status(add(world, still_sphere(1), STILL_MAX_COORDINATE * up), expected);
        assert_status(add(world, still_sphere(STILL_MAX_COORDINATE * up), 0), expected);
        assert_status(add(world, still_scaled_instance(hull, large), 0), expected);
        assert_status(add(world, still_scaled_instance(hull, small), 0), expected);
        assert_status(still_world_step(world, STILL_MAX_STEP * up), expected);
    }
    still_body_desc fast = still_body_desc_default();
    fast.shape = still_sphere(1);
    fast.motion = STILL_DYNAMIC;
    still_body body;
    assert_ok(still_world_add(world, &fast, &body));
    assert_over(still_world_set_velocity(
        world, body, (still_vec3){STILL_MAX_SPEED * 1.00001f, 0, 0}, corners[0]));
    /* Really adding that many would take gigabytes. */
    assert_over(still_world_reserve_slots(world, STILL_MAX_BODIES + 1));
    assert_int_equal(still_snapshot_body_count(still_world_view(world)), 5);
    still_geometry_release(hull);
    still_world_destroy(world);
}

static void images_picks_and_samples_are_refused_past_their_limits(void **state)
{
    (void)state;
    still_camera_desc desc = still_camera_desc_default();
    desc.target = (still_vec3){1, 2, 3};
    desc.width = desc.height = STILL_MAX_IMAGE_SIDE;
    still_camera camera;
    assert_ok(still_camera_look_at(&desc, &camera, NULL));
    assert_over(still_pick_explain(&camera, 0, 0, STILL_MAX_PICK_TOLERANCE + 1, NULL, NULL));
    desc.width++;
    assert_over(still_camera_look_at(&desc, &camera, NULL));
    still_eye eye = {.direction = {0, 0, 1}, .field_of_view = 1, .range = 1};
    assert_over(still_eye_explain(&eye, STILL_MAX_VISION_SAMPLES + 1, NULL, NULL));
}

static int discard(void *context, const void *bytes, size_t size)
{
    (void)context, (void)bytes, (void)size;
    return 0;
}

static void a_name_is_refused_one_byte_past_its_limit(void **state)
{
    (void)state;
    static char name[STILL_MAX_NAME_LENGTH + 2];
    memset(name, 'n', STILL_MAX_NAME_LENGTH + 1);
    still_recorder *recorder =
        still_recorder_create_sink(&(still_sink){.write = discard}, NULL, NULL);
    assert_over(still_recorder_set_name(recorder, 1, name, NULL));
    assert_ok(still_recorder_set_name(recorder, 1, name + 1, NULL));
    assert_ok(still_recorder_close(recorder, NULL));
}

#ifdef CONFINED
typedef struct errand {
    const still_snapshot *snapshot;
    still_shape probe;
    uint32_t failures;
    size_t counts[8];
} errand;

/* Picking and vision have a test of their own. */
static void *ask_everything(void *context)
{
    static still_hit hits[4];
    static still_match matches[4];
    errand *e = context;
    const still_snapshot *s = e->snapshot;
    still_vec3 point = {0.2f, 0.2f, 0.2f};
    still_pose pose = {point, QUAT_IDENTITY};
    still_ray ray = {{0.2f, 5, 0.2f}, {0, -1, 0}, .reach = 9};
    still_line line = {ray.origin, .to = point};
    still_volume volume = {e->probe, .pose = pose};
    still_sweep sweep = {still_cone(1, 1), {ray.origin, QUAT_IDENTITY}, ray.direction, .reach = 9};
    size_t *count = e->counts;
    bool flag;
    e->failures = still_raycast(s, &ray, NULL, hits);
    e->failures |= still_raycast_batch(s, &ray, 1, NULL, hits);
    e->failures |= still_raycast_all(s, &ray, NULL, hits, 4, count++);
    e->failures |= still_sight(s, &line, NULL, &flag);
    e->failures |= still_sight_batch(s, &line, 1, NULL, &flag);
    e->failures |= still_overlap(s, e->probe, pose, NULL, matches, 4, count++);
    e->failures |= still_overlap_batch(s, &volume, 1, NULL, matches, 4, count++);
    e->failures |= still_overlap_any(s, e->probe, pose, NULL, &flag);
    e->failures |= still_overlap_any_batch(s, &volume, 1, NULL, &flag);
    e->failures |= still_overlap_point(s, point, NULL, matches, 4, &(size_t){0});
    e->failures |=
        still_overlap_bounds(s, (still_bounds){corners[0], point}, NULL, matches, 4, count++);
    e->failures |= still_contains(s, point, NULL, matches, 4, count++);
    e->failures |= still_penetration(s, e->probe, pose, NULL, hits, 4, count++);
    e->failures |= still_shapecast(s, &sweep, NULL, hits);
    e->failures |= still_shapecast_batch(s, &sweep, 1, NULL, hits);
    e->failures |= still_shapecast_all(s, &sweep, NULL, hits, 4, count++);
    e->failures |= still_nearest(s, point, 9, NULL, hits);
    e->failures |= still_nearest_batch(s, &(still_vicinity){point, .reach = 9}, 1, NULL, hits);
    e->failures |= still_nearest_k(s, point, 9, NULL, hits, 4, count);
    e->failures |= still_signed_distance(s, point, 9, NULL, hits);
    return NULL;
}

static void every_ray_and_volume_query_runs_on_a_64_kib_stack(void **state)
{
    (void)state;
    pthread_attr_t attributes;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    if (pthread_attr_setstacksize(&attributes, (size_t)64 << 10) != 0)
        skip(); /* some platforms have no threads so small */
    /* So wide that no frame can step over it. */
    assert_int_equal(pthread_attr_setguardsize(&attributes, (size_t)1 << 20), 0);

    const still_geometry *mesh =
        still_mesh_create(&(still_mesh_desc){corners, 4, faces, .triangle_count = 4}, NULL);
    const still_geometry *surface = nest(mesh, STILL_MAX_COMPOUND_DEPTH, 1, NULL);
    const still_geometry *solid = nest(make_hull(), STILL_MAX_COMPOUND_DEPTH, 1, NULL);
    still_world *world = make_world();
    assert_ok(add(world, still_instance(surface), 0));
    assert_ok(add(world, still_instance(solid), 0));
    errand e = {still_world_view(world), .probe = still_instance(solid)};
    for (int isa = 0; use_isa(isa); isa++) {
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, &attributes, ask_everything, &e), 0);
        assert_int_equal(pthread_join(thread, NULL), 0);
        assert_int_equal(e.failures, 0);
        for (size_t i = 0; i < sizeof e.counts / sizeof *e.counts; i++)
            assert_int_equal(e.counts[i], i == 0 ? 3 : 2); /* a ray also leaves the mesh */
    }
    assert_int_equal(pthread_attr_destroy(&attributes), 0);
    still_world_destroy(world);
    still_geometry_release(surface);
    still_geometry_release(solid);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(too_large_a_surface_is_refused_before_any_allocation),
        cmocka_unit_test(other_counts_are_refused_before_any_allocation),
        cmocka_unit_test(nesting_is_refused_when_too_deep_or_when_it_multiplies_too_far),
        cmocka_unit_test(a_world_takes_values_at_a_limit_and_refuses_a_little_more),
        cmocka_unit_test(images_picks_and_samples_are_refused_past_their_limits),
        cmocka_unit_test(a_name_is_refused_one_byte_past_its_limit),
#ifdef CONFINED
        cmocka_unit_test(every_ray_and_volume_query_runs_on_a_64_kib_stack),
#endif
    };
#ifdef CONFINED
    /* As `ulimit -v 32768` does. */
    if (setrlimit(RLIMIT_AS, &(struct rlimit){32 << 20, 32 << 20}) != 0)
        return EXIT_FAILURE;
#endif
    return cmocka_run_group_tests(tests, NULL, NULL);
}
