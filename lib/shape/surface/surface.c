/* Reaches the leaves and triangles of a mesh or heightfield without its tree. */
#include "lib/shape/surface/heightfield.h"
#include "lib/shape/surface/mesh.h"

uint32_t still_surface_leaf_count(const still_geometry *surface)
{
    if (surface->kind == STILL_SHAPE_MESH)
        return as_mesh(surface)->leaf_count;
    return as_heightfield(surface)->patches_x * as_heightfield(surface)->patches_z;
}

tree_ref still_surface_leaf_ref(const still_geometry *surface, uint32_t index)
{
    if (surface->kind == STILL_SHAPE_MESH)
        return (as_mesh(surface)->first_leaf + index * (tree_ref)sizeof(triangle_leaf)) |
               LEAF_TRIANGLES;
    const heightfield_geometry *field = as_heightfield(surface);
    return patch_ref(field, index % field->patches_x, index / field->patches_x);
}

void still_surface_triangle(const still_geometry *surface, uint32_t number, still_vec3 corners[3])
{
    if (surface->kind == STILL_SHAPE_MESH) {
        const mesh_geometry *mesh = as_mesh(surface);
        for (size_t i = 0; i < 3; i++)
            corners[i] = mesh->vertices[packed_index(mesh->indices, 3 * (size_t)number + i)];
        return;
    }
    const heightfield_geometry *field = as_heightfield(surface);
    uint32_t cell = number / 2, half = number % 2;
    uint32_t x = cell % (field->grid.count_x - 1), z = cell / (field->grid.count_x - 1);
    corners[0] = heightfield_sample(field, x, z);
    corners[1] = heightfield_sample(field, x + half, z + 1);
    corners[2] = heightfield_sample(field, x + 1, z + 1 - half);
}
