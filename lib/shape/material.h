/* Materials, and the tables that give one to each triangle, cell or part. */
#ifndef LIB_SHAPE_MATERIAL_H
#define LIB_SHAPE_MATERIAL_H

#include "lib/shape/geometry.h"

/* The caller's own arrays. With no table, `materials` and `indices` are NULL and `count` is 0. */
typedef struct material_table {
    const still_material *materials;
    size_t count;
    const uint16_t *indices;
    size_t element_count; /* how many triangles, cells or parts there are, table or not */
} material_table;

/* False for NaN. */
STILL_INLINE bool material_is_valid(still_material material)
{
    return material.friction >= 0 && material.restitution >= 0 && material.density >= 0 &&
           vec3_within((still_vec3){material.friction, material.restitution, material.density},
                       FLT_MAX);
}

/* `element` is the word for messages: "triangle", "cell" or "part". */
still_status still_materials_check(const material_table *table, const char *element,
                                   still_error *error);

/* The rest take a checked table, and do nothing when it is empty. */
void still_materials_hash(const material_table *table, uint64_t hash[2]);

/* The bytes that still_materials_copy needs: a multiple of 4. */
size_t still_materials_size(const material_table *table);

/* Copies the table to `memory`, which is aligned to 4, and points the geometry at the copy. */
void still_materials_copy(const material_table *table, still_geometry *geometry, void *memory);

#endif
