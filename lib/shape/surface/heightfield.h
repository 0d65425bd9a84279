/* A heightfield is one block: this header, the nodes, the heights, and a byte for each patch.
 *
 * A patch is two cells by two, and its triangle 4 * dz + 2 * dx + half takes that lane of a leaf. A
 * LEAF_CELLS reference holds, in place of an offset, 8 * (patch_z << patch_x_bits | patch_x). */
#ifndef LIB_SHAPE_SURFACE_HEIGHTFIELD_H
#define LIB_SHAPE_SURFACE_HEIGHTFIELD_H

#include "lib/shape/surface/surface.h"

#include <stillframe/mesh.h>

typedef struct heightfield_geometry {
    still_geometry geometry;
    const float *heights;   /* with room to read four of three rows at any patch */
    const uint8_t *missing; /* for each patch, the lanes that are holes or lie past the edge */
    still_heightfield_info grid;
    uint32_t patches_x, patches_z;
    uint32_t patch_x_bits;
    bool has_holes;
} heightfield_geometry;

STILL_INLINE const heightfield_geometry *as_heightfield(const still_geometry *geometry)
{
    return (const heightfield_geometry *)geometry;
}

STILL_INLINE tree_ref patch_ref(const heightfield_geometry *field, uint32_t x, uint32_t z)
{
    return (z << field->patch_x_bits | x) * (TREE_KIND_MASK + 1) | LEAF_CELLS;
}

STILL_INLINE still_vec3 heightfield_sample(const heightfield_geometry *field, uint32_t x,
                                           uint32_t z)
{
    return (still_vec3){(float)x * field->grid.spacing_x,
                        field->heights[(size_t)z * field->grid.count_x + x],
                        (float)z * field->grid.spacing_z};
}

/* The two bits of a cell in its patch's byte. */
STILL_INLINE uint32_t cell_lanes(uint32_t x, uint32_t z)
{
    return 3u << (z % 2 * 4 + x % 2 * 2);
}

STILL_INLINE size_t cell_patch(const heightfield_geometry *field, uint32_t x, uint32_t z)
{
    return (size_t)(z / 2) * field->patches_x + x / 2;
}

/* Both need the grid and the counts of patches. The second needs the rest too, and sets the tree,
 * root and bounds of the geometry. */
uint32_t still_heightfield_node_count(const heightfield_geometry *field);
void still_heightfield_write_tree(heightfield_geometry *field, tree_node *nodes);

#endif
