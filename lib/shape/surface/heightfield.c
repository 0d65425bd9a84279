/* Checks, builds and reads back heightfields. */
#include "lib/shape/surface/heightfield.h"

#include "index/base/error.h"
#include "index/base/memory.h"
#include "lib/shape/material.h"

static size_t cell_count(uint32_t count_x, uint32_t count_z)
{
    return (size_t)(count_x - 1) * (count_z - 1);
}

static material_table table_of(const still_heightfield_desc *desc)
{
    return (material_table){desc->materials, desc->material_count, desc->material_indices,
                            cell_count(desc->count_x, desc->count_z)};
}

static still_status check_side(char axis, size_t count, float spacing, still_error *error)
{
    if (count < 2 || count > STILL_MAX_HEIGHTFIELD_SIDE)
        return still_fail(error, count < 2 ? STILL_INVALID_ARGUMENT : STILL_OVER_LIMIT,
                          "count_%c is %zu, but a heightfield has from 2 to %u samples a side",
                          axis, count, STILL_MAX_HEIGHTFIELD_SIDE);
    if (!(spacing > 0 && spacing <= FLT_MAX))
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "spacing_%c is %g, but must be finite and above 0", axis, spacing);
    if ((float)(count - 1) * spacing > STILL_MAX_COORDINATE)
        return still_fail(error, STILL_OVER_LIMIT,
                          "the heightfield is %g m long in %c; the limit is %g m",
                          (double)(count - 1) * spacing, axis, STILL_MAX_COORDINATE);
    return STILL_OK;
}

static still_status check_heights(const still_heightfield_desc *desc, still_error *error)
{
    if ((uint64_t)desc->count_x * desc->count_z > STILL_MAX_HEIGHTFIELD_SAMPLES)
        return still_fail(error, STILL_OVER_LIMIT,
                          "the heightfield has %zu by %zu samples; the limit is %u in all",
                          (size_t)desc->count_x, (size_t)desc->count_z,
                          STILL_MAX_HEIGHTFIELD_SAMPLES);
    if (!desc->heights)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the heightfield's heights are NULL");
    for (size_t i = 0; i < (size_t)desc->count_x * desc->count_z; i++) {
        float height = desc->heights[i];
        if (!(fabsf(height) <= STILL_MAX_COORDINATE))
            return still_fail(error, isfinite(height) ? STILL_OVER_LIMIT : STILL_INVALID_ARGUMENT,
                              "the height of sample (%zu, %zu) is %g, but must be within %g m",
                              i % desc->count_x, i / desc->count_x, height, STILL_MAX_COORDINATE);
    }
    return STILL_OK;
}

static bool is_valid(const still_heightfield_desc *desc, still_error *error)
{
    if (!desc) {
        still_error_write(error, STILL_INVALID_ARGUMENT, "the heightfield's descriptor is NULL");
        return false;
    }
    material_table table = table_of(desc);
    return check_side('x', desc->count_x, desc->spacing_x, error) == STILL_OK &&
           check_side('z', desc->count_z, desc->spacing_z, error) == STILL_OK &&
           check_heights(desc, error) == STILL_OK &&
           still_materials_check(&table, "cell", error) == STILL_OK;
}

/* Takes the numbers of the missing cells, so that all ways to say the same holes hash alike. */
static void hash_holes(const still_heightfield_desc *desc, uint64_t hash[2])
{
    uint32_t numbers[256];
    size_t held = 0;
    size_t cells = desc->holes ? cell_count(desc->count_x, desc->count_z) : 0;
    for (uint32_t cell = 0; cell < cells; cell++) {
        numbers[held] = cell;
        held += desc->holes[cell] != 0;
        if (held == sizeof numbers / sizeof *numbers) {
            still_hash_add(hash, numbers, sizeof numbers);
            held = 0;
        }
    }
    still_hash_add(hash, held > 0 ? numbers : NULL, held * sizeof *numbers);
}

static void mark_missing(heightfield_geometry *field, uint8_t *missing, const uint8_t *holes)
{
    memset(missing, UINT8_MAX, (size_t)field->patches_x * field->patches_z);
    for (uint32_t z = 0; z + 1 < field->grid.count_z; z++) {
        for (uint32_t x = 0; x + 1 < field->grid.count_x; x++) {
            if (holes && *holes++)
                field->has_holes = true;
            else
                missing[cell_patch(field, x, z)] ^= (uint8_t)cell_lanes(x, z);
        }
    }
    field->missing = missing;
}

static heightfield_geometry *build(const still_heightfield_desc *desc, still_heightfield_info grid,
                                   const still_allocator *allocator)
{
    heightfield_geometry shape = {
        .grid = grid, .patches_x = grid.count_x / 2, .patches_z = grid.count_z / 2};
    shape.patch_x_bits = highest_bit(shape.patches_x) + 1;
    material_table table = table_of(desc);
    size_t header_size = round_up(sizeof shape, CACHE_LINE);
    uint64_t tree_size = (uint64_t)still_heightfield_node_count(&shape) * sizeof(tree_node);
    size_t height_size = (size_t)grid.count_x * grid.count_z * sizeof(float);
    size_t overhang = ((size_t)grid.count_x + 2) * sizeof(float);
    size_t table_size = still_materials_size(&table);
    uint64_t size = header_size + tree_size + height_size + overhang + table_size +
                    (uint64_t)shape.patches_x * shape.patches_z;
    bool addressable = tree_size <= UINT32_MAX && size == (size_t)size;
    char *block = addressable ? still_allocate(allocator, (size_t)size, 1) : NULL;
    if (!block)
        return NULL;

    heightfield_geometry *field = memcpy(block, &shape, sizeof shape);
    geometry_init(&field->geometry, STILL_SHAPE_HEIGHTFIELD, allocator, still_geometry_free_block);
    field->geometry.bytes = (size_t)size;
    char *heights = block + header_size + tree_size;
    char *materials = heights + height_size + overhang;
    field->heights = memcpy(heights, desc->heights, height_size);
    memset(heights + height_size, 0, overhang);
    still_materials_copy(&table, &field->geometry, materials);
    mark_missing(field, (uint8_t *)materials + table_size, desc->holes);
    still_heightfield_write_tree(field, (tree_node *)(block + header_size));
    return field;
}

const still_geometry *still_heightfield_create(const still_heightfield_desc *desc,
                                               still_error *error)
{
    still_allocator allocator;
    if (!is_valid(desc, error) ||
        still_allocator_adopt(desc->allocator, &allocator, error) != STILL_OK)
        return NULL;

    uint64_t hash[2] = {STILL_SHAPE_HEIGHTFIELD, 0};
    still_heightfield_info grid = {desc->count_x, desc->count_z, desc->spacing_x, desc->spacing_z};
    material_table table = table_of(desc);
    still_hash_add(hash, &grid, sizeof grid);
    still_hash_add(hash, desc->heights, (size_t)grid.count_x * grid.count_z * sizeof(float));
    hash_holes(desc, hash);
    still_materials_hash(&table, hash);
    const still_geometry *known = still_cache_find(desc->cache, hash);
    if (known) {
        succeed(error);
        return known;
    }

    heightfield_geometry *field = build(desc, grid, &allocator);
    if (!field) {
        (void)still_fail_out_of_memory(error);
        return NULL;
    }
    memcpy(field->geometry.content_hash, hash, sizeof hash);
    return still_cache_keep(desc->cache, hash, &field->geometry, error);
}

/* One with nothing in it, for NULL or another kind. */
static const heightfield_geometry *field_or_none(const still_geometry *geometry)
{
    static const heightfield_geometry none;
    bool is_field = still_geometry_kind(geometry) == STILL_SHAPE_HEIGHTFIELD;
    return is_field ? as_heightfield(geometry) : &none;
}

still_heightfield_info still_heightfield_get_info(const still_geometry *heightfield)
{
    return field_or_none(heightfield)->grid;
}

size_t still_heightfield_heights(const still_geometry *heightfield, float *heights, size_t capacity)
{
    const heightfield_geometry *field = field_or_none(heightfield);
    return still_copy_out(heights, capacity, field->heights,
                          (size_t)field->grid.count_x * field->grid.count_z, sizeof *heights);
}

size_t still_heightfield_holes(const still_geometry *heightfield, uint8_t *holes, size_t capacity)
{
    const heightfield_geometry *field = field_or_none(heightfield);
    size_t cells = field->has_holes ? cell_count(field->grid.count_x, field->grid.count_z) : 0;
    for (uint32_t cell = 0; holes && cell < cells && cell < capacity; cell++) {
        uint32_t x = cell % (field->grid.count_x - 1), z = cell / (field->grid.count_x - 1);
        holes[cell] = (field->missing[cell_patch(field, x, z)] & cell_lanes(x, z)) != 0;
    }
    return cells;
}
