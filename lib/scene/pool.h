/* Blocks that are kept for reuse, so that a world in a steady state stops calling its allocator. */
#ifndef LIB_SCENE_POOL_H
#define LIB_SCENE_POOL_H

#include "index/base/memory.h"

/* The start of everything that comes from a pool. */
typedef struct pool_block {
    size_t size;
    struct pool_block *next; /* while it is in the pool */
    bool is_fresh;           /* it came straight from the allocator, so its pages may fault */
} pool_block;

enum {
    POOL_OCTAVES = 32
};

/* One thread's; but a pool that keeps nothing is never written, so any thread may use that. */
typedef struct block_pool {
    still_allocator allocator;
    bool keeps;
    pool_block *spare[POOL_OCTAVES]; /* by the highest bit of the size */
    pool_block *retired;             /* rosters that still hold geometry; see roster.h */
} block_pool;

/* At least `size` bytes on a cache line, of which only the pool_block is set; or NULL. */
void *still_pool_take(block_pool *pool, uint64_t size);

/* Accepts NULL. */
void still_pool_give(block_pool *pool, void *block);

/* Returns all spare blocks to the allocator. */
void still_pool_drain(block_pool *pool);

#endif
