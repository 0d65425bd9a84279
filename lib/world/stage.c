/* The stage: the tier in which edits collect until the next capture. */
#include "index/base/error.h"
#include "lib/world/store.h"

#include <stillframe/geometry.h>

_Static_assert(1 + 1 + TIER_LIMIT + MERGE_LIMIT <= SHELF_COUNT, "there is always an unused shelf");
_Static_assert(STILL_MAX_BODIES <= 1 << LOCATION_INDEX_BITS, "a location holds any index");

enum {
    EAGER_GROWTH_LIMIT = 1 << 18,
    FIRST_LOAD = 128, /* records */
};

uint32_t still_shelf_claim(still_world *world, tier *shelved, shelf_use use)
{
    uint32_t number = 1;
    while (world->store->shelves[number].use != SHELF_UNUSED)
        number++;
    world->store->shelves[number] = (shelf){.tier = shelved, .use = use};
    world->shelves[number] = shelved->records;
    return number;
}

void still_shelf_clear(still_world *world, uint32_t number)
{
    body_store *store = world->store;
    still_tier_release(store->shelves[number].tier, &store->pool);
    store->shelves[number] = (shelf){0};
    if (number == store->last_shelf)
        store->last_shelf = 0;
}

bool still_stage_resize(still_world *world, uint32_t capacity)
{
    body_store *store = world->store;
    /* The sizes of a first load say nothing about the frames to come. */
    store->pool.keeps = store->tier_count > 0;
    tier *old = store->stage, *stage = still_tier_make_moving(&store->pool, capacity);
    if (!stage)
        return false;
    if (old) {
        stage->count = old->count;
        stage->oldest = old->oldest;
        memcpy(stage->records, old->records, old->count * sizeof *old->records);
        still_tier_release(old, &store->pool);
        store->shelves[store->stage_shelf].tier = stage;
        world->shelves[store->stage_shelf] = stage->records;
    } else {
        store->stage_shelf = still_shelf_claim(world, stage, SHELF_STAGE);
        store->repeats = store->only_poses = true;
        stage->oldest = store->serial;
    }
    stage->newest = store->serial;
    store->stage = stage;
    store->live.covered = 0;
    store->view_is_current = false;
    return true;
}

still_status still_stage_reserve(still_world *world, size_t count, uint32_t slot_count)
{
    body_store *store = world->store;
    uint32_t staged = staged_count(store), capacity = store->stage ? store->stage->capacity : 0;
    uint32_t needed = count < slot_count - staged ? staged + (uint32_t)count : slot_count;
    if (STILL_LIKELY(needed <= capacity))
        return STILL_OK;

    /* The tier before last has mostly been released by now, and is still in the cache. */
    world->observer->reclaim(world);
    /* Growing touches fresh pages, which is much of a load's cost, and spare room touches none. */
    uint32_t growth = store->tier_count == 0 && capacity < EAGER_GROWTH_LIMIT ? 4 : 2;
    uint32_t guess = store->stage             ? growth * capacity
                     : store->tier_count == 0 ? FIRST_LOAD
                                              : store->last_count;
    capacity = (uint32_t)round_up(needed > guess ? needed : guess, TREE_WIDTH);
    if (!still_stage_resize(world, capacity < STILL_MAX_BODIES ? capacity : STILL_MAX_BODIES))
        return still_fail_out_of_memory(&world->error);
    return STILL_OK;
}

still_status still_world_reserve(still_world *world, size_t count)
{
    return still_stage_reserve(world, count, world->known_slots);
}

bool still_stage_reserve_scratch(still_world *world, uint32_t count)
{
    body_store *store = world->store;
    if (count <= store->scratch_capacity)
        return true;
    uint32_t capacity = count + count / 4;
    /* Placing one record costs about as much as building the tree over eight. */
    uint32_t stale_capacity = capacity / 8 + 2, node_capacity = moving_node_capacity(capacity);
    size_t envelope_bytes = (capacity / TREE_WIDTH + 1) * sizeof(envelope_block);
    size_t builder_bytes = envelope_bytes + still_quick_bytes(capacity);
    pool_block *scratch = still_pool_take(
        &store->pool, CACHE_LINE + builder_bytes +
                          sizeof(uint32_t) * ((uint64_t)stale_capacity + capacity + node_capacity));
    if (!scratch)
        return false;
    still_pool_give(&store->pool, store->scratch);
    store->scratch = scratch;
    store->scratch_capacity = capacity;
    store->boxed = 0;
    store->envelopes = (envelope_cache){.blocks = (envelope_block *)((char *)scratch + CACHE_LINE)};
    still_quick_init(&store->builder, (char *)scratch + CACHE_LINE + envelope_bytes, capacity);

    uint32_t *words = (uint32_t *)((char *)scratch + CACHE_LINE + builder_bytes);
    store->live = (live_index){.stale = words, .stale_capacity = stale_capacity};
    store->live.editor.item_seats = words + stale_capacity;
    store->live.editor.node_seats = words + stale_capacity + capacity;
    return true;
}

void still_stage_box(body_store *store)
{
    uint32_t first = store->boxed / TREE_WIDTH * TREE_WIDTH;
    store->boxed = store->stage->count;
    STILL_ISA_PICK(still_record_boxes)
    (store->stage->records, first, store->boxed, &store->envelopes, store->builder.boxes + first);
}

body_record *still_stage_edit(still_world *world, uint32_t slot)
{
    world->store->only_poses = false;
    body_record *staged = stage_move(world, slot);
    forget_envelope(world->store, location_index(world->slots[slot].at));
    return staged;
}

static void trade_shelves(still_world *world)
{
    body_store *store = world->store;
    const uint32_t was_last = store->last_shelf, was_stage = store->stage_shelf;
    const shelf last = store->shelves[was_last];
    store->shelves[was_last] = store->shelves[was_stage];
    store->shelves[was_stage] = last;
    world->shelves[was_last] = store->stage->records;
    world->shelves[was_stage] = last.tier->records;
    store->stage_shelf = was_last;
    store->last_shelf = was_stage;
    for (uint32_t i = 0; i < store->tier_count; i++) {
        if (store->order[i] == was_last)
            store->order[i] = (uint8_t)was_stage;
    }
}

static void point_slots_at(still_world *world, uint32_t number, uint32_t first, uint32_t end)
{
    const body_record *records = world->shelves[number];
    for (uint32_t i = first; i < end; i++)
        world->slots[records[i].slot].at = location_of(number, i);
}

void still_stage_admit(still_world *world, uint32_t end, bool trades)
{
    body_store *store = world->store;
    const uint32_t first = store->stage->count;
    if (trades) {
        trade_shelves(world);
        point_slots_at(world, store->last_shelf, end, store->last_count);
    } else {
        point_slots_at(world, store->stage_shelf, first, end);
    }
    store->stage->count = end;
    store->shelves[store->last_shelf].live -= end - first;
    store->view_is_current = false;
}

void still_stage_drop_geometry(still_world *world, const body_record *staged,
                               const still_geometry *next)
{
    body_store *store = world->store;
    const still_geometry *old = staged->placed.geometry;
    if (staged->owns_geometry) {
        still_geometry_release(old);
        store->owning--;
    } else if (old && old != next) {
        /* The fewer that share it, the likelier it is that only the tier keeps it now. */
        size_t sharers = atomic_load_explicit(&old->references, memory_order_relaxed);
        store->shelves[location_shelf(staged->source)].dead_geometry += old->bytes / sharers + 1;
    }
}

void still_stage_disown(still_world *world)
{
    body_store *store = world->store;
    for (uint32_t i = 0; store->owning > 0; i++) {
        body_record *record = &store->stage->records[i];
        if (record->owns_geometry) {
            still_geometry_release(record->placed.geometry);
            record->owns_geometry = false;
            store->owning--;
        }
    }
}

/* A bit for each shelf that has lost records since the last call, and that later scenes walk. When
 * the same bodies move again their tier loses all, and needs no marks. */
static uint32_t shelves_to_mark(body_store *store)
{
    uint32_t chosen = 0;
    for (uint32_t number = 1; number < SHELF_COUNT; number++) {
        shelf *s = &store->shelves[number];
        if (s->live != s->marked_live && (s->live > 0 || s->use != SHELF_IDLE))
            chosen |= 1u << number;
        s->marked_live = s->live;
    }
    return chosen;
}

void still_stage_mark_departures(still_world *world)
{
    body_store *store = world->store;
    uint32_t count = staged_count(store);
    uint32_t chosen = store->marked < count ? shelves_to_mark(store) : 0;
    for (uint32_t i = store->marked; chosen && i < count; i++) {
        location source = store->stage->records[i].source;
        if (!(chosen >> location_shelf(source) & 1))
            continue;
        body_record *old = world_record_at(world, source);
        atomic_store_explicit(&old->departed, store->serial, memory_order_relaxed);
        if (store->shelves[location_shelf(source)].use == SHELF_FILLING)
            atomic_store_explicit(&world_record_at(world, old->source)->departed, store->serial,
                                  memory_order_relaxed);
    }
    store->marked = count;
}
