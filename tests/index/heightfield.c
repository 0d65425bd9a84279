#include "lib/shape/surface/surface.h"
#include "tests/index/tree_check.h"
#include "tests/support/allocator.h"

enum {
    MOST_SAMPLES = 6000
};

static float heights[MOST_SAMPLES];
static uint8_t holes[MOST_SAMPLES];

static still_heightfield_desc terrain(uint32_t count_x, uint32_t count_z, uint32_t holes_in_ten)
{
    rng r = {count_x * 100 + count_z};
    for (uint32_t i = 0; i < count_x * count_z; i++) {
        heights[i] = random_between(&r, -3, 3);
        holes[i] = random_below(&r, 10) < holes_in_ten ? (uint8_t)(1 + i % 200) : 0;
    }
    return (still_heightfield_desc){.heights = heights,
                                    .count_x = count_x,
                                    .count_z = count_z,
                                    .spacing_x = 0.7f,
                                    .spacing_z = 1.3f,
                                    .holes = holes_in_ten > 0 ? holes : NULL};
}

typedef struct survey {
    still_heightfield_desc desc;
    const still_geometry *field;
    uint8_t times_seen[2 * MOST_SAMPLES];
} survey;

static still_vec3 sample(const still_heightfield_desc *desc, uint32_t x, uint32_t z)
{
    return (still_vec3){(float)x * desc->spacing_x, desc->heights[z * desc->count_x + x],
                        (float)z * desc->spacing_z};
}

static void check_triangle(survey *of, const triangle_leaf *leaf, uint32_t lane, still_bounds box)
{
    uint32_t number = leaf->number[lane], row = of->desc.count_x - 1;
    uint32_t x = number / 2 % row, z = number / 2 / row;
    assert_in_range(z, 0, of->desc.count_z - 2);
    of->times_seen[number]++;
    still_vec3 expected[2][3] = {
        {sample(&of->desc, x, z), sample(&of->desc, x, z + 1), sample(&of->desc, x + 1, z + 1)},
        {sample(&of->desc, x, z), sample(&of->desc, x + 1, z + 1), sample(&of->desc, x + 1, z)}};
    still_vec3 corners[3];
    still_surface_triangle(of->field, number, corners);
    assert_memory_equal(corners, expected[number % 2], sizeof corners);
    for (int i = 0; i < 3; i++) {
        still_vec3 corner = leaf_corner(leaf, lane, i);
        assert_memory_equal(&corner, &corners[i], sizeof corner);
        still_bounds point = {corner, corner};
        assert_true(bounds_hold(box, bounds_grow(point, tree_pad(vec3_max_abs(corner)))));
        assert_true(bounds_hold(of->field->bounds, point));
    }
    assert_true(vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])).y >
                0);
}

static void check_patch(void *context, tree_ref ref, still_bounds box)
{
    survey *of = context;
    assert_int_equal(tree_kind(ref), LEAF_CELLS);
    triangle_leaf scratch;
    const triangle_leaf *leaf = surface_leaf(of->field, ref, &scratch);
    for (uint32_t lane = 0; lane < TREE_WIDTH; lane++) {
        if (leaf->number[lane] != STILL_NO_INDEX)
            check_triangle(of, leaf, lane, box);
        else
            for (int i = 0; i < 9; i++)
                assert_true(isnan(leaf->corners[i / 3][i % 3][lane]));
    }
}

static void check_terrain(still_heightfield_desc desc)
{
    survey of = {desc, still_heightfield_create(&desc, NULL), {0}};
    assert_non_null(of.field);
    check_tree(of.field->tree, of.field->root, check_patch, &of);
    still_bounds everywhere = {{-99, -99, -99}, {1e9f, 1e9f, 1e9f}};
    for (uint32_t i = 0; i < still_surface_leaf_count(of.field); i++)
        check_patch(&of, still_surface_leaf_ref(of.field, i), everywhere);
    for (uint32_t i = 0; i < 2 * (desc.count_x - 1) * (desc.count_z - 1); i++)
        assert_int_equal(of.times_seen[i], desc.holes && desc.holes[i / 2] ? 0 : 2);
    still_geometry_release(of.field);
}

static void the_tree_and_the_scan_each_give_every_triangle_but_the_holes_once(void **state)
{
    (void)state;
    for (int isa = 0; use_isa(isa); isa++) {
        for (uint32_t x = 2; x < 12; x++)
            for (uint32_t z = 2; z < 12; z++)
                check_terrain(terrain(x, z, (x + z) % 3 * 5));
        check_terrain(terrain(77, 66, 9));
        check_terrain(terrain(2, 3000, 0));
        check_terrain(terrain(2000, 3, 1));
    }
}

static void a_field_takes_less_memory_than_its_vertices_and_indices_would(void **state)
{
    (void)state;
    still_heightfield_desc desc = terrain(65, 65, 1);
    const still_geometry *field = still_heightfield_create(&desc, NULL);
    assert_in_range(still_geometry_bytes(field), 1, 14 * 65 * 65);
    still_geometry_release(field);
}

static void read_back_makes_the_same_field(void **state)
{
    (void)state;
    still_heightfield_desc desc = terrain(40, 31, 5);
    desc.cache = still_geometry_cache_create(NULL, NULL);
    heights[5] = -0.f;
    const still_geometry *field = still_heightfield_create(&desc, NULL);
    static float heights_read[MOST_SAMPLES];
    static uint8_t holes_read[MOST_SAMPLES];
    assert_int_equal(still_heightfield_heights(field, heights_read, MOST_SAMPLES), 40 * 31);
    assert_memory_equal(heights_read, heights, sizeof(float) * 40 * 31);
    holes_read[3] = 7;
    assert_int_equal(still_heightfield_holes(field, holes_read, 3), 39 * 30);
    assert_int_equal(holes_read[3], 7);
    assert_int_equal(still_heightfield_holes(field, holes_read, MOST_SAMPLES), 39 * 30);
    for (int i = 0; i < 39 * 30; i++)
        assert_int_equal(holes_read[i], holes[i] != 0);
    still_heightfield_info grid = still_heightfield_get_info(field);
    assert_memory_equal(&grid, (&(still_heightfield_info){40, 31, 0.7f, 1.3f}), sizeof grid);

    desc.holes = holes_read;
    assert_ptr_equal(still_heightfield_create(&desc, NULL), field);
    holes_read[0] ^= 1;
    still_geometry_release(still_heightfield_create(&desc, NULL));
    assert_int_equal(still_geometry_cache_count(desc.cache), 2);
    assert_int_equal(still_heightfield_get_info(NULL).count_x, 0);
    assert_int_equal(still_mesh_triangles(field, NULL, 0), 0);
    still_geometry_release(field);
    still_geometry_release(field);
    still_geometry_cache_destroy(desc.cache);
}

static void an_array_with_no_hole_is_the_same_as_none(void **state)
{
    (void)state;
    still_heightfield_desc desc = terrain(5, 4, 0);
    const still_geometry *without = still_heightfield_create(&desc, NULL);
    desc.holes = holes;
    const still_geometry *with = still_heightfield_create(&desc, NULL);
    assert_memory_equal(with->content_hash, without->content_hash, sizeof with->content_hash);
    assert_int_equal(still_heightfield_holes(with, NULL, 0), 0);
    still_geometry_release(with);
    still_geometry_release(without);
}

static void both_triangles_of_a_cell_have_its_material(void **state)
{
    (void)state;
    still_heightfield_desc desc = terrain(3, 3, 0);
    desc.materials = (const still_material[]){{0, 0, 1, 10}, {0, 0, 1, 11}};
    desc.material_count = 2;
    desc.material_indices = (const uint16_t[]){0, 1, 1, 0};
    check_terrain(desc);
    const still_geometry *field = still_heightfield_create(&desc, NULL);
    for (uint32_t i = 0; i < 8; i++)
        assert_int_equal(geometry_material(field, i, NULL)->id, 10 + desc.material_indices[i / 2]);
    still_geometry_release(field);
}

static void assert_refused(const still_heightfield_desc *desc, still_status status,
                           const char *words)
{
    still_error error;
    assert_null(still_heightfield_create(desc, &error));
    assert_status(error.status, status);
    assert_mentions(error.message, words);
}

#define REFUSES(field, value, status, words)     \
    do {                                         \
        still_heightfield_desc changed = desc;   \
        changed.field = value;                   \
        assert_refused(&changed, status, words); \
    } while (0)

static void bad_input_and_a_failed_allocation_are_refused_with_their_cause(void **state)
{
    (void)state;
    still_heightfield_desc desc = terrain(4, 100, 0);
    assert_refused(NULL, STILL_INVALID_ARGUMENT, "descriptor is NULL");
    REFUSES(heights, NULL, STILL_INVALID_ARGUMENT, "heights are NULL");
    REFUSES(count_x, 1, STILL_INVALID_ARGUMENT, "count_x is 1");
    REFUSES(count_z, UINT32_MAX, STILL_OVER_LIMIT, "count_z is 4294967295");
    REFUSES(count_x, STILL_MAX_HEIGHTFIELD_SIDE, STILL_OVER_LIMIT, "4194304 by 100 samples");
    REFUSES(spacing_x, 0, STILL_INVALID_ARGUMENT, "spacing_x is 0");
    REFUSES(spacing_z, NAN, STILL_INVALID_ARGUMENT, "spacing_z");
    REFUSES(spacing_z, INFINITY, STILL_INVALID_ARGUMENT, "spacing_z");
    REFUSES(spacing_x, 4e11f, STILL_OVER_LIMIT, "long in x");
    REFUSES(material_count, 1, STILL_INVALID_ARGUMENT, "material");
    REFUSES(allocator, &(still_allocator){0}, STILL_INVALID_ARGUMENT, "allocator");
    test_heap heap;
    test_heap_init(&heap);
    test_heap_fail_after(&heap, 0, true);
    REFUSES(allocator, &heap.allocator, STILL_OUT_OF_MEMORY, "out of memory");
    heights[9] = NAN;
    assert_refused(&desc, STILL_INVALID_ARGUMENT, "sample (1, 2)");
    heights[3] = 2e12f;
    assert_refused(&desc, STILL_OVER_LIMIT, "sample (3, 0)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_and_the_scan_each_give_every_triangle_but_the_holes_once),
        cmocka_unit_test(a_field_takes_less_memory_than_its_vertices_and_indices_would),
        cmocka_unit_test(read_back_makes_the_same_field),
        cmocka_unit_test(an_array_with_no_hole_is_the_same_as_none),
        cmocka_unit_test(both_triangles_of_a_cell_have_its_material),
        cmocka_unit_test(bad_input_and_a_failed_allocation_are_refused_with_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
