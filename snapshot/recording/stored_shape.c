#include "snapshot/recording/stored_shape.h"

#include "lib/scene/record.h"

/* A kind's place here is its code in the file, which holds for ever: only add at the end. */
static const uint8_t kind_of_code[] = {
    STILL_SHAPE_NONE,        STILL_SHAPE_SPHERE,   STILL_SHAPE_BOX,  STILL_SHAPE_CAPSULE,
    STILL_SHAPE_CYLINDER,    STILL_SHAPE_CONE,     STILL_SHAPE_HULL, STILL_SHAPE_MESH,
    STILL_SHAPE_HEIGHTFIELD, STILL_SHAPE_COMPOUND,
};

enum {
    CODE_HAS_OFFSET = 0x80
};

static uint8_t code_of_kind(uint32_t kind)
{
    uint8_t code = sizeof kind_of_code - 1;
    while (code > 0 && kind_of_code[code] != kind)
        code--;
    return code;
}

/* `allowed` are the bits of the code that are no part of the kind; `*flags` gets those set. */
static uint32_t take_kind(cursor *in, uint8_t allowed, uint8_t *flags)
{
    const uint8_t *byte = take_bytes(in, 1);
    uint8_t code = byte ? *byte : 0;
    *flags = code & allowed;
    code &= (uint8_t)~allowed;
    if (code < sizeof kind_of_code)
        return kind_of_code[code];
    cursor_fail(in, "has a shape of unknown kind");
    return STILL_SHAPE_NONE;
}

uint8_t *still_put_shape(uint8_t *at, const stored_shape *shape)
{
    static const still_pose no_offset = {0};
    bool has_offset = !same_bits(&shape->offset, &no_offset, sizeof no_offset);
    *at++ = code_of_kind(shape->kind) | (has_offset ? CODE_HAS_OFFSET : 0);
    at = put_words(put_varint(at, shape->geometry), &shape->size, sizeof shape->size);
    return has_offset ? put_words(at, &shape->offset, sizeof shape->offset) : at;
}

stored_shape still_take_shape(cursor *in, size_t geometry_count)
{
    uint8_t has_offset = 0;
    stored_shape shape = {.kind = take_kind(in, CODE_HAS_OFFSET, &has_offset)};
    shape.geometry = take_varint32(in);
    if (shape.geometry > geometry_count) {
        cursor_fail(in, "uses geometry that does not come before it");
        shape.geometry = 0;
    }
    take_words(in, &shape.size, sizeof shape.size);
    if (has_offset)
        take_words(in, &shape.offset, sizeof shape.offset);
    return shape;
}

/* ---- Geometry */

/* In memory, and also in the file except for parts. */
static const size_t element_sizes[ARRAY_COUNT] = {
    [ARRAY_POINTS] = sizeof(still_vec3),
    [ARRAY_TRIANGLES] = 3 * sizeof(uint32_t),
    [ARRAY_HEIGHTS] = sizeof(float),
    [ARRAY_HOLES] = sizeof(uint8_t),
    [ARRAY_PARTS] = sizeof(stored_part),
    [ARRAY_MATERIALS] = sizeof(still_material),
    [ARRAY_MATERIAL_INDICES] = sizeof(uint16_t),
};

_Static_assert(sizeof(still_vec3) == 12 && sizeof(still_pose) == 28 && sizeof(still_material) == 16,
               "these are copied word by word, so a new field needs a new format version");

static bool allocate_array(stored_geometry *stored, int array)
{
    if (stored->counts[array] == 0)
        return true;
    stored->arrays[array] =
        still_allocate(stored->allocator, stored->counts[array], element_sizes[array]);
    return stored->arrays[array] != NULL;
}

void still_stored_geometry_free(stored_geometry *stored)
{
    for (int array = 0; array < ARRAY_COUNT; array++)
        still_deallocate(stored->allocator, stored->arrays[array], stored->counts[array],
                         element_sizes[array]);
}

bool still_stored_geometry_copy(stored_geometry *stored, const still_geometry *geometry)
{
    /* Each of these calls gives zeros, or does nothing, for geometry of another kind. */
    still_heightfield_info field = still_heightfield_get_info(geometry);
    stored->kind = still_geometry_kind(geometry);
    stored->grid.count_x = field.count_x;
    stored->grid.count_z = field.count_z;
    stored->grid.spacing_x = field.spacing_x;
    stored->grid.spacing_z = field.spacing_z;

    size_t *counts = stored->counts;
    counts[ARRAY_POINTS] =
        still_mesh_vertices(geometry, NULL, 0) + still_hull_points(geometry, NULL, 0);
    counts[ARRAY_TRIANGLES] = still_mesh_triangles(geometry, NULL, 0);
    counts[ARRAY_HEIGHTS] = still_heightfield_heights(geometry, NULL, 0);
    counts[ARRAY_HOLES] = still_heightfield_holes(geometry, NULL, 0);
    counts[ARRAY_PARTS] = still_compound_parts(geometry, NULL, 0);
    counts[ARRAY_MATERIALS] = still_geometry_materials(geometry, NULL, 0);
    counts[ARRAY_MATERIAL_INDICES] = still_geometry_material_indices(geometry, NULL, 0);
    for (int array = 0; array < ARRAY_COUNT; array++) {
        if (!allocate_array(stored, array))
            return false;
    }

    void **arrays = stored->arrays;
    still_hull_points(geometry, arrays[ARRAY_POINTS], counts[ARRAY_POINTS]);
    still_mesh_vertices(geometry, arrays[ARRAY_POINTS], counts[ARRAY_POINTS]);
    still_mesh_triangles(geometry, arrays[ARRAY_TRIANGLES], counts[ARRAY_TRIANGLES]);
    still_heightfield_heights(geometry, arrays[ARRAY_HEIGHTS], counts[ARRAY_HEIGHTS]);
    still_heightfield_holes(geometry, arrays[ARRAY_HOLES], counts[ARRAY_HOLES]);
    still_geometry_materials(geometry, arrays[ARRAY_MATERIALS], counts[ARRAY_MATERIALS]);
    still_geometry_material_indices(geometry, arrays[ARRAY_MATERIAL_INDICES],
                                    counts[ARRAY_MATERIAL_INDICES]);
    return true;
}

static uint8_t *put_elements(uint8_t *at, int array, const void *elements, size_t count)
{
    const stored_part *parts = elements;
    const uint16_t *indices = elements;
    switch (array) {
    case ARRAY_HOLES:
        return put_bytes(at, elements, count);
    case ARRAY_PARTS:
        for (size_t i = 0; i < count; i++)
            at =
                put_words(still_put_shape(at, &parts[i].shape), &parts[i].pose, sizeof(still_pose));
        return at;
    case ARRAY_MATERIAL_INDICES:
        for (size_t i = 0; i < count; i++) {
            *at++ = (uint8_t)indices[i];
            *at++ = (uint8_t)(indices[i] >> 8);
        }
        return at;
    default:
        return put_words(at, elements, count * element_sizes[array]);
    }
}

bool still_put_geometry(buffer *out, const stored_geometry *stored)
{
    uint64_t most = 1 + sizeof stored->grid;
    for (int array = 0; array < ARRAY_COUNT; array++) {
        uint64_t each =
            array == ARRAY_PARTS ? MAX_SHAPE_SIZE + sizeof(still_pose) : element_sizes[array];
        most += MAX_VARINT_SIZE + stored->counts[array] * each;
    }
    uint8_t *at = buffer_room(out, most);
    if (!at)
        return false;

    *at++ = code_of_kind(stored->kind);
    if (stored->kind == STILL_SHAPE_HEIGHTFIELD)
        at = put_words(at, &stored->grid, sizeof stored->grid);
    for (int array = 0; array < ARRAY_COUNT; array++) {
        at = put_varint(at, stored->counts[array]);
        at = put_elements(at, array, stored->arrays[array], stored->counts[array]);
    }
    buffer_keep(out, at);
    return true;
}

/* `count` has passed take_count, and is not 0. */
static void take_elements(cursor *in, size_t geometry_count, int array, void *elements,
                          size_t count)
{
    stored_part *parts = elements;
    uint16_t *indices = elements;
    switch (array) {
    case ARRAY_HOLES:
        memcpy(elements, in->at, count);
        in->at += count;
        break;
    case ARRAY_PARTS:
        for (size_t i = 0; i < count; i++) {
            parts[i].shape = still_take_shape(in, geometry_count);
            take_words(in, &parts[i].pose, sizeof(still_pose));
        }
        break;
    case ARRAY_MATERIAL_INDICES:
        for (size_t i = 0; i < count; i++, in->at += 2)
            indices[i] = (uint16_t)(in->at[0] | in->at[1] << 8);
        break;
    default:
        take_words(in, elements, count * element_sizes[array]);
    }
}

static uint64_t cell_count(const stored_geometry *stored)
{
    uint32_t x = stored->grid.count_x, z = stored->grid.count_z;
    return x > 0 && z > 0 ? (uint64_t)(x - 1) * (z - 1) : 0;
}

/* The constructors work out some lengths from others, so the arrays must really be that long. */
static bool counts_agree(const stored_geometry *stored)
{
    const size_t *counts = stored->counts;
    uint64_t expected[ARRAY_COUNT] = {[ARRAY_MATERIALS] = counts[ARRAY_MATERIALS]};
    uint64_t elements = 0; /* those that can have a material */
    switch (stored->kind) {
    case STILL_SHAPE_HULL:
        expected[ARRAY_POINTS] = counts[ARRAY_POINTS];
        expected[ARRAY_MATERIALS] = 0;
        break;
    case STILL_SHAPE_MESH:
        expected[ARRAY_POINTS] = counts[ARRAY_POINTS];
        elements = expected[ARRAY_TRIANGLES] = counts[ARRAY_TRIANGLES];
        break;
    case STILL_SHAPE_HEIGHTFIELD:
        elements = cell_count(stored);
        expected[ARRAY_HEIGHTS] = (uint64_t)stored->grid.count_x * stored->grid.count_z;
        expected[ARRAY_HOLES] = counts[ARRAY_HOLES] > 0 ? elements : 0;
        break;
    case STILL_SHAPE_COMPOUND:
        elements = expected[ARRAY_PARTS] = counts[ARRAY_PARTS];
        break;
    default:
        return false;
    }
    expected[ARRAY_MATERIAL_INDICES] = counts[ARRAY_MATERIALS] > 0 ? elements : 0;

    bool agree = true;
    for (int array = 0; array < ARRAY_COUNT; array++)
        agree &= counts[array] == expected[array];
    return agree;
}

bool still_take_geometry(cursor *in, size_t geometry_count, stored_geometry *stored)
{
    uint8_t no_flags = 0;
    stored->kind = take_kind(in, 0, &no_flags);
    if (stored->kind == STILL_SHAPE_HEIGHTFIELD)
        take_words(in, &stored->grid, sizeof stored->grid);
    for (int array = 0; array < ARRAY_COUNT; array++) {
        size_t least =
            array == ARRAY_PARTS ? LEAST_SHAPE_SIZE + sizeof(still_pose) : element_sizes[array];
        size_t count = stored->counts[array] = take_count(in, least);
        if (!allocate_array(stored, array))
            return false;
        if (count > 0)
            take_elements(in, geometry_count, array, stored->arrays[array], count);
    }
    if (!counts_agree(stored))
        cursor_fail(in, "has arrays that do not fit its kind");
    return true;
}

/* The fields that every kind but the hull has in its descriptor. */
#define MATERIALS_AND_ALLOCATOR(stored)                  \
    .materials = (stored)->arrays[ARRAY_MATERIALS],      \
    .material_count = (stored)->counts[ARRAY_MATERIALS], \
    .material_indices = (stored)->arrays[ARRAY_MATERIAL_INDICES], .allocator = (stored)->allocator

const still_geometry *still_stored_geometry_build(const stored_geometry *stored,
                                                  const still_part *parts, still_error *error)
{
    void *const *arrays = stored->arrays;
    const size_t *counts = stored->counts;
    if (stored->kind == STILL_SHAPE_HULL) {
        still_hull_desc desc = {
            .points = arrays[ARRAY_POINTS],
            .point_count = counts[ARRAY_POINTS],
            .allocator = stored->allocator,
        };
        return still_hull_create(&desc, error);
    }
    if (stored->kind == STILL_SHAPE_MESH) {
        still_mesh_desc desc = {
            .vertices = arrays[ARRAY_POINTS],
            .vertex_count = counts[ARRAY_POINTS],
            .indices = arrays[ARRAY_TRIANGLES],
            .triangle_count = counts[ARRAY_TRIANGLES],
            MATERIALS_AND_ALLOCATOR(stored),
        };
        return still_mesh_create(&desc, error);
    }
    if (stored->kind == STILL_SHAPE_HEIGHTFIELD) {
        still_heightfield_desc desc = {
            .heights = arrays[ARRAY_HEIGHTS],
            .count_x = stored->grid.count_x,
            .count_z = stored->grid.count_z,
            .spacing_x = stored->grid.spacing_x,
            .spacing_z = stored->grid.spacing_z,
            .holes = arrays[ARRAY_HOLES],
            MATERIALS_AND_ALLOCATOR(stored),
        };
        return still_heightfield_create(&desc, error);
    }
    still_compound_desc desc = {
        .parts = parts,
        .part_count = counts[ARRAY_PARTS],
        MATERIALS_AND_ALLOCATOR(stored),
    };
    return still_compound_create(&desc, error);
}
