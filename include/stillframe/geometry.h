/** @file
 * Geometry: what all kinds share, convex hulls, compounds and the cache. Meshes and heightfields
 * are in mesh.h.
 *
 * Geometry never changes after it is made, so any thread may call anything here on it. The calls
 * that read it back copy out at most `capacity` elements (the array may be NULL when that is 0) and
 * return how many exist: 0 for NULL or for geometry of another kind. Geometry made from what they
 * give has the same hash and gives the same bits to every query.
 */
#ifndef STILLFRAME_GEOMETRY_H
#define STILLFRAME_GEOMETRY_H

#include <stillframe/shape.h>

STILL_BEGIN_C

/** The least magnitude of a scale factor, also when multiplied through nested compounds. */
#define STILL_MIN_SCALE 1e-6f

/** The greatest magnitude of a scale factor, also when multiplied through nested compounds. */
#define STILL_MAX_SCALE 1e6f

/** The most materials that one geometry may have. */
#define STILL_MAX_MATERIALS 65536

/** The most points that a hull may be made from. */
#define STILL_MAX_HULL_POINTS 100000000

/** The most of those points that may be corners of the hull. */
#define STILL_MAX_HULL_VERTICES 65536

/** How deep compounds may nest. One with no compound among its parts has depth 1. */
#define STILL_MAX_COMPOUND_DEPTH 8

/** The most parts of a compound, when each nested compound is replaced by its own parts. */
#define STILL_MAX_COMPOUND_PARTS 1048576

/** A 128-bit hash, built on XXH3-128 and equal on every platform. It is not cryptographic. */
typedef struct still_hash128 {
    uint64_t low;  /**< Bits 0 to 63. */
    uint64_t high; /**< Bits 64 to 127. */
} still_hash128;

/** Adds a reference and returns `geometry`, which may be NULL. */
STILL_API const still_geometry *still_geometry_retain(const still_geometry *geometry);

/** Drops a reference; the last one frees the geometry, on the calling thread. Accepts NULL. */
STILL_API void still_geometry_release(const still_geometry *geometry);

/** Hull, mesh, heightfield or compound; #STILL_SHAPE_NONE for NULL. */
STILL_API still_shape_kind still_geometry_kind(const still_geometry *geometry);

/** A box that holds it, in its own frame and unscaled. Empty for NULL. */
STILL_API still_bounds still_geometry_bounds(const still_geometry *geometry);

/** The hash of the data that defines it, materials and parts included. Zero for NULL. */
STILL_API still_hash128 still_geometry_hash(const still_geometry *geometry);

/** The bytes that it allocated, without the geometry of its parts. 0 for NULL. */
STILL_API size_t still_geometry_bytes(const still_geometry *geometry);

/** Reads back its table of materials. */
STILL_API size_t still_geometry_materials(const still_geometry *geometry, still_material *materials,
                                          size_t capacity);

/** Reads back the place in that table of each triangle, cell or part; none without a table. */
STILL_API size_t still_geometry_material_indices(const still_geometry *geometry, uint16_t *indices,
                                                 size_t capacity);

/**
 * Remembers geometry by the hash of what it was made from. A `_create` call that is given a cache
 * returns another reference to the earlier geometry if the data is the same, whichever allocator
 * made it. Changed data makes new geometry, so bodies and snapshots keep what they hold.
 *
 * One thread at a time may use a cache. The geometry in it may be used and released on any.
 */
typedef struct still_geometry_cache still_geometry_cache;

/**
 * Makes an empty cache, for the caller to destroy.
 *
 * @return NULL on failure: #STILL_OUT_OF_MEMORY, or #STILL_INVALID_ARGUMENT for a bad allocator.
 */
STILL_API still_geometry_cache *still_geometry_cache_create(const still_allocator *allocator,
                                                            still_error *error);

/** Drops the cache's references. Geometry that is held elsewhere stays valid. Accepts NULL. */
STILL_API void still_geometry_cache_destroy(still_geometry_cache *cache);

/** How many geometries the cache holds. 0 for NULL. */
STILL_API size_t still_geometry_cache_count(const still_geometry_cache *cache);

/**
 * Frees the geometry that only the cache holds, and returns how many that was. A cache forgets
 * nothing by itself, so call this after a reload or a change of level. Accepts NULL.
 */
STILL_API size_t still_geometry_cache_trim(still_geometry_cache *cache);

/** What a convex hull is made from. */
typedef struct still_hull_desc {
    const still_vec3 *points;         /**< Any cloud: repeats and inner points are fine. */
    size_t point_count;               /**< From 4 to #STILL_MAX_HULL_POINTS. */
    const still_allocator *allocator; /**< NULL: the C heap. */
    still_geometry_cache *cache;      /**< Or NULL. */
} still_hull_desc;

/**
 * Makes the convex hull of a cloud. Its corners are points of the cloud, in the cloud's order, and
 * no point lies outside it by more than a few ulps of the largest coordinate.
 *
 * @return A reference for the caller to release, or NULL: #STILL_INVALID_ARGUMENT for a point that
 *         is not finite or a cloud with no volume, #STILL_OVER_LIMIT or #STILL_OUT_OF_MEMORY.
 */
STILL_API const still_geometry *still_hull_create(const still_hull_desc *desc, still_error *error);

/** Reads back the corners of a hull. */
STILL_API size_t still_hull_points(const still_geometry *hull, still_vec3 *points, size_t capacity);

/**
 * Gives the surface of a hull as triangles, for drawing: three indices into still_hull_points()
 * for each, counter-clockwise from outside. `capacity` and the result count triangles.
 */
STILL_API size_t still_hull_triangles(const still_geometry *hull, uint32_t *indices,
                                      size_t capacity);

/** One shape of a compound. */
typedef struct still_part {
    still_shape shape; /**< Of any kind. The compound retains its geometry. */
    still_pose pose;   /**< In the compound's frame. */
} still_part;

/** What a compound is made from. */
typedef struct still_compound_desc {
    const still_part *parts;          /**< They may overlap. Hits give a place in this array. */
    size_t part_count;                /**< From 1 to #STILL_MAX_COMPOUND_PARTS. */
    const still_allocator *allocator; /**< NULL: the C heap. */
    const still_material *materials;  /**< A table, or NULL: the body's material applies. */
    size_t material_count;            /**< At most #STILL_MAX_MATERIALS. */
    const uint16_t *material_indices; /**< With a table, a place in it for each part. */
    still_geometry_cache *cache;      /**< Or NULL. */
} still_compound_desc;

/**
 * Makes one rigid shape of several, with an index of its own. Where materials are given at several
 * levels, the innermost applies.
 *
 * @return A reference for the caller to release, or NULL: #STILL_INVALID_ARGUMENT,
 *         #STILL_OVER_LIMIT or #STILL_OUT_OF_MEMORY. The message names the part at fault.
 */
STILL_API const still_geometry *still_compound_create(const still_compound_desc *desc,
                                                      still_error *error);

/**
 * Reads back the parts of a compound, each with its shape's offset folded into its pose. Their
 * geometry is not retained, and lives as long as the compound.
 */
STILL_API size_t still_compound_parts(const still_geometry *compound, still_part *parts,
                                      size_t capacity);

STILL_END_C

#endif
