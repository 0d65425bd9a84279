#include "tests/support/allocator.h"

#include "index/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static still_allocator c_heap(void)
{
    still_allocator heap;
    (void)still_allocator_adopt(NULL, &heap, NULL);
    return heap;
}

/* A block starts with one cache line that holds its size. */
static void *allocate(void *context, size_t size, size_t alignment)
{
    test_heap *heap = context;
    size_t number = heap->allocations++;
    if (number >= heap->first_failure && number <= heap->last_failure) {
        heap->failures++;
        return NULL;
    }
    char *block = c_heap().allocate(NULL, CACHE_LINE + size, CACHE_LINE);
    if (!block || alignment > CACHE_LINE)
        abort();
    memcpy(block, &size, sizeof size);
    memset(block + CACHE_LINE, 0xa5, size);
    heap->live_bytes += size;
    return block + CACHE_LINE;
}

static void release(void *context, void *memory, size_t size)
{
    test_heap *heap = context;
    char *block = (char *)memory - CACHE_LINE;
    size_t allocated;
    memcpy(&allocated, block, sizeof allocated);
    if (allocated != size) {
        (void)fprintf(stderr, "a block of %zu bytes was released as %zu\n", allocated, size);
        abort();
    }
    heap->releases++;
    heap->live_bytes -= size;
    c_heap().release(NULL, block, CACHE_LINE + size);
}

void test_heap_init(test_heap *heap)
{
    *heap = (test_heap){.allocator = {allocate, release, heap}, .first_failure = SIZE_MAX};
}

void test_heap_fail_after(test_heap *heap, size_t successes, bool for_ever)
{
    heap->failures = 0;
    heap->first_failure = heap->allocations + successes;
    heap->last_failure = for_ever ? SIZE_MAX : heap->first_failure;
}

void test_heap_stop_failing(test_heap *heap)
{
    heap->first_failure = SIZE_MAX;
    heap->last_failure = 0;
}
