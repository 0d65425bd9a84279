/* A mesh is one block: this header, the nodes, those of the columns, the leaves, and what it was
 * made from. */
#ifndef LIB_SHAPE_SURFACE_MESH_H
#define LIB_SHAPE_SURFACE_MESH_H

#include "index/columns.h"
#include "lib/shape/surface/packed_indices.h"
#include "lib/shape/surface/surface.h"

typedef struct mesh_geometry {
    still_geometry geometry;
    column_grid columns;
    const still_vec3 *vertices;
    packed_indices indices;
    uint32_t vertex_count, triangle_count;
    uint32_t first_leaf; /* bytes from the start of the tree */
    uint32_t leaf_count;
    bool closed;
} mesh_geometry;

STILL_INLINE const mesh_geometry *as_mesh(const still_geometry *geometry)
{
    return (const mesh_geometry *)geometry;
}

/* NULL for a heightfield, or a mesh that has none. */
STILL_INLINE const column_grid *surface_columns(const still_geometry *surface)
{
    bool has_columns = surface->kind == STILL_SHAPE_MESH && as_mesh(surface)->columns.first;
    return has_columns ? &as_mesh(surface)->columns : NULL;
}

/* Exactly: true only if the three points lie on one line. */
bool still_triangle_has_no_area(const still_vec3 corners[3]);

/* The exclusive or of these over a mesh is zero if each edge occurs an even number of times, and
 * otherwise with a chance of 2^-64. That needs neither a table of edges nor welded vertices. */
uint64_t still_triangle_edge_hash(const still_vec3 corners[3]);

#endif
