/* The geometry cache: a hash table with linear probing that is at most half full. */
#include "index/base/memory.h"
#include "lib/shape/geometry.h"

enum {
    FIRST_CAPACITY = 16
};

typedef struct cache_entry {
    uint64_t key[2];
    const still_geometry *geometry; /* NULL in a free entry */
} cache_entry;

struct still_geometry_cache {
    cache_entry *entries;
    size_t capacity; /* a power of two */
    size_t count;
    still_allocator allocator;
};

/* The entry with this key, or else the free one where it belongs. */
static cache_entry *probe(const still_geometry_cache *cache, const uint64_t key[2])
{
    for (size_t at = (size_t)key[0];; at++) {
        cache_entry *entry = &cache->entries[at & (cache->capacity - 1)];
        if (!entry->geometry || memcmp(entry->key, key, sizeof entry->key) == 0)
            return entry;
    }
}

static bool grow(still_geometry_cache *cache, size_t capacity)
{
    cache_entry *entries = still_allocate(&cache->allocator, capacity, sizeof *entries);
    if (!entries)
        return false;
    memset(entries, 0, capacity * sizeof *entries);

    still_geometry_cache old = *cache;
    cache->entries = entries;
    cache->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].geometry)
            *probe(cache, old.entries[i].key) = old.entries[i];
    still_deallocate(&cache->allocator, old.entries, old.capacity, sizeof *entries);
    return true;
}

still_geometry_cache *still_geometry_cache_create(const still_allocator *allocator,
                                                  still_error *error)
{
    still_geometry_cache empty = {0};
    if (still_allocator_adopt(allocator, &empty.allocator, error) != STILL_OK)
        return NULL;
    still_geometry_cache *cache = still_allocate(&empty.allocator, 1, sizeof *cache);
    if (cache)
        *cache = empty;
    if (!cache || !grow(cache, FIRST_CAPACITY)) {
        still_geometry_cache_destroy(cache);
        (void)still_fail_out_of_memory(error);
        return NULL;
    }
    succeed(error);
    return cache;
}

void still_geometry_cache_destroy(still_geometry_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < cache->capacity; i++)
        still_geometry_release(cache->entries[i].geometry);
    still_allocator allocator = cache->allocator;
    still_deallocate(&allocator, cache->entries, cache->capacity, sizeof *cache->entries);
    still_deallocate(&allocator, cache, 1, sizeof *cache);
}

size_t still_geometry_cache_count(const still_geometry_cache *cache)
{
    return cache ? cache->count : 0;
}

/* Goes once round the table and puts back each entry that stays, which closes the gaps. It starts
 * at a free entry, so that no run of probes is entered in its middle. */
static size_t drop_unshared(still_geometry_cache *cache)
{
    size_t start = 0;
    while (cache->entries[start].geometry)
        start++;

    size_t dropped = 0;
    for (size_t i = 0; i < cache->capacity; i++) {
        cache_entry *place = &cache->entries[(start + i) & (cache->capacity - 1)];
        cache_entry entry = *place;
        if (!entry.geometry)
            continue;
        place->geometry = NULL;
        /* Relaxed: only this thread can raise a count of 1, and the release does the ordering. */
        if (atomic_load_explicit(&entry.geometry->references, memory_order_relaxed) == 1) {
            still_geometry_release(entry.geometry);
            dropped++;
        } else {
            *probe(cache, entry.key) = entry;
        }
    }
    cache->count -= dropped;
    return dropped;
}

size_t still_geometry_cache_trim(still_geometry_cache *cache)
{
    if (!cache)
        return 0;
    size_t before = cache->count;
    while (drop_unshared(cache) > 0)
        continue; /* a compound that goes may have been the last to hold its parts */
    return before - cache->count;
}

const still_geometry *still_cache_find(const still_geometry_cache *cache, const uint64_t key[2])
{
    return cache ? still_geometry_retain(probe(cache, key)->geometry) : NULL;
}

const still_geometry *still_cache_keep(still_geometry_cache *cache, const uint64_t key[2],
                                       const still_geometry *made, still_error *error)
{
    if (!made)
        return NULL;
    if (cache) {
        if (2 * cache->count >= cache->capacity && !grow(cache, 2 * cache->capacity)) {
            still_geometry_release(made);
            (void)still_fail_out_of_memory(error);
            return NULL;
        }
        *probe(cache, key) = (cache_entry){{key[0], key[1]}, still_geometry_retain(made)};
        cache->count++;
    }
    succeed(error);
    return made;
}
