/* What hulls, meshes, heightfields and compounds have in common. Each starts with this. */
#ifndef LIB_SHAPE_GEOMETRY_H
#define LIB_SHAPE_GEOMETRY_H

#include "lib/shape/placed.h"

#include <stillframe/geometry.h>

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
    uint32_t element_count; /* the length of material_of */

    uint64_t content_hash[2]; /* XXH3-128 of the defining data; equal on every platform */
    size_t bytes;             /* all that it allocated, without the geometry of its parts */
    still_allocator allocator;
    void (*destroy)(still_geometry *geometry); /* called by the last release */
    _Atomic size_t references;
};

/* Starts a geometry with one reference, an empty tree, no materials and no margin. The maker then
 * sets `tree`, `root`, `bounds`, `radius`, `content_hash` and `bytes`. */
STILL_INLINE void geometry_init(still_geometry *geometry, still_shape_kind kind,
                                const still_allocator *allocator,
                                void (*destroy)(still_geometry *geometry))
{
    *geometry = (still_geometry){
        .root = TREE_END, .kind = kind, .allocator = *allocator, .destroy = destroy};
    atomic_init(&geometry->references, 1);
}

/* The `destroy` of a geometry that is one block of `bytes` from still_allocate. */
void still_geometry_free_block(still_geometry *geometry);

/* A radius about the origin that holds the box, rounded up. */
STILL_INLINE float bounds_radius(still_bounds box)
{
    return vec3_length(vec3_max(vec3_abs(box.min), vec3_abs(box.max))) * (1 + 4 * FLT_EPSILON);
}

/* Folds an array with no padding into a hash, which starts as {kind, 0}. Lengths count, so two
 * arrays never hash as their concatenation does. `data` may be NULL when `bytes` is 0. */
void still_hash_add(uint64_t hash[2], const void *data, size_t bytes);

/* For the calls that read back: copies what fits, and returns `count`. */
size_t still_copy_out(void *to, size_t capacity, const void *from, size_t count,
                      size_t element_size);

/* A new reference to the geometry that was kept under `key`, or NULL. `cache` may be NULL. */
const still_geometry *still_cache_find(const still_geometry_cache *cache, const uint64_t key[2]);

/* The last step of a `_create` call, after still_cache_find found nothing. Keeps `made` in the
 * cache if there is one, clears `error` and returns `made`. When out of memory it releases `made`,
 * sets `error` and returns NULL. A NULL `made` is passed on, with `error` untouched. */
const still_geometry *still_cache_keep(still_geometry_cache *cache, const uint64_t key[2],
                                       const still_geometry *made, still_error *error);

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
