/* Shapes as values, their bounds, and the geometry cache. */
#include "lib/shape/placed.h"
#include "tests/shape/clouds.h"
#include "tests/support/allocator.h"

static const still_vec3 tetrahedron[] = {{0, 0, 0}, {2, 0, 0}, {0, 3, 0}, {0, 0, 4}};

static void assert_shape_refused(still_shape shape, still_status status, const char *words)
{
    still_error error;
    assert_status(still_shape_check(&shape, &error), status);
    assert_mentions(error.message, words);
}

static void senseless_shapes_are_refused_with_their_cause(void **state)
{
    (void)state;
    const still_status invalid = STILL_INVALID_ARGUMENT;
    assert_shape_refused((still_shape){0}, invalid, "never set");
    assert_shape_refused(still_instance(NULL), invalid, "NULL geometry");
    assert_shape_refused((still_shape){.kind = 77}, invalid, "kind 77");
    assert_shape_refused((still_shape){.kind = STILL_SHAPE_MESH}, invalid, "NULL");
    assert_shape_refused(still_sphere(-1), invalid, "sphere's radius -1 is negative");
    assert_shape_refused(still_capsule(1, NAN), invalid, "half height");
    assert_shape_refused(still_cone(INFINITY, 1), invalid, "not finite");
    assert_shape_refused(still_cylinder(1, 2e12f), STILL_OVER_LIMIT, "limit");
    assert_shape_refused(still_box((still_vec3){1, 1, -1}), invalid, "z half extent");
    assert_shape_refused(still_offset(still_sphere(1), (still_pose){.position.x = 1}), invalid,
                         "offset's rotation");
    assert_shape_refused(still_offset(still_sphere(1), (still_pose){.rotation.w = NAN}), invalid,
                         "offset's rotation");
    assert_shape_refused(still_offset(still_sphere(1), (still_pose){{NAN, 0, 0}, QUAT_IDENTITY}),
                         invalid, "offset's position");

    const still_geometry *hull = make_hull(tetrahedron, 4);
    assert_shape_refused((still_shape){.kind = STILL_SHAPE_MESH, .geometry = hull}, invalid,
                         "another kind");
    assert_shape_refused(still_scaled_instance(hull, (still_vec3){1, 0, 1}), invalid, "zero");
    assert_shape_refused(still_scaled_instance(hull, (still_vec3){1, NAN, 1}), invalid, "finite");
    assert_shape_refused(still_scaled_instance(hull, (still_vec3){1, -9e-7f, 1}), STILL_OVER_LIMIT,
                         "9e-07");
    assert_shape_refused(still_scaled_instance(hull, (still_vec3){2e6f, 1, 1}), STILL_OVER_LIMIT,
                         "2e+06");
    still_geometry_release(hull);

    hull = make_hull((still_vec3[]){{0, 0, 0}, {1e7f, 0, 0}, {0, 1e7f, 0}, {0, 0, 1e7f}}, 4);
    assert_shape_refused(still_scaled_instance(hull, (still_vec3){1, 1, -1e6f}), STILL_OVER_LIMIT,
                         "reaches");
    still_geometry_release(hull);
}

static void shapes_at_the_limits_are_valid(void **state)
{
    (void)state;
    const still_geometry *hull = make_hull(tetrahedron, 4);
    const still_shape shapes[] = {
        still_sphere(0), still_capsule(-0.0f, STILL_MAX_COORDINATE),
        still_box((still_vec3){0, 0, 0}),
        still_scaled_instance(hull, (still_vec3){STILL_MIN_SCALE, -STILL_MAX_SCALE, 1}),
        still_offset(still_cone(1, 1), POSE_IDENTITY)};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        assert_ok(still_shape_check(&shapes[i], NULL));
    still_geometry_release(hull);
}

/* How far an unturned shape at the origin reaches along a unit vector. */
static double reach_along(const still_shape *shape, dvec3 u)
{
    dvec3 size = vec3_widen(shape->size);
    double rim = size.x * sqrt(u.x * u.x + u.z * u.z), greatest = -INFINITY;
    switch (shape->kind) {
    case STILL_SHAPE_BOX:
        return dvec3_dot(dvec3_abs(u), size);
    case STILL_SHAPE_CYLINDER:
        return rim + fabs(u.y) * size.y;
    case STILL_SHAPE_CONE:
        return double_max(rim - u.y * size.y, u.y * size.y);
    case STILL_SHAPE_HULL:
        for (int i = 0; i < 4; i++)
            greatest =
                double_max(greatest, dvec3_dot(dvec3_mul(vec3_widen(tetrahedron[i]), size), u));
        return greatest;
    default:
        return size.x + fabs(u.y) * size.y;
    }
}

static void bounds_touch_each_convex_shape_on_all_six_sides(void **state)
{
    (void)state;
    const still_geometry *hull = make_hull(tetrahedron, 4);
    rng r = {1};
    for (int trial = 0; trial < 1200; trial++) {
        still_vec3 size = random_in_cube(&r, 0, 3), scale = random_in_cube(&r, -2, 2);
        const still_shape shapes[] = {
            still_sphere(size.x),           still_box(size),
            still_capsule(size.x, size.y),  still_cone(size.x, size.y),
            still_cylinder(size.x, size.y), still_scaled_instance(hull, scale)};
        const still_shape *shape = &shapes[trial % 6];
        still_pose pose = trial % 5 ? random_pose(&r, 5) : POSE_IDENTITY;
        placed_shape placed = still_place(shape, pose);
        still_bounds box = still_placed_bounds(&placed), padded = still_placed_tree_bounds(&placed);
        for (int axis = 0; axis < 3; axis++) {
            dvec3 u = dvec3_unrotate(pose.rotation, (dvec3){axis == 0, axis == 1, axis == 2});
            double middle = vec3_axis(pose.position, axis);
            double high = middle + reach_along(shape, u);
            double low = middle - reach_along(shape, dvec3_negate(u));
            assert_near(vec3_axis(box.max, axis), high, 4e-6);
            assert_near(vec3_axis(box.min, axis), low, 4e-6);
            assert_true(vec3_axis(padded.min, axis) < low && vec3_axis(padded.max, axis) > high);
            assert_true(high - middle <= still_placed_radius(&placed) * (1 + 1e-6));
        }
    }
    still_geometry_release(hull);
}

static void only_an_offset_allocates_and_it_reads_back(void **state)
{
    (void)state;
    test_heap heap;
    test_heap_init(&heap);
    const still_geometry *hull = make_hull(tetrahedron, 4);
    still_shape shape = still_offset(still_instance(hull), POSE_IDENTITY);
    placed_shape placed = {.rotation = QUAT_IDENTITY};
    assert_ok(still_placed_set_shape(&placed, &shape, &heap.allocator, NULL));
    assert_true(heap.allocations == 0 && placed.geometry == hull);
    still_geometry_release(hull);

    shape.offset = (still_pose){{10, 0, 0}, {0, 0, 1, 0}};
    test_heap_fail_after(&heap, 0, false);
    assert_status(still_placed_set_shape(&placed, &shape, &heap.allocator, NULL),
                  STILL_OUT_OF_MEMORY);
    assert_ptr_equal(placed.geometry, hull);
    assert_ok(still_placed_set_shape(&placed, &shape, &heap.allocator, NULL));
    still_geometry_release(hull);

    still_shape read = still_placed_get_shape(&placed);
    assert_true(read.kind == STILL_SHAPE_HULL && read.geometry == hull);
    assert_memory_equal(&read.offset, &shape.offset, sizeof read.offset);
    assert_vec3_near(still_placed_bounds(&placed).min, (still_vec3){8, -3, 0}, 0);
    still_geometry_release(placed.geometry);
    assert_int_equal(heap.live_bytes, 0);
}

static void null_geometry_reads_as_nothing(void **state)
{
    (void)state;
    assert_null(still_geometry_retain(NULL));
    assert_int_equal(still_geometry_kind(NULL), STILL_SHAPE_NONE);
    assert_true(still_geometry_bounds(NULL).min.x > still_geometry_bounds(NULL).max.x);
    assert_int_equal(still_geometry_hash(NULL).low | still_geometry_hash(NULL).high, 0);
    assert_int_equal(still_geometry_materials(NULL, NULL, 0) +
                         still_geometry_material_indices(NULL, NULL, 0),
                     0);
    assert_int_equal(still_geometry_cache_count(NULL) + still_geometry_cache_trim(NULL), 0);
    still_geometry_cache_destroy(NULL);
}

static void a_hash_is_the_same_on_every_platform(void **state)
{
    (void)state;
    const still_geometry *hull = make_hull(tetrahedron, 4);
    assert_int_equal(still_geometry_hash(hull).low, 0x3cbc43310c5b2e65U);
    assert_int_equal(still_geometry_hash(hull).high, 0xa2eeed199fc28e42U);
    assert_vec3_near(still_geometry_bounds(hull).max, (still_vec3){2, 3, 4}, 0);
    still_geometry_release(hull);
}

static const still_geometry *numbered_hull(size_t number, still_geometry_cache *cache,
                                           test_heap *heap, still_error *error)
{
    const still_vec3 points[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1 + (float)number}};
    return still_hull_create(&(still_hull_desc){points, 4, &heap->allocator, cache}, error);
}

static void a_cache_builds_once_and_trims_what_nobody_holds(void **state)
{
    enum {
        COUNT = 500
    };
    (void)state;
    test_heap heap;
    test_heap_init(&heap);
    still_geometry_cache *cache = still_geometry_cache_create(&heap.allocator, NULL);
    const still_geometry *hulls[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        hulls[i] = numbered_hull(i, cache, &heap, NULL);
    for (size_t i = 0; i < COUNT; i += 2)
        still_geometry_release(hulls[i]);
    assert_int_equal(still_geometry_cache_count(cache), COUNT);
    assert_int_equal(still_geometry_cache_trim(cache), COUNT / 2);

    size_t allocations = heap.allocations;
    for (size_t i = 1; i < COUNT; i += 2) {
        assert_ptr_equal(numbered_hull(i, cache, &heap, NULL), hulls[i]);
        still_geometry_release(hulls[i]);
    }
    assert_int_equal(heap.allocations, allocations);
    still_geometry_cache_destroy(cache);
    for (size_t i = 1; i < COUNT; i += 2) {
        assert_near(still_geometry_bounds(hulls[i]).max.z, 1 + (double)i, 0);
        still_geometry_release(hulls[i]);
    }
    assert_int_equal(heap.live_bytes, 0);
}

static void a_cache_survives_each_failed_allocation(void **state)
{
    (void)state;
    assert_null(still_geometry_cache_create(&(still_allocator){0}, NULL));
    test_heap heap;
    test_heap_init(&heap);
    for (size_t trial = 0; trial < 60; trial++) {
        still_error error;
        test_heap_fail_after(&heap, trial / 2, trial % 2);
        still_geometry_cache *cache = still_geometry_cache_create(&heap.allocator, &error);
        assert_status(error.status, cache ? STILL_OK : STILL_OUT_OF_MEMORY);
        size_t made = 0;
        for (size_t i = 0; cache && i < 20; i++) {
            const still_geometry *hull = numbered_hull(i, cache, &heap, &error);
            assert_status(error.status, hull ? STILL_OK : STILL_OUT_OF_MEMORY);
            made += hull != NULL;
            still_geometry_release(hull);
        }
        assert_int_equal(still_geometry_cache_count(cache), made);
        still_geometry_cache_destroy(cache);
        assert_int_equal(heap.live_bytes, 0);
    }
}

static const still_geometry *load_floor(float height, still_geometry_cache *cache)
{
    const still_vec3 vertices[] = {{-9, height, -9}, {0, height, 9}, {9, height, -9}};
    still_mesh_desc desc = {.vertices = vertices,
                            .vertex_count = 3,
                            .indices = (uint32_t[]){0, 1, 2},
                            .triangle_count = 1,
                            .cache = cache};
    return still_mesh_create(&desc, NULL);
}

static void reloading_a_changed_mesh_leaves_old_snapshots_alone(void **state)
{
    (void)state;
    still_geometry_cache *cache = still_geometry_cache_create(NULL, NULL);
    still_world *world = still_world_create(NULL, NULL);
    still_body_desc desc = still_body_desc_default();
    desc.shape = still_sphere(1);
    still_body body;
    assert_ok(still_world_add(world, &desc, &body));
    const still_snapshot *snapshots[3];
    for (int i = 0; i < 3; i++) {
        const still_geometry *mesh = load_floor((float)(i % 2), cache);
        assert_ok(still_world_set_shape(world, body, still_instance(mesh)));
        still_geometry_release(mesh);
        snapshots[i] = still_capture(world);
    }
    assert_int_equal(still_geometry_cache_count(cache), 2);
    assert_int_equal(still_geometry_cache_trim(cache), 0);
    still_geometry_cache_destroy(cache);
    still_world_destroy(world);
    for (int i = 0; i < 3; i++) {
        still_ray ray = {.origin = {0, 5, 0}, .direction = {0, -1, 0}, .reach = 9};
        still_hit hit;
        assert_ok(still_raycast(snapshots[i], &ray, NULL, &hit));
        assert_near(hit.distance, 5 - i % 2, 1e-6);
        still_snapshot_release(snapshots[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(senseless_shapes_are_refused_with_their_cause),
        cmocka_unit_test(shapes_at_the_limits_are_valid),
        cmocka_unit_test(bounds_touch_each_convex_shape_on_all_six_sides),
        cmocka_unit_test(only_an_offset_allocates_and_it_reads_back),
        cmocka_unit_test(null_geometry_reads_as_nothing),
        cmocka_unit_test(a_hash_is_the_same_on_every_platform),
        cmocka_unit_test(a_cache_builds_once_and_trims_what_nobody_holds),
        cmocka_unit_test(a_cache_survives_each_failed_allocation),
        cmocka_unit_test(reloading_a_changed_mesh_leaves_old_snapshots_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
