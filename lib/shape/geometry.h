/* What hulls, meshes, heightfields and compounds have in common. Each starts with this. */
#ifndef LIB_SHAPE_GEOMETRY_H
#define LIB_SHAPE_GEOMETRY_H

#include "lib/shape/placed.h"

#include <stdatomic.h>

struct still_geometry {
    /* Over the triangles, cells or parts. A hull has none. */
    const char *tree;
    tree_ref root;
    uint32_t kind; /* a still_shape_kind */

    still_bounds bounds; /* local, not padded */
    float radius;        /* no point is farther from the local origin */
    float margin;        /* how far outside the shape a kernel may report, beyond tree_pad */

    /* Element i is made of materials[material_of[i]]; both are NULL if the body's applies.
     * An element is a triangle, a cell (two triangles) or a part. */
    const still_material *materials;
    const uint16_t *material_of;
    uint32_t material_count;

    uint64_t content_hash[2]; /* XXH3-128 of the defining data; equal on every platform */
    size_t bytes;             /* all that it allocated, without the geometry of its parts */
    still_allocator allocator;
    void (*destroy)(still_geometry *geometry); /* called by the last release */
    _Atomic size_t references;
};

/* The material of a triangle or part in the caller's numbering, or `inherited` if it has none. */
STILL_INLINE const still_material *geometry_material(const still_geometry *geometry, uint32_t index,
                                                     const still_material *inherited)
{
    if (STILL_LIKELY(!geometry->material_of))
        return inherited;
    uint32_t element = geometry->kind == STILL_SHAPE_HEIGHTFIELD ? index / 2 : index;
    return &geometry->materials[geometry->material_of[element]];
}

#endif
