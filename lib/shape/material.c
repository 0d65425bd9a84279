#include "lib/shape/material.h"

#include "index/base/memory.h"

still_status still_materials_check(const material_table *table, const char *element,
                                   still_error *error)
{
    if (!table->materials && !table->indices && table->count == 0)
        return STILL_OK;
    if (!table->materials || !table->indices || table->count == 0)
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "materials, material_count and material_indices go together, but %s",
                          !table->materials ? "materials is NULL"
                          : !table->indices ? "material_indices is NULL"
                                            : "material_count is 0");
    if (table->count > STILL_MAX_MATERIALS)
        return still_fail(error, STILL_OVER_LIMIT, "%zu materials are more than the limit of %d",
                          table->count, STILL_MAX_MATERIALS);

    for (size_t i = 0; i < table->count; i++) {
        still_material material = table->materials[i];
        if (!material_is_valid(material))
            return still_fail(error, STILL_INVALID_ARGUMENT,
                              "material %zu has friction %g, restitution %g and density %g, but "
                              "each must be finite and not negative",
                              i, material.friction, material.restitution, material.density);
    }
    for (size_t i = 0; i < table->element_count; i++)
        if (table->indices[i] >= table->count)
            return still_fail(error, STILL_INVALID_ARGUMENT,
                              "%s %zu uses material %u, but the table has %zu", element, i,
                              table->indices[i], table->count);
    return STILL_OK;
}

void still_materials_hash(const material_table *table, uint64_t hash[2])
{
    _Static_assert(sizeof(still_material) == 16, "padding would be hashed");
    if (table->count == 0)
        return;
    still_hash_add(hash, table->materials, table->count * sizeof *table->materials);
    still_hash_add(hash, table->indices, table->element_count * sizeof *table->indices);
}

size_t still_materials_size(const material_table *table)
{
    if (table->count == 0)
        return 0;
    return table->count * sizeof *table->materials +
           round_up(table->element_count * sizeof *table->indices, 4);
}

void still_materials_copy(const material_table *table, still_geometry *geometry, void *memory)
{
    if (table->count == 0)
        return;
    still_material *materials = memory;
    geometry->materials = memcpy(materials, table->materials, table->count * sizeof *materials);
    geometry->material_of = memcpy(materials + table->count, table->indices,
                                   table->element_count * sizeof *table->indices);
    geometry->material_count = (uint32_t)table->count;
    geometry->element_count = (uint32_t)table->element_count;
}

size_t still_geometry_materials(const still_geometry *geometry, still_material *materials,
                                size_t capacity)
{
    if (!geometry)
        return 0;
    return still_copy_out(materials, capacity, geometry->materials, geometry->material_count,
                          sizeof *materials);
}

size_t still_geometry_material_indices(const still_geometry *geometry, uint16_t *indices,
                                       size_t capacity)
{
    if (!geometry)
        return 0;
    return still_copy_out(indices, capacity, geometry->material_of, geometry->element_count,
                          sizeof *indices);
}
