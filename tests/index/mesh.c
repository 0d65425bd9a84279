#include "lib/shape/surface/mesh.h"
#include "tests/index/tree_check.h"
#include "tests/support/allocator.h"
#include "tests/support/executor.h"

enum {
    MOST_TRIANGLES = 12000,
    PROBES = 12
};

static still_vec3 vertices[3 * MOST_TRIANGLES];
static uint32_t indices[3 * MOST_TRIANGLES];

/* One triangle across each box; across a long box, a thin one. */
static still_mesh_desc soup(layout kind, uint32_t count)
{
    rng r = {count};
    for (uint32_t i = 0; i < count; i++) {
        still_bounds box = layout_box(kind, i, &r);
        still_vec3 size = vec3_sub(box.max, box.min);
        still_vec3 *corners = &vertices[3 * (size_t)i];
        corners[0] = i % 2 ? box.min : (still_vec3){box.max.x, box.min.y, box.min.z};
        corners[1] = i % 2 ? box.max : (still_vec3){box.min.x, box.max.y, box.max.z};
        corners[2] = kind == LAYOUT_LONG
                         ? vec3_add(corners[0], random_direction(&r))
                         : vec3_add(box.min, vec3_mul(size, random_in_cube(&r, 0, 1)));
    }
    for (uint32_t i = 0; i < 3 * count; i++)
        indices[i] = i;
    return (still_mesh_desc){.vertices = vertices,
                             .vertex_count = 3 * (size_t)count,
                             .indices = indices,
                             .triangle_count = count};
}

static const still_geometry *create(const still_mesh_desc *desc)
{
    still_error error = {STILL_IO_ERROR, "stale"};
    const still_geometry *mesh = still_mesh_create(desc, &error);
    assert_string_equal(error.message, "");
    assert_non_null(mesh);
    return mesh;
}

typedef struct coverage {
    const still_geometry *mesh;
    uint32_t references;
    uint32_t covered[MOST_TRIANGLES]; /* a bit for each probe */
} coverage;

/* The corners, and then points on the edges and inside. */
static dvec3 probe(const still_vec3 corners[3], uint32_t number, uint32_t which)
{
    rng r = {number * PROBES + which};
    double along = which < 3 ? 0 : random_between(&r, 0, 1);
    double across = which < 9 ? 0 : random_between(&r, 0, 1) * (1 - along);
    dvec3 from = vec3_widen(corners[which % 3]);
    dvec3 edge = dvec3_sub(vec3_widen(corners[(which + 1) % 3]), from);
    dvec3 other = dvec3_sub(vec3_widen(corners[(which + 2) % 3]), from);
    return dvec3_add_scaled(dvec3_add_scaled(from, edge, along), other, across);
}

static void note_covered(coverage *seen, uint32_t number, const still_vec3 corners[3],
                         still_bounds box)
{
    still_bounds whole = bounds_include((still_bounds){corners[0], corners[0]}, corners[1]);
    /* Adding the pad to a coordinate rounds away up to a 64th of it. */
    double pad = 0.98 * tree_pad(bounds_largest_coordinate(bounds_include(whole, corners[2])));
    for (uint32_t which = 0; which < PROBES; which++) {
        dvec3 point = probe(corners, number, which);
        dvec3 room =
            dvec3_min(dvec3_sub(point, vec3_widen(box.min)), dvec3_sub(vec3_widen(box.max), point));
        if (room.x >= pad && room.y >= pad && room.z >= pad)
            seen->covered[number] |= 1u << which;
    }
}

static void check_leaf(void *context, tree_ref ref, still_bounds box)
{
    coverage *seen = context;
    assert_int_equal(tree_kind(ref), LEAF_TRIANGLES);
    const triangle_leaf *leaf = tree_at(seen->mesh->tree, ref);
    assert_int_equal((uintptr_t)leaf % 64, 0);
    for (uint32_t lane = 0; lane < TREE_WIDTH; lane++) {
        still_vec3 corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = leaf_corner(leaf, lane, i);
        uint32_t number = leaf->number[lane];
        if (number == STILL_NO_INDEX) {
            assert_true(lane > 0 && isnan(corners[0].x) && isnan(corners[2].z));
            continue;
        }
        for (uint32_t earlier = 0; earlier < lane; earlier++)
            assert_int_not_equal(leaf->number[earlier], number);
        assert_memory_equal(corners, &vertices[3 * (size_t)number], sizeof corners);
        note_covered(seen, number, corners, box);
        seen->references++;
    }
}

/* Returns how many lanes hold a triangle. */
static uint32_t check_soup(layout kind, uint32_t count)
{
    static coverage seen;
    still_mesh_desc desc = soup(kind, count);
    seen.mesh = create(&desc);
    seen.references = 0;
    memset(seen.covered, 0, count * sizeof *seen.covered);
    tree_shape shape = check_tree(seen.mesh->tree, seen.mesh->root, check_leaf, &seen);
    assert_int_equal(shape.leaves, still_surface_leaf_count(seen.mesh));
    for (uint32_t i = 0; i < count; i++) {
        bool flat = still_triangle_has_no_area(&vertices[3 * (size_t)i]);
        assert_int_equal(seen.covered[i], flat ? 0 : (1u << PROBES) - 1);
    }

    uint32_t in_tree = seen.references;
    for (uint32_t i = 0; i < shape.leaves; i++)
        check_leaf(&seen, still_surface_leaf_ref(seen.mesh, i), BOUNDS_EMPTY);
    assert_int_equal(seen.references, 2 * in_tree);
    assert_in_range(still_geometry_bytes(seen.mesh), 1, 2000 + 160 * (size_t)count);
    still_geometry_release(seen.mesh);
    return in_tree;
}

static void padded_leaf_boxes_cover_every_triangle(void **state)
{
    (void)state;
    for (layout kind = 0; kind < LAYOUT_COUNT; kind++)
        for (uint32_t count = 1; count < 4000; count += 1 + count * 3 / 4)
            check_soup(kind, count);
}

static void long_thin_triangles_are_cut_but_within_the_allowance(void **state)
{
    (void)state;
    assert_in_range(check_soup(LAYOUT_LONG, 2000), 2400, 3500);
}

static void assert_same_meshes(const still_geometry *a, const still_geometry *b)
{
    assert_int_equal(a->bytes, b->bytes);
    size_t first_leaf = as_mesh(a)->first_leaf;
    assert_memory_equal(a->tree + first_leaf, b->tree + first_leaf,
                        as_mesh(a)->leaf_count * sizeof(triangle_leaf));
    tree_shape shape = check_tree(a->tree, a->root, NULL, NULL);
    assert_memory_equal(a->tree, b->tree, shape.nodes * sizeof(tree_node));
    still_geometry_release(b);
}

static void any_executor_builds_the_same_tree_as_none(void **state)
{
    (void)state;
    const layout kinds[] = {LAYOUT_SCATTERED, LAYOUT_EXPONENTIAL, LAYOUT_LONG};
    for (uint32_t i = 0; i < 3; i++) {
        still_mesh_desc desc = soup(kinds[i], MOST_TRIANGLES);
        const still_geometry *alone = create(&desc);
        test_pool pool;
        test_pool_init(&pool, 2 + i);
        desc.executor = &pool.executor;
        assert_same_meshes(alone, create(&desc));
        assert_true(pool.tasks_run >= 4);
        still_geometry_release(alone);
    }
}

static void every_instruction_set_builds_the_same_tree(void **state)
{
    (void)state;
    for (layout kind = 0; kind < LAYOUT_COUNT; kind++) {
        still_mesh_desc desc = soup(kind, 500);
        const still_geometry *best = create(&desc);
        for (int isa = 0; use_isa(isa); isa++)
            assert_same_meshes(best, create(&desc));
        still_geometry_release(best);
    }
}

static void zero_area_is_decided_exactly(void **state)
{
    (void)state;
    const still_vec3 flat[][3] = {{{1, 2, 3}, {1, 2, 3}, {4, 5, 6}},
                                  {{0, 2, 0}, {1, 2, 1}, {2, 2, 2}},
                                  {{1e-30f, 2e-30f, 4e-30f}, {1e10f, 2e10f, 4e10f}, {3, 6, 12}}};
    const still_vec3 thin[][3] = {{{1e-30f, 0, 0}, {1e10f, 1e10f, 0}, {-1e10f, -1e10f, 0}},
                                  {{0, 0, 0}, {0, 1e-45f, 0}, {0, 0, 1e-45f}},
                                  {{0, 0, 0}, {8388607, 0, 8388608}, {8388608, 0, 8388609}}};
    for (int i = 0; i < 3; i++) {
        assert_true(still_triangle_has_no_area(flat[i]));
        assert_false(still_triangle_has_no_area(thin[i]));
    }
}

static void a_mesh_of_only_flat_triangles_is_valid_and_empty(void **state)
{
    (void)state;
    still_mesh_desc desc = soup(LAYOUT_POINTS_ON_A_LINE, 20);
    test_pool pool;
    test_pool_init(&pool, 2);
    desc.executor = &pool.executor;
    const still_geometry *mesh = create(&desc);
    assert_int_equal(mesh->root, TREE_END);
    assert_true(bounds_is_empty(still_geometry_bounds(mesh)));
    assert_false(still_mesh_is_closed(mesh));
    assert_int_equal(still_mesh_triangles(mesh, NULL, 0), 20);
    still_geometry_release(mesh);
}

static const still_vec3 points[] = {{0, 0, 0},    {2, 0, 0}, {0, 2, 0}, {0, 0, 2},
                                    {-0.f, 0, 0}, {1, 0, 0}, {9, 9, 9}};

static bool closes(const uint32_t *faces, size_t count)
{
    const still_geometry *mesh = create(&(still_mesh_desc){
        .vertices = points, .vertex_count = 7, .indices = faces, .triangle_count = count});
    bool closed = still_mesh_is_closed(mesh);
    still_geometry_release(mesh);
    return closed;
}

static void closedness_goes_by_positions(void **state)
{
    (void)state;
    const uint32_t unwelded[] = {0, 2, 1, 4, 1, 3, 4, 2, 3, 1, 2, 3, 0, 0, 1};
    assert_true(closes(unwelded, 5));
    assert_true(closes(unwelded, 4));
    assert_false(closes(unwelded, 3));
    assert_false(closes(unwelded, 1));
    const uint32_t seam[] = {0, 2, 1, 0, 5, 3, 5, 1, 3, 0, 3, 2, 1, 2, 3, 0, 1, 5};
    assert_true(closes(seam, 6));
    assert_false(closes(seam, 5));
    assert_false(still_mesh_is_closed(NULL));
}

static const uint32_t faces[] = {0, 2, 1, 0, 5, 1, 4, 3, 2};
static const still_material materials[] = {{0.1f, 0.2f, 300, 7}, {0.4f, 0.5f, 600, 8}};
static const uint16_t material_indices[] = {1, 0, 1};

static still_mesh_desc small_mesh(void)
{
    return (still_mesh_desc){.vertices = points,
                             .vertex_count = 7,
                             .indices = faces,
                             .triangle_count = 3,
                             .materials = materials,
                             .material_count = 2,
                             .material_indices = material_indices};
}

static void read_back_keeps_every_bit_and_the_numbering(void **state)
{
    (void)state;
    still_mesh_desc desc = small_mesh();
    const still_geometry *mesh = create(&desc);
    assert_int_equal(still_mesh_vertices(mesh, vertices, 100), 7);
    assert_memory_equal(vertices, points, sizeof points);
    indices[6] = 99;
    assert_int_equal(still_mesh_triangles(mesh, indices, 2), 3);
    assert_int_equal(indices[6], 99);
    assert_int_equal(still_mesh_triangles(mesh, indices, 3), 3);
    assert_memory_equal(indices, faces, sizeof faces);
    assert_int_equal(geometry_material(mesh, 1, NULL)->id, 7);
    assert_int_equal(geometry_material(mesh, 2, NULL)->id, 8);
    still_vec3 third[3];
    still_surface_triangle(mesh, 2, third);
    assert_memory_equal(third, ((still_vec3[]){points[4], points[3], points[2]}), sizeof third);
    assert_vec3_near(still_geometry_bounds(mesh).max, ((still_vec3){2, 2, 2}), 0);
    assert_int_equal(still_mesh_vertices(NULL, vertices, 100), 0);
    assert_int_equal(still_heightfield_heights(mesh, NULL, 0), 0);
    still_geometry_release(mesh);
}

static void indices_of_every_width_read_back(void **state)
{
    (void)state;
    rng r = {1};
    for (uint32_t width = 1; width < 32; width++) {
        for (uint32_t count = 0; count <= 40; count++) {
            uint32_t vertex_count = count % 2 ? 1u << width : (1u << (width - 1)) + 1;
            for (uint32_t i = 0; i < count; i++)
                indices[i] = i % 3 ? random_below(&r, vertex_count) : vertex_count - 1;
            uint32_t *words = test_malloc(packed_indices_size(count, vertex_count));
            packed_indices packed = pack_indices(words, indices, count, vertex_count);
            assert_int_equal(packed.width, width);
            for (uint32_t i = 0; i < count; i++)
                assert_int_equal(packed_index(packed, i), indices[i]);
            test_free(words);
        }
    }
}

static void a_cache_builds_the_same_data_once(void **state)
{
    (void)state;
    still_mesh_desc desc = small_mesh();
    desc.cache = still_geometry_cache_create(NULL, NULL);
    const still_geometry *made[5] = {create(&desc)};
    made[1] = create(&desc);
    assert_ptr_equal(made[0], made[1]);
    desc.material_indices = (const uint16_t[]){1, 0, 0};
    made[2] = create(&desc);
    desc.vertex_count--;
    made[3] = create(&desc);
    desc.indices = (const uint32_t[]){0, 1, 2, 0, 5, 1, 4, 3, 2};
    made[4] = create(&desc);
    assert_int_equal(still_geometry_cache_count(desc.cache), 4);
    for (int i = 0; i < 5; i++)
        still_geometry_release(made[i]);
    still_geometry_cache_destroy(desc.cache);
}

static void assert_refused(const still_mesh_desc *desc, still_status status, const char *words)
{
    still_error error;
    assert_null(still_mesh_create(desc, NULL));
    assert_null(still_mesh_create(desc, &error));
    assert_status(error.status, status);
    assert_mentions(error.message, words);
}

#define REFUSES(field, value, status, words)  \
    do {                                      \
        still_mesh_desc desc = small_mesh();  \
        desc.field = value;                   \
        assert_refused(&desc, status, words); \
    } while (0)

static void bad_input_is_refused_with_its_cause(void **state)
{
    (void)state;
    assert_refused(NULL, STILL_INVALID_ARGUMENT, "descriptor is NULL");
    REFUSES(triangle_count, 0, STILL_INVALID_ARGUMENT, "no triangles");
    REFUSES(vertices, NULL, STILL_INVALID_ARGUMENT, "vertices are NULL");
    REFUSES(indices, NULL, STILL_INVALID_ARGUMENT, "indices are NULL");
    REFUSES(triangle_count, STILL_MAX_MESH_TRIANGLES + 1, STILL_OVER_LIMIT, "30000001 triangles");
    REFUSES(vertex_count, SIZE_MAX, STILL_OVER_LIMIT, "vertices; the limit");
    REFUSES(vertex_count, 5, STILL_INVALID_ARGUMENT,
            "triangle 1 uses vertex 5, but the mesh has 5");
    REFUSES(material_count, 1, STILL_INVALID_ARGUMENT, "triangle 0");
    REFUSES(executor, &(still_executor){0}, STILL_INVALID_ARGUMENT, "executor");
    REFUSES(allocator, &(still_allocator){0}, STILL_INVALID_ARGUMENT, "allocator");
    memcpy(vertices, points, sizeof points);
    vertices[6].y = NAN;
    REFUSES(vertices, vertices, STILL_INVALID_ARGUMENT, "vertex 6");
    vertices[3].z = -2e12f;
    REFUSES(vertices, vertices, STILL_OVER_LIMIT, "vertex 3");
}

static void each_failed_allocation_leaves_nothing_behind(void **state)
{
    (void)state;
    test_heap heap;
    test_heap_init(&heap);
    still_mesh_desc desc = soup(LAYOUT_LONG, 100);
    desc.allocator = &heap.allocator;
    for (int for_ever = 0; for_ever < 2; for_ever++) {
        const still_geometry *mesh = NULL;
        for (size_t successes = 0; !mesh; successes++) {
            still_error error;
            test_heap_fail_after(&heap, successes, for_ever);
            mesh = still_mesh_create(&desc, &error);
            assert_status(error.status, mesh ? STILL_OK : STILL_OUT_OF_MEMORY);
            assert_true((mesh != NULL) == (heap.failures == 0));
            assert_int_equal(heap.live_bytes, still_geometry_bytes(mesh));
        }
        still_geometry_release(mesh);
    }
    assert_int_equal(heap.live_bytes, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(padded_leaf_boxes_cover_every_triangle),
        cmocka_unit_test(long_thin_triangles_are_cut_but_within_the_allowance),
        cmocka_unit_test(any_executor_builds_the_same_tree_as_none),
        cmocka_unit_test(every_instruction_set_builds_the_same_tree),
        cmocka_unit_test(zero_area_is_decided_exactly),
        cmocka_unit_test(a_mesh_of_only_flat_triangles_is_valid_and_empty),
        cmocka_unit_test(closedness_goes_by_positions),
        cmocka_unit_test(read_back_keeps_every_bit_and_the_numbering),
        cmocka_unit_test(indices_of_every_width_read_back),
        cmocka_unit_test(a_cache_builds_the_same_data_once),
        cmocka_unit_test(bad_input_is_refused_with_its_cause),
        cmocka_unit_test(each_failed_allocation_leaves_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
