/* Meshes and heightfields, as the kernels read them: a tree whose leaves give eight triangles. */
#ifndef LIB_SHAPE_SURFACE_SURFACE_H
#define LIB_SHAPE_SURFACE_SURFACE_H

#include "index/base/isa.h"
#include "lib/shape/geometry.h"

/* Corners keep the caller's bits and order. No triangle here has zero area. A triangle may be in
 * several leaves, whose padded boxes cover it between them. A spare lane has NaN corners and the
 * number STILL_NO_INDEX. */
typedef struct triangle_leaf {
    alignas(32) float corners[3][3][TREE_WIDTH]; /* [axis][corner][lane] */
    uint32_t number[TREE_WIDTH];                 /* in the caller's numbering */
} triangle_leaf;

/* Writes the triangles of the patch that a LEAF_CELLS reference names. */
typedef void expand_function(const still_geometry *heightfield, tree_ref ref, triangle_leaf *leaf);
STILL_ISA_DECLARE(expand_function, still_heightfield_expand);

STILL_INLINE const triangle_leaf *surface_leaf(const still_geometry *surface, tree_ref ref,
                                               triangle_leaf *scratch)
{
    if (STILL_LIKELY(tree_kind(ref) == LEAF_TRIANGLES))
        return (const triangle_leaf *)(surface->tree + ref - LEAF_TRIANGLES);
    STILL_ISA_PICK(still_heightfield_expand)(surface, ref, scratch);
    return scratch;
}

/* For the linear scan: every leaf, without looking at a node. */
uint32_t still_surface_leaf_count(const still_geometry *surface);
tree_ref still_surface_leaf_ref(const still_geometry *surface, uint32_t index);

/* The corners of a triangle in the caller's numbering, as its leaves have them. */
void still_surface_triangle(const still_geometry *surface, uint32_t number, still_vec3 corners[3]);

STILL_INLINE still_vec3 leaf_corner(const triangle_leaf *leaf, uint32_t lane, int corner)
{
    return (still_vec3){leaf->corners[0][corner][lane], leaf->corners[1][corner][lane],
                        leaf->corners[2][corner][lane]};
}

#endif
