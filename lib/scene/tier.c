#include "lib/scene/tier.h"

/* The entries of `births` that cover `count` things of the level below. */
static uint32_t entries_over(uint32_t count)
{
    return (count + BIRTH_FAN - 1) / BIRTH_FAN;
}

static tier *make(block_pool *pool, uint32_t capacity, uint32_t node_count, uint32_t birth_count)
{
    size_t header = round_up(sizeof(tier) + birth_count * sizeof(uint64_t), CACHE_LINE);
    tier *made = still_pool_take(pool, header + (uint64_t)capacity * sizeof(body_record) +
                                           (uint64_t)node_count * sizeof(tree_node));
    if (!made)
        return NULL;
    char *tree = (char *)made + header;
    pool_block block = made->block;
    *made = (tier){.block = block,
                   .walked = {.tree = tree, .root = TREE_END},
                   .tree = tree,
                   .capacity = capacity};
    atomic_init(&made->references, 1);
    return made;
}

tier *still_tier_make_moving(block_pool *pool, uint32_t capacity)
{
    tier *made = make(pool, capacity, moving_node_capacity(capacity), 0);
    if (made)
        made->walked.records = made->records = (body_record *)made->tree;
    return made;
}

tier *still_tier_make_resting(block_pool *pool, uint32_t capacity, uint32_t node_count)
{
    uint32_t birth_count = 0;
    for (uint32_t below = capacity; below > BIRTH_FAN; below = entries_over(below))
        birth_count += entries_over(below);
    node_count += node_count % 2; /* so that the records start on a cache line */
    tier *made = make(pool, capacity, node_count, birth_count);
    if (!made)
        return NULL;
    made->walked.records = made->records = (body_record *)((tree_node *)made->tree + node_count);
    made->births = (uint64_t *)(made + 1);
    return made;
}

void still_tier_index(tier *moving, quick_tree *builder, bool same_bodies, uint32_t level)
{
    moving->walked.level = NULL;
    if (level != STILL_NO_INDEX) {
        moving->walked.level = &moving->records[level];
        builder->boxes[level] = quick_box_of(BOUNDS_EMPTY, TREE_END);
    }
    moving->walked.record_count = moving->count;
    moving->walked.root = still_quick_build(builder, moving->count, same_bodies, moving->tree,
                                            moving->capacity * (uint32_t)sizeof(body_record));
}

void still_tier_append(tier *resting)
{
    uint32_t index = resting->count++;
    uint64_t born = resting->records[index].born;
    uint64_t *level = resting->births;
    bool is_first = true; /* of those that the entry covers */
    for (uint32_t below = resting->capacity; below > BIRTH_FAN; below = entries_over(below)) {
        is_first &= index % BIRTH_FAN == 0;
        index /= BIRTH_FAN;
        if (!is_first && level[index] >= born)
            return;
        level[index] = born;
        level += entries_over(below);
    }
    resting->newest = born > resting->newest ? born : resting->newest;
}

void still_tier_release(tier *released, block_pool *pool)
{
    if (!released || !reference_drop(&released->references))
        return;
    still_roster_release(released->roster, pool);
    still_pool_give(pool, released);
}

/* How many records from `index` on are all born by `serial`, going by `births`; 0 if unknown. */
static uint32_t old_run(const tier *visited, uint32_t index, uint64_t serial)
{
    const uint64_t *level = visited->births;
    uint32_t run = 0, span = 1;
    for (uint32_t below = visited->capacity; level && below > BIRTH_FAN && index % BIRTH_FAN == 0;
         below = entries_over(below)) {
        index /= BIRTH_FAN;
        span *= BIRTH_FAN;
        if (level[index] > serial)
            break;
        run = span;
        level += entries_over(below);
    }
    return run;
}

void still_tier_visit_since(const tier *visited, const scene *in, uint64_t serial,
                            record_visitor *visit, void *context)
{
    if (visited->newest <= serial)
        return;
    for (uint32_t index = 0; index < visited->count;) {
        uint32_t skipped = old_run(visited, index, serial);
        const body_record *record = &visited->records[index];
        if (!skipped && record->born > serial && scene_holds(in, record))
            visit(context, record);
        index += skipped ? skipped : 1;
    }
}
