/* Gathers tiers into one resting tier, a little in each capture, while bodies go on changing.
 *
 * The sources never move, and scenes keep walking them until the end. A body that changes meanwhile
 * may be copied all the same, as a record that has departed. */
#include "index/quality/quality.h"
#include "index/quick/paced.h"
#include "lib/world/store.h"

/* What each phase pays for a record, in the quality builder's units. */
enum {
    COLLECT_WORK = 2,
    MEASURE_WORK = 8,
    MEASURE_EIGHT_WORK = 16,
    PLACE_WORK = 1,
    NODE_WORK = 8,
    COPY_WORK = 8,
    /* Past this many, each copy misses the cache. */
    CACHED_RECORDS = 1 << 15,
    UNCACHED_COPY_WORK = 12,
    /* The quick builder's last step takes a unit for about a third of this many records. */
    QUICK_RECORDS_PER_PACE = 256,
    /* Work on memory that has never been used takes about this many times as long. */
    FRESH_MEMORY_FACTOR = 3,
    CLEARED_PER_UNIT = 4, /* entries of the roster */
    PREFETCH_DISTANCE = 16,
};

typedef enum merge_phase {
    MERGE_COLLECT,
    MERGE_MEASURE,
    MERGE_PLAN,
    MERGE_ALLOCATE,
    MERGE_PLACE,
    MERGE_WRITE,
    MERGE_CLEAR,
    MERGE_COPY,
    MERGE_DONE,
} merge_phase;

struct merge {
    pool_block block;
    merge_phase phase;
    size_t budget; /* what the phase has left in this capture */
    bool is_paced;
    uint32_t done;               /* how far the phase is */
    uint32_t sources, unvisited; /* a bit for each shelf */
    /* Those for the tree come from the front of `members`, and the others from the back. */
    location *members;
    uint32_t capacity, in_tree, outside, with_geometry;
    location level;
    void *scratch;
    bool is_quick; /* then `quick` builds the tree, and else `build` */
    quick_tree quick;
    quick_planner planner;
    quality_build *build;
    uint32_t target; /* a shelf, or 0 */
    roster_memory memory;
};

/* Even a spare block may end in pages that its last use did not reach. */
static void spread_faults(const body_store *store, const merge *job, pool_block *block, bool spread)
{
    if (job->is_paced)
        still_prefer_small_pages(&store->pool.allocator, block, block->size, spread);
}

/* In the scratch memory of a quick merge. */
static size_t roots_offset(uint32_t capacity)
{
    return round_up(still_quick_bytes(capacity), sizeof(uint64_t));
}

merge *still_merge_begin(still_world *world, uint32_t sources, size_t pace, bool hurried)
{
    body_store *store = world->store;
    uint32_t capacity = 0;
    for (uint32_t rest = sources; rest; rest &= rest - 1)
        capacity += store->shelves[lowest_bit(rest)].live;
    size_t header = round_up(sizeof(merge) + capacity * sizeof(location), CACHE_LINE);
    /* The quick builder takes a fifth of the time, for a tree that is a twentieth worse. */
    bool is_quick = hurried && capacity / QUICK_RECORDS_PER_PACE < pace;
    uint64_t scratch_bytes = is_quick ? roots_offset(capacity) + sizeof(uint64_t) * capacity
                                      : still_quality_scratch_size(capacity);
    merge *job = still_pool_take(&store->pool, header + scratch_bytes);
    if (!job)
        return NULL;
    pool_block block = job->block;
    *job = (merge){.block = block,
                   .sources = sources,
                   .unvisited = sources,
                   .members = (location *)(job + 1),
                   .capacity = capacity,
                   .level = NOWHERE,
                   .is_quick = is_quick,
                   .is_paced = pace < SIZE_MAX,
                   .scratch = (char *)job + header};
    for (uint32_t rest = sources & ~(1u << store->stage_shelf); rest; rest &= rest - 1)
        store->shelves[lowest_bit(rest)].use = SHELF_MERGING;
    spread_faults(store, job, &job->block, true);
    return job;
}

static void pay(merge *job, size_t work)
{
    job->budget -= work < job->budget ? work : job->budget;
}

/* Pays for as many of the phase's `total` steps as the budget allows, and returns where they end.
 */
static uint32_t afford(merge *job, uint32_t total, size_t work_each)
{
    size_t steps = job->budget / work_each, left = total - job->done;
    steps = steps < left ? steps + 1 : left;
    pay(job, steps * work_each);
    return job->done + (uint32_t)steps;
}

static bool has_departed(const body_record *record)
{
    return atomic_load_explicit(&record->departed, memory_order_relaxed) != UINT64_MAX;
}

static void admit(const still_world *world, merge *job, location at)
{
    const body_record *record = world_record_at(world, at);
    job->with_geometry += record->placed.geometry != NULL;
    if (!(record->flags & BODY_ENABLED)) {
        job->members[job->capacity - ++job->outside] = at;
        return;
    }
    if (is_better_level(record,
                        job->level == NOWHERE ? NULL : world_record_at(world, job->level))) {
        location beaten = job->level;
        job->level = at;
        at = beaten;
    }
    if (at != NOWHERE)
        job->members[job->in_tree++] = at;
}

static bool collect(still_world *world, merge *job)
{
    for (; job->unvisited; job->unvisited &= job->unvisited - 1, job->done = 0) {
        uint32_t number = lowest_bit(job->unvisited);
        const tier *source = world->store->shelves[number].tier;
        for (uint32_t end = afford(job, source->count, COLLECT_WORK); job->done < end;
             job->done++) {
            if (!has_departed(&source->records[job->done]))
                admit(world, job, location_of(number, job->done));
        }
        if (job->done < source->count)
            return false;
    }
    if (job->is_quick) {
        still_quick_init(&job->quick, job->scratch, job->in_tree);
        still_quick_begin(&job->quick, &job->planner, job->in_tree,
                          (uint64_t *)((char *)job->scratch + roots_offset(job->in_tree)));
    } else {
        job->build = still_quality_begin(job->scratch, job->in_tree);
    }
    return true;
}

static bool measure_tightly(const still_world *world, merge *job)
{
    quality_item *items = still_quality_items(job->build);
    for (uint32_t end = afford(job, job->in_tree, MEASURE_WORK); job->done < end; job->done++) {
        location at = job->members[job->done];
        const placed_shape *placed = &world_record_at(world, at)->placed;
        items[job->done] =
            quality_item_of(still_placed_tree_bounds(placed), at, placed_leaf_kind(placed));
    }
    return job->done == job->in_tree;
}

static bool measure_quickly(const still_world *world, merge *job)
{
    uint32_t groups = (job->in_tree + TREE_WIDTH - 1) / TREE_WIDTH;
    for (uint32_t end = afford(job, groups, MEASURE_EIGHT_WORK); job->done < end; job->done++) {
        uint32_t first = job->done * TREE_WIDTH;
        const void *shapes[TREE_WIDTH];
        void *boxes[TREE_WIDTH];
        for (uint32_t lane = 0; lane < TREE_WIDTH; lane++) {
            uint32_t i = first + lane < job->in_tree ? first + lane : first;
            shapes[lane] = world_record_at(world, job->members[i]);
            boxes[lane] = &job->quick.boxes[i];
        }
        STILL_ISA_PICK(still_eight_boxes)(shapes, boxes);
        for (uint32_t i = first; i < first + TREE_WIDTH && i < job->in_tree; i++) {
            job->quick.boxes[i].ref = placed_leaf_kind(shapes[i - first]);
            job->quick.boxes[i].tag = job->members[i];
        }
    }
    return job->done == groups;
}

static bool measure(still_world *world, merge *job)
{
    return job->is_quick ? measure_quickly(world, job) : measure_tightly(world, job);
}

static bool plan(still_world *world, merge *job)
{
    (void)world;
    return job->is_quick ? still_quick_advance(&job->quick, &job->planner, &job->budget)
                         : still_quality_plan(job->build, &job->budget);
}

static bool allocate(still_world *world, merge *job)
{
    block_pool *pool = &world->store->pool;
    uint32_t findable = job->in_tree + (job->level != NOWHERE), count = findable + job->outside;
    tier *made = still_tier_make_resting(
        pool, count, job->is_quick ? job->quick.node_count : still_quality_node_count(job->build));
    if (made)
        made->roster = still_roster_make(pool, count, job->with_geometry);
    if (!made || !made->roster) {
        still_tier_release(made, pool);
        return false;
    }
    spread_faults(world->store, job, &made->block, true);
    spread_faults(world->store, job, &made->roster->block, true);
    made->walked.record_count = findable;
    if (job->level != NOWHERE) {
        job->members[job->in_tree] = job->level;
        made->walked.level = &made->records[job->in_tree];
    }
    job->target = still_shelf_claim(world, made, SHELF_FILLING);
    return true;
}

static uint32_t first_leaf_of(const tier *target)
{
    return (uint32_t)((const char *)target->records - target->tree);
}

/* Puts the records in the order of the curve. The quality builder orders them as it writes. */
static bool place_leaves(still_world *world, merge *job)
{
    if (!job->is_quick)
        return true;
    uint32_t first_leaf = first_leaf_of(world->store->shelves[job->target].tier);
    for (uint32_t end = afford(job, job->in_tree, PLACE_WORK); job->done < end; job->done++) {
        quick_box *box = &job->quick.boxes[quick_sorted_item(&job->quick, job->done)];
        box->ref |= first_leaf + job->done * (uint32_t)sizeof(body_record);
        job->members[job->done] = box->tag;
    }
    return job->done == job->in_tree;
}

static bool write_nodes(still_world *world, merge *job)
{
    tier *target = world->store->shelves[job->target].tier;
    if (!job->is_quick) {
        target->walked.root = still_quality_root(job->build);
        quality_output output = {target->tree, first_leaf_of(target), sizeof(body_record),
                                 job->members};
        return still_quality_write(job->build, &output, &job->budget);
    }
    uint32_t first = job->done;
    job->done = afford(job, job->quick.node_count, NODE_WORK);
    target->walked.root = still_quick_write_some(&job->quick, target->tree, first, job->done);
    return job->done == job->quick.node_count;
}

static bool clear_roster(still_world *world, merge *job)
{
    roster *list = world->store->shelves[job->target].tier->roster;
    uint32_t units = (list->table_size + CLEARED_PER_UNIT - 1) / CLEARED_PER_UNIT;
    uint32_t from = job->done * CLEARED_PER_UNIT;
    job->done = afford(job, units, 1);
    uint32_t end = job->done < units ? job->done * CLEARED_PER_UNIT : list->table_size;
    memset(list->table + from, 0, (end - from) * sizeof *list->table);
    return job->done == units;
}

static void copy_record(still_world *world, merge *job, location from)
{
    shelf *target = &world->store->shelves[job->target];
    const body_record *original = world_record_at(world, from);
    uint32_t index = target->tier->count;
    body_record *copy = &target->tier->records[index];
    record_copy(copy, original);
    copy->source = from;
    if (has_departed(original)) {
        atomic_init(&copy->departed, 0);
    } else {
        world->slots[original->slot].at = location_of(job->target, index);
        target->marked_live = ++target->live;
    }
    still_roster_enrol(target->tier->roster, &job->memory, original, index);
    still_tier_append(target->tier);
}

static bool copy_records(still_world *world, merge *job)
{
    const tier *target = world->store->shelves[job->target].tier;
    uint32_t findable = target->walked.record_count, gap = job->capacity - target->capacity;
    size_t work = target->capacity > CACHED_RECORDS ? UNCACHED_COPY_WORK : COPY_WORK;
    for (uint32_t end = afford(job, target->capacity, work); job->done < end; job->done++) {
        if (job->done + 2 * PREFETCH_DISTANCE < findable) {
            const location *soon = &job->members[job->done + PREFETCH_DISTANCE];
            uint32_t slot = world_record_at(world, *soon)->slot;
            prefetch(&world->slots[slot]);
            prefetch(&target->roster->table[roster_first_place(slot, target->roster->table_size)]);
            prefetch_record(world_record_at(world, soon[PREFETCH_DISTANCE]));
            prefetch_record(&target->records[job->done + PREFETCH_DISTANCE]);
        }
        copy_record(world, job, job->members[job->done + (job->done < findable ? 0 : gap)]);
    }
    return job->done == target->capacity;
}

/* True if the phase has ended. */
static bool run_phase(still_world *world, merge *job, size_t *budget)
{
    static bool (*const phases[MERGE_DONE])(still_world *, merge *) = {
        collect, measure, plan, allocate, place_leaves, write_nodes, clear_roster, copy_records};
    const pool_block *written =
        job->target ? &world->store->shelves[job->target].tier->block : &job->block;
    size_t factor = job->is_paced && written->is_fresh ? FRESH_MEMORY_FACTOR : 1;
    size_t granted = *budget / factor;
    job->budget = granted;
    bool ended = phases[job->phase](world, job);
    *budget -= (granted - job->budget) * factor;
    return ended;
}

bool still_merge_advance(still_world *world, merge *job, size_t *budget)
{
    for (; job->phase != MERGE_DONE; job->phase++, job->done = 0) {
        if (!run_phase(world, job, budget))
            return false;
    }
    body_store *store = world->store;
    tier *made = store->shelves[job->target].tier;
    spread_faults(store, job, &made->block, false);
    spread_faults(store, job, &made->roster->block, false);
    if (job->sources >> store->stage_shelf & 1)
        still_stage_disown(world);
    for (uint32_t rest = job->sources; rest; rest &= rest - 1)
        still_order_remove(world, lowest_bit(rest));
    still_order_insert(store, job->target);
    still_pool_give(&store->pool, job);
    return true;
}

uint32_t still_merge_size(const merge *job)
{
    return job->capacity;
}

void still_merge_abandon(still_world *world, merge *job)
{
    still_pool_give(&world->store->pool, job);
}
