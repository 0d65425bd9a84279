#include "lib/scene/roster.h"

#include <stillframe/geometry.h>

enum {
    RECENT_PROBES = 4,
    RELEASED_AT_ONCE = 2 * ROSTER_RECENT, /* geometries */
};

STILL_INLINE uint32_t next_place(uint32_t place, uint32_t size)
{
    return place + 1 < size ? place + 1 : 0;
}

roster *still_roster_make(block_pool *pool, uint32_t count, uint32_t with_geometry)
{
    uint32_t table_size = 2 * count + 1;
    roster *list = still_pool_take(pool, sizeof(roster) + sizeof(void *) * (uint64_t)with_geometry +
                                             sizeof(uint32_t) * (uint64_t)table_size);
    if (!list)
        return NULL;
    atomic_init(&list->references, 1);
    list->table_size = table_size;
    list->geometry_count = 0;
    list->table = (uint32_t *)(list->geometries + with_geometry);
    return list;
}

/* Bodies mostly share a few geometries, and each reference costs two atomic operations. */
STILL_INLINE void hold_geometry(roster *list, roster_memory *memory, const still_geometry *geometry)
{
    uint32_t place =
        roster_first_place((uint32_t)((uintptr_t)geometry / CACHE_LINE), ROSTER_RECENT);
    for (int probe = 1; probe < RECENT_PROBES; probe++) {
        if (!memory->recent[place] || memory->recent[place] == geometry)
            break;
        place = next_place(place, ROSTER_RECENT);
    }
    if (memory->recent[place] != geometry) {
        memory->recent[place] = geometry;
        list->geometries[list->geometry_count++] = still_geometry_retain(geometry);
    }
}

void still_roster_enrol(roster *list, roster_memory *memory, const body_record *record,
                        uint32_t index)
{
    uint32_t place = roster_first_place(record->slot, list->table_size);
    while (list->table[place])
        place = next_place(place, list->table_size);
    list->table[place] = index + 1;
    if (record->placed.geometry)
        hold_geometry(list, memory, record->placed.geometry);
}

roster *still_roster_of(block_pool *pool, const body_record *records, uint32_t count)
{
    uint32_t with_geometry = 0;
    for (uint32_t i = 0; i < count; i++)
        with_geometry += records[i].placed.geometry != NULL;
    roster *list = still_roster_make(pool, count, with_geometry);
    if (!list)
        return NULL;
    memset(list->table, 0, list->table_size * sizeof *list->table);
    roster_memory memory = {{0}};
    for (uint32_t i = 0; i < count; i++)
        still_roster_enrol(list, &memory, &records[i], i);
    return list;
}

const body_record *still_roster_find(const roster *list, const body_record *records, uint32_t slot)
{
    uint32_t place = roster_first_place(slot, list->table_size);
    for (; list->table[place]; place = next_place(place, list->table_size)) {
        const body_record *record = &records[list->table[place] - 1];
        if (record->slot == slot)
            return record;
    }
    return NULL;
}

/* Returns how many of `most` it did not need. */
static size_t release_geometry(roster *list, size_t most)
{
    for (; most > 0 && list->geometry_count > 0; most--)
        still_geometry_release(list->geometries[--list->geometry_count]);
    return most;
}

void still_roster_release(roster *list, block_pool *pool)
{
    if (!list || !reference_drop(&list->references))
        return;
    if (pool->keeps && list->geometry_count > RELEASED_AT_ONCE) {
        list->block.next = pool->retired;
        pool->retired = &list->block;
        return;
    }
    release_geometry(list, SIZE_MAX);
    still_pool_give(pool, list);
}

void still_roster_sweep(block_pool *pool, size_t most)
{
    while (pool->retired) {
        roster *list = (roster *)pool->retired;
        most = release_geometry(list, most);
        if (list->geometry_count > 0)
            return;
        pool->retired = list->block.next;
        still_pool_give(pool, list);
    }
}
