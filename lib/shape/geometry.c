#include "lib/shape/geometry.h"

#include "index/base/memory.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

const still_geometry *still_geometry_retain(const still_geometry *geometry)
{
    /* Relaxed: the caller's own reference keeps it alive. */
    if (geometry)
        atomic_fetch_add_explicit(&((still_geometry *)geometry)->references, 1,
                                  memory_order_relaxed);
    return geometry;
}

void still_geometry_release(const still_geometry *geometry)
{
    /* Each release pairs with the last one's acquire, so all reads come before the freeing. */
    still_geometry *owned = (still_geometry *)geometry;
    if (owned && atomic_fetch_sub_explicit(&owned->references, 1, memory_order_acq_rel) == 1)
        owned->destroy(owned);
}

void still_geometry_free_block(still_geometry *geometry)
{
    still_allocator allocator = geometry->allocator;
    still_deallocate(&allocator, geometry, geometry->bytes, 1);
}

still_shape_kind still_geometry_kind(const still_geometry *geometry)
{
    return geometry ? (still_shape_kind)geometry->kind : STILL_SHAPE_NONE;
}

still_bounds still_geometry_bounds(const still_geometry *geometry)
{
    return geometry ? geometry->bounds : BOUNDS_EMPTY;
}

still_hash128 still_geometry_hash(const still_geometry *geometry)
{
    if (!geometry)
        return (still_hash128){0, 0};
    return (still_hash128){geometry->content_hash[0], geometry->content_hash[1]};
}

size_t still_geometry_bytes(const still_geometry *geometry)
{
    return geometry ? geometry->bytes : 0;
}

void still_hash_add(uint64_t hash[2], const void *data, size_t bytes)
{
    XXH128_hash_t digest = XXH3_128bits(data, bytes);
    uint64_t chain[4] = {hash[0], hash[1], digest.low64, digest.high64};
    digest = XXH3_128bits(chain, sizeof chain);
    hash[0] = digest.low64;
    hash[1] = digest.high64;
}

size_t still_copy_out(void *to, size_t capacity, const void *from, size_t count,
                      size_t element_size)
{
    size_t copied = count < capacity ? count : capacity;
    if (to && copied > 0)
        memcpy(to, from, copied * element_size);
    return count;
}
