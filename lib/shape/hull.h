/* A convex hull, as the kernels read it. */
#ifndef LIB_SHAPE_HULL_H
#define LIB_SHAPE_HULL_H

#include "index/base/isa.h"
#include "lib/shape/geometry.h"

/* In both kinds of block, spare lanes repeat an earlier entry. */

/* A point p is inside when dot(normal, p - centre) <= offset. Normals are of unit length. */
typedef struct hull_plane_block {
    float normal[3][TREE_WIDTH];
    float offset[TREE_WIDTH];
} hull_plane_block;

/* The caller's own coordinates. */
typedef struct hull_vertex_block {
    float position[3][TREE_WIDTH];
} hull_vertex_block;

/* Evaluating a plane errs by a few ulps of outer_radius. geometry.margin is how far the hull grows
 * when its planes are pushed out by tree_pad(outer_radius), and by as much again as a merged face's
 * corners may lie below its plane. */
typedef struct hull_geometry {
    still_geometry geometry;
    still_vec3 centre;  /* well inside */
    float outer_radius; /* about the centre: holds every vertex */
    float inner_radius; /* about the centre: the least plane offset */
    uint32_t vertex_count;
    uint32_t face_count; /* coplanar triangles are one face */
    const hull_plane_block *planes;
    const hull_vertex_block *vertices;
    /* Face f has the vertices corners[face_start[f]] to corners[face_start[f + 1] - 1],
     * counter-clockwise from outside. A vertex that only rounding has lifted out of a face or an
     * edge is a corner of no face. */
    const uint32_t *face_start;
    const uint16_t *corners;
} hull_geometry;

STILL_INLINE const hull_geometry *as_hull(const still_geometry *geometry)
{
    return (const hull_geometry *)geometry;
}

STILL_INLINE uint32_t hull_block_count(uint32_t entries)
{
    return (entries + TREE_WIDTH - 1) / TREE_WIDTH;
}

STILL_INLINE still_vec3 block_vector(const float rows[3][TREE_WIDTH], uint32_t lane)
{
    return (still_vec3){rows[0][lane], rows[1][lane], rows[2][lane]};
}

STILL_INLINE still_vec3 hull_vertex(const hull_geometry *hull, uint32_t index)
{
    return block_vector(hull->vertices[index / TREE_WIDTH].position, index % TREE_WIDTH);
}

STILL_INLINE still_vec3 hull_normal(const hull_geometry *hull, uint32_t face)
{
    return block_vector(hull->planes[face / TREE_WIDTH].normal, face % TREE_WIDTH);
}

/* The box of the vertices under the matrix with these rows. */
typedef still_bounds hull_bounds_function(const hull_geometry *hull, const still_vec3 rows[3]);
STILL_ISA_DECLARE(hull_bounds_function, still_hull_bounds);

#endif
