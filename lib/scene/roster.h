/* Who is in a tier: a table from slots to records, and the references to their geometry. Tiers that
 * differ only in their poses share one, so moving a body hashes and retains nothing. */
#ifndef LIB_SCENE_ROSTER_H
#define LIB_SCENE_ROSTER_H

#include "lib/scene/pool.h"
#include "lib/scene/scene.h"

typedef struct roster {
    pool_block block;
    _Atomic size_t references;
    uint32_t table_size, geometry_count;
    uint32_t *table; /* open addressing: a record's index plus 1, or 0 */
    const still_geometry *geometries[];
} roster;

enum {
    ROSTER_RECENT = 256
};

/* Geometry that a roster has already retained, as far as it fits. It starts as zero. */
typedef struct roster_memory {
    const still_geometry *recent[ROSTER_RECENT];
} roster_memory;

/* Multiplying by the golden ratio spreads a run of slots evenly. */
STILL_INLINE uint32_t roster_first_place(uint32_t key, uint32_t size)
{
    uint32_t scattered = key * 0x9e3779b1u;
    return (uint32_t)((uint64_t)scattered * size >> 32);
}

/* With one reference, for `count` records of which `with_geometry` have some; or NULL. Clear all of
 * its table before enrolling. */
roster *still_roster_make(block_pool *pool, uint32_t count, uint32_t with_geometry);

/* Adds the record at `index` of its tier. No slot may be added twice. */
void still_roster_enrol(roster *list, roster_memory *memory, const body_record *record,
                        uint32_t index);

/* All of the above at once. */
roster *still_roster_of(block_pool *pool, const body_record *records, uint32_t count);

/* NULL if the tier has no version of that slot. */
const body_record *still_roster_find(const roster *list, const body_record *records, uint32_t slot);

/* Accepts NULL. In a pool that keeps its blocks, a roster of much geometry is only retired. */
void still_roster_release(roster *list, block_pool *pool);

/* Releases up to `most` geometries of the retired rosters, and frees those that have none left. */
void still_roster_sweep(block_pool *pool, size_t most);

/* Relaxed: the caller's own reference keeps the object alive. */
STILL_INLINE void reference_add(_Atomic size_t *references)
{
    atomic_fetch_add_explicit(references, 1, memory_order_relaxed);
}

/* True for the last. Each release pairs with the last one's acquire, so all uses come before it. */
STILL_INLINE bool reference_drop(_Atomic size_t *references)
{
    return atomic_fetch_sub_explicit(references, 1, memory_order_acq_rel) == 1;
}

#endif
