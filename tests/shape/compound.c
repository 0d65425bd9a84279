#include "tests/shape/clouds.h"
#include "tests/support/allocator.h"

enum {
    PARTS = 200
};

static const still_material two_materials[] = {{0.1f, 0, 500, 7}, {0.9f, 0.5f, 2000, 8}};

static const still_geometry *compound_of(still_shape shape, size_t copies, still_error *error)
{
    still_part parts[PARTS];
    for (size_t i = 0; i < copies; i++)
        parts[i] = (still_part){shape, {{(float)i, 0, 0}, QUAT_IDENTITY}};
    return still_compound_create(&(still_compound_desc){.parts = parts, .part_count = copies},
                                 error);
}

/* A snapshot of one body for each part. */
static const still_snapshot *capture_parts(const still_part *parts, size_t count)
{
    still_world *world = still_world_create(NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        still_body_desc desc = still_body_desc_default();
        desc.shape = parts[i].shape;
        desc.pose = parts[i].pose;
        still_body body;
        assert_ok(still_world_add(world, &desc, &body));
    }
    const still_snapshot *snapshot = still_capture(world);
    still_world_destroy(world);
    return snapshot;
}

static still_hit cast(const still_snapshot *snapshot, still_vec3 origin, still_vec3 direction)
{
    still_hit hit;
    assert_ok(still_raycast(
        snapshot, &(still_ray){.origin = origin, .direction = direction, .reach = INFINITY}, NULL,
        &hit));
    return hit;
}

static still_compound_desc mixed_desc(rng *r, still_part parts[PARTS], uint16_t indices[PARTS])
{
    for (int i = 0; i < PARTS; i++) {
        still_vec3 size = random_in_cube(r, 0.2f, 1);
        const still_shape shapes[] = {
            still_sphere(size.x), still_box(size), still_cone(size.x, size.y),
            still_offset(still_capsule(size.x, size.y), random_pose(r, 2))};
        parts[i] = (still_part){shapes[i % 4], random_pose(r, 8)};
        indices[i] = i % 3 == 0;
    }
    return (still_compound_desc){.parts = parts,
                                 .part_count = PARTS,
                                 .materials = two_materials,
                                 .material_count = 2,
                                 .material_indices = indices};
}

static void a_compound_is_hit_as_its_parts_would_be(void **state)
{
    (void)state;
    rng r = {1};
    still_part parts[PARTS];
    uint16_t indices[PARTS];
    still_compound_desc desc = mixed_desc(&r, parts, indices);
    const still_geometry *compound = still_compound_create(&desc, NULL);
    const still_snapshot *whole =
        capture_parts(&(still_part){still_instance(compound), POSE_IDENTITY}, 1);
    const still_snapshot *apart = capture_parts(parts, PARTS);
    int found = 0;
    for (int i = 0; i < 1000; i++) {
        still_vec3 origin = random_in_cube(&r, -9, 9), direction = random_direction(&r);
        still_hit hit = cast(whole, origin, direction), expected = cast(apart, origin, direction);
        assert_int_equal(hit.found, expected.found);
        if (!hit.found)
            continue;
        found++;
        assert_near(hit.distance, expected.distance, 1e-3);
        assert_int_equal(hit.part, expected.owner.source_slot);
        assert_int_equal(hit.material.id, two_materials[indices[hit.part]].id);
    }
    assert_true(found > 200);
    still_snapshot_release(whole);
    still_snapshot_release(apart);
    still_geometry_release(compound);
}

static void what_reads_back_makes_the_same_compound_and_any_change_makes_another(void **state)
{
    (void)state;
    rng r = {2};
    still_part parts[PARTS];
    uint16_t indices[PARTS];
    still_material materials[2];
    still_compound_desc desc = mixed_desc(&r, parts, indices);
    desc.cache = still_geometry_cache_create(NULL, NULL);
    const still_geometry *compound = still_compound_create(&desc, NULL);
    memset(indices, 0, sizeof indices);
    assert_int_equal(still_compound_parts(compound, parts, PARTS), PARTS);
    assert_int_equal(still_geometry_materials(compound, materials, 2), 2);
    assert_int_equal(still_geometry_material_indices(compound, indices, PARTS), PARTS);
    assert_true(parts[3].shape.offset.rotation.w == 0);
    assert_int_equal(still_compound_parts(NULL, parts, PARTS), 0);
    desc.materials = materials;
    assert_ptr_equal(still_compound_create(&desc, NULL), compound);
    still_geometry_release(compound);

    float *const fields[] = {&parts[9].pose.position.z, &parts[1].shape.size.z,
                             &materials[1].density};
    for (size_t i = 0; i < 4; i++) {
        if (i < 3)
            *fields[i] += 1;
        else
            indices[PARTS - 1] ^= 1;
        still_geometry_release(still_compound_create(&desc, NULL));
        assert_int_equal(still_geometry_cache_count(desc.cache), 2 + i);
    }
    still_geometry_release(compound);
    still_geometry_cache_destroy(desc.cache);
}

static void compounds_nest_to_the_stated_depth_with_offsets_at_each_level(void **state)
{
    (void)state;
    const still_pose step = {{0, 1, 0}, QUAT_IDENTITY};
    still_error error;
    still_shape shape = still_offset(still_sphere(0.25f), step);
    for (int depth = 1; depth <= STILL_MAX_COMPOUND_DEPTH; depth++) {
        const still_geometry *outer = compound_of(shape, 2, &error);
        assert_ok(error.status);
        still_geometry_release(shape.geometry);
        shape = still_offset(still_instance(outer), step);
    }
    assert_null(compound_of(shape, 1, &error));
    assert_status(error.status, STILL_OVER_LIMIT);
    assert_mentions(error.message, "part 0: compounds nest");

    const still_snapshot *snapshot = capture_parts(&(still_part){shape, POSE_IDENTITY}, 1);
    still_geometry_release(shape.geometry);
    still_hit hit = cast(snapshot, (still_vec3){20, 9, 0}, (still_vec3){-1, 0, 0});
    assert_near(hit.distance, 20 - 8.25, 1e-5);
    assert_int_equal(hit.part, 1);
    still_snapshot_release(snapshot);
}

static void scales_and_counts_multiply_towards_their_limits(void **state)
{
    (void)state;
    still_error error;
    const still_geometry *row = compound_of(still_sphere(1), PARTS, NULL);
    const still_vec3 shrink = {1, 1e-3f, 1};
    const still_geometry *once = compound_of(still_scaled_instance(row, shrink), PARTS, NULL);
    const still_geometry *twice = compound_of(still_scaled_instance(once, shrink), 26, &error);
    assert_ok(error.status);
    assert_null(compound_of(still_scaled_instance(twice, (still_vec3){1, 0.5f, 1}), 1, &error));
    assert_mentions(error.message, "5e-07 in all");
    assert_null(compound_of(still_instance(once), 27, &error));
    assert_status(error.status, STILL_OVER_LIMIT);
    assert_mentions(error.message, "part 26");
    still_geometry_release(row);
    still_geometry_release(once);
    still_geometry_release(twice);
}

static void assert_refused(const still_compound_desc *desc, still_status status, const char *words)
{
    still_error error;
    assert_null(still_compound_create(desc, &error));
    assert_status(error.status, status);
    assert_mentions(error.message, words);
}

static void bad_parts_and_materials_are_named(void **state)
{
    (void)state;
    still_part parts[] = {{still_sphere(1), POSE_IDENTITY}, {still_sphere(-1), POSE_IDENTITY}};
    still_compound_desc desc = {.parts = parts};
    assert_refused(NULL, STILL_INVALID_ARGUMENT, "NULL");
    assert_refused(&desc, STILL_INVALID_ARGUMENT, "no parts");
    desc.part_count = STILL_MAX_COMPOUND_PARTS + 1;
    assert_refused(&desc, STILL_OVER_LIMIT, "limit");
    desc.part_count = 2;
    assert_refused(&desc, STILL_INVALID_ARGUMENT, "part 1: the sphere's radius");
    parts[1] = (still_part){.shape = still_sphere(1e11f)};
    assert_refused(&desc, STILL_INVALID_ARGUMENT, "part 1: the rotation");
    parts[1].pose = (still_pose){{1e12f, 0, 0}, QUAT_IDENTITY};
    assert_refused(&desc, STILL_OVER_LIMIT, "part 1: it reaches");
    parts[1].shape.offset = parts[1].pose;
    assert_refused(&desc, STILL_OVER_LIMIT, "with the offset");

    parts[1] = parts[0];
    still_material material = {.density = -1};
    desc.material_count = 1;
    assert_refused(&desc, STILL_INVALID_ARGUMENT, "materials is NULL");
    desc.materials = &material;
    assert_refused(&desc, STILL_INVALID_ARGUMENT, "material_indices is NULL");
    desc.material_indices = (uint16_t[]){0, 1};
    assert_refused(&desc, STILL_INVALID_ARGUMENT, "material 0");
    material.density = 1;
    assert_refused(&desc, STILL_INVALID_ARGUMENT, "part 1 uses material 1");
    desc.material_count = STILL_MAX_MATERIALS + 1;
    assert_refused(&desc, STILL_OVER_LIMIT, "materials");
}

static void a_failed_allocation_leaks_nothing_and_a_trim_frees_the_parts_too(void **state)
{
    (void)state;
    static const still_vec3 points[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int for_ever = 0; for_ever < 2; for_ever++) {
        test_heap heap;
        test_heap_init(&heap);
        still_geometry_cache *cache = still_geometry_cache_create(NULL, NULL);
        const still_geometry *hull =
            still_hull_create(&(still_hull_desc){points, 4, &heap.allocator, cache}, NULL);
        still_compound_desc desc = {.parts = &(still_part){still_instance(hull), POSE_IDENTITY},
                                    .part_count = 1,
                                    .allocator = &heap.allocator,
                                    .cache = cache};
        const still_geometry *compound = NULL;
        for (size_t successes = 0; !compound; successes++) {
            still_error error;
            test_heap_fail_after(&heap, successes, for_ever);
            compound = still_compound_create(&desc, &error);
            assert_status(error.status, heap.failures ? STILL_OUT_OF_MEMORY : STILL_OK);
            assert_int_equal(heap.live_bytes,
                             still_geometry_bytes(hull) + still_geometry_bytes(compound));
        }
        still_geometry_release(hull);
        assert_int_equal(still_geometry_cache_trim(cache), 0);
        still_geometry_release(compound);
        assert_int_equal(still_geometry_cache_trim(cache), 2);
        assert_int_equal(heap.live_bytes, 0);
        still_geometry_cache_destroy(cache);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_compound_is_hit_as_its_parts_would_be),
        cmocka_unit_test(what_reads_back_makes_the_same_compound_and_any_change_makes_another),
        cmocka_unit_test(compounds_nest_to_the_stated_depth_with_offsets_at_each_level),
        cmocka_unit_test(scales_and_counts_multiply_towards_their_limits),
        cmocka_unit_test(bad_parts_and_materials_are_named),
        cmocka_unit_test(a_failed_allocation_leaks_nothing_and_a_trim_frees_the_parts_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
