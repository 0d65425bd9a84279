/* Decides which tiers to merge, and how much of that work a capture does. */
#include "index/quality/quality.h"
#include "lib/world/store.h"

enum {
    /* A tier joins a merge when it is at most this many times all the smaller ones together. More
     * would mean fewer tiers for a query to walk, but each record copied more often. */
    SIZE_RATIO = 2,
    /* Past this many tiers, each further one doubles the budgets. */
    COMFORTABLE_TIERS = 6,
    RECORD_WORK = QUALITY_WORK_PER_ITEM + 32,
    /* Each merge handles this many records for each one that settles, so it ends before the next
     * merge of its size is due. */
    SETTLING_PACE = 4,
    SETTLING_MEMORY = 16, /* captures */
    /* Movers pay a little too, so that a lone merge ends; a few times what they cost anyway. */
    MOVER_WORK = 8,
    BASE_WORK = 256,
    /* A moving tier that has rested for this many captures gets a better tree. */
    PATIENCE = 128,
    SMALL_TIER = 64,
};

/* Not the last one staged, which the same movers may replace next time. */
static bool may_merge(const body_store *store, uint32_t number)
{
    return store->shelves[number].use == SHELF_IDLE && store->shelves[number].live > 0 &&
           number != store->last_shelf;
}

static bool has_many_holes(const shelf *s)
{
    return s->tier->count - s->live > s->tier->count / 4 + TREE_WIDTH;
}

static bool needs_rebuilding(const body_store *store, const shelf *s)
{
    const tier *t = s->tier;
    bool has_rested = !t->births && t->count > SMALL_TIER && store->serial - t->newest > PATIENCE;
    return has_rested || has_many_holes(s) || s->dead_geometry > t->block.size / 4;
}

/* A bit for each shelf of the next merge, or 0. */
static uint32_t choose_sources(const body_store *store)
{
    uint32_t chosen = 0, smaller = 0, smaller_live = 0;
    for (uint32_t i = store->tier_count; i-- > 0;) {
        uint32_t number = store->order[i];
        const shelf *s = &store->shelves[number];
        if (!may_merge(store, number))
            continue;
        /* A small merge must not wait for a large one, so a gap in the sizes ends a run. */
        bool is_near = smaller && s->live <= SIZE_RATIO * smaller_live + SMALL_TIER;
        if (!is_near && chosen)
            break;
        if (!is_near)
            smaller = smaller_live = 0;
        smaller |= 1u << number;
        smaller_live += s->live;
        if (is_near || needs_rebuilding(store, s))
            chosen = smaller;
    }
    return chosen;
}

static bool start(still_world *world, uint32_t sources)
{
    body_store *store = world->store;
    merge *job =
        sources && store->merge_count < MERGE_LIMIT ? still_merge_begin(world, sources) : NULL;
    if (job)
        store->merges[store->merge_count++] = job;
    return job != NULL;
}

static bool advance(still_world *world, uint32_t index, size_t budget)
{
    body_store *store = world->store;
    if (!still_merge_advance(world, store->merges[index], budget))
        return false;
    store->merge_count--;
    for (; index < store->merge_count; index++)
        store->merges[index] = store->merges[index + 1];
    return true;
}

/* A merge that finds no memory just waits: the capture is whole without it. */
void still_schedule_merges(still_world *world, uint32_t changed, uint32_t settled)
{
    body_store *store = world->store;
    store->settling += ((float)settled - store->settling) / SETTLING_MEMORY;
    if (store->settling < 1.0f / RECORD_WORK)
        store->settling = 0; /* or it would decay into slow subnormals */
    start(world, choose_sources(store));

    double work =
        float_min(store->settling, (float)changed) * (double)(SETTLING_PACE * RECORD_WORK) +
        (double)changed * MOVER_WORK + BASE_WORK;
    if (store->tier_count > COMFORTABLE_TIERS)
        work *= 1 << (store->tier_count - COMFORTABLE_TIERS);
    for (uint32_t i = store->merge_count; i-- > 0;)
        advance(world, i, (size_t)double_min(work, UINT32_MAX));
}

static uint32_t two_smallest(const body_store *store)
{
    uint32_t chosen = 0;
    for (uint32_t i = store->tier_count; i-- > 0 && count_bits(chosen) < 2;)
        chosen |= (uint32_t)may_merge(store, store->order[i]) << store->order[i];
    return count_bits(chosen) == 2 ? chosen : 0;
}

bool still_schedule_make_room(still_world *world)
{
    body_store *store = world->store;
    while (store->tier_count == TIER_LIMIT) {
        /* The youngest merge is mostly the smallest. */
        start(world, two_smallest(store));
        if (store->merge_count == 0 || !advance(world, store->merge_count - 1, SIZE_MAX))
            return false;
    }
    return true;
}

void still_schedule_finish(still_world *world)
{
    body_store *store = world->store;
    for (uint32_t i = store->merge_count; i-- > 0;)
        advance(world, i, SIZE_MAX);
    uint32_t wasteful = 0;
    for (uint32_t i = 0; i < store->tier_count; i++) {
        const shelf *s = &store->shelves[store->order[i]];
        if (s->use == SHELF_IDLE && (s->dead_geometry > 0 || has_many_holes(s)))
            wasteful |= 1u << store->order[i];
    }
    if (start(world, wasteful))
        advance(world, store->merge_count - 1, SIZE_MAX);
}
