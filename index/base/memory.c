#include "index/base/memory.h"

#include "index/base/error.h"
#include "index/base/platform.h"

#include <stdlib.h>
#include <string.h>

/* Aligned by hand, with the shift in the byte before: Windows lacks aligned_alloc, and glibc's is
 * several times slower than its malloc. */
static void *heap_allocate(void *context, size_t size, size_t alignment)
{
    (void)context;
    unsigned char *block = malloc(size + alignment);
    if (!block)
        return NULL;
    still_system_advise_pages(block, size, false);
    size_t shift = alignment - ((uintptr_t)block & (alignment - 1));
    block[shift - 1] = (unsigned char)shift;
    return block + shift;
}

static void heap_release(void *context, void *memory, size_t size)
{
    (void)context;
    (void)size;
    unsigned char *aligned = memory;
    free(aligned - aligned[-1]);
}

still_status still_allocator_adopt(const still_allocator *given, still_allocator *adopted,
                                   still_error *error)
{
    if (given && (!given->allocate || !given->release))
        return still_fail(error, STILL_INVALID_ARGUMENT, "the allocator's %s function is NULL",
                          given->allocate ? "release" : "allocate");
    *adopted = given ? *given : (still_allocator){heap_allocate, heap_release, NULL};
    return STILL_OK;
}

void still_prefer_small_pages(const still_allocator *allocator, void *block, size_t size,
                              bool small)
{
    if (allocator->allocate == heap_allocate)
        still_system_advise_pages(block, size, small);
}

static size_t bytes_for(size_t count, size_t element_size)
{
    return count * element_size > 0 ? count * element_size : 1;
}

void *still_allocate(const still_allocator *allocator, size_t count, size_t element_size)
{
    if (element_size > 0 && count > PTRDIFF_MAX / element_size)
        return NULL;
    return allocator->allocate(allocator->context, bytes_for(count, element_size), CACHE_LINE);
}

void still_deallocate(const still_allocator *allocator, const void *memory, size_t count,
                      size_t element_size)
{
    if (memory)
        allocator->release(allocator->context, (void *)memory, bytes_for(count, element_size));
}

bool still_reserve(const still_allocator *allocator, void *array, size_t *capacity, size_t used,
                   size_t needed, size_t element_size)
{
    if (needed <= *capacity)
        return true;
    size_t roomier = *capacity + *capacity / 2;
    size_t count = needed > roomier ? needed : roomier;
    void *grown = still_allocate(allocator, count, element_size);
    if (!grown)
        return false;

    void *old;
    memcpy(&old, array, sizeof old);
    if (used > 0)
        memcpy(grown, old, used * element_size);
    still_deallocate(allocator, old, *capacity, element_size);
    memcpy(array, &grown, sizeof grown);
    *capacity = count;
    return true;
}
