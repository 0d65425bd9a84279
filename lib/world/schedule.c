/* Decides which tiers to merge, and how much of that work a capture does. */
#include "lib/world/store.h"

enum {
    /* A tier joins a merge when it is at most this many times all the smaller ones together. More
     * would mean fewer tiers for a query to walk, but more copies in a held history. */
    SIZE_RATIO = 2,
    SMALL_TIER = 64,
    /* A merge of more records than this leaves out the tiers that are SIZE_SPAN times smaller than
     * its largest. They would stay on the list until it ends, and can join newer ones instead. */
    LONG_MERGE = 2048,
    SIZE_SPAN = 16,
    /* A moving tier that has rested for this many captures gets a better tree. */
    PATIENCE = 128,

    /* Work is in the quality builder's units. This is for one record in one quick merge. */
    RECORD_WORK = 32,
    /* Every capture does a little, so that a lone merge ends: about what its movers cost. */
    MOVER_WORK = 4,
    BASE_WORK = 256,
    /* A record that settles goes through about this many merges. Paying for no more than that
     * keeps the merges busy in most captures, so that none costs much more than the usual one. */
    SETTLING_PACE = 7,
    SETTLING_MEMORY = 16, /* captures */
    /* Each tier past the first number adds a third to the work; past the second, it doubles it. */
    COMFORTABLE_TIERS = 4,
    CROWDED_TIERS = 12,
};

/* Not the last one staged, which the same movers may replace next time. */
static bool may_merge(const body_store *store, uint32_t number)
{
    return store->shelves[number].use == SHELF_IDLE && store->shelves[number].live > 0 &&
           number != store->last_shelf;
}

static bool has_many_holes(const shelf *s)
{
    return s->tier->count - s->live > s->tier->count / 3 + TREE_WIDTH;
}

static bool needs_rebuilding(const body_store *store, const shelf *s)
{
    const tier *t = s->tier;
    bool has_rested = !t->births && t->count > SMALL_TIER && store->serial - t->newest > PATIENCE;
    return has_rested || has_many_holes(s) || s->dead_geometry > t->block.size / 4;
}

/* A bit for each shelf of the next merge, or 0: the largest tier that is due, and smaller ones. */
static uint32_t choose_sources(const body_store *store)
{
    uint32_t chosen = 0, smaller = 0, smaller_live = 0, largest = 0;
    for (uint32_t i = store->tier_count; i-- > 0;) {
        uint32_t number = store->order[i];
        const shelf *s = &store->shelves[number];
        if (!may_merge(store, number))
            continue;
        bool is_near = smaller && s->live <= SIZE_RATIO * smaller_live + SMALL_TIER;
        bool is_due = is_near || needs_rebuilding(store, s);
        smaller |= 1u << number;
        smaller_live += s->live;
        chosen = is_due ? smaller : chosen;
        largest = is_due ? s->live : largest;
    }
    for (uint32_t rest = chosen; rest && largest > LONG_MERGE; rest &= rest - 1) {
        if (store->shelves[lowest_bit(rest)].live < largest / SIZE_SPAN)
            chosen &= ~(1u << lowest_bit(rest));
    }
    return chosen;
}

/* Keeps the merges in order of falling size. */
static bool start(still_world *world, uint32_t sources, size_t pace, bool hurried)
{
    body_store *store = world->store;
    merge *job = sources && store->merge_count < MERGE_LIMIT
                     ? still_merge_begin(world, sources, pace, hurried)
                     : NULL;
    if (!job)
        return false;
    uint32_t at = store->merge_count++;
    for (; at > 0 && still_merge_size(store->merges[at - 1]) < still_merge_size(job); at--)
        store->merges[at] = store->merges[at - 1];
    store->merges[at] = job;
    return true;
}

/* The smallest merge goes first, since it takes tiers off the list soonest. True if it ended. */
static bool advance(still_world *world, size_t *budget)
{
    body_store *store = world->store;
    bool ended = store->merge_count > 0 &&
                 still_merge_advance(world, store->merges[store->merge_count - 1], budget);
    store->merge_count -= ended;
    return ended;
}

static void advance_all(still_world *world, size_t budget)
{
    while (budget > 0 && advance(world, &budget))
        continue;
}

static size_t budget_for(const body_store *store, uint32_t changed)
{
    double settling = float_min(store->settling, (float)changed);
    double work = settling * SETTLING_PACE * RECORD_WORK + (double)changed * MOVER_WORK + BASE_WORK;
    if (store->tier_count > COMFORTABLE_TIERS)
        work *= 1 + (store->tier_count - COMFORTABLE_TIERS) / 3.0;
    if (store->tier_count > CROWDED_TIERS)
        work *= 1 << (store->tier_count - CROWDED_TIERS);
    return (size_t)double_min(work, UINT32_MAX);
}

/* A merge that finds no memory just waits: the capture is whole without it. */
void still_schedule_merges(still_world *world, uint32_t changed, uint32_t settled)
{
    body_store *store = world->store;
    store->settling += ((float)settled - store->settling) / SETTLING_MEMORY;
    if (store->settling < 1.0f / RECORD_WORK)
        store->settling = 0; /* or it would decay into slow subnormals */
    /* Rosters gain geometry more slowly than this. */
    if (store->pool.retired)
        still_roster_sweep(&store->pool, budget_for(store, changed) / 4 + 4 * (size_t)changed);
    uint32_t sources = choose_sources(store);
    if (sources || store->merge_count > 0) {
        size_t budget = budget_for(store, changed);
        /* While bodies keep settling, the tier would soon be merged again. */
        start(world, sources, budget, store->settling > 0);
        advance_all(world, budget);
    }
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
        start(world, two_smallest(store), SIZE_MAX, true);
        if (!advance(world, &(size_t){SIZE_MAX}))
            return false;
    }
    return true;
}

void still_schedule_finish(still_world *world)
{
    body_store *store = world->store;
    advance_all(world, SIZE_MAX);
    uint32_t wasteful = 0;
    for (uint32_t i = 0; i < store->tier_count; i++) {
        const shelf *s = &store->shelves[store->order[i]];
        if (s->use == SHELF_IDLE && (s->dead_geometry > 0 || has_many_holes(s)))
            wasteful |= 1u << store->order[i];
    }
    start(world, wasteful, SIZE_MAX, false);
    advance_all(world, SIZE_MAX);
}
