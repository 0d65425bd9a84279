#include "lib/scene/pool.h"

#include "index/base/platform.h"

enum {
    /* So that a long list of blocks that are all too small cannot slow a capture. */
    MOST_PROBES = 16
};

static uint32_t octave_of(uint64_t size)
{
    return size > UINT32_MAX ? POOL_OCTAVES - 1 : highest_bit((uint32_t)size);
}

/* The smallest that fits, unless it would waste over a third of itself. */
static pool_block *take_spare(block_pool *pool, uint64_t size)
{
    uint64_t limit = size + size / 2;
    pool_block **best = NULL;
    for (uint32_t octave = octave_of(size); !best && octave <= octave_of(limit); octave++) {
        pool_block **link = &pool->spare[octave];
        for (int probe = 0; *link && probe < MOST_PROBES; probe++, link = &(*link)->next) {
            if ((*link)->size >= size && (*link)->size <= limit) {
                best = link;
                limit = (*link)->size - 1;
            }
        }
    }
    if (!best)
        return NULL;
    pool_block *block = *best;
    *best = block->next;
    block->is_fresh = false;
    return block;
}

void *still_pool_take(block_pool *pool, uint64_t size)
{
    if (pool->keeps) {
        pool_block *spare = take_spare(pool, size);
        if (spare)
            return spare;
        /* Eight sizes to an octave, so that a block also suits a slightly larger need. */
        uint64_t step = (uint64_t)1 << octave_of(size) >> 3;
        size = (size + step - 1) / step * step;
    }
    pool_block *block =
        size <= SIZE_MAX / 2 ? still_allocate(&pool->allocator, (size_t)size, 1) : NULL;
    if (block)
        *block = (pool_block){.size = (size_t)size, .is_fresh = true};
    return block;
}

void still_pool_give(block_pool *pool, void *block)
{
    pool_block *given = block;
    if (!given)
        return;
    if (!pool->keeps) {
        still_deallocate(&pool->allocator, given, given->size, 1);
        return;
    }
    pool_block **list = &pool->spare[octave_of(given->size)];
    given->next = *list;
    *list = given;
}

void still_pool_drain(block_pool *pool)
{
    for (uint32_t octave = 0; octave < POOL_OCTAVES; octave++) {
        for (pool_block *block; (block = pool->spare[octave]);) {
            pool->spare[octave] = block->next;
            still_deallocate(&pool->allocator, block, block->size, 1);
        }
    }
}
