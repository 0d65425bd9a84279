/** @file
 * Triangle meshes and heightfields: two-sided surfaces, each with its own index.
 *
 * The calls that read back follow the rules in geometry.h, and keep every bit and the caller's
 * numbering.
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

/** The most samples along one side of a heightfield. */
#define STILL_MAX_HEIGHTFIELD_SIDE 4194304u

/** What a mesh is made from. Start from {0}. The arrays are copied. */
typedef struct still_mesh_desc {
    const still_vec3 *vertices; /**< Metres, within #STILL_MAX_COORDINATE. Need not be welded. */
    size_t vertex_count;        /**< At most #STILL_MAX_MESH_VERTICES. */
    /** Three for each triangle, anticlockwise from its front. No query finds one of zero area. */
    const uint32_t *indices;
    size_t triangle_count;            /**< From 1 to #STILL_MAX_MESH_TRIANGLES. */
    const still_material *materials;  /**< A table, or NULL: the body's material applies. */
    size_t material_count;            /**< At most #STILL_MAX_MATERIALS. */
    const uint16_t *material_indices; /**< One for each triangle, if there is a table. */
    const still_executor *executor;   /**< Builds a large mesh on many threads; or NULL. */
    const still_allocator *allocator; /**< Copied. NULL: the C heap. */
    still_geometry_cache *cache;      /**< Or NULL. */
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
    uint32_t count_x;     /**< From 2 to #STILL_MAX_HEIGHTFIELD_SIDE. */
    uint32_t count_z;     /**< Likewise, and at most #STILL_MAX_HEIGHTFIELD_SAMPLES in all. */
    float spacing_x;      /**< Metres, above 0. */
    float spacing_z;      /**< Metres, above 0. */
    const uint8_t *holes; /**< One for each cell, which is missing unless this is 0; or NULL. */
    const still_material *materials;  /**< A table, or NULL: the body's material applies. */
    size_t material_count;            /**< At most #STILL_MAX_MATERIALS. */
    const uint16_t *material_indices; /**< One for each cell, if there is a table. */
    const still_allocator *allocator; /**< Copied. NULL: the C heap. */
    still_geometry_cache *cache;      /**< Or NULL. */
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

/** Reads back the vertices of a mesh, unused ones too. */
STILL_API size_t still_mesh_vertices(const still_geometry *mesh, still_vec3 *vertices,
                                     size_t capacity);

/**
 * Reads back three indices for each triangle of a mesh, those of zero area too. `capacity` and the
 * result count triangles.
 */
STILL_API size_t still_mesh_triangles(const still_geometry *mesh, uint32_t *indices,
                                      size_t capacity);

/**
 * Tells whether a mesh has an inside: every edge belongs to an even number of triangles. Vertices
 * at the same position count as one, and winding does not matter. False for NULL or another kind.
 */
STILL_API bool still_mesh_is_closed(const still_geometry *mesh);

/** The grid of a heightfield. */
typedef struct still_heightfield_info {
    uint32_t count_x; /**< Samples along x. */
    uint32_t count_z; /**< Samples along z. */
    float spacing_x;  /**< Metres. */
    float spacing_z;  /**< Metres. */
} still_heightfield_info;

/** Reads back the grid of a heightfield. All zero for NULL or another kind. */
STILL_API still_heightfield_info still_heightfield_get_info(const still_geometry *heightfield);

/** Reads back the height of each sample. */
STILL_API size_t still_heightfield_heights(const still_geometry *heightfield, float *heights,
                                           size_t capacity);

/** Reads back 1 for each missing cell and 0 for each other; nothing if no cell is missing. */
STILL_API size_t still_heightfield_holes(const still_geometry *heightfield, uint8_t *holes,
                                         size_t capacity);

STILL_END_C

#endif
