/* Turns the stage into a tier, for a capture. */
#include "lib/world/store.h"

#include <stillframe/geometry.h>

enum {
    /* So few bodies make as good a tree with either builder. */
    QUICK_LOAD = 128
};

void still_order_insert(body_store *store, uint32_t number)
{
    uint32_t at = store->tier_count++, size = store->shelves[number].tier->count;
    for (; at > 0 && store->shelves[store->order[at - 1]].tier->count < size; at--)
        store->order[at] = store->order[at - 1];
    store->order[at] = (uint8_t)number;
    store->shelves[number].use = SHELF_IDLE;
    store->shelves[number].marked_live = store->shelves[number].live;
}

void still_order_remove(still_world *world, uint32_t number)
{
    body_store *store = world->store;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < store->tier_count; i++) {
        if (store->order[i] != number)
            store->order[kept++] = store->order[i];
    }
    store->tier_count = kept;
    still_shelf_clear(world, number);
}

static bool is_deserted(const shelf *s)
{
    return s->live == 0 && s->use == SHELF_IDLE;
}

void still_list_tiers(const still_world *world, tier_list *list)
{
    const body_store *store = world->store;
    list->scene = (scene){.world = world->id,
                          .token = still_next_token(),
                          .serial = store->serial,
                          .born_by = store->serial,
                          .tiers = list->walked};
    list->count = 0;
    for (uint32_t i = 0; i < store->tier_count; i++) {
        const shelf *s = &store->shelves[store->order[i]];
        if (!is_deserted(s))
            list_add_tier(list, s->tier);
    }
}

/* Copies what is left of a tier to the stage. Leftovers lie last in a tier that took them in
 * before, so it looks for them from the end. */
static void absorb(still_world *world, uint32_t number)
{
    const shelf *s = &world->store->shelves[number];
    const body_record *records = s->tier->records;
    tier *stage = world->store->stage;
    uint32_t first = s->tier->count;
    for (uint32_t found = 0; found < s->live;) {
        first--;
        found += world->slots[records[first].slot].at == location_of(number, first);
    }
    for (uint32_t i = first; s->live > 0; i++) {
        if (world->slots[records[i].slot].at != location_of(number, i))
            continue;
        stage_copy(world, records[i].slot);
        stage->oldest = records[i].born < stage->oldest ? records[i].born : stage->oldest;
    }
}

/* A few bodies at rest cost less to copy with the movers each time than to walk as a tier. When
 * it is mostly other bodies that move each time, a few captures' worth collect in the same way. */
static bool absorb_leftovers(still_world *world)
{
    body_store *store = world->store;
    uint32_t changed = store->stage->count;
    uint32_t moved_again = store->last_count - store->shelves[store->last_shelf].live;
    uint32_t allowance = (moved_again < changed / 2 ? 2 * changed : 0) + changed / 8 + TREE_WIDTH;
    for (uint32_t i = store->tier_count; i-- > 0;) {
        const shelf *s = &store->shelves[store->order[i]];
        if (s->use != SHELF_IDLE || s->live == 0 || s->live > allowance ||
            s->tier->count > 4 * changed + 64)
            continue;
        uint32_t needed = store->stage->count + s->live;
        if (needed > store->stage->capacity && !still_stage_resize(world, needed))
            return false;
        allowance -= s->live;
        absorb(world, store->order[i]);
    }
    return true;
}

static uint32_t find_level(const tier *stage)
{
    const body_record *best = NULL;
    for (uint32_t i = 0; i < stage->count; i++)
        best = is_better_level(&stage->records[i], best) ? &stage->records[i] : best;
    return best ? (uint32_t)(best - stage->records) : STILL_NO_INDEX;
}

/* Gives the stage its roster and its tree. Nothing fails after this. */
static bool finish_stage(still_world *world)
{
    body_store *store = world->store;
    uint32_t count = store->stage->count;
    /* Snapshots may keep the block for long, so it should not be mostly spare room. */
    if (store->stage->capacity > count + count / 2 + TREE_WIDTH &&
        !still_stage_resize(world, count))
        return false;
    if (!still_stage_reserve_scratch(world, count))
        return false;

    tier *stage = store->stage;
    bool same_bodies = store->repeats && count == store->last_count;
    if (same_bodies && store->only_poses) {
        stage->roster = store->shelves[store->last_shelf].tier->roster;
        reference_add(&stage->roster->references);
        if (store->last_level != STILL_NO_INDEX &&
            !is_better_level(&stage->records[store->last_level], NULL))
            store->last_level = STILL_NO_INDEX;
    } else {
        stage->roster = still_roster_of(&store->pool, stage->records, count);
        if (!stage->roster)
            return false;
        store->last_level = find_level(stage);
    }
    still_stage_box(store);
    still_tier_index(stage, &store->builder, same_bodies || store->builder_knows_stage,
                     store->last_level);
    return true;
}

static void close_stage(body_store *store)
{
    store->stage = NULL;
    store->stage_shelf = store->marked = store->boxed = store->live.covered = 0;
    store->builder_knows_stage = false;
}

static void drop_deserted(still_world *world)
{
    body_store *store = world->store;
    for (uint32_t i = store->tier_count; i-- > 0;) {
        if (is_deserted(&store->shelves[store->order[i]]))
            still_order_remove(world, store->order[i]);
    }
}

/* Lets tiers go while edits are staged. */
static void detach_stage(still_world *world)
{
    body_store *store = world->store;
    for (uint32_t i = 0; i < staged_count(store); i++) {
        body_record *record = &store->stage->records[i];
        if (record->placed.geometry && !record->owns_geometry) {
            still_geometry_retain(record->placed.geometry);
            record->owns_geometry = true;
            store->owning++;
        }
    }
    store->repeats = store->view_is_current = false;
    still_stage_mark_departures(world);
    drop_deserted(world);
}

/* The merges keep the list far shorter, unless they have long found no memory. */
static bool make_room(still_world *world)
{
    if (STILL_LIKELY(world->store->tier_count < TIER_LIMIT))
        return true;
    detach_stage(world);
    return still_schedule_make_room(world);
}

static bool freeze_stage(still_world *world)
{
    body_store *store = world->store;
    uint32_t changed = store->stage->count;
    if (!make_room(world) || !absorb_leftovers(world) || !finish_stage(world))
        return false;
    still_stage_mark_departures(world);
    still_stage_disown(world);
    uint32_t settled = store->shelves[store->last_shelf].live;
    drop_deserted(world);
    store->last_shelf = store->stage_shelf;
    store->last_count = store->shelves[store->stage_shelf].live = store->stage->count;
    still_order_insert(store, store->stage_shelf);
    close_stage(store);
    still_schedule_merges(world, changed, settled);
    return true;
}

/* A world's first bodies mostly stay, so they go straight into a resting tier. */
static bool load_stage(still_world *world)
{
    body_store *store = world->store;
    store->shelves[store->stage_shelf].live = store->stage->count;
    merge *job = still_merge_begin(world, 1u << store->stage_shelf, SIZE_MAX,
                                   store->stage->count <= QUICK_LOAD);
    if (!job)
        return false;
    if (!still_merge_advance(world, job, &(size_t){SIZE_MAX})) {
        still_merge_abandon(world, job);
        return false;
    }
    close_stage(store);
    store->pool.keeps = true;
    return true;
}

bool still_world_seal(still_world *world, tier_list *sealed)
{
    body_store *store = world->store;
    store->view_is_current = false;
    if (staged_count(store) == 0)
        still_schedule_merges(world, 0, 0);
    else if (!(store->tier_count > 0 ? freeze_stage(world) : load_stage(world)))
        return false;
    still_list_tiers(world, sealed);
    store->serial++;
    if (store->stage)
        store->stage->newest = store->serial;
    return true;
}

void still_world_trim(still_world *world)
{
    if (!world)
        return;
    body_store *store = world->store;
    world->observer->reclaim(world);
    if (store->stage && store->stage->count == 0) {
        still_shelf_clear(world, store->stage_shelf);
        close_stage(store);
    }
    still_pool_give(&store->pool, store->scratch);
    store->scratch = NULL;
    store->scratch_capacity = store->boxed = store->envelopes.known = store->live.covered = 0;
    still_world_forget_poses(world);
    detach_stage(world);
    still_schedule_finish(world);
    still_roster_sweep(&store->pool, SIZE_MAX);
    still_pool_drain(&store->pool);
}
