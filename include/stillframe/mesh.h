/** @file
 * Triangle meshes and heightfields: two-sided surfaces, each with its own index.
 */
#ifndef STILLFRAME_MESH_H
#define STILLFRAME_MESH_H

#include <stillframe/geometry.h>
#include <stillframe/shape.h>

STILL_BEGIN_C

/** The most triangles in one mesh. */
#define STILL_MAX_MESH_TRIANGLES 30000000u

/** The most vertices in one mesh. */
#define STILL_MAX_MESH_VERTICES 90000000u

/** The most samples in one heightfield: 16,385 by 16,385, or as many in another shape. */
#define STILL_MAX_HEIGHTFIELD_SAMPLES 268468225u

/** The most entries in the material table of a mesh or heightfield. */
#define STILL_MAX_SURFACE_MATERIALS 65536u

/** What a mesh is made from. Start from {0}. The arrays are copied. */
typedef struct still_mesh_desc {
    const still_vec3 *vertices; /**< Metres, within #STILL_MAX_COORDINATE. Need not be welded. */
    size_t vertex_count;        /**< At most #STILL_MAX_MESH_VERTICES. */
    /** Three for each triangle, anticlockwise from its front. No query finds one of zero area. */
    const uint32_t *indices;
    size_t triangle_count;            /**< From 1 to #STILL_MAX_MESH_TRIANGLES. */
    const still_material *materials;  /**< A table, or NULL: the body's material applies. */
    size_t material_count;            /**< At most #STILL_MAX_SURFACE_MATERIALS. */
    const uint16_t *material_indices; /**< One for each triangle, if there is a table. */
    const still_executor *executor;   /**< Builds a large mesh on many threads; or NULL. */
    const still_allocator *allocator; /**< Copied. NULL: the C heap. */
} still_mesh_desc;

/**
 * What a heightfield is made from. Start from {0}. The arrays are copied.
 *
 * Sample (x, z) lies at `(x * spacing_x, heights[z * count_x + x], z * spacing_z)`. Cell (x, z) has
 * the number `c = z * (count_x - 1) + x`, and two triangles whose fronts look up, along +y:
 *
 * - `2 * c` joins the samples (x, z), (x, z + 1) and (x + 1, z + 1);
 * - `2 * c + 1` joins (x, z), (x + 1, z + 1) and (x + 1, z).
 */
typedef struct still_heightfield_desc {
    const float *heights; /**< Metres, within #STILL_MAX_COORDINATE. */
    uint32_t count_x;     /**< At least 2. */
    uint32_t count_z;     /**< At least 2; at most #STILL_MAX_HEIGHTFIELD_SAMPLES in all. */
    float spacing_x;      /**< Metres, above 0. */
    float spacing_z;      /**< Metres, above 0. */
    const uint8_t *holes; /**< One for each cell, which is missing unless this is 0; or NULL. */
    const still_material *materials;  /**< A table, or NULL: the body's material applies. */
    size_t material_count;            /**< At most #STILL_MAX_SURFACE_MATERIALS. */
    const uint16_t *material_indices; /**< One for each cell, if there is a table. */
    const still_allocator *allocator; /**< Copied. NULL: the C heap. */
} still_heightfield_desc;

/**
 * Builds a mesh. Any thread.
 *
 * @return One reference, for still_geometry_release(); or NULL, with #STILL_INVALID_ARGUMENT,
 *         #STILL_OVER_LIMIT or #STILL_OUT_OF_MEMORY and the cause in `error`.
 */
STILL_API const still_geometry *still_mesh_create(const still_mesh_desc *desc, still_error *error);

/** Builds a heightfield, which stores no triangles. Otherwise as still_mesh_create(). */
STILL_API const still_geometry *still_heightfield_create(const still_heightfield_desc *desc,
                                                         still_error *error);

/** The sizes of the arrays that a mesh was made from. */
typedef struct still_mesh_info {
    size_t vertex_count;   /**< As given, unused vertices too. */
    size_t triangle_count; /**< As given, those of zero area too. */
    size_t material_count; /**< 0 without a table. */
} still_mesh_info;

/** The sizes and spacing that a heightfield was made with. */
typedef struct still_heightfield_info {
    uint32_t count_x;      /**< Samples along x. */
    uint32_t count_z;      /**< Samples along z. */
    float spacing_x;       /**< Metres. */
    float spacing_z;       /**< Metres. */
    bool has_holes;        /**< At least one cell is missing. */
    size_t material_count; /**< 0 without a table. */
} still_heightfield_info;

/** All zero if `mesh` is NULL or not a mesh. Any thread. */
STILL_API still_mesh_info still_mesh_get_info(const still_geometry *mesh);

/** All zero if `heightfield` is NULL or not a heightfield. Any thread. */
STILL_API still_heightfield_info still_heightfield_get_info(const still_geometry *heightfield);

/**
 * Copies out what a mesh was made from, bit for bit and in the caller's numbering. Any thread.
 *
 * Each array is NULL, or as long as its namesake in #still_mesh_desc; still_mesh_get_info() gives
 * the counts. Without a material table the last two are left alone.
 *
 * @return #STILL_INVALID_ARGUMENT if `mesh` is NULL or not a mesh.
 */
STILL_API still_status still_mesh_read(const still_geometry *mesh, still_vec3 *vertices,
                                       uint32_t *indices, still_material *materials,
                                       uint16_t *material_indices);

/** As still_mesh_read(), for a heightfield. Each of `holes` comes back as 0 or 1. */
STILL_API still_status still_heightfield_read(const still_geometry *heightfield, float *heights,
                                              uint8_t *holes, still_material *materials,
                                              uint16_t *material_indices);

STILL_END_C

#endif
