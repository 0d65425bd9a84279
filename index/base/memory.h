/* Memory from an object's own allocator. */
#ifndef INDEX_BASE_MEMORY_H
#define INDEX_BASE_MEMORY_H

#include <stillframe/basics.h>

enum {
    CACHE_LINE = 64
};

/* Copies `given`, or the C heap's for NULL. Refuses one that lacks a function. */
still_status still_allocator_adopt(const still_allocator *given, still_allocator *adopted,
                                   still_error *error);

/* Room for `count` elements on a cache-line boundary, not cleared. NULL when out of memory or when
 * the size overflows; never NULL merely because `count` is 0. */
void *still_allocate(const still_allocator *allocator, size_t count, size_t element_size);

/* Takes the sizes that still_allocate was given. Accepts NULL. */
void still_deallocate(const still_allocator *allocator, const void *memory, size_t count,
                      size_t element_size);

/* Makes a block of the C heap fault in small pages, or lets the system use huge ones again. The
 * first touch of a huge page can take milliseconds. */
void still_prefer_small_pages(const still_allocator *allocator, void *block, size_t size,
                              bool small);

/* Makes room for `needed` elements in the array whose pointer is at `array`, at least half as many
 * again as before, and keeps the first `used`. After a failure nothing has changed. */
bool still_reserve(const still_allocator *allocator, void *array, size_t *capacity, size_t used,
                   size_t needed, size_t element_size);

static inline size_t round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

#endif
